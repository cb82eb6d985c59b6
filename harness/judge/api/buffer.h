// A buffer lives in the judge, and gets a copy in the runner once the answer is to see it. From
// then on that copy is brought up to date before every call, and read back after it.
#ifndef JUDGE_API_BUFFER_H
#define JUDGE_API_BUFFER_H

#include "judge/api/elements.h"
#include "runner/protocol.h"

typedef struct {
    const char *pattern, *explanation;
    void *values;
} Mistake;

enum { MAX_MISTAKES = 8 };

typedef struct {
    char name[NAME_BYTES];
    ElementType type;
    Role role;
    Place place;
    size_t rows, cols, stride; // a flat buffer is one row
    size_t bytes, offset_bytes;
    bool is_flat, may_race;

    char *values, *expected;
    char *before; // an IN_OUT as the answer first got it, to tell what it left alone
    Mistake mistakes[MAX_MISTAKES];
    int mistake_count;

    uint64_t address; // of its copy in the runner, or 0
    uint64_t backup;  // there too: an IN_OUT as it was, while a timed call is repeated
    bool is_argument, address_taken, is_sent, is_compared;
    bool is_probed; // FOR_EACH_PROBED() has filled in what a probe stored
} Buffer;

#endif
