// Prices each instruction of a launch, by the card.
#include "sim/timing/workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/observers/costs/cost_rules.h"

enum {
    CONSTANT_CACHE_BYTES = 2048,
    TEXEL_BYTES = 4,
    FMAS_PER_MMA = 16 * 8 * 16,
    SAVED_REGISTERS = 5
};

#define PIPE(resource, cost)                                                                       \
    { resource, offsetof(Card, cost) }
static const struct {
    Resource resource;
    size_t cost;
} pipes[WORK_KINDS] = {
    [WORK_OF_ISSUE] = PIPE(ON_ISSUE, float_arithmetic),
    [WORK_OF_FLOAT] = PIPE(ON_ISSUE, float_arithmetic),
    [WORK_OF_HALF] = PIPE(ON_ISSUE, half_arithmetic),
    [WORK_OF_INTEGER] = PIPE(ON_INTEGER, integer),
    [WORK_OF_MULTIPLY] = PIPE(ON_MULTIPLY, multiply),
    [WORK_OF_SPECIAL] = PIPE(ON_SPECIAL, special),
    [WORK_OF_DOUBLE] = PIPE(ON_DOUBLE, double_arithmetic),
    [WORK_OF_DOUBLE_CONVERSION] = PIPE(ON_SPECIAL, double_conversion),
    [WORK_OF_DOUBLE_DIVISION] = PIPE(ON_DOUBLE, double_division),
    [WORK_OF_DOUBLE_ROOT] = PIPE(ON_DOUBLE, double_root),
    [WORK_OF_FLOAT_DIVISION] = PIPE(ON_SPECIAL, float_division),
    [WORK_OF_FLOAT_ROOT] = PIPE(ON_ISSUE, float_root),
    [WORK_OF_INTEGER_DIVISION] = PIPE(ON_INTEGER, integer_division),
    [WORK_OF_REPEATED_DIVISION] = PIPE(ON_INTEGER, repeated_division),
    [WORK_OF_LONG_DIVISION] = PIPE(ON_INTEGER, long_division),
    [WORK_OF_TENSOR] = PIPE(ON_ISSUE, float_arithmetic),
    [WORK_OF_SHUFFLE] = PIPE(ON_SHARED, shuffle),
    [WORK_OF_BARRIER] = PIPE(ON_SHARED, barrier),
    [WORK_OF_BRANCH] = PIPE(ON_ISSUE, float_arithmetic),
    [WORK_OF_MEMORY] = PIPE(ON_ISSUE, float_arithmetic),
};

static void price_instruction(const Card *card, StepLoad *load, double issued) {
    WorkKind kind = load->lowered.kind;
    const InstructionCost *cost = (const void *)((const char *)card + pipes[kind].cost);
    // The card has the whole price of a division or a special function, and of the others one
    // slot's.
    bool is_whole = is_division(kind) || kind == WORK_OF_SPECIAL;
    double units =
        is_whole ? load->lowered.share : load->lowered.slots * (load->lowered.is_wide ? 2 : 1);
    load->ns[ON_ISSUE] = issued * load->lowered.slots * card->float_arithmetic.ns;
    load->ns[pipes[kind].resource] = issued * units * cost->ns;
    load->ns[ON_ISSUE] +=
        issued * (load->lowered.unpacking + load->lowered.extra) * card->float_arithmetic.ns;
    load->ns[ON_INTEGER] += issued * load->lowered.unpacking * card->integer.ns;
    load->latency = cost->latency * fmin(units, 2);
    if (kind == WORK_OF_SPECIAL)
        load->latency += (load->lowered.slots - 1) * card->float_arithmetic.latency;
    if (kind == WORK_OF_BARRIER) load->ns[ON_SHARED] = load->runs * card->wavefront;
}

// The card has the price for 16-bit inputs. Doubles go no faster than twice their own pipe.
static void price_product(const Card *card, StepLoad *load, Analysis *analysis) {
    const Product *product = load->step->in->product;
    double fmas = (double)multiply_adds(product),
           each = card->tensor_fma * type_bits(product->a) / 16;
    if (product->a == TYPE_F64) each = card->double_arithmetic.ns / WARP_SIZE / 2;
    load->ns[ON_TENSOR] = load->runs * fmas * each;
    load->latency = card->tensor_latency * fmax(1, fmas * each / (FMAS_PER_MMA * card->tensor_fma));
    analysis->flops += (uint64_t)(2 * load->runs * fmas);
}

