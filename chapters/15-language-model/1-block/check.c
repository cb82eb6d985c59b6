// 15.1 A transformer block. qkv is compared first, since everything else depends on it.
#include <string.h>

#include "../transformer.h"

enum { PLAIN, OUTLIERS, FAR_SCORES, FLAT, AGAIN };

static void block_on_cpu(const float *weights, const float *x, float *y, float *qkv, Case c,
                         Mistake mistake) {
    for (size_t t = 0; t < (size_t)c.n; t++)
        layer_on_cpu(weights, x + t * c.cols, y + t * c.cols, qkv, (int)t, c.cols, mistake);
}

static void name_known_mistakes(const float *weights, const float *before, const float *x,
                                float *qkv, Case c) {
    static const struct {
        Mistake mistake;
        const char *name, *explanation;
    } known[] = {
        {HALF_A_BLOCK, "half-a-block",
         "x is right as far as the end of the first half. The second half is missing: norm2, up, "
         "GELU and down."},
        {NO_GELU, "no-gelu", "All is right but that GELU is not applied to the outputs of `up`."},
        {BIAS_AFTER_GELU, "bias-after-gelu",
         "The bias of `up` is added after GELU, and belongs before it."},
        {NOT_ADDED, "not-added", "The outputs of `down` have replaced x. Add them to it."},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        block_on_cpu(weights, before, mistaken(x, known[i].name, known[i].explanation), qkv, c,
                     known[i].mistake);
}

static void run(Case c) {
    size_t count = (size_t)c.n * c.cols;
    work(4.0 * (double)(layout_for(c.cols).end + 5 * count),
         (24.0 * c.cols + 2.0 * c.n) * (double)count);
    float *weights = random_layer(c.cols);
    float *x = IN_OUT(float, "x", .rows = c.n, .cols = c.cols), *want = expected(x);
    float *qkv = OUTPUT(float, "qkv", .rows = c.n, .cols = 3 * c.cols), *want_qkv = expected(qkv);
    float *scratch = OUTPUT(float, "scratch", .count = 8 * count);
    if (c.variant == OUTLIERS) add_outliers(weights, c.cols);
    if (c.variant == FAR_SCORES) shift_scores(weights, c.cols);
    for (size_t i = 0; c.variant == FLAT && i < count; i++) x[i] /= 500;
    if (c.variant == AGAIN) {
        CALL("transformer_block", weights, x, qkv, scratch, c.n, c.cols);
        negate(weights, layout_for(c.cols).end);
    }
    float *before = SCRATCH(float, "before", .count = count);
    if (!in_probe()) memcpy(before, x, count * sizeof *x);
    REFERENCE(block_on_cpu(weights, before, want, want_qkv, c, NO_MISTAKE));
    CALL("transformer_block", weights, x, qkv, scratch, c.n, c.cols);
    COMPARE(qkv, .absolute = 1e-4);
    if (on_simulator() && c.n < 8 && c.cols == DIM)
        name_known_mistakes(weights, before, x, want_qkv, c);
    COMPARE(x, .absolute = c.variant == FAR_SCORES ? 2e-3 : 1e-4);
}

static void budgets(Case c) {
    BUDGET("launches", LAUNCHES, .at_most = 7,
           .advice = "Two norms, four products and the attention are enough. The bias, GELU and "
                     "the addition to x can all be done by the thread that has the product's sum.");
    BUDGET(
        "floats stored per element of x", GLOBAL_STORE_BYTES, .plus = DEVICE_COPY_BYTES,
        .per = 4.0 * c.n * c.cols, .at_most = 12,
        .advice =
            "Store each output of a product once, when its bias, GELU or addition to x is done.");
}

const Exercise exercise = {
    .functions = {"void transformer_block(const float *weights, float *x, float *qkv, float "
                  "*scratch, int tokens, int width)"},
    .run = run,
    .cases = {{.n = 1, .cols = 64},
              {.n = 5, .cols = 64},
              {.n = 2, .cols = 64, .variant = OUTLIERS, .note = "inputs of GELU as far out as 45"},
              {.n = 2, .cols = 64, .variant = FLAT, .note = "a variance below epsilon"},
              {.n = 3,
               .cols = 64,
               .variant = AGAIN,
               .note = "a second call, with new weights in the same array"},
              {.n = 6, .cols = 128, .variant = FAR_SCORES, .note = "scores near -200 and 200"},
              {.n = 17, .cols = 192},
              {.n = 70, .cols = 64}},
    .names = {.n = "tokens", .cols = "width"},
    .range = {.most = {.n = MAX_TOKENS, .cols = MAX_WIDTH},
              .multiple_of = {.cols = DIM},
              .cases = {{.n = 261, .cols = 64}, {.n = 3, .cols = 576}}},
    .budgets = budgets,
    .technique_case = {.n = 32, .cols = 128},
    .timed_cases = {{.n = 256, .cols = 768}},
    .speedup = 80,
    .cpu_ms = 1240,
};
