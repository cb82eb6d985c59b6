// Prices each request, and adds up the prices of each instruction.
#include <stdlib.h>

#include "sim/observers/costs/costs.h"

// The requests of one instruction that went to one kind of memory.
typedef struct {
    Space space;
    const Allocation *allocation; // only if it has counters of its own, or lies over the bus
    uint64_t requests, lanes, cost, least, lines, wasteful;
} Subtotal;

typedef struct {
    Subtotal *subtotal; // the one in use, for requests to `space` and `allocation`
    Space space;
    const Allocation *allocation;
    // The price of a shape depends on its `phase`: where in a line the first lane falls.
    uint64_t shape_version;
    uint32_t priced; // a bit for each entry that is filled
    struct {
        uint8_t phase;
        Price price;
    } prices[32];
    LIST(Subtotal) subtotals;
} Meter;

// For sites that go through several shapes in turn, or have the shape of the site before.
typedef struct {
    uint64_t shape_version;
    uint32_t manner;
    Price price;
} KnownPrice;

enum { KNOWN_PRICES = 256 };

typedef struct {
    const Worker *worker;
    KnownPrice known[KNOWN_PRICES];
    SiteCost *sites;
    Meter meters[]; // both by the site's number
} Costs;

static void *begin(Worker *worker) {
    size_t count = worker->code->sites.count;
    Costs *costs = alloc_zeroed(1, sizeof *costs + count * sizeof(Meter));
    costs->worker = worker;
    costs->sites = alloc_zeroed(count, sizeof(SiteCost));
    return costs;
}

static Price price_of(Space space, const AccessPattern *pattern, bool is_atomic) {
    if (is_atomic) return (Price){(uint8_t)count_atomic_passes(pattern), 1, 0};
    if (space == SPACE_CONST) return (Price){(uint8_t)count_constant_passes(pattern), 1, 0};
    if (space == SPACE_SHARED)
        return (Price){(uint8_t)count_wavefronts(pattern), (uint8_t)least_wavefronts(pattern), 0};
    return (Price){(uint8_t)count_sectors(pattern), (uint8_t)least_sectors(pattern),
                   (uint8_t)count_lines(pattern)};
}

// Of two that waste as much, the one with more lanes makes the better picture; else the earlier.
static bool is_worse(Price price, Lanes lanes, uint64_t turn, const WorstRequest *than) {
    if (!price.cost || !than->price.cost) return price.cost;
    if (waste_of(price) != waste_of(than->price)) return waste_of(price) > waste_of(than->price);
    uint32_t count = lane_count(lanes), their_count = lane_count(than->pattern.lanes);
    return count != their_count ? count > their_count : turn < than->turn;
}

static uint64_t shift_of(const Site *site) {
    return site->merged.width != site->width ? (uint64_t)site->merged.shift : 0;
}

static void draw_pattern(AccessPattern *pattern, const Request *request) {
    const Site *site = request->site;
    pattern->lanes = request->shape->lanes;
    pattern->width = site->merged.width;
    pattern->is_store = site->kind == ACCESS_WRITE;
    pattern->is_rows = site->in->flags & FLAG_ROWS;
    uint64_t shift = shift_of(site);
    FOR_EACH_LANE(lane) pattern->addresses[lane] = lane_address(request, lane) + shift;
}

// All but its shape that a request's price depends on. Up to a word, a load costs what a store
// does.
static uint32_t manner_of(const Request *request, uint32_t phase) {
    const Site *site = request->site;
    uint32_t width = site->merged.width,
             kind = site->kind == ACCESS_ATOMIC || width > BANK_BYTES ? site->kind : 0;
    return (uint32_t)shift_of(site) << 18 | width << 13 | kind << 11 |
           !!(site->in->flags & FLAG_ROWS) << 10 | phase << 3 | request->region->space;
}

static Price price_request(Costs *costs, const Request *request, uint32_t phase) {
    const Site *site = request->site;
    const Shape *shape = request->shape;
    Space space = request->region->space;
    bool is_atomic = site->kind == ACCESS_ATOMIC, is_merged = site->merged.width != site->width;
    uint32_t manner = manner_of(request, phase);
    KnownPrice *known =
        &costs->known[(shape->version + (manner * 0x9E3779B1U >> 24)) % KNOWN_PRICES];
    if (known->shape_version == shape->version && known->manner == manner) return known->price;
    Price price = is_merged ? (Price){0} : quick_price(space, shape, request->address, is_atomic);
    if (!price.cost) {
        AccessPattern pattern;
        draw_pattern(&pattern, request);
        price = price_of(space, &pattern, is_atomic);
    }
    *known = (KnownPrice){shape->version, manner, price};
    return price;
}

