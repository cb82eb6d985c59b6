// The ways in which a history saves room change nothing that it knows.
#include <string.h>

#include "base/random.h"
#include "sim/observers/races/history.h"
#include "tests/unit/unit.h"

enum { PAGES = 4, BYTES = PAGES * MARKED_PAGE, LINE = 128, WARPS = 4, SITES = 3, TRIALS = 300 };

static uint64_t seed, races_seen;

static uint32_t below(uint32_t bound) {
    return (uint32_t)(random_next(&seed) % bound);
}

static const Shape *adjacent_words(Shapes *shapes) {
    uint64_t addresses[WARP_SIZE];
    FOR_EACH_LANE(lane) addresses[lane] = 4 * (uint64_t)lane;
    return shape_of(shapes, NULL, addresses, ALL_LANES, 4);
}

static void note_race(const Race *race, const Request *request) {
    (void)request;
    races_seen =
        (races_seen * 31 + race->earlier.thread) * 31 + race->earlier.site + race->offset + 1;
}

// Mostly stores that go on where the last one ended. Returns how many entries the list came to.
static uint64_t run_stores(const Shape *shape, bool joins_rows) {
    static uint8_t memory[BYTES], data[LINE] = {1};
    History *history = history_create(BYTES, OF_ALLOCATION);
    LaunchOrder launch = {.threads_per_block = WARPS * WARP_SIZE};
    BlockOrder block;
    WarpOrder warps[WARPS] = {0};
    KeptRuns kept[SITES] = {0};
    order_begin_block(&launch, &block, 0);
    for (uint32_t w = 0; w < WARPS; w++) order_begin_warp(&warps[w], &block, w * WARP_SIZE);
    uint32_t w = 0, warp_step = below(2), stride = 1 + below(2), writers = 1 + below(2);
    for (uint32_t i = 0; i < 40; i++, w = (w + warp_step + !below(30)) % WARPS) {
        if (!below(30)) order_barrier(&block, warps, WARPS);
        bool strays = i > 20 && !below(4);
        Site site = {.number = strays ? SITES - 1 : i % writers,
                     .kind = strays && below(2) ? ACCESS_READ : ACCESS_WRITE};
        Request request = {.site = &site,
                           .region = &(Region){.bytes = memory},
                           .shape = shape,
                           .offset = (size_t)LINE * stride * (strays ? below(i) : i),
                           .data = data,
                           .masks = &(ByteMasks){0}};
        Access access = {launch.now, .site = site.number, .shift = 2, .kind = site.kind};
        history_add(history,
                    &(Probe){&warps[w], access, request.offset, request_runs(&request), &request,
                             note_race, request_run_count(&request)},
                    joins_rows ? &kept[site.number] : &(KeptRuns){0});
    }
    uint64_t listed = history->listed;
    history_free(history);
    return listed;
}

TEST(a_row_of_stores_has_the_races_of_its_stores) {
    Shapes shapes = {0};
    uint64_t listed[2] = {0}, wrong = 0, racy = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        uint64_t races[2];
        for (int joins = 0; joins < 2; joins++) {
            seed = trial;
            races_seen = 0;
            listed[joins] += run_stores(adjacent_words(&shapes), joins);
            races[joins] = races_seen;
        }
        wrong += races[0] != races[1];
        racy += races[0] != 0;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(racy > TRIALS / 4 && 3 * listed[1] < 2 * listed[0]);
    shapes_free(&shapes);
}

static int count_wrong_lines(const History *history, const uint32_t *lowest_sites) {
    int wrong = 0;
    for (size_t line = 0; line < BYTES / LINE; line++) {
        const Marks *marks = history->pages[line * LINE / MARKED_PAGE].of[ACCESS_READ];
        size_t at = line % (MARKED_PAGE / LINE);
        uint64_t bits = lowest_sites[line] == UINT32_MAX ? 0 : UINT64_MAX;
        wrong += marks ? ~marks->sites[at] != lowest_sites[line] || marks->words[2 * at] != bits
                       : bits != 0;
    }
    return wrong;
}

TEST(full_pages_that_share_their_marks_keep_their_own_sites) {
    Shapes shapes = {0};
    int wrong = 0, shared = 0;
    seed = 0;
    for (int trial = 0; trial < TRIALS / 3; trial++) {
        History *histories[] = {history_create(BYTES, OF_ALLOCATION),
                                history_create(BYTES, OF_ALLOCATION)};
        uint32_t lowest_sites[BYTES / LINE];
        memset(lowest_sites, 0xFF, sizeof lowest_sites);
        for (uint32_t sweeps = 1 + below(5); sweeps > 0; sweeps--) {
            History *history = histories[below(2)];
            Site site = {.number = below(SITES)};
            for (uint32_t line = below(BYTES / LINE), end = line + below(BYTES / LINE);
                 line < MIN(end, BYTES / LINE); line++) {
                history_mark(history, &(Request){.site = &site,
                                                 .shape = adjacent_words(&shapes),
                                                 .offset = (size_t)line * LINE,
                                                 .masks = &(ByteMasks){0}});
                lowest_sites[line] = MIN(lowest_sites[line], site.number);
            }
        }
        shared += histories[0]->common != NULL;
        history_merge(histories[0], histories[1]);
        history_free(histories[1]);
        wrong += count_wrong_lines(histories[0], lowest_sites);
        history_free(histories[0]);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(shared > TRIALS / 30);
    shapes_free(&shapes);
}
