// The observer: where marks arise, how they pass through memory, and which uses count.
//
// In memory, an unset byte is one that counts as unwritten. A small table remembers where such
// bytes came from, for as long as the block runs. It alone has the marks of NaNs and of arguments.
#include <stdlib.h>

#include "sim/memory/written.h"
#include "sim/observers/unset/gaps.h"
#include "sim/observers/unset/snapshot.h"
#include "sim/observers/unset/stored_marks.h"

typedef struct {
    bool is_followed;
    LIST(FrameMarks) depths;
    Detours detours;
} WarpMarks;

// A store marks its bytes as written once the observers have seen it, so this is done just after.
typedef struct {
    uint8_t *written;
    size_t offset;
} UnsetByte;

typedef struct {
    Suspects suspects;
    LIST(WarpMarks) warps; // by the block's slot, and then the warp's index
    StoredMarks stored;
    LIST(UnsetByte) unset_bytes;
    Snapshot snapshot;
} Tracker;

static void *begin(Worker *worker) {
    if (unset_values_are_ignored) return NULL;
    Tracker *tracker = alloc_zeroed(1, sizeof *tracker);
    tracker->suspects.worker = worker;
    return tracker;
}

static WarpMarks *marks_of(const Tracker *tracker, const Warp *warp) {
    return &tracker->warps.items[warp->block->slot * warp->worker->warps_per_block + warp->index];
}

static FrameMarks *frame_marks(const Tracker *tracker, const Warp *warp, const Frame *frame) {
    WarpMarks *own = marks_of(tracker, warp);
    while (own->depths.count <= frame->depth) LIST_PUSH(own->depths, (FrameMarks){0});
    return &own->depths.items[frame->depth];
}

static FrameMarks *start_following(Tracker *tracker, Warp *warp, const Frame *frame) {
    WarpMarks *own = marks_of(tracker, warp);
    warp->followers += !own->is_followed;
    own->is_followed = true;
    return frame_marks(tracker, warp, frame);
}

static void on_block_start(void *state, Block *block) {
    Tracker *tracker = state;
    tracker->snapshot.holds_for = NULL;
    tracker->suspects.has_met = false;
    if (block->worker->running == 1) forget_stored_marks(&tracker->stored);
    while (tracker->warps.count < (size_t)(block->slot + 1) * block->worker->warps_per_block)
        LIST_PUSH(tracker->warps, (WarpMarks){0});
    for (const Warp *warp = block->warps; warp < block->warps_end; warp++) {
        WarpMarks *own = marks_of(tracker, warp);
        if (!own->is_followed) continue;
        own->is_followed = false;
        own->detours.lanes = 0;
        LIST_EACH(frame, own->depths) {
            LIST_EACH(slot, *frame) slot->lanes = 0;
        }
    }
}

static void on_barrier(void *state, const Opening *opening) {
    Tracker *tracker = state;
    tracker->suspects.has_met = true;
    take_snapshot(&tracker->snapshot, opening->block);
}

// CUB and Thrust load and sort garbage where a tile is not full, and know what they are doing. What
// they find in global memory is the learner's business, unless they allocated it too.
static bool is_the_librarys_own(const Request *request) {
    const Allocation *allocation = request->region->allocation;
    return request->site->in->flags & FLAG_IN_LIBRARY &&
           (!allocation ||
            same_source_line(allocation->allocated_at, request->warp->worker->launch->origin));
}

static Mark loaded_mark(Tracker *tracker, const Request *request, int lane, size_t offset,
                        size_t size) {
    const Region *region = request->region;
    Mark mark = {0};
    for (size_t byte = 0; byte < size; byte++) {
        bool is_unwritten = region->written && !all_written(region->written, offset + byte, 1);
        Mark stored =
            stored_mark(&tracker->stored, request->warp, key_of(request, lane, offset + byte));
        bool is_marked = stored.bits >> 8 * ((offset + byte) % WORD_BYTES) & 0xFF;
        if (!is_unwritten &&
            !(is_marked && (is_nan_mark(stored) || region->space == SPACE_ARGUMENT)))
            continue;
        if (!is_marked && is_the_librarys_own(request)) continue;
        if (!mark.bits)
            mark.origin = is_marked ? stored.origin
                                    : unwritten_origin(&tracker->suspects, request, lane, offset);
        mark.bits |= UINT64_C(0xFF) << 8 * byte;
    }
    return mark;
}

