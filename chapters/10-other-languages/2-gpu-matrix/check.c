// 10.2 A handle. Every case keeps two matrices alive at once, and reuses the array that they were
// made from, as a caller with a garbage collector would.
#include <string.h>

#include "check.h"

enum { GPU_OK, GPU_BAD_ARGUMENT, GPU_NO_DEVICE, GPU_OUT_OF_MEMORY, GPU_FAILED };
enum { HEALTHY, FAILURES, BAD_ARGUMENTS, MANY_ALIVE };
enum { MANY = 70, APPLIED_EVERY = 11 };
enum { MATRICES = 2, ROUNDS = 2, CALLS = MATRICES * ROUNDS };

static float *values, *x, *y;
static uint64_t *matrix; // The caller's Matrix *, which matrix_create fills in.

// Quarters, so that every sum is exact.
static void refill(float *array, int count) {
    for (int i = 0; i < count && !in_probe(); i++) array[i] = (float)(1 + random_below(9)) / 4;
}

static void multiply_on_cpu(const float *kept, float *product, Case c) {
    for (int row = 0; row < c.rows && !in_probe(); row++) {
        product[row] = 0;
        for (int col = 0; col < c.cols; col++) product[row] += kept[row * c.cols + col] * x[col];
    }
}

static void apply(uint64_t handle, const float *kept, const float *other, Case c) {
    refill(x, c.cols);
    multiply_on_cpu(kept, expected(y), c);
    multiply_on_cpu(values,
                    mistaken(y, "kept-pointer",
                             "This is the product with what the caller's array holds now. "
                             "matrix_create must copy the values before it returns."),
                    c);
    multiply_on_cpu(other,
                    mistaken(y, "other-matrix",
                             "This is the product with another handle's matrix. Keep the device "
                             "pointers in the struct, and not in globals."),
                    c);
    int status = (int)CALL("matrix_apply", handle, x, y).integer;
    require(status == GPU_OK, "Nothing failed, but matrix_apply returned %d.", status);
    COMPARE(y);
}

static void fail_each(Injection what, const char *step, int wanted, Case c) {
    for (int nth = 1; inject(what, nth); nth++) {
        int status = (int)CALL("matrix_create", values, c.rows, c.cols, matrix).integer;
        if (!injection_happened()) {
            if (status == GPU_OK) CALL("matrix_destroy", *matrix);
            return;
        }
        require(status == wanted && *matrix == 0,
                "When %s number %d fails, matrix_create should return %d and leave *matrix NULL. "
                "It returned %d, and *matrix is %s.",
                step, nth, wanted, status, *matrix ? "not NULL" : "NULL");
    }
}

static void fail_to_apply(uint64_t handle) {
    if (!inject(FAIL_LAUNCH, 1)) return;
    int status = (int)CALL("matrix_apply", handle, x, y).integer;
    require(!injection_happened() || status == GPU_FAILED,
            "When its launch is refused, matrix_apply should return GPU_FAILED (4), not %d.",
            status);
    for (int nth = 1; inject(FAIL_COPY, nth); nth++) {
        status = (int)CALL("matrix_apply", handle, x, y).integer;
        require(status == (injection_happened() ? GPU_FAILED : GPU_OK),
                injection_happened()
                    ? "When a copy fails, matrix_apply should return GPU_FAILED (4), not %d."
                    : "Nothing failed in this call, but matrix_apply returned %d.",
                status);
        if (!injection_happened()) break;
    }
    inject(FAIL_COPY, 1); // Its error is left for the next call to ignore.
    CALL("matrix_apply", handle, x, y);
}

static void pass_bad_arguments(uint64_t handle) {
    const char *message = "%s should return GPU_BAD_ARGUMENT.";
    require(CALL("matrix_create", values, 0, 1, matrix).integer == GPU_BAD_ARGUMENT, message,
            "With 0 rows, matrix_create");
    require(*matrix == 0, "With 0 rows, matrix_create should set *matrix to NULL.");
    require(CALL("matrix_create", values, 1, -1, matrix).integer == GPU_BAD_ARGUMENT, message,
            "With -1 columns, matrix_create");
    require(CALL("matrix_create", NULL, 1, 1, matrix).integer == GPU_BAD_ARGUMENT, message,
            "matrix_create(NULL, 1, 1, matrix)");
    require(CALL("matrix_create", values, 1, 1, NULL).integer == GPU_BAD_ARGUMENT, message,
            "matrix_create(values, 1, 1, NULL)");
    require(CALL("matrix_apply", handle, x, NULL).integer == GPU_BAD_ARGUMENT, message,
            "matrix_apply(m, x, NULL)");
    require(CALL("matrix_apply", NULL, x, y).integer == GPU_BAD_ARGUMENT, message,
            "matrix_apply(NULL, x, y)");
    require(CALL("matrix_apply", handle, NULL, y).integer == GPU_BAD_ARGUMENT, message,
            "matrix_apply(m, NULL, y)");
    CALL("matrix_destroy", NULL);
}