// Keeps the request for the pictures, if no other of this instruction was worse.
static Price appraise(Costs *costs, const Request *request, uint32_t phase) {
    Space space = request->region->space;
    uint8_t requests =
        request->site->in->mode == MODE_MBARRIER ? 0 : request->site->merged.requests;
    if (!requests || (space != SPACE_GLOBAL && space != SPACE_SHARED && space != SPACE_CONST))
        return (Price){0};
    Price price = price_request(costs, request, phase);
    WorstRequest *worst = &costs->sites[request->site->number].worst;
    uint64_t turn = request->warp->block->turn;
    if (is_worse(price, request->shape->lanes, turn, worst)) {
        *worst = (WorstRequest){.space = space, .price = price, .turn = turn};
        draw_pattern(&worst->pattern, request);
    }
    return (Price){price.cost * requests, price.least * requests, price.lines * requests};
}

static bool is_over_the_bus(const Allocation *allocation) {
    return allocation && allocation->kind >= MEMORY_PINNED;
}

static Subtotal *subtotal_for(Meter *meter, Space space, const Allocation *allocation) {
    if (allocation && !allocation->counts && !allocation->copy_of && !is_over_the_bus(allocation))
        allocation = NULL;
    LIST_EACH(subtotal, meter->subtotals) {
        if (subtotal->space == space && subtotal->allocation == allocation) return subtotal;
    }
    LIST_PUSH(meter->subtotals, (Subtotal){space, .allocation = allocation});
    return &LIST_LAST(meter->subtotals);
}

static inline void add_request(Meter *meter, Lanes lanes, Price price) {
    Subtotal *subtotal = meter->subtotal;
    subtotal->requests++;
    subtotal->lanes += lane_count(lanes);
    subtotal->cost += price.cost;
    subtotal->least += price.least;
    subtotal->lines += price.lines;
    subtotal->wasteful += price.cost > price.least;
}

__attribute__((noinline)) static void add_new_request(Costs *costs, const Request *request,
                                                      uint32_t phase, uint32_t entry) {
    const Region *region = request->region;
    Meter *meter = &costs->meters[request->site->number];
    if (meter->shape_version != request->shape->version || meter->space != region->space)
        meter->priced = 0;
    meter->shape_version = request->shape->version;
    meter->space = region->space;
    meter->allocation = region->allocation;
    meter->subtotal = subtotal_for(meter, region->space, region->allocation);
    if (!(meter->priced >> entry & 1) || meter->prices[entry].phase != phase)
        meter->prices[entry].price = appraise(costs, request, phase);
    meter->prices[entry].phase = (uint8_t)phase;
    meter->priced |= 1U << entry;
    add_request(meter, request->shape->lanes, meter->prices[entry].price);
}

static void on_request(void *state, const Request *request) {
    Meter *meter = &((Costs *)state)->meters[request->site->number];
    const Region *region = request->region;
    // Sliding a request by whole words changes its banks, but not how many it shares.
    uint32_t phase =
        request->address & ((region->space == SPACE_GLOBAL ? LINE_BYTES : BANK_BYTES) - 1);
    uint32_t entry = (phase / BANK_BYTES + phase % BANK_BYTES * 8) % COUNT_OF(meter->prices);
    if (meter->shape_version == request->shape->version && meter->space == region->space &&
        meter->allocation == region->allocation && meter->priced >> entry & 1 &&
        meter->prices[entry].phase == phase)
        add_request(meter, request->shape->lanes, meter->prices[entry].price);
    else
        add_new_request(state, request, phase, entry);
}

static void on_fetch(void *state, Warp *warp, const Site *site, Allocation *const *memories,
                     Lanes lanes) {
    (void)warp;
    Meter *meter = &((Costs *)state)->meters[site->number];
    meter->subtotal = subtotal_for(meter, SPACE_GLOBAL, memories[last_lane(lanes)]);
    add_request(meter, lanes, (Price){0});
}