__attribute__((noinline)) static void mark_loads(Tracker *tracker, const Request *request,
                                                 Lanes near_marks) {
    const Instruction *in = request->site->in;
    const Region *region = request->region;
    // Under -G a bit-field is read before it is set.
    if (in->flags & FLAG_DEBUG_BUILD && region->space == SPACE_LOCAL && !tracker->stored.table)
        return;
    size_t element = request->site->width / in->vector;
    FOR_ACTIVE_LANES(lane, request->shape->lanes) {
        size_t offset = lane_offset(request, lane);
        if (!has_lane(near_marks, lane) &&
            (!region->written || all_written(region->written, offset, request->site->width)))
            continue;
        for (size_t k = 0; k < in->vector; k++) {
            Mark mark = loaded_mark(tracker, request, lane, offset + k * element, element);
            mark.bits = extend(mark.bits, in->type);
            if (mark.bits)
                set_mark(start_following(tracker, request->warp, request->warp->frame),
                         &in->results[k], lane, mark);
        }
    }
}

// The lanes of an atomic take turns, so only the first at each address finds it unwritten.
__attribute__((noinline)) static void check_atomics(Tracker *tracker, const Request *request) {
    if (request->site->in->mode == MODE_EXCH || !request->region->written) return;
    FOR_ACTIVE_LANES(lane, request->shape->lanes) {
        size_t offset = lane_offset(request, lane);
        if (all_written(request->region->written, offset, request->site->width)) continue;
        Mark mark = loaded_mark(tracker, request, lane, offset, request->site->width);
        if (mark.bits)
            note_misuse(&tracker->suspects, mark.origin, USED_IN_STORE, request->site->at);
        report_misuses_for_debugger(&tracker->suspects);
        return;
    }
}

// Whether the host reads it with no copy in between, or the checker is going to.
static bool is_in_plain_sight(const Allocation *allocation) {
    return !allocation->written || (allocation->name && !is_variable(allocation));
}

static void judge_store(Tracker *tracker, const Request *request, Mark mark, bool is_whole,
                        size_t offset) {
    const Allocation *allocation = request->region->allocation;
    const Site *site = request->site;
    bool is_copy = !mark.origin.is_computed && !is_nan_mark(mark);
    if (site->feeds_printf && !is_nan_mark(mark))
        note_misuse(&tracker->suspects, mark.origin, USED_IN_PRINTF, site->at);
    if (!allocation || (is_copy && !is_whole)) return;
    Misuse *misuse = note_misuse(&tracker->suspects, mark.origin, USED_IN_STORE, site->at);
    if (!misuse) return;
    if (!is_copy || is_in_plain_sight(allocation) || mark.origin.kind != ODD_UNWRITTEN) {
        misuse->copied_to = NULL;
    } else if (misuse->count == 1) {
        misuse->copied_to = allocation;
        misuse->copied_offset = offset;
    }
}

static void keep_in_memory(Tracker *tracker, const Request *request, int lane, size_t offset,
                           size_t size, Mark mark) {
    uint8_t *written = request->region->written;
    bool was_reported = request->region->allocation &&
                        (mark.origin.is_computed || mark.origin.kind != ODD_UNWRITTEN);
    if (was_reported) mark.bits = 0;
    if (mark.bits && request->region->allocation) require_order(request->warp->worker);
    size = MIN(size, sizeof mark.bits);
    for (size_t byte = 0; byte < size; byte += WORD_BYTES) {
        uint64_t bits = low_bits(mark.bits >> 8 * byte, 8 * MIN(size, WORD_BYTES));
        store_mark(&tracker->stored, request->warp, key_of(request, lane, offset + byte),
                   (Mark){bits << 8 * (offset % WORD_BYTES), mark.origin});
    }
    for (size_t byte = 0; written && !is_nan_mark(mark) && byte < size; byte++) {
        if (mark.bits >> 8 * byte & 0xFF)
            LIST_PUSH(tracker->unset_bytes, (UnsetByte){written, offset + byte});
    }
}

