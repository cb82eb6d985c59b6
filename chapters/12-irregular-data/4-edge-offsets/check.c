// 12.4 Thrust and CUB.
#include "check.h"

enum { HALF_AS_MANY_VERTICES, ONE_GRAPH };

static void offsets_on_cpu(const int *edge_start, const int *frontier, int *offsets, int n,
                           bool inclusive) {
    for (int i = 0, sum = 0; i < n; i++) {
        int degree = edge_start[frontier[i] + 1] - edge_start[frontier[i]];
        offsets[i] = inclusive ? sum + degree : sum;
        sum += degree;
    }
}

static void run(Case c) {
    int vertices = c.variant == ONE_GRAPH ? 70000 : c.n / 2 + 3;
    work(8.0 * c.n + 4.0 * vertices, 0);
    int *edge_start = INPUT(int, "edge_start", .count = vertices + 1, .low = 0, .high = 64);
    edge_start[0] = 0;
    for (int v = 0; v < vertices; v++) edge_start[v + 1] += edge_start[v];
    int *frontier = INPUT(int, "frontier", .count = c.n, .low = 0, .high = vertices);
    int *offsets = OUTPUT(int, "offsets", .count = c.n), *want = expected(offsets);
    REFERENCE(offsets_on_cpu(edge_start, frontier, want, c.n, false));
    CALL("edge_offsets", edge_start, frontier, offsets, c.n);
    if (on_simulator()) {
        int *inclusive =
            mistaken(offsets, "inclusive",
                     "Each sum includes the vertex's own edges. Use an exclusive scan.");
        offsets_on_cpu(edge_start, frontier, inclusive, c.n, true);
    }
    COMPARE(offsets);
}

static void budgets(Case c) {
    BUDGET("ints stored per vertex", GLOBAL_STORE_BYTES, .per = 4.0 * c.n, .at_most = 1.25,
           .advice = "Each pass stores an int for each vertex. Give the scan a transform iterator, "
                     "so that no degree is ever stored.");
    BUDGET("ints loaded per vertex", GLOBAL_LOAD_BYTES, .per = 4.0 * c.n, .at_most = 4.5,
           .advice = "A vertex needs three: its number, and where its edges start and end.");
}

const Exercise exercise = {
    .functions =
        {"void edge_offsets(const int *edge_start, const int *frontier, int *offsets, int n)"},
    .run = run,
    .cases = {{.n = 1}, {.n = 31}, {.n = 257}, {.n = 10007}},
    .range = {.most = {.n = 1 << 24, .variant = ONE_GRAPH, .note = "a graph of 70,000 vertices"}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 16},
    .timed_cases = {{.n = 1 << 24}},
    .speedup = 7,
    .cpu_ms = 88,
    .skeleton_is_correct = true,
};
