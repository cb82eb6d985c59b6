#include "sim/observers/races/happens_before.h"

#include <stdlib.h>
#include <string.h>

// What a lane knew at a fence. It becomes a set only if an atomic follows.
typedef struct {
    uint32_t time, sync_time, barrier_time;
    const Knowledge *knows, *block_knows, *as_set;
} Fence;

typedef struct LaneOrder {
    uint32_t met[WARP_SIZE]; // when it last heard from each other lane
    const Knowledge *knows;
    Fence fences[DEVICE_FENCE + 1];
} LaneOrder;

// What has been left at an address: for all (`block` is 0), or for one block.
typedef struct Mailbox {
    uint64_t address;
    uint32_t block;
    const Knowledge *holds, *at_end_of_phase;
    struct Mailbox *next;
} Mailbox;

// All that `thread` did before `time` is in the set. That stays so, since sets never change.
typedef struct Answer {
    const Knowledge *set;
    uint32_t thread, time;
} Answer;

enum { MAILBOX_BITS = 16, KEPT_ANSWERS = 1024 };

static Arena *arena_of(const WarpOrder *warp) {
    return &warp->block->launch->arena;
}

static uint64_t thread_key(uint32_t thread) {
    return thread;
}

static uint64_t warp_key(uint32_t thread) {
    return UINT64_C(1) << 32 | thread / WARP_SIZE;
}

static uint64_t block_key(const WarpOrder *warp, uint32_t thread) {
    return UINT64_C(2) << 32 | thread / warp->block->launch->threads_per_block;
}

void order_begin_block(LaunchOrder *launch, BlockOrder *block, uint32_t first_thread) {
    uint32_t now = ++launch->now;
    *block = (BlockOrder){launch, first_thread, now, now, NULL};
}

void order_begin_warp(WarpOrder *warp, BlockOrder *block, uint32_t first_thread) {
    *warp = (WarpOrder){.block = block, .first_thread = first_thread, .lanes = warp->lanes};
}

void order_free_warp(WarpOrder *warp) {
    free(warp->lanes);
}

static LaneOrder *lanes_of(WarpOrder *warp) {
    if (warp->lanes_differ) return warp->lanes;
    if (!warp->lanes) warp->lanes = alloc_zeroed(WARP_SIZE, sizeof *warp->lanes);
    warp->lanes_differ = true;
    return memset(warp->lanes, 0, WARP_SIZE * sizeof *warp->lanes);
}

static const Knowledge *pooled_knowledge(const WarpOrder *warp, Lanes lanes,
                                         const Knowledge *pool) {
    if (!warp->lanes_differ) return pool;
    const Knowledge *last = NULL;
    FOR_ACTIVE_LANES(lane, lanes) {
        if (warp->lanes[lane].knows == last) continue;
        last = warp->lanes[lane].knows;
        pool = knowledge_union(arena_of(warp), pool, last);
    }
    return pool;
}

static void stamp_fence(WarpOrder *warp, Lanes lanes, FenceScope scope) {
    uint32_t now = ++warp->block->launch->now;
    FOR_ACTIVE_LANES(lane, lanes) {
        LaneOrder *order = &lanes_of(warp)[lane];
        Fence fence = {now,          warp->sync_time,    warp->block->barrier_time,
                       order->knows, warp->block->knows, NULL};
        for (FenceScope within = BLOCK_FENCE; within <= scope; within++)
            order->fences[within] = fence;
    }
}

void order_fence(WarpOrder *warp, Lanes lanes, FenceScope scope) {
    stamp_fence(warp, lanes, scope);
    warp->unshared_fence = MAX(warp->unshared_fence, scope);
}

// "Write, fence, barrier, and one thread signals" is as good as fencing after the barrier.
void order_barrier(BlockOrder *block, WarpOrder *warps, uint32_t warp_count) {
    FenceScope fenced = NO_FENCE;
    block->barrier_time = ++block->launch->now;
    for (uint32_t w = 0; w < warp_count; w++) {
        if (!warps[w].lanes_differ) continue;
        block->knows = pooled_knowledge(&warps[w], ALL_LANES, block->knows);
        fenced = MAX(fenced, warps[w].unshared_fence);
        warps[w].unshared_fence = NO_FENCE;
    }
    for (uint32_t w = 0; fenced && w < warp_count; w++) stamp_fence(&warps[w], ALL_LANES, fenced);
}

static void meet(LaneOrder *orders, Lanes lanes, uint32_t now) {
    uint32_t met[WARP_SIZE];
    FOR_EACH_LANE(other) met[other] = has_lane(lanes, other) ? now : 0;
    FOR_ACTIVE_LANES(lane, lanes) {
        FOR_EACH_LANE(other) met[other] = MAX(met[other], orders[lane].met[other]);
    }
    FOR_ACTIVE_LANES(lane, lanes) memcpy(orders[lane].met, met, sizeof met);
}

