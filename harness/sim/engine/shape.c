// The shape of a request, which is kept from one request to the next.
#include "sim/engine/lanewise.h"
#include "sim/engine/request.h"

enum { READERS_KEPT = 2, RUNS_WORTH_A_MASK = 3, FEW_NEIGHBOURS = 3 };

// A run in one word, since a CPU stalls on a wide load of what it has just stored in pieces.
static inline void set_run(Run *run, uint32_t delta, uint32_t size, uint32_t lane) {
    uint64_t fields = delta | (uint64_t)size << 32 | (uint64_t)lane << 48;
    memcpy(run, &fields, sizeof *run);
}

static void join_lanes(Shape *shape, Lanes follows) {
    uint32_t count = 0, distinct = 0, repeats = 0, last_delta = 0, last_size = 0;
    Lanes kept = 0;
    shape->starts = shape->lanes & ~follows;
    for (Lanes starts = shape->starts; starts; starts &= starts - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(starts), delta = shape->short_deltas[lane],
                 size = (1U + (uint32_t)__builtin_ctz(~(follows >> lane >> 1))) * shape->width;
        // A write that races with any of several readers in a warp races with one of the first two.
        repeats = (repeats + 1) & -(uint32_t)((delta == last_delta) & (size == last_size));
        last_delta = delta;
        last_size = size;
        set_run(&shape->runs[count++], delta, size, lane);
        set_run(&shape->distinct[distinct], delta, size, lane);
        distinct += repeats < READERS_KEPT;
        kept |= (Lanes)(repeats < READERS_KEPT) << lane;
    }
    shape->run_count = count;
    shape->distinct_count = distinct;
    shape->distinct_starts = kept;
}

// Where lanes are scattered, it is not worth joining the few that happen to be neighbours.
static void find_runs(Shape *shape) {
    const uint32_t *deltas = shape->short_deltas;
    uint32_t width = shape->width;
    Lanes follows = 0, repeats = 0;
    for (int lane = 1; lane < WARP_SIZE; lane++) {
        follows |= -(uint32_t)(deltas[lane] - deltas[lane - 1] == width) & bit_of_lane[lane];
        repeats |= -(uint32_t)(deltas[lane] == deltas[lane - 1]) & bit_of_lane[lane];
    }
    shape->is_by_lane =
        shape->lanes == ALL_LANES && lane_count(follows | repeats) <= FEW_NEIGHBOURS;
    if (!shape->is_by_lane) {
        join_lanes(shape, follows & shape->lanes & shape->lanes << 1);
        return;
    }
    FOR_EACH_LANE(lane) set_run(&shape->runs[lane], deltas[lane], width, (uint32_t)lane);
    memcpy(shape->distinct, shape->runs, sizeof shape->runs);
    shape->run_count = shape->distinct_count = WARP_SIZE;
    shape->starts = shape->distinct_starts = ALL_LANES;
}

static Arrangement arrangement_of(const uint32_t deltas[OCTET]) {
    uint32_t off_one_word = 0, off_adjacent = 0;
    for (uint32_t i = 0; i < OCTET; i++) {
        off_one_word |= deltas[i] - deltas[0];
        off_adjacent |= deltas[i] - deltas[0] - 4 * i;
    }
    return !off_one_word ? ONE_WORD : !off_adjacent ? ADJACENT_WORDS : SCATTERED;
}

static void measure(Shape *restrict shape, const uint64_t *addresses) {
    uint64_t first = addresses[first_lane(shape->lanes)];
    int64_t lowest = 0, highest = 0, low_bits = 0;
    FOR_EACH_LANE(lane) {
        int64_t delta = shape->deltas[lane] =
            (int64_t)(addresses[lane] - first) & shape->active[lane];
        shape->short_deltas[lane] = (uint32_t)delta;
        lowest = MIN(lowest, delta);
        highest = MAX(highest, delta);
        low_bits |= delta;
    }
    shape->lowest = lowest;
    shape->span = (size_t)highest - (size_t)lowest + shape->width;
    shape->is_compact = !(low_bits & (shape->width - 1)) && lowest > -(1 << COMPACT_BITS) &&
                        highest < 1 << COMPACT_BITS;
    for (size_t i = 0; i < COUNT_OF(shape->octets); i++)
        shape->octets[i] = arrangement_of(shape->short_deltas + i * OCTET);
}

