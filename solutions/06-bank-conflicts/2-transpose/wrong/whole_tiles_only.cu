// Uses the tile only if the matrix is a whole number of them, and the skeleton otherwise.
// fails: technique budget sectors
#define TILE 32
#define BLOCK_ROWS 8

__global__ void transpose_kernel(const float *in, float *out, int rows, int cols) {
    int first_row = blockIdx.y * TILE, first_col = blockIdx.x * TILE;

    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x;

    for (int top = 0; top < TILE; top += BLOCK_ROWS) {
        int y = top + threadIdx.y;
        int row = first_row + y, col = first_col + x;
        tile[y][x] = row < rows && col < cols ? in[row * cols + col] : 0.0f;
    }
    __syncthreads();

    for (int top = 0; top < TILE; top += BLOCK_ROWS) {
        int y = top + threadIdx.y;
        int out_row = first_col + y, out_col = first_row + x;
        if (out_row < cols && out_col < rows) out[out_row * rows + out_col] = tile[x][y];
    }
}

__global__ void plain_kernel(const float *in, float *out, int rows, int cols) {
    int first_row = blockIdx.y * TILE, first_col = blockIdx.x * TILE;

    for (int top = 0; top < TILE; top += BLOCK_ROWS) {
        int row = first_row + top + threadIdx.y, col = first_col + threadIdx.x;
        if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
    }
}

extern "C" void transpose(const float *in, float *out, int rows, int cols) {
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    if (rows % TILE || cols % TILE)
        plain_kernel<<<grid, dim3(TILE, BLOCK_ROWS)>>>(in, out, rows, cols);
    else
        transpose_kernel<<<grid, dim3(TILE, BLOCK_ROWS)>>>(in, out, rows, cols);
}
