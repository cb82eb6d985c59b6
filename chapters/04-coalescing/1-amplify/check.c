// 04.1 Amplify.
#include "check.h"

static void amplify_on_cpu(const float *in, float *out, float gain, int n) {
    for (int i = 0; i < n; i++) out[i] = gain * in[i];
}

static void run(Case c) {
    work(8.0 * c.n, c.n);
    float *in = INPUT(float, "in", .count = c.n);
    float *out = OUTPUT(float, "out", .count = c.n);
    float *want = expected(out);
    float gain = (float)(c.n % 4 == 3 ? random_between(-0.9, -0.1) : random_between(2, 4));
    REFERENCE(amplify_on_cpu(in, want, gain, c.n));
    CALL("amplify", in, out, gain, c.n);
    FOR_EACH_PROBED(i, out) want[i] = gain * in[i];
    COMPARE(out, .roundings = 1);
}

static void budgets(Case c) {
    BUDGET("sectors loaded and stored per 32 elements", GLOBAL_LOAD_SECTORS,
           .plus = GLOBAL_STORE_SECTORS, .per = c.n / 32.0, .at_most = 9,
           .advice = "A warp makes each access together. Give neighbouring threads neighbouring "
                     "elements in the same round.");
}

const Exercise exercise = {
    .functions = {"void amplify(const float *in, float *out, float gain, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26}},
    .cases = {{.n = 1}, {.n = 31}, {.n = 257}, {.n = 2048}, {.n = 2049}, {.n = 10007}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 16},
    .timed_cases = {{.n = 1 << 26}, {.n = 1 << 24}},
    .speedup = 8,
    .cpu_ms = 63,
    .skeleton_is_correct = true,
};
