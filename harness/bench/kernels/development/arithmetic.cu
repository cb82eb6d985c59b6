// Pipes, small grids, products and tensor cores.
#include "../cases.cuh"

#include <mma.h>
using namespace nvcuda;

__global__ void modular_power(const unsigned *in, unsigned *out, unsigned modulus) {
    unsigned base = in[X] % modulus, result = 1;
    for (unsigned e = 0xBEEF5u; e; e >>= 1) {
        if (e & 1) result = result * base % modulus;
        base = base * base % modulus;
    }
    out[X] = result;
}
__global__ void modular_power_wide(const unsigned *in, unsigned *out, unsigned long long modulus) {
    unsigned long long base = in[X] % modulus, result = 1;
    for (unsigned e = 0xBEEF5u; e; e >>= 1) {
        if (e & 1) result = result * base % modulus;
        base = base * base % modulus;
    }
    out[X] = result;
}
#define WORDS(n) unsigned *a = below<unsigned>(n, 1 << 30), *c = space<unsigned>(n)
CASE(power, words) {
    WORDS(8 * M);
    TIME(modular_power<<<32 * K, 256>>>(a, c, 65521));
}
CASE(power, long_words) {
    WORDS(8 * M);
    TIME(modular_power_wide<<<32 * K, 256>>>(a, c, 4294967291u));
}

__global__ void trial_division(unsigned *out) {
    unsigned n = 2 * X + 1000001, factors = 0;
    for (unsigned d = 3; d < 400; d += 2) factors += n % d == 0;
    out[X] = factors;
}
CASE(factors, trial) {
    unsigned *c = space<unsigned>(M);
    TIME(trial_division<<<4 * K, 256>>>(c));
}

__global__ void mix_bits(const unsigned *in, unsigned *out) {
    unsigned v = in[X], w = X, sum = 0;
    for (int round = 0; round < 32; round++) {
        sum += 0x9E3779B9u;
        v += ((w << 4) + 11) ^ (w + sum) ^ ((w >> 5) + 23);
        w += ((v << 4) + 37) ^ (v + sum) ^ ((v >> 5) + 41);
    }
    out[X] = v ^ w;
}
CASE(cipher, rounds) {
    WORDS(16 * M);
    TIME(mix_bits<<<64 * K, 256>>>(a, c));
}

__global__ void hamming(const unsigned long long *codes, int *out, int n) {
    unsigned long long own = codes[X];
    int best = 64;
    for (int i = 0; i < n; i++) best = min(best, __popcll(own ^ codes[i]) + (i == X) * 64);
    out[X] = best;
}
CASE(hamming, nearest) {
    auto *a = (unsigned long long *)below(512 * K, 1 << 30);
    int *c = space<int>(256 * K);
    TIME(hamming<<<K, 256>>>(a, c, 1000));
}

__global__ void newton(const float *in, float *out, int steps) {
    float a = in[X], x = a;
    for (int i = 0; i < steps; i++) x = (2 * x + a / (x * x)) / 3;
    out[X] = x;
}
#define FLOATS(n) float *a = randoms(n), *c = space(n)
CASE(cube_root, newton) {
    FLOATS(8 * M);
    TIME(newton<<<32 * K, 256>>>(a, c, 12));
}

template <bool FAST> __global__ void ripples(float *out, int n, int sources) {
    float x = X, y = Y, height = 0;
    for (int s = 0; s < sources; s++) {
        float dx = x - 37.f * s, dy = y - 53.f * s, squared = dx * dx + dy * dy + 1;
        float inverse = FAST ? rsqrtf(squared) : 1 / sqrtf(squared);
        height +=
            (FAST ? __sinf(0.01f * squared * inverse) : sinf(0.01f * squared * inverse)) * inverse;
    }
    out[Y * n + X] = height;
}
CASE(ripples, exact) {
    float *c = space(4 * M);
    TIME(ripples<false><<<dim3(128, 128), dim3(16, 16)>>>(c, 2048, 24));
}
CASE(ripples, intrinsics) {
    float *c = space(4 * M);
    TIME(ripples<true><<<dim3(128, 128), dim3(16, 16)>>>(c, 2048, 24));
}

__global__ void gamma_curve(const float *in, float *out) {
    out[X] = powf(in[X], 2.2f) + logf(in[X]) * tanhf(in[X]);
}
CASE(gamma, library) {
    FLOATS(32 * M);
    TIME(gamma_curve<<<128 * K, 256>>>(a, c));
}

