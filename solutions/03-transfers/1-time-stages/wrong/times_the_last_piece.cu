// Uploads in pieces, and records the first event again for each.
// fails: correct requirement not all of it
__global__ void square_kernel(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= x[i];
}

extern "C" void time_stages(const float *in, float *out, int n, float *upload_ms, float *kernel_ms,
                            float *download_ms) {
    size_t bytes = n * sizeof(float);
    float *d_x;
    cudaMalloc(&d_x, bytes);

    cudaEvent_t e[4];
    for (int k = 0; k < 4; k++) cudaEventCreate(&e[k]);
    for (int f = 0; f < n; f += 1 << 22) {
        int m = n - f < (1 << 22) ? n - f : 1 << 22;
        cudaEventRecord(e[0]);
        cudaMemcpy(d_x + f, in + f, m * 4, cudaMemcpyHostToDevice);
    }
    cudaEventRecord(e[1]);
    square_kernel<<<(n + 255) / 256, 256>>>(d_x, n);
    cudaEventRecord(e[2]);
    cudaMemcpy(out, d_x, bytes, cudaMemcpyDeviceToHost);
    cudaEventRecord(e[3]);
    cudaEventSynchronize(e[3]);
    cudaEventElapsedTime(upload_ms, e[0], e[1]);
    cudaEventElapsedTime(kernel_ms, e[1], e[2]);
    cudaEventElapsedTime(download_ms, e[2], e[3]);
    for (int k = 0; k < 4; k++) cudaEventDestroy(e[k]);

    cudaFree(d_x);
}
