// Moves a request's data between the lanes' registers and bytes in memory.
#ifndef SIM_ENGINE_LANE_DATA_H
#define SIM_ENGINE_LANE_DATA_H

#include "sim/engine/rows.h"
#include "sim/engine/worker.h"

// What each lane loads or stores, `width` bytes after `width` bytes.
typedef struct {
    alignas(64) uint8_t bytes[WARP_SIZE * MAX_WIDTH];
} LaneData;

static inline bool fills_register(const Instruction *in, const Operand *operand) {
    return in->vector == 1 && type_bits(in->type) == (operand->wide ? 64U : 32U);
}

static inline bool are_four_words(const Instruction *in, const Operand *operands) {
    return in->vector == 4 && type_bits(in->type) == 32 &&
           !(operands[0].wide | operands[1].wide | operands[2].wide | operands[3].wide);
}

static inline const uint8_t *data_to_store(const Instruction *in, const uint8_t *registers,
                                           LaneData *data) {
    if (fills_register(in, &in->sources[0])) return registers + in->sources[0].slot;
    size_t element = type_bits(in->type) / 8, count = in->vector;
    if (are_four_words(in, in->sources)) {
        join_rows((uint32_t *)data->bytes, registers, in->sources);
        return data->bytes;
    }
    for (size_t k = 0; k < count; k++) {
        const Operand *source = &in->sources[k];
        if (element == 4 && !source->wide)
            FOR_EACH_LANE(lane)
                ((uint32_t *)data->bytes)[(size_t)lane * count + k] =
                    ((const uint32_t *)(registers + source->slot))[lane];
        else if (element == 1 && count == 1 && !source->wide)
            FOR_EACH_LANE(lane)
                data->bytes[lane] = (uint8_t)((const uint32_t *)(registers + source->slot))[lane];
        else if (element == 2 && count == 1 && !source->wide)
            FOR_EACH_LANE(lane)
                ((uint16_t *)data->bytes)[lane] =
                    (uint16_t)((const uint32_t *)(registers + source->slot))[lane];
        else
            FOR_EACH_LANE(lane)
                store_bits(data->bytes + ((size_t)lane * count + k) * element, element,
                           read_lane(registers, source, lane));
    }
    return data->bytes;
}

// `width` is a constant wherever this is used.
__attribute__((always_inline)) static inline void
scatter_lanes(uint8_t *restrict memory, const uint8_t *data, const Shape *shape, size_t width) {
    if (shape->lanes == ALL_LANES) {
        UNROLLED for (size_t lane = 0; lane < WARP_SIZE; lane++)
            memcpy(memory + shape->deltas[lane], data + lane * width, width);
        return;
    }
    for (Lanes rest = shape->lanes; rest; rest &= rest - 1) {
        size_t lane = (size_t)__builtin_ctz(rest);
        memcpy(memory + shape->deltas[lane], data + lane * width, width);
    }
}

static inline void scatter(uint8_t *memory, const uint8_t *data, const Shape *shape) {
    if (shape->run_count > OCTET && shape->width == 4) {
        scatter_lanes(memory, data, shape, 4);
    } else if (shape->run_count > OCTET && shape->width == 16) {
        scatter_lanes(memory, data, shape, 16);
    } else if (shape->run_count > OCTET && shape->width == 8) {
        scatter_lanes(memory, data, shape, 8);
    } else if (shape->run_count > OCTET && shape->width == 2) {
        scatter_lanes(memory, data, shape, 2);
    } else if (shape->run_count > OCTET && shape->width == 1) {
        scatter_lanes(memory, data, shape, 1);
    } else if (shape->runs->size == WARP_SIZE * 4 && shape->run_count == 1) {
        memcpy(memory + shape->runs->delta, data + (size_t)shape->runs->lane * shape->width,
               (size_t)WARP_SIZE * 4);
    } else {
        for (const Run *run = shape->runs; run < shape->runs + shape->run_count; run++)
            memcpy(memory + run->delta, data + (size_t)run->lane * shape->width, run->size);
    }
}

// Most octets of lanes want one word or eight adjacent ones, which is one vector load.
static inline void gather_words(uint32_t *restrict values, const uint8_t *restrict memory,
                                const Shape *shape) {
    for (size_t first = 0; first < WARP_SIZE; first += OCTET) {
        const int64_t *deltas = shape->deltas + first;
        uint32_t word = (uint32_t)load_bits(memory + deltas[0], 4);
        if (shape->octets[first / OCTET] == ADJACENT_WORDS)
            memcpy(values + first, memory + deltas[0], OCTET * sizeof word);
        else if (shape->octets[first / OCTET] == ONE_WORD)
            for (size_t i = 0; i < OCTET; i++) values[first + i] = word;
        else
            for (size_t i = 0; i < OCTET; i++)
                memcpy(values + first + i, memory + deltas[i], sizeof word);
    }
}

static inline void gather_narrow(uint32_t *restrict values, const uint8_t *restrict memory,
                                 const Shape *shape, Type type) {
    if (type_bits(type) == 8)
        FOR_EACH_LANE(lane) values[lane] = memory[shape->deltas[lane]];
    else
        FOR_EACH_LANE(lane) values[lane] = (uint32_t)load_bits(memory + shape->deltas[lane], 2);
    uint32_t sign = is_signed(type) ? 1U << (type_bits(type) - 1) : 0;
    if (sign)
        FOR_EACH_LANE(lane) values[lane] = (values[lane] ^ sign) - sign;
}

static inline void deliver_wide(Type type, void *slot, const uint8_t *memory, const Shape *shape) {
    alignas(64) uint64_t values[WARP_SIZE];
    size_t element = type_bits(type) / 8;
    if (element == 8)
        FOR_EACH_LANE(lane) values[lane] = load_bits(memory + shape->deltas[lane], 8);
    else
        FOR_EACH_LANE(lane)
            values[lane] = extend(load_bits(memory + shape->deltas[lane], element), type);
    set_lanes_64(slot, values, shape->lanes);
}

static inline void deliver_four_words(const Operand *results, uint8_t *registers,
                                      const uint8_t *memory, const int64_t *deltas, Lanes lanes) {
    alignas(64) uint32_t spare[4][WARP_SIZE];
    uint32_t *values[4];
    UNROLLED for (size_t k = 0; k < 4; k++) values[k] =
        lanes == ALL_LANES ? (uint32_t *)(registers + results[k].slot) : spare[k];
    gather_rows_of_4(values, memory, deltas);
    for (size_t k = 0; k < 4 && lanes != ALL_LANES; k++)
        set_lanes_32(registers + results[k].slot, spare[k], lanes);
}

// Each lane takes its elements from `memory` plus its delta.
static inline void deliver(const Instruction *in, uint8_t *registers, const uint8_t *memory,
                           const Shape *shape) {
    Lanes lanes = shape->lanes;
    size_t element = type_bits(in->type) / 8;
    if (are_four_words(in, in->results)) {
        deliver_four_words(in->results, registers, memory, shape->deltas, lanes);
        return;
    }
    for (size_t k = 0; k < in->vector; k++, memory += element) {
        const Operand *result = &in->results[k];
        alignas(64) uint32_t spare[WARP_SIZE];
        uint32_t *values = lanes == ALL_LANES ? (uint32_t *)(registers + result->slot) : spare;
        if (result->wide) {
            deliver_wide(in->type, registers + result->slot, memory, shape);
            continue;
        }
        if (element >= 4)
            gather_words(values, memory, shape);
        else
            gather_narrow(values, memory, shape, in->type);
        if (lanes != ALL_LANES) set_lanes_32(registers + result->slot, spare, lanes);
    }
}

#endif
