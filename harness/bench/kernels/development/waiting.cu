// Dependent loads, small grids, slow operands, hashed gathers and uneven work.
#include "../cases.cuh"

#define FLOATS(n) float *a = randoms(n), *c = space(n)

__global__ void hop(const int *next, int *out, int steps) {
    int at = X;
    for (int i = 0; i < steps; i++) at = next[at];
    out[X] = at;
}
static void hop_by(int apart, int words, int blocks, int threads, int steps) {
    int *next = FILL(int, words, (i + apart) % words), *c = space<int>(blocks * threads);
    TIME(hop<<<blocks, threads>>>(next, c, steps));
}
CASE(hops_of_1, one_thread) {
    hop_by(1, M, 1, 1, 20000);
}
CASE(hops_of_1056, one_thread) {
    hop_by(1056, 32 * M, 1, 1, 4000);
}
CASE(hops_of_33, around_64_kb) {
    hop_by(33, 16 * K, 1, 32, 100000);
}
CASE(hops_of_32, for_a_grid) {
    hop_by(32, 16 * M, 132, 256, 1000);
}

__global__ void hop_in_shared(const int *next, int *out, int steps) {
    __shared__ int own[4096];
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) own[i] = next[i];
    __syncthreads();
    int at = threadIdx.x;
    for (int i = 0; i < steps; i++) at = own[at];
    out[X] = at;
}
CASE(shared_hops, on_8_blocks) {
    int *next = FILL(int, 4096, (i * 1237 + 77) % 4096), *c = space<int>(K);
    TIME(hop_in_shared<<<8, 64>>>(next, c, 20000));
}

__global__ void hop_and_mark(const int *next, int *seen, int steps) {
    for (int at = X * 101, i = 0; i < steps; i++, at = next[at]) seen[at] += 1;
}
CASE(marking_hops, in_16_mb) {
    int *next = FILL(int, 2 * M, draw() % (2 * M)), *c = zeros<int>(2 * M);
    TIME(hop_and_mark<<<16, 64>>>(next, c, 500));
}

template <int COPIES>
__global__ void restricted(const float *__restrict__ in, float *__restrict__ out, int n) {
#pragma unroll COPIES
    for (int i = X; i < n; i += THREADS) out[i] = 2 * in[i];
}
CASE(restricted, plain_on_4_blocks) {
    FLOATS(4 * M);
    TIME(restricted<1><<<4, 256>>>(a, c, 4 * M));
}
CASE(restricted, unrolled_on_4_blocks) {
    FLOATS(4 * M);
    TIME(restricted<8><<<4, 256>>>(a, c, 4 * M));
}

__global__ void sum_by_256(const float *in, float *out, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += 256) sum += in[blockIdx.x * n + i];
    out[X] = sum;
}
CASE(constant_step, on_2_blocks) {
    FLOATS(16 * M);
    TIME(sum_by_256<<<2, 256>>>(a, c, 8 * M));
}

__global__ void fill_slowly(float *out, int n) {
    for (int i = X; i < n; i += THREADS) out[i] = i;
}
CASE(fill, on_2_blocks) {
    float *c = space(8 * M);
    TIME(fill_slowly<<<2, 128>>>(c, 8 * M));
}

__global__ void copy_chunks(const float *in, float *out, int each) {
    for (int i = X * each; i < (X + 1) * each; i++) out[i] = in[i] + 1;
}
CASE(chunks, on_4_blocks) {
    FLOATS(2 * M);
    TIME(copy_chunks<<<4, 128>>>(a, c, 4 * K));
}

__global__ void sum_in_memory(const float *in, float *out, int n) {
    for (int i = X; i < n; i += THREADS) out[X] += in[i];
}
CASE(sums_in_memory, on_8_blocks) {
    FLOATS(4 * M);
    TIME(sum_in_memory<<<8, 128>>>(a, c, 4 * M));
}

