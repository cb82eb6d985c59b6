// PTX has more instructions than the machine code in some places, and far fewer in others:
//
//     cvta.to.global.u64 a, p;     gone
//     mul.wide.s32 o, i, 4;        folded into the addition
//     add.s64 at, a, o;            IMAD.WIDE
//     div.rn.f32 q, x, y;          ten instructions
//
// The rules here were read from ptxas 13.0's code for sm_90.
#include "sim/passes/pipes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PREDICATED_SLOTS = 7, LARGEST_UNROLLED_ROUND = 70, UNROLLED_COPIES = 4 };
enum { REPEATED_DIVISION_SLOTS = 11, SIGN_SLOTS = 4, LARGEST_WRITTEN_OUT = 256 };

static const float RECIPROCAL_SHARE = 2.0F / 3; // of the instructions that divide doubles

typedef struct {
    uint32_t reads, writes;
    uint32_t set_at, read_at; // the last time
    bool varies;              // from lane to lane
    bool has_reciprocal;      // from an earlier division by it
} Usage;

typedef struct {
    const Function *function;
    Instruction *code;
    Usage *usage;
    Lowered *lowered;
} Lowering;

static bool is_constant(const Function *function, Operand operand) {
    return function->values.items[operand.value].kind == VALUE_CONSTANT;
}

static bool is_zero(const Function *function, Operand operand) {
    return is_constant(function, operand) && !function->values.items[operand.value].constant;
}

static WorkKind kind_of_conversion(const Instruction *in) {
    if (in->type == TYPE_F64 || in->source_type == TYPE_F64) return WORK_OF_DOUBLE_CONVERSION;
    if (in->flags & FLAG_TO_INTEGER) return WORK_OF_SPECIAL;
    if (is_floating(in->source_type)) return WORK_OF_FLOAT;
    if (!is_floating(in->type)) return WORK_OF_ISSUE;
    return type_bits(in->source_type) == 32 ? WORK_OF_INTEGER : WORK_OF_SPECIAL;
}

static WorkKind kind_of_division(const Function *function, const Instruction *in) {
    bool is_root = in->opcode == OP_SQRT || in->opcode == OP_RSQRT;
    if (in->type == TYPE_F64 && !(in->flags & FLAG_FTZ))
        return is_root ? WORK_OF_DOUBLE_ROOT : WORK_OF_DOUBLE_DIVISION;
    if (in->flags & FLAG_APPROX || strstr(in->mnemonic, ".full")) return WORK_OF_SPECIAL;
    if (is_floating(in->type)) return is_root ? WORK_OF_FLOAT_ROOT : WORK_OF_FLOAT_DIVISION;
    if (is_constant(function, in->sources[1])) return WORK_OF_MULTIPLY;
    return type_bits(in->type) == 64 ? WORK_OF_LONG_DIVISION : WORK_OF_INTEGER_DIVISION;
}

WorkKind work_kind(const Function *function, const Instruction *in) {
    WorkKind of_floats = in->type == TYPE_F64   ? WORK_OF_DOUBLE
                         : in->type == TYPE_F32 ? WORK_OF_FLOAT
                                                : WORK_OF_HALF;
    // clang-format off
    switch (in->opcode) {
    case OP_ADD: case OP_SUB: case OP_NEG:
        return is_floating(in->type) ? of_floats : WORK_OF_ISSUE;
    case OP_MUL: case OP_MAD: case OP_FMA: case OP_MADC: case OP_MUL24: case OP_MAD24:
    case OP_DP4A: case OP_DP2A:
        return is_floating(in->type) ? of_floats : WORK_OF_MULTIPLY;
    case OP_MIN: case OP_MAX: case OP_SETP: case OP_SET:
        return in->type == TYPE_F64 ? WORK_OF_DOUBLE : WORK_OF_INTEGER;
    case OP_DIV: case OP_REM: case OP_RCP: case OP_SQRT: case OP_RSQRT:
        return kind_of_division(function, in);
    case OP_SIN: case OP_COS: case OP_LG2: case OP_EX2: case OP_TANH:
    case OP_POPC: case OP_CLZ: case OP_BFIND: case OP_BREV:
        return WORK_OF_SPECIAL;
    case OP_CVT: return kind_of_conversion(in);
    case OP_MOV: case OP_CVTA: case OP_SHL: case OP_SYNCWARP: return WORK_OF_ISSUE;
    case OP_LD: case OP_ST:
        return in->space >= SPACE_PARAM ? WORK_OF_ISSUE : WORK_OF_MEMORY;
    case OP_ATOM: case OP_RED: case OP_TEX: return WORK_OF_MEMORY;
    case OP_PRODUCT: return WORK_OF_TENSOR;
    case OP_SHFL: case OP_MATCH: case OP_REDUX: case OP_TRANSPOSE: return WORK_OF_SHUFFLE;
    case OP_BAR: case OP_BAR_RED: return WORK_OF_BARRIER;
    case OP_BRA: case OP_BRX: case OP_CALL: case OP_RET: case OP_EXIT: return WORK_OF_BRANCH;
    default: return WORK_OF_INTEGER;
    }
    // clang-format on
}

