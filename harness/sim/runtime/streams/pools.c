// Both allocating and freeing count as writing the whole block, so a use in another stream that
// nothing orders with them is found as any other conflict is.
#include "sim/runtime/streams/pools.h"

#include "sim/runtime/ranges.h"
#include "sim/runtime/steering.h"

enum { CHUNK = 32 << 20 }; // an H100's driver reserves this much at a time

Pool graph_pool = {.release_threshold = UINT64_MAX};

// Graphs that may run side by side cannot share memory.
typedef struct {
    size_t size;
    Clock clock;
} GraphFree;
static LIST(GraphFree) graph_frees;

static uint64_t not_yet_freed_for(const Stream *stream) {
    uint64_t bytes = 0;
    for (size_t i = graph_frees.count; i-- > 0;) {
        GraphFree *last = &graph_frees.items[i];
        if (host_has_passed(&last->clock) || clock_includes(&stream->clock, &last->clock)) {
            clock_free(&last->clock);
            *last = graph_frees.items[--graph_frees.count];
        } else {
            bytes += last->size;
        }
    }
    return bytes;
}

void pool_trim(Pool *pool, uint64_t keep) {
    if (keep < pool->reserved) pool->reserved = round_up(MAX(pool->taken, keep), CHUNK);
}

void pool_settle(Pool *pool) {
    if (host_has_passed(&pool->last_free)) pool_trim(pool, pool->release_threshold);
}

static void pool_take(Pool *pool, size_t size, const Stream *stream) {
    pool_settle(pool);
    pool->used += size;
    pool->taken += size;
    uint64_t needed = pool->taken + (pool == &graph_pool ? not_yet_freed_for(stream) : 0);
    if (needed > pool->reserved) timeline_spend(time_of_device_allocation());
    pool->reserved = MAX(pool->reserved, round_up(needed, CHUNK));
    pool->most_used = MAX(pool->most_used, pool->used);
    pool->most_reserved = MAX(pool->most_reserved, pool->reserved);
}

static Work *whole_block(WorkKind kind, Allocation *allocation) {
    Work *work = work_create(kind, call_name(), call_origin());
    work_touch(work, (Touch){allocation, 0, allocation->size, TOUCH_WRITE, work->at});
    return work;
}

static cudaError_t run_allocate(const Operation *operation, Stream *stream) {
    Allocation *allocation = operation->memory;
    if (allocation->freed && !allocation_revive(allocation))
        return refuse_allocation(MEMORY_DEVICE, allocation->size);
    allocation->excused = steering.harness_mode;
    count_call(DEVICE_ALLOCATIONS, 1);
    count_call(DEVICE_ALLOCATION_BYTES, allocation->size);
    count_call(POOL_ALLOCATIONS, 1);
    pool_take(allocation->pool, allocation->size, stream);
    stream_submit(stream, whole_block(WORK_ALLOCATE, allocation), (Duration){0});
    return cudaSuccess;
}

cudaError_t allocate_operation(Pool *pool, size_t size, Operation *operation) {
    if (allocation_is_denied(size)) return call_failed(cudaErrorMemoryAllocation);
    if (pool->limit && size > round_up(pool->limit, CHUNK) - pool->taken)
        return refuse((Mistake){cudaErrorMemoryAllocation, .is_warning = true},
                      "is asked for %s bytes, but its pool has a maxSize of %s, and %s are in use",
                      SIZE(size), SIZE(pool->limit), SIZE(pool->taken));
    Allocation *allocation = allocation_create(MEMORY_DEVICE, size, NULL, call_origin());
    if (!allocation) return refuse_allocation(MEMORY_DEVICE, size);
    allocation->pool = pool;
    if (pool == &graph_pool) allocation_free(allocation, (SourceLine){0});
    *operation = (Operation){cudaGraphNodeTypeMemAlloc, run_allocate, .memory = allocation};
    return cudaSuccess;
}

static void give_back(Allocation *allocation, bool is_counted) {
    if (allocation->pool) allocation->pool->taken -= allocation->size;
    if (allocation->pool && is_counted) allocation->pool->used -= allocation->size;
    allocation_free(allocation, call_origin());
}

static cudaError_t run_free(const Operation *operation, Stream *stream) {
    Allocation *allocation = operation->memory;
    if (allocation->freed)
        return refuse((Mistake){cudaErrorInvalidValue, .about = allocation,
                                .cause = "Launch the graph that allocates it first, each time."},
                      "frees memory that is not there: %s", described(allocation).chars);
    settle_last_kernel();
    stream_submit(stream, whole_block(WORK_FREE, allocation), (Duration){0});
    if (allocation->pool) clock_join(&allocation->pool->last_free, &stream->clock);
    if (allocation->pool == &graph_pool) {
        LIST_PUSH(graph_frees, (GraphFree){.size = allocation->size});
        clock_join(&LIST_LAST(graph_frees).clock, &stream->clock);
    }
    give_back(allocation, true);
    return cudaSuccess;
}

Operation free_operation(Allocation *allocation) {
    return (Operation){cudaGraphNodeTypeMemFree, run_free, .memory = allocation};
}

void pool_free_now(Allocation *allocation) {
    work_fetch_deferred_touches();
    host_does(whole_block(WORK_FREE, allocation));
    give_back(allocation, false);
}

cudaError_t graph_free_operation(const void *pointer, Operation *operation) {
    Allocation *allocation = allocation_near((uintptr_t)pointer);
    *operation = free_operation(allocation);
    if (allocation && allocation->pool == &graph_pool && allocation->base == (uintptr_t)pointer)
        return cudaSuccess;
    return REFUSE_VALUE("A graph may run many times, so it can free only what a graph allocates.",
                        "is given memory that did not come from a graph");
}

cudaError_t require_pool_properties(const struct cudaMemPoolProps *properties) {
    if (properties->allocType != cudaMemAllocationTypePinned || !properties->location.type)
        return REFUSE_VALUE(
            "Zero the properties. Then set allocType to cudaMemAllocationTypePinned "
            "and location.type to cudaMemLocationTypeDevice.",
            "is given properties that are not filled in");
    if (properties->location.type != cudaMemLocationTypeDevice || properties->handleTypes)
        return refuse_unsupported("for a pool on the host, or one that processes share,");
    return require_ordinal(properties->location.id);
}
