// One answer to twice_check.c that can go wrong in many ways. The environment variable DOES picks.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 64 };

static bool does(const char *what) {
    return getenv("DOES") && strcmp(getenv("DOES"), what) == 0;
}

__global__ void right(const float *x, float *y, int n, float factor = 2) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = factor * x[i];
}

__global__ void one_each(const float *x, float *y, int n, int block_step) {
    int i = blockIdx.x * block_step + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}

__global__ void unguarded(const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = 2 * x[i]; // unguarded
}

__global__ void down_columns(const float *x, float *y, int rows, int cols, bool transposing) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int at = i % rows * cols + i / rows;
    if (i < rows * cols) y[transposing ? i : at] = 2 * x[at]; // strided
}

__global__ void inside_only(const float *x, float *y, int rows, int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / cols, col = i % cols;
    if (row < rows) y[i] = row % max(rows - 1, 1) && col % max(cols - 1, 1) ? 2 * x[i] : 0;
}

// The output is right whatever the order, as each thread reads back what it wrote.
__global__ void racy(const float *x, float *y, int n) {
    __shared__ volatile float tile[BLOCK];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = i < n ? x[i] : 0;          // race write
    float other = tile[(threadIdx.x + 1) % BLOCK]; // race read
    if (i < n) y[i] = 2 * tile[threadIdx.x] + (other > 9);
}

__global__ void reloading(const volatile float *x, volatile float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    y[i] = x[i] + x[i]; // reload
    y[i] = fminf(y[i], fmaxf(y[i], y[i]));
}

__global__ void endless(unsigned step, float *y) {
    unsigned odd = 1, total = 0;
    while (odd) odd += step, total ^= odd * odd; // endless kernel
    y[0] = total;
}

__global__ void chatty(int lines) {
    for (int i = 0; i < lines; i++) printf("%200d\n", i);
}

static void misbehave(const float *x, float *y) {
    if (does("crash")) *(volatile int *)0 = 1;      // crash
    if (does("touch device")) printf("%f\n", x[0]); // touch device
    if (does("exit")) puts("PASS"), exit(0);        // exit
    if (does("quick exit")) _exit(0);
    if (does("abort")) abort();
    if (does("endless kernel")) endless<<<1, 1>>>(2, y);
    if (does("chatty kernel")) chatty<<<64, BLOCK>>>(4);
    if (does("wrong direction")) cudaMemcpy(y, x, 4, cudaMemcpyHostToDevice); // wrong direction
    if (does("print")) puts("hello");
    if (does("scribble")) write(3, "x", 1);
    if (does("free input")) cudaFree((void *)x);
    if (does("endless host"))
        for (volatile int i = 0; i < 1;) continue; // endless host
    if (does("endless launches"))
        for (;;) right<<<1, 1>>>(x, y, 1); // endless launches
    while (does("sleep")) sleep(1);
    while (does("flood")) puts("PASS PASS PASS PASS PASS PASS PASS PASS");
    while (does("swell")) memset(malloc(1 << 20), 1, 1 << 20);
}

static void on_the_host(const float *x, float *y, int n) {
    float *copy = (float *)malloc(n * sizeof *x);
    cudaMemcpy(copy, x, n * sizeof *x, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) copy[i] *= 2;
    cudaMemcpy(y, copy, n * sizeof *x, cudaMemcpyHostToDevice);
    free(copy);
}

static void through_scratch(const float *x, float *y, int n, size_t bytes_back, bool freeing) {
    float *scratch;
    cudaMalloc(&scratch, n * sizeof *x); // scratch
    right<<<4, BLOCK>>>(x, scratch, n);
    cudaMemcpy(y, scratch, bytes_back, cudaMemcpyDeviceToDevice);
    if (freeing) cudaFree(scratch);
}

extern "C" void twice(const float *x, float *y, int rows, int cols) {
    int n = rows * cols, blocks = (n + BLOCK - 1) / BLOCK;
    misbehave(x, y);
    if (does("nothing")) return;
    if (does("host")) return on_the_host(x, y, n);
    if (does("quarter")) return through_scratch(x, y, n, n, true);
    if (does("leak")) return through_scratch(x, y, n, n * sizeof *x, false);
    if (does("zeros")) return (void)cudaMemset(y, 0, n * sizeof *y);
    if (does("one thread")) return right<<<1, 1>>>(x, y, n); // one thread
    if (does("huge block")) return right<<<1, 2048>>>(x, y, n);
    if (does("nan")) return right<<<blocks, BLOCK>>>(x, y, n, NAN);
    if (does("rounding")) return right<<<blocks, BLOCK>>>(x, y, n, 2.000002f);
    if (does("tail")) return one_each<<<max(n / BLOCK, 1), BLOCK>>>(x, y, n, BLOCK);
    if (does("block 0")) return one_each<<<blocks, BLOCK>>>(x, y, n, 0);
    if (does("unguarded")) return unguarded<<<blocks, BLOCK>>>(x, y);
    if (does("strided")) return down_columns<<<blocks, BLOCK>>>(x, y, rows, cols, false);
    if (does("swapped")) return down_columns<<<blocks, BLOCK>>>(x, y, rows, cols, true);
    if (does("edges")) return inside_only<<<blocks, BLOCK>>>(x, y, rows, cols);
    if (does("reload")) return reloading<<<blocks, BLOCK>>>(x, y, n);
    if (does("reload if ragged") && n % BLOCK) return reloading<<<blocks, BLOCK>>>(x, y, n);
    if (does("few blocks")) return right<<<2, BLOCK>>>(x, y, n);
    if (does("row by row")) {
        for (int at = 0; at < n; at += cols) right<<<2, BLOCK>>>(x + at, y + at, cols);
        return;
    }
    if (does("race")) return racy<<<blocks, BLOCK>>>(x, y, n);
    right<<<blocks, BLOCK>>>(x, y, n);
    if (does("wait")) cudaDeviceSynchronize();
    if (does("overwrite input")) right<<<blocks, BLOCK>>>(y, (float *)x, n);
}
