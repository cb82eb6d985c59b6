// Graphs, memory in a stream's order, cooperative launches, and what seems finished and is not.
#define CCCL_IGNORE_DEPRECATED_CPP_DIALECT
#include <cooperative_groups.h>
#include <fcntl.h>
#include <unistd.h>

#include "../scenarios.h"

#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA NULL,
#else
#define NO_EDGE_DATA
#endif

enum { N = 64, BYTES = N * sizeof(int), LARGE = 1 << 20 };

__global__ void fill(int *x, int value) {
    x[threadIdx.x] = value;
}

static int *x;
static cudaStream_t a, b;
static cudaEvent_t event;
static cudaGraph_t graph;
static cudaGraphExec_t exec;

static void set_up(unsigned flags = cudaStreamDefault) {
    cudaMalloc(&x, LARGE);
    cudaStreamCreateWithFlags(&a, flags);
    cudaStreamCreateWithFlags(&b, flags);
    cudaEventCreate(&event);
    atexit([] { cudaFree(x); });
}

static void begin() {
    set_up();
    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
}

static void end() {
    if (cudaStreamEndCapture(a, &graph) == cudaSuccess) cudaGraphInstantiate(&exec, graph, 0);
}

static void order(cudaStream_t first, cudaStream_t second) {
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
}

SCENARIO(kernel_whose_buffer_was_freed) {
    begin();
    fill<<<1, N, 0, a>>>(x, 1);
    end();
    cudaFree(x);
    cudaMalloc(&x, BYTES);
    cudaGraphLaunch(exec, a); // expect: use-after-free "A graph keeps the addresses"
    cudaDeviceSynchronize();
}

SCENARIO(memset_whose_buffer_was_freed) {
    begin();
    cudaMemsetAsync(x, 0, BYTES, a);
    end();
    cudaFree(x);
    cudaMalloc(&x, BYTES);
    cudaGraphLaunch(exec, a); // expect: use-after-free "A graph keeps the addresses"
}

static void upload_from(size_t bytes, bool frees) {
    void *host = calloc(bytes, 1);
    begin();
    cudaMemcpyAsync(x, host, bytes, cudaMemcpyHostToDevice, a);
    end();
    if (frees) free(host);
}

SCENARIO(copy_whose_small_host_buffer_was_freed) {
    upload_from(400, true);
    cudaGraphLaunch(exec, a); // expect: use-after-free "host buffer"
}

SCENARIO(copy_whose_large_host_buffer_was_freed) {
    upload_from(40000, true);
    cudaGraphLaunch(exec, a); // expect: use-after-free "host buffer"
}

SCENARIO(ok_copy_whose_host_buffer_is_kept) {
    upload_from(400, false);
    CHECK(cudaGraphLaunch(exec, a) == cudaSuccess);
}

SCENARIO(loop_of_a_graph_that_never_ends) {
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    cudaGraphNode_t node;
    cudaGraphCreate(&graph, 0);
    cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
    loop.conditional.type = cudaGraphCondTypeWhile, loop.conditional.size = 1;
    cudaGraphAddNode(&node, graph, NULL, NO_EDGE_DATA 0, &loop); // expect: timeout "cudaGraphSetConditional"
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphLaunch(exec, 0);
}

SCENARIO(wait_during_capture) {
    begin();
    fill<<<1, N, 0, a>>>(x, 1);
    cudaStreamSynchronize(a); // expect: api-error "only recorded"
    fill<<<1, N, 0, a>>>(x, 2);
    end();
}

SCENARIO(launch_forgets_the_captured_stream) {
    set_up(cudaStreamNonBlocking);
    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
    fill<<<1, N>>>(x, 1); // expect: api-error "empty graph"
    end();
}

SCENARIO(branch_never_joined) {
    begin();
    order(a, b);
    fill<<<1, N, 0, b>>>(x, 1); // expect: api-error "does not wait for"
    end();
}

SCENARIO(branches_write_the_same_bytes) {
    begin();
    order(a, b);
    fill<<<1, N, 0, a>>>(x, 1);
    fill<<<1, N, 0, b>>>(x, 2); // expect: unsynchronized "No edge"
    order(b, a);
    end();
    cudaGraphLaunch(exec, a);
}

SCENARIO(ok_branches_replayed_many_times) {
    begin();
    fill<<<1, 2 * N, 0, a>>>(x, 0);
    order(a, b);
    fill<<<1, N, 0, a>>>(x, 1);
    fill<<<1, N, 0, b>>>(x + N, 2);
    order(b, a);
    end();
    for (int i = 0; i < 600; i++) cudaGraphLaunch(exec, i % 2 ? a : b);
    int found[2];
    cudaMemcpy(found, x + N - 1, sizeof found, cudaMemcpyDeviceToHost);
    CHECK(found[0] == 1 && found[1] == 2);
}

SCENARIO(result_read_before_the_graph_ends) {
    int *pinned;
    cudaMallocHost(&pinned, BYTES);
    begin();
    fill<<<1, N, 0, a>>>(x, 1);
    cudaMemcpyAsync(pinned, x, BYTES, cudaMemcpyDeviceToHost, a);
    end();
    cudaGraphLaunch(exec, a);
    printf("%d\n", pinned[0]); // expect: unsynchronized
}

__global__ void all_wait(int *x) {
    x[blockIdx.x] = 1;
    cooperative_groups::this_grid().sync(); // expect: bad-launch "cudaLaunchCooperativeKernel"
}

SCENARIO(grid_sync_in_a_plain_launch) {
    set_up();
    all_wait<<<2, 1>>>(x);
    cudaDeviceSynchronize();
}

