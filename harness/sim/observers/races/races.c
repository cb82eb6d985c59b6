// The race detector: tells happens_before.c how threads meet, and the histories what they access.
#include "sim/observers/races/races.h"

#include <stdlib.h>

enum { CLOCK_MARGIN = 1 << 20 }; // more than the clock can tick between two looks at it

typedef struct {
    BlockOrder order;
    WarpOrder warps[MAX_WARPS];
    const Knowledge *arrivals[NAMED_BARRIERS]; // what those know who came without waiting
    History *history;                          // of its shared memory
    bool only_reads;                           // that, until the next barrier
} BlockRaces;

typedef struct {
    Access access; // with no time or thread
    const Allocation *allocation;
    History *history; // of that allocation, where it went last
    bool is_read_only;
    KeptRuns kept;
} SiteRaces;

typedef struct {
    const Worker *worker;
    LaunchOrder order;
    Footprint *footprint;
    LIST(BlockRaces *) blocks;
    LIST(const void *) raced_on;
    SiteRaces sites[];
} Races;

extern const Observer race_observer;

static Strength strength_of(const Instruction *in) {
    if (in->flags & FLAG_STRONG) return in->flags & FLAG_BLOCK_SCOPE ? STRONG_IN_BLOCK : STRONG;
    return in->flags & FLAG_VOLATILE ? VOLATILE : PLAIN;
}

static void *begin(Worker *worker) {
    const KernelCode *code = worker->code;
    Races *races = alloc_zeroed(1, sizeof *races + code->sites.count * sizeof(SiteRaces));
    races->worker = worker;
    races->order.threads_per_block = worker->warps_per_block * WARP_SIZE;
    races->footprint = footprint_create(code);
    for (uint32_t i = 0; i < code->sites.count; i++) {
        const Site *site = code->sites.items[i];
        races->sites[i].access = (Access){.site = i,
                                          .shift = (uint32_t)__builtin_ctz(site->width),
                                          .kind = site->kind,
                                          .strength = strength_of(site->in)};
    }
    return races;
}

static void release(void *state) {
    Races *races = state;
    LIST_EACH(block, races->blocks) {
        for (size_t w = 0; w < MAX_WARPS; w++) order_free_warp(&(*block)->warps[w]);
        history_free((*block)->history);
        free(*block);
    }
    if (races->worker->member)
        footprint_free(races->footprint);
    else
        footprint_keep(races->footprint);
    arena_free(&races->order.arena);
    free(races->blocks.items);
    free(races->raced_on.items);
    free(races);
}

static BlockRaces *of_block(const Races *races, const Block *block) {
    return races->blocks.items[block->slot];
}

static WarpOrder *order_of(const Races *races, const Warp *warp) {
    return &of_block(races, warp->block)->warps[warp->index];
}

static void on_block_start(void *state, Block *block) {
    Races *races = state;
    if (block->slot == races->blocks.count) {
        LIST_PUSH(races->blocks, (BlockRaces *)alloc_zeroed(1, sizeof(BlockRaces)));
        LIST_LAST(races->blocks)->history =
            history_create(races->worker->shared_bytes, block->slot ? OF_BLOCK : OF_ROOMY_BLOCK);
    }
    BlockRaces *own = of_block(races, block);
    order_begin_block(&races->order, &own->order, block->warps->first_thread);
    for (const Warp *warp = block->warps; warp < block->warps_end; warp++)
        order_begin_warp(&own->warps[warp->index], &own->order, warp->first_thread);
    memset(own->arrivals, 0, sizeof own->arrivals);
    history_restart(own->history);
    own->only_reads = false;
}

static void on_tick(void *state, Warp *warp, const Step *step) {
    if (((Races *)state)->order.now > UINT32_MAX - CLOCK_MARGIN)
        stop_in_loop(FAULT_OVER_LIMIT, warp, step);
}

