// fails: correct wrong-output partials-dropped
// Three levels of 256 add up 2^24 products, and no more.

#define THREADS 256

template <bool HAS_B>
__global__ void dot_kernel(const float *a, const float *b, float *result, int n) {
    __shared__ float sums[THREADS];
    int t = threadIdx.x;

    // A thread with no element keeps its 0, so every slot of the tree is written.
    float sum = 0.0f;
    int i = blockIdx.x * THREADS + t;
    if (i < n) sum = HAS_B ? a[i] * b[i] : a[i];
    sums[t] = sum;
    __syncthreads(); // Every slot is filled before any is read.

    // Fold the upper half onto the lower until one sum is left. THREADS is a power of two.
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (t < half) sums[t] += sums[t + half];
        __syncthreads(); // This round's sums are written before the next round reads them.
    }

    if (t == 0) result[blockIdx.x] = sums[0];
}

extern "C" void dot(const float *a, const float *b, float *result, int n) {
    int blocks = (n + THREADS - 1) / THREADS, groups = (blocks + THREADS - 1) / THREADS;
    float *partials;
    cudaMalloc(&partials, (blocks + groups) * sizeof(float));
    dot_kernel<true><<<blocks, THREADS>>>(a, b, partials, n);
    dot_kernel<false><<<groups, THREADS>>>(partials, NULL, partials + blocks, blocks);
    dot_kernel<false><<<1, THREADS>>>(partials + blocks, NULL, result, groups);
    cudaFree(partials);
}