__global__ void take_tickets(const float *in, float *out, unsigned *next, int rounds) {
    __shared__ unsigned ticket;
    for (int i = 0; i < rounds; i++) {
        __syncthreads();
        if (!threadIdx.x) ticket = atomicAdd(next, 1) % 65536;
        __syncthreads();
        out[ticket * 256 + threadIdx.x] = in[ticket * 256 + threadIdx.x];
    }
}
CASE(tickets, for_256_blocks) {
    FLOATS(16 * M);
    unsigned *n = zeros<unsigned>(1);
    TIME(take_tickets<<<256, 256>>>(a, c, n, 256));
}

__global__ void roots_over(const float *in, float *out) {
    float x = in[X], sum = 0;
    for (int i = 1; i <= 32; i++) sum += sqrtf(x * i) + x / (sum + i);
    out[X] = sum;
}
CASE(roots_over, ordinary_numbers) {
    FLOATS(4 * M);
    TIME(roots_over<<<16 * K, 256>>>(a, c));
}
CASE(roots_over_zeros, all) {
    float *a = zeros(4 * M), *c = space(4 * M);
    TIME(roots_over<<<16 * K, 256>>>(a, c));
}

__global__ void independent_sines(const float *in, float *out) {
    float x = in[X], sum = 0;
    for (int i = 0; i < 64; i++) sum += __sinf(x + i) * __expf(-x * i) + __powf(x, i);
    out[X] = sum;
}
CASE(intrinsics, independent) {
    FLOATS(4 * M);
    TIME(independent_sines<<<16 * K, 256>>>(a, c));
}

__global__ void many_moduli(unsigned *out, unsigned first) {
    unsigned v = X * 2654435761u, sum = 0;
    for (unsigned d = first; d < first + 64; d++) sum += v % d + v / (d + 9);
    out[X] = sum;
}
CASE(many_moduli, unsigned_words) {
    unsigned *c = space<unsigned>(2 * M);
    TIME(many_moduli<<<8 * K, 256>>>(c, 1000));
}

template <bool MIXED> __global__ void hashed(const float *table, float *out, unsigned n) {
    unsigned h = X * (MIXED ? 2654435761u : 40503u);
    if (MIXED) h = (h ^ h >> 16) * 0x85EBCA6Bu, h ^= h >> 13;
    out[X] = table[h % n];
}
#define HASHED(mixed, words)                                                                       \
    float *t = randoms(words), *c = space(8 * M);                                                  \
    TIME(hashed<mixed><<<32 * K, 256>>>(t, c, words))
CASE(mixed_hash, into_40_mb) {
    HASHED(true, 10 * M);
}
CASE(multiplied_into_16_kb, hash) {
    HASHED(false, 4 * K);
}
CASE(multiplied_into_32_mb, hash) {
    HASHED(false, 8 * M);
}
CASE(multiplied_into_128_mb, hash) {
    HASHED(false, 32 * M);
}

__global__ void golden(const float *table, float *out, unsigned mask) {
    out[X] = table[X * 2654435761u & mask];
}
CASE(golden_32_mb, permutation) {
    FLOATS(8 * M);
    TIME(golden<<<32 * K, 256>>>(a, c, 8 * M - 1));
}
CASE(golden_128_mb, an_eighth) {
    FLOATS(32 * M);
    TIME(golden<<<16 * K, 256>>>(a, c, 32 * M - 1));
}

__global__ void rows_at_random(const float *table, const int *rows, float *out) {
    out[X] = table[rows[X / 32] * 32 + X % 32];
}
CASE(rows_at_random, of_40_mb) {
    float *t = randoms(10 * M), *c = space(32 * M);
    int *r = FILL(int, M, draw() % (320 * K));
    TIME(rows_at_random<<<128 * K, 256>>>(t, r, c));
}

