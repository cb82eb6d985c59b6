// Loops that can never end, found long before the limit on instructions.
//
// Now and then a warp that has run for long is followed for a few rounds. If it comes back to the
// same branch with every register that steers it unchanged, the next round will be the same again,
// unless it also steers by what it loads, and memory is changing.
//
// A char that wraps round, or an outer loop, takes many rounds to come back. So each time that the
// warp has run four times as long, it is followed for a thirty-second of that.
#include <stdlib.h>

#include "sim/engine/worker.h"
#include "sim/passes/dependence.h"

enum { LONG_RUN = 1 << 16, SHORT_LOOK = 1024, LONG_LOOKS_APART = 4, LONG_LOOK_SHARE = 32 };

typedef struct {
    Warp *warp; // that is being followed, or NULL
    uint64_t steps_left, look_until, age_for_long_look;
    const Frame *frame;
    const Step *branch, *outermost; // jumps back: the first that it met, and the furthest
    Lanes lanes;
    uint8_t *registers;
    uint64_t changes, others_instructions;
    bool has_looked_outside;

    const Function *studied;
    uint8_t *effects;
    LIST(const Value *) steering;

    const Routine *searched;
    LIST(const Step *) closed; // the jumps back of its loops that have no way out
} Loops;

static void *begin(Worker *worker) {
    (void)worker;
    return alloc_zeroed(1, sizeof(Loops));
}

static void release(void *state) {
    Loops *loops = state;
    free(loops->registers);
    free(loops->effects);
    free(loops->steering.items);
    free(loops->closed.items);
    free(loops);
}

// A register that shares its slot lives within one straight run, and follows from the others.
static void study(Loops *loops, const Function *function) {
    free(loops->effects);
    loops->effects = alloc_zeroed(function->values.count, 1);
    for (bool memory_steers = false; spread_effects(function, loops->effects, &memory_steers);)
        continue;
    uint32_t *users = alloc_zeroed(function->frame_bytes / WARP_SIZE, sizeof *users);
    LIST_EACH(value, function->values) users[value->slot / WARP_SIZE]++;
    loops->steering.count = 0;
    for (size_t i = 1; i < function->values.count; i++) {
        const Value *value = &function->values.items[i];
        if (loops->effects[i] & STEERS && users[value->slot / WARP_SIZE] == 1)
            LIST_PUSH(loops->steering, value);
    }
    free(users);
    loops->registers = alloc_resize(loops->registers, function->frame_bytes, 1);
    loops->studied = function;
}

static void stop_following(Loops *loops) {
    if (loops->warp) loops->warp->followers--;
    loops->warp = NULL;
}

static void on_block_end(void *state, Block *block) {
    Loops *loops = state;
    loops->age_for_long_look = 0;
    if (loops->warp && loops->warp->block == block) stop_following(loops);
}

// Lines above the function's own are those of helpers that were inlined.
static _Noreturn void stop_at_loop(FaultKind kind, const Warp *warp, const Step *branch,
                                   Lanes lanes) {
    const Routine *routine = warp->frame->routine;
    SourceLine top = routine->function->at, first = {0};
    for (const Step *step = routine->steps + branch->in->targets[0]; step < branch; step++) {
        SourceLine at = step->in->at;
        if (at.file == top.file && at.line > top.line && (!first.file || at.line < first.line))
            first = at;
    }
    if (!first.file) stop_in_loop(kind, warp, branch);
    stop_at_fault(KERNEL_TIMED_OUT, (Fault){kind, warp, first_lane(lanes), .at = first});
}

// A loop's steps lie together, from its top to its one jump back.
static bool has_way_out(const Routine *routine, const Step *branch) {
    const Step *top = routine->steps + branch->in->targets[0];
    for (const Step *step = top; step <= branch; step++) {
        const Instruction *in = step->in;
        if (in->opcode >= OP_CALL) return true;
        for (uint32_t k = 0; k < in->target_count; k++) {
            const Step *target = routine->steps + in->targets[k];
            if (target < top || target > branch) return true;
        }
    }
    return false;
}

static void find_closed_loops(Loops *loops, const Routine *routine) {
    const Step *end = routine->steps + routine->function->code.count;
    loops->searched = routine;
    loops->closed.count = 0;
    for (const Step *step = routine->steps; step < end; step++) {
        if (step->in->flags & FLAG_LOOPS && !has_way_out(routine, step))
            LIST_PUSH(loops->closed, step);
    }
}

