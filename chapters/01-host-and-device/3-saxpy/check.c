// 01.3 SAXPY. The simulator pretends to be a very small GPU, so that a small case is already
// longer than any grid that the budget allows.
#include "check.h"

enum { SMALL_GPU = 4, TINY_GPU = 1 }; // multiprocessors
enum { ONE_DEVICE, TWO_DEVICES };

static double blocks_on_tiny_gpu;

static void saxpy_on_cpu(float a, const float *x, const float *y, float *result, int n) {
    for (int i = 0; i < n; i++) result[i] = (float)((double)a * x[i] + y[i]);
}

static void run(Case c) {
    blocks_on_tiny_gpu = 0;
    work(12.0 * c.n, 2.0 * c.n);
    float a = (float)random_between(0.25, 0.75) * (c.n % 4 == 3 ? -1.0F : 1.0F);
    float *x = INPUT(float, "x", .count = c.n);
    float *y = IN_OUT(float, "y", .count = c.n);
    float *want = expected(y);
    if (c.variant == TWO_DEVICES && inject(MULTIPROCESSORS, TINY_GPU)) {
        CALL("saxpy", a, x, y, c.n);
        blocks_on_tiny_gpu = count(BLOCKS);
        restart_answer(); // which may remember what the device told it
    }
    REFERENCE(saxpy_on_cpu(a, x, y, want, c.n));
    inject(MULTIPROCESSORS, SMALL_GPU);
    CALL("saxpy", a, x, y, c.n);
    COMPARE(y, .roundings = 3, .magnitude = 1);
}

static void budgets(Case c) {
    (void)c;
    BUDGET("blocks per multiprocessor", BLOCKS, .minus = blocks_on_tiny_gpu, .per = SMALL_GPU,
           .at_least = 1, .at_most = 32,
           .advice = "Size the grid from the device, not from n. Then let each thread loop, "
                     "stepping by the number of threads in the grid.");
    BUDGET("blocks on 4 multiprocessors, over those on 1", BLOCKS, .minus = blocks_on_tiny_gpu,
           .per = blocks_on_tiny_gpu, .at_least = 1.5,
           .advice = "GPUs differ. Ask this one how many multiprocessors it has, with "
                     "cudaDeviceGetAttribute, and make the grid a multiple of that.");
    BUDGET("memory traffic, as a multiple of the least", GLOBAL_LOAD_SECTORS, .over_minimum = true,
           .at_most = 2, .prerequisite = true,
           .advice = "Do not give each thread a run of elements, as you would on a CPU. Step by "
                     "the whole grid, so that neighbouring threads take neighbouring elements. "
                     "Chapter 04 explains why.");
}

const Exercise exercise = {
    .functions = {"void saxpy(float a, const float *x, float *y, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26, .note = ""}},
    .cases = {{.n = 1}, {.n = 31}, {.n = 257}, {.n = 10007}, {.n = 140009}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 18, .variant = TWO_DEVICES, .note = "on two devices"},
    .timed_cases = {{.n = 1 << 26}, {.n = 1 << 24}},
    .speedup = 7,
    .cpu_ms = 85,
    .skeleton_is_correct = true,
};
