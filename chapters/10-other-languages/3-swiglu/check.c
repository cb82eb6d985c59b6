// 10.3 A PyTorch operator. PyTorch itself is not needed: the cases call as it would.
#include <math.h>

#include "check.h"

enum { A, B, GRAD_Y, Y, GRAD_A, GRAD_B };
enum {
    BUSY_STREAM,
    BUSY_AND_MIXED,
    BUSY_AND_PINNED,
    DEVICE,
    HOST,
    ALL_PINNED,
    MIXED,
    A_ALONE,
    GRAD_Y_ALONE,
    Y_AND_GRAD_A,
    EMPTY,
    FAILURES
};

static double sigmoid(double a) {
    return 1 / (1 + exp(-a));
}

static void swiglu_on_cpu(const float *a, const float *b, const float *grad_y, float *y,
                          float *grad_a, float *grad_b, int n) {
    for (int i = 0; i < n; i++) {
        double s = sigmoid(a[i]);
        y[i] = (float)(a[i] * s * b[i]);
        grad_a[i] = (float)((double)grad_y[i] * b[i] * (s + a[i] * s * (1 - s)));
        grad_b[i] = (float)(grad_y[i] * (a[i] * s));
    }
}

static void require_success(Returned status) {
    require(status.integer == 0, "Nothing failed, but the function returned %d.",
            (int)status.integer);
}

static Place place_of(int array, int variant) {
    bool is_of_b = array == B || array == GRAD_B;
    switch (variant) {
    case HOST:
    case FAILURES: return ON_HOST;
    case ALL_PINNED: return PINNED;
    case MIXED:
    case BUSY_AND_MIXED: return is_of_b ? ON_HOST : ON_DEVICE;
    case BUSY_AND_PINNED: return array == GRAD_B ? PINNED : ON_DEVICE;
    case A_ALONE: return array == A ? ON_HOST : ON_DEVICE;
    case GRAD_Y_ALONE: return array == GRAD_Y ? ON_HOST : ON_DEVICE;
    case Y_AND_GRAD_A: return array == Y || array == GRAD_A ? ON_HOST : ON_DEVICE;
    default: return ON_DEVICE;
    }
}

static Returned forward(float *const *at, int n) {
    return CALL("swiglu_forward", at[A], at[B], at[Y], n, NULL);
}

static Returned backward(float *const *at, int n) {
    return CALL("swiglu_backward", at[A], at[B], at[GRAD_Y], at[GRAD_A], at[GRAD_B], n, NULL);
}

static void fail_each(Injection what, const char *step, bool is_forward, float *const *at, int n) {
    for (int nth = 1; inject(what, nth); nth++) {
        Returned status = (is_forward ? forward : backward)(at, n);
        if (!injection_happened()) return;
        require(status.integer != 0,
                "The checker made %s number %d of swiglu_%s fail, but it returned 0. Return CUDA's "
                "error code.%s",
                step, nth, is_forward ? "forward" : "backward",
                what == FAIL_LAUNCH ? " A launch returns nothing: ask cudaGetLastError()." : "");
        forward(at, n); // Its cudaGetLastError() may still find that error, and so clears it.
    }
}