static bool varies_by_lane(const Lowering *lowering, Operand operand) {
    const Value *value = &lowering->function->values.items[operand.value];
    if (value->kind != VALUE_SPECIAL) return lowering->usage[operand.value].varies;
    return value->constant <= SPECIAL_TID_Z ||
           (value->constant >= SPECIAL_LANEID && value->constant <= SPECIAL_LANEMASK_GT);
}

static void find_usage(Lowering *lowering) {
    for (uint32_t i = 0; i < lowering->function->code.count; i++) {
        Instruction *in = &lowering->code[i];
        Operand *operands[MAX_OPERANDS];
        bool varies = in->opcode > OP_LD || (in->opcode == OP_LD && in->space != SPACE_PARAM);
        for (int k = operands_read(in, operands); k-- > 0;) {
            varies |= varies_by_lane(lowering, *operands[k]);
            lowering->usage[operands[k]->value].reads++;
            lowering->usage[operands[k]->value].read_at = i;
        }
        for (int k = operands_written(in, operands); k-- > 0;) {
            Usage *usage = &lowering->usage[operands[k]->value];
            usage->writes++;
            usage->set_at = i;
            usage->varies |= varies;
        }
    }
}

static const Instruction *definition_of(const Lowering *lowering, Operand operand) {
    const Usage *usage = &lowering->usage[operand.value];
    return usage->writes ? &lowering->code[usage->set_at] : NULL;
}

static bool is_literal(const Lowering *lowering, Operand operand) {
    const Instruction *in = definition_of(lowering, operand);
    return is_constant(lowering->function, in && in->opcode == OP_MOV ? in->sources[0] : operand);
}

static bool is_wide_product(const Instruction *in) {
    return in && in->opcode == OP_MUL && in->mode == MODE_WIDE;
}

// One instruction adds three numbers, or scales one and adds another. Logic takes three too.
static bool folds_into_reader(const Lowering *lowering, const Instruction *in) {
    const Usage *result = &lowering->usage[in->results[0].value];
    const Instruction *reader = &lowering->code[result->read_at];
    if (!in->result_count || is_floating(in->type) || reader <= in) return false;
    if (is_wide_product(in) || (in->opcode == OP_SHL && type_bits(in->type) == 64))
        return reader->opcode == OP_ADD;
    if (result->reads != 1 || type_bits(in->type) != 32) return false;
    bool shifts = in->opcode == OP_SHL ||
                  (in->opcode == OP_SHR && is_constant(lowering->function, in->sources[1]));
    bool adds = in->opcode == OP_ADD || in->opcode == OP_SUB || shifts;
    bool is_logic = in->opcode >= OP_AND && in->opcode <= OP_NOT;
    bool fits = adds ? reader->opcode == OP_ADD || reader->opcode == OP_SUB
                     : is_logic && reader->opcode >= OP_AND && reader->opcode <= OP_NOT;
    for (int k = 0; k < in->source_count; k++) {
        const Instruction *source = definition_of(lowering, in->sources[k]);
        if (source && source < in && !lowering->lowered[source - lowering->code].slots &&
            source->opcode != OP_MOV)
            return false; // it has taken one in already
    }
    return fits;
}

static float slots_of_plain(const Lowering *lowering, const Instruction *in) {
    ValueKind source = lowering->function->values.items[in->sources[0].value].kind;
    bool is_long = type_bits(in->type) == 64 && !is_floating(in->type);
    if (folds_into_reader(lowering, in)) return 0;
    switch (in->opcode) {
    case OP_CVTA: return 0;
    case OP_MOV: return source == VALUE_REGISTER ? 0 : source == VALUE_SPECIAL ? 1 : 0.5F;
    case OP_LD:
    case OP_ST: return in->space == SPACE_PARAM;
    case OP_CVT: return is_floating(in->type) || is_floating(in->source_type) ? 1 : 0.5F;
    case OP_NEG:
    case OP_ABS: return !is_floating(in->type);
    case OP_DIV:
    case OP_REM: return is_long ? 10 : 3;
    case OP_MUL:
    case OP_MAD: return is_long ? 4 : 1;
    case OP_ADD:
        if (is_wide_product(definition_of(lowering, in->sources[1]))) return 1;
        return is_long ? 2 : 1;
    default:
        if (in->type == TYPE_PRED) return 0; // a comparison takes a predicate in as well
        return type_bits(in->type) == 64 && (is_long || in->opcode == OP_SELP) ? 2 : 1;
    }
}

