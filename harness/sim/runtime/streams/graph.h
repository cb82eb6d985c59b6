// A graph: operations that are kept for later, and which must come before which.
#ifndef SIM_RUNTIME_STREAMS_GRAPH_H
#define SIM_RUNTIME_STREAMS_GRAPH_H

#include "sim/runtime/streams/operation.h"

typedef struct Node {
    Operation operation;
    Nodes needs;
    struct Graph *graph;
    size_t index;          // in the graph's list
    uint64_t id, original; // `original` is the id of the node that this is a copy of
    void *handle;          // NULL until the program has seen the node
    bool disabled;
    void **argument_pointers; // as cudaGraphKernelNodeGetParams last gave them
    struct Node *partner;     // while one graph is updated from another
    Clock end;                // while the graph is replayed
} Node;

typedef struct {
    struct cudaHostNodeParams destructor;
    uint64_t programs, graphs; // references
    void *handle;
} UserObject;

typedef struct {
    UserObject *object;
    uint64_t count;
} References;

// An executable graph is a copy, with its nodes in `order` and the fields after that in use.
typedef struct Graph {
    Nodes nodes; // in the order added
    void *handle;
    bool is_child, is_being_captured;
    LIST(Condition *) conditions;
    LIST(References) references;
    void *executable; // the handle of the last one made from it
    Nodes order;
    unsigned long long flags;
    int replays;             // under way
    LIST(Stream *) branches; // streams of its own, for nodes that run side by side
    Clock end;               // of its last launch
} Graph;

Graph *graph_create(void);
Graph *graph_copy(const Graph *graph);
void graph_free(Graph *graph);
// Takes the operation over, and notes the current call as its origin.
Node *graph_add(Graph *graph, Operation operation, Nodes needs);
void graph_remove(Node *node);
// Fills `order`, in child graphs too, so that each node follows those it needs. False for a cycle.
bool graph_sort(Graph *graph);
bool graph_owns_memory(const Graph *graph);
// The other's conditions and references, in place of its own.
void graph_take_belongings(Graph *graph, const Graph *other);
void user_object_release(References of_graph); // and destroys it, if it has none left

Operation operation_copy(const Operation *operation);
void operation_free(Operation *operation);
void node_replace(Node *node, Operation operation); // as graph_add does

bool nodes_contain(Nodes nodes, const Node *node);
void nodes_join(Nodes *nodes, Nodes more);
bool nodes_drop(Nodes *nodes, const Node *node); // returns whether it was there
void nodes_clear(Nodes *nodes);

#endif
