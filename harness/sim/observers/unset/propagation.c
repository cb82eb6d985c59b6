// Which bits of an instruction's results are unset, given those of its sources. Moving and masking
// bits is followed exactly, since that is how structs with padding are taken apart. Arithmetic
// spoils the whole result.
#include <stdlib.h>

#include "sim/engine/instructions/arithmetic.h"
#include "sim/observers/unset/unset.h"

// A variable has no line of its own, so it takes that of its first use.
Mark computed(Mark mark, const Warp *warp, const Step *step) {
    if (!mark.bits) return mark;
    if (!mark.origin.at.file) mark.origin.at = line_of(warp->frame->routine, step->in);
    mark.origin.is_computed = true;
    mark.bits = UINT64_MAX;
    return mark;
}

static Mark worse(Mark a, Mark b) {
    return !a.bits || (b.bits && b.origin.kind < a.origin.kind) ? b : a;
}

static bool keeps_a_nan(const Instruction *in) {
    bool is_arithmetic = in->opcode != OP_MIN && in->opcode != OP_MAX && in->opcode != OP_SET &&
                         in->opcode != OP_SETP && in->opcode != OP_TESTP;
    return in->opcode == OP_MOV ||
           (is_floating(in->type) && is_arithmetic && !(in->flags & FLAG_SAT));
}

// How many of the first sources are data that the instruction only rearranges.
static int rearranged_sources(Opcode opcode) {
    if (opcode == OP_SHL || opcode == OP_SHR || opcode == OP_BFE) return 1;
    return opcode == OP_BFI || opcode == OP_PRMT || opcode == OP_SHF ? 2 : 0;
}

// Returns false if the instruction is arithmetic.
static bool follow_bits(const Instruction *in, const Mark *marks, uint64_t *values,
                        uint64_t *bits) {
    uint64_t a = marks[0].bits, b = marks[1].bits;
    switch (in->opcode) {
    case OP_AND: *bits = (a & b) | (a & values[1]) | (b & values[0]); return true;
    case OP_OR: *bits = (a & b) | (a & ~values[1]) | (b & ~values[0]); return true;
    case OP_XOR:
    case OP_NOT: *bits = a | b; return true;
    case OP_CVT:
        *bits = extend(a, in->source_type);
        return !is_floating(in->type) && !is_floating(in->source_type) && !(in->flags & FLAG_SAT);
    case OP_MUL:
        *bits = 0;
        return !is_floating(in->type) && ((!a && !values[0]) || (!b && !values[1]));
    case OP_MOV:
        *bits = 0;
        for (unsigned k = 0, piece = type_bits(in->type) / in->source_count; k < in->source_count;
             k++)
            *bits |= low_bits(marks[k].bits, piece) << k * piece;
        return true;
    default: break;
    }
    int data = rearranged_sources(in->opcode);
    for (int k = 0; data && k < in->source_count; k++) {
        if (k >= data && marks[k].bits) return false;
        if (k < data) values[k] = marks[k].bits;
    }
    if (data) *bits = bitwise_result(in, values);
    return data > 0;
}

static bool works_on_pairs(const Instruction *in) {
    return (in->type == TYPE_F16X2 || in->type == TYPE_BF16X2) && in->opcode < OP_SET;
}

static Mark mark_in_lane(const FrameMarks *frame, const Warp *warp, const Step *step, int lane) {
    const Instruction *in = step->in;
    Mark marks[SCALAR_SOURCES] = {0}, worst = {0};
    uint64_t values[SCALAR_SOURCES] = {0};
    for (int k = 0; k < in->source_count; k++) {
        values[k] = read_lane(warp->frame->registers, &in->sources[k], lane);
        worst = worse(worst, marks[k] = mark_of(frame, &in->sources[k], lane));
    }
    if (in->opcode == OP_SELP && !marks[2].bits) return marks[values[2] & 1 ? 0 : 1];
    if (is_nan_mark(worst)) return keeps_a_nan(in) ? (Mark){UINT64_MAX, worst.origin} : (Mark){0};
    uint64_t bits;
    if (follow_bits(in, marks, values, &bits)) return (Mark){bits, worst.origin};
    worst = computed(worst, warp, step);
    if (works_on_pairs(in)) {
        bits = marks[0].bits | marks[1].bits | marks[2].bits;
        worst.bits = (bits & 0xFFFF ? 0xFFFF : 0) | (bits >> 16 ? 0xFFFF0000 : 0);
    }
    return worst;
}

