// Dependent loads, gathers, images, sparse products, atomics, and data that is read again.
#include "../cases.cuh"

__global__ void walk(const int *next, int *out, int steps) {
    int at = X * 61;
    for (int i = 0; i < steps; i++) at = next[at];
    out[X] = at;
}
static void walk_in(size_t count, int blocks, int threads, int steps) {
    int *next = FILL(int, count, (i * 1664525 + 1013904223) % count),
        *c = space<int>(blocks * threads);
    TIME(walk<<<blocks, threads>>>(next, c, steps));
}
CASE(walk_in_l1, one_thread) {
    walk_in(4 * K, 1, 1, 20000);
}
CASE(walk_in_l2, few_warps) {
    walk_in(2 * M, 20, 64, 1000);
}
CASE(walk_in_dram, many_warps) {
    walk_in(32 * M, 1024, 256, 32);
}

__global__ void descend(const float *limits, const int *features, const float *in, int *out) {
    int node = 1;
    for (int level = 0; level < 12; level++)
        node = 2 * node + (in[X * 16 + features[node]] > limits[node]);
    out[X] = node;
}
CASE(decision_tree, of_depth_12) {
    float *l = randoms(4 * K), *a = randoms(32 * M);
    int *f = below(4 * K, 16), *c = space<int>(2 * M);
    TIME(descend<<<8 * K, 256>>>(l, f, a, c));
}

__global__ void checksum(const unsigned *in, const unsigned *table, unsigned *out, int each) {
    unsigned sum = ~0u;
    for (int i = 0; i < each; i++) {
        sum ^= in[i * THREADS + X];
        for (int k = 0; k < 4; k++) sum = table[sum & 255] ^ sum >> 8;
    }
    out[X] = sum;
}
__constant__ unsigned constant_table[256];
__global__ void checksum_constant(const unsigned *in, unsigned *out, int each) {
    unsigned sum = ~0u;
    for (int i = 0; i < each; i++) {
        sum ^= in[i * THREADS + X];
        for (int k = 0; k < 4; k++) sum = constant_table[sum & 255] ^ sum >> 8;
    }
    out[X] = sum;
}
#define MESSAGES                                                                                   \
    unsigned *a = below<unsigned>(16 * M, ~0u), *t = below<unsigned>(256, ~0u),                    \
             *c = space<unsigned>(M)
CASE(checksum, global_table) {
    MESSAGES;
    TIME(checksum<<<4 * K, 256>>>(a, t, c, 16));
}
CASE(checksum, constant_table) {
    MESSAGES;
    unsigned table[256];
    cudaMemcpy(table, t, sizeof table, cudaMemcpyDefault);
    cudaMemcpyToSymbol(constant_table, table, sizeof table);
    TIME(checksum_constant<<<4 * K, 256>>>(a, c, 16));
}

template <class T> __global__ void pick(const T *table, const int *where, T *out) {
    out[X] = table[where[X]];
}
template <class T> static void pick_from(size_t bytes, int count) {
    T *table = (T *)randoms(bytes / 4), *c = space<T>(count);
    int *where = FILL(int, count, draw() % (bytes / sizeof(T)));
    TIME(pick<<<count / 256, 256>>>(table, where, c));
}
CASE(pick_doubles, from_512_kb) {
    pick_from<double>(512 * K, 8 * M);
}
CASE(pick_doubles, from_48_mb) {
    pick_from<double>(48 * M, 8 * M);
}
CASE(pick_vectors, from_200_mb) {
    pick_from<float4>(200 * M, 4 * M);
}

__global__ void box(const uchar4 *in, uchar4 *out, int w, int h) {
    int x = X, y = Y, r = 0, g = 0, b = 0;
    for (int j = -3; j <= 3; j++)
        for (int i = -3; i <= 3; i++) {
            uchar4 p = in[min(max(y + j, 0), h - 1) * w + min(max(x + i, 0), w - 1)];
            r += p.x, g += p.y, b += p.z;
        }
    out[y * w + x] = make_uchar4(r / 49, g / 49, b / 49, 255);
}
CASE(box, seven_by_seven) {
    uchar4 *a = (uchar4 *)below(3840 * 2160, ~0u), *c = space<uchar4>(3840 * 2160);
    TIME(box<<<dim3(240, 135), dim3(16, 16)>>>(a, c, 3840, 2160));
}

