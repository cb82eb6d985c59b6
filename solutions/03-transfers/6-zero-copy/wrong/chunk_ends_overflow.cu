// fails: correct wrong-output
// From 2^25 elements on, the product of a block's number and n wraps round.

__device__ float calibrate(float reading) {
    return 1.5f * reading + 0.25f;
}

__global__ void rectify_kernel(const float *in, float *out, int n) {
    int first = blockIdx.x * n / gridDim.x, end = (blockIdx.x + 1) * n / gridDim.x;
    for (int i = first + threadIdx.x; i < end; i += blockDim.x) out[i] = fabsf(calibrate(in[i]));
}

extern "C" void zero_copy(const float *in, float *out, int n) {
    rectify_kernel<<<128, 256>>>(in, out, n);
    cudaDeviceSynchronize();
}
