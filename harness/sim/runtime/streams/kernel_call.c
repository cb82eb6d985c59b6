// We check a launch as the driver would, run the kernel to its end, and queue it in its stream as
// if it had yet to run.
#include "sim/runtime/streams/kernel_call.h"

#include <string.h>

#include "sim/engine/instructions/texture.h"
#include "sim/memory/written.h"
#include "sim/runtime/context.h"
#include "sim/runtime/kernel_output.h"
#include "sim/runtime/profiling.h"
#include "sim/runtime/result.h"
#include "sim/runtime/steering.h"
#include "sim/runtime/watch/crash.h"
#include "sim/runtime/watch/host_reads.h"
#include "sim/runtime/watch/lost_values.h"
#include "sim/runtime/watch/page_watch.h"
#include "sim/runtime/watch/short_grids.h"

// CUDA 13 stopped telling a bad configuration from other bad values.
#define BAD_CONFIGURATION                                                                          \
    (CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration)

static uint64_t volume(dim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

#define REFUSE_LAUNCH(error, why, format, ...)                                                     \
    refuse((Mistake){error, .kind = FINDING_BAD_LAUNCH, .cause = (why)},                           \
           "of `%s` is refused: " format, kernel->name, __VA_ARGS__)

static cudaError_t check_grid(const Kernel *kernel, dim3 grid) {
    if (!grid.x || !grid.y || !grid.z)
        return REFUSE_LAUNCH(BAD_CONFIGURATION,
                             "n / threads is 0 for a small n. Round up, as in (n + threads - 1) / "
                             "threads, and do not launch at all when n is 0.",
                             "its grid of %u x %u x %u has no blocks", grid.x, grid.y, grid.z);
    if (grid.x > MAX_GRID_X || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ)
        return REFUSE_LAUNCH(BAD_CONFIGURATION,
                             "A grid may have 2,147,483,647 blocks in x, but only 65,535 in y and "
                             "in z. A negative count turns into a huge one.",
                             "its grid of %u x %u x %u is too large", grid.x, grid.y, grid.z);
    return cudaSuccess;
}

static cudaError_t check_block(const Kernel *kernel, dim3 block) {
    if (!block.x || !block.y || !block.z)
        return REFUSE_LAUNCH(BAD_CONFIGURATION, "A side that is not used is 1, not 0.",
                             "its block of %u x %u x %u has no threads", block.x, block.y, block.z);
    if ((double)block.x * block.y * block.z > MAX_BLOCK_THREADS)
        return REFUSE_LAUNCH(BAD_CONFIGURATION,
                             "For more threads, launch more blocks. They come first, as in "
                             "<<<blocks, threads per block>>>. The kernel did not run.",
                             "a block of %s threads is over the limit of 1,024",
                             SIZE(volume(block)));
    if (block.z > MAX_BLOCK_Z)
        return REFUSE_LAUNCH(BAD_CONFIGURATION, "Put the long side of a block in x.",
                             "its block is %u threads deep in z, and the limit is 64", block.z);
    if (kernel->max_threads && volume(block) > kernel->max_threads)
        return REFUSE_LAUNCH(cudaErrorInvalidValue, "Launch smaller blocks, or raise the bound.",
                             "a block of %s threads is over its __launch_bounds__ of %u",
                             SIZE(volume(block)), kernel->max_threads);
    if (volume(block) > threads_that_fit_registers(kernel->registers))
        return REFUSE_LAUNCH(cudaErrorLaunchOutOfResources,
                             "Launch smaller blocks, or declare the size with __launch_bounds__ so "
                             "that the compiler uses fewer registers.",
                             "%s threads of %u registers each do not fit a block's 65,536",
                             SIZE(volume(block)), kernel->registers);
    return cudaSuccess;
}

static uint32_t resident_blocks(KernelCall how) {
    return (uint32_t)multiprocessor_count() *
           blocks_per_multiprocessor(how.function, volume(how.block), how.shared_bytes);
}

static cudaError_t check_cooperative(KernelCall how) {
    const Kernel *kernel = how.function->kernel;
    if (!how.cooperative || volume(how.grid) <= resident_blocks(how)) return cudaSuccess;
    return REFUSE_LAUNCH(cudaErrorCooperativeLaunchTooLarge,
                         "All blocks of a cooperative launch must run at once. Multiply the answer "
                         "of cudaOccupancyMaxActiveBlocksPerMultiprocessor by multiProcessorCount, "
                         "and let each thread loop over the data.",
                         "it has %s blocks, and only %s fit the device", SIZE(volume(how.grid)),
                         SIZE(resident_blocks(how)));
}

static cudaError_t check_configuration(KernelCall how) {
    const Function *function = how.function;
    const Kernel *kernel = function->kernel;
    if (kernel->needs_clusters) return refuse_unsupported("with thread block clusters");
    TRY(check_grid(kernel, how.grid));
    TRY(check_block(kernel, how.block));
    if (how.shared_bytes <= function->max_dynamic_shared_bytes) return check_cooperative(how);
    return REFUSE_LAUNCH(cudaErrorInvalidValue,
                         "The size is for one block, not for the grid. A block has 48 KB, static "
                         "arrays included; cudaFuncSetAttribute can raise that.",
                         "it asks for %s bytes of dynamic shared memory, and may have %s",
                         SIZE(how.shared_bytes), SIZE(function->max_dynamic_shared_bytes));
}

static uint8_t *pack_parameters(const Kernel *kernel, void **arguments) {
    uint8_t *packed = alloc_zeroed(kernel->parameter_bytes + sizeof(uint64_t), 1);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        memcpy(packed + kernel->parameters[i].offset, arguments[i], kernel->parameters[i].size);
    return packed;
}

static uint64_t parameter_word(const Launch *launch, size_t offset) {
    uint64_t word;
    memcpy(&word, launch->parameters + offset, sizeof word);
    return word;
}

static BlockNeeds modelled_needs(KernelCall how) {
    return (BlockNeeds){(uint32_t)volume(how.block), how.function->modelled_registers,
                        how.function->kernel->static_shared_bytes + how.shared_bytes,
                        how.function->modelled_spills};
}

static uint64_t resident_warps(KernelCall how) {
    uint32_t blocks = device_residency(device_for(90), modelled_needs(how)).blocks;
    return MAX(blocks, 1) * round_up(volume(how.block), THREADS_PER_WARP) / THREADS_PER_WARP;
}

static void count_launch(const Operation *operation, Counts *counts) {
    KernelCall how = operation->kernel;
    const Function *function = how.function;
    const struct {
        Counter counter;
        uint64_t amount;
    } amounts[] = {
        {LAUNCHES, 1},
        {PRINTING_LAUNCHES, function->kernel->calls_printf},
        {REPLAYED_LAUNCHES, operation->in_graph},
        {BLOCKS, volume(how.grid)},
        {THREADS, volume(how.grid) * volume(how.block)},
        {RESIDENT_WARPS, resident_warps(how)},
        {MOST_BLOCKS, volume(how.grid)},
        {MOST_SHARED_BYTES, function->kernel->static_shared_bytes + how.shared_bytes},
        {MOST_REGISTERS, function->kernel->registers},
        {MOST_STACK_BYTES, function->stack_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        count_call(amounts[i].counter, amounts[i].amount);
        counts_record(counts, amounts[i].counter, amounts[i].amount);
    }
}

static bool may_have_touched_host_memory(const Counts *counts) {
    bool any_pinned = live_allocations(MEMORY_PINNED) || live_allocations(MEMORY_REGISTERED);
    return live_allocations(MEMORY_MANAGED) || counts->of[MAPPED_LOAD_BYTES] ||
           counts->of[MAPPED_STORE_BYTES] || (any_pinned && counts->of[GLOBAL_ATOMICS]);
}

static void note_textures(Work *work, const Launch *launch) {
    for (size_t at = 0; at < launch->kernel->parameter_bytes; at += sizeof(uint64_t)) {
        uint64_t word = parameter_word(launch, at);
        if (texture_find(word)) LIST_PUSH(work->textures, word);
    }
}

static void queue(Stream *stream, const Launch *launch, const LaunchResult *result,
                  Duration duration) {
    static const cudaError_t faults[] = {
        [KERNEL_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
        [KERNEL_MISALIGNED] = cudaErrorMisalignedAddress,
        [KERNEL_ASSERTED] = cudaErrorAssert,
        [KERNEL_TRAPPED] = cudaErrorLaunchFailure,
        [KERNEL_TIMED_OUT] = cudaErrorLaunchTimeout,
        [KERNEL_UNSUPPORTED] = cudaErrorIllegalInstruction,
    };
    Work *work = work_create(WORK_KERNEL, launch->kernel->name, launch->origin);
    work->shares_atomics_with_host = launch->kernel->has_system_atomics;
    work->signals_host = launch->kernel->has_system_fence;
    if (result->counts.of[TEXTURE_REQUESTS]) note_textures(work, launch);
    if (result->end == KERNEL_FINISHED) {
        work_defer_touches(work);
        if (may_have_touched_host_memory(&result->counts)) work_fetch_deferred_touches();
    } else {
        fault_raise(faults[result->end]);
    }
    stream_submit(stream, work, duration);
}

// grid.sync() counts the blocks that have arrived in memory that the driver provides.
static uint64_t grid_barrier_of(Stream *stream) {
    enum { BYTES = 16 };
    if (!stream->grid_barrier || stream->grid_barrier->freed) {
        stream->grid_barrier = allocation_create(MEMORY_DEVICE, BYTES, NULL, (SourceLine){0});
        if (!stream->grid_barrier) return 0;
        stream->grid_barrier->excused = true;
        written_fill(stream->grid_barrier->written, 0, BYTES, true);
    }
    return stream->grid_barrier->address;
}

// Only a thread that is in a call of the runtime can have them opened when it touches them.
static void open_watched_pages(void) {
    for (size_t i = 0; pages_are_watched() && allocation_at(i); i++) {
        const Allocation *allocation = allocation_at(i);
        if (!allocation->freed && host_can_touch(allocation))
            pages_open(allocation->address, allocation->size);
    }
}

static void advise_later_device(const Function *function) {
    static bool said;
    if (said || !function->file_has_async_copies || steering.device != default_device() ||
        steering.in_check)
        return;
    said = true;
    Finding *finding =
        host_finding(FINDING_NOT_SIMULATED, SEVERITY_ADVICE, call_origin(), (SourceLine){0});
    if (!finding) return;
    text_add(&finding->message, "this program's asynchronous copies are compiled as plain ones");
    text_add(&finding->cause, "They need compute capability 8.0. A missing wait is found only "
                              "with NVCCFLAGS=-arch=sm_80 or later.");
}

static cudaError_t run(const Operation *operation, Stream *stream) {
    if (injected(FAIL_LAUNCH)) return call_failed(cudaErrorLaunchOutOfResources);
    if (device_has_faulted()) return cudaSuccess;
    static uint64_t launches, cycles;
    KernelCall how = operation->kernel;
    const Function *function = how.function;
    context.has_printed |= function->kernel->calls_printf;
    context.has_used_heap |= function->kernel->calls_malloc;
    advise_later_device(function);
    settle_last_kernel();
    Launch launch = {
        .kernel = function->kernel,
        .device = steering.device,
        .observers = standard_observers,
        .number = launches++,
        .first_cycle = cycles,
        .grid = {how.grid.x, how.grid.y, how.grid.z},
        .block = {how.block.x, how.block.y, how.block.z},
        .dynamic_shared_bytes = how.shared_bytes,
        .parameters = operation->arguments,
        .origin = call_origin(),
        .resident_blocks = resident_blocks(how),
        .grid_barrier = how.cooperative ? grid_barrier_of(stream) : 0,
        .stack_limit = context.limits[cudaLimitStackSize],
        .instruction_limit = steering.instruction_limit,
        .schedule = steering.schedule,
        .most_workers = function->runs_alone ? 1 : steering.jobs,
        .before_threads = open_watched_pages,
        .now_and_then = crash_if_out_of_time,
        .in_graph = operation->in_graph,
        .show_progress = steering.show_progress,
    };
    profiling_plan(&launch);
    findings_stand_in(launch.origin);
    managed_lend();
    LaunchResult result = kernel_run(&launch);
    managed_take_back();
    if (result.end == KERNEL_FINISHED && !result.sampled) check_grid_size(&launch);
    findings_stand_in((SourceLine){0});
    cycles += result.cycles;
    ((Function *)function)->runs_alone |= result.team_failed;
    count_launch(operation, &result.counts);
    report_lost_values();
    output_hold(&launch, &result);
    Analysis analysis;
    Duration duration = profiling_estimate(&launch, &result, modelled_needs(how), &analysis);
    result_add_launch(&launch, &result, duration, analysis);
    queue(stream, &launch, &result, duration);
    return cudaSuccess;
}

cudaError_t kernel_operation(KernelCall how, void **args, Operation *operation) {
    const Kernel *kernel = how.function->kernel;
    TRY(check_configuration(how));
    if (kernel->parameter_count) REQUIRE_POINTER(args);
    *operation = (Operation){cudaGraphNodeTypeKernel, run, .kernel = how,
                             .arguments = pack_parameters(kernel, args),
                             .argument_bytes = kernel->parameter_bytes + sizeof(uint64_t)};
    return cudaSuccess;
}

// The other attributes are hints, which change no result.
cudaError_t kernel_call_set(KernelCall *how, cudaLaunchAttributeID id,
                            const cudaLaunchAttributeValue *value) {
    if (id == cudaLaunchAttributeCooperative) how->cooperative = value->cooperative;
    if (id == cudaLaunchAttributePriority) how->priority = value->priority;
    bool clusters = id == cudaLaunchAttributeClusterDimension &&
                    value->clusterDim.x * value->clusterDim.y * value->clusterDim.z > 1;
    return clusters ? refuse_unsupported("with thread block clusters") : cudaSuccess;
}