static float slots_of(const Lowering *lowering, const Instruction *in, WorkKind kind) {
    static const float expansions[WORK_KINDS] = {[WORK_OF_DOUBLE_DIVISION] = 16,
                                                 [WORK_OF_DOUBLE_ROOT] = 18,
                                                 [WORK_OF_FLOAT_DIVISION] = 10,
                                                 [WORK_OF_FLOAT_ROOT] = 10,
                                                 [WORK_OF_INTEGER_DIVISION] = 22,
                                                 [WORK_OF_LONG_DIVISION] = 80,
                                                 [WORK_OF_DOUBLE_CONVERSION] = 1,
                                                 [WORK_OF_TENSOR] = 1,
                                                 [WORK_OF_SHUFFLE] = 1,
                                                 [WORK_OF_BARRIER] = 1,
                                                 [WORK_OF_BRANCH] = 1,
                                                 [WORK_OF_MEMORY] = 1};
    if (in->flags & FLAG_SYNTHETIC) return in->flags & FLAG_LOOPS ? 0.01F : 0;
    if (in->opcode >= OP_FROM_ROWS && in->opcode <= OP_PLACEMENT) return 0;
    if (in->opcode == OP_ST && in->flags & FLAG_ASYNC) return 0; // one instruction with its load
    if (expansions[kind]) return expansions[kind];
    if (kind != WORK_OF_SPECIAL) return slots_of_plain(lowering, in);
    if (in->opcode == OP_SIN || in->opcode == OP_COS) return 2;
    // Without .ftz, a tiny operand is scaled up first and the result scaled back.
    return in->flags & FLAG_APPROX && !(in->flags & FLAG_FTZ) && in->opcode != OP_TANH ? 4 : 1;
}

// A short `if` costs every warp its instructions, and no branch.
static void predicate_short_branch(Lowering *lowering, uint32_t branch) {
    const Instruction *in = &lowering->code[branch];
    if (in->opcode != OP_BRA || !in->predicate.value || in->target_count < 1) return;
    uint32_t end = in->targets[0];
    if (in->target_count > 1) end = MAX(end, in->targets[1]);
    float slots = 0;
    for (uint32_t i = branch + 1; i < end; i++) {
        const Instruction *skipped = &lowering->code[i];
        bool is_jump_to_end = skipped->opcode == OP_BRA && !skipped->predicate.value &&
                              (skipped->targets[0] == end || skipped->targets[0] == i + 1);
        slots += lowering->lowered[i].slots;
        if (slots > MOST_PREDICATED_SLOTS || (is_control(skipped->opcode) && !is_jump_to_end))
            return;
    }
    if (end <= branch + 2 && !slots) return;
    lowering->lowered[branch].slots = 0;
    for (uint32_t i = branch + 1; i < end; i++) lowering->lowered[i].issued_as = branch;
}

// Lanes that part ways are gathered again by two more instructions, unless they end there.
static void mark_reconvergence(Lowering *lowering, uint32_t branch) {
    const Instruction *in = &lowering->code[branch];
    if (in->opcode != OP_BRA || !in->predicate.value || !lowering->lowered[branch].slots ||
        !varies_by_lane(lowering, in->predicate))
        return;
    for (uint32_t k = 0; k < in->target_count; k++)
        if (lowering->code[in->targets[k]].opcode == OP_RET) return;
    const Instruction *next = &lowering->code[branch + 1];
    if (!(in->flags & FLAG_LOOPS) && !(next->flags & FLAG_LOOPS))
        lowering->lowered[branch].extra = 2;
}

static bool steps_by_constant(const Lowering *lowering, const Instruction *in) {
    return in && in->opcode == OP_ADD && !is_floating(in->type) &&
           in->results[0].value == in->sources[0].value &&
           is_constant(lowering->function, in->sources[1]);
}