static inline ByteMask *add_range(ByteMask *mask, size_t start, size_t size) {
    for (size_t end = start + size, stop; start < end; start = stop) {
        stop = MIN(end, (start | 63) + 1);
        *mask++ = (ByteMask){start / 64, UINT64_MAX >> (64 - (stop - start)) << start % 64};
    }
    return mask;
}

void shape_draw_bitmap(Shape *shape) {
    ByteMask masks[MOST_MASKS], *end = masks;
    for (const Run *run = shape->distinct; run < shape->distinct + shape->distinct_count; run++)
        end = add_range(end, (size_t)(run->delta - shape->lowest), run->size);
    memset(shape->bitmap, 0, sizeof shape->bitmap);
    shape->overlaps = false;
    for (const ByteMask *mask = masks; mask < end; mask++) {
        shape->overlaps |= (shape->bitmap[mask->word] & mask->bits) != 0;
        shape->bitmap[mask->word] |= mask->bits;
    }
    shape->has_bitmap = true;
    shape->wants_bitmap = false;
}

static inline bool fits(const Shape *shape, const uint64_t *addresses, Lanes lanes,
                        uint32_t width) {
    if (shape->lanes != lanes || shape->width != width) return false;
    uint64_t first = addresses[first_lane(lanes)], differences = 0;
    FOR_EACH_LANE(lane)
        differences |= ((addresses[lane] - first) & (uint64_t)shape->active[lane]) ^
                       (uint64_t)shape->deltas[lane];
    return !differences;
}

// An instruction whose shape has changed often has that of the one before it: `count[k]++` loads
// and stores, and a swap moves keys and values.
void shape_update(Shape *shape, Shapes *all, const uint64_t addresses[WARP_SIZE], Lanes lanes,
                  uint32_t width) {
    if (fits(shape, addresses, lanes, width)) {
        shape_comes_again(shape);
        return;
    }
    if (all->newest && all->newest != shape && fits(all->newest, addresses, lanes, width)) {
        shape_comes_again(all->newest);
        *shape = *all->newest;
        return;
    }
    if (shape->lanes != lanes) {
        FOR_EACH_LANE(lane)
            shape->short_active[lane] = -(uint32_t)((lanes & bit_of_lane[lane]) != 0);
        FOR_EACH_LANE(lane) shape->active[lane] = (int32_t)shape->short_active[lane];
    }
    all->newest = shape;
    shape->version = ++all->versions;
    shape->lanes = lanes;
    shape->width = width;
    shape->has_bitmap = shape->overlaps = false;
    measure(shape, addresses);
    if (shape->is_compact) find_runs(shape);
    shape->wants_bitmap =
        shape->is_compact && shape->run_count >= RUNS_WORTH_A_MASK && shape->span <= BITMAP_BYTES;
}

void find_masks(ByteMasks *restrict masks, const Shape *shape, size_t offset) {
    ByteMask *next = masks->items;
    if (shape->has_bitmap) {
        size_t start = offset + (size_t)shape->lowest, shift = start % 64;
        uint64_t carried = 0;
        for (size_t i = 0; i * 64 < shift + shape->span; i++) {
            *next = (ByteMask){start / 64 + i, shape->bitmap[i] << shift | carried};
            carried = shape->bitmap[i] >> 1 >> (63 - shift);
            next += next->bits != 0;
        }
    } else if (shape->is_by_lane && !(offset & (shape->width - 1))) {
        uint64_t element = (UINT64_C(1) << shape->width) - 1;
        FOR_EACH_LANE(lane) {
            size_t start = offset + (size_t)shape->deltas[lane];
            next[lane].word = start / 64;
            next[lane].bits = element << start % 64;
        }
        next += WARP_SIZE;
    } else {
        for (const Run *run = shape->distinct; run < shape->distinct + shape->distinct_count; run++)
            next = add_range(next, offset + (size_t)run->delta, run->size);
    }
    masks->end = next;
}
