// Advice on a launch as a whole: its shape, and the precision that it works in.
#include "sim/observers/describe.h"

enum { LONG_FOR_ONE_THREAD = 5000, LONGEST_EXPRESSION = 500 }; // instructions

// Those of the busiest warp, if it did most of the work, with one lane and not by waiting; else 0.
static uint64_t instructions_of_a_lone_thread(const Worker *worker) {
    uint64_t busiest = worker->result.counts.of[BUSIEST_WARP_INSTRUCTIONS], alone = 0;
    if (busiest < LONG_FOR_ONE_THREAD || worker->polls || worker->sample.first_turn) return 0;
    for (uint32_t i = 0; i < worker->code->step_count; i++) {
        const StepTally *tally = &worker->tallies[i];
        if (tally->entering_lanes == tally->entries) alone += tally->entries;
    }
    return 4 * MIN(busiest, alone) >= 3 * worker->instructions ? busiest : 0;
}

static void advise_on_shape(const Worker *worker) {
    const Launch *launch = worker->launch;
    const Function *function = worker->code->function;
    Finding *finding;
    if (launch->grid[1] * launch->block[1] == 1 && reads_special(function, SPECIAL_TID_Y) &&
        (launch->grid[0] == 1 || reads_special(function, SPECIAL_CTAID_Y)) &&
        (finding = finding_raise_worst(FINDING_FLAT_LAUNCH, launch->origin, 0, 1))) {
        text_add(&finding->message,
                 "`%s` uses threadIdx.y, but this launch has one dimension, so y is always 0",
                 launch->kernel->name);
        text_add(&finding->cause, "A plain number in <<<...>>> sets only x, and so does (16, 16). "
                                  "For two dimensions, give dim3(16, 16).");
    }
    uint64_t alone = instructions_of_a_lone_thread(worker);
    if (alone >= LONG_FOR_ONE_THREAD &&
        (finding = finding_raise_worst(FINDING_IDLE_DEVICE, launch->origin, 0, 1))) {
        text_add(&finding->message, "one thread does all the work of `%s`: %s instructions",
                 launch->kernel->name, grouped((int64_t)alone).chars);
        text_add(&finding->cause, "One thread of a GPU is far slower than a CPU. Give each element "
                                  "a thread of its own: <<<(n + 255) / 256, 256>>>.");
    }
}

static bool is_conversion(const Instruction *in, Type to, Type from) {
    return in->opcode == OP_CVT && in->type == to && in->source_type == from;
}

static bool has_constant(const Function *function, const Instruction *in) {
    for (int k = 0; k < in->source_count; k++)
        if (function->values.items[in->sources[k].value].kind == VALUE_CONSTANT) return true;
    return false;
}

// The compiler writes a float times 0.3 as: widen, multiply, narrow. A sum that is meant to be a
// double has no constant in it, or is not narrowed on the same line. Narrowing on a later line
// counts only if the constant meets the widened float at once.
static bool is_stray_widening(const Worker *worker, const Routine *routine, size_t first) {
    const Function *function = routine->function;
    const Instruction *code = function->code.items, *widening = &code[first];
    bool is_float = is_conversion(widening, TYPE_F64, TYPE_F32), on_line = false, at_once = false;
    if (!is_float && !is_conversion(widening, TYPE_F64, TYPE_S32) &&
        !is_conversion(widening, TYPE_F64, TYPE_U32))
        return false;
    for (size_t i = first; i < MIN(function->code.count, first + LONGEST_EXPRESSION); i++) {
        const Instruction *in = &code[i];
        if (!worker->tallies[routine->steps[i].number].entries) continue;
        bool is_same_line = same_source_line(in->at, widening->at);
        if (is_conversion(in, TYPE_F32, TYPE_F64) &&
            (is_same_line ? at_once || (is_float && on_line) : at_once && is_float))
            return true;
        if (in->type != TYPE_F64 || !has_constant(function, in)) continue;
        on_line |= is_same_line;
        for (int k = 0; k < in->source_count; k++)
            at_once |= in->sources[k].value == widening->results[0].value;
    }
    return false;
}

static void advise_on_precision(const Worker *worker, const Routine *routine) {
    for (size_t i = 0; i < routine->function->code.count; i++) {
        const Instruction *in = &routine->function->code.items[i];
        if (!in->at.file || in->flags & FLAG_IN_LIBRARY ||
            !worker->tallies[routine->steps[i].number].entries ||
            !is_stray_widening(worker, routine, i))
            continue;
        Finding *finding = finding_raise_worst(FINDING_DOUBLE_PRECISION, in->at, 0, 1);
        if (!finding) continue;
        text_add(&finding->message, "this line turns floats into doubles, works in double "
                                    "precision, and turns the result back");
        text_add(
            &finding->cause,
            "A number such as 0.3 is a double, and makes the whole expression one. Write 0.3f, and "
            "call sqrtf or expf. Most GPUs are 32 to 64 times as slow with doubles.");
    }
}

static void report(void *state, LaunchResult *result) {
    const Worker *worker = state;
    if (result->end != KERNEL_FINISHED) return;
    advise_on_shape(worker);
    LIST_EACH(routine, worker->code->routines) advise_on_precision(worker, *routine);
}

const Observer launch_advice_observer = {begin_with_worker, .report = report,
                                         .merge = merge_nothing};
