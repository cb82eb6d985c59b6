// L2, by footprints. It is far too large to fill with a sample, so we ask how many new bytes each
// further block brings. In a product of 1,024 by 1,024 floats, with blocks of 16 by 16:
//
//            one block    the next in x    the next in y    in all
//     A      64 KB        nothing          all new          64 KB x 1 x 64 = 4 MB
//     B      64 KB        all new          nothing          64 KB x 64 x 1 = 4 MB
//
// The next row of blocks finds B in L2 only if one row's footprint fits. At 4,096 it does not, and
// each row reads B from DRAM again.
#include <math.h>
#include <stdlib.h>

#include "sim/observers/costs/cost_rules.h"
#include "sim/timing/caches.h"
#include "sim/timing/line_table.h"

enum {
    SCATTERED_LINES = 8, // for each request
    WAVES_IN_STEP = 8,   // blocks start together, and take about this long to drift apart
    PAGE_TRIPS = 8,      // DRAM is at its best with this many in a row
    REMEMBERED_FLOWS = 64
};

static const double REVISITING = 1.1; // bytes touched, over the range that they lie in

// What some blocks added to those before them.
typedef struct {
    double requests, lines, new_bytes, new_lines, new_pages, stored_bytes;
    uint64_t lowest_line, highest_line;
} Growth;

// One flow's sample.
typedef struct {
    Growth first, run;   // the first block of the run along x, and all of it
    Growth elsewhere;    // blocks far from the run
    double new_share[3]; // of a block's bytes, those that its neighbour on an axis lacks
    double block_bytes;
    double late_bytes; // new ones for each request, in the second half of the run along x
} Sample;

typedef LIST(const BlockTrace *) Blocks;

// What earlier launches left in L2, each with the bytes that had gone through when it began.
static struct {
    uint64_t low, high;
    double since;
} left[REMEMBERED_FLOWS];
static size_t left_count;
static double bytes_so_far;

// Data that is swept in order is pushed out just before it is needed. All of it stays while it
// fits, and none once it is twice too much.
double share_kept(const Card *card, double bytes, double copies) {
    double excess = copies * bytes / card->l2_bytes - 1;
    return excess < 0 ? 1 : excess > 1 ? 0 : 1 - excess * excess * (3 - 2 * excess);
}

static void add_block(const Traffic *traffic, LineTable *seen, const BlockTrace *block,
                      Growth *growths) {
    for (size_t w = 0; w < block->warp_count; w++) {
        LIST_EACH(access, block->warps[w]) {
            const Flow *flow = traffic->sites[access->site].flow;
            if (!flow || is_local_line(access->line)) continue;
            Growth *growth = &growths[flow - traffic->flows];
            LineEntry *entry = line_table_entry(seen, access->line / 16 * 2 + flow->writes);
            unsigned sectors = sectors_moved(access->sectors, flow->writes),
                     shift = access->line % 16 * 4, before = entry->nibbles >> shift & 15;
            growth->requests += access->wavefronts > 0;
            growth->lowest_line =
                growth->lines++ ? MIN(growth->lowest_line, access->line) : access->line;
            growth->highest_line = MAX(growth->highest_line, access->line);
            growth->stored_bytes += access->bytes;
            unsigned page = flow->writes ? PAGE_TRIPS : PAGE_TRIPS * FETCH_BYTES / SECTOR_BYTES;
            growth->new_pages += !(entry->nibbles >> (shift & -page) & ((1U << page) - 1));
            growth->new_lines += !before;
            growth->new_bytes += SECTOR_BYTES * lane_count(sectors & ~before);
            entry->nibbles |= (uint64_t)sectors << shift;
        }
    }
}

static Blocks blocks_with_role(const Traffic *traffic, BlockRole role) {
    Blocks blocks = {0};
    LIST_EACH(block, traffic->trace->blocks)
        if (block->roles & 1 << role && is_fair(traffic, block)) LIST_PUSH(blocks, block);
    return blocks;
}

static double bytes_per_request(Growth growth) {
    return growth.requests > 0 ? growth.new_bytes / growth.requests : 0;
}

static Growth since(Growth now, Growth then) {
    return (Growth){now.requests - then.requests,
                    now.lines - then.lines,
                    now.new_bytes - then.new_bytes,
                    now.new_lines - then.new_lines,
                    now.new_pages - then.new_pages,
                    now.stored_bytes - then.stored_bytes,
                    now.lowest_line,
                    now.highest_line};
}