__global__ void sparse_rows(const int *starts, const int *columns, const float *x, float *y) {
    float sum = 0;
    for (int e = starts[X]; e < starts[X + 1]; e++) sum += x[columns[e]];
    y[X] = sum;
}
CASE(power_law, longest_first) {
    int edges = 0, *s = FILL(int, 256 * K + 1, edges += i ? 2 + 20000 / i : 0);
    int *j = below(edges, 256 * K);
    FLOATS(256 * K);
    TIME(sparse_rows<<<K, 256>>>(s, j, a, c));
}
CASE(rare_long_rows, anywhere) {
    int edges = 0, *s = FILL(int, M + 1, edges += draw() % 4000 ? 4 : 2000);
    int *j = below(edges, M);
    FLOATS(M);
    TIME(sparse_rows<<<4 * K, 256>>>(s, j, a, c));
}

__global__ void all_read_all(const float *in, float *out, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[(i + blockIdx.x * 4096) % n];
    out[X] = sum;
}
CASE(all_read_all, of_8_mb) {
    FLOATS(2 * M);
    TIME(all_read_all<<<264, 1024>>>(a, c, 2 * M));
}

__global__ void modulo_reads(const float4 *in, float4 *out, int n) {
    out[X] = in[X % n];
}
CASE(modulo_reads, of_16_mb) {
    float *a = randoms(4 * M), *c = space(64 * M);
    TIME(modulo_reads<<<64 * K, 256>>>((float4 *)a, (float4 *)c, M));
}

__global__ void column_blocks(const float *in, float *out, int w) {
    int x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 8 + threadIdx.y + 2;
    float sum = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++) sum += in[(y + j) * w + x + i + 2];
    out[y * w + x] = sum;
}
CASE(blocks_down_columns, five_by_five) {
    FLOATS(4101 * 4096);
    TIME(column_blocks<<<dim3(512, 128), dim3(32, 8)>>>(a, c, 4096));
}

__global__ void half_pairs(__half2 *v, int rounds) {
    __half2 x = v[X], y = x, k = __float2half2_rn(0.5f);
    for (int i = 0; i < rounds; i++) x = __hfma2(x, k, y), y = __hfma2(y, k, k);
    v[X] = x;
}
CASE(half_pairs, iterated) {
    __half *a = randoms<__half>(4 * M);
    TIME(half_pairs<<<8 * K, 256>>>((__half2 *)a, 500));
}

__global__ void __launch_bounds__(1024, 2) cramped(const float *in, float *out, int rounds) {
    float v[48];
    for (int i = 0; i < 48; i++) v[i] = in[X + 32 * i];
    for (int r = 0; r < rounds; r++)
        for (int i = 0; i < 48; i++) v[i] = v[i] * 0.5f + v[(i + 7) % 48] * 0.25f;
    float sum = 0;
    for (int i = 0; i < 48; i++) sum += v[i];
    out[X] = sum;
}
CASE(spills, of_a_cramped_kernel) {
    FLOATS(M + 2 * K);
    TIME(cramped<<<K, 1024>>>(a, c, 20));
}

__global__ void own_paths(const float *in, float *out) {
    float x = in[X];
    for (int lane = 0; lane < 32; lane++)
        if (threadIdx.x % 32 == lane)
            for (int i = 0; i < lane + 8; i++) x = __sinf(x) + i;
    out[X] = x;
}
CASE(lane_by_lane, in_turn) {
    FLOATS(M);
    TIME(own_paths<<<4 * K, 256>>>(a, c));
}

__global__ void sample_texture(cudaTextureObject_t image, float *out, int n) {
    float sum = 0;
    for (int k = 0; k < 9; k++) sum += tex2D<float>(image, X + k % 3 + 0.3f, Y + k / 3 + 0.3f);
    out[Y * n + X] = sum;
}
CASE(texture, nine_blends) {
    FLOATS(16 * M);
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {a, cudaCreateChannelDesc<float>(), 4096, 4096, 4 * 4096};
    cudaTextureDesc reading = {};
    reading.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t image;
    cudaCreateTextureObject(&image, &resource, &reading, NULL);
    TIME(sample_texture<<<dim3(256, 256), dim3(16, 16)>>>(image, c, 4096));
    cudaDestroyTextureObject(image);
}
