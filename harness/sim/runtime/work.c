// Two operations that nothing orders may run at the same time. That is overlap if they keep to
// their own bytes, and a mistake if they do not, however the output happens to turn out.
#include "sim/runtime/work.h"

#include <stdlib.h>

#include "sim/record/line_counts.h"
#include "sim/runtime/call.h"

enum { MAX_TOUCHES = 16384 }; // further runs of bytes go unchecked

static Work *deferred;

Work *work_create(WorkKind kind, const char *name, SourceLine at) {
    Work *work = alloc_zeroed(1, sizeof *work);
    *work = (Work){.kind = kind, .name = name, .at = at};
    return work;
}

void work_free(Work *work) {
    if (work == deferred) deferred = NULL;
    free(work->touches.items);
    free(work->textures.items);
    free(work);
}

void work_touch(Work *work, Touch touch) {
    if (work->touches.count < MAX_TOUCHES) LIST_PUSH(work->touches, touch);
}

void work_defer_touches(Work *kernel) {
    deferred = kernel;
}

static void keep_touch(Touch touch, void *work) {
    work_touch(work, touch);
}

void work_fetch_deferred_touches(void) {
    if (deferred) launch_footprint(keep_touch, deferred);
    deferred = NULL;
}

static int by_address(const void *a, const void *b) {
    return (touch_start(a) > touch_start(b)) - (touch_start(a) < touch_start(b));
}

static void sort_touches(Work *work) {
    Touch *touches = work->touches.items;
    for (size_t i = 1; i < work->touches.count; i++) {
        if (by_address(&touches[i - 1], &touches[i]) <= 0) continue;
        qsort(touches, work->touches.count, sizeof *touches, by_address);
        return;
    }
}

void work_describe(Text *out, const Work *work) {
    text_add(out, work->kind == WORK_KERNEL ? "kernel `%s`" : "%s", work->name);
}

const char *touch_verb(const Touch *touch) {
    static const char *const verbs[] = {"reads", "writes", "updates"};
    return verbs[touch->how];
}

static void describe_in_stream(Text *out, const Work *work) {
    work_describe(out, work);
    if (work->in_graph)
        text_add(out, " in a graph");
    else if (!work->tick)
        return;
    else if (work->stream)
        text_add(out, " in stream %zu", work->stream);
    else
        text_add(out, " in the default stream");
}

// The reference promises no more for a small upload, but on an H100 none was ever seen to be late.
static Severity severity_of(const Work *earlier) {
    return earlier->seems_done && earlier->bytes <= SMALL_UPLOAD ? SEVERITY_WARNING
                                                                 : SEVERITY_ERROR;
}

// For a line that was first seen with a small upload.
static void make_an_error(SourceLine at) {
    Finding *known;
    for (size_t i = 0; (known = finding_at(i)); i++) {
        if (known->kind == FINDING_UNSYNCHRONIZED && same_source_line(finding_line(known, 0), at))
            known->severity = SEVERITY_ERROR;
    }
}

static const char *verb_of(const Work *work, const Touch *touch) {
    return work->kind == WORK_ALLOCATE ? "allocates"
           : work->kind == WORK_FREE   ? "frees"
                                       : touch_verb(touch);
}