static void charge(Counts *counts, const Kernel *kernel, const Site *site, const Subtotal *sum) {
    uint64_t *of = counts->of, bytes = sum->lanes * site->width,
             requests = sum->requests * site->merged.requests;
    bool is_store = site->kind == ACCESS_WRITE, is_shared = sum->space == SPACE_SHARED;
    if (sum->space == SPACE_PARAM || sum->space == SPACE_ARGUMENT) return;
    if (site->in->mode == MODE_MBARRIER)
        return; // the hardware's own, and no atomic of the program's
    if (site->in->opcode == OP_TEX) {
        of[TEXTURE_REQUESTS] += sum->requests;
        of[TEXTURE_FETCHES] += sum->lanes;
    } else if (sum->space == SPACE_LOCAL) {
        if (!kernel->stack_bytes || site->feeds_printf) return;
        of[LOCAL_REQUESTS] += sum->requests;
        of[LOCAL_BYTES] += bytes;
    } else if (site->kind == ACCESS_ATOMIC) {
        of[is_shared ? SHARED_ATOMIC_REQUESTS : GLOBAL_ATOMIC_REQUESTS] += sum->requests;
        of[is_shared ? SHARED_ATOMICS : GLOBAL_ATOMICS] += sum->lanes;
        of[is_shared ? SHARED_ATOMIC_PASSES : GLOBAL_ATOMIC_PASSES] += sum->cost;
    } else if (is_shared) {
        of[is_store ? SHARED_STORE_REQUESTS : SHARED_LOAD_REQUESTS] += requests;
        of[is_store ? SHARED_STORE_BYTES : SHARED_LOAD_BYTES] += bytes;
        of[is_store ? SHARED_STORE_WAVEFRONTS : SHARED_LOAD_WAVEFRONTS] += sum->cost;
        of[is_store ? SHARED_STORE_MIN_WAVEFRONTS : SHARED_LOAD_MIN_WAVEFRONTS] += sum->least;
        if (site->in->flags & FLAG_ASYNC) of[ASYNC_COPY_BYTES] += bytes;
        if (site->in->flags & FLAG_ROWS && !is_store) {
            of[LDMATRIX_REQUESTS] += requests;
            of[LDMATRIX_BYTES] += bytes;
            of[LDMATRIX_WAVEFRONTS] += sum->cost;
        }
    } else if (sum->space == SPACE_CONST) {
        of[CONSTANT_REQUESTS] += sum->requests;
        of[CONSTANT_BYTES] += bytes;
        of[CONSTANT_PASSES] += sum->cost;
    } else {
        of[is_store ? GLOBAL_STORE_REQUESTS : GLOBAL_LOAD_REQUESTS] += requests;
        of[is_store ? GLOBAL_STORE_BYTES : GLOBAL_LOAD_BYTES] += bytes;
        of[is_store ? GLOBAL_STORE_SECTORS : GLOBAL_LOAD_SECTORS] += sum->cost;
        of[is_store ? GLOBAL_STORE_MIN_SECTORS : GLOBAL_LOAD_MIN_SECTORS] += sum->least;
        of[is_store ? GLOBAL_STORE_LINES : GLOBAL_LOAD_LINES] += sum->lines;
        if (is_over_the_bus(sum->allocation))
            of[is_store ? MAPPED_STORE_BYTES : MAPPED_LOAD_BYTES] += sum->cost * SECTOR_BYTES;
    }
}

// Moves the subtotals into the counters.
static void charge_all(Costs *costs, double scale) {
    const Kernel *kernel = costs->worker->launch->kernel;
    for (size_t i = 0; i < kernel->code->sites.count; i++) {
        const Site *site = costs->sites[i].site = kernel->code->sites.items[i];
        LIST_EACH(sum, costs->meters[i].subtotals) {
            uint64_t *amounts[] = {&sum->requests, &sum->lanes, &sum->cost,
                                   &sum->least,    &sum->lines, &sum->wasteful};
            for (size_t k = 0; k < COUNT_OF(amounts); k++)
                *amounts[k] = (uint64_t)((double)*amounts[k] * scale + 0.5);
            costs->sites[i].wasteful_requests += sum->wasteful * site->merged.requests;
            charge(&costs->sites[i].counts, kernel, site, sum);
            if (sum->allocation && sum->allocation->counts)
                charge(sum->allocation->counts, kernel, site, sum);
            if (sum->allocation && sum->allocation->copy_of)
                charge(sum->allocation->copy_of->counts, kernel, site, sum);
            *sum = (Subtotal){sum->space, .allocation = sum->allocation};
        }
    }
}

static void on_sampling(void *state, Worker *worker) {
    (void)worker;
    charge_all(state, 1);
}

static void merge(void *state, void *other) {
    Costs *costs = state, *theirs = other;
    for (size_t i = 0; i < costs->worker->code->sites.count; i++) {
        const WorstRequest *worst = &theirs->sites[i].worst;
        if (is_worse(worst->price, worst->pattern.lanes, worst->turn, &costs->sites[i].worst))
            costs->sites[i].worst = *worst;
        LIST_EACH(more, theirs->meters[i].subtotals) {
            Subtotal *sum = subtotal_for(&costs->meters[i], more->space, more->allocation);
            sum->requests += more->requests;
            sum->lanes += more->lanes;
            sum->cost += more->cost;
            sum->least += more->least;
            sum->lines += more->lines;
            sum->wasteful += more->wasteful;
        }
    }
}

static void report(void *state, LaunchResult *result) {
    Costs *costs = state;
    charge_all(costs, costs->worker->scale);
    tally_launch(costs->worker, costs->sites, &result->counts);
    advise(costs->sites, costs->worker->code->sites.count);
}

static void release(void *state) {
    Costs *costs = state;
    for (size_t i = 0; i < costs->worker->code->sites.count; i++)
        free(costs->meters[i].subtotals.items);
    free(costs->sites);
    free(costs);
}

const Observer cost_observer = {begin,
                                report,
                                release,
                                merge,
                                .on_sampling = on_sampling,
                                .on_request = on_request,
                                .on_fetch = on_fetch};

const SiteCost *site_costs(const Worker *worker) {
    return ((const Costs *)observer_state(worker, &cost_observer))->sites;
}
