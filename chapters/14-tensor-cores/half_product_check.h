// What the checks of this chapter's three products share.
#ifndef WARPWISE_HALF_PRODUCT_CHECK_H
#define WARPWISE_HALF_PRODUCT_CHECK_H

#include "check.h"

enum { MAX_SIDE = 4096 };
enum { ONCE, AGAIN };

// A row of c at a time, so that the innermost loop walks along b, as a CPU likes.
static void multiply_on_cpu(const Half *a, const Half *b, float *wide_b, float *c, Case shape) {
    for (int i = 0; i < shape.inner * shape.cols; i++) wide_b[i] = from_half(b[i]);
    double sums[MAX_SIDE];
    for (int row = 0; row < shape.rows; row++) {
        for (int col = 0; col < shape.cols; col++) sums[col] = 0;
        for (int k = 0; k < shape.inner; k++) {
            double factor = from_half(a[row * shape.inner + k]);
            for (int col = 0; col < shape.cols; col++)
                sums[col] += factor * wide_b[k * shape.cols + col];
        }
        for (int col = 0; col < shape.cols; col++) c[row * shape.cols + col] = (float)sums[col];
    }
}

static double multiply_adds(Case shape) {
    return (double)shape.rows * shape.cols * shape.inner;
}

static void check_product(const char *function, Case shape) {
    int rows = shape.rows, cols = shape.cols, inner = shape.inner;
    work(2.0 * (rows + cols) * inner + 4.0 * rows * cols, 2 * multiply_adds(shape));
    Half *a = INPUT(Half, "a", .rows = rows, .cols = inner, .low = -1, .high = 1);
    Half *b = INPUT(Half, "b", .rows = inner, .cols = cols, .low = -1, .high = 1);
    float *c = OUTPUT(float, "c", .rows = rows, .cols = cols), *want = expected(c);
    float *wide_b = SCRATCH(float, "b as floats", .rows = inner, .cols = cols);
    if (shape.variant == AGAIN) {
        CALL(function, a, b, c, rows, cols, inner);
        for (int i = 0; i < rows * inner; i++) a[i] = to_half(random_between(-1, 1));
        for (int i = 0; i < inner * cols; i++) b[i] = to_half(random_between(-1, 1));
    }
    REFERENCE(multiply_on_cpu(a, b, wide_b, want, shape));
    CALL(function, a, b, c, rows, cols, inner);
    mistaken(c, "nothing-added",
             "Every sum is still 0. Is the mma missing, or the last round left out?");
    // There are `inner` products, of a quarter each on average.
    COMPARE(c, .roundings = inner + 1, .magnitude = inner / 4.0 + 1);
}

// The second budget leaves no room to do the real work elsewhere, beside an mma for show.
static void budget_tensor_cores(Case shape, bool prerequisite) {
    BUDGET("share of the multiply-adds on tensor cores", TENSOR_FMAS, .per = multiply_adds(shape),
           .at_least = 1, .prerequisite = prerequisite,
           .advice = "Every product of an element of a with one of b should be part of an mma.");
    BUDGET("warp instructions per 1,024 multiply-adds", WARP_INSTRUCTIONS,
           .per = multiply_adds(shape) / 1024, .at_most = 24, .prerequisite = prerequisite,
           .advice = "Ordinary FMAs would take 32. Leave the arithmetic to the tensor cores, and "
                     "move data 16 bytes at a time.");
}

#define HALF_PRODUCT_PARAMETERS                                                                    \
    "(const __half *a, const __half *b, float *c, int rows, int cols, int inner)"

#define SECOND_CALL .variant = AGAIN, .note = "a second call, with new values in the same arrays"

// `rows` and `cols` are multiples of `tile`. The large cases have odd numbers of tiles, which leave
// a short band if blocks are regrouped, and the first has more tiles than a GPU has
// multiprocessors.
#define HALF_PRODUCT_SIZES(tile)                                                                   \
    .range = {.most = {.rows = MAX_SIDE, .cols = MAX_SIDE, .inner = MAX_SIDE},                     \
              .multiple_of = {.rows = (tile), .cols = (tile), .inner = 64},                        \
              .exact = {.rows = 1792 - (tile), .cols = 1280 + (tile), .inner = 64},                \
              .cases = {{.rows = 17 * (tile), .cols = 2 * (tile), .inner = 64},                    \
                        {.rows = 3 * (tile), .cols = (tile), .inner = 448},                        \
                        {.rows = (tile), .cols = (tile), .inner = 1088}}},                         \
    .timed_cases = {{.rows = 2048, .cols = 2048, .inner = 1024}}

#endif
