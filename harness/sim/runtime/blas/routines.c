// Each routine of cuBLAS, as a Calculation.
#include "sim/runtime/blas/blas.h"

// A matrix as the call describes it.
typedef struct {
    const char *name;
    const void *pointer;
    cudaDataType type;
    int leading;
    cublasOperation_t operation;
    long long stride;
    bool is_table;
} Given;
#define GIVEN(matrix, element, ld, ...)                                                            \
    ((Given){#matrix, matrix, element, .leading = ld, __VA_ARGS__})

// `rows` and `cols` are those after any transposition.
static bool shape(Given given, int rows, int cols, Matrix *matrix) {
    bool turned = given.operation != CUBLAS_OP_N;
    int stored_rows = turned ? cols : rows;
    *matrix = (Matrix){given.name,
                       (uintptr_t)given.pointer,
                       given.type,
                       rows,
                       cols,
                       turned ? given.leading : 1,
                       turned ? 1 : given.leading,
                       given.stride,
                       .is_table = given.is_table};
    Mistake mistake = {.cause = "Are the arguments in order?"};
    if (rows < 0 || cols < 0 || (unsigned)given.operation > CUBLAS_OP_C)
        return !blas_refuse(CUBLAS_STATUS_INVALID_VALUE, mistake,
                            "is given a negative size or an unknown operation for `%s`",
                            given.name);
    mistake.cause = "cuBLAS stores a matrix by columns, so the leading dimension is at least its "
                    "number of rows. For matrices stored by rows, swap A with B and m with n.";
    return given.leading >= MAX(stored_rows, 1) ||
           !blas_refuse(CUBLAS_STATUS_INVALID_VALUE, mistake,
                        "is given %d as the leading dimension of `%s`, which has %d rows",
                        given.leading, given.name, stored_rows);
}

static Matrix column(const char *name, const void *pointer, cudaDataType type, int count,
                     int step) {
    return (Matrix){name, (uintptr_t)pointer, type, MAX(count, 0), 1, .down = step};
}
#define COLUMN(vector, type, count) column(#vector, vector, type, count, inc##vector)

static Matrix row(Matrix vector) {
    return (Matrix){vector.name, vector.address, vector.type,
                    1,           vector.rows,    .across = vector.down};
}

// In the host's pointer mode a scalar is read now, and a graph keeps that value.
static bool take_scalar(const Blas *blas, const char *name, const void *pointer, cudaDataType type,
                        Scalar *scalar) {
    const Allocation *memory = allocation_near((uintptr_t)pointer);
    if (blas->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
        scalar->on_device = column(name, pointer, type, 1, 1);
    } else if (!pointer || (memory && !host_can_touch(memory))) {
        return !blas_refuse(
            CUBLAS_STATUS_INVALID_VALUE,
            (Mistake){
                .cause = "Pass the address of a host variable, or set CUBLAS_POINTER_MODE_DEVICE."},
            "needs host memory as `%s`", name);
    } else {
        scalar->value = element_value(type, pointer);
    }
    return true;
}

static void say_not_simulated(void) {
    static bool said;
    if (said) return;
    said = true;
    Finding *finding =
        host_finding(FINDING_NOT_SIMULATED, SEVERITY_ADVICE, call_origin(), (SourceLine){0});
    if (!finding) return;
    text_add(&finding->message, "%s and the other calls of cuBLAS are not simulated", call_name());
    text_add(&finding->cause, "They are computed on the host, with their bounds checked. They have "
                              "no counters, and their times say nothing about a GPU.");
}

static cublasStatus_t issue(const Blas *blas, Calculation it) {
    Stream *stream;
    if (sticky_error() || stream_resolve(blas->stream, &stream))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    if (!it.out.rows || !it.out.cols || !it.batches) return CUBLAS_STATUS_SUCCESS;
    say_not_simulated();
    return operation_issue(stream, calculation_operation(&it)) ? CUBLAS_STATUS_EXECUTION_FAILED
                                                               : CUBLAS_STATUS_SUCCESS;
}

// Where `alpha` or `beta` is ONE or ZERO, the call has no such parameter.
static const char ONE[1], ZERO[1];

static cublasStatus_t scaled(cublasHandle_t handle, const void *alpha, const void *beta,
                             cudaDataType type, Calculation it) {
    BLAS_CALL();
    if (it.batches < 0)
        return blas_refuse(CUBLAS_STATUS_INVALID_VALUE, (Mistake){0}, "is given %d batches",
                           it.batches);
    it.alpha.value = alpha == ONE;
    it.beta.value = beta == ONE;
    if ((alpha != ONE && !take_scalar(blas, "alpha", alpha, type, &it.alpha)) ||
        (beta != ONE && beta != ZERO && !take_scalar(blas, "beta", beta, type, &it.beta)))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (!it.c.name) it.c = it.out;
    return issue(blas, it);
}

static cublasStatus_t reduced(cublasHandle_t handle, Formula formula, Matrix a, Matrix b,
                              void *result, cudaDataType type) {
    BLAS_CALL();
    Calculation it = {formula, .alpha = {.value = 1}, .a = a,
                      .b = b,  .batches = 1,          .out = column("result", result, type, 1, 1)};
    if (formula != PRODUCT && a.down <= 0) it.a.rows = 0;
    it.out.on_host = blas->pointer_mode == CUBLAS_POINTER_MODE_HOST;
    if (it.out.on_host && !take_scalar(blas, "result", result, type, &(Scalar){0}))
        return CUBLAS_STATUS_INVALID_VALUE;
    return issue(blas, it);
}

static cudaDataType type_of_scalars(int compute) {
    switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    default: return compute >= CUBLAS_COMPUTE_16F ? CUDA_R_32F : (cudaDataType)compute;
    }
}

static bool can_multiply(cudaDataType in, cudaDataType out, cudaDataType scalars) {
    bool is_narrow = in == CUDA_R_16F || in == CUDA_R_16BF;
    if (scalars == CUDA_R_32I) return in == CUDA_R_8I && out == scalars;
    if (scalars != CUDA_R_32F)
        return in == scalars && out == scalars && (in == CUDA_R_16F || in == CUDA_R_64F);
    return out == CUDA_R_32F ? is_narrow || in == CUDA_R_32F || in == CUDA_R_8I
                             : is_narrow && in == out;
}

static cublasStatus_t gemm(WW_SHAPE, int k, const void *alpha, const void *beta, Given a, Given b,
                           Given c, int compute, int batches) {
    cudaDataType scalars = type_of_scalars(compute);
    Calculation it = {.batches = batches};
    a.operation = transa, b.operation = transb;
    if (!shape(a, m, k, &it.a) || !shape(b, k, n, &it.b) || !shape(c, m, n, &it.out))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (a.type != b.type || !can_multiply(a.type, c.type, scalars))
        return blas_refuse(CUBLAS_STATUS_NOT_SUPPORTED,
                           (Mistake){.cause =
                                         "A and B have one type, and C has that or the compute "
                                         "type. The simulator has no complex numbers and no FP8."},
                           "cannot multiply these types");
    return scaled(handle, alpha, beta, scalars, it);
}

static cublasStatus_t geam(WW_SHAPE, const void *alpha, const void *beta, Given a, Given b,
                           Given c) {
    Calculation it = {.batches = 1};
    a.operation = transa, b.operation = transb;
    if (!shape(a, m, n, &it.a) || !shape(b, m, n, &it.c) || !shape(c, m, n, &it.out))
        return CUBLAS_STATUS_INVALID_VALUE;
    return scaled(handle, alpha, beta, a.type, it);
}

// Its `leading` is the step.
static Matrix vector_of(Given given, int count) {
    Matrix vector = column(given.name, given.pointer, given.type, count, given.leading);
    vector.to_next = given.stride;
    vector.is_table = given.is_table;
    return vector;
}

static cublasStatus_t gemv(WW_TURNED, const void *alpha, const void *beta, Given a, Given x,
                           Given y, int batches) {
    int rows = trans ? n : m, cols = trans ? m : n;
    Calculation it = {
        .b = vector_of(x, cols), .out = vector_of(y, rows), .batches = cols > 0 ? batches : 0};
    a.operation = trans;
    if (!shape(a, rows, cols, &it.a)) return CUBLAS_STATUS_INVALID_VALUE;
    return scaled(handle, alpha, beta, a.type, it);
}

static cublasStatus_t ger(WW_GER(void), cudaDataType type) {
    Calculation it = {.a = COLUMN(x, type, m), .b = row(COLUMN(y, type, n)), .batches = 1};
    if (!incx || !incy)
        return blas_refuse(CUBLAS_STATUS_INVALID_VALUE, (Mistake){0}, "is given a step of 0");
    if (!shape(GIVEN(A, type, lda), m, n, &it.out)) return CUBLAS_STATUS_INVALID_VALUE;
    return scaled(handle, alpha, ONE, type, it);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define ROUTINE(name, parameters, outcome) \
    cublasStatus_t cublas##name parameters { \
        LOCKED_CALL(); \
        return outcome; \
    }
#define GEMM(...) gemm(handle, transa, transb, m, n, k, alpha, beta, __VA_ARGS__)
#define PLAIN(a, b, c) GIVEN(A, a, lda), GIVEN(B, b, ldb), GIVEN(C, c, ldc)
#define TABLES(a, b, c) GIVEN(A, a, lda, .is_table = true), GIVEN(B, b, ldb, .is_table = true), \
    GIVEN(C, c, ldc, .is_table = true)
#define STRIDED(a, b, c) GIVEN(A, a, lda, .stride = strideA), GIVEN(B, b, ldb, .stride = strideB), \
    GIVEN(C, c, ldc, .stride = strideC)
#define GEMV(t, a_on, x_on, y_on, tables, count) gemv(handle, trans, m, n, alpha, beta, \
    GIVEN(A, t, lda, .stride = a_on, tables), GIVEN(x, t, incx, .stride = x_on, tables), \
    GIVEN(y, t, incy, .stride = y_on, tables), count)
