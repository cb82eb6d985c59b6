// 03.5: upload, compute and download in chunks, so that the three can run at the same time.
// The budgets count what the answer's streams and waits leave a GPU free to overlap.
#include "check.h"

static void parabola_on_cpu(const float *in, float *out, int n) {
    for (int i = 0; i < n; i++) out[i] = (float)((double)in[i] * in[i] + 1);
}

static void run(Case c) {
    work(8.0 * c.n, 2.0 * c.n);
    float *in = INPUT(float, "in", .count = c.n, .place = PINNED);
    float *out = OUTPUT(float, "out", .count = c.n, .place = PINNED);
    float *d_work = OUTPUT(float, "d_work", .count = c.n);
    float *want = expected(out);
    REFERENCE(parabola_on_cpu(in, want, c.n));
    CALL("overlap", in, out, d_work, c.n);
    COMPARE(out, .roundings = 2);
}

static void budgets(Case c) {
    BUDGET("share of copied bytes that can overlap a kernel", OVERLAPPABLE_COPY_BYTES,
           .per = 8.0 * c.n, .at_least = 0.5,
           .advice = "Give the chunks to different streams. A cudaMemcpy, a launch that names no "
                     "stream, or a wait inside the loop puts everything back in single file.");
    BUDGET("share of uploaded bytes that can overlap a download", DUPLEX_UPLOAD_BYTES,
           .per = 4.0 * c.n, .at_least = 0.5,
           .advice = "The bus carries both directions at once. Let one chunk come down while "
                     "another goes up.");
    BUDGET("bytes copied per element", UPLOAD_BYTES, .plus = DOWNLOAD_BYTES, .per = c.n,
           .at_least = 8, .at_most = 8, .prerequisite = true,
           .advice = "Copy each element to the device once and back once.");
}

const Exercise exercise = {
    .functions = {"void overlap(const float *in, float *out, float *d_work, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26}},
    .cases = {{.n = 1}, {.n = 31}, {.n = 257}, {.n = 4096}, {.n = 10007}},
    .budgets = budgets,
    .technique_case = {.n = (1 << 19) - 1}, // no number of chunks divides it
    .may_download = true,
    .timed_cases = {{.n = 1 << 26}, {.n = 1 << 24}},
    .speedup = 1.1,
    .baseline = AGAINST_SKELETON,
    .skeleton_is_correct = true,
};
