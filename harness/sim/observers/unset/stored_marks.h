// The marks of words in memory. They last as long as the block runs, or until another word takes
// their place in the table.
#ifndef SIM_OBSERVERS_UNSET_STORED_MARKS_H
#define SIM_OBSERVERS_UNSET_STORED_MARKS_H

#include "sim/observers/unset/unset.h"

enum { TABLE_BITS = 14, WORD_BYTES = 4 };

// Empty when zeroed.
typedef struct {
    struct StoredMark *table; // NULL until a mark is stored
    bool has_nans;
    uint32_t count;
    uint64_t filled[(1 << TABLE_BITS) / 64]; // far quicker to look at than the table
} StoredMarks;

uint64_t stack_key(const Warp *warp, int lane, size_t position);
uint64_t key_of(const Request *request, int lane, size_t offset);
Mark stored_mark(const StoredMarks *stored, const Warp *warp, uint64_t key);
void store_mark(StoredMarks *stored, const Warp *warp, uint64_t key, Mark mark);
// The other lanes' words surely have no mark.
Lanes lanes_near_marks(const StoredMarks *stored, const Request *request);
void forget_stored_marks(StoredMarks *stored);

#endif
