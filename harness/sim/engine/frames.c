// Frames: a function's registers for a whole warp, its presets, and its part of each lane's stack.
#include <stdlib.h>

#include "sim/engine/worker.h"
#include "sim/memory/written.h"

enum {
    CYCLES_PER_INSTRUCTION = 16,
    RETURN_ADDRESS_BYTES = 8,
    STACK_ALIGNMENT = 16,
    ABSENT_OPERAND_WORDS = 2 * WARP_SIZE // slot 0
};

static uint64_t cycles(Warp *warp) {
    warp->extra_cycles += CYCLES_PER_INSTRUCTION; // so that no two readings are equal
    return warp->worker->launch->first_cycle + warp->instructions * CYCLES_PER_INSTRUCTION +
           warp->extra_cycles;
}

uint64_t special_value(Warp *warp, Special special, int lane) {
    const Launch *launch = warp->worker->launch;
    uint32_t thread = warp->index * WARP_SIZE + (uint32_t)lane;
    Lanes self = lane_bit(lane), before = self - 1;
    switch (special) {
    case SPECIAL_TID_X: return thread % launch->block[0];
    case SPECIAL_TID_Y: return thread / launch->block[0] % launch->block[1];
    case SPECIAL_TID_Z: return thread / launch->block[0] / launch->block[1];
    case SPECIAL_NTID_X:
    case SPECIAL_NTID_Y:
    case SPECIAL_NTID_Z: return launch->block[special - SPECIAL_NTID_X];
    case SPECIAL_NCTAID_X:
    case SPECIAL_NCTAID_Y:
    case SPECIAL_NCTAID_Z: return launch->grid[special - SPECIAL_NCTAID_X];
    case SPECIAL_CTAID_X:
    case SPECIAL_CTAID_Y:
    case SPECIAL_CTAID_Z: return warp->block->index[special - SPECIAL_CTAID_X];
    case SPECIAL_LANEID: return (uint64_t)lane;
    case SPECIAL_WARPID: return warp->index;
    case SPECIAL_NWARPID: return (uint64_t)launch->device->threads_per_sm / WARP_SIZE;
    case SPECIAL_SMID: return warp->block->number % (uint64_t)launch->device->multiprocessors;
    case SPECIAL_NSMID: return (uint64_t)launch->device->multiprocessors;
    case SPECIAL_GRIDID: return launch->number + 1;
    case SPECIAL_LANEMASK_EQ: return self;
    case SPECIAL_LANEMASK_LT: return before;
    case SPECIAL_LANEMASK_LE: return before | self;
    case SPECIAL_LANEMASK_GT: return ~(before | self);
    case SPECIAL_LANEMASK_GE: return ~before;
    case SPECIAL_DYNAMIC_SHARED: return launch->dynamic_shared_bytes;
    case SPECIAL_TOTAL_SHARED: return warp->worker->shared_bytes;
    case SPECIAL_GRID_BARRIER_HIGH: return launch->grid_barrier >> 32;
    case SPECIAL_GRID_BARRIER_LOW: return (uint32_t)launch->grid_barrier;
    default: return cycles(warp);
    }
}

uint64_t address_of_variable(const Warp *warp, const Frame *frame, const Variable *variable) {
    uint64_t slot = (uint64_t)(frame->depth % FRAME_SLOTS + 1) << FRAME_SLOT_BITS;
    switch (variable->space) {
    case SPACE_SHARED: return shared_address(warp->worker->code, variable);
    case SPACE_LOCAL: return slot + LOCALS_START + variable->offset;
    case SPACE_ARGUMENT: return slot + variable->offset;
    case SPACE_PARAM: return PARAMETERS_START + variable->offset;
    default: return allocation_of(variable) ? allocation_of(variable)->address : 0;
    }
}

static void broadcast(const Frame *frame, const Value *value, uint64_t bits) {
    set_uniform(frame->registers, &(Operand){.slot = value->slot, .wide = value->wide}, ALL_LANES,
                bits);
}

// By counting: each call of a function comes here, and dividing for each lane would cost the most.
static void fill_thread_index(Warp *warp, const Frame *frame, const Operand *operand, size_t axis) {
    const uint32_t *block = warp->worker->launch->block;
    uint32_t index[3];
    for (int i = 0; i < 3; i++) index[i] = (uint32_t)special_value(warp, SPECIAL_TID_X + i, 0);
    FOR_EACH_LANE(lane) {
        write_lane(frame->registers, operand, lane, index[axis]);
        for (int i = 0; ++index[i] == block[i] && i < 2; i++) index[i] = 0;
    }
}

static void fill_preset(Warp *warp, const Frame *frame, const Value *value) {
    if (value->kind != VALUE_SPECIAL) {
        uint64_t bits = value->constant +
                        (value->variable ? address_of_variable(warp, frame, value->variable) : 0);
        broadcast(frame, value, bits);
        return;
    }
    Special special = (Special)value->constant;
    Operand operand = {.slot = value->slot, .wide = value->wide};
    if (special <= SPECIAL_TID_Z)
        fill_thread_index(warp, frame, &operand, special - SPECIAL_TID_X);
    else if (special == SPECIAL_LANEID ||
             (special >= SPECIAL_LANEMASK_EQ && special <= SPECIAL_LANEMASK_GE))
        FOR_EACH_LANE(lane)
            write_lane(frame->registers, &operand, lane, special_value(warp, special, lane));
    else
        broadcast(frame, value, special_value(warp, special, 0));
}

static uint32_t aligned(uint32_t bytes) {
    return (uint32_t)round_up(bytes, STACK_ALIGNMENT);
}

