// Look-ups, images, graphs, sparse products and layouts.
#include "../cases.cuh"

struct Node {
    int next, value;
};
__global__ void sum_lists(const Node *nodes, int *out, int steps) {
    int sum = 0;
    for (int at = X * 97, i = 0; i < steps; i++, at = nodes[at].next) sum += nodes[at].value;
    out[X] = sum;
}
static void lists_in(int count, int blocks, int steps) {
    int *nodes = FILL(int, 2 * count, draw() % count), *c = space<int>(blocks * 128);
    TIME(sum_lists<<<blocks, 128>>>((Node *)nodes, c, steps));
}
CASE(lists_in_4_mb, two_blocks) {
    lists_in(M / 2, 2, 800);
}
CASE(lists_in_160_mb, full_grid) {
    lists_in(20 * M, 1600, 24);
}

__global__ void jump(const int *next, const int *rank, int *new_next, int *new_rank) {
    int to = next[X];
    new_rank[X] = rank[X] + rank[to];
    new_next[X] = next[to];
}
CASE(list_ranking, one_round) {
    int *n = FILL(int, 6 * M, draw() % (6 * M)), *r = below(6 * M, 9);
    int *c = space<int>(6 * M), *d = space<int>(6 * M);
    TIME(jump<<<24 * K, 256>>>(n, r, c, d));
}

__global__ void interpolate(const float *in, const float *table, float *out, int n) {
    float at = (in[X] - 0.25f) * (n - 1);
    int i = at;
    out[X] = table[i] + (at - i) * (table[i + 1] - table[i]);
}
static void interpolate_in(int n) {
    float *a = randoms(20 * M), *t = randoms(n + 1), *c = space(20 * M);
    TIME(interpolate<<<80 * K, 256>>>(a, t, c, n));
}
CASE(interpolate, in_8_kb) {
    interpolate_in(2 * K);
}
CASE(interpolate, in_2_mb) {
    interpolate_in(M / 2);
}

__global__ void bloom(const unsigned *keys, const unsigned *bits, char *out, unsigned mask) {
    bool found = true;
    for (unsigned k = 0, h = keys[X]; k < 3; k++) {
        h = (h ^ h >> 15) * 2246822519u + k;
        found &= bits[h >> 5 & mask] >> h % 32;
    }
    out[X] = found;
}
CASE(bloom, of_128_mb) {
    unsigned *k = FILL(unsigned, 3 * M, draw()), *b = below<unsigned>(32 * M, ~0u);
    char *c = space<char>(3 * M);
    TIME(bloom<<<12 * K, 256>>>(k, b, c, 32 * M - 1));
}

__global__ void median_of_cross(const unsigned short *in, unsigned short *out, int w) {
    int i = (Y + 1) * w + X, a = in[i - 1], b = in[i + 1], c = in[i - w], d = in[i + w];
    int low = max(min(a, b), min(c, d)), high = min(max(a, b), max(c, d));
    out[i] = max(min(low, high), min(max(low, high), (int)in[i]));
}
CASE(despeckle, shorts) {
    auto *a = below<unsigned short>(6402 * 6400, 4096), *c = space<unsigned short>(6402 * 6400);
    TIME(median_of_cross<<<dim3(100, 1600), dim3(64, 4)>>>(a, c, 6400));
}

__global__ void bilateral(const float *in, float *out, int w, int h) {
    int x = X, y = Y;
    float own = in[y * w + x], sum = 0, weights = 0;
    for (int j = max(y - 2, 0); j <= min(y + 2, h - 1); j++)
        for (int i = max(x - 2, 0); i <= min(x + 2, w - 1); i++) {
            float v = in[j * w + i], weight = __expf(-(v - own) * (v - own));
            sum += weight * v, weights += weight;
        }
    out[y * w + x] = sum / weights;
}
CASE(bilateral, five_by_five) {
    float *a = randoms(4000 * 3000), *c = space(4000 * 3000);
    TIME(bilateral<<<dim3(125, 375), dim3(32, 8)>>>(a, c, 4000, 3000));
}

__global__ void blur_colours(const unsigned char *in, unsigned char *out, int w) {
    for (int c = 0; c < 3; c++) {
        int sum = 0;
        for (int j = 0; j < 5; j++)
            for (int i = 0; i < 5; i++) sum += in[3 * ((Y + j) * w + X + i) + c];
        out[3 * (Y * w + X) + c] = sum / 25;
    }
}
CASE(blur_colours, five_by_five) {
    auto *a = below<unsigned char>(3 * 2560 * 1605, 256),
         *c = space<unsigned char>(3 * 2560 * 1600);
    TIME(blur_colours<<<dim3(160, 100), dim3(16, 16)>>>(a, c, 2560));
}

