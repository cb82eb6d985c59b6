// 06.1 Symmetric part. A case has n matrices, stacked into one tall buffer.
#include "check.h"

enum { SIDE = 32, ELEMENTS = SIDE * SIDE };

static void symmetric_part_on_cpu(const float *in, float *out, int matrices) {
    for (int m = 0; m < matrices; m++, in += ELEMENTS, out += ELEMENTS)
        for (int row = 0; row < SIDE; row++)
            for (int col = 0; col < SIDE; col++)
                out[row * SIDE + col] = (in[row * SIDE + col] + in[col * SIDE + row]) / 2;
}

static void run(Case c) {
    work(8.0 * c.n * ELEMENTS, 2.0 * c.n * ELEMENTS);
    float *in = INPUT(float, "in", .rows = (size_t)c.n * SIDE, .cols = SIDE);
    float *out = OUTPUT(float, "out", .rows = (size_t)c.n * SIDE, .cols = SIDE);
    float *want = expected(out);
    REFERENCE(symmetric_part_on_cpu(in, want, c.n));
    CALL("symmetric_part", in, out, c.n);
    FOR_EACH_PROBED(i, out) {
        size_t row = i / SIDE % SIDE, col = i % SIDE;
        want[i] = (in[i] + in[i - i % ELEMENTS + col * SIDE + row]) / 2;
    }
    COMPARE(out, .roundings = 2, .magnitude = 1);
}

static void budgets(Case c) {
    double elements = (double)c.n * ELEMENTS;
    BUDGET("shared wavefronts over the minimum", SHARED_LOAD_WAVEFRONTS,
           .plus = SHARED_STORE_WAVEFRONTS, .over_minimum = true, .at_most = 1,
           .advice = "The 32 words of a column must lie in 32 different banks, as those of a row "
                     "do. That depends on how far apart the tile's rows are.");
    BUDGET("floats passed through shared memory per element", SHARED_EXCHANGES, .per = elements,
           .at_least = 0.4, .prerequisite = true,
           .advice = "Without a tile there are no conflicts, but a column then costs 32 sectors.");
    BUDGET("sectors loaded and stored per 32 elements", GLOBAL_LOAD_SECTORS,
           .plus = GLOBAL_STORE_SECTORS, .per = elements / 32, .at_most = 13, .prerequisite = true,
           .advice = "Go along the rows in global memory, and down the columns only in the tile.");
}

const Exercise exercise = {
    .functions = {"void symmetric_part(const float *in, float *out, int count)"},
    .run = run,
    .range = {.most = {.n = 1 << 16}},
    .cases = {{.n = 1}, {.n = 2}, {.n = 13}},
    .budgets = budgets,
    .technique_case = {.n = 32},
    .timed_cases = {{.n = 1 << 16}, {.n = 1 << 14}},
    .speedup = 11,
    .cpu_ms = 74,
    .skeleton_is_correct = true,
};
