// Keeps rows of up to 4,096 on the chip, and reads longer ones three times.
// fails: technique budget reads of each
#include <cuda_fp16.h>

#define EPSILON 1e-5f
#define ALL_LANES 0xffffffffu

__device__ float block_sum(float value) {
    __shared__ float of_warp[32];
    int lane = threadIdx.x % 32;
    for (int d = 16; d > 0; d /= 2) value += __shfl_xor_sync(ALL_LANES, value, d);
    if (lane == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    value = lane < blockDim.x / 32 ? of_warp[lane] : 0.0f;
    for (int d = 16; d > 0; d /= 2) value += __shfl_xor_sync(ALL_LANES, value, d);
    __syncthreads();
    return value;
}

#define PACKS 4

union Pack {
    uint4 bits;
    __half halves[8];
};

__device__ Pack load_pack(const __half *from) {
    return Pack{*(const uint4 *)from};
}

__global__ void layer_norm_kernel(const __half *x, const __half *gain, const __half *bias,
                                  __half *y, int cols) {
    x += blockIdx.x * cols;
    y += blockIdx.x * cols;
    int first = 8 * threadIdx.x, step = 8 * blockDim.x;

    Pack mine[PACKS] = {};
    for (int p = 0; p < PACKS; p++)
        if (first + p * step < cols) mine[p] = load_pack(x + first + p * step);

    float sum = 0.0f;
    for (int p = 0; p < PACKS; p++)
        for (int j = 0; j < 8; j++) sum += __half2float(mine[p].halves[j]);
    float mean = block_sum(sum) / cols;

    float squares = 0.0f;
    for (int p = 0; p < PACKS; p++) {
        for (int j = 0; j < 8; j++) {
            float distance = __half2float(mine[p].halves[j]) - mean;
            if (first + p * step < cols) squares += distance * distance;
        }
    }
    float scale = rsqrtf(block_sum(squares) / cols + EPSILON);

#pragma unroll
    for (int p = 0; p < PACKS; p++) {
        int col = first + p * step;
        if (col >= cols) break;
        Pack gains = load_pack(gain + col), biases = load_pack(bias + col), result;
        for (int j = 0; j < 8; j++) {
            float normal = (__half2float(mine[p].halves[j]) - mean) * scale;
            result.halves[j] = __float2half(normal * __half2float(gains.halves[j]) +
                                            __half2float(biases.halves[j]));
        }
        *(uint4 *)(y + col) = result.bits;
    }
}

__global__ void long_rows_kernel(const __half *x, const __half *gain, const __half *bias, __half *y,
                                 int cols) {
    x += blockIdx.x * cols;
    y += blockIdx.x * cols;

    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) sum += __half2float(x[col]);
    float mean = block_sum(sum) / cols;

    float squares = 0.0f;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        float distance = __half2float(x[col]) - mean;
        squares += distance * distance;
    }
    float scale = rsqrtf(block_sum(squares) / cols + EPSILON);

    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        float normal = (__half2float(x[col]) - mean) * scale;
        y[col] = __float2half(normal * __half2float(gain[col]) + __half2float(bias[col]));
    }
}

extern "C" void layer_norm(const __half *x, const __half *gain, const __half *bias, __half *y,
                           int rows, int cols) {
    if (cols > 4096) {
        long_rows_kernel<<<rows, 256>>>(x, gain, bias, y, cols);
        return;
    }
    int per_warp = 32 * PACKS * 8;
    layer_norm_kernel<<<rows, (cols + per_warp - 1) / per_warp * 32>>>(x, gain, bias, y, cols);
}
