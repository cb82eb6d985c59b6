// A copy is checked against what its pointers really are, carried out, counted, and queued.
// Whether the host waits for it follows "API synchronization behavior" in the runtime's reference.
#include "sim/runtime/streams/transfer.h"

#include <string.h>

#include "model/device.h"
#include "os/malloc_blocks.h"
#include "os/mapping.h"
#include "sim/memory/written.h"
#include "sim/observers/debugger/debugger.h"
#include "sim/observers/unset/gaps.h"
#include "sim/observers/writers.h"
#include "sim/runtime/ranges.h"
#include "sim/runtime/result.h"
#include "sim/runtime/steering.h"
#include "sim/runtime/streams/capture.h"
#include "sim/runtime/watch/host_reads.h"
#include "sim/runtime/watch/lost_values.h"
#include "sim/runtime/watch/page_watch.h"

// A side, once we know what it points to.
typedef struct {
    Side side;
    const char *role;
    size_t span;            // from its first byte to past its last
    Allocation *allocation; // NULL for pageable host memory
    bool on_device;
} End;

static const char *const KIND_NAMES[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                         "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice",
                                         "cudaMemcpyDefault"};

static bool keeps_pitch(const End *end) {
    return end->allocation && end->allocation->pitch && end->allocation->pitch == end->side.pitch;
}

static bool says_to_device(enum cudaMemcpyKind kind) {
    return kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
}

static bool says_from_device(enum cudaMemcpyKind kind) {
    return kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
}

cudaError_t require_direction(enum cudaMemcpyKind kind, bool to_device, bool from_device) {
    Mistake mistake = {cudaErrorInvalidMemcpyDirection, .cause = "Are the arguments in order?"};
    if ((unsigned)kind > cudaMemcpyDefault)
        return refuse(mistake, "is given %d as its direction", (int)kind);
    if (kind == cudaMemcpyDefault) return cudaSuccess;
    if ((to_device && !says_to_device(kind)) || (from_device && !says_from_device(kind)))
        return refuse(mistake, "copies %s the device, but is told %s", to_device ? "to" : "from",
                      KIND_NAMES[kind]);
    return cudaSuccess;
}

static size_t size_of(struct cudaExtent extent) {
    return saturating_product(saturating_product(extent.width, extent.height), extent.depth);
}

static cudaError_t measure(End *end, struct cudaExtent extent, bool pitched) {
    if (pitched && (end->side.pitch < extent.width || end->side.pitch > MAX_PITCH))
        return refuse(
            (Mistake){extent.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue,
                      .cause = "A pitch is the distance from one row to the next, in "
                               "bytes. For a plain array it is the width in bytes."},
            "has rows of %s bytes, but its %s has a pitch of %s", SIZE(extent.width), end->role,
            SIZE(end->side.pitch));
    if (__builtin_add_overflow(saturating_product(extent.depth - 1, end->side.slice_pitch),
                               saturating_product(extent.height - 1, end->side.pitch),
                               &end->span) ||
        __builtin_add_overflow(end->span, extent.width, &end->span))
        end->span = SIZE_MAX;
    return cudaSuccess;
}

static bool is_device_only(const End *end) {
    const Allocation *allocation = allocation_near(end->side.address);
    return allocation && !host_can_touch(allocation);
}

enum { FEWEST_ROWS = 4 }; // three arrays of one size are more likely a, b and c
enum { LARGE_COPY = 4 << 20, FEW_BYTES = 1024 };
static const char ROWS_APART[] =
    "It looks like a matrix whose rows were allocated one by one. Those do not follow each other "
    "in memory: allocate the matrix as one block, or copy each row by itself.";

static bool is_managed(const End *end) {
    return end->allocation && end->allocation->kind == MEMORY_MANAGED;
}

static const char *why_too_small(const End *end, size_t block) {
    uint64_t address = end->side.address;
    if (is_table_of_rows(address, 2) ||
        is_first_of_rows(address, MAX(end->span / block, FEWEST_ROWS)))
        return ROWS_APART;
    if (end->span > end->side.pitch && end->side.pitch)
        return "Each pointer takes its own pitch. For a plain array, that is the width of a row in "
               "bytes, and not the device's pitch.";
    return "malloc takes bytes too: is a sizeof missing there?";
}

