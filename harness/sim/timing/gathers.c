// Gathers and scatters: flows that go all over a table, in no order.
//
// How large is the part of the table that they use? That shows in how many of the sample's lines
// two blocks have in common, as the size of a shoal shows in the fish that are caught twice. Lines
// that are met far more often than that, like the top of a tree, form a second, hot class.
//
// L2 keeps a line for as long as it takes all the flows together to fill it: the line's `stay`. A
// visit misses if the last one was longer ago.
#include <math.h>

#include "sim/observers/costs/cost_rules.h"
#include "sim/timing/caches.h"
#include "sim/timing/line_table.h"

enum { FEWEST_PAIRS = 16, LINES_COUNTED = 1 << 14, HALVINGS = 16, JUMP_BITS = 8, NEARBY_LINES = 8 };
static const uint64_t SCRAMBLE = UINT64_C(0xD6E8FEB86659FD93);

typedef struct {
    double requests, visits, bytes; // a block visits a line only once
    double lines, once, twice;      // by how many blocks visited them
    double seconds, second_bytes;   // second visits, and what they brought that the first had not
} Census;

static bool is_small(uint64_t jump) {
    return jump + NEARBY_LINES <= 2 * NEARBY_LINES;
}

// Loops and strides make the same few jumps from line to line, over and over. So does a hash that
// only multiplies, but it seldom makes the same one twice in a row.
static bool jumps_about(const Traffic *traffic, const Flow *flow) {
    uint64_t known[1 << JUMP_BITS] = {0}, line = 0, last = 0;
    double jumps = 0, new_ones = 0, changes = 0;
    LIST_EACH(block, traffic->trace->blocks) {
        LIST_EACH(access, block->warps[0]) {
            if (traffic->sites[access->site].flow != flow) continue;
            uint64_t jump = access->line - line,
                     *place = &known[jump * SCRAMBLE >> (64 - JUMP_BITS)];
            jumps++;
            new_ones += jump && *place != jump;
            changes += !is_small(jump) && !is_small(jump - last);
            *place = last = jump;
            line = access->line;
        }
        if (jumps > LINES_COUNTED) break;
    }
    return 3 * (flow->is_scattered ? changes : new_ones) > jumps && jumps > FEWEST_PAIRS;
}

static void count_visit(Census *census, LineEntry *entry, uint32_t block, unsigned sectors) {
    if (entry->owner != block) {
        entry->owner = block;
        entry->fresh = 0;
        double visits = ++entry->stamp;
        census->visits++;
        census->lines += visits == 1;
        census->seconds += visits == 2;
        census->once += (visits == 1) - (visits == 2);
        census->twice += (visits == 2) - (visits == 3);
    }
    census->bytes += SECTOR_BYTES * lane_count(sectors & ~entry->fresh);
    if (entry->stamp == 2)
        census->second_bytes += SECTOR_BYTES * lane_count(sectors & ~entry->sectors);
    entry->fresh |= sectors;
    entry->sectors |= sectors;
}

// Of one line in `sparseness`, taken by a hash.
static Census take_census(const Traffic *traffic, const Flow *flow, uint64_t sparseness) {
    Census census = {0};
    LineTable table = {0};
    LIST_EACH(block, traffic->trace->blocks) {
        for (size_t w = 0; w < block->warp_count && is_fair(traffic, block); w++) {
            LIST_EACH(access, block->warps[w]) {
                if (traffic->sites[access->site].flow != flow) continue;
                census.requests += access->wavefronts > 0;
                if (access->line * SCRAMBLE >> 40 & (sparseness - 1)) continue;
                count_visit(&census, line_table_entry(&table, access->line), block->rank,
                            sectors_moved(access->sectors, flow->writes));
            }
        }
    }
    line_table_free(&table);
    return census;
}

