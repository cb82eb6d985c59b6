// 02.3: scale a matrix whose struct and elements both start in host memory. A shallow copy is a
// `host-pointer` finding and a forgotten half is a `leak`, so no budget is needed.
#include "check.h"

typedef struct {
    int rows, cols;
    float *data;
} Matrix;

enum { POSITIVE, NEGATIVE, ZERO };

static float factor_for(Case c) {
    if (c.variant == ZERO) return 0;
    return (float)(c.variant == NEGATIVE ? random_between(-0.9, -0.1) : random_between(2, 3));
}

static void run(Case c) {
    work(8.0 * c.rows * c.cols, 0);
    float *data = IN_OUT(float, "m.data", .rows = c.rows, .cols = c.cols, .place = ON_HOST);
    float factor = factor_for(c);
    float *want = expected(data);
    float *unchanged = mistaken(
        data, "unchanged",
        c.variant == POSITIVE ? "The elements on the host are as they were. Copying the "
                                "struct back is not enough: copy the elements that it points to."
                              : "The elements on the host are as they were, though earlier "
                                "cases were scaled. Every factor is allowed.");
    for (int i = 0; i < c.rows * c.cols && !in_probe(); i++) {
        want[i] = data[i] * factor;
        unchanged[i] = data[i];
    }
    Matrix m = {c.rows, c.cols, answer_address(data)};
    CALL("scale_matrix", BY_VALUE(m), factor);
    COMPARE(data, .roundings = 1);
}

const Exercise exercise = {
    .functions = {"void scale_matrix(Matrix m, float factor)"},
    .run = run,
    .range = {.most = {.rows = 4096, .cols = 4096}},
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 3, .cols = 7},
              {.rows = 257, .cols = 1},
              {.rows = 67, .cols = 151},
              {.rows = 3, .cols = 7, .variant = NEGATIVE, .note = "a negative factor"},
              {.rows = 3, .cols = 7, .variant = ZERO, .note = "a factor of 0"}},
    .technique_case = {.rows = 128, .cols = 128},
};
