// One run of an operation that the host has not waited for, and the memory that it touches.
#ifndef SIM_RUNTIME_WORK_H
#define SIM_RUNTIME_WORK_H

#include "base/alloc.h"
#include "model/picture.h"
#include "sim/observers/observers.h"

enum { SMALL_UPLOAD = 64 * 1024 }; // the driver sends up to this much along with its commands

// Those that take time are in the order of Activity.
typedef enum {
    WORK_UPLOAD = ACTIVITY_UPLOAD,
    WORK_KERNEL = ACTIVITY_KERNEL,
    WORK_DOWNLOAD,
    WORK_COPY,
    WORK_MEMSET,
    WORK_MARKER,
    WORK_ALLOCATE,
    WORK_FREE
} WorkKind;

// An event that was waited for, but was recorded before its stream's latest work.
typedef struct {
    SourceLine at;
    size_t stream;
} EarlyRecord;

typedef struct {
    WorkKind kind;
    const char *name; // of the kernel, or of the runtime function
    SourceLine at;
    size_t bytes;
    bool may_overlap;  // a copy from or to pinned memory
    bool seems_done;   // an upload by cudaMemcpy, which returns once the bytes are on their way
    bool brings_doubt; // it downloads what a sample left wrong, for the host to see once it waits
    bool in_graph, shares_atomics_with_host;
    bool signals_host;        // with a fence and a flag, so that the host need not wait for its end
    SourceLine idle_wait_at;  // as its stream has it
    EarlyRecord early_record; // likewise
    bool counted_overlappable, counted_duplex;
    size_t stream;           // the stream's number
    uint64_t tick;           // its place in that stream, from 1
    LIST(Touch) touches;     // sorted by address before they are compared
    LIST(uint64_t) textures; // the objects among a kernel's arguments
} Work;

Work *work_create(WorkKind kind, const char *name, SourceLine at);
void work_free(Work *work);
void work_touch(Work *work, Touch touch);

// A kernel's touches cost a scan, so they are fetched only when something needs them, which has to
// be before the next launch. NULL leaves no kernel waiting for that.
void work_defer_touches(Work *kernel);
void work_fetch_deferred_touches(void);

// Reports it if the two, which nothing orders, touch the same bytes and one writes. Also counts
// what a GPU could overlap.
void report_if_conflicting(Work *earlier, Work *later);

// "kernel `scale`", "cudaMemcpyAsync"
void work_describe(Text *out, const Work *work);
const char *touch_verb(const Touch *touch); // "reads"

static inline uint64_t touch_start(const Touch *touch) {
    return touch->allocation->address + touch->offset;
}

#endif