static void run(Case c) {
    work(32.0 * c.n, 0);
#define ARRAY(which) .count = c.n, .offset = c.offset, .place = place_of(which, c.variant)
    float *a = INPUT(float, "a", ARRAY(A), .low = -100, .high = 100);
    float *b = INPUT(float, "b", ARRAY(B)), *grad_y = INPUT(float, "grad_y", ARRAY(GRAD_Y));
    float *y = OUTPUT(float, "y", ARRAY(Y)), *grad_a = OUTPUT(float, "grad_a", ARRAY(GRAD_A));
    float *grad_b = OUTPUT(float, "grad_b", ARRAY(GRAD_B));
    float *const at[] = {a, b, grad_y, y, grad_a, grad_b};
    for (int i = 0; i < c.n && !in_probe(); i++)
        a[i] /= i % 4 == 3 ? 1 : 32; // Mostly where the curve bends.
    if (c.variant == EMPTY) {
        require_success(CALL("swiglu_forward", NULL, NULL, NULL, 0, NULL));
        require_success(CALL("swiglu_backward", NULL, NULL, NULL, NULL, NULL, 0, NULL));
        return;
    }
    for (int is_forward = 0; c.variant == FAILURES && is_forward <= 1; is_forward++) {
        fail_each(FAIL_ALLOCATION, "allocation", is_forward, at, c.n);
        fail_each(FAIL_COPY, "copy", is_forward, at, c.n);
        fail_each(FAIL_LAUNCH, "launch", is_forward, at, c.n);
    }
    float *want_y = expected(y), *want_a = expected(grad_a), *want_b = expected(grad_b);
    REFERENCE(swiglu_on_cpu(a, b, grad_y, want_y, want_a, want_b, c.n));
    if (c.variant <= BUSY_AND_PINNED) {
        require_success(CALL("in_a_busy_stream", a, b, grad_y, y, grad_a, grad_b, c.n));
    } else {
        require_success(forward(at, c.n));
        require_success(backward(at, c.n));
    }
    COMPARE(y, .roundings = 16, .magnitude = 1);
    COMPARE(grad_a, .absolute = 2e-5);
    COMPARE(grad_b, .roundings = 16, .magnitude = 1);
}

static void budgets(Case c) {
    double by_the_caller = fmin(count(DEVICE_COPY_BYTES), 4.0 * c.n);
    BUDGET("bytes copied on the device", DEVICE_COPY_BYTES, .minus = by_the_caller,
           .advice = "Ask cudaPointerGetAttributes where each array is, and use one that is on the "
                     "device where it lies.");
    BUDGET("allocations and waits", DEVICE_ALLOCATIONS, .plus = HOST_WAITS,
           .advice = "With every array on the device, only queue the kernel and return. The stream "
                     "keeps it in order.");
    BUDGET("arrays that the caller's earlier work writes", MEMSET_BYTES, .per = 4.0 * c.n,
           .at_least = 2, .prerequisite = true,
           .advice = "Leave in_a_busy_stream as it is in the skeleton.");
}

const Exercise exercise = {
    .functions =
        {"int swiglu_forward(const float *a, const float *b, float *y, int n, void *stream)",
         "int swiglu_backward(const float *a, const float *b, const float *grad_y, float *grad_a, "
         "float *grad_b, int n, void *stream)",
         "int in_a_busy_stream(const float *a, const float *b, const float *grad_y, float *y, "
         "float *grad_a, float *grad_b, int n)"},
    .run = run,
    .cases =
        {{.n = 1, .variant = HOST, .note = "CPU tensors"},
         {.n = 31, .variant = DEVICE, .note = "tensors on the device"},
         {.n = 1, .variant = EMPTY, .note = "then called with n = 0"},
         {.n = 257, .variant = MIXED, .note = "b and grad_b on the host"},
         {.n = 257, .note = "in a busy stream"},
         {.n = 257,
          .variant = BUSY_AND_MIXED,
          .note = "in a busy stream, with b and grad_b on the host"},
         {.n = 258, .variant = BUSY_AND_PINNED, .note = "in a busy stream, with grad_b pinned"},
         {.n = 33, .variant = A_ALONE, .note = "only a on the host"},
         {.n = 34, .variant = GRAD_Y_ALONE, .note = "only grad_y on the host"},
         {.n = 35, .variant = Y_AND_GRAD_A, .note = "y and grad_a on the host"},
         {.n = 259, .variant = ALL_PINNED, .note = "pinned CPU tensors"},
         {.n = 260, .offset = 1, .variant = DEVICE, .note = "slices of tensors on the device"},
         {.n = 40, .variant = FAILURES, .note = "each allocation, copy and launch fails in turn"},
         {.n = 10007, .variant = HOST, .note = "CPU tensors"}},
    .range = {.most = {.n = 1 << 26},
              .cases = {{.n = 300007, .variant = HOST, .note = "CPU tensors"}}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 14, .note = "in a busy stream"},
};
