// From a launch's trace to the traffic between the levels of memory.
#ifndef SIM_TIMING_CACHES_H
#define SIM_TIMING_CACHES_H

#include "model/card.h"
#include "sim/observers/costs/trace.h"

enum { FETCH_BYTES = 64 }; // DRAM is read two sectors at a time

// How many of L2's two halves hold a line: one that all read, and on average one that a single
// multiprocessor reads.
static const double COPIES_OF_SHARED = 2, COPIES_OF_OWN = 1.5;

// Lines that are all as likely to be visited, and their visits in the whole launch.
typedef struct {
    double lines, visits;
} LineClass;

// All zero for a flow that keeps some order.
typedef struct {
    LineClass classes[2]; // most of the table, and its hot lines
    double bytes;         // of one visit
    double overlap;       // the share of those that another visit to the line has too
} Gather;

// All that a launch reads from one allocation, or all that it writes to one.
typedef struct {
    const Allocation *memory;
    bool writes;
    uint64_t low, high;
    double requests;
    double distinct_bytes; // of whole fetches or sectors
    double touched_bytes;  // the same, counting again what blocks come back to from afar
    double dram_bytes;
    double private_share; // of a block's bytes, how many no other block or flow touches
    double lone_share;    // of its trips to DRAM, how many have no neighbours
    double partial_share; // of the sectors written, how many must be read first
    bool is_scattered;    // a request touches many lines
    bool is_in_place;     // it writes where another flow reads
    Gather gather;
} Flow;

// One instruction's requests, over the whole launch.
typedef struct {
    Flow *flow; // NULL for local memory
    double requests, l1_passes;
    double l2_lines, l2_sectors, l2_ns;
    double l2_waits;   // requests that L1 cannot answer at once
    double own_waits;  // those for a sector that their own warp has just asked for
    double lost_bytes; // that the block itself had touched, but too long ago for L2
    double atomic_turns;
    bool is_merged; // ptxas makes one atomic of a warp's, if they are integers at one address
} SiteTraffic;

typedef struct {
    const Card *card;
    const Launch *launch;
    const Trace *trace;
    double resident_blocks; // on a busy multiprocessor
    double l1_bytes;        // what shared memory leaves of it
    SiteTraffic *sites;     // by the site's number
    Flow *flows;
    size_t flow_count;
    double footprint;       // the flows' distinct bytes
    double leaders_waiting; // how often a block's first warp waits for L2, over the mean
    uint32_t fair_room;     // see is_fair()
} Traffic;

static inline bool is_local_line(uint64_t line) {
    return line >= FIRST_LOCAL_LINE;
}

// The start of a block may be unlike its end, so a trace that is cut short is used only if the
// roomiest are too.
static inline bool is_fair(const Traffic *traffic, const BlockTrace *block) {
    return block->room >= traffic->fair_room;
}

// A read of one sector fetches its neighbour too.
static inline unsigned sectors_moved(unsigned sectors, bool writes) {
    return writes ? sectors : sectors | (sectors & 5) << 1 | (sectors & 10) >> 1;
}

// The share of some data that is still in L2 when its turn comes again, `bytes` later.
double share_kept(const Card *card, double bytes, double copies);

// gathers.c. A stay is how long L2 keeps a line, as a share of the launch. A gather reads some
// bytes in its first stay, and more for the rest of the launch.
Gather gather_of(const Traffic *traffic, const Flow *flow, double lines_seen);
double stay_in_l2(const Traffic *traffic);
double gathered_bytes(const Gather *gather, double stay);
double regathered_bytes(const Gather *gather, double stay);

// l2.c fills the flows, and remembers what the launch leaves in L2. Then l1.c fills the sites.
void find_flows(Traffic *traffic);
void replay_multiprocessor(Traffic *traffic);

// crowding.c: the chance that two of the launch's atomics meet in one sector, and in one slice of
// L2.
typedef struct {
    double sector, slice;
} Crowding;
Crowding atomic_crowding(const Traffic *traffic);

#endif