__global__ void integrate(double *out, int steps) {
    double sum = 0, width = 1.0 / steps;
    for (int i = X; i < steps; i += THREADS) {
        double x = (i + 0.5) * width;
        sum += 4 / (1 + x * x);
    }
    out[X] = sum * width;
}
CASE(integral, grid_of_6) {
    double *c = space<double>(6 * 128);
    TIME(integrate<<<6, 128>>>(c, 8 * M));
}
CASE(integral, grid_of_1024) {
    double *c = space<double>(256 * K);
    TIME(integrate<<<K, 256>>>(c, 8 * M));
}

__global__ void horner(const float *in, float *out, const float *coefficients, int degree) {
    float x = in[X] * 0.5f, y = 0;
    for (int i = degree; i >= 0; i--) y = y * x + coefficients[i];
    out[X] = y;
}
CASE(polynomial, of_degree_100) {
    FLOATS(8 * M), *k = randoms(101);
    TIME(horner<<<32 * K, 256>>>(a, c, k, 100));
}

__global__ void branchy(const float *in, float *out, int shift) {
    float x = in[X];
    switch (threadIdx.x >> shift & 3) {
    case 0:
        for (int i = 0; i < 100; i++) x = x * 0.99f + 0.1f;
        break;
    case 1:
        for (int i = 0; i < 100; i++) x = x * x * 0.1f + 0.2f;
        break;
    case 2:
        for (int i = 0; i < 100; i++) x = fabsf(x - 0.3f) * 0.9f;
        break;
    default:
        for (int i = 0; i < 100; i++) x = (1 - x) * 0.7f * x;
    }
    out[X] = x;
}
CASE(branches, by_lane) {
    FLOATS(8 * M);
    TIME(branchy<<<32 * K, 256>>>(a, c, 0));
}
CASE(branches, by_warp) {
    FLOATS(8 * M);
    TIME(branchy<<<32 * K, 256>>>(a, c, 5));
}

__global__ void times_transposed(const float *a, const float *b, float *c, int n, int depth) {
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += a[Y * depth + k] * b[X * depth + k];
    c[Y * n + X] = sum;
}
__global__ void times_plain(const float *a, const float *b, float *c, int n, int depth) {
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += a[Y * depth + k] * b[k * n + X];
    c[Y * n + X] = sum;
}
__global__ void times_in_columns(const float *a, const float *b, float *c, int n, int depth) {
    __shared__ float left[64][8], right[8][64];
    int t = threadIdx.x, column = t % 64, row = t / 64 * 8;
    float sums[8] = {0};
    for (int k = 0; k < depth; k += 8) {
        left[t / 8][t % 8] = a[(blockIdx.y * 64 + t / 8) * depth + k + t % 8];
        right[t / 64][column] = b[(k + t / 64) * n + blockIdx.x * 64 + column];
        __syncthreads();
        for (int j = 0; j < 8; j++)
            for (int i = 0; i < 8; i++) sums[i] += left[row + i][j] * right[j][column];
        __syncthreads();
    }
    for (int i = 0; i < 8; i++)
        c[(blockIdx.y * 64 + row + i) * n + blockIdx.x * 64 + column] = sums[i];
}
#define FACTORS float *a = randoms(1536 * 600), *b = randoms(1536 * 600), *c = space(1536 * 1536)
CASE(oblong, transposed) {
    FACTORS;
    TIME(times_transposed<<<dim3(48, 192), dim3(32, 8)>>>(a, b, c, 1536, 600));
}
CASE(oblong, naive) {
    FACTORS;
    TIME(times_plain<<<dim3(48, 48), dim3(32, 32)>>>(a, b, c, 1536, 600));
}
CASE(oblong, columns_of_8) {
    FACTORS;
    TIME(times_in_columns<<<dim3(24, 24), 512>>>(a, b, c, 1536, 600));
}

typedef wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> Left;
typedef wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> Right;
typedef wmma::fragment<wmma::accumulator, 16, 16, 16, float> Sums;

