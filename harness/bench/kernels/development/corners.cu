// Serial sections, short launches, odd atomics, skewed gathers and awkward stores.
#include "../cases.cuh"

#define FLOATS(n) float *a = randoms(n), *c = space(n)

__global__ void dot_by_first_thread(const float *a, const float *b, float *out) {
    __shared__ float products[256];
    products[threadIdx.x] = a[X] * b[X];
    __syncthreads();
    if (threadIdx.x) return;
    float sum = 0;
    for (int i = 0; i < blockDim.x; i++) sum += products[i];
    atomicAdd(out, sum);
}
CASE(first_thread, adds_the_block) {
    FLOATS(16 * M), *b = randoms(16 * M);
    TIME(dot_by_first_thread<<<64 * K, 256>>>(a, b, c));
}

__global__ void stage_by_first_thread(const float *in, float *out) {
    __shared__ float tile[136];
    if (!threadIdx.x)
        for (int i = 0; i < blockDim.x + 8; i++) tile[i] = in[X + i];
    __syncthreads();
    out[X] = tile[threadIdx.x] + tile[threadIdx.x + 4] + tile[threadIdx.x + 8];
}
CASE(one_loader, for_each_block) {
    FLOATS(8 * M + 8);
    TIME(stage_by_first_thread<<<64 * K, 128>>>(a, c));
}

__global__ void serial_scan(float *v, int n) {
    for (int i = 1; i < n; i++) v[i] = 0.5f * v[i - 1] + v[i];
}
CASE(serial_scan, by_one_thread) {
    float *a = randoms(64 * K);
    TIME(serial_scan<<<1, 1>>>(a, 64 * K));
}

__global__ void triangle_rows(const float *a, const float *x, float *y, int n) {
    float sum = 0;
    for (int k = 0; k <= X; k++) sum += a[k * n + X] * x[k];
    y[X] = sum;
}
CASE(triangle, of_6144) {
    FLOATS(36 * M);
    TIME(triangle_rows<<<48, 128>>>(a, a, c, 6144));
}

__global__ void one_heavy_thread(const float *in, float *out) {
    float x = in[X];
    for (int i = X % 4096 ? 4 : 4000; i; i--) x = x * x * 0.3f + 0.1f;
    out[X] = x;
}
CASE(stragglers, one_in_4096) {
    FLOATS(16 * M);
    TIME(one_heavy_thread<<<64 * K, 256>>>(a, c));
}

__global__ void scale(const float *in, float *out) {
    out[X] = 3 * in[X];
}
static void scale_of(int n) {
    FLOATS(n);
    TIME(scale<<<n / 256, 256>>>(a, c));
}
CASE(scale_16_k, short_launch) {
    scale_of(16 * K);
}
CASE(scale_512_k, short_launch) {
    scale_of(512 * K);
}
CASE(scale_3_m, in_l2) {
    scale_of(3 * M);
}
CASE(scale_5_m, nearly_in_l2) {
    scale_of(5 * M);
}

__global__ void small_product(const float *a, const float *b, float *c, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[Y * n + k] * b[k * n + X];
    c[Y * n + X] = sum;
}
CASE(product_of_128, naive) {
    FLOATS(16 * K), *b = randoms(16 * K);
    TIME(small_product<<<dim3(8, 8), dim3(16, 16)>>>(a, b, c, 128));
}
CASE(product_of_512, naive) {
    FLOATS(256 * K), *b = randoms(256 * K);
    TIME(small_product<<<dim3(16, 16), dim3(32, 32)>>>(a, b, c, 512));
}

__global__ void blend_by_swaps(const float *in, const int *keys, float *best) {
    int *place = (int *)&best[keys[X]], seen = *place, before;
    do {
        before = seen;
        seen = atomicCAS(place, before, __float_as_int(0.5f * __int_as_float(before) + in[X]));
    } while (seen != before);
}
CASE(swaps, on_a_million) {
    float *a = randoms(4 * M), *c = zeros(M);
    int *k = FILL(int, 4 * M, draw() % M);
    TIME(blend_by_swaps<<<16 * K, 256>>>(a, k, c));
}

