// Memory that is allocated and freed in a stream's order, and the pools that it comes from.
#ifndef SIM_RUNTIME_STREAMS_POOLS_H
#define SIM_RUNTIME_STREAMS_POOLS_H

#include "sim/runtime/streams/operation.h"

// Only the books are kept. No address is used twice, so that a stale pointer is recognised.
typedef struct Pool {
    uint64_t used, most_used, reserved, most_reserved;
    uint64_t taken; // `used` is more, once cudaFree has freed some: the driver still counts that
    uint64_t release_threshold, limit; // `limit` is 0 for none
    int forbids_reuse[3];              // the opposite of each cudaMemPoolReuse attribute
    Clock last_free;
} Pool;

// What graphs have freed stays theirs until it is trimmed, and counts as used.
extern Pool graph_pool;

// Gives back what a wait would have given back by now, or with `keep` all but that much.
void pool_settle(Pool *pool);
void pool_trim(Pool *pool, uint64_t keep);

// Sets the address aside. The memory is there each time that the operation has run.
cudaError_t allocate_operation(Pool *pool, size_t size, Operation *operation);
Operation free_operation(Allocation *allocation);
cudaError_t graph_free_operation(const void *pointer, Operation *operation);
cudaError_t require_pool_properties(const struct cudaMemPoolProps *properties);
// For cudaFree, which does not wait for the device if the memory is from a pool.
void pool_free_now(Allocation *allocation);

#endif
