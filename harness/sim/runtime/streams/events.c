#include "sim/runtime/streams/events.h"

#include "sim/runtime/host_time.h"
#include "sim/runtime/kernel_output.h"
#include "sim/runtime/result.h"

cudaError_t event_resolve(cudaEvent_t value, Event **event) {
    Handle *handle;
    TRY(handle_resolve(HANDLE_EVENT, value, &handle));
    *event = handle->object;
    return cudaSuccess;
}

static void submit_marker(Stream *stream) {
    stream_submit(stream, work_create(WORK_MARKER, call_name(), (SourceLine){0}), (Duration){0});
}

static cudaError_t run_record(const Operation *operation, Stream *stream) {
    Event *event;
    TRY(event_resolve(operation->event, &event));
    count_call(EVENT_RECORDS, 1);
    submit_marker(stream);
    clock_free(&event->clock);
    clock_join(&event->clock, &stream->clock);
    event->host_ms = result_has_a_file() ? host_time_ms() : 0;
    event->recorded = true;
    event->polled = false;
    event->capture = 0;
    event->recorder = stream;
    event->recorder_tick = stream_tick(stream);
    event->recorded_at = call_origin();
    Stream *waiter = event->waiter;
    if (waiter && waiter != stream && stream_tick(waiter) == event->waiter_tick)
        waiter->idle_wait_at = event->waited_at;
    return cudaSuccess;
}

// Waiting for an event that was never recorded is allowed, and waits for nothing.
static cudaError_t run_wait(const Operation *operation, Stream *stream) {
    Event *event;
    TRY(event_resolve(operation->event, &event));
    clock_join(&stream->clock, &event->clock);
    event->waiter = stream;
    event->waiter_tick = stream_tick(stream);
    event->waited_at = call_origin();
    stream->idle_wait_at = event->recorded ? (SourceLine){0} : event->waited_at;
    bool is_early = event->recorder && stream_tick(event->recorder) > event->recorder_tick;
    stream->early_record =
        is_early ? (EarlyRecord){event->recorded_at, event->recorder->number} : (EarlyRecord){0};
    return cudaSuccess;
}

cudaError_t record_operation(cudaEvent_t event, Operation *operation) {
    *operation = (Operation){cudaGraphNodeTypeEventRecord, run_record, .event = event};
    return event_resolve(event, &(Event *){0});
}

cudaError_t wait_operation(cudaEvent_t event, Operation *operation) {
    *operation = (Operation){cudaGraphNodeTypeWaitEvent, run_wait, .event = event};
    return event_resolve(event, &(Event *){0});
}

// The function runs at once, since the work before it has been done. It may use that work's
// results, and may tell the rest of the program to, in ways that we cannot see.
static cudaError_t run_host(const Operation *operation, Stream *stream) {
    submit_marker(stream);
    unwatch_before(&stream->clock);
    output_flush();
    if (!device_has_faulted()) call_back(operation->host.fn, operation->host.userData);
    return cudaSuccess;
}

cudaError_t host_operation(const struct cudaHostNodeParams *call, Operation *operation) {
    if (!call || !call->fn) return REFUSE_VALUE(NULL, "is given NULL as its function");
    *operation = (Operation){cudaGraphNodeTypeHost, run_host, .host = *call};
    return cudaSuccess;
}
