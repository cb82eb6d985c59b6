// 03.2: how the energy of each sound clip changes from one sample to the next.
// A case has `rows` clips of `cols` samples.
#include "check.h"

static void changes_on_cpu(const float *in, float *out, int clips, int samples) {
    for (int i = 0; i < clips * samples; i++) {
        double before = i % samples == 0 ? 0 : in[i - 1];
        out[i] = (float)((double)in[i] * in[i] - before * before);
    }
}

static void foresee_mistakes(const float *in, const float *out, int n) {
    changes_on_cpu(
        in,
        mistaken(out, "clips-joined",
                 "The first sample of each clip was compared with the last sample of "
                 "the clip before. In a batch, a clip starts wherever i % samples is 0."),
        1, n);
    float *energies = mistaken(out, "energies",
                               "These are the energies, and not their changes. Does the second "
                               "kernel run, and is it that kernel's output that you download?");
    for (int i = 0; i < n; i++) energies[i] = in[i] * in[i];
}

static void run(Case c) {
    int n = c.rows * c.cols;
    work(8.0 * n, 2.0 * n);
    float *in = INPUT(float, "in", .rows = c.rows, .cols = c.cols, .place = ON_HOST);
    float *out = OUTPUT(float, "out", .rows = c.rows, .cols = c.cols, .place = ON_HOST);
    float *d_a = OUTPUT(float, "d_a", .count = n);
    float *d_b = OUTPUT(float, "d_b", .count = n);
    float *want = expected(out);
    REFERENCE(changes_on_cpu(in, want, c.rows, c.cols));
    if (on_simulator()) foresee_mistakes(in, out, n);
    CALL("batch_clips", in, out, d_a, d_b, c.rows, c.cols);
    COMPARE(out, .roundings = 3, .magnitude = 1);
}

static void budgets(Case c) {
    double n = (double)c.rows * c.cols;
    BUDGET("copy calls", UPLOADS, .plus = DOWNLOADS, .at_most = 8,
           .advice = "Each copy has a fixed cost, however small it is. The clips lie end to end, "
                     "so one copy can carry them all.");
    BUDGET("launches", LAUNCHES, .at_most = 8,
           .advice = "A launch has a fixed cost too. Give each kernel the whole batch.");
    BUDGET("bytes uploaded per sample", UPLOAD_BYTES, .per = n, .at_most = 4,
           .advice = "Look at every upload, not only this one. `in` has to go up, but the "
                     "energies are on the device already.");
    BUDGET("bytes downloaded per sample", DOWNLOAD_BYTES, .per = n, .at_most = 4,
           .advice = "Look at every download. `out` has to come down, but the host never looks "
                     "at the energies.");
}

const Exercise exercise = {
    .functions = {"void batch_clips(const float *in, float *out, float *d_a, float *d_b, "
                  "int clips, int samples)"},
    .run = run,
    .names = {.rows = "clips", .cols = "samples"},
    .range = {.most = {.rows = 8192, .cols = 8192},
              .products = {{BY_ROWS | BY_COLS, 1 << 24}},
              // Whoever divides by a float reciprocal of 4,027 finds one clip too few.
              .exact = {.rows = 1061, .cols = 4027}},
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 3, .cols = 7},
              {.rows = 33, .cols = 1},
              {.rows = 2, .cols = 257},
              {.rows = 9, .cols = 1201}},
    .budgets = budgets,
    .technique_case = {.rows = 64, .cols = 256},
    .may_download = true,
    .timed_cases = {{.rows = 2048, .cols = 256}}, // small, since the subject is the cost per call
    .speedup = 10,
    .baseline = AGAINST_SKELETON,
    .skeleton_is_correct = true,
};
