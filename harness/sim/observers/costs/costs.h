// What each instruction has cost over a launch.
#ifndef SIM_OBSERVERS_COSTS_COSTS_H
#define SIM_OBSERVERS_COSTS_COSTS_H

#include "sim/engine/worker.h"
#include "sim/observers/costs/cost_rules.h"

typedef struct {
    uint8_t cost, least, lines;
} Price;

static inline int waste_of(Price price) {
    return price.cost - price.least;
}

typedef struct {
    AccessPattern pattern;
    Space space;
    Price price;
    uint64_t turn; // of its block
} WorstRequest;

typedef struct {
    const Site *site;
    Counts counts; // filled in when the launch ends
    uint64_t wasteful_requests;
    WorstRequest worst;
} SiteCost;

// By the site's number, for an observer that reports after the one that counts them.
const SiteCost *site_costs(const Worker *worker);

// quick_prices.c: of a request whose first lane is at `first`. Its cost is 0 if the rules must say.
Price quick_price(Space space, const Shape *shape, uint64_t first, bool is_atomic);
// tally.c: adds them, and the worker's tallies, to the counters by line and to the launch's.
void tally_launch(const Worker *worker, const SiteCost *sites, Counts *total);
// advice.c
void advise(const SiteCost *sites, size_t count);

#endif
