// Conditional nodes. A kernel sets a condition, which then decides whether a graph runs, which of
// several runs, or how often. The node's child holds one node for each of those bodies.
#include "sim/runtime/graphs/graphs.h"

enum { IF, WHILE, SWITCH }; // CUDA 12.4's header lacks the last
enum { MOST_BODIES = 1 << 16, MOST_ROUNDS = 1000000 };

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *pHandle_out,
                                             cudaGraph_t graph, unsigned defaultLaunchValue,
                                             unsigned flags) {
    API_CALL();
    REQUIRE_POINTER(pHandle_out);
    TRY(require_flags(flags, cudaGraphCondAssignDefault));
    Graph *owner;
    TRY(graph_resolve(graph, &owner));
    Condition *condition = alloc_zeroed(1, sizeof *condition);
    *condition = (Condition){.at_launch = defaultLaunchValue, .is_set_at_launch = flags};
    LIST_PUSH(owner->conditions, condition);
    *pHandle_out = (uintptr_t)handle_open(HANDLE_CONDITION, condition);
    return cudaSuccess;
}

void conditions_set_defaults(const Graph *graph) {
    LIST_EACH(condition, graph->conditions)
        if ((*condition)->is_set_at_launch) (*condition)->value = (*condition)->at_launch;
    LIST_EACH(node, graph->nodes)
        if (has_child(&(*node)->operation)) conditions_set_defaults((*node)->operation.child);
}

cudaError_t require_conditions_used(const Graph *graph) {
    LIST_EACH(condition, graph->conditions) {
        if (!(*condition)->bodies)
            return REFUSE_VALUE(NULL,
                                "is given a graph with a conditional handle that no node has");
    }
    LIST_EACH(node, graph->nodes)
        if (has_child(&(*node)->operation)) TRY(require_conditions_used((*node)->operation.child));
    return cudaSuccess;
}

static cudaError_t run_body(const Operation *operation, size_t number, Stream *stream) {
    Nodes bodies = operation->child->nodes;
    return number < bodies.count ? graph_replay(bodies.items[number]->operation.child, stream)
                                 : cudaSuccess;
}

static cudaError_t run_conditional(const Operation *operation, Stream *stream) {
    const Condition *condition = operation->condition;
    if (condition->type != WHILE)
        return run_body(operation, condition->type == IF ? !condition->value : condition->value,
                        stream);
    for (int round = 0; condition->value && !device_has_faulted(); round++) {
        TRY(run_body(operation, 0, stream));
        if (round < MOST_ROUNDS) continue;
        Finding *finding = host_error(FINDING_TIMEOUT, operation->at);
        fault_raise(cudaErrorLaunchTimeout);
        if (!finding) break;
        text_add(&finding->message, "this node's loop still runs after %s rounds", SIZE(round));
        text_add(&finding->cause,
                 "A kernel in its body must call cudaGraphSetConditional(handle, 0).");
    }
    return cudaSuccess;
}

cudaError_t conditional_operation(struct cudaConditionalNodeParams *wanted, Operation *made) {
    Handle *handle;
    TRY(handle_resolve(HANDLE_CONDITION, as_pointer(wanted->handle), &handle));
    Condition *condition = handle->object;
    if (condition->bodies)
        return REFUSE_VALUE("Create a handle for each conditional node.",
                            "is given a handle that another node has");
    unsigned type = wanted->type, most = type == IF ? 2 : type == WHILE ? 1 : MOST_BODIES;
    if (type > SWITCH || !wanted->size || wanted->size > most)
        return REFUSE_VALUE(
            "A loop has one body, an if has one or two, and a switch has any number.",
            "is asked for a conditional node with %u bodies", wanted->size);
    condition->type = type;
    condition->bodies = wanted->phGraph_out = alloc_zeroed(wanted->size, sizeof(cudaGraph_t));
    *made = (Operation){cudaGraphNodeTypeConditional, run_conditional, .child = graph_create(),
                        .condition = condition};
    for (unsigned i = 0; i < wanted->size; i++) {
        Graph *body = graph_create();
        body->is_child = true;
        graph_add(made->child, (Operation){cudaGraphNodeTypeGraph, .child = body}, (Nodes){0});
        wanted->phGraph_out[i] = graph_handle(body);
    }
    return cudaSuccess;
}
