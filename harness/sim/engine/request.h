// One warp's load, store or atomic: where its lanes point, and into what.
#ifndef SIM_ENGINE_REQUEST_H
#define SIM_ENGINE_REQUEST_H

#include <stdalign.h>

#include "sim/engine/code.h"

enum { MAX_WIDTH = 16, POISON_BYTE = 0xFF, OCTET = 8, COMPACT_BITS = 30, BITMAP_BYTES = 512 };

// Neighbouring lanes that access neighbouring elements.
typedef struct {
    int32_t delta; // in bytes, from the request's first active lane
    uint16_t size, lane;
} Run;

typedef enum { SCATTERED, ONE_WORD, ADJACENT_WORDS } Arrangement;

// A request's addresses relative to its first lane's. An instruction mostly repeats its last shape
// somewhere else, so all that follows from the shape is worked out once and kept.
typedef struct {
    alignas(64) int64_t deltas[WARP_SIZE];
    int64_t active[WARP_SIZE]; // all bits set for an active lane
    uint32_t short_deltas[WARP_SIZE], short_active[WARP_SIZE];
    Lanes lanes;
    uint32_t width;
    bool is_compact;  // aligned and within 1 GiB; the runs hold only then
    bool is_by_lane;  // each of the 32 is a run of its own
    uint64_t version; // changes with the shape, so that observers can keep what follows from it
    int64_t lowest;
    size_t span; // from the lowest byte to just past the highest
    uint32_t run_count, distinct_count;
    Lanes starts, distinct_starts;     // the first lane of each
    uint8_t octets[WARP_SIZE / OCTET]; // an Arrangement for each eight lanes
    Run runs[WARP_SIZE];
    Run distinct[WARP_SIZE]; // less the runs that only repeat others
    // For a shape of many runs close together, once it has come again: a bit for each byte from the
    // lowest on, and whether two lanes share one.
    bool wants_bitmap, has_bitmap, overlaps;
    uint64_t bitmap[BITMAP_BYTES / 64 + 1];
} Shape;

// Those of one worker. Two with the same version are alike.
typedef struct {
    Shape *newest;
    uint64_t versions;
} Shapes;

// Some of the 64 bytes that start at offset `word` * 64 in a region's bytes.
typedef struct {
    size_t word;
    uint64_t bits;
} ByteMask;

enum { MOST_MASKS = 2 * WARP_SIZE + BITMAP_BYTES / 64 + 1 };

// All of a request's bytes. Unless its shape `overlaps`, a byte that lanes share comes twice.
typedef struct {
    const ByteMask *end; // NULL until they are worked out
    ByteMask items[MOST_MASKS];
} ByteMasks;

// A stretch of addresses that are in bounds.
typedef struct {
    Space space;
    uint64_t start;
    size_t size;
    size_t offset;      // of `start`, within `bytes` and `written`
    size_t lane_stride; // in the stack, each lane has its own copy, this much further on
    uint8_t *bytes, *written;
    Allocation *allocation;
    const SharedArray *array;
} Region;

typedef struct {
    Warp *warp;
    const Site *site;
    const Region *region; // where the lanes point into several, on_request gets the last
    const Shape *shape;
    uint64_t address; // of the first active lane, as a GPU has it
    // The rest is for on_transfer.
    size_t offset;   // of the first active lane, within the region's bytes
    size_t ahead;    // where a later request of this site may go, as `offset`; 0 if it is not far
    const Run *runs; // the shape's; for a load, its distinct ones
    uint32_t run_count;
    Lanes refused;       // whose compare-and-swap wrote nothing
    Lanes within_phase;  // whose atomic, if this is a barrier's count, did not end its phase
    const uint8_t *data; // what a store's lanes are about to write, from lane 0 on
    ByteMasks *masks;    // for FOR_EACH_MASK
} Request;

void find_masks(ByteMasks *masks, const Shape *shape, size_t offset);

static inline const ByteMask *first_mask(const Request *request) {
    if (!request->masks->end) find_masks(request->masks, request->shape, request->offset);
    return request->masks->items;
}

#define FOR_EACH_MASK(mask, request)                                                               \
    for (const ByteMask *mask = first_mask(request), *mask##_end = (request)->masks->end;          \
         mask < mask##_end; mask++)

static inline uint64_t lane_address(const Request *request, int lane) {
    return request->address + (uint64_t)request->shape->deltas[lane];
}

static inline size_t lane_offset(const Request *request, int lane) {
    return request->offset + (size_t)request->shape->deltas[lane];
}

static inline bool region_holds(const Region *region, uint64_t address, size_t size) {
    return address - region->start < region->size &&
           size <= region->size - (address - region->start);
}

static inline size_t region_offset(const Region *region, int lane, uint64_t address) {
    return region->offset + (size_t)lane * region->lane_stride + (address - region->start);
}

// Shared arrays lie far apart for us, and packed together on a GPU.
static inline uint64_t real_address(const Region *region, uint64_t address) {
    return region->array ? region_offset(region, 0, address) : address;
}

// regions.c
Space space_of_generic(uint64_t *address); // and makes the address one of that space
bool locate(Warp *warp, const Site *site, Space space, uint64_t address, Region *region);
// Like locate, but raises a fault for a bad access. Returns false if it must be left out.
bool locate_checked(Warp *warp, const Site *site, Space space, int lane, uint64_t address,
                    Region *region);
const uint8_t *peek(Warp *warp, int lane, uint64_t generic_address, size_t size);

// shape.c: brings a kept shape up to date. It starts zeroed.
void shape_update(Shape *shape, Shapes *all, const uint64_t addresses[WARP_SIZE], Lanes lanes,
                  uint32_t width);

void shape_draw_bitmap(Shape *shape);

// For a caller that has seen for itself that the shape is as it was.
static inline void shape_comes_again(Shape *shape) {
    if (shape->wants_bitmap) shape_draw_bitmap(shape);
}

// access.c
void mark_stored(const Request *request);
// atomics.c
void transfer_atomics(Request *request, uint8_t *registers);

#endif
