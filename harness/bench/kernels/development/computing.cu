// Arithmetic, products, reductions, sorts and small grids.
#include "../cases.cuh"

#include <mma.h>
using namespace nvcuda;

#define FLOATS(n) float *a = randoms(n), *c = space(n)

__global__ void rolling_hash(const unsigned char *text, unsigned *out, unsigned prime) {
    unsigned hash = 0;
    for (int i = 0; i < 16; i++) hash = (hash * 256 + text[X + i]) % prime;
    out[X] = hash;
}
CASE(rolling_hash, windows_of_16) {
    auto *t = below<unsigned char>(12 * M + 16, 256);
    unsigned *c = space<unsigned>(12 * M);
    TIME(rolling_hash<<<48 * K, 256>>>(t, c, 8388593));
}

__global__ void is_prime(char *out) {
    int n = X + 2, d = 2;
    while (d * d <= n && n % d) d++;
    out[X] = d * d > n;
}
CASE(primes, by_trial) {
    char *c = space<char>(M);
    TIME(is_prime<<<4 * K, 256>>>(c));
}

template <class T> __global__ void quadratic(const T *p, const T *q, T *out) {
    T root = sqrt(p[X] * p[X] + 4 * q[X]);
    out[X] = (root - p[X]) / (2 * q[X]) + (root + p[X]) / q[X];
}
template <class T> static void quadratics() {
    T *p = randoms<T>(12 * M), *q = randoms<T>(12 * M), *c = space<T>(12 * M);
    TIME(quadratic<<<48 * K, 256>>>(p, q, c));
}
CASE(quadratic, floats) {
    quadratics<float>();
}
CASE(quadratic, doubles) {
    quadratics<double>();
}

__global__ void kepler(const float *mean, float *out) {
    float e = mean[X];
    for (int i = 0; i < 10; i++) e -= (e - 0.3f * sinf(e) - mean[X]) / (1 - 0.3f * cosf(e));
    out[X] = e;
}
__global__ void kepler_roughly(const float *mean, float *out) {
    float e = mean[X];
    for (int i = 0; i < 10; i++)
        e -= __fdividef(e - 0.3f * __sinf(e) - mean[X], 1 - 0.3f * __cosf(e));
    out[X] = e;
}
CASE(kepler, exact) {
    FLOATS(12 * M);
    TIME(kepler<<<48 * K, 256>>>(a, c));
}
CASE(kepler, intrinsics) {
    FLOATS(12 * M);
    TIME(kepler_roughly<<<48 * K, 256>>>(a, c));
}

__global__ void lorenz(float *out, int steps) {
    float x = 1 + X * 1e-6f, y = 1, z = 1;
    for (int i = 0; i < steps; i++) {
        float dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 2.667f * z;
        x += 0.001f * dx, y += 0.001f * dy, z += 0.001f * dz;
    }
    out[X] = z;
}
CASE(lorenz_few, on_2_blocks) {
    float *c = space(512);
    TIME(lorenz<<<2, 256>>>(c, 30000));
}
CASE(lorenz_many, on_2000_blocks) {
    float *c = space(512 * K);
    TIME(lorenz<<<2000, 256>>>(c, 1000));
}

__global__ void series(double *out, int terms) {
    double sum = 0;
    for (int k = X + 1; k <= terms; k += THREADS) sum += log(1.0 + k) / ((double)k * k);
    out[X] = sum;
}
CASE(series, on_24_blocks) {
    double *c = space<double>(24 * 256);
    TIME(series<<<24, 256>>>(c, 12 * M));
}
CASE(series, on_3000_blocks) {
    double *c = space<double>(3000 * 256);
    TIME(series<<<3000, 256>>>(c, 12 * M));
}

__global__ void trace_rays(const float4 *spheres, float *out, int n, int count) {
    float x = X / (float)n + 0.25f, y = Y / (float)n + 0.25f, nearest = 0;
    for (int i = 0; i < count; i++) {
        float4 s = spheres[i];
        float inside = 0.02f * s.w - (x - s.x) * (x - s.x) - (y - s.y) * (y - s.y);
        if (inside > 0) nearest = fmaxf(nearest, s.z + sqrtf(inside));
    }
    out[Y * n + X] = nearest;
}
CASE(rays, sixty_spheres) {
    FLOATS(4 * M);
    TIME(trace_rays<<<dim3(128, 128), dim3(16, 16)>>>((float4 *)a, c, 2048, 60));
}

