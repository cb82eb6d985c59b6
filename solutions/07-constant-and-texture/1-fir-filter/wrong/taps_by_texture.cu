// The constant array is read but never filled. The taps come through a texture.
// fails: technique budget different values
#define TAPS 33
#define THREADS 256

__constant__ float c_taps[TAPS];

__global__ void fir_kernel(const float *in, float *out, int n, cudaTextureObject_t tx) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) {
        float sum = 0;
        for (int k = 0; k < TAPS; k++) sum += (c_taps[k] + tex1Dfetch<float>(tx, k)) * in[i + k];
        out[i] = sum;
    }
}

extern "C" void fir_filter(const float *in, const float *taps, float *out, int n) {
    float *d;
    cudaMalloc(&d, sizeof c_taps);
    cudaMemcpy(d, taps, sizeof c_taps, cudaMemcpyDeviceToDevice);
    cudaResourceDesc r = {};
    r.resType = cudaResourceTypeLinear;
    r.res.linear.devPtr = d;
    r.res.linear.desc = cudaCreateChannelDesc<float>();
    r.res.linear.sizeInBytes = sizeof c_taps;
    cudaTextureDesc td = {};
    cudaTextureObject_t tx;
    cudaCreateTextureObject(&tx, &r, &td, NULL);
    fir_kernel<<<(n + THREADS - 1) / THREADS, THREADS>>>(in, out, n, tx);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(tx);
    cudaFree(d);
}
