// From a launch's trace to the traffic between the levels of memory.
#ifndef SIM_TIMING_CACHES_H
#define SIM_TIMING_CACHES_H

#include "model/card.h"
#include "sim/observers/costs/trace.h"

enum { FETCH_BYTES = 64 }; // DRAM is read two sectors at a time

// All that a launch reads from one allocation, or all that it writes to one.
typedef struct {
    const Allocation *memory;
    bool writes;
    uint64_t low, high;
    double requests;
    double distinct_bytes; // of whole fetches or sectors
    double dram_bytes;
    double private_share; // of a block's bytes, how many no other block or flow touches
    double lone_share;    // of its trips to DRAM, how many have their line to themselves
    double partial_share; // of the sectors written, how many must be read first
    bool is_scattered;    // a request touches many lines
    bool is_random;       // and one block goes all over its range
} Flow;

// One instruction's requests, over the whole launch.
typedef struct {
    Flow *flow; // NULL for local memory
    double requests, l1_passes;
    double l2_lines, l2_sectors, l2_ns;
    double l2_waits;   // requests that L1 cannot answer at once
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
    double footprint; // the flows' distinct bytes
} Traffic;

static inline bool is_local_line(uint64_t line) {
    return line >= FIRST_LOCAL_LINE;
}

// A read of one sector fetches its neighbour too.
static inline unsigned sectors_moved(unsigned sectors, bool writes) {
    return writes ? sectors : sectors | (sectors & 5) << 1 | (sectors & 10) >> 1;
}

// The share of some data that is still in L2 when its turn comes again, `bytes` later.
double share_kept(const Card *card, double bytes, bool is_random);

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