// Not out of a loop with a call in it, as an exact division of floats has.
static void hoist_divisors(Lowering *lowering, uint32_t top, uint32_t latch) {
    for (uint32_t i = top; i < latch; i++)
        if (is_division(lowering->lowered[i].kind) && is_floating(lowering->code[i].type)) return;
    for (uint32_t i = top; i < latch; i++) {
        Lowered *lowered = &lowering->lowered[i];
        const Usage *divisor = &lowering->usage[lowering->code[i].sources[1].value];
        if (lowered->kind != WORK_OF_INTEGER_DIVISION || divisor->set_at >= top) continue;
        lowered->kind = WORK_OF_REPEATED_DIVISION;
        lowered->slots = REPEATED_DIVISION_SLOTS;
    }
}

static void reuse_reciprocal(Lowering *lowering, const Instruction *in, Lowered *lowered) {
    Usage *divisor = &lowering->usage[in->sources[1].value];
    if (lowered->kind == WORK_OF_INTEGER_DIVISION && divisor->has_reciprocal) {
        lowered->kind = WORK_OF_REPEATED_DIVISION;
        lowered->slots = REPEATED_DIVISION_SLOTS;
    }
    divisor->has_reciprocal |= lowered->kind == WORK_OF_INTEGER_DIVISION;
    for (int k = 0; k < in->result_count; k++)
        lowering->usage[in->results[k].value].has_reciprocal = false;
}

// The card has the prices for signed divisions, and for counting the bits of 32-bit words.
static void find_share(const Instruction *in, Lowered *lowered) {
    bool divides_words =
        lowered->kind == WORK_OF_INTEGER_DIVISION || lowered->kind == WORK_OF_REPEATED_DIVISION;
    bool counts_bits =
        lowered->kind == WORK_OF_SPECIAL && in->opcode != OP_CVT && !is_floating(in->type);
    lowered->share = divides_words && !is_signed(in->type)      ? 1 - SIGN_SLOTS / lowered->slots
                     : counts_bits && type_bits(in->type) == 64 ? 2
                                                                : 1;
    if (in->opcode == OP_RCP && lowered->kind == WORK_OF_DOUBLE_DIVISION)
        lowered->share = RECIPROCAL_SHARE;
    if (!lowered->slots) lowered->share = 0;
    lowered->slots *= lowered->share;
}

// As in `while (atomicCAS(lock, 0, 1))`: nothing that the loop does changes what the atomic is
// given.
static void find_spins(Lowering *lowering, uint32_t top, uint32_t latch) {
    for (uint32_t i = top; i < latch; i++) {
        const Instruction *in = &lowering->code[i];
        if (in->flags & FLAG_SYNTHETIC || in->space == SPACE_SHARED) continue;
        const Usage *address = &lowering->usage[in->base.value],
                    *operand = &lowering->usage[in->sources[0].value];
        const Instruction *reader = &lowering->code[lowering->usage[in->results[0].value].read_at];
        bool retries = in->opcode == OP_ATOM && reader->opcode == OP_SETP &&
                       address->set_at < top && operand->set_at < top &&
                       (in->mode != MODE_ADD || is_zero(lowering->function, in->sources[0]));
        lowering->lowered[i].spins |= retries || in->flags & FLAG_POLLS;
    }
}

// A short loop without an `if`, whose test reads a counter, does four rounds for each test.
static void unroll_counted_loop(Lowering *lowering, uint32_t top, uint32_t latch) {
    const Instruction *test = NULL;
    float size = 0;
    for (uint32_t i = top; i <= latch; i++) {
        const Instruction *in = &lowering->code[i];
        WorkKind kind = lowering->lowered[i].kind;
        size += lowering->lowered[i].slots + (kind == WORK_OF_MEMORY);
        if (in->forbids_unrolling || is_division(kind) || size > LARGEST_UNROLLED_ROUND) return;
        if (kind != WORK_OF_BRANCH || !in->predicate.value || !lowering->lowered[i].slots) continue;
        if (test) return;
        test = definition_of(lowering, in->predicate);
    }
    if (!test || !steps_by_constant(lowering, definition_of(lowering, test->sources[0]))) return;
    lowering->lowered[latch].loop_top = top;
    lowering->lowered[latch].copies = UNROLLED_COPIES;
    for (uint32_t i = top; i <= latch; i++) {
        const Instruction *in = &lowering->code[i];
        if (in == test || in->opcode == OP_BRA || steps_by_constant(lowering, in))
            lowering->lowered[i].slots /= UNROLLED_COPIES;
    }
}

static double literal_of(const Lowering *lowering, Operand operand) {
    return (int32_t)lowering->function->values.items[operand.value].constant;
}

