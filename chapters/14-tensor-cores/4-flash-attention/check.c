// 14.4 Causal attention on tensor cores.
#include <math.h>

#include "check.h"

enum { DIM = 64, MAX_TOKENS = 4096 };
enum { SMALL, LARGE, NEGATIVE, UTMOST, ONE_SIGN };

// One query's output, from the first `count` keys and values.
static void attend(const float *query, const float *k, const float *v, Half *out, int count) {
    double scores[MAX_TOKENS], top = -INFINITY, sum = 0, mix[DIM] = {0};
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
    for (int d = 0; d < DIM; d++) out[d] = to_half(mix[d] / sum);
}

static void attention_on_cpu(const Half *q, const Half *k, const Half *v, Half *out, Case c,
                             bool causal) {
    static float keys[MAX_TOKENS * DIM], values[MAX_TOKENS * DIM];
    for (int row = 0; row < c.depth * c.n; row++) {
        int i = row % c.n;
        for (int at = 0; i == 0 && at < c.n * DIM; at++) {
            keys[at] = from_half(k[row * DIM + at]);
            values[at] = from_half(v[row * DIM + at]);
        }
        float query[DIM];
        for (int d = 0; d < DIM; d++) query[d] = from_half(q[row * DIM + d]);
        attend(query, keys, values, out + row * DIM, causal ? i + 1 : c.n);
    }
}

static double pairs(Case c) {
    return c.depth * (c.n * (c.n + 1.0) / 2);
}

// Every score of an even head is just above -2,048, and of an odd head just below 2,048.
static void make_utmost(Half *q, Half *k, Case c) {
    for (int i = 0; i < c.depth * c.n * DIM; i++) {
        q[i] = to_half(i / (c.n * DIM) % 2 ? -16 : 16);
        k[i] = to_half(random_between(-16, -15.75));
    }
}

static void run(Case c) {
    int rows = c.depth * c.n;
    work(8.0 * rows * DIM, 4 * pairs(c) * DIM);
    double high = c.variant == SMALL || c.variant == ONE_SIGN ? 2 : 16;
    double low = c.variant == NEGATIVE ? 4 : -high;
    Half *q = INPUT(Half, "q", .rows = rows, .cols = DIM, .low = low, .high = high);
    Half *k = INPUT(Half, "k", .rows = rows, .cols = DIM, .low = -high, .high = -low);
    if (c.variant == UTMOST) make_utmost(q, k, c);
    // Where values of both signs cancel, a wrong sum of the weights hardly shows.
    Half *v = INPUT(Half, "v", .rows = rows, .cols = DIM, .low = c.variant == ONE_SIGN ? 0.5 : -1,
                    .high = 1);
    Half *out = OUTPUT(Half, "out", .rows = rows, .cols = DIM), *want = expected(out);
    REFERENCE(attention_on_cpu(q, k, v, want, c, true));
    CALL("flash_attention", q, k, v, out, c.depth, c.n);
    if (on_simulator() && rows == 64) {
        Half *unmasked = mistaken(
            out, "no-mask", "Every query has used every key. Query i may use only keys 0 to i.");
        attention_on_cpu(q, k, v, unmasked, c, false);
    }
    // The weights and the output are rounded to halves. A score's own error grows with q times k.
    COMPARE(out, .roundings = 2, .magnitude = 1,
            .absolute = c.variant == UTMOST ? 0.01 : 1e-5 * high * high);
}

static void budgets(Case c) {
    BUDGET("multiply-adds on tensor cores per score", TENSOR_FMAS, .per = pairs(c),
           .at_least = 2 * DIM, .at_most = 3.5 * DIM,
           .advice = "Both products belong on the tensor cores, with 64 multiply-adds each for a "
                     "score. Skip the tiles of keys that are wholly masked.");
    BUDGET("instructions per score", LANE_INSTRUCTIONS, .per = pairs(c), .at_most = 60,
           .prerequisite = true,
           .advice = "Either product would take 64 as ordinary FMAs. Outside the mma, a score "
                     "needs little more than a maximum, an exp and an addition.");
    BUDGET("bytes stored to global or local memory per byte of output", GLOBAL_STORE_BYTES,
           .plus = LOCAL_BYTES, .per = 2.0 * c.depth * c.n * DIM, .at_most = 1.25,
           .advice = "Keep the scores in registers. Arrays in local memory count too: index them "
                     "only in loops that are unrolled.");
    BUDGET("bytes stored to shared memory per byte loaded from global memory", SHARED_STORE_BYTES,
           .per = count(GLOBAL_LOAD_BYTES), .at_most = 1.3,
           .advice = "The weights need not go through shared memory: two accumulators side by "
                     "side, packed into halves, are a fragment of a.");
    BUDGET("shared load wavefronts, over the least possible", SHARED_LOAD_WAVEFRONTS,
           .over_minimum = true, .at_most = 1.1, .prerequisite = true,
           .advice = "Read the swizzled tiles with ldmatrix, at the addresses from square_at().");
    BUDGET("share of the loaded bytes copied during an mma", ASYNC_OVERLAPPED_BYTES,
           .per = count(GLOBAL_LOAD_BYTES), .at_least = 0.3, .prerequisite = true,
           .advice = "Start copying the next keys and values before working on these.");
}

const Exercise exercise = {
    .functions = {"void flash_attention(const __half *q, const __half *k, const __half *v, "
                  "__half *out, int heads, int n)"},
    .run = run,
    .range = {.most = {.depth = 1024, .n = MAX_TOKENS},
              .multiple_of = {.n = 64},
              .products = {{BY_DEPTH | BY_N, 1 << 16}},
              .exact = {.depth = 3, .n = 448},
              .cases = {{.depth = 1, .n = 1088, .variant = ONE_SIGN, .note = "v above 0"}}},
    .cases = {{.depth = 1, .n = 64},
              {.depth = 3, .n = 192},
              {.depth = 1, .n = 128, .variant = LARGE, .note = "scores above 100"},
              {.depth = 1, .n = 128, .variant = NEGATIVE, .note = "scores below -100"},
              {.depth = 2, .n = 128, .variant = UTMOST, .note = "scores near -2,048 and 2,048"}},
    .names = {.depth = "heads"},
    .budgets = budgets,
    .technique_case = {.depth = 2, .n = 384},
    .timed_cases = {{.depth = 64, .n = 1024}},
    .speedup = 1000,
    .cpu_ms = 2280,
    .on_tensor_cores = true,
    .capability = 80,
};