__attribute__((noinline)) static void mark_stores(Tracker *tracker, const Request *request) {
    const Instruction *in = request->site->in;
    const FrameMarks *frame = frame_marks(tracker, request->warp, request->warp->frame);
    size_t element = request->site->width / in->vector;
    Lanes some = 0, all = ALL_LANES;
    for (size_t k = 0; k < in->vector; k++) {
        some |= marked_lanes(frame, &in->sources[k]);
        all &= marked_lanes(frame, &in->sources[k]);
    }
    Lanes lanes = request->shape->lanes;
    if (!(lanes & some)) lanes = lanes_near_marks(&tracker->stored, request);
    FOR_ACTIVE_LANES(lane, lanes) {
        for (size_t k = 0; k < in->vector; k++) {
            Mark mark = mark_of(frame, &in->sources[k], lane);
            size_t offset = lane_offset(request, lane) + k * element;
            mark.bits = low_bits(mark.bits, 8 * element);
            bool is_whole = has_lane(all, lane) && mark.bits == low_bits(UINT64_MAX, 8 * element);
            if (mark.bits) judge_store(tracker, request, mark, is_whole, offset);
            keep_in_memory(tracker, request, lane, offset, element, mark);
        }
    }
}

__attribute__((noinline)) static void check_transfer(Tracker *tracker, const Request *request) {
    if (request->site->kind == ACCESS_WRITE) {
        mark_stores(tracker, request);
        report_misuses_for_debugger(&tracker->suspects);
        return;
    }
    const StoredMarks *stored = &tracker->stored;
    bool may_be_marked = stored->has_nans || request->region->space == SPACE_ARGUMENT;
    Lanes near_marks = may_be_marked ? lanes_near_marks(stored, request) : 0;
    // A stored mark takes bytes from those that are written, so the snapshot no longer holds.
    if (!near_marks && is_all_written(stored->table ? NULL : &tracker->snapshot, request)) return;
    if (request->site->kind == ACCESS_ATOMIC)
        check_atomics(tracker, request);
    else
        mark_loads(tracker, request, near_marks);
}

static void on_transfer(void *state, const Request *request) {
    const Tracker *tracker = state;
    bool is_clean = request->site->kind == ACCESS_WRITE
                        ? !request->warp->followers
                        : is_known_written(&tracker->snapshot, request);
    if (!is_clean || tracker->stored.table) check_transfer(state, request);
}

static void on_odd_value(void *state, Warp *warp, const Frame *frame, const Step *step, Lanes lanes,
                         OddValue kind) {
    const Instruction *in = step->in;
    if (in->flags & FLAG_IN_LIBRARY && kind == ODD_SOURCE_OUTSIDE_MASK) return;
    FrameMarks *marks = start_following(state, warp, frame);
    FOR_ACTIVE_LANES(lane,
                     lanes & ~(kind >= ODD_NEW_NAN ? marked_lanes(marks, &in->results[0]) : 0)) {
        Origin origin = {kind, .thread = warp->first_thread + (uint32_t)lane};
        if (kind != ODD_VARIABLE) origin.at = line_of(frame->routine, in);
        if (in->opcode == OP_SHFL)
            origin.byte = shuffle_source(in, frame->registers, lane, &(bool){0});
        set_mark(marks, &in->results[0], lane,
                 (Mark){low_bits(UINT64_MAX, type_bits(in->type)), origin});
    }
}

static void check_use(Tracker *tracker, FrameMarks *frame, const Operand *operand, Lanes lanes,
                      Use use, SourceLine at) {
    FOR_ACTIVE_LANES(lane, marked_lanes(frame, operand) & lanes) {
        Misuse *misuse = NULL;
        Mark mark = mark_of(frame, operand, lane);
        if (!is_nan_mark(mark) || use == USED_IN_STORE)
            misuse = note_misuse(&tracker->suspects, mark.origin, use, at);
        if (misuse) misuse->copied_to = NULL;
        report_misuses_for_debugger(&tracker->suspects);
    }
}

static void pass_on(Tracker *tracker, const Warp *warp, Lanes lanes, const Frame *to, Span target,
                    const Frame *from, Span source) {
    FOR_ACTIVE_LANES(lane, lanes) {
        for (size_t byte = 0; byte < MIN(target.size, source.size); byte += WORD_BYTES)
            store_mark(
                &tracker->stored, warp,
                stack_key(warp, lane, to->stack_start + target.offset + byte),
                stored_mark(&tracker->stored, warp,
                            stack_key(warp, lane, from->stack_start + source.offset + byte)));
    }
}

