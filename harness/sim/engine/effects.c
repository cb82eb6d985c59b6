// What can be said of a kernel's memory accesses before it runs.
#include <stdlib.h>

#include "sim/engine/code.h"
#include "sim/engine/lanewise.h"
#include "sim/passes/dependence.h"

// `in` makes the pointer behind some store.
static void trace_pointer(KernelCode *code, const Function *function, const Instruction *in) {
    const Variable *from = function->values.items[in->base.value].variable;
    uint32_t width = access_width(in);
    bool is_parameter = loads_parameter_by_name(function, in);
    bool joins_halves =
        (in->opcode == OP_MOV && in->source_count > 1) || in->opcode == OP_BFI ||
        (in->opcode == OP_SHL && function->values.items[in->sources[1].value].constant >= 32);
    bool fetches = in->base.value ? width >= 8 : in->opcode > OP_CVTA;
    if (!is_parameter) code->stores_anywhere |= joins_halves || fetches;
    for (uint32_t at = 0; is_parameter && at + 8 <= width; at += 8)
        LIST_PUSH(code->stored_parameters, from->offset + (uint32_t)in->offset + at);
}

static void read_effects(KernelCode *code, const Routine *routine, const uint8_t *effects) {
    const Function *function = routine->function;
    for (size_t i = 0; i < function->code.count; i++) {
        const Step *step = &routine->steps[i];
        uint8_t of_results = effects_of(step->in, effects);
        if (step->site) code->sites.items[step->site->number]->steers = of_results & STEERS;
        if (of_results & AIMS_A_STORE) trace_pointer(code, function, step->in);
    }
    LIST_EACH(value, function->presets) {
        const Variable *variable = function->values.items[*value].variable;
        if (variable && variable->space == SPACE_GLOBAL && effects[*value] & AIMS_A_STORE)
            LIST_PUSH(code->stored_variables, variable);
    }
}

static bool may_store_to_shared(const Step *steps, const bool *stores, size_t i) {
    const Instruction *in = steps[i].in;
    bool ends = in->opcode == OP_RET || in->opcode == OP_EXIT || in->opcode == OP_TRAP ||
                is_whole_block_barrier(in);
    if (ends && !in->predicate.value) return false;
    bool does = steps[i].site ? steps[i].site->kind != ACCESS_READ &&
                                    (in->space == SPACE_SHARED || in->space == SPACE_GENERIC)
                              : in->opcode == OP_CALL;
    for (uint32_t k = 0; k < in->target_count; k++) does |= stores[in->targets[k]];
    return does || (!in->target_count && stores[i + 1]);
}

// `stores[i]`: whether a thread can go from step i to a store, without passing a barrier.
static void find_read_only_phases(Routine *routine) {
    size_t count = routine->function->code.count;
    bool *stores = alloc_zeroed(count + 1, sizeof *stores);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = count; i-- > 0;) {
            if (!stores[i] && may_store_to_shared(routine->steps, stores, i))
                changed = stores[i] = true;
        }
    }
    for (size_t i = 0; i < count; i++) routine->steps[i].only_reads_follow = !stores[i + 1];
    free(stores);
}

void find_effects(KernelCode *code) {
    uint8_t **effects = alloc_zeroed(code->routines.count, sizeof *effects);
    for (size_t r = 0; r < code->routines.count; r++)
        effects[r] = alloc_zeroed(code->routines.items[r]->function->values.count, 1);
    for (bool changed = true, memory_steers = false; changed;) {
        changed = false;
        for (size_t r = 0; r < code->routines.count; r++)
            changed |=
                spread_effects(code->routines.items[r]->function, effects[r], &memory_steers);
    }
    for (size_t r = 0; r < code->routines.count; r++) {
        read_effects(code, code->routines.items[r], effects[r]);
        free(effects[r]);
    }
    free(effects);
    find_read_only_phases(code->routines.items[0]);
}

bool may_write(const Launch *launch, const Allocation *allocation) {
    const KernelCode *code = launch->kernel->code;
    bool may = code->stores_anywhere;
    LIST_EACH(offset, code->stored_parameters)
        may |= allocation_near(load_bits(launch->parameters + *offset, 8)) == allocation;
    LIST_EACH(variable, code->stored_variables) may |= allocation_of(*variable) == allocation;
    return may && allocation->kind != MEMORY_CONSTANT;
}

bool reads_special(const Function *function, Special special) {
    LIST_EACH(in, function->code) {
        const Value *value = &function->values.items[in->sources[0].value];
        if (value->kind == VALUE_SPECIAL && value->constant == special &&
            !(in->flags & FLAG_IN_LIBRARY))
            return true;
    }
    return false;
}
