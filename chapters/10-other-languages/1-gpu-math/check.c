// 10.1 A library. Each case is something that a caller may do, or that may happen to it.
// Nothing can be made to fail on a GPU, so there those cases make only their healthy calls.
#include <string.h>

#include "check.h"

enum { GPU_OK, GPU_BAD_ARGUMENT, GPU_NO_DEVICE, GPU_OUT_OF_MEMORY, GPU_FAILED };
enum { HEALTHY, NO_GPU, ALLOCATIONS, OTHER_STEPS, NAMES, BAD_ARGUMENTS, FRACTIONS };
enum { NAME_BYTES = 256, SHORT_NAME_BYTES = 4 };

static float *a, *b, *c;

static void expect(int status, Returned got, const char *call) {
    static const char *const names[] = {"GPU_OK", "GPU_BAD_ARGUMENT", "GPU_NO_DEVICE",
                                        "GPU_OUT_OF_MEMORY", "GPU_FAILED"};
    require(got.integer == status, "%s should return %s (%d), but returned %d.", call,
            names[status], status, (int)got.integer);
}

static Returned matmul(Case shape) {
    return CALL("gpu_matmul", a, b, c, shape.rows, shape.inner, shape.cols);
}

static void fail_each(Injection what, int status, const char *call, Case shape) {
    for (int nth = 1; inject(what, nth); nth++) {
        Returned got = matmul(shape);
        require(injection_happened() || nth > 1,
                "gpu_matmul did not allocate, copy and launch. The device must do the work.");
        if (!injection_happened()) return;
        expect(status, got, call);
        expect(GPU_OK, matmul(shape), "After a call that failed, gpu_matmul");
    }
}

static void without_a_gpu(int *devices, char *name, Case shape) {
    if (!inject(NO_DEVICE, 0)) return;
    expect(GPU_OK, CALL("gpu_device_count", devices), "With no GPU, gpu_device_count");
    require(*devices == 0, "With no GPU, *count should be 0, but it is %d.", *devices);
    for (int device = -1; device <= 1; device++) {
        inject(NO_DEVICE, 0);
        expect(GPU_NO_DEVICE, CALL("gpu_device_name", device, name, NAME_BYTES),
               "With no GPU, whatever the device's number, gpu_device_name");
    }
    inject(NO_DEVICE, 0);
    expect(GPU_NO_DEVICE, matmul(shape), "With no GPU, gpu_matmul");
}

static void ask_for_names(char *name) {
    expect(GPU_OK, CALL("gpu_device_name", 0, name, NAME_BYTES), "gpu_device_name");
    require(name[0] && memchr(name, 0, NAME_BYTES), "gpu_device_name wrote no name.");
    char *part = IN_OUT(char, "name", .count = NAME_BYTES, .place = ON_HOST);
    memset(part, '#', NAME_BYTES);
    expect(GPU_OK, CALL("gpu_device_name", 0, part, SHORT_NAME_BYTES),
           "With a capacity of 4, gpu_device_name");
    require(part[SHORT_NAME_BYTES] == '#',
            "With a capacity of 4, gpu_device_name wrote past name[3], into its caller's memory.");
    require(part[SHORT_NAME_BYTES - 1] == 0 && memcmp(part, name, SHORT_NAME_BYTES - 1) == 0,
            "With a capacity of 4, name should hold \"%.3s\", and must end with a 0 in name[3].",
            name);

    int length = (int)strlen(name);
    const int capacities[] = {1, length, length + 1};
    for (int i = 0; i < 3 && length + 1 < NAME_BYTES; i++) {
        int capacity = capacities[i];
        memset(part, '#', NAME_BYTES);
        expect(GPU_OK, CALL("gpu_device_name", 0, part, capacity), "gpu_device_name");
        require(part[capacity] == '#' && part[capacity - 1] == 0 &&
                    memcmp(part, name, capacity - 1) == 0,
                "With a capacity of %d, name should hold \"%.*s\" and a 0, and nothing after it.",
                capacity, capacity - 1, name);
    }
}

static void pass_bad_arguments(int devices, char *name) {
    const int bad = GPU_BAD_ARGUMENT;
    expect(bad, CALL("gpu_device_count", NULL), "gpu_device_count(NULL)");
    expect(bad, CALL("gpu_device_name", 0, NULL, 8), "gpu_device_name(0, NULL, 8)");
    expect(bad, CALL("gpu_device_name", 0, name, 0), "gpu_device_name(0, name, 0)");
    expect(bad, CALL("gpu_device_name", 0, name, -1), "gpu_device_name(0, name, -1)");
    expect(bad, CALL("gpu_device_name", -1, name, 8), "gpu_device_name(-1, name, 8)");
    expect(bad, CALL("gpu_device_name", devices, name, 8), "gpu_device_name(count, name, 8)");
    expect(bad, CALL("gpu_matmul", NULL, b, c, 1, 1, 1), "gpu_matmul(NULL, b, c, 1, 1, 1)");
    expect(bad, CALL("gpu_matmul", a, NULL, c, 1, 1, 1), "gpu_matmul(a, NULL, c, 1, 1, 1)");
    expect(bad, CALL("gpu_matmul", a, b, NULL, 1, 1, 1), "gpu_matmul(a, b, NULL, 1, 1, 1)");
    expect(bad, CALL("gpu_matmul", a, b, c, 0, 1, 1), "gpu_matmul(a, b, c, 0, 1, 1)");
    expect(bad, CALL("gpu_matmul", a, b, c, 1, 0, 1), "gpu_matmul(a, b, c, 1, 0, 1)");
    expect(bad, CALL("gpu_matmul", a, b, c, 1, 1, -1), "gpu_matmul(a, b, c, 1, 1, -1)");
    expect(bad, CALL("gpu_matmul", a, b, c, 1, 1, 0), "gpu_matmul(a, b, c, 1, 1, 0)");
    expect(bad, CALL("gpu_matmul", a, b, c, -1, 1, 1), "gpu_matmul(a, b, c, -1, 1, 1)");
    expect(bad, CALL("gpu_matmul", a, b, c, 1, -1, 1), "gpu_matmul(a, b, c, 1, -1, 1)");
    expect(bad, CALL("gpu_matmul", a, b, c, -1, -1, -1), "gpu_matmul(a, b, c, -1, -1, -1)");
}