__global__ void binomial_tree(const float *strikes, float *out) {
    __shared__ float v[257];
    int t = threadIdx.x;
    v[t] = fmaxf(__expf(0.01f * (t - 128)) - strikes[blockIdx.x], 0), v[256] = 3;
    for (int step = 255; step >= 0; step--) {
        __syncthreads();
        float next = t <= step ? 0.49f * v[t] + 0.5f * v[t + 1] : 0;
        __syncthreads();
        if (t <= step) v[t] = next;
    }
    if (!t) out[blockIdx.x] = v[0];
}
CASE(binomial, trees) {
    FLOATS(4 * K);
    TIME(binomial_tree<<<4 * K, 256>>>(a, c));
}

template <class T> __global__ void product(const T *a, const T *b, T *c, int n) {
    T sum = 0;
    for (int k = 0; k < n; k++) sum += a[Y * n + k] * b[k * n + X];
    c[Y * n + X] = sum;
}
template <class T, int TILE> __global__ void tiled_product(const T *a, const T *b, T *c, int n) {
    __shared__ T left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    T sum = 0;
    for (int k = 0; k < n; k += TILE) {
        left[y][x] = a[Y * n + k + x], right[y][x] = b[(k + y) * n + X];
        __syncthreads();
        for (int j = 0; j < TILE; j++) sum += left[y][j] * right[j][x];
        __syncthreads();
    }
    c[Y * n + X] = sum;
}
#define DOUBLES                                                                                    \
    double *a = randoms<double>(896 * 896), *b = randoms<double>(896 * 896),                       \
           *c = space<double>(896 * 896)
CASE(of_doubles, naive) {
    DOUBLES;
    TIME(product<<<dim3(28, 112), dim3(32, 8)>>>(a, b, c, 896));
}
CASE(of_doubles, tiles_of_8) {
    DOUBLES;
    TIME(tiled_product<double, 8><<<dim3(112, 112), dim3(8, 8)>>>(a, b, c, 896));
}
CASE(of_doubles, tiles_of_32) {
    DOUBLES;
    TIME(tiled_product<double, 32><<<dim3(28, 28), dim3(32, 32)>>>(a, b, c, 896));
}
CASE(of_integers, naive) {
    int *a = below(4 * M, 99), *b = below(4 * M, 99), *c = space<int>(4 * M);
    TIME(product<<<dim3(128, 128), dim3(16, 16)>>>(a, b, c, 2048));
}

