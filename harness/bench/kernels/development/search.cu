// Chases, gathers, images, sparse products, atomics and layouts.
#include "../cases.cuh"

__global__ void find_in_heap(const float *heap, const float *keys, int *out, int n) {
    int at = 1;
    for (float key = keys[X]; at < n;) at = 2 * at + (heap[at] < key);
    out[X] = at;
}
CASE(heap_search, in_32_mb) {
    float *h = FILL(float, 8 * M, i ? 0.25 + (i + 0.5) / (1 << 31 - __builtin_clz(i)) - 1 : 0);
    float *k = randoms(M);
    int *c = space<int>(M);
    TIME(find_in_heap<<<4 * K, 256>>>(h, k, c, 8 * M));
}

__global__ void follow_chains(const long long *next, long long *out, int steps) {
    long long at = X * 37;
    for (int i = 0; i < steps; i++) at = next[at];
    out[X] = at;
}
static void chains_in(int count, int blocks, int threads, int steps) {
    auto *next = FILL(long long, count, draw() % count), *c = space<long long>(blocks * threads);
    TIME(follow_chains<<<blocks, threads>>>(next, c, steps));
}
CASE(chains_in_64_kb, one_block) {
    chains_in(8 * K, 1, 128, 5000);
}
CASE(chains_in_10_mb, on_66_blocks) {
    chains_in(1280 * K, 66, 128, 300);
}
CASE(chains_in_192_mb, on_300_blocks) {
    chains_in(24 * M, 300, 256, 50);
}

__global__ void substitute(const uchar4 *in, const unsigned *boxes, unsigned *out) {
    uchar4 b = in[X];
    unsigned word = 0;
    for (int round = 0; round < 10; round++) {
        word = boxes[b.x] ^ boxes[256 + b.y] ^ boxes[512 + b.z] ^ boxes[768 + b.w] ^ round;
        b = make_uchar4(word, word >> 8, word >> 16, word >> 24);
    }
    out[X] = word;
}
__global__ void substitute_in_shared(const uchar4 *in, const unsigned *from, unsigned *out) {
    __shared__ unsigned boxes[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) boxes[i] = from[i];
    __syncthreads();
    uchar4 b = in[X];
    unsigned word = 0;
    for (int round = 0; round < 10; round++) {
        word = boxes[b.x] ^ boxes[256 + b.y] ^ boxes[512 + b.z] ^ boxes[768 + b.w] ^ round;
        b = make_uchar4(word, word >> 8, word >> 16, word >> 24);
    }
    out[X] = word;
}
#define BOXES                                                                                      \
    unsigned *a = below<unsigned>(8 * M, ~0u), *b = FILL(unsigned, K, draw() * 2 + i % 2),         \
             *c = space<unsigned>(8 * M)
CASE(substitute, global) {
    BOXES;
    TIME(substitute<<<32 * K, 256>>>((uchar4 *)a, b, c));
}
CASE(substitute, shared) {
    BOXES;
    TIME(substitute_in_shared<<<32 * K, 256>>>((uchar4 *)a, b, c));
}

__global__ void triangle_areas(const int3 *triangles, const float2 *points, float *out) {
    int3 t = triangles[X];
    float2 p = points[t.x], q = points[t.y], r = points[t.z];
    out[X] = fabsf((q.x - p.x) * (r.y - p.y) - (r.x - p.x) * (q.y - p.y)) / 2;
}
static void areas_within(int reach) {
    int *t = FILL(int, 12 * M, (i + draw() % reach) % (12 * M));
    float *p = randoms(24 * M), *c = space(4 * M);
    TIME(triangle_areas<<<16 * K, 256>>>((int3 *)t, (float2 *)p, c));
}
CASE(areas, points_nearby) {
    areas_within(100);
}
CASE(areas, points_anywhere) {
    areas_within(12 * M);
}

__global__ void permute(const int *places, const double *in, double *out) {
    out[places[X]] = in[X];
}
CASE(permute, doubles_in_16_mb) {
    int *p = FILL(int, 2 * M, (i * 1664525 + 12345) % (2 * M));
    double *a = randoms<double>(2 * M), *c = space<double>(2 * M);
    TIME(permute<<<8 * K, 256>>>(p, a, c));
}

