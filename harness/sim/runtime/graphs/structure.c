// Making graphs, and changing or asking about their edges.
#include <stdio.h>

#include "sim/runtime/graphs/graphs.h"

cudaError_t graph_resolve(cudaGraph_t value, Graph **graph) {
    Handle *handle;
    TRY(handle_resolve(HANDLE_GRAPH, value, &handle));
    *graph = handle->object;
    return cudaSuccess;
}

cudaError_t node_resolve(cudaGraphNode_t value, Node **node) {
    Handle *handle;
    TRY(handle_resolve(HANDLE_NODE, value, &handle));
    *node = handle->object;
    return cudaSuccess;
}

cudaError_t nodes_resolve(const cudaGraphNode_t *values, size_t count, const Graph *graph,
                          Nodes *nodes) {
    if (count && !values) return REFUSE_VALUE(NULL, "is given NULL for %zu nodes", count);
    for (size_t i = 0; i < count; i++) {
        Node *node;
        TRY(node_resolve(values[i], &node));
        if (node->graph != graph) return REFUSE_VALUE(NULL, "is given a node of another graph");
        LIST_PUSH(*nodes, node);
    }
    return cudaSuccess;
}

static Node *find_copy(const Graph *graph, uint64_t original) {
    LIST_EACH(node, graph->nodes) {
        const Operation *operation = &(*node)->operation;
        if ((*node)->original == original) return *node;
        Node *inner = has_child(operation) ? find_copy(operation->child, original) : NULL;
        if (inner) return inner;
    }
    return NULL;
}

cudaError_t copy_resolve(const Graph *graph, cudaGraphNode_t original, Node **copy) {
    Node *node;
    TRY(node_resolve(original, &node));
    if ((*copy = find_copy(graph, node->id))) return cudaSuccess;
    REFUSE_VALUE(NULL, "is given a node that was not in the graph from which this one was made");
    return cudaErrorInvalidValue;
}

cudaGraph_t graph_handle(Graph *graph) {
    if (graph->handle) return graph->handle;
    graph->handle = handle_open(HANDLE_GRAPH, graph);
    if (graph->is_child) handle_find(HANDLE_GRAPH, (uintptr_t)graph->handle)->excused = true;
    return graph->handle;
}

cudaGraphNode_t node_handle(Node *node) {
    if (!node->handle) node->handle = handle_open(HANDLE_NODE, node);
    return node->handle;
}

// Each begins a function that is about that graph or node, and calls it `whole` or `one`.
#define GRAPH_CALL(value)                                                                          \
    API_CALL();                                                                                    \
    Graph *whole;                                                                                  \
    TRY(graph_resolve(value, &whole))
#define NODE_CALL(value)                                                                           \
    API_CALL();                                                                                    \
    Node *one;                                                                                     \
    TRY(node_resolve(value, &one))

cudaError_t cudaGraphCreate(cudaGraph_t *pGraph, unsigned flags) {
    API_CALL();
    REQUIRE_POINTER(pGraph);
    TRY(require_flags(flags, 0));
    *pGraph = graph_handle(graph_create());
    return cudaSuccess;
}

static cudaError_t require_not_captured(const Graph *graph) {
    if (!graph->is_being_captured) return cudaSuccess;
    return refuse((Mistake){cudaErrorIllegalState, .cause = "Call cudaStreamEndCapture first."},
                  "is given a graph that is still being captured");
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    GRAPH_CALL(graph);
    TRY(require_not_captured(whole));
    if (whole->is_child) return REFUSE_VALUE(NULL, "is given a child graph, which its node owns");
    graph_free(whole);
    return cudaSuccess;
}

static cudaError_t require_no_memory(const Graph *graph, const char *cause) {
    if (!graph_owns_memory(graph)) return cudaSuccess;
    return refuse((Mistake){cudaErrorNotSupported, .cause = cause},
                  "is given a graph that allocates or frees memory");
}
#define ONLY_GROWS "Nodes and edges can be added to such a graph, but none can be taken out."
#define HAS_NO_COPIES "a graph cannot be cloned, nested, or instantiated twice at a time."

cudaError_t require_copyable(const Graph *graph) {
    if (graph->conditions.count)
        return refuse((Mistake){cudaErrorNotSupported, .cause = "Such " HAS_NO_COPIES},
                      "is given a graph with a conditional node");
    return require_no_memory(graph,
                             "The address that it allocates is fixed, so such " HAS_NO_COPIES);
}

cudaError_t cudaGraphClone(cudaGraph_t *pGraphClone, cudaGraph_t originalGraph) {
    GRAPH_CALL(originalGraph);
    REQUIRE_POINTER(pGraphClone);
    TRY(require_copyable(whole));
    Graph *clone = graph_copy(whole);
    clone->is_child = false;
    *pGraphClone = graph_handle(clone);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *pNode, cudaGraphNode_t originalNode,
                                     cudaGraph_t clonedGraph) {
    GRAPH_CALL(clonedGraph);
    REQUIRE_POINTER(pNode);
    Node *copy;
    TRY(copy_resolve(whole, originalNode, &copy));
    *pNode = node_handle(copy);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    NODE_CALL(node);
    TRY(require_not_captured(one->graph));
    TRY(require_no_memory(one->graph, ONLY_GROWS));
    graph_remove(one);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType) {
    NODE_CALL(node);
    REQUIRE_POINTER(pType);
    *pType = one->operation.type;
    return cudaSuccess;
}