#define ELEMENTWISE(from, to) ((Calculation){.a = from, .out = to, .batches = 1})
#define OF_X(formula, type, result_type) \
    reduced(handle, formula, COLUMN(x, type, n), (Matrix){0}, result, result_type)

#define PRODUCTS(S, T, t) \
    ROUTINE(S##gemm, (WW_GEMM(T)), GEMM(PLAIN(t, t, t), t, 1)) \
    ROUTINE(S##gemmBatched, (WW_GEMM_BATCHED(T)), GEMM(TABLES(t, t, t), t, batches)) \
    ROUTINE(S##gemmStridedBatched, (WW_GEMM_STRIDED(T)), GEMM(STRIDED(t, t, t), t, batches))
#define ALL_ROUTINES(S, s, T, t) \
    PRODUCTS(S, T, t) \
    ROUTINE(S##geam, (WW_GEAM(T)), geam(handle, transa, transb, m, n, alpha, beta, PLAIN(t, t, t))) \
    ROUTINE(S##gemv, (WW_GEMV(T)), GEMV(t, 0, 0, 0, false, 1)) \
    ROUTINE(S##gemvBatched, (WW_GEMV_BATCHED(T)), GEMV(t, 0, 0, 0, true, batches)) \
    ROUTINE(S##gemvStridedBatched, (WW_GEMV_STRIDED(T)), \
            GEMV(t, strideA, stridex, stridey, false, batches)) \
    ROUTINE(S##ger, (WW_GER(T)), ger(handle, m, n, alpha, x, incx, y, incy, A, lda, t)) \
    ROUTINE(S##axpy, (WW_SCALED(T), const T *x, int incx, T *y, int incy), \
            scaled(handle, alpha, ONE, t, ELEMENTWISE(COLUMN(x, t, n), COLUMN(y, t, n)))) \
    ROUTINE(S##scal, (WW_SCALED(T), T *x, int incx), \
            scaled(handle, alpha, ZERO, t, ELEMENTWISE(COLUMN(x, t, n), COLUMN(x, t, n * (incx > 0))))) \
    ROUTINE(S##copy, (WW_VECTOR(T), T *y, int incy), \
            scaled(handle, ONE, ZERO, t, ELEMENTWISE(COLUMN(x, t, n), COLUMN(y, t, n)))) \
    ROUTINE(S##dot, (WW_VECTOR(T), const T *y, int incy, T *result), \
            reduced(handle, PRODUCT, row(COLUMN(x, t, n)), COLUMN(y, t, n), result, t)) \
    ROUTINE(S##asum, (WW_VECTOR(T), T *result), OF_X(SUM_OF_SIZES, t, t)) \
    ROUTINE(S##nrm2, (WW_VECTOR(T), T *result), OF_X(LENGTH, t, t)) \
    ROUTINE(I##s##amax, (WW_VECTOR(T), int *result), OF_X(PLACE_OF_LARGEST, t, CUDA_R_32I)) \
    ROUTINE(I##s##amin, (WW_VECTOR(T), int *result), OF_X(PLACE_OF_SMALLEST, t, CUDA_R_32I))

ALL_ROUTINES(S, s, float, CUDA_R_32F)
ALL_ROUTINES(D, d, double, CUDA_R_64F)
PRODUCTS(H, __half, CUDA_R_16F)

#define AND_HOW int compute, __attribute__((unused)) cublasGemmAlgo_t algo
ROUTINE(SgemmEx, (WW_GEMM_EX(float)), GEMM(PLAIN(Atype, Btype, Ctype), CUDA_R_32F, 1))
ROUTINE(GemmEx, (WW_GEMM_EX(void), AND_HOW), GEMM(PLAIN(Atype, Btype, Ctype), compute, 1))
ROUTINE(GemmBatchedEx, (WW_GEMM_BATCHED_EX, AND_HOW),
        GEMM(TABLES(Atype, Btype, Ctype), compute, batches))
ROUTINE(GemmStridedBatchedEx, (WW_GEMM_STRIDED_EX, AND_HOW),
        GEMM(STRIDED(Atype, Btype, Ctype), compute, batches))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
