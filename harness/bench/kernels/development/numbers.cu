// Arithmetic, products, reductions and small grids.
#include "../cases.cuh"

#include <mma.h>
using namespace nvcuda;

#define FLOATS(n) float *a = randoms(n), *c = space(n)

__global__ void digit_sums(const int *in, int *out, int base) {
    int sum = 0;
    for (int v = in[X]; v; v /= base) sum += v % base;
    out[X] = sum;
}
__global__ void decimal_digit_sums(const int *in, int *out) {
    int sum = 0;
    for (int v = in[X]; v; v /= 10) sum += v % 10;
    out[X] = sum;
}
#define NUMBERS int *a = below(16 * M, 2000000000), *c = space<int>(16 * M)
CASE(digits, any_base) {
    NUMBERS;
    TIME(digit_sums<<<64 * K, 256>>>(a, c, 10));
}
CASE(digits, constant_base) {
    NUMBERS;
    TIME(decimal_digit_sums<<<64 * K, 256>>>(a, c));
}

__global__ void lehmer(long long *state, int rounds) {
    long long x = X + 1;
    for (int i = 0; i < rounds; i++) x = x * 48271 % 2147483647;
    state[X] = x;
}
CASE(lehmer, long_words) {
    auto *c = space<long long>(2 * M);
    TIME(lehmer<<<16 * K, 128>>>(c, 100));
}

__global__ void haversine(const float2 *places, float *out, int n) {
    float2 p = places[X];
    float nearest = 1e9f;
    for (int i = 0; i < n; i++) {
        float s = sinf((p.x - places[i].x) / 2), t = sinf((p.y - places[i].y) / 2);
        nearest = fminf(nearest, asinf(sqrtf(s * s + cosf(p.x) * cosf(places[i].x) * t * t)));
    }
    out[X] = nearest;
}
CASE(haversine, nearest) {
    FLOATS(2 * M);
    TIME(haversine<<<4 * K, 256>>>((float2 *)a, c, 40));
}

template <class T> __global__ void lennard_jones(const float4 *atoms, T *energy, int n) {
    __shared__ float4 tile[128];
    float4 own = atoms[X];
    T sum = 0;
    for (int first = 0; first < n; first += 128) {
        __syncthreads();
        tile[threadIdx.x] = atoms[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; j++) {
            T dx = own.x - tile[j].x, dy = own.y - tile[j].y, dz = own.z - tile[j].z;
            T inverse = 1 / (dx * dx + dy * dy + dz * dz + 1), sixth = inverse * inverse * inverse;
            sum += sixth * (sixth - 1);
        }
    }
    energy[X] = sum;
}
CASE(pairs, floats) {
    FLOATS(512 * K);
    TIME(lennard_jones<<<K, 128>>>((float4 *)a, c, 2 * K));
}
CASE(pairs, doubles) {
    FLOATS(512 * K);
    TIME(lennard_jones<<<K, 128>>>((float4 *)a, (double *)c, 2 * K));
}

__global__ void price_paths(float *out, int steps) {
    unsigned state = X * 747796405u + 1;
    float price = 100;
    for (int i = 0; i < steps; i++) {
        float u = ((state = state * 1664525 + 1013904223) >> 8) / 16777216.f + 1e-7f;
        float v = ((state = state * 1664525 + 1013904223) >> 8) / 16777216.f;
        price *= __expf(0.01f * sqrtf(-2 * __logf(u)) * __cosf(6.2831853f * v));
    }
    out[X] = price;
}
CASE(price_paths, many) {
    float *c = space(M);
    TIME(price_paths<<<4 * K, 256>>>(c, 100));
}
CASE(long_paths, on_10_blocks) {
    float *c = space(640);
    TIME(price_paths<<<10, 64>>>(c, 10000));
}

__global__ void julia(int *out, int n) {
    double x = 3.0 * X / n - 1.5, y = 3.0 * Y / n - 1.5;
    int i = 0;
    for (; i < 200 && x * x + y * y < 4; i++) {
        double next = x * x - y * y - 0.8;
        y = 2 * x * y + 0.156, x = next;
    }
    out[Y * n + X] = i;
}
CASE(julia, doubles) {
    int *c = space<int>(9 * M);
    TIME(julia<<<dim3(192, 192), dim3(16, 16)>>>(c, 3072));
}

