// Something that a stream can be asked to do, with all that is needed to do it again later.
#ifndef SIM_RUNTIME_STREAMS_OPERATION_H
#define SIM_RUNTIME_STREAMS_OPERATION_H

#include "sim/runtime/registry.h"
#include "sim/runtime/streams/stream.h"

typedef struct {
    const Function *function;
    dim3 grid, block;
    size_t shared_bytes;
    bool cooperative;
    int priority; // only kept for the program to ask about
} KernelCall;

// One end of a copy.
typedef struct {
    uint64_t address;
    size_t pitch, slice_pitch; // from row to row, and from slice to slice
    size_t malloc_size; // of its block, if any; noted only for a graph, which may outlive that
} Side;

typedef struct {
    Side to, from;
    struct cudaExtent extent; // its width is in bytes
    enum cudaMemcpyKind kind;
    bool pitched; // asked for as a 2D or 3D copy
} Transfer;

typedef struct {
    Side to;
    struct cudaExtent extent; // its width is in bytes
    uint32_t value;
    size_t value_bytes;
} Fill;

typedef struct Operation {
    enum cudaGraphNodeType type;
    cudaError_t (*run)(const struct Operation *operation, Stream *stream); // NULL does nothing
    union {
        KernelCall kernel;
        Transfer copy;
        Fill fill;
        struct cudaHostNodeParams host;
        cudaEvent_t event;
        Allocation *memory;
        struct Graph *child; // owned
    };
    Condition *condition; // of a conditional node
    uint8_t *arguments;   // owned: a kernel's, packed, or those of a library's function
    size_t argument_bytes;
    bool blocks; // asked for by a function without Async in its name
    bool in_graph;
    const char *name; // in a graph: the function that asked for it, and where
    SourceLine at;
} Operation;

static inline bool has_child(const Operation *operation) {
    return operation->type == cudaGraphNodeTypeGraph ||
           operation->type == cudaGraphNodeTypeConditional;
}

#endif
