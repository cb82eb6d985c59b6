// 05.4 Tiled matrix product.
#include "check.h"

enum { MAX_SIDE = 1024 };

// A row of c at a time, so that the innermost loop walks along b, as a CPU likes.
static void multiply_on_cpu(const float *a, const float *b, float *c, Case shape) {
    for (int row = 0; row < shape.rows; row++) {
        double sums[MAX_SIDE] = {0};
        for (int k = 0; k < shape.inner; k++) {
            double factor = a[row * shape.inner + k];
            for (int col = 0; col < shape.cols; col++)
                sums[col] += factor * b[k * shape.cols + col];
        }
        for (int col = 0; col < shape.cols; col++) c[row * shape.cols + col] = (float)sums[col];
    }
}

static void run(Case shape) {
    int rows = shape.rows, cols = shape.cols, inner = shape.inner;
    work(4.0 * (rows * inner + inner * cols + rows * cols), 2.0 * rows * cols * inner);
    float *a = INPUT(float, "a", .rows = rows, .cols = inner);
    float *b = INPUT(float, "b", .rows = inner, .cols = cols);
    float *c = OUTPUT(float, "c", .rows = rows, .cols = cols);
    float *want = expected(c);
    REFERENCE(multiply_on_cpu(a, b, want, shape));
    CALL("tiled_matmul", a, b, c, rows, cols, inner);
    // There are `inner` products, of a quarter each on average.
    COMPARE(c, .roundings = inner + 1, .magnitude = inner / 4.0 + 1);
}

static void budgets(Case c) {
    BUDGET("floats loaded from global memory per multiply-add", GLOBAL_LOAD_BYTES,
           .minus = -4 * count(TEXTURE_FETCHES), .per = 4.0 * c.rows * c.cols * c.inner,
           .at_most = 0.25, .second_limit = 1,
           .advice = "The threads of a block share rows of a and columns of b. Load a tile of "
                     "each into shared memory, and take both factors from there.");
    BUDGET("floats passed through shared memory per element of a and b", SHARED_EXCHANGES,
           .per = (double)(c.rows + c.cols) * c.inner, .at_least = 0.25, .prerequisite = true,
           .advice = "Let the block's threads share their loads, through tiles in shared memory.");
}

const Exercise exercise = {
    .functions = {"void tiled_matmul(const float *a, const float *b, float *c, int rows, "
                  "int cols, int inner)"},
    .run = run,
    .range = {.most = {.rows = MAX_SIDE, .cols = MAX_SIDE, .inner = MAX_SIDE}},
    .cases = {{.rows = 1, .cols = 1, .inner = 1},
              {.rows = 3, .cols = 5, .inner = 7},
              {.rows = 32, .cols = 32, .inner = 32},
              {.rows = 32, .cols = 32, .inner = 64},
              {.rows = 33, .cols = 31, .inner = 65},
              {.rows = 2, .cols = 70, .inner = 129},
              {.rows = 131, .cols = 97, .inner = 35}},
    .budgets = budgets,
    .technique_case = {.rows = 256, .cols = 128, .inner = 64},
    .second_case = {.rows = 131, .cols = 97, .inner = 35},
    .timed_cases = {{.rows = MAX_SIDE, .cols = MAX_SIDE, .inner = MAX_SIDE}},
    .speedup = 50,
    .cpu_ms = 680,
    .skeleton_is_correct = true,
};
