// Makes a kernel ready to run: finds the functions that it calls, lays out its shared memory, and
// chooses a handler for each instruction.
#include <stdlib.h>
#include <string.h>

#include "sim/engine/lanewise.h"
#include "sim/engine/request.h"

static size_t shared_index(const KernelCode *code, const Variable *variable) {
    size_t index = 0;
    while (index < code->shared_arrays.count &&
           code->shared_arrays.items[index].variable != variable)
        index++;
    return index;
}

uint64_t shared_address(const KernelCode *code, const Variable *variable) {
    return (uint64_t)(shared_index(code, variable) + 1) << SHARED_SLOT_BITS | SHARED_SLOT_START;
}

static uint32_t shared_offset(const Variable *variable, const void *context) {
    const KernelCode *code = context;
    size_t index = shared_index(code, variable);
    return index < code->shared_arrays.count ? code->shared_arrays.items[index].offset : 0;
}

// Adds the function, and all that it calls, to the kernel. NULL if it is defined nowhere.
static Routine *routine_of(KernelCode *code, const Function *declared, SourceLine called_at) {
    const Function *function = find_definition(declared);
    Handler *builtin = function ? NULL : builtin_named(declared->symbol);
    if (builtin) function = declared;
    if (!function) return NULL;
    for (size_t i = 0; i < code->routines.count; i++) {
        if (code->routines.items[i]->function == function) return code->routines.items[i];
    }
    Routine *routine = alloc_zeroed(1, sizeof *routine);
    *routine = (Routine){function, alloc_zeroed(function->code.count, sizeof(Step)), called_at,
                         .builtin = builtin};
    LIST_PUSH(code->routines, routine);
    for (size_t i = 0; i < function->code.count; i++) {
        const Instruction *in = &function->code.items[i];
        if (in->opcode != OP_CALL) continue;
        if (in->call->callee)
            routine->steps[i].callee = routine_of(code, in->call->callee, line_of(routine, in));
        else
            code->calls_by_pointer = true;
    }
    return routine;
}

// A pointer may come from anywhere, so every function whose address is taken joins the kernel.
static void add_pointed_to(KernelCode *code, SourceLine called_at) {
    Functions functions = functions_pointed_to(code->function);
    LIST_EACH(function, functions) {
        Routine *routine = routine_of(code, *function, called_at);
        if (!routine) continue;
        routine->address = function_address((*function)->symbol);
        LIST_PUSH(code->pointed_to, routine);
    }
    free(functions.items);
}

static void gather_shared_arrays(KernelCode *code, const Function *function) {
    for (size_t v = 0; v < function->presets.count; v++) {
        const Variable *variable = function->values.items[function->presets.items[v]].variable;
        bool is_new = variable && variable->space == SPACE_SHARED &&
                      shared_index(code, variable) == code->shared_arrays.count;
        if (is_new && code->shared_arrays.count < MAX_SHARED_ARRAYS)
            LIST_PUSH(code->shared_arrays, (SharedArray){.variable = variable});
    }
}

static int by_declaration(const void *a, const void *b) {
    uint32_t first = ((const SharedArray *)a)->variable->number,
             second = ((const SharedArray *)b)->variable->number;
    return (first > second) - (first < second);
}

// Arrays follow each other as declared, after the driver's. All extern arrays start at one place,
// after the others. Returns how much the kernel's own take.
static size_t lay_out_shared(KernelCode *code) {
    SharedArray *arrays = code->shared_arrays.items;
    size_t count = code->shared_arrays.count, used = 0;
    if (count) qsort(arrays, count, sizeof *arrays, by_declaration);
    for (size_t i = 0; i < count; i++)
        if (arrays[i].variable->is_reserved) used = RESERVED_SHARED_BYTES;
    size_t reserved = used;
    for (size_t i = 0; i < count; i++) {
        if (arrays[i].variable->is_extern || arrays[i].variable->is_reserved) continue;
        arrays[i].offset = (uint32_t)round_up(used, arrays[i].variable->alignment);
        used = arrays[i].offset + arrays[i].variable->size;
    }
    code->extern_offset = (uint32_t)round_up(used, MAX_WIDTH);
    for (size_t i = 0; i < count; i++) {
        if (!arrays[i].variable->is_extern) continue;
        arrays[i].offset = code->extern_offset;
        arrays[i].extern_bit = (uint8_t)(1U << code->extern_count++ % 8);
    }
    return (code->extern_count ? code->extern_offset : used) - reserved;
}

static bool feeds_printf(const Function *function, const Instruction *store) {
    if (store->opcode != OP_ST || store->space != SPACE_LOCAL) return false;
    const Instruction *in = store, *end = function->code.items + function->code.count;
    while (in < end && !is_control(in->opcode)) in++;
    return in < end && in->opcode == OP_CALL && in->call->callee &&
           same_string(in->call->callee->symbol, "vprintf");
}

static Site *create_site(KernelCode *code, const Routine *routine, const Instruction *in,
                         MergedAccess merged) {
    Site *site = alloc_zeroed(1, sizeof *site);
    *site = (Site){.in = in,
                   .at = line_of(routine, in),
                   .number = (uint32_t)code->sites.count,
                   .step = code->step_count - 1,
                   .width = access_width(in),
                   .kind = in->opcode == OP_LD   ? ACCESS_READ
                           : in->opcode == OP_ST ? ACCESS_WRITE
                                                 : ACCESS_ATOMIC,
                   .merged = merged,
                   .is_one_word = in->vector == 1 && access_width(in) == 4 && !in->results[0].wide,
                   .feeds_printf = feeds_printf(routine->function, in)};
    LIST_PUSH(code->sites, site);
    return site;
}

