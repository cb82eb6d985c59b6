// Where a launch may be sampled: the most global memory that any one block loads, and stores. From
// these the judge tells that a grid is too small, without running all of it.
#include <stdlib.h>

#include "sim/engine/worker.h"

typedef struct {
    uint64_t loaded, stored, stored_in_given;
} Traffic;

typedef struct {
    LIST(Traffic) running; // by the block's slot
    Traffic most;
    uint64_t stored_in_given; // by all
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
}

static void on_request(void *state, const Request *request) {
    if (request->region->space != SPACE_GLOBAL) return;
    BusiestBlock *own = state;
    Traffic *block = &own->running.items[request->warp->block->slot];
    uint64_t bytes = (uint64_t)lane_count(request->shape->lanes) * request->site->width;
    if (request->site->kind == ACCESS_READ)
        block->loaded += bytes;
    else
        block->stored += request->site->kind == ACCESS_ATOMIC ? 2 * bytes : bytes; // there and back
    const Allocation *allocation = request->region->allocation;
    if (request->site->kind != ACCESS_READ && allocation && allocation->is_given) {
        block->stored_in_given += bytes;
        own->stored_in_given += bytes;
    }
    own->most =
        (Traffic){MAX(own->most.loaded, block->loaded), MAX(own->most.stored, block->stored),
                  MAX(own->most.stored_in_given, block->stored_in_given)};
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
    if (!result->sampled) return own->stored_in_given;
    return own->most.stored_in_given * block_count(own->worker->launch);
}

static void report(void *state, LaunchResult *result) {
    const BusiestBlock *own = state;
    result->counts.of[RESULT_CAPACITY] = result_capacity(own, result);
    if (!result->sampled) return;
    result->counts.of[BLOCKS_SAMPLED] = result->blocks_run;
    result->counts.of[MOST_BLOCK_LOADS] = own->most.loaded;
    result->counts.of[MOST_BLOCK_STORES] = own->most.stored;
}

static void release(void *state) {
    free(((BusiestBlock *)state)->running.items);
    free(state);
}

const Observer busiest_block_observer = {begin, report, release, .on_block_start = on_block_start,
                                         .on_request = on_request};