// What a block brings, when those before it on the axis have been: by the second half of the run.
static void sample_run(const Traffic *traffic, BlockRole axis, Sample *samples) {
    Blocks run = blocks_with_role(traffic, axis);
    size_t flows = traffic->flow_count;
    Growth *all = alloc_zeroed(3 * flows, sizeof *all), *first = all + flows, *half = first + flows;
    LineTable seen = {0};
    for (size_t i = 0; i < run.count; i++) {
        add_block(traffic, &seen, run.items[i], all);
        for (size_t f = 0; f < flows; f++) {
            if (!first[f].requests) first[f] = all[f];
            if (i + 1 == run.count / 2) half[f] = all[f];
        }
    }
    for (size_t f = 0; f < flows; f++) {
        Growth later = since(all[f], half[f]);
        bool tells = later.requests > 0 && first[f].new_bytes > 0;
        samples[f].new_share[axis] =
            tells ? fmin(1, bytes_per_request(later) / bytes_per_request(first[f])) : 1;
        if (axis != ALONG_X) continue;
        samples[f].first = first[f];
        samples[f].run = all[f];
        samples[f].late_bytes = bytes_per_request(later);
    }
    LIST_EACH(block, traffic->trace->blocks)
        if (axis == ALONG_X && block->roles == 1 << ON_MULTIPROCESSOR && is_fair(traffic, block))
            add_block(traffic, &seen, block, all);
    for (size_t f = 0; f < flows && axis == ALONG_X; f++)
        samples[f].elsewhere = since(all[f], samples[f].run);
    line_table_free(&seen);
    free(all);
    free(run.items);
}

// The run goes all over the range, and a block from afar finds no more that is new than a
// neighbour does.
static bool roams(const Flow *flow, const Sample *sample) {
    uint64_t reach = (sample->run.highest_line - sample->run.lowest_line + 1) * LINE_BYTES;
    return 2 * reach > flow->high - flow->low &&
           bytes_per_request(sample->elsewhere) <= REVISITING * sample->late_bytes + 1;
}

static void settle_sample(const Traffic *traffic, Flow *flow, Sample *sample) {
    if (!sample->first.requests) {
        sample->first = sample->run = sample->elsewhere;
        sample->elsewhere = (Growth){0};
    }
    double first = sample->first.requests > 0 ? bytes_per_request(sample->first) : LINE_BYTES;
    sample->block_bytes = first * flow->requests / (double)block_count(traffic->launch);
    flow->is_scattered = sample->run.lines > SCATTERED_LINES * sample->run.requests;
    if (roams(flow, sample)) flow->gather = gather_of(traffic, flow, sample->run.new_lines);
    Growth near = flow->is_scattered || flow->gather.bytes ? sample->first : sample->run;
    double trips = near.new_bytes / (flow->writes ? SECTOR_BYTES : FETCH_BYTES);
    flow->lone_share =
        trips > 0 ? fmax(0, (PAGE_TRIPS * near.new_pages / trips - 1) / (PAGE_TRIPS - 1)) : 0;
    if (flow->writes && sample->run.stored_bytes < 0.9 * sample->run.new_bytes)
        flow->partial_share = 1;
}

// Of all the blocks that share their place on the axes from `axes` on.
static double bytes_along(const Launch *launch, const Sample *sample, int axes) {
    double bytes = sample->block_bytes;
    for (int axis = 0; axis < axes; axis++)
        bytes *= 1 + (launch->grid[axis] - 1) * sample->new_share[axis];
    return bytes;
}

static double span_of(const Flow *flow) {
    return (double)(round_up(flow->high, FETCH_BYTES) - (flow->low - flow->low % FETCH_BYTES));
}

// The share of what a row or a plane has in common with the one before it that L2 has lost by then.
static double share_lost(const Traffic *traffic, const Sample *samples, int axis) {
    const Launch *launch = traffic->launch;
    double bytes = 0, blocks = launch->grid[0] * (axis == 2 ? (double)launch->grid[1] : 1);
    for (size_t f = 0; f < traffic->flow_count; f++)
        bytes += fmin(bytes_along(launch, &samples[f], axis), span_of(&traffic->flows[f]));
    double wave = traffic->resident_blocks * traffic->card->multiprocessors;
    double in_step = fmin(1, WAVES_IN_STEP * wave / (double)block_count(launch));
    double together = in_step * (1 - fmin(1, blocks / wave));
    return (1 - share_kept(traffic->card, bytes, COPIES_OF_SHARED)) * (1 - together);
}

