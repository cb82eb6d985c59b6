// y = 2x over a matrix. Macros choose the kind of exercise, and the environment variable SLIP
// makes the check's author slip up.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#ifndef PLACE
#define PLACE ON_DEVICE
#endif
#ifndef EXTRA
#define EXTRA .speedup = 2
#endif

static bool slips(const char *name) {
    return getenv("SLIP") && strcmp(getenv("SLIP"), name) == 0;
}

static void twice_on_cpu(const float *x, float *y, int n) {
    for (int i = 0; i < n; i++) y[i] = 2 * x[i];
}

static void slip_before_the_call(float *x, float *y, float *want) {
    if (slips("crash")) *(volatile float *)(x + (1 << 18)) = 0;
    if (slips("exit")) exit(0);
    if (slips("print")) puts("{\"status\": \"failed\"}");
    if (slips("nan")) want[0] = NAN;
    if (slips("unknown function")) CALL("thrice", x, y, 1, 1);
    if (slips("too few arguments")) CALL("twice", x, y, 1);
    if (slips("number for pointer")) CALL("twice", x, 1, 1, 1);
    if (slips("passes expected")) CALL("twice", x, want, 1, 1);
    if (slips("passes a local")) CALL("twice", x, &(float){0}, 1, 1);
    if (slips("compares first")) COMPARE(y);
    if (slips("negative size")) INPUT(float, "z", .count = -1);
    if (slips("budget in run")) BUDGET("launches", LAUNCHES);
}

static void run(Case c) {
    int n = c.rows * c.cols;
    work(8.0 * n, n);
    float *x = INPUT(float, "x", .rows = c.rows, .cols = c.cols, .place = PLACE);
    float *y = OUTPUT(float, "y", .rows = c.rows, .cols = c.cols, .place = PLACE);
    float *want = expected(y);
    REFERENCE(twice_on_cpu(x, want, n));
    slip_before_the_call(x, y, want);
    if (slips("no call")) return;
    CALL("twice", x, y, c.rows, c.cols);
    if (!slips("no compare")) COMPARE(y, .roundings = 1);
}

static void budgets(Case c) {
    BUDGET("sectors loaded over the least", GLOBAL_LOAD_SECTORS, .over_minimum = true, .at_most = 1,
           .advice = "Neighbouring lanes should read neighbouring elements.");
    BUDGET("bytes of x loaded per element", GLOBAL_LOAD_BYTES, .per = (double)c.rows * c.cols,
           .buffer = slips("unknown buffer") ? "z" : "x", .at_most = 4,
           .second_limit = exercise.second_case.rows || slips("no second case") ? 6 : 0);
}

const Exercise exercise = {
    .functions = {"void twice(const float *x, float *y, int rows, int cols)"},
    .run = run,
    .cases = {{.rows = 1, .cols = 1}, {.rows = 3, .cols = 5}, {.rows = 20, .cols = 33}},
    .budgets = budgets,
    .technique_case = {.rows = 64, .cols = 64},
    .timed_cases = {{.rows = 512, .cols = 512}, {.rows = 256, .cols = 256}},
    EXTRA,
};
