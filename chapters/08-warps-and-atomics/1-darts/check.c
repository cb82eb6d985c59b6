// 08.1 Darts. All arithmetic is on integers, so the count must be exact.
#include "check.h"

enum { TIMED_DARTS = 1 << 28 };
enum { ANY_SEED, SEED_PASSES_INT, SEED_WRAPS, SMALL_GPU };

static int hits_on_cpu(uint32_t seed, int n) {
    int hits = 0;
    for (int i = 0; i < n; i++) {
        uint32_t bits = seed + (uint32_t)i;
        bits = (bits ^ bits >> 16) * 0x85ebca6bu;
        bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
        bits ^= bits >> 16;
        uint32_t x = bits >> 17, y = bits & 0x7fff;
        hits += x * x + y * y < 1u << 30;
    }
    return hits;
}

static void run(Case c) {
    // Beyond the timed case, work() only shows a grid that is too small, so it counts the hash too.
    work(0, (c.n > TIMED_DARTS ? 12.0 : 4.0) * c.n);
    uint32_t seed = (uint32_t)random_below(1 << 30);
    if (c.variant == SEED_PASSES_INT || c.variant == SEED_WRAPS)
        seed = (c.variant == SEED_WRAPS ? 0 : 1U << 31) - (uint32_t)c.n / 2;
    int *hits = OUTPUT(int, "hits", .count = 1);
    int *want = expected(hits);
    REFERENCE(*want = hits_on_cpu(seed, c.n));
    if (c.variant == SMALL_GPU) inject(MULTIPROCESSORS, 1); // where a block's count grows large
    CALL("darts", seed, c.n, hits);
    require(*hits >= 0 && *hits <= c.n,
            "*hits should be %d, but is %d, which no count of n darts can be. Does every lane take "
            "part in every shuffle, and does only one lane pass on the warp's sum?",
            *want, *hits);
    COMPARE(hits);
    expect_total("*hits", *hits, 0.785 * c.n); // pi / 4
}

static void budgets(Case c) {
    (void)c;
    double warps = count(THREADS) / 32;
    BUDGET("ints stored in shared memory per warp", SHARED_STORE_BYTES, .per = 4 * warps,
           .at_most = 2,
           .advice = "Lanes can read each other's registers with __shfl_down_sync. Only the "
                     "warp's sum needs a slot.");
    BUDGET("barriers per block", BARRIERS, .per = count(BLOCKS), .at_most = 2,
           .advice = "Shuffles need no barrier. One is enough to pass the warps' sums on.");
    BUDGET("atomics per warp", GLOBAL_ATOMICS, .plus = SHARED_ATOMICS, .per = warps, .at_most = 2,
           .prerequisite = true,
           .advice = "Atomics on one address take turns, in shared memory too. Add up the warp's "
                     "counts first, and let one lane pass on the sum.");
    double sent = count(GLOBAL_ATOMICS) + count(SHARED_ATOMICS) +
                  (count(GLOBAL_STORE_BYTES) + count(SHARED_STORE_BYTES)) / 4;
    double for_show = count(VARIED_EXCHANGES) > 0 ? 0 : count(REGISTER_EXCHANGES);
    BUDGET("lanes in shuffles or votes for each count that goes to memory", REGISTER_EXCHANGES,
           .minus = for_show, .per = sent, .at_least = 4, .prerequisite = true,
           .advice = "The lanes of a warp must combine their own counts without memory.");
    BUDGET("active lanes per instruction", LANE_INSTRUCTIONS, .per = count(WARP_INSTRUCTIONS),
           .at_least = 12, .prerequisite = true,
           .advice = "Every lane must throw darts of its own, as in the skeleton.");
}

const Exercise exercise = {
    .functions = {"void darts(unsigned seed, int n, int *hits)"},
    .run = run,
    .range = {.most = {.n = 1 << 30}, .exact = {.n = (1 << 25) + 1}}, // over 2^24 hits
    .cases = {{.n = 1},
              {.n = 31},
              {.n = 32},
              {.n = 33},
              {.n = 256},
              {.n = 257},
              {.n = 10007},
              {.n = 5000, .variant = SEED_PASSES_INT, .note = "a seed just below 2^31"},
              {.n = 5000, .variant = SEED_WRAPS, .note = "a seed just below 2^32"},
              {.n = 1000003, .variant = SMALL_GPU, .note = "on a small GPU"}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 16},
    .timed_cases = {{.n = TIMED_DARTS}},
    .speedup = 90,
    .cpu_ms = 750,
    .skeleton_is_correct = true,
};
