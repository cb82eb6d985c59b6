// sinf, powf and a division of 64 bits have branches inside, and the compiler may make one of any
// `?:`. A spare lane that takes such a branch on garbage has done no harm yet. Nor has it if
// cos looks up its coefficients by garbage, which is a detour of one step.
//
// Each block of code comes after all that lead to it (passes/flow.c). So the ways have met again at
// the furthest target of any branch between, and a jump back only moves the start.
#include "sim/observers/unset/unset.h"

enum { LONGEST_DETOUR = 2000 };

static bool only_computes(const Step *step) {
    const Instruction *in = step->in;
    if (in->opcode == OP_CALL) // of the maths library, which has no lines
        return step->callee && !step->callee->builtin && !step->callee->function->at.file;
    if (in->opcode == OP_ST) return in->space == SPACE_LOCAL || in->space == SPACE_ARGUMENT;
    return in->opcode <= OP_LD || in->opcode == OP_UNSET || in->opcode == OP_BRA;
}

// Returns false if either way may do more than compute.
static bool find_detour(const Frame *frame, const Step *branch, Detour *detour) {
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

static void mark_results(FrameMarks *frame, const Detour *detour, int lane) {
    for (const Step *step = detour->first; step < detour->join; step++) {
        const Instruction *in = step->in;
        bool is_predicate = in->type == TYPE_PRED || in->opcode == OP_SETP;
        for (int k = 0; k < in->result_count; k++)
            set_mark(frame, &in->results[k], lane,
                     (Mark){is_predicate ? 1 : UINT64_MAX, detour->origin});
    }
}

static bool reads_maths_table(const Warp *warp, const Instruction *in, int lane) {
    const Allocation *table = allocation_near(read_lane(warp->frame->registers, &in->base, lane));
    return in->opcode == OP_LD && table && table->name && starts_with(table->name, "__cudart");
}

Lanes follow_detours(Detours *detours, FrameMarks *frame, const Warp *warp, const Step *step,
                     Lanes lanes) {
    FOR_ACTIVE_LANES(lane, detours->lanes & lanes) {
        if (detours->items[lane].join != step || detours->items[lane].frame != warp->frame)
            continue;
        mark_results(frame, &detours->items[lane], lane);
        detours->lanes &= ~lane_bit(lane);
    }
    const Instruction *in = step->in;
    const Operand *decider = in->opcode == OP_BRA ? &in->predicate : &in->base;
    Lanes unsure = marked_lanes(frame, decider) & lanes & ~detours->lanes;
    Detour detour = {warp->frame, step, .join = step + 1};
    if (unsure && (in->opcode == OP_BRA ? find_detour(warp->frame, step, &detour)
                                        : reads_maths_table(warp, in, first_lane(unsure)))) {
        if (!detours->items) detours->items = alloc_zeroed(WARP_SIZE, sizeof(Detour));
        FOR_ACTIVE_LANES(lane, unsure) {
            detour.origin = computed(mark_of(frame, decider, lane), warp, step).origin;
            detours->items[lane] = detour;
        }
        detours->lanes |= unsure;
    }
    return lanes & ~detours->lanes;
}
