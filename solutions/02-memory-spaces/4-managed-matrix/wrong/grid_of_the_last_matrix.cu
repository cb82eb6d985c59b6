// Sizes the grid in create_matrix, which is wrong once a smaller matrix has been made since.
// fails: correct wrong-output
#include <stdlib.h>

static int g_blocks;

typedef struct {
    int rows, cols;
    float *data; // rows * cols elements, row after row
} Matrix;

__global__ void scale_kernel(Matrix *m, float factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < m->rows * m->cols) m->data[i] *= factor;
}

// The caller fills in the elements afterwards, from host code.
extern "C" Matrix *create_matrix(int rows, int cols) {
    Matrix *m;
    cudaMallocManaged(&m, sizeof(Matrix));
    cudaMallocManaged(&m->data, (size_t)rows * cols * 4);
    g_blocks = (rows * cols + 255) / 256;
    m->rows = rows;
    m->cols = cols;
    return m;
}

// Scales the matrix on the device, then sums its diagonal on the host.
extern "C" float scale_and_trace(Matrix *m, float factor) {
    scale_kernel<<<g_blocks, 256>>>(m, factor);
    cudaDeviceSynchronize();

    float trace = 0;
    for (int i = 0; i < m->rows && i < m->cols; i++) trace += m->data[i * m->cols + i];
    return trace;
}

extern "C" void destroy_matrix(Matrix *m) {
    cudaFree(m->data);
    cudaFree(m);
}