static void follow_calls(Tracker *tracker, const Warp *warp, const Step *step, Lanes lanes) {
    const Frame *frame = warp->frame;
    const Function *function = frame->routine->function;
    const Call *call = frame->call->in->call;
    if (step->in->opcode == OP_RET)
        pass_on(tracker, warp, lanes, frame->caller, call->result, frame, function->result);
    if (step != frame->routine->steps) return;
    LIST_EACH(slot, *frame_marks(tracker, warp, frame)) slot->lanes &= ~lanes;
    for (size_t i = 0; i < MIN(call->argument_count, function->parameters.count); i++)
        pass_on(tracker, warp, lanes, frame, function->parameters.items[i], frame->caller,
                call->arguments[i]);
}

__attribute__((noinline)) static void follow_step(Tracker *tracker, Warp *warp, const Step *step,
                                                  Lanes lanes) {
    const Instruction *in = step->in;
    LIST_EACH(byte, tracker->unset_bytes) written_fill(byte->written, byte->offset, 1, false);
    tracker->unset_bytes.count = 0;
    FrameMarks *frame = frame_marks(tracker, warp, warp->frame);
    if (warp->frame->caller) follow_calls(tracker, warp, step, lanes);
    lanes = follow_detours(&marks_of(tracker, warp)->detours, frame, warp, step, lanes);

    SourceLine at = line_of(warp->frame->routine, in);
    if (in->predicate.value) {
        check_use(tracker, frame, &in->predicate, lanes, USED_IN_BRANCH, at);
        lanes &= true_lanes(warp->frame->registers, &in->predicate);
    }
    check_use(tracker, frame, &in->base, lanes, USED_IN_ADDRESS, at);
    Lanes marked = 0;
    for (int k = 0; k < in->source_count; k++)
        marked |= marked_lanes(frame, &in->sources[k]) & lanes;
    bool is_atomic = in->opcode == OP_ATOM || in->opcode == OP_RED,
         computes = !step->site && in->result_count && in->opcode != OP_BAR_RED;
    if (marked && computes) {
        propagate(frame, warp, step, lanes);
        return;
    }
    for (int k = 0; marked && in->opcode != OP_ST && k < in->source_count; k++)
        check_use(tracker, frame, &in->sources[k], lanes,
                  is_atomic   ? USED_IN_STORE
                  : step->run ? USED_IN_ADDRESS
                              : USED_IN_BRANCH,
                  at);
    for (int k = 0; k < in->result_count; k++) clear_marks(frame, &in->results[k], lanes);
    clear_marks(frame, &in->predicate_result, lanes);
}

static inline Lanes marked_in(const FrameMarks *frame, const Instruction *in) {
    Lanes marked = marked_lanes(frame, &in->predicate) | marked_lanes(frame, &in->base) |
                   marked_lanes(frame, &in->predicate_result);
    for (int k = 0; k < in->source_count; k++) marked |= marked_lanes(frame, &in->sources[k]);
    for (int k = 0; k < in->result_count; k++) marked |= marked_lanes(frame, &in->results[k]);
    return marked;
}

// Most steps of a warp that holds a mark do not touch it.
static void on_followed_step(void *state, Warp *warp, const Step *step, Lanes lanes) {
    Tracker *tracker = state;
    const WarpMarks *own = marks_of(tracker, warp);
    if (own->is_followed && (tracker->unset_bytes.count || warp->frame->caller ||
                             (own->detours.lanes | marked_in(own->depths.items, step->in)) & lanes))
        follow_step(tracker, warp, step, lanes);
}

static void report(void *state, LaunchResult *result) {
    Tracker *tracker = state;
    report_misuses(&tracker->suspects);
    if (result->end == KERNEL_FINISHED) note_filling_launch(tracker->suspects.worker);
}

static void release(void *state) {
    Tracker *tracker = state;
    LIST_EACH(warp, tracker->warps) {
        LIST_EACH(frame, warp->depths) {
            LIST_EACH(slot, *frame) free(slot->marks);
            free(frame->items);
        }
        free(warp->depths.items);
        free(warp->detours.items);
    }
    free(tracker->warps.items);
    free(tracker->snapshot.bits);
    free(tracker->stored.table);
    free(tracker->unset_bytes.items);
    free(tracker->suspects.regions.items);
    free(tracker->suspects.misuses.items);
    free(tracker);
}

const Observer unset_observer = {begin,
                                 report,
                                 release,
                                 .on_block_start = on_block_start,
                                 .on_barrier = on_barrier,
                                 .on_followed_step = on_followed_step,
                                 .on_odd_value = on_odd_value,
                                 .on_transfer = on_transfer,
                                 .merge = merge_nothing};