// How many of its lines have had a visit, if a `share` of the visits count.
static double lines_met(LineClass class, double share) {
    return class.lines > 0 ? -class.lines * expm1(-share * class.visits / class.lines) : 0;
}

// Visits by chance follow Poisson's law, whose mean shows in the lines that were met once and
// twice.
static LineClass cold_class(const Census *census, double range) {
    if (census->once < FEWEST_PAIRS) return (LineClass){census->lines, census->visits};
    if (census->twice < FEWEST_PAIRS) return (LineClass){range, census->visits};
    double mean = 2 * census->twice / census->once, visits = census->once * exp(mean);
    return (LineClass){fmin(visits / mean, range), fmin(visits, census->visits)};
}

Gather gather_of(const Traffic *traffic, const Flow *flow, double lines_seen) {
    if (!jumps_about(traffic, flow)) return (Gather){0};
    uint64_t sparseness = 1;
    while (lines_seen > (double)sparseness * LINES_COUNTED) sparseness *= 2;
    Census census = take_census(traffic, flow, sparseness);
    if (!census.visits) return (Gather){0};
    double span = (double)(flow->high - flow->low), each = (double)sparseness;
    double range = ceil(span / LINE_BYTES) / each, scale = flow->requests / census.requests * each;
    // A permutation, or a long stride, meets no line twice.
    double by_chance = census.visits - lines_met((LineClass){range, census.visits}, 1);
    if (4 * census.seconds + FEWEST_PAIRS < by_chance && census.bytes * scale <= span + LINE_BYTES)
        return (Gather){0};

    LineClass cold = cold_class(&census, range);
    double hot_lines = fmax(0, census.lines - lines_met(cold, 1));
    Gather gather = {{{cold.lines * each, cold.visits * scale},
                      {hot_lines * each, (census.visits - cold.visits) * scale}},
                     .bytes = census.bytes / census.visits};
    gather.overlap = gather.bytes / LINE_BYTES;
    if (census.seconds >= FEWEST_PAIRS)
        gather.overlap =
            fmax(gather.overlap, 1 - census.second_bytes / census.seconds / gather.bytes);
    return gather;
}

double gathered_bytes(const Gather *gather, double stay) {
    double lines = 0;
    for (size_t i = 0; i < COUNT_OF(gather->classes); i++)
        lines += lines_met(gather->classes[i], stay * gather->overlap);
    return lines > 0 ? lines * gather->bytes / gather->overlap : 0;
}

double regathered_bytes(const Gather *gather, double stay) {
    double visits = 0;
    for (size_t i = 0; i < COUNT_OF(gather->classes); i++) {
        LineClass class = gather->classes[i];
        double held = class.lines > 0 ? lines_met(class, stay) / class.lines : 1;
        // The line may be there, but without the sectors that this visit wants.
        visits += class.visits * (1 - held) / (1 - held * (1 - gather->overlap));
    }
    return (1 - stay) * visits * gather->bytes;
}

// L2 has two halves. A line lives in one, and is copied to the other if it is read from there.
static double room_taken(const Traffic *traffic, double stay) {
    double bytes = 0;
    for (const Flow *flow = traffic->flows; flow < traffic->flows + traffic->flow_count; flow++) {
        if (flow->is_in_place) continue;
        if (!flow->gather.bytes)
            bytes += COPIES_OF_SHARED * fmin(stay * flow->touched_bytes, flow->distinct_bytes);
        for (size_t i = 0; i < COUNT_OF(flow->gather.classes); i++) {
            LineClass class = flow->gather.classes[i];
            bytes +=
                LINE_BYTES * (lines_met(class, stay) + lines_met(class, stay / 2 * !flow->writes));
        }
    }
    return bytes;
}

double stay_in_l2(const Traffic *traffic) {
    double low = -HALVINGS, high = 0; // as powers of two
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(room_taken(traffic, exp2(middle)) > traffic->card->l2_bytes ? &high : &low) = middle;
    }
    return exp2(high);
}
