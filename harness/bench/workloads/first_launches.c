// Linked into a program with --wrap, this times its launches, and leaves out those of a kernel that
// has had its share. It adds a line to the file $TIMES for each: CPU seconds, and seconds on the
// wall.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_KERNELS = 256 };
static const double SECONDS_EACH = 0.25;

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double *seconds_of(const void *kernel) {
    static const void *kernels[MOST_KERNELS];
    static double seconds[MOST_KERNELS];
    size_t i = 0;
    while (i < MOST_KERNELS - 1 && kernels[i] && kernels[i] != kernel) i++;
    kernels[i] = kernel;
    return &seconds[i];
}

typedef cudaError_t Launcher(const void *kernel, dim3 grid, dim3 block, void **args, size_t bytes,
                             cudaStream_t stream);

static cudaError_t timed(Launcher *launch, const void *kernel, dim3 grid, dim3 block, void **args,
                         size_t bytes, cudaStream_t stream) {
    static FILE *times;
    const char *path = getenv("TIMES"), *most_blocks = getenv("MOST_BLOCKS");
    if (!times && (!path || !(times = fopen(path, "w")))) abort();
    if (*seconds_of(kernel) > SECONDS_EACH) return cudaSuccess;
    unsigned most = most_blocks ? (unsigned)strtoul(most_blocks, NULL, 10) : 0;
    if (most && grid.x > most) grid.x = most;
    double cpu = now(CLOCK_PROCESS_CPUTIME_ID), wall = now(CLOCK_MONOTONIC);
    cudaError_t outcome = launch(kernel, grid, block, args, bytes, stream);
    cpu = now(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    wall = now(CLOCK_MONOTONIC) - wall;
    *seconds_of(kernel) += cpu;
    if (outcome == cudaSuccess) fprintf(times, "%.9f %.9f\n", cpu, wall);
    return outcome;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's and nvcc's
#define WRAP(name, real)                                                                           \
    Launcher __wrap_##name, __real_##real;                                                         \
    cudaError_t __wrap_##name(const void *kernel, dim3 grid, dim3 block, void **args,              \
                              size_t bytes, cudaStream_t stream) {                                 \
        return timed(__real_##real, kernel, grid, block, args, bytes, stream);                     \
    }
WRAP(cudaLaunchKernel, cudaLaunchKernel)
WRAP(__cudaLaunchKernel, cudaLaunchKernel)
WRAP(cudaLaunchCooperativeKernel, cudaLaunchCooperativeKernel)
// NOLINTEND(bugprone-reserved-identifier)
