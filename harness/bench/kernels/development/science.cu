// Arithmetic, products, scans and small grids.
#include "../cases.cuh"

#include <mma.h>
using namespace nvcuda;

#define FLOATS(n) float *a = randoms(n), *c = space(n)

__global__ void modular_butterflies(unsigned *v, int half, unsigned prime) {
    int low = X / half * 2 * half + X % half;
    unsigned p = v[low], q = (unsigned long long)v[low + half] * (X % half + 3) % prime;
    v[low] = (p + q) % prime, v[low + half] = (p + prime - q) % prime;
}
CASE(modular, butterflies) {
    unsigned *v = below<unsigned>(24 * M, 998244353);
    TIME(modular_butterflies<<<48 * K, 256>>>(v, 4096, 998244353));
}

__global__ void halton(float *out, int dimensions) {
    for (int d = 0; d < dimensions; d++) {
        float sum = 0, scale = 1;
        for (int i = X + 1, base = 2 * d + 3; i; i /= base) sum += (scale /= base) * (i % base);
        out[d * THREADS + X] = sum;
    }
}
CASE(halton, six_dimensions) {
    float *c = space(12 * M);
    TIME(halton<<<8 * K, 256>>>(c, 6));
}

__global__ void unit_vectors(float3 *v) {
    float3 p = v[X];
    float length = sqrtf(p.x * p.x + p.y * p.y + p.z * p.z);
    v[X] = make_float3(p.x / length, p.y / length, p.z / length);
}
CASE(unit_vectors, in_place) {
    float *a = randoms(30 * M);
    TIME(unit_vectors<<<40 * K, 256>>>((float3 *)a));
}

__constant__ float3 samples[512];
template <bool FAST> __global__ void reconstruct(const float2 *places, float2 *out) {
    float2 p = places[X], sum = {};
    for (int m = 0; m < 512; m++) {
        float angle = 6.2831853f * (samples[m].x * p.x + samples[m].y * p.y) + 0.5f;
        sum.x += samples[m].z * (FAST ? __cosf(angle) : cosf(angle));
        sum.y += samples[m].z * (FAST ? __sinf(angle) : sinf(angle));
    }
    out[X] = sum;
}
CASE(reconstruct, exact) {
    FLOATS(M);
    TIME(reconstruct<false><<<2 * K, 256>>>((float2 *)a, (float2 *)c));
}
CASE(reconstruct, intrinsics) {
    FLOATS(M);
    TIME(reconstruct<true><<<2 * K, 256>>>((float2 *)a, (float2 *)c));
}

__global__ void bisect(const double *in, double *out) {
    double low = 0, high = 2, target = in[X];
    for (int i = 0; i < 40; i++) {
        double middle = (low + high) / 2;
        if (middle * exp(middle) < target)
            low = middle;
        else
            high = middle;
    }
    out[X] = low;
}
CASE(bisect, doubles) {
    double *a = randoms<double>(2 * M), *c = space<double>(2 * M);
    TIME(bisect<<<8 * K, 256>>>(a, c));
}

__global__ void orbit(float *out, int steps) {
    float x = 1 + X * 1e-5f, y = 0, u = 0, v = 1;
    for (int i = 0; i < steps; i++) {
        float r = sqrtf(x * x + y * y), pull = 0.001f / (r * r * r);
        u -= pull * x, v -= pull * y, x += 0.001f * u, y += 0.001f * v;
    }
    out[X] = x;
}
CASE(few_orbits, on_8_blocks) {
    float *c = space(K);
    TIME(orbit<<<8, 128>>>(c, 5000));
}
CASE(many_orbits, on_4000_blocks) {
    float *c = space(M);
    TIME(orbit<<<4000, 256>>>(c, 200));
}

__global__ void random_walks(int *out, int steps) {
    unsigned long long s = X * 0x9E3779B97F4A7C15ull + 1;
    int place = 0;
    for (int i = 0; i < steps; i++) {
        s ^= s << 13, s ^= s >> 7, s ^= s << 17;
        place += s >> 63 ? 1 : -1;
    }
    out[X] = place;
}
CASE(random_walks, long_words) {
    int *c = space<int>(M);
    TIME(random_walks<<<4 * K, 256>>>(c, 300));
}

