// Uses tiles only where they need no guards, and the skeleton otherwise.
// fails: technique budget floats loaded
#define TILE 32

__global__ void matmul_kernel(const float *a, const float *b, float *c, int rows, int cols,
                              int inner) {
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float sum = 0.0f;

    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    for (int start = 0; start < inner; start += TILE) {
        a_tile[y][x] = a[row * inner + start + x];
        b_tile[y][x] = b[(start + y) * cols + col];
        __syncthreads();

        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }

    if (row < rows && col < cols) c[row * cols + col] = sum;
}

__global__ void plain_kernel(const float *a, const float *b, float *c, int rows, int cols,
                             int inner) {
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float sum = 0.0f;

    if (row < rows && col < cols) {
        for (int k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * cols + col];
    }

    if (row < rows && col < cols) c[row * cols + col] = sum;
}

extern "C" void tiled_matmul(const float *a, const float *b, float *c, int rows, int cols,
                             int inner) {
    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    if (rows % TILE || cols % TILE || inner % TILE)
        plain_kernel<<<grid, block>>>(a, b, c, rows, cols, inner);
    else
        matmul_kernel<<<grid, block>>>(a, b, c, rows, cols, inner);
}
