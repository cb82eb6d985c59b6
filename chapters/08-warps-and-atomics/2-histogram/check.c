// 08.2 Histogram. One case has equal bytes, so that every thread wants the same bin.
#include <string.h>

#include "check.h"

enum { BINS = 256 };
enum { RANDOM, EQUAL, EQUAL_ON_SMALL_GPU, EQUAL_IN_PROBES };

static void count_on_cpu(const unsigned char *bytes, int *bins, int n) {
    memset(bins, 0, BINS * sizeof *bins);
    for (int i = 0; i < n; i++) bins[bytes[i]]++;
}

static void run(Case c) {
    work(c.n, 0);
    bool is_equal = c.variant == EQUAL_IN_PROBES ? in_probe() : c.variant != RANDOM;
    int low = is_equal ? BINS - 1 : 0;
    unsigned char *bytes = INPUT(unsigned char, "bytes", .count = c.n, .low = low, .high = BINS);
    int *bins = OUTPUT(int, "bins", .count = BINS);
    int *want = expected(bins);
    REFERENCE(count_on_cpu(bytes, want, c.n));
    if (c.variant == EQUAL_ON_SMALL_GPU) inject(MULTIPROCESSORS, 1); // where counts grow large
    CALL("histogram", bytes, bins, c.n);
    COMPARE(bins);
    if (is_equal) expect_total("bins[255], where every byte is 255,", bins[BINS - 1], c.n);
}

static void budgets(Case c) {
    BUDGET("global atomics per 8 bytes", GLOBAL_ATOMICS, .per = c.n / 8.0, .at_most = 1,
           .advice = "Count in shared memory. Adding a block's bins to the result takes 256 "
                     "atomics, so give each block at least 2,048 bytes to count.");
    BUDGET("loads of each byte", GLOBAL_LOAD_BYTES, .buffer = "bytes", .per = c.n, .at_most = 1,
           .prerequisite = true,
           .advice = "Go from each byte to its bin, not from each bin through all the bytes.");
    BUDGET("ints stored in global memory per 8 bytes", GLOBAL_STORE_BYTES, .per = 4 * (c.n / 8.0),
           .at_most = 1, .prerequisite = true,
           .advice = "Count in shared memory. Only a block's finished bins go to global memory.");
    BUDGET("bytes of local memory traffic", LOCAL_BYTES, .prerequisite = true,
           .advice = "An array indexed by the data cannot live in registers. Keep the bins in "
                     "shared memory, one set for the block.");
}

const Exercise exercise = {
    .functions = {"void histogram(const unsigned char *bytes, int *bins, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 28, .variant = EQUAL_IN_PROBES, .note = ""},
              .cases = {{.n = 5000011, .variant = EQUAL, .note = "all bytes equal"}}},
    .cases = {{.n = 1},
              {.n = 31},
              {.n = 256},
              {.n = 513},
              {.n = 4099},
              {.n = 8193},
              {.n = 70001, .variant = EQUAL, .note = "all bytes equal"},
              {.n = 600011,
               .variant = EQUAL_ON_SMALL_GPU,
               .note = "all bytes equal, on a small GPU"}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 18},
    .timed_cases = {{.n = 1 << 28}},
    .speedup = 28,
    .cpu_ms = 150,
    .skeleton_is_correct = true,
};