static void follow_lanes(FrameMarks *frame, const Warp *warp, const Step *step, Lanes lanes) {
    const Instruction *in = step->in;
    unsigned width = in->opcode == OP_SETP || in->opcode == OP_TESTP
                         ? 1
                         : type_bits(in->type) << (in->mode == MODE_WIDE),
             piece = width / MAX(in->result_count, 1);
    FOR_ACTIVE_LANES(lane, lanes) {
        Mark mark = mark_in_lane(frame, warp, step, lane);
        for (unsigned k = 0; k < in->result_count; k++)
            set_mark(frame, &in->results[k], lane,
                     (Mark){low_bits(mark.bits >> k * piece, piece), mark.origin});
        set_mark(frame, &in->predicate_result, lane, (Mark){mark.bits & 1, mark.origin});
    }
}

// Lanes that come by another instruction count as clean.
static void follow_exchange(FrameMarks *frame, const Warp *warp, const Step *step, Lanes lanes) {
    const Instruction *in = step->in;
    const uint8_t *registers = warp->frame->registers;
    Lanes marked = marked_lanes(frame, &in->sources[0]) & lanes;
    Mark results[WARP_SIZE] = {0};
    FOR_ACTIVE_LANES(lane, lanes) {
        Lanes from = marked & (Lanes)read_lane(registers, &in->sources[in->source_count - 1], lane);
        if (in->opcode == OP_SHFL)
            from &= lane_bit(shuffle_source(in, registers, lane, &(bool){0}));
        if (!from) continue;
        Mark mark = mark_of(frame, &in->sources[0], first_lane(from));
        if (in->opcode == OP_SHFL)
            results[lane] = mark;
        else if (!is_nan_mark(mark))
            results[lane] =
                (Mark){in->mode == MODE_BALLOT ? from : low_bits(UINT64_MAX, type_bits(in->type)),
                       computed(mark, warp, step).origin};
    }
    FOR_ACTIVE_LANES(lane, lanes) set_mark(frame, &in->results[0], lane, results[lane]);
    clear_marks(frame, &in->predicate_result, lanes);
}

// The instruction is run on the marks themselves. In a product, an element of all ones is a NaN,
// which spoils just the sums that it goes into.
static void follow_fragments(FrameMarks *frame, const Warp *warp, const Step *step) {
    const Instruction *in = step->in;
    uint8_t *scratch = alloc_zeroed(warp->frame->routine->function->frame_bytes, 1);
    Mark worst = {0};
    for (int k = 0; k < in->source_count; k++) {
        FOR_ACTIVE_LANES(lane, marked_lanes(frame, &in->sources[k])) {
            Mark mark = mark_of(frame, &in->sources[k], lane);
            write_lane(scratch, &in->sources[k], lane, mark.bits);
            worst = worse(worst, mark);
        }
    }
    move_fragments(step, scratch);
    if (in->product) worst = computed(worst, warp, step);
    for (int k = 0; k < in->result_count; k++) {
        FOR_EACH_LANE(lane) {
            uint64_t bits = read_lane(scratch, &in->results[k], lane);
            set_mark(frame, &in->results[k], lane,
                     (Mark){in->type == TYPE_S32 ? worst.bits : bits, worst.origin});
        }
    }
    free(scratch);
}

void propagate(FrameMarks *frame, const Warp *warp, const Step *step, Lanes lanes) {
    const Instruction *in = step->in;
    if (is_control(in->opcode)) {
        follow_exchange(frame, warp, step, lanes);
    } else if (in->opcode >= OP_PRODUCT && in->opcode <= OP_TO_ROWS) {
        follow_fragments(frame, warp, step);
    } else {
        Lanes marked = 0;
        for (int k = 0; k < in->source_count; k++) marked |= marked_lanes(frame, &in->sources[k]);
        follow_lanes(frame, warp, step, lanes & marked);
        for (int k = 0; k < in->result_count; k++)
            clear_marks(frame, &in->results[k], lanes & ~marked);
        clear_marks(frame, &in->predicate_result, lanes & ~marked);
    }
}
