// The race detector against the definition of a race, on random accesses and barriers.
#include <string.h>

#include "base/random.h"
#include "sim/observers/races/history.h"
#include "tests/unit/unit.h"

enum { BYTES = 1024, WARPS = 2, GRID_SIZE = 2, BLOCK_SIZE = WARPS * WARP_SIZE, TRIALS = 6000 };

typedef struct {
    uint32_t thread, barriers, warp_syncs; // how many of each it had passed
    AccessKind kind;
    size_t start, end;
} Event;

typedef struct {
    uint64_t seed;
    History *history;
    const Shape *shape;
    Shapes *shapes;
    uint64_t addresses[WARP_SIZE];
    LaunchOrder launch;
    BlockOrder block;
    WarpOrder warps[WARPS];
    uint32_t barriers, warp_syncs[WARPS];
    Event events[1024];
    size_t event_count;
    bool is_shared, keeps_apart, races;
} Trial;

static uint32_t below(Trial *trial, uint32_t bound) {
    return (uint32_t)(random_next(&trial->seed) % bound);
}

static bool is_race(const Event *a, const Event *b) {
    if (a->thread == b->thread || a->end <= b->start || b->end <= a->start) return false;
    if (a->kind == b->kind && a->kind != ACCESS_WRITE) return false;
    if (a->thread / BLOCK_SIZE != b->thread / BLOCK_SIZE) return true;
    bool same_warp = a->thread / WARP_SIZE == b->thread / WARP_SIZE;
    return a->barriers == b->barriers && (!same_warp || a->warp_syncs == b->warp_syncs);
}

static bool detected;

static void note_race(const Race *race, const Request *request) {
    (void)race, (void)request;
    detected = true;
}

// Each thread has 16 bytes of its own, and takes any part of them.
static void choose_own_addresses(Trial *trial, uint32_t w) {
    uint32_t width = 1U << below(trial, 5), own = BYTES / BLOCK_SIZE;
    FOR_EACH_LANE(lane)
        trial->addresses[lane] = (w * WARP_SIZE + (uint32_t)lane * 7 % WARP_SIZE) * own +
                                 width * below(trial, own / width);
    trial->shape = shape_of(trial->shapes, NULL, trial->addresses, ALL_LANES, width);
}

// Often the very lanes and bytes of the request before, which is what a history looks out for.
static void choose_addresses(Trial *trial, uint32_t w) {
    uint32_t style = below(trial, 6);
    if (style == 0 && trial->shape) return;
    if (trial->keeps_apart && below(trial, 8)) {
        choose_own_addresses(trial, w);
        return;
    }
    bool is_regular = style < 3;
    uint32_t width = is_regular ? 4 : 1U << below(trial, 5),
             first = is_regular ? 0 : below(trial, WARP_SIZE),
             count = is_regular ? WARP_SIZE : 1 + below(trial, WARP_SIZE - first),
             stride = style < 4 ? width : width * below(trial, 4),
             start = is_regular ? 128 * below(trial, 4) : width * below(trial, BYTES / 2 / width);
    FOR_EACH_LANE(lane)
        trial->addresses[lane] =
            (start + (style == 5 ? below(trial, 99) : (uint32_t)lane) * stride) % BYTES;
    for (uint32_t times = 1 + below(trial, 2); times > 0; times--)
        trial->shape = shape_of(trial->shapes, trial->shape, trial->addresses,
                                ALL_LANES >> (WARP_SIZE - count) << first, width);
}

