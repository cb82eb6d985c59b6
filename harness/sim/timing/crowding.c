// Atomics are done in L2. Each of its slices takes one sector's worth at a time, so what matters is
// how likely two of them are to meet. Pairs from one block meet far more often than others, and a
// sample has too many of those, so the two sorts of pair are counted apart.
#include "sim/timing/caches.h"
#include "sim/timing/line_table.h"

enum { SECTORS_PER_LINE = 4 };

// Two slices share each kilobyte, 256 bytes at a time.
static uint64_t slice_of(uint64_t line) {
    return line / 8 * 2 + line / 2 % 2;
}

// Sums of squares: of the turns at each place, in all and block by block.
typedef struct {
    LineTable all, own;
    double all_squared, own_squared;
} Places;

static double add_turns(LineTable *table, uint64_t place, double turns) {
    LineEntry *entry = line_table_entry(table, place);
    double before = entry->stamp;
    entry->stamp += turns;
    return entry->stamp * entry->stamp - before * before;
}

static void visit(Places *places, uint64_t place, double turns) {
    places->all_squared += add_turns(&places->all, place, turns);
    places->own_squared += add_turns(&places->own, place, turns);
}

static double add_block(const Traffic *traffic, const BlockTrace *block, Places *sectors,
                        Places *slices) {
    double turns = 0;
    for (size_t w = 0; w < block->warp_count; w++) {
        LIST_EACH(access, block->warps[w]) {
            if (!access->turns) continue;
            double share = access->turns;
            if (traffic->sites[access->site].is_merged) share = 1;
            turns += share;
            visit(slices, slice_of(access->line), share);
            FOR_ACTIVE_LANES(sector, access->sectors)
                visit(sectors, access->line * SECTORS_PER_LINE + (uint64_t)sector,
                      share / lane_count(access->sectors));
        }
    }
    line_table_free(&sectors->own);
    line_table_free(&slices->own);
    return turns;
}

static double chance(Places *places, double turns, double squared, double blocks) {
    double within = squared > 0 ? places->own_squared / squared : 0;
    double pairs_across = turns * turns - squared;
    double across =
        pairs_across > 0 ? (places->all_squared - places->own_squared) / pairs_across : within;
    line_table_free(&places->all);
    return within / blocks + across * (1 - 1 / blocks);
}

Crowding atomic_crowding(const Traffic *traffic) {
    Places sectors = {0}, slices = {0};
    double turns = 0, squared = 0, blocks = (double)block_count(traffic->launch);
    // Neighbours are a fair sample only where they are much of the grid.
    bool takes_all = blocks <= 4 * traffic->card->multiprocessors;
    LIST_EACH(block, traffic->trace->blocks) {
        if (!takes_all && !(block->roles & 1 << ON_MULTIPROCESSOR)) continue;
        double own = add_block(traffic, block, &sectors, &slices);
        turns += own;
        squared += own * own;
    }
    return (Crowding){chance(&sectors, turns, squared, blocks),
                      chance(&slices, turns, squared, blocks)};
}
