// 07.4 Rotate an image. Each setting of the texture that can be forgotten gives a picture of its
// own, so the reference can also be told to forget one, and the learner is told which.
#include <math.h>

#include "check.h"

typedef struct {
    double shift;
    bool nearest, clamp_x, clamp_y;
} Sampler;

static int clamped(int i, int size) {
    if (i < 0) return 0;
    return i < size ? i : size - 1;
}

static inline double pixel(const float *in, Case c, Sampler how, int col, int row) {
    if (how.clamp_x) col = clamped(col, c.cols);
    if (how.clamp_y) row = clamped(row, c.rows);
    return col >= 0 && col < c.cols && row >= 0 && row < c.rows ? in[row * c.cols + col] : 0;
}

static inline double sample(const float *in, Case c, Sampler how, double x, double y) {
    if (how.nearest) return pixel(in, c, how, (int)floor(x + 0.5), (int)floor(y + 0.5));
    int col = (int)floor(x), row = (int)floor(y);
    double across = x - col, down = y - row, sum = 0;
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++)
            sum += (i ? across : 1 - across) * (j ? down : 1 - down) *
                   pixel(in, c, how, col + i, row + j);
    return sum;
}

typedef struct {
    double cosine, sine;
} Turn;

static inline float turned(const float *in, Case c, Turn by, Sampler how, int col, int row) {
    double centre_x = (c.cols - 1) / 2.0, centre_y = (c.rows - 1) / 2.0;
    double x = centre_x + by.cosine * (col - centre_x) + by.sine * (row - centre_y);
    double y = centre_y - by.sine * (col - centre_x) + by.cosine * (row - centre_y);
    return (float)sample(in, c, how, x + how.shift, y + how.shift);
}

static void rotate_on_cpu(const float *in, float *out, Case c, double radians, Sampler how) {
    Turn by = {cos(radians), sin(radians)};
    for (int row = 0; row < c.rows; row++)
        for (int col = 0; col < c.cols; col++)
            out[row * c.cols + col] = turned(in, c, by, how, col, row);
}

static const struct {
    Sampler how;
    const char *pattern, *explanation;
} mistakes[] = {
    {{.shift = -0.5},
     "half-texel",
     "The picture is shifted by half a texel. The centre of texel i is at coordinate i + 0.5, so "
     "add 0.5f to both coordinates of the fetch."},
    {{.clamp_x = true, .clamp_y = true},
     "edges-clamped",
     "Beyond the image, the edge texels are repeated where there should be zeros. Set both address "
     "modes to cudaAddressModeBorder."},
    {{.clamp_y = true},
     "rows-clamped",
     "Above and below the image, the edge texels are repeated where there should be zeros. Each "
     "axis has its own address mode: set addressMode[1] too."},
    {{.nearest = true},
     "not-filtered",
     "Each output is the nearest texel, and not a blend of four. Set filterMode to "
     "cudaFilterModeLinear."},
};

static void run(Case c) {
    work(8.0 * c.rows * c.cols, 0);
    float *in = INPUT(float, "in", .rows = c.rows, .cols = c.cols, .low = 0.25, .high = 1);
    float *out = OUTPUT(float, "out", .rows = c.rows, .cols = c.cols);
    float *want = expected(out);
    float radians = (float)(c.variant * acos(-1) / 180);
    REFERENCE(rotate_on_cpu(in, want, c, radians, (Sampler){0}));
    if (on_simulator())
        mistaken(out, "blank",
                 "The picture is blank. Was all of the image copied? A 2D copy takes its width in "
                 "bytes. And are the coordinates in texels, with normalizedCoords left at 0?");
    for (size_t i = 0; on_simulator() && i < sizeof mistakes / sizeof *mistakes; i++) {
        float *picture = mistaken(out, mistakes[i].pattern, mistakes[i].explanation);
        rotate_on_cpu(in, picture, c, radians, mistakes[i].how);
    }
    CALL("load_image", in, c.rows, c.cols);
    CALL("rotate_image", out, c.rows, c.cols, radians);
    Turn by = {cos(radians), sin(radians)};
    FOR_EACH_PROBED(i, out) want[i] = turned(in, c, by, (Sampler){0}, i % c.cols, i / c.cols);
    // Four weights of 8 bits, and float coordinates that run into the thousands.
    COMPARE(out, .absolute = 0.02);
    if (c.steps > 1) {
        radians = (float)random_between(3.2, 7);
        rotate_on_cpu(in, want, c, radians, (Sampler){0});
        CALL("rotate_image", out, c.rows, c.cols, radians);
        COMPARE(out, .absolute = 0.02);
    }
    CALL("free_image");
}

static void budgets(Case c) {
    double pixels = (double)c.rows * c.cols;
    BUDGET("floats loaded without a texture, per pixel", GLOBAL_LOAD_BYTES,
           .during = "rotate_image", .per = 4 * pixels,
           .advice = "The texture unit can find the four neighbours, test the edges and blend, all "
                     "in one tex2D.");
    BUDGET("texture fetches per pixel", TEXTURE_FETCHES, .during = "rotate_image", .per = pixels,
           .at_most = 1, .prerequisite = true,
           .advice = "With cudaFilterModeLinear, one fetch blends the four texels.");
    BUDGET("floats stored per pixel by rotate_image", GLOBAL_STORE_BYTES, .during = "rotate_image",
           .per = 4 * pixels, .at_least = 0.5, .prerequisite = true,
           .advice = "A kernel must do the rotating.");
}

const Exercise exercise = {
    .functions = {"void rotate_image(float *out, int rows, int cols, float radians)",
                  "void load_image(const float *in, int rows, int cols)", "void free_image(void)"},
    .run = run,
    .names = {.steps = "calls"},
    .range = {.most = {.rows = 8192, .cols = 8192}},
    .cases = {{.rows = 1, .cols = 1, .note = "not turned"},
              {.rows = 3, .cols = 5, .note = "not turned"},
              {.rows = 6, .cols = 6, .variant = 90, .note = "by 90 degrees"},
              {.rows = 9, .cols = 14, .variant = 25, .note = "by 25 degrees"},
              {.rows = 33, .cols = 31, .variant = -110, .note = "by -110 degrees"},
              {.rows = 83, .cols = 131, .variant = 7, .note = "by 7 degrees"},
              {.rows = 21,
               .cols = 18,
               .steps = 2,
               .variant = 40,
               .note = "by 40 degrees, and then by over 180"}},
    .budgets = budgets,
    .technique_case = {.rows = 128, .cols = 128, .variant = 25, .note = "by 25 degrees"},
    .timed_cases = {{.rows = 8192, .cols = 8192, .variant = 25},
                    {.rows = 4096, .cols = 4096, .variant = 25}},
    .speedup = 250,
    .cpu_ms = 2800,
    .skeleton_is_correct = true,
};
