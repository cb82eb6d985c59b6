// Streaming, records, transposes and stencils.
#include "../cases.cuh"

__global__ void crossfade(const float *a, const float *b, float *out, int n) {
    for (int i = X; i < n; i += THREADS) {
        float share = i * (1.f / n);
        out[i] = (1 - share) * a[i] + share * b[i];
    }
}
static void crossfade_on(int blocks) {
    float *a = randoms(18 * M), *b = randoms(18 * M), *c = space(18 * M);
    TIME(crossfade<<<blocks, 384>>>(a, b, c, 18 * M));
}
CASE(crossfade, one_each) {
    crossfade_on(48 * K);
}
CASE(crossfade, on_28_blocks) {
    crossfade_on(28);
}

struct Account {
    float balance, rate, limit, fee, paid, owed;
};
__global__ void interest_in_records(Account *accounts) {
    accounts[X].balance *= 1 + accounts[X].rate / 128;
}
__global__ void interest_in_arrays(float *balances, const float *rates) {
    balances[X] *= 1 + rates[X] / 128;
}
CASE(interest, records) {
    float *a = randoms(6 * 12 * M);
    TIME(interest_in_records<<<48 * K, 256>>>((Account *)a));
}
CASE(interest, arrays) {
    float *a = randoms(12 * M), *b = randoms(12 * M);
    TIME(interest_in_arrays<<<48 * K, 256>>>(a, b));
}

__global__ void stereo_to_mono(const short2 *in, float *out) {
    short2 sample = in[X];
    out[X] = (sample.x + sample.y) * (1.f / 65536);
}
CASE(mono, from_shorts) {
    short *a = below<short>(60 * M, 30000);
    float *c = space(30 * M);
    TIME(stereo_to_mono<<<60 * K, 512>>>((short2 *)a, c));
}

__global__ void decimate(const float *in, float *out, int step) {
    out[X] = in[X * step];
}
CASE(decimate, by_six) {
    float *a = randoms(48 * M), *c = space(8 * M);
    TIME(decimate<<<32 * K, 256>>>(a, c, 6));
}

__global__ void quarter_turn(const double *in, double *out, int w, int h) {
    out[X * h + h - 1 - Y] = in[Y * w + X];
}
__global__ void quarter_turn_by_tiles(const double *in, double *out, int w, int h) {
    __shared__ double tile[32][33];
    int x = threadIdx.x, left = 32 * blockIdx.x, top = 32 * blockIdx.y;
    for (int y = threadIdx.y; y < 32; y += 8) tile[y][x] = in[(top + y) * w + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8) out[(left + y) * h + h - 1 - top - x] = tile[x][y];
}
CASE(quarter_turn, direct) {
    double *a = randoms<double>(4000 * 3200), *c = space<double>(4000 * 3200);
    TIME(quarter_turn<<<dim3(125, 400), dim3(32, 8)>>>(a, c, 4000, 3200));
}
CASE(quarter_turn, tiles) {
    double *a = randoms<double>(4000 * 3200), *c = space<double>(4000 * 3200);
    TIME(quarter_turn_by_tiles<<<dim3(125, 100), dim3(32, 8)>>>(a, c, 4000, 3200));
}

__global__ void nine_point(const double *u, double *next, int n) {
    int x = X, y = Y, i = y * n + x;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
    double sides = u[i - 1] + u[i + 1] + u[i - n] + u[i + n];
    double corners = u[i - n - 1] + u[i - n + 1] + u[i + n - 1] + u[i + n + 1];
    next[i] = 0.2 * sides + 0.05 * corners;
}
CASE(nine_point, doubles) {
    double *a = randoms<double>(3500 * 3500), *c = space<double>(3500 * 3500);
    TIME(nine_point<<<dim3(219, 219), dim3(16, 16)>>>(a, c, 3500));
}

__global__ void unsharp_mask(const float *in, float *out, int w, int h) {
    const float weights[5] = {1, 4, 6, 4, 1};
    int x = X, y = Y;
    float blurred = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) {
            int column = min(max(x + i - 2, 0), w - 1), row = min(max(y + j - 2, 0), h - 1);
            blurred += weights[j] * weights[i] * in[row * w + column];
        }
    out[y * w + x] = 2 * in[y * w + x] - blurred / 256;
}
CASE(unsharp_mask, clamped) {
    float *a = randoms(5120 * 2880), *c = space(5120 * 2880);
    TIME(unsharp_mask<<<dim3(160, 180), dim3(32, 16)>>>(a, c, 5120, 2880));
}

__global__ void pressure_step(float *p, const float *u, const float *v, const float *w, int n) {
    int x = X, y = Y, z = blockIdx.z, i = (z * n + y) * n + x;
    if (x && y && z) p[i] -= 0.1f * (u[i] - u[i - 1] + v[i] - v[i - n] + w[i] - w[i - n * n]);
}
CASE(acoustics, staggered_cube) {
    int cells = 224 * 224 * 224;
    float *p = randoms(cells), *u = randoms(cells), *v = randoms(cells), *w = randoms(cells);
    TIME(pressure_step<<<dim3(7, 56, 224), dim3(32, 4)>>>(p, u, v, w, 224));
}

__global__ void echo(const float *in, const float *taps, float *out, int count) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += taps[k] * in[X + k];
    out[X] = sum;
}
__global__ void echo_from_shared(const float *in, const float *taps, float *out) {
    __shared__ float window[256 + 96], weights[96];
    int t = threadIdx.x;
    window[t] = in[X];
    if (t < 96) window[256 + t] = in[X + 256], weights[t] = taps[t];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 96; k++) sum += weights[k] * window[t + k];
    out[X] = sum;
}
#define SOUND float *a = randoms(10 * M + 96), *taps = randoms(96), *c = space(10 * M)
CASE(echo, global) {
    SOUND;
    TIME(echo<<<40 * K, 256>>>(a, taps, c, 96));
}
CASE(echo, shared) {
    SOUND;
    TIME(echo_from_shared<<<40 * K, 256>>>(a, taps, c));
}

// The large buffer leaves room for only a few warps on each multiprocessor.
__global__ void frame_differences(const float *in, float *out, int length) {
    __shared__ float frame[10000];
    int first = blockIdx.x * length;
    for (int i = threadIdx.x; i < length; i += blockDim.x) frame[i] = in[first + i];
    __syncthreads();
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        out[first + i] = frame[i] - (i ? frame[i - 1] : 0);
}
CASE(frame_differences, few_warps) {
    float *a = randoms(20000000), *c = space(20000000);
    TIME(frame_differences<<<2000, 64>>>(a, c, 10000));
}

__global__ void count_close(const float *values, const float *targets, int *counts, int n) {
    float target = targets[blockIdx.x];
    int count = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) count += fabsf(values[i] - target) < 0.01f;
    counts[X] = count;
}
CASE(count_close, each_block_reads_5_mb) {
    float *a = randoms(5 * M / 4), *targets = randoms(500);
    int *c = space<int>(500 * 512);
    TIME(count_close<<<500, 512>>>(a, targets, c, 5 * M / 4));
}
