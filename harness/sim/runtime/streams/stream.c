// Every operation is carried out as soon as it is queued, but counts as unfinished until the host
// waits for it. Vector clocks say which operations are ordered: by their stream, by the default
// stream's rules, by an event, or by the host having waited in between. Any other two are compared.
#include "sim/runtime/streams/stream.h"

#include <stdlib.h>
#include <string.h>

#include "sim/runtime/kernel_output.h"
#include "sim/runtime/watch/page_watch.h"

enum { FEW_PENDING = 8, MAX_PENDING = 512 }; // for each stream; older work goes unchecked

_Thread_local bool per_thread_default;

static LIST(Stream *) streams;
static Clock host; // what the host has waited for, in any of its threads

static Clock last_upload; // the end of the last one that only seemed done

static uint64_t tick_of(const Clock *clock, size_t stream) {
    return stream < clock->ticks.count ? clock->ticks.items[stream] : 0;
}

static void advance(Clock *clock, size_t stream, uint64_t tick) {
    while (clock->ticks.count <= stream) LIST_PUSH(clock->ticks, 0);
    clock->ticks.items[stream] = MAX(clock->ticks.items[stream], tick);
}

void clock_join(Clock *clock, const Clock *other) {
    for (size_t i = 0; i < other->ticks.count; i++) advance(clock, i, other->ticks.items[i]);
    clock->reached = moment_later(clock->reached, other->reached);
}

void clock_free(Clock *clock) {
    free(clock->ticks.items);
    *clock = (Clock){0};
}

static Stream *add_stream(void) {
    Stream *stream = alloc_zeroed(1, sizeof *stream);
    stream->number = streams.count;
    LIST_PUSH(streams, stream);
    return stream;
}

Stream *default_stream(void) {
    if (!streams.count) add_stream()->in_use = true;
    return streams.items[0];
}

// A destroyed stream's number is used again once its work is done, which keeps clocks short.
static Stream *idle_stream(void) {
    default_stream();
    for (size_t i = 1; i < streams.count; i++) {
        if (!streams.items[i]->in_use && !streams.items[i]->capture &&
            host_has_passed(&streams.items[i]->clock))
            return streams.items[i];
    }
    return add_stream();
}

Stream *stream_create(unsigned flags, int priority) {
    Stream *stream = idle_stream();
    stream->in_use = true;
    stream->flags = flags;
    stream->priority = priority;
    stream->idle_wait_at = (SourceLine){0};
    stream->early_record = (EarlyRecord){0};
    return stream;
}

cudaError_t stream_resolve(cudaStream_t handle, Stream **stream) {
    static _Thread_local Stream *own;
    *stream = default_stream();
    if (handle == cudaStreamPerThread || (!handle && per_thread_default)) {
        if (!own) own = stream_create(cudaStreamDefault, 0);
        *stream = own;
    } else if (handle && handle != cudaStreamLegacy) {
        Handle *found;
        TRY(handle_resolve(HANDLE_STREAM, handle, &found));
        *stream = found->object;
    }
    return cudaSuccess;
}

// Its touches matter only if another stream is there to collide with, or may soon be created.
void settle_last_kernel(void) {
    bool matters = default_stream()->pending.count <= FEW_PENDING;
    for (size_t i = 1; i < streams.count; i++) matters |= streams.items[i]->in_use;
    if (matters) work_fetch_deferred_touches();
    work_defer_touches(NULL);
}

// The default stream waits for every stream that is not non-blocking, and each of those for it.
const Clock *stream_end(Stream *stream) {
    clock_join(&stream->clock, &host);
    if (stream->flags & cudaStreamNonBlocking) return &stream->clock;
    if (stream->number) {
        clock_join(&stream->clock, &default_stream()->clock);
        return &stream->clock;
    }
    for (size_t i = 1; i < streams.count; i++) {
        if (!(streams.items[i]->flags & cudaStreamNonBlocking))
            clock_join(&stream->clock, &streams.items[i]->clock);
    }
    return &stream->clock;
}

