// 07.2 Tone curve. A pixel is a row of four channels. The budget is per look-up and not per
// request, so that a block may copy the table out of constant memory if it then uses it enough.
#include "check.h"

enum { LEVELS = 256, CHANNELS = 4 };
enum { ONE_CALL, TWO_CALLS };

static void tone_curve_on_cpu(const uint8_t *levels, const float *curve, float *out, int count) {
    for (int i = 0; i < count; i++) out[i] = curve[levels[i]];
}

static void run(Case c) {
    work(5.0 * CHANNELS * c.n, 0);
    uint8_t *pixels = INPUT(uint8_t, "pixels", .rows = c.n, .cols = CHANNELS, .high = LEVELS);
    float *curve = INPUT(float, "curve", .count = LEVELS);
    float *out = OUTPUT(float, "out", .rows = c.n, .cols = CHANNELS);
    float *want = expected(out);
    REFERENCE(tone_curve_on_cpu(pixels, curve, want, CHANNELS * c.n));
    CALL("tone_curve", pixels, curve, out, c.n);
    FOR_EACH_PROBED(i, out) want[i] = curve[pixels[i]];
    COMPARE(out);
    if (c.variant != TWO_CALLS) return;
    for (int level = 0; level < LEVELS; level++) curve[level] = (float)random_between(-1, 1);
    tone_curve_on_cpu(pixels, curve, want, CHANNELS * c.n);
    CALL("tone_curve", pixels, curve, out, c.n);
    COMPARE(out);
}

static void budgets(Case c) {
    BUDGET("constant passes per 32 look-ups", CONSTANT_PASSES, .per = CHANNELS * c.n / 32.0,
           .at_most = 8,
           .advice = "Constant memory takes a pass for each different address in a warp. Global "
                     "and shared memory can serve many addresses at once.");
    BUDGET("bytes of local memory used", LOCAL_BYTES, .prerequisite = true,
           .advice = "A thread's own copy of the table lands in local memory, and takes far "
                     "longer to fill than the look-ups that it serves.");
}

const Exercise exercise = {
    .functions = {"void tone_curve(const uchar4 *pixels, const float *curve, float4 *out, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 25}},
    .cases = {{.n = 1},
              {.n = 31},
              {.n = 256},
              {.n = 257},
              {.n = 10007},
              {.n = 300,
               .variant = TWO_CALLS,
               .note = "a second call, with a new curve in the same array"}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 14},
    .timed_cases = {{.n = 1 << 25}, {.n = 1 << 23}},
    .speedup = 12,
    .cpu_ms = 110,
    .skeleton_is_correct = true,
};
