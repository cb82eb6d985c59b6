// Chases, gathers, images, sparse products, atomics and layouts.
#include "../cases.cuh"

__global__ void wander(const int *edges, int *out, int steps) {
    unsigned state = X, at = X;
    for (int i = 0; i < steps; i++) at = edges[8 * at + ((state = state * 69069 + 1) >> 29)];
    out[X] = at;
}
static void wander_among(int vertices, int blocks, int steps) {
    int *edges = FILL(int, 8 * vertices, draw() % vertices), *c = space<int>(blocks * 256);
    TIME(wander<<<blocks, 256>>>(edges, c, steps));
}
CASE(wander_in_l2, on_6_blocks) {
    wander_among(200000, 6, 600);
}
CASE(wander_in_dram, on_500_blocks) {
    wander_among(4 * M, 500, 60);
}

__global__ void automaton(const unsigned char *text, const short *table, short *out, int each) {
    int state = 0;
    for (int i = 0; i < each; i++) state = table[state * 32 + text[i * THREADS + X]];
    out[X] = state;
}
CASE(automaton, of_16_kb) {
    auto *t = below<unsigned char>(48 * M, 32);
    short *table = below<short>(8 * K, 256), *c = space<short>(192 * K);
    TIME(automaton<<<768, 256>>>(t, table, c, 256));
}

__global__ void look_up(const int *keys, const float *table, float *out, int n) {
    for (int i = X; i < n; i += THREADS) out[i] = 2 * table[keys[i]];
}
static void look_up_in(int words) {
    int *keys = FILL(int, 10 * M, draw() % words);
    float *t = randoms(words), *c = space(10 * M);
    TIME(look_up<<<2 * K, 512>>>(keys, t, c, 10 * M));
}
CASE(look_up, in_100_kb) {
    look_up_in(25000);
}
CASE(look_up, in_12_mb) {
    look_up_in(3 * M);
}
CASE(look_up, in_256_mb) {
    look_up_in(64 * M);
}

__global__ void bags(const int *words, const float4 *table, float4 *out) {
    float4 sum = {};
    for (int i = 0; i < 10; i++) {
        float4 v = table[words[X / 16 * 10 + i] * 16 + X % 16];
        sum.x += v.x, sum.y += v.y, sum.z += v.z, sum.w += v.w;
    }
    out[X] = sum;
}
CASE(bags, of_10_rows) {
    int *w = FILL(int, 1280 * K, draw() % 600000);
    float *t = randoms(600000 * 64), *c = space(8 * M);
    TIME(bags<<<8 * K, 256>>>(w, (float4 *)t, (float4 *)c));
}

__global__ void deal(const int *in, int *out, int hands) {
    out[X % hands * (THREADS / hands) + X / hands] = in[X];
}
CASE(deal, to_4_hands) {
    int *a = below(20 * M, 99), *c = space<int>(20 * M);
    TIME(deal<<<80 * K, 256>>>(a, c, 4));
}
CASE(deal, to_64_hands) {
    int *a = below(20 * M, 99), *c = space<int>(20 * M);
    TIME(deal<<<80 * K, 256>>>(a, c, 64));
}

__global__ void dilate(const float *in, float *out, int w, int h) {
    int x = X, y = Y;
    float top = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++)
            if (x + i >= 0 && x + i < w && y + j >= 0 && y + j < h)
                top = fmaxf(top, in[(y + j) * w + x + i]);
    out[y * w + x] = top;
}
__global__ void dilate_by_tiles(const float *in, float *out, int w, int h) {
    __shared__ float tile[32][32];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 28 + tx - 2,
        y = blockIdx.y * 28 + ty - 2;
    tile[ty][tx] = x >= 0 && x < w && y >= 0 && y < h ? in[y * w + x] : 0;
    __syncthreads();
    if (tx < 2 || tx > 29 || ty < 2 || ty > 29) return;
    float top = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++) top = fmaxf(top, tile[ty + j][tx + i]);
    out[y * w + x] = top;
}
#define IMAGE float *a = randoms(4480 * 3584), *c = space(4480 * 3584)
CASE(dilate, global) {
    IMAGE;
    TIME(dilate<<<dim3(280, 224), dim3(16, 16)>>>(a, c, 4480, 3584));
}
CASE(dilate, tiles) {
    IMAGE;
    TIME(dilate_by_tiles<<<dim3(160, 128), dim3(32, 32)>>>(a, c, 4480, 3584));
}

