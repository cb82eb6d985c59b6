// Gathers, dependent loads, histograms and sorting steps.
#include "../cases.cuh"

__global__ void bill(const int *items, const float *amounts, const float *prices, float *out) {
    out[X] = amounts[X] * prices[items[X]];
}
static void bill_from(int kinds) {
    int *items = FILL(int, 10 * M, draw() % kinds);
    float *amounts = randoms(10 * M), *prices = randoms(kinds), *c = space(10 * M);
    TIME(bill<<<40 * K, 256>>>(items, amounts, prices, c));
}
CASE(short_price_list, of_24_kb) {
    bill_from(6 * K);
}
CASE(long_price_list, of_7_mb) {
    bill_from(7 * M / 4);
}
CASE(huge_price_list, of_176_mb) {
    bill_from(44 * M);
}

__constant__ float constant_curve[256];
template <bool CONSTANT>
__global__ void tone_curve(const uchar4 *in, const float *curve, float *out) {
    uchar4 p = in[X];
    if (CONSTANT)
        out[X] = constant_curve[p.x] + constant_curve[p.y] + constant_curve[p.z];
    else
        out[X] = curve[p.x] + curve[p.y] + curve[p.z];
}
template <bool CONSTANT> static void tone_curve_with() {
    float values[256];
    for (int i = 0; i < 256; i++) values[i] = i * i / 65025.f;
    cudaMemcpyToSymbol(constant_curve, values, sizeof values);
    unsigned char *a = below<unsigned char>(48 * M, 256);
    float *curve = FILL(float, 256, values[i]), *c = space(12 * M);
    TIME(tone_curve<CONSTANT><<<48 * K, 256>>>((uchar4 *)a, curve, c));
}
CASE(tone_curve, constant) {
    tone_curve_with<true>();
}
CASE(tone_curve, global) {
    tone_curve_with<false>();
}

struct Node {
    int next;
    float cost;
};
__global__ void route_costs(const Node *nodes, const int *starts, float *out, int hops) {
    int at = starts[X];
    float sum = 0;
    for (int i = 0; i < hops; i++) sum += nodes[at].cost, at = nodes[at].next;
    out[X] = sum;
}
static void routes(int count, int blocks, int hops) { // count is a power of two: one long cycle
    Node *nodes = FILL(Node, count, (Node{int((i * 1664525 + 12345) & (count - 1)), 1}));
    int *starts = below(blocks * 96, count);
    float *c = space(blocks * 96);
    TIME(route_costs<<<blocks, 96>>>(nodes, starts, c, hops));
}
CASE(routes_in_8_mb, on_10_blocks) {
    routes(M, 10, 2500);
}
CASE(routes_in_128_mb, on_120_blocks) {
    routes(16 * M, 120, 400);
}

__global__ void walk_trie(const int *children, const unsigned char *words, int *out, int letters) {
    int node = 0;
    for (int i = 0; i < letters; i++) node = children[node * 26 + words[X * letters + i]];
    out[X] = node;
}
CASE(trie, words_of_12) {
    int *children = below(20000 * 26, 20000), *c = space<int>(3 * M);
    unsigned char *words = below<unsigned char>(36 * M, 26);
    TIME(walk_trie<<<12 * K, 256>>>(children, words, c, 12));
}

__global__ void count_ages(const float *ages, int *bins, int n) {
    for (int i = X; i < n; i += THREADS) atomicAdd(&bins[int(ages[i] * 96)], 1);
}
__global__ void count_ages_in_shared(const float *ages, int *bins, int n) {
    __shared__ int own[128];
    if (threadIdx.x < 128) own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = X; i < n; i += THREADS) atomicAdd(&own[int(ages[i] * 96)], 1);
    __syncthreads();
    if (threadIdx.x < 128) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
CASE(ages, global) {
    float *a = randoms(18 * M);
    int *bins = zeros<int>(128);
    TIME(count_ages<<<1500, 256>>>(a, bins, 18 * M));
}
CASE(ages, shared) {
    float *a = randoms(18 * M);
    int *bins = zeros<int>(128);
    TIME(count_ages_in_shared<<<1500, 256>>>(a, bins, 18 * M));
}

__global__ void count_degrees(const int2 *edges, int *degrees) {
    int2 edge = edges[X];
    atomicAdd(&degrees[edge.x], 1), atomicAdd(&degrees[edge.y], 1);
}
CASE(degrees, of_600000_vertices) {
    int *edges = below(18 * M, 600000), *degrees = zeros<int>(600000);
    TIME(count_degrees<<<36 * K, 256>>>((int2 *)edges, degrees));
}

__global__ void exchange_pairs(const float *keys, const int *tags, float *new_keys, int *new_tags,
                               int gap, int run) {
    int i = X, partner = i ^ gap;
    bool wants_less = !(i & gap) == !(i & run);
    float own = keys[i], other = keys[partner];
    bool swap = wants_less ? other < own : other > own;
    new_keys[i] = swap ? other : own, new_tags[i] = tags[swap ? partner : i];
}
CASE(exchange_pairs, gap_of_2048) {
    float *keys = randoms(16 * M), *c = space(16 * M);
    int *tags = below(16 * M, M), *d = space<int>(16 * M);
    TIME(exchange_pairs<<<64 * K, 256>>>(keys, tags, c, d, 2048, 16384));
}

__global__ void insertion_sort(const float *in, float *out, int length) {
    float v[32];
    for (int i = 0; i < length; i++) {
        float value = in[i * THREADS + X];
        int j = i;
        for (; j && v[j - 1] > value; j--) v[j] = v[j - 1];
        v[j] = value;
    }
    for (int i = 0; i < length; i++) out[i * THREADS + X] = v[i];
}
CASE(insertion_sort, lists_of_20) {
    float *a = randoms(10 * M), *c = space(10 * M);
    TIME(insertion_sort<<<4 * K, 128>>>(a, c, 20));
}

__global__ void sort_by_bits(const unsigned *in, unsigned *out, int bits) {
    __shared__ unsigned keys[256], ones[8];
    int t = threadIdx.x, lane = t % 32, warp = t / 32;
    unsigned key = in[X];
    for (int bit = 0; bit < bits; bit++) {
        unsigned set = key >> bit & 1, votes = __ballot_sync(FULL, set);
        if (!lane) ones[warp] = __popc(votes);
        __syncthreads();
        int before = __popc(votes & ((1u << lane) - 1)), all = 0;
        for (int w = 0; w < 8; w++) all += ones[w], before += w < warp ? ones[w] : 0;
        keys[set ? 256 - all + before : t - before] = key;
        __syncthreads();
        key = keys[t];
    }
    out[X] = key;
}
CASE(sort_by_bits, blocks_of_256) {
    unsigned *a = below<unsigned>(6 * M, 4096), *c = space<unsigned>(6 * M);
    TIME(sort_by_bits<<<24 * K, 256>>>(a, c, 12));
}

__global__ void resample(const float *cumulative, const float *draws, int *out, int n) {
    float target = draws[X] - 0.25f;
    int low = 0, high = n - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (cumulative[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    out[X] = low;
}
CASE(resample, among_400000) {
    float *cumulative = FILL(float, 400000, (i + 1) / 400000.f), *draws = randoms(5 * M);
    int *c = space<int>(5 * M);
    TIME(resample<<<20 * K, 256>>>(cumulative, draws, c, 400000));
}