__global__ void wave(const float *now, float *before, const float *speed, int n) {
    int i = (Y + 2) * n + X;
    float bend = 16 * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n]) - 60 * now[i] -
                 (now[i - 2] + now[i + 2] + now[i - 2 * n] + now[i + 2 * n]);
    before[i] = 2 * now[i] - before[i] + 0.001f * speed[i] * bend;
}
CASE(wave, fourth_order) {
    float *a = randoms(4484 * 4480), *b = randoms(4484 * 4480), *s = randoms(4484 * 4480);
    TIME(wave<<<dim3(140, 280), dim3(32, 16)>>>(a, b, s, 4480));
}

__global__ void stream_cells(const float *in, float *out, int n, int along, int across) {
    int cell = (Y + 1) * n + X;
    float f[9], density = 0;
    for (int q = 0; q < 9; q++)
        density += f[q] = in[(cell + 1 - q % 3 + (1 - q / 3) * n + 1) * across + q * along];
    for (int q = 0; q < 9; q++) out[cell * across + q * along] = 0.4f * f[q] + density / 15;
}
#define LATTICE float *a = randoms(9 * 2052 * 2048), *c = space(9 * 2052 * 2048)
CASE(lattice, records) {
    LATTICE;
    TIME(stream_cells<<<dim3(16, 2048), 128>>>(a, c, 2048, 1, 9));
}
CASE(lattice, planes) {
    LATTICE;
    TIME(stream_cells<<<dim3(16, 2048), 128>>>(a, c, 2048, 2052 * 2048, 1));
}

__global__ void flip(const double *in, double *out, int w, int h) {
    out[Y * h + X] = in[X * w + Y];
}
__global__ void flip_by_tiles(const double *in, double *out, int w, int h) {
    __shared__ double tile[16][17];
    tile[threadIdx.y][threadIdx.x] = in[Y * w + X];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * h + blockIdx.y * 16 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y];
}
#define OBLONG double *a = randoms<double>(4800 * 2560), *c = space<double>(4800 * 2560)
CASE(flip, strided_loads) {
    OBLONG;
    TIME(flip<<<dim3(10, 4800), 256>>>(a, c, 4800, 2560));
}
CASE(flip, tiles) {
    OBLONG;
    TIME(flip_by_tiles<<<dim3(300, 160), dim3(16, 16)>>>(a, c, 4800, 2560));
}

__global__ void enlarge(const float *in, float *out, int w) {
    out[Y * w + X] = in[Y / 2 * (w / 2) + X / 2];
}
CASE(enlarge, twice) {
    float *a = randoms(9 * M), *c = space(36 * M);
    TIME(enlarge<<<dim3(192, 192), dim3(32, 32)>>>(a, c, 6144));
}

__global__ void compare_and_swap(unsigned *keys, int gap) {
    int low = 2 * X - X % gap;
    unsigned a = keys[low], b = keys[low + gap];
    keys[low] = min(a, b), keys[low + gap] = max(a, b);
}
CASE(merge_step, in_global) {
    unsigned *a = below<unsigned>(32 * M, ~0u);
    TIME(compare_and_swap<<<32 * K, 512>>>(a, 4));
}

template <int LANES>
__global__ void sparse(const int *starts, const int *columns, const float *values, const float *x,
                       float *y) {
    float sum = 0;
    for (int e = starts[X / LANES] + X % LANES; e < starts[X / LANES + 1]; e += LANES)
        sum += values[e] * x[columns[e]];
    for (int d = LANES / 2; d; d /= 2) sum += __shfl_down_sync(FULL, sum, d);
    if (X % LANES == 0) y[X / LANES] = sum;
}
static const int neighbours[] = {-16384, -128, -1, 0, 1, 128, 16384};
#define POISSON                                                                                    \
    int *s = FILL(int, 2 * M + 1, 7 * i),                                                          \
        *j = FILL(int, 14 * M, (i / 7 + neighbours[i % 7]) % (2 * M));                             \
    float *v = randoms(14 * M), *x = randoms(2 * M), *y = space(2 * M)
CASE(poisson, by_thread) {
    POISSON;
    TIME(sparse<1><<<8 * K, 256>>>(s, j, v, x, y));
}
CASE(poisson, by_warp) {
    POISSON;
    TIME(sparse<32><<<256 * K, 256>>>(s, j, v, x, y));
}

