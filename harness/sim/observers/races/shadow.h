// The race detector's memory: who last wrote each byte, and who has touched it since.
//
// A race is two accesses to one byte, at least one of them a write, that nothing orders. One cell
// describes a whole 128-byte line for as long as warps access it whole, lane after lane. Any other
// access splits it: into sectors, words, and at last bytes.
//
//     what happens to a line of floats      its cells afterwards
//     threads 0-31 write it, at time 1      line: write {time 1, thread 0, 4 bytes each}
//     __syncthreads(), at time 2
//     thread 40 reads word 9                sectors 0, 2 and 3: as the line was, from their threads
//                                           word 9: write {1, thread 9}, read {2, thread 40}
//     thread 9 writes word 9                a race
//
// The read is from after the barrier and the first write from before, so those two are ordered.
// Nothing orders the read and the second write, whichever of them the simulator runs first.
#ifndef SIM_OBSERVERS_RACES_SHADOW_H
#define SIM_OBSERVERS_RACES_SHADOW_H

#include "sim/engine/request.h"
#include "sim/memory/slabs.h"
#include "sim/observers/races/happens_before.h"

// An atomic may meet another, or a volatile access. Two that are only volatile still race.
typedef enum { PLAIN, VOLATILE, STRONG_IN_BLOCK, STRONG } Strength;

typedef struct {
    uint32_t time;   // 0 for no access
    uint32_t thread; // that touched the first byte; the next `1 << shift` bytes are the next one's
    union {
        struct {
            uint32_t site : 25, shift : 3, kind : 2, strength : 2;
        };
        uint32_t manner; // all four at once
    };
} Access;

typedef struct {
    Access earlier, later;
    size_t offset;
} Race;

// One warp's request, as the detector needs it.
typedef struct {
    const WarpOrder *warp;
    Access access;   // with no thread
    size_t offset;   // to which each run's delta is added
    const Run *runs; // those before a run count as stored already
    const Request *request;
    void (*on_race)(const Race *race, const Request *request);
    uint32_t run_count;
} Probe;

typedef struct Shadow Shadow;

// It takes its cells from `slabs`, which may be reset when it restarts.
Shadow *shadow_create(size_t bytes, Slabs *slabs);
void shadow_free(Shadow *shadow);
void shadow_restart(Shadow *shadow); // forgets every access
void shadow_check(Shadow *shadow, const Probe *probe, const Run *runs, uint32_t count);

#endif
