#include "sim/runtime/ranges.h"

#include "os/malloc_blocks.h"
#include "sim/runtime/steering.h"

static const char *why_not_on_device(uint64_t address) {
    if (!address)
        return "Was it allocated, and did the allocation succeed? A function that "
               "allocates for its caller needs the address of the caller's pointer.";
    if (handle_find(HANDLE_ARRAY, address)) return ARRAY_IS_NO_POINTER;
    if (variable_behind_host_address(address))
        return "In host code a __device__ or __constant__ variable is only a stand-in. Use "
               "cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress.";
    if (allocation_near(host_pointer_at(address)))
        return "This is the address of a device pointer. Pass the pointer itself, without &.";
    return "Device memory comes from cudaMalloc. Was this pointer ever given to it?";
}

static cudaError_t refuse_range(const Allocation *allocation, uint64_t address, size_t size,
                                const char *role) {
    Mistake mistake = {cudaErrorInvalidValue, .about = allocation};
    if (allocation->freed) {
        mistake.kind = FINDING_USE_AFTER_FREE;
        mistake.cause = "Free memory after its last use. cudaDeviceReset frees all of it.";
        return refuse(mistake, "has a %s that was freed: %s", role, described(allocation).chars);
    }
    if (allocation->kind == MEMORY_HEAP) {
        mistake.cause = "Only kernels can reach it. Have one copy it to memory from cudaMalloc.";
        return refuse(mistake, "cannot use %s", described(allocation).chars);
    }
    mistake.is_too_small = true;
    mistake.cause = "Sizes are in bytes, in the allocation too: is a sizeof missing there? An "
                    "offset that is added to a typed pointer is in elements.";
    if ((int64_t)size < 0)
        mistake.cause = "The size is negative. Either an end lies before its start, or a product "
                        "has overflowed an int, which ends at 2,147,483,647. Work in size_t.";
    if (address == allocation->address)
        return refuse(mistake, "needs %s bytes, but its %s is only %s", SIZE(size), role,
                      described(allocation).chars);
    return refuse(mistake, "needs %s bytes from byte %s on, but its %s is only %s", SIZE(size),
                  SIZE(address - allocation->address), role, described(allocation).chars);
}

cudaError_t require_device_range(uint64_t address, size_t size, const char *role,
                                 Allocation **allocation) {
    Allocation *found = *allocation = allocation_near(address);
    if (!found)
        REFUSE_VALUE(why_not_on_device(address), "needs device memory as its %s, and is given %s",
                     role,
                     handle_find(HANDLE_ARRAY, address) ? "a cudaArray"
                     : address                          ? "a host address"
                                                        : "NULL");
    else if (found->freed || found->kind == MEMORY_HEAP || !allocation_holds(found, address, size))
        refuse_range(found, address, size, role);
    else
        return cudaSuccess;
    return cudaErrorInvalidValue;
}

cudaError_t refuse_allocation(MemoryKind kind, size_t size) {
    if ((int64_t)size < 0)
        return refuse((Mistake){cudaErrorMemoryAllocation,
                                .cause = "A size that overflows an int turns negative. Compute it "
                                         "as a size_t: (size_t)rows * cols * sizeof(float)."},
                      "is asked for %s bytes", SIZE(size));
    // A program may well ask for too much and cope with the answer.
    Mistake mistake = {cudaErrorMemoryAllocation, .is_warning = true,
                       .cause = "Check the size, and free what is no longer needed. The simulated "
                                "device has 4,096 MiB unless WARPWISE_DEVICE_MIB says otherwise."};
    if (kind != MEMORY_PINNED && size > free_device_bytes())
        return refuse(mistake, "is asked for %s bytes, and only %s are free", SIZE(size),
                      SIZE(free_device_bytes()));
    mistake.cause = "The simulator keeps all memory in this machine's own.";
    return refuse(mistake, "is asked for %s bytes, which this machine cannot spare", SIZE(size));
}
