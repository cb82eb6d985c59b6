// cuBLAS's handles, modes, statuses and copies.
#include <stdlib.h>

#include "sim/runtime/api/copy_calls.h"
#include "sim/runtime/blas/blas.h"
#include "sim/runtime/steering.h"

cublasStatus_t blas_refuse(cublasStatus_t status, Mistake mistake, const char *format, ...) {
    if (device_has_faulted()) return status;
    Finding *finding = host_error(mistake.kind ? mistake.kind : FINDING_API_ERROR, call_origin());
    if (!finding) return status;
    text_add(&finding->message, "%s ", call_name());
    TEXT_ADD_ARGUMENTS(&finding->message, format);
    if (mistake.cause) text_add(&finding->cause, "%s", mistake.cause);
    if (mistake.about) finding_add_allocation(finding, mistake.about);
    return status;
}

Blas *blas_resolve(const void *handle) {
    Handle *found;
    if (handle_find(HANDLE_BLAS, (uintptr_t)handle))
        return handle_resolve(HANDLE_BLAS, handle, &found) ? NULL : found->object;
    blas_refuse(CUBLAS_STATUS_NOT_INITIALIZED, (Mistake){.cause = "Call cublasCreate first."},
                "is given a handle that was never created");
    return NULL;
}

static cublasStatus_t create(void *handle) {
    if (steering.in_check)
        return blas_refuse(CUBLAS_STATUS_NOT_INITIALIZED,
                           (Mistake){.kind = FINDING_UNSUPPORTED,
                                     .cause = "The checks count what your own kernels do."},
                           "cannot be used in the answer to an exercise");
    if (require_pointer(handle, "handle") || require_device()) return CUBLAS_STATUS_NOT_INITIALIZED;
    *(void **)handle = handle_open(HANDLE_BLAS, alloc_zeroed(1, sizeof(Blas)));
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    LOCKED_CALL();
    return create(handle);
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
    LOCKED_CALL();
    return create(handle);
}

// The reference says that this waits for the device.
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    BLAS_CALL();
    host_wait_for_device();
    handle_close(handle_find(HANDLE_BLAS, (uintptr_t)handle));
    free(blas);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
    LOCKED_CALL();
    return cublasDestroy((cublasHandle_t)handle);
}

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
#define SETTING(name, Type, field)                                                                 \
    cublasStatus_t cublasSet##name(cublasHandle_t handle, Type value) {                            \
        BLAS_CALL();                                                                               \
        blas->field = value;                                                                       \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }                                                                                              \
    cublasStatus_t cublasGet##name(cublasHandle_t handle, Type *value) {                           \
        BLAS_CALL();                                                                               \
        if (require_pointer(value, #field)) return CUBLAS_STATUS_INVALID_VALUE;                    \
        *value = blas->field;                                                                      \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }

SETTING(Stream, cudaStream_t, stream)
SETTING(PointerMode, cublasPointerMode_t, pointer_mode)
SETTING(MathMode, cublasMath_t, math_mode)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode)
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes) {
    BLAS_CALL();
    (void)workspace, (void)bytes;
    return CUBLAS_STATUS_SUCCESS;
}

size_t cublasLtGetVersion(void) {
    return CUDART_VERSION / 1000 * 10000 + CUDART_VERSION % 1000 * 10;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
    static const int parts[] = {CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, 0};
    if (!value || (unsigned)type >= COUNT_OF(parts)) return CUBLAS_STATUS_INVALID_VALUE;
    *value = parts[type];
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
    (void)handle;
    if (version) *version = (int)cublasLtGetVersion();
    return version ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

const char *cublasGetStatusName(cublasStatus_t status) {
#define NAMED(name)                                                                                \
    case CUBLAS_STATUS_##name: return "CUBLAS_STATUS_" #name
    switch (status) {
        NAMED(SUCCESS);
        NAMED(NOT_INITIALIZED);
        NAMED(ALLOC_FAILED);
        NAMED(INVALID_VALUE);
        NAMED(ARCH_MISMATCH);
        NAMED(MAPPING_ERROR);
        NAMED(EXECUTION_FAILED);
        NAMED(INTERNAL_ERROR);
        NAMED(NOT_SUPPORTED);
        NAMED(LICENSE_ERROR);
    }
    return "unknown error";
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return cublasGetStatusName(status);
}

// A vector with a step is a matrix of one row.
static cublasStatus_t copy_columns(WW_MATRIX_COPY, enum cudaMemcpyKind kind, Schedule schedule) {
    if (rows < 0 || cols < 0 || bytes <= 0 || lda <= 0 || ldb <= 0)
        return blas_refuse(CUBLAS_STATUS_INVALID_VALUE,
                           (Mistake){.cause = "Are the arguments in order?"},
                           "is given a size below 0, or a step below 1");
    size_t size = bytes, column = size * rows;
    Transfer columns = {{(uintptr_t)B, .pitch = size * ldb},
                        {(uintptr_t)A, .pitch = size * lda},
                        {column, cols, 1},
                        kind,
                        true};
    cudaError_t outcome = sticky_error();
    if (!outcome)
        outcome = lda == rows && ldb == rows ? copy_flat(B, A, column * cols, kind, schedule)
                                             : transfer_copy(columns, schedule);
    return outcome ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define COPY(name, parameters, ...)                                                                \
    cublasStatus_t name parameters {                                                               \
        LOCKED_CALL();                                                                             \
        return copy_columns(__VA_ARGS__);                                                          \
    }
#define COPIES(verb, kind)                                                                         \
    COPY(cublas##verb##Vector, (WW_VECTOR_COPY), 1, n, bytes, x, incx, y, incy, kind, BLOCKING)    \
    COPY(cublas##verb##Matrix, (WW_MATRIX_COPY), rows, cols, bytes, A, lda, B, ldb, kind,          \
         BLOCKING)                                                                                 \
    COPY(cublas##verb##VectorAsync, (WW_VECTOR_COPY, cudaStream_t stream), 1, n, bytes, x, incx,   \
         y, incy, kind, ASYNC_IN(stream))                                                          \
    COPY(cublas##verb##MatrixAsync, (WW_MATRIX_COPY, cudaStream_t stream), rows, cols, bytes, A,   \
         lda, B, ldb, kind, ASYNC_IN(stream))

COPIES(Set, cudaMemcpyHostToDevice)
COPIES(Get, cudaMemcpyDeviceToHost)

// Programs often hold cuBLASLt's product on a path that they never take. No argument is read.
#define LACKING(name)                                                                              \
    __attribute__((visibility("default"))) cublasStatus_t cublasLt##name(void) {                   \
        LOCKED_CALL();                                                                             \
        refuse_unsupported("");                                                                    \
        return CUBLAS_STATUS_NOT_SUPPORTED;                                                        \
    }

LACKING(Matmul)
LACKING(MatmulAlgoGetHeuristic)
LACKING(MatmulDescCreate)
LACKING(MatmulDescDestroy)
LACKING(MatmulDescSetAttribute)
LACKING(MatmulPreferenceCreate)
LACKING(MatmulPreferenceDestroy)
LACKING(MatmulPreferenceSetAttribute)
LACKING(MatrixLayoutCreate)
LACKING(MatrixLayoutDestroy)
LACKING(MatrixLayoutSetAttribute)
