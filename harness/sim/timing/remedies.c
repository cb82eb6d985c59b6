// Advice is found by trying it: each change is made to the workload, and the model says what it
// would save. A change to some instructions is named at the line where it takes away the most.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "sim/observers/costs/cost_rules.h"
#include "sim/timing/workload.h"

static const double WASTEFUL = 1.4, WORTH_A_WORD = 0.01; // of the least cost; of the time
static const double WORTH_A_SEQUEL = 0.1;
static const char OCCUPANCY[] = "occupancy";
enum { LONGEST_SEQUEL = 2, REUSE = 4, ELEMENTS_EACH = 4, GOOD_BLOCK_WARPS = 8, MOST_LINES = 4 };

typedef struct {
    const Workload *workload;
    const Card *card;
    const uint64_t *of; // the instruction's counters
    const SiteTraffic *site;
} Context;

static void shrink(StepLoad *load, Resource resource, double most) {
    load->ns[resource] = fmin(load->ns[resource], most);
}

static void scale_arithmetic(StepLoad *load, double factor) {
    for (int r = ON_ISSUE; r < RESOURCE_COUNT; r++) load->ns[r] *= factor;
}

static void make_plain(StepLoad *load, const Card *card, double slots) {
    scale_arithmetic(load, 0);
    load->ns[ON_ISSUE] = load->runs * slots * card->float_arithmetic.ns;
    load->latency = slots * card->float_arithmetic.latency;
    if (is_division(load->lowered.kind)) load->lowered.kind = WORK_OF_FLOAT;
}

static void coalesce(StepLoad *load, Context c) {
    double sectors = (double)(c.of[GLOBAL_LOAD_SECTORS] + c.of[GLOBAL_STORE_SECTORS]);
    double least = (double)(c.of[GLOBAL_LOAD_MIN_SECTORS] + c.of[GLOBAL_STORE_MIN_SECTORS]);
    if (sectors < WASTEFUL * least || sectors < least + 2 * load->runs) return;
    double bytes = SECTOR_BYTES * least;
    shrink(load, ON_L1, fmax(load->runs, bytes / LINE_BYTES) * c.card->wavefront);
    shrink(load, ON_LINK, bytes * c.card->link_write_byte / c.card->multiprocessors);
    shrink(load, ON_L2, bytes * c.card->l2_write_byte);
    shrink(load, ON_BUS_IN, bytes * c.card->mapped_byte);
    shrink(load, ON_BUS_OUT, bytes * c.card->mapped_byte);
    // Other instructions may use the rest of the same sectors, so the flow as a whole is what
    // shrinks.
    if (c.site->flow)
        shrink(load, ON_DRAM,
               bytes / load->runs * c.site->flow->requests * load->flow_share *
                   c.card->dram_copy_byte);
}

static void spread_over_banks(StepLoad *load, Context c) {
    double passes = (double)(c.of[SHARED_LOAD_WAVEFRONTS] + c.of[SHARED_STORE_WAVEFRONTS]);
    double least = (double)(c.of[SHARED_LOAD_MIN_WAVEFRONTS] + c.of[SHARED_STORE_MIN_WAVEFRONTS]);
    if (passes > WASTEFUL * least) load->ns[ON_SHARED] *= least / passes;
}

static void leave_constant_memory(StepLoad *load, Context c) {
    if ((double)c.of[CONSTANT_PASSES] > WASTEFUL * (double)c.of[CONSTANT_REQUESTS])
        shrink(load, ON_CONSTANT, 2 * load->runs * c.card->wavefront);
}

static void keep_in_registers(StepLoad *load, Context c) {
    if (!c.of[LOCAL_REQUESTS]) return;
    memset(load->ns, 0, sizeof load->ns);
    load->l2_chance = load->dram_chance = 0;
    make_plain(load, c.card, 1);
}

static void stop_spilling(StepLoad *load, Context c) {
    price_saved_registers(c.card, load, -load->spills);
    load->spills = 0;
}

static void combine_atomics(StepLoad *load, Context c) {
    double uncrowded = c.site ? c.site->atomic_turns * c.card->atomic : 0;
    if (load->ns[ON_ATOMICS] > WASTEFUL * uncrowded) load->ns[ON_ATOMICS] /= WARP_SIZE;
    if ((double)c.of[SHARED_ATOMIC_PASSES] > 4 * (double)c.of[SHARED_ATOMIC_REQUESTS])
        load->ns[ON_SHARED] *=
            (double)c.of[SHARED_ATOMIC_REQUESTS] / (double)c.of[SHARED_ATOMIC_PASSES];
}

