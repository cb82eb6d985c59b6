// Gives pieces of 2^24 elements to two streams in turn, and waits only for the first.
// fails: correct unsynchronized
__device__ float calibrate(float reading) {
    return 1.5f * reading + 0.25f;
}

__global__ void rectify_kernel(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = fabsf(calibrate(in[i]));
}

// `in` and `out` are host memory that is pinned and mapped.
extern "C" void zero_copy(const float *in, float *out, int n) {
    float *a, *b;
    cudaHostGetDevicePointer((void **)&a, (void *)in, 0);
    cudaHostGetDevicePointer((void **)&b, out, 0);
    cudaStream_t s[2];
    cudaStreamCreate(&s[0]);
    cudaStreamCreate(&s[1]);
    for (int f = 0, j = 0; f < n; f += 1 << 24, j++) {
        int m = n - f < (1 << 24) ? n - f : 1 << 24;
        rectify_kernel<<<(m + 255) / 256, 256, 0, s[j % 2]>>>(a + f, b + f, m);
    }
    cudaStreamSynchronize(s[0]);
    cudaStreamDestroy(s[0]);
    cudaStreamDestroy(s[1]);
}
