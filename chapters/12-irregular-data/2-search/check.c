// 12.2 Breadth-first search. A lattice that is far longer than it is wide has many levels. The
// other graphs are extremes: the most levels, the most neighbours, the widest frontier, and the
// most threads that find one vertex.
#include <math.h>

#include "check.h"

enum { LATTICE, CUBE, PATH, TANGLE, STAR, FUNNEL, BUSH, ONE_EDGE, AGAIN };
enum { WIDTH = 12, LENGTH = 112, COUNTED_VERTICES = WIDTH * WIDTH * LENGTH };
enum { UNREACHED = -1, FUNNEL_WIDTH = 40, BRANCHES = 66, SPARE_INTS = 16 };

// The earlier end of the kth edge of this vertex, or -1 for no edge.
static int earlier_end(int vertex, int k, int side, Case c) {
    int step = k == 0 ? 1 : k == 1 ? side : side * side;
    switch (c.variant) {
    case LATTICE:
    case AGAIN:
    case CUBE: return (k == 2 ? vertex >= step : vertex / step % side > 0) ? vertex - step : -1;
    case PATH: return k == 0 ? vertex - 1 : -1;
    case TANGLE: return k > 0 && vertex % 7 < 5 ? random_below(vertex + 1) : -1;
    case STAR: return k == 0 && vertex > 0 ? 0 : -1;
    case ONE_EDGE: return k == 0 && vertex == c.n - 1 ? 0 : -1;
    case BUSH: // A tree, and then a twig on each of its vertices, which no other vertex leads to.
        if (k > 0 || vertex == 0) return -1;
        return vertex < c.n / 2 ? (vertex - 1) / BRANCHES : vertex - c.n / 2;
    default: return vertex > FUNNEL_WIDTH ? k + 1 : k == 0 && vertex > 0 ? 0 : -1;
    }
}

// Fills edge_start, and returns the neighbours. Every edge is listed at both its ends.
static int *make_graph(int *edge_start, Case c) {
    size_t each = c.variant == FUNNEL ? FUNNEL_WIDTH : 3;
    int side = (int)ceil(cbrt(c.variant == CUBE ? c.n : (double)c.n * WIDTH / LENGTH) - 1e-9);
    int *ends = SCRATCH(int, "ends", .count = c.n * each);
    for (int v = 0; v <= c.n; v++) edge_start[v] = 0;
    for (size_t i = 0; i < c.n * each; i++) {
        ends[i] = earlier_end((int)(i / each), (int)(i % each), side, c);
        if (ends[i] >= 0) edge_start[i / each]++, edge_start[ends[i]]++;
    }
    for (int v = 1; v <= c.n; v++) edge_start[v] += edge_start[v - 1];
    int *neighbours = INPUT(int, "neighbours", .count = edge_start[c.n] ? edge_start[c.n] : 1);
    for (size_t i = 0; i < c.n * each; i++) {
        if (ends[i] < 0) continue;
        neighbours[--edge_start[i / each]] = ends[i];
        neighbours[--edge_start[ends[i]]] = (int)(i / each);
    }
    return neighbours;
}

static void search_on_cpu(const int *edge_start, const int *neighbours, int *level, int *queue,
                          int vertices, int source) {
    for (int v = 0; v < vertices; v++) level[v] = UNREACHED;
    level[queue[0] = source] = 0;
    for (int head = 0, tail = 1; head < tail; head++) {
        int vertex = queue[head];
        for (int e = edge_start[vertex]; e < edge_start[vertex + 1]; e++)
            if (level[neighbours[e]] == UNREACHED)
                level[queue[tail++] = neighbours[e]] = level[vertex] + 1;
    }
}

static int source_for(Case c) {
    if (c.variant == CUBE || c.variant == FUNNEL || c.variant == BUSH) return 0;
    return c.n - 1;
}

static void run(Case c) {
    work(32.0 * c.n, 0);
    int *edge_start = INPUT(int, "edge_start", .count = c.n + 1);
    // Levels cannot be sampled, so a large probe of the range has a graph that is soon searched.
    if (in_probe() && c.variant == LATTICE && c.n > COUNTED_VERTICES) c.variant = ONE_EDGE;
    int *neighbours = make_graph(edge_start, c);
    int *level = OUTPUT(int, "level", .count = c.n, .may_race = true), *want = expected(level);
    int *scratch = OUTPUT(int, "scratch", .count = 2 * (size_t)c.n + SPARE_INTS);
    int *queue = SCRATCH(int, "queue", .count = c.n);
    int source = source_for(c);
    if (c.variant == AGAIN) {
        CALL("search", edge_start, neighbours, level, scratch, c.n, source);
        source = c.n / 3;
    }
    REFERENCE(search_on_cpu(edge_start, neighbours, want, queue, c.n, source));
    CALL("search", edge_start, neighbours, level, scratch, c.n, source);
    COMPARE(level);
}

static void budgets(Case c) {
    (void)c;
    double edges = elements_in("neighbours");
    BUDGET("visits to each edge", GLOBAL_LOAD_BYTES, .buffer = "neighbours", .per = 4 * edges,
           .at_most = 2,
           .advice = "Follow a vertex's edges once, in the round after it is reached.");
    BUDGET("ints loaded per edge", GLOBAL_LOAD_BYTES, .per = 4 * edges, .at_most = 24,
           .advice = "Do not look at every vertex in every round. Keep a list of the frontier, and "
                     "launch threads only for that.");
    BUDGET("global atomics per edge", GLOBAL_ATOMICS, .per = edges, .at_most = 0.75,
           .prerequisite = true,
           .advice = "Most edges lead to a vertex that has its level already. Look at the level "
                     "first, and make the atomic only if it is UNREACHED.");
    BUDGET("instructions of the busiest warps per edge", BUSIEST_WARP_INSTRUCTIONS, .per = edges,
           .at_most = 0.5, .prerequisite = true,
           .advice = "Share the frontier among many threads.");
}

const Exercise exercise = {
    .functions = {"void search(const int *edge_start, const int *neighbours, int *level, int "
                  "*scratch, int vertices, int source)"},
    .run = run,
    .cases = {{.n = 1},
              {.n = 5, .variant = PATH, .note = "a path"},
              {.n = 13, .variant = TANGLE, .note = "a source with no edges"},
              {.n = 27, .variant = CUBE, .note = "a cube"},
              {.n = 100, .variant = FUNNEL, .note = "40 vertices with the same neighbours"},
              {.n = 200, .variant = AGAIN, .note = "a second search, from the middle"},
              {.n = 300, .variant = PATH, .note = "a path"},
              {.n = 3001, .variant = STAR, .note = "a star"},
              {.n = 10007, .variant = TANGLE, .note = "loops, double edges and islands"}},
    .names = {.n = "vertices"},
    .range = {.most = {.n = 1 << 24},
              .exact = {.n = 70001},
              .cases = {{.n = 70001, .variant = STAR, .note = "a star"},
                        {.n = 10007, .variant = PATH, .note = "a path"},
                        {.n = 584000, .variant = BUSH, .note = "a frontier of over 290,000"}}},
    .budgets = budgets,
    .technique_case = {.n = COUNTED_VERTICES},
    .may_be_serial = true, // A frontier may be small. The last budget stands in for this guard.
    .timed_cases = {{.n = 160 * 160 * 160, .variant = CUBE, .note = "a cube"}},
    .speedup = 1,
    .cpu_ms = 118,
    .skeleton_is_correct = true,
};