__global__ void cosine_blocks(const float *in, const float *basis, float *out, int w) {
    __shared__ float tile[8][8], half[8][8];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    tile[y][x] = in[Y * w + X];
    __syncthreads();
    for (int k = 0; k < 8; k++) sum += basis[y * 8 + k] * tile[k][x];
    half[y][x] = sum, sum = 0;
    __syncthreads();
    for (int k = 0; k < 8; k++) sum += half[y][k] * basis[x * 8 + k];
    out[Y * w + X] = sum;
}
CASE(cosine_blocks, of_8_by_8) {
    FLOATS(16 * M), *b = randoms(64);
    TIME(cosine_blocks<<<dim3(512, 512), dim3(8, 8)>>>(a, b, c, 4096));
}

__global__ void dense_layer(const float *in, const float *weights, float *out, int inputs) {
    float sum = 0;
    for (int k = 0; k < inputs; k++) sum += in[Y * inputs + k] * weights[k * THREADS + X];
    out[Y * THREADS + X] = fmaxf(sum, 0);
}
__global__ void dense_layer_by_tiles(const float *in, const float *weights, float *out,
                                     int inputs) {
    __shared__ float left[32][16], right[16][32];
    int x = threadIdx.x, y = threadIdx.y, row = 32 * blockIdx.y + y, column = 32 * blockIdx.x + x,
        outputs = 32 * gridDim.x;
    float sums[2][2] = {};
    for (int k = 0; k < inputs; k += 16) {
        for (int h = 0; h < 32; h += 16) {
            left[y + h][x] = in[(row + h) * inputs + k + x];
            right[y][x + h] = weights[(k + y) * outputs + column + h];
        }
        __syncthreads();
        for (int j = 0; j < 16; j++)
            for (int i = 0; i < 4; i++)
                sums[i / 2][i % 2] += left[y + i / 2 * 16][j] * right[j][x + i % 2 * 16];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        out[(row + i / 2 * 16) * outputs + column + i % 2 * 16] = fmaxf(sums[i / 2][i % 2], 0);
}
#define LAYER float *a = randoms(8192 * 784), *w = randoms(784 * 512), *c = space(4 * M)
CASE(dense_layer, naive) {
    LAYER;
    TIME(dense_layer<<<dim3(4, 8192), 128>>>(a, w, c, 784));
}
CASE(dense_layer, two_by_two) {
    LAYER;
    TIME(dense_layer_by_tiles<<<dim3(16, 256), dim3(16, 16)>>>(a, w, c, 784));
}

__global__ void complex_product(const float2 *a, const float2 *b, float2 *c, int n) {
    float2 sum = {};
    for (int k = 0; k < n; k++) {
        float2 p = a[Y * n + k], q = b[k * n + X];
        sum.x += p.x * q.x - p.y * q.y, sum.y += p.x * q.y + p.y * q.x;
    }
    c[Y * n + X] = sum;
}
CASE(complex_product, naive) {
    FLOATS(2 * 768 * 768), *b = randoms(2 * 768 * 768);
    TIME(complex_product<<<dim3(48, 48), dim3(16, 16)>>>((float2 *)a, (float2 *)b, (float2 *)c,
                                                         768));
}

__global__ void tensor_batches(const half *a, const half *b, float *c) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    int first = blockIdx.x * 4096, row = threadIdx.x / 128 * 16, column = threadIdx.x / 32 % 4 * 16;
    wmma::fill_fragment(sums, 0);
    for (int k = 0; k < 64; k += 16) {
        wmma::load_matrix_sync(left, a + first + row * 64 + k, 64);
        wmma::load_matrix_sync(right, b + first + column * 64 + k, 64);
        wmma::mma_sync(sums, left, right, sums);
    }
    wmma::store_matrix_sync(c + first + row * 64 + column, sums, 64, wmma::mem_row_major);
}
CASE(tensor_batches, of_64_by_64) {
    half *a = randoms<half>(24 * M), *b = randoms<half>(24 * M);
    float *c = space(24 * M);
    TIME(tensor_batches<<<6 * K, 512>>>(a, b, c));
}

