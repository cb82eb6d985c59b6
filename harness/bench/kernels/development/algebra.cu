// Dense and sparse products, reductions and scans.
#include "../cases.cuh"

__global__ void covariance(const float *data, float *out, int samples, int n) {
    float sum = 0;
    for (int s = 0; s < samples; s++) sum += data[s * n + Y] * data[s * n + X];
    out[Y * n + X] = sum / samples;
}
__global__ void covariance_by_patches(const float *data, float *out, int samples, int n) {
    __shared__ float rows[16][64], columns[16][64];
    int x = threadIdx.x, y = threadIdx.y, top = 64 * blockIdx.y, left = 64 * blockIdx.x;
    float sums[4][4] = {};
    for (int s = 0; s < samples; s += 16) {
        for (int i = 0; i < 64; i += 16) {
            rows[y][x + i] = data[(s + y) * n + top + x + i];
            columns[y][x + i] = data[(s + y) * n + left + x + i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int j = 0; j < 4; j++)
                for (int i = 0; i < 4; i++)
                    sums[j][i] += rows[k][y + 16 * j] * columns[k][x + 16 * i];
        __syncthreads();
    }
    for (int j = 0; j < 4; j++)
        for (int i = 0; i < 4; i++)
            out[(top + y + 16 * j) * n + left + x + 16 * i] = sums[j][i] / samples;
}
#define SAMPLES float *a = randoms(1200 * 1792), *c = space(1792 * 1792)
CASE(covariance, naive) {
    SAMPLES;
    TIME(covariance<<<dim3(56, 224), dim3(32, 8)>>>(a, c, 1200, 1792));
}
CASE(covariance, patches) {
    SAMPLES;
    TIME(covariance_by_patches<<<dim3(28, 28), dim3(16, 16)>>>(a, c, 1200, 1792));
}

__global__ void ratings(const float *users, const float *films, float *out, int depth) {
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += users[Y * depth + k] * films[X * depth + k];
    out[Y * THREADS + X] = sum;
}
template <int PITCH>
__global__ void ratings_by_tiles(const float *users, const float *films, float *out, int depth) {
    __shared__ float user[32][PITCH], film[32][PITCH];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int k = 0; k < depth; k += 32) {
        user[y][x] = users[Y * depth + k + x];
        film[y][x] = films[(32 * blockIdx.x + y) * depth + k + x];
        __syncthreads();
        for (int j = 0; j < 32; j++) sum += user[y][j] * film[x][j];
        __syncthreads();
    }
    out[Y * THREADS + X] = sum;
}
#define TASTES float *a = randoms(3200 * 160), *b = randoms(1920 * 160), *c = space(3200 * 1920)
CASE(ratings, naive) {
    TASTES;
    TIME(ratings<<<dim3(120, 200), dim3(16, 16)>>>(a, b, c, 160));
}
CASE(ratings, conflicts) {
    TASTES;
    TIME(ratings_by_tiles<32><<<dim3(60, 100), dim3(32, 32)>>>(a, b, c, 160));
}
CASE(ratings, padded) {
    TASTES;
    TIME(ratings_by_tiles<33><<<dim3(60, 100), dim3(32, 32)>>>(a, b, c, 160));
}