void price_saved_registers(const Card *card, StepLoad *load, double lines) {
    load->ns[ON_L2] = fmax(0, load->ns[ON_L2] + lines * LINE_BYTES * card->l2_write_byte);
    load->ns[ON_L1] = fmax(0, load->ns[ON_L1] + 2 * lines * card->wavefront);
    load->ns[ON_ISSUE] = fmax(0, load->ns[ON_ISSUE] + 2 * lines * card->float_arithmetic.ns);
}

static void price_on_chip(const Card *card, StepLoad *load, const SiteTrace *site) {
    const uint64_t *of = site->counts.of;
    double wavefronts = (double)(of[SHARED_LOAD_WAVEFRONTS] + of[SHARED_STORE_WAVEFRONTS]);
    double atomics = (double)of[SHARED_ATOMIC_REQUESTS], turns = (double)of[SHARED_ATOMIC_PASSES];
    // Shared memory has atomics only for 32-bit integers. For the others each lane tries again
    // until it is not disturbed.
    const Instruction *in = load->step->in;
    bool is_long = type_bits(in->type) == 64, swaps = in->mode == MODE_CAS || in->mode == MODE_EXCH;
    double retry = is_long ? card->shared_long_atomic_retry : card->shared_float_atomic_retry;
    double atomics_ns = (is_floating(in->type) || is_long) && !swaps
                            ? atomics * card->shared_float_atomic + (turns - atomics) * retry
                            : turns * card->wavefront;
    load->ns[ON_SHARED] = wavefronts * (load->step->in->flags & FLAG_ROWS ? card->ldmatrix_wavefront
                                                                          : card->wavefront) +
                          atomics_ns;

    double passes = (double)of[CONSTANT_PASSES], requests = (double)of[CONSTANT_REQUESTS];
    double missed = fmax(0, 1 - CONSTANT_CACHE_BYTES / fmax((double)(site->high - site->low), 1));
    load->ns[ON_CONSTANT] =
        (passes - requests) * (card->constant_pass + missed * card->constant_miss);
    if (load->step->in->flags & FLAG_INDEXED && !load->lowered.is_uniform)
        load->ns[ON_CONSTANT] += requests * card->constant_pass;
    // The card has a fetch by index. With two coordinates a request takes two turns.
    double fetches = (double)of[TEXTURE_REQUESTS];
    load->ns[ON_TEXTURE] =
        fetches * card->texture_request * (fetches && !strstr(in->mnemonic, ".1d") ? 2 : 1);
    load->latency =
        requests > 0 && !(load->step->in->flags & FLAG_INDEXED) ? 0 : card->shared_latency;
}

static double dram_ns(const Card *card, const Flow *flow, double bytes) {
    double read = card->dram_read_byte +
                  flow->lone_share * (card->dram_lone_load / FETCH_BYTES - card->dram_read_byte);
    if (!flow->writes) return bytes * read;
    double write = 2 * card->dram_copy_byte - card->dram_read_byte;
    write += flow->lone_share * (card->dram_lone_store / SECTOR_BYTES - write);
    return bytes * write * (1 + flow->partial_share);
}

static void price_atomics(const Card *card, StepLoad *load, const SiteTraffic *site,
                          Crowding crowding) {
    double turns = site->is_merged ? site->requests : site->atomic_turns;
    double in_sector =
        is_floating(load->step->in->type) ? card->float_atomic_in_turn : card->atomic_in_turn;
    double apart = load->step->in->mode == MODE_CAS ? card->atomic_swap : card->atomic;
    load->ns[ON_ATOMICS] = turns * fmax(apart, fmax(crowding.sector * in_sector,
                                                    crowding.slice * card->atomic_in_turn));
}

// Local memory reaches DRAM if that of all the resident threads is more than L2 holds.
static Flow flow_of_locals(const Traffic *traffic, const SiteTraffic *site, bool writes) {
    const Launch *launch = traffic->launch;
    double blocks = fmin(traffic->resident_blocks * traffic->card->multiprocessors,
                         (double)block_count(launch));
    double bytes = blocks * launch->block[0] * launch->block[1] * launch->block[2] *
                   launch->kernel->stack_bytes;
    bool is_scattered = site->l2_lines > 2 * site->requests;
    return (Flow){.writes = writes,
                  .dram_bytes = SECTOR_BYTES * site->l2_sectors *
                                (1 - share_kept(traffic->card, bytes, COPIES_OF_OWN)),
                  .is_scattered = is_scattered};
}