static void on_barrier(void *state, const Opening *opening) {
    BlockRaces *block = of_block(state, opening->block);
    uint32_t warp_count = opening->block->worker->warps_per_block;
    const Knowledge *news = block->arrivals[opening->id];
    block->arrivals[opening->id] = NULL;
    block->only_reads =
        opening->is_whole_block && opening->step && opening->step->only_reads_follow;
    if (opening->is_whole_block) {
        order_barrier(&block->order, block->warps, warp_count);
        history_restart(block->history);
        return;
    }
    for (uint32_t w = 0; w < warp_count; w++) {
        if (opening->lanes[w]) news = order_arrive(&block->warps[w], news);
    }
    for (uint32_t w = 0; w < warp_count; w++)
        order_learn(&block->warps[w], opening->lanes[w], news);
}

static void on_arrive(void *state, Warp *warp, uint32_t id) {
    const Knowledge **arrivals = &of_block(state, warp->block)->arrivals[id];
    *arrivals = order_arrive(order_of(state, warp), *arrivals);
}

static void on_syncwarp(void *state, Warp *warp, Lanes lanes) {
    order_syncwarp(order_of(state, warp), lanes, lanes == warp->live);
}

static void on_fence(void *state, Warp *warp, const Instruction *in, Lanes lanes) {
    order_fence(order_of(state, warp), lanes,
                in->flags & FLAG_BLOCK_SCOPE ? BLOCK_FENCE : DEVICE_FENCE);
}

const void *memory_of(const Worker *worker, const Region *region) {
    return region->array ? (const void *)worker->code : region->allocation;
}

bool was_raced_on(const Worker *worker, const void *memory) {
    const Races *races = observer_state(worker, &race_observer);
    LIST_EACH(raced_on, races->raced_on) {
        if (*raced_on == memory) return true;
    }
    return false;
}

uint32_t race_clock(const Worker *worker) {
    return ((const Races *)observer_state(worker, &race_observer))->order.now;
}

const WarpOrder *race_order(const Warp *warp) {
    return order_of(observer_state(warp->worker, &race_observer), warp);
}

static void on_race(const Race *race, const Request *request) {
    const Worker *worker = request->warp->worker;
    Races *races = observer_state(worker, &race_observer);
    const void *memory = memory_of(worker, request->region);
    if (!was_raced_on(worker, memory)) LIST_PUSH(races->raced_on, memory);
    report_race(request, race);
}

// Whether all its lanes count on one address, or read it.
static bool lanes_go_together(const Request *request) {
    const Instruction *in = request->site->in;
    if (in->opcode != OP_LD && in->mode != MODE_ADD && in->mode != MODE_MBARRIER) return false;
    FOR_ACTIVE_LANES(lane, request->shape->lanes)
        if (request->shape->deltas[lane]) return false;
    return true;
}

static void check_signal_of(Shadow *shadow, Probe probe, Run *run, int lane) {
    const Request *request = probe.request;
    const Site *site = request->site;
    *run = (Run){(int32_t)request->shape->deltas[lane], (uint16_t)site->width, (uint16_t)lane};
    if (site->kind == ACCESS_WRITE && probe.access.strength == VOLATILE &&
        order_has_fenced(probe.warp, lane))
        probe.access.strength = STRONG;
    if (site->kind != ACCESS_READ && !request->region->array)
        probe.access.time = order_signal_time(probe.warp, lane);
    shadow_check(shadow, &probe, run, 1);
}