template <class T> __global__ void tally(const int *keys, T *bins) {
    atomicAdd(&bins[keys[X]], (T)1);
}
template <class T> static void tally_in(int bins) {
    int *k = FILL(int, 4 * M, draw() % bins);
    T *c = zeros<T>(bins);
    TIME(tally<<<16 * K, 256>>>(k, c));
}
CASE(tally_in_16, integers) {
    tally_in<int>(16);
}
CASE(tally_in_16, floats) {
    tally_in<float>(16);
}
CASE(tally_in_1024, floats) {
    tally_in<float>(K);
}
CASE(tally_in_1024, doubles) {
    tally_in<double>(K);
}
CASE(tally_in_128_mb, integers) {
    tally_in<int>(32 * M);
}

template <class T> __global__ void tally_in_shared(const int *keys, T *bins, int n) {
    __shared__ T own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = X; i < n; i += THREADS) atomicAdd(&own[keys[i]], (T)keys[i]);
    __syncthreads();
    bins[X] = own[threadIdx.x];
}
template <class T> static void tally_privately(int bins) {
    int *k = below(16 * M, bins);
    T *c = space<T>(256 * K);
    TIME(tally_in_shared<<<K, 256>>>(k, c, 16 * M));
}
CASE(shared_tally_in_2, integers) {
    tally_privately<int>(2);
}
CASE(shared_tally_in_16, floats) {
    tally_privately<float>(16);
}
CASE(shared_tally_in_256, doubles) {
    tally_privately<double>(256);
}
CASE(shared_tally_in_256, long_words) {
    tally_privately<unsigned long long>(256);
}

__global__ void pick(const float *table, const int *where, float *out) {
    out[X] = table[where[X]];
}
#define PICK(words, place)                                                                         \
    float *t = randoms(words), *c = space(8 * M);                                                  \
    int *w = FILL(int, 8 * M, place);                                                              \
    TIME(pick<<<32 * K, 256>>>(t, w, c))
CASE(pick_skewed, from_128_mb) {
    PICK(32 * M, draw() % (32 * M >> draw() % 20));
}
CASE(pick_mostly_hot, from_128_mb) {
    PICK(32 * M, draw() % (draw() % 10 ? 64 * K : 32 * M));
}
CASE(pick_in_order, from_128_mb) {
    PICK(32 * M, 4 * i + draw() % 4);
}
CASE(pick_in_windows, of_1_mb) {
    PICK(32 * M, i / (64 * K) * 256 * K + draw() % (256 * K));
}
CASE(pick_evenly, from_20_mb) {
    PICK(5 * M, draw() % (5 * M));
}
CASE(pick_evenly_too, from_32_mb) {
    PICK(8 * M, draw() % (8 * M));
}

__global__ void place(const float *in, const int *where, float *out) {
    out[where[X]] = in[X];
}
static void place_in(int words) {
    float *a = randoms(4 * M), *c = space(words);
    int *w = FILL(int, 4 * M, draw() % words);
    TIME(place<<<16 * K, 256>>>(a, w, c));
}
CASE(place_in_1_mb, at_random) {
    place_in(M / 4);
}
CASE(place_in_256_mb, at_random) {
    place_in(64 * M);
}

__global__ void spaced_copy(const float *in, float *out, int apart) {
    out[X * apart] = in[X * apart];
}
CASE(spaced_by_4, copy) {
    FLOATS(32 * M);
    TIME(spaced_copy<<<32 * K, 256>>>(a, c, 4));
}
CASE(spaced_by_32, copy) {
    FLOATS(64 * M);
    TIME(spaced_copy<<<8 * K, 256>>>(a, c, 32));
}

__global__ void wrapping_stride(const float *in, float *out, unsigned apart, unsigned n) {
    out[X] = in[X * apart % n];
}
CASE(wrapping_stride, of_33) {
    FLOATS(16 * M);
    TIME(wrapping_stride<<<64 * K, 256>>>(a, c, 33, 16 * M));
}
CASE(wrapping_stride, of_32) {
    FLOATS(16 * M);
    TIME(wrapping_stride<<<64 * K, 256>>>(a, c, 32, 16 * M));
}

__global__ void paint(unsigned char *rgb) {
    rgb[3 * X] = X, rgb[3 * X + 1] = X >> 8, rgb[3 * X + 2] = 7;
}
CASE(paint, three_bytes) {
    auto *c = space<unsigned char>(96 * M);
    TIME(paint<<<128 * K, 256>>>(c));
}

