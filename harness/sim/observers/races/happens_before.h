// Which accesses of a launch are ordered before which, whatever order the warps happened to run in.
//
// One clock ticks at every barrier, __syncwarp and fence, and each access is stamped with it.
// An access is then ordered before a thread's present if it is the thread's own, or the block's
// from before its last barrier, or the warp's from before the two lanes last met, or if word of it
// has reached the thread through a fence and an atomic. All of these chain.
//
//     clock   block 0                        block 1
//       1     thread 5: data = 42
//       2     __syncthreads()
//       3     thread 0: __threadfence()
//       3     thread 0: atomicExch(&flag, 1)
//       4                                    thread 9: atomicAdd(&flag, 0), and then reads data
//
// The write is stamped 1. At its fence, thread 0 knows {block 0 before 2, itself before 3}, and its
// atomic leaves that set at `flag`. Thread 9's atomic learns it. The write is block 0's, and 1 is
// before 2, so the read is ordered after it. Without the barrier the set would hold only thread 0,
// and without the fence nothing would be left at `flag`: either way, a race.
#ifndef SIM_OBSERVERS_RACES_HAPPENS_BEFORE_H
#define SIM_OBSERVERS_RACES_HAPPENS_BEFORE_H

#include "sim/lanes.h"
#include "sim/observers/races/knowledge.h"

typedef enum { NO_FENCE, BLOCK_FENCE, DEVICE_FENCE } FenceScope;

// Zeroed at first, but for the size of a block.
typedef struct {
    uint32_t now;
    uint32_t threads_per_block; // in whole warps, as threads are numbered
    struct Mailbox **mailboxes; // NULL until something is released
    struct Answer *answers;     // to recent questions of what a set knows; NULL until there is one
    Arena arena;
} LaunchOrder;

typedef struct {
    LaunchOrder *launch;
    uint32_t first_thread, start_time, barrier_time;
    const Knowledge *knows;
} BlockOrder;

typedef struct {
    BlockOrder *block;
    uint32_t first_thread;
    uint32_t sync_time;      // when all of its lanes last met
    struct LaneOrder *lanes; // only once lanes differ: most kernels never need it
    bool lanes_differ;
    FenceScope unshared_fence; // the widest fence since the warp last met its block
} WarpOrder;

void order_begin_block(LaunchOrder *launch, BlockOrder *block, uint32_t first_thread);
void order_begin_warp(WarpOrder *warp, BlockOrder *block, uint32_t first_thread);
void order_free_warp(WarpOrder *warp);

void order_barrier(BlockOrder *block, WarpOrder *warps, uint32_t warp_count);
void order_syncwarp(WarpOrder *warp, Lanes lanes, bool whole_warp);
// A barrier of only some warps: each one that arrives adds to what those that wait will learn.
const Knowledge *order_arrive(WarpOrder *warp, const Knowledge *so_far);
void order_learn(WarpOrder *warp, Lanes lanes, const Knowledge *news);

// After a fence, a thread's atomic write leaves at its address all that the thread knew at the
// fence. An atomic read of that address learns it.
void order_fence(WarpOrder *warp, Lanes lanes, FenceScope scope);
bool order_has_fenced(const WarpOrder *warp, int lane);
// Whoever receives a signal comes after the signal too, so it is stamped as before its fence.
uint32_t order_signal_time(const WarpOrder *warp, int lane);
typedef struct {
    uint64_t address;
    bool is_shared;
} Signal;
void order_release(WarpOrder *warp, Lanes lanes, Signal signal);
// A wait at cuda::barrier or grid.sync() sees only that a phase has ended. It learns nothing from
// the fast threads that have already arrived for the next one.
void order_end_phase(WarpOrder *warp, Signal signal);
void order_acquire(WarpOrder *warp, Lanes lanes, Signal signal, bool sees_only_phase);

static inline bool in_block(const BlockOrder *block, uint32_t thread) {
    return thread - block->first_thread < block->launch->threads_per_block;
}

// Whether what `thread` did at `time` is ordered before the present of every lane of the warp,
static inline bool ordered_before_warp(const WarpOrder *warp, uint32_t thread, uint32_t time) {
    return (in_block(warp->block, thread) && time < warp->block->barrier_time) ||
           (thread - warp->first_thread < WARP_SIZE && time < warp->sync_time);
}

// and of one lane.
bool ordered_before_lane(const WarpOrder *warp, int lane, uint32_t thread, uint32_t time);

#endif
