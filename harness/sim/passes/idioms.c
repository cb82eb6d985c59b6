// Recognises a few idioms of correct code that would otherwise look like mistakes.
#include <stdlib.h>
#include <string.h>

#include "sim/passes/passes.h"

typedef struct {
    uint32_t reads, writes;
    bool inspected;      // read by anything but a store of it
    bool is_set, varies; // anything but a constant or an address, plus constants
    uint32_t retried_at; // the last compare-and-swap, atomic minimum or maximum on this address
    uint32_t set_in_loop, decides_loop; // the number of the loop for which that holds
} Usage;

static void find_usage(Function *function, Usage *usage) {
    for (size_t i = 0; i < function->code.count; i++) {
        Instruction *in = &function->code.items[i];
        Operand *operands[MAX_OPERANDS];
        for (int k = operands_read(in, operands); k-- > 0;) {
            usage[operands[k]->value].reads++;
            usage[operands[k]->value].inspected |= in->opcode != OP_ST || operands[k] == &in->base;
        }
        for (int k = operands_written(in, operands); k-- > 0;) usage[operands[k]->value].writes++;
        bool is_atomic = in->opcode == OP_ATOM || in->opcode == OP_RED;
        if (is_atomic && (in->mode == MODE_CAS || in->mode == MODE_MIN || in->mode == MODE_MAX))
            usage[in->base.value].retried_at = (uint32_t)i;
    }
}

static void mark_computed_addresses(Function *function, Usage *usage) {
    for (size_t i = 0; i < function->code.count; i++) {
        Instruction *in = &function->code.items[i];
        bool varies = in->opcode != OP_MOV && in->opcode != OP_ADD && in->opcode != OP_CVTA;
        for (int k = 0; k < in->source_count; k++) {
            uint32_t source = in->sources[k].value;
            varies |= usage[source].varies || function->values.items[source].kind == VALUE_SPECIAL;
        }
        for (int k = 0; k < in->result_count; k++) {
            Usage *result = &usage[in->results[k].value];
            result->varies |= varies || result->is_set;
            result->is_set = true;
        }
    }
    for (size_t i = 0; i < function->code.count; i++) {
        Instruction *in = &function->code.items[i];
        if (in->base.value && usage[in->base.value].varies) in->flags |= FLAG_INDEXED;
    }
}

// Copying a struct reads its padding, and a vector load may fetch a member that is never used.
// A load before a compare-and-swap is only a first guess, so it is meant to meet other atomics.
static void mark_load(Instruction *load, uint32_t position, const Usage *usage, bool is_debug) {
    for (int k = 0; k < load->result_count; k++) {
        load->inspected |= (uint8_t)(usage[load->results[k].value].inspected << k);
        if (load->vector > 1 && !usage[load->results[k].value].reads)
            load->results[k] = (Operand){0};
    }
    if (is_debug) load->flags |= FLAG_DEBUG_BUILD;
    if (usage[load->base.value].retried_at > position) load->flags |= FLAG_STRONG;
}

static bool reads_value(Instruction *in, uint32_t value) {
    Operand *operands[MAX_OPERANDS];
    for (int k = operands_read(in, operands); k-- > 0;) {
        if (operands[k]->value == value) return true;
    }
    return false;
}

// For `first ? carry : 0`, the compiler loads the variable in every lane and then selects. The
// source reads it only in some, so the load is moved down to the select and given its condition.
static void predicate_speculated_load(Function *function, uint32_t position, const Usage *usage) {
    Instruction *code = function->code.items, load = code[position];
    uint32_t result = load.results[0].value, use = position + 1;
    bool is_plain =
        load.vector == 1 && !load.predicate.value && !(load.flags & (FLAG_VOLATILE | FLAG_STRONG));
    const Variable *variable = function->values.items[load.base.value].variable;
    if (!is_plain || !variable || variable->space > SPACE_SHARED ||
        usage[result].reads != usage[result].writes)
        return;
    for (; !reads_value(&code[use], result); use++) {
        if (code[use].opcode > OP_LD) return; // it may change memory, or leave the block
    }
    const Instruction *select = &code[use];
    if (select->opcode != OP_SELP || select->predicate.value) return;
    load.predicate = select->sources[2];
    load.predicate.negated ^= select->sources[1].value == result;
    memmove(&code[position], &code[position + 1], (use - position - 1) * sizeof *code);
    bool starts_block = load.starts_block;
    load.starts_block = false;
    code[use - 1] = load;
    code[position].starts_block = starts_block;
}

