// The API of stream-ordered memory, in terms of streams/pools.h.
#include "sim/runtime/api/memory.h"
#include "sim/runtime/streams/capture.h"
#include "sim/runtime/streams/pools.h"

static cudaMemPool_t usual, current;

static bool is_open(cudaMemPool_t pool) {
    const Handle *handle = handle_find(HANDLE_POOL, (uintptr_t)pool);
    return handle && handle->object;
}

// Its memory may outlive a pool, so a pool's books are never freed.
static cudaMemPool_t open_pool(uint64_t limit) {
    Pool *pool = alloc_zeroed(1, sizeof *pool);
    pool->limit = limit;
    return handle_open(HANDLE_POOL, pool);
}

static cudaMemPool_t default_pool(void) {
    if (is_open(usual)) return usual;
    usual = open_pool(0);
    handle_find(HANDLE_POOL, (uintptr_t)usual)->excused = true;
    return usual;
}

static cudaMemPool_t current_pool(void) {
    return is_open(current) ? current : default_pool();
}

// Begins a function that is about the pool `value`, and calls that pool `pool`.
#define POOL_CALL(value)                                                                           \
    API_CALL();                                                                                    \
    Handle *handle;                                                                                \
    TRY(handle_resolve(HANDLE_POOL, value, &handle));                                              \
    __attribute__((unused)) Pool *pool = handle->object

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device) {
    API_CALL();
    REQUIRE_POINTER(memPool);
    *memPool = default_pool();
    return require_ordinal(device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device) {
    API_CALL();
    REQUIRE_POINTER(memPool);
    *memPool = current_pool();
    return require_ordinal(device);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool) {
    POOL_CALL(memPool);
    TRY(require_ordinal(device));
    current = memPool;
    return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps) {
    API_CALL();
    REQUIRE_POINTER(memPool);
    REQUIRE_POINTER(poolProps);
    TRY(require_pool_properties(poolProps));
    *memPool = open_pool(poolProps->maxSize);
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool) {
    POOL_CALL(memPool);
    if (memPool == usual) return REFUSE_VALUE(NULL, "cannot destroy the device's default pool");
    handle_close(handle);
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep) {
    POOL_CALL(memPool);
    pool_trim(pool, minBytesToKeep);
    return cudaSuccess;
}

static bool is_reuse(enum cudaMemPoolAttr attr) {
    return attr >= cudaMemPoolReuseFollowEventDependencies &&
           attr < cudaMemPoolAttrReleaseThreshold;
}

static cudaError_t find_figure(Pool *pool, enum cudaMemPoolAttr attr, uint64_t **figure) {
    pool_settle(pool);
    switch (attr) {
    case cudaMemPoolAttrReleaseThreshold: *figure = &pool->release_threshold; break;
    case cudaMemPoolAttrReservedMemCurrent: *figure = &pool->reserved; break;
    case cudaMemPoolAttrReservedMemHigh: *figure = &pool->most_reserved; break;
    case cudaMemPoolAttrUsedMemCurrent: *figure = &pool->used; break;
    case cudaMemPoolAttrUsedMemHigh: *figure = &pool->most_used; break;
    default:
        REFUSE_VALUE(NULL, "does not know attribute %d", (int)attr);
        return cudaErrorInvalidValue;
    }
    return cudaSuccess;
}

static cudaError_t get_attribute(Pool *pool, enum cudaMemPoolAttr attr, void *value) {
    REQUIRE_POINTER(value);
    if (is_reuse(attr)) {
        *(int *)value = !pool->forbids_reuse[attr - 1];
        return cudaSuccess;
    }
    uint64_t *figure;
    TRY(find_figure(pool, attr, &figure));
    *(uint64_t *)value = *figure;
    return cudaSuccess;
}

static cudaError_t set_attribute(Pool *pool, enum cudaMemPoolAttr attr, const void *value) {
    REQUIRE_POINTER(value);
    if (is_reuse(attr)) {
        pool->forbids_reuse[attr - 1] = !*(const int *)value;
        return cudaSuccess;
    }
    uint64_t *figure, given = *(const uint64_t *)value;
    TRY(find_figure(pool, attr, &figure));
    if (figure == &pool->used || figure == &pool->reserved ||
        (figure != &pool->release_threshold && given))
        return REFUSE_VALUE("What is in use now can only be read. The highest so far can be set "
                            "to 0, which starts it again.",
                            "cannot set this attribute to %s", SIZE(given));
    *figure = given;
    pool->most_used = MAX(pool->most_used, pool->used);
    pool->most_reserved = MAX(pool->most_reserved, pool->reserved);
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value) {
    POOL_CALL(memPool);
    return get_attribute(pool, attr, value);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value) {
    POOL_CALL(memPool);
    return set_attribute(pool, attr, value);
}

// The one device can always reach its own pools.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const struct cudaMemAccessDesc *descList,
                                 size_t count) {
    POOL_CALL(memPool);
    if (count) REQUIRE_POINTER(descList);
    for (size_t i = 0; i < count; i++) TRY(require_ordinal(descList[i].location.id));
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t memPool,
                                 struct cudaMemLocation *location) {
    POOL_CALL(memPool);
    REQUIRE_POINTER(flags);
    REQUIRE_POINTER(location);
    *flags = cudaMemAccessFlagsProtReadWrite;
    return require_ordinal(location->id);
}

static enum cudaMemPoolAttr as_pool_attribute(enum cudaGraphMemAttributeType attr) {
    bool is_high = attr == cudaGraphMemAttrUsedMemHigh || attr == cudaGraphMemAttrReservedMemHigh;
    return is_high ? cudaMemPoolAttrReservedMemHigh : cudaMemPoolAttrReservedMemCurrent;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attr,
                                           void *value) {
    API_CALL();
    TRY(require_ordinal(device));
    return get_attribute(&graph_pool, as_pool_attribute(attr), value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attr,
                                           void *value) {
    API_CALL();
    TRY(require_ordinal(device));
    return set_attribute(&graph_pool, as_pool_attribute(attr), value);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
    API_CALL();
    pool_trim(&graph_pool, 0);
    return require_ordinal(device);
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream) {
    POOL_CALL(memPool);
    Stream *queue;
    TRY(stream_resolve(stream, &queue));
    REQUIRE_POINTER(ptr);
    *ptr = NULL;
    if (!size) return cudaSuccess;
    if (!queue->capture) TRY(require_running(queue));
    Operation operation;
    TRY(allocate_operation(queue->capture ? &graph_pool : pool, size, &operation));
    *ptr = as_pointer(operation.memory->address);
    return operation_issue(queue, operation);
}

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream) {
    API_CALL();
    return cudaMallocFromPoolAsync(devPtr, size, current_pool(), hStream);
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream) {
    STREAM_CALL(hStream);
    if (!devPtr) return cudaSuccess;
    Operation operation;
    if (queue->capture) {
        TRY(graph_free_operation(devPtr, &operation));
        return operation_issue(queue, operation);
    }
    Allocation *allocation = find_releasable(devPtr, MEMORY_DEVICE, cudaErrorInvalidValue);
    if (!allocation) return cudaErrorInvalidValue;
    if (allocation->kind == MEMORY_MANAGED) return refuse_unsupported("of managed memory");
    return operation_issue(queue, free_operation(allocation));
}
