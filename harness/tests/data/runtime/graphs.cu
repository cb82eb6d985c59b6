// What graphs, captures, pools and cooperative launches answer. graphs.txt is an H100's output.
#define CCCL_IGNORE_DEPRECATED_CPP_DIALECT
#include <cooperative_groups.h>

#include "show.h"

#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA NULL,
#else
#define NO_EDGE_DATA
#endif

__global__ void add(int *x, int amount) { x[threadIdx.x] += amount; }
__global__ void multiply(int *x, int factor) { x[threadIdx.x] *= factor; }
__global__ void copy(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void rotate(int *x) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int i = grid.thread_rank(), n = grid.size();
    x[i] = i;
    for (int round = 0; round < 3; round++) {
        grid.sync();
        int next = x[(i + 100) % n];
        grid.sync();
        x[i] = next;
    }
}
__global__ void is_cooperative(int *x) { *x = cooperative_groups::this_grid().is_valid(); }

static const cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;
static int *x, *y, *pinned, pageable[32];
static cudaStream_t a, b;
static cudaEvent_t fork_event, join_event;
static cudaGraph_t graph;
static cudaGraphExec_t exec;

static int first_of(const int *device) {
    int value = -1;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, device, sizeof value, DOWN);
    return value;
}

static void clear() {
    cudaMemset(x, 0, 128), cudaMemset(y, 0, 128), cudaDeviceSynchronize();
}

static int status_of(cudaStream_t stream) {
    cudaStreamCaptureStatus status;
    return cudaStreamIsCapturing(stream, &status) ? -1 : status;
}

static void describe(cudaGraph_t which) {
    size_t nodes = 0, roots = 0, edges = 0;
    cudaGraphNode_t all[16];
    cudaGraphGetNodes(which, NULL, &nodes);
    cudaGraphGetRootNodes(which, NULL, &roots);
    cudaGraphGetEdges(which, NULL, NULL, NO_EDGE_DATA & edges);
    printf("%zu nodes, %zu roots, %zu edges; types", nodes, roots, edges);
    if (nodes) cudaGraphGetNodes(which, all, &nodes);
    for (size_t i = 0; i < nodes; i++) {
        cudaGraphNodeType type;
        cudaGraphNodeGetType(all[i], &type);
        printf(" %d", type);
    }
    puts("");
}

static void triple(void *value) { *(int *)value *= 3; }

