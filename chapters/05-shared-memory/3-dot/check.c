// 05.3 Dot product. Most cases use whole numbers, whose sum is exact in any order, so that one
// lost product shows.
#include "check.h"

enum { POSITIVE, FRACTIONS, EITHER_SIGN };
enum { SKELETON_THREADS = 256 };

static float dot_on_cpu(const float *a, const float *b, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += (double)a[i] * b[i];
    return (float)sum;
}

static float *operand(const char *name, Case c) {
    if (c.variant == FRACTIONS) return INPUT(float, name, .count = c.n);
    // A float is exact up to 2^24. Mixed signs keep the sums of the longest cases below that.
    int low = c.variant == EITHER_SIGN && !in_probe() ? -4 : 1;
    return INPUT(float, name, .count = c.n, .whole = true, .low = low, .high = 5);
}

static void run(Case c) {
    work(8.0 * c.n, 2.0 * c.n);
    float *a = operand("a", c);
    float *b = operand("b", c);
    float *result = OUTPUT(float, "result", .count = 1);
    float *want = expected(result);
    REFERENCE(*want = dot_on_cpu(a, b, c.n));
    float *repeated = mistaken(result, "every-thread-adds",
                               "That is 256 times too much. Every thread of a block has added the "
                               "block's sum, where only one should.");
    *repeated = SKELETON_THREADS * *want;
    CALL("dot", a, b, result, c.n);
    COMPARE(result, .roundings = c.variant == FRACTIONS ? c.n : 0, .magnitude = c.n);
    expect_total("*result (a and b hold only 1 to 4 here)", *result, 2.5 * 2.5 * c.n);
}

static void budgets(Case c) {
    BUDGET("global atomics per 64 elements", GLOBAL_ATOMICS, .per = c.n / 64.0, .at_most = 1,
           .advice = "Atomics on one address take turns. Add up each block's products in shared "
                     "memory, and let one thread add the block's sum to the result. If you do "
                     "already, give each block more elements.");
    double for_show = count(VARIED_EXCHANGES) > 0 ? 0 : count(REGISTER_EXCHANGES);
    BUDGET("sums passed between threads for each that goes to global memory", SHARED_EXCHANGES,
           .plus = REGISTER_EXCHANGES, .minus = for_show,
           .per = count(GLOBAL_ATOMICS) + count(GLOBAL_STORE_BYTES) / 4, .at_least = 15,
           .prerequisite = true,
           .advice =
               "The threads of a block must combine their sums on the chip, and then send one.");
    BUDGET("loads of each element of a", GLOBAL_LOAD_BYTES, .buffer = "a", .per = 4.0 * c.n,
           .at_most = 1, .prerequisite = true, .advice = "Each element is needed once.");
    BUDGET("loads of each element of b", GLOBAL_LOAD_BYTES, .buffer = "b", .per = 4.0 * c.n,
           .at_most = 1, .prerequisite = true, .advice = "Each element is needed once.");
}

const Exercise exercise = {
    .functions = {"void dot(const float *a, const float *b, float *result, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26, .variant = EITHER_SIGN, .note = "either sign"},
              .exact = {.n = (1 << 24) + 1, .variant = EITHER_SIGN, .note = "either sign"}},
    .cases = {{.n = 1},
              {.n = 31},
              {.n = 256},
              {.n = 257},
              {.n = 1000, .variant = FRACTIONS, .note = "fractions"},
              {.n = 1025},
              {.n = 10007, .variant = EITHER_SIGN, .note = "either sign"},
              {.n = 300007}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 18},
    .timed_cases = {{.n = 1 << 26, .variant = EITHER_SIGN}, {.n = 1 << 24, .variant = EITHER_SIGN}},
    .speedup = 10,
    .cpu_ms = 100,
    .skeleton_is_correct = true,
};
