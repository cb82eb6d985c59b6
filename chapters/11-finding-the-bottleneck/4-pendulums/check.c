// 11.4 Pendulums. The motion neither grows nor dies away, so a lost step always shows.
#include "check.h"

static void swing_on_cpu(float *angle, float *speed, Case c) {
    double *a = SCRATCH(double, "angles", .count = c.n + 2); // With a 0 at each end.
    double *s = SCRATCH(double, "speeds", .count = c.n);
    float *want_angle = expected(angle), *want_speed = expected(speed);
    REFERENCE({
        for (int i = 0; i < c.n; i++) a[i + 1] = angle[i];
        for (int i = 0; i < c.n; i++) s[i] = speed[i];
        for (int step = 0; step < c.steps; step++) {
            for (int i = 0; i < c.n; i++) s[i] += 0.25 * (a[i] + a[i + 2]) - 0.5625 * a[i + 1];
            for (int i = 0; i < c.n; i++) a[i + 1] += s[i];
        }
        for (int i = 0; i < c.n; i++) want_angle[i] = (float)a[i + 1];
        for (int i = 0; i < c.n; i++) want_speed[i] = (float)s[i];
    });
}

static void run(Case c) {
    work(16.0 * c.n, 6.0 * c.n * c.steps);
    float *angle = IN_OUT(float, "angle", .count = c.n, .low = -1, .high = 1);
    float *speed = IN_OUT(float, "speed", .count = c.n, .low = -1, .high = 1);
    float *spare = OUTPUT(float, "spare", .count = c.n);
    swing_on_cpu(angle, speed, c);
    CALL("swing", angle, speed, spare, c.n, c.steps);
    COMPARE(angle, .roundings = 16 + 2 * c.steps, .magnitude = 4);
    COMPARE(speed, .roundings = 16 + 2 * c.steps, .magnitude = 4);
}

static void budgets(Case c) {
    BUDGET("kernels run per step", LAUNCHES, .per = c.steps, .at_most = 1.1,
           .advice =
               "One kernel can do a whole step, if it writes the new angles to another array.");
    BUDGET("bytes moved per pendulum and step", GLOBAL_LOAD_BYTES, .plus = GLOBAL_STORE_BYTES,
           .per = (double)c.n * c.steps, .minus = -2 * count(DEVICE_COPY_BYTES), .at_most = 30,
           .advice = "Keep the pull and the new speed in registers. Let the two arrays of angles "
                     "swap roles, and do not copy one to the other in every step.");
    BUDGET("launches by the host per step", LAUNCHES, .plus = GRAPH_LAUNCHES,
           .minus = count(REPLAYED_LAUNCHES), .per = c.steps, .at_most = 0.25,
           .advice = "Record a batch of steps as a graph. Launching all of it is then one call.");
    double graphs = count(GRAPH_INSTANTIATIONS);
    if (graphs > 0) {
        BUDGET("launches of each graph", GRAPH_LAUNCHES, .per = graphs, .at_least = 2,
               .prerequisite = true,
               .advice = "Making a graph costs more than launching its kernels once. Record a few "
                         "dozen steps, once, and replay them.");
    }
}

const Exercise exercise = {
    .functions = {"void swing(float *angle, float *speed, float *spare, int n, int steps)"},
    .run = run,
    .range = {.most = {.n = 1 << 24, .steps = 4096},
              .products = {{BY_N | BY_STEPS, 1 << 28}},
              .cases = {{.n = 5, .steps = 1001},
                        {.n = 4099, .steps = 131},
                        {.n = 70001, .steps = 35}}},
    .cases = {{.n = 1, .steps = 1},
              {.n = 31, .steps = 2},
              {.n = 257, .steps = 3},
              {.n = 33, .steps = 33},
              {.n = 40, .steps = 64},
              {.n = 2, .steps = 100},
              {.n = 300, .steps = 203},
              {.n = 1025, .steps = 37},
              {.n = 10007, .steps = 6}},
    .budgets = budgets,
    .technique_case = {.n = 1024, .steps = 512},
    .timed_cases = {{.n = 1024, .steps = 512}},
    .speedup = 2,
    .baseline = AGAINST_SKELETON,
    .skeleton_is_correct = true,
};