static void price_global(const Traffic *traffic, StepLoad *load, const SiteTraffic *site,
                         double flow_sectors, Analysis *analysis) {
    const Card *card = traffic->card;
    bool reads = load->step->site->kind == ACCESS_READ;
    double bytes = SECTOR_BYTES * site->l2_sectors;
    load->ns[ON_L1] = site->l1_passes * card->wavefront;
    load->ns[ON_L2] = site->l2_ns;
    load->ns[ON_LINK] = fmax(site->l2_lines * card->link_load,
                             bytes * (reads ? card->link_read_byte : card->link_write_byte)) /
                        card->multiprocessors;
    load->latency = card->l1_latency;
    load->trailing_chance = site->own_waits / site->requests;
    load->l2_chance = fmin(1, traffic->leaders_waiting * site->l2_waits / site->requests);
    *(reads ? &analysis->l2_read_sectors : &analysis->l2_write_sectors) +=
        (uint64_t)site->l2_sectors;
    Flow locals = flow_of_locals(traffic, site, !reads);
    const Flow *flow = site->flow ? site->flow : &locals;
    bool is_local = traffic->trace->sites[load->step->site->number].counts.of[LOCAL_REQUESTS];
    if (!is_local && !(flow_sectors > 0)) return;

    load->flow_share = site->flow ? site->l2_sectors / flow_sectors : 1;
    double moved = flow->dram_bytes * load->flow_share + site->lost_bytes;
    load->ns[ON_DRAM] = dram_ns(card, flow, moved);
    analysis->dram_read_bytes += (uint64_t)(reads ? moved : moved * flow->partial_share);
    if (!reads) analysis->dram_write_bytes += (uint64_t)moved;
    // A request waits for its slowest line.
    double missed = fmin(1, moved / fmax(bytes, FETCH_BYTES * site->l2_lines * flow->lone_share));
    double lines = flow->is_scattered ? site->l2_lines / fmax(site->l2_waits, 1) : 1;
    if (bytes > 0) load->dram_chance = load->l2_chance * (1 - pow(1 - missed, fmax(lines, 1)));
    load->dram_scatter = flow->gather.bytes ? log(fmax(lines * missed, 1)) / log(WARP_SIZE) : 0;
}

// Where a fetch goes is not traced. We take it that each texel comes from DRAM once.
static void add_texture_traffic(Traffic *traffic, size_t number) {
    SiteTraffic *site = &traffic->sites[number];
    const uint64_t *of = traffic->trace->sites[number].counts.of;
    if (!of[TEXTURE_REQUESTS] || !site->flow) return;
    site->requests = (double)of[TEXTURE_REQUESTS];
    double bytes = fmin((double)of[TEXTURE_FETCHES] * TEXEL_BYTES,
                        site->flow->distinct_bytes * site->requests / site->flow->requests);
    site->l2_sectors = bytes / SECTOR_BYTES;
    site->l2_ns = bytes * traffic->card->l2_read_byte;
    site->l2_waits = fmin(site->requests, bytes / LINE_BYTES);
}