__global__ void match_blocks(const unsigned char *left, const unsigned char *right, char *out,
                             int w) {
    int best = 1 << 30, shift = 0;
    for (int d = 0; d < 16; d++) {
        int sum = 0;
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++)
                sum += abs(left[(Y + j) * w + X + i] - right[(Y + j) * w + X + i + d]);
        if (sum < best) best = sum, shift = d;
    }
    out[Y * w + X] = shift;
}
CASE(stereo, sixteen_shifts) {
    auto *l = below<unsigned char>(2560 * 1444, 256), *r = below<unsigned char>(2560 * 1444, 256);
    char *c = space<char>(2560 * 1440);
    TIME(match_blocks<<<dim3(80, 180), dim3(32, 8)>>>(l, r, c, 2560));
}

__global__ void average_cube(const float *in, float *out, int n) {
    int z = blockIdx.z * blockDim.z + threadIdx.z, side = n + 2;
    float sum = 0;
    for (int k = 0; k < 27; k++) sum += in[((z + k / 9) * side + Y + k / 3 % 3) * side + X + k % 3];
    out[(z * n + Y) * n + X] = sum / 27;
}
CASE(cube, of_27_points) {
    float *a = randoms(258 * 258 * 258), *c = space(16 * M);
    TIME(average_cube<<<dim3(8, 64, 64), dim3(32, 4, 4)>>>(a, c, 256));
}

__global__ void moving_average(const double *in, double *out, int window) {
    double sum = 0;
    for (int i = 0; i < window; i++) sum += in[X + i];
    out[X] = sum / window;
}
CASE(moving_average, of_50_doubles) {
    double *a = randoms<double>(6 * M + 50), *c = space<double>(6 * M);
    TIME(moving_average<<<24 * K, 256>>>(a, c, 50));
}

__global__ void unfold(const float *in, float *out, int side) {
    int x = X % side, y = X / side % side, channel = X / side / side;
    for (int k = 0; k < 9; k++)
        out[((channel * 9 + k) * side + y) * side + x] =
            in[(channel * (side + 2) + y + k / 3) * (side + 2) + x + k % 3];
}
CASE(unfold, three_by_three) {
    float *a = randoms(96 * 226 * 226), *c = space(9 * 96 * 224 * 224);
    TIME(unfold<<<96 * 196, 256>>>(a, c, 224));
}

__global__ void by_rows(const int *starts, const int *columns, const float *values, const float *x,
                        float *y, int lanes) {
    float sum = 0;
    for (int e = starts[X / lanes] + X % lanes; e < starts[X / lanes + 1]; e += lanes)
        sum += values[e] * x[columns[e]];
    for (int d = lanes / 2; d; d /= 2) sum += __shfl_down_sync(FULL, sum, d);
    if (X % lanes == 0) y[X / lanes] = sum;
}
#define LONG_ROWS                                                                                  \
    int *s = FILL(int, 32 * K + 1, 300 * i), *j = below(9600 * K, 32 * K);                         \
    float *v = randoms(9600 * K), *x = randoms(32 * K), *y = space(32 * K)
CASE(rows_of_300, by_thread) {
    LONG_ROWS;
    TIME(by_rows<<<128, 256>>>(s, j, v, x, y, 1));
}
CASE(rows_of_300, by_warp) {
    LONG_ROWS;
    TIME(by_rows<<<4 * K, 256>>>(s, j, v, x, y, 32));
}

__global__ void by_diagonals(const float *values, const int *offsets, const float *x, float *y,
                             int n) {
    float sum = 0;
    for (int d = 0; d < 11; d++) {
        int column = X + offsets[d];
        if (column >= 0 && column < n) sum += values[d * n + X] * x[column];
    }
    y[X] = sum;
}
CASE(diagonals, eleven) {
    int *o = FILL(int, 11, ((int)i - 5) * abs((int)i - 5) * 301);
    float *v = randoms(44 * M), *x = randoms(4 * M), *y = space(4 * M);
    TIME(by_diagonals<<<16 * K, 256>>>(v, o, x, y, 4 * M));
}

