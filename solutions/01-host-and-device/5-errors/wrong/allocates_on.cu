// fails: correct requirement
// It tries all three allocations before it looks at any.

#define THREADS_PER_BLOCK 256

__global__ void multiply_kernel(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] * b[i];
}

extern "C" cudaError_t try_multiply(const float *a, const float *b, float *c, int n,
                                    size_t *free_bytes) {
    int blocks = (n + THREADS_PER_BLOCK - 1) / THREADS_PER_BLOCK;
    size_t bytes = n * sizeof(float);
    float *d_a = NULL, *d_b = NULL, *d_c = NULL;

    cudaError_t error = cudaMalloc(&d_a, bytes);
    cudaError_t second = cudaMalloc(&d_b, bytes), third = cudaMalloc(&d_c, bytes);
    if (error == cudaSuccess) error = second != cudaSuccess ? second : third;
    if (error == cudaSuccess) error = cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
    if (error == cudaSuccess) error = cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);
    if (error == cudaSuccess) {
        cudaGetLastError(); // Clears any earlier error, so that it is not blamed on this launch.
        multiply_kernel<<<blocks, THREADS_PER_BLOCK>>>(d_a, d_b, d_c, n);
        error = cudaGetLastError();
    }
    if (error == cudaSuccess) error = cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);

    // Every path ends here. Freeing a pointer that is still NULL does nothing.
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);

    if (error == cudaErrorMemoryAllocation) {
        size_t total_bytes;
        cudaMemGetInfo(free_bytes, &total_bytes);
    }
    return error;
}
