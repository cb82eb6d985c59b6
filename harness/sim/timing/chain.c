// How long one warp takes if it never has to queue: the chain of results that it must wait for.
//
// Between two branches the compiler starts each instruction as soon as its operands are ready, so
//
//     x = a[i];  y = b[i];  z = table[x];
//
// waits for memory twice, not three times. A load does not pass a store that may be to the same
// place, nor a barrier, nor an exact division, which hides a branch for odd operands. Each such
// stretch of code is timed once, and counted as often as it ran.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/timing/workload.h"

enum { OTHER_REGISTERS = 10, FEWEST_LANDING = 8, LOOK_AHEAD = 12 };

typedef struct {
    double slots, at;
} Store;

// ptxas tells two accesses apart only if they are offsets from one register.
typedef struct {
    uint32_t base;       // of the latest store
    double at, other_at; // that store, and the latest through another register
} Stored;

typedef struct {
    const Workload *workload;
    const Card *card;
    const Function *function;
    double copies_ready;
    double *loaded;     // by flow: when all its loads so far are there
    double *ready;      // by value
    double start, last; // of the stretch: when it began, and when its latest instruction did
    double divided;     // when the latest exact division was done
    double all_ready;   // when every result so far is there
    Stored stored[2];   // to shared memory, and to any other
    double slots;       // issued so far
    LIST(Store) stores; // to shared memory
    double own[RESOURCE_COUNT]; // what the stretch takes of each pipe
    double weight;              // how often a warp runs it
    struct {
        double start, all_in_l1, all_in_l2, words;
    } batch; // loads that go out together, and wait for the slowest of them
    bool is_in_loop;
    Chain chain;
} Walk;

static void end_stretch(Walk *walk, double next_weight) {
    double issuing = 0;
    for (int r = ON_ISSUE; r < RESOURCE_COUNT; r++) issuing = fmax(issuing, walk->own[r]);
    double ns = walk->last - walk->start + issuing;
    walk->chain.ns += walk->weight * ns;
    walk->chain.shortest_ns += fmin(walk->weight, 1) * ns;
    walk->chain.looping_ns += walk->is_in_loop * walk->weight * ns;
    walk->start = walk->last;
    walk->weight = next_weight;
    memset(walk->own, 0, sizeof walk->own);
}

static double memory_latency(Walk *walk, const StepLoad *load, double at) {
    const Card *card = walk->card;
    // Its own passes through the banks, and its own lines over the link, come one after another.
    double queue =
        fmax(load->ns[ON_L1] + load->ns[ON_SHARED] + load->ns[ON_CONSTANT], load->ns[ON_LINK]) *
        card->multiprocessors / load->runs;
    if (load->step->in->space == SPACE_SHARED || !load->ns[ON_L1]) return load->latency + queue;
    if (fabs(at - walk->batch.start) > card->l1_latency) {
        walk->batch.start = at;
        walk->batch.all_in_l1 = walk->batch.all_in_l2 = 1;
        walk->batch.words = 0;
    }
    walk->batch.all_in_l1 *= 1 - load->l2_chance;
    walk->batch.all_in_l2 *= 1 - load->dram_chance;
    double beyond_l1 =
        (1 - walk->batch.all_in_l1) * (card->l2_latency - card->l1_latency) +
        (1 - walk->batch.all_in_l2) * (walk->workload->dram_latency - card->l2_latency) +
        load->dram_chance * load->dram_scatter *
            (card->dram_latency_scattered - card->dram_latency);
    // Each load in flight needs registers to land in. When they run out, the rest go afterwards.
    walk->batch.words +=
        ceil(load->step->site->width / 4.0) * !(load->step->in->flags & FLAG_ASYNC);
    double rounds =
        ceil(walk->batch.words / fmax(walk->workload->registers - OTHER_REGISTERS, FEWEST_LANDING));
    if (!load->l2_chance && rounds <= 1) beyond_l1 = 0;
    return fmax(rounds, 1) * (load->latency + beyond_l1) / walk->workload->loads_at_once + queue;
}

