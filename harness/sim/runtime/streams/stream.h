// Streams, and what is known to happen before what.
#ifndef SIM_RUNTIME_STREAMS_STREAM_H
#define SIM_RUNTIME_STREAMS_STREAM_H

#include "sim/runtime/call.h"
#include "sim/runtime/timeline.h"
#include "sim/runtime/work.h"

// A point in the order of work: for each stream, how many of its operations come before it.
typedef struct {
    LIST(uint64_t) ticks;
    Moment reached; // by the time model
} Clock;

typedef LIST(struct Node *) Nodes;

typedef struct {
    size_t number; // 0 is the default stream
    unsigned flags;
    int priority;
    bool in_use, polled;
    Clock clock;              // the end of all that is queued
    LIST(Work *) pending;     // what the host has not waited for, oldest first
    SourceLine idle_wait_at;  // its last cudaStreamWaitEvent, if that came before the record
    EarlyRecord early_record; // of the event of that wait
    int replays;              // graphs that are giving it work now
    Allocation *grid_barrier; // for its cooperative launches
    struct Capture *capture;  // that it is part of, or NULL
    Nodes frontier;
    LIST(cudaGraphNode_t) shown_frontier; // as cudaStreamGetCaptureInfo last gave it
} Stream;

Stream *stream_create(unsigned flags, int priority);
Stream *default_stream(void);
// Understands 0, cudaStreamLegacy and cudaStreamPerThread.
cudaError_t stream_resolve(cudaStream_t handle, Stream **stream);
// Begins a function that is about the stream `handle`, and calls that stream `queue`.
#define STREAM_CALL(handle)                                                                        \
    API_CALL();                                                                                    \
    Stream *queue;                                                                                 \
    TRY(stream_resolve(handle, &queue))
// While this is set, stream 0 means the thread's own stream (nvcc --default-stream per-thread).
extern _Thread_local bool per_thread_default;
// To be called before the engine forgets the last kernel, or memory that it touched is freed.
void settle_last_kernel(void);

// Takes the operation over. Its effects have already been carried out.
void stream_submit(Stream *stream, Work *work, Duration duration);
// The same for what the host does at once, whatever is queued.
void host_does(Work *work);
uint64_t stream_tick(const Stream *stream); // how much work it has been given
// The point after all work that something queued in this stream now would wait for.
const Clock *stream_end(Stream *stream);

void clock_join(Clock *clock, const Clock *other);
void clock_free(Clock *clock);
bool clock_includes(const Clock *clock, const Clock *other);
bool host_has_passed(const Clock *clock);
// Ends the watch on the host's accesses for all work before this point.
void unwatch_before(const Clock *clock);

// An unfinished kernel that was given this texture object, or NULL.
const Work *pending_user_of_texture(uint64_t texture);

// What cudaMemcpy leaves unfinished is only the last piece of an upload. That has arrived once the
// host has waited for any other work, or has fed the driver another large upload.
void host_outlasts_uploads(void);

// Both show kernels' output, and return a kernel's fault.
cudaError_t host_wait(const Clock *clock);
cudaError_t host_wait_for_device(void);
// Counts a wait that the program asked for, and passes its outcome on.
cudaError_t count_wait(cudaError_t outcome);
// Unfinished work is not ready at the first asking and done at the second, which counts as a wait.
cudaError_t host_poll(const Clock *clock, bool *polled);

#endif
