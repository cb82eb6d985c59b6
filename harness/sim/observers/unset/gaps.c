#include "sim/observers/unset/gaps.h"

#include "sim/engine/worker.h"
#include "sim/memory/written.h"
#include "sim/record/findings.h"

typedef struct {
    const Allocation *allocation;
    size_t offset;
    Finding finding;
} HeldCopy;

static LIST(HeldCopy) held_copies;

void hold_for_later_use(const Allocation *allocation, size_t offset, Finding finding) {
    LIST_EACH(held, held_copies) {
        if (held->allocation != allocation) continue;
        finding_free(&held->finding);
        *held = (HeldCopy){allocation, offset, finding};
        return;
    }
    LIST_PUSH(held_copies, (HeldCopy){allocation, offset, finding});
}

static HeldCopy *held_copy_among(const Allocation *allocation, size_t offset, size_t size) {
    LIST_EACH(held, held_copies) {
        if (held->allocation == allocation && allocation->written &&
            !all_written(allocation->written, held->offset, 1) &&
            (size == 1 || held->offset - offset < size))
            return held;
    }
    return NULL;
}

bool report_held_copy(const Allocation *allocation, size_t offset, size_t size) {
    HeldCopy *held = held_copy_among(allocation, offset, size);
    if (!held) return false;
    finding_submit(held->finding);
    *held = held_copies.items[--held_copies.count];
    return true;
}

void note_filling_launch(const Worker *worker) {
    const Launch *launch = worker->launch;
    Filling filling = {launch->origin, .kernel = launch->kernel,
                       .grid = {launch->grid[0], launch->grid[1], launch->grid[2]},
                       .block = {launch->block[0], launch->block[1], launch->block[2]}};
    for (int pass = 0; pass < 2; pass++) {
        LIST_EACH(site, worker->code->sites) {
            Allocation *allocation = worker->sites[(*site)->number].allocation;
            if ((*site)->kind != ACCESS_WRITE || !allocation || !allocation->written) continue;
            if (pass == 0) allocation->filling = filling;
            if (pass == 1)
                allocation->filling.amount += worker->tallies[(*site)->step].entering_lanes;
        }
    }
}

static size_t count_unwritten(const Allocation *allocation, size_t offset, size_t size) {
    size_t count = 0;
    for (size_t end = offset + size; offset < end; offset += WRITTEN_STRIDE)
        count += (size_t)__builtin_popcountll(written_mask(offset, end) &
                                              ~written_word(allocation->written, offset));
    return count;
}

static bool lacks_only_its_end(const Allocation *allocation) {
    return all_written(allocation->written, 0,
                       allocation->size - count_unwritten(allocation, 0, allocation->size));
}

static bool has_overwritten(const Allocation *allocation) {
    return allocation->filling.amount * allocation->element_bytes >
           allocation->size - count_unwritten(allocation, 0, allocation->size);
}

static void explain_short_copy(Text *cause, const Allocation *allocation) {
    const Filling *copy = &allocation->filling;
    text_add(cause, "%s fills only %s of the %s bytes. ", copy->call,
             grouped((int64_t)copy->amount).chars, grouped((int64_t)allocation->size).chars);
    if (copy->amount * allocation->element_bytes == allocation->size)
        text_add(cause,
                 "It is given the number of elements, but takes bytes: multiply by sizeof(%s).",
                 allocation->element);
    else if (copy->amount == sizeof(void *))
        text_add(cause, "That is the size of a pointer: sizeof(p) does not know what p points at.");
    else
        text_add(cause, "Check its size, which is in bytes, not in elements.");
}

static void explain_launch(Text *cause, const Allocation *allocation) {
    const Filling *launch = &allocation->filling;
    const Function *function = launch->kernel->code->function;
    uint64_t x = (uint64_t)launch->grid[0] * launch->block[0],
             y = (uint64_t)launch->grid[1] * launch->block[1];
    bool has_y = reads_special(function, SPECIAL_TID_Y) || reads_special(function, SPECIAL_CTAID_Y);
    if (!function->at.file)
        text_add(cause, "Thrust or CUB wrote only some of it. Check the ranges that the call is "
                        "given, and use only as many results as it says there are.");
    else if (launch->grid[0] > 1 && has_overwritten(allocation) &&
             !reads_special(function, SPECIAL_CTAID_X))
        text_add(cause, "The kernel never uses blockIdx.x, so all blocks write the same elements. "
                        "A thread's place in the grid is blockIdx.x * blockDim.x + threadIdx.x.");
    else if (has_y)
        text_add(cause,
                 "The launch has %s x %s threads. Check that both sides are given, with dim3, that "
                 "each is rounded up, and that x goes with the columns. A border that the kernel "
                 "skips needs a value too.",
                 grouped((int64_t)x).chars, grouped((int64_t)y).chars);
    else if (!lacks_only_its_end(allocation))
        text_add(cause, "Check the index and the stride, and that every branch stores a result. If "
                        "only some elements get one, clear the others first, with cudaMemset.");
    else if (launch->amount % x == 0)
        text_add(cause, ROUND_THE_GRID_UP);
    else
        text_add(cause, "Check the guard's limit, and the elements that are left over when each "
                        "thread takes several.");
}

bool explain_gap(Finding *finding, const Allocation *allocation) {
    const Filling *filling = &allocation->filling;
    if (!filling->at.file || !allocation->written) return false;
    if (filling->call && (filling->amount >= allocation->size || allocation->pitch)) return false;
    if (filling->call)
        explain_short_copy(&finding->cause, allocation);
    else
        explain_launch(&finding->cause, allocation);
    finding_point_at(finding, filling->at, filling->call ? "fills only some" : "writes only some");
    return true;
}

Finding finding_for_gap(const Allocation *allocation, size_t offset, size_t size) {
    const HeldCopy *held = held_copy_among(allocation, offset, MAX(size, 2));
    if (held) {
        Finding finding = finding_copy(&held->finding);
        text_add(&finding.message, "; it is copied");
        return finding;
    }
    Finding finding = {FINDING_UNINITIALIZED, SEVERITY_WARNING, .count = 1};
    if (!explain_gap(&finding, allocation))
        text_add(&finding.cause, "New memory is not cleared, though it often happens to hold "
                                 "zeros. Is this the buffer that the kernel writes, and does any "
                                 "thread get as far as the store?");
    size_t element = MAX(allocation->element_bytes, 1),
           missing = round_up(count_unwritten(allocation, offset, size), element) / element;
    text_add(&finding.message, "nothing has written %s of %s",
             missing * element == allocation->size ? "any" : grouped((int64_t)missing).chars,
             described(allocation).chars);
    return finding;
}