static double share_left(const Traffic *traffic, const Flow *flow) {
    double best = 0;
    for (size_t i = 0; i < MIN(left_count, REMEMBERED_FLOWS); i++) {
        double common = (double)MIN(flow->high, left[i].high) - (double)MAX(flow->low, left[i].low);
        double kept = share_kept(traffic->card, bytes_so_far - left[i].since, COPIES_OF_SHARED);
        best = fmax(best, kept * common / (double)(flow->high - flow->low));
    }
    return best;
}

static bool is_also_read(const Traffic *traffic, const Flow *written) {
    for (const Flow *flow = traffic->flows; flow < traffic->flows + traffic->flow_count; flow++)
        if (!flow->writes && flow->memory == written->memory) return true;
    return false;
}

// bytes_along() is exact where a block's data is a rectangle. A stencil's cross has no corners, so
// no byte is shared along two axes, and the blocks touch only this much.
static double bytes_without_corners(const Launch *launch, const Sample *sample) {
    double share = 1;
    for (int axis = 0; axis < 3; axis++)
        share -= (1 - sample->new_share[axis]) * (1 - 1.0 / launch->grid[axis]);
    return share * sample->block_bytes * (double)block_count(launch);
}

// Blocks that touch more in all than their range holds come back to it from afar.
static double touched_bytes(const Traffic *traffic, const Flow *flow, const Sample *sample) {
    double seen = sample->run.new_bytes + sample->elsewhere.new_bytes;
    if (!seen) return fmin(bytes_along(traffic->launch, sample, 3), span_of(flow)); // a texture
    double bytes = fmax(bytes_along(traffic->launch, sample, 3), seen);
    if (fabs(bytes_without_corners(traffic->launch, sample) / span_of(flow) - 1) < REVISITING - 1)
        bytes = fmin(bytes, span_of(flow));
    double unshared = sample->block_bytes * (double)block_count(traffic->launch);
    // Scattered blocks overlap by chance, unless neighbours share most of their data in a range
    // that they are far from covering.
    double by_chance = fmax(sample->new_share[0] > 0.5 ? bytes : 0, 2 * seen);
    if (flow->is_scattered && by_chance > REVISITING * span_of(flow)) return fmax(bytes, unshared);
    // A long stretch of blocks may share its data, and the next stretch have its own.
    bool moves_on = bytes_per_request(sample->elsewhere) > 0.25 * bytes_per_request(sample->first);
    if (moves_on && sample->new_share[0] < 0.01) return fmax(bytes, fmin(unshared, span_of(flow)));
    return bytes;
}

// Returns the range of the flows that come back to their data in order.
static double find_footprint(Traffic *traffic, const Sample *samples) {
    double revisited = 0;
    for (size_t f = 0; f < traffic->flow_count; f++) {
        Flow *flow = &traffic->flows[f];
        flow->touched_bytes = flow->gather.bytes ? gathered_bytes(&flow->gather, 1)
                                                 : touched_bytes(traffic, flow, &samples[f]);
        flow->distinct_bytes = fmin(flow->touched_bytes, span_of(flow));
        flow->is_in_place = flow->writes && is_also_read(traffic, flow);
        if (flow->is_in_place) {
            flow->partial_share = 0;
            continue;
        }
        double unshared = samples[f].block_bytes * (double)block_count(traffic->launch);
        flow->private_share = unshared > 0 ? fmin(1, flow->distinct_bytes / unshared) : 1;
        traffic->footprint += flow->distinct_bytes;
        if (flow->touched_bytes > REVISITING * span_of(flow)) revisited += span_of(flow);
    }
    return revisited;
}

