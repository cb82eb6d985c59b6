// The part of cuBLAS that the simulator has. Programs get this header if the toolkit has none.
#ifndef WARPWISE_CUBLAS_V2_H
#define WARPWISE_CUBLAS_V2_H

#include <cuda_runtime_api.h>
#include <library_types.h>

#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
extern "C" {
#else
typedef struct __half __half; // NOLINT(bugprone-reserved-identifier)
#endif

typedef struct cublasContext *cublasHandle_t;
typedef struct cublasLtContext *cublasLtHandle_t;
typedef cudaDataType cublasDataType_t;

// clang-format off
typedef enum {
    CUBLAS_STATUS_SUCCESS = 0, CUBLAS_STATUS_NOT_INITIALIZED = 1, CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7, CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11, CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14, CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16
} cublasStatus_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
typedef enum {
    CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;
typedef enum {
    CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99
} cublasGemmAlgo_t;
typedef enum {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC,
    CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC,
    CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC,
    CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32
} cublasComputeType_t;

// The library's own names for the older functions end in _v2.
#define WW_BLAS(name, ...) cublasStatus_t name(__VA_ARGS__)
#define WW_BLAS_V2(name, ...) cublasStatus_t name(__VA_ARGS__) __asm__(#name "_v2")

WW_BLAS_V2(cublasCreate, cublasHandle_t *handle);
WW_BLAS_V2(cublasDestroy, cublasHandle_t handle);
WW_BLAS_V2(cublasGetVersion, cublasHandle_t handle, int *version);
WW_BLAS_V2(cublasSetStream, cublasHandle_t handle, cudaStream_t stream);
WW_BLAS_V2(cublasGetStream, cublasHandle_t handle, cudaStream_t *stream);
WW_BLAS_V2(cublasSetPointerMode, cublasHandle_t handle, cublasPointerMode_t mode);
WW_BLAS_V2(cublasGetPointerMode, cublasHandle_t handle, cublasPointerMode_t *mode);
WW_BLAS_V2(cublasSetWorkspace, cublasHandle_t handle, void *workspace, size_t bytes);
WW_BLAS(cublasSetMathMode, cublasHandle_t handle, cublasMath_t mode);
WW_BLAS(cublasGetMathMode, cublasHandle_t handle, cublasMath_t *mode);
WW_BLAS(cublasSetAtomicsMode, cublasHandle_t handle, cublasAtomicsMode_t mode);
WW_BLAS(cublasGetAtomicsMode, cublasHandle_t handle, cublasAtomicsMode_t *mode);
WW_BLAS(cublasGetProperty, libraryPropertyType type, int *value);
WW_BLAS(cublasLtCreate, cublasLtHandle_t *handle);
WW_BLAS(cublasLtDestroy, cublasLtHandle_t handle);
size_t cublasLtGetVersion(void);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);

#define WW_VECTOR_COPY int n, int bytes, const void *x, int incx, void *y, int incy
#define WW_MATRIX_COPY int rows, int cols, int bytes, const void *A, int lda, void *B, int ldb
WW_BLAS(cublasSetVector, WW_VECTOR_COPY);
WW_BLAS(cublasGetVector, WW_VECTOR_COPY);
WW_BLAS(cublasSetMatrix, WW_MATRIX_COPY);
WW_BLAS(cublasGetMatrix, WW_MATRIX_COPY);
WW_BLAS(cublasSetVectorAsync, WW_VECTOR_COPY, cudaStream_t stream);
WW_BLAS(cublasGetVectorAsync, WW_VECTOR_COPY, cudaStream_t stream);
WW_BLAS(cublasSetMatrixAsync, WW_MATRIX_COPY, cudaStream_t stream);
WW_BLAS(cublasGetMatrixAsync, WW_MATRIX_COPY, cudaStream_t stream);

// Parameter lists, for elements of type T.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WW_SHAPE cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n
#define WW_GEMM(T) WW_SHAPE, int k, const T *alpha, const T *A, int lda, const T *B, int ldb, \
    const T *beta, T *C, int ldc
#define WW_GEMM_BATCHED(T) WW_SHAPE, int k, const T *alpha, const T *const A[], int lda, \
    const T *const B[], int ldb, const T *beta, T *const C[], int ldc, int batches
#define WW_GEMM_STRIDED(T) WW_SHAPE, int k, const T *alpha, const T *A, int lda, long long strideA, \
    const T *B, int ldb, long long strideB, const T *beta, T *C, int ldc, long long strideC, \
    int batches
#define WW_GEMM_EX(T) WW_SHAPE, int k, const T *alpha, const void *A, cudaDataType Atype, int lda, \
    const void *B, cudaDataType Btype, int ldb, const T *beta, void *C, cudaDataType Ctype, int ldc
#define WW_GEMM_BATCHED_EX WW_SHAPE, int k, const void *alpha, const void *const A[], \
    cudaDataType Atype, int lda, const void *const B[], cudaDataType Btype, int ldb, \
    const void *beta, void *const C[], cudaDataType Ctype, int ldc, int batches
#define WW_GEMM_STRIDED_EX WW_SHAPE, int k, const void *alpha, const void *A, cudaDataType Atype, \
    int lda, long long strideA, const void *B, cudaDataType Btype, int ldb, long long strideB, \
    const void *beta, void *C, cudaDataType Ctype, int ldc, long long strideC, int batches
#define WW_GEAM(T) WW_SHAPE, const T *alpha, const T *A, int lda, const T *beta, const T *B, \
    int ldb, T *C, int ldc
#define WW_TURNED cublasHandle_t handle, cublasOperation_t trans, int m, int n
#define WW_GEMV(T) WW_TURNED, const T *alpha, const T *A, int lda, const T *x, int incx, \
    const T *beta, T *y, int incy
#define WW_GEMV_BATCHED(T) WW_TURNED, const T *alpha, const T *const A[], int lda, \
    const T *const x[], int incx, const T *beta, T *const y[], int incy, int batches
#define WW_GEMV_STRIDED(T) WW_TURNED, const T *alpha, const T *A, int lda, long long strideA, \
    const T *x, int incx, long long stridex, const T *beta, T *y, int incy, long long stridey, \
    int batches
#define WW_GER(T) cublasHandle_t handle, int m, int n, const T *alpha, const T *x, int incx, \
    const T *y, int incy, T *A, int lda
#define WW_VECTOR(T) cublasHandle_t handle, int n, const T *x, int incx
#define WW_SCALED(T) cublasHandle_t handle, int n, const T *alpha

#define WW_DECLARE_PRODUCTS(S, T) \
    WW_BLAS(cublas##S##gemmBatched, WW_GEMM_BATCHED(T)); \
    WW_BLAS(cublas##S##gemmStridedBatched, WW_GEMM_STRIDED(T))
#define WW_DECLARE(S, s, T) \
    WW_DECLARE_PRODUCTS(S, T); \
    WW_BLAS_V2(cublas##S##gemm, WW_GEMM(T)); \
    WW_BLAS(cublas##S##geam, WW_GEAM(T)); \
    WW_BLAS_V2(cublas##S##gemv, WW_GEMV(T)); \
    WW_BLAS(cublas##S##gemvBatched, WW_GEMV_BATCHED(T)); \
    WW_BLAS(cublas##S##gemvStridedBatched, WW_GEMV_STRIDED(T)); \
    WW_BLAS_V2(cublas##S##ger, WW_GER(T)); \
    WW_BLAS_V2(cublas##S##axpy, WW_SCALED(T), const T *x, int incx, T *y, int incy); \
    WW_BLAS_V2(cublas##S##scal, WW_SCALED(T), T *x, int incx); \
    WW_BLAS_V2(cublas##S##copy, WW_VECTOR(T), T *y, int incy); \
    WW_BLAS_V2(cublas##S##dot, WW_VECTOR(T), const T *y, int incy, T *result); \
    WW_BLAS_V2(cublas##S##asum, WW_VECTOR(T), T *result); \
    WW_BLAS_V2(cublas##S##nrm2, WW_VECTOR(T), T *result); \
    WW_BLAS_V2(cublasI##s##amax, WW_VECTOR(T), int *result); \
    WW_BLAS_V2(cublasI##s##amin, WW_VECTOR(T), int *result)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

WW_DECLARE(S, s, float);
WW_DECLARE(D, d, double);
WW_DECLARE_PRODUCTS(H, __half);
WW_BLAS(cublasHgemm, WW_GEMM(__half));
WW_BLAS(cublasSgemmEx, WW_GEMM_EX(float));
// `compute` is a cublasComputeType_t or, in older programs, a cudaDataType.
WW_BLAS(cublasGemmEx, WW_GEMM_EX(void), int compute, cublasGemmAlgo_t algo);
WW_BLAS(cublasGemmBatchedEx, WW_GEMM_BATCHED_EX, int compute, cublasGemmAlgo_t algo);
WW_BLAS(cublasGemmStridedBatchedEx, WW_GEMM_STRIDED_EX, int compute, cublasGemmAlgo_t algo);

#ifdef __cplusplus
}
#endif
#endif
