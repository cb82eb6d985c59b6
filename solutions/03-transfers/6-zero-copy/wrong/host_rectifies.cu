// fails: technique budget the host worked out
// The kernel does the first step, and the host the second.

__device__ float calibrate(float reading) {
    return 1.5f * reading + 0.25f;
}

__global__ void calibrate_kernel(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = calibrate(in[i]);
}

extern "C" void zero_copy(const float *in, float *out, int n) {
    calibrate_kernel<<<(n + 255) / 256, 256>>>(in, out, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++) out[i] = fabsf(out[i]);
}