// A volatile or atomic store after a fence is a signal, and a load of it receives the signal. Each
// lane may learn something from the one before, so most go one by one. Of those that go together,
// the first and the last are enough for the shadow, which keeps only two.
static void check_signals(History *history, Probe probe, WarpOrder *order) {
    const Request *request = probe.request;
    Shadow *shadow = history_shadow(history, &probe);
    if (request->region->allocation) history_mark(history, request);
    const Instruction *in = request->site->in;
    bool writes = request->site->kind != ACCESS_READ, together = lanes_go_together(request),
         receives = !writes || (request->site->kind == ACCESS_ATOMIC && in->mode != MODE_MBARRIER);
    Run runs[WARP_SIZE], *run = runs;
    probe.runs = runs;
    for (Lanes left = request->shape->lanes, lanes; left; left &= ~lanes) {
        int lane = first_lane(left);
        lanes = together ? left : lane_bit(lane);
        bool are_several = lanes != lane_bit(lane);
        Signal signal = {lane_address(request, lane), request->region->array != NULL};
        if (receives) order_acquire(order, lanes, signal, waits_for_phase(in));
        check_signal_of(shadow, probe, run++, lane);
        if (are_several)
            check_signal_of(shadow, probe, run++, WARP_SIZE - 1 - __builtin_clz(lanes));
        if (!writes) continue;
        order_release(order, lanes & ~request->refused, signal);
        if (lanes & ~request->within_phase) order_end_phase(order, signal);
        if (receives && are_several) order_acquire(order, lanes, signal, false);
    }
}

static void move_site(Races *races, const Site *site, Allocation *allocation) {
    SiteRaces *own = &races->sites[site->number];
    bool is_constant = allocation->kind == MEMORY_CONSTANT;
    if (is_constant) footprint_read_whole(races->footprint, allocation, site->number);
    size_t largest = races->worker->launch->largest_race_checked;
    bool is_left_out = is_constant || (largest && allocation->size > largest);
    own->history = is_left_out ? NULL : footprint_history(races->footprint, allocation);
    own->allocation = allocation;
    own->is_read_only = site->kind == ACCESS_READ && own->access.strength == PLAIN &&
                        !may_write(races->worker->launch, allocation);
}

__attribute__((noinline)) static void check(Races *races, History *history,
                                            const Request *request) {
    WarpOrder *order = order_of(races, request->warp);
    SiteRaces *site = &races->sites[request->site->number];
    Probe probe = {order,   .offset = request->offset, request_runs(request), request,
                   on_race, request_run_count(request)};
    probe.access.time = races->order.now;
    probe.access.manner = site->access.manner;
    if (site->access.strength != PLAIN && (order->lanes_differ || races->order.mailboxes))
        check_signals(history, probe, order);
    else
        history_add(history, &probe, &site->kept);
}

static void on_transfer(void *state, const Request *request) {
    Races *races = state;
    const SiteRaces *site = &races->sites[request->site->number];
    Allocation *allocation = request->region->allocation;
    if (request->region->array) {
        const BlockRaces *block = of_block(races, request->warp->block);
        if (!block->only_reads || site->access.strength != PLAIN)
            check(races, block->history, request);
        return;
    }
    if (!allocation) return;
    if (site->allocation != allocation) move_site(races, request->site, allocation);
    if (site->history && site->is_read_only)
        history_mark(site->history, request);
    else if (site->history)
        check(races, site->history, request);
}

static void on_fetch(void *state, Warp *warp, const Site *site, Allocation *const *memories,
                     Lanes lanes) {
    (void)warp;
    Races *races = state;
    SiteRaces *last = &races->sites[site->number];
    for (; lanes; lanes &= lanes - 1) {
        int lane = first_lane(lanes);
        if (last->allocation != memories[lane])
            footprint_read_whole(races->footprint, memories[lane], site->number);
        last->allocation = memories[lane];
    }
}

static bool can_merge(void *state, void *other) {
    const Races *races = state, *theirs = other;
    return (uint64_t)races->order.now + theirs->order.now <= UINT32_MAX - CLOCK_MARGIN &&
           footprints_are_apart(races->footprint, theirs->footprint);
}

static void merge(void *state, void *other) {
    Races *races = state, *theirs = other;
    races->order.now += theirs->order.now;
    footprint_merge(races->footprint, theirs->footprint);
}

const Observer race_observer = {begin,
                                .release = release,
                                .merge = merge,
                                .can_merge = can_merge,
                                .on_block_start = on_block_start,
                                .on_tick = on_tick,
                                .on_transfer = on_transfer,
                                .on_fetch = on_fetch,
                                .on_barrier = on_barrier,
                                .on_arrive = on_arrive,
                                .on_syncwarp = on_syncwarp,
                                .on_fence = on_fence};