// A real runtime would run off the end of the buffer here, and the program would crash later.
static cudaError_t check_pageable(const End *end) {
    uint64_t address = end->side.address;
    if (handle_find(HANDLE_ARRAY, address))
        return REFUSE_VALUE(ARRAY_IS_NO_POINTER, "is given a cudaArray as its %s", end->role);
    if (end->span <= end->side.malloc_size && malloc_block_is_freed(address, end->span))
        return refuse((Mistake){cudaErrorInvalidValue, .kind = FINDING_USE_AFTER_FREE},
                      "has as its %s a host buffer that has been freed", end->role);
    if (!address || !os_is_mapped(address))
        return REFUSE_VALUE("The host side of a copy needs memory too, as from malloc.",
                            "has %s as its %s", address ? "a pointer to nowhere" : "NULL",
                            end->role);
    uint64_t frame_end = stack_frame_end(address);
    if (frame_end && end->span > frame_end - address)
        return REFUSE_VALUE(
            is_table_of_rows(address, FEWEST_ROWS)
                ? ROWS_APART
                : "If that variable is a pointer, pass it without &. If it is an array, "
                  "compare its size with the copy's.",
            "needs %s bytes, but its %s is a local variable that is smaller", SIZE(end->span),
            end->role);
    size_t block;
    if (!frame_end && overruns_malloc_block(address, end->span, &block))
        return REFUSE_VALUE(why_too_small(end, block),
                            "needs %s bytes, but its %s is a host buffer of at most %s",
                            SIZE(end->span), end->role, SIZE(block));
    if (end->span > INT64_MAX || !os_is_mapped(address + end->span - 1))
        return REFUSE_VALUE("Compare the buffer's size with the copy's. Both are in bytes.",
                            "needs %s bytes, which runs past the end of its %s on the host",
                            SIZE(end->span), end->role);
    return cudaSuccess;
}

static cudaError_t resolve(End *end, bool said_on_device, enum cudaMemcpyKind kind) {
    if (!said_on_device && !allocation_near(end->side.address)) return check_pageable(end);
    TRY(require_device_range(end->side.address, end->span, end->role, &end->allocation));
    bool managed = end->allocation->kind == MEMORY_MANAGED;
    end->on_device =
        managed ? said_on_device || kind == cudaMemcpyDefault : !host_can_touch(end->allocation);
    return cudaSuccess;
}

// The runtime refuses host memory where the direction says device, but not the other way round.
static cudaError_t check_direction(enum cudaMemcpyKind kind, const End *to, const End *from) {
    bool to_device = is_device_only(to);
    bool from_device = is_device_only(from);
    if (kind == cudaMemcpyDefault ||
        !((to_device && !says_to_device(kind)) || (from_device && !says_from_device(kind))))
        return cudaSuccess;
    bool refused = (says_to_device(kind) && !allocation_near(to->side.address)) ||
                   (says_from_device(kind) && !allocation_near(from->side.address));
    return refuse((Mistake){refused ? cudaErrorInvalidValue : cudaSuccess,
                            .cause = "The destination comes first, as in memcpy. Either the "
                                     "pointers are swapped or the direction is wrong."},
                  "is told %s, but its source is on the %s and its destination on the %s",
                  KIND_NAMES[kind], from_device ? "device" : "host", to_device ? "device" : "host");
}

// Rows that follow each other without a gap are handled as one.
static struct cudaExtent merge_rows(struct cudaExtent extent, Side a, Side b) {
    if (a.pitch != extent.width || b.pitch != extent.width) return extent;
    size_t slice = extent.width * extent.height;
    if (extent.depth > 1 && (a.slice_pitch != slice || b.slice_pitch != slice)) return extent;
    return (struct cudaExtent){slice * extent.depth, 1, 1};
}

static uint64_t row_address(const End *end, struct cudaExtent extent, size_t row) {
    return end->side.address + row / extent.height * end->side.slice_pitch +
           row % extent.height * end->side.pitch;
}

typedef struct {
    uint8_t *bytes, *written;
    size_t offset;
} Row;