static void use_floats(StepLoad *load, Context c) {
    WorkKind kind = load->lowered.kind;
    const Instruction *in = load->step->in;
    if (kind == WORK_OF_DOUBLE_CONVERSION || (in->opcode == OP_MOV && in->type == TYPE_F64))
        make_plain(load, c.card, 0);
    else if (is_double_work(kind)) // expf and its like need a third of the terms
        make_plain(load, c.card, is_division(kind) ? 10 : load->lowered.is_term ? 1.0 / 3 : 1);
    if (is_double_work(kind) && is_division(kind)) load->lowered.kind = WORK_OF_FLOAT_DIVISION;
}

static void avoid_division(StepLoad *load, Context c) {
    if (is_division(load->lowered.kind) && !is_double_work(load->lowered.kind))
        make_plain(load, c.card, 2);
}

static void fill_lanes(StepLoad *load, Context c) {
    double active = load->lanes / WARP_SIZE / load->runs;
    if (active * WASTEFUL < 1 && load->runs > 2 * c.workload->blocks * c.workload->warps_per_block)
        scale_arithmetic(load, active);
}

static void reuse_on_chip(StepLoad *load, Context c) {
    const Flow *flow = c.site ? c.site->flow : NULL;
    if (!flow || flow->writes || flow->is_scattered) return;
    double asked = (double)c.of[GLOBAL_LOAD_BYTES] / load->runs * flow->requests;
    if (asked < 2 * REUSE * flow->distinct_bytes) return;
    for (int r = 0; r < RESOURCE_COUNT; r++)
        load->ns[r] /= r == ON_DRAM && flow->dram_bytes < 2 * flow->distinct_bytes ? 1 : REUSE;
    load->l2_chance /= REUSE;
    load->dram_chance /= REUSE;
}

static void reuse_in_registers(StepLoad *load, Context c) {
    if (!c.of[SHARED_LOAD_REQUESTS] || c.workload->shared_reuse < 2 * REUSE) return;
    load->ns[ON_SHARED] -= (double)c.of[SHARED_LOAD_MIN_WAVEFRONTS] * c.card->wavefront / 2;
    load->ns[ON_ISSUE] /= 2;
}

static void copy_to_device(StepLoad *load, Context c) {
    if (!load->ns[ON_BUS_IN] && !load->ns[ON_BUS_OUT]) return;
    load->ns[ON_BUS_IN] = load->ns[ON_BUS_OUT] = 0;
    load->latency = c.card->l1_latency;
}

// Those that have a finding of their own bear its kind's name.
static const struct {
    const char *kind;
    void (*change)(StepLoad *, Context);
    const char *text;
    bool by_line; // each line can be mended by itself
} changes[] = {
    {"uncoalesced", coalesce, "Let neighbouring lanes take neighbouring elements", true},
    {"bank-conflict", spread_over_banks, "Remove the bank conflict, by padding or a swizzle", true},
    {"constant-serialized", leave_constant_memory,
     "Keep a table that lanes index in shared or global memory", true},
    {"local-memory", keep_in_registers,
     "Make every index of the local array a constant, so that it fits in registers", true},
    {"spills", stop_spilling,
     "Keep fewer values in each thread, or allow it more registers, so that none is spilled",
     false},
    {"atomics", combine_atomics,
     "Combine values in the warp or the block first, so that fewer atomics meet", false},
    {"doubles", use_floats, "Compute in float if that is exact enough: 0.5f and not 0.5", false},
    {"division", avoid_division,
     "Avoid the division or root: multiply by a reciprocal, use rsqrtf, or divide by a constant",
     false},
    {"idle-lanes", fill_lanes, "Give the lanes of a warp the same work, so that fewer are idle",
     false},
    {"reuse", reuse_on_chip,
     "Use each loaded value more often, with a tile in shared memory or a larger one", false},
    {"registers", reuse_in_registers,
     "Give each thread several results, so that one load from shared memory serves them all",
     false},
    {"bus", copy_to_device, "Keep this data in device memory", false},
};

static void offer(Analysis *analysis, const char *kind, const char *text, SourceLine at,
                  double saves_ns, const Prediction *now) {
    if (saves_ns > WORTH_A_WORD * now->ns)
        LIST_PUSH(analysis->remedies, (Remedy){kind, text, at, saves_ns / 1e6});
}

