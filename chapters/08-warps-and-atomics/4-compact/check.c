// 08.4 Compaction. The digests may come in any order, so both lists are sorted before they are
// compared.
#include <stdlib.h>

#include "check.h"

enum { ROUNDS = 128 };
enum { AN_EIGHTH, HALF, ALL, NONE, MOST };

static const uint32_t limits[] = {1U << 29, 1U << 31, UINT32_MAX, 0, 7U << 29};

static int compact_on_cpu(const uint32_t *keys, int n, uint32_t limit, uint32_t *out) {
    int kept = 0;
    for (int i = 0; i < n; i++)
        if (keys[i] < limit) out[kept++] = keys[i];
    for (int i = 0; i < kept; i++)
        for (int round = 0; round < ROUNDS; round++)
            out[i] = (out[i] ^ out[i] >> 15) * 0x2c1b3c6du + 1;
    return kept;
}

static int by_value(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool is_undigested(const uint32_t *keys, int n, const uint32_t *out, int kept) {
    for (int i = 0; i < kept; i++) {
        int at = 0;
        while (at < n && keys[at] != out[i]) at++;
        if (at == n) return false;
    }
    return kept > 0;
}

static void run(Case c) {
    work(4.5 * c.n, 2.0 * ROUNDS * c.n / 8); // A round is about one multiply-add.
    uint32_t limit = limits[c.variant];
    uint32_t *keys = INPUT(uint32_t, "keys", .count = c.n, .high = UINT32_MAX);
    uint32_t *out = OUTPUT(uint32_t, "out", .count = c.n);
    int *kept = OUTPUT(int, "count", .count = 1);
    uint32_t *want = expected(out);
    int *want_kept = expected(kept);
    if (c.variant == HALF) keys[0] = limit;           // not below it
    if (c.variant == HALF) keys[c.n - 1] = limit - 1; // only just below it
    if (c.variant == HALF && c.n > 2) keys[1] = 0;    // which is a key like any other
    REFERENCE(*want_kept = compact_on_cpu(keys, c.n, limit, want));
    CALL("compact", keys, c.n, limit, out, kept);
    COMPARE(kept);
    if (c.variant == MOST) expect_total("*count", *kept, 7.0 / 8 * c.n);
    if (in_probe()) return;
    require(!on_simulator() || !is_undigested(keys, c.n, out, *kept),
            "*count is right, but out holds the keys themselves, and not their digests");

    size_t length = (size_t)*want_kept, missing = 0;
    qsort(want, length, sizeof *want, by_value);
    qsort(out, length, sizeof *out, by_value);
    for (size_t i = 0, next = 0; i < length; i++) {
        while (next < length && out[next] < want[i]) next++;
        bool found = next < length && out[next] == want[i];
        next += found;
        missing += !found;
    }
    require(missing == 0,
            "*count is right, but out lacks %zu of the %zu digests: is each kept key given a place "
            "of its own below *count, and digested exactly once?",
            missing, length);
}

static void budgets(Case c) {
    BUDGET("active lanes per instruction", LANE_INSTRUCTIONS, .per = count(WARP_INSTRUCTIONS),
           .at_least = 20,
           .advice = "The lanes whose keys are dropped wait while the others work. Pack the kept "
                     "keys side by side first, and digest them afterwards.");
    BUDGET("global atomics per 128 keys", GLOBAL_ATOMICS, .per = c.n / 128.0, .at_most = 1,
           .advice = "Count the kept keys of four or more ballots with __popc, and let one lane "
                     "claim room for them all.");
    double for_show = count(VARIED_EXCHANGES) > 0 ? 0 : count(REGISTER_EXCHANGES);
    BUDGET("votes or shuffles for each atomic", REGISTER_EXCHANGES, .minus = for_show,
           .per = 32 * (count(GLOBAL_ATOMICS) + count(SHARED_ATOMICS)), .at_least = 0.5,
           .prerequisite = true,
           .advice = "Let the lanes of a warp find their places with __ballot_sync and __popc, and "
                     "not with an atomic each, even one in shared memory.");
    BUDGET("instructions per key", LANE_INSTRUCTIONS, .per = c.n, .at_most = 256,
           .prerequisite = true,
           .advice = "Lanes that work for nothing are no better than idle ones. Digest only the "
                     "keys that are kept.");
}

const Exercise exercise = {
    .functions = {"void compact(const unsigned *keys, int n, unsigned limit, unsigned *out, "
                  "int *count)"},
    .run = run,
    .range = {.most = {.n = 1 << 26, .variant = MOST, .note = "most kept"}},
    .cases = {{.n = 1, .variant = ALL, .note = "all kept"},
              {.n = 31, .variant = HALF, .note = "half kept"},
              {.n = 100, .variant = NONE, .note = "none kept"},
              {.n = 257, .variant = ALL, .note = "all kept"},
              {.n = 4097, .variant = HALF, .note = "half kept"},
              {.n = 10007},
              {.n = 10007, .variant = MOST, .note = "most kept"}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 15},
    .timed_cases = {{.n = 1 << 25}},
    .speedup = 100,
    .cpu_ms = 850,
    .skeleton_is_correct = true,
};
