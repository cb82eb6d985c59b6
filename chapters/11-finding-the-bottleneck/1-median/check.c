// 11.1 Median. Nothing is computed, only chosen, so the output must be exact.
#include "check.h"

enum { MAX_RADIUS = 63 };
enum { DISTINCT, REPEATS, CLOSE };

static void median_on_cpu(const float *in, float *out, int n, int radius) {
    float sorted[2 * MAX_RADIUS + 1];
    for (int i = 0; i < n; i++) {
        for (int count = 0; count <= 2 * radius; count++) {
            int from = i - radius + count, place = count;
            float value = in[from < 0 ? 0 : from >= n ? n - 1 : from];
            for (; place > 0 && sorted[place - 1] > value; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = value;
        }
        out[i] = sorted[radius];
    }
}

static void run(Case c) {
    work(8.0 * c.n, 0);
    float *in = INPUT(float, "in", .count = c.n, .low = -1e6, .high = 1e6);
    for (int i = 1; c.variant == REPEATS && i < c.n; i++)
        if (random_below(2)) in[i] = in[i - 1 - random_below(i < c.inner ? i : c.inner)];
    for (int i = 0; c.variant == CLOSE && i < c.n; i++) // Neighbouring floats, or nearly.
        in[i] = -0x1p-60f * (1 + 0x1p-23f * (float)random_below(50));
    float *out = OUTPUT(float, "out", .count = c.n);
    float *want = expected(out);
    REFERENCE(median_on_cpu(in, want, c.n, c.inner));
    CALL("median", in, out, c.n, c.inner);
    COMPARE(out);
}

static void budgets(Case c) {
    (void)c;
    BUDGET("warps that a multiprocessor can hold, of 64", RESIDENT_WARPS, .per = count(LAUNCHES),
           .at_least = 48,
           .advice = "Threads, blocks, registers and shared memory each set a limit. Work out all "
                     "four: the lowest counts. `make profile CH=11.1` names it.");
    BUDGET("launches", LAUNCHES, .at_most = 1, .prerequisite = true,
           .advice = "One kernel can do all of it.");
    BUDGET("threads launched", THREADS, .at_least = 2048, .prerequisite = true,
           .advice = "Room for warps is no use unless the grid has enough to fill it.");
    BUDGET("work of the average warp, over the busiest's", WARP_INSTRUCTIONS,
           .per = count(THREADS) / 32 * count(BUSIEST_WARP_INSTRUCTIONS), .at_least = 0.6,
           .prerequisite = true,
           .advice = "A warp with nothing to do hides no latency. Give each one its share.");
}

const Exercise exercise = {
    .functions = {"void median(const float *in, float *out, int n, int radius)"},
    .run = run,
    .names = {.inner = "radius"},
    .range = {.most = {.n = 1 << 26, .inner = MAX_RADIUS},
              .cases = {{.n = 1100, .inner = MAX_RADIUS}, {.n = 300007, .inner = 4}}},
    .cases = {{.n = 1, .inner = 1},
              {.n = 31, .inner = 2},
              {.n = 5, .inner = 8},
              {.n = 257, .inner = 3},
              {.n = 3, .inner = 4},
              {.n = 1031, .inner = 4, .variant = REPEATS, .note = "values that repeat"},
              {.n = 70, .inner = 4, .variant = CLOSE, .note = "tiny values that hardly differ"},
              {.n = 522, .inner = 17, .variant = REPEATS, .note = "values that repeat"},
              {.n = 130, .inner = MAX_RADIUS},
              {.n = 10007, .inner = 1}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 14, .inner = 4},
    .timed_cases = {{.n = 1 << 22, .inner = 4}},
    .speedup = 1.4,
    .baseline = AGAINST_SKELETON,
    .skeleton_is_correct = true,
};
