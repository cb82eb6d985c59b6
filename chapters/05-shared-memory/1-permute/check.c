// 05.1 Permute. In a case, each row is a segment.
#include "check.h"

static void permute_on_cpu(const float *from, float *to, const int *order, int segments,
                           int length) {
    for (int s = 0; s < segments; s++, from += length, to += length)
        for (int j = 0; j < length; j++) to[j] = from[order[j]];
}

static void run(Case c) {
    int segments = c.rows, length = c.cols;
    work(8.0 * segments * length, 0);
    float *data = IN_OUT(float, "data", .rows = segments, .cols = length);
    int *order = INPUT(int, "order", .count = length);
    random_permutation(order, length);
    float *want = expected(data);
    REFERENCE(permute_on_cpu(data, want, order, segments, length));

    if (on_simulator()) {
        float *inverse = mistaken(data, "inverse-permutation",
                                  "The permutation went the wrong way round: order[j] says where "
                                  "element j comes from, not where it goes.");
        for (int start = 0; start < segments * length; start += length)
            for (int j = 0; j < length; j++) inverse[start + order[j]] = data[start + j];
    }

    CALL("permute", data, order, segments, length);
    COMPARE(data);
}

static void budgets(Case c) {
    double warps = c.rows * c.cols / 32.0;
    // A texture is no way round the tile: without one, each fetch counts as a sector.
    double fetches = count(SHARED_EXCHANGES) < 0.25 * c.rows * c.cols ? count(TEXTURE_FETCHES) : 0;
    BUDGET("sectors loaded per 32 elements", GLOBAL_LOAD_SECTORS, .minus = -fetches, .per = warps,
           .at_most = 10, .second_limit = 16,
           .advice = "Read the segment from global memory in order, and do the jumping about in "
                     "shared memory, which has no sectors.");
    BUDGET("sectors stored per 32 elements", GLOBAL_STORE_SECTORS, .per = warps, .at_most = 5,
           .prerequisite = true,
           .advice = "Neighbouring threads should write neighbouring elements of the segment.");
    BUDGET("shared bytes per block", MOST_SHARED_BYTES, .at_least = 4.0 * c.cols, .at_most = 16384,
           .advice = "A block needs room for its segment, but not for the longest there could be. "
                     "Declare the tile extern __shared__, and give its size in the launch.");
}

const Exercise exercise = {
    .functions = {"void permute(float *data, const int *order, int segments, int length)"},
    .run = run,
    .names = {.rows = "segments", .cols = "length"},
    .range = {.most = {.rows = 1 << 26, .cols = 8192}, .products = {{BY_ROWS | BY_COLS, 1 << 26}}},
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 1, .cols = 31},
              {.rows = 5, .cols = 100},
              {.rows = 3, .cols = 257},
              {.rows = 11, .cols = 1025},
              {.rows = 2, .cols = 8192}},
    .budgets = budgets,
    .technique_case = {.rows = 128, .cols = 512},
    .second_case = {.rows = 2, .cols = 8192},
    .timed_cases = {{.rows = 65536, .cols = 1024}, {.rows = 16384, .cols = 1024}},
    .speedup = 10,
    .cpu_ms = 91,
    .skeleton_is_correct = true,
};
