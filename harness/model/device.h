// The devices that the simulator can stand for, and how many blocks fit on them.
#ifndef MODEL_DEVICE_H
#define MODEL_DEVICE_H

#include <stddef.h>
#include <stdint.h>

// These are the same in every generation.
enum {
    THREADS_PER_WARP = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_Z = 64,
    MAX_GRID_X = 0x7FFFFFFF,
    MAX_GRID_YZ = 65535,
    REGISTERS_PER_SM = 65536,
    SHARED_PER_BLOCK = 48 * 1024, // unless the kernel asks for more
    PITCH_ALIGNMENT = 512,
    MAX_PITCH = 0x7FFFFFFF,
    TEXTURE_ALIGNMENT = 512,
    TEXTURE_PITCH_ALIGNMENT = 32,
    MAX_TEXTURE_WIDTH = 131072,
    MAX_TEXTURE_HEIGHT = 65536,
    MAX_TEXTURE_DEPTH = 16384,
    MAX_TEXTURE_LINEAR = 1 << 28,
    GREATEST_PRIORITY = -5
};

typedef struct {
    int capability;    // 75 for compute capability 7.5
    const char *card;  // whose figures these are
    int first_toolkit; // that compiles for it: 11080 for CUDA 11.8
    int multiprocessors, threads_per_sm, blocks_per_sm;
    int shared_per_sm;
    int shared_reserved; // what the system keeps of it for each block
    int shared_unit;     // a block's share is rounded up to this
    int l2_mib, bus_bits, clock_mhz, memory_clock_mhz;
    int floats_per_double; // the ratio of their arithmetic rates
} Device;

const Device *default_device(void);
// The newest that is no newer than this, or else the default. Later devices have higher addresses.
const Device *device_for(int capability);

// The most shared memory that a kernel can ask for.
static inline int device_shared_opt_in(const Device *device) {
    return device->shared_per_sm - device->shared_reserved;
}

typedef struct {
    uint32_t threads, registers; // registers for each thread
    size_t shared_bytes;         // static and dynamic
    uint32_t spilled_bytes;      // that the kernel's code stores, for want of registers
} BlockNeeds;

// How many such blocks one multiprocessor could hold, if each resource were the only limit.
typedef struct {
    uint32_t by_blocks, by_threads, by_registers, by_shared;
    uint32_t blocks; // the least of those
} Residency;

Residency device_residency(const Device *device, BlockNeeds block);
// The largest block whose threads can have this many registers each.
uint32_t threads_that_fit_registers(uint32_t registers);

#endif
