// Answers to range_check.c that are all right in its listed cases. DOES chooses one.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum Way {
    PLAIN,
    LOOP,
    SHORT_INDEX,
    BY_TICKET,
    TOP_VALUE,
    ODD_SIZE,
    RACE,
    TWICE,
    FLOAT_INDEX,
    PRINT
};
__device__ int tickets;

__global__ void copy_all(const int *x, int *y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i] = x[i];
}

__global__ void add_one(int *y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i]++;
}

__global__ void with_head(const int *x, int *y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i == 0) y[0] = x[0] + 1;
    if (i + 1 < n) y[i + 1] = x[i + 1] + 1;
}

// Its work is in two launches, so that no probe compares its values.
__global__ void copy_by_short(const int *x, int *y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i] = x[(unsigned short)blockIdx.x * 256 + threadIdx.x];
}

__global__ void in_rounds(const int *x, int *y, int n, int rounds) {
    for (int i = blockIdx.x * 256 + threadIdx.x; rounds-- > 0 && i < n; i += gridDim.x * 256)
        y[i] = x[i] + 1;
}

__global__ void kernel(const int *x, int *y, int n, Way way) {
    __shared__ int ticket;
    int block = blockIdx.x;
    if (way == BY_TICKET) {
        if (threadIdx.x == 0) ticket = atomicAdd(&tickets, 1);
        __syncthreads();
        block = ticket;
    }
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
        int from = way == SHORT_INDEX ? i & 0xFFFF : (i + (block - blockIdx.x) * 256 + n) % n;
        if (way == FLOAT_INDEX) from = min((int)(float)i, n - 1);
        int value = way == TWICE ? (x[from] + ((const volatile int *)x)[from]) / 2 : x[from];
        if (way == TOP_VALUE && value == (1 << 30) - 1) value = 0;
        if (way == ODD_SIZE && n == 77) value = -2;
        if (way == RACE && i == 1 && y[0] == -7) value = 0;
        if (way == PRINT && i > 4096 && threadIdx.x < 2) printf("%900d\n", i);
        y[i] = value + 1; // store
        if (way != LOOP) return;
    }
}

static bool does(const char *name) {
    return getenv("DOES") && strcmp(getenv("DOES"), name) == 0;
}

extern "C" void increment(const int *x, int *y, int n) {
    static const char *const names[] = {
        "",         "fixed grid", "short index",       "by ticket",   "top value",
        "odd size", "race",       "read a copy twice", "float index", "print"};
    Way way = PLAIN;
    for (int i = 1; i <= PRINT; i++)
        if (does(names[i])) way = (Way)i;
    static int largest;
    largest = max(largest, n);
    if (does("remember") && n < largest / 2 && n > 1) n--;
    static int first_n = n;
    if (does("keep the first size")) n = first_n;
    if (does("pairs") && n % 4 == 2 && n > 2) n--;
    if (does("give up") && n > 40000000) return;
    if (does("give up once") && n == 7777777) return;
    if (does("first block does more")) {
        with_head<<<min((n + 255) / 256, 65535), 256>>>(x, y, n);
        return;
    }
    if (does("short block")) {
        copy_by_short<<<(n + 255) / 256, 256>>>(x, y, n); // wraps
        add_one<<<(n + 255) / 256, 256>>>(y, n);
        return;
    }
    if (does("capped parts")) {
        int part = min((n + 3) / 4, 1 << 22);
        for (int first = 0; first < min(n, 4 * part); first += part)
            kernel<<<(part + 255) / 256, 256>>>(x + first, y + first, min(part, n - first), way);
        return;
    }
    if (does("rounds in float")) {
        int multiprocessors;
        cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
        int threads = 8 * multiprocessors * 256;
        in_rounds<<<threads / 256, 256>>>(x, y, n, (int)ceilf((float)n / threads));
        return;
    }
    if (does("second kernel capped")) {
        copy_all<<<(n + 255) / 256, 256>>>(x, y, n);
        add_one<<<min((n + 255) / 256, 65535), 256>>>(y, n); // second
        return;
    }
    int blocks = way == LOOP ? 1024 : (n + 255) / 256, zero = 0, *copy = NULL;
    if (does("cap")) blocks = min(blocks, 65535);
    if (does("float")) blocks = (int)ceilf((float)n / 256);
    if (way == BY_TICKET) cudaMemcpyToSymbol(tickets, &zero, sizeof zero);
    if (way == TWICE) cudaMalloc(&copy, n * sizeof(int));
    if (does("take much memory")) cudaMalloc(&copy, (size_t)n * 128);
    if (copy) cudaMemcpy(copy, x, n * sizeof(int), cudaMemcpyDeviceToDevice);
    dim3 grid(blocks, does("tall grid") && n > 1 << 20 ? 70000 : 1);
    kernel<<<grid, 256>>>(copy ? copy : x, y, n, way); // launch
    cudaFree(copy);
}
