// 13.3 Layer norm. The special cases are those in which a sum in half precision overflows, and in
// which the mean square and the squared mean cancel.
#include <math.h>

#include "check.h"

enum { SMALL, LARGEST, FAR_FROM_ZERO, FLAT, FAR_BELOW_ZERO, MIXED, AGAIN };

static const double ends[][2] = {[SMALL] = {-1, 3},
                                 [LARGEST] = {-65504, 65504},
                                 [FAR_FROM_ZERO] = {998, 1002},
                                 [FLAT] = {0, 0.002},
                                 [FAR_BELOW_ZERO] = {-60120, -59880}};

static void layer_norm_on_cpu(const Half *x, const Half *gain, const Half *bias, Half *y,
                              float *row, Case c) {
    for (int r = 0; r < c.rows; r++, x += c.cols, y += c.cols) {
        double sum = 0, squares = 0;
        for (int col = 0; col < c.cols; col++) sum += row[col] = from_half(x[col]);
        double mean = sum / c.cols;
        for (int col = 0; col < c.cols; col++) squares += (row[col] - mean) * (row[col] - mean);
        double scale = 1 / sqrt(squares / c.cols + 1e-5);
        for (int col = 0; col < c.cols; col++)
            y[col] =
                to_half((row[col] - mean) * scale * from_half(gain[col]) + from_half(bias[col]));
    }
}

// An answer may have another kernel for each length of row, so each length needs every kind.
static void mix_kinds(Half *x, Case c) {
    for (int i = 0; i < c.rows * c.cols; i++) {
        const double *end = ends[i / c.cols % MIXED];
        x[i] = to_half(random_between(end[0], end[1]));
    }
}

static void run(Case c) {
    work(4.0 * c.rows * c.cols, 0);
    const double *end = ends[c.variant < MIXED ? c.variant : SMALL];
    Half *x = INPUT(Half, "x", .rows = c.rows, .cols = c.cols, .low = end[0], .high = end[1]);
    if (c.variant == MIXED) mix_kinds(x, c);
    Half *gain = INPUT(Half, "gain", .count = c.cols, .low = -2, .high = 2);
    Half *bias = INPUT(Half, "bias", .count = c.cols, .low = -2, .high = 2);
    Half *y = OUTPUT(Half, "y", .rows = c.rows, .cols = c.cols), *want = expected(y);
    float *row = SCRATCH(float, "row", .count = c.cols);
    if (c.variant == AGAIN) {
        CALL("layer_norm", x, gain, bias, y, c.rows, c.cols);
        for (int col = 0; col < c.cols; col++) gain[col] = bias[col], bias[col] = to_half(1);
    }
    REFERENCE(layer_norm_on_cpu(x, gain, bias, want, row, c));
    CALL("layer_norm", x, gain, bias, y, c.rows, c.cols);
    COMPARE(y, .roundings = 2, .magnitude = 2);
}

static void budgets(Case c) {
    double elements = (double)c.rows * c.cols;
    BUDGET("reads of each element of x", GLOBAL_LOAD_BYTES, .buffer = "x", .per = 2 * elements,
           .second_limit = 1.5, .at_most = 1,
           .advice =
               "Keep the row in registers or in shared memory from the first step to the last.");
    BUDGET("global requests per 1,024 elements", GLOBAL_LOAD_REQUESTS,
           .plus = GLOBAL_STORE_REQUESTS, .per = elements / 1024, .at_most = 33,
           .advice = "Move 4 or 8 halves in each access, to gain, bias and y as well as to x.");
    BUDGET("bytes of local memory used", LOCAL_BYTES, .prerequisite = true,
           .advice = "An array stays in registers only if every index is known when compiling. "
                     "Loop to a constant, and test the column inside the loop.");
}

#define EVERY_KIND .variant = MIXED, .note = "means and variances of every size"

const Exercise exercise = {
    .functions = {"void layer_norm(const __half *x, const __half *gain, const __half *bias, __half "
                  "*y, int rows, int cols)"},
    .run = run,
    .cases = {{.rows = 1, .cols = 8},
              {.rows = 3, .cols = 40},
              {.rows = 2, .cols = 264, .variant = FLAT, .note = "a variance below epsilon"},
              {.rows = 2, .cols = 768, .variant = LARGEST, .note = "values up to 65,504"},
              {.rows = 4,
               .cols = 1032,
               .variant = FAR_FROM_ZERO,
               .note = "a mean of 1,000 and a variance near 1"},
              {.rows = 131, .cols = 136},
              {.rows = 2,
               .cols = 16,
               .variant = AGAIN,
               .note = "a second call, with new values in gain and bias"},
              {.rows = 5, .cols = 256, EVERY_KIND},
              {.rows = 5, .cols = 2056, EVERY_KIND},
              {.rows = 5, .cols = 4104, EVERY_KIND},
              {.rows = 5, .cols = 8184, EVERY_KIND},
              {.rows = 3, .cols = 8192}},
    .range = {.most = {.rows = 1 << 20, .cols = 8192},
              .multiple_of = {.cols = 8},
              .products = {{BY_ROWS | BY_COLS, 1 << 26}},
              .cases = {{.rows = 1100, .cols = 264, EVERY_KIND}}},
    .budgets = budgets,
    .technique_case = {.rows = 32, .cols = 4096},
    .second_case = {.rows = 3, .cols = 8192},
    .timed_cases = {{.rows = 16384, .cols = 4096}, {.rows = 4096, .cols = 4096}},
    .speedup = 800,
    .cpu_ms = 3390,
    .skeleton_is_correct = true,
};
