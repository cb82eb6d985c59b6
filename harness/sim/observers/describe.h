// How findings name a thread, an access and a place in memory.
#ifndef SIM_OBSERVERS_DESCRIBE_H
#define SIM_OBSERVERS_DESCRIBE_H

#include "sim/engine/worker.h"
#include "sim/record/findings.h"

// "thread 3 of block (1, 0)", from its number in the launch.
void describe_thread(Text *out, const Worker *worker, uint32_t thread);
void describe_thread_in(Text *out, uint32_t thread, const uint32_t block[3], uint64_t block_number,
                        const uint32_t grid[3]);
// "element 7 of `a` (100 floats)", counting `byte` from the region's start.
void describe_place(Text *out, const Site *site, const Region *region, int64_t byte);
const char *verb_of(AccessKind kind);

// Both begin a finding's message, and give NULL for a repeat.
Finding *thread_finding(FindingKind kind, const Warp *warp, int lane, SourceLine at);
Finding *access_finding(FindingKind kind, const Request *request, int lane, int64_t byte);
// For one that may be like an earlier one.
Finding *access_finding_like(Likeness likeness, FindingKind kind, const Request *request, int lane,
                             int64_t byte);
// A helper's own line says little, so this adds the line that called it, if it was inlined.
void point_at_call(Finding *finding, const Instruction *in);

// From an offset within the region's bytes to one within the lane's own array.
static inline int64_t byte_in_region(const Region *region, int lane, size_t offset) {
    return (int64_t)(offset - region_offset(region, lane, region->start));
}

// For an observer that keeps nothing.
static inline void *begin_with_worker(Worker *worker) {
    return worker;
}

// What a user calls the thing that this instruction or function belongs to; NULL if we do not know.
const char *missing_feature(const char *mnemonic_or_symbol);

#endif
