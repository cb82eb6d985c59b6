// Where a launch may be sampled: the most global memory that it can load and store, if each block
// does as much as the busiest in the sample. From these the judge tells that a grid is too small,
// without running all of it. Also how far into the check's buffers the sample reaches.
#include <stdlib.h>

#include "sim/engine/worker.h"

typedef enum { LOADED, STORED, STORED_IN_GIVEN, TRAFFIC_KINDS } TrafficKind;

typedef struct {
    uint64_t bytes[TRAFFIC_KINDS];
} Traffic;

enum { SMALL_SURPLUS = 8 }; // under an eighth

typedef struct {
    LIST(Traffic) running; // by the block's slot
    Traffic all, most_at_ends, most_between;
    int beside_ends; // how many have run, of the second block and the last but one
    bool takes_tickets;
    const Worker *worker;
    bool grid_in_doubt; // the host may have sized it by what an earlier sample left wrong
} BusiestBlock;

static void *begin(Worker *worker) {
    if (!worker->launch->schedule.budget) return NULL;
    BusiestBlock *own = alloc_zeroed(1, sizeof *own);
    *own = (BusiestBlock){.worker = worker, .grid_in_doubt = worker->in_doubt};
    return own;
}

static void on_block_start(void *state, Block *block) {
    BusiestBlock *own = state;
    if (block->slot == own->running.count) LIST_PUSH(own->running, (Traffic){0});
    own->running.items[block->slot] = (Traffic){0};
    own->beside_ends += block->number == 1 || block->number + 2 == block_count(own->worker->launch);
}

static void add_traffic(BusiestBlock *own, const Block *block, TrafficKind kind, uint64_t bytes) {
    bool is_end = block->number == 0 || block->number + 1 == block_count(own->worker->launch);
    uint64_t *most = &(is_end ? &own->most_at_ends : &own->most_between)->bytes[kind];
    uint64_t *so_far = &own->running.items[block->slot].bytes[kind];
    *so_far += bytes;
    *most = MAX(*most, *so_far);
    own->all.bytes[kind] += bytes;
}

static void note_reach(const Request *request) {
    Allocation *allocation = request->region->allocation;
    if (!allocation || !allocation->is_given) return;
    uint64_t end = request->address + (uint64_t)request->shape->lowest + request->shape->span;
    counts_record(allocation->counts, MOST_REACH, end - allocation->address);
}

// Then the blocks that were skipped may have gone anywhere.
static void reach_everywhere(void) {
    for (size_t i = 0; allocation_at(i); i++) {
        Allocation *allocation = allocation_at(i);
        if (allocation->is_given && !allocation->freed)
            counts_record(allocation->counts, MOST_REACH, allocation->size);
    }
}

static void on_request(void *state, const Request *request) {
    if (request->region->space != SPACE_GLOBAL) return;
    BusiestBlock *own = state;
    note_reach(request);
    own->takes_tickets |= request->site->kind == ACCESS_ATOMIC && request->site->steers;
    const Block *block = request->warp->block;
    uint64_t bytes = (uint64_t)lane_count(request->shape->lanes) * request->site->width;
    if (request->site->kind == ACCESS_READ) {
        add_traffic(own, block, LOADED, bytes);
        return;
    }
    // An atomic goes there and back.
    add_traffic(own, block, STORED, request->site->kind == ACCESS_ATOMIC ? 2 * bytes : bytes);
    const Allocation *allocation = request->region->allocation;
    if (allocation && allocation->is_given) add_traffic(own, block, STORED_IN_GIVEN, bytes);
}

// The first or the last block may also do a head or a tail of a few elements. If its neighbour does
// not, then neither do the blocks that were skipped.
static uint64_t capacity(const BusiestBlock *own, const LaunchResult *result, TrafficKind kind) {
    if (!result->sampled) return own->all.bytes[kind];
    const Launch *launch = own->worker->launch;
    uint64_t blocks = block_count(launch), between = own->most_between.bytes[kind];
    uint64_t most = MAX(between, own->most_at_ends.bytes[kind]);
    bool only_ends_do_more = blocks == launch->grid[0] && own->beside_ends == 2 &&
                             (most - between) * SMALL_SURPLUS < between;
    return only_ends_do_more ? 2 * most + (blocks - 2) * between : blocks * most;
}

// By its code alone: each thread makes each store at most once, unless a loop goes round it.
static uint64_t capacity_by_code(const Worker *worker) {
    const Routine *kernel = worker->code->routines.items[0];
    if (worker->code->routines.count > 1) return UNKNOWN_CAPACITY;
    uint64_t bytes = 0;
    size_t loop_top = SIZE_MAX; // the earliest step that a later one jumps to
    for (size_t i = kernel->function->code.count; i-- > 0;) {
        const Step *step = &kernel->steps[i];
        for (uint32_t t = 0; t < step->in->target_count; t++)
            loop_top = MIN(loop_top, step->in->targets[t]);
        if (!step->site || step->site->kind == ACCESS_READ || step->in->space == SPACE_SHARED)
            continue;
        if (loop_top <= i) return UNKNOWN_CAPACITY;
        bytes += step->site->width;
    }
    return MIN(bytes * worker->threads_per_block * block_count(worker->launch), UNKNOWN_CAPACITY);
}

static uint64_t result_capacity(const BusiestBlock *own, const LaunchResult *result) {
    if (own->grid_in_doubt) return UNKNOWN_CAPACITY;
    if (result->is_misled) return capacity_by_code(own->worker);
    return capacity(own, result, STORED_IN_GIVEN);
}

static void report(void *state, LaunchResult *result) {
    const BusiestBlock *own = state;
    result->counts.of[RESULT_CAPACITY] = result_capacity(own, result);
    if (own->takes_tickets || own->worker->in_doubt) reach_everywhere();
    if (!result->sampled) return;
    result->counts.of[LOAD_CAPACITY] = capacity(own, result, LOADED);
    result->counts.of[STORE_CAPACITY] = capacity(own, result, STORED);
    result->counts.of[BLOCKS_SAMPLED] = result->blocks_run;
}

static void release(void *state) {
    free(((BusiestBlock *)state)->running.items);
    free(state);
}

const Observer busiest_block_observer = {begin, report, release, .on_block_start = on_block_start,
                                         .on_request = on_request};