uint32_t locals_start(const Frame *frame) {
    return frame->stack_start + aligned(frame->routine->function->argument_bytes);
}

static uint32_t stack_end(const Frame *frame) {
    return locals_start(frame) + aligned(frame->routine->function->local_bytes);
}

static void grow_stack(Warp *warp, uint32_t needed) {
    if (needed <= warp->stack_stride) return;
    size_t old = warp->stack_stride, stride = MAX(needed, 2 * old);
    uint8_t *stack = alloc_zeroed(WARP_SIZE, stride), *written = written_create(WARP_SIZE * stride);
    for (size_t lane = 0; old && lane < WARP_SIZE; lane++) {
        memcpy(stack + lane * stride, warp->stack + lane * old, old);
        memcpy(written + lane * stride / 8, warp->stack_written + lane * old / 8, old / 8);
    }
    free(warp->stack);
    free(warp->stack_written);
    warp->stack = stack;
    warp->stack_written = written;
    warp->stack_stride = (uint32_t)stride;
}

static void forget_locals(const Warp *warp, const Frame *frame) {
    size_t start = locals_start(frame), size = stack_end(frame) - start;
    if (!size) return;
    FOR_ACTIVE_LANES(lane, frame->lanes)
        memset(warp->stack_written + ((size_t)lane * warp->stack_stride + start) / 8, 0, size / 8);
}

void frame_create(Warp *warp, Frame *frame) {
    const Function *function = frame->routine->function;
    frame->registers = aligned_alloc(64, function->frame_bytes);
    if (!frame->registers) abort();
    frame_wipe(warp, frame);
}

void frame_wipe(Warp *warp, Frame *frame) {
    const Function *function = frame->routine->function;
    // Zeros would let a sum that is never initialised come out right in the first block.
    uint32_t *words = (uint32_t *)frame->registers;
    size_t count = function->frame_bytes / sizeof *words;
    memset(words, 0, ABSENT_OPERAND_WORDS * sizeof *words);
    for (size_t i = ABSENT_OPERAND_WORDS; i < count; i++) words[i] = UNDEFINED_BITS;
    for (size_t i = 0; i < function->presets.count; i++)
        fill_preset(warp, frame, &function->values.items[function->presets.items[i]]);
    grow_stack(warp, stack_end(frame));
    if (frame->caller) return;
    LIST_EACH(step, warp->worker->code->invariants)
        (*step)->run(*step, frame->registers, ALL_LANES, warp);
}

// From one block to the next, only the block's own number changes.
void frames_start_block(Block *block) {
    LIST_EACH(preset, block->worker->code->block_presets) {
        uint64_t bits = special_value(block->warps, (Special)(*preset)->constant, 0);
        for (const Warp *warp = block->warps; warp < block->warps_end; warp++)
            broadcast(&warp->kernel_frame, *preset, bits);
    }
    if (!block->worker->code->function->local_bytes) return;
    for (const Warp *warp = block->warps; warp < block->warps_end; warp++)
        forget_locals(warp, &warp->kernel_frame);
}

uint8_t *argument_bytes(const Warp *warp, const Frame *frame, int lane, Span span) {
    return warp->stack + (size_t)lane * warp->stack_stride + frame->stack_start + span.offset;
}

static void copy_argument(const Warp *warp, Lanes lanes, const Frame *to, Span target,
                          const Frame *from, Span source) {
    size_t size = MIN(target.size, source.size);
    if (!size) return;
    FOR_ACTIVE_LANES(lane, lanes)
        memcpy(argument_bytes(warp, to, lane, target), argument_bytes(warp, from, lane, source),
               size);
}

// Only ptxas knows a frame's true size, so this refuses just what no stack of that size could hold.
static void check_depth(const Warp *warp, const Path *path) {
    size_t limit = warp->worker->launch->stack_limit;
    if ((size_t)path->frame->depth * RETURN_ADDRESS_BYTES < MAX(limit, 1024)) return;
    stop_at_fault(KERNEL_ILLEGAL_ADDRESS,
                  (Fault){FAULT_STACK_OVERFLOW, warp, first_lane(path->lanes),
                          .at = line_of_path(path), .number = path->frame->depth});
}

Frame *frame_call(Warp *warp, const Path *path, const Routine *routine) {
    check_depth(warp, path);
    const Call *call = path->step->in->call;
    const Function *callee = routine->function;
    Frame *frame = alloc_zeroed(1, sizeof *frame);
    *frame = (Frame){.routine = routine,
                     .caller = path->frame,
                     .call = path->step,
                     .lanes = path->lanes,
                     .depth = path->frame->depth + 1,
                     .stack_start = stack_end(path->frame)};
    frame_create(warp, frame);
    forget_locals(warp, frame);
    for (size_t i = 0; i < MIN(call->argument_count, callee->parameters.count); i++)
        copy_argument(warp, path->lanes, frame, callee->parameters.items[i], path->frame,
                      call->arguments[i]);
    return frame;
}

static void drop_lanes(Frame *frame, Lanes lanes) {
    frame->lanes &= ~lanes;
    if (frame->lanes) return;
    free(frame->registers);
    free(frame);
}

void frame_return(Warp *warp, Frame *frame, Lanes lanes) {
    copy_argument(warp, lanes, frame->caller, frame->call->in->call->result, frame,
                  frame->routine->function->result);
    drop_lanes(frame, lanes);
}

void frame_leave(Frame *frame, Lanes lanes) {
    for (Frame *caller; (caller = frame->caller); frame = caller) drop_lanes(frame, lanes);
}