typedef struct {
    SourceLine at;
    double ns; // taken off the resources
} LineShare;

static int by_share(const void *a, const void *b) {
    const LineShare *first = a, *second = b;
    return first->ns == second->ns  ? first->at.line - second->at.line
           : first->ns < second->ns ? 1
                                    : -1;
}

static void make_change(const Workload *workload, size_t which, StepLoad *load) {
    static const Counts none;
    const Traffic *traffic = &workload->traffic;
    const Site *site = load->step->site;
    changes[which].change(load,
                          (Context){workload, traffic->card,
                                    site ? traffic->trace->sites[site->number].counts.of : none.of,
                                    site ? &traffic->sites[site->number] : NULL});
}

static bool is_same_load(const void *a, const void *b) {
    return memcmp(a, b, sizeof(StepLoad)) == 0;
}

// Most changes touch few steps. So `copies` starts as the workload's steps, and is left so.
static void try_change(const Workload *workload, size_t which, const Prediction *now,
                       StepLoad *copies, Analysis *analysis) {
    const Traffic *traffic = &workload->traffic;
    LIST(LineShare) lines = {0};
    LIST(size_t) touched = {0};
    double all = 0;
    for (size_t i = 0; i < traffic->launch->kernel->code->step_count; i++) {
        StepLoad *load = &copies[i];
        if (!load->runs) continue;
        make_change(workload, which, load);
        if (is_same_load(load, &workload->steps[i])) continue;
        LIST_PUSH(touched, i);
        double less = 0;
        for (int r = 0; r < RESOURCE_COUNT; r++) less += workload->steps[i].ns[r] - load->ns[r];
        if (!(less > 0)) continue;
        size_t k = lines.count;
        while (k > 0 && !same_source_line(lines.items[k - 1].at, load->at)) k--;
        if (!k) LIST_PUSH(lines, (LineShare){load->at, 0});
        lines.items[k ? k - 1 : lines.count - 1].ns += less;
        all += less;
    }
    Workload changed = *workload;
    changed.steps = copies;
    double saves = lines.count ? now->ns - predict(&changed).ns : 0;
    LIST_EACH(i, touched) memcpy(&copies[*i], &workload->steps[*i], sizeof *copies);
    free(touched.items);
    if (!lines.count) return;
    qsort(lines.items, lines.count, sizeof *lines.items, by_share);
    for (size_t k = 0; k < (changes[which].by_line ? MIN(lines.count, MOST_LINES) : 1); k++)
        offer(analysis, changes[which].kind, changes[which].text, lines.items[k].at,
              changes[which].by_line ? saves * lines.items[k].ns / all : saves, now);
    free(lines.items);
}

static double most_resident_blocks(const Workload *workload) {
    const Card *card = workload->traffic.card;
    return fmin(floor(card->resident_threads / WARP_SIZE / workload->warps_per_block),
                card->resident_blocks);
}

static void try_more_blocks(Workload changed, const Prediction *now, Analysis *analysis) {
    changed.blocks = changed.resident_blocks * changed.traffic.card->multiprocessors;
    const char *text =
        interned_format("Split the work over more blocks: the GPU has room for %s at once",
                        grouped((int64_t)changed.blocks).chars);
    changed.slowest_in_grid = fmin(changed.slowest_in_grid, changed.slowest_in_block);
    offer(analysis, "more-blocks", text, (SourceLine){0}, now->ns - predict(&changed).ns, now);
}

static void try_larger_blocks(Workload changed, const Prediction *now, Analysis *analysis) {
    if (2 * changed.warps_per_block >= GOOD_BLOCK_WARPS) return;
    changed.blocks = ceil(changed.blocks * changed.warps_per_block / GOOD_BLOCK_WARPS);
    changed.warps_per_block = GOOD_BLOCK_WARPS;
    changed.resident_blocks = most_resident_blocks(&changed);
    offer(analysis, "larger-blocks", "Launch larger blocks, of several warps", (SourceLine){0},
          now->ns - predict(&changed).ns, now);
}

static void try_more_resident(Workload changed, const Prediction *now, Analysis *analysis) {
    changed.resident_blocks = most_resident_blocks(&changed);
    offer(analysis, OCCUPANCY,
          analysis->occupancy.limited_by == CAPPED_BY_SHARED
              ? "Use less shared memory in a block, so that more blocks are resident"
              : "Use fewer registers, or cap them with __launch_bounds__, so that more warps are "
                "resident",
          (SourceLine){0}, now->ns - predict(&changed).ns, now);
}

