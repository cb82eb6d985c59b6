// All that changes while a kernel runs belongs to a worker.
//
// It runs blocks one after another, and within a block each warp runs until it must wait. A warp
// runs one instruction for all of its active lanes at once; where lanes branch apart it has several
// *paths*, and always runs the one that is furthest behind. Other warps and blocks get a turn when
// one spins, so locks and flags make progress as they do on a GPU.
#ifndef SIM_ENGINE_WORKER_H
#define SIM_ENGINE_WORKER_H

#include <setjmp.h>

#include "sim/engine/lanewise.h"
#include "sim/engine/observer.h"
#include "sim/engine/schedule/chosen_blocks.h"

// In a register that nothing has set, or from a lane that takes no part in a shuffle: a NaN, or a
// very odd integer.
#define UNDEFINED_BITS 0x7FC0DEADU

// One call of a function by some lanes of a warp.
typedef struct Frame {
    const Routine *routine;
    uint8_t *registers;
    struct Frame *caller;
    const Step *call;
    Lanes lanes; // that have not yet returned
    uint32_t depth, stack_start;
} Frame;

typedef enum { PATH_READY, PATH_YIELDED, PATH_AT_WARP_SYNC, PATH_AT_BARRIER } PathState;

typedef struct {
    Frame *frame;
    const Step *step;
    Lanes lanes;
    PathState state;
} Path;

struct Warp {
    Worker *worker;
    Block *block;
    uint32_t index;
    uint32_t first_thread; // threads are numbered by the turn of their block, in whole warps
    Lanes live, carry;
    Frame *frame; // of the path that is running
    uint32_t path_count;
    uint32_t followers; // observers that want each of its steps, until the block ends
    uint32_t stalls;    // rises with each sign that it is waiting for another thread
    uint64_t instructions, extra_cycles;
    uint64_t barrier_seen; // by its last wait at a barrier in shared memory; see ptx/mbarrier.h
    Frame kernel_frame;
    uint8_t *stack, *stack_written; // lane after lane, `stack_stride` bytes each
    uint32_t stack_stride;
    Path paths[WARP_SIZE];
};

enum { STALLS_PER_POLL = 32, STALLS_TO_YIELD = 64, FEW_WARPS = 256 };

// One Block serves many of a grid's blocks in turn.
struct Block {
    Worker *worker;
    uint32_t slot; // which of its worker's Blocks it is, for observers to keep their state by
    uint32_t index[3];
    uint64_t number, turn; // its place in the grid, and in the order of starting
    Warp *warps, *warps_end;
    uint8_t warp_order[MAX_WARPS];
    uint32_t impatience; // rises while it waits, in a sample, for what may never come
    bool has_looked_inside, has_looked_outside; // for a signal, in its present go
    uint8_t *shared, *shared_written;
    uint32_t arrived[NAMED_BARRIERS]; // threads that came without waiting
};

// When the observers report, each step has the entries of its whole straight run, scaled.
typedef struct {
    uint64_t entries, entering_lanes; // of paths that started at this step
    uint64_t events;                  // how often a branch diverged, or a barrier opened
} StepTally;

// Where a site went last, and in what shape. It will most likely do the same again.
typedef struct {
    const Shape *shape;
    uint64_t shape_version;
    Region region;
    Allocation *allocation;
    uint64_t turn; // of the block that went there
    size_t offset; // within the region's bytes
    struct Backup *backup;
    const Block *whole_in; // set if the last request lay within `region`
} SiteCache;

typedef struct {
    uint64_t first_turn;   // 0 while blocks run in order
    LIST(uint64_t) blocks; // one for each turn from then on
    uint64_t instructions_before;
    ChosenBlocks chosen; // those that the time model follows come first,
    size_t chosen_run;   // and this many of them have run
    uint64_t drawn;      // from sampled_block
    // What ran before the counts began to stand for more than themselves.
    uint64_t exact_blocks;
    StepTally *exact_tallies;
} Sample;

// Runs of blocks that the members of a team take one at a time; see team/team.h.
typedef struct {
    uint64_t first_turn, blocks; // `blocks` is 0 if the launch is not cut up so
} Batches;

struct Worker {
    const Launch *launch;
    const KernelCode *code;
    uint32_t threads_per_block, warps_per_block;
    size_t shared_bytes;
    StepTally *tallies; // by the step's number
    SiteCache *sites;   // by the site's
    ByteMasks masks;

