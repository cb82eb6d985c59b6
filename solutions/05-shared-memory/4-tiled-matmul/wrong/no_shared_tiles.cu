// Each thread has 8 by 8 sums, and loads their factors by itself. Nothing is shared.
// fails: technique budget passed through shared
#define PATCH 8
#define SIDE 8

__global__ void matmul_kernel(const float *a, const float *b, float *c, int rows, int cols,
                              int inner) {
    int top = (blockIdx.y * SIDE + threadIdx.y) * PATCH;
    int left = (blockIdx.x * SIDE + threadIdx.x) * PATCH;
    float sums[PATCH][PATCH] = {{0.0f}};
    for (int k = 0; k < inner; k++) {
        float from_b[PATCH];
        for (int j = 0; j < PATCH; j++) from_b[j] = left + j < cols ? b[k * cols + left + j] : 0.0f;
        for (int i = 0; i < PATCH; i++) {
            float from_a = top + i < rows ? a[(top + i) * inner + k] : 0.0f;
            for (int j = 0; j < PATCH; j++) sums[i][j] += from_a * from_b[j];
        }
    }
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            if (top + i < rows && left + j < cols) c[(top + i) * cols + left + j] = sums[i][j];
}

extern "C" void tiled_matmul(const float *a, const float *b, float *c, int rows, int cols,
                             int inner) {
    int tile = SIDE * PATCH;
    dim3 grid((cols + tile - 1) / tile, (rows + tile - 1) / tile);
    matmul_kernel<<<grid, dim3(SIDE, SIDE)>>>(a, b, c, rows, cols, inner);
}
