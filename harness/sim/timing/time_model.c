// Names what limits a launch, and prices all that is not a kernel.
#include "sim/timing/time_model.h"

#include <math.h>

#include "sim/timing/workload.h"

// A resource that is busy for less of the time than this is waiting for work to arrive.
static const double SATURATED = 0.6;

static const struct {
    Limit limit;
    const char *words;
} resources[RESOURCE_COUNT] = {
    [ON_DRAM] = {LIMIT_DRAM, "DRAM"},
    [ON_L2] = {LIMIT_L2, "L2"},
    [ON_ATOMICS] = {LIMIT_ATOMICS, "global atomics"},
    [ON_BUS_IN] = {LIMIT_BUS, "the bus from the host"},
    [ON_BUS_OUT] = {LIMIT_BUS, "the bus to the host"},
    [ON_LINK] = {LIMIT_L2, "the way from L1 to L2"},
    [ON_L1] = {LIMIT_L1, "L1"},
    [ON_SHARED] = {LIMIT_SHARED, "shared memory"},
    [ON_CONSTANT] = {LIMIT_L1, "the constant cache"},
    [ON_TEXTURE] = {LIMIT_L1, "the texture units"},
    [ON_ISSUE] = {LIMIT_ARITHMETIC, "issuing instructions"},
    [ON_INTEGER] = {LIMIT_ARITHMETIC, "integer arithmetic"},
    [ON_MULTIPLY] = {LIMIT_ARITHMETIC, "integer multiplication"},
    [ON_DOUBLE] = {LIMIT_ARITHMETIC, "arithmetic on doubles"},
    [ON_SPECIAL] = {LIMIT_ARITHMETIC, "special functions and conversions"},
    [ON_TENSOR] = {LIMIT_ARITHMETIC, "the tensor cores"},
};

static Duration duration(Engine engine, double fixed_ns, double throughput_ns) {
    return (Duration){engine, fixed_ns / 1e6, throughput_ns / 1e6,
                      (fixed_ns + throughput_ns) / 1e6};
}

static double cost_of_launch(const Card *card, const Launch *launch) {
    return launch->in_graph ? card->launch_in_a_graph : card->launch;
}

// Returns how long the busiest resource is busy.
static double name_limit(const Workload *workload, const Prediction *time, Analysis *analysis) {
    const Card *card = workload->traffic.card;
    double launch_ns = cost_of_launch(card, workload->traffic.launch);
    Resource busiest = ON_DRAM;
    for (Resource r = 0; r < RESOURCE_COUNT; r++) {
        double *ms = &analysis->busy_ms[resources[r].limit];
        *ms = fmax(*ms, time->busy[r] / 1e6);
        if (time->busy[r] > time->busy[busiest]) busiest = r;
    }
    double busy = time->busy[busiest], banks = time->busy[ON_L1] + time->busy[ON_SHARED];
    if (banks > busy) busiest = time->busy[ON_L1] > time->busy[ON_SHARED] ? ON_L1 : ON_SHARED;
    busy = fmax(busy, banks);
    analysis->busy_ms[LIMIT_LATENCY] = time->latency / 1e6;
    analysis->busy_ms[LIMIT_LAUNCH] = (launch_ns + time->starting) / 1e6;

    double all = launch_ns + time->ns;
    bool is_spread = 2 * workload->blocks > card->multiprocessors;
    if (launch_ns > time->ns || time->starting > fmax(busy, 0.8 * time->ns)) {
        analysis->limited_by = LIMIT_LAUNCH;
        analysis->limit = launch_ns > time->ns ? "the cost of a launch" : "starting blocks";
        analysis->share_of_peak = (launch_ns > time->ns ? launch_ns : time->starting) / all;
    } else if (busy >= SATURATED * time->ns || (is_spread && busy >= time->latency)) {
        analysis->limited_by = resources[busiest].limit;
        analysis->limit = resources[busiest].words;
        analysis->share_of_peak = busy / all;
    } else {
        analysis->limited_by = LIMIT_LATENCY;
        analysis->limit = "latency";
        analysis->share_of_peak = busy / all;
    }
    return busy;
}

