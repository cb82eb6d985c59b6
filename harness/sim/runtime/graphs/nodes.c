// A node of each type can be added to a graph, changed there, or changed in an executable graph.
// All three start by making the same operation.
#include <stdlib.h>
#include <string.h>

#include "sim/runtime/api/copy_calls.h"
#include "sim/runtime/graphs/graphs.h"
#include "sim/runtime/streams/events.h"
#include "sim/runtime/streams/kernel_call.h"
#include "sim/runtime/streams/pools.h"

static cudaError_t require_no_repeats(const Graph *graph, Nodes needs, const Operation *operation) {
    for (size_t i = 1; i < needs.count; i++) {
        if (nodes_contain((Nodes){.items = needs.items, .count = i}, needs.items[i]))
            return REFUSE_VALUE(NULL, "is given one dependency twice");
    }
    if (operation->type != cudaGraphNodeTypeMemFree) return cudaSuccess;
    LIST_EACH(node, graph->nodes) {
        const Operation *other = &(*node)->operation;
        if (other->type == operation->type && other->memory == operation->memory)
            return refuse((Mistake){cudaErrorInvalidValue, .also = {other->at, "freed here"}},
                          "is given memory that the graph frees already");
    }
    return cudaSuccess;
}

static cudaError_t add_node(cudaGraphNode_t *pGraphNode, cudaGraph_t value,
                            const cudaGraphNode_t *dependencies, size_t count,
                            Operation operation) {
    Graph *graph = NULL;
    Nodes needs = {0};
    cudaError_t outcome = require_pointer(pGraphNode, "pGraphNode");
    if (!outcome) outcome = graph_resolve(value, &graph);
    if (!outcome) outcome = nodes_resolve(dependencies, count, graph, &needs);
    if (!outcome) outcome = require_no_repeats(graph, needs, &operation);
    if (outcome)
        operation_free(&operation);
    else
        *pGraphNode = node_handle(graph_add(graph, operation, needs));
    nodes_clear(&needs);
    return outcome;
}

static cudaError_t require_type(const Node *node, enum cudaGraphNodeType type) {
    if (node->operation.type == type) return cudaSuccess;
    return refuse((Mistake){cudaErrorInvalidValue, .also = {node->operation.at, "the node"}},
                  "is given a node of another type");
}

static cudaError_t find_typed(cudaGraphNode_t value, enum cudaGraphNodeType type, Node **node) {
    TRY(node_resolve(value, node));
    return require_type(*node, type);
}

static cudaError_t find_in_executable(cudaGraphExec_t executable, cudaGraphNode_t value,
                                      enum cudaGraphNodeType type, Node **node) {
    Graph *graph;
    TRY(executable_resolve(executable, &graph));
    TRY(copy_resolve(graph, value, node));
    return require_type(*node, type);
}

static void copy_attributes(KernelCall *to, KernelCall from) {
    to->cooperative = from.cooperative;
    to->priority = from.priority;
}

// `executable` is NULL for the node itself.
static cudaError_t set_node(const cudaGraphExec_t *executable, cudaGraphNode_t value,
                            Operation operation) {
    Node *node = NULL;
    cudaError_t outcome = executable ? find_in_executable(*executable, value, operation.type, &node)
                                     : find_typed(value, operation.type, &node);
    if (!outcome && executable && !can_replace(&node->operation, &operation))
        outcome = REFUSE_VALUE("Instantiate the graph again for that.",
                               "cannot move an end of a copy between the host and the device");
    bool updates_child = !outcome && executable && has_child(&operation);
    if (updates_child)
        outcome = graph_update(node->operation.child, operation.child,
                               &(cudaGraphExecUpdateResultInfo){0});
    if (outcome || updates_child) {
        operation_free(&operation);
        return outcome;
    }
    if (operation.type == cudaGraphNodeTypeKernel)
        copy_attributes(&operation.kernel, node->operation.kernel);
    node_replace(node, operation);
    return cudaSuccess;
}