__global__ void attend(const float *q, const float *k, const float *v, float *out, int n) {
    __shared__ float scores[512];
    int t = threadIdx.x, head = blockIdx.y * n * 64, row = head + blockIdx.x * 64;
    for (int j = t; j < n; j += 64) {
        float sum = 0;
        for (int d = 0; d < 64; d++) sum += q[row + d] * k[head + j * 64 + d];
        scores[j] = __expf(sum / 64);
    }
    __syncthreads();
    float sum = 0, all = 0;
    for (int j = 0; j < n; j++) sum += scores[j] * v[head + j * 64 + t], all += scores[j];
    out[row + t] = sum / all;
}
CASE(attention, block_for_each_query) {
    FLOATS(M / 2), *k = randoms(M / 2), *v = randoms(M / 2);
    TIME(attend<<<dim3(512, 16), 64>>>(a, k, v, c, 512));
}

__global__ void scan_in_shared(const float *in, float *out) {
    __shared__ float v[2][1024];
    int t = threadIdx.x, side = 0;
    v[0][t] = in[X];
    for (int gap = 1; gap < blockDim.x; gap *= 2, side ^= 1) {
        __syncthreads();
        v[side ^ 1][t] = v[side][t] + (t >= gap ? v[side][t - gap] : 0);
    }
    out[X] = v[side][t];
}
__global__ void scan_by_one_thread(const float *in, float *out) {
    __shared__ float v[1024];
    v[threadIdx.x] = in[X];
    __syncthreads();
    if (!threadIdx.x)
        for (int i = 1; i < blockDim.x; i++) v[i] += v[i - 1];
    __syncthreads();
    out[X] = v[threadIdx.x];
}
CASE(block_scan, two_buffers) {
    FLOATS(12 * M);
    TIME(scan_in_shared<<<12 * K, 1024>>>(a, c));
}
CASE(block_scan, one_thread) {
    FLOATS(12 * M);
    TIME(scan_by_one_thread<<<12 * K, 1024>>>(a, c));
}

__global__ void squared_error(const double *a, const double *b, double *total, int n) {
    __shared__ double v[256];
    double sum = 0;
    for (int i = X; i < n; i += THREADS) sum += (a[i] - b[i]) * (a[i] - b[i]);
    v[threadIdx.x] = sum;
    for (int gap = blockDim.x / 2; gap; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap) v[threadIdx.x] += v[threadIdx.x + gap];
    }
    if (!threadIdx.x) atomicAdd(total, v[0]);
}
static void squared_error_on(int blocks) {
    double *a = randoms<double>(10 * M), *b = randoms<double>(10 * M), *c = zeros<double>(1);
    TIME(squared_error<<<blocks, 256>>>(a, b, c, 10 * M));
}
CASE(squared_error, on_14_blocks) {
    squared_error_on(14);
}
CASE(squared_error, on_264_blocks) {
    squared_error_on(264);
}
CASE(squared_error, one_each) {
    squared_error_on(40 * K);
}

__global__ void knapsack(const int *weights, const int *values, int *out, int items) {
    __shared__ int best[1024];
    int t = threadIdx.x;
    best[t] = 0;
    for (int i = blockIdx.x * items; i < (blockIdx.x + 1) * items; i++) {
        __syncthreads();
        int with = t >= weights[i] ? best[t - weights[i]] + values[i] : 0;
        __syncthreads();
        best[t] = max(best[t], with);
    }
    out[X] = best[t];
}
CASE(knapsack, on_20_blocks) {
    int *w = below(20000, 200), *v = below(20000, 999), *c = space<int>(20 * K);
    TIME(knapsack<<<20, 1024>>>(w, v, c, 1000));
}

__global__ void invert_small(float *matrices) {
    float m[4][4], *own = matrices + 16 * X;
    for (int i = 0; i < 16; i++) m[i / 4][i % 4] = own[i] + (i % 5 ? 0 : 4);
    for (int p = 0; p < 4; p++)
        for (int r = p + 1; r < 4; r++) {
            m[r][p] /= m[p][p];
            for (int k = p + 1; k < 4; k++) m[r][k] -= m[r][p] * m[p][k];
        }
    for (int i = 0; i < 16; i++) own[i] = m[i / 4][i % 4];
}
CASE(factorise, four_by_four) {
    float *a = randoms(16 * M);
    TIME(invert_small<<<8 * K, 128>>>(a));
}