static uint64_t create(Case c) {
    int status = (int)CALL("matrix_create", values, c.rows, c.cols, matrix).integer;
    require(status == GPU_OK, "Nothing failed, but matrix_create returned %d.", status);
    require(*matrix != 0, "matrix_create returned GPU_OK, but left *matrix NULL.");
    return *matrix;
}

// Each has a shape of its own. Some are used, and all go, in another order than they came.
static void keep_many_alive(Case c) {
    uint64_t handles[MANY];
    Case shapes[MANY];
    int order[MANY], count = c.rows * c.cols;
    float *kept = SCRATCH(float, "kept", .rows = MANY, .cols = count);
    for (int i = 0; i < MANY; i++) {
        shapes[i] = (Case){.rows = 1 + random_below(c.rows), .cols = 1 + random_below(c.cols)};
        refill(values, count);
        memcpy(kept + i * count, values, sizeof(float) * count);
        handles[i] = create(shapes[i]);
        for (int earlier = 0; earlier < i; earlier++)
            require(handles[earlier] != handles[i],
                    "Matrix number %d got the same handle as number %d, which is still alive. "
                    "Allocate a struct for each.",
                    i + 1, earlier + 1);
    }
    random_permutation(order, MANY);
    for (int i = 0; i < MANY; i++) {
        int next = order[i];
        if (next % APPLIED_EVERY == 0) {
            x = INPUT(float, "x", .count = shapes[next].cols, .place = ON_HOST);
            y = OUTPUT(float, "y", .count = shapes[next].rows, .place = ON_HOST);
            apply(handles[next], kept + next * count, kept + (MANY - 1) * count, shapes[next]);
        }
        CALL("matrix_destroy", handles[next]);
    }
}

static void run(Case c) {
    int count = c.rows * c.cols;
    work(4.0 * CALLS * count, 2.0 * CALLS * count);
    values = INPUT(float, "values", .rows = c.rows, .cols = c.cols, .place = ON_HOST);
    x = INPUT(float, "x", .count = c.cols, .place = ON_HOST);
    y = OUTPUT(float, "y", .count = c.rows, .place = ON_HOST);
    matrix = OUTPUT(uint64_t, "matrix", .count = 1, .place = ON_HOST);
    if (c.variant == MANY_ALIVE) {
        keep_many_alive(c);
        return;
    }
    if (c.variant == FAILURES) {
        fail_each(FAIL_ALLOCATION, "allocation", GPU_OUT_OF_MEMORY, c);
        fail_each(FAIL_COPY, "copy", GPU_FAILED, c);
    }

    uint64_t handles[MATRICES];
    float *kept[MATRICES];
    for (int i = 0; i < MATRICES; i++) {
        kept[i] = SCRATCH(float, "kept", .count = count);
        refill(values, count);
        if (!in_probe()) memcpy(kept[i], values, sizeof(float) * count);
        handles[i] = create(c);
    }
    // A matrix of another shape comes and goes, which must not disturb these.
    if (CALL("matrix_create", values, 1, 1, matrix).integer == GPU_OK)
        CALL("matrix_destroy", *matrix);
    for (int i = 0; i < count && !in_probe(); i++) values[i] = -values[i];

    if (c.variant == FAILURES) fail_to_apply(handles[0]);
    if (c.variant == BAD_ARGUMENTS) pass_bad_arguments(handles[0]);
    for (int call = 0; call < CALLS; call++) {
        apply(handles[call % MATRICES], kept[call % MATRICES], kept[(call + 1) % MATRICES], c);
        if (call >= CALLS - MATRICES) CALL("matrix_destroy", handles[call % MATRICES]);
    }
}

static void budgets(Case c) {
    BUDGET("floats sent to the device per call", UPLOAD_BYTES, .plus = MAPPED_LOAD_BYTES,
           .during = "matrix_apply", .per = 4.0 * CALLS, .at_most = c.cols,
           .advice = "Only x is new in each call. Let matrix_create put the matrix in device "
                     "memory, and keep that pointer in the handle.");
    BUDGET("allocations per call", DEVICE_ALLOCATIONS, .plus = PINNED_ALLOCATIONS,
           .during = "matrix_apply", .per = CALLS,
           .advice = "The sizes of x and y are known in matrix_create. Allocate room for them "
                     "there, and reuse it.");
}

const Exercise exercise = {
    .functions = {"int matrix_apply(Matrix *m, const float *x, float *y)",
                  "int matrix_create(const float *values, int rows, int cols, Matrix **matrix)",
                  "void matrix_destroy(Matrix *m)"},
    .run = run,
    .range = {.most = {.rows = 4096, .cols = 4096},
              .cases = {{.rows = 9,
                         .cols = 40,
                         .variant = MANY_ALIVE,
                         .note = "70 matrices up to this size, all alive at once"}}},
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 9, .cols = 31},
              {.rows = 9, .cols = 31, .variant = FAILURES, .note = "each step fails in turn"},
              {.rows = 9, .cols = 31, .variant = BAD_ARGUMENTS, .note = "bad arguments"},
              {.rows = 257, .cols = 43}},
    .budgets = budgets,
    .technique_case = {.rows = 128, .cols = 256},
    .may_download = true,
    .skeleton_is_correct = true,
};
