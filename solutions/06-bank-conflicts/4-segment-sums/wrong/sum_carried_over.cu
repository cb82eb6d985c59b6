// A block takes several segments once there are over 8,192, and does not start its sum again.
// fails: correct wrong-output
#define SEGMENT 4096
#define THREADS 256

__global__ void segment_sums_kernel(const int *values, int *sums, int segments) {
    __shared__ int partial[THREADS];
    int t = threadIdx.x, sum = 0;
    for (int s = blockIdx.x; s < segments; s += gridDim.x) {
        for (int i = t; i < SEGMENT; i += THREADS) sum += values[s * SEGMENT + i];
        partial[t] = sum;
        __syncthreads();
        for (int half = THREADS / 2; half > 0; half /= 2) {
            if (t < half) partial[t] += partial[t + half];
            __syncthreads();
        }
        if (t == 0) sums[s] = partial[0]; // expect: wrong-output
        __syncthreads();
    }
}

extern "C" void segment_sums(const int *values, int *sums, int segments) {
    segment_sums_kernel<<<min(segments, 8192), THREADS>>>(values, sums, segments);
}
