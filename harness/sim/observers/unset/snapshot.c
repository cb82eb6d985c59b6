#include "sim/observers/unset/snapshot.h"

#include "sim/memory/written.h"

enum { SPAN_WORTH_A_GLANCE = 512, BYTES_WORTH_A_LOAD = 4096 };

void take_snapshot(Snapshot *snapshot, const Block *block) {
    if (snapshot->holds_for) return;
    size_t bytes = block->worker->shared_bytes;
    if (!snapshot->bits) snapshot->bits = written_create(bytes);
    snapshot->holds_for = block->shared_written;
    if (memcmp(snapshot->bits, block->shared_written, written_size(bytes)) == 0) return;
    memcpy(snapshot->bits, block->shared_written, written_size(bytes));
    memset(snapshot->known, 0, sizeof snapshot->known);
    snapshot->is_full = all_written(snapshot->bits, 0, bytes);
}

static bool lies_within(const uint8_t *written, const Request *request) {
    const Shape *shape = request->shape;
    if (shape->span <= SPAN_WORTH_A_GLANCE &&
        all_written(written, request->offset + (size_t)shape->lowest, shape->span))
        return true;
    if (shape->span > SPAN_WORTH_A_GLANCE && is_amid_written(written, request)) return true;
    uint64_t missing = 0;
    FOR_EACH_MASK(mask, request) missing |= mask->bits & ~((const uint64_t *)written)[mask->word];
    return !missing;
}

// It is looked over each time that the count of its loads doubles, once that costs less than they
// do.
static void count_load(Snapshot *snapshot, const Allocation *allocation) {
    KnownAllocation *known = &snapshot->allocations[slot_of_allocation(allocation)];
    if (known->allocation != allocation) *known = (KnownAllocation){.allocation = allocation};
    uint64_t loads = ++known->loads;
    if (loads & (loads - 1) || loads < allocation->size / BYTES_WORTH_A_LOAD) return;
    known->is_written = true;
    for (size_t at = 0; known->is_written && at < allocation->size; at += BYTES_WORTH_A_LOAD)
        known->is_written =
            all_written(allocation->written, at, MIN(allocation->size - at, BYTES_WORTH_A_LOAD));
}

bool is_all_written(Snapshot *snapshot, const Request *request) {
    const uint8_t *written = request->region->written;
    if (!written) return true;
    if (snapshot && request->region->allocation) count_load(snapshot, request->region->allocation);
    bool is_strided = request->shape->span > SPAN_WORTH_A_GLANCE;
    if (!snapshot || !is_strided || written != snapshot->holds_for ||
        !lies_within(snapshot->bits, request))
        return lies_within(written, request);
    snapshot->known[slot_of_load(request)] =
        (KnownLoad){request->shape, request->shape->version, request->offset};
    return true;
}
