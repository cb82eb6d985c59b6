// 11.5 Ring. The first cases have only positive readings, so that one mistake shows at a time.
#include <math.h>

#include "check.h"

enum { RADIUS = 5 };
enum { ANY, POSITIVE, NEGATIVE, RISING };

static void highest_on_cpu(const float *ring, float *out, int n) {
    for (int i = 0; i < n; i++) {
        out[i] = ring[i];
        for (int j = i - RADIUS; j <= i + RADIUS; j++)
            out[i] = fmaxf(out[i], ring[(j + RADIUS * n) % n]);
    }
}

static void run(Case c) {
    work(8.0 * c.n, 0);
    float *ring = INPUT(float, "ring", .count = c.n, .low = c.variant == POSITIVE ? 1 : -1e30,
                        .high = c.variant == POSITIVE   ? 100
                                : c.variant == NEGATIVE ? -1
                                                        : 1e30);
    for (int i = 0; c.variant == RISING && i < c.n; i++) ring[i] = (float)(100 + i);
    float *out = OUTPUT(float, "out", .count = c.n);
    float *want = expected(out);
    REFERENCE(highest_on_cpu(ring, want, c.n));
    CALL("highest_nearby", ring, out, c.n);
    COMPARE(out);
}

static void budgets(Case c) {
    BUDGET("loads of each reading", GLOBAL_LOAD_BYTES, .per = 4.0 * c.n, .at_most = 2,
           .prerequisite = true,
           .advice = "Keep the tile: mend the kernel, and do not replace it.");
}

const Exercise exercise = {
    .functions = {"void highest_nearby(const float *ring, float *out, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26}},
    .cases = {{.n = 1, .variant = POSITIVE, .note = "all readings above 0"},
              {.n = 64, .variant = POSITIVE, .note = "all readings above 0"},
              {.n = 100, .variant = RISING, .note = "readings 100, 101, 102 and so on"},
              {.n = 3, .variant = POSITIVE, .note = "all readings above 0"},
              {.n = 257, .variant = NEGATIVE, .note = "all readings below 0"},
              {.n = 2},
              {.n = 7},
              {.n = 12},
              {.n = 66},
              {.n = 10007}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 14},
};