static void run_predicated(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    lanes &= true_lanes(registers, &step->in->predicate);
    if (lanes) step->unpredicated(step, registers, lanes, warp);
}

static Handler *handler_of(const Function *function, const Instruction *in) {
    Handler *handler = memory_handler(function, in);
    if (!handler) handler = tensor_handler(in);
    if (!handler) handler = fast_handler(in);
    return handler ? handler : general_handler(in);
}

static void prepare_steps(KernelCode *code, Routine *routine) {
    const Function *function = routine->function;
    MergedAccess *merged = alloc_zeroed(function->code.count, sizeof *merged);
    merge_accesses(function, merged, shared_offset, code);
    for (size_t i = 0; i < function->code.count; i++) {
        const Instruction *in = &function->code.items[i];
        Step *step = &routine->steps[i];
        step->in = in;
        step->number = code->step_count++;
        step->d = in->results[0].slot;
        step->a = in->sources[0].slot;
        step->b = in->sources[1].slot;
        step->c = in->sources[2].slot;
        if (in->opcode == OP_BRA) step->b = in->targets[0], step->c = in->targets[1];
        if (in->opcode == OP_LD || in->opcode == OP_ST)
            step->b = in->base.slot, step->c = (uint32_t)in->offset;
        if (in->flags & FLAG_INVARIANT) LIST_PUSH(code->invariants, step);
        if (is_control(in->opcode)) continue;
        if (in->opcode >= OP_LD && in->opcode <= OP_TEX)
            step->site = create_site(code, routine, in, merged[i]);
        step->unpredicated = handler_of(function, in);
        step->run = in->predicate.value ? run_predicated : step->unpredicated;
    }
    for (Step *step = routine->steps + function->code.count - 1; step-- > routine->steps;) {
        step->invariants_next = step[1].invariants;
        if (step->in->flags & FLAG_INVARIANT) step->invariants = step[1].invariants + 1;
    }
    free(merged);
}

static void find_block_presets(KernelCode *code) {
    const Function *function = code->function;
    for (size_t i = 0; i < function->presets.count; i++) {
        const Value *value = &function->values.items[function->presets.items[i]];
        if (value->kind == VALUE_SPECIAL && value->constant >= SPECIAL_CTAID_X &&
            value->constant <= SPECIAL_SMID)
            LIST_PUSH(code->block_presets, value);
    }
}

static void note_features(Kernel *kernel, const Function *function) {
    kernel->calls_printf |= same_string(function->symbol, "vprintf");
    kernel->calls_malloc |= same_string(function->symbol, "malloc");
    LIST_EACH(value, function->values)
        kernel->syncs_grid |=
            value->kind == VALUE_SPECIAL && value->constant == SPECIAL_GRID_BARRIER_LOW;
    LIST_EACH(in, function->code) {
        kernel->has_system_fence |= in->opcode == OP_FENCE && in->flags & FLAG_SYSTEM_SCOPE;
        if (in->opcode != OP_ATOM && in->opcode != OP_RED) continue;
        kernel->has_system_atomics |= (in->flags & FLAG_SYSTEM_SCOPE) != 0;
    }
}

static bool leads_to_barrier(const Step *steps, size_t i) {
    const Instruction *in = steps[i].in;
    bool leaves = in->opcode == OP_RET || in->opcode == OP_EXIT || in->opcode == OP_TRAP;
    if (leaves && !in->predicate.value) return false;
    bool leads = is_whole_block_barrier(in) || (!in->target_count && steps[i + 1].leads_to_barrier);
    for (uint32_t k = 0; k < in->target_count; k++) leads |= steps[in->targets[k]].leads_to_barrier;
    return leads;
}

// So that a jump over a barrier can be told at a glance.
static void number_barriers(KernelCode *code) {
    Step *steps = code->routines.items[0]->steps;
    size_t count = code->function->code.count;
    for (size_t i = 0; i < count; i++) {
        steps[i].barriers_before = code->barrier_count;
        code->barrier_count += is_whole_block_barrier(steps[i].in);
    }
    for (bool changed = code->barrier_count > 0; changed;) {
        changed = false;
        for (size_t i = count; i-- > 0;) {
            if (!steps[i].leads_to_barrier && leads_to_barrier(steps, i))
                changed = steps[i].leads_to_barrier = true;
        }
    }
}

void link_kernel(Kernel *kernel, KernelCode *code) {
    routine_of(code, code->function, kernel->defined_at);
    if (code->calls_by_pointer) add_pointed_to(code, kernel->defined_at);
    for (size_t i = 0; i < code->routines.count; i++)
        gather_shared_arrays(code, code->routines.items[i]->function);
    find_block_presets(code);
    kernel->static_shared_bytes = lay_out_shared(code);
    for (size_t i = 0; i < code->routines.count; i++) {
        note_features(kernel, code->routines.items[i]->function);
        if (!code->routines.items[i]->builtin) prepare_steps(code, code->routines.items[i]);
    }
    number_barriers(code);
    find_effects(code);
}
