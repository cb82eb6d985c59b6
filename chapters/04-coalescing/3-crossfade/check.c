// 04.3 Crossfade. The technique case has an odd width, so that only the pitch keeps rows aligned.
#include "check.h"

enum { MAX_SIDE = 8192 };
enum { PITCH_FLOATS = 128, SECTOR_FLOATS = 8 }; // cudaMallocPitch rounds up to 512 bytes

static void crossfade_on_cpu(const float *a, const float *b, float *out, double mix, Case c,
                             int stride) {
    for (int row = 0; row < c.rows; row++, a += stride, b += stride, out += stride)
        for (int col = 0; col < c.cols; col++)
            out[col] = (float)((1 - mix) * a[col] + mix * b[col]);
}

static void run(Case c) {
    work(12.0 * c.rows * c.cols, 3.0 * c.rows * c.cols);
    int stride = ((c.cols + PITCH_FLOATS - 1) / PITCH_FLOATS + c.variant) * PITCH_FLOATS;
    // The largest case is part of a far wider image, so that its offsets pass 2^32 bytes.
    if (c.rows == MAX_SIDE && c.cols == MAX_SIDE && in_probe()) stride = 17 * MAX_SIDE;
    float *a = INPUT(float, "a", .rows = c.rows, .cols = c.cols, .stride = stride);
    float *b = INPUT(float, "b", .rows = c.rows, .cols = c.cols, .stride = stride);
    float *out = OUTPUT(float, "out", .rows = c.rows, .cols = c.cols, .stride = stride);
    float *want = expected(out);
    float mix = (float)(random_between(0.1, 0.4) + (c.rows % 4 == 3 ? 0.5 : 0));
    REFERENCE(crossfade_on_cpu(a, b, want, mix, c, stride));
    CALL("crossfade", a, b, out, mix, c.rows, c.cols, stride * sizeof(float));
    FOR_EACH_PROBED(i, out) want[i] = (float)((1.0 - mix) * a[i] + (double)mix * b[i]);
    COMPARE(out, .roundings = 4, .magnitude = 2);
}

static void budgets(Case c) {
    int sectors_in_row = (c.cols + SECTOR_FLOATS - 1) / SECTOR_FLOATS;
    double full_requests = 3.0 * c.rows * sectors_in_row / 4;
    BUDGET("sectors per 128 bytes loaded or stored", GLOBAL_LOAD_SECTORS,
           .plus = GLOBAL_STORE_SECTORS, .per = full_requests, .at_most = 4.25,
           .advice = "Warps are cut along x. Let x be the column, so that a warp runs along a row, "
                     "and let each warp start at a column that is a multiple of 8.");
}

const Exercise exercise = {
    .functions = {"void crossfade(const float *a, const float *b, float *out, float mix, int rows, "
                  "int cols, size_t pitch)"},
    .run = run,
    .range = {.most = {.rows = MAX_SIDE, .cols = MAX_SIDE},
              .probe = {.rows = 35, .cols = 3, .variant = 1 << 18, .note = "rows 128 MiB apart"}},
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 3, .cols = 5},
              {.rows = 9, .cols = 33},
              {.rows = 65, .cols = 7},
              {.rows = 32, .cols = 128},
              {.rows = 7, .cols = 40, .variant = 2, .note = "a wider pitch than the rows need"},
              {.rows = 3, .cols = 40, .variant = 128, .note = "a small part of a very wide image"},
              {.rows = 83, .cols = 131}},
    .budgets = budgets,
    .technique_case = {.rows = 128, .cols = 251},
    .timed_cases = {{.rows = 8192, .cols = 8191}, {.rows = 4096, .cols = 4095}},
    .speedup = 7,
    .cpu_ms = 110,
    .skeleton_is_correct = true,
};