static void price_memory(Workload *workload, Analysis *analysis) {
    Traffic *traffic = &workload->traffic;
    const Card *card = traffic->card;
    const KernelCode *code = traffic->launch->kernel->code;
    double *flow_sectors = alloc_zeroed(traffic->flow_count + 1, sizeof *flow_sectors);
    bool has_atomics = false;
    for (size_t i = 0; i < code->sites.count; i++) {
        const SiteTraffic *site = &traffic->sites[i];
        add_texture_traffic(traffic, i);
        if (site->flow) flow_sectors[site->flow - traffic->flows] += site->l2_sectors;
        has_atomics |= site->atomic_turns > 0;
    }
    Crowding crowding = has_atomics ? atomic_crowding(traffic) : (Crowding){0};
    for (StepLoad *load = workload->steps; load < workload->steps + code->step_count; load++) {
        if (!load->runs || !load->step->site || load->lowered.kind != WORK_OF_MEMORY) continue;
        const SiteTraffic *site = &traffic->sites[load->step->site->number];
        const SiteTrace *seen = &traffic->trace->sites[load->step->site->number];
        const uint64_t *of = seen->counts.of;
        price_on_chip(card, load, seen);
        if (!site->requests) continue;
        price_global(traffic, load, site,
                     site->flow ? flow_sectors[site->flow - traffic->flows] : 0, analysis);
        if (site->atomic_turns > 0) price_atomics(card, load, site, crowding);
        double mapped = (double)(of[MAPPED_LOAD_BYTES] + of[MAPPED_STORE_BYTES]);
        load->ns[of[MAPPED_LOAD_BYTES] ? ON_BUS_IN : ON_BUS_OUT] = mapped * card->mapped_byte;
        if (site->atomic_turns > 0) load->latency += card->atomic_latency - card->l2_latency;
        if (mapped > 0) load->latency = card->bus_latency;
    }
    free(flow_sectors);
}

static double flops_of(const Instruction *in) {
    bool fuses = in->opcode == OP_FMA || in->opcode == OP_MAD;
    bool counts = fuses || in->opcode == OP_ADD || in->opcode == OP_SUB || in->opcode == OP_MUL;
    return counts && is_floating(in->type)
               ? (1 + fuses) * (1 + (element_type(in->type) != in->type))
               : 0;
}

// An access that ptxas has merged into another, or lifted into registers, is never issued.
static bool is_left_out(const Trace *trace, const Step *step) {
    if (!step->site || step->in->space >= SPACE_PARAM) return false;
    const Counts *counts = &trace->sites[step->site->number].counts;
    if (step->in->space == SPACE_CONST) return !(step->in->flags & FLAG_INDEXED);
    return !step->site->merged.requests ||
           (step->in->space == SPACE_LOCAL && !counts->of[LOCAL_REQUESTS]);
}

static void price_routine(Workload *workload, const Routine *routine, Analysis *analysis) {
    const Traffic *traffic = &workload->traffic;
    Lowered *lowered = lower(routine->function);
    for (size_t i = 0; i < routine->function->code.count; i++) {
        const Step *step = &routine->steps[i];
        StepTrace ran = traffic->trace->steps[step->number];
        StepLoad *load = &workload->steps[step->number];
        *load = (StepLoad){step, line_of(routine, step->in), lowered[i], .runs = ran.warps,
                           .lanes = ran.lanes};
        if (is_left_out(traffic->trace, step)) load->lowered.slots = 0;
        double issued = traffic->trace->steps[routine->steps[lowered[i].issued_as].number].warps;
        price_instruction(traffic->card, load, issued);
        if (step->in->product) price_product(traffic->card, load, analysis);
        // A function that calls itself saves its way back, and some registers.
        if (step->in->opcode == OP_CALL && step->callee == routine)
            price_saved_registers(traffic->card, load, SAVED_REGISTERS * ran.warps);
        analysis->flops += (uint64_t)(ran.lanes * flops_of(step->in));
        workload->waits |= ran.warps > 0 && lowered[i].spins;
        workload->has_barriers |= ran.warps > 0 && lowered[i].kind == WORK_OF_BARRIER;
        if (step->site && step->site->kind == ACCESS_ATOMIC)
            traffic->sites[step->site->number].is_merged =
                lowered[i].is_uniform && !is_floating(step->in->type) &&
                step->in->mode != MODE_CAS && step->in->mode != MODE_EXCH;
    }
    free(lowered);
}

// A slow warp is taken to spend its time in the loop that has the most rounds.
static void mark_longest_loop(Workload *workload) {
    StepLoad *top = NULL, *latch = NULL;
    double most = 1;
    LIST_EACH(routine, workload->traffic.launch->kernel->code->routines) {
        for (size_t i = 0; i < (*routine)->function->code.count; i++) {
            StepLoad *loads = &workload->steps[(*routine)->steps->number];
            if (!(loads[i].step->in->flags & FLAG_LOOPS)) continue;
            StepLoad *first = &loads[loads[i].step->in->targets[0]];
            double rounds = first->runs / fmax(first->runs - loads[i].runs, 1);
            if (rounds <= most) continue;
            most = rounds;
            top = first;
            latch = &loads[i];
        }
    }
    for (; top && top <= latch; top++) top->is_in_loop = true;
}