__global__ void gate(const half2 *a, const half2 *b, half2 *out) {
    float2 x = __half22float2(a[X]);
    out[X] = __hmul2(__floats2half2_rn(x.x / (1 + expf(-x.x)), x.y / (1 + expf(-x.y))), b[X]);
}
CASE(gate, halves) {
    half *a = randoms<half>(40 * M), *b = randoms<half>(40 * M), *c = space<half>(40 * M);
    TIME(gate<<<40 * K, 512>>>((half2 *)a, (half2 *)b, (half2 *)c));
}

__global__ void small_products(const float *a, const float *b, float *c) {
    int first = blockIdx.x * 256, row = threadIdx.y, column = threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 16; k++) sum += a[first + row * 16 + k] * b[first + k * 16 + column];
    c[first + row * 16 + column] = sum;
}
CASE(batch, of_16_by_16) {
    FLOATS(16 * M), *b = randoms(16 * M);
    TIME(small_products<<<64 * K, dim3(16, 16)>>>(a, b, c));
}

__global__ void multiply(const float *a, const float *b, float *c, int n) {
    for (int k = 0; k < n; k++) c[Y * n + X] += a[Y * n + k] * b[k * n + X];
}
__global__ void multiply_in_a_register(const float *a, const float *b, float *c, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[Y * n + k] * b[k * n + X];
    c[Y * n + X] = sum;
}
__global__ void multiply_coarsely(const float *a, const float *b, float *c, int n) {
    __shared__ float left[32][32], right[32][32];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 128 + x;
    float sums[4] = {0};
    for (int k = 0; k < n; k += 32) {
        left[y][x] = a[Y * n + k + x];
        for (int i = 0; i < 4; i++) {
            right[y][x] = b[(k + y) * n + column + 32 * i];
            __syncthreads();
            for (int j = 0; j < 32; j++) sums[i] += left[y][j] * right[j][x];
            __syncthreads();
        }
    }
    for (int i = 0; i < 4; i++) c[Y * n + column + 32 * i] = sums[i];
}
#define SQUARES float *a = randoms(1280 * 1280), *b = randoms(1280 * 1280), *c = zeros(1280 * 1280)
CASE(squares, summed_in_memory) {
    SQUARES;
    TIME(multiply<<<dim3(80, 80), dim3(16, 16)>>>(a, b, c, 1280));
}
CASE(squares, blocks_of_8_by_8) {
    SQUARES;
    TIME(multiply_in_a_register<<<dim3(160, 160), dim3(8, 8)>>>(a, b, c, 1280));
}
CASE(squares, coarsened) {
    SQUARES;
    TIME(multiply_coarsely<<<dim3(10, 40), dim3(32, 32)>>>(a, b, c, 1280));
}

template <int TILES>
__global__ void on_tensor_cores(const half *a, const half *b, float *c, int n) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left[TILES];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right[TILES];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[TILES * TILES];
    int row = Y * 16 * TILES, column = X / 32 * 16 * TILES;
    for (auto &sum : sums) wmma::fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
        for (int i = 0; i < TILES; i++) {
            wmma::load_matrix_sync(left[i], a + (row + 16 * i) * n + k, n);
            wmma::load_matrix_sync(right[i], b + k * n + column + 16 * i, n);
        }
        for (int i = 0; i < TILES * TILES; i++)
            wmma::mma_sync(sums[i], left[i / TILES], right[i % TILES], sums[i]);
    }
    for (int i = 0; i < TILES * TILES; i++)
        wmma::store_matrix_sync(c + (row + i / TILES * 16) * n + column + i % TILES * 16, sums[i],
                                n, wmma::mem_row_major);
}
#define HALVES                                                                                     \
    half *a = randoms<half>(1920 * 1920), *b = randoms<half>(1920 * 1920);                         \
    float *c = space(1920 * 1920)
CASE(fragments, one_each) {
    HALVES;
    TIME(on_tensor_cores<1><<<dim3(60, 60), dim3(64, 2)>>>(a, b, c, 1920));
}
CASE(fragments, nine_each) {
    HALVES;
    TIME(on_tensor_cores<3><<<dim3(20, 20), dim3(64, 2)>>>(a, b, c, 1920));
}

