// Streaming, records, transposes and stencils, mostly on pictures. The model is not tuned on these.
#include "../cases.cuh"

__global__ void darken_bytes(const unsigned char *a, const unsigned char *b, unsigned char *out) {
    out[X] = min(a[X], b[X]);
}
__device__ uchar4 darker(uchar4 p, uchar4 q) {
    return make_uchar4(min(p.x, q.x), min(p.y, q.y), min(p.z, q.z), min(p.w, q.w));
}
__global__ void darken_pixels(const uchar4 *a, const uchar4 *b, uchar4 *out) {
    out[X] = darker(a[X], b[X]);
}
#define LAYERS                                                                                     \
    unsigned char *a = below<unsigned char>(56 * M, 256), *b = below<unsigned char>(56 * M, 256),  \
                  *c = space<unsigned char>(56 * M)
CASE(darken, bytes) {
    LAYERS;
    TIME(darken_bytes<<<224 * K, 256>>>(a, b, c));
}
CASE(darken, four_bytes) {
    LAYERS;
    TIME(darken_pixels<<<56 * K, 256>>>((uchar4 *)a, (uchar4 *)b, (uchar4 *)c));
}

__global__ void momentum_step(float *weights, float *speeds, const float *slopes, int n) {
    for (int i = X; i < n; i += THREADS) {
        float speed = 0.9f * speeds[i] + slopes[i];
        speeds[i] = speed, weights[i] -= 0.01f * speed;
    }
}
static void momentum_on(int blocks) {
    float *a = randoms(14 * M), *b = randoms(14 * M), *c = randoms(14 * M);
    TIME(momentum_step<<<blocks, 512>>>(a, b, c, 14 * M));
}
CASE(momentum, on_36_blocks) {
    momentum_on(36);
}
CASE(momentum, on_4096_blocks) {
    momentum_on(4096);
}

struct Vertex {
    float x, y, z, normal[3], u, v, shine, weight;
};
__global__ void depths_of_records(const Vertex *vertices, float *out) {
    out[X] = 0.6f * vertices[X].x + 0.48f * vertices[X].y + 0.64f * vertices[X].z;
}
__global__ void depths_of_arrays(const float *x, const float *y, const float *z, float *out) {
    out[X] = 0.6f * x[X] + 0.48f * y[X] + 0.64f * z[X];
}
CASE(depths, records_of_40) {
    float *a = randoms(70 * M), *c = space(7 * M);
    TIME(depths_of_records<<<28 * K, 256>>>((Vertex *)a, c));
}
CASE(depths, arrays) {
    float *x = randoms(7 * M), *y = randoms(7 * M), *z = randoms(7 * M), *c = space(7 * M);
    TIME(depths_of_arrays<<<28 * K, 256>>>(x, y, z, c));
}

__global__ void set_channel(float *pixels, const float *values, int channels) {
    pixels[X * channels + channels - 1] = values[X];
}
CASE(set_channel, last_of_five) {
    float *pixels = randoms(40 * M), *values = randoms(8 * M);
    TIME(set_channel<<<32 * K, 256>>>(pixels, values, 5));
}

__global__ void symmetrise(const float *a, float *out, int n) {
    out[Y * n + X] = (a[Y * n + X] + a[X * n + Y]) / 2;
}
template <int PITCH> __global__ void symmetrise_by_tiles(const float *a, float *out, int n) {
    __shared__ float mirror[32][PITCH];
    int x = threadIdx.x, left = 32 * blockIdx.x, top = 32 * blockIdx.y;
    for (int y = threadIdx.y; y < 32; y += 8) mirror[y][x] = a[(left + y) * n + top + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8) {
        int i = (top + y) * n + left + x;
        out[i] = (a[i] + mirror[x][y]) / 2;
    }
}
#define SQUARE float *a = randoms(4800 * 4800), *c = space(4800 * 4800)
CASE(symmetrise, direct) {
    SQUARE;
    TIME(symmetrise<<<dim3(150, 600), dim3(32, 8)>>>(a, c, 4800));
}
CASE(symmetrise, conflicts) {
    SQUARE;
    TIME(symmetrise_by_tiles<32><<<dim3(150, 150), dim3(32, 8)>>>(a, c, 4800));
}
CASE(symmetrise, padded) {
    SQUARE;
    TIME(symmetrise_by_tiles<33><<<dim3(150, 150), dim3(32, 8)>>>(a, c, 4800));
}

