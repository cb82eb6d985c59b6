// fails: correct api-error
// From 2^29 elements on, the size of c in bytes is too large for an int.

#include <stdio.h>
#include <stdlib.h>

// Callers copy these numbers into their own code, so they must never change.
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

__global__ void add_kernel(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

__global__ void matmul_kernel(const float *a, const float *b, float *c, int rows, int inner,
                              int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * cols) return;
    int row = i / cols, col = i % cols;
    float sum = 0.0f;
    for (int k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * cols + col];
    c[i] = sum;
}

// Allocates *device and fills it. The caller frees it, even if the copy failed.
static cudaError_t upload(float **device, const float *host, size_t bytes) {
    cudaError_t error = cudaMalloc(device, bytes);
    return error == cudaSuccess ? cudaMemcpy(*device, host, bytes, cudaMemcpyHostToDevice) : error;
}

// This one is finished, and shows how a library behaves.
extern "C" int gpu_add(const float *a, const float *b, float *c, int n) {
    if (!a || !b || !c || n < 1) return GPU_BAD_ARGUMENT;
    size_t bytes = sizeof(float) * n;
    float *d_a = NULL, *d_b = NULL, *d_c = NULL;
    cudaError_t error = upload(&d_a, a, bytes);
    if (error == cudaSuccess) error = upload(&d_b, b, bytes);
    if (error == cudaSuccess) error = cudaMalloc(&d_c, bytes);
    if (error == cudaSuccess) {
        cudaGetLastError(); // Clears an earlier call's error.
        add_kernel<<<(n + 255) / 256, 256>>>(d_a, d_b, d_c, n);
        error = cudaGetLastError();
    }
    if (error == cudaSuccess) error = cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
    return status_of(error);
}

extern "C" int gpu_device_count(int *count) {
    if (!count) return GPU_BAD_ARGUMENT;
    int status = status_of(cudaGetDeviceCount(count));
    if (status != GPU_OK) *count = 0;
    return status == GPU_NO_DEVICE ? GPU_OK : status; // "None" is an answer, not a failure.
}

extern "C" int gpu_device_name(int device, char *name, int capacity) {
    if (!name || capacity < 1) return GPU_BAD_ARGUMENT;
    int count;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess) return status_of(error);
    if (device < 0 || device >= count) return GPU_BAD_ARGUMENT;

    cudaDeviceProp properties;
    error = cudaGetDeviceProperties(&properties, device);
    if (error == cudaSuccess) snprintf(name, capacity, "%s", properties.name);
    return status_of(error);
}

extern "C" int gpu_matmul(const float *a, const float *b, float *c, int rows, int inner, int cols) {
    if (!a || !b || !c || rows < 1 || inner < 1 || cols < 1) return GPU_BAD_ARGUMENT;
    int c_bytes = sizeof(float) * rows * cols;
    float *d_a = NULL, *d_b = NULL, *d_c = NULL;
    cudaError_t error = upload(&d_a, a, sizeof(float) * rows * inner);
    if (error == cudaSuccess) error = upload(&d_b, b, sizeof(float) * inner * cols);
    if (error == cudaSuccess) error = cudaMalloc(&d_c, c_bytes);
    if (error == cudaSuccess) {
        cudaGetLastError(); // Clears an earlier call's error.
        matmul_kernel<<<(rows * cols + 255) / 256, 256>>>(d_a, d_b, d_c, rows, inner, cols);
        error = cudaGetLastError();
    }
    if (error == cudaSuccess) error = cudaMemcpy(c, d_c, c_bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
    return status_of(error);
}
