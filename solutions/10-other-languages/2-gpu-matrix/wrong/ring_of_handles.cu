// fails: correct requirement same handle
// Takes handles from a ring of 16, so the 17th matrix replaces the first.
#include <stdlib.h>
#include <string.h>

enum { GPU_OK, GPU_BAD_ARGUMENT, GPU_NO_DEVICE, GPU_OUT_OF_MEMORY, GPU_FAILED };

static int status_of(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return GPU_OK;
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver: return GPU_NO_DEVICE;
    case cudaErrorMemoryAllocation: return GPU_OUT_OF_MEMORY;
    default: return GPU_FAILED;
    }
}

// y = values * x. Each block is one warp, and does one row.
__global__ void apply_kernel(const float *values, const float *x, float *y, int cols) {
    const float *row = values + (size_t)blockIdx.x * cols;
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += 32) sum += row[col] * x[col];
    for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(0xffffffff, sum, half);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

// Uploads x, multiplies, and downloads y.
static cudaError_t multiply(const float *d_values, float *d_x, float *d_y, const float *x, float *y,
                            int rows, int cols) {
    cudaError_t error = cudaMemcpy(d_x, x, sizeof(float) * cols, cudaMemcpyHostToDevice);
    if (error != cudaSuccess) return error;
    cudaGetLastError(); // Clears an earlier call's error.
    apply_kernel<<<rows, 32>>>(d_values, d_x, d_y, cols);
    error = cudaGetLastError();
    if (error != cudaSuccess) return error;
    return cudaMemcpy(y, d_y, sizeof(float) * rows, cudaMemcpyDeviceToHost);
}

typedef struct {
    int rows, cols;
    float *v, *x, *y;
} Matrix;

extern "C" void matrix_destroy(Matrix *m) {
    if (!m) return;
    cudaFree(m->v);
    cudaFree(m->x);
    cudaFree(m->y);
}

extern "C" int matrix_create(const float *values, int rows, int cols, Matrix **matrix) {
    if (!matrix) return GPU_BAD_ARGUMENT;
    *matrix = NULL;
    if (!values || rows < 1 || cols < 1) return GPU_BAD_ARGUMENT;
    static Matrix pool[16];
    static int next;
    Matrix *m = &pool[next++ % 16];
    memset(m, 0, sizeof *m);
    m->rows = rows;
    m->cols = cols;

    size_t bytes = sizeof(float) * rows * cols;
    cudaError_t e = cudaMalloc(&m->v, bytes);
    if (!e) e = cudaMalloc(&m->x, 4 * cols);
    if (!e) e = cudaMalloc(&m->y, 4 * rows);
    if (!e) e = cudaMemcpy(m->v, values, bytes, cudaMemcpyHostToDevice);
    if (e) {
        matrix_destroy(m);
        return status_of(e);
    }
    *matrix = m;
    return GPU_OK;
}

extern "C" int matrix_apply(Matrix *m, const float *x, float *y) {
    if (!m || !x || !y) return GPU_BAD_ARGUMENT;
    return status_of(multiply(m->v, m->x, m->y, x, y, m->rows, m->cols));
}
