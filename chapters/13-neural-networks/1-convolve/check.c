// 13.1 Convolution.
#include <string.h>

#include "check.h"

enum { FILTERS = 8, TAPS = 9 };
enum { ONCE, AGAIN };

// Adds one tap's share to a row of sums, which is `shift` columns from the pixels that it uses.
static void add_tap(double *sums, const float *pixels, double weight, int shift, int cols) {
    for (int col = shift < 0; col < cols - (shift > 0); col++)
        sums[col] += weight * pixels[col + shift];
}

static void convolve_on_cpu(const float *in, const float *weights, float *out, double *sums, Case c,
                            bool flipped) {
    for (int f = 0; f < FILTERS; f++) {
        for (int row = 0; row < c.rows; row++) {
            memset(sums, 0, c.cols * sizeof *sums);
            for (int j = 0; j < c.depth * TAPS; j++) {
                int channel = j / TAPS, tap = flipped ? TAPS - 1 - j % TAPS : j % TAPS;
                int from = row + tap / 3 - 1;
                if (from < 0 || from >= c.rows) continue;
                add_tap(sums, in + (size_t)(channel * c.rows + from) * c.cols,
                        weights[f * c.depth * TAPS + j], tap % 3 - 1, c.cols);
            }
            for (int col = 0; col < c.cols; col++)
                out[(size_t)(f * c.rows + row) * c.cols + col] = (float)sums[col];
        }
    }
}

static double multiply_adds(Case c) {
    return (double)FILTERS * TAPS * c.depth * c.rows * c.cols;
}

static void run(Case c) {
    work(4.0 * (c.depth + FILTERS) * c.rows * c.cols, 2 * multiply_adds(c));
    float *in = INPUT(float, "in", .rows = c.depth * c.rows, .cols = c.cols);
    float *weights = INPUT(float, "weights", .count = FILTERS * c.depth * TAPS);
    float *out = OUTPUT(float, "out", .rows = FILTERS * c.rows, .cols = c.cols);
    double *sums = SCRATCH(double, "sums", .count = c.cols);
    float *want = expected(out);
    if (c.variant == AGAIN) {
        CALL("convolve", in, weights, out, c.depth, c.rows, c.cols);
        for (int i = 0; i < FILTERS * c.depth * TAPS; i++) weights[i] = -weights[i];
    }
    REFERENCE(convolve_on_cpu(in, weights, want, sums, c, false));
    CALL("convolve", in, weights, out, c.depth, c.rows, c.cols);
    if (on_simulator()) {
        float *flipped = mistaken(out, "flipped",
                                  "The filters are turned by half a circle. Here weight [0][0] "
                                  "meets the pixel above and to the left.");
        convolve_on_cpu(in, weights, flipped, sums, c, true);
    }
    COMPARE(out, .roundings = c.depth * TAPS + 1, .magnitude = c.depth * TAPS / 4.0 + 1);
}

static void budgets(Case c) {
    BUDGET("floats loaded from global or shared memory per multiply-add", GLOBAL_LOAD_BYTES,
           .plus = SHARED_LOAD_BYTES, .per = 4 * multiply_adds(c), .at_most = 0.5,
           .advice = "A pixel in a register can serve all the filters, and a weight in a register "
                     "can serve several pixels. Give each thread some of both.");
    BUDGET("floats loaded from constant memory per multiply-add", CONSTANT_BYTES,
           .per = 4 * multiply_adds(c), .at_most = 0.5, .prerequisite = true,
           .advice = "A weight whose index is known only at run time costs a load here too. Use it "
                     "for several pixels.");
    BUDGET("bytes of local memory used", LOCAL_BYTES, .prerequisite = true,
           .advice = "An array stays in registers only if every index is known when compiling. Put "
                     "#pragma unroll before the loops over it.");
}

const Exercise exercise = {
    .functions = {"void convolve(const float *in, const float *weights, float *out, int channels, "
                  "int rows, int cols)"},
    .run = run,
    .cases = {{.depth = 1, .rows = 1, .cols = 1},
              {.depth = 1, .rows = 4, .cols = 5},
              {.depth = 3, .rows = 7, .cols = 33},
              {.depth = 2,
               .rows = 6,
               .cols = 8,
               .variant = AGAIN,
               .note = "a second call, with new weights in the same array"},
              {.depth = 32, .rows = 9, .cols = 6},
              {.depth = 19, .rows = 18, .cols = 36},
              {.depth = 2, .rows = 70, .cols = 131}},
    .names = {.depth = "channels"},
    .range = {.most = {.depth = 32, .rows = 4096, .cols = 4096},
              .products = {{BY_DEPTH | BY_ROWS | BY_COLS, 1 << 26}},
              .cases = {{.depth = 32, .rows = 67, .cols = 132},
                        {.depth = 1, .rows = 259, .cols = 1030}}},
    .budgets = budgets,
    .technique_case = {.depth = 4, .rows = 64, .cols = 128},
    .timed_cases = {{.depth = 16, .rows = 1024, .cols = 1024}},
    .speedup = 150,
    .cpu_ms = 541,
    .skeleton_is_correct = true,
};
