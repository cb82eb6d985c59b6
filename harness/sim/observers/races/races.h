// The race detector's parts, and what other observers may ask of it.
#ifndef SIM_OBSERVERS_RACES_RACES_H
#define SIM_OBSERVERS_RACES_RACES_H

#include "sim/engine/worker.h"
#include "sim/observers/races/history.h"

// An allocation, or for all of shared memory the kernel's code. NULL for a thread's own memory.
const void *memory_of(const Worker *worker, const Region *region);
bool was_raced_on(const Worker *worker, const void *memory);

// For observers that keep times of their own.
uint32_t race_clock(const Worker *worker);
const WarpOrder *race_order(const Warp *warp);

// race_message.c
#define STAGE_NEEDS_BARRIER                                                                        \
    "Start a copy into a stage only after a __syncthreads() that follows its last read."
#define WAIT_IS_NO_BARRIER                                                                         \
    "A wait covers only the thread's own copies. Put __syncthreads() after the wait, before any "  \
    "thread reads what another copied."
void report_race(const Request *request, const Race *race);

// footprint.c: the histories of all the allocations that one worker has touched.
typedef struct Footprint Footprint;
Footprint *footprint_create(const KernelCode *code);
void footprint_free(Footprint *footprint);
History *footprint_history(Footprint *footprint, Allocation *allocation);
// Constants and textures need no history, and count as read whole.
void footprint_read_whole(Footprint *footprint, Allocation *allocation, uint32_t site);
// Whether the other's worker has done as it would have, had it come after this one's.
bool footprints_are_apart(Footprint *footprint, const Footprint *other);
void footprint_merge(Footprint *footprint, Footprint *other);
// Takes it over, for launch_footprint, until the next is created.
void footprint_keep(Footprint *footprint);

#endif
