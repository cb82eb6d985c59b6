// 13.4 Causal attention.
#include <math.h>

#include "check.h"

enum { DIM = 64 };
enum { SMALL, LARGE, NEGATIVE, UTMOST, ONE_SIGN };

// One query's output, from the first `count` keys and values.
static void attend(const float *query, const float *k, const float *v, float *out, int count,
                   double *scores) {
    double top = -INFINITY, sum = 0, mix[DIM] = {0};
    for (int j = 0; j < count; j++) {
        double parts[8] = {0};
        for (int d = 0; d < DIM; d += 8)
            for (int p = 0; p < 8; p++) parts[p] += (double)query[d + p] * k[j * DIM + d + p];
        scores[j] = 0;
        for (int p = 0; p < 8; p++) scores[j] += parts[p] / sqrt(DIM);
        if (scores[j] > top) top = scores[j];
    }
    for (int j = 0; j < count; j++) {
        double weight = exp(scores[j] - top);
        sum += weight;
        for (int d = 0; d < DIM; d++) mix[d] += weight * v[j * DIM + d];
    }
    for (int d = 0; d < DIM; d++) out[d] = (float)(mix[d] / sum);
}

static void attention_on_cpu(const float *q, const float *k, const float *v, float *out,
                             double *scores, Case c, bool causal) {
    for (int row = 0; row < c.depth * c.n; row++) {
        int i = row % c.n, head_start = (row - i) * DIM;
        attend(q + row * DIM, k + head_start, v + head_start, out + row * DIM, causal ? i + 1 : c.n,
               scores);
    }
}

static double pairs(Case c) {
    return c.depth * (c.n * (c.n + 1.0) / 2);
}

// Every score of an even head is just above -2,048, and of an odd head just below 2,048.
static void make_utmost(float *q, float *k, Case c) {
    for (int i = 0; i < c.depth * c.n * DIM; i++) {
        q[i] = i / (c.n * DIM) % 2 ? -16 : 16;
        k[i] = (float)(random_between(-16, -15.75));
    }
}

static void run(Case c) {
    int rows = c.depth * c.n;
    work(16.0 * rows * DIM, 4 * pairs(c) * DIM);
    double high = c.variant == SMALL || c.variant == ONE_SIGN ? 2 : 16;
    double low = c.variant == NEGATIVE ? 4 : -high;
    float *q = INPUT(float, "q", .rows = rows, .cols = DIM, .low = low, .high = high);
    float *k = INPUT(float, "k", .rows = rows, .cols = DIM, .low = -high, .high = -low);
    if (c.variant == UTMOST) make_utmost(q, k, c);
    // Where values of both signs cancel, a wrong sum of the weights hardly shows.
    float *v = INPUT(float, "v", .rows = rows, .cols = DIM, .low = c.variant == ONE_SIGN ? 0.5 : -1,
                     .high = 1);
    float *out = OUTPUT(float, "out", .rows = rows, .cols = DIM), *want = expected(out);
    double *scores = SCRATCH(double, "scores", .count = c.n);
    REFERENCE(attention_on_cpu(q, k, v, want, scores, c, true));
    CALL("attention", q, k, v, out, c.depth, c.n);
    if (on_simulator() && c.n <= 32) {
        float *unmasked = mistaken(
            out, "no-mask", "Every query has used every key. Query i may use only keys 0 to i.");
        attention_on_cpu(q, k, v, unmasked, scores, c, false);
    }
    // A score's rounding error grows with q times k, and becomes the relative error of its weight.
    COMPARE(out, .absolute = c.variant == UTMOST ? 0.01 : 1e-5 * high * high);
}

static void budgets(Case c) {
    BUDGET("floats stored per output", GLOBAL_STORE_BYTES, .plus = LOCAL_BYTES,
           .per = 4.0 * c.depth * c.n * DIM, .at_most = 1.25,
           .advice =
               "Use each score as soon as it is made, and keep the running sums in registers. "
               "Arrays in local memory count too: index them only in loops that are unrolled.");
    BUDGET("floats loaded from global memory per score", GLOBAL_LOAD_BYTES, .per = 4 * pairs(c),
           .at_most = 16, .second_limit = 48,
           .advice = "A key and its value are 128 floats. Load them into shared memory once for "
                     "all the queries of a block, and give a block 16 queries or more.");
}

const Exercise exercise = {
    .functions = {"void attention(const float *q, const float *k, const float *v, float *out, int "
                  "heads, int n)"},
    .run = run,
    .cases = {{.depth = 1, .n = 1},
              {.depth = 1, .n = 5},
              {.depth = 3, .n = 33},
              {.depth = 1, .n = 20, .variant = LARGE, .note = "scores above 100"},
              {.depth = 1, .n = 20, .variant = NEGATIVE, .note = "scores below -100"},
              {.depth = 2, .n = 70, .variant = UTMOST, .note = "scores near -2,048 and 2,048"},
              {.depth = 2, .n = 131, .variant = LARGE, .note = "scores above 100"}},
    .names = {.depth = "heads"},
    .range = {.most = {.depth = 1024, .n = 4096},
              .products = {{BY_DEPTH | BY_N, 1 << 16}},
              .cases = {{.depth = 1, .n = 1030, .variant = ONE_SIGN, .note = "v above 0"},
                        {.depth = 270, .n = 9}}},
    .budgets = budgets,
    .technique_case = {.depth = 2, .n = 256},
    .second_case = {.depth = 2, .n = 131, .variant = LARGE},
    .timed_cases = {{.depth = 64, .n = 1024}},
    .speedup = 250,
    .cpu_ms = 2120,
    .skeleton_is_correct = true,
};
