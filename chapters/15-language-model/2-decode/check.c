// 15.2 Decoding. The cache's earlier rows are random, so they cannot be worked out again.
#include <string.h>

#include "../transformer.h"

enum { PLAIN, LARGE_KEYS, SCORES, FAR_SCORES, OUTLIERS, AGAIN };

static void score_on_cpu(const float *weights, const float *x, float *scores, Case c) {
    float normal[MAX_WIDTH] = {0};
    normalize(weights, x, normal, c.cols);
    for (size_t token = 0; token < (size_t)c.rows; token++)
        scores[token] = (float)dot(weights + (token + 2) * c.cols, normal, c.cols);
}

static void run_scores(Case c) {
    float *weights = INPUT(float, "weights", .rows = c.rows + 2, .cols = c.cols);
    scale_rows(weights + 2 * (size_t)c.cols, c.rows, c.cols);
    float *x = INPUT(float, "x", .count = c.cols);
    float *scores = OUTPUT(float, "scores", .count = c.rows);
    float *scratch = OUTPUT(float, "scratch", .count = 8 * (size_t)c.cols);
    score_on_cpu(weights, x, expected(scores), c);
    CALL("score_tokens", weights, x, scores, scratch, c.rows, c.cols);
    COMPARE(scores, .absolute = 1e-4);
}

static double cached_floats(Case c) {
    return (2.0 * c.n + 3) * c.cols;
}

static void run_decode(Case c) {
    double floats = (double)layout_for(c.cols).end + cached_floats(c);
    work(4 * floats, 2 * floats);
    float *weights = random_layer(c.cols);
    float *x = IN_OUT(float, "x", .count = c.cols), *want = expected(x);
    float *cache = IN_OUT(float, "cache", .rows = c.n + 1, .cols = 3 * c.cols);
    size_t count = (size_t)(c.n + 1) * 3 * c.cols;
    for (size_t i = 0; c.variant == LARGE_KEYS && i < count; i++)
        cache[i] *= i / c.cols % 3 == 1 ? 200 : 1;
    for (size_t i = 0; c.variant == FAR_SCORES && i < count; i++)
        cache[i] += i / c.cols % 3 == 1 ? key_shift(i % c.cols) : 0;
    if (c.variant == FAR_SCORES) shift_scores(weights, c.cols);
    if (c.variant == OUTLIERS) add_outliers(weights, c.cols);
    float *scratch = OUTPUT(float, "scratch", .count = 8 * (size_t)c.cols);
    if (c.variant == AGAIN) {
        CALL("decode", weights, x, cache, scratch, c.n, c.cols);
        negate(weights, layout_for(c.cols).end);
        negate(cache, count);
    }
    float *want_cache = expected(cache);
    if (!in_probe()) memcpy(want_cache, cache, count * sizeof *cache);
    float *before = memcpy(SCRATCH(float, "before", .count = c.cols), x, c.cols * sizeof *x);
    REFERENCE(layer_on_cpu(weights, before, want, want_cache, c.n, c.cols, NO_MISTAKE));
    CALL("decode", weights, x, cache, scratch, c.n, c.cols);
    COMPARE(cache, .absolute = 1e-4);
    if (on_simulator() && c.n > 0 && c.cols == DIM) {
        float *alone = mistaken(
            x, "only-itself",
            "The new token has attended only to itself, and not to the earlier rows of the cache.");
        float *without = mistaken(
            x, "not-itself",
            "The new token has attended only to the earlier ones. Row `position` counts too.");
        layer_on_cpu(weights, before, alone, want_cache, c.n, c.cols, ONLY_ITSELF);
        layer_on_cpu(weights, before, without, want_cache, c.n, c.cols, NOT_ITSELF);
    }
    COMPARE(x, .absolute = c.variant == LARGE_KEYS || c.variant == FAR_SCORES ? 2e-3 : 1e-4);
}

static void run(Case c) {
    if (c.variant == SCORES)
        run_scores(c);
    else
        run_decode(c);
}

static void budgets(Case c) {
    BUDGET("reads of each sector of weights", GLOBAL_LOAD_SECTORS, .buffer = "weights",
           .per = (double)layout_for(c.cols).end / 8, .at_most = 1.1,
           .advice = "Let the lanes of a warp read neighbouring weights of one row, and add up "
                     "their sums with shuffles.");
    BUDGET("reads of each sector of keys and values", GLOBAL_LOAD_SECTORS, .buffer = "cache",
           .per = cached_floats(c) / 8, .at_most = 1.5,
           .advice = "Let the lanes of a warp share one key, and then its value. Load the query "
                     "once, before the loop.");
}

const Exercise exercise = {
    .functions = {"void decode(const float *weights, float *x, float *cache, float *scratch, int "
                  "position, int width)",
                  "void score_tokens(const float *weights, const float *x, float *scores, float "
                  "*scratch, int vocabulary, int width)"},
    .run = run,
    .cases = {{.n = 3, .cols = 64},
              {.n = 0, .cols = 64},
              {.n = 33, .cols = 192},
              {.n = 70, .cols = 64, .variant = LARGE_KEYS, .note = "scores above 100"},
              {.n = 2, .cols = 128, .variant = FAR_SCORES, .note = "scores near -200 and 200"},
              {.n = 256, .cols = 128, .variant = FAR_SCORES, .note = "scores near -200 and 200"},
              {.n = 1, .cols = 64, .variant = OUTLIERS, .note = "inputs of GELU as far out as 45"},
              {.n = 32,
               .cols = 64,
               .variant = AGAIN,
               .note = "a second call, with new values in the same arrays"},
              {.n = 1023, .cols = 64},
              {.rows = 3, .cols = 64, .variant = SCORES, .note = "score_tokens"},
              {.rows = 101, .cols = 192, .variant = SCORES, .note = "score_tokens"},
              {.rows = 1, .cols = 1088, .variant = SCORES, .note = "score_tokens"},
              {.rows = 34, .cols = MAX_WIDTH, .variant = SCORES, .note = "score_tokens"},
              {.rows = 50257, .cols = 64, .variant = SCORES, .note = "score_tokens"}},
    .names = {.n = "position", .cols = "width", .rows = "vocabulary"},
    .range = {.most = {.n = MAX_TOKENS - 1, .cols = MAX_WIDTH},
              .multiple_of = {.cols = DIM},
              .cases = {{.n = 600, .cols = 128, .variant = LARGE_KEYS, .note = "scores above 100"},
                        {.n = 130, .cols = 576}}},
    .budgets = budgets,
    .technique_case = {.n = 255, .cols = 256},
    .timed_cases = {{.n = 255, .cols = MAX_WIDTH}},
    .speedup = 10,
    .cpu_ms = 41,
};
