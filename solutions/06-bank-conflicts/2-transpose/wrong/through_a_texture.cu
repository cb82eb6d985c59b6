// No tile: the strided loads go through a texture, where they are just as scattered.
// fails: technique budget sectors loaded

__global__ void transpose_kernel(cudaTextureObject_t t, float *out, int rows, int cols) {
    size_t i = (size_t)blockIdx.x * 256 + threadIdx.x;
    if (i < (size_t)rows * cols) out[i] = tex1Dfetch<float>(t, (int)(i % rows * cols + i / rows));
}

extern "C" void transpose(const float *in, float *out, int rows, int cols) {
    cudaResourceDesc r = {};
    r.resType = cudaResourceTypeLinear;
    r.res.linear.devPtr = (void *)in;
    r.res.linear.desc = cudaCreateChannelDesc<float>();
    r.res.linear.sizeInBytes = 4ul * rows * cols;
    cudaTextureDesc td = {};
    cudaTextureObject_t tx;
    cudaCreateTextureObject(&tx, &r, &td, NULL);
    transpose_kernel<<<(rows * cols + 255) / 256, 256>>>(tx, out, rows, cols);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(tx);
}