void order_syncwarp(WarpOrder *warp, Lanes lanes, bool whole_warp) {
    uint32_t now = ++warp->block->launch->now;
    if (whole_warp)
        warp->sync_time = now;
    else
        meet(lanes_of(warp), lanes, now);
    order_learn(warp, lanes, pooled_knowledge(warp, lanes, NULL));
    if (warp->unshared_fence) stamp_fence(warp, lanes, warp->unshared_fence);
}

const Knowledge *order_arrive(WarpOrder *warp, const Knowledge *so_far) {
    so_far = pooled_knowledge(warp, ALL_LANES, so_far);
    return knowledge_add(arena_of(warp), so_far, warp_key(warp->first_thread),
                         ++warp->block->launch->now);
}

// The lanes mostly know the same, and then go on sharing one set.
void order_learn(WarpOrder *warp, Lanes lanes, const Knowledge *news) {
    if (!news) return;
    const Knowledge *before = NULL, *after = news;
    FOR_ACTIVE_LANES(lane, lanes) {
        LaneOrder *order = &lanes_of(warp)[lane];
        if (order->knows != before) after = knowledge_union(arena_of(warp), order->knows, news);
        before = order->knows;
        order->knows = after;
    }
}

bool order_has_fenced(const WarpOrder *warp, int lane) {
    return warp->lanes_differ && warp->lanes[lane].fences[BLOCK_FENCE].time;
}

// All that these lanes knew, each at its own fence.
static const Knowledge *known_at_fences(WarpOrder *warp, Lanes lanes, FenceScope scope) {
    Arena *arena = arena_of(warp);
    uint32_t times[WARP_SIZE] = {0}, sync_time = 0, barrier_time = 0, first = warp->first_thread;
    const Knowledge *set = NULL, *learnt = NULL;
    const Fence *last = &(Fence){0};
    FOR_ACTIVE_LANES(lane, lanes) {
        const LaneOrder *order = &warp->lanes[lane];
        const Fence *fence = &order->fences[scope];
        FOR_EACH_LANE(other) times[other] = MAX(times[other], MIN(order->met[other], fence->time));
        times[lane] = MAX(times[lane], fence->time);
        sync_time = MAX(sync_time, fence->sync_time);
        barrier_time = MAX(barrier_time, fence->barrier_time);
        if (fence->knows != last->knows) learnt = knowledge_union(arena, learnt, fence->knows);
        if (fence->block_knows != last->block_knows)
            learnt = knowledge_union(arena, learnt, fence->block_knows);
        last = fence;
    }
    FOR_EACH_LANE(lane) {
        if (times[lane])
            set = knowledge_add(arena, set, thread_key(first + (uint32_t)lane), times[lane]);
    }
    set = knowledge_add(arena, set, warp_key(first), sync_time);
    if (barrier_time > warp->block->start_time)
        set = knowledge_add(arena, set, block_key(warp, first), barrier_time);
    return knowledge_union(arena, set, learnt);
}

static bool fenced_together(const WarpOrder *warp) {
    bool together = true;
    FOR_EACH_LANE(lane) {
        for (FenceScope scope = BLOCK_FENCE; scope <= DEVICE_FENCE; scope++)
            together &= warp->lanes[lane].fences[scope].time == warp->lanes->fences[scope].time;
    }
    return together;
}

// One entry stands for all 32 lanes, which keeps the sets of a large barrier small.
static const Knowledge *known_to_whole_warp(WarpOrder *warp, FenceScope scope) {
    const Fence *first = &warp->lanes->fences[scope];
    const Knowledge *set = NULL, *last = NULL;
    FOR_EACH_LANE(lane) {
        if (warp->lanes[lane].fences[scope].knows == last) continue;
        last = warp->lanes[lane].fences[scope].knows;
        set = knowledge_union(arena_of(warp), set, last);
    }
    set = knowledge_add(arena_of(warp), set, warp_key(warp->first_thread), first->time);
    if (first->barrier_time > warp->block->start_time)
        set = knowledge_add(arena_of(warp), set, block_key(warp, warp->first_thread),
                            first->barrier_time);
    return knowledge_union(arena_of(warp), set, first->block_knows);
}

static Mailbox **find_mailbox(LaunchOrder *launch, uint64_t address, uint32_t block) {
    Mailbox **link = &launch->mailboxes[(address + ((uint64_t)block << 24)) * 0x9E3779B97F4A7C15U >>
                                        (64 - MAILBOX_BITS)];
    while (*link && ((*link)->address != address || (*link)->block != block)) link = &(*link)->next;
    return link;
}

static void post(LaunchOrder *launch, uint64_t address, uint32_t block, const Knowledge *news) {
    if (!launch->mailboxes)
        launch->mailboxes = arena_zeroed(&launch->arena, sizeof(Mailbox *) << MAILBOX_BITS);
    Mailbox **link = find_mailbox(launch, address, block);
    if (!*link) {
        *link = arena_zeroed(&launch->arena, sizeof **link);
        **link = (Mailbox){.address = address, .block = block};
    }
    (*link)->holds = knowledge_union(&launch->arena, (*link)->holds, news);
}

