// The tree stops at 32 sums, and thread 0 adds those one after another.
// fails: technique budget added in turn
#define SEGMENT 4096
#define THREADS 256

__global__ void segment_sums_kernel(const int *values, int *sums) {
    __shared__ int partial[THREADS];
    const int *segment = values + blockIdx.x * SEGMENT;
    int t = threadIdx.x;

    int sum = 0;
    for (int first = 0; first < SEGMENT; first += THREADS) sum += segment[first + t];
    partial[t] = sum;
    __syncthreads();

    for (int half = THREADS / 2; half >= 32; half /= 2) {
        if (t < half) partial[t] += partial[t + half];
        __syncthreads();
    }

    if (t == 0) {
        int total = 0;
        for (int slot = 0; slot < 32; slot++) total += partial[slot]; // expect: budget
        sums[blockIdx.x] = total;
    }
}

extern "C" void segment_sums(const int *values, int *sums, int segments) {
    segment_sums_kernel<<<segments, THREADS>>>(values, sums);
}
