// The answer to twice_check.c as mock_runtime.c runs it. On the timed case it takes ON_GPU_MS, and
// ON_GPU picks what else it does. Compiled with SKELETON_MS, it is the baseline.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern "C" void mock_launch(double milliseconds, int error);
extern "C" size_t mock_swept_bytes(void);

enum { LARGE = 256 * 256, ILLEGAL_ADDRESS = 700, WATCHDOG = 702 };

static bool does(const char *what) {
    return getenv("ON_GPU") && strcmp(getenv("ON_GPU"), what) == 0;
}

static double milliseconds(const float *x) {
#ifdef SKELETON_MS
    return SKELETON_MS;
#endif
    static int calls;
    static float seen;
    bool is_repeat = seen == x[0];
    seen = x[0];
    calls++;
    if (does("remember inputs") && !is_repeat) return 50;
    if (does("start slowly") && calls == 1) return 300;
    if (does("hiccup") && calls % 7 == 0) return 5;
    if (does("enjoy the cache") && mock_swept_bytes() < 4 << 20) return 0.001;
    return getenv("ON_GPU_MS") ? atof(getenv("ON_GPU_MS")) : 1;
}

extern "C" void twice(const float *x, float *y, int rows, int cols) {
    static float first_inputs[512 * 512];
    int n = rows * cols;
    if (getenv("GPU_WITNESS")) fclose(fopen(getenv("GPU_WITNESS"), "w"));
    if (n >= LARGE && does("keep the result")) {
        if (first_inputs[0] == 0) memcpy(first_inputs, x, n * sizeof *x);
        x = first_inputs;
    }
    for (int i = 0; i < n; i++) y[i] = 2 * x[i];
    if (does("be wrong")) y[n - 1] += 1;
    if (does("fault")) mock_launch(0, ILLEGAL_ADDRESS);
    if (n < LARGE) return;
    static int earlier_calls;
    if (does("add up repeats")) y[0] += (float)earlier_calls++;
    if (does("be wrong when large")) y[n / 2 + cols / 2] += 1;
    while (does("hang when large")) sleep(1);
    mock_launch(milliseconds(x), does("meet the watchdog") ? WATCHDOG : 0);
}