static void captured() {
    clear();
    SHOW(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    cudaMemcpyAsync(x, pinned, 128, UP, a);
    cudaEventRecord(fork_event, a);
    cudaStreamWaitEvent(b, fork_event);
    VALUE(status_of(b));
    add<<<1, 32, 0, a>>>(x, 2);
    cudaMemsetAsync(y, 1, 128, b);
    cudaEventRecord(join_event, b);
    cudaStreamWaitEvent(a, join_event);
    cudaMemcpyAsync(pinned, x, 128, DOWN, a);
    cudaLaunchHostFunc(a, triple, pinned);
    SHOW(cudaStreamEndCapture(a, &graph));
    VALUE(status_of(b));
    describe(graph);
    VALUE(first_of(x));
    SHOW(cudaEventSynchronize(join_event));
    SHOW(cudaEventQuery(join_event));
    SHOW(cudaStreamWaitEvent(b, join_event));
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    SHOW(cudaGraphDestroy(graph));
    for (int i = 0; i < 32; i++) pinned[i] = 1;
    for (int i = 0; i < 3; i++) cudaGraphLaunch(exec, i == 1 ? b : a);
    SHOW(cudaGraphExecDestroy(exec));
    VALUE(first_of(y));
    VALUE(pinned[0]);
}

// Makes one call in the middle of a capture.
#define DURING(mode, ...) \
    do { \
        cudaStreamBeginCapture(a, cudaStreamCaptureMode##mode); \
        add<<<1, 32, 0, a>>>(x, 1); \
        cudaEventRecord(fork_event, a); \
        show(#mode ": " #__VA_ARGS__, __VA_ARGS__); \
        printf("  status %d", status_of(a)); \
        add<<<1, 32, 0, a>>>(x, 1); \
        printf(", launch %s", cudaGetErrorName(cudaGetLastError())); \
        cudaError_t ended = cudaStreamEndCapture(a, &graph); \
        printf(", end %s, graph %d\n", cudaGetErrorName(ended), graph != NULL); \
        if (!ended) describe(graph), cudaGraphDestroy(graph); \
        cudaGetLastError(), cudaDeviceSynchronize(); \
    } while (0)

static cudaError_t launch_in(cudaStream_t stream) {
    add<<<1, 32, 0, stream>>>(y, 1);
    return cudaPeekAtLastError();
}

static cudaError_t fork_without_joining() {
    cudaStreamWaitEvent(b, fork_event);
    return launch_in(b);
}

static cudaError_t oversized_launch() {
    add<<<1, 2048, 0, a>>>(y, 1);
    return cudaPeekAtLastError() ? cudaErrorInvalidValue : cudaSuccess;
}

static void callback(cudaStream_t, cudaError_t, void *) {}

static void during_capture() {
    void *p = NULL;
    float ms;
    cudaStreamCaptureStatus status;
    cudaEvent_t outside;
    cudaEventCreate(&outside), cudaEventRecord(outside, b), cudaDeviceSynchronize();
    SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(a, &graph));
    DURING(Global, cudaStreamSynchronize(a));
    DURING(Relaxed, cudaStreamSynchronize(a));
    DURING(Global, cudaStreamQuery(a));
    DURING(Global, cudaStreamSynchronize(b));
    DURING(Relaxed, cudaStreamSynchronize(b));
    DURING(Global, cudaStreamQuery(b));
    DURING(Global, cudaStreamSynchronize(0));
    DURING(Global, cudaDeviceSynchronize());
    DURING(Relaxed, cudaDeviceSynchronize());
    DURING(Global, cudaEventSynchronize(fork_event));
    DURING(Global, cudaEventQuery(fork_event));
    DURING(Global, cudaEventSynchronize(outside));
    DURING(Global, cudaEventQuery(outside));
    DURING(Global, cudaEventElapsedTime(&ms, outside, fork_event));
    DURING(Global, cudaStreamWaitEvent(a, outside));
    DURING(Global, cudaStreamWaitEvent(a, outside, cudaEventWaitExternal));
    DURING(Global, cudaEventRecordWithFlags(join_event, a, cudaEventRecordExternal));
    DURING(Global, cudaMalloc(&p, 4));
    DURING(ThreadLocal, cudaMallocHost(&p, 4));
    DURING(Relaxed, cudaMalloc(&p, 4));
    DURING(Global, cudaFree(p));
    DURING(Relaxed, cudaFree(p));
    DURING(Global, cudaMemcpy(pageable, y, 4, DOWN));
    DURING(Global, cudaMemset(y, 0, 4));
    DURING(Global, cudaMemcpyAsync(pageable, x, 4, DOWN, a));
    DURING(Global, cudaMemcpyAsync(x, pageable, 4, UP, a));
    DURING(Global, cudaMemcpyAsync(x, pageable, 0, UP, a));
    DURING(Global, cudaMemsetAsync(x, 0, 1 << 30, a));
    DURING(Global, cudaStreamIsCapturing(0, &status));
    DURING(Global, cudaStreamAddCallback(a, callback, NULL, 0));
    DURING(Global, launch_in(0));
    DURING(Global, launch_in(b));
    DURING(Global, fork_without_joining());
    DURING(Global, cudaStreamWaitEvent(b, fork_event));
    cudaStream_t blocking = a;
    cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
    DURING(Global, launch_in(0));
    DURING(Global, cudaMemcpy(pageable, y, 4, DOWN));
    DURING(Global, cudaDeviceSynchronize());
    DURING(Global, (oversized_launch(), cudaGetLastError(), cudaSuccess));
    cudaStreamDestroy(a), cudaEventDestroy(outside);
    a = blocking;
}

static cudaGraph_t chain(void (*kernel)(int *, int), int amount, int length) {
    cudaGraph_t made;
    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < length; i++) kernel<<<1, 32, 0, a>>>(x, amount);
    cudaStreamEndCapture(a, &made);
    return made;
}

static void update_to(cudaGraph_t next) {
    cudaGraphExecUpdateResultInfo info = {};
    SHOW(cudaGraphExecUpdate(exec, next, &info));
    cudaGraphLaunch(exec, a);
    printf("result %d, x %d\n", info.result, first_of(x));
    cudaGraphDestroy(next);
}

static void updated() {
    clear();
    cudaGraphInstantiate(&exec, graph = chain(add, 1, 2), 0);
    update_to(chain(add, 5, 2));
    update_to(chain(multiply, 3, 2));
    update_to(chain(add, 1, 3));
    cudaGraph_t other;
    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(x, 0, 4, a);
    add<<<1, 32, 0, a>>>(x, 1);
    cudaStreamEndCapture(a, &other);
    update_to(other);
    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
    SHOW(cudaGraphLaunch(exec, a));
    SHOW(cudaStreamEndCapture(a, &other));
    if (other) describe(other), cudaGraphDestroy(other);
    cudaGraphExecDestroy(exec), cudaGraphDestroy(graph);
}

static void built() {
    clear();
    cudaGraphNode_t fill, kernel, child, back, empty, host, found;
    int amount = 7;
    void *arguments[] = {&x, &amount};
    cudaKernelNodeParams launch = {(void *)add, dim3(1), dim3(32), 0, arguments, NULL};
    cudaMemsetParams set = {x, 0, 1000, 4, 32, 1};
    cudaHostNodeParams call = {triple, pinned};
    cudaGraph_t inner = chain(multiply, 2, 1), clone;
    SHOW(cudaGraphCreate(&graph, 1));
    SHOW(cudaGraphCreate(&graph, 0));
    SHOW(cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &set));
    set.elementSize = 3;
    SHOW(cudaGraphAddMemsetNode(&found, graph, NULL, 0, &set));
    SHOW(cudaGraphAddKernelNode(&kernel, graph, NULL, 1, &launch));
    SHOW(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
    SHOW(cudaGraphAddEmptyNode(&empty, inner, &fill, 1));
    SHOW(cudaGraphAddChildGraphNode(&child, graph, &kernel, 1, inner));
    SHOW(cudaGraphAddHostNode(&host, graph, NULL, 0, &call));
    SHOW(cudaGraphAddMemcpyNode1D(&back, graph, &child, 1, pinned, x, 128, DOWN));
    SHOW(cudaGraphAddDependencies(graph, &back, &host, NO_EDGE_DATA 1));
    SHOW(cudaGraphAddDependencies(graph, &back, &host, NO_EDGE_DATA 1));
    SHOW(cudaGraphRemoveDependencies(graph, &fill, &host, NO_EDGE_DATA 1));
    SHOW(cudaGraphAddDependencies(graph, &host, &fill, NO_EDGE_DATA 1));
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    SHOW(cudaGraphRemoveDependencies(graph, &host, &fill, NO_EDGE_DATA 1));
    SHOW(cudaGraphKernelNodeSetParams(fill, &launch));
    describe(graph);
    amount = 8; // the node has its own copy
    cudaKernelNodeParams kept;
    SHOW(cudaGraphKernelNodeGetParams(kernel, &kept));
    VALUE(*(int *)kept.kernelParams[1]);
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    SHOW(cudaGraphKernelNodeSetParams(kernel, &launch));
    cudaGraphLaunch(exec, a), cudaStreamSynchronize(a);
    VALUE(pinned[0]);
    SHOW(cudaGraphExecKernelNodeSetParams(exec, kernel, &launch));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, fill, &launch));
    cudaGraphLaunch(exec, a), cudaStreamSynchronize(a);
    VALUE(pinned[0]);
    SHOW(cudaGraphNodeSetEnabled(exec, kernel, 0));
    SHOW(cudaGraphNodeSetEnabled(exec, host, 0));
    cudaGraphLaunch(exec, 0), cudaStreamSynchronize(0);
    VALUE(pinned[0]);
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphNodeFindInClone(&found, child, clone));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, found, &launch));
    SHOW(cudaGraphDestroyNode(found));
    describe(clone);
    SHOW(cudaGraphLaunch(NULL, a));
    cudaGraphDestroy(clone), cudaGraphDestroy(inner), cudaGraphDestroy(graph);
    cudaGraphExecDestroy(exec);
}

