// The block that finishes last adds up the sums of all, and resets the count for the next call.

#define THREADS 256
#define MAX_BLOCKS 1024

__device__ volatile float block_sums[MAX_BLOCKS];
__device__ unsigned finished;

__global__ void dot_kernel(const float *a, const float *b, float *result, int n) {
    __shared__ float sums[THREADS];
    int t = threadIdx.x;

    // A thread with no element keeps its 0, so every slot of the tree is written.
    float sum = 0.0f;
    for (int i = blockIdx.x * THREADS + t; i < n; i += gridDim.x * THREADS) sum += a[i] * b[i];
    sums[t] = sum;
    __syncthreads(); // Every slot is filled before any is read.

    // Fold the upper half onto the lower until one sum is left. THREADS is a power of two.
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (t < half) sums[t] += sums[t + half];
        __syncthreads(); // This round's sums are written before the next round reads them.
    }

    if (t != 0) return;
    block_sums[blockIdx.x] = sums[0];
    __threadfence();
    if (atomicInc(&finished, gridDim.x - 1) != gridDim.x - 1) return;
    float total = 0.0f;
    for (int block = 0; block < gridDim.x; block++) total += block_sums[block];
    *result = total;
}

extern "C" void dot(const float *a, const float *b, float *result, int n) {
    int blocks = min((n + THREADS - 1) / THREADS, MAX_BLOCKS);
    dot_kernel<<<blocks, THREADS>>>(a, b, result, n);
}
