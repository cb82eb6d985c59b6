// cuBLAS on small whole numbers, for which every order of sums is exact. blas.txt is an H100's
// output, less the lines that the library itself prints about illegal values.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_bf16.h>

#include "show.h"

#define STATUS(...) printf("%s -> %s\n", #__VA_ARGS__, cublasGetStatusName(__VA_ARGS__))

enum { COUNT = 256, M = 4, N = 3, K = 8, LD = 8, STRIDE = 64 };
static cublasHandle_t handle;

template <class T> struct Numbers {
    T *at;
    explicit Numbers(int seed) {
        T values[COUNT];
        for (int i = 0; i < COUNT; i++) values[i] = (T)(float)((i * i + seed * i + seed) % 7 - 3);
        cudaMalloc(&at, sizeof values);
        cublasSetVector(COUNT, sizeof(T), values, 1, at, 1);
    }
    ~Numbers() { cudaFree(at); }
    void print(const char *name, cublasStatus_t status) {
        T values[COUNT];
        double sum = 0;
        cudaDeviceSynchronize();
        cublasGetMatrix(16, COUNT / 16, sizeof(T), at, 16, values, 16);
        for (int i = 0; i < COUNT; i++) sum += (i + 1) * (double)(float)values[i];
        printf("%s: %s, %.17g\n", name, cublasGetStatusName(status), sum);
    }
};

