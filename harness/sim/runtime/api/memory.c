// Allocation and release of every kind of linear memory. Each kind has one right way to release it,
// and a wrong one is answered with the name of the right one.
#include "sim/runtime/api/memory.h"

#include "model/device.h"
#include "os/malloc_blocks.h"
#include "sim/runtime/steering.h"
#include "sim/runtime/streams/capture.h"
#include "sim/runtime/streams/pools.h"
#include "sim/runtime/watch/host_reads.h"

cudaError_t memory_allocate(MemoryKind kind, size_t size, Allocation **allocation) {
    *allocation = NULL;
    TRY(require_no_strict_capture());
    if (kind == MEMORY_DEVICE) make_room_for_harness(size);
    if (allocation_is_denied(kind == MEMORY_PINNED ? 0 : size))
        call_failed(cudaErrorMemoryAllocation);
    else if (!(*allocation = allocation_create(kind, size, NULL, call_origin())))
        refuse_allocation(kind, size);
    if (!*allocation) return cudaErrorMemoryAllocation;

    (*allocation)->excused = steering.harness_mode;
    if (kind == MEMORY_PINNED) {
        count_call(PINNED_ALLOCATIONS, 1);
    } else if (kind == MEMORY_MANAGED) {
        count_call(MANAGED_ALLOCATIONS, 1);
        count_call(MANAGED_BYTES, size);
    } else {
        count_call(DEVICE_ALLOCATIONS, 1);
        count_call(DEVICE_ALLOCATION_BYTES, size);
    }
    timeline_spend(kind == MEMORY_PINNED ? time_of_pinning(size) : time_of_device_allocation());
    return cudaSuccess;
}

static cudaError_t allocate(MemoryKind kind, void **pointer, size_t size, unsigned flags) {
    TRY(require_pointer(pointer, kind == MEMORY_PINNED ? "ptr" : "devPtr"));
    *pointer = NULL;
    if (!size) return cudaSuccess;
    Allocation *allocation;
    TRY(memory_allocate(kind, size, &allocation));
    allocation->flags = flags;
    if (kind == MEMORY_MANAGED) watch_managed(allocation);
    *pointer = as_pointer(allocation->address);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    API_CALL();
    return allocate(MEMORY_DEVICE, devPtr, size, 0);
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags) {
    API_CALL();
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
        return REFUSE_VALUE("Pass cudaMemAttachGlobal, or leave the flags out.",
                            "is given the flags 0x%x", flags);
    return allocate(MEMORY_MANAGED, devPtr, size, 0);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags) {
    API_CALL();
    TRY(require_flags(flags,
                      cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return allocate(MEMORY_PINNED, pHost, size, flags);
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
    API_CALL();
    return allocate(MEMORY_PINNED, ptr, size, 0);
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height) {
    API_CALL();
    REQUIRE_POINTER(pitch);
    if (width > MAX_PITCH)
        return REFUSE_VALUE("The width is that of one row, in bytes.",
                            "is asked for rows of %s bytes", SIZE(width));
    if ((int64_t)height < 0)
        return refuse(
            (Mistake){cudaErrorMemoryAllocation,
                      .cause =
                          "A count that overflows its type turns negative. Keep it in a size_t."},
            "is asked for %s rows", SIZE(height));
    *pitch = height ? round_up(width, pitch_multiple()) : 0;
    TRY(allocate(MEMORY_DEVICE, devPtr, saturating_product(*pitch, height), 0));
    Allocation *allocation = allocation_near((uintptr_t)*devPtr);
    if (!allocation) return cudaSuccess;
    allocation->pitch = *pitch;
    count_call(PITCHED_ALLOCATIONS, 1);
    return cudaSuccess;
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitchedDevPtr, struct cudaExtent extent) {
    API_CALL();
    REQUIRE_POINTER(pitchedDevPtr);
    *pitchedDevPtr = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width,
                           saturating_product(extent.height, extent.depth));
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags) {
    API_CALL();
    TRY(require_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped |
                                 cudaHostRegisterIoMemory | cudaHostRegisterReadOnly));
    uint64_t address = (uintptr_t)ptr;
    const Allocation *known = allocation_registered_within(address, size);
    if (known)
        return refuse((Mistake){cudaErrorHostMemoryAlreadyRegistered, .about = known,
                                .cause = "Register a buffer once, and use it many times."},
                      "is given memory that overlaps %s", described(known).chars);
    if (!size || is_simulated_address(address) || !os_is_mapped(address) ||
        !os_is_mapped(address + size - 1))
        return REFUSE_VALUE("It pins memory that the program has already, as from malloc.",
                            "is given %s bytes that are not ordinary host memory", SIZE(size));
    if (allocation_is_denied(0)) return call_failed(cudaErrorMemoryAllocation);
    Allocation *allocation = allocation_register(ptr, size, call_origin());
    allocation->flags = flags;
    allocation->shares_pages = !size_of_mapped_malloc_block(address);
    allocation->excused = steering.harness_mode;
    count_call(PINNED_ALLOCATIONS, 1);
    timeline_spend(time_of_pinning(size));
    return cudaSuccess;
}

