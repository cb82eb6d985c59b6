// 03.6: calibrate and rectify a signal that lies in mapped host memory, with no copy.
#include "check.h"

static void rectify_on_cpu(const float *in, float *out, int n) {
    for (int i = 0; i < n; i++) {
        double volts = 1.5 * in[i] + 0.25;
        out[i] = (float)(volts < 0 ? -volts : volts);
    }
}

static void run(Case c) {
    work(8.0 * c.n, 2.0 * c.n);
    float *in = INPUT(float, "in", .count = c.n, .place = PINNED);
    float *out = OUTPUT(float, "out", .count = c.n, .place = PINNED);
    float *want = expected(out);
    REFERENCE(rectify_on_cpu(in, want, c.n));
    CALL("zero_copy", in, out, c.n);
    COMPARE(out, .roundings = 2, .magnitude = 2);
}

static void budgets(Case c) {
    BUDGET("bytes copied per element", UPLOAD_BYTES, .plus = DOWNLOAD_BYTES, .per = c.n,
           .advice = "`in` and `out` are mapped, so a kernel can use them where they are.");
    BUDGET("bytes that kernels read from the host per element", MAPPED_LOAD_BYTES, .per = c.n,
           .at_least = 4, .at_most = 4, .prerequisite = true,
           .advice = "Every access to mapped memory crosses the bus. Read each element once, with "
                     "neighbouring threads on neighbouring elements.");
    BUDGET("bytes that kernels write to the host per element", MAPPED_STORE_BYTES, .per = c.n,
           .at_most = 4, .prerequisite = true,
           .advice = "Keep the value between the two steps in a register, and store only the "
                     "final result.");
}

const Exercise exercise = {
    .functions = {"void zero_copy(const float *in, float *out, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26}},
    .cases = {{.n = 1}, {.n = 31}, {.n = 257}, {.n = 10007}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 17},
    .timed_cases = {{.n = 1 << 26}, {.n = 1 << 24}},
    .speedup = 1.1,
    .baseline = AGAINST_SKELETON,
    .skeleton_is_correct = true,
};