// Finds a row in the simulator's memory, and notes that the operation touches it.
static Row touch_row(Work *work, const End *end, struct cudaExtent extent, size_t row,
                     bool writes) {
    uint64_t address = row_address(end, extent, row);
    Allocation *allocation = end->allocation;
    if (!allocation) return (Row){.bytes = as_pointer(address)};
    size_t offset = address - allocation->address;
    if (writes && !row)
        allocation->filling = (Filling){work->at, work->name, .amount = work->bytes};
    if (writes) writers_forget(address, extent.width);
    if (writes && extent.width == allocation->size) allocation->uncertain = false;
    work_touch(work, (Touch){allocation, offset, extent.width, writes ? TOUCH_WRITE : TOUCH_READ,
                             work->at});
    return (Row){allocation->bytes + offset, allocation->written, offset};
}

static bool is_too_large_to_copy(const End *end) {
    return steering.uncopied_bytes && !steering.harness_mode && end->allocation &&
           end->allocation->size >= steering.uncopied_bytes;
}

// The last bytes still show whether a result has reached its end.
static void skip_rows(Work *work, const End *to, const End *from, struct cudaExtent extent) {
    if (to->allocation) allocation_assume_written(to->allocation);
    size_t rows = extent.height * extent.depth, kept = MIN(extent.width, sizeof(uint64_t));
    for (size_t row = 0; row < rows; row++) {
        Row source = touch_row(work, from, extent, row, false);
        Row target = touch_row(work, to, extent, row, true);
        if (row == rows - 1)
            memmove(target.bytes + extent.width - kept, source.bytes + extent.width - kept, kept);
    }
}

static void copy_rows(Work *work, const End *to, const End *from, struct cudaExtent extent) {
    // Sparse memory gets small pages, which is slow where one copy fills nearly all of it.
    if (to->allocation && to->span >= MAX(LARGE_COPY, to->allocation->size / 8 * 7))
        os_prefer_huge_pages(to->allocation->bytes, to->allocation->size);
    uint8_t *on_host = NULL;
    if (from->allocation && !is_managed(to) && !is_device_only(to))
        on_host = download_begin(from->allocation, from->side.address - from->allocation->address,
                                 from->span, to->side.address, to->span, to->span == from->span);
    for (size_t row = 0; row < extent.height * extent.depth; row++) {
        Row source = touch_row(work, from, extent, row, false);
        Row target = touch_row(work, to, extent, row, true);
        memmove(target.bytes, source.bytes, extent.width);
        debugger_note_copy(target.bytes, source.bytes, extent.width);
        written_copy(target.written, target.offset, source.written, source.offset, extent.width);
        written_copy(on_host, row_address(to, extent, row) - to->side.address, source.written,
                     source.offset, extent.width);
    }
    if (on_host) download_end();
}

static void move_rows(Work *work, const End *to, const End *from, struct cudaExtent extent) {
    pages_open(to->side.address, to->span);
    pages_open(from->side.address, from->span);
    extent = merge_rows(extent, to->side, from->side);
    bool is_skipped =
        work->bytes > FEW_BYTES && (is_too_large_to_copy(to) || is_too_large_to_copy(from));
    bool is_uncertain = is_skipped || (from->allocation && from->allocation->uncertain);
    bool has_managed = is_managed(to) || is_managed(from);
    if (!is_managed(from) && !is_device_only(from))
        host_accesses(HOST_REPLACES, from->side.address, from->span);
    if (has_managed) managed_lend();
    (is_skipped ? skip_rows : copy_rows)(work, to, from, extent);
    if (has_managed) managed_take_back();
    if (is_uncertain && to->allocation) to->allocation->uncertain = true;
    work->brings_doubt = is_uncertain && !is_device_only(to) && !steering.harness_mode;
    if (work->brings_doubt && !work->may_overlap) findings_doubt(true);
}

static void warn_if_never_written(const End *from) {
    const Allocation *allocation = from->allocation;
    size_t offset = from->side.address - allocation->address;
    if (error_reported() || !result_has_seen_a_launch() || steering.harness_mode) return;
    note_download(from->allocation, offset, from->span);
    bool is_blank = !any_written(allocation->written, offset, from->span);
    if ((is_blank || !host_reads_are_seen()) &&
        report_held_copy(allocation, offset, MAX(from->span, 2)))
        return;
    // A kernel that was given it may have had nothing to store. What the host reads will tell.
    if (!is_blank || (allocation->element && host_reads_are_seen())) return;
    refuse((Mistake){.kind = FINDING_UNINITIALIZED,
                     .about = allocation,
                     .cause = "Is this the buffer that the kernel writes, and does any thread get "
                              "as far as the store?"},
           "brings back bytes that nothing has written, from %s", described(allocation).chars);
}

