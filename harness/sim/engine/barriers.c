// __syncthreads and its kin. A barrier opens when all live threads have come, or as many as it
// names. Threads that have exited hold nobody up.
#include "sim/engine/worker.h"

typedef struct {
    uint32_t id, threads; // `threads` is 0 for the whole block
} Barrier;

// The paths of a block that wait at one barrier number.
typedef struct {
    Warp *warps[2]; // of the first path, and of one that waits at another instruction
    const Path *paths[2];
    uint32_t threads, warp_count, votes;
} Waiters;

static Barrier barrier_of(const Path *path) {
    const Instruction *in = path->step->in;
    int lane = first_lane(path->lanes);
    bool has_count = in->source_count == (in->opcode == OP_BAR_RED ? 3 : 2);
    return (Barrier){
        (uint32_t)read_lane(path->frame->registers, &in->sources[0], lane) % NAMED_BARRIERS,
        has_count ? (uint32_t)read_lane(path->frame->registers, &in->sources[1], lane) : 0};
}

static bool waits_at(const Path *path, uint32_t id) {
    return path->state == PATH_AT_BARRIER && barrier_of(path).id == id;
}

void arrive_at_barrier(Warp *warp, const Path *path) {
    uint32_t id = barrier_of(path).id;
    if (first_lane(path->lanes) == first_lane(warp->live)) warp->block->arrived[id] += WARP_SIZE;
    NOTIFY(warp->worker, on_arrive, warp, id);
}

static void join(Waiters *waiters, Warp *warp, const Path *path) {
    const Instruction *in = path->step->in;
    int slot = waiters->paths[0] != NULL;
    if (!slot || (!waiters->paths[1] && path->step != waiters->paths[0]->step)) {
        waiters->warps[slot] = warp;
        waiters->paths[slot] = path;
    }
    waiters->threads += lane_count(path->lanes);
    if (in->opcode == OP_BAR_RED)
        waiters->votes += lane_count(
            path->lanes & true_lanes(path->frame->registers, &in->sources[in->source_count - 1]));
}

static Waiters waiters_at(Block *block, uint32_t id) {
    Waiters waiters = {0};
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        Lanes lanes = 0;
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (!waits_at(path, id)) continue;
            join(&waiters, warp, path);
            lanes |= path->lanes;
        }
        waiters.warp_count += lanes && lanes == warp->live;
    }
    return waiters;
}

static void report_split(const Waiters *waiters) {
    const Path *first = waiters->paths[0], *other = waiters->paths[1];
    Fault fault = {other ? FAULT_SPLIT_BARRIER : FAULT_BARRIER_NEVER_FULL, waiters->warps[0],
                   first_lane(first->lanes), .at = line_of_path(first)};
    if (other) {
        fault.other = waiters->warps[1]->first_thread + (uint32_t)first_lane(other->lanes);
        fault.other_at = line_of_path(other);
        fault.number = waiters->warp_count && first->lanes == waiters->warps[0]->live &&
                       other->lanes == waiters->warps[1]->live;
    }
    raise_fault(fault);
}

static void deliver_vote(const Path *path, const Waiters *waiters) {
    const Instruction *in = path->step->in;
    uint32_t result = in->mode == MODE_POPC  ? waiters->votes
                      : in->mode == MODE_AND ? waiters->votes == waiters->threads
                                             : waiters->votes != 0;
    FOR_ACTIVE_LANES(lane, path->lanes)
        write_lane(path->frame->registers, &in->results[0], lane, result);
}

static Lanes lanes_at(const Warp *warp, uint32_t id) {
    Lanes lanes = 0;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (waits_at(path, id)) lanes |= path->lanes;
    }
    return lanes;
}

static void open_barrier(Block *block, uint32_t id, const Waiters *waiters, bool whole_block) {
    const Path *first = waiters->paths[0];
    Opening opening = {block, id, whole_block,
                       .step = waiters->paths[1] || first->frame->caller ? NULL : first->step};
    block->worker->tallies[first->step->number].events++;
    for (Warp *warp = block->warps; warp < block->warps_end; warp++)
        opening.lanes[warp->index] = lanes_at(warp, id);
    NOTIFY(block->worker, on_barrier, &opening);
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        Lanes lanes = opening.lanes[warp->index];
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (path->lanes & lanes && path->step->in->opcode == OP_BAR_RED)
                deliver_vote(path, waiters);
        }
        resume_paths(warp, PATH_AT_BARRIER, lanes);
    }
    block->arrived[id] = 0;
}

// The barrier numbers at which anyone waits, as bits.
static uint32_t barriers_in_use(const Block *block, uint32_t *live_threads) {
    uint32_t ids = *live_threads = 0;
    for (const Warp *warp = block->warps; warp < block->warps_end; warp++) {
        *live_threads += lane_count(warp->live);
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (path->state == PATH_AT_BARRIER) ids |= 1U << barrier_of(path).id;
        }
    }
    return ids;
}

// The usual case, without the counting: every warp waits whole at one plain __syncthreads().
static bool release_plain_barrier(Block *block) {
    const Path *first = block->warps->paths;
    const Step *step = first->step;
    for (const Warp *warp = block->warps; warp < block->warps_end; warp++) {
        if (warp->path_count != 1 || warp->paths[0].step != step ||
            warp->paths[0].state != PATH_AT_BARRIER)
            return false;
    }
    uint32_t id = barrier_of(first).id;
    if (step->in->opcode != OP_BAR || step->in->source_count != 1 || block->arrived[id])
        return false;
    block->worker->tallies[step->number].events++;
    Opening opening = {block, id, true, .step = first->frame->caller ? NULL : step};
    NOTIFY(block->worker, on_barrier, &opening);
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        warp->paths[0].step++;
        warp->paths[0].state = PATH_READY;
    }
    return true;
}

bool release_barriers(Block *block) {
    if (release_plain_barrier(block)) return true;
    bool released = false;
    uint32_t live, ids = barriers_in_use(block, &live);
    for (uint32_t id = 0; ids >> id; id++) {
        Waiters waiters = ids >> id & 1 ? waiters_at(block, id) : (Waiters){0};
        if (!waiters.paths[0]) continue;
        uint32_t wanted = barrier_of(waiters.paths[0]).threads, arrived = block->arrived[id];
        bool whole_block = waiters.threads == live && !arrived;
        if (!whole_block && (!wanted || waiters.warp_count * WARP_SIZE + arrived < wanted))
            continue;
        if (!wanted && id == 0 && waiters.paths[1]) report_split(&waiters);
        open_barrier(block, id, &waiters, whole_block);
        released = true;
    }
    return released;
}

// A GPU would hang. We say why, and let all go on, so that the run can show its other mistakes.
void break_deadlock(Block *block) {
    Waiters waiters = {0};
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) {
        if (release_warp_syncs(warp, true)) return;
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            join(&waiters, warp, path);
    }
    if (!waiters.paths[0]) return;
    report_split(&waiters);
    open_barrier(block, barrier_of(waiters.paths[0]).id, &waiters, false);
}