__global__ void variance_in_global(float *v) {
    float *own = v + blockIdx.x * blockDim.x;
    own[threadIdx.x] = 0.001f * own[threadIdx.x] * own[threadIdx.x];
    for (int half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) own[threadIdx.x] += own[threadIdx.x + half];
    }
}
__global__ void variance_by_vectors(const float4 *v, float *sums) {
    float4 p = v[X];
    float sum = p.x * p.x + p.y * p.y + p.z * p.z + p.w * p.w;
    for (int d = 16; d; d /= 2) sum += __shfl_down_sync(FULL, sum, d);
    if (threadIdx.x % 32 == 0) sums[X / 32] = sum;
}
__global__ void variance_by_chunks(const float *v, float *sums, int each) {
    float sum = 0;
    for (int i = 0; i < each; i++) sum += v[X * each + i] * v[X * each + i];
    sums[X] = sum;
}
CASE(squared_sum, in_global) {
    FLOATS(24 * M);
    TIME(variance_in_global<<<48 * K, 512>>>(a));
}
CASE(squared_sum, vectors) {
    FLOATS(24 * M);
    TIME(variance_by_vectors<<<24 * K, 256>>>((float4 *)a, c));
}
CASE(squared_sum, chunks_on_48_blocks) {
    FLOATS(24 * M);
    TIME(variance_by_chunks<<<48, 256>>>(a, c, 2 * K));
}

template <int PAD> __global__ void sweep_up_and_down(const int *in, int *out) {
    __shared__ int v[512 + 16];
    auto at = [](int i) -> int & { return v[i + PAD * (i >> 5)]; };
    int t = threadIdx.x, first = blockIdx.x * 512;
    at(t) = in[first + t], at(t + 256) = in[first + t + 256];
    for (int gap = 1; gap < 512; gap *= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * gap - 1;
        if (i < 512) at(i) += at(i - gap);
    }
    for (int gap = 128; gap; gap /= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * gap - 1;
        if (i + gap < 512) at(i + gap) += at(i);
    }
    __syncthreads();
    out[first + t] = at(t), out[first + t + 256] = at(t + 256);
}
CASE(tree_scan, plain) {
    NUMBERS;
    TIME(sweep_up_and_down<0><<<32 * K, 256>>>(a, c));
}
CASE(tree_scan, padded) {
    NUMBERS;
    TIME(sweep_up_and_down<1><<<32 * K, 256>>>(a, c));
}

__global__ void rank_each(const float *in, float *out, int n) {
    int rank = 0;
    for (int i = 0; i < n; i++) rank += in[i] < in[X] || (in[i] == in[X] && i < X);
    out[rank] = in[X];
}
CASE(rank_sort, on_32_blocks) {
    FLOATS(8 * K);
    TIME(rank_each<<<32, 256>>>(a, c, 8 * K));
}

__global__ void filter_in_time(const float *in, float *out, int steps) {
    float y = 0;
    for (int t = 0; t < steps; t++)
        out[t * THREADS + X] = y = tanhf(0.5f * y + in[t * THREADS + X]);
}
CASE(recurrence, on_4_blocks) {
    FLOATS(M);
    TIME(filter_in_time<<<4, 128>>>(a, c, 2 * K));
}

__global__ void normalise_rows(const float *in, float *out, int n) {
    __shared__ float parts[8];
    const float *row = in + blockIdx.x * n;
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += 256) sum += row[i] * row[i];
    for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(FULL, sum, d);
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = 0;
    for (float part : parts) sum += part;
    for (int i = threadIdx.x; i < n; i += 256) out[blockIdx.x * n + i] = row[i] * rsqrtf(sum / n);
}
CASE(rms_norm, rows_of_3000) {
    FLOATS(8000 * 3000);
    TIME(normalise_rows<<<8000, 256>>>(a, c, 3000));
}

__global__ void layer(const float *in, const float *filters, float *out, int side, int channels) {
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++)
                sum += in[(c * (side + 2) + Y + j) * (side + 2) + X + i] *
                       filters[(blockIdx.z * channels + c) * 9 + j * 3 + i];
    out[(blockIdx.z * side + Y) * side + X] = fmaxf(sum, 0);
}
CASE(layer, three_by_three) {
    float *a = randoms(32 * 258 * 258), *f = randoms(64 * 32 * 9), *c = space(4 * M);
    TIME(layer<<<dim3(16, 16, 64), dim3(16, 16)>>>(a, f, c, 256, 32));
}
