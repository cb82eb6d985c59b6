// Streams, events, graphs and the like, as the program knows them: by a number. Numbers are
// never used again, so a stale or made-up one is recognised instead of followed.
#ifndef SIM_MEMORY_HANDLE_H
#define SIM_MEMORY_HANDLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/source_line.h"

typedef enum {
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_ARRAY,
    HANDLE_TEXTURE,
    HANDLE_SURFACE,
    HANDLE_BLAS,
    // The runtime calls a bad one of these an invalid value, not an invalid handle.
    HANDLE_GRAPH,
    HANDLE_EXECUTABLE,
    HANDLE_NODE,
    HANDLE_POOL,
    HANDLE_CONDITION,
    HANDLE_USER_OBJECT
} HandleType;

// What steers a conditional node of a graph. Kernels set its value.
typedef struct {
    uint32_t value, at_launch;
    bool is_set_at_launch;
    unsigned type; // of its node
    void *bodies;  // their handles, which the program may keep reading; NULL until it has a node
} Condition;

typedef struct {
    uint64_t number;
    HandleType type;
    void *object; // NULL once destroyed
    SourceLine created_at, destroyed_at;
    bool excused; // never to be reported as a leak
} Handle;

Handle *handle_create(HandleType type, void *object, SourceLine origin);
// The handle of that number and type, live or destroyed; else NULL.
Handle *handle_find(HandleType type, uint64_t number);
// Every handle so far. NULL past the last.
Handle *handle_at(size_t index);
const char *handle_noun(HandleType type); // "stream"
// "cudaStreamDestroy"; NULL for one that goes with something else.
const char *handle_destroyer(HandleType type);

#endif