static void multiply_on_cpu(float *product, Case shape) {
    for (int i = 0; i < shape.rows * shape.cols; i++) {
        product[i] = 0;
        for (int k = 0; k < shape.inner; k++)
            product[i] += a[i / shape.cols * shape.inner + k] * b[k * shape.cols + i % shape.cols];
    }
}

static void check_arithmetic(Case shape) {
    for (int i = 0; shape.variant == FRACTIONS && i < shape.rows * shape.inner; i++) a[i] /= 8;
    for (int i = 0; shape.variant == FRACTIONS && i < shape.inner * shape.cols; i++) b[i] /= 4;
    float *want = expected(c);
    REFERENCE(multiply_on_cpu(want, shape));
    expect(GPU_OK, matmul(shape), "When nothing fails, gpu_matmul");
    COMPARE(c);
    if (in_probe()) return; // gpu_add was finished already

    int n = shape.rows * shape.inner;
    float *addend = INPUT(float, "b", .count = n, .place = ON_HOST);
    float *sum = OUTPUT(float, "c", .count = n, .place = ON_HOST);
    want = expected(sum);
    for (int i = 0; i < n; i++) want[i] = a[i] + addend[i];
    expect(GPU_OK, CALL("gpu_add", a, addend, sum, n), "When nothing fails, gpu_add");
    COMPARE(sum);
}

static float *operand(const char *name, int rows, int cols) {
    return INPUT(float, name, .rows = rows, .cols = cols, .place = ON_HOST, .whole = true,
                 .low = -4, .high = 5);
}

static void run(Case shape) {
    a = operand("a", shape.rows, shape.inner);
    b = operand("b", shape.inner, shape.cols);
    c = OUTPUT(float, "c", .rows = shape.rows, .cols = shape.cols, .place = ON_HOST);
    int *devices = OUTPUT(int, "count", .count = 1, .place = ON_HOST);
    char *name = OUTPUT(char, "name", .count = NAME_BYTES, .place = ON_HOST);

    if (shape.variant == NO_GPU) without_a_gpu(devices, name, shape);
    expect(GPU_OK, CALL("gpu_device_count", devices), "gpu_device_count");
    require(on_simulator() ? *devices == 1 : *devices >= 1,
            "gpu_device_count set *count to %d, which is not the number of devices.", *devices);
    if (shape.variant == NAMES) ask_for_names(name);
    if (shape.variant == BAD_ARGUMENTS) pass_bad_arguments(*devices, name);
    if (shape.variant == ALLOCATIONS)
        fail_each(FAIL_ALLOCATION, GPU_OUT_OF_MEMORY, "When an allocation fails, gpu_matmul",
                  shape);
    if (shape.variant == OTHER_STEPS) {
        fail_each(FAIL_COPY, GPU_FAILED, "When a copy fails, gpu_matmul", shape);
        fail_each(FAIL_LAUNCH, GPU_FAILED, "When its launch is refused, gpu_matmul", shape);
    }
    check_arithmetic(shape);
}

#define SMALL .rows = 3, .inner = 5, .cols = 7

const Exercise exercise = {
    .functions = {"int gpu_matmul(const float *a, const float *b, float *c, int rows, int inner, "
                  "int cols)",
                  "int gpu_add(const float *a, const float *b, float *c, int n)",
                  "int gpu_device_count(int *count)",
                  "int gpu_device_name(int device, char *name, int capacity)"},
    .run = run,
    .range = {.most = {.rows = 1 << 30, .inner = 1 << 30, .cols = 1 << 30},
              .products = {{BY_ROWS | BY_INNER, 1 << 30},
                           {BY_INNER | BY_COLS, 1 << 30},
                           {BY_ROWS | BY_COLS, 1 << 30}}},
    .cases = {{.rows = 1, .inner = 1, .cols = 1},
              {SMALL, .variant = ALLOCATIONS, .note = "each allocation fails in turn"},
              {SMALL, .variant = OTHER_STEPS, .note = "each copy and the launch fail in turn"},
              {SMALL, .variant = NO_GPU, .note = "the machine has no GPU"},
              {SMALL, .variant = NAMES, .note = "the name does not fit"},
              {SMALL, .variant = BAD_ARGUMENTS, .note = "null pointers and bad numbers"},
              {SMALL, .variant = FRACTIONS, .note = "fractions"},
              {.rows = 129, .inner = 9, .cols = 83}},
    .technique_case = {.rows = 64, .inner = 32, .cols = 64},
    .may_download = true,
};
