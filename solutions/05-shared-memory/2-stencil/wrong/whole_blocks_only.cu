// Uses the tile only if n is a whole number of blocks, and the skeleton otherwise.
// fails: technique budget floats loaded
#define RADIUS 32
#define THREADS 256

__device__ float element_or_zero(const float *in, int i, int n) {
    return i >= 0 && i < n ? in[i] : 0.0f;
}

__global__ void stencil_kernel(const float *in, float *out, int n) {
    __shared__ float tile[RADIUS + THREADS + RADIUS];
    int first = blockIdx.x * THREADS;

    for (int slot = threadIdx.x; slot < THREADS + 2 * RADIUS; slot += THREADS) {
        tile[slot] = element_or_zero(in, first - RADIUS + slot, n);
    }
    __syncthreads();

    int i = first + threadIdx.x;
    if (i >= n) return;
    float sum = 0.0f;
    for (int k = 0; k <= 2 * RADIUS; k++) sum += tile[threadIdx.x + k];
    out[i] = sum;
}

__global__ void plain_kernel(const float *in, float *out, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n) return;
    float sum = 0.0f;
    for (int k = -RADIUS; k <= RADIUS; k++) sum += element_or_zero(in, i + k, n);
    out[i] = sum;
}

extern "C" void stencil(const float *in, float *out, int n) {
    if (n % THREADS == 0)
        stencil_kernel<<<n / THREADS, THREADS>>>(in, out, n);
    else
        plain_kernel<<<(n + THREADS - 1) / THREADS, THREADS>>>(in, out, n);
}