__global__ void staged_fragments(const half *a, const half *b, float *c, int n) {
    __shared__ __align__(32) half as[64][40], bs[32][72];
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
    int t = threadIdx.x, row = t / 32 * 16;
    for (auto &sum : sums) wmma::fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 32) {
        for (int i = t; i < 2048; i += 128) {
            as[i / 32][i % 32] = a[(blockIdx.y * 64 + i / 32) * n + k + i % 32];
            bs[i / 64][i % 64] = b[(k + i / 64) * n + blockIdx.x * 64 + i % 64];
        }
        __syncthreads();
        for (int j = 0; j < 32; j += 16) {
            wmma::load_matrix_sync(left, &as[row][j], 40);
            for (int i = 0; i < 4; i++) {
                wmma::load_matrix_sync(right, &bs[j][16 * i], 72);
                wmma::mma_sync(sums[i], left, right, sums[i]);
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        wmma::store_matrix_sync(c + (blockIdx.y * 64 + row) * n + blockIdx.x * 64 + 16 * i, sums[i],
                                n, wmma::mem_row_major);
}
CASE(staged_fragments, tiles_of_64) {
    half *a = randoms<half>(2560 * 2560), *b = randoms<half>(2560 * 2560);
    float *c = space(2560 * 2560);
    TIME(staged_fragments<<<dim3(40, 40), 128>>>(a, b, c, 2560));
}

template <int FORM> __global__ void least(const float *in, float *out) {
    extern __shared__ float v[];
    int t = threadIdx.x;
    v[t] = FORM < 2 ? in[X] : fminf(in[X], in[X + THREADS]);
    for (int gap = FORM ? blockDim.x / 2 : 1; gap && gap < blockDim.x;
         gap = FORM ? gap / 2 : 2 * gap) {
        __syncthreads();
        if (FORM ? t < gap : t % (2 * gap) == 0) v[t] = fminf(v[t], v[t + gap]);
    }
    if (!t) out[blockIdx.x] = v[0];
}
CASE(least, by_remainders) {
    FLOATS(20 * M);
    TIME(least<0><<<20 * K, 1024, 4096>>>(a, c));
}
CASE(least, by_halves) {
    FLOATS(20 * M);
    TIME(least<1><<<20 * K, 1024, 4096>>>(a, c));
}
CASE(least, two_each) {
    FLOATS(20 * M);
    TIME(least<2><<<80 * K, 128, 512>>>(a, c));
}

__global__ void column_moments(const float *in, float2 *out, int rows) {
    float mean = 0, squares = 0;
    for (int r = 0; r < rows; r++) {
        float v = in[r * THREADS + X], step = v - mean;
        mean += step / (r + 1);
        squares += step * (v - mean);
    }
    out[X] = make_float2(mean, squares);
}
CASE(moments, on_16_blocks) {
    FLOATS(8 * M);
    TIME(column_moments<<<16, 256>>>(a, (float2 *)c, 2 * K));
}

__global__ void cross_entropy(const float *logits, float *out, int n) {
    __shared__ float v[256];
    const float *row = logits + blockIdx.x * n;
    float top = 0, sum = 0;
    for (int i = threadIdx.x; i < n; i += 256) top = fmaxf(top, row[i]);
    for (int i = threadIdx.x; i < n; i += 256) sum += expf(row[i] - top);
    v[threadIdx.x] = sum * expf(top);
    for (int gap = 128; gap; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap) v[threadIdx.x] += v[threadIdx.x + gap];
    }
    if (!threadIdx.x) out[blockIdx.x] = logf(v[0]) - row[0];
}
CASE(cross_entropy, rows_of_32000) {
    FLOATS(1000 * 32000);
    TIME(cross_entropy<<<1000, 256>>>(a, c, 32000));
}

__global__ void walsh(float *data) {
    __shared__ float v[1024];
    int t = threadIdx.x;
    for (int i = t; i < 1024; i += 512) v[i] = data[blockIdx.x * 1024 + i];
    for (int gap = 1; gap < 1024; gap *= 2) {
        __syncthreads();
        int low = 2 * t - (t & (gap - 1));
        float p = v[low], q = v[low + gap];
        v[low] = p + q, v[low + gap] = p - q;
    }
    __syncthreads();
    for (int i = t; i < 1024; i += 512) data[blockIdx.x * 1024 + i] = v[i] / 32;
}
CASE(walsh, blocks_of_1024) {
    float *a = randoms(20 * M);
    TIME(walsh<<<20 * K, 512>>>(a));
}

__global__ void nearest_five(const float2 *points, float *out, int n) {
    float best[5] = {9, 9, 9, 9, 9};
    float2 own = points[X];
    for (int i = 0; i < n; i++) {
        float dx = points[i].x - own.x, dy = points[i].y - own.y, d = dx * dx + dy * dy;
        for (float &b : best) {
            float larger = fmaxf(b, d);
            b = fminf(b, d), d = larger;
        }
    }
    out[X] = best[4];
}
CASE(nearest_five, among_2000) {
    FLOATS(400 * K);
    TIME(nearest_five<<<800, 256>>>((float2 *)a, c, 2000));
}

__global__ void edit_distance(const char *words, const char *query, int *out) {
    int row[33];
    for (int j = 0; j <= 32; j++) row[j] = j;
    for (int i = 0; i < 32; i++) {
        int corner = row[0]++, letter = words[i * THREADS + X];
        for (int j = 1; j <= 32; j++) {
            int best = min(min(row[j], row[j - 1]) + 1, corner + (letter != query[j - 1]));
            corner = row[j], row[j] = best;
        }
    }
    out[X] = row[32];
}
CASE(edit_distance, words_of_32) {
    char *w = below<char>(16 * M, 26), *q = below<char>(32, 26);
    int *c = space<int>(M / 2);
    TIME(edit_distance<<<4 * K, 128>>>(w, q, c));
}
