// 02.4: the matrix of 02.3 in managed memory. The check fills and reads it as host code would.
#include "check.h"

typedef struct {
    int rows, cols;
    float *data;
} Matrix;

enum { ONE_CALL, TWO_CALLS, MANY_ALIVE };
enum { MANY = 40 };

typedef struct {
    void *handle;
    Matrix m;
} Made;

// All numbers are multiples of a half, so every sum is exact.
static void scale(Made made, float *data) {
    Matrix m = made.m;
    int n = m.rows * m.cols;
    float *want = expected(data);
    float factor = 1.5F + (float)random_below(5);
    for (int i = 0; i < n && !in_probe(); i++) {
        data[i] = (0.5F + (float)random_below(100)) * (random_below(4) ? 1.0F : -1.0F);
        want[i] = data[i] * factor;
    }
    double want_trace = 0;
    for (int i = 0; i < m.rows && i < m.cols && !in_probe(); i++)
        want_trace += want[i * m.cols + i];

    deposit(m.data, data, n * sizeof *data);
    due_on_return(m.data, n * sizeof *data);
    double trace = CALL("scale_and_trace", made.handle, factor).real;
    fetch(data, m.data, n * sizeof *data);
    COMPARE(data);
    require(trace == want_trace, "scale_and_trace returned %g, but the scaled diagonal sums to %g",
            trace, want_trace);
}

static Made create(Case c) {
    void *handle = CALL("create_matrix", c.rows, c.cols).pointer;
    require(handle != NULL, "create_matrix returned NULL instead of a matrix");
    Matrix m;
    fetch(&m, handle, sizeof m);
    require(m.rows == c.rows && m.cols == c.cols, "create_matrix(%d, %d) made a %d by %d matrix",
            c.rows, c.cols, m.rows, m.cols);
    require(m.data != NULL, "create_matrix left `data` NULL: the elements need memory too");
    return (Made){handle, m};
}

static float *room_for(Matrix m) {
    return SCRATCH(float, "m->data", .rows = m.rows, .cols = m.cols);
}

// The first is the largest and the last the smallest. They are used, and go, in another order.
static void keep_many_alive(Case c) {
    Made made[MANY];
    int order[MANY];
    for (int i = 0; i < MANY; i++)
        made[i] = create((Case){.rows = 1 + (c.rows - 1) / (i + 1), .cols = MANY - i});
    random_permutation(order, MANY);
    for (int i = 0; i < MANY; i++) {
        Made next = made[order[i]];
        scale(next, room_for(next.m));
        CALL("destroy_matrix", next.handle);
    }
}

static void run(Case c) {
    work(8.0 * c.rows * c.cols, 0);
    if (c.variant == MANY_ALIVE) {
        keep_many_alive(c);
        return;
    }
    Made made = create(c);
    float *data = room_for(made.m);
    scale(made, data);
    if (c.variant == TWO_CALLS) scale(made, data);
    CALL("destroy_matrix", made.handle);
}

static void budgets(Case c) {
    BUDGET("bytes copied to or from the device", UPLOAD_BYTES, .plus = DOWNLOAD_BYTES,
           .advice = "Host and device can both use a managed pointer, so nothing needs copying.");
    BUDGET("share of the elements that are in managed memory", MANAGED_BYTES,
           .per = 4.0 * c.rows * c.cols, .at_least = 1,
           .advice = "Take the struct and its elements from cudaMallocManaged.");
}

const Exercise exercise = {
    .functions = {"float scale_and_trace(Matrix *m, float factor)",
                  "Matrix *create_matrix(int rows, int cols)", "void destroy_matrix(Matrix *m)"},
    .run = run,
    .range = {.most = {.rows = 4096, .cols = 4096}},
    .cases = {{.rows = 1, .cols = 1},
              {.rows = 3, .cols = 7},
              {.rows = 257, .cols = 1},
              {.rows = 67, .cols = 151},
              {.rows = 9, .cols = 5, .variant = TWO_CALLS, .note = "scaled twice"},
              {.rows = 67,
               .cols = MANY,
               .variant = MANY_ALIVE,
               .note = "and 39 smaller matrices, all alive at once"}},
    .budgets = budgets,
    .technique_case = {.rows = 128, .cols = 128},
    .simulator_only = "managed memory differs between systems, and some shared GPUs forbid it",
};