// `make` fills in `made` from the parameters, which come last.
#define ADDER(name, make, ...)                                                                     \
    cudaError_t name(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,                               \
                     const cudaGraphNode_t *pDependencies, size_t numDependencies, __VA_ARGS__) {  \
        API_CALL();                                                                                \
        Operation made = {0};                                                                      \
        TRY(make);                                                                                 \
        return add_node(pGraphNode, graph, pDependencies, numDependencies, made);                  \
    }
#define SETTER(name, executable, make, ...)                                                        \
    cudaError_t name(__VA_ARGS__) {                                                                \
        API_CALL();                                                                                \
        Operation made = {0};                                                                      \
        TRY(make);                                                                                 \
        return set_node(executable, node, made);                                                   \
    }
#define SETTERS(ending, make, ...)                                                                 \
    SETTER(cudaGraph##ending, NULL, make, cudaGraphNode_t node, __VA_ARGS__)                       \
    SETTER(cudaGraphExec##ending, &exec, make, cudaGraphExec_t exec, cudaGraphNode_t node,         \
           __VA_ARGS__)
#define NODE_TYPE(add, set, make, ...)                                                             \
    ADDER(cudaGraphAdd##add, make, __VA_ARGS__) SETTERS(set, make, __VA_ARGS__)

static cudaError_t make_kernel(const struct cudaKernelNodeParams *p, Operation *made) {
    TRY(require_pointer(p, "pNodeParams"));
    if (p->extra) return refuse_unsupported("with arguments in `extra`");
    Function *function;
    TRY(function_resolve(p->func, &function));
    KernelCall call = {function, p->gridDim, p->blockDim, .shared_bytes = p->sharedMemBytes};
    return kernel_operation(call, p->kernelParams, made);
}

static cudaError_t make_fill(const struct cudaMemsetParams *p, Operation *made) {
    TRY(require_pointer(p, "pMemsetParams"));
    if ((p->elementSize != 1 && p->elementSize != 2 && p->elementSize != 4) || !p->width ||
        !p->height)
        return REFUSE_VALUE("An element has 1, 2 or 4 bytes, and the width is in elements. For a "
                            "plain array the height is 1.",
                            "is given %s x %s elements of %u bytes", SIZE(p->width),
                            SIZE(p->height), p->elementSize);
    size_t row = p->width * p->elementSize;
    Fill fill = {{(uintptr_t)p->dst, .pitch = p->height > 1 ? p->pitch : row},
                 {row, p->height, 1},
                 p->value,
                 p->elementSize};
    return transfer_fill(fill, KEEP_IN(made));
}

static cudaError_t run_child(const Operation *operation, Stream *stream) {
    if (operation->child->order.count != operation->child->nodes.count)
        graph_sort(operation->child);
    return graph_replay(operation->child, stream);
}

static cudaError_t make_child(cudaGraph_t value, Operation *made) {
    Graph *graph;
    TRY(graph_resolve(value, &graph));
    TRY(require_copyable(graph));
    *made = (Operation){cudaGraphNodeTypeGraph, run_child, .child = graph_copy(graph)};
    made->child->is_child = true;
    return cudaSuccess;
}

static cudaError_t make_allocation(struct cudaMemAllocNodeParams *p, Operation *made) {
    TRY(require_pointer(p, "nodeParams"));
    TRY(require_pool_properties(&p->poolProps));
    if (!p->bytesize) return REFUSE_VALUE(NULL, "is asked for 0 bytes");
    TRY(allocate_operation(&graph_pool, p->bytesize, made));
    p->dptr = as_pointer(made->memory->address);
    return cudaSuccess;
}

// The members of the newer structs begin as the older structs do.
static cudaError_t make_any(struct cudaGraphNodeParams *p, Operation *made) {
    TRY(require_pointer(p, "nodeParams"));
    *made = (Operation){.type = cudaGraphNodeTypeEmpty};
    switch (p->type) {
    case cudaGraphNodeTypeKernel: return make_kernel((void *)&p->kernel, made);
    case cudaGraphNodeTypeMemcpy: return copy_volume(&p->memcpy.copyParams, KEEP_IN(made));
    case cudaGraphNodeTypeMemset: return make_fill((void *)&p->memset, made);
    case cudaGraphNodeTypeHost: return host_operation((void *)&p->host, made);
    case cudaGraphNodeTypeGraph: return make_child(p->graph.graph, made);
    case cudaGraphNodeTypeEmpty: return cudaSuccess;
    case cudaGraphNodeTypeWaitEvent: return wait_operation(p->eventWait.event, made);
    case cudaGraphNodeTypeEventRecord: return record_operation(p->eventRecord.event, made);
    case cudaGraphNodeTypeMemAlloc: return make_allocation((void *)&p->alloc, made);
    case cudaGraphNodeTypeMemFree: return graph_free_operation(p->free.dptr, made);
    case cudaGraphNodeTypeConditional: return conditional_operation(&p->conditional, made);
    default: return refuse_unsupported("of a semaphore");
    }
}

typedef enum cudaMemcpyKind Kind;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
NODE_TYPE(KernelNode, KernelNodeSetParams, make_kernel(p, &made),
          const struct cudaKernelNodeParams *p)
NODE_TYPE(MemcpyNode, MemcpyNodeSetParams, copy_volume(p, KEEP_IN(&made)),
          const struct cudaMemcpy3DParms *p)
NODE_TYPE(MemcpyNode1D, MemcpyNodeSetParams1D, copy_flat(to, from, size, kind, KEEP_IN(&made)),
          void *to, const void *from, size_t size, Kind kind)
NODE_TYPE(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
          copy_to_symbol(symbol, from, size, offset, kind, KEEP_IN(&made)),
          const void *symbol, const void *from, size_t size, size_t offset, Kind kind)
NODE_TYPE(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
          copy_from_symbol(to, symbol, size, offset, kind, KEEP_IN(&made)),
          void *to, const void *symbol, size_t size, size_t offset, Kind kind)
NODE_TYPE(MemsetNode, MemsetNodeSetParams, make_fill(p, &made), const struct cudaMemsetParams *p)
NODE_TYPE(HostNode, HostNodeSetParams, host_operation(p, &made), const struct cudaHostNodeParams *p)
NODE_TYPE(EventRecordNode, EventRecordNodeSetEvent, record_operation(event, &made), cudaEvent_t event)
NODE_TYPE(EventWaitNode, EventWaitNodeSetEvent, wait_operation(event, &made), cudaEvent_t event)
ADDER(cudaGraphAddMemAllocNode, make_allocation(p, &made), struct cudaMemAllocNodeParams *p)
ADDER(cudaGraphAddMemFreeNode, graph_free_operation(pointer, &made), void *pointer)
ADDER(cudaGraphAddChildGraphNode, make_child(child, &made), cudaGraph_t child)
SETTER(cudaGraphExecChildGraphNodeSetParams, &exec, make_child(child, &made),
       cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraph_t child)
SETTERS(NodeSetParams, make_any(p, &made), struct cudaGraphNodeParams *p)
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                                  const cudaGraphNode_t *pDependencies, size_t numDependencies) {
    API_CALL();
    return add_node(pGraphNode, graph, pDependencies, numDependencies,
                    (Operation){.type = cudaGraphNodeTypeEmpty});
}

cudaError_t WITH_EDGE_DATA(cudaGraphAddNode)(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                                             const cudaGraphNode_t *pDependencies,
                                             const cudaGraphEdgeData *dependencyData,
                                             size_t numDependencies,
                                             struct cudaGraphNodeParams *nodeParams) {
    API_CALL();
    (void)dependencyData;
    Operation made = {0};
    TRY(make_any(nodeParams, &made));
    return add_node(pGraphNode, graph, pDependencies, numDependencies, made);
}

// Begins a function that asks about a node of that type, whose operation it calls `kept`.
#define GETTER(value, type, out)                                                                   \
    API_CALL();                                                                                    \
    REQUIRE_POINTER(out);                                                                          \
    Node *found;                                                                                   \
    TRY(find_typed(value, cudaGraphNodeType##type, &found));                                       \
    Operation *kept = &found->operation

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
                                         struct cudaKernelNodeParams *pNodeParams) {
    GETTER(node, Kernel, pNodeParams);
    KernelCall call = kept->kernel;
    if (!call.function) return refuse_unsupported("of a kernel of cuBLAS");
    const Kernel *kernel = call.function->kernel;
    void **pointers = found->argument_pointers =
        alloc_resize(found->argument_pointers, kernel->parameter_count + 1, sizeof(void *));
    for (size_t i = 0; i < kernel->parameter_count; i++)
        pointers[i] = kept->arguments + kernel->parameters[i].offset;
    *pNodeParams = (struct cudaKernelNodeParams){
        (void *)call.function->host_stub, call.grid, call.block, call.shared_bytes, pointers, NULL};
    return cudaSuccess;
}

// Of a launch's attributes, only this one changes what a kernel may do.
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t hNode, cudaLaunchAttributeID attr,
                                            const cudaLaunchAttributeValue *value) {
    GETTER(hNode, Kernel, value);
    return kernel_call_set(&kept->kernel, attr, value);
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t hNode, cudaLaunchAttributeID attr,
                                            cudaLaunchAttributeValue *value_out) {
    GETTER(hNode, Kernel, value_out);
    memset(value_out, 0, sizeof *value_out);
    if (attr == cudaLaunchAttributeCooperative) value_out->cooperative = kept->kernel.cooperative;
    if (attr == cudaLaunchAttributePriority) value_out->priority = kept->kernel.priority;
    return cudaSuccess;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
    GETTER(to, Kernel, from);
    Node *source;
    TRY(find_typed(from, cudaGraphNodeTypeKernel, &source));
    copy_attributes(&kept->kernel, source->operation.kernel);
    return cudaSuccess;
}

static struct cudaPitchedPtr as_pitched(Side side, struct cudaExtent extent) {
    size_t rows = side.slice_pitch && side.pitch ? side.slice_pitch / side.pitch : extent.height;
    return (struct cudaPitchedPtr){as_pointer(side.address), side.pitch, extent.width, rows};
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node,
                                         struct cudaMemcpy3DParms *pNodeParams) {
    GETTER(node, Memcpy, pNodeParams);
    Transfer copy = kept->copy;
    *pNodeParams = (struct cudaMemcpy3DParms){.srcPtr = as_pitched(copy.from, copy.extent),
                                              .dstPtr = as_pitched(copy.to, copy.extent),
                                              .extent = copy.extent,
                                              .kind = copy.kind};
    return cudaSuccess;
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node,
                                         struct cudaMemsetParams *pNodeParams) {
    GETTER(node, Memset, pNodeParams);
    Fill fill = kept->fill;
    *pNodeParams = (struct cudaMemsetParams){
        as_pointer(fill.to.address),          fill.to.pitch,     fill.value, fill.value_bytes,
        fill.extent.width / fill.value_bytes, fill.extent.height};
    return cudaSuccess;
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node,
                                       struct cudaHostNodeParams *pNodeParams) {
    GETTER(node, Host, pNodeParams);
    *pNodeParams = kept->host;
    return cudaSuccess;
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *pGraph) {
    GETTER(node, Graph, pGraph);
    *pGraph = graph_handle(kept->child);
    return cudaSuccess;
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event_out) {
    GETTER(node, EventRecord, event_out);
    *event_out = kept->event;
    return cudaSuccess;
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event_out) {
    GETTER(node, WaitEvent, event_out);
    *event_out = kept->event;
    return cudaSuccess;
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                           struct cudaMemAllocNodeParams *params_out) {
    GETTER(node, MemAlloc, params_out);
    *params_out = (struct cudaMemAllocNodeParams){
        {cudaMemAllocationTypePinned, .location = {.type = cudaMemLocationTypeDevice}},
        .bytesize = kept->memory->size,
        .dptr = as_pointer(kept->memory->address)};
    return cudaSuccess;
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *dptr_out) {
    GETTER(node, MemFree, dptr_out);
    *(void **)dptr_out = as_pointer(kept->memory->address);
    return cudaSuccess;
}
