// After a launch: turns what was noted for each instruction into counters by line.
#include <string.h>

#include "sim/observers/costs/costs.h"
#include "sim/passes/pipes.h"
#include "sim/record/line_counts.h"

enum { LONGEST_LISTING = 6000 }; // characters of PTX for one line

static bool multiplies_and_adds(const Instruction *in) {
    return is_floating(in->type) && (in->opcode == OP_FMA || in->opcode == OP_MAD);
}

static bool has_reader(const Function *function, const Instruction *in) {
    size_t count = function->code.count, start = (size_t)(in - function->code.items);
    for (size_t i = 1; i <= count; i++) {
        Operand *read[MAX_OPERANDS];
        for (int k = operands_read(&function->code.items[(start + i) % count], read); k-- > 0;)
            if (read[k]->value == in->results[0].value) return true;
    }
    return false;
}

// One whose result is thrown away exchanges nothing.
static bool exchanges_registers(const Function *function, const Instruction *in) {
    bool is_across_lanes = in->opcode == OP_SHFL || in->opcode == OP_REDUX ||
                           in->opcode == OP_VOTE || in->opcode == OP_MATCH ||
                           in->opcode == OP_BAR_RED;
    return is_across_lanes && has_reader(function, in);
}

static void count_step(Counts *counts, const Function *function, const Instruction *in,
                       WorkKind kind, const StepTally *ran) {
    uint64_t *of = counts->of;
    of[WARP_INSTRUCTIONS] += ran->entries;
    of[LANE_INSTRUCTIONS] += ran->entering_lanes;
    if (multiplies_and_adds(in)) of[FMAS] += ran->entering_lanes;
    if (is_double_work(kind)) of[DOUBLE_INSTRUCTIONS] += ran->entries;
    if (is_division(kind)) of[DIVISIONS] += ran->entries;
    if (kind == WORK_OF_SPECIAL) of[SPECIAL_INSTRUCTIONS] += ran->entries;
    if (in->product) of[TENSOR_FMAS] += ran->entries * multiply_adds(in->product);
    if (in->opcode == OP_SHFL || in->opcode == OP_REDUX) of[SHUFFLES] += ran->entries;
    if (in->opcode == OP_VOTE || in->opcode == OP_MATCH) of[VOTES] += ran->entries;
    if (exchanges_registers(function, in)) of[REGISTER_EXCHANGES] += ran->entering_lanes;
    of[in->opcode == OP_BRA ? DIVERGENT_BRANCHES : BARRIERS] += ran->events;
}

static void list_instruction(const Launch *launch, SourceLine at, const char *text) {
    LineRecord *line = profile_line(at);
    if (!line->ptx.length) line->ptx_launch = launch->number;
    if (line->ptx_launch != launch->number || line->ptx.length > LONGEST_LISTING) return;
    for (const char *word = text; *(word += strspn(word, " \t\r\n"));) {
        size_t length = strcspn(word, " \t\r\n");
        if (word != text) text_append(&line->ptx, " ", 1);
        text_append(&line->ptx, word, length);
        word += length;
    }
    const char *ending = line->ptx.length < LONGEST_LISTING - 1 ? ";\n" : ";\n...\n";
    text_append(&line->ptx, ending, strlen(ending));
}

static void tally_routine(const Worker *worker, const Routine *routine, const SiteCost *sites,
                          Counts *total) {
    const Step *end = routine->steps + routine->function->code.count;
    for (const Step *step = routine->steps; step < end; step++) {
        StepTally ran = worker->tallies[step->number];
        if (ran.entries && step->in->text && worker->launch->is_profiled)
            list_instruction(worker->launch, line_of(routine, step->in), step->in->text);
        if (ran.entries && !(step->in->flags & FLAG_SYNTHETIC)) {
            LineRecord *line = profile_line(line_of(routine, step->in));
            WorkKind kind = work_kind(routine->function, step->in);
            count_step(&line->counts, routine->function, step->in, kind, &ran);
            count_step(total, routine->function, step->in, kind, &ran);
            if (step->site) {
                const Allocation *last = worker->sites[step->site->number].allocation;
                counts_add(&line->counts, &sites[step->site->number].counts);
                counts_add(total, &sites[step->site->number].counts);
                if (last && last->counts) line_note_buffer(line, last->name);
                if (last && last->copy_of) line_note_buffer(line, last->copy_of->name);
            }
        }
    }
}

void tally_launch(const Worker *worker, const SiteCost *sites, Counts *total) {
    LIST_EACH(routine, worker->code->routines) tally_routine(worker, *routine, sites, total);
    profile_counts(worker->launch->origin)->of[BUSIEST_WARP_INSTRUCTIONS] +=
        total->of[BUSIEST_WARP_INSTRUCTIONS];
}