static Duration account(Work *work, const End *to, const End *from) {
    size_t bytes = work->bytes;
    if (to->on_device == from->on_device) {
        if (!to->on_device) return (Duration){0};
        count_call(DEVICE_COPIES, 1);
        count_call(DEVICE_COPY_BYTES, bytes);
        return time_of_device_traffic(2 * bytes);
    }
    const Allocation *host = to->on_device ? from->allocation : to->allocation;
    bool pinned = host && host->kind != MEMORY_MANAGED;
    work->may_overlap = pinned && !steering.harness_mode;
    if (to->on_device) {
        work->kind = WORK_UPLOAD;
        count_call(UPLOADS, 1);
        count_call(UPLOAD_BYTES, bytes);
        count_call(pinned ? PINNED_UPLOAD_BYTES : PAGEABLE_UPLOAD_BYTES, bytes);
        return time_of_transfer(ENGINE_UPLOAD, bytes, pinned);
    }
    work->kind = WORK_DOWNLOAD;
    count_call(DOWNLOADS, 1);
    count_call(DOWNLOAD_BYTES, bytes);
    count_call(pinned ? PINNED_DOWNLOAD_BYTES : PAGEABLE_DOWNLOAD_BYTES, bytes);
    warn_if_never_written(from);
    return time_of_transfer(ENGINE_DOWNLOAD, bytes, pinned);
}

static bool host_waits_for_copy(const End *to, const End *from, const Operation *operation) {
    if (operation->in_graph) return false;
    if (!operation->blocks) return !to->allocation || (!to->on_device && !from->on_device);
    return !is_device_only(to) || !is_device_only(from);
}

// Such a copy waits for the work before it, and returns once the driver has taken the bytes.
static bool returns_early(const End *to, const End *from, const Operation *operation) {
    return operation->blocks && !from->allocation && is_device_only(to) && !steering.harness_mode;
}

static void advise_pinning(const Work *work, const End *host, const Stream *stream) {
    enum { WORTH_OVERLAPPING = 1024 };
    bool meant_to_overlap =
        work->bytes > SMALL_UPLOAD || (stream->number > 1 && work->bytes >= WORTH_OVERLAPPING);
    if (host->allocation || !meant_to_overlap) return;
    Finding *finding =
        host_finding(FINDING_PAGEABLE_ASYNC, SEVERITY_ADVICE, work->at, (SourceLine){0});
    if (!finding) return;
    text_add(&finding->message, "%s is not asynchronous here, because its %s is pageable memory",
             work->name, host->role);
    text_add(&finding->cause,
             "The host has to wait while the driver moves such bytes, so little can "
             "overlap. Allocate the buffer with cudaMallocHost.");
}

static cudaError_t run_copy(const Operation *operation, Stream *stream) {
    Transfer transfer = operation->copy;
    if (!size_of(transfer.extent)) return cudaSuccess;
    End to = {transfer.to, .role = "destination"};
    End from = {transfer.from, .role = "source"};
    TRY(measure(&to, transfer.extent, transfer.pitched));
    TRY(measure(&from, transfer.extent, transfer.pitched));
    TRY(check_direction(transfer.kind, &to, &from));
    TRY(resolve(&to, says_to_device(transfer.kind), transfer.kind));
    cudaError_t outcome = resolve(&from, says_from_device(transfer.kind), transfer.kind);
    if (outcome && to.allocation) // that a kernel then reads unwritten memory is no second mistake
        written_fill(to.allocation->written, to.side.address - to.allocation->address, to.span,
                     true);
    TRY(outcome);
    if (injected(FAIL_COPY)) return call_failed(cudaErrorInvalidValue);

    bool early = returns_early(&to, &from, operation);
    if (early) TRY(host_wait(stream_end(stream)));
    if (!device_has_faulted()) {
        Work *work = work_create(WORK_COPY, call_name(), call_origin());
        work->bytes = size_of(transfer.extent);
        if (transfer.pitched) count_call(PITCHED_COPIES, 1);
        if (transfer.pitched && (keeps_pitch(&to) || keeps_pitch(&from)))
            count_call(PADDED_COPIES, 1);
        Duration duration = account(work, &to, &from);
        work->seems_done = early;
        if (to.on_device && !from.allocation && work->bytes > SMALL_UPLOAD) host_outlasts_uploads();
        if (!operation->blocks && !operation->in_graph && to.on_device != from.on_device)
            advise_pinning(work, to.on_device ? &from : &to, stream);
        move_rows(work, &to, &from, transfer.extent);
        stream_submit(stream, work, duration);
        // The host feeds pageable memory to the GPU itself, so it is busy until that is done.
        if (!from.allocation) timeline_wait_until(stream->clock.reached);
    }
    return !early && host_waits_for_copy(&to, &from, operation) ? host_wait(stream_end(stream))
                                                                : cudaSuccess;
}