static void access_at_random(Trial *trial, uint32_t w) {
    static const AccessKind kinds[] = {ACCESS_READ, ACCESS_READ, ACCESS_READ, ACCESS_WRITE,
                                       ACCESS_ATOMIC};
    static uint8_t memory[BYTES];
    choose_addresses(trial, w);
    const Shape *shape = trial->shape;
    uint8_t data[WARP_SIZE * MAX_WIDTH]; // no two stores are of one value
    for (size_t i = 0; i < sizeof data; i++) data[i] = (uint8_t)(1 + i / shape->width % WARP_SIZE);
    Site site = {.kind = kinds[below(trial, COUNT_OF(kinds))]};
    Request request = {
        .site = &site,
        .region = &(Region){.bytes = memory, .array = trial->is_shared ? &(SharedArray){0} : NULL},
        .shape = shape,
        .offset = trial->addresses[first_lane(shape->lanes)],
        .data = data,
        .masks = &(ByteMasks){0}};
    const WarpOrder *warp = &trial->warps[w];
    Access access = {trial->launch.now, .shift = (uint32_t)__builtin_ctz(shape->width),
                     .kind = site.kind, .strength = site.kind == ACCESS_ATOMIC ? STRONG : PLAIN};
    history_add(trial->history,
                &(Probe){warp, access, request.offset, request_runs(&request), &request, note_race,
                         request_run_count(&request)},
                &(KeptRuns){0});

    FOR_ACTIVE_LANES(lane, shape->lanes) {
        Event event = {warp->first_thread + (uint32_t)lane,
                       trial->barriers,
                       trial->warp_syncs[w],
                       site.kind,
                       trial->addresses[lane],
                       trial->addresses[lane] + shape->width};
        for (size_t k = 0; k < trial->event_count; k++)
            trial->races |= is_race(&trial->events[k], &event);
        trial->events[trial->event_count++] = event;
    }
}

static void run_block(Trial *trial, uint32_t number, bool is_shared) {
    WarpOrder *warps = trial->warps;
    order_begin_block(&trial->launch, &trial->block, number * BLOCK_SIZE);
    for (uint32_t w = 0; w < WARPS; w++)
        order_begin_warp(&warps[w], &trial->block, number * BLOCK_SIZE + w * WARP_SIZE);
    for (uint32_t steps = below(trial, 14); steps > 0 && !trial->races; steps--) {
        uint32_t w = below(trial, WARPS), choice = below(trial, 6);
        if (choice < 3) {
            access_at_random(trial, w);
        } else if (choice == 3) {
            order_syncwarp(&warps[w], ALL_LANES, true);
            trial->warp_syncs[w]++;
        } else {
            order_barrier(&trial->block, warps, WARPS);
            if (is_shared) history_restart(trial->history);
            trial->barriers++;
        }
    }
}

static void compare_with_definition(bool is_shared) {
    static Trial trial;
    History *history = history_create(BYTES, is_shared ? OF_ROOMY_BLOCK : OF_ALLOCATION);
    Shapes shapes = {0};
    int racy = 0, disagreements = 0, owned = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        trial = (Trial){.seed = seed,
                        .history = history,
                        .shapes = &shapes,
                        .is_shared = is_shared,
                        .keeps_apart = seed % 2,
                        .launch.threads_per_block = BLOCK_SIZE};
        history_restart(history);
        detected = false;
        for (uint32_t block = 0; block < (is_shared ? 1 : GRID_SIZE); block++)
            run_block(&trial, block, is_shared);
        racy += trial.races;
        owned += history->has_owners;
        disagreements += trial.races != detected;
    }
    history_free(history);
    shapes_free(&shapes);
    CU_ASSERT_EQUAL(disagreements, 0);
    CU_ASSERT_EQUAL(owned > TRIALS / 50, is_shared);
    CU_ASSERT(racy > TRIALS / 20 && racy < TRIALS - TRIALS / 20);
}

TEST(global_races_are_those_of_the_definition) {
    compare_with_definition(false);
}

TEST(shared_races_are_those_of_the_definition) {
    compare_with_definition(true);
}

TEST(a_word_races_with_the_other_bytes_of_a_thread_that_wrote_its_first) {
    static uint8_t memory[BYTES], data[WARP_SIZE * MAX_WIDTH];
    LaunchOrder launch = {.threads_per_block = BLOCK_SIZE};
    BlockOrder block;
    WarpOrder warp = {0};
    order_begin_block(&launch, &block, 0);
    order_begin_warp(&warp, &block, 0);
    Slabs slabs = {0};
    Shadow *shadow = shadow_create(BYTES, &slabs);
    Request request = {.region = &(Region){.bytes = memory}, .data = data};
    Run word = {.size = 4};
    Access by_bytes = {launch.now, .kind = ACCESS_WRITE}, whole = {launch.now, .shift = 2};
    detected = false;
    shadow_check(shadow, &(Probe){&warp, by_bytes, 0, &word, &request, note_race, 1}, &word, 1);
    CU_ASSERT_FALSE(detected);
    shadow_check(shadow, &(Probe){&warp, whole, 0, &word, &request, note_race, 1}, &word, 1);
    CU_ASSERT_TRUE(detected);
    shadow_free(shadow);
    slabs_free(&slabs);
}
