// y = x + 1 over up to 2^26 ints. The environment variable CHECK changes what the author does.
#include <stdlib.h>
#include <string.h>

#include "check.h"

static bool is(const char *name) {
    return getenv("CHECK") && strcmp(getenv("CHECK"), name) == 0;
}

static void run(Case c) {
    work(8.0 * c.n, 0);
    int *x = INPUT(int, "x", .count = c.n, .high = 1 << 30);
    int *y = OUTPUT(int, "y", .count = c.n, .may_race = is("allows a race"));
    if (is("fills x"))
        for (int i = 0; i < c.n; i++) x[i] = i;
    if (is("reads a file")) x[0] = fgetc(open_data("first.txt"));
    if (is("swaps types")) CALL("increment", INPUT(float, "z", .count = c.n), y, c.n);
    if (is("passes its own memory")) CALL("increment", malloc(1 << 20), y, c.n);
    int *want = expected(y);
    REFERENCE(for (int i = 0; i < c.n; i++) want[i] = x[i] + 1);
    if (is("wants more of its own case")) want[0] += c.variant;
    CALL("increment", x, y, c.n);
    COMPARE(y);
}

static void budgets(Case c) {
    BUDGET("loads of x", GLOBAL_LOAD_BYTES, .buffer = "x", .per = 4 * elements_in("x"),
           .at_most = 1);
    BUDGET("blocks per 64 elements", BLOCKS, .per = c.n / (is("divides away") ? 1 << 20 : 64),
           .at_most = 1);
}

const Exercise exercise = {
    .functions = {"void increment(const int *x, int *y, int n)"},
    .run = run,
#ifndef WITHOUT_RANGE
    .range = {.most = {.n = 1 << 26},
              .probe = {.n = 7777777},
              .cases = {{.n = 777, .variant = 1, .note = "its own"}}},
#endif
    .cases = {{.n = 1}, {.n = 300}},
    .budgets = budgets,
    .technique_case = {.n = 4096},
    .timed_cases = {{.n = 1 << 25}},
    .cpu_ms = 30,
};
