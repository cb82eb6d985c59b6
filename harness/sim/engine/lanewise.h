// Writing a register for the active lanes only, and the bit patterns that registers hold.
#ifndef SIM_ENGINE_LANEWISE_H
#define SIM_ENGINE_LANEWISE_H

#include <string.h>

#include "sim/ptx/ptx.h"

#define UNROLLED _Pragma("GCC unroll 8")

// One lane at a time, for the general case.
static inline uint64_t read_lane(const uint8_t *registers, const Operand *operand, int lane) {
    const uint8_t *slot = registers + operand->slot;
    return operand->wide ? ((const uint64_t *)slot)[lane]
                         : ((const uint32_t *)slot)[lane] ^ operand->negated;
}

static inline void write_lane(uint8_t *registers, const Operand *operand, int lane, uint64_t bits) {
    if (operand->wide)
        ((uint64_t *)(registers + operand->slot))[lane] = bits;
    else
        ((uint32_t *)(registers + operand->slot))[lane] = (uint32_t)bits;
}

// A table, because not every CPU can shift each element of a vector by its own amount.
#define FOUR_BITS(lane) 1U << (lane), 2U << (lane), 4U << (lane), 8U << (lane)
static const uint32_t bit_of_lane[WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                                FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                                FOUR_BITS(24), FOUR_BITS(28)};

static inline Lanes true_lanes(const uint8_t *registers, const Operand *predicate) {
    const uint32_t *values = (const uint32_t *)(registers + predicate->slot);
    Lanes lanes = 0;
    FOR_EACH_LANE(lane) lanes |= -(values[lane] & 1) & bit_of_lane[lane];
    return predicate->negated ? ~lanes : lanes;
}

static inline void set_lanes_32(void *restrict slot, const uint32_t *restrict values, Lanes lanes) {
    uint32_t *to = slot;
    FOR_EACH_LANE(lane)
        to[lane] ^= (to[lane] ^ values[lane]) & -(uint32_t)((lanes & bit_of_lane[lane]) != 0);
}

static inline void set_lanes_64(void *restrict slot, const uint64_t *restrict values, Lanes lanes) {
    uint64_t *to = slot;
    FOR_EACH_LANE(lane)
        to[lane] ^= (to[lane] ^ values[lane]) & -(uint64_t)((lanes & bit_of_lane[lane]) != 0);
}

static inline void set_uniform(uint8_t *registers, const Operand *operand, Lanes lanes,
                               uint64_t bits) {
    if (lanes != ALL_LANES)
        FOR_ACTIVE_LANES(lane, lanes) write_lane(registers, operand, lane, bits);
    else if (operand->wide)
        for (uint64_t *to = (uint64_t *)(registers + operand->slot), i = 0; i < WARP_SIZE; i++)
            to[i] = bits;
    else
        for (uint32_t *to = (uint32_t *)(registers + operand->slot), i = 0; i < WARP_SIZE; i++)
            to[i] = (uint32_t)bits;
}

static inline uint64_t low_bits(uint64_t bits, unsigned count) {
    return count >= 64 ? bits : bits & ((UINT64_C(1) << count) - 1);
}

static inline int64_t sign_extend(uint64_t bits, unsigned count) {
    return (int64_t)(bits << (64 - count)) >> (64 - count);
}

// A register may hold anything above a narrow type's bits, so every reader extends what it reads.
static inline uint64_t extend(uint64_t bits, Type type) {
    return is_signed(type) ? (uint64_t)sign_extend(bits, type_bits(type))
                           : low_bits(bits, type_bits(type));
}

// Like the GPU, every CPU that CUDA runs on is little-endian.
static inline uint64_t load_bits(const uint8_t *memory, size_t size) {
    uint64_t bits = 0;
    switch (size) {
    case 1: return *memory;
    case 2: memcpy(&bits, memory, 2); break;
    case 4: memcpy(&bits, memory, 4); break;
    default: memcpy(&bits, memory, 8);
    }
    return bits;
}

static inline void store_bits(uint8_t *memory, size_t size, uint64_t bits) {
    switch (size) {
    case 1: *memory = (uint8_t)bits; break;
    case 2: memcpy(memory, &bits, 2); break;
    case 4: memcpy(memory, &bits, 4); break;
    default: memcpy(memory, &bits, 8);
    }
}

#endif