    uint64_t instructions, next_check;
    uint64_t changes; // rises whenever memory changes or a block starts or ends
    uint64_t polls, changes_at_check, polls_at_change;
    LIST(Block *) blocks; // those that are running come first
    size_t running;
    uint64_t started, end_turn;
    Batches batches;
    struct Member *member; // NULL for a launch's first worker
    bool is_on_callers_thread, needs_order;
    Sample sample;
    double scale;  // see on_sampling
    bool in_doubt; // it has acted on values that a sample left wrong, so no fault is the kernel's

    void *states[MAX_OBSERVERS];
    Listener listeners[HOOK_COUNT][MAX_OBSERVERS + 1];
    LaunchResult result;
    jmp_buf stop;
    Shapes shapes;
};

// Notes whether another block could change what the instruction sees.
static inline void note_look(Warp *warp, const Instruction *in) {
    if (in->space == SPACE_SHARED || in->flags & FLAG_BLOCK_SCOPE)
        warp->block->has_looked_inside = true;
    else
        warp->block->has_looked_outside = true;
}

static inline void note_poll(Warp *warp, const Instruction *in) {
    note_look(warp, in);
    warp->stalls += STALLS_PER_POLL;
    warp->worker->polls++;
}

// Threads are numbered in 32 bits.
static inline uint64_t most_turns(const Worker *worker) {
    return UINT32_MAX / WARP_SIZE / worker->warps_per_block;
}

static inline uint64_t scaled(const Worker *worker, uint64_t exact, uint64_t all) {
    return exact + (uint64_t)((double)(all - exact) * worker->scale + 0.5);
}

static inline SourceLine line_of_path(const Path *path) {
    return line_of(path->frame->routine, path->step->in);
}

// workers.c
Worker *worker_create(const Launch *launch);
bool worker_can_share(const Worker *worker);
bool worker_merge(Worker *worker, Worker *other); // changes nothing if it returns false
// To be called before anything whose outcome may depend on what other blocks have done so far.
// It does not return to a member of a team, and keeps a first worker from forming one.
void require_order(Worker *worker);
// So that any finding on this thread does that. Takes NULL too.
void watch_for_findings(Worker *worker);
void worker_report(Worker *worker);
void worker_free(Worker *worker);
void *observer_state(const Worker *worker, const Observer *observer); // NULL if it takes no part
_Noreturn void stop_kernel(Worker *worker, KernelEnd end);

// grid.c
void run_blocks(Worker *worker);
void check_limits(Warp *warp, const Step *step);
_Noreturn void stop_in_loop(FaultKind kind, const Warp *warp, const Step *step);

// block.c and barriers.c
typedef enum { FINISHED, WAITING, SPINNING } Progress;
Block *block_create(Worker *worker);
void block_abandon(Block *block);
void block_wipe(Block *block);
void block_free(Block *block);
void block_start(Block *block, uint64_t turn);
Progress block_run(Block *block);
void arrive_at_barrier(Warp *warp, const Path *path);
bool release_barriers(Block *block);
void break_deadlock(Block *block);

// warp.c and warp_sync.c
Progress warp_run(Warp *warp);
void resume_paths(Warp *warp, PathState state, Lanes lanes);
int shuffle_source(const Instruction *in, const uint8_t *registers, int lane, bool *in_range);
bool try_warp_sync(Warp *warp, const Path *path);
bool try_lane_by_lane(Warp *warp,
                      const Path *path); // its general form, which tests compare it with
bool release_warp_syncs(Warp *warp, bool by_force);

// frames.c
void frame_create(Warp *warp, Frame *frame);
void frame_wipe(Warp *warp, Frame *frame);
void frames_start_block(Block *block);
Frame *frame_call(Warp *warp, const Path *path, const Routine *routine);
void frame_return(Warp *warp, Frame *frame, Lanes lanes);
void frame_leave(Frame *frame, Lanes lanes);
uint8_t *argument_bytes(const Warp *warp, const Frame *frame, int lane, Span span);
uint64_t address_of_variable(const Warp *warp, const Frame *frame, const Variable *variable);
uint32_t locals_start(const Frame *frame);
uint64_t special_value(Warp *warp, Special special, int lane);

// Local addresses name a frame and a place in it. The launch's parameters come after all frames.
enum { FRAME_SLOT_BITS = 21, FRAME_SLOTS = 1024, LOCALS_START = 1 << 20 };
#define PARAMETERS_START ((uint64_t)(FRAME_SLOTS + 1) << FRAME_SLOT_BITS)

#endif
