// All the accesses to one piece of memory that can still race: a launch's to an allocation, or a
// block's to its shared memory since the last barrier.
//
// Most never come near a race, and a shadow's cells are slow and large. So at first a history only
// marks which bytes are read, written and atomically updated, and lists the requests. When the
// marks cannot rule a race out, it plays the list into a shadow, and the shadow decides from then
// on.
//
//     out[i] = in[i]        no byte is marked twice                           no shadow
//     y[i] += x[i]          the store finds its bytes read, but only once,
//                           and by the same lanes                             no shadow
//     s[t] = s[t + 1]       the store finds its bytes read by other lanes     a shadow
//
// Scattered accesses to shared memory have one more chance before that, in owners.h.
#ifndef SIM_OBSERVERS_RACES_HISTORY_H
#define SIM_OBSERVERS_RACES_HISTORY_H

#include "sim/observers/races/owners.h"

enum { WORDS_PER_PAGE = 64, WORDS_PER_LINE = 2, MARKED_PAGE = WORDS_PER_PAGE * 64 };
// A list that takes four times the memory that it is about is no smaller than a shadow.
enum { ROOM_FOR_EACH_PAGE = 4 * MARKED_PAGE };
enum { READ_AGAIN = ACCESS_ATOMIC + 1, MARK_KINDS }; // the others are the kinds of access

// A bit for each byte of 4 KiB.
typedef struct Marks {
    bool is_common;     // to all the pages that one site has filled, and so never changed
    struct Marks *next; // among the common ones, or the spare ones
    uint64_t words[WORDS_PER_PAGE];
    uint32_t sites[WORDS_PER_PAGE / WORDS_PER_LINE]; // the complement of the lowest to touch a line
} Marks;

typedef struct {
    Marks *of[MARK_KINDS]; // NULL while there are none
} MarkedBytes;

// Shared memory is small, and starts anew at each barrier. So it has its marks side by side.
typedef struct {
    uint64_t of[MARK_KINDS];
} MarkedWord;

typedef enum { OF_ALLOCATION, OF_BLOCK, OF_ROOMY_BLOCK } HistoryKind;

typedef struct {
    size_t bytes;
    MarkedBytes *pages;          // for an allocation
    size_t first_page, end_page; // no others are marked
    Marks *common, *spare;
    MarkedWord *words; // for shared memory
    size_t first_word, end_word;
    Slabs slabs;
    struct Listed *last;
    int64_t room, first_room; // for the list, in bytes
    uint64_t restarts, listed;
    bool is_listing; // if not, the shadow has it all
    bool has_owners; // which then take the place of the marks
    Owner *owners;
    Shadow *shadow;
} History;

// What one site has in a list already.
typedef struct {
    const History *history;
    uint64_t restarts;
    const Run *source, *runs;
    uint64_t version; // of the shape that they came from
    struct Listed *last;
    uint64_t listed; // how long the list was then
} KeptRuns;

// Only a few histories at a time can afford to be roomy.
History *history_create(size_t bytes, HistoryKind kind);
void history_free(History *history);
void history_restart(History *history);

// `probe` is for the request.
void history_add(History *history, const Probe *probe, KeptRuns *kept);
// The shadow, with all so far in it, for a caller that marks and checks a request by itself.
Shadow *history_shadow(History *history, const Probe *probe);

// marks.c. The first only marks bytes of an allocation: enough for memory that nothing writes. The
// second also says whether any of them had a mark that the request could race with.
void history_mark(History *history, const Request *request);
bool marks_meet(History *history, const Request *request);
bool is_read_again(const History *history, const Request *request);

// Whether the two share a byte, other than one that both only read or both only update atomically.
bool histories_meet(const History *a, const History *b);
// Whether a byte is atomically updated, and also read or written.
bool history_mixes_atomics(const History *history);
// Adds the marks alone, so no more accesses can be checked afterwards.
void history_merge(History *history, History *other);

#endif
