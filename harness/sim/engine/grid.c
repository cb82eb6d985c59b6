// Runs a grid. One block runs at a time; another starts beside it only when all that are running
// wait for something, and only as many as would fit the device at once.
#include "sim/engine/schedule/schedule.h"
#include "sim/engine/team/team.h"

// In warp instructions: what the first worker does alone, what must be left to be worth a team, and
// the size of a batch.
enum { TRIAL_RUN = 20000, WORTH_A_TEAM = 150000, BATCH = 30000 };

enum {
    // In a sample, a block that polls is given up after this many goes, or sooner if it changes
    // nothing.
    PATIENCE = 4096,
    IDLE_GO = 128,
    CHECK_INTERVAL = 1 << 16, // warp instructions between looks at the limits
    DEADLOCK_AFTER = 1000000  // polls, with nothing changing
};

// Where a loop's jump back stands in the source is where the loop ends; its top says more.
void stop_in_loop(FaultKind kind, const Warp *warp, const Step *step) {
    const Routine *routine = warp->frame->routine;
    if (step->in->target_count) step = &routine->steps[step->in->targets[0]];
    stop_at_fault(KERNEL_TIMED_OUT,
                  (Fault){kind, warp, first_lane(warp->live), .at = line_of(routine, step->in)});
}

void check_limits(Warp *warp, const Step *step) {
    Worker *worker = warp->worker;
    const BlockSchedule *schedule = &worker->launch->schedule;
    uint64_t limit = worker->launch->instruction_limit;
    if (worker->is_on_callers_thread) worker->launch->now_and_then();
    if (worker->member) member_check_limits(worker->member);
    if (schedule->budget && schedule->most && worker->instructions >= schedule->most)
        stop_kernel(worker, KERNEL_FINISHED);
    if (worker->instructions >= limit) stop_in_loop(FAULT_OVER_LIMIT, warp, step);
    if (worker->changes != worker->changes_at_check) worker->polls_at_change = worker->polls;
    if (worker->polls - worker->polls_at_change > DEADLOCK_AFTER)
        stop_in_loop(warp->barrier_seen ? FAULT_PHASE_NEVER_ENDS : FAULT_DEADLOCK, warp, step);
    worker->changes_at_check = worker->changes;
    worker->next_check = MIN(worker->instructions + CHECK_INTERVAL, limit);
    NOTIFY(worker, on_tick, warp, step);
}

static void start_block(Worker *worker) {
    if (worker->running == worker->blocks.count) {
        Block *block = block_create(worker);
        LIST_PUSH(worker->blocks, block);
    }
    Block *block = worker->blocks.items[worker->running++];
    if (worker->batches.blocks &&
        (worker->started - worker->batches.first_turn) % worker->batches.blocks == 0)
        block_wipe(block);
    block_start(block, worker->started++);
    worker->changes++;
}

// Returns whether it is done with.
static bool give_a_go(Worker *worker, Block *block) {
    uint64_t polls = worker->polls, changes = worker->changes;
    if (block_run(block) == FINISHED) return true;
    require_order(worker);
    if (!worker->sample.first_turn || worker->polls == polls) return false;
    block->impatience += worker->changes == changes ? IDLE_GO : 1;
    if (block->impatience < PATIENCE) return false;
    block_abandon(block);
    return worker->result.cut_short = true;
}

static void give_each_block_a_go(Worker *worker) {
    Block **blocks = worker->blocks.items;
    for (size_t i = 0; i < worker->running;) {
        Block *block = blocks[i];
        if (!give_a_go(worker, block)) {
            i++;
            continue;
        }
        NOTIFY(worker, on_block_end, block);
        blocks[i] = blocks[--worker->running];
        blocks[worker->running] = block;
        worker->changes++;
    }
}

// The batches do not depend on how many workers there may be.
static bool plan_batches(Worker *worker) {
    if (worker->instructions < TRIAL_RUN || worker->batches.blocks || worker->needs_order ||
        worker->launch->schedule.budget)
        return false;
    double each = (double)worker->instructions / (double)worker->started,
           rest = each * (double)(worker->end_turn - worker->started);
    if (rest < WORTH_A_TEAM || rest > (double)worker->launch->instruction_limit) return false;
    worker->batches = (Batches){worker->started, (uint64_t)(BATCH / each) + 1};
    return true;
}

void run_blocks(Worker *worker) {
    for (;;) {
        // Twice as many each time, since every round gives all of them another go.
        size_t wanted = MAX(MIN(2 * worker->running, worker->launch->resident_blocks), 1);
        while (worker->running < wanted && schedule_next(worker)) start_block(worker);
        if (!worker->running) return;
        give_each_block_a_go(worker);
        if (plan_batches(worker) && team_run(worker)) return;
    }
}

static void run_grid(Worker *worker) {
    const Launch *launch = worker->launch;
    uint64_t most = MIN(launch->instruction_limit / worker->warps_per_block, most_turns(worker));
    if (block_count(launch) > most && !launch->schedule.budget) {
        NOTIFY(worker, on_fault, &(Fault){FAULT_HUGE_GRID, .at = launch->origin});
        stop_kernel(worker, KERNEL_TIMED_OUT);
    }
    run_blocks(worker);
}

LaunchResult kernel_run(const Launch *launch) {
    name_elements(launch);
    Worker *worker = worker_create(launch);
    worker->is_on_callers_thread = true;
    watch_for_findings(worker);
    if (!setjmp(worker->stop)) run_grid(worker);
    watch_for_findings(NULL);
    worker_report(worker);
    LaunchResult result = worker->result;
    worker_free(worker);
    return result;
}
