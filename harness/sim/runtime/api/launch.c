// `kernel<<<grid, block>>>(a, b)` compiles to two steps: push the configuration, then call a stub
// that pops it and launches.
#include "sim/control.h"
#include "sim/runtime/streams/capture.h"
#include "sim/runtime/streams/kernel_call.h"

enum { MAX_NESTED_LAUNCHES = 16 };

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    SourceLine origin;
} Configuration;

// An argument of one launch may call a function that makes another.
static _Thread_local struct {
    Configuration pushed[MAX_NESTED_LAUNCHES];
    int depth;
    bool just_popped;
} chevrons;

static cudaError_t launch(const void *func, KernelCall how, void **args, cudaStream_t handle) {
    Function *function;
    Stream *stream;
    TRY(function_resolve(func, &function));
    TRY(stream_resolve(handle, &stream));
    how.function = function;
    Operation operation;
    cudaError_t outcome = kernel_operation(how, args, &operation);
    if (outcome && stream->capture) stream->capture->broken = true;
    return outcome ? outcome : operation_issue(stream, operation);
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream) {
    bool from_chevrons = chevrons.just_popped;
    chevrons.just_popped = false;
    API_CALL();
    call_rename("the launch",
                from_chevrons ? chevrons.pushed[chevrons.depth].origin : call_origin());
    return launch(func, (KernelCall){NULL, gridDim, blockDim, .shared_bytes = sharedMem}, args,
                  stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem, cudaStream_t stream) {
    API_CALL();
    call_rename("the cooperative launch", call_origin());
    return launch(func, (KernelCall){NULL, gridDim, blockDim, sharedMem, .cooperative = true}, args,
                  stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args) {
    API_CALL();
    REQUIRE_POINTER(config);
    call_rename("the launch", call_origin());
    KernelCall how = {NULL, config->gridDim, config->blockDim,
                      .shared_bytes = config->dynamicSmemBytes};
    for (unsigned i = 0; i < config->numAttrs; i++)
        TRY(kernel_call_set(&how, config->attrs[i].id, &config->attrs[i].val));
    return launch(func, how, args, config->stream);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are nvcc's
SIM_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                cudaStream_t stream) {
    LOCKED_CALL();
    if (chevrons.depth == MAX_NESTED_LAUNCHES) return refuse_unsupported("nested this deeply");
    chevrons.pushed[chevrons.depth++] =
        (Configuration){grid, block, shared_bytes, stream, call_origin()};
    call_rename("a launch", call_origin());
    return 0;
}

SIM_EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                                  cudaStream_t *stream) {
    LOCKED_CALL();
    if (!chevrons.depth) {
        call_rename("a kernel", call_origin());
        return refuse((Mistake){cudaErrorMissingConfiguration, .kind = FINDING_BAD_LAUNCH},
                      "is called like an ordinary function, without <<<blocks, threads>>>");
    }
    const Configuration *how = &chevrons.pushed[--chevrons.depth];
    call_rename("a launch", how->origin);
    chevrons.just_popped = true;
    *grid = how->grid;
    *block = how->block;
    *shared_bytes = how->shared_bytes;
    *stream = how->stream;
    return cudaSuccess;
}

// CUDA 13 launches by a handle, for which the stub's address serves.
SIM_EXPORT cudaError_t __cudaGetKernel(const void **kernel, const void *host_stub) {
    *kernel = host_stub;
    return cudaSuccess;
}

SIM_EXPORT cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args,
                                          size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, args, shared_bytes, stream);
}

SIM_EXPORT cudaError_t __cudaLaunchKernel_ptsz(const void *kernel, dim3 grid, dim3 block,
                                               void **args, size_t shared_bytes,
                                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, args, shared_bytes,
                            stream ? stream : cudaStreamPerThread);
}
// NOLINTEND(bugprone-reserved-identifier)