__global__ void react(const float2 *in, float2 *out, int n) {
    int x = X, y = Y;
    float2 p = in[y * n + x], west = in[y * n + (x + n - 1) % n], east = in[y * n + (x + 1) % n];
    float2 north = in[(y + n - 1) % n * n + x], south = in[(y + 1) % n * n + x];
    float rate = p.x * p.y * p.y;
    float du = 0.2f * (west.x + east.x + north.x + south.x - 4 * p.x) - rate + 0.04f * (1 - p.x);
    float dv = 0.1f * (west.y + east.y + north.y + south.y - 4 * p.y) + rate - 0.1f * p.y;
    out[y * n + x] = make_float2(p.x + du, p.y + dv);
}
CASE(reaction, wrapped) {
    float *a = randoms(2 * 3360 * 3360), *c = space(2 * 3360 * 3360);
    TIME(react<<<dim3(210, 210), dim3(16, 16)>>>((float2 *)a, (float2 *)c, 3360));
}

// The input has a border of 4 pixels on every side.
__global__ void local_contrast(const float *in, float *out, int w) {
    float sum = 0, squares = 0;
    for (int j = 0; j < 9; j++)
        for (int i = 0; i < 9; i++) {
            float value = in[(Y + j) * (w + 8) + X + i];
            sum += value, squares += value * value;
        }
    out[Y * w + X] = squares - sum * sum * (1.f / 81);
}
__global__ void local_contrast_by_tiles(const float *in, float *out, int w) {
    __shared__ float tile[24][40];
    for (int y = threadIdx.y; y < 24; y += 16)
        for (int x = threadIdx.x; x < 40; x += 32)
            tile[y][x] = in[(16 * blockIdx.y + y) * (w + 8) + 32 * blockIdx.x + x];
    __syncthreads();
    float sum = 0, squares = 0;
    for (int j = 0; j < 9; j++)
        for (int i = 0; i < 9; i++) {
            float value = tile[threadIdx.y + j][threadIdx.x + i];
            sum += value, squares += value * value;
        }
    out[Y * w + X] = squares - sum * sum * (1.f / 81);
}
#define PHOTO float *a = randoms(3848 * 2168), *c = space(3840 * 2160)
CASE(local_contrast, global) {
    PHOTO;
    TIME(local_contrast<<<dim3(120, 135), dim3(32, 16)>>>(a, c, 3840));
}
CASE(local_contrast, tiles) {
    PHOTO;
    TIME(local_contrast_by_tiles<<<dim3(120, 135), dim3(32, 16)>>>(a, c, 3840));
}

__global__ void carry_smoke(const double *in, double *out, int n) {
    int x = X, y = Y;
    if (!x || !y) return;
    for (int z = 1; z < n; z++) {
        int i = (z * n + y) * n + x;
        out[i] = 0.4 * in[i] + 0.3 * in[i - 1] + 0.2 * in[i - n] + 0.1 * in[i - n * n];
    }
}
CASE(smoke, column_for_each_thread) {
    double *a = randoms<double>(240 * 240 * 240), *c = space<double>(240 * 240 * 240);
    TIME(carry_smoke<<<dim3(15, 15), dim3(16, 16)>>>(a, c, 240));
}

__global__ void subtract_background(const float *frames, const float *background, const float *gain,
                                    float *out) {
    int i = blockIdx.y * THREADS + X;
    out[i] = (frames[i] - background[X]) * gain[X];
}
CASE(background, of_24_frames) {
    int pixels = 1280 * 720;
    float *a = randoms(24 * pixels), *b = randoms(pixels), *gain = randoms(pixels);
    float *c = space(24 * pixels);
    TIME(subtract_background<<<dim3(3600, 24), 256>>>(a, b, gain, c));
}
