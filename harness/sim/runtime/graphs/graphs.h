// What the files of the graph API share.
#ifndef SIM_RUNTIME_GRAPHS_GRAPHS_H
#define SIM_RUNTIME_GRAPHS_GRAPHS_H

#include "sim/runtime/streams/capture.h"

// CUDA 13 gave the plain names to what CUDA 12 calls the _v2 forms.
#if CUDART_VERSION >= 13000
#define WITH_EDGE_DATA(name) name
#else
#define WITH_EDGE_DATA(name) name##_v2
#endif

cudaError_t graph_resolve(cudaGraph_t value, Graph **graph);
cudaError_t executable_resolve(cudaGraphExec_t value, Graph **graph);
cudaError_t node_resolve(cudaGraphNode_t value, Node **node);
// They must all belong to `graph`. The caller clears the list, whatever is returned.
cudaError_t nodes_resolve(const cudaGraphNode_t *values, size_t count, const Graph *graph,
                          Nodes *nodes);
// The copy of that node in an executable graph, or in a clone.
cudaError_t copy_resolve(const Graph *graph, cudaGraphNode_t original, Node **copy);
cudaError_t require_copyable(const Graph *graph);
cudaGraph_t graph_handle(Graph *graph);
cudaGraphNode_t node_handle(Node *node);

// update.c
cudaError_t graph_update(Graph *executable, const Graph *source,
                         cudaGraphExecUpdateResultInfo *info);
bool can_replace(const Operation *was, const Operation *is); // of one type, in an executable graph

// conditions.c
cudaError_t conditional_operation(struct cudaConditionalNodeParams *wanted, Operation *made);
cudaError_t require_conditions_used(const Graph *graph);
void conditions_set_defaults(const Graph *graph);

// Runs every node of a sorted graph, after all that is in the stream.
cudaError_t graph_replay(Graph *graph, Stream *stream);

#endif