static void compare_with_unordered(Work *work, const Clock *before) {
    for (size_t i = 0; i < streams.count; i++) {
        const Stream *other = streams.items[i];
        for (size_t left = other->pending.count; left; left--) {
            Work *earlier = other->pending.items[left - 1];
            if (earlier->tick <= tick_of(before, i)) break;
            report_if_conflicting(earlier, work);
        }
    }
}

static void show_to_host(const Work *work) {
    pages_unwatch(work);
    if (work->brings_doubt) findings_doubt(true);
}

static void retire(Stream *stream, uint64_t last_tick) {
    Work **pending = stream->pending.items;
    size_t done = 0;
    for (; done < stream->pending.count && pending[done]->tick <= last_tick; done++) {
        show_to_host(pending[done]);
        work_free(pending[done]);
    }
    stream->pending.count -= done;
    if (done) memmove(pending, pending + done, stream->pending.count * sizeof(Work *));
}

void stream_submit(Stream *stream, Work *work, Duration duration) {
    const Clock *before = stream_end(stream);
    work->stream = stream->number;
    work->in_graph = stream->replays > 0;
    work->idle_wait_at = stream->idle_wait_at;
    work->early_record = stream->early_record;
    work->tick = tick_of(before, stream->number) + 1;
    TimelineSpan span = {(Activity)work->kind, work->name, stream->number, work->bytes,
                         .at = work->at};
    stream->clock.reached = timeline_schedule(span, duration, before->reached);
    advance(&stream->clock, stream->number, work->tick);
    stream->polled = false;
    if (work->seems_done) clock_join(&last_upload, &stream->clock);
    if (work->kind == WORK_MARKER && !work->touches.count) {
        work_free(work);
        return;
    }
    compare_with_unordered(work, &stream->clock);
    if (stream->pending.count == MAX_PENDING) retire(stream, stream->pending.items[0]->tick);
    LIST_PUSH(stream->pending, work);
    pages_watch(work);
}

uint64_t stream_tick(const Stream *stream) {
    return tick_of(&stream->clock, stream->number);
}

void host_does(Work *work) {
    compare_with_unordered(work, &host);
    work_free(work);
}

bool clock_includes(const Clock *clock, const Clock *other) {
    for (size_t i = 0; i < other->ticks.count; i++) {
        if (other->ticks.items[i] > tick_of(clock, i)) return false;
    }
    return true;
}

bool host_has_passed(const Clock *clock) {
    return clock_includes(&host, clock);
}

void unwatch_before(const Clock *clock) {
    for (size_t i = 0; i < streams.count; i++) {
        const Stream *stream = streams.items[i];
        for (size_t j = 0; j < stream->pending.count; j++) {
            if (stream->pending.items[j]->tick <= tick_of(clock, i))
                show_to_host(stream->pending.items[j]);
        }
    }
}

const Work *pending_user_of_texture(uint64_t texture) {
    for (size_t i = 0; i < streams.count; i++) {
        for (size_t j = 0; j < streams.items[i]->pending.count; j++) {
            const Work *work = streams.items[i]->pending.items[j];
            for (size_t k = 0; k < work->textures.count; k++) {
                if (work->textures.items[k] == texture) return work;
            }
        }
    }
    return NULL;
}

void host_outlasts_uploads(void) {
    clock_join(&host, &last_upload);
}

cudaError_t host_wait(const Clock *clock) {
    if (!host_has_passed(clock)) host_outlasts_uploads();
    clock_join(&host, clock);
    timeline_wait_until(clock->reached);
    for (size_t i = 0; i < streams.count; i++) retire(streams.items[i], tick_of(&host, i));
    output_flush();
    fault_deliver();
    return sticky_error();
}

cudaError_t host_wait_for_device(void) {
    for (size_t i = 0; i < streams.count; i++) clock_join(&host, &streams.items[i]->clock);
    return host_wait(&host);
}

cudaError_t count_wait(cudaError_t outcome) {
    count_call(HOST_WAITS, 1);
    timeline_spend(time_of_wait());
    return outcome;
}

cudaError_t host_poll(const Clock *clock, bool *polled) {
    if (*polled || host_has_passed(clock)) return host_wait(clock);
    *polled = true;
    return cudaErrorNotReady; // an answer, which does not become the last error
}