__global__ void tensor_from_global(const half *a, const half *b, float *c, int n) {
    int row = Y * 16, column = X / 32 * 16;
    Left left;
    Right right;
    Sums sums;
    wmma::fill_fragment(sums, 0);
    for (int k = 0; k < n; k += 16) {
        wmma::load_matrix_sync(left, a + row * n + k, n);
        wmma::load_matrix_sync(right, b + column * n + k, n);
        wmma::mma_sync(sums, left, right, sums);
    }
    wmma::store_matrix_sync(c + row * n + column, sums, n, wmma::mem_row_major);
}
template <int PAD>
__global__ void tensor_from_shared(const half *a, const half *b, float *c, int n) {
    __shared__ __align__(32) half as[128][64 + PAD], bs[128][64 + PAD];
    int warp = threadIdx.x / 32, row = warp / 2 * 32, column = warp % 2 * 64;
    Sums sums[2][4];
    for (int i = 0; i < 8; i++) wmma::fill_fragment(sums[i / 4][i % 4], 0);
    for (int k = 0; k < n; k += 64) {
        for (int i = 0; i < 4; i++) {
            int r = i * 32 + threadIdx.x / 8, at = threadIdx.x % 8 * 8;
            *(int4 *)&as[r][at] = *(const int4 *)&a[(blockIdx.y * 128 + r) * n + k + at];
            *(int4 *)&bs[r][at] = *(const int4 *)&b[(blockIdx.x * 128 + r) * n + k + at];
        }
        __syncthreads();
        for (int j = 0; j < 64; j += 16) {
            Left left[2];
            Right right[4];
            for (int i = 0; i < 2; i++)
                wmma::load_matrix_sync(left[i], &as[row + 16 * i][j], 64 + PAD);
            for (int i = 0; i < 4; i++)
                wmma::load_matrix_sync(right[i], &bs[column + 16 * i][j], 64 + PAD);
            for (int i = 0; i < 8; i++)
                wmma::mma_sync(sums[i / 4][i % 4], left[i / 4], right[i % 4], sums[i / 4][i % 4]);
        }
        __syncthreads();
    }
    float *corner = c + (blockIdx.y * 128 + row) * n + blockIdx.x * 128 + column;
    for (int i = 0; i < 8; i++)
        wmma::store_matrix_sync(corner + i / 4 * 16 * n + i % 4 * 16, sums[i / 4][i % 4], n,
                                wmma::mem_row_major);
}
#define HALVES                                                                                     \
    half *a = randoms<half>(4 * M), *b = randoms<half>(4 * M);                                     \
    float *c = space(4 * M)
CASE(tensor, from_global) {
    HALVES;
    TIME(tensor_from_global<<<dim3(32, 32), dim3(128, 4)>>>(a, b, c, 2048));
}
CASE(tensor, conflicts) {
    HALVES;
    TIME(tensor_from_shared<0><<<dim3(16, 16), 256>>>(a, b, c, 2048));
}
CASE(tensor, padded) {
    HALVES;
    TIME(tensor_from_shared<8><<<dim3(16, 16), 256>>>(a, b, c, 2048));
}

__global__ void shortest_paths(int *d, int n, int k) {
    d[Y * n + X] = min(d[Y * n + X], d[Y * n + k] + d[k * n + X]);
}
CASE(paths, one_step) {
    int *d = below(4608 * 4608, 1000);
    TIME(shortest_paths<<<dim3(144, 576), dim3(32, 8)>>>(d, 4608, 77));
}

__global__ void insertion_sort(const float *in, float *out) {
    float v[24];
    for (int i = 0; i < 24; i++) {
        float next = in[i * THREADS + X];
        int j = i;
        for (; j > 0 && v[j - 1] > next; j--) v[j] = v[j - 1];
        v[j] = next;
    }
    out[X] = v[12];
}
CASE(median, of_24) {
    FLOATS(12 * M);
    TIME(insertion_sort<<<4 * K, 128>>>(a, c));
}

__global__ void odd_even_sort(const float *in, float *out) {
    __shared__ float v[256];
    int t = threadIdx.x, first = blockIdx.x * 256;
    v[t] = in[first + t], v[t + 128] = in[first + t + 128];
    for (int round = 0; round < 256; round++) {
        __syncthreads();
        int i = 2 * t + round % 2;
        if (i < 255 && v[i] > v[i + 1]) {
            float larger = v[i];
            v[i] = v[i + 1], v[i + 1] = larger;
        }
    }
    __syncthreads();
    out[first + t] = v[t], out[first + t + 128] = v[t + 128];
}
CASE(odd_even, blocks) {
    FLOATS(2 * M);
    TIME(odd_even_sort<<<8 * K, 128>>>(a, c));
}
