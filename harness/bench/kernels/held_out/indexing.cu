// Gathers, dependent loads, histograms and sorting steps. The model is not tuned on these.
#include "../cases.cuh"

__global__ void trip_lengths(const int2 *trips, const float2 *towns, float *out) {
    int2 trip = trips[X];
    float2 from = towns[trip.x], to = towns[trip.y];
    out[X] = fabsf(from.x - to.x) + fabsf(from.y - to.y);
}
static void trips_among(int count) {
    int *trips = FILL(int, 12 * M, draw() % count);
    float *towns = randoms(2 * count), *c = space(6 * M);
    TIME(trip_lengths<<<24 * K, 256>>>((int2 *)trips, (float2 *)towns, c));
}
CASE(trips_in_a_county, of_12_kb) {
    trips_among(1500);
}
CASE(trips_in_a_country, of_3_mb) {
    trips_among(400000);
}
CASE(trips_in_the_world, of_144_mb) {
    trips_among(18 * M);
}

__global__ void write_back(const int *places, const float *values, float *out) {
    out[places[X]] = values[X];
}
CASE(write_back, shuffled_in_32_mb) {
    int *places = FILL(int, 8 * M, i * 2654435761u % (8 * M)); // an odd factor: no place twice
    float *values = randoms(8 * M), *c = space(8 * M);
    TIME(write_back<<<32 * K, 256>>>(places, values, c));
}

__global__ void play(const int *moves, const int *starts, int *out, int turns) {
    int state = starts[X];
    for (int turn = 0; turn < turns; turn++) state = moves[2 * state + (X >> turn % 10 & 1)];
    out[X] = state;
}
static void play_on(int states, int blocks, int turns) {
    int *moves = FILL(int, 2 * states, draw() % states), *starts = below(blocks * 64, states);
    int *c = space<int>(blocks * 64);
    TIME(play<<<blocks, 64>>>(moves, starts, c, turns));
}
CASE(game_in_5_mb, on_16_blocks) {
    play_on(5 * M / 8, 16, 3000);
}
CASE(game_in_112_mb, on_200_blocks) {
    play_on(14 * M, 200, 300);
}

__global__ void count_ancestors(const int *parents, int *out) {
    int depth = 0;
    for (int at = X; at; at = parents[at]) depth++;
    out[X] = depth;
}
CASE(ancestors, in_a_random_tree) {
    int *parents = FILL(int, 4 * M, i ? draw() % i : 0), *c = space<int>(4 * M);
    TIME(count_ancestors<<<16 * K, 256>>>(parents, c));
}

__global__ void count_pairs(const unsigned char *a, const unsigned char *b, int *bins, int n) {
    for (int i = X; i < n; i += THREADS) atomicAdd(&bins[a[i] * 24 + b[i]], 1);
}
__global__ void count_pairs_in_shared(const unsigned char *a, const unsigned char *b, int *bins,
                                      int n) {
    __shared__ int own[576];
    for (int i = threadIdx.x; i < 576; i += blockDim.x) own[i] = 0;
    __syncthreads();
    for (int i = X; i < n; i += THREADS) atomicAdd(&own[a[i] * 24 + b[i]], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < 576; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}
#define LABELS                                                                                     \
    unsigned char *a = below<unsigned char>(30 * M, 24), *b = below<unsigned char>(30 * M, 24)
CASE(confusion, global) {
    LABELS;
    int *bins = zeros<int>(576);
    TIME(count_pairs<<<528, 512>>>(a, b, bins, 30 * M));
}
CASE(confusion, shared) {
    LABELS;
    int *bins = zeros<int>(576);
    TIME(count_pairs_in_shared<<<528, 512>>>(a, b, bins, 30 * M));
}

__global__ void splat(const float2 *points, float *grid, int n) {
    float x = points[X].x * 400, y = points[X].y * 400, right = x - floorf(x), down = y - floorf(y);
    float *cell = grid + int(y) * n + int(x);
    atomicAdd(cell, (1 - right) * (1 - down)), atomicAdd(cell + 1, right * (1 - down));
    atomicAdd(cell + n, (1 - right) * down), atomicAdd(cell + n + 1, right * down);
}
CASE(splat, on_four_cells) {
    float *points = randoms(10 * M), *grid = zeros(512 * 512);
    TIME(splat<<<20 * K, 256>>>((float2 *)points, grid, 512));
}

__global__ void merge_by_ranks(const int *in, int *out, int run) {
    int i = X, second = i / run % 2, first = i - i % (2 * run), key = in[i], low = 0, high = run;
    const int *other = in + first + (second ? 0 : run);
    while (low < high) {
        int middle = (low + high) / 2;
        if (other[middle] < key + second)
            low = middle + 1;
        else
            high = middle;
    }
    out[first + i % run + low] = key;
}
CASE(merge_by_ranks, runs_of_4096) {
    int *a = filled<int>(12 * M, M, [](size_t i) { return i % 4096 * 50 + draw() % 50; });
    int *c = space<int>(12 * M);
    TIME(merge_by_ranks<<<48 * K, 256>>>(a, c, 4096));
}

__global__ void sort_in_warps(const float *in, float *out) {
    float key = in[X];
    int lane = threadIdx.x % 32;
    for (int run = 2; run <= 32; run *= 2)
        for (int gap = run / 2; gap; gap /= 2) {
            float other = __shfl_xor_sync(FULL, key, gap);
            key = !(lane & gap) == !(lane & run) ? fminf(key, other) : fmaxf(key, other);
        }
    out[X] = key;
}
CASE(sort_in_warps, by_shuffles) {
    float *a = randoms(22 * M), *c = space(22 * M);
    TIME(sort_in_warps<<<88 * K, 256>>>(a, c));
}

// Each thread sorts its own 32 values in shared memory. The buffer also caps the occupancy.
template <int PITCH> __global__ void selection_sort(const float *in, float *out, int length) {
    __shared__ float lists[128][PITCH];
    float *v = lists[threadIdx.x];
    for (int i = 0; i < length; i++) v[i] = in[i * THREADS + X];
    for (int i = 0; i < length; i++) {
        int at = i;
        float least = v[i];
        for (int j = i + 1; j < length; j++)
            if (v[j] < least) least = v[j], at = j;
        v[at] = v[i], out[i * THREADS + X] = least;
    }
}
CASE(selection_sort, conflicts) {
    float *a = randoms(8 * M), *c = space(8 * M);
    TIME(selection_sort<32><<<2 * K, 128>>>(a, c, 32));
}
CASE(selection_sort, padded) {
    float *a = randoms(8 * M), *c = space(8 * M);
    TIME(selection_sort<33><<<2 * K, 128>>>(a, c, 32));
}
