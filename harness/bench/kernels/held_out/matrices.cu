// Dense and sparse products, reductions and scans. The model is not tuned on these.
#include "../cases.cuh"

template <bool ROWS_ON_X> __global__ void two_steps(const float *p, float *out, int n) {
    int row = ROWS_ON_X ? X : Y, column = ROWS_ON_X ? Y : X;
    if (row >= n || column >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += p[row * n + k] * p[k * n + column];
    out[row * n + column] = sum;
}
__global__ void two_steps_by_tiles(const float *p, float *out, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = Y, column = X;
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        left[y][x] = row < n && k + x < n ? p[row * n + k + x] : 0;
        right[y][x] = column < n && k + y < n ? p[(k + y) * n + column] : 0;
        __syncthreads();
        for (int j = 0; j < 16; j++) sum += left[y][j] * right[j][x];
        __syncthreads();
    }
    if (row < n && column < n) out[row * n + column] = sum;
}
#define CHAIN float *a = randoms(1250 * 1250), *c = space(1250 * 1250)
CASE(markov, rows_on_x) {
    CHAIN;
    TIME(two_steps<true><<<dim3(40, 157), dim3(32, 8)>>>(a, c, 1250));
}
CASE(markov, naive) {
    CHAIN;
    TIME(two_steps<false><<<dim3(40, 157), dim3(32, 8)>>>(a, c, 1250));
}
CASE(markov, tiles) {
    CHAIN;
    TIME(two_steps_by_tiles<<<dim3(79, 79), dim3(16, 16)>>>(a, c, 1250));
}

template <int EACH>
__global__ void mix_channels(const float *in, const float *weights, float *out, int channels) {
    float sums[EACH] = {};
    int first = blockIdx.y * EACH;
    for (int k = 0; k < channels; k++) {
        float value = in[k * THREADS + X];
        for (int j = 0; j < EACH; j++) sums[j] += weights[(first + j) * channels + k] * value;
    }
    for (int j = 0; j < EACH; j++) out[(first + j) * THREADS + X] = sums[j];
}
#define CHANNELS float *a = randoms(96 * 50176), *w = randoms(128 * 96), *c = space(128 * 50176)
CASE(mix_channels, one_each) {
    CHANNELS;
    TIME(mix_channels<1><<<dim3(196, 128), 256>>>(a, w, c, 96));
}
CASE(mix_channels, eight_each) {
    CHANNELS;
    TIME(mix_channels<8><<<dim3(196, 16), 256>>>(a, w, c, 96));
}

__global__ void elements_product(const double *a, const double *b, double *c) {
    __shared__ double left[24][24], right[24][24];
    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * 576 + y * 24 + x;
    left[y][x] = a[i], right[y][x] = b[i];
    __syncthreads();
    double sum = 0;
    for (int k = 0; k < 24; k++) sum += left[y][k] * right[k][x];
    c[i] = sum;
}
CASE(elements, of_24_by_24) {
    double *a = randoms<double>(576 * 15000), *b = randoms<double>(576 * 15000);
    double *c = space<double>(576 * 15000);
    TIME(elements_product<<<15000, dim3(24, 24)>>>(a, b, c));
}

template <int LANES>
__global__ void truss_product(const int *starts, const int *columns, const double *values,
                              const double *v, double *out) {
    int row = X / LANES, lane = X % LANES, end = starts[row + 1];
    double sum = 0;
    for (int i = starts[row] + lane; i < end; i += LANES) sum += values[i] * v[columns[i]];
    for (int gap = LANES / 2; gap; gap /= 2) sum += __shfl_xor_sync(FULL, sum, gap);
    if (!lane) out[row] = sum;
}
template <int LANES> static void truss_with() {
    int rows = 160 * K;
    int *starts = FILL(int, rows + 1, 54 * i);
    int *columns = FILL(int, 54 * rows, (i / 54 + i % 54 / 6 * 700 + i % 6) % rows);
    double *values = randoms<double>(54 * rows), *v = randoms<double>(rows),
           *c = space<double>(rows);
    TIME(truss_product<LANES><<<rows / 256 * LANES, 256>>>(starts, columns, values, v, c));
}
CASE(truss, by_thread) {
    truss_with<1>();
}
CASE(truss, by_16_lanes) {
    truss_with<16>();
}

