// 06.3 Quarter turn. A case has n images, stacked into one tall buffer. The turn is in place, so a
// block cannot make do with a smaller, padded tile: it must hold a pixel until its place is free.
#include "check.h"

enum { SIDE = 64, PIXELS = SIDE * SIDE };

static void quarter_turn_on_cpu(const float *before, float *after, int images) {
    for (int i = 0; i < images; i++, before += PIXELS, after += PIXELS)
        for (int row = 0; row < SIDE; row++)
            for (int col = 0; col < SIDE; col++)
                after[row * SIDE + col] = before[(SIDE - 1 - col) * SIDE + row];
}

static void foresee_bad_swizzles(const float *images, int count) {
    if (!on_simulator()) return;
    float *shuffled = mistaken(images, "swizzled-once",
                               "The pixels are shuffled, as when only one of the tile's store and "
                               "load is swizzled. Both must use the same place for a pixel.");
    float *mixed = mistaken(images, "swizzled-by-two-rows",
                            "The store and the load swizzle by different rows. Both must use the "
                            "row of the tile that the pixel is in: for the load, from_row.");
    for (int i = 0; i < count * PIXELS; i++) {
        int from_row = SIDE - 1 - i % SIDE, from_col = i / SIDE % SIDE;
        const float *tile_row = images + (i - i % PIXELS + from_row * SIDE);
        shuffled[i] = tile_row[from_col ^ from_row];
        mixed[i] = tile_row[from_row]; // The output's row is from_col, so those two cancel.
    }
}

static void run(Case c) {
    work(8.0 * c.n * PIXELS, 0);
    float *images = IN_OUT(float, "images", .rows = (size_t)c.n * SIDE, .cols = SIDE);
    float *want = expected(images);
    REFERENCE(quarter_turn_on_cpu(images, want, c.n));
    foresee_bad_swizzles(images, c.n);
    CALL("quarter_turn", images, c.n);
    COMPARE(images);
}

static void budgets(Case c) {
    BUDGET("shared wavefronts over the minimum", SHARED_LOAD_WAVEFRONTS,
           .plus = SHARED_STORE_WAVEFRONTS, .over_minimum = true, .at_most = 1,
           .advice = "There is no room for longer rows here. Let the place of a pixel within its "
                     "row depend on the row, so that a column is spread over all 32 banks.");
    BUDGET("shared bytes per block", MOST_SHARED_BYTES, .at_most = 4 * PIXELS, .prerequisite = true,
           .advice = "There is room for one image and no padding. Swizzle the columns.");
    // A texture is no way round the tile: without one, each fetch counts as a sector.
    double fetches = count(SHARED_EXCHANGES) < 0.25 * c.n * PIXELS ? count(TEXTURE_FETCHES) : 0;
    BUDGET("sectors loaded and stored per 32 pixels", GLOBAL_LOAD_SECTORS, .minus = -fetches,
           .plus = GLOBAL_STORE_SECTORS, .per = c.n * PIXELS / 32.0, .at_most = 9,
           .prerequisite = true,
           .advice = "Load and store each pixel once, along the rows, and do the turning in the "
                     "tile.");
}

const Exercise exercise = {
    .functions = {"void quarter_turn(float *images, int count)"},
    .run = run,
    .range = {.most = {.n = 1 << 14}},
    .cases = {{.n = 1}, {.n = 2}, {.n = 5}},
    .budgets = budgets,
    .technique_case = {.n = 16},
    .timed_cases = {{.n = 1 << 14}, {.n = 1 << 12}},
    .speedup = 12,
    .cpu_ms = 94,
    .skeleton_is_correct = true,
};
