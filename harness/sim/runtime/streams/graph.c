#include "sim/runtime/streams/graph.h"

#include <stdlib.h>
#include <string.h>

#include "os/malloc_blocks.h"

bool nodes_contain(Nodes nodes, const Node *node) {
    LIST_EACH(known, nodes)
        if (*known == node) return true;
    return false;
}

void nodes_join(Nodes *nodes, Nodes more) {
    LIST_EACH(node, more)
        if (!nodes_contain(*nodes, *node)) LIST_PUSH(*nodes, *node);
}

bool nodes_drop(Nodes *nodes, const Node *node) {
    size_t before = nodes->count;
    nodes->count = 0;
    for (size_t i = 0; i < before; i++) {
        if (nodes->items[i] != node) nodes->items[nodes->count++] = nodes->items[i];
    }
    return nodes->count < before;
}

void nodes_clear(Nodes *nodes) {
    free(nodes->items);
    *nodes = (Nodes){0};
}

Operation operation_copy(const Operation *operation) {
    Operation copy = *operation;
    if (has_child(operation)) copy.child = graph_copy(copy.child);
    if (copy.arguments)
        copy.arguments =
            memcpy(alloc_zeroed(copy.argument_bytes, 1), copy.arguments, copy.argument_bytes);
    return copy;
}

void operation_free(Operation *operation) {
    if (has_child(operation)) graph_free(operation->child);
    free(operation->arguments);
}

static void note_malloc(Side *side) {
    side->malloc_size = allocation_near(side->address) ? 0 : size_of_malloc_block(side->address);
}

void node_replace(Node *node, Operation operation) {
    operation_free(&node->operation);
    operation.in_graph = true;
    if (!operation.name && operation.type == cudaGraphNodeTypeMemcpy)
        note_malloc(&operation.copy.to), note_malloc(&operation.copy.from);
    if (!operation.name) operation.name = call_name(), operation.at = call_origin();
    node->operation = operation;
}

Graph *graph_create(void) {
    return alloc_zeroed(1, sizeof(Graph));
}

Node *graph_add(Graph *graph, Operation operation, Nodes needs) {
    static uint64_t last_id;
    Node *node = alloc_zeroed(1, sizeof *node);
    *node = (Node){.graph = graph, .index = graph->nodes.count, .id = ++last_id};
    node_replace(node, operation);
    nodes_join(&node->needs, needs);
    LIST_PUSH(graph->nodes, node);
    return node;
}

static void add_edge(Graph *graph, size_t from, size_t to) {
    if (MAX(from, to) < graph->nodes.count && graph->nodes.items)
        LIST_PUSH(graph->nodes.items[to]->needs, graph->nodes.items[from]);
}

Graph *graph_copy(const Graph *graph) {
    Graph *copy = graph_create();
    copy->is_child = graph->is_child;
    graph_take_belongings(copy, graph);
    LIST_EACH(node, graph->nodes)
        graph_add(copy, operation_copy(&(*node)->operation), (Nodes){0})->original = (*node)->id;
    LIST_EACH(node, graph->nodes) {
        LIST_EACH(need, (*node)->needs) add_edge(copy, (*need)->index, (*node)->index);
    }
    return copy;
}

static void close_if_open(HandleType type, const void *handle) {
    if (handle) handle_close(handle_find(type, (uintptr_t)handle));
}

void user_object_release(References of_graph) {
    UserObject object = *of_graph.object;
    of_graph.object->graphs -= of_graph.count;
    if (object.programs || of_graph.object->graphs) return;
    close_if_open(HANDLE_USER_OBJECT, object.handle);
    free(of_graph.object);
    call_back(object.destructor.fn, object.destructor.userData);
}

void graph_take_belongings(Graph *graph, const Graph *other) {
    LIST_EACH(held, other->references) held->object->graphs += held->count;
    // A destructor comes after the graph's last launch, and may use what that has written.
    if (graph->references.count) unwatch_before(&graph->end);
    LIST_EACH(held, graph->references) user_object_release(*held);
    graph->references.count = graph->conditions.count = 0;
    LIST_EACH(held, other->references) LIST_PUSH(graph->references, *held);
    LIST_EACH(condition, other->conditions) LIST_PUSH(graph->conditions, *condition);
}

static void node_free(Node *node) {
    close_if_open(HANDLE_NODE, node->handle);
    operation_free(&node->operation);
    nodes_clear(&node->needs);
    free(node->argument_pointers);
    free(node);
}

void graph_remove(Node *node) {
    Graph *graph = node->graph;
    nodes_drop(&graph->nodes, node);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        graph->nodes.items[i]->index = i;
        nodes_drop(&graph->nodes.items[i]->needs, node);
    }
    node_free(node);
}

void graph_free(Graph *graph) {
    close_if_open(HANDLE_GRAPH, graph->handle);
    LIST_EACH(node, graph->nodes) node_free(*node);
    LIST_EACH(branch, graph->branches) (*branch)->in_use = false;
    graph_take_belongings(graph, &(Graph){0});
    free(graph->references.items);
    free(graph->conditions.items);
    nodes_clear(&graph->nodes);
    nodes_clear(&graph->order);
    clock_free(&graph->end);
    free(graph->branches.items);
    free(graph);
}

typedef enum { UNSEEN, ENTERED, PLACED } Mark;

static bool place(Node *node, Mark *marks) {
    if (marks[node->index] != UNSEEN) return marks[node->index] == PLACED;
    marks[node->index] = ENTERED;
    LIST_EACH(need, node->needs)
        if (!place(*need, marks)) return false;
    marks[node->index] = PLACED;
    LIST_PUSH(node->graph->order, node);
    return !has_child(&node->operation) || graph_sort(node->operation.child);
}

bool graph_sort(Graph *graph) {
    Mark *marks = alloc_zeroed(graph->nodes.count + 1, sizeof *marks);
    bool sorted = true;
    graph->order.count = 0;
    LIST_EACH(node, graph->nodes) sorted = sorted && place(*node, marks);
    free(marks);
    return sorted;
}

bool graph_owns_memory(const Graph *graph) {
    LIST_EACH(node, graph->nodes) {
        enum cudaGraphNodeType type = (*node)->operation.type;
        if (type == cudaGraphNodeTypeMemAlloc || type == cudaGraphNodeTypeMemFree) return true;
    }
    return false;
}
