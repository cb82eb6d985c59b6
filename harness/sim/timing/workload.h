// A launch as the time model sees it: what each instruction asks of each part of the GPU.
#ifndef SIM_TIMING_WORKLOAD_H
#define SIM_TIMING_WORKLOAD_H

#include "sim/passes/pipes.h"
#include "sim/timing/caches.h"

enum { SCHEDULERS = 4 }; // in each multiprocessor

typedef enum {
    // All multiprocessors share these,
    ON_DRAM,
    ON_L2,
    ON_ATOMICS,
    ON_BUS_IN,
    ON_BUS_OUT,
    // and each has its own of these.
    ON_LINK, // between L1 and L2
    ON_L1,
    ON_SHARED, // which takes turns with L1, in the same banks
    ON_CONSTANT,
    ON_TEXTURE,
    ON_ISSUE,
    ON_INTEGER,
    ON_MULTIPLY,
    ON_DOUBLE,
    ON_SPECIAL,
    ON_TENSOR,
    RESOURCE_COUNT
} Resource;

typedef struct {
    const Step *step;
    SourceLine at;
    Lowered lowered;
    bool is_in_loop;               // the one with the most rounds
    double runs, lanes;            // by warps and by lanes, in the whole launch
    double ns[RESOURCE_COUNT];     // for all of its runs, if every multiprocessor took its share
    double latency;                // of one run, where L1 has the data
    double l2_chance, dram_chance; // that a run waits for that level
    double trailing_chance;        // that it waits for what an earlier load is bringing
    double dram_scatter;           // from 0 for one line in DRAM, to 1 for 32 all over it
    double spills;                 // its share of the registers that are spilled
    double flow_share;             // of its flow's traffic to L2
} StepLoad;

typedef struct {
    Traffic traffic;
    StepLoad *steps; // by the step's number
    double blocks, warps_per_block, resident_blocks, registers;
    double slowest_in_block, slowest_in_grid; // a warp's instructions, over the mean
    double mean_instructions;
    double looping_share; // of the instructions, those in the longest loop
    double dram_latency;
    double loads_at_once; // 1, but for a change that is being tried
    double shared_reuse;  // bytes loaded from shared memory for each one stored
    bool has_barriers, waits, warps_drift;
} Workload;

// What comes of it, in nanoseconds. Launching is not included.
typedef struct {
    double ns;
    double waves; // the same, if no warp were slower than the rest
    double busy[RESOURCE_COUNT];
    double latency;  // if no warp ever had to queue
    double starting; // of the blocks
    double achieved_occupancy;
} Prediction;

// Adds the traffic between the levels of memory to the analysis.
Workload workload_of(const Launch *launch, const LaunchResult *result, BlockNeeds block,
                     double resident_blocks, Analysis *analysis);
// Each is a line of local memory that is stored and later loaded. A negative count takes them away.
void price_saved_registers(const Card *card, StepLoad *load, double lines);
void workload_free(Workload *workload);

// How long the average warp would take with the GPU to itself, and how long if its loops had one
// round each.
typedef struct {
    double ns, shortest_ns;
    double looping_ns; // the part of `ns` that is spent in the longest loop
} Chain;
Chain chain_of(const Workload *workload);

// A block's warps drift apart only in a long loop between barriers. That is settled once, or a
// change that is being tried could tip it, and seem to save much.
bool warps_drift(const Workload *workload);
Prediction predict(const Workload *workload);
void find_remedies(const Workload *workload, const Prediction *now, Analysis *analysis);

#endif
