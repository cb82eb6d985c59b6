// Quicker forms of the rules in cost_rules.c, for kernels whose every request has a new shape.
// Those rules are the reference, and a test holds the two equal.
#include "sim/observers/costs/costs.h"

// The lanes' addresses, after as many that are far from them all. A compact shape needs only 32
// bits of each. An idle lane has the first active one's, and so adds no sector and no word.
typedef struct {
    alignas(64) uint32_t of[2 * WARP_SIZE];
} Addresses;

static const uint32_t FAR = 1U << 31;

static inline uint32_t *line_up(Addresses *restrict all, const Shape *shape, uint32_t first) {
    FOR_EACH_LANE(lane) {
        all->of[lane] = first + FAR;
        all->of[WARP_SIZE + lane] = first + shape->short_deltas[lane];
    }
    return all->of + WARP_SIZE;
}

// A lane is the first in its aligned piece of any size up to its gap.
static inline void find_gaps(const uint32_t *addresses, uint32_t *restrict gaps) {
    FOR_EACH_LANE(lane) gaps[lane] = UINT32_MAX;
    for (int back = 1; back < WARP_SIZE; back++)
        FOR_EACH_LANE(lane) gaps[lane] = MIN(gaps[lane], addresses[lane] ^ addresses[lane - back]);
}

static inline uint8_t pieces(const uint32_t *gaps, uint32_t size) {
    uint32_t count = 0;
    FOR_EACH_LANE(lane) count += gaps[lane] >= size;
    return (uint8_t)count;
}

static uint8_t wavefronts(const uint32_t *addresses, Lanes lanes) {
    uint32_t banks[WARP_SIZE], gaps[WARP_SIZE], in_use = 0;
    FOR_EACH_LANE(lane) in_use |= 1U << (banks[lane] = addresses[lane] / BANK_BYTES % BANKS);
    if (lane_count(in_use) == lane_count(lanes)) return 1;
    find_gaps(addresses, gaps);
    FOR_EACH_LANE(lane)
        banks[lane] = gaps[lane] >= BANK_BYTES ? banks[lane] : BANKS + (uint32_t)lane;
    uint8_t words[BANKS + WARP_SIZE] = {0}, busiest = 0;
    FOR_EACH_LANE(lane) words[banks[lane]]++;
    for (int bank = 0; bank < BANKS; bank++) busiest = MAX(busiest, words[bank]);
    return busiest;
}

static uint8_t atomic_passes(uint32_t *addresses, const Shape *shape) {
    uint32_t far = addresses[-1], earlier[WARP_SIZE] = {0}, most = 0;
    FOR_EACH_LANE(lane) addresses[lane] = shape->short_active[lane] ? addresses[lane] : far;
    for (int back = 1; back < WARP_SIZE; back++)
        FOR_EACH_LANE(lane) earlier[lane] += addresses[lane] == addresses[lane - back];
    FOR_EACH_LANE(lane) most = MAX(most, earlier[lane] & shape->short_active[lane]);
    return (uint8_t)(most + 1);
}

Price quick_price(Space space, const Shape *shape, uint64_t first, bool is_atomic) {
    if (!shape->is_compact || first % shape->width) return (Price){0};
    Addresses all;
    uint32_t *addresses = line_up(&all, shape, (uint32_t)first), gaps[WARP_SIZE];
    if (is_atomic) return (Price){atomic_passes(addresses, shape), 1, 0};
    if (space == SPACE_SHARED)
        return shape->width > BANK_BYTES ? (Price){0}
                                         : (Price){wavefronts(addresses, shape->lanes), 1, 0};
    find_gaps(addresses, gaps);
    uint32_t elements = pieces(gaps, shape->width);
    if (space == SPACE_CONST) return (Price){(uint8_t)elements, 1, 0};
    return (Price){pieces(gaps, SECTOR_BYTES),
                   (uint8_t)((elements * shape->width + SECTOR_BYTES - 1) / SECTOR_BYTES),
                   pieces(gaps, LINE_BYTES)};
}