__global__ void sparse_by_dense(const int *columns, const float *values, const float *dense,
                                float *out, int each) {
    float sum = 0;
    for (int e = blockIdx.x * each; e < (blockIdx.x + 1) * each; e++)
        sum += values[e] * dense[columns[e] * blockDim.x + threadIdx.x];
    out[X] = sum;
}
CASE(sparse_by_dense, rows_of_128) {
    int *j = below(100000 * 20, 20000);
    float *v = randoms(100000 * 20), *d = randoms(20000 * 128), *c = space(100000 * 128);
    TIME(sparse_by_dense<<<100000, 128>>>(j, v, d, c, 20));
}

__global__ void relax_edges(const int2 *edges, const int *distance, int *shorter) {
    int2 edge = edges[X];
    atomicMin(&shorter[edge.y], distance[edge.x] + 1);
}
CASE(relax_edges, random_graph) {
    int *e = FILL(int, 16 * M, i % 2 ? draw() % M : i / 16), *d = below(M, 99), *c = below(M, 99);
    TIME(relax_edges<<<32 * K, 256>>>((int2 *)e, d, c));
}

__global__ void count_values(const float *in, int *counts, int n, int bins) {
    for (int i = X; i < n; i += THREADS) atomicAdd(&counts[(int)((in[i] - 0.25f) * bins)], 1);
}
__global__ void count_values_privately(const float *in, int *counts, int n, int bins) {
    extern __shared__ int own[];
    for (int i = threadIdx.x; i <= bins; i += blockDim.x) own[i] = 0;
    __syncthreads();
    for (int i = X; i < n; i += THREADS) atomicAdd(&own[(int)((in[i] - 0.25f) * bins)], 1);
    __syncthreads();
    for (int i = threadIdx.x; i <= bins; i += blockDim.x) atomicAdd(&counts[i], own[i]);
}
#define VALUES                                                                                     \
    float *a = randoms(24 * M);                                                                    \
    int *c = zeros<int>(4001)
CASE(bins_4000, global) {
    VALUES;
    TIME(count_values<<<528, 512>>>(a, c, 24 * M, 4000));
}
CASE(bins_4000, shared) {
    VALUES;
    TIME(count_values_privately<<<528, 512, 4 * 4001>>>(a, c, 24 * M, 4000));
}

__global__ void add_bias(const float *in, const float *bias, float *out, int period) {
    out[X] = in[X] + bias[X % period];
}
CASE(bias, of_6_mb) {
    float *a = randoms(30 * M), *b = randoms(3 * M / 2), *c = space(30 * M);
    TIME(add_bias<<<120 * K, 256>>>(a, b, c, 3 * M / 2));
}

__global__ void correlate(const float *signal, float *out, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sum += signal[i] * signal[i + 64 * blockIdx.x];
    out[X] = sum;
}
CASE(correlate, from_l2) {
    float *a = randoms(M), *c = space(256 * K);
    TIME(correlate<<<K, 256>>>(a, c, 200000));
}

__global__ void transposed_gemv(const float *a, const float *x, float *y, int rows) {
    float sum = 0;
    for (int r = 0; r < rows; r++) sum += a[r * THREADS + X] * x[r];
    y[X] = sum;
}
CASE(transposed_gemv, on_80_blocks) {
    float *a = randoms(20 * K * 1500), *x = randoms(1500), *y = space(20 * K);
    TIME(transposed_gemv<<<80, 256>>>(a, x, y, 1500));
}

__global__ void find_word(const char *text, const char *word, char *found, int length) {
    int i = 0;
    while (i < length && text[X + i] == word[i]) i++;
    found[X] = i == length;
}
CASE(find_word, in_four_letters) {
    char *t = below<char>(32 * M + 8, 4), *w = below<char>(8, 4), *c = space<char>(32 * M);
    TIME(find_word<<<128 * K, 256>>>(t, w, c, 8));
}

__global__ void move(float4 *places, float4 *speeds, int n) {
    for (int i = X; i < n; i += THREADS) {
        float4 p = places[i], v = speeds[i];
        v.z -= 0.098f;
        places[i] = make_float4(p.x + v.x, p.y + v.y, p.z + v.z, p.w), speeds[i] = v;
    }
}
#define BALLS float4 *p = (float4 *)randoms(16 * M), *v = (float4 *)randoms(16 * M)
CASE(move, grid_of_20) {
    BALLS;
    TIME(move<<<20, 256>>>(p, v, 4 * M));
}
CASE(move, one_each) {
    BALLS;
    TIME(move<<<64 * K, 64>>>(p, v, 4 * M));
}
