// 05.5 Heat. A case has `n` rings. The skeleton's arithmetic is right: it is the simulator's check
// for races that fails it.
#include "check.h"

#include <string.h>

enum { CELLS = 256, HOTTEST = 1000, MANY_STEPS = 100 };
enum { FEW_ALARMS, HALF_ALARMS, ALL_ALARMS };

static int heat_on_cpu(const int *before, int *after, Case c, int limit) {
    int alarms = 0;
    for (int r = 0; r < c.n; r++, before += CELLS, after += CELLS) {
        memcpy(after, before, sizeof(int) * CELLS);
        for (int step = 0; step < c.steps; step++) {
            int old[1 + CELLS + 1]; // The ring, between copies of its last and first cells.
            memcpy(old + 1, after, sizeof(int) * CELLS);
            old[0] = after[CELLS - 1];
            old[CELLS + 1] = after[0];
            for (int i = 0; i < CELLS; i++) after[i] = (old[i] + 2 * old[i + 1] + old[i + 2]) / 4;
        }
        for (int i = 0; i < CELLS; i++) alarms += after[i] > limit;
    }
    return alarms;
}

static void run(Case c) {
    work(8.0 * c.n * CELLS, 0);
    int limit = c.n < 1000 ? 600 : 850; // Alarms are rare when timed, so that few atomics queue.
    if (c.variant != FEW_ALARMS) limit = c.variant == HALF_ALARMS ? HOTTEST / 2 : -1;
    bool counts_all = c.steps == 1 && in_probe();
    if (counts_all) limit = -1;
    int *rings = IN_OUT(int, "rings", .rows = c.n, .cols = CELLS, .high = HOTTEST);
    // Random cells soon even out, and then a step changes nothing. A hot half takes far longer.
    for (int i = 0; i < CELLS && c.steps > MANY_STEPS; i++)
        rings[i] = i < CELLS / 2 ? HOTTEST - 1 : 0;
    int *alarms = OUTPUT(int, "alarms", .count = 1);
    int *want_rings = expected(rings), *want_alarms = expected(alarms);
    REFERENCE(*want_alarms = heat_on_cpu(rings, want_rings, c, limit));
    CALL("heat", rings, alarms, c.n, c.steps, limit);
    COMPARE(rings);
    COMPARE(alarms);
    if (counts_all) expect_total("*alarms, with every cell too hot,", *alarms, (double)c.n * CELLS);
}

static void budgets(Case c) {
    BUDGET("barriers per ring", BARRIERS, .per = c.n, .at_most = 2 * c.steps + 2,
           .advice = "Two for each step are enough. For each barrier, name the write and the read "
                     "by different threads that it keeps apart. If you cannot, take it out.");
    BUDGET("global loads per cell", GLOBAL_LOAD_BYTES, .per = 4.0 * c.n * CELLS, .at_most = 2,
           .prerequisite = true, .advice = "Keep the ring in shared memory from step to step.");
}

const Exercise exercise = {
    .functions = {"void heat(int *rings, int *alarms, int count, int steps, int limit)"},
    .run = run,
    .names = {.n = "count"},
    .range = {.most = {.n = 1 << 18, .steps = 1024}},
    .cases = {{.n = 1, .steps = 1},
              {.n = 1, .steps = 2},
              {.n = 2, .steps = 0, .note = "no steps"},
              {.n = 3, .steps = 5},
              {.n = 41, .steps = 20},
              {.n = 9, .steps = 7, .variant = HALF_ALARMS, .note = "half of the cells too hot"},
              {.n = 3, .steps = 3, .variant = ALL_ALARMS, .note = "all cells too hot"}},
    .budgets = budgets,
    .technique_case = {.n = 128, .steps = 8},
    .timed_cases = {{.n = 1 << 18, .steps = 8}, {.n = 1 << 16, .steps = 8}},
    .speedup = 25,
    .cpu_ms = 500,
};
