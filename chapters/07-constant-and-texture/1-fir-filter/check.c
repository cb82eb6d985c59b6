// 07.1 FIR filter. Each case has new taps, so an answer that copies them only once fails.
#include "check.h"

enum { TAPS = 33, BATCH = 256 };
enum { ONE_CALL, TWO_CALLS };

// A batch of outputs at a time, so that the innermost loop has no chain of sums and is vectorised.
static void filter_on_cpu(const float *in, const float *taps, float *out, int n) {
    for (int first = 0; first < n; first += BATCH) {
        int length = n - first < BATCH ? n - first : BATCH;
        double sums[BATCH] = {0};
        for (int k = 0; k < TAPS; k++)
            for (int i = 0; i < length; i++) sums[i] += (double)taps[k] * in[first + i + k];
        for (int i = 0; i < length; i++) out[first + i] = (float)sums[i];
    }
}

// Constant memory starts as zeros, and so does the array that mistaken() returns.
static void foresee_missing_taps(const float *in, const float *taps, const float *out, int n) {
    if (!on_simulator()) return;
    mistaken(out, "no-taps",
             "Every output is 0, as if all the taps were. Copy them to constant memory with "
             "cudaMemcpyToSymbol before the launch.");
    float first_taps[TAPS] = {0};
    for (int k = 0; k < TAPS / 4; k++) first_taps[k] = taps[k];
    float *partial = mistaken(out, "quarter-of-the-taps",
                              "Only the first 8 taps arrived. cudaMemcpyToSymbol counts bytes, not "
                              "elements.");
    filter_on_cpu(in, first_taps, partial, n);
}

static void filter(const float *in, const float *taps, float *out, int n) {
    float *want = expected(out);
    REFERENCE(filter_on_cpu(in, taps, want, n));
    foresee_missing_taps(in, taps, out, n);
    CALL("fir_filter", in, taps, out, n);
    FOR_EACH_PROBED(i, out) filter_on_cpu(in + i, taps, want + i, 1);
    COMPARE(out, .roundings = TAPS + 1, .magnitude = TAPS / 4.0);
}

static void run(Case c) {
    work(8.0 * c.n, 2.0 * TAPS * c.n);
    float *in = INPUT(float, "in", .count = c.n + TAPS - 1);
    float *taps = INPUT(float, "taps", .count = TAPS);
    float *out = OUTPUT(float, "out", .count = c.n);
    filter(in, taps, out, c.n);
    if (c.variant != TWO_CALLS) return;
    for (int k = 0; k < TAPS; k++) taps[k] = (float)random_between(-1, 1);
    filter(in, taps, out, c.n);
}

static void budgets(Case c) {
    BUDGET("taps loaded from global memory per output", GLOBAL_LOAD_BYTES, .buffer = "taps",
           .plus = TEXTURE_FETCHES, .per = 4.0 * c.n,
           .advice = "All the lanes of a warp want the same tap at the same time, which is what "
                     "constant memory is for. Copy the taps to a __constant__ array.");
    BUDGET("taps read from constant memory per thread", CONSTANT_BYTES, .per = 4 * count(THREADS),
           .at_least = 16, .prerequisite = true,
           .advice = "The kernel must read its taps from an array that is declared __constant__.");
    BUDGET("different values in constant memory", MOST_CONSTANT_VALUES, .at_least = 16,
           .prerequisite = true,
           .advice = "The __constant__ array must hold the taps when the kernel is launched.");
    BUDGET("passes per constant request", CONSTANT_PASSES, .per = count(CONSTANT_REQUESTS),
           .at_most = 1, .prerequisite = true,
           .advice = "Constant memory serves one address at a time. The index of the tap must not "
                     "depend on the thread.");
}

const Exercise exercise = {
    .functions = {"void fir_filter(const float *in, const float *taps, float *out, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26}},
    .cases = {{.n = 1},
              {.n = 31},
              {.n = 256},
              {.n = 257},
              {.n = 10007},
              {.n = 300,
               .variant = TWO_CALLS,
               .note = "a second call, with new taps in the same array"}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 14},
    .timed_cases = {{.n = 1 << 26}, {.n = 1 << 24}},
    .speedup = 65,
    .cpu_ms = 1400,
    .skeleton_is_correct = true,
};
