// fails: correct wrong-output grid-too-small
// The second kernel has a capped grid and no loop, which is enough for 16 million kept keys.

#define THREADS 256
#define ALL_LANES 0xffffffffu

// Stands for any costly work that only some of the data needs.
__device__ unsigned digest(unsigned key) {
    for (int round = 0; round < 128; round++) key = (key ^ key >> 15) * 0x2c1b3c6du + 1;
    return key;
}

#define KEYS_PER_LANE 16
#define DIGEST_BLOCKS 65535

// Each warp takes 32 keys at a time, KEYS_PER_LANE times, and claims room for all that it keeps
// with one atomic.
__global__ void keep_keys(const unsigned *keys, int n, unsigned limit, unsigned *out, int *count) {
    int lane = threadIdx.x % 32, warp = (blockIdx.x * THREADS + threadIdx.x) / 32;
    unsigned key[KEYS_PER_LANE], keepers[KEYS_PER_LANE];
    for (int j = 0; j < KEYS_PER_LANE; j++) {
        // A lane past the end stays for the vote, with a key that will not be kept.
        int i = (warp * KEYS_PER_LANE + j) * 32 + lane;
        key[j] = i < n ? keys[i] : limit;
    }

    int kept = 0, start = 0;
    for (int j = 0; j < KEYS_PER_LANE; j++) {
        keepers[j] = __ballot_sync(ALL_LANES, key[j] < limit);
        kept += __popc(keepers[j]);
    }
    if (lane == 0) start = atomicAdd(count, kept);
    start = __shfl_sync(ALL_LANES, start, 0);

    unsigned earlier_lanes = (1u << lane) - 1;
    for (int j = 0; j < KEYS_PER_LANE; j++) {
        if (key[j] < limit) out[start + __popc(keepers[j] & earlier_lanes)] = key[j];
        start += __popc(keepers[j]);
    }
}

__global__ void digest_keys(unsigned *out, const int *count) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < *count) out[i] = digest(out[i]);
}

extern "C" void compact(const unsigned *keys, int n, unsigned limit, unsigned *out, int *count) {
    cudaMemset(count, 0, sizeof(int));
    int blocks = (n + THREADS * KEYS_PER_LANE - 1) / (THREADS * KEYS_PER_LANE);
    keep_keys<<<blocks, THREADS>>>(keys, n, limit, out, count);
    digest_keys<<<min((n + THREADS - 1) / THREADS, DIGEST_BLOCKS), THREADS>>>(out, count);
}