// A load that finds its sector on the way waits as long as the one that asked for it.
static double latency_of_load(Walk *walk, const StepLoad *load, double at) {
    const Traffic *traffic = &walk->workload->traffic;
    const Flow *flow = traffic->sites[load->step->site->number].flow;
    double ns = memory_latency(walk, load, at);
    if (!flow) return ns;
    double *loaded = &walk->loaded[flow - traffic->flows];
    ns += load->trailing_chance * fmax(0, *loaded - at - ns);
    *loaded = fmax(*loaded, at + ns);
    return ns;
}

// A global load may pass a store to shared memory, but ptxas moves it up only so far.
static double store_out_of_reach(const Walk *walk) {
    for (size_t i = walk->stores.count; i-- > 0;)
        if (walk->stores.items[i].slots < walk->slots - LOOK_AHEAD) return walk->stores.items[i].at;
    return 0;
}

// `share` is less than 1 for an instruction that only some runs of its stretch carry out.
static void issue(Walk *walk, const StepLoad *load, double share) {
    Instruction *in = (Instruction *)load->step->in;
    WorkKind kind = load->lowered.kind;
    Operand *operands[MAX_OPERANDS];
    bool hides_branch =
        is_division(kind) && kind != WORK_OF_INTEGER_DIVISION && kind != WORK_OF_REPEATED_DIVISION;
    double at = fmax(walk->start, walk->divided), latency = load->latency;
    for (int k = operands_read(in, operands); k-- > 0;)
        at = fmax(at, walk->ready[operands[k]->value]);
    if (kind == WORK_OF_MEMORY && in->space != SPACE_CONST) {
        Stored *stored = &walk->stored[in->space != SPACE_SHARED];
        bool is_beside = in->base.value == stored->base;
        bool passes = is_beside && in->opcode == OP_LD && !(in->flags & FLAG_VOLATILE);
        if (in->opcode != OP_LD || !strstr(in->mnemonic, ".nc"))
            at = fmax(at, passes ? stored->other_at : stored->at);
        if (in->opcode != OP_LD && in->opcode != OP_TEX)
            *stored = (Stored){in->base.value, at, is_beside ? stored->other_at : stored->at};
        if (in->opcode == OP_LD && in->space == SPACE_GLOBAL)
            at = fmax(at, store_out_of_reach(walk));
        if (in->opcode == OP_ST && in->space == SPACE_SHARED)
            LIST_PUSH(walk->stores, (Store){walk->slots, at});
    }
    walk->is_in_loop = load->is_in_loop;
    walk->slots += load->lowered.slots;
    if (kind == WORK_OF_MEMORY && load->lowered.result_is_used)
        latency = latency_of_load(walk, load, at);
    // Half of an empty loop's round is the way from a comparison to its branch, a quarter the jump.
    if (kind == WORK_OF_BRANCH && in->predicate.value && load->lowered.slots)
        at = fmax(at, walk->ready[in->predicate.value] + walk->card->loop_latency / 2);
    // Nothing waits for an asynchronous copy, until all copies are waited for.
    if (in->flags & FLAG_ASYNC) {
        walk->copies_ready = fmax(walk->copies_ready, at + latency);
        latency = 0;
    }
    const Value *values = walk->function->values.items;
    if (in->opcode == OP_WAIT_COPIES && !values[in->sources[0].value].constant)
        at = fmax(at, walk->copies_ready);
    if (in->opcode == OP_FENCE) at = fmax(at, walk->all_ready) + walk->card->l2_latency;

    double per_run = walk->card->multiprocessors * SCHEDULERS / fmax(load->runs, 1) * share;
    for (int r = ON_ISSUE; r < RESOURCE_COUNT; r++)
        walk->own[r] += fmin(load->ns[r] * per_run, load->latency + 1);
    double ready =
        at + share * fmax(0, latency - fmin(load->ns[ON_ISSUE] * per_run, load->latency));
    if (load->lowered.slots) walk->last = fmax(walk->last, at);
    if (hides_branch) walk->divided = ready;
    for (int k = operands_written(in, operands); k-- > 0;) walk->ready[operands[k]->value] = ready;
    walk->ready[0] = 0;
    if (load->lowered.result_is_used) walk->all_ready = fmax(walk->all_ready, ready);
}

static bool has_barrier(const StepLoad *first, const StepLoad *end) {
    for (; first < end; first++)
        if (first->runs > 0 && first->lowered.kind == WORK_OF_BARRIER) return true;
    return false;
}

