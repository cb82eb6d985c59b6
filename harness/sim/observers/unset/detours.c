// sinf, powf and a division of 64 bits have branches inside, and the compiler may make one of any
// `?:`. A spare lane that takes such a branch on garbage has done no harm yet.
//
// Each block of code comes after all that lead to it (passes/flow.c). So the ways have met again at
// the furthest target of any branch between, and a jump back only moves the start.
#include "sim/observers/unset/unset.h"

enum { LONGEST_DETOUR = 2000 };

static bool only_computes(const Step *step) {
    const Instruction *in = step->in;
    if (in->opcode == OP_CALL) // of the maths library, which has no lines
        return step->callee && !step->callee->builtin && !step->callee->function->at.file;
    if (in->opcode == OP_ST) return in->space == SPACE_LOCAL || in->space == SPACE_PARAM;
    return in->opcode <= OP_LD || in->opcode == OP_UNSET || in->opcode == OP_BRA;
}

bool find_detour(const Frame *frame, const Step *branch, Detour *detour) {
    const Step *steps = frame->routine->steps, *first = branch, *join = branch + 1;
    for (const Step *step = first; step < join; step++) {
        if (!only_computes(step) || join - first > LONGEST_DETOUR) return false;
        const Step *start = first;
        for (uint32_t k = 0; k < step->in->target_count; k++) {
            join = MAX(join, steps + step->in->targets[k]);
            first = MIN(first, steps + step->in->targets[k]);
        }
        if (first < start) step = first - 1;
    }
    *detour = (Detour){frame, first, .join = join};
    return true;
}

void mark_detour_results(FrameMarks *frame, const Detour *detour, int lane) {
    for (const Step *step = detour->first; step < detour->join; step++) {
        const Instruction *in = step->in;
        bool is_predicate = in->type == TYPE_PRED || in->opcode == OP_SETP;
        for (int k = 0; k < in->result_count; k++)
            set_mark(frame, &in->results[k], lane,
                     (Mark){is_predicate ? 1 : UINT64_MAX, detour->origin});
    }
}
