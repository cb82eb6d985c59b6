// 12.3 Radix sort: four passes, each of which orders the keys by one byte. The task is in
// README.md.

#define DIGITS 256
#define THREADS DIGITS // So thread d can look after digit d.
#define WARPS (THREADS / 32)
#define TILE 4096
#define MAX_BLOCKS 2048
#define ALL_LANES 0xffffffffu

// Block b has the keys from b * chunk on, and a chunk is two to eight whole tiles.
__device__ int table[DIGITS][MAX_BLOCKS]; // Keys with this digit: in block b, and then before it.
__device__ int totals[DIGITS];            // Keys with this digit in all the blocks.

__device__ int digit_of(unsigned key, int shift) {
    return key >> shift & (DIGITS - 1);
}

// The sum of the values of the threads before this one. All threads of the block must call this.
__device__ int sum_before(int value) {
    __shared__ int warp_totals[WARPS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, sum = value;
    for (int distance = 1; distance < 32; distance *= 2) {
        int earlier = __shfl_up_sync(ALL_LANES, sum, distance);
        if (lane >= distance) sum += earlier;
    }
    if (lane == 31) warp_totals[warp] = sum;
    __syncthreads();
    for (int w = 0; w < warp; w++) sum += warp_totals[w];
    __syncthreads();
    return sum - value;
}

// A mask of the lanes that have the same digit as this one. All 32 lanes must call this.
__device__ unsigned lanes_with(int digit) {
    unsigned same = ALL_LANES;
    for (int bit = 1; bit < DIGITS; bit *= 2) {
        unsigned ones = __ballot_sync(ALL_LANES, digit & bit);
        same &= digit & bit ? ones : ~ones;
    }
    return same;
}

// Step 1, the histogram of 08.2.
__global__ void count_digits(const unsigned *in, int n, int chunk, int shift) {
    __shared__ int counts[DIGITS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    int begin = blockIdx.x * chunk, end = min(begin + chunk, n);
#pragma unroll 8
    for (int i = begin + threadIdx.x; i < end; i += THREADS)
        atomicAdd(&counts[digit_of(in[i], shift)], 1);
    __syncthreads();
    table[threadIdx.x][blockIdx.x] = counts[threadIdx.x];
}

// Step 2, the scan of 08.3. Block d scans the row of digit d, and a thread has a stretch of it.
__global__ void scan_table(int blocks) {
    int *row = table[blockIdx.x], stretch = (blocks + THREADS - 1) / THREADS;
    int begin = threadIdx.x * stretch, end = min(begin + stretch, blocks), mine = 0;
    for (int b = begin; b < end; b++) mine += row[b];
    int before = sum_before(mine);
    for (int b = begin; b < end; b++) {
        int count = row[b];
        row[b] = before;
        before += count;
    }
    if (threadIdx.x == THREADS - 1) totals[blockIdx.x] = before;
}

// Step 3 moves each key to its place. Keys with the same digit must keep their order.
__global__ void scatter(const unsigned *in, unsigned *out, int n, int chunk, int shift) {
    int t = threadIdx.x, begin = blockIdx.x * chunk, end = min(begin + chunk, n);
    // Where in `out` this block's next key with digit t belongs.
    int place = sum_before(totals[t]) + table[t][blockIdx.x];

    // TODO: This is right, but every thread reads the whole chunk to find its own digit's keys,
    // and stores them one by one. Put each tile in order in shared memory, and then copy it out.
    for (int i = begin; i < end; i++) {
        unsigned key = in[i];
        if (digit_of(key, shift) == t) out[place++] = key;
    }
    // END TODO
}

extern "C" void radix_sort(const unsigned *keys, unsigned *sorted, unsigned *scratch, int n) {
    int tiles = (n + TILE - 1) / TILE;
    int chunk = min(max(tiles / 4, 2), 8) * TILE; // So MAX_BLOCKS are enough for 2^26 keys.
    int blocks = (n + chunk - 1) / chunk;
    const unsigned *in = keys;
    for (int pass = 0; pass < 4; pass++) {
        unsigned *out = pass % 2 ? sorted : scratch;
        count_digits<<<blocks, THREADS>>>(in, n, chunk, 8 * pass);
        scan_table<<<DIGITS, THREADS>>>(blocks);
        scatter<<<blocks, THREADS>>>(in, out, n, chunk, 8 * pass);
        in = out;
    }
}
