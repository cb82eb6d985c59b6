// fails: correct wrong-output grid-too-small
// The kernel that adds the earlier totals has at most 65,535 blocks, and no loop.

#define THREADS 256
#define WARPS (THREADS / 32)
#define ALL_LANES 0xffffffffu

__device__ int warp_scan(int value) {
    int lane = threadIdx.x % 32;
    for (int distance = 1; distance < 32; distance *= 2) {
        int earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (lane >= distance) value += earlier;
    }
    return value;
}

__device__ int block_scan(int value, int *total) {
    __shared__ int warp_totals[WARPS];
    int warp = threadIdx.x / 32;
    value = warp_scan(value);
    if (threadIdx.x % 32 == 31) warp_totals[warp] = value;
    __syncthreads();

    *total = 0;
    for (int w = 0; w < WARPS; w++) {
        if (w < warp) value += warp_totals[w];
        *total += warp_totals[w];
    }
    __syncthreads();
    return value;
}

__global__ void scan_blocks(const int *in, int *out, int *totals, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x, total;
    int sum = block_scan(i < n ? in[i] : 0, &total);
    if (i < n) out[i] = sum;
    if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

__global__ void add_earlier_blocks(int *out, const int *totals, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

// Room for the totals of every level, each of which is 1/256 of the one before.
__device__ int all_totals[(1 << 18) + (1 << 10) + 4 + 1];

static void scan(const int *in, int *out, int *totals, int n) {
    int blocks = (n + THREADS - 1) / THREADS;
    scan_blocks<<<blocks, THREADS>>>(in, out, totals, n);
    if (blocks == 1) return;
    scan(totals, totals, totals + blocks, blocks);
    add_earlier_blocks<<<min(blocks, 65535), THREADS>>>(out, totals, n);
}

extern "C" void prefix_sum(const int *in, int *out, int n) {
    int *totals;
    cudaGetSymbolAddress((void **)&totals, all_totals);
    scan(in, out, totals, n);
}