__global__ void spread_labels(const int *edges, const int *labels, int *out) {
    int lowest = labels[X];
    for (int e = 0; e < 6; e++) lowest = min(lowest, labels[edges[6 * X + e]]);
    out[X] = lowest;
}
CASE(labels, one_round) {
    int *e = FILL(int, 12 * M, draw() % (2 * M)), *l = below(2 * M, M), *c = space<int>(2 * M);
    TIME(spread_labels<<<8 * K, 256>>>(e, l, c));
}

__global__ void keep_large(const float *in, float *out, unsigned *count) {
    if (in[X] > 1) out[atomicAdd(count, 1) % THREADS] = in[X];
}
CASE(keep_large, by_tickets) {
    float *a = randoms(12 * M), *c = space(12 * M);
    unsigned *n = zeros<unsigned>(1);
    TIME(keep_large<<<48 * K, 256>>>(a, c, n));
}

__global__ void sum_columns_by_atomics(const float *in, float *sums, int w) {
    atomicAdd(&sums[X], in[Y * w + X]);
}
__global__ void sum_columns_by_strips(const float *in, float *sums, int w) {
    float sum = 0;
    for (int r = 0; r < 64; r++) sum += in[(Y * 64 + r) * w + X];
    atomicAdd(&sums[X], sum);
}
#define COLUMNS float *a = randoms(8192 * 3072), *c = zeros(3072)
CASE(column_sums, atomics) {
    COLUMNS;
    TIME(sum_columns_by_atomics<<<dim3(12, 8192), 256>>>(a, c, 3072));
}
CASE(column_sums, strips) {
    COLUMNS;
    TIME(sum_columns_by_strips<<<dim3(12, 128), 256>>>(a, c, 3072));
}

__global__ void gemv_again(const float *a, const float *x, float *y, int n) {
    float sum = 0;
    for (int k = threadIdx.x; k < n; k += 128) sum += a[blockIdx.x * n + k] * x[blockIdx.y * n + k];
    for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(FULL, sum, d);
    if (threadIdx.x % 32 == 0)
        y[(blockIdx.y * gridDim.x + blockIdx.x) * 4 + threadIdx.x / 32] = sum;
}
CASE(vectors_in_turn, on_16_mb) {
    float *a = randoms(4 * M), *x = randoms(32 * 4 * K), *y = space(128 * K);
    TIME(gemv_again<<<dim3(K, 32), 128>>>(a, x, y, 4 * K));
}
CASE(larger_vectors_in_turn, on_64_mb) {
    float *a = randoms(16 * M), *x = randoms(8 * 4 * K), *y = space(128 * K);
    TIME(gemv_again<<<dim3(4 * K, 8), 128>>>(a, x, y, 4 * K));
}

__global__ void eliminate(float *a, int n, int pivot, bool x_is_row) {
    int row = x_is_row ? X : Y, column = x_is_row ? Y : X;
    if (row > pivot && column > pivot)
        a[row * n + column] -= 0.001f * a[row * n + pivot] * a[pivot * n + column];
}
CASE(eliminate, rows_on_x) {
    float *a = randoms(4400 * 4400);
    TIME(eliminate<<<dim3(275, 275), dim3(16, 16)>>>(a, 4400, 10, true));
}
CASE(eliminate, rows_on_y) {
    float *a = randoms(4400 * 4400);
    TIME(eliminate<<<dim3(275, 275), dim3(16, 16)>>>(a, 4400, 10, false));
}

template <class T> __global__ void reverse(const T *in, T *out, int n) {
    for (int i = X; i < n; i += THREADS) out[n - 1 - i] = in[i];
}
#define BYTES int *a = below(16 * M, 999), *c = space<int>(16 * M)
CASE(reverse, shorts) {
    BYTES;
    TIME(reverse<<<128 * K, 256>>>((short *)a, (short *)c, 32 * M));
}
CASE(reverse, vectors) {
    BYTES;
    TIME(reverse<<<16 * K, 256>>>((int4 *)a, (int4 *)c, 4 * M));
}
CASE(reverse, on_30_blocks) {
    BYTES;
    TIME(reverse<<<30, 1024>>>(a, c, 16 * M));
}