__global__ void read_the_neighbour(int *x) {
    x[blockIdx.x * N + threadIdx.x] = blockIdx.x;
    cooperative_groups::this_grid().sync();
    x[(gridDim.x + blockIdx.x) * N + threadIdx.x] = x[(blockIdx.x + 1) % gridDim.x * N + N - 1 - threadIdx.x];
}

SCENARIO(ok_grid_sync_on_a_full_device) {
    set_up();
    int each, multiprocessors, first;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, read_the_neighbour, N, 0);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    void *arguments[] = {&x};
    for (int i = 0; i < 2; i++) cudaLaunchCooperativeKernel((void *)read_the_neighbour, each * multiprocessors, N, arguments);
    cudaMemcpy(&first, x + each * multiprocessors * N, sizeof first, cudaMemcpyDeviceToHost);
    CHECK(first == 1);
}

SCENARIO(pool_memory_in_another_stream) {
    int *p;
    set_up();
    cudaMallocAsync(&p, BYTES, a);
    fill<<<1, N, 0, b>>>(p, 1); // expect: unsynchronized "only between its allocation"
}

SCENARIO(pool_memory_freed_without_waiting) {
    int *p;
    set_up();
    cudaMallocAsync(&p, BYTES, a);
    fill<<<1, N, 0, a>>>(p, 1);
    cudaFree(p); // expect: unsynchronized "does not wait"
}

SCENARIO(ok_pool_memory_handed_over) {
    int *p;
    set_up();
    cudaMallocAsync(&p, BYTES, a);
    order(a, b);
    fill<<<1, N, 0, b>>>(p, 1);
    cudaFreeAsync(p, b);
}

SCENARIO(wait_before_the_record) {
    set_up();
    cudaStreamWaitEvent(b, event); // expect: unsynchronized "cudaEventRecord first"
    fill<<<1, N, 0, a>>>(x, 1);
    cudaEventRecord(event, a);
    fill<<<1, N, 0, b>>>(x, 2);
}

static char pageable[LARGE];

SCENARIO(upload_and_a_non_blocking_stream) {
    set_up(cudaStreamNonBlocking);
    cudaMemcpy(x, pageable, LARGE, cudaMemcpyHostToDevice); // expect: unsynchronized "may return before"
    fill<<<1, N, 0, a>>>(x, 1);
}

SCENARIO(ok_upload_long_before_its_use) {
    set_up(cudaStreamNonBlocking);
    cudaMemcpy(x, pageable, BYTES, cudaMemcpyHostToDevice);
    fill<<<1, N, 0, a>>>(x + N, 1);
    cudaStreamSynchronize(a);
    fill<<<1, N, 0, a>>>(x, 1);
}

SCENARIO(ok_upload_and_a_blocking_stream) {
    set_up();
    cudaMemcpy(x, pageable, LARGE, cudaMemcpyHostToDevice);
    fill<<<1, N, 0, a>>>(x, 1);
}

SCENARIO(async_copy_of_pageable_memory) {
    set_up();
    cudaMemcpyAsync(x, pageable, LARGE, cudaMemcpyHostToDevice, a); // expect: pageable-async
}

SCENARIO(rows_copied_as_one_block) {
    set_up();
    int *rows[8];
    for (int *&row : rows) row = (int *)calloc(32, sizeof(int));
    cudaMemcpy(x, rows[0], 8 * 32 * sizeof(int), cudaMemcpyHostToDevice); // expect: api-error "one by one"
}

SCENARIO(array_given_to_a_plain_copy) {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, 8, 8);
    cudaMemcpy(array, pageable, 256, cudaMemcpyHostToDevice); // expect: api-error "cudaMemcpy2DToArray"
}

SCENARIO(ok_file_read_into_the_idle_half) {
    char *pinned;
    set_up();
    cudaMallocHost(&pinned, 2 * BYTES);
    cudaMemcpyAsync(x, pinned, BYTES, cudaMemcpyHostToDevice, a);
    CHECK(pread(open("/dev/zero", O_RDONLY), pinned + BYTES, BYTES, 0) == BYTES);
    cudaFreeHost(pinned);
}

SCENARIO(file_read_into_the_busy_half) {
    char *pinned;
    set_up();
    cudaMallocHost(&pinned, 2 * BYTES);
    cudaMemcpyAsync(x, pinned, BYTES, cudaMemcpyHostToDevice, a);
    CHECK(pread(open("/dev/zero", O_RDONLY), pinned, BYTES, 0) == BYTES); // expect: unsynchronized
}

__global__ void greet() {
    printf("hello\n");
}

SCENARIO(limit_set_too_late) {
    greet<<<1, 1>>>();
    cudaDeviceSynchronize();
    cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 * LARGE); // expect: api-error "before the first kernel"
}

__global__ void store(int *p) {
    *p = 1; // expect: misaligned
}

SCENARIO(reset_after_a_fault) {
    set_up();
    store<<<1, 1>>>((int *)((char *)x + 1));
    CHECK(cudaDeviceReset() == cudaSuccess);
    CHECK(cudaMalloc(&x, BYTES) == cudaErrorDevicesUnavailable);
}

__global__ void triple(float *values) {
    values[threadIdx.x] *= 3;
}

SCENARIO(memset_given_a_float) {
    set_up();
    cudaMemset(x, 1.0f, BYTES); // expect: api-error "each float becomes 2.37e-38"
    triple<<<1, N>>>((float *)x);
}

__constant__ int weights[2] = {1, 2};

__global__ void weigh(int *x) {
    *x = weights[1];
}

SCENARIO(constant_written_by_the_host) {
    set_up();
    memcpy(weights, "abcdefg", sizeof weights);
    weigh<<<1, 1>>>(x); // expect: host-write "`weights`"
}

SCENARIO(ok_constant_with_its_first_value) {
    set_up();
    weigh<<<1, 1>>>(x);
}
