// 11.2 Refresh. Filling the lanes with work that is thrown away must not pass for a cure.
#include "check.h"

enum { ONE_IN_EIGHT, ALL, NONE, RUNS, LAST, NEARLY_ALL };
enum { TIMED_KEYS = 1 << 23, FLAGS_IN_A_PROBE = 1 << 20 };

static uint32_t digest(uint32_t key) {
    for (int round = 0; round < 256; round++) key = (key ^ key >> 15) * 0x2c1b3c6du + 1;
    return key;
}

static void refresh_on_cpu(const uint32_t *keys, const uint8_t *stale, uint32_t *fresh, int n) {
    for (int i = 0; i < n; i++) fresh[i] = stale[i] ? digest(keys[i]) : keys[i];
}

static bool is_stale(int i, Case c) {
    switch (c.variant) {
    case ONE_IN_EIGHT: return random_below(8) == 0;
    case RUNS: return i / 700 % 2;
    case LAST: return i == c.n - 1;
    case NEARLY_ALL: return random_below(16) != 0;
    default: return c.variant == ALL;
    }
}

static void run(Case c) {
    work(c.n, 0); // The flags. There may be no key to touch.
    uint32_t *keys = IN_OUT(uint32_t, "keys", .count = c.n, .high = 0x1p32);
    uint8_t *stale = INPUT(uint8_t, "stale", .count = c.n, .high = 1);
    // A probe repeats the start of a buffer, and so can be of any size. `make profile` needs it
    // all.
    bool repeats = in_probe() && c.n > FLAGS_IN_A_PROBE && c.n != TIMED_KEYS;
    int flags = repeats ? FLAGS_IN_A_PROBE : c.n;
    for (int i = 0; i < flags; i++) stale[i] = is_stale(i, c);
    uint32_t *want = expected(keys);
    REFERENCE(refresh_on_cpu(keys, stale, want, c.n));
    CALL("refresh", keys, stale, c.n);
    COMPARE(keys);
}

static void budgets(Case c) {
    BUDGET("active lanes per instruction, of 32", LANE_INSTRUCTIONS,
           .per = count(WARP_INSTRUCTIONS), .at_least = 16,
           .advice = "A warp goes through the costly part if even one of its lanes needs to. Bring "
                     "the work together first.");
    BUDGET("warp instructions per 32 keys", WARP_INSTRUCTIONS, .per = c.n / 32.0, .at_most = 400,
           .prerequisite = true,
           .advice = "Few warps should run digest at all. A lane whose result is thrown away is as "
                     "good as idle.");
}

const Exercise exercise = {
    .functions = {"void refresh(unsigned *keys, const unsigned char *stale, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26},
              .cases = {{.n = 280001, .variant = ALL, .note = "all stale"}}},
    .cases = {{.n = 1, .variant = ALL, .note = "all stale"},
              {.n = 31},
              {.n = 257},
              {.n = 300, .variant = NONE, .note = "none stale"},
              {.n = 4098, .variant = LAST, .note = "only the last is stale"},
              {.n = 4131, .variant = NEARLY_ALL, .note = "15 in 16 stale"},
              {.n = 9001, .variant = ALL, .note = "all stale"},
              {.n = 10007, .variant = RUNS, .note = "stale in long runs"}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 15},
    .timed_cases = {{.n = TIMED_KEYS}},
    .speedup = 2,
    .baseline = AGAINST_SKELETON,
    .skeleton_is_correct = true,
};
