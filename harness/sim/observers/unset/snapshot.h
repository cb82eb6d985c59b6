// Says quickly that all the bytes of a load are written, as they nearly always are.
//
// Most blocks have written the same bytes of shared memory by their first barrier, and then load
// the same ones. So those bits are kept, with the loads that were found to lie within them.
// An allocation that is read often is looked over once as a whole.
#ifndef SIM_OBSERVERS_UNSET_SNAPSHOT_H
#define SIM_OBSERVERS_UNSET_SNAPSHOT_H

#include "sim/engine/worker.h"

enum { KNOWN_LOADS = 512, KNOWN_ALLOCATIONS = 16 };

typedef struct {
    const Shape *shape;
    uint64_t version;
    size_t offset;
} KnownLoad;

typedef struct {
    const Allocation *allocation;
    bool is_written;
    uint64_t loads;
} KnownAllocation;

typedef struct {
    KnownAllocation allocations[KNOWN_ALLOCATIONS];
    uint8_t *bits;
    const uint8_t *holds_for; // the bits of a block that has written at least as much; or NULL
    bool is_full;
    KnownLoad known[KNOWN_LOADS];
} Snapshot;

// For each barrier. Set `holds_for` to NULL when a block starts.
void take_snapshot(Snapshot *snapshot, const Block *block);
bool is_all_written(Snapshot *snapshot, const Request *request); // takes NULL too

static inline size_t slot_of_load(const Request *request) {
    return (request->offset / 4 + request->offset / 128 * 5 + request->site->number * 37) %
           KNOWN_LOADS;
}

static inline size_t slot_of_allocation(const Allocation *allocation) {
    return (allocation->address * 0x9E3779B97F4A7C15U >> 32) % KNOWN_ALLOCATIONS;
}

static inline bool is_known_written(const Snapshot *snapshot, const Request *request) {
    const Allocation *allocation = request->region->allocation;
    if (allocation) {
        const KnownAllocation *whole = &snapshot->allocations[slot_of_allocation(allocation)];
        return whole->allocation == allocation && whole->is_written;
    }
    if (request->region->written != snapshot->holds_for) return false;
    const KnownLoad *known = &snapshot->known[slot_of_load(request)];
    return snapshot->is_full ||
           (known->offset == request->offset && known->shape == request->shape &&
            known->version == request->shape->version);
}

#endif