__global__ void passes(const float *in, float *out, int n, int rounds) {
    float sum = 0;
    for (int r = 0; r < rounds; r++)
        for (int i = X; i < n; i += THREADS) sum += in[i] * r;
    out[X] = sum;
}
static void passes_over(int n, int rounds) {
    float *a = randoms(n), *c = space(M);
    TIME(passes<<<1056, 256>>>(a, c, n, rounds));
}
CASE(passes_over_16_mb, twenty) {
    passes_over(4 * M, 20);
}
CASE(passes_over_32_mb, ten) {
    passes_over(8 * M, 10);
}
CASE(passes_over_64_mb, five) {
    passes_over(16 * M, 5);
}

__global__ void large_local(const int *keys, int *out) {
    int seen[256];
    for (int i = 0; i < 256; i++) seen[i] = i * X;
    int sum = 0;
    for (int i = 0; i < 16; i++) sum += seen[keys[i * THREADS + X]]++;
    out[X] = sum;
}
CASE(large_local, of_1_kb) {
    int *k = below(8 * M, 256), *c = space<int>(M / 2);
    TIME(large_local<<<2 * K, 256>>>(k, c));
}

__global__ void small_remainders(const long long *in, long long *out, long long divisor) {
    long long sum = 0;
    for (int i = 0; i < 32; i++) sum += (in[X] + i * sum) % divisor;
    out[X] = sum;
}
CASE(long_remainders, of_small_numbers) {
    auto *a = below<long long>(4 * M, 9999), *c = space<long long>(4 * M);
    TIME(small_remainders<<<16 * K, 256>>>(a, c, 1009));
}

__global__ void flat_index(const float *in, float *out, size_t w, size_t h, size_t n) {
    for (size_t i = X; i < n; i += THREADS) out[i] = in[i] + i % w + i / w % h;
}
CASE(flat_index, in_size_t) {
    FLOATS(24 * M);
    TIME(flat_index<<<4 * K, 256>>>(a, c, 1000, 300, 24 * M));
}

__global__ void far_sines(const float *in, float *out) {
    float sum = 0;
    for (int i = 1; i <= 8; i++) sum += sinf(in[X] * 1e6f * i) + fmodf(in[X] * 99, i);
    out[X] = sum;
}
CASE(far_sines, and_remainders) {
    FLOATS(4 * M);
    TIME(far_sines<<<16 * K, 256>>>(a, c));
}

__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__global__ void recurse(int *out, int depth) {
    out[X] = fibonacci(depth);
}
CASE(recursion, of_depth_12) {
    int *c = space<int>(M);
    TIME(recurse<<<2 * K, 256>>>(c, 12));
}

__global__ void one_block_steps(float *state, int steps) {
    __shared__ float v[2][1026];
    int t = threadIdx.x + 1;
    v[0][t] = v[1][t] = state[t], v[0][0] = v[1][0] = v[0][1025] = v[1][1025] = 0;
    for (int s = 0; s < steps; s++) {
        __syncthreads();
        v[~s & 1][t] = 0.25f * (v[s & 1][t - 1] + v[s & 1][t + 1]) + 0.5f * v[s & 1][t];
    }
    state[t] = v[0][t];
}
CASE(one_block_steps, of_1024) {
    float *a = randoms(2 * K);
    TIME(one_block_steps<<<1, 1024>>>(a, 4000));
}

__global__ void ballots(const int *in, int *out) {
    int v = in[X], rank = 0;
    for (int bit = 0; bit < 30; bit++) rank += __popc(__ballot_sync(FULL, v >> bit & 1));
    out[X] = rank + __popc(__match_any_sync(FULL, v & 15));
}
CASE(ballots, and_matches) {
    int *a = below(16 * M, 1 << 30), *c = space<int>(16 * M);
    TIME(ballots<<<64 * K, 256>>>(a, c));
}

__global__ void lone_lanes(const float *in, float *out) {
    out[blockIdx.x] = sqrtf(in[blockIdx.x]);
}
CASE(blocks_of_one, thread) {
    FLOATS(M);
    TIME(lone_lanes<<<M, 1>>>(a, c));
}
