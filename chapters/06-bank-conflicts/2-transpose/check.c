// 06.2 Transpose. Any method may pass, so no budget asks for shared memory.
#include "check.h"

enum { BAND = 16, TILE = 32 };

// A band of rows at a time, so that the CPU too writes whole cache lines.
static void transpose_on_cpu(const float *in, float *out, int rows, int cols) {
    for (int top = 0; top < rows; top += BAND)
        for (int col = 0; col < cols; col++)
            for (int row = top; row < top + BAND && row < rows; row++)
                out[col * rows + row] = in[row * cols + col];
}

static void foresee_unturned_tiles(const float *in, const float *out, Case c) {
    if (!on_simulator() || c.rows % TILE || c.cols % TILE) return;
    float *unturned = mistaken(out, "tiles-not-turned",
                               "Each square of 32 by 32 is in the right place, but is not itself "
                               "transposed. Fill the tile by rows, and read it by columns.");
    for (int row = 0; row < c.rows; row++) {
        for (int col = 0; col < c.cols; col++) {
            int y = row % TILE, x = col % TILE;
            unturned[(col - x + y) * c.rows + row - y + x] = in[row * c.cols + col];
        }
    }
}

static void foresee_unmoved_tiles(const float *in, const float *out, Case c) {
    if (!on_simulator() || c.rows != c.cols || c.rows % TILE) return;
    float *unmoved = mistaken(out, "tiles-not-moved",
                              "Each square of 32 by 32 is transposed, but has stayed where it was. "
                              "In out, the row and the column of its corner change places too.");
    for (int row = 0; row < c.rows; row++) {
        for (int col = 0; col < c.cols; col++) {
            int y = row % TILE, x = col % TILE;
            unmoved[(row - y + x) * c.rows + col - x + y] = in[row * c.cols + col];
        }
    }
}

static void run(Case c) {
    work(8.0 * c.rows * c.cols, 0);
    float *in = INPUT(float, "in", .rows = c.rows, .cols = c.cols);
    float *out = OUTPUT(float, "out", .rows = c.cols, .cols = c.rows);
    float *want = expected(out);
    REFERENCE(transpose_on_cpu(in, want, c.rows, c.cols));
    foresee_unturned_tiles(in, out, c);
    foresee_unmoved_tiles(in, out, c);
    CALL("transpose", in, out, c.rows, c.cols);
    FOR_EACH_PROBED(i, out) want[i] = in[i % c.rows * c.cols + i / c.rows];
    COMPARE(out);
}

static void budgets(Case c) {
    const double warps = c.rows * c.cols / 32.0, most_sectors = 9;
    // A texture is no way round the tile: without one, each fetch counts as a sector.
    double fetches = count(SHARED_EXCHANGES) < 0.25 * c.rows * c.cols ? count(TEXTURE_FETCHES) : 0;
    BUDGET("sectors loaded and stored per 32 elements", GLOBAL_LOAD_SECTORS, .minus = -fetches,
           .plus = GLOBAL_STORE_SECTORS, .per = warps, .at_most = most_sectors, .second_limit = 18,
           .advice = "A warp must run along a row of in when it loads, and along a row of out when "
                     "it stores. Turn the square in between, in shared memory.");
    // The skeleton has no conflicts either, so this earns nothing until the first budget is met.
    double sectors = count(GLOBAL_LOAD_SECTORS) + count(GLOBAL_STORE_SECTORS) + fetches;
    BUDGET("shared wavefronts over the minimum", SHARED_LOAD_WAVEFRONTS,
           .plus = SHARED_STORE_WAVEFRONTS, .over_minimum = true, .at_most = 1,
           .prerequisite = sectors / warps > most_sectors,
           .advice = "The tile is used by rows and by columns. Lay it out so that the words of "
                     "either lie in 32 different banks.");
}

const Exercise exercise = {
    .functions = {"void transpose(const float *in, float *out, int rows, int cols)"},
    .run = run,
    .range = {.most = {.rows = 8192, .cols = 8192}},
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 32, .cols = 32},
              {.rows = 64, .cols = 64},
              {.rows = 3, .cols = 5},
              {.rows = 1, .cols = 70},
              {.rows = 70, .cols = 1},
              {.rows = 33, .cols = 31},
              {.rows = 36, .cols = 100},
              {.rows = 131, .cols = 97}},
    .budgets = budgets,
    .technique_case = {.rows = 256, .cols = 384},
    .second_case = {.rows = 36, .cols = 100},
    .timed_cases = {{.rows = 8192, .cols = 8192}, {.rows = 4096, .cols = 4096}},
    .speedup = 20,
    .cpu_ms = 150,
    .skeleton_is_correct = true,
};
