// 04.4 Invert. The cases give heads and tails of every length. The technique case is misaligned
// on purpose, so that falling back to single floats for such pointers does not pass.
#include "check.h"

static void invert_on_cpu(const float *before, float *after, int n) {
    for (int i = 0; i < n; i++) after[i] = -before[i];
}

static void foresee_forgotten_ends(const float *samples, Case c) {
    if (!on_simulator()) return;
    int head = (4 - c.offset % 4) % 4;
    if (head > c.n) head = c.n;
    int tail = (c.n - head) % 4;
    float *no_head = mistaken(samples, "no-head",
                              "The head is unchanged: the floats before the first 16-byte "
                              "boundary. They need doing even when there is no body.");
    float *no_tail = mistaken(samples, "no-tail",
                              "The tail is unchanged: the last floats, too few for a float4. Is "
                              "there a thread for them at every n, also when there is no body, or "
                              "the body fills its last block?");
    for (int i = 0; i < c.n; i++) {
        no_head[i] = i < head ? samples[i] : -samples[i];
        no_tail[i] = i < c.n - tail ? -samples[i] : samples[i];
    }
}

static void run(Case c) {
    work(8.0 * c.n, c.n);
    float *samples = IN_OUT(float, "samples", .count = c.n, .offset = c.offset);
    float *want = expected(samples);
    REFERENCE(invert_on_cpu(samples, want, c.n));
    foresee_forgotten_ends(samples, c);
    CALL("invert", samples, c.n);
    COMPARE(samples);
}

static void budgets(Case c) {
    BUDGET("load and store requests per 128 samples", GLOBAL_LOAD_REQUESTS,
           .plus = GLOBAL_STORE_REQUESTS, .per = c.n / 128.0, .at_most = 2.5,
           .advice = "One request can move 128 floats if each lane moves a float4. Load a whole "
                     "float4 into a variable, change it there, and store it whole.");
    BUDGET("sectors loaded and stored per 32 samples", GLOBAL_LOAD_SECTORS,
           .plus = GLOBAL_STORE_SECTORS, .per = c.n / 32.0, .at_most = 10.5, .prerequisite = true,
           .advice = "Wide accesses must be coalesced too: neighbouring threads take neighbouring "
                     "float4s.");
}

const Exercise exercise = {
    .functions = {"void invert(float *samples, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26}},
    .cases = {{.n = 1},
              {.n = 1, .offset = 1},
              {.n = 2, .offset = 3},
              {.n = 4},
              {.n = 7},
              {.n = 8, .offset = 1},
              {.n = 31, .offset = 2},
              {.n = 1024, .offset = 3},
              {.n = 1025},
              {.n = 1030, .offset = 1},
              {.n = 10007, .offset = 5}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 16, .offset = 1},
    .timed_cases = {{.n = 1 << 26, .offset = 1}, {.n = 1 << 24, .offset = 1}},
    .speedup = 10,
    .cpu_ms = 59,
    .skeleton_is_correct = true,
};
