// 05.2 Stencil.
#include "check.h"

enum { RADIUS = 32, WINDOW = 2 * RADIUS + 1 };

// A CPU has no need to add 65 numbers for each output: it slides one sum along.
static void stencil_on_cpu(const float *in, float *out, int n) {
    double sum = 0;
    for (int i = 0; i < RADIUS && i < n; i++) sum += in[i];
    for (int i = 0; i < n; i++) {
        double entering = i + RADIUS < n ? in[i + RADIUS] : 0;
        double leaving = i > RADIUS ? in[i - RADIUS - 1] : 0;
        sum += entering - leaving;
        out[i] = (float)sum;
    }
}

static float one_window(const float *in, int n, int centre) {
    double sum = 0;
    for (int i = centre - RADIUS; i <= centre + RADIUS; i++) sum += i >= 0 && i < n ? in[i] : 0;
    return (float)sum;
}

static void expect_short_window(const float *in, const float *out, int n) {
    const float *want = expected(out);
    float *short_sums = mistaken(out, "window-short",
                                 "Each sum lacks its last input. A window has 2 * RADIUS + 1 "
                                 "elements: is there a < where <= belongs?");
    for (int i = 0; i < n; i++) short_sums[i] = want[i] - (i + RADIUS < n ? in[i + RADIUS] : 0);
}

static void run(Case c) {
    work(8.0 * c.n, (WINDOW - 1.0) * c.n);
    float *in = INPUT(float, "in", .count = c.n);
    float *out = OUTPUT(float, "out", .count = c.n);
    float *want = expected(out);
    REFERENCE(stencil_on_cpu(in, want, c.n));
    if (on_simulator()) expect_short_window(in, out, c.n); // Too much memory for a timed case.
    CALL("stencil", in, out, c.n);
    FOR_EACH_PROBED(i, out) want[i] = one_window(in, c.n, (int)i);
    COMPARE(out, .roundings = WINDOW, .magnitude = WINDOW);
}

static void budgets(Case c) {
    BUDGET("floats loaded from global memory per output", GLOBAL_LOAD_BYTES,
           .minus = -4 * count(TEXTURE_FETCHES), .per = 4.0 * c.n, .at_most = 3, .second_limit = 8,
           .advice = "The threads of a block want nearly the same elements. Load them into shared "
                     "memory once, with 32 more on each side, and add up from there.");
    BUDGET("sectors loaded per 32 outputs", GLOBAL_LOAD_SECTORS, .per = c.n / 32.0, .at_most = 16,
           .advice = "Load each part of the input about once, with neighbouring threads taking "
                     "neighbouring elements.");
    BUDGET("floats passed through shared memory per output", SHARED_EXCHANGES, .per = c.n,
           .at_least = 0.25, .prerequisite = true,
           .advice = "Let the block's threads fill one tile in shared memory together, and add up "
                     "their windows from there.");
}

const Exercise exercise = {
    .functions = {"void stencil(const float *in, float *out, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26}},
    .cases = {{.n = 1}, {.n = 31}, {.n = 66}, {.n = 256}, {.n = 257}, {.n = 1025}, {.n = 10007}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 15},
    .second_case = {.n = 10007},
    .timed_cases = {{.n = 1 << 26}, {.n = 1 << 24}},
    .speedup = 3,
    .cpu_ms = 150,
    .skeleton_is_correct = true,
};
