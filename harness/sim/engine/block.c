// A block: its shared memory and its warps.
#include <stdlib.h>

#include "sim/engine/schedule/schedule.h"
#include "sim/memory/written.h"

Block *block_create(Worker *worker) {
    size_t bytes = worker->shared_bytes;
    Block *block = alloc_zeroed(1, sizeof *block);
    *block = (Block){.worker = worker,
                     .slot = (uint32_t)worker->blocks.count,
                     .warps = alloc_zeroed(worker->warps_per_block, sizeof(Warp)),
                     .shared = memset(alloc_resize(NULL, bytes, 1), POISON_BYTE, bytes),
                     .shared_written = written_create(bytes)};
    block->warps_end = block->warps + worker->warps_per_block;
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        *warp = (Warp){worker, block, .index = (uint32_t)(warp - block->warps),
                       .kernel_frame.routine = worker->code->routines.items[0]};
        frame_create(warp, &warp->kernel_frame);
    }
    return block;
}

// As new, so that no garbage shows which block had it before.
void block_wipe(Block *block) {
    memset(block->shared, POISON_BYTE, block->worker->shared_bytes);
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        frame_wipe(warp, &warp->kernel_frame);
        if (warp->stack) memset(warp->stack, 0, (size_t)WARP_SIZE * warp->stack_stride);
        warp->carry = 0;
    }
}

void block_abandon(Block *block) {
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        for (uint32_t p = 0; p < warp->path_count; p++)
            frame_leave(warp->paths[p].frame, warp->paths[p].lanes);
        warp->path_count = 0;
    }
}

void block_free(Block *block) {
    block_abandon(block);
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        free(warp->kernel_frame.registers);
        free(warp->stack);
        free(warp->stack_written);
    }
    free(block->warps);
    free(block->shared_written);
    free(block->shared);
    free(block);
}

void block_start(Block *block, uint64_t turn) {
    const Worker *worker = block->worker;
    uint64_t seed = worker->launch->schedule.seed;
    block->turn = turn;
    block->number = block_at_turn(worker, turn);
    block->impatience = 0;
    Shuffle order = shuffle_seeded(worker->warps_per_block, seed, ~block->number);
    for (uint32_t w = 0; w < worker->warps_per_block; w++)
        block->warp_order[w] = (uint8_t)(seed ? shuffled(order, w) : w);
    split_index(block->number, worker->launch->grid, block->index);
    memset(block->shared_written, 0, written_size(worker->shared_bytes));
    memset(block->arrived, 0, sizeof block->arrived);
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        uint32_t lanes = MIN(worker->threads_per_block - warp->index * WARP_SIZE, WARP_SIZE);
        warp->first_thread = ((uint32_t)turn * worker->warps_per_block + warp->index) * WARP_SIZE;
        warp->live = warp->kernel_frame.lanes = ALL_LANES >> (WARP_SIZE - lanes);
        warp->paths[0] =
            (Path){&warp->kernel_frame, warp->kernel_frame.routine->steps, warp->live, PATH_READY};
        warp->path_count = 1;
        warp->followers = 0;
        warp->instructions = warp->extra_cycles = warp->barrier_seen = warp->stalls = 0;
    }
    frames_start_block(block);
    NOTIFY(worker, on_block_start, block);
}

// Warps that wait only for each other, as at a cuda::barrier, need no other block to run.
static bool can_go_on_alone(const Block *block, uint64_t changes_before) {
    return block->has_looked_inside && !block->has_looked_outside &&
           block->worker->changes != changes_before;
}

Progress block_run(Block *block) {
    block->has_looked_inside = block->has_looked_outside = false;
    for (;;) {
        uint64_t changes = block->worker->changes;
        bool waiting = false, spinning = false;
        for (uint32_t w = 0; w < block->worker->warps_per_block; w++) {
            Progress progress = warp_run(&block->warps[block->warp_order[w]]);
            waiting |= progress == WAITING;
            spinning |= progress == SPINNING;
        }
        bool released = waiting && release_barriers(block);
        if (spinning && !can_go_on_alone(block, changes)) return SPINNING;
        if (!spinning && !waiting) return FINISHED;
        if (!spinning && !released) break_deadlock(block);
    }
}
