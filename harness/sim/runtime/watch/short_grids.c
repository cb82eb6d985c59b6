// The sign is an argument n for which the grid is n / threads, with something left over. A loop may
// still cover the rest, so it counts only if no array of n elements was touched at its end.
#include "sim/runtime/watch/short_grids.h"

#include "sim/engine/code.h"
#include "sim/observers/observers.h"
#include "sim/observers/unset/gaps.h"
#include "sim/runtime/call.h"

// A stencil in two dimensions leaves out a border, and never touches the corners.
enum { WIDEST_BORDER = 2, LARGEST_ELEMENT = 64 };

typedef struct {
    uint64_t count, left_over;
    bool is_flat;
    const Allocation *started; // an array of that length whose first byte was touched
    bool has_ended;
} Reach;

// What was last reported, until we know that no launch of one block takes the rest.
static struct {
    const Allocation *allocation;
    SourceLine at;
} last;

static void note_touch(Touch touch, void *context) {
    Reach *reach = context;
    size_t size = touch.allocation->size, each = size / reach->count;
    if (size % reach->count || (reach->is_flat && each > LARGEST_ELEMENT)) return;
    if (!touch.offset) reach->started = touch.allocation;
    size_t end = reach->is_flat ? each : reach->left_over * MAX(touch.allocation->element_bytes, 1);
    reach->has_ended |= touch.offset + touch.size + end > size;
}

static bool report_if_short(const Launch *launch, int axis, uint64_t count) {
    uint64_t threads = (uint64_t)launch->grid[axis] * launch->block[axis];
    Reach reach = {count, count - threads, .is_flat = launch->grid[1] * launch->block[1] == 1};
    if (count / launch->block[axis] != launch->grid[axis] ||
        count - threads <= (reach.is_flat ? 0 : WIDEST_BORDER))
        return false;
    launch_footprint(note_touch, &reach);
    if (!reach.started || reach.has_ended) return false;
    last.allocation = reach.started;
    last.at = launch->origin;
    Finding *finding =
        host_finding(FINDING_UNINITIALIZED, SEVERITY_WARNING, launch->origin, (SourceLine){0});
    if (!finding) return true;
    text_add(&finding->message,
             "`%s` is given %s, but has only %s threads%s, so no thread takes the last %s %s",
             launch->kernel->name, SIZE(count), SIZE(threads),
             reach.is_flat ? ""
             : axis        ? " in y"
                           : " in x",
             SIZE(reach.left_over),
             reach.is_flat ? "elements"
             : axis        ? "rows"
                           : "columns");
    text_add(&finding->cause, ROUND_THE_GRID_UP);
    return true;
}

void check_grid_size(const Launch *launch) {
    if (last.allocation && block_count(launch) == 1 && is_given_to(launch, last.allocation) &&
        !same_source_line(last.at, launch->origin))
        finding_withdraw(FINDING_UNINITIALIZED, last.at);
    last.allocation = NULL;
    if (launch->largest_race_checked) return; // then the footprint lacks some arrays
    for (size_t i = 0; i < launch->kernel->parameter_count; i++) {
        uint64_t count = count_in_argument(launch, i);
        if (report_if_short(launch, 0, count) || report_if_short(launch, 1, count)) return;
    }
}
