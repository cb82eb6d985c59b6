// 02.2: count the values that equal `wanted`, in a __device__ variable. Each case asks twice,
// because such a variable keeps its value from one call to the next.
#include "check.h"

enum { KINDS = 4, LONGEST_REPEATED = 1 << 20, LARGEST_FLOAT_COUNT = 1 << 24 };
enum { RANDOM, ALL_EQUAL, LARGEST, NEGATIVE };
static const double lowest[] = {0, 0, INT32_MAX - KINDS + 1, -KINDS};

static int count_on_cpu(const int *values, int n, int wanted) {
    int matches = 0;
    for (int i = 0; i < n; i++) matches += values[i] == wanted;
    return matches;
}

// Returns the count. `before` is what the previous call returned.
static int ask(const int *values, int n, int wanted, int before) {
    int want = 0;
    REFERENCE(want = count_on_cpu(values, n, wanted));
    int got = (int)CALL("count_matches", values, n, wanted).integer;
    require(before == 0 || got != before + want,
            "the second call returned %d, not %d: it added to the %d that the first call left. "
            "A __device__ variable is initialised once, not at each launch",
            got, want, before);
    require(got == want || got != LARGEST_FLOAT_COUNT,
            "count_matches returned %d, but the right count is %d. A count in a float stops there",
            got, want);
    require(got == want, "count_matches returned %d, but the right count is %d (n is %d)", got,
            want, n);
    return got;
}

static void run(Case c) {
    work(4.0 * c.n, 0);
    double low = lowest[c.variant];
    bool are_equal = c.variant == ALL_EQUAL || in_probe();
    int *values =
        INPUT(int, "values", .count = c.n, .low = low, .high = low + (are_equal ? 1 : KINDS));
    int first = ask(values, c.n, values[in_probe() ? 0 : c.n - 1], 0);
    if (are_equal) expect_total("the count, where all values match,", first, c.n);
    if (c.n > LONGEST_REPEATED) return;
    int second = ask(values, c.n, values[0], first);
    ask(values, c.n, c.n % 2 ? -1 : KINDS, second); // mostly matches nothing
    // An idle thread must not stand in with a value that it takes to be impossible.
    static const int stand_ins[] = {0, -1, INT32_MIN, INT32_MAX};
    for (int i = 0; i < 4 && c.variant == LARGEST; i++) ask(values, c.n, stand_ins[i], 0);
}

static void budgets(Case c) {
    (void)c;
    // With nothing copied back, the total was kept in pinned memory.
    double pinned_totals = count(DOWNLOADS) > 0 ? 0 : count(PINNED_ALLOCATIONS);
    BUDGET("allocations", DEVICE_ALLOCATIONS, .plus = MANAGED_ALLOCATIONS, .minus = -pinned_totals,
           .advice = "Count in a __device__ variable, which needs no cudaMalloc or cudaFree.");
}

const Exercise exercise = {
    .functions = {"int count_matches(const int *values, int n, int wanted)"},
    .run = run,
    .range = {.most = {.n = 1 << 25},
              .exact = {.n = (1 << 24) + 1, .variant = ALL_EQUAL, .note = "all values equal"}},
    .cases = {{.n = 1},
              {.n = 31},
              {.n = 257},
              {.n = 1025, .variant = ALL_EQUAL, .note = "all values equal"},
              {.n = 1026, .variant = LARGEST, .note = "the largest ints"},
              {.n = 1027, .variant = NEGATIVE, .note = "negative values"},
              {.n = 10007}},
    .budgets = budgets,
    .technique_case = {.n = 16384},
};
