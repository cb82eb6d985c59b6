// One warp's load, store or atomic: where its lanes point, and into what.
#ifndef SIM_ENGINE_REQUEST_H
#define SIM_ENGINE_REQUEST_H

#include <stdalign.h>

#include "sim/engine/code.h"

enum { MAX_WIDTH = 16, POISON_BYTE = 0xFF, OCTET = 8, COMPACT_BITS = 30, BITMAP_BYTES = 1024 };

// Neighbouring lanes that access neighbouring elements.
typedef struct {
    int32_t delta; // in bytes, from the request's first active lane
    uint16_t size, lane;
} Run;

typedef enum { SCATTERED, ONE_WORD, ADJACENT_WORDS } Arrangement;

// A request's addresses relative to its first lane's. A kernel mostly repeats a few shapes in many
// places, so all that follows from a shape is worked out once and kept.
typedef struct {
    Lanes lanes;
    uint32_t width;
    uint64_t version; // two shapes with the same are alike, so observers can keep what follows
    int64_t lowest;
    size_t span;     // from the lowest byte to just past the highest
    bool is_compact; // aligned and within 1 GiB; only then can it have runs
    bool has_runs;   // and a bitmap if it deserves one; many a scattered load needs neither
    bool is_by_lane; // each of the 32 is a run of its own
    bool has_bitmap, overlaps;         // if it has, whether two lanes share a byte
    uint8_t octets[WARP_SIZE / OCTET]; // an Arrangement for each eight lanes
    uint32_t run_count, distinct_count;
    Lanes starts, distinct_starts;         // the first lane of each
    const Run *distinct;                   // less the runs that only repeat others
    alignas(64) int64_t deltas[WARP_SIZE]; // 0 for a lane that is not active
    int64_t active[WARP_SIZE];             // all bits set for one that is
    uint32_t short_deltas[WARP_SIZE], short_active[WARP_SIZE];
    Run runs[WARP_SIZE], fewer_runs[WARP_SIZE];
    // For many runs close together: a bit for each byte from the lowest on.
    uint64_t bitmap[BITMAP_BYTES / 64 + 1];
    uint32_t hash;
} Shape;

enum { PASSING_SHAPES = 8, KEPT_SHAPES = 512, SHAPE_INDEX_BITS = 10 };

// Those of one worker; empty when zeroed. A new shape soon gives its place to another, since a
// scattered one never returns. One that does return is kept for much longer.
typedef struct {
    uint64_t versions;
    uint32_t passed, kept; // how many ever were
    Shape *places[PASSING_SHAPES + KEPT_SHAPES];
    struct {
        uint32_t hash, place; // plus 1
    } index[1 << SHAPE_INDEX_BITS];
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
    const Shape *shape;   // in the stack, its deltas take in the region's `lane_stride`
    uint64_t address;     // of the first active lane, as a GPU has it
    // The rest is for on_transfer.
    size_t offset; // of the first active lane, within the region's bytes
    size_t ahead;  // where a later request of this site may go, as `offset`; 0 if it is not far
    Lanes refused; // whose compare-and-swap wrote nothing
    Lanes within_phase;  // whose atomic, if this is a barrier's count, did not end its phase
    const uint8_t *data; // what a store's lanes are about to write, from lane 0 on
    ByteMasks *masks;    // for FOR_EACH_MASK
} Request;

void find_runs(const Shape *unfinished);

static inline const Shape *with_runs(const Shape *shape) {
    if (!shape->has_runs) find_runs(shape);
    return shape;
}

// For a load, these are the distinct ones.
static inline const Run *request_runs(const Request *request) {
    const Shape *shape = with_runs(request->shape);
    return request->site->kind == ACCESS_READ ? shape->distinct : shape->runs;
}

static inline uint32_t request_run_count(const Request *request) {
    const Shape *shape = with_runs(request->shape);
    return request->site->kind == ACCESS_READ ? shape->distinct_count : shape->run_count;
}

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

// shape.c. A shape stays as it is for the next few calls, and then for as long as its version does.
// `guess` may be any earlier one, or NULL.
const Shape *shape_of(Shapes *all, const Shape *guess, const uint64_t addresses[WARP_SIZE],
                      Lanes lanes, uint32_t width);
void shapes_free(Shapes *all);

// A short cut for scattered lanes: true if all that lies around and between them is written.
static inline bool is_amid_written(const uint8_t *written, const Request *request) {
    const Shape *shape = request->shape;
    size_t start = request->offset + (size_t)shape->lowest;
    const uint64_t *word = (const uint64_t *)written + start / 64,
                   *last = (const uint64_t *)written + (start + shape->span - 1) / 64;
    if (shape->span > (size_t)(shape->has_runs ? shape->run_count : WARP_SIZE) * 256 || ~*word)
        return false;
    uint64_t all = UINT64_MAX;
    for (; word <= last; word++) all &= *word;
    return !~all;
}

// access.c
void mark_stored(const Request *request);
// atomics.c
void transfer_atomics(Request *request, uint8_t *registers);

#endif
