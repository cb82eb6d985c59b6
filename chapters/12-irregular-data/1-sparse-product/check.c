// 12.1 Sparse product. Most cases use whole numbers, whose sums are exact in any order.
#include <math.h>

#include "check.h"

enum { UNEQUAL, EQUAL, ONE_ROW, FRACTIONS, EVERY_LENGTH, SCATTERED, AGAIN };
enum { MOST_SHUFFLED_ROWS = 1 << 20 };

static void multiply_on_cpu(const int *row_start, const int *columns, const float *values,
                            const float *x, float *y, int rows) {
    for (int row = 0; row < rows; row++) {
        double sum = 0;
        for (int e = row_start[row]; e < row_start[row + 1]; e++)
            sum += (double)values[e] * x[columns[e]];
        y[row] = (float)sum;
    }
}

// The share of all the entries that the k longest rows have. Unequal rows follow Zipf's law.
static double share_of_longest(int k, Case c) {
    if (c.variant == ONE_ROW) return k > 0;
    return c.variant == EQUAL ? (double)k / c.rows : log(k + 1) / log(c.rows + 1);
}

static void share_out_entries(int *row_start, Case c) {
    random_permutation(row_start + 1, c.rows);
    row_start[0] = 0;
    for (int row = 0; row < c.rows; row++) {
        int k = row_start[row + 1];
        long length =
            lround(c.n * share_of_longest(k + 1, c)) - lround(c.n * share_of_longest(k, c));
        row_start[row + 1] = row_start[row] + (int)length;
    }
}

// Rows of 0, 1, 2 ... entries, and then some around each power of two: a bin may end at any of
// them.
static void give_every_length(int *row_start, Case c) {
    enum { SHORT_ROWS = 132 };
    row_start[0] = 0;
    for (int row = 0, k = -SHORT_ROWS; row < c.rows; row++, k++)
        row_start[row + 1] = row_start[row] + (k < 0 ? row : (256 << k / 3) + k % 3 - 1);
    row_start[c.rows] = c.n;
}

// Rows that are as equal as can be, and quick to make. The last always has an entry.
static void scatter_entries(int *row_start, Case c) {
    for (int row = 0; row <= c.rows; row++) row_start[row] = (int)((int64_t)row * c.n / c.rows);
}

static void fill_row_start(int *row_start, Case c) {
    if (c.variant == EVERY_LENGTH)
        give_every_length(row_start, c);
    else if (c.variant == SCATTERED || (in_probe() && c.rows > MOST_SHUFFLED_ROWS))
        scatter_entries(row_start, c);
    else
        share_out_entries(row_start, c);
}

static void run(Case c) {
    work(8.0 * c.n + 12.0 * c.rows, 2.0 * c.n);
    bool whole = c.variant != FRACTIONS;
    int *row_start = INPUT(int, "row_start", .count = c.rows + 1);
    int *columns = INPUT(int, "columns", .count = c.n, .low = 0, .high = c.rows);
    float *values =
        INPUT(float, "values", .count = c.n, .whole = whole, .low = -4, .high = whole ? 5 : 4);
    float *x = INPUT(float, "x", .count = c.rows, .whole = whole, .low = -4, .high = whole ? 5 : 4);
    float *y = OUTPUT(float, "y", .count = c.rows), *want = expected(y);
    fill_row_start(row_start, c);
    if (c.variant == AGAIN) {
        CALL("sparse_product", row_start, columns, values, x, y, c.rows, c.n);
        fill_row_start(row_start, c);
        for (int row = 0; row < c.rows; row++) x[row] = -x[row];
    }
    REFERENCE(multiply_on_cpu(row_start, columns, values, x, want, c.rows));
    CALL("sparse_product", row_start, columns, values, x, y, c.rows, c.n);
    COMPARE(y, .roundings = whole ? 0 : c.n, .magnitude = 25);
}

static void budgets(Case c) {
    BUDGET("instructions of the busiest warp", BUSIEST_WARP_INSTRUCTIONS, .at_most = 2000,
           .advice = "A launch lasts as long as its busiest warp. Share a long row among many "
                     "warps, and add up their parts.");
    BUDGET("requests for values per 32 entries", GLOBAL_LOAD_REQUESTS, .buffer = "values",
           .per = c.n / 32.0, .at_most = 4,
           .advice = "With every lane active, one request loads 32 entries. Here most lanes are "
                     "idle: do not let short rows wait for a long row in the next lane.");
    BUDGET("global atomics per entry", GLOBAL_ATOMICS, .per = c.n, .at_most = 0.5,
           .prerequisite = true,
           .advice = "Atomics on one row take turns. Add up a thread's or a warp's part of a row "
                     "first, and make one atomic for that.");
}

const Exercise exercise = {
    .functions = {"void sparse_product(const int *row_start, const int *columns, const float "
                  "*values, const float *x, float *y, int rows, int entries)"},
    .run = run,
    .cases = {{.rows = 1, .n = 1},
              {.rows = 5, .n = 15, .variant = EQUAL, .note = "three entries in each row"},
              {.rows = 31, .n = 18, .note = "many empty rows"},
              {.rows = 33, .n = 257, .variant = FRACTIONS, .note = "fractions"},
              {.rows = 300, .n = 5003, .variant = ONE_ROW, .note = "one row has all the entries"},
              {.rows = 10007, .n = 1025, .note = "many empty rows"},
              {.rows = 70,
               .n = 2002,
               .variant = AGAIN,
               .note = "a second call, with other rows in the same arrays"},
              {.rows = 2051, .n = 2051, .variant = EQUAL, .note = "one entry in each row"},
              {.rows = 6, .n = 6144, .variant = EQUAL, .note = "1,024 entries in each row"},
              {.rows = 148, .n = 33000, .variant = EVERY_LENGTH, .note = "rows of every length"},
              {.rows = 1100, .n = 70001, .variant = EQUAL, .note = "about 64 entries in each row"}},
    .names = {.n = "entries"},
    .range =
        {.most = {.rows = 1 << 24, .n = 1 << 26},
         .exact = {.rows = 70001, .n = 400009},
         .cases =
             {{.rows = 3, .n = 300007, .variant = ONE_ROW, .note = "one row has all the entries"},
              {.rows = 4200,
               .n = 1100000,
               .variant = EQUAL,
               .note = "about 260 entries in each row"},
              {.rows = 2200001, .n = 3001, .variant = SCATTERED, .note = "many empty rows"}}},
    .budgets = budgets,
    .technique_case = {.rows = 1 << 14, .n = 1 << 18},
    .timed_cases = {{.rows = 1 << 20, .n = 1 << 24}},
    .speedup = 12,
    .cpu_ms = 81,
    .skeleton_is_correct = true,
};
