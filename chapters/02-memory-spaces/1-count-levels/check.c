// 02.1: for each pixel of a video, in how many frames it shows each grey level.
// A case has `rows` frames of `cols` pixels.
#include <string.h>

#include "check.h"

enum { LEVELS = 16 };

static void count_on_cpu(const int *video, int *counts, int frames, size_t pixels) {
    memset(counts, 0, LEVELS * pixels * sizeof *counts);
    for (int frame = 0; frame < frames; frame++)
        for (size_t pixel = 0; pixel < pixels; pixel++)
            counts[video[frame * pixels + pixel] * pixels + pixel]++;
}

static int one_count(const int *video, int frames, size_t pixels, size_t index) {
    int count = 0;
    for (int frame = 0; frame < frames; frame++)
        count += video[frame * pixels + index % pixels] == (int)(index / pixels);
    return count;
}

static void run(Case c) {
    work(4.0 * (c.rows + LEVELS) * c.cols, 0);
    int *video = INPUT(int, "video", .rows = c.rows, .cols = c.cols, .low = 0, .high = LEVELS);
    int *counts = OUTPUT(int, "counts", .rows = LEVELS, .cols = c.cols);
    if (c.variant)
        for (int i = c.cols; i < c.rows * c.cols; i++) video[i] = video[i % c.cols];
    int *want = expected(counts);
    REFERENCE(count_on_cpu(video, want, c.rows, c.cols));
    CALL("count_levels", video, counts, c.rows, c.cols);
    FOR_EACH_PROBED(i, counts) want[i] = one_count(video, c.rows, c.cols, i);
    COMPARE(counts);
}

static void budgets(Case c) {
    double samples = (double)c.rows * c.cols;
    BUDGET("local memory bytes per sample", LOCAL_BYTES, .per = samples,
           .advice = "No index into the array may come from the data. Beware of `if (k == level) "
                     "tally[k]++`, which the compiler may turn back into `tally[level]++`: put "
                     "#pragma unroll before that loop, or add 0 or 1 to every count.");
    BUDGET("global bytes loaded per sample", GLOBAL_LOAD_BYTES, .per = samples, .at_most = 4,
           .prerequisite = true,
           .advice = "Read each sample once, and keep the running counts in the thread.");
    BUDGET("global bytes stored per count", GLOBAL_STORE_BYTES, .per = LEVELS * c.cols,
           .at_most = 4, .prerequisite = true,
           .advice = "Global memory is as far away as local memory. Store each count once.");
    BUDGET("global atomics", GLOBAL_ATOMICS, .prerequisite = true,
           .advice = "No two threads share a pixel, so nothing needs an atomic.");
    BUDGET("shared memory updates per sample", SHARED_STORE_REQUESTS,
           .plus = SHARED_ATOMIC_REQUESTS, .per = samples / 32, .at_most = 0.75,
           .prerequisite = true,
           .advice = "Shared memory is for chapter 05. Keep the running counts in registers.");
}

const Exercise exercise = {
    .functions = {"void count_levels(const int *video, int *counts, int frames, int pixels)"},
    .run = run,
    .names = {.rows = "frames", .cols = "pixels"},
    .range = {.most = {.rows = 255, .cols = 1 << 24}, .products = {{BY_ROWS | BY_COLS, 1 << 28}}},
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 5, .cols = 31},
              {.rows = 33, .cols = 257},
              {.rows = 255, .cols = 40, .variant = 1, .note = "a still picture"},
              {.rows = 3, .cols = 10007}},
    .budgets = budgets,
    .technique_case = {.rows = 32, .cols = 2048},
    .timed_cases = {{.rows = 64, .cols = 1 << 20}, {.rows = 64, .cols = 1 << 18}},
    .speedup = 60,
    .cpu_ms = 550,
    .skeleton_is_correct = true,
};
