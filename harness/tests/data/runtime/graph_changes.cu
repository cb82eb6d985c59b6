// Graphs that are updated, nested, steered by a kernel, or own things. graph_changes.txt is an
// H100's output.
#include <atomic>
#include <initializer_list>
#include <unistd.h>

#include "show.h"

#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA NULL,
#else
#define NO_EDGE_DATA
#endif

__device__ int symbol[4];
__global__ void append(int *x, int digit) { *x = *x * 10 + digit; }
__global__ void choose(cudaGraphConditionalHandle handle, const int *from) { cudaGraphSetConditional(handle, *from); }
__global__ void count_down(cudaGraphConditionalHandle handle, int *left) { cudaGraphSetConditional(handle, --*left > 0); }

static const cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;
static int *x, *y, *pinned;
static cudaStream_t a, b;
static cudaGraph_t graph, other;
static cudaGraphExec_t exec;
static cudaGraphNode_t node, second, third;

static void set(int *device, int value) {
    cudaMemcpy(device, &value, sizeof value, UP), cudaDeviceSynchronize();
}

static void launch_and_show() {
    int values[2];
    set(x, 0);
    cudaError_t launched = cudaGraphLaunch(exec, a);
    cudaDeviceSynchronize();
    cudaMemcpy(values, x, 4, DOWN), cudaMemcpy(values + 1, y, 4, DOWN);
    printf("  %s: x %d, y %d\n", cudaGetErrorName(launched), values[0], values[1]);
}

static cudaGraph_t empty_graph() {
    cudaGraph_t made;
    cudaGraphCreate(&made, 0);
    return made;
}

static cudaGraphNode_t add(cudaGraph_t to, cudaGraphNode_t after, void *kernel, void *first, void *second) {
    void *arguments[] = {first, second};
    cudaKernelNodeParams launch = {kernel, dim3(1), dim3(1), 0, arguments, NULL};
    cudaGraphNode_t made = NULL;
    cudaGraphAddKernelNode(&made, to, &after, after != NULL, &launch);
    return made;
}

static cudaGraphNode_t add_digit(cudaGraph_t to, cudaGraphNode_t after, int digit, int *where = x) {
    return add(to, after, (void *)append, &where, &digit);
}

static void update_to(const char *name, cudaGraph_t next) {
    cudaGraphExecUpdateResultInfo info = {};
    show(name, cudaGraphExecUpdate(exec, next, &info));
    printf("  result %d, names a node %d\n", info.result, info.errorNode != NULL);
    launch_and_show();
    cudaGraphDestroy(next);
}

static void destroy_both() { cudaGraphExecDestroy(exec), cudaGraphDestroy(graph), cudaGetLastError(); }

#define CAPTURED(...) \
    (cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal), __VA_ARGS__, cudaStreamEndCapture(a, &other), other)
#define UPDATE_TO(...) update_to(#__VA_ARGS__, CAPTURED(__VA_ARGS__))

static void updates() {
    graph = empty_graph();
    node = add_digit(graph, NULL, 1), second = add_digit(graph, node, 2), add_digit(graph, second, 3);
    cudaGraphInstantiate(&exec, graph, 0);
    other = empty_graph();
    cudaGraphNode_t last = add_digit(other, NULL, 6), middle = add_digit(other, NULL, 5), first = add_digit(other, NULL, 4);
    cudaGraphAddDependencies(other, &first, &middle, NO_EDGE_DATA 1);
    cudaGraphAddDependencies(other, &middle, &last, NO_EDGE_DATA 1);
    update_to("a chain that was built backwards", other);
    SHOW(cudaGraphNodeSetEnabled(exec, second, 0));
    cudaGraphClone(&other, graph);
    update_to("while a node is disabled", other);
    destroy_both();

    graph = empty_graph();
    add_digit(graph, add_digit(graph, NULL, 1), 2), add_digit(graph, add_digit(graph, NULL, 3, y), 4, y);
    cudaGraphInstantiate(&exec, graph, 0);
    other = empty_graph();
    node = add_digit(other, NULL, 5), second = add_digit(other, NULL, 7, y);
    add_digit(other, node, 6), add_digit(other, second, 8, y);
    update_to("two chains, built in turns", other);
    destroy_both();

    pinned[0] = 7, pinned[1] = 8;
    cudaGraphInstantiate(&exec, graph = CAPTURED(cudaMemcpyAsync(x, pinned, 4, UP, a)), 0);
    UPDATE_TO(cudaMemcpyAsync(x, pinned + 1, 8, UP, a));
    UPDATE_TO(cudaMemcpyAsync(x, y, 4, cudaMemcpyDeviceToDevice, a));
    UPDATE_TO(cudaMemcpyAsync(pinned + 2, y, 4, DOWN, a));
    size_t one = 1;
    cudaGraphGetNodes(graph, &node, &one);
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, node, x, y, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, node, x, pinned, 0, UP));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, node, x, pinned, 4, UP));
    launch_and_show();
    destroy_both();
    cudaGraphInstantiate(&exec, graph = CAPTURED(cudaMemsetAsync(x, 1, 1, a)), 0);
    UPDATE_TO(cudaMemsetAsync(x, 2, 2, a));
    destroy_both();
}

