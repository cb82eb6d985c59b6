// What the runtime sees of the execution engine: load PTX, look up kernels, run one to its end.
#ifndef SIM_ENGINE_KERNEL_H
#define SIM_ENGINE_KERNEL_H

#include "base/text.h"
#include "model/device.h"
#include "sim/memory/allocation.h"

typedef struct Module Module;

typedef struct {
    uint32_t offset, size;
} KernelParameter;

typedef struct Kernel {
    const char *symbol; // as in the PTX
    const char *name;   // as the learner wrote it: "fill", "reduce<256>"
    SourceLine defined_at;
    const KernelParameter *parameters;
    size_t parameter_count, parameter_bytes;
    size_t static_shared_bytes;
    uint32_t max_threads; // from __launch_bounds__; else 0
    // These two are the runtime's to set from ptxas's report. With no stack, ptxas has lifted the
    // local arrays into registers, and accesses to them are not counted.
    uint32_t registers, stack_bytes;
    bool has_system_fence;
    bool has_system_atomics; // which the host may meet with its own while the kernel runs
    bool calls_printf, calls_malloc;
    bool syncs_grid, needs_clusters;
    const struct KernelCode *code;
} Kernel;

// Parses the PTX and creates its variables. Text that cannot be read gives NULL, and an `error` for
// the caller to free. Functions and variables that a module lacks are sought in the others.
Module *module_load(const char *text, char **error);
// For the modules that were compiled together with -rdc=true, once all are loaded.
void modules_link(Module *const *linked, size_t count);
Kernel *module_kernel(Module *module, const char *symbol);
Allocation *module_variable(Module *module, const char *symbol);
// Gives every variable its initial value again, as cudaDeviceReset does.
void modules_reset_variables(void);

// See sim/control.h. All zero runs every block, by number.
typedef struct {
    uint64_t seed;         // for another order of blocks and warps
    uint64_t budget, most; // warp instructions: to sample within, and to cut a launch short at
    uint64_t sample;       // if not 0, a smaller budget for a launch that does not fit
} BlockSchedule;

typedef struct {
    const Kernel *kernel;
    const Device *device;
    const struct Observer *const *observers; // ending in NULL
    uint64_t number, first_cycle;            // launches and cycles so far
    uint32_t grid[3], block[3];              // within the device's limits
    size_t dynamic_shared_bytes;
    const uint8_t *parameters; // kernel->parameter_bytes of them
    SourceLine origin;
    uint32_t resident_blocks; // how many fit the device at once
    uint64_t grid_barrier;    // the memory that grid.sync() uses; 0 unless it is cooperative
    size_t stack_limit;       // cudaLimitStackSize
    uint64_t instruction_limit;
    BlockSchedule schedule;
    size_t largest_race_checked; // allocation, in bytes; 0 for any
    bool in_graph;
    bool is_profiled; // the time model is to look closely, and give advice
    bool show_progress;
    uint32_t most_workers;
    void (*before_threads)(void); // called before other threads begin to touch its memory
    void (*now_and_then)(void);   // called while the kernel runs, between instructions
} Launch;

static inline uint64_t block_count(const Launch *launch) {
    return (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
}

static inline void split_index(uint64_t number, const uint32_t sizes[3], uint32_t index[3]) {
    for (int axis = 0; axis < 3; number /= sizes[axis++])
        index[axis] = (uint32_t)(number % sizes[axis]);
}

// How a kernel ended. Anything but the first has a fault, and leaves a sticky error.
typedef enum {
    KERNEL_FINISHED,
    KERNEL_ILLEGAL_ADDRESS,
    KERNEL_MISALIGNED,
    KERNEL_ASSERTED,
    KERNEL_TRAPPED,
    KERNEL_TIMED_OUT,
    KERNEL_UNSUPPORTED
} KernelEnd;

typedef struct {
    KernelEnd end;
    uint64_t cycles, blocks_run;
    bool sampled;         // not all of it ran, and the counts are scaled up
    bool team_failed;     // several workers tried, and one had to do it all again
    bool cut_short;       // a block was stopped halfway, so they are too low
    bool is_misled;       // what an earlier sample left out decided an address or a branch
    struct Trace *trace;  // for the time model; the caller frees it
    Counts counts;        // of device code, and already in the profile
    Text printed;         // by printf, for stdout at the next synchronisation; the caller frees it
    Text assertions;      // the same, for stderr
    SourceLine printf_at; // the first printf that ran
} LaunchResult;

LaunchResult kernel_run(const Launch *launch);

#endif