static void check_ways_out(Loops *loops, const Warp *warp, const Step *here) {
    const Routine *routine = warp->frame->routine;
    if (loops->searched != routine) find_closed_loops(loops, routine);
    LIST_EACH(branch, loops->closed) {
        if (routine->steps + (*branch)->in->targets[0] <= here && here <= *branch)
            stop_at_loop(FAULT_LOOP_HAS_NO_WAY_OUT, warp, *branch, warp->live);
    }
}

static void on_tick(void *state, Warp *warp, const Step *step) {
    Loops *loops = state;
    uint64_t now = warp->worker->instructions,
             age = warp->instructions * warp->worker->warps_per_block;
    if (loops->warp && now < loops->look_until) return;
    stop_following(loops);
    if (age < LONG_RUN) return;
    loops->steps_left = SHORT_LOOK;
    if (age >= loops->age_for_long_look) {
        check_ways_out(loops, warp, step);
        loops->age_for_long_look = LONG_LOOKS_APART * age;
        loops->look_until = now + age / LONG_LOOK_SHARE;
        loops->steps_left += warp->instructions / LONG_LOOK_SHARE;
    }
    warp->followers++;
    loops->warp = warp;
    loops->branch = NULL;
}

static void remember(Loops *loops, const Warp *warp, const Step *step, Lanes lanes) {
    const Function *function = warp->frame->routine->function;
    if (loops->studied != function) study(loops, function);
    memcpy(loops->registers, warp->frame->registers, function->frame_bytes);
    loops->frame = warp->frame;
    loops->branch = loops->outermost = step;
    loops->lanes = lanes;
    loops->changes = warp->worker->changes;
    loops->others_instructions = warp->worker->instructions - warp->instructions;
    loops->has_looked_outside = false;
}

static bool is_as_before(const Loops *loops, const Warp *warp) {
    LIST_EACH(value, loops->steering) {
        uint32_t slot = (*value)->slot;
        if (memcmp(loops->registers + slot, warp->frame->registers + slot,
                   (size_t)WARP_SIZE * ((*value)->wide ? 8 : 4)) != 0)
            return false;
    }
    // Other warps add whole runs to the count, and an empty loop only one for each round.
    return !loops->has_looked_outside ||
           (loops->changes == warp->worker->changes &&
            warp->worker->instructions - warp->instructions - loops->others_instructions <= 1);
}

static void on_followed_step(void *state, Warp *warp, const Step *step, Lanes lanes) {
    Loops *loops = state;
    const Instruction *in = step->in;
    if (warp != loops->warp) return;
    // A wait for the clock or for another thread is for the scheduler to judge.
    bool may_wait = in->opcode == OP_CLOCK || (step->site && in->opcode != OP_ST &&
                                               in->flags & (FLAG_VOLATILE | FLAG_STRONG));
    bool is_here = loops->branch && warp->frame == loops->frame;
    if (may_wait && (!is_here || effects_of(in, loops->effects) & STEERS)) loops->steps_left = 0;
    // The next call may get a frame at the same address, and take the same rounds.
    if (!loops->steps_left-- || (is_here && in->opcode == OP_RET)) {
        stop_following(loops);
    } else if (!loops->branch) {
        if (in->flags & FLAG_LOOPS) remember(loops, warp, step, lanes);
    } else if (is_here && step == loops->branch && lanes == loops->lanes &&
               is_as_before(loops, warp)) {
        stop_at_loop(FAULT_LOOP_STANDS_STILL, warp, loops->outermost, lanes);
    } else if (is_here) {
        bool is_from_outside = (step->site && in->space != SPACE_PARAM) || is_control(in->opcode);
        loops->has_looked_outside |=
            (is_from_outside && effects_of(in, loops->effects) & STEERS) || in->opcode == OP_CALL;
        if (in->flags & FLAG_LOOPS) loops->outermost = MAX(loops->outermost, step);
    }
}

const Observer loop_observer = {begin,
                                .release = release,
                                .on_block_end = on_block_end,
                                .on_tick = on_tick,
                                .on_followed_step = on_followed_step,
                                .merge = merge_nothing};
