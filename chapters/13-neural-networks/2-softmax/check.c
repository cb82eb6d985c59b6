// 13.2 Softmax. Each kind of case breaks one way of writing it that is right for small scores.
#include <math.h>

#include "check.h"

enum { SMALL, LARGE, NEGATIVE, RISING, WIDE, MASKED, EMPTY_ROWS, LOWEST, MIXED };

static void softmax_on_cpu(const float *x, float *y, int rows, int cols) {
    for (int row = 0; row < rows; row++, x += cols, y += cols) {
        double top = -INFINITY, sum = 0;
        for (int col = 0; col < cols; col++) top = x[col] > top ? x[col] : top;
        for (int col = 0; col < cols; col++)
            sum += y[col] = isinf(top) ? 0 : (float)exp(x[col] - top);
        for (int col = 0; sum > 0 && col < cols; col++) y[col] = (float)(y[col] / sum);
    }
}

// An answer may have another kernel for each length of row, so each length needs every kind.
static int kind_of(int row, Case c) {
    static const int kinds[] = {MASKED, EMPTY_ROWS, MASKED,   WIDE, MASKED,
                                RISING, LOWEST,     NEGATIVE, LARGE};
    return c.variant == MIXED ? kinds[row % (sizeof kinds / sizeof *kinds)] : c.variant;
}

static float changed(float score, int row, int col, Case c) {
    switch (kind_of(row, c)) {
    case LARGE: return score + 1000.0f * (float)(row + 1);
    case NEGATIVE: return score - 1000.0f * (float)(row + 1);
    case RISING: return score + 0.25f * (float)(row % 2 ? col : -col);
    case WIDE: return row % 2 ? score * 1e29f : -1e30f;
    case LOWEST: return score < 0 ? -INFINITY : -1e30f;
    case MASKED: { // The end of a row, its start, or scattered columns; one score always stays.
        int kept = (row * 37 + c.cols / 2) % c.cols;
        bool masked = row % 3 == 0   ? col > kept
                      : row % 3 == 1 ? col < kept
                                     : col != kept && score < 0;
        return masked ? -INFINITY : score;
    }
    default: return row % 2 ? -INFINITY : score;
    }
}

static const char *cause_of_nan(int kind) {
    if (kind == EMPTY_ROWS)
        return "A row with every score masked has a sum of 0, and its outputs must all be 0.";
    if (kind == MASKED || kind == LOWEST)
        return "If a thread's top and its score are both -INFINITY, their difference is NaN.";
    return "expf is infinite above 88 and 0 below -104. Subtract the largest score so far from "
           "every score.";
}

static void explain_nan(const float *y, Case c) {
    for (int i = 0; i < c.rows * c.cols; i++)
        if (isnan(y[i]))
            require(false, "y is NaN in row %d, column %d. %s", i / c.cols, i % c.cols,
                    cause_of_nan(kind_of(i / c.cols, c)));
}

static void explain_wrong_sum(const float *y, const float *want, int cols) {
    double sum = 0;
    for (int col = 0; col < cols; col++) sum += y[col];
    for (int col = 0; col < cols; col++)
        if (!(sum > 0 && fabs(y[col] / sum - want[col]) <= 1e-3 * want[col])) return;
    require(fabs(sum - 1) < 1e-3,
            "The outputs of row 0 are in the right proportions, but add up to %g and not to 1. "
            "Every term of the sum must be measured from the row's top: rescale a sum whenever its "
            "top changes, and before the threads' sums are added.",
            sum);
}

static void run(Case c) {
    work(8.0 * c.rows * c.cols, 0);
    float *x = INPUT(float, "x", .rows = c.rows, .cols = c.cols, .low = -8, .high = 8);
    for (int i = 0; c.variant != SMALL && i < c.rows * c.cols; i++)
        x[i] = changed(x[i], i / c.cols, i % c.cols, c);
    float *y = OUTPUT(float, "y", .rows = c.rows, .cols = c.cols);
    float *want = expected(y);
    REFERENCE(softmax_on_cpu(x, want, c.rows, c.cols));
    CALL("softmax", x, y, c.rows, c.cols);
    if (c.variant != SMALL) explain_nan(y, c);
    explain_wrong_sum(y, want, c.cols);
    // __expf loses a rounding for each unit of its argument, and a lane may add cols / 32 terms.
    COMPARE(y, .roundings = 200 + c.cols / 32.0, .absolute = 1e-30);
}

static void budgets(Case c) {
    double bytes = 4.0 * c.rows * c.cols;
    BUDGET("reads of each score", GLOBAL_LOAD_BYTES, .plus = LOCAL_BYTES, .per = bytes,
           .at_most = 2.1,
           .advice = "Find the top and the sum in the same pass: when the top rises, multiply the "
                     "sum so far by exp(old top - new top).");
    BUDGET(
        "writes of each output", GLOBAL_STORE_BYTES, .per = bytes, .at_most = 1.1,
        .prerequisite = true,
        .advice =
            "Work out each exponential again in the last pass. That is cheaper than storing it.");
    BUDGET("global load sectors over the minimum", GLOBAL_LOAD_SECTORS, .over_minimum = true,
           .at_most = 1.5, .prerequisite = true,
           .advice = "Let neighbouring threads take neighbouring scores of one row.");
}

#define EVERY_KIND .variant = MIXED, .note = "a different kind of scores in each row"

const Exercise exercise = {
    .functions = {"void softmax(const float *x, float *y, int rows, int cols)"},
    .run = run,
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 2, .cols = 5},
              {.rows = 3, .cols = 1025},
              {.rows = 2, .cols = 7, .variant = LARGE, .note = "scores above 1,000"},
              {.rows = 2, .cols = 33, .variant = NEGATIVE, .note = "scores below -1,000"},
              {.rows = 6, .cols = 40, .variant = MASKED, .note = "some scores masked"},
              {.rows = 3, .cols = 40, .variant = EMPTY_ROWS, .note = "row 1 wholly masked"},
              {.rows = 2, .cols = 70, .variant = WIDE, .note = "scores as far out as 1e30"},
              {.rows = 37, .cols = 3, EVERY_KIND},
              {.rows = 9, .cols = 128, EVERY_KIND},
              {.rows = 9, .cols = 514, EVERY_KIND},
              {.rows = 9, .cols = 2052, EVERY_KIND},
              {.rows = 2, .cols = 9001, .variant = RISING, .note = "falling and rising scores"},
              {.rows = 3, .cols = 50257, .variant = MASKED, .note = "some scores masked"}},
    .range = {.most = {.rows = 1 << 20, .cols = 1 << 16},
              .products = {{BY_ROWS | BY_COLS, 1 << 26}},
              .cases = {{.rows = 9, .cols = 12289, EVERY_KIND},
                        {.rows = 9, .cols = 1 << 16, EVERY_KIND},
                        {.rows = 1100, .cols = 130, EVERY_KIND}}},
    .budgets = budgets,
    .technique_case = {.rows = 4, .cols = 1 << 15},
    .timed_cases = {{.rows = 16384, .cols = 4096}, {.rows = 4096, .cols = 4096}},
    .speedup = 90,
    .cpu_ms = 698,
};