static void try_more_in_flight(Workload changed, const Prediction *now, Analysis *analysis) {
    double wave = changed.resident_blocks * changed.traffic.card->multiprocessors;
    changed.loads_at_once = ELEMENTS_EACH;
    changed.blocks = fmax(ceil(changed.blocks / ELEMENTS_EACH), fmin(changed.blocks, wave));
    offer(analysis, "more-in-flight",
          "Let each thread take four elements at once, for more loads in flight and fewer blocks",
          (SourceLine){0}, now->ns - predict(&changed).ns, now);
}

static void try_shapes(const Workload *workload, const Prediction *now, Analysis *analysis) {
    OccupancyCap cap = analysis->occupancy.limited_by;
    if (cap == CAPPED_BY_GRID) {
        try_more_blocks(*workload, now, analysis);
        return;
    }
    // Larger blocks would need as much shared memory, and as many registers, for each warp.
    if (cap == CAPPED_BY_SHARED || cap == CAPPED_BY_REGISTERS)
        try_more_resident(*workload, now, analysis);
    else
        try_larger_blocks(*workload, now, analysis);
    bool waits_for_loads = analysis->limited_by <= LIMIT_L2;
    if (waits_for_loads && analysis->occupancy.theoretical >= 0.5 &&
        2 * workload->warps_per_block >= GOOD_BLOCK_WARPS)
        try_more_in_flight(*workload, now, analysis);
}

static int by_saving(const void *a, const void *b) {
    const Remedy *first = a, *second = b;
    if (first->saves_ms != second->saves_ms) return first->saves_ms < second->saves_ms ? 1 : -1;
    return first->at.line != second->at.line ? first->at.line - second->at.line
                                             : strcmp(first->kind, second->kind);
}

static void try_changes(const Workload *workload, const Prediction *now, Analysis *analysis) {
    size_t size = (workload->traffic.launch->kernel->code->step_count + 1) * sizeof(StepLoad);
    StepLoad *copies = memcpy(alloc_resize(NULL, size, 1), workload->steps, size);
    for (size_t i = 0; i < COUNT_OF(changes); i++) try_change(workload, i, now, copies, analysis);
    free(copies);
    if (analysis->remedies.count)
        qsort(analysis->remedies.items, analysis->remedies.count, sizeof(Remedy), by_saving);
}

// Returns false for a change to the grid.
static bool follow(Workload *workload, Remedy remedy) {
    if (remedy.kind == OCCUPANCY) {
        workload->resident_blocks = most_resident_blocks(workload);
        return true;
    }
    size_t which = 0;
    while (which < COUNT_OF(changes) && changes[which].kind != remedy.kind) which++;
    if (which == COUNT_OF(changes)) return false;
    for (size_t i = 0; i < workload->traffic.launch->kernel->code->step_count; i++) {
        StepLoad *load = &workload->steps[i];
        if (load->runs && (!changes[which].by_line || same_source_line(load->at, remedy.at)))
            make_change(workload, which, load);
    }
    return true;
}

// One cost can hide another. This follows the best advice, and then asks again.
static void find_sequel(Workload workload, const Prediction *start, Analysis *analysis) {
    size_t size = (workload.traffic.launch->kernel->code->step_count + 1) * sizeof(StepLoad);
    workload.steps = memcpy(alloc_resize(NULL, size, 1), workload.steps, size);
    Remedy first = analysis->remedies.items[0], last = first;
    while (analysis->sequel.count < LONGEST_SEQUEL && follow(&workload, last)) {
        Analysis next = {0};
        Prediction now = predict(&workload);
        if (last.kind == OCCUPANCY) try_larger_blocks(workload, &now, &next);
        try_changes(&workload, &now, &next);
        Remedy best = next.remedies.count ? next.remedies.items[0] : (Remedy){0};
        free(next.remedies.items);
        if (1e6 * best.saves_ms < WORTH_A_SEQUEL * start->ns || best.kind == last.kind ||
            best.kind == first.kind)
            break;
        LIST_PUSH(analysis->sequel, last = best);
    }
    free(workload.steps);
}

void find_remedies(const Workload *workload, const Prediction *now, Analysis *analysis) {
    try_shapes(workload, now, analysis);
    try_changes(workload, now, analysis);
    if (analysis->remedies.count) find_sequel(*workload, now, analysis);
}