static const char *how_to_release(const Allocation *allocation) {
    if (is_variable(allocation))
        return "A variable lasts as long as the program, and is never freed.";
    switch (allocation->kind) {
    case MEMORY_PINNED: return "Pinned memory is released with cudaFreeHost.";
    case MEMORY_REGISTERED: return "Registered memory needs cudaHostUnregister, and then free.";
    case MEMORY_HEAP: return "What a kernel allocated with malloc, a kernel releases with free.";
    default: return "Device and managed memory are released with cudaFree.";
    }
}

static const char *why_not_ours(uint64_t address) {
    if (handle_find(HANDLE_ARRAY, address)) return "An array is released with cudaFreeArray.";
    if (variable_behind_host_address(address))
        return "A variable lasts as long as the program, and is never freed.";
    Allocation *meant = allocation_near(host_pointer_at(address));
    if (!meant) return "Memory from malloc is released with free, and memory from new with delete.";
    meant->excused = true;
    return "Pass the pointer itself, without &.";
}

static bool is_released_as(const Allocation *allocation, MemoryKind kind) {
    bool is_managed = allocation->kind == MEMORY_MANAGED && !allocation->name;
    return allocation->kind == kind || (kind == MEMORY_DEVICE && is_managed);
}

Allocation *find_releasable(const void *pointer, MemoryKind kind, cudaError_t code) {
    uint64_t address = (uintptr_t)pointer;
    Allocation *allocation = allocation_near(address);
    Mistake mistake = {code, .about = allocation};
    if (!allocation) {
        mistake.cause = kind == MEMORY_REGISTERED
                            ? "Unregister, once, the very pointer that cudaHostRegister was given."
                            : why_not_ours(address);
        refuse(mistake, "is given a pointer that did not come from the CUDA runtime");
        return NULL;
    }
    if (allocation->freed) {
        mistake.cause = "Free each allocation once. Two pointers may hold the same address.";
        refuse(mistake, "is given memory that was freed already: %s", described(allocation).chars);
    } else if (!is_released_as(allocation, kind)) {
        mistake.cause = how_to_release(allocation);
        refuse(mistake, "cannot release %s", described(allocation).chars);
    } else if (address != allocation->base) {
        mistake.cause = "Pass the very pointer that the allocation returned.";
        refuse(mistake, "is given byte %s of %s, and not its start",
               SIZE(address - allocation->base), described(allocation).chars);
    } else {
        return allocation;
    }
    allocation->excused = true; // its leak would be only a consequence
    return NULL;
}

cudaError_t memory_release(Allocation *allocation) {
    TRY(require_no_strict_capture());
    if (allocation->pool) {
        pool_free_now(allocation);
        return cudaSuccess;
    }
    TRY(host_wait_for_device());
    allocation_free(allocation, call_origin());
    return cudaSuccess;
}

static cudaError_t release(const void *pointer, MemoryKind kind, cudaError_t code) {
    Allocation *allocation = find_releasable(pointer, kind, code);
    return allocation ? memory_release(allocation) : code;
}

cudaError_t cudaFree(void *devPtr) {
    API_CALL();
    return devPtr ? release(devPtr, MEMORY_DEVICE, cudaErrorInvalidValue) : cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr) {
    API_CALL();
    return ptr ? release(ptr, MEMORY_PINNED, cudaErrorInvalidValue) : cudaSuccess;
}

cudaError_t cudaHostUnregister(void *ptr) {
    API_CALL();
    bool known = !ptr || allocation_near((uintptr_t)ptr);
    return release(ptr, MEMORY_REGISTERED,
                   known ? cudaErrorInvalidValue : cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    API_CALL();
    count_call(DEVICE_QUERIES, 1);
    if (free) *free = free_device_bytes();
    if (total) *total = device_memory.capacity;
    return cudaSuccess;
}