uint32_t order_signal_time(const WarpOrder *warp, int lane) {
    uint32_t fenced_at = warp->lanes_differ ? warp->lanes[lane].fences[DEVICE_FENCE].time : 0;
    return fenced_at ? fenced_at - 1 : warp->block->launch->now;
}

static Lanes lanes_that_reach(const WarpOrder *warp, Lanes lanes, Signal signal, FenceScope scope) {
    Lanes reaching = 0;
    FOR_ACTIVE_LANES(lane, lanes) {
        if (!order_has_fenced(warp, lane)) continue;
        const Fence *fences = warp->lanes[lane].fences;
        bool reaches = scope == DEVICE_FENCE
                           ? !signal.is_shared && fences[scope].time
                           : signal.is_shared || fences[scope].time > fences[DEVICE_FENCE].time;
        if (reaches) reaching |= lane_bit(lane);
    }
    return reaching;
}

// A lane that spins on a lock releases the same again and again.
static const Knowledge *known_to_lanes(WarpOrder *warp, Lanes lanes, FenceScope scope) {
    if (lane_count(lanes) > 1) return known_at_fences(warp, lanes, scope);
    Fence *fence = &warp->lanes[first_lane(lanes)].fences[scope];
    if (!fence->as_set) fence->as_set = known_at_fences(warp, lanes, scope);
    return fence->as_set;
}

void order_release(WarpOrder *warp, Lanes lanes, Signal signal) {
    bool is_whole = lanes == ALL_LANES && order_has_fenced(warp, 0) && fenced_together(warp);
    for (FenceScope scope = BLOCK_FENCE; scope <= DEVICE_FENCE; scope++) {
        Lanes reaching = lanes_that_reach(warp, is_whole ? lane_bit(0) : lanes, signal, scope);
        if (!reaching) continue;
        post(warp->block->launch, signal.address,
             scope == DEVICE_FENCE ? 0 : warp->block->first_thread + 1,
             is_whole ? known_to_whole_warp(warp, scope) : known_to_lanes(warp, reaching, scope));
    }
}

static Mailbox *mailbox_for(const WarpOrder *warp, Signal signal, FenceScope scope) {
    LaunchOrder *launch = warp->block->launch;
    if (!launch->mailboxes || (scope == DEVICE_FENCE && signal.is_shared)) return NULL;
    return *find_mailbox(launch, signal.address,
                         scope == DEVICE_FENCE ? 0 : warp->block->first_thread + 1);
}

void order_end_phase(WarpOrder *warp, Signal signal) {
    for (FenceScope scope = BLOCK_FENCE; scope <= DEVICE_FENCE; scope++) {
        Mailbox *mailbox = mailbox_for(warp, signal, scope);
        if (mailbox) mailbox->at_end_of_phase = mailbox->holds;
    }
}

void order_acquire(WarpOrder *warp, Lanes lanes, Signal signal, bool sees_only_phase) {
    for (FenceScope scope = BLOCK_FENCE; scope <= DEVICE_FENCE; scope++) {
        const Mailbox *mailbox = mailbox_for(warp, signal, scope);
        if (mailbox)
            order_learn(warp, lanes, sees_only_phase ? mailbox->at_end_of_phase : mailbox->holds);
    }
}

static bool knows_of(const WarpOrder *warp, const Knowledge *set, uint32_t thread, uint32_t time) {
    if (!set) return false;
    LaunchOrder *launch = warp->block->launch;
    if (!launch->answers)
        launch->answers = arena_zeroed(&launch->arena, KEPT_ANSWERS * sizeof(Answer));
    Answer *answer = &launch->answers[((uintptr_t)set / sizeof *answer + thread) % KEPT_ANSWERS];
    if (answer->set != set || answer->thread != thread) {
        uint32_t of_thread = knowledge_time(set, thread_key(thread)),
                 of_warp = knowledge_time(set, warp_key(thread)),
                 of_block = knowledge_time(set, block_key(warp, thread));
        *answer = (Answer){set, thread, MAX(of_thread, MAX(of_warp, of_block))};
    }
    return answer->time > time;
}

bool ordered_before_lane(const WarpOrder *warp, int lane, uint32_t thread, uint32_t time) {
    uint32_t other = thread - warp->first_thread;
    if (other == (uint32_t)lane || ordered_before_warp(warp, thread, time)) return true;
    if (knows_of(warp, warp->block->knows, thread, time)) return true;
    if (!warp->lanes_differ) return false;
    const LaneOrder *order = &warp->lanes[lane];
    return (other < WARP_SIZE && order->met[other] > time) ||
           knows_of(warp, order->knows, thread, time);
}