__constant__ float taps[25];
__global__ void sharpen(const float4 *in, float4 *out, int w) {
    float4 sum = {};
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) {
            float4 p = in[(Y + j) * (w + 4) + X + i];
            float tap = taps[j * 5 + i];
            sum.x += tap * p.x, sum.y += tap * p.y, sum.z += tap * p.z, sum.w += tap * p.w;
        }
    out[Y * w + X] = sum;
}
CASE(sharpen, five_by_five_vectors) {
    float *a = randoms(4 * 2564 * 1604), *c = space(4 * 2560 * 1600);
    TIME(sharpen<<<dim3(80, 200), dim3(32, 8)>>>((float4 *)a, (float4 *)c, 2560));
}

__global__ void soften(const unsigned char *in, unsigned char *out, int w, int h, int radius) {
    int x = X, y = Y, sum = 0, count = 0;
    for (int j = y - radius; j <= y + radius; j++)
        for (int i = x - radius; i <= x + radius; i++)
            if (i >= 0 && i < w && j >= 0 && j < h) sum += in[j * w + i], count++;
    out[y * w + x] = sum / count;
}
CASE(soften, bytes_of_any_radius) {
    auto *a = below<unsigned char>(4608 * 3456, 256), *c = space<unsigned char>(4608 * 3456);
    TIME(soften<<<dim3(288, 216), dim3(16, 16)>>>(a, c, 4608, 3456, 2));
}

__global__ void demosaic(const unsigned short *in, uchar4 *out, int w) {
    const unsigned short *p = in + (Y + 1) * w + X + 1;
    int across = (p[-1] + p[1]) / 2, down = (p[-w] + p[w]) / 2;
    if ((X + Y) % 2)
        out[Y * w + X] = make_uchar4(Y % 2 ? across : down, *p, Y % 2 ? down : across, 255);
    else
        out[Y * w + X] = make_uchar4(*p, (across + down) / 2, (p[-w - 1] + p[w + 1]) / 2, 255);
}
CASE(demosaic, branches) {
    auto *a = below<unsigned short>(6016 * 4003, 256);
    uchar4 *c = space<uchar4>(6016 * 4000);
    TIME(demosaic<<<dim3(188, 500), dim3(32, 8)>>>(a, c, 6016));
}

__global__ void curl(const float *ex, const float *ey, float *hz, int n) {
    int i = (blockIdx.z * n + Y) * n + X;
    hz[i] -= 0.5f * (ex[i + n] - ex[i] - ey[i + 1] + ey[i] + ey[i + n * n]);
}
CASE(curl, of_a_cube) {
    float *x = randoms(289 * 288 * 288), *y = randoms(289 * 288 * 288),
          *h = randoms(288 * 288 * 288);
    TIME(curl<<<dim3(9, 36, 288), dim3(32, 8)>>>(x, y, h, 288));
}

__global__ void back_project(const float *sinogram, const float2 *turns, float *out, int n,
                             int angles) {
    float x = X - n / 2.f, y = Y - n / 2.f, sum = 0;
    for (int a = 0; a < angles; a++)
        sum += sinogram[a * 2 * n + (int)(x * turns[a].x + y * turns[a].y + n)];
    out[Y * n + X] = sum;
}
CASE(back_project, from_180_angles) {
    float *s = randoms(180 * 2048), *c = space(M);
    float *t = FILL(float, 360, sin(i / 2 * 0.01745 + i % 2 * 1.5708));
    TIME(back_project<<<dim3(64, 64), dim3(16, 16)>>>(s, (float2 *)t, c, 1024, 180));
}

__global__ void rows_of(const int *starts, const int *columns, const float *values, const float *x,
                        float *y) {
    float sum = 0;
    for (int e = starts[X]; e < starts[X + 1]; e++) sum += values[e] * x[columns[e]];
    y[X] = sum;
}
__global__ void padded_rows(const int *columns, const float *values, const float *x, float *y,
                            int most) {
    float sum = 0;
    for (int e = X; e < most * THREADS; e += THREADS) sum += values[e] * x[columns[e]];
    y[X] = sum;
}
__global__ void columns_of(const int *starts, const int *rows, const float *values, const float *x,
                           float *y) {
    for (int e = starts[X]; e < starts[X + 1]; e++) atomicAdd(&y[rows[e]], values[e] * x[X]);
}
#define SPARSE                                                                                     \
    int *s = FILL(int, 768 * K + 1, 16 * i), *j = FILL(int, 12 * M, draw() % (768 * K));           \
    float *v = randoms(12 * M), *x = randoms(768 * K), *y = zeros(768 * K)