static void nesting() {
    cudaGraph_t inner = empty_graph(), embedded, clone, clone_of_clone;
    add_digit(inner, NULL, 1);
    graph = empty_graph();
    cudaGraphAddChildGraphNode(&node, graph, NULL, 0, inner);
    add_digit(graph, node, 9);
    SHOW(cudaGraphChildGraphNodeGetGraph(node, &embedded));
    size_t one = 1;
    cudaGraphGetNodes(embedded, &second, &one);
    third = add_digit(embedded, second, 2);
    cudaGraphInstantiate(&exec, graph, 0);
    launch_and_show();
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, node, inner));
    launch_and_show();
    other = empty_graph();
    add_digit(other, add_digit(other, NULL, 3), 4);
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, node, other));
    launch_and_show();
    int digit = 5;
    void *arguments[] = {&x, &digit};
    cudaKernelNodeParams launch = {(void *)append, dim3(1), dim3(1), 0, arguments, NULL};
    SHOW(cudaGraphExecKernelNodeSetParams(exec, third, &launch));
    launch_and_show();
    cudaGraphClone(&clone, graph), cudaGraphClone(&clone_of_clone, clone);
    SHOW(cudaGraphNodeFindInClone(&second, node, clone_of_clone));
    cudaGraphNode_t twice[] = {node, node};
    SHOW(cudaGraphAddEmptyNode(&second, graph, twice, 2));
    SHOW(cudaGraphAddMemcpyNode1D(&second, graph, NULL, 0, x, y, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&second, graph, NULL, 0, symbol, x, 8, 12, cudaMemcpyDeviceToDevice));
    cudaLaunchAttributeValue value = {};
    cudaGraphNode_t kernels[] = {add_digit(other, NULL, 1), add_digit(other, NULL, 1)};
    value.priority = -1;
    SHOW(cudaGraphKernelNodeSetAttribute(kernels[0], cudaLaunchAttributePriority, &value));
    SHOW(cudaGraphKernelNodeCopyAttributes(kernels[1], kernels[0]));
    for (cudaGraphNode_t kernel : kernels) {
        cudaGraphKernelNodeGetAttribute(kernel, cudaLaunchAttributePriority, &value);
        VALUE(value.priority);
    }
    cudaGraphDestroy(clone_of_clone), cudaGraphDestroy(clone), cudaGraphDestroy(other), cudaGraphDestroy(inner);
    destroy_both();
    SHOW(cudaGraphInstantiate(&exec, graph = empty_graph(), 0));
    launch_and_show();
    destroy_both();
}

static void events() {
    cudaEvent_t before, after;
    cudaGraphExec_t waiter;
    float ms = -1;
    cudaEventCreate(&before), cudaEventCreate(&after);
    graph = empty_graph(), other = empty_graph();
    cudaGraphAddEventRecordNode(&node, graph, NULL, 0, before);
    second = add_digit(graph, node, 1);
    cudaGraphAddEventRecordNode(&third, graph, &second, 1, after);
    cudaGraphAddEventWaitNode(&node, other, NULL, 0, after);
    add_digit(other, node, 2);
    cudaGraphInstantiate(&exec, graph, 0), cudaGraphInstantiate(&waiter, other, 0);
    set(x, 0);
    SHOW(cudaEventElapsedTime(&ms, before, after));
    cudaGraphLaunch(exec, a), cudaGraphLaunch(waiter, b);
    cudaMemcpyAsync(pinned, x, 4, DOWN, b), cudaStreamSynchronize(b);
    VALUE(pinned[0]);
    SHOW(cudaEventElapsedTime(&ms, before, after));
    VALUE(ms > 0);
    SHOW(cudaGraphExecEventRecordNodeSetEvent(exec, third, before));
    cudaGraphExecDestroy(waiter), cudaGraphDestroy(other), destroy_both();
    cudaEventDestroy(before), cudaEventDestroy(after);
}