static Occupancy occupancy_of(const Workload *workload, Residency fit, double achieved) {
    const Card *card = workload->traffic.card;
    double warps = workload->resident_blocks * workload->warps_per_block;
    Occupancy occupancy = {.theoretical = warps * WARP_SIZE / card->resident_threads};
    occupancy.achieved = fmin(achieved, occupancy.theoretical);
    // A grid a little short of a whole wave is not what holds a kernel back.
    bool is_short = workload->blocks < 0.9 * workload->resident_blocks * card->multiprocessors;
    occupancy.limited_by = is_short                         ? CAPPED_BY_GRID
                           : fit.blocks == fit.by_threads   ? CAPPED_BY_THREADS
                           : fit.blocks == fit.by_blocks    ? CAPPED_BY_BLOCKS
                           : fit.blocks == fit.by_registers ? CAPPED_BY_REGISTERS
                                                            : CAPPED_BY_SHARED;
    return occupancy;
}

static const char *doubt_about(const Workload *workload, const LaunchResult *result) {
    const Kernel *kernel = workload->traffic.launch->kernel;
    if (result->end != KERNEL_FINISHED) return "the kernel did not finish";
    if (workload->waits) return "its threads wait for each other in a loop";
    for (const StepLoad *load = workload->steps; load < workload->steps + kernel->code->step_count;
         load++) {
        if (!load->runs) continue;
        const Instruction *in = load->step->in;
        if (in->opcode == OP_SLEEP || in->opcode == OP_CLOCK) return "it sleeps or reads the clock";
        if (in->opcode == OP_CALL && load->step->callee && load->step->callee->builtin)
            return "it calls printf, malloc or another part of the device's library";
    }
    if (result->cut_short)
        return "one block alone was too long to simulate, so it takes more than this";
    if (result->is_misled)
        return "its addresses or branches depend on data that an earlier sample left out";
    return NULL;
}

Duration time_of_kernel(const Launch *launch, const LaunchResult *result, BlockNeeds block,
                        Analysis *analysis) {
    const Card *card = modelled_card();
    double launch_ns = cost_of_launch(card, launch);
    Residency fit = card_residency(card, block);
    *analysis = (Analysis){0};
    Workload workload = workload_of(launch, result, block, MAX(fit.blocks, 1), analysis);
    workload.warps_drift = warps_drift(&workload);
    Prediction time = predict(&workload);
    double busy = name_limit(&workload, &time, analysis);
    analysis->occupancy = occupancy_of(&workload, fit, time.achieved_occupancy);
    analysis->occupancy.registers = block.registers;
    analysis->waits = workload.waits;
    analysis->doubt = doubt_about(&workload, result);
    if (launch->is_profiled) find_remedies(&workload, &time, analysis);

    double filled = fmin(1, workload.blocks / workload.resident_blocks / card->multiprocessors);
    Duration taken =
        duration(ENGINE_COMPUTE, launch_ns, fmin(fmax(busy, filled * time.waves), time.ns));
    taken.total_ms = (launch_ns + time.ns) / 1e6;
    workload_free(&workload);
    return taken;
}

Duration time_of_transfer(Engine engine, size_t bytes, bool pinned) {
    const Card *card = modelled_card();
    if (pinned) return duration(engine, card->small_pinned_copy, card->pinned_byte * (double)bytes);
    if (engine == ENGINE_UPLOAD)
        return duration(engine, card->small_upload, card->pageable_upload_byte * (double)bytes);
    return duration(engine, card->small_download, card->pageable_download_byte * (double)bytes);
}

Duration time_of_device_traffic(size_t bytes) {
    const Card *card = modelled_card();
    return duration(ENGINE_COMPUTE, card->small_memset, card->dram_copy_byte * (double)bytes);
}

Duration time_of_device_allocation(void) {
    return duration(ENGINE_NONE, modelled_card()->device_allocation, 0);
}

Duration time_of_pinning(size_t bytes) {
    const Card *card = modelled_card();
    return duration(ENGINE_NONE, card->pinning, card->pinning_byte * (double)bytes);
}

Duration time_of_wait(void) {
    const Card *card = modelled_card();
    return duration(ENGINE_NONE, fmax(0, card->launch_and_wait - card->launch), 0);
}