static void memory_nodes() {
    clear();
    int *scratch;
    cudaGraph_t clone;
    cudaGraphExec_t second;
    for (int frees = 1; frees >= 0; frees--) {
        cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
        SHOW(cudaMallocAsync(&scratch, 128, a));
        cudaMemsetAsync(scratch, 1, 128, a);
        copy<<<1, 32, 0, a>>>(y, scratch);
        if (frees) SHOW(cudaFreeAsync(scratch, a));
        SHOW(cudaStreamEndCapture(a, &graph));
        describe(graph);
        SHOW(cudaGraphClone(&clone, graph));
        SHOW(cudaGraphInstantiate(&exec, graph, 0));
        SHOW(cudaGraphInstantiate(&second, graph, 0));
        SHOW(cudaGraphLaunch(exec, a));
        SHOW(cudaGraphLaunch(exec, a));
        VALUE(first_of(y));
        if (!frees) SHOW(cudaFree(scratch));
        SHOW(cudaGraphLaunch(exec, a));
        if (!frees) SHOW(cudaFreeAsync(scratch, a));
        cudaDeviceSynchronize(), cudaGraphExecDestroy(exec);
        if (frees) cudaGraphDestroy(graph);
    }
    SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    SHOW(cudaGraphLaunch(exec, a));
    SHOW(cudaGraphLaunch(exec, a));
    VALUE(first_of(scratch));
    SHOW(cudaFree(scratch));
    cudaGraphExecDestroy(exec), cudaGraphDestroy(graph);
    DURING(Global, cudaFreeAsync(y, a));
}

