// fails: correct wrong-output counts-lost
// Two bins share a word. With 1,024 blocks, one overflows from 2^26 equal bytes on.

#define BINS 256
#define THREADS 512

__global__ void histogram_kernel(const unsigned char *bytes, int *bins, int n) {
    __shared__ unsigned pairs[BINS / 2];
    int t = threadIdx.x;
    if (t < BINS / 2) pairs[t] = 0;
    __syncthreads();
    for (int i = blockIdx.x * THREADS + t; i < n; i += gridDim.x * THREADS) {
        int v = bytes[i];
        atomicAdd(&pairs[v / 2], 1u << v % 2 * 16);
    }
    __syncthreads();
    if (t < BINS) atomicAdd(&bins[t], pairs[t / 2] >> t % 2 * 16 & 0xffff);
}

extern "C" void histogram(const unsigned char *bytes, int *bins, int n) {
    cudaMemset(bins, 0, BINS * sizeof(int));
    histogram_kernel<<<min(1024, (n + 8191) / 8192), THREADS>>>(bytes, bins, n);
}