static void show_footprint() {
    unsigned long long figures[4];
    cudaDeviceSynchronize();
    for (int i = 0; i < 4; i++) cudaDeviceGetGraphMemAttribute(0, (cudaGraphMemAttributeType)i, figures + i);
    printf("used %llu (most %llu), reserved %llu (most %llu)\n", figures[0], figures[1], figures[2], figures[3]);
}

static void owned_memory() {
    cudaMemAllocNodeParams wanted = {};
    wanted.poolProps.allocType = cudaMemAllocationTypePinned;
    wanted.poolProps.location.type = cudaMemLocationTypeDevice;
    wanted.bytesize = 4;
    graph = empty_graph(), other = empty_graph();
    SHOW(cudaGraphAddMemAllocNode(&node, graph, NULL, 0, &wanted));
    cudaGraphAddMemcpyNode1D(&second, graph, &node, 1, wanted.dptr, y, 4, cudaMemcpyDeviceToDevice);
    SHOW(cudaGraphRemoveDependencies(graph, &node, &second, NO_EDGE_DATA 1));
    cudaGraphAddEmptyNode(&third, graph, NULL, 0);
    SHOW(cudaGraphDestroyNode(third));
    cudaGraphAddMemcpyNode1D(&second, other, NULL, 0, x, wanted.dptr, 4, cudaMemcpyDeviceToDevice);
    SHOW(cudaGraphAddMemFreeNode(&third, other, &second, 1, wanted.dptr));
    SHOW(cudaGraphAddMemFreeNode(&node, other, &third, 1, wanted.dptr));
    cudaGraphExec_t maker;
    cudaGraphInstantiate(&maker, graph, 0), cudaGraphInstantiate(&exec, other, 0);
    for (int round = 1; round <= 2; round++) set(y, round), cudaGraphLaunch(maker, a), launch_and_show();
    show_footprint();
    cudaDeviceGraphMemTrim(0), show_footprint();
    cudaGraphLaunch(maker, a), cudaDeviceGraphMemTrim(0), show_footprint();
    cudaFree(wanted.dptr), show_footprint();
    cudaDeviceGraphMemTrim(0), show_footprint();
    cudaGraphExecDestroy(maker), cudaGraphDestroy(other), destroy_both();
}

static void pools() {
    cudaMemPool_t pool;
    cudaMemPoolProps properties = {};
    cudaPointerAttributes kind;
    unsigned long long used = 1;
    void *p, *q;
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.maxSize = 64 << 20;
    SHOW(cudaMemPoolCreate(&pool, &properties));
    SHOW(cudaMallocAsync(&p, 48 << 20, pool, a));
    SHOW(cudaMallocAsync(&q, 48 << 20, pool, a));
    cudaPointerGetAttributes(&kind, p);
    VALUE(kind.type);
    cudaStreamSynchronize(a);
    SHOW(cudaFree(p));
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    VALUE(used);
    cudaDeviceSynchronize();
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    VALUE(used);
    SHOW(cudaMallocAsync(&p, 4096, pool, a));
    SHOW(cudaFree(p));
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    VALUE(used);
    cudaStreamSynchronize(a);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    VALUE(used);
    SHOW(cudaMallocAsync(&p, 8192, pool, a));
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    VALUE(used);
    SHOW(cudaFreeAsync(p, a));
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    VALUE(used);
    SHOW(cudaMallocAsync(&p, 4, pool, a));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW(cudaMemsetAsync(p, 0, 4, a));
    SHOW(cudaFreeAsync(p, a));
    cudaMalloc(&p, 4);
    SHOW(cudaFreeAsync(p, a));
    cudaStreamSynchronize(a);
}

static std::atomic<int> destroyed;
static int destroyed_soon() {
    cudaDeviceSynchronize(), usleep(20000);
    return destroyed;
}

