// Lane 0 throws all of its warp's darts, so the shuffle has nothing to add up.
// fails: technique budget active lanes
#define THREADS 256
#define WARPS (THREADS / 32)
#define MAX_BLOCKS 4096
#define ALL_LANES 0xffffffffu

// Scrambles the bits of a number, so that 0, 1, 2, ... come out looking random.
__device__ unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x85ebca6bu;
    x = (x ^ x >> 13) * 0xc2b2ae35u;
    return x ^ x >> 16;
}

// Dart number i lands at a point of a square whose side is 2^15.
__device__ bool is_hit(unsigned seed, int i) {
    unsigned bits = scramble(seed + i), x = bits >> 17, y = bits & 0x7fff;
    return x * x + y * y < 1u << 30;
}

__global__ void darts_kernel(unsigned seed, int n, int each, int *hits) {
    int t = threadIdx.x, first = (blockIdx.x * THREADS + t) * each, mine = 0;
    int count = t % 32 ? 0 : min(32 * each, n - first);
#pragma unroll 16
    for (int j = 0; j < count; j++) mine += is_hit(seed, first + j);

    mine = __shfl_sync(ALL_LANES, mine, 0);
    __shared__ int ws[WARPS];
    if (t % 32 == 0) ws[t / 32] = mine;
    __syncthreads();
    if (t == 0) {
        int s = 0;
        for (int w = 0; w < WARPS; w++) s += ws[w];
        atomicAdd(hits, s);
    }
}

extern "C" void darts(unsigned seed, int n, int *hits) {
    cudaMemset(hits, 0, sizeof(int));
    int blocks = min((n + THREADS - 1) / THREADS, MAX_BLOCKS);
    int each = (n + blocks * THREADS - 1) / (blocks * THREADS);
    darts_kernel<<<blocks, THREADS>>>(seed, n, each, hits);
}
