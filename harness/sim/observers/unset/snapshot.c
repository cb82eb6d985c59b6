#include "sim/observers/unset/snapshot.h"

#include "sim/memory/written.h"

enum { SPAN_WORTH_A_GLANCE = 512 };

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

bool is_all_written(Snapshot *snapshot, const Request *request) {
    const uint8_t *written = request->region->written;
    if (!written) return true;
    bool is_strided = request->shape->span > SPAN_WORTH_A_GLANCE;
    if (!snapshot || !is_strided || written != snapshot->holds_for ||
        !lies_within(snapshot->bits, request))
        return lies_within(written, request);
    snapshot->known[slot_of_load(request)] =
        (KnownLoad){request->shape, request->shape->version, request->offset};
    return true;
}
