// The sign is a count n that is more than the threads: an argument, or else an array's length. A
// loop may still cover the rest, so it counts only if no array of n elements was touched at its
// end. A later launch may cover it too, and then the warning is taken back.
#include "sim/runtime/watch/short_grids.h"

#include "sim/engine/code.h"
#include "sim/observers/observers.h"
#include "sim/observers/unset/gaps.h"
#include "sim/runtime/call.h"
#include "sim/runtime/steering.h"

enum {
    WIDEST_BORDER = 2, // of a stencil in two dimensions, which never touches the corners
    LARGEST_ELEMENT = 64,
    LEAST_FLOAT = 1 << 23, // as an argument that is read as an int
    ROUND_LENGTH = 100     // an array of another length may have been padded
};

// How far a launch got in its arrays of `count` elements, or rows, or columns.
typedef struct {
    uint64_t count, threads;
    bool is_flat, has_written, has_ended;
    const Allocation *started; // one whose first byte was touched
    size_t elements;           // up to the last that was touched, in any
} Reach;

static struct {
    Reach reach;
    const Kernel *kernel;
    SourceLine at;
} reported;

static void note_touch(Touch touch, void *context) {
    Reach *reach = context;
    size_t size = touch.allocation->size, each = size / reach->count,
           end = touch.offset + touch.size;
    if (size % reach->count || (reach->is_flat && each > LARGEST_ELEMENT)) return;
    if (!touch.offset) reach->started = touch.allocation;
    size_t tail = reach->is_flat
                      ? each
                      : (reach->count - reach->threads) * MAX(touch.allocation->element_bytes, 1);
    reach->has_ended |= end + tail > size;
    reach->has_written |= touch.how != TOUCH_READ;
    reach->elements = MAX(reach->elements, round_up(end, each) / each);
}

// Such a kernel is likely to stride over the rest, and the footprint costs a scan.
static bool has_loop(const Launch *launch) {
    LIST_EACH(in, launch->kernel->code->function->code)
        if (in->flags & FLAG_LOOPS) return true;
    return false;
}

static bool report_if_short(const Launch *launch, int axis, uint64_t count, const char *how) {
    Reach reach = {count, (uint64_t)launch->grid[axis] * launch->block[axis],
                   .is_flat = launch->grid[1] * launch->block[1] == 1};
    bool is_rounded_down = count / launch->block[axis] == launch->grid[axis];
    if (count <= reach.threads + (reach.is_flat ? 0 : WIDEST_BORDER) ||
        (!is_rounded_down && (!reach.is_flat || reach.threads < WARP_SIZE || has_loop(launch))))
        return false;
    launch_footprint(note_touch, &reach);
    if (!reach.started || reach.has_ended) return false;
    bool takes_one_each = reach.elements == reach.threads && reach.has_written &&
                          reach.started->element_bytes * count == reach.started->size;
    if ((!is_rounded_down || *how) && !takes_one_each) return false;
    reported.reach = reach;
    reported.kernel = launch->kernel;
    reported.at = launch->origin;
    Finding *finding =
        host_finding(FINDING_UNINITIALIZED, SEVERITY_WARNING, launch->origin, (SourceLine){0});
    if (!finding) return true;
    const char *side = axis ? " in y" : " in x", *things = axis ? "rows" : "columns";
    text_add(&finding->message,
             "`%s` is given %s%s, but has only %s threads%s, so no thread takes the last %s %s",
             launch->kernel->name, how, SIZE(count), SIZE(reach.threads), reach.is_flat ? "" : side,
             SIZE(count - reach.threads), reach.is_flat ? "elements" : things);
    text_add(&finding->cause, is_rounded_down ? ROUND_THE_GRID_UP
                                              : "The blocks times the threads in each must be at "
                                                "least n: <<<(n + 255) / 256, 256>>>.");
    return true;
}

static void withdraw_if_continued(const Launch *launch) {
    Reach reach = reported.reach;
    if (!reach.started || reach.started->freed || !is_given_to(launch, reach.started) ||
        (launch->kernel != reported.kernel && block_count(launch) > 1))
        return;
    launch_footprint(note_touch, &reach);
    if (reach.elements == reported.reach.elements) return;
    finding_withdraw(FINDING_UNINITIALIZED, SEVERITY_WARNING, reported.at);
    reported.reach.started = NULL;
}

// For a kernel that has its n built in.
static uint64_t length_of_argument(const Launch *launch, size_t index) {
    const Allocation *array = allocation_in_argument(launch, index);
    uint64_t length = array && array->element ? array->size / array->element_bytes : 0;
    bool is_telling = length % ROUND_LENGTH == 0 && length / launch->block[0] == launch->grid[0];
    return is_telling && launch->grid[1] * launch->block[1] == 1 ? length : 0;
}

void check_grid_size(const Launch *launch) {
    if (launch->largest_race_checked) return; // then the footprint lacks some arrays
    if (steering.in_check) return;            // which knows the right output, and need not guess
    withdraw_if_continued(launch);
    bool has_count = false;
    for (size_t i = 0; i < launch->kernel->parameter_count; i++) {
        uint64_t count = count_in_argument(launch, i);
        has_count |= count && count < LEAST_FLOAT;
        if (report_if_short(launch, 0, count, "") || report_if_short(launch, 1, count, "")) return;
    }
    for (size_t i = 0; !has_count && i < launch->kernel->parameter_count; i++) {
        if (report_if_short(launch, 0, length_of_argument(launch, i), "an array of ")) return;
    }
}
