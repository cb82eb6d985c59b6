// A tile of fixed size, and the skeleton for segments that do not fit it.
// fails: technique budget sectors loaded
#define THREADS 256
#define LONGEST 1024

__global__ void permute_kernel(float *data, const int *order, int length) {
    __shared__ float tile[LONGEST];
    float *segment = data + blockIdx.x * length;

    for (int j = threadIdx.x; j < length; j += THREADS) tile[j] = segment[j];
    __syncthreads();
    for (int j = threadIdx.x; j < length; j += THREADS) segment[j] = tile[order[j]];
}

__global__ void from_copy(float *data, const float *copy, const int *order, int length) {
    int start = blockIdx.x * length;
    for (int j = threadIdx.x; j < length; j += blockDim.x) {
        data[start + j] = copy[start + order[j]];
    }
}

extern "C" void permute(float *data, const int *order, int segments, int length) {
    if (length <= LONGEST) {
        permute_kernel<<<segments, THREADS>>>(data, order, length);
        return;
    }
    size_t bytes = sizeof(float) * segments * length;
    float *copy;
    cudaMalloc(&copy, bytes);
    cudaMemcpy(copy, data, bytes, cudaMemcpyDeviceToDevice);
    from_copy<<<segments, THREADS>>>(data, copy, order, length);
    cudaFree(copy);
}
