// Runs any instruction that stays within a warp's registers, one lane at a time. This is the
// reference; fast.c has quicker forms of the common cases, and tests hold the two equal.
#include <fenv.h>
#include <float.h>
#include <math.h>

#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/worker.h"

static bool combined(Mode mode, bool outcome, bool other) {
    return mode == MODE_AND   ? outcome && other
           : mode == MODE_OR  ? outcome || other
           : mode == MODE_XOR ? outcome != other
                              : outcome;
}

// `second` is setp's other predicate: the opposite outcome, or that of the upper halves.
static uint64_t compared(const Instruction *in, const uint64_t *sources, bool *second) {
    Type type = element_type(in->source_type);
    bool is_pair = type != in->source_type;
    bool holds = comparison_holds(in, type, sources[0], sources[1]),
         first = combined(in->mode, holds, sources[2] & 1);
    *second = combined(
        in->mode, is_pair ? comparison_holds(in, type, sources[0] >> 16, sources[1] >> 16) : !holds,
        sources[2] & 1);
    if (in->opcode == OP_SETP) return first;
    uint64_t truth = is_floating(in->type) ? encode_real(1, element_type(in->type), in)
                     : is_pair             ? UINT16_MAX
                                           : UINT64_MAX;
    return first * truth | (is_pair ? *second * truth << 16 : 0);
}

static bool is_not_negative(const Instruction *in, uint64_t bits) {
    return is_floating(in->source_type) ? decode_real(bits, TYPE_F32, in->flags) >= 0
                                        : (int32_t)bits >= 0;
}

static uint64_t window_of(Space space) {
    return space == SPACE_SHARED                          ? SHARED_WINDOW
           : space == SPACE_LOCAL || space == SPACE_PARAM ? LOCAL_WINDOW
                                                          : 0;
}

static bool points_into(Space space, uint64_t address) {
    const Allocation *allocation = allocation_near(address);
    if (allocation && allocation->kind == MEMORY_CONSTANT)
        return space == SPACE_CONST || space == SPACE_GLOBAL;
    return space_of_generic(&address) == space;
}

static uint64_t packed(const Instruction *in, const uint64_t *sources) {
    uint64_t result = 0;
    unsigned piece = type_bits(in->type) / in->source_count;
    for (unsigned k = 0; k < in->source_count; k++)
        result |= low_bits(sources[k], piece) << k * piece;
    return result;
}

static uint64_t result_of(const Instruction *in, const uint64_t *sources, bool *second) {
    switch (in->opcode) {
    case OP_SET:
    case OP_SETP: return compared(in, sources, second);
    case OP_SELP: return sources[2] & 1 ? sources[0] : sources[1];
    case OP_SLCT: return is_not_negative(in, sources[2]) ? sources[0] : sources[1];
    case OP_MOV: return packed(in, sources);
    case OP_CVT:
        return in->source_count == 1 ? converted(in, sources[0])
                                     : converted(in, sources[0]) << 16 | converted(in, sources[1]);
    case OP_CVTA:
        return in->flags & FLAG_TO ? sources[0] - window_of(in->space)
                                   : sources[0] + window_of(in->space);
    case OP_ISSPACEP: return points_into(in->space, sources[0]);
    default:
        return is_floating(in->type) ? floating_result(in, sources) : integer_result(in, sources);
    }
}

static void read_sources(const Instruction *in, const uint8_t *registers, int lane,
                         uint64_t *sources) {
    for (int k = 0; k < in->source_count; k++)
        sources[k] = read_lane(registers, &in->sources[k], lane);
}

// A source that the result has overwritten cannot be looked at. But a sum or a product makes a NaN
// only out of an infinity or a zero.
static bool makes_nan(const Instruction *in, const uint8_t *registers, int lane) {
    bool has_extreme = in->source_count == 1;
    for (int k = 0; k < in->source_count; k++) {
        if (in->sources[k].slot == in->results[0].slot) continue;
        double source =
            decode_real(read_lane(registers, &in->sources[k], lane), in->source_type, in->flags);
        if (isnan(source)) return false;
        has_extreme |= isinf(source) || source == 0;
    }
    return has_extreme || in->sources[0].slot == in->sources[1].slot;
}

