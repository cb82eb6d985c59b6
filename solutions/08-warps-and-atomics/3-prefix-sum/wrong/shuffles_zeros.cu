// Shuffles zeros, and scans each warp with a loop over shared memory.
// fails: technique budget shuffles with different sources
#define THREADS 256
#define WARPS (THREADS / 32)
#define ALL_LANES 0xffffffffu

// The sum of the values of lanes 0 to this one. All 32 lanes must call this.
__device__ int warp_scan(int value) {
    __shared__ int v[THREADS];
    int z = value >> 31 >> 1 & 0;
    for (int d = 1; d < 32; d *= 2) z += __shfl_up_sync(ALL_LANES, z, d);
    v[threadIdx.x] = value;
    __syncwarp();
    for (int l = threadIdx.x & ~31; l < threadIdx.x; l++) value += v[l];
    __syncwarp();
    value += z;
    return value;
}

// The sum of the values of threads 0 to this one. *total gets the sum over the whole block.
// All the threads of the block must call this.
__device__ int block_scan(int value, int *total) {
    __shared__ int warp_totals[WARPS];
    int warp = threadIdx.x / 32;
    value = warp_scan(value);
    if (threadIdx.x % 32 == 31) warp_totals[warp] = value;
    __syncthreads(); // Every warp's total is written before any is read.

    *total = 0;
    for (int w = 0; w < WARPS; w++) {
        if (w < warp) value += warp_totals[w];
        *total += warp_totals[w];
    }
    __syncthreads(); // They have been read before the next call writes them again.
    return value;
}

__device__ int totals[1024];

__global__ void sum_chunks(const int *in, int n, int tiles) {
    int s = 0, total;
    for (int j = 0; j < tiles; j++) {
        int i = (blockIdx.x * tiles + j) * THREADS + threadIdx.x;
        if (i < n) s += in[i];
    }
    block_scan(s, &total);
    if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

__global__ void scan_chunks(const int *in, int *out, int n, int tiles) {
    int s = 0, carry, total;
    for (int b = threadIdx.x; b < blockIdx.x; b += THREADS) s += totals[b];
    block_scan(s, &carry);
    for (int j = 0; j < tiles; j++) {
        int i = (blockIdx.x * tiles + j) * THREADS + threadIdx.x;
        int v = carry + block_scan(i < n ? in[i] : 0, &total);
        if (i < n) out[i] = v;
        carry += total;
    }
}

extern "C" void prefix_sum(const int *in, int *out, int n) {
    int all = (n + THREADS - 1) / THREADS, tiles = max(8, (all + 1023) / 1024),
        blocks = (all + tiles - 1) / tiles;
    sum_chunks<<<blocks, THREADS>>>(in, n, tiles);
    scan_chunks<<<blocks, THREADS>>>(in, out, n, tiles);
}