__global__ void smooth(const float *in, float *out, int n, int apart) {
    int i = (Y + 8) * n + X;
    float sum = 0;
    for (int k = -8; k <= 8; k++) sum += in[i + k * apart] * (9 - abs(k));
    out[i] = sum;
}
#define PLANES float *a = randoms(4016 * 4096), *c = space(4016 * 4096)
CASE(separable, along_rows) {
    PLANES;
    TIME(smooth<<<dim3(16, 4000), 256>>>(a, c, 4096, 1));
}
CASE(separable, along_columns) {
    PLANES;
    TIME(smooth<<<dim3(16, 4000), 256>>>(a, c, 4096, 4096));
}

__global__ void life(const char *in, char *out, int n) {
    int x = X, y = Y, around = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++) around += in[(y + j + n) % n * n + (x + i + n) % n];
    out[y * n + x] = around == 3 || (around == 4 && in[y * n + x]);
}
CASE(life, wrapped) {
    char *a = below<char>(36 * M, 2), *c = space<char>(36 * M);
    TIME(life<<<dim3(192, 384), dim3(32, 16)>>>(a, c, 6144));
}

__global__ void turn(const float *in, float *out, int n) {
    float x = X - n / 2.f, y = Y - n / 2.f;
    float u = 0.6f * x - 0.35f * y + n / 2, v = 0.35f * x + 0.6f * y + n / 2;
    int i = (int)v * n + (int)u;
    float p = u - floorf(u), q = v - floorf(v);
    out[Y * n + X] =
        (in[i] * (1 - p) + in[i + 1] * p) * (1 - q) + (in[i + n] * (1 - p) + in[i + n + 1] * p) * q;
}
CASE(turn, bilinear) {
    float *a = randoms(25 * M), *c = space(25 * M);
    TIME(turn<<<dim3(320, 320), dim3(16, 16)>>>(a, c, 5120));
}

__global__ void red_black(double *u, int n) {
    int y = Y + 1, x = 2 * X + 1 + y % 2, i = y * n + x;
    if (x < n - 1 && y < n - 1) u[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
}
CASE(relax, red_black) {
    double *u = randoms<double>(16 * M);
    TIME(red_black<<<dim3(64, 512), dim3(32, 8)>>>(u, 4096));
}

__global__ void swap_axes(const float *in, float *out, int channels, int pixels) {
    out[X] = in[X / (channels * pixels) * channels * pixels + X % channels * pixels +
                X / channels % pixels];
}
CASE(channels_last, gathered) {
    float *a = randoms(96 * 64 * 3136), *c = space(96 * 64 * 3136);
    TIME(swap_axes<<<96 * 64 * 3136 / 256, 256>>>(a, c, 64, 3136));
}

template <int LANES>
__global__ void rows_times(const int *starts, const int *columns, const double *values,
                           const double *x, double *y) {
    int row = X / LANES;
    double sum = 0;
    for (int e = starts[row] + X % LANES; e < starts[row + 1]; e += LANES)
        sum += values[e] * x[columns[e]];
    for (int d = LANES / 2; d; d /= 2) sum += __shfl_down_sync(FULL, sum, d);
    if (X % LANES == 0) y[row] = sum;
}
__global__ void entries_times(const int *rows, const int *columns, const double *values,
                              const double *x, double *y) {
    atomicAdd(&y[rows[X]], values[X] * x[columns[X]]);
}
#define SPARSE                                                                                     \
    int *s = FILL(int, 256 * K + 1, 40 * i - (i % 4 ? draw() % 30 : 0)),                           \
        *j = below(10 * M, 256 * K);                                                               \
    double *v = randoms<double>(10 * M), *x = randoms<double>(256 * K), *y = zeros<double>(256 * K)
CASE(rows_of_40, by_thread) {
    SPARSE;
    TIME(rows_times<1><<<K, 256>>>(s, j, v, x, y));
}
CASE(rows_of_40, by_8_lanes) {
    SPARSE;
    TIME(rows_times<8><<<8 * K, 256>>>(s, j, v, x, y));
}
CASE(rows_of_40, by_entry) {
    SPARSE;
    int *r = FILL(int, 10 * M, i / 40);
    TIME(entries_times<<<40 * K, 256>>>(r, j, v, x, y));
}

__global__ void score(const float *queries, const float *keys, float *out, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += keys[i] * queries[blockIdx.x];
    out[X] = sum;
}
CASE(reread, of_2_mb) {
    float *q = randoms(528), *k = randoms(M / 2), *c = space(528 * 512);
    TIME(score<<<528, 512>>>(q, k, c, M / 2));
}
__global__ void sweeps(float *v, int n, int rounds) {
    for (int r = 0; r < rounds; r++)
        for (int i = X; i < n; i += THREADS) v[i] = v[i] * 0.5f + 1;
}
CASE(sweeps_of_12_mb, ten) {
    float *v = randoms(3 * M);
    TIME(sweeps<<<1024, 256>>>(v, 3 * M, 10));
}
CASE(sweeps_of_96_mb, four) {
    float *v = randoms(24 * M);
    TIME(sweeps<<<1024, 256>>>(v, 24 * M, 4));
}

__global__ void largest_by_atomics(const int *in, int *best) {
    atomicMax(best + X % 4 * 64, in[X]);
}
__global__ void largest_by_blocks(const int *in, int *best, int n) {
    __shared__ int of_warp[32];
    int v = 0;
    for (int i = X; i < n; i += THREADS) v = max(v, in[i]);
    for (int d = 16; d; d /= 2) v = max(v, __shfl_xor_sync(FULL, v, d));
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x < blockDim.x / 32) atomicMax(best, of_warp[threadIdx.x]);
}
#define INTEGERS int *a = below(20 * M, 1 << 30), *c = zeros<int>(256)
CASE(largest, atomics) {
    INTEGERS;
    TIME(largest_by_atomics<<<80 * K, 256>>>(a, c));
}
CASE(largest, grid_of_12) {
    INTEGERS;
    TIME(largest_by_blocks<<<12, 1024>>>(a, c, 20 * M));
}
CASE(largest, grid_of_600) {
    INTEGERS;
    TIME(largest_by_blocks<<<600, 512>>>(a, c, 20 * M));
}

