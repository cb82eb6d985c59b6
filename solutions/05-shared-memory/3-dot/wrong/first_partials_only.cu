// fails: correct wrong-output partials-dropped
// The second kernel takes one partial sum for each thread, which is enough up to n = 2^25.

#define THREADS 1024
#define EACH 32

__device__ float block_sum(float value) {
    __shared__ float sums[THREADS];
    int t = threadIdx.x;
    sums[t] = value;
    __syncthreads();
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (t < half) sums[t] += sums[t + half];
        __syncthreads();
    }
    return sums[0];
}

__global__ void dot_kernel(const float *a, const float *b, float *partials, int n) {
    float sum = 0;
    for (int j = 0; j < EACH; j++) {
        int i = (blockIdx.x * EACH + j) * THREADS + threadIdx.x;
        if (i < n) sum += a[i] * b[i];
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

__global__ void finish(const float *partials, int count, float *result) {
    float sum = block_sum(threadIdx.x < count ? partials[threadIdx.x] : 0);
    if (threadIdx.x == 0) *result = sum;
}

extern "C" void dot(const float *a, const float *b, float *result, int n) {
    int blocks = (n + EACH * THREADS - 1) / (EACH * THREADS);
    float *partials;
    cudaMalloc(&partials, blocks * sizeof(float));
    dot_kernel<<<blocks, THREADS>>>(a, b, partials, n);
    finish<<<1, THREADS>>>(partials, blocks, result);
    cudaFree(partials);
}