static void user_objects() {
    cudaUserObject_t object;
    cudaHostFn_t destroy = [](void *) { destroyed++; };
    SHOW(cudaUserObjectCreate(&object, x, destroy, 1, 0));
    SHOW(cudaUserObjectCreate(&object, x, destroy, 0, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectCreate(&object, x, destroy, 2, cudaUserObjectNoDestructorSync));
    add_digit(graph = empty_graph(), NULL, 1);
    SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    SHOW(cudaGraphRetainUserObject(graph, object, 2));
    SHOW(cudaGraphReleaseUserObject(graph, object, 1));
    SHOW(cudaUserObjectRetain(object));
    SHOW(cudaUserObjectRelease(object, 2));
    cudaGraphClone(&other, graph), cudaGraphDestroy(graph);
    cudaGraphInstantiate(&exec, other, 0), cudaGraphDestroy(other);
    launch_and_show();
    VALUE(destroyed_soon());
    cudaGraphExecDestroy(exec);
    VALUE(destroyed_soon());
}

static cudaGraph_t *add_conditional(cudaGraph_t to, cudaGraphNode_t after, cudaGraphConditionalHandle handle, int type,
                                    unsigned bodies) {
    cudaGraphNodeParams wanted = {cudaGraphNodeTypeConditional};
    wanted.conditional = {handle, (cudaGraphConditionalNodeType)type, bodies};
    show("a conditional node", cudaGraphAddNode(&node, to, &after, NO_EDGE_DATA after != NULL, &wanted));
    return wanted.conditional.phGraph_out;
}

static void conditions() {
    enum { IF, WHILE, SWITCH };
    cudaGraphConditionalHandle handle, inner;
    for (int type : {IF, SWITCH}) {
        SHOW(cudaGraphConditionalHandleCreate(&handle, graph = empty_graph()));
        cudaGraph_t *bodies = add_conditional(graph, add(graph, NULL, (void *)choose, &handle, &y), handle, type, 2);
        add_digit(bodies[0], NULL, 1), add_digit(bodies[1], NULL, 2), add_digit(graph, node, 9);
        SHOW(cudaGraphInstantiate(&exec, graph, 0));
        for (int value = 0; value < 3; value++) set(y, value), launch_and_show();
        destroy_both();
    }
    cudaGraphConditionalHandleCreate(&handle, graph = empty_graph(), 1, cudaGraphCondAssignDefault);
    add_conditional(graph, NULL, handle, WHILE, 2);
    cudaGraph_t body = *add_conditional(graph, NULL, handle, WHILE, 1);
    add_conditional(graph, NULL, handle, IF, 1);
    SHOW(cudaStreamBeginCaptureToGraph(a, body, NULL, NULL, 0, cudaStreamCaptureModeRelaxed));
    append<<<1, 1, 0, a>>>(x, 3);
    count_down<<<1, 1, 0, a>>>(handle, y);
    SHOW(cudaStreamEndCapture(a, NULL));
    SHOW(cudaGraphClone(&other, graph));
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    for (int rounds : {4, 2}) set(y, rounds), launch_and_show();
    cudaGraphExec_t again;
    SHOW(cudaGraphInstantiate(&again, graph, 0));
    SHOW(cudaGraphDestroy(graph));
    set(y, 3), launch_and_show();
    cudaGraphExecDestroy(exec);

    cudaGraphConditionalHandleCreate(&handle, graph = empty_graph(), 1, cudaGraphCondAssignDefault);
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    body = *add_conditional(graph, NULL, handle, WHILE, 1);
    SHOW(cudaGraphConditionalHandleCreate(&inner, body));
    second = add(body, add(body, NULL, (void *)count_down, &handle, &y), (void *)choose, &inner, &y);
    add_digit(*add_conditional(body, second, inner, IF, 1), NULL, 7);
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    set(y, 3), launch_and_show();
    destroy_both();
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    cudaMalloc(&x, 128), cudaMalloc(&y, 128), cudaMallocHost(&pinned, 128);
    cudaStreamCreate(&a), cudaStreamCreate(&b);
    set(y, 0);
    void (*parts[])() = {updates, nesting, events, owned_memory, pools, user_objects, conditions};
    for (int i = 0; i < 7; i++) if (argc < 2 || atoi(argv[1]) == i) parts[i]();
    cudaFree(x), cudaFree(y), cudaFreeHost(pinned);
}
