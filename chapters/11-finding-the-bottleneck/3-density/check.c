// 11.3 Density. The budgets are per term, so a double or a division outside the loop is allowed.
#include <math.h>

#include "check.h"

enum { ANY, NARROWEST, WIDEST, FAR_APART, AGAIN };

static double peak_of(double width) {
    return 1 / (width * sqrt(2 * acos(-1)));
}

static void density_on_cpu(const float *x, float *y, const float *samples, double width, Case c) {
    double steepness = -0.5 / (width * width), height = peak_of(width) / c.inner;
    for (int i = 0; i < c.n; i++) {
        double sum = 0;
        for (int j = 0; j < c.inner; j++) {
            double distance = (double)x[i] - samples[j];
            sum += exp(steepness * distance * distance);
        }
        y[i] = (float)(height * sum);
    }
}

static float width_for(Case c) {
    if (c.variant == NARROWEST || c.variant == FAR_APART) return 0.1f;
    if (c.variant == WIDEST) return 1;
    return (float)random_between(c.inner < 32 ? 0.5 : 0.1, c.inner < 32 ? 1 : 0.5);
}

static void run(Case c) {
    work(8.0 * c.n, 4.0 * c.n * c.inner);
    bool is_far = c.variant == FAR_APART;
    float *x = INPUT(float, "x", .count = c.n, .low = is_far ? 0.2 : -1, .high = 1);
    float *samples = INPUT(float, "samples", .count = c.inner, .low = is_far ? -0.1 : -1,
                           .high = is_far ? 0 : 1);
    float *y = OUTPUT(float, "y", .count = c.n);
    float *want = expected(y);
    float width = width_for(c);
    if (c.variant == AGAIN) {
        CALL("density", x, y, c.n, samples, c.inner, width);
        for (int j = 0; j < c.inner; j++) samples[j] /= 2;
    }
    REFERENCE(density_on_cpu(x, want, samples, width, c));
    CALL("density", x, y, c.n, samples, c.inner, width);
    // One rounding for each addition. A term's own error is small beside the top of its curve.
    COMPARE(y, .roundings = 32 + c.inner, .magnitude = peak_of(width));
    for (int i = 0; is_far && i < c.n; i++)
        require(fabsf(y[i] - want[i]) <= 0.001 * want[i],
                "y[%d] should be %g, but is %g. This x is far from every sample, so all its terms "
                "are tiny, and each of them counts. Are small terms left out?",
                i, want[i], y[i]);
}

static void budgets(Case c) {
    double terms = (double)c.n * c.inner / 32;
    BUDGET("instructions on doubles per term", DOUBLE_INSTRUCTIONS, .per = terms, .at_most = 0.25,
           .advice = "One double in an expression makes the rest of it double. A constant with a "
                     "point and no f is a double, and so is M_PI.");
    BUDGET("divisions and roots per term", DIVISIONS, .per = terms, .at_most = 0.25,
           .advice = "The divisors never change. Work out their reciprocals once, and multiply.");
}

const Exercise exercise = {
    .functions = {"void density(const float *x, float *y, int n, const float *samples, int count, "
                  "float width)"},
    .run = run,
    .names = {.inner = "count"},
    .range = {.most = {.n = 1 << 24, .inner = 1 << 14},
              .products = {{BY_N | BY_INNER, 0x1p32}},
              .cases = {{.n = 1100, .inner = 4500}, {.n = 33, .inner = 1 << 14}}},
    .cases =
        {{.n = 1, .inner = 1},
         {.n = 31, .inner = 3},
         {.n = 257, .inner = 33},
         {.n = 34, .inner = 6, .variant = WIDEST, .note = "width = 1"},
         {.n = 130, .inner = 7, .variant = NARROWEST, .note = "width = 0.1"},
         {.n = 70, .inner = 5, .variant = FAR_APART, .note = "x up to 11 widths from every sample"},
         {.n = 35,
          .inner = 10,
          .variant = AGAIN,
          .note = "a second call, with new samples in the same array"},
         {.n = 40, .inner = 1031},
         {.n = 10007, .inner = 2}},
    .budgets = budgets,
    .technique_case = {.n = 1024, .inner = 256},
    .timed_cases = {{.n = 1 << 18, .inner = 256}},
    .speedup = 2.5,
    .baseline = AGAINST_SKELETON,
    .skeleton_is_correct = true,
};