// Of a loop that counts from one constant to another, with no loop inside it. Else 0.
static double constant_rounds(const Lowering *lowering, uint32_t top, uint32_t latch,
                              Operand *counter) {
    const Instruction *code = lowering->code, *test = NULL;
    for (uint32_t i = top; i < latch; i++) {
        if (code[i].forbids_unrolling || code[i].flags & FLAG_LOOPS) return 0;
        if (code[i].opcode != OP_BRA || !code[i].predicate.value) continue;
        if (test) return 0;
        test = definition_of(lowering, code[i].predicate);
    }
    if (!test || test->opcode != OP_SETP || !is_constant(lowering->function, test->sources[1]))
        return 0;
    *counter = test->sources[0];
    const Instruction *step = definition_of(lowering, *counter), *start = code + top;
    while (start > code && (--start)->results[0].value != counter->value) {
    }
    if (!steps_by_constant(lowering, step) || lowering->usage[counter->value].writes != 2 ||
        start->results[0].value != counter->value || start->opcode != OP_MOV ||
        !is_constant(lowering->function, start->sources[0]))
        return 0;
    return fabs((literal_of(lowering, test->sources[1]) - literal_of(lowering, start->sources[0])) /
                literal_of(lowering, step->sources[1]));
}

// If such a loop is short it is written out, and what follows from its counter becomes constants.
static void fold_constant_loop(Lowering *lowering, uint32_t top, uint32_t latch) {
    Operand counter = {0};
    double rounds = constant_rounds(lowering, top, latch, &counter), size = 0;
    if (!(rounds > 0)) return;
    bool *is_known = alloc_zeroed(lowering->function->values.count, sizeof *is_known);
    is_known[counter.value] = true;
    for (uint32_t i = top; i < latch; i++) {
        const Instruction *in = &lowering->code[i];
        bool folds = in->result_count == 1 && in->opcode < OP_LD && !is_floating(in->type) &&
                     lowering->usage[in->results[0].value].writes == 1;
        for (int k = 0; k < in->source_count; k++)
            folds &= is_known[in->sources[k].value] || is_literal(lowering, in->sources[k]);
        is_known[in->results[0].value] |= folds;
        if (!folds) size += lowering->lowered[i].slots;
    }
    for (uint32_t i = top; i < latch && size * rounds <= LARGEST_WRITTEN_OUT; i++)
        if (is_known[lowering->code[i].results[0].value]) lowering->lowered[i].slots = 0;
    free(is_known);
}

Lowered *lower(const Function *function) {
    uint32_t count = (uint32_t)function->code.count;
    Lowering lowering = {function, function->code.items,
                         alloc_zeroed(function->values.count, sizeof(Usage)),
                         alloc_zeroed(count, sizeof(Lowered))};
    find_usage(&lowering);
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *in = &lowering.code[i];
        WorkKind kind = work_kind(function, in);
        Lowered *lowered = &lowering.lowered[i];
        *lowered = (Lowered){kind, slots_of(&lowering, in, kind), .issued_as = i,
                             .is_uniform = !varies_by_lane(&lowering, in->base)};
        reuse_reciprocal(&lowering, in, lowered);
        lowered->is_term = in->opcode == OP_FMA && is_literal(&lowering, in->sources[2]);
        if (lowered->is_term && kind == WORK_OF_DOUBLE)
            lowered->extra = 1; // its constant takes two, half of the time
        if (kind == WORK_OF_MEMORY && in->vector > 1 && type_bits(in->type) < 32)
            lowered->unpacking = (uint8_t)(in->vector - (in->opcode == OP_ST));
        bool scales =
            in->opcode == OP_ADD && is_wide_product(definition_of(&lowering, in->sources[1]));
        if (scales) lowered->kind = WORK_OF_MULTIPLY;
        lowered->is_wide = scales || (kind == WORK_OF_MULTIPLY && in->mode >= MODE_HI);
        for (int k = 0; k < in->result_count; k++)
            lowered->result_is_used |= lowering.usage[in->results[k].value].reads > 0;
    }
    for (uint32_t i = 0; i < count; i++) predicate_short_branch(&lowering, i);
    for (uint32_t i = 0; i < count; i++) mark_reconvergence(&lowering, i);
    for (uint32_t i = 0; i < count; i++) {
        if (!(lowering.code[i].flags & FLAG_LOOPS)) continue;
        find_spins(&lowering, lowering.code[i].targets[0], i);
        fold_constant_loop(&lowering, lowering.code[i].targets[0], i);
        hoist_divisors(&lowering, lowering.code[i].targets[0], i);
        unroll_counted_loop(&lowering, lowering.code[i].targets[0], i);
    }
    for (uint32_t i = 0; i < count; i++) find_share(&lowering.code[i], &lowering.lowered[i]);
    free(lowering.usage);
    return lowering.lowered;
}
