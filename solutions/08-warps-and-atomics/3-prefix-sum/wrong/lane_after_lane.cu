// Each lane in turn gives its value to all the later ones: 31 rounds, where a scan needs 5.
// fails: technique budget shuffles
#define THREADS 256
#define WARPS (THREADS / 32)
#define MAX_BLOCKS 1024
#define ALL_LANES 0xffffffffu

__device__ int warp_scan(int value) {
    int lane = threadIdx.x % 32;
    int own = value;
    for (int giver = 0; giver < 31; giver++) {
        int given = __shfl_sync(ALL_LANES, own, giver);
        if (lane > giver) value += given;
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

#define TILE (4 * THREADS)

__device__ int chunk_totals[MAX_BLOCKS];

__device__ int4 load_four(const int *in, int i, int n) {
    if (i + 3 < n) return *(const int4 *)&in[i];
    return make_int4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0);
}

__device__ void store_four(int *out, int i, int n, int4 four) {
    if (i + 3 < n) {
        *(int4 *)&out[i] = four;
    } else {
        if (i < n) out[i] = four.x;
        if (i + 1 < n) out[i + 1] = four.y;
        if (i + 2 < n) out[i + 2] = four.z;
    }
}

__global__ void add_up_chunks(const int *in, int n, int chunk) {
    int sum = 0, total;
    for (int start = 0; start < chunk; start += TILE) {
        int4 four = load_four(in, blockIdx.x * chunk + start + 4 * threadIdx.x, n);
        sum += four.x + four.y + four.z + four.w;
    }
    block_scan(sum, &total);
    if (threadIdx.x == 0) chunk_totals[blockIdx.x] = total;
}

__global__ void scan_chunks(const int *in, int *out, int n, int chunk) {
    int earlier = 0, carry;
    for (int b = threadIdx.x; b < blockIdx.x; b += THREADS) earlier += chunk_totals[b];
    block_scan(earlier, &carry);

    for (int start = 0; start < chunk; start += TILE) {
        int i = blockIdx.x * chunk + start + 4 * threadIdx.x, tile_total;
        int4 four = load_four(in, i, n);
        int mine = four.x + four.y + four.z + four.w;
        four.x += carry + block_scan(mine, &tile_total) - mine;
        four.y += four.x;
        four.z += four.y;
        four.w += four.z;
        store_four(out, i, n, four);
        carry += tile_total;
    }
}

extern "C" void prefix_sum(const int *in, int *out, int n) {
    int tiles = (n + TILE - 1) / TILE;
    int chunk = (tiles + MAX_BLOCKS - 1) / MAX_BLOCKS * TILE;
    int blocks = (n + chunk - 1) / chunk;
    add_up_chunks<<<blocks, THREADS>>>(in, n, chunk);
    scan_chunks<<<blocks, THREADS>>>(in, out, n, chunk);
}
