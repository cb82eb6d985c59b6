// Counts WATCHED_LOAD_BYTES and AWAITED_LOAD_BYTES, by following one warp of each launch.
//
// A GPU does not wait at a load, but where its value is first used. So each register that a global
// load fills remembers how many multiply-adds the warp had made by then:
//
//     next = fetch();  add_products();  fill(next);     1,024 lie between: it was prefetched
//     fill(fetch());   add_products();                  none does: it was awaited
#include <stdlib.h>

#include "sim/engine/worker.h"
#include "sim/observers/costs/technique.h"

enum { FMAS_THAT_HIDE_A_LOAD = 64 };

typedef struct {
    uint32_t fmas_before;
    uint32_t bytes; // of one lane; 0 if the register awaits nothing
} Arrival;

typedef struct {
    uint64_t watched, awaited;
} Uses;

typedef struct {
    const Routine *kernel;
    Arrival *arrivals; // by the kernel's values
    Uses *uses;        // by its steps
    uint32_t fmas;
} Prefetches;

static void *begin(Worker *worker) {
    if (!technique_is_counted()) return NULL;
    Prefetches *own = alloc_zeroed(1, sizeof *own);
    own->kernel = worker->code->routines.items[0];
    own->arrivals = alloc_zeroed(own->kernel->function->values.count, sizeof(Arrival));
    own->uses = alloc_zeroed(own->kernel->function->code.count, sizeof(Uses));
    return own;
}

static void on_block_start(void *state, Block *block) {
    (void)state;
    if (block->turn == 0) block->warps->followers++;
}

static void use(Prefetches *own, const Step *step, Arrival *arrival) {
    Uses *uses = &own->uses[step - own->kernel->steps];
    uses->watched += arrival->bytes;
    if (own->fmas - arrival->fmas_before < FMAS_THAT_HIDE_A_LOAD) uses->awaited += arrival->bytes;
    arrival->bytes = 0;
}

static void on_followed_step(void *state, Warp *warp, const Step *step, Lanes lanes) {
    (void)lanes;
    if (warp->index != 0 || warp->block->turn != 0) return;
    Prefetches *own = state;
    const Instruction *in = step->in;
    own->fmas += in->opcode == OP_FMA;
    if (warp->frame->caller) return;

    Arrival result = {0};
    for (int i = 0; i < in->source_count; i++) {
        Arrival *arrival = &own->arrivals[in->sources[i].value];
        if (!arrival->bytes) continue;
        if (in->opcode == OP_MOV || in->opcode == OP_SELP)
            result = *arrival; // ptxas can drop these, or put them off
        else
            use(own, step, arrival);
    }
    if (in->opcode == OP_LD && in->space == SPACE_GLOBAL && !(in->flags & FLAG_ASYNC))
        result = (Arrival){own->fmas, type_bits(in->type) / 8};
    for (int i = 0; i < in->result_count; i++)
        if (in->results[i].value) own->arrivals[in->results[i].value] = result;
}

static void merge(void *state, void *other) {
    Prefetches *own = state;
    const Uses *more = ((Prefetches *)other)->uses;
    for (size_t i = 0; i < own->kernel->function->code.count; i++) {
        own->uses[i].watched += more[i].watched;
        own->uses[i].awaited += more[i].awaited;
    }
}

static void report(void *state, LaunchResult *result) {
    const Prefetches *own = state;
    for (size_t i = 0; i < own->kernel->function->code.count; i++) {
        if (!own->uses[i].watched) continue;
        SourceLine at = line_of(own->kernel, own->kernel->steps[i].in);
        technique_add(result, at, WATCHED_LOAD_BYTES, own->uses[i].watched);
        technique_add(result, at, AWAITED_LOAD_BYTES, own->uses[i].awaited);
    }
}

static void release(void *state) {
    Prefetches *own = state;
    free(own->arrivals);
    free(own->uses);
    free(own);
}

const Observer prefetch_observer = {begin,
                                    report,
                                    release,
                                    merge,
                                    .on_block_start = on_block_start,
                                    .on_followed_step = on_followed_step};
