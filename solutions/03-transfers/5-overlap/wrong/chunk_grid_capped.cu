// fails: correct wrong-output grid-too-small
// A chunk of the largest array has more elements than 8,192 blocks have threads.

#define CHUNKS 16
#define STREAMS 4

__global__ void parabola_kernel(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = x[i] * x[i] + 1;
}

// `in` and `out` are pinned host memory. `d_work` is room for n floats on the device.
extern "C" void overlap(const float *in, float *out, float *d_work, int n) {
    cudaStream_t streams[STREAMS];
    for (int s = 0; s < STREAMS; s++) cudaStreamCreate(&streams[s]);

    int chunk = (n + CHUNKS - 1) / CHUNKS;
    for (int k = 0; k * chunk < n; k++) {
        int first = k * chunk;
        int count = min(chunk, n - first); // the last chunk may be short
        size_t bytes = count * sizeof(float);
        cudaStream_t stream = streams[k % STREAMS];
        cudaMemcpyAsync(d_work + first, in + first, bytes, cudaMemcpyHostToDevice, stream);
        parabola_kernel<<<min((count + 255) / 256, 8192), 256, 0, stream>>>(d_work + first, count);
        cudaMemcpyAsync(out + first, d_work + first, bytes, cudaMemcpyDeviceToHost, stream);
    }

    cudaDeviceSynchronize(); // the caller reads `out` as soon as we return
    for (int s = 0; s < STREAMS; s++) cudaStreamDestroy(streams[s]);
}
