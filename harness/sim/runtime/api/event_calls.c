// The API of events, in terms of streams/events.h.
#include <stdlib.h>

#include "sim/runtime/streams/capture.h"
#include "sim/runtime/streams/events.h"
#include "sim/runtime/watch/page_watch.h"

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    API_CALL();
    REQUIRE_POINTER(event);
    TRY(require_flags(flags,
                      cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
    if (flags & cudaEventInterprocess && !(flags & cudaEventDisableTiming))
        return REFUSE_VALUE(NULL, "needs cudaEventDisableTiming with cudaEventInterprocess");
    Event *created = alloc_zeroed(1, sizeof *created);
    created->flags = flags;
    *event = handle_open(HANDLE_EVENT, created);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    LOCKED_CALL();
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    API_CALL();
    Handle *handle;
    TRY(handle_resolve(HANDLE_EVENT, event, &handle));
    Event *marker = handle->object;
    clock_free(&marker->clock);
    nodes_clear(&marker->frontier);
    free(marker);
    handle_close(handle);
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    STREAM_CALL(stream);
    TRY(require_flags(flags, cudaEventRecordExternal));
    Operation record;
    TRY(record_operation(event, &record));
    if (!queue->capture || queue->capture->broken || flags) return operation_issue(queue, record);
    Event *marker;
    TRY(event_resolve(event, &marker));
    marker->capture = queue->capture->id;
    nodes_clear(&marker->frontier);
    nodes_join(&marker->frontier, queue->frontier);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    LOCKED_CALL();
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

// An event that was recorded in a capture is an edge of the graph, and never happens.
static cudaError_t require_real(const Event *event, bool breaks_capture) {
    static const char what[] = "is given an event that was recorded during a capture";
    static const char cause[] = "Such an event only orders the nodes of the graph. To time a graph "
                                "or wait for it, record events before and after cudaGraphLaunch.";
    if (!event->capture) return cudaSuccess;
    Capture *capture = capture_with_id(event->capture);
    if (capture && breaks_capture)
        return capture_refuse(capture, cudaErrorCapturedEvent, what, cause);
    return refuse(
        (Mistake){capture ? cudaErrorCapturedEvent : cudaErrorInvalidValue, .cause = cause}, "%s",
        what);
}

static cudaError_t wait_in_capture(Stream *stream, const Event *event) {
    Capture *capture = capture_with_id(event->capture);
    if (!capture && !event->recorded) return cudaSuccess;
    if (!capture)
        return capture_refuse(stream->capture, cudaErrorStreamCaptureIsolation,
                              "makes captured work wait for an event from outside the capture",
                              "Wait for it before the capture, or before each cudaGraphLaunch.");
    if (!stream->number)
        return capture_refuse(capture, cudaErrorStreamCaptureImplicit,
                              "would bring the default stream into a capture",
                              "Only streams from cudaStreamCreate can be captured.");
    if (stream->capture && stream->capture != capture)
        return capture_refuse(stream->capture, cudaErrorStreamCaptureMerge,
                              "would join two separate captures",
                              "Begin the capture in one stream only. Others join it by waiting "
                              "for an event that was recorded there.");
    if (!stream->capture) capture_join(capture, stream);
    nodes_join(&stream->frontier, event->frontier);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    STREAM_CALL(stream);
    TRY(require_flags(flags, cudaEventWaitExternal));
    Event *marker;
    TRY(event_resolve(event, &marker));
    if (!flags && !capture_with_id(marker->capture)) TRY(require_real(marker, false));
    if (!flags && (queue->capture || marker->capture)) return wait_in_capture(queue, marker);
    Operation wait;
    TRY(wait_operation(event, &wait));
    return operation_issue(queue, wait);
}

static cudaError_t resolve_for_host(cudaEvent_t value, Event **event) {
    TRY(event_resolve(value, event));
    TRY(require_real(*event, true));
    return require_no_strict_capture();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    API_CALL();
    Event *marker;
    TRY(resolve_for_host(event, &marker));
    pages_note_idle_wait(marker->recorded ? (SourceLine){0} : call_origin());
    return count_wait(host_wait(&marker->clock));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    API_CALL();
    Event *marker;
    TRY(resolve_for_host(event, &marker));
    return host_poll(&marker->clock, &marker->polled);
}

static cudaError_t time_of_event(cudaEvent_t value, const char *which, double *ms) {
    Event *event;
    TRY(event_resolve(value, &event));
    TRY(require_real(event, false));
    Mistake mistake = {.code = cudaErrorInvalidResourceHandle};
    if (!event->recorded) {
        mistake.cause = "Call cudaEventRecord for both events: one before the work, one after.";
        return refuse(mistake, "is given a %s event that was never recorded", which);
    }
    if (event->flags & cudaEventDisableTiming)
        return refuse(mistake, "is given a %s event created with cudaEventDisableTiming", which);
    *ms = event->clock.reached.ms + event->host_ms;
    return cudaSuccess;
}

static cudaError_t require_reached(cudaEvent_t value) {
    Event *event;
    TRY(event_resolve(value, &event));
    if (host_poll(&event->clock, &event->polled) != cudaErrorNotReady) return sticky_error();
    return refuse((Mistake){cudaErrorNotReady, .kind = FINDING_UNSYNCHRONIZED,
                            .cause = "cudaEventRecord only queues the event. Call "
                                     "cudaEventSynchronize on the later event first."},
                  "is asked about an event that the GPU may not have reached yet");
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    API_CALL();
    REQUIRE_POINTER(ms);
    double from = 0;
    double to = 0;
    TRY(time_of_event(start, "start", &from));
    TRY(time_of_event(end, "stop", &to));
    TRY(require_reached(end));
    TRY(require_reached(start));
    *ms = (float)(to - from);
    return cudaSuccess;
}