CASE(sixteen_each, by_rows) {
    SPARSE;
    TIME(rows_of<<<6 * K, 128>>>(s, j, v, x, y));
}
CASE(sixteen_each, padded) {
    SPARSE;
    TIME(padded_rows<<<6 * K, 128>>>(j, v, x, y, 16));
}
CASE(sixteen_each, by_columns) {
    SPARSE;
    TIME(columns_of<<<6 * K, 128>>>(s, j, v, x, y));
}

__global__ void expand_level(const int *edges, const int *levels, int *next, int level) {
    if (levels[X] != level) return;
    for (int e = 8 * X; e < 8 * X + 8; e++)
        if (levels[edges[e]] > level) next[edges[e]] = level + 1;
}
CASE(expand_level, a_quarter_active) {
    int *e = FILL(int, 24 * M, draw() % (3 * M)), *l = below(3 * M, 4), *c = space<int>(3 * M);
    TIME(expand_level<<<12 * K, 256>>>(e, l, c, 1));
}

__global__ void vote(const short2 *points, int *cells, int angles) {
    short2 p = points[X];
    for (int a = 0; a < angles; a++)
        atomicAdd(
            &cells[a * 4096 + (int)(p.x * __cosf(a * 0.035f) + p.y * __sinf(a * 0.035f)) + 2048],
            1);
}
CASE(vote, for_lines) {
    short *p = below<short>(256 * K, 1024);
    int *c = zeros<int>(90 * 4096);
    TIME(vote<<<512, 256>>>((short2 *)p, c, 90));
}

__global__ void sum_by_key(const int *keys, const float *values, float *sums, int n) {
    __shared__ float own[512];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = X; i < n; i += THREADS) atomicAdd(&own[keys[i]], values[i]);
    __syncthreads();
    atomicAdd(&sums[threadIdx.x], own[threadIdx.x]);
}
CASE(sum_by_key, shared_floats) {
    int *k = below(20 * M, 512);
    float *v = randoms(20 * M), *c = zeros(512);
    TIME(sum_by_key<<<528, 512>>>(k, v, c, 20 * M));
}

__global__ void merge_runs(const int *in, int *out, int length) {
    const int *left = in + 2 * X * length, *right = left + length;
    for (int i = 0, j = 0; i + j < 2 * length;) {
        bool takes_left = j == length || (i < length && left[i] <= right[j]);
        out[2 * X * length + i + j] = takes_left ? left[i] : right[j];
        i += takes_left, j += !takes_left;
    }
}
CASE(merge_runs, of_32) {
    int *a = FILL(int, 8 * M, i % 32 * 100 + draw() % 100), *c = space<int>(8 * M);
    TIME(merge_runs<<<512, 256>>>(a, c, 32));
}

__global__ void weigh_frames(const float *frames, const float *weights, float *out, int count,
                             int n) {
    float sum = 0;
    for (int f = 0; f < count; f++) sum += weights[blockIdx.y * count + f] * frames[f * n + X];
    out[blockIdx.y * n + X] = sum;
}
CASE(frames_again, of_10_mb) {
    float *f = randoms(20 * 128 * K), *w = randoms(20 * 64), *c = space(8 * M);
    TIME(weigh_frames<<<dim3(512, 64), 256>>>(f, w, c, 20, 128 * K));
}

__global__ void split_channels(const short *in, short *out, int channels) {
    for (int c = 0; c < channels; c++) out[c * THREADS + X] = in[X * channels + c];
}
CASE(split_channels, six) {
    short *a = below<short>(48 * M, 999), *c = space<short>(48 * M);
    TIME(split_channels<<<32 * K, 256>>>(a, c, 6));
}

__global__ void quantise(const float *in, const float *scales, signed char *out, int n) {
    for (int i = X; i < n; i += THREADS) out[i] = __float2int_rn(in[i] / scales[i / 64] * 20);
}
#define WEIGHTS                                                                                    \
    float *a = randoms(28 * M), *s = randoms(448 * K);                                             \
    auto *c = space<signed char>(28 * M)
CASE(quantise, on_50_blocks) {
    WEIGHTS;
    TIME(quantise<<<50, 512>>>(a, s, c, 28 * M));
}
CASE(quantise, on_2112_blocks) {
    WEIGHTS;
    TIME(quantise<<<2112, 256>>>(a, s, c, 28 * M));
}
