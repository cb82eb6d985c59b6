// An executable graph is a sorted copy, so what is done to its source later does not reach it.
#include "sim/runtime/graphs/graphs.h"
#include "sim/runtime/streams/pools.h"

cudaError_t executable_resolve(cudaGraphExec_t value, Graph **graph) {
    Handle *handle;
    TRY(handle_resolve(HANDLE_EXECUTABLE, value, &handle));
    *graph = handle->object;
    return cudaSuccess;
}

// Begins a function that is about that executable graph, and calls it `executable`.
#define EXECUTABLE_CALL(value)                                                                     \
    API_CALL();                                                                                    \
    Graph *executable;                                                                             \
    TRY(executable_resolve(value, &executable))

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags) {
    API_CALL();
    REQUIRE_POINTER(pGraphExec);
    Graph *source;
    TRY(graph_resolve(graph, &source));
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
        return refuse_unsupported("for launches from a kernel");
    TRY(require_flags(flags, cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                 cudaGraphInstantiateFlagUpload |
                                 cudaGraphInstantiateFlagUseNodePriority));
    const Handle *earlier = handle_find(HANDLE_EXECUTABLE, (uintptr_t)source->executable);
    if (earlier && earlier->object) TRY(require_copyable(source));
    TRY(require_conditions_used(source));
    Graph *executable = graph_copy(source);
    if (!graph_sort(executable)) {
        graph_free(executable);
        return REFUSE_VALUE("An edge goes from the node that runs first to the one that follows.",
                            "is given a graph whose dependencies form a cycle");
    }
    executable->flags = flags;
    count_call(GRAPH_INSTANTIATIONS, 1);
    *pGraphExec = source->executable = handle_open(HANDLE_EXECUTABLE, executable);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags) {
    LOCKED_CALL();
    return cudaGraphInstantiate(pGraphExec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *instantiateParams) {
    API_CALL();
    REQUIRE_POINTER(instantiateParams);
    cudaError_t outcome = cudaGraphInstantiate(pGraphExec, graph, instantiateParams->flags);
    instantiateParams->errNode_out = NULL;
    instantiateParams->result_out =
        outcome ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
    return outcome;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t graphExec, unsigned long long *flags) {
    EXECUTABLE_CALL(graphExec);
    REQUIRE_POINTER(flags);
    *flags = executable->flags & ~cudaGraphInstantiateFlagUpload;
    return cudaSuccess;
}

// A launch that is under way goes on.
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
    EXECUTABLE_CALL(graphExec);
    handle_close(handle_find(HANDLE_EXECUTABLE, (uintptr_t)graphExec));
    if (!executable->replays) graph_free(executable);
    return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream) {
    EXECUTABLE_CALL(graphExec);
    return stream_resolve(stream, &(Stream *){0});
}

static cudaError_t clear_last_allocations(Graph *graph, Stream *stream) {
    LIST_EACH(node, graph->nodes) {
        const Operation *operation = &(*node)->operation;
        if (operation->type != cudaGraphNodeTypeMemAlloc || operation->memory->freed) continue;
        if (!(graph->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch))
            return refuse((Mistake){cudaErrorInvalidValue, .about = operation->memory,
                                    .cause = "Free it in the graph or between launches, or "
                                             "instantiate with "
                                             "cudaGraphInstantiateFlagAutoFreeOnLaunch."},
                          "would allocate again %s, which the last launch left",
                          described(operation->memory).chars);
        clock_join(&stream->clock, &graph->end);
        TRY(operation_issue(stream, free_operation(operation->memory)));
    }
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
    STREAM_CALL(stream);
    Graph *executable;
    TRY(executable_resolve(graphExec, &executable));
    if (queue->capture)
        return capture_refuse(queue->capture, cudaErrorStreamCaptureUnsupported,
                              "is given a stream that is being captured",
                              "To put one graph inside another, use cudaGraphAddChildGraphNode.");
    TRY(require_running(queue));
    TRY(clear_last_allocations(executable, queue));
    count_call(GRAPH_LAUNCHES, 1);
    conditions_set_defaults(executable);
    executable->replays++; // a host node lets other threads in
    cudaError_t outcome = graph_replay(executable, queue);
    executable->replays--;
    return outcome;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo *resultInfo) {
    EXECUTABLE_CALL(hGraphExec);
    REQUIRE_POINTER(resultInfo);
    Graph *source;
    TRY(graph_resolve(hGraph, &source));
    return graph_update(executable, source, resultInfo);
}

static cudaError_t find_switchable(const Graph *executable, cudaGraphNode_t value, Node **node) {
    TRY(copy_resolve(executable, value, node));
    if ((*node)->operation.type <= cudaGraphNodeTypeMemset) return cudaSuccess;
    return REFUSE_VALUE(NULL, "is given a node that is not a kernel, a copy or a memset");
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode,
                                    unsigned isEnabled) {
    EXECUTABLE_CALL(hGraphExec);
    Node *node;
    TRY(find_switchable(executable, hNode, &node));
    node->disabled = !isEnabled;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode,
                                    unsigned *isEnabled) {
    EXECUTABLE_CALL(hGraphExec);
    REQUIRE_POINTER(isEnabled);
    Node *node;
    TRY(find_switchable(executable, hNode, &node));
    *isEnabled = !node->disabled;
    return cudaSuccess;
}