// What an orderly flow comes back to, and finds gone. `lost` is by axis, from share_lost().
static double bytes_fetched_again(const Traffic *traffic, const Flow *flow, const Sample *sample,
                                  const double *lost, double revisited) {
    double again = flow->touched_bytes - flow->distinct_bytes;
    // The more often it comes back, the less else goes through in between.
    double between =
        fmin(revisited, flow->distinct_bytes * (1 + traffic->footprint / fmax(again, 1)));
    double bytes = again * (1 - share_kept(traffic->card, between, COPIES_OF_SHARED));
    // A small table that every block reads stays, whatever else goes through.
    if (again > flow->distinct_bytes && COPIES_OF_SHARED * revisited <= traffic->card->l2_bytes)
        return bytes;
    Sample lossy = *sample;
    for (int axis = 1; axis < 3; axis++)
        lossy.new_share[axis] += (1 - lossy.new_share[axis]) * lost[axis];
    return bytes + bytes_along(traffic->launch, &lossy, 3) -
           bytes_along(traffic->launch, sample, 3);
}

static void count_dram_bytes(Traffic *traffic, const Sample *samples) {
    double lost[3] = {0, share_lost(traffic, samples, 1), share_lost(traffic, samples, 2)};
    double revisited = find_footprint(traffic, samples), stay = stay_in_l2(traffic);
    for (size_t f = 0; f < traffic->flow_count; f++) {
        Flow *flow = &traffic->flows[f];
        double kept = flow->writes ? share_kept(traffic->card, traffic->footprint, COPIES_OF_SHARED)
                                   : share_left(traffic, flow);
        if (flow->gather.bytes)
            flow->dram_bytes =
                fmin(gathered_bytes(&flow->gather, stay), span_of(flow)) * (1 - kept) +
                regathered_bytes(&flow->gather, stay);
        else
            flow->dram_bytes = flow->distinct_bytes * (1 - kept) +
                               bytes_fetched_again(traffic, flow, &samples[f], lost, revisited);
    }
}

static void add_to_flow(Traffic *traffic, const Site *site) {
    const SiteTrace *seen = &traffic->trace->sites[site->number];
    const uint64_t *of = seen->counts.of;
    double requests = (double)(of[GLOBAL_LOAD_REQUESTS] + of[GLOBAL_STORE_REQUESTS] +
                               of[GLOBAL_ATOMIC_REQUESTS] + of[TEXTURE_REQUESTS]);
    if (!seen->memory || !requests || of[MAPPED_LOAD_BYTES] || of[MAPPED_STORE_BYTES]) return;
    bool writes = site->kind != ACCESS_READ;
    Flow *flow = traffic->flows, *end = flow + traffic->flow_count;
    while (flow < end && (flow->memory != seen->memory || flow->writes != writes)) flow++;
    if (flow == end) {
        *flow = (Flow){seen->memory, writes, .low = seen->low, .high = seen->high};
        traffic->flow_count++;
    }
    flow->low = MIN(flow->low, seen->low);
    flow->high = MAX(flow->high, seen->high);
    flow->requests += requests;
    if (site->kind == ACCESS_ATOMIC) flow->partial_share = 1;
    traffic->sites[site->number].flow = flow;
}

// What the average warp needs to be traced to its end; 0 if even the roomiest have less.
static uint32_t fair_room(const Trace *trace) {
    uint32_t most = 0;
    double accesses = 0, warps = 0;
    LIST_EACH(block, trace->blocks) most = MAX(most, block->room);
    LIST_EACH(block, trace->blocks) {
        for (size_t w = 0; w < block->warp_count && block->room == most; w++, warps++)
            accesses += (double)block->warps[w].count;
    }
    return warps > 0 && 2 * accesses < most * warps ? (uint32_t)(accesses / warps) : 0;
}

void find_flows(Traffic *traffic) {
    traffic->fair_room = fair_room(traffic->trace);
    LIST_EACH(site, traffic->launch->kernel->code->sites) add_to_flow(traffic, *site);
    if (!traffic->flow_count) return;
    Sample *samples = alloc_zeroed(traffic->flow_count, sizeof *samples);
    for (BlockRole axis = ALONG_X; axis <= ALONG_Z; axis++) sample_run(traffic, axis, samples);
    for (size_t f = 0; f < traffic->flow_count; f++)
        settle_sample(traffic, &traffic->flows[f], &samples[f]);
    count_dram_bytes(traffic, samples);
    for (const Flow *flow = traffic->flows; flow < traffic->flows + traffic->flow_count; flow++) {
        size_t at = left_count++ % REMEMBERED_FLOWS;
        left[at].low = flow->low;
        left[at].high = flow->high;
        left[at].since = bytes_so_far;
    }
    bytes_so_far += traffic->footprint;
    free(samples);
}
