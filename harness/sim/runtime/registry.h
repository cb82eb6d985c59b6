// The kernels and variables of the program, found by the host addresses that stand for them.
#ifndef SIM_RUNTIME_REGISTRY_H
#define SIM_RUNTIME_REGISTRY_H

#include "sim/engine/kernel.h"
#include "sim/runtime/call.h"

typedef struct {
    const void *host_stub;
    Kernel *kernel;              // NULL if its code could not be loaded
    size_t stack_bytes;          // as ptxas reports; 0 if there is no report
    uint32_t modelled_registers; // for each thread, on the GPU of the time model
    uint32_t modelled_spills;    // the bytes that its code stores there for want of registers
    size_t max_dynamic_shared_bytes;
    int shared_carveout;
    bool file_has_async_copies;
    bool runs_alone; // several workers have tried it in vain
} Function;

cudaError_t function_resolve(const void *host_stub, Function **function);
cudaError_t symbol_resolve(const void *symbol, Allocation **variable);
// How many blocks of this size one multiprocessor holds at once.
uint32_t blocks_per_multiprocessor(const Function *function, uint32_t threads,
                                   size_t dynamic_bytes);
void registry_reset(void);

#endif
