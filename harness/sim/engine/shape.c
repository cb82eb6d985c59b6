// The shapes of requests, which are kept from one request to the next.
#include <stdlib.h>

#include "sim/engine/lanewise.h"
#include "sim/engine/request.h"

enum { READERS_KEPT = 2, RUNS_WORTH_A_BITMAP = 3, FEW_NEIGHBOURS = 3, FEW_WORDS = 3 };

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
        set_run(&shape->fewer_runs[distinct], delta, size, lane);
        distinct += repeats < READERS_KEPT;
        kept |= (Lanes)(repeats < READERS_KEPT) << lane;
    }
    shape->run_count = count;
    shape->distinct = shape->fewer_runs;
    shape->distinct_count = distinct;
    shape->distinct_starts = kept;
}

// Where lanes are scattered, it is not worth joining the few that happen to be neighbours.
static void cut_into_runs(Shape *restrict shape) {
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
    shape->distinct = shape->runs;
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

static void measure(Shape *restrict shape, const int64_t *restrict deltas) {
    int64_t lowest = 0, highest = 0, low_bits = 0;
    FOR_EACH_LANE(lane) {
        shape->short_active[lane] = -(uint32_t)((shape->lanes & bit_of_lane[lane]) != 0);
        shape->active[lane] = (int32_t)shape->short_active[lane];
        shape->deltas[lane] = deltas[lane];
        shape->short_deltas[lane] = (uint32_t)deltas[lane];
        lowest = MIN(lowest, deltas[lane]);
        highest = MAX(highest, deltas[lane]);
        low_bits |= deltas[lane];
    }
    shape->lowest = lowest;
    shape->span = (size_t)highest - (size_t)lowest + shape->width;
    shape->is_compact = !(low_bits & (shape->width - 1)) && lowest > -(1 << COMPACT_BITS) &&
                        highest < 1 << COMPACT_BITS;
}

// No element straddles two words, since all are aligned.
static void draw_bitmap(Shape *restrict shape) {
    uint64_t element = (UINT64_C(1) << shape->width) - 1, bits[WARP_SIZE], words[WARP_SIZE];
    FOR_EACH_LANE(lane) {
        uint64_t start = (uint64_t)(shape->deltas[lane] - shape->lowest);
        bits[lane] = element << start % 64;
        words[lane] = start / 64;
    }
    uint64_t count = (shape->span + 63) / 64, bytes = 0;
    memset(shape->bitmap, 0, sizeof shape->bitmap);
    if (count > FEW_WORDS)
        FOR_EACH_LANE(lane) shape->bitmap[words[lane]] |= bits[lane];
    for (uint64_t word = 0; word < count && count <= FEW_WORDS; word++) {
        uint64_t all = 0;
        FOR_EACH_LANE(lane) all |= bits[lane] & -(uint64_t)(words[lane] == word);
        shape->bitmap[word] = all;
    }
    for (size_t word = 0; word < count; word++)
        bytes += (uint64_t)__builtin_popcountll(shape->bitmap[word]);
    shape->overlaps = bytes != (uint64_t)lane_count(shape->lanes) * shape->width;
    shape->has_bitmap = true;
}

// This adds to the shape, and changes nothing that could be seen of it before.
void find_runs(const Shape *unfinished) {
    Shape *shape = (Shape *)unfinished;
    shape->has_runs = true;
    cut_into_runs(shape);
    for (size_t i = 0; i < COUNT_OF(shape->octets); i++)
        shape->octets[i] =
            shape->is_by_lane ? SCATTERED : arrangement_of(shape->short_deltas + i * OCTET);
    if (shape->run_count >= RUNS_WORTH_A_BITMAP &&
        shape->span <= MAX(BITMAP_BYTES / 2, BITMAP_BYTES / WARP_SIZE * shape->run_count))
        draw_bitmap(shape);
}

static inline bool fits(const Shape *shape, const int64_t *deltas, Lanes lanes, uint32_t width) {
    int64_t differences = 0;
    FOR_EACH_LANE(lane) differences |= deltas[lane] ^ shape->deltas[lane];
    return !differences && shape->lanes == lanes && shape->width == width;
}

static inline uint32_t mixed(uint32_t bits) {
    bits *= 0x9E3779B1U;
    return bits ^ bits >> 15;
}

const Shape *shape_of(Shapes *all, const Shape *guess, const uint64_t addresses[WARP_SIZE],
                      Lanes lanes, uint32_t width) {
    alignas(64) int64_t deltas[WARP_SIZE];
    uint64_t first = addresses[first_lane(lanes)];
    uint32_t hash = mixed(lanes) + width;
    FOR_EACH_LANE(lane) {
        deltas[lane] = (int64_t)(addresses[lane] - first) & -(int64_t)(lanes >> lane & 1);
        hash += mixed((uint32_t)deltas[lane] + (uint32_t)lane * 0x01000193U);
    }
    if (guess && guess->hash == hash && fits(guess, deltas, lanes, width)) return guess;
    __typeof__(&*all->index) entry = &all->index[hash * 0x9E3779B1U >> (32 - SHAPE_INDEX_BITS)];
    bool returns = entry->place && entry->hash == hash;
    if (returns && fits(all->places[entry->place - 1], deltas, lanes, width))
        return all->places[entry->place - 1];

    uint32_t place =
        returns ? PASSING_SHAPES + all->kept++ % KEPT_SHAPES : all->passed++ % PASSING_SHAPES;
    if (!all->places[place]) all->places[place] = aligned_alloc(alignof(Shape), sizeof(Shape));
    Shape *shape = all->places[place];
    if (!shape) abort();
    entry->place = place + 1;
    entry->hash = shape->hash = hash;
    shape->version = ++all->versions;
    shape->lanes = lanes;
    shape->width = width;
    shape->has_runs = shape->has_bitmap = shape->overlaps = false;
    memset(shape->octets, SCATTERED, sizeof shape->octets);
    measure(shape, deltas);
    return shape;
}

void shapes_free(Shapes *all) {
    for (size_t i = 0; i < MIN(all->kept, KEPT_SHAPES) + PASSING_SHAPES; i++) free(all->places[i]);
}

static inline ByteMask *add_range(ByteMask *mask, size_t start, size_t size) {
    for (size_t end = start + size, stop; start < end; start = stop) {
        stop = MIN(end, (start | 63) + 1);
        *mask++ = (ByteMask){start / 64, UINT64_MAX >> (64 - (stop - start)) << start % 64};
    }
    return mask;
}

void find_masks(ByteMasks *restrict masks, const Shape *shape, size_t offset) {
    ByteMask *next = masks->items;
    if (with_runs(shape)->has_bitmap) {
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