static void repeat_value(uint8_t *row, size_t bytes, Fill fill) {
    if (fill.value_bytes == 1) memset(row, (int)fill.value, bytes);
    for (size_t at = 0; fill.value_bytes > 1 && at < bytes; at += fill.value_bytes)
        memcpy(row + at, &fill.value, fill.value_bytes);
}

static cudaError_t run_fill(const Operation *operation, Stream *stream) {
    Side to = operation->fill.to;
    struct cudaExtent extent = operation->fill.extent;
    if (!size_of(extent)) return cudaSuccess;
    End end = {to, .role = "destination"};
    if (extent.height > 1 && to.pitch < extent.width)
        return REFUSE_VALUE("A pitch is the distance from one row to the next, in bytes.",
                            "has rows of %s bytes, but a pitch of %s", SIZE(extent.width),
                            SIZE(to.pitch));
    TRY(measure(&end, extent, false));
    TRY(require_device_range(to.address, end.span, end.role, &end.allocation));

    Work *work = work_create(WORK_MEMSET, call_name(), call_origin());
    work->bytes = size_of(extent);
    if (operation->fill.value_bytes == 1) note_memset(end.allocation, operation->fill.value);
    count_call(MEMSET_BYTES, work->bytes);
    pages_open(to.address, end.span);
    extent = merge_rows(extent, to, to);
    for (size_t row = 0; row < extent.height * extent.depth; row++) {
        Row target = touch_row(work, &end, extent, row, true);
        repeat_value(target.bytes, extent.width, operation->fill);
        debugger_note_copy(target.bytes, NULL, extent.width);
        written_fill(target.written, target.offset, extent.width, true);
    }
    stream_submit(stream, work, time_of_device_traffic(work->bytes));
    bool waits = operation->blocks && host_can_touch(end.allocation);
    return waits ? host_wait(stream_end(stream)) : cudaSuccess;
}

static cudaError_t issue(Operation operation, struct cudaExtent extent, Schedule schedule) {
    operation.blocks = !schedule.async;
    if (schedule.kept) {
        *schedule.kept = operation;
        return cudaSuccess;
    }
    Stream *stream;
    TRY(stream_resolve(schedule.stream, &stream));
    return size_of(extent) ? operation_issue(stream, operation) : cudaSuccess;
}

// A graph's own memory is there only while it runs, so that is checked then.
static cudaError_t check_kept(End end, Transfer transfer) {
    if (!size_of(transfer.extent)) return REFUSE_VALUE(NULL, "is given a copy of 0 bytes");
    const Allocation *allocation = allocation_near(end.side.address);
    if (!allocation || allocation->freed) return cudaSuccess;
    TRY(measure(&end, transfer.extent, transfer.pitched));
    return resolve(&end, true, transfer.kind);
}

cudaError_t transfer_copy(Transfer transfer, Schedule schedule) {
    TRY(require_direction(transfer.kind, false, false));
    if (schedule.kept) TRY(check_kept((End){transfer.to, .role = "destination"}, transfer));
    if (schedule.kept) TRY(check_kept((End){transfer.from, .role = "source"}, transfer));
    return issue((Operation){cudaGraphNodeTypeMemcpy, run_copy, .copy = transfer}, transfer.extent,
                 schedule);
}

cudaError_t transfer_fill(Fill fill, Schedule schedule) {
    return issue((Operation){cudaGraphNodeTypeMemset, run_fill, .fill = fill}, fill.extent,
                 schedule);
}
