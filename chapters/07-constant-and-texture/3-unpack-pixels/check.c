// 07.3 Unpack pixels. A pixel is a row of four channels.
#include "check.h"

enum { CHANNELS = 4 };

static void unpack_on_cpu(const uint8_t *bytes, float *out, int count) {
    for (int i = 0; i < count; i++) out[i] = (float)(bytes[i] * (1.0 / 255));
}

static void run(Case c) {
    work(5.0 * CHANNELS * c.n, 0);
    uint8_t *pixels = INPUT(uint8_t, "pixels", .rows = c.n, .cols = CHANNELS, .high = 256);
    float *out = OUTPUT(float, "out", .rows = c.n, .cols = CHANNELS);
    float *want = expected(out);
    REFERENCE(unpack_on_cpu(pixels, want, CHANNELS * c.n));
    if (on_simulator()) {
        mistaken(out, "all-zero",
                 "Every fetch gave 0, as one beyond the end of a texture does. Is sizeInBytes the "
                 "size of all the pixels, in bytes?");
        float *twice = mistaken(out, "divided-twice",
                                "The values are 255 times too small. With "
                                "cudaReadModeNormalizedFloat the texture has divided already.");
        for (int i = 0; i < CHANNELS * c.n; i++) twice[i] = want[i] / 255;
    }
    CALL("unpack_pixels", pixels, out, c.n);
    FOR_EACH_PROBED(i, out) unpack_on_cpu(pixels + i, want + i, 1);
    COMPARE(out, .absolute = 2e-5);
}

static void budgets(Case c) {
    BUDGET("bytes loaded without a texture, per pixel", GLOBAL_LOAD_BYTES, .per = c.n,
           .advice = "Pass the kernel a texture object, and read the pixels with tex1Dfetch.");
    BUDGET("texture fetches per pixel", TEXTURE_FETCHES, .per = c.n, .at_most = CHANNELS,
           .prerequisite = true, .advice = "Each byte is needed once.");
}

const Exercise exercise = {
    .functions = {"void unpack_pixels(const uchar4 *pixels, float4 *out, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 25}},
    .cases = {{.n = 1}, {.n = 31}, {.n = 256}, {.n = 257}, {.n = 10007}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 14},
    .timed_cases = {{.n = 1 << 25}, {.n = 1 << 23}},
    .speedup = 11,
    .cpu_ms = 120,
    .skeleton_is_correct = true,
};
