// Blocks run in waves, of as many as are resident. A wave takes at least as long as its busiest
// resource, and as one warp's chain of latencies. How much longer depends on how well the one hides
// behind the other: the times are joined by a p-norm, which adds them up if all warps move together
// (p = 1), and comes closer to their maximum the more of them go their own way.
#include <math.h>

#include "sim/timing/workload.h"

enum { ROUNDS_TO_DRIFT = 4, UNEVEN = 2 };
static const double SPREAD = 2.0 / 3; // each doubling of the blocks hides less than the last

static const double FEW_LOOPS = 0.01; // as a share of the instructions

// A block that never has to queue.
typedef struct {
    double ns;
    double parts; // that go their own way
} LoneBlock;

static double norm_for(double parts) {
    return 1 + pow(log2(fmax(parts, 1)), SPREAD);
}

static double wave_ns(const Workload *workload, const double *busy, double blocks_each,
                      double blocks_in_all, LoneBlock block) {
    const Card *card = workload->traffic.card;
    double warps = blocks_each * workload->warps_per_block, p = norm_for(blocks_each * block.parts);
    // Warps that wait together still take turns at a scheduler, and so use different pipes at once.
    double q = fmax(p, norm_for(warps / SCHEDULERS)), sum = pow(blocks_in_all * card->block, q);
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        if (r == ON_SHARED || r == ON_ATOMICS) continue;
        // Shared memory has L1's banks, and atomics take turns in L2.
        double all = busy[r] + (r == ON_L1 ? busy[ON_SHARED] : r == ON_L2 ? busy[ON_ATOMICS] : 0);
        double blocks = r < ON_LINK ? blocks_in_all : blocks_each * card->multiprocessors;
        // A warp's own turns are in its chain already. Each scheduler has its own pipes.
        double own = r < ON_LINK ? 0 : 1 / ceil(r < ON_ISSUE ? warps : warps / SCHEDULERS);
        sum += pow(all * blocks / workload->blocks * (1 - own / p), q);
    }
    return pow(pow(block.ns, p) + pow(sum, p / q), 1 / p);
}

// Atomics that each warp makes only once come at its end. The last wave has nothing to hide them.
static double closing_atomics_ns(const Workload *workload) {
    double ns = 0, warps = workload->blocks * workload->warps_per_block;
    for (size_t i = 0; i < workload->traffic.launch->kernel->code->step_count; i++)
        if (workload->steps[i].runs <= warps) ns += workload->steps[i].ns[ON_ATOMICS];
    return ns * fmin(1, workload->resident_blocks * workload->traffic.card->multiprocessors /
                            workload->blocks);
}

static double barriers_each(const Workload *workload) {
    double runs = 0;
    for (size_t i = 0; i < workload->traffic.launch->kernel->code->step_count; i++)
        if (workload->steps[i].lowered.kind == WORK_OF_BARRIER) runs += workload->steps[i].runs;
    return runs / workload->blocks / workload->warps_per_block;
}

bool warps_drift(const Workload *workload) {
    Chain chain = chain_of(workload);
    return chain.ns > ROUNDS_TO_DRIFT * chain.shortest_ns * fmax(1, barriers_each(workload));
}

// A warp that runs `times` as many instructions as the mean runs them in a loop, if it has one.
static double slower_warp_ns(const Workload *workload, Chain chain, double times) {
    double pace = (chain.looping_ns + FEW_LOOPS * chain.ns) / (workload->looping_share + FEW_LOOPS);
    return chain.ns + fmax(times - 1, 0) * pace;
}

// A slow warp that starts late runs on alone. `last_start` is that of the grid's last block.
static double last_end_ns(const Workload *workload, Chain chain, double counted,
                          double last_start) {
    double end = 0, blocks = (double)block_count(workload->traffic.launch);
    LIST_EACH(block, workload->traffic.trace->blocks) {
        double times = (double)block->slowest_warp_instructions / workload->mean_instructions;
        double start = last_start * (double)block->number / blocks;
        end = fmax(end, start + slower_warp_ns(workload, chain,
                                               fmin(times, workload->slowest_in_grid) / counted));
    }
    return end;
}

Prediction predict(const Workload *workload) {
    const Card *card = workload->traffic.card;
    Prediction time = {.starting = workload->blocks * card->block};
    for (size_t i = 0; i < workload->traffic.launch->kernel->code->step_count; i++)
        for (int r = 0; r < RESOURCE_COUNT; r++) time.busy[r] += workload->steps[i].ns[r];

    Chain chain = chain_of(workload);
    chain.ns = fmax(chain.ns, chain.shortest_ns);
    // A block keeps its place until its last warp has ended.
    double counted = workload->has_barriers ? workload->slowest_in_block : 1; // in the chain
    double block_ns =
        card->block_latency + slower_warp_ns(workload, chain, workload->slowest_in_block / counted);
    LoneBlock block = {block_ns, workload->warps_drift ? sqrt(workload->warps_per_block) : 1};
    double wave = workload->resident_blocks * card->multiprocessors;
    double waves = floor(workload->blocks / wave), rest = workload->blocks - waves * wave;
    double closing_ns = closing_atomics_ns(workload);
    time.busy[ON_ATOMICS] -= closing_ns;
    double full_ns = waves * wave_ns(workload, time.busy, workload->resident_blocks, wave, block);
    double rest_ns =
        rest > 0 ? wave_ns(workload, time.busy, ceil(rest / card->multiprocessors), rest, block)
                 : 0;

    double slowest_ns = slower_warp_ns(workload, chain, workload->slowest_in_grid / counted);
    time.latency = fmax(ceil(workload->blocks / wave) * block_ns, slowest_ns);
    time.busy[ON_ATOMICS] += closing_ns;
    time.waves = full_ns + rest_ns + closing_ns;
    time.ns = fmax(fmax(time.waves, slowest_ns), time.starting);
    if (workload->slowest_in_grid > UNEVEN * counted && workload->blocks > wave)
        time.ns = fmax(time.ns, last_end_ns(workload, chain, counted,
                                            time.waves * (1 - wave / workload->blocks)));
    // DRAM and the pipes are idle while the first loads are on their way.
    if (waves > 0) time.ns += chain.shortest_ns;
    double places = card->multiprocessors * card->resident_threads / WARP_SIZE;
    time.achieved_occupancy = (wave * full_ns + rest * rest_ns) / (time.ns - closing_ns) *
                              workload->warps_per_block / workload->slowest_in_block / places;
    return time;
}
