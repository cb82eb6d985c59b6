// Every piece of memory that a kernel can reach through a global or constant address.
//
// Allocations lie far apart, so a stray access lands in the empty space around the one that was
// meant. They are remembered after they are freed, and their addresses are not used again.
#ifndef SIM_MEMORY_ALLOCATION_H
#define SIM_MEMORY_ALLOCATION_H

#include "base/source_line.h"
#include "model/counts.h"

// Generic addresses of shared and local memory. No allocation lies in these 4 GiB windows, and
// host code faults on them.
#define SHARED_WINDOW UINT64_C(0x1F0000000000)
#define LOCAL_WINDOW UINT64_C(0x1F0100000000)

typedef enum {
    MEMORY_DEVICE,   // cudaMalloc and its pitched forms
    MEMORY_VARIABLE, // __device__
    MEMORY_CONSTANT, // __constant__
    MEMORY_HEAP,     // malloc in a kernel
    MEMORY_ARRAY,    // cudaArray
    MEMORY_MANAGED,  // cudaMallocManaged and __managed__
    MEMORY_PINNED,   // cudaHostAlloc
    MEMORY_REGISTERED
} MemoryKind;

// The last copy, memset or launch that wrote to an allocation, to explain what it left out.
typedef struct {
    SourceLine at;
    const char *call; // NULL for a launch
    uint64_t amount;  // a call's bytes, or the stores of a launch's threads
    const struct Kernel *kernel;
    uint32_t grid[3], block[3];
} Filling;

typedef struct Allocation {
    uint64_t address; // as the program sees it
    size_t size;
    uint8_t *bytes; // where the simulator reads and writes it; NULL once freed
    // One bit for each byte, lowest first, set once the byte is written, with 8 bytes to spare at
    // the end. NULL if all count as written, as in memory that the host writes directly.
    uint8_t *written;
    Filling filling;
    size_t fetched; // the end of the furthest download
    MemoryKind kind;
    bool freed;
    bool uncertain; // blocks that a sample skipped may have written it
    SourceLine allocated_at, freed_at;
    const char *name;           // of a variable, or of a buffer of the harness; else NULL
    const char *element;        // "float", once something has told us; else NULL
    size_t element_bytes;       // 0 while `element` is NULL
    size_t pitch;               // 0 unless pitched
    Counts *counts;             // kernels' accesses, kept for named allocations; else NULL
    uint64_t base;              // what was handed out: `address`, unless narrowed since
    uint64_t stand_in;          // the address by which host code names a variable
    uint8_t *first_of_stand_in; // its first bytes, as the program started with them
    struct Pool *pool;          // if it is allocated in a stream's order
    unsigned flags;             // of cudaHostAlloc and cudaHostRegister
    bool shares_pages;          // with other data of the program
    bool excused;               // never to be reported as a leak

    bool is_given;                    // to the answer, by a check
    const struct Allocation *copy_of; // such a buffer, whose counters it adds to; else NULL
} Allocation;

// Returns NULL if the device, or for MEMORY_HEAP its heap, is full. Variables of any kind (those
// with a name) start zeroed and written, and are never leaks.
Allocation *allocation_create(MemoryKind kind, size_t size, const char *name, SourceLine origin);
void allocation_free(Allocation *allocation, SourceLine origin);
// Gives freed device memory new bytes at its old address, as a graph does. False if it is full.
bool allocation_revive(Allocation *allocation);

// The allocation, live or freed, that holds `address` or in whose empty surroundings it lies.
// NULL for any other address, such as one in ordinary host memory.
Allocation *allocation_near(uint64_t address);
// The live one that holds all of these bytes, or NULL.
Allocation *allocation_holding(uint64_t address, size_t size);

// "the 1,000 floats allocated on line 7", "`a` (1,000 floats)", "the 4,000 bytes allocated on ..."
void allocation_describe(Text *out, const Allocation *allocation);

// The same, for use in place: printf("%s", described(allocation).chars).
typedef struct {
    char chars[200];
} Description;
Description described(const Allocation *allocation);

// Makes the program's own memory reachable by kernels.
Allocation *allocation_register(void *memory, size_t size, SourceLine origin);
// The registered memory that shares a byte with this range, or NULL.
Allocation *allocation_registered_within(uint64_t address, size_t size);
// Leaves only this part of it in bounds.
void allocation_narrow(Allocation *allocation, uint64_t address, size_t size);
// From now on, all of it counts as written.
void allocation_assume_written(Allocation *allocation);
// Gives it a name for messages, and counters of its own.
void allocation_name(Allocation *allocation, const char *name);
bool allocation_holds(const Allocation *allocation, uint64_t address, size_t size);
bool is_variable(const Allocation *allocation);
bool host_can_touch(const Allocation *allocation);
// Whether an allocation of ours, other than a registered one, could ever have this address.
bool is_simulated_address(uint64_t address);

// Every allocation so far, live or freed. NULL past the last.
Allocation *allocation_at(size_t index);

typedef struct {
    size_t capacity, used;
} MemoryPool;
extern MemoryPool device_memory, device_heap;
// Whether new allocations will be touched only here and there, so that huge pages would be a waste.
extern bool memory_is_sparse;
// Only to measure what following unset values costs.
extern bool unset_values_are_ignored;
size_t live_allocations(MemoryKind kind);

// The __device__ or __constant__ variable whose host-side stand-in holds `address`, or NULL.
Allocation *variable_behind_host_address(uint64_t address);
enum { STAND_IN_BYTES_KEPT = 64 * 1024 };
Allocation *variable_at(size_t index); // those that have a stand-in; NULL past the last
void variable_set_stand_in(Allocation *variable, uint64_t address);

#endif