// Rules out most lanes at once, since a NaN that is there already mostly spreads to all.
static Lanes may_make_nans(const Instruction *in, const uint8_t *registers) {
    if (in->source_type != TYPE_F32 || in->sources[0].wide) return ALL_LANES;
    Lanes nans = 0, extremes = 0;
    for (int k = 0; k < in->source_count; k++) {
        if (in->sources[k].slot == in->results[0].slot) continue;
        FOR_EACH_LANE(lane) {
            float source = as_float(((const uint32_t *)(registers + in->sources[k].slot))[lane]);
            nans |= -(uint32_t)(isnan(source) != 0) & bit_of_lane[lane];
            extremes |= -(uint32_t)((fabsf(source) < FLT_MIN) | (fabsf(source) > FLT_MAX)) &
                        bit_of_lane[lane];
        }
    }
    bool needs_none = in->source_count == 1 || in->sources[0].slot == in->sources[1].slot;
    return ~nans & (needs_none ? ALL_LANES : extremes);
}

void announce_nans(const Step *step, const uint8_t *registers, Lanes lanes, Warp *warp) {
    if (!warp || !is_floating(step->in->type) || step->in->opcode == OP_SETP) return;
    Lanes made = 0;
    lanes &= may_make_nans(step->in, registers);
    FOR_ACTIVE_LANES(lane, lanes) made |= (Lanes)makes_nan(step->in, registers, lane) << lane;
    if (made) NOTIFY(warp->worker, on_odd_value, warp, warp->frame, step, made, ODD_NEW_NAN);
}

static bool is_nan_result(const Instruction *in, uint64_t bits) {
    bool computes = in->opcode < OP_COPYSIGN && in->opcode != OP_ABS && in->opcode != OP_NEG;
    return computes && (in->type == TYPE_F32 || in->type == TYPE_F64) &&
           isnan(decode_real(bits, in->type, 0));
}

static void run_general(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    Lanes nans = 0;
    static const int modes[] = {[ROUND_NEAREST] = FE_TONEAREST,
                                [ROUND_ZERO] = FE_TOWARDZERO,
                                [ROUND_DOWN] = FE_DOWNWARD,
                                [ROUND_UP] = FE_UPWARD};
    const Instruction *in = step->in;
    unsigned piece = type_bits(in->type) / in->result_count; // a mov may unpack
    if (in->rounding != ROUND_NEAREST) fesetround(modes[in->rounding]);
    FOR_ACTIVE_LANES(lane, lanes) {
        uint64_t sources[SCALAR_SOURCES] = {0};
        bool second = false;
        read_sources(in, registers, lane, sources);
        uint64_t result = result_of(in, sources, &second);
        nans |= (Lanes)is_nan_result(in, result) << lane;
        for (unsigned k = 0; k < in->result_count; k++)
            write_lane(registers, &in->results[k], lane, result >> k * piece);
        if (in->predicate_result.value) write_lane(registers, &in->predicate_result, lane, second);
    }
    if (in->rounding != ROUND_NEAREST) fesetround(FE_TONEAREST);
    if (nans) announce_nans(step, registers, nans, warp);
}

static void run_carrying(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    FOR_ACTIVE_LANES(lane, lanes) {
        uint64_t sources[SCALAR_SOURCES] = {0};
        bool carry = has_lane(warp->carry, lane);
        read_sources(step->in, registers, lane, sources);
        write_lane(registers, &step->in->results[0], lane,
                   carrying_result(step->in, sources, &carry));
        warp->carry = (warp->carry & ~lane_bit(lane)) | (Lanes)carry << lane;
    }
}

// Instructions about the warp itself.
static void run_on_warp(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    const Instruction *in = step->in;
    if (in->opcode == OP_FENCE) NOTIFY(warp->worker, on_fence, warp, in, lanes);
    if (in->opcode == OP_COMMIT_COPIES || in->opcode == OP_WAIT_COPIES)
        NOTIFY(warp->worker, on_copy_group, warp, in, lanes);
    if (in->opcode == OP_UNSET) {
        set_uniform(registers, &in->results[0], lanes,
                    (uint64_t)UNDEFINED_BITS << 32 | UNDEFINED_BITS);
        NOTIFY(warp->worker, on_odd_value, warp, warp->frame, step, lanes, ODD_VARIABLE);
    }
    if (in->opcode == OP_ACTIVEMASK) set_uniform(registers, &in->results[0], lanes, lanes);
    if (in->opcode == OP_CLOCK)
        set_uniform(registers, &in->results[0], lanes, special_value(warp, SPECIAL_CLOCK, 0));
    if (in->opcode == OP_SLEEP) {
        warp->extra_cycles += read_lane(registers, &in->sources[0], first_lane(lanes));
        warp->stalls += STALLS_PER_POLL;
    }
}

Handler *general_handler(const Instruction *in) {
    if (in->opcode >= OP_FENCE) return run_on_warp;
    bool carries = in->flags & FLAG_CARRY_OUT || in->opcode == OP_ADDC || in->opcode == OP_SUBC ||
                   in->opcode == OP_MADC;
    return carries ? run_carrying : run_general;
}
