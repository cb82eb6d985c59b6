// Events and host functions: the operations that do nothing on the device.
#ifndef SIM_RUNTIME_STREAMS_EVENTS_H
#define SIM_RUNTIME_STREAMS_EVENTS_H

#include "sim/runtime/streams/operation.h"

// A copy of its stream's clock or, if it was recorded in a capture, of the stream's frontier.
typedef struct {
    unsigned flags;
    bool recorded, polled;
    double host_ms; // of the host's own work, until it was recorded
    Clock clock;
    uint64_t capture; // its id, or 0
    Nodes frontier;
    Stream *waiter, *recorder; // the last of each, with how much work it had then
    uint64_t waiter_tick, recorder_tick;
    SourceLine waited_at, recorded_at;
} Event;

cudaError_t event_resolve(cudaEvent_t value, Event **event);
cudaError_t record_operation(cudaEvent_t event, Operation *operation);
cudaError_t wait_operation(cudaEvent_t event, Operation *operation);
cudaError_t host_operation(const struct cudaHostNodeParams *call, Operation *operation);

#endif
