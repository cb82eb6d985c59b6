// 10.3 A PyTorch operator: y = a * sigmoid(a) * b, and its gradients. The task is in README.md.
#include <math.h>

#define THREADS 256

enum Direction { IN, OUT };

// One call from PyTorch. After the first error, the steps that remain only tidy up.
struct Call {
    int n;
    cudaStream_t stream;
    cudaError_t error;
};

__device__ float sigmoid(float a) {
    return 1.0f / (1.0f + expf(-a));
}

__global__ void forward_kernel(const float *a, const float *b, float *y, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) y[i] = a[i] * sigmoid(a[i]) * b[i];
}

__global__ void backward_kernel(const float *a, const float *b, const float *grad_y, float *grad_a,
                                float *grad_b, int n) {
    // TODO: Write grad_a[i] and grad_b[i].
    // END TODO
}

// Returns the address at which a kernel can use the caller's array.
static float *borrow(Call *call, const float *array, Direction direction) {
    size_t bytes = call->n * sizeof(float);
    float *copy = NULL;
    // TODO: An array that is on the device needs no copy. Any copy belongs in the caller's stream.
    if (!call->error) call->error = cudaMalloc(&copy, bytes);
    if (!call->error && direction == IN)
        call->error = cudaMemcpy(copy, array, bytes, cudaMemcpyDefault);
    // END TODO
    return copy;
}

// Undoes borrow(), which returned `copy` for `array`.
static void give_back(Call *call, const float *array, float *copy, Direction direction) {
    size_t bytes = call->n * sizeof(float);
    // TODO: There may be nothing to undo. A result in host memory must be there when we return.
    if (!call->error && direction == OUT)
        call->error = cudaMemcpy((float *)array, copy, bytes, cudaMemcpyDefault);
    cudaFree(copy);
    // END TODO
}

extern "C" int swiglu_forward(const float *a, const float *b, float *y, int n, void *stream) {
    if (n == 0) return cudaSuccess; // A tensor may be empty, and a grid may not.
    Call call = {n, (cudaStream_t)stream, cudaSuccess};
    float *d_a = borrow(&call, a, IN), *d_b = borrow(&call, b, IN), *d_y = borrow(&call, y, OUT);
    if (!call.error) {
        int blocks = (n + THREADS - 1) / THREADS;
        // TODO: Launch in the caller's stream.
        forward_kernel<<<blocks, THREADS>>>(d_a, d_b, d_y, n);
        // END TODO
        call.error = cudaGetLastError();
    }
    give_back(&call, y, d_y, OUT);
    give_back(&call, a, d_a, IN);
    give_back(&call, b, d_b, IN);
    return call.error;
}

extern "C" int swiglu_backward(const float *a, const float *b, const float *grad_y, float *grad_a,
                               float *grad_b, int n, void *stream) {
    if (n == 0) return cudaSuccess;
    Call call = {n, (cudaStream_t)stream, cudaSuccess};
    // TODO: Borrow the five arrays, launch backward_kernel, and give them back.
    // END TODO
    return call.error;
}

// The check calls this, so leave it as it is. Like PyTorch, it has a stream of its own, in which
// earlier work is still writing to the memory that it hands you: to results, and to an input.
extern "C" int in_a_busy_stream(const float *a, const float *b, const float *grad_y, float *y,
                                float *grad_a, float *grad_b, int n) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMemsetAsync(y, 0xff, n * sizeof(float), stream);
    float *late_b = grad_b; // It is not needed yet.
    cudaMemcpyAsync(late_b, b, n * sizeof(float), cudaMemcpyDefault, stream);
    int error = swiglu_forward(a, late_b, y, n, stream);
    cudaMemsetAsync(grad_a, 0xff, n * sizeof(float), stream);
    if (!error) error = swiglu_backward(a, b, grad_y, grad_a, grad_b, n, stream);
    cudaStreamDestroy(stream);
    return error;
}