__global__ void triangular_product(const double *lower, const double *b, double *c, int n) {
    int row = Y, column = X;
    if (row >= n || column >= n) return;
    double sum = 0;
    for (int k = 0; k <= row; k++) sum += lower[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
CASE(triangular_product, doubles) {
    double *a = randoms<double>(1300 * 1300), *b = randoms<double>(1300 * 1300);
    double *c = space<double>(1300 * 1300);
    TIME(triangular_product<<<dim3(82, 82), dim3(16, 16)>>>(a, b, c, 1300));
}

template <int LANES>
__global__ void citations(const int *starts, const int *columns, const float *values,
                          const float *v, float *out) {
    int row = X / LANES, lane = X % LANES;
    float sum = 0;
    for (int i = starts[row] + lane; i < starts[row + 1]; i += LANES)
        sum += values[i] * v[columns[i]];
    for (int gap = LANES / 2; gap; gap /= 2) sum += __shfl_down_sync(FULL, sum, gap);
    if (!lane) out[row] = sum;
}
template <int LANES> static void citations_with() {
    int rows = 192 * K, entries = 0;
    int *starts = FILL(int, rows + 1, entries += i ? 20 + i * i * 2654435761u % 101 : 0);
    int *columns = below(entries, rows);
    float *values = randoms(entries), *v = randoms(rows), *c = space(rows);
    TIME(citations<LANES><<<rows / 128 * LANES, 128>>>(starts, columns, values, v, c));
}
CASE(citations, by_thread) {
    citations_with<1>();
}
CASE(citations, by_warp) {
    citations_with<32>();
}

__global__ void mesh_product(const int *columns, const double *values, const double *v, double *out,
                             int width) {
    double sum = 0;
    for (int k = 0; k < width; k++) sum += values[k * THREADS + X] * v[columns[k * THREADS + X]];
    out[X] = sum;
}
CASE(mesh_product, padded_rows_of_9) {
    int *columns = FILL(int, 9 * M, (i + draw() % 600) % M);
    double *values = randoms<double>(9 * M), *v = randoms<double>(M), *c = space<double>(M);
    TIME(mesh_product<<<4 * K, 256>>>(columns, values, v, c, 9));
}

__global__ void absolute_sum_by_strides(const float *in, float *total) {
    __shared__ float v[512];
    v[threadIdx.x] = fabsf(in[X]);
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        int i = 2 * gap * threadIdx.x;
        if (i < blockDim.x) v[i] += v[i + gap];
    }
    if (!threadIdx.x) atomicAdd(total, v[0]);
}
__global__ void absolute_sum_by_shuffles(const float *in, float *total, int n) {
    float sum = 0;
    for (int i = X; i < n; i += THREADS) sum += fabsf(in[i]);
    for (int gap = 16; gap; gap /= 2) sum += __shfl_xor_sync(FULL, sum, gap);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
CASE(absolute_sum, strided_tree) {
    float *a = randoms(28 * M), *c = zeros(1);
    TIME(absolute_sum_by_strides<<<56 * K, 512>>>(a, c));
}
CASE(absolute_sum, shuffles) {
    float *a = randoms(28 * M), *c = zeros(1);
    TIME(absolute_sum_by_shuffles<<<800, 256>>>(a, c, 28 * M));
}

__global__ void best_class(const float *scores, int *out, int classes) {
    __shared__ float best[128];
    __shared__ int place[128];
    int t = threadIdx.x, at = 0;
    float most = -1;
    for (int i = t; i < classes; i += 128) {
        float score = scores[blockIdx.x * classes + i];
        if (score > most) most = score, at = i;
    }
    best[t] = most, place[t] = at;
    for (int gap = 64; gap; gap /= 2) {
        __syncthreads();
        if (t < gap && best[t + gap] > best[t]) best[t] = best[t + gap], place[t] = place[t + gap];
    }
    if (!t) out[blockIdx.x] = place[0];
}
CASE(best_class, of_1000) {
    float *a = randoms(25000000);
    int *c = space<int>(25000);
    TIME(best_class<<<25000, 128>>>(a, c, 1000));
}

__global__ void running_peak(const float *in, float *out, int length) {
    __shared__ float v[256];
    int t = threadIdx.x;
    float carried = 0;
    for (int i = blockIdx.x * length + t; i < (blockIdx.x + 1) * length; i += 256) {
        v[t] = fmaxf(carried, in[i]);
        __syncthreads();
        for (int gap = 1; gap < 256; gap *= 2) {
            float before = t >= gap ? v[t - gap] : 0;
            __syncthreads();
            v[t] = fmaxf(v[t], before);
            __syncthreads();
        }
        out[i] = v[t], carried = v[255];
        __syncthreads();
    }
}
CASE(running_peak, of_60_long_rows) {
    float *a = randoms(15 * M), *c = space(15 * M);
    TIME(running_peak<<<60, 256>>>(a, c, 256 * K));
}

__global__ void packet_offsets(const int *sizes, int *offsets) {
    __shared__ int totals[8];
    int4 v = ((const int4 *)sizes)[X];
    int own = v.x + v.y + v.z + v.w, sum = own, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (int gap = 1; gap < 32; gap *= 2) {
        int before = __shfl_up_sync(FULL, sum, gap);
        if (lane >= gap) sum += before;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
    sum -= own;
    for (int w = 0; w < warp; w++) sum += totals[w];
    ((int4 *)offsets)[X] = make_int4(sum, sum + v.x, sum + v.x + v.y, sum + own - v.w);
}
CASE(packet_offsets, four_each) {
    int *a = below(20 * M, 1500), *c = space<int>(20 * M);
    TIME(packet_offsets<<<20 * K, 256>>>(a, c));
}

__global__ void residual(const double *a, const double *v, const double *b, double *out, int n) {
    double sum = b[X];
    for (int k = 0; k < n; k++) sum -= a[k * n + X] * v[k];
    out[X] = sum;
}
CASE(residual, on_15_blocks) {
    double *a = randoms<double>(3840 * 3840), *v = randoms<double>(3840);
    double *b = randoms<double>(3840), *c = space<double>(3840);
    TIME(residual<<<15, 256>>>(a, v, b, c, 3840));
}