template <class T> static T **three_of(T *first) {
    T *pointers[] = {first + STRIDE, first, first + 2 * STRIDE}, **table;
    cudaMalloc(&table, sizeof pointers);
    cudaMemcpy(table, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    return table;
}

template <class In, class Out, class Scalar>
static void gemm_ex(const char *name, cudaDataType in, cudaDataType out, cublasComputeType_t how) {
    Numbers<In> a(1), b(2);
    Numbers<Out> c(3);
    Scalar alpha = (Scalar)2.0f, beta = (Scalar)-1.0f;
    c.print(name, cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, a.at, in, LD, b.at, in, LD,
                               &beta, c.at, out, LD, how, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
    c.print(name, cublasGemmStridedBatchedEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, a.at, in, LD, 0,
                                             b.at, in, LD, STRIDE, &beta, c.at, out, LD, STRIDE, 3, how,
                                             CUBLAS_GEMM_DEFAULT));
}

int main(int argc, char **) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    cublasLtHandle_t light;
    cudaStream_t stream;
    STATUS(cublasCreate(&handle));
    STATUS(cublasLtCreate(&light));
    Numbers<float> a(1), b(2), c(3);
    Numbers<double> x(4), y(5), z(6);
    float two = 2, minus = -1, zero = 0, result = 0;
    double twice = 2, wide = 0;
    int index = 0;
    if (argc > 1) // B would end one element past its memory
        return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 2, 2, &two, a.at, 1, b.at, COUNT - 1, &zero, c.at, 1) + 1;
    for (int form = 0; form < 4; form++)
        c.print("sgemm", cublasSgemm(handle, (cublasOperation_t)(form / 2), (cublasOperation_t)(form % 2), M, N, K,
                                     &two, a.at, LD, b.at, LD + 1, &minus, c.at, LD + 2));
    z.print("dgemm", cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_C, M, N, K, &twice, x.at, M, y.at, N, &twice, z.at, M));
    c.print("no k", cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, M, N, 0, &two, a.at, LD, b.at, LD, &two, c.at, LD));
    cudaMemset(c.at, 0xFF, M * N * sizeof(float));
    c.print("over NaN", cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &two, a.at, LD, b.at, LD, &zero, c.at, M));
    c.print("strided", cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_T, M, N, K, &two, a.at, LD, STRIDE,
                                                 b.at, LD, STRIDE, &minus, c.at, LD, STRIDE, 3));
    float **as = three_of(a.at), **bs = three_of(b.at), **cs = three_of(c.at);
    c.print("batched", cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &two, as, LD, bs, LD, &minus, cs, LD, 3));
    c.print("gemv batched", cublasSgemvBatched(handle, CUBLAS_OP_T, M, N, &two, as, LD, bs, 2, &minus, cs, 1, 3));
    c.print("gemv strided", cublasSgemvStridedBatched(handle, CUBLAS_OP_N, M, N, &two, a.at, LD, STRIDE, b.at, 1, 0,
                                                      &minus, c.at, 2, STRIDE, 3));
    c.print("gemv with step 0", cublasSgemv(handle, CUBLAS_OP_N, M, N, &two, a.at, LD, b.at, 0, &two, c.at, 1));
    gemm_ex<float, float, float>("tf32", CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
    gemm_ex<__half, float, float>("half to float", CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
    gemm_ex<__half, __half, __half>("half", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
    gemm_ex<__nv_bfloat16, __nv_bfloat16, float>("bfloat16", CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
    gemm_ex<signed char, int, int>("int8", CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
    gemm_ex<float, __half, float>("float to half", CUDA_R_32F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
    c.print("gemv", cublasSgemv(handle, CUBLAS_OP_N, M, K, &two, a.at, LD, b.at, 2, &minus, c.at, 3));
    c.print("gemv T", cublasSgemv(handle, CUBLAS_OP_T, M, K, &two, a.at, LD, b.at, -2, &minus, c.at, -1));
    c.print("axpy", cublasSaxpy(handle, 20, &two, a.at, -3, c.at, 2));
    c.print("scal", cublasSscal(handle, 20, &two, c.at, 3));
    c.print("copy", cublasScopy(handle, 9, a.at, 2, c.at, 1));
    c.print("ger", cublasSger(handle, M, N, &two, a.at, 1, b.at, 2, c.at, LD));
    c.print("geam", cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, &two, a.at, LD, &minus, b.at, LD, c.at, LD));
    VALUE((cublasSdot(handle, 50, a.at, 1, b.at, 2, &result), result));
    VALUE((cublasDdot(handle, 50, x.at, -1, y.at, 1, &wide), wide));
    VALUE((cublasSasum(handle, 50, a.at, 2, &result), result));
    VALUE((cublasSnrm2(handle, 50, a.at, 1, &result), 1000 * result));
    VALUE((cublasIsamax(handle, 50, c.at, 1, &index), index));
    VALUE((cublasSdot(handle, 0, a.at, 1, b.at, 1, &result), result));
    cudaStreamCreate(&stream);
    STATUS(cublasSetStream(handle, stream));
    STATUS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    c.print("dot on the device", cublasSdot(handle, 50, a.at, 1, b.at, 1, c.at));
    c.print("alpha on the device", cublasSaxpy(handle, 20, b.at, a.at, 1, c.at, 1));
    STATUS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
    STATUS(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));

    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cublasSaxpy(handle, 20, &two, a.at, 1, c.at, 1);
    SHOW(cudaStreamEndCapture(stream, &graph));
    two = 5;
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphLaunch(exec, stream), cudaGraphLaunch(exec, stream);
    c.print("replayed", CUBLAS_STATUS_SUCCESS);

    STATUS(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &two, a.at, M - 1, b.at, K, &two, c.at, M));
    STATUS(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, -1, N, K, &two, a.at, M, b.at, K, &two, c.at, M));
    STATUS(cublasSgemm(NULL, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &two, a.at, M, b.at, K, &two, c.at, M));
    STATUS(cublasSger(handle, M, N, &two, a.at, 0, b.at, 1, c.at, M));
    STATUS(cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &two, a.at, M, 0, b.at, K, 0, &two, c.at, M, 0, -1));
    STATUS(cublasSaxpy(handle, -1, &two, a.at, 1, c.at, 1));
    cudaGraphExecDestroy(exec), cudaGraphDestroy(graph), cudaStreamDestroy(stream);
    cudaFree(as), cudaFree(bs), cudaFree(cs);
    STATUS(cublasLtDestroy(light));
    STATUS(cublasDestroy(handle));
}