static const char *cause_of(Finding *finding, const Work *earlier, const Work *later) {
    SourceLine idle_wait = later->idle_wait_at.file ? later->idle_wait_at : earlier->idle_wait_at;
    if (idle_wait.file) {
        finding_point_at(finding, idle_wait, "waits before the event is recorded");
        return "cudaStreamWaitEvent waits only for what has been recorded when it is called. Call "
               "cudaEventRecord first, and cudaStreamWaitEvent after it.";
    }
    if (later->early_record.at.file && later->early_record.stream == earlier->stream) {
        finding_point_at(finding, later->early_record.at, "recorded before that work");
        return "An event stands only for the work that came before it in its stream. Call "
               "cudaEventRecord after the work that is to be waited for.";
    }
    if (earlier->in_graph && later->in_graph)
        return "No edge orders these two. Make one depend on the other: in a capture, with "
               "cudaEventRecord and cudaStreamWaitEvent. Two graphs are ordered as any work is.";
    if (earlier->seems_done)
        return "From pageable memory, cudaMemcpy may return before the bytes have arrived, and a "
               "non-blocking stream does not wait for it. Copy in that stream with "
               "cudaMemcpyAsync, or call cudaDeviceSynchronize first.";
    if (!later->tick)
        return "cudaFree does not wait for the device if the memory came from cudaMallocAsync. "
               "Wait first, or use cudaFreeAsync in the same stream.";
    if (earlier->kind == WORK_ALLOCATE || later->kind == WORK_FREE)
        return "Memory from cudaMallocAsync is there only between its allocation and its release, "
               "in their streams' order. Use it in that stream, or order the streams with "
               "cudaEventRecord and cudaStreamWaitEvent.";
    return "Work in different streams runs in any order. Put both in one stream, give each stream "
           "memory of its own, or order them with cudaEventRecord and cudaStreamWaitEvent.";
}

static void report_conflict(const Work *earlier, const Touch *first, const Work *later,
                            const Touch *second) {
    // The kernel found nothing there only because it ran first.
    if (earlier->kind == WORK_KERNEL && second->how != TOUCH_READ && later->kind != WORK_FREE)
        finding_withdraw(FINDING_UNINITIALIZED, SEVERITY_ERROR, first->at);
    Finding *finding =
        host_finding(FINDING_UNSYNCHRONIZED, severity_of(earlier), later->at, earlier->at);
    if (!finding && earlier->seems_done && severity_of(earlier) == SEVERITY_ERROR)
        make_an_error(later->at);
    if (!finding) return;
    if (finding->locations.count == 2)
        finding_label(finding, verb_of(later, second), verb_of(earlier, first));
    if (later->kind == WORK_KERNEL)
        finding_point_at(finding, second->at, "the kernel's access");
    else if (earlier->kind == WORK_KERNEL)
        finding_point_at(finding, first->at, "the kernel's access");
    describe_in_stream(&finding->message, later);
    text_add(&finding->message, " %s byte %s of %s while ", verb_of(later, second),
             SIZE(MAX(first->offset, second->offset)), described(first->allocation).chars);
    describe_in_stream(&finding->message, earlier);
    text_add(&finding->message, ", which %s it, may still be running", verb_of(earlier, first));
    text_add(&finding->cause, "%s", cause_of(finding, earlier, later));
}

static void find_conflict(const Work *earlier, const Work *later) {
    size_t i = 0;
    size_t j = 0;
    while (i < earlier->touches.count && j < later->touches.count) {
        const Touch *a = &earlier->touches.items[i];
        const Touch *b = &later->touches.items[j];
        uint64_t a_end = touch_start(a) + a->size;
        uint64_t b_end = touch_start(b) + b->size;
        bool share_bytes = touch_start(a) < b_end && touch_start(b) < a_end;
        if (share_bytes && (a->how != b->how || a->how == TOUCH_WRITE)) {
            report_conflict(earlier, a, later, b);
            return;
        }
        if (a_end <= b_end)
            i++;
        else
            j++;
    }
}

static void count_once(const Work *copy, Counter counter, bool *counted) {
    if (!*counted) counts_record(profile_counts(copy->at), counter, copy->bytes);
    *counted = true;
}

static void count_overlap(Work *copy, const Work *other) {
    if (!copy->may_overlap) return;
    if (other->kind == WORK_KERNEL)
        count_once(copy, OVERLAPPABLE_COPY_BYTES, &copy->counted_overlappable);
    if (copy->kind == WORK_UPLOAD && other->kind == WORK_DOWNLOAD && other->may_overlap)
        count_once(copy, DUPLEX_UPLOAD_BYTES, &copy->counted_duplex);
}

void report_if_conflicting(Work *earlier, Work *later) {
    count_overlap(earlier, later);
    count_overlap(later, earlier);
    if (earlier == deferred || later == deferred) work_fetch_deferred_touches();
    sort_touches(earlier);
    sort_touches(later);
    find_conflict(earlier, later);
}
