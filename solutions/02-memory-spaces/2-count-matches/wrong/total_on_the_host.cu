// Has no __device__ variable: every atomic crosses the bus, to a total in pinned memory.
// fails: technique budget allocations
__global__ void count_matches_kernel(const int *values, int n, int wanted, int *matches) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && values[i] == wanted) atomicAdd(matches, 1);
}

extern "C" int count_matches(const int *values, int n, int wanted) {
    int *matches;
    cudaMallocHost(&matches, sizeof(int));
    *matches = 0;
    count_matches_kernel<<<(n + 255) / 256, 256>>>(values, n, wanted, matches);
    cudaDeviceSynchronize();
    int count = *matches;
    cudaFreeHost(matches);
    return count;
}
