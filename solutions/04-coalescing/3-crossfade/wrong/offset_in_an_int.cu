// fails: correct out-of-bounds
// In a very wide image, a row's offset in bytes is too large for an int.

// Where pixel (row, col) is, in floats from the start. The rows are `pitch` bytes apart.
__device__ size_t pixel(int row, int col, size_t pitch) {
    int bytes = row * pitch;
    return bytes / 4 + col;
}

__global__ void crossfade_kernel(const float *a, const float *b, float *out, float mix, int rows,
                                 int cols, size_t pitch) {
    // The lanes of a warp differ in x, and neighbours in memory differ in their column.
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols) return;
    size_t i = pixel(row, col, pitch);
    out[i] = a[i] + mix * (b[i] - a[i]);
}

extern "C" void crossfade(const float *a, const float *b, float *out, float mix, int rows, int cols,
                          size_t pitch) {
    dim3 block(32, 8);
    dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    crossfade_kernel<<<grid, block>>>(a, b, out, mix, rows, cols, pitch);
}