__global__ void count_letters(const unsigned char *text, unsigned *counts, int n) {
    for (int i = X; i < n; i += THREADS) atomicAdd(&counts[text[i] / 4], 1);
}
__global__ void count_letters_privately(const unsigned char *text, unsigned *counts, int n) {
    __shared__ unsigned own[7];
    if (threadIdx.x < 7) own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = X; i < n; i += THREADS) atomicAdd(&own[text[i] / 4], 1);
    __syncthreads();
    if (threadIdx.x < 7) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
#define TEXT                                                                                       \
    auto *a = below<unsigned char>(32 * M, 26);                                                    \
    unsigned *c = zeros<unsigned>(7)
CASE(letters, global) {
    TEXT;
    TIME(count_letters<<<2 * K, 256>>>(a, c, 32 * M));
}
CASE(letters, shared) {
    TEXT;
    TIME(count_letters_privately<<<2 * K, 256>>>(a, c, 32 * M));
}

__global__ void adam(float *w, float *m, float *v, const float *g) {
    float mean = m[X] = 0.9f * m[X] + 0.1f * g[X],
          square = v[X] = 0.99f * v[X] + 0.01f * g[X] * g[X];
    w[X] -= 0.001f * mean / (sqrtf(square) + 1e-8f);
}
CASE(adam, step) {
    float *w = randoms(12 * M), *m = randoms(12 * M), *v = randoms(12 * M), *g = randoms(12 * M);
    TIME(adam<<<12 * K, 1024>>>(w, m, v, g));
}

__global__ void running_sums(const float *in, float *out, int n, int along, int across) {
    float sum = 0;
    for (int k = 0; k < n; k++) out[X * across + k * along] = sum += in[X * across + k * along];
}
CASE(running_sums, of_rows) {
    float *a = randoms(9 * M), *c = space(9 * M);
    TIME(running_sums<<<24, 128>>>(a, c, 3072, 1, 3072));
}
CASE(running_sums, of_columns) {
    float *a = randoms(9 * M), *c = space(9 * M);
    TIME(running_sums<<<24, 128>>>(a, c, 3072, 3072, 1));
}

__global__ void set_field(float *records, int size) {
    records[X * size] = 1;
}
CASE(one_field, of_32_bytes) {
    float *c = zeros(32 * M);
    TIME(set_field<<<16 * K, 256>>>(c, 8));
}
