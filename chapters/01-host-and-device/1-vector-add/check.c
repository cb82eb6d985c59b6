// 01.1 Vector add. The last case needs more than 1,024 blocks of 256, so that a launch with its
// two numbers swapped is refused.
#include "check.h"

static void add_on_cpu(const float *a, const float *b, float *c, int n) {
    for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
}

static void run(Case shape) {
    int n = shape.n;
    work(12.0 * n, n);
    float *a = INPUT(float, "a", .count = n);
    float *b = INPUT(float, "b", .count = n);
    float *c = OUTPUT(float, "c", .count = n);
    float *want = expected(c);
    REFERENCE(add_on_cpu(a, b, want, n));
    CALL("vector_add", a, b, c, n);
    FOR_EACH_PROBED(i, c) want[i] = a[i] + b[i];
    COMPARE(c); // One addition rounds the same way on every machine.
}

const Exercise exercise = {
    .functions = {"void vector_add(const float *a, const float *b, float *c, int n)"},
    .run = run,
    .range = {.most = {.n = 1 << 26}},
    .cases = {{.n = 1}, {.n = 31}, {.n = 256}, {.n = 257}, {.n = 1000}, {.n = 1025}, {.n = 300007}},
    .technique_case = {.n = 1 << 18},
    .timed_cases = {{.n = 1 << 26}, {.n = 1 << 24}},
    .speedup = 7,
    .cpu_ms = 68,
};