// How often the average warp runs each instruction, or waits at a barrier while another one does.
// A loop that only one warp enters keeps them all waiting for each of its rounds.
static double *weights_of(const Workload *workload, const StepLoad *loads, size_t count) {
    double *weights = alloc_zeroed(count + 1, sizeof *weights);
    double warps = workload->blocks * workload->warps_per_block;
    for (size_t i = 0; i < count; i++) weights[i] = workload->has_barriers;
    for (size_t latch = count; latch-- > 0;) {
        const Instruction *in = loads[latch].step->in;
        if (!(in->flags & FLAG_LOOPS)) continue;
        const StepLoad *top = &loads[in->targets[0]];
        double entries = fmax(top->runs - loads[latch].runs, 1);
        double rounds =
            has_barrier(top, &loads[latch])
                ? top->runs / warps
                : fmin(entries / workload->blocks, weights[latch]) * top->runs / entries;
        for (size_t i = in->targets[0]; i <= latch; i++) weights[i] = rounds;
    }
    for (size_t i = 0; i < count; i++)
        weights[i] =
            fmax(loads[i].runs / warps, fmin(loads[i].runs / workload->blocks, weights[i]));
    return weights;
}

// What is left to wait for at the end of a round, or before a loop, is waited for there.
static void drain(Walk *walk) {
    walk->last = fmax(walk->last, walk->all_ready);
}

static void walk_routine(Walk *walk, const StepLoad *loads, size_t count) {
    double *weights = weights_of(walk->workload, loads, count);
    size_t *latches = alloc_zeroed(count + 1, sizeof *latches);
    for (size_t i = 0; i < count; i++)
        if (loads[i].lowered.copies) latches[loads[i].lowered.loop_top] = i;
    for (size_t i = 0; i < count; i++) {
        const StepLoad *load = &loads[i];
        double weight = weights[load->lowered.issued_as];
        if (!load->runs) continue;
        if (weight > 1.5 * walk->weight && weight > 1.5) drain(walk);
        size_t latch = latches[i];
        double copies = loads[latch].lowered.copies;
        if (latch && loads[latch].runs >= (copies - 1) / copies * load->runs) {
            end_stretch(walk, weight / copies);
            for (int copy = 0; copy < copies; copy++)
                for (size_t k = i; k < latch; k++)
                    if (loads[k].runs) issue(walk, &loads[k], fmin(1, weights[k] / weight));
            load = &loads[i = latch];
        } else {
            if (weight != walk->weight && !(load->step->in->flags & FLAG_LOOPS))
                end_stretch(walk, weight);
            issue(walk, load, fmin(1, weights[i] / weight));
        }

        const Instruction *in = load->step->in;
        bool jumps_back = in->flags & FLAG_LOOPS, meets = load->lowered.kind == WORK_OF_BARRIER;
        bool branches = load->lowered.kind == WORK_OF_BRANCH && load->lowered.slots;
        if (branches && !in->predicate.value) walk->last += walk->card->loop_latency / 4;
        if (meets) walk->last += walk->card->barrier.latency;
        if (jumps_back || in->opcode == OP_CALL || in->opcode == OP_RET) drain(walk);
        if (meets || branches) end_stretch(walk, walk->weight);
    }
    end_stretch(walk, 0);
    free(weights);
    free(latches);
}

Chain chain_of(const Workload *workload) {
    Chain total = {0};
    LIST_EACH(routine, workload->traffic.launch->kernel->code->routines) {
        const Function *function = (*routine)->function;
        if (!function->code.count) continue;
        Walk walk = {workload,
                     workload->traffic.card,
                     function,
                     .ready = alloc_zeroed(function->values.count + 1, sizeof(double)),
                     .loaded = alloc_zeroed(workload->traffic.flow_count + 1, sizeof(double)),
                     .batch.start = -INFINITY};
        walk_routine(&walk, &workload->steps[(*routine)->steps->number], function->code.count);
        total.ns += walk.chain.ns;
        total.shortest_ns += walk.chain.shortest_ns;
        total.looping_ns += walk.chain.looping_ns;
        free(walk.ready);
        free(walk.loaded);
        free(walk.stores.items);
    }
    return total;
}