__global__ void score_documents(const int *starts, const int *words, const float *counts,
                                const float *weights, float *out) {
    float sum = 0;
    for (int i = starts[X]; i < starts[X + 1]; i++) sum += counts[i] * weights[words[i]];
    out[X] = 1 / (1 + expf(-sum));
}
CASE(documents, of_1_to_24_words) {
    int entries = 0, *starts = FILL(int, M + 1, entries += i ? 1 + draw() % 24 : 0);
    int *words = below(entries, 250000);
    float *counts = randoms(entries), *weights = randoms(250000), *c = space(M);
    TIME(score_documents<<<4 * K, 256>>>(starts, words, counts, weights, c));
}

__global__ void count_changes_by_tree(const int *a, const int *b, int *total) {
    __shared__ int v[256];
    int t = threadIdx.x;
    v[t] = a[X] != b[X];
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        if (t % (2 * gap) == 0) v[t] += v[t + gap];
    }
    if (!t) atomicAdd(total, v[0]);
}
__global__ void count_changes_by_votes(const int *a, const int *b, int *total, int n) {
    int count = 0;
    for (int i = X; i < n; i += THREADS) count += __popc(__ballot_sync(FULL, a[i] != b[i]));
    if (threadIdx.x % 32 == 0) atomicAdd(total, count);
}
#define VERSIONS int *a = below(15 * M, 3), *b = below(15 * M, 3), *c = zeros<int>(1)
CASE(changes, divergent_tree) {
    VERSIONS;
    TIME(count_changes_by_tree<<<60 * K, 256>>>(a, b, c));
}
CASE(changes, votes) {
    VERSIONS;
    TIME(count_changes_by_votes<<<960, 256>>>(a, b, c, 15 * M));
}

__global__ void standardise(const float *in, float *out, int length) {
    const float *row = in + X / 32 * length;
    int lane = X % 32;
    float sum = 0, squares = 0;
    for (int i = lane; i < length; i += 32) sum += row[i], squares += row[i] * row[i];
    for (int gap = 16; gap; gap /= 2)
        sum += __shfl_xor_sync(FULL, sum, gap), squares += __shfl_xor_sync(FULL, squares, gap);
    float mean = sum / length, scale = rsqrtf(squares / length - mean * mean + 1e-5f);
    for (int i = lane; i < length; i += 32) out[X / 32 * length + i] = (row[i] - mean) * scale;
}
CASE(standardise, rows_of_768) {
    float *a = randoms(24 * M), *c = space(24 * M);
    TIME(standardise<<<8 * K, 128>>>(a, c, 768));
}

__global__ void distances_run(const float *in, float *out) {
    __shared__ float v[1024];
    int t = threadIdx.x, first = blockIdx.x * 1024;
    v[t] = in[first + t], v[t + 512] = in[first + t + 512];
    for (int gap = 1; gap < 1024; gap *= 2) {
        __syncthreads();
        int i = 2 * gap * (t + 1) - 1;
        if (i < 1024) v[i] += v[i - gap];
    }
    for (int gap = 256; gap; gap /= 2) {
        __syncthreads();
        int i = 2 * gap * (t + 1) - 1;
        if (i + gap < 1024) v[i + gap] += v[i];
    }
    __syncthreads();
    out[first + t] = v[t], out[first + t + 512] = v[t + 512];
}
CASE(distances_run, up_and_down) {
    float *a = randoms(14 * M), *c = space(14 * M);
    TIME(distances_run<<<14 * K, 512>>>(a, c));
}

__global__ void stock_levels(const int *changes, int *levels, int days) {
    int lane = threadIdx.x, carried = 0;
    for (int i = blockIdx.x * days + lane; i < (blockIdx.x + 1) * days; i += 32) {
        int sum = changes[i];
        for (int gap = 1; gap < 32; gap *= 2) {
            int before = __shfl_up_sync(FULL, sum, gap);
            if (lane >= gap) sum += before;
        }
        levels[i] = carried + sum;
        carried += __shfl_sync(FULL, sum, 31);
    }
}
CASE(stock_levels, on_400_warps) {
    int *a = below(400 * 40000, 50), *c = space<int>(400 * 40000);
    TIME(stock_levels<<<400, 32>>>(a, c, 40000));
}

__global__ void autocorrelation(const float *signal, float *out, int n) {
    __shared__ float v[256];
    float sum = 0;
    for (int i = threadIdx.x; i + blockIdx.x < n; i += 256)
        sum += signal[i] * signal[i + blockIdx.x];
    v[threadIdx.x] = sum;
    for (int gap = 128; gap; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap) v[threadIdx.x] += v[threadIdx.x + gap];
    }
    if (!threadIdx.x) out[blockIdx.x] = v[0];
}
CASE(autocorrelation, each_block_reads_3_mb) {
    float *a = randoms(750000), *c = space(700);
    TIME(autocorrelation<<<700, 256>>>(a, c, 750000));
}