// With no array, `count` is set to how many there are. Else it says how many the array holds.
// This takes the list over.
static cudaError_t hand_out(Nodes nodes, cudaGraphNode_t *array, cudaGraphEdgeData *edges,
                            size_t *count) {
    for (size_t i = 0; count && array && i < *count; i++) {
        array[i] = i < nodes.count ? node_handle(nodes.items[i]) : NULL;
        if (edges) edges[i] = (cudaGraphEdgeData){0};
    }
    if (count) *count = array ? MIN(*count, nodes.count) : nodes.count;
    nodes_clear(&nodes);
    return require_pointer(count, "count");
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *numNodes) {
    GRAPH_CALL(graph);
    Nodes all = {0};
    LIST_EACH(node, whole->nodes) LIST_PUSH(all, *node);
    return hand_out(all, nodes, NULL, numNodes);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *pRootNodes,
                                  size_t *pNumRootNodes) {
    GRAPH_CALL(graph);
    Nodes roots = {0};
    LIST_EACH(node, whole->nodes)
        if (!(*node)->needs.count) LIST_PUSH(roots, *node);
    return hand_out(roots, pRootNodes, NULL, pNumRootNodes);
}

// Data on an edge can only let a kernel start early, so every edge is taken as a plain one.
cudaError_t WITH_EDGE_DATA(cudaGraphGetEdges)(cudaGraph_t graph, cudaGraphNode_t *from,
                                              cudaGraphNode_t *to, cudaGraphEdgeData *edgeData,
                                              size_t *numEdges) {
    GRAPH_CALL(graph);
    REQUIRE_POINTER(numEdges);
    Nodes starts = {0}, ends = {0};
    LIST_EACH(node, whole->nodes) {
        LIST_EACH(need, (*node)->needs) LIST_PUSH(starts, *need), LIST_PUSH(ends, *node);
    }
    hand_out(starts, from, NULL, &(size_t){*numEdges});
    return hand_out(ends, to, edgeData, numEdges);
}

cudaError_t WITH_EDGE_DATA(cudaGraphNodeGetDependencies)(cudaGraphNode_t node,
                                                         cudaGraphNode_t *pDependencies,
                                                         cudaGraphEdgeData *edgeData,
                                                         size_t *pNumDependencies) {
    NODE_CALL(node);
    Nodes needs = {0};
    nodes_join(&needs, one->needs);
    return hand_out(needs, pDependencies, edgeData, pNumDependencies);
}

cudaError_t WITH_EDGE_DATA(cudaGraphNodeGetDependentNodes)(cudaGraphNode_t node,
                                                           cudaGraphNode_t *pDependentNodes,
                                                           cudaGraphEdgeData *edgeData,
                                                           size_t *pNumDependentNodes) {
    NODE_CALL(node);
    Nodes later = {0};
    LIST_EACH(other, one->graph->nodes)
        if (nodes_contain((*other)->needs, one)) LIST_PUSH(later, *other);
    return hand_out(later, pDependentNodes, edgeData, pNumDependentNodes);
}

static cudaError_t change_edge(Node *from, Node *to, bool add) {
    if (!add)
        return nodes_drop(&to->needs, from)
                   ? cudaSuccess
                   : REFUSE_VALUE(NULL, "is given an edge that is not there");
    if (from == to || nodes_contain(to->needs, from))
        return REFUSE_VALUE(NULL,
                            "is given an edge that is there already, or from a node to itself");
    LIST_PUSH(to->needs, from);
    return cudaSuccess;
}

static cudaError_t change_edges(cudaGraph_t value, const cudaGraphNode_t *from,
                                const cudaGraphNode_t *to, size_t count, bool add) {
    Graph *graph;
    TRY(graph_resolve(value, &graph));
    if (!add) TRY(require_no_memory(graph, ONLY_GROWS));
    Nodes starts = {0}, ends = {0};
    cudaError_t outcome = nodes_resolve(from, count, graph, &starts);
    if (!outcome) outcome = nodes_resolve(to, count, graph, &ends);
    for (size_t i = 0; !outcome && i < MIN(starts.count, ends.count); i++)
        outcome = change_edge(starts.items[i], ends.items[i], add);
    nodes_clear(&starts);
    nodes_clear(&ends);
    return outcome;
}

cudaError_t WITH_EDGE_DATA(cudaGraphAddDependencies)(cudaGraph_t graph, const cudaGraphNode_t *from,
                                                     const cudaGraphNode_t *to,
                                                     const cudaGraphEdgeData *edgeData,
                                                     size_t numDependencies) {
    API_CALL();
    (void)edgeData;
    return change_edges(graph, from, to, numDependencies, true);
}

cudaError_t WITH_EDGE_DATA(cudaGraphRemoveDependencies)(cudaGraph_t graph,
                                                        const cudaGraphNode_t *from,
                                                        const cudaGraphNode_t *to,
                                                        const cudaGraphEdgeData *edgeData,
                                                        size_t numDependencies) {
    API_CALL();
    (void)edgeData;
    return change_edges(graph, from, to, numDependencies, false);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags) {
    GRAPH_CALL(graph);
    REQUIRE_POINTER(path);
    (void)flags;
    FILE *file = fopen(path, "we");
    if (!file) return refuse((Mistake){.code = cudaErrorOperatingSystem}, "cannot write %s", path);
    fputs("digraph dot {\n", file);
    LIST_EACH(node, whole->nodes) {
        const Operation *operation = &(*node)->operation;
        bool is_launch = operation->type == cudaGraphNodeTypeKernel && operation->kernel.function;
        fprintf(file, "  %zu [label=\"%s\\nline %d\"];\n", (*node)->index,
                is_launch ? operation->kernel.function->kernel->name : operation->name,
                operation->at.line);
        LIST_EACH(need, (*node)->needs)
            fprintf(file, "  %zu -> %zu;\n", (*need)->index, (*node)->index);
    }
    fputs("}\n", file);
    return fclose(file) == 0 ? cudaSuccess : call_failed(cudaErrorOperatingSystem);
}