static long long attribute(cudaMemPool_t pool, cudaMemPoolAttr which) {
    unsigned long long value = 0;
    cudaMemPoolGetAttribute(pool, which, &value);
    return value;
}

static void show_pool(cudaMemPool_t pool) {
    printf("used %lld (most %lld), reserved %lld MiB (most %lld)\n",
           attribute(pool, cudaMemPoolAttrUsedMemCurrent), attribute(pool, cudaMemPoolAttrUsedMemHigh),
           attribute(pool, cudaMemPoolAttrReservedMemCurrent) >> 20,
           attribute(pool, cudaMemPoolAttrReservedMemHigh) >> 20);
}

static void pools() {
    cudaMemPool_t usual, own, current;
    cudaMemPoolProps properties = {};
    void *p, *q;
    unsigned long long everything = ~0ULL, zero = 0;
    SHOW(cudaDeviceGetDefaultMemPool(&usual, 0));
    SHOW(cudaMemPoolDestroy(usual));
    SHOW(cudaMemPoolCreate(&own, &properties));
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    SHOW(cudaMemPoolCreate(&own, &properties));
    VALUE(attribute(own, cudaMemPoolAttrReleaseThreshold));
    VALUE(attribute(own, cudaMemPoolReuseAllowOpportunistic));
    SHOW(cudaMallocFromPoolAsync(&p, 1000, own, a));
    show_pool(own);
    cudaFreeAsync(p, a), cudaStreamSynchronize(a);
    show_pool(own);
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &everything));
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &zero));
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &everything));
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &zero));
    SHOW(cudaDeviceSetMemPool(0, own));
    cudaMallocAsync(&p, 40 << 20, a), cudaMallocAsync(&q, 4096, a);
    show_pool(own);
    cudaFreeAsync(p, a), cudaFreeAsync(q, a), cudaStreamSynchronize(a);
    show_pool(own);
    SHOW(cudaMemPoolTrimTo(own, 0));
    show_pool(own);
    SHOW(cudaMemPoolDestroy(own));
    cudaDeviceGetMemPool(&current, 0);
    VALUE(current == usual);
}

static void cooperative() {
    int *ring, each, multiprocessors;
    void *arguments[] = {&ring};
    cudaMalloc(&ring, 8 * 96 * sizeof(int));
    SHOW(cudaLaunchCooperativeKernel((void *)rotate, dim3(4, 2), 96, arguments));
    VALUE(first_of(ring));
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, is_cooperative, 1024, 0);
    SHOW(cudaLaunchCooperativeKernel((void *)is_cooperative, each * multiprocessors + 1, 1024, arguments));
    cudaLaunchCooperativeKernel((void *)is_cooperative, 1, 1, arguments);
    VALUE(first_of(ring));
    is_cooperative<<<1, 1, 0, a>>>(ring);
    VALUE(first_of(ring));
    cudaFree(ring);
}

int main() {
    setvbuf(stdout, NULL, _IOLBF, 0);
    cudaMalloc(&x, 128), cudaMalloc(&y, 128), cudaMallocHost(&pinned, 128);
    cudaStreamCreate(&a), cudaStreamCreate(&b);
    cudaEventCreate(&fork_event), cudaEventCreate(&join_event);
    captured(), updated(), built(), pools(), cooperative(), during_capture(), memory_nodes();
    cudaFree(x), cudaFree(y), cudaFreeHost(pinned);
}