// ptxas tells only how much code spills registers, so that is taken to run as often as the rest.
static void price_spills(Workload *workload, uint32_t bytes, Analysis *analysis) {
    const Card *card = workload->traffic.card;
    StepLoad *end = workload->steps + workload->traffic.launch->kernel->code->step_count;
    double slots = 0;
    for (StepLoad *load = workload->steps; load < end; load++) slots += load->lowered.slots;
    for (StepLoad *load = workload->steps; load < end && bytes; load++) {
        load->spills = load->runs * load->lowered.slots / slots * bytes / BANK_BYTES;
        price_saved_registers(card, load, load->spills);
        analysis->l2_write_sectors += (uint64_t)(load->spills * LINE_BYTES / SECTOR_BYTES);
    }
}

static void find_slowest_warps(Workload *workload, const Counts *counts) {
    double mean = 0, slowest = 0;
    LIST_EACH(block, workload->traffic.trace->blocks) {
        mean += (double)block->instructions / workload->warps_per_block;
        slowest += (double)block->slowest_warp_instructions;
    }
    workload->slowest_in_block = mean > 0 ? slowest / mean : 1;
    // A warp's own count takes in the steps that stand for parts of one instruction.
    double steps = 0, looping = 0, warps = workload->blocks * workload->warps_per_block;
    for (size_t i = 0; i < workload->traffic.launch->kernel->code->step_count; i++) {
        const StepLoad *load = &workload->steps[i];
        if (!load->runs || (!load->step->run && load->step->in->flags & FLAG_SYNTHETIC)) continue;
        steps += load->runs;
        looping += load->is_in_loop * load->runs;
    }
    workload->slowest_in_grid =
        (double)counts->of[BUSIEST_WARP_INSTRUCTIONS] * warps / fmax(steps, 1);
    workload->mean_instructions = fmax(steps, 1) / warps;
    workload->looping_share = looping / fmax(steps, 1);
}

Workload workload_of(const Launch *launch, const LaunchResult *result, BlockNeeds block,
                     double resident_blocks, Analysis *analysis) {
    const Card *card = modelled_card();
    const KernelCode *code = launch->kernel->code;
    Workload workload = {.steps = alloc_zeroed(code->step_count + 1, sizeof(StepLoad)),
                         .blocks = (double)block_count(launch),
                         .warps_per_block = ceil(launch->block[0] * launch->block[1] *
                                                 launch->block[2] / (double)WARP_SIZE),
                         .resident_blocks = resident_blocks,
                         .registers = block.registers,
                         .loads_at_once = 1};
    double running = fmin(resident_blocks, ceil(workload.blocks / card->multiprocessors));
    double shared = (double)(launch->kernel->static_shared_bytes + launch->dynamic_shared_bytes);
    workload.traffic =
        (Traffic){card,
                  launch,
                  result->trace,
                  running,
                  .l1_bytes = fmax(card->l1_bytes - resident_blocks * shared, card->l1_bytes / 8),
                  .sites = alloc_zeroed(code->sites.count + 1, sizeof(SiteTraffic)),
                  .flows = alloc_zeroed(code->sites.count + 1, sizeof(Flow))};
    LIST_EACH(routine, code->routines) price_routine(&workload, *routine, analysis);
    find_flows(&workload.traffic);
    replay_multiprocessor(&workload.traffic);
    price_memory(&workload, analysis);
    double written =
        (double)analysis->dram_write_bytes / fmax((double)analysis->dram_read_bytes, 1);
    workload.dram_latency =
        card->dram_latency +
        fmin(1, 2 * written) * (card->dram_latency_among_stores - card->dram_latency);
    price_spills(&workload, block.spilled_bytes, analysis);
    mark_longest_loop(&workload);
    find_slowest_warps(&workload, &result->counts);
    workload.shared_reuse = (double)result->counts.of[SHARED_LOAD_BYTES] /
                            fmax((double)result->counts.of[SHARED_STORE_BYTES], 1);
    return workload;
}

void workload_free(Workload *workload) {
    free(workload->steps);
    free(workload->traffic.sites);
    free(workload->traffic.flows);
}
