// 08.3 Prefix sum. The longest case has more blocks' totals than one block has threads.
#include "check.h"

enum { BLOCK = 256 }; // The threads in a block of the skeleton.

enum { SMALL_VALUES, LARGE_VALUES, EITHER_SIGN };

// Starts again from 0 every `stretch` elements.
static void scan_on_cpu(const int *in, int *out, int n, int stretch) {
    for (int start = 0; start < n; start += stretch) {
        int sum = 0, end = n - start < stretch ? n : start + stretch;
        for (int i = start; i < end; i++) out[i] = sum += in[i];
    }
}

// A scan of one warp whose lowest lanes add what the shuffle gives them: their own value.
static void scan_without_lane_test(const int *in, int *out, int n) {
    for (int i = 0; i < n; i++) out[i] = in[i];
    for (int distance = 1; distance < 32; distance *= 2)
        for (int i = n - 1; i >= 0; i--) out[i] += out[i < distance ? i : i - distance];
}

// Scans each block, and adds the total of the block just before it, but of no other.
static void scan_with_one_total(const int *in, int *out, int n) {
    scan_on_cpu(in, out, n, BLOCK);
    for (int start = (n - 1) / BLOCK * BLOCK; start > 0; start -= BLOCK) {
        int end = n - start < BLOCK ? n : start + BLOCK;
        for (int i = start; i < end; i++) out[i] += out[start - 1];
    }
}

static void name_known_mistakes(const int *in, const int *out, int n) {
    const char *no_lanes = "Every output equals its input: nothing is added from earlier lanes.";
    const char *no_blocks = "Each block's own sums are right, but start again from 0. Add the "
                            "totals of all the earlier blocks.";
    scan_on_cpu(in, mistaken(out, "not-summed", no_lanes), n, 1);
    scan_on_cpu(in, mistaken(out, "blocks-restart", no_blocks), n, BLOCK);
    int *exclusive = mistaken(out, "exclusive", "Each sum leaves out its own element.");
    scan_on_cpu(in, exclusive + 1, n - 1, n);
    const char *one_total = "Each block adds the total of the one just before it, but needs those "
                            "of all the earlier blocks.";
    scan_with_one_total(in, mistaken(out, "one-total", one_total), n);
    const char *own_value = "The lowest lanes have nobody to take from, and get their own value "
                            "back. Let every lane shuffle, but add only if lane >= distance.";
    if (n <= 32) scan_without_lane_test(in, mistaken(out, "no-lane-test", own_value), n);
}

static void run(Case c) {
    work(8.0 * c.n, 0);
    int largest = c.variant == SMALL_VALUES ? 15 : INT32_MAX / c.n; // so that every sum fits
    int *in = INPUT(int, "in", .count = c.n, .low = c.variant == EITHER_SIGN ? -largest : 1,
                    .high = largest + 1.0);
    int *out = OUTPUT(int, "out", .count = c.n);
    int *want = expected(out);
    REFERENCE(scan_on_cpu(in, want, c.n, c.n));
    CALL("prefix_sum", in, out, c.n);
    if (on_simulator()) name_known_mistakes(in, out, c.n);
    COMPARE(out);
}

static void budgets(Case c) {
    BUDGET("bytes of global memory moved per element", GLOBAL_LOAD_SECTORS,
           .plus = GLOBAL_STORE_SECTORS, .per = c.n / 32.0, .at_most = 20,
           .advice = "Each coalesced pass over the array moves 4 bytes per element. Scan within "
                     "blocks on the chip, and pass only their totals through global memory. Those "
                     "count too, if each of many blocks reads all the earlier ones.");
    BUDGET("blocks in the largest launch", MOST_BLOCKS, .at_least = 8, .prerequisite = true,
           .advice = "A block runs on one multiprocessor, and leaves all the others idle.");
    BUDGET("shuffles with different sources", MOST_SHUFFLE_PATTERNS, .at_least = 3, .at_most = 24,
           .prerequisite = true,
           .advice = "Scan the lanes' values in five rounds of __shfl_up_sync, doubling the "
                     "distance each time: not through memory, and not one lane after another.");
}

const Exercise exercise = {
    .functions = {"void prefix_sum(const int *in, int *out, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26, .variant = LARGE_VALUES, .note = "large values"},
              .exact = {.n = (1 << 24) + 1, .variant = LARGE_VALUES, .note = "large values"}},
    .cases = {{.n = 1},
              {.n = 6},
              {.n = 31},
              {.n = 33},
              {.n = 256},
              {.n = 257},
              {.n = 1025},
              {.n = 10007},
              {.n = 10007, .variant = EITHER_SIGN, .note = "large values of either sign"},
              {.n = 1050003, .note = "more blocks than one block has threads"}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 17},
    .timed_cases = {{.n = 1 << 26}},
    .speedup = 8,
    .cpu_ms = 74,
};