// The compiler copies a loop's first round out of it, so the mark goes by source line.
// A later read of the same flag can only see what the poll saw, or something newer.
static void mark_polling_line(Function *function, const Instruction *poll) {
    SourceLine at = poll->at;
    for (size_t i = 0; i < function->code.count; i++) {
        Instruction *in = &function->code.items[i];
        bool on_line = in->at.line == at.line && in->at.file == at.file;
        if (on_line && may_poll(in)) in->flags |= FLAG_POLLS | FLAG_STRONG;
        if (in > poll && may_poll(in) && in->base.value == poll->base.value &&
            in->offset == poll->offset)
            in->flags |= FLAG_STRONG;
    }
}

// A loop polls if it keeps reading one address and leaves on what it finds there.
static void mark_polls(Function *function, Usage *usage, uint32_t latch) {
    Instruction *code = function->code.items;
    uint32_t header = code[latch].targets[0];
    Operand *operands[MAX_OPERANDS];
    for (uint32_t i = header; i < latch; i++) {
        for (int k = operands_written(&code[i], operands); k-- > 0;)
            usage[operands[k]->value].set_in_loop = latch;
    }
    for (uint32_t i = latch; i-- > header;) {
        Instruction *in = &code[i];
        bool decides = false;
        for (uint32_t k = 0; k < in->target_count; k++) decides |= in->targets[k] > latch;
        for (int k = operands_written(in, operands); k-- > 0;)
            decides |= usage[operands[k]->value].decides_loop == latch;
        if (!decides) continue;
        for (int k = operands_read(in, operands); k-- > 0;)
            usage[operands[k]->value].decides_loop = latch;
        if (may_poll(in) && usage[in->base.value].set_in_loop != latch)
            mark_polling_line(function, in);
    }
}

// Whether all that the code after `in` does with its result is to test the top bit, as grid.sync()
// and cuda::barrier do with their counts.
static bool only_top_bit_is_used(const Function *function, Instruction *in, const Usage *usage) {
    uint32_t value = in->results[0].value;
    if (!value || usage[value].reads != 1 || usage[value].writes != 1) return false;
    unsigned bits = type_bits(in->type);
    do in++;
    while (!is_control(in->opcode) && !reads_value(in, value));
    if (type_bits(in->source_type) != bits) return false;
    if (in->opcode == OP_XOR) return only_top_bit_is_used(function, in, usage);
    const Value *other = &function->values.items[in->sources[1].value];
    if (other->kind != VALUE_CONSTANT) return false;
    uint64_t top = UINT64_C(1) << (bits - 1), all = 2 * top - 1, constant = other->constant & all;
    if (in->opcode == OP_AND) return constant == top;
    return in->opcode == OP_SETP && is_signed(in->source_type) &&
           (in->comparison == IF_LESS ? !constant
                                      : in->comparison == IF_GREATER && constant == all);
}

void mark_idioms(Function *function, bool is_debug) {
    Usage *usage = alloc_zeroed(function->values.count, sizeof *usage);
    find_usage(function, usage);
    mark_computed_addresses(function, usage);
    for (uint32_t i = 0; i < function->code.count; i++) {
        Instruction *in = &function->code.items[i];
        if (in->flags & FLAG_LOOPS) mark_polls(function, usage, i);
        if (may_poll(in) && !in->mode && in->vector == 1 &&
            only_top_bit_is_used(function, in, usage))
            in->mode = MODE_TOP_BIT;
        if (in->opcode == OP_RED || (in->opcode == OP_ATOM && !usage[in->results[0].value].reads))
            in->flags |= FLAG_DISCARDED;
    }
    for (uint32_t i = (uint32_t)function->code.count; i-- > 0;) {
        if (function->code.items[i].opcode != OP_LD) continue;
        mark_load(&function->code.items[i], i, usage, is_debug);
        predicate_speculated_load(function, i, usage);
    }
    free(usage);
}
