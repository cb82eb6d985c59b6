// A handle's number is its place in one list, dressed as an address on which host code faults.
#include "sim/memory/handle.h"

#include "base/alloc.h"

#define FIRST_NUMBER UINT64_C(0x1E0000000000)
enum { SPACING = 16 };

static LIST(Handle *) handles;

Handle *handle_create(HandleType type, void *object, SourceLine origin) {
    Handle *handle = alloc_zeroed(1, sizeof *handle);
    *handle = (Handle){FIRST_NUMBER + handles.count * SPACING, type, object, .created_at = origin};
    LIST_PUSH(handles, handle);
    return handle;
}

Handle *handle_at(size_t index) {
    return index < handles.count ? handles.items[index] : NULL;
}

Handle *handle_find(HandleType type, uint64_t number) {
    Handle *handle = handle_at((number - FIRST_NUMBER) / SPACING);
    return handle && handle->number == number && handle->type == type ? handle : NULL;
}

static const struct {
    const char *noun, *destroyer;
} types[] = {
    [HANDLE_STREAM] = {"stream", "cudaStreamDestroy"},
    [HANDLE_EVENT] = {"event", "cudaEventDestroy"},
    [HANDLE_ARRAY] = {"array", NULL},
    [HANDLE_TEXTURE] = {"texture object", "cudaDestroyTextureObject"},
    [HANDLE_SURFACE] = {"surface object", "cudaDestroySurfaceObject"},
    [HANDLE_BLAS] = {"cuBLAS handle", "cublasDestroy or cublasLtDestroy"},
    [HANDLE_GRAPH] = {"graph", "cudaGraphDestroy"},
    [HANDLE_EXECUTABLE] = {"executable graph", "cudaGraphExecDestroy"},
    [HANDLE_NODE] = {"graph node", NULL},
    [HANDLE_CONDITION] = {"conditional handle", NULL},
    [HANDLE_USER_OBJECT] = {"user object", NULL},
    [HANDLE_POOL] = {"memory pool", "cudaMemPoolDestroy"},
};

const char *handle_noun(HandleType type) {
    return types[type].noun;
}

const char *handle_destroyer(HandleType type) {
    return types[type].destroyer;
}
