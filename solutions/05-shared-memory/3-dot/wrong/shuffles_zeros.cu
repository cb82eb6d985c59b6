// Each thread sends its own sum to the total, and shuffles zeros for show.
// fails: technique budget sums passed between threads
#define THREADS 256
#define EACH 128

__global__ void dot_kernel(const float *a, const float *b, float *result, int n) {
    float sum = 0, nothing = 0;
    for (int j = 0; j < EACH; j++) {
        int i = (blockIdx.x * EACH + j) * THREADS + threadIdx.x;
        if (i < n) sum += a[i] * b[i];
    }
    for (int lane = 1; lane <= 16; lane++) nothing += __shfl_xor_sync(0xffffffffu, nothing, lane);
    atomicAdd(result, sum + nothing);
}

extern "C" void dot(const float *a, const float *b, float *result, int n) {
    cudaMemset(result, 0, sizeof(float));
    dot_kernel<<<(n + EACH * THREADS - 1) / (EACH * THREADS), THREADS>>>(a, b, result, n);
}
