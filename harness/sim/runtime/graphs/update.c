// Giving an executable graph the parameters of another graph of the same shape.
//
// As the reference says, the nodes that nothing follows are paired in the order in which they were
// added. From there on, the dependencies of two partners are paired in their order.
#include <stdlib.h>

#include "sim/runtime/graphs/graphs.h"

static Nodes last_nodes(const Graph *graph) {
    bool *is_needed = alloc_zeroed(graph->nodes.count + 1, sizeof *is_needed);
    LIST_EACH(node, graph->nodes) {
        LIST_EACH(need, (*node)->needs) is_needed[(*need)->index] = true;
    }
    Nodes last = {0};
    LIST_EACH(node, graph->nodes)
        if (!is_needed[(*node)->index]) LIST_PUSH(last, *node);
    free(is_needed);
    return last;
}

// Sets each node's `partner`, and lists those of `news` that had none.
static bool pair_lists(Nodes olds, Nodes news, Nodes *paired) {
    if (olds.count != news.count) return false;
    for (size_t i = 0; i < news.count; i++) {
        Node *old = olds.items[i], *new = news.items[i];
        if (new->partner == old) continue;
        if (new->partner || old->partner) return false;
        new->partner = old;
        old->partner = new;
        LIST_PUSH(*paired, new);
    }
    return true;
}

static bool pair_nodes(const Graph *old, const Graph *new, Node **culprit) {
    if (old->nodes.count != new->nodes.count) return false;
    LIST_EACH(node, old->nodes) (*node)->partner = NULL;
    LIST_EACH(node, new->nodes) (*node)->partner = NULL;
    Nodes old_ends = last_nodes(old), new_ends = last_nodes(new), paired = {0};
    bool fits = pair_lists(old_ends, new_ends, &paired);
    for (size_t i = 0; fits && i < paired.count; i++) {
        *culprit = paired.items[i];
        fits = pair_lists((*culprit)->partner->needs, (*culprit)->needs, &paired);
    }
    fits = fits && paired.count == new->nodes.count;
    nodes_clear(&old_ends), nodes_clear(&new_ends), nodes_clear(&paired);
    return fits;
}

static bool is_on_device(Side side) {
    const Allocation *allocation = allocation_near(side.address);
    return allocation && (allocation->kind == MEMORY_MANAGED || !host_can_touch(allocation));
}

bool can_replace(const Operation *was, const Operation *is) {
    if (is->type == cudaGraphNodeTypeConditional)
        return was->condition->type == is->condition->type;
    return is->type != cudaGraphNodeTypeMemcpy ||
           (is_on_device(was->copy.to) == is_on_device(is->copy.to) &&
            is_on_device(was->copy.from) == is_on_device(is->copy.from));
}

static enum cudaGraphExecUpdateResult compare(const Graph *old, const Graph *new, Node **culprit) {
    if (!pair_nodes(old, new, culprit)) return cudaGraphExecUpdateErrorTopologyChanged;
    LIST_EACH(node, new->nodes) {
        const Operation *was = &(*node)->partner->operation, *is = &(*node)->operation;
        *culprit = *node;
        if (was->type != is->type) return cudaGraphExecUpdateErrorNodeTypeChanged;
        if (!can_replace(was, is)) return cudaGraphExecUpdateErrorParametersChanged;
        enum cudaGraphExecUpdateResult inner =
            has_child(is) ? compare(was->child, is->child, culprit) : cudaGraphExecUpdateSuccess;
        if (inner != cudaGraphExecUpdateSuccess) return inner;
    }
    *culprit = NULL;
    return cudaGraphExecUpdateSuccess;
}

// The nodes stay, since the program names them by those that they were first copied from.
static void take_parameters(Graph *old, const Graph *new) {
    LIST_EACH(node, new->nodes) {
        Operation *was = &(*node)->partner->operation, *is = &(*node)->operation;
        was->condition = is->condition;
        if (has_child(is))
            take_parameters(was->child, is->child);
        else
            node_replace((*node)->partner, operation_copy(is));
    }
    graph_take_belongings(old, new);
}

// A failure is no finding: programs try this, and instantiate again if it fails.
cudaError_t graph_update(Graph *executable, const Graph *source,
                         cudaGraphExecUpdateResultInfo *info) {
    Node *culprit = NULL;
    *info = (cudaGraphExecUpdateResultInfo){.result = compare(executable, source, &culprit)};
    if (culprit) info->errorNode = node_handle(culprit);
    if (info->result) return call_failed(cudaErrorGraphExecUpdateFailure);
    take_parameters(executable, source);
    return cudaSuccess;
}
