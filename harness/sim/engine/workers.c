// A worker's life, and its observers'.
#include <stdlib.h>

#include "sim/engine/worker.h"
#include "sim/record/findings.h"

static void add_listeners(Worker *worker, const Observer *observer, void *state) {
    void (*hooks[HOOK_COUNT])(void);
    memcpy(hooks, observer, sizeof hooks);
    for (size_t i = 0; i < HOOK_COUNT; i++) {
        Listener *last = worker->listeners[i];
        while (last->hook) last++;
        *last = (Listener){hooks[i], state};
    }
}

Worker *worker_create(const Launch *launch) {
    const KernelCode *code = launch->kernel->code;
    uint32_t threads = launch->block[0] * launch->block[1] * launch->block[2];
    Worker *worker = alloc_zeroed(1, sizeof *worker);
    *worker = (Worker){.launch = launch,
                       .code = code,
                       .end_turn = block_count(launch),
                       .threads_per_block = threads,
                       .warps_per_block = (threads + WARP_SIZE - 1) / WARP_SIZE,
                       .shared_bytes = code->extern_offset + launch->dynamic_shared_bytes,
                       .tallies = alloc_zeroed(code->step_count, sizeof(StepTally)),
                       .sites = alloc_zeroed(code->sites.count + 1, sizeof(SiteCache))};
    for (size_t i = 0; launch->observers[i]; i++) {
        worker->states[i] = launch->observers[i]->begin(worker);
        if (worker->states[i]) add_listeners(worker, launch->observers[i], worker->states[i]);
    }
    return worker;
}

void merge_nothing(void *state, void *other) {
    (void)state, (void)other;
}

bool worker_can_share(const Worker *worker) {
    for (size_t i = 0; worker->launch->observers[i]; i++) {
        if (worker->states[i] && !worker->launch->observers[i]->merge) return false;
    }
    return true;
}

bool worker_merge(Worker *worker, Worker *other) {
    const Observer *const *observers = worker->launch->observers;
    for (size_t i = 0; observers[i]; i++) {
        if (worker->states[i] && observers[i]->can_merge &&
            !observers[i]->can_merge(worker->states[i], other->states[i]))
            return false;
    }
    for (size_t i = 0; observers[i]; i++) {
        if (worker->states[i]) observers[i]->merge(worker->states[i], other->states[i]);
    }
    for (size_t i = 0; i < worker->code->step_count; i++) {
        worker->tallies[i].entries += other->tallies[i].entries;
        worker->tallies[i].entering_lanes += other->tallies[i].entering_lanes;
        worker->tallies[i].events += other->tallies[i].events;
    }
    for (size_t i = 0; i < worker->code->sites.count; i++) {
        const SiteCache *theirs = &other->sites[i];
        if (theirs->turn > worker->sites[i].turn)
            worker->sites[i] = (SiteCache){.allocation = theirs->allocation, .turn = theirs->turn};
    }
    uint64_t *busiest = &worker->result.counts.of[BUSIEST_WARP_INSTRUCTIONS];
    *busiest = MAX(*busiest, other->result.counts.of[BUSIEST_WARP_INSTRUCTIONS]);
    worker->instructions += other->instructions;
    worker->started = MAX(worker->started, other->started);
    return true;
}

void require_order(Worker *worker) {
    if (worker->member) longjmp(worker->stop, 1);
    worker->needs_order = true;
}

static void before_finding(void *worker) {
    require_order(worker);
}

void watch_for_findings(Worker *worker) {
    findings_announce_to(worker ? before_finding : NULL, worker);
}

// Only the start of each straight run was counted: all that follow it ran as often.
static void complete_tallies(Worker *worker, const Routine *routine) {
    StepTally ran = {0};
    const Step *end = routine->steps + routine->function->code.count;
    for (const Step *step = routine->steps; step < end; step++) {
        StepTally *all = &worker->tallies[step->number], exact = {0};
        if (worker->sample.exact_tallies) exact = worker->sample.exact_tallies[step->number];
        ran.entries += scaled(worker, exact.entries, all->entries);
        ran.entering_lanes += scaled(worker, exact.entering_lanes, all->entering_lanes);
        ran.events = scaled(worker, exact.events, all->events);
        *all = ran;
        if (!step->run) ran = (StepTally){0};
    }
}

void worker_report(Worker *worker) {
    LaunchResult *result = &worker->result;
    uint64_t total = block_count(worker->launch), exact = worker->sample.exact_blocks;
    result->cycles = worker->instructions << 5;
    result->blocks_run = worker->started;
    result->sampled =
        result->end == KERNEL_FINISHED && (result->cut_short || worker->started < total);
    worker->scale =
        result->sampled ? (double)(total - exact) / (double)(worker->started - exact) : 1;
    LIST_EACH(routine, worker->code->routines) complete_tallies(worker, *routine);
    NOTIFY(worker, report, result);
}

void worker_free(Worker *worker) {
    for (const Listener *listener = LISTENERS(worker, release); listener->hook; listener++)
        ((void (*)(void *))listener->hook)(listener->state);
    while (worker->blocks.count) block_free(worker->blocks.items[--worker->blocks.count]);
    free(worker->blocks.items);
    free(worker->sample.blocks.items);
    free(worker->sample.chosen.items);
    free(worker->sample.exact_tallies);
    free(worker->tallies);
    free(worker->sites);
    shapes_free(&worker->shapes);
    free(worker);
}

void *observer_state(const Worker *worker, const Observer *observer) {
    for (size_t i = 0; worker->launch->observers[i]; i++) {
        if (worker->launch->observers[i] == observer) return worker->states[i];
    }
    return NULL;
}

void stop_kernel(Worker *worker, KernelEnd end) {
    require_order(worker);
    bool is_excused = end == KERNEL_FINISHED || (worker->in_doubt && end != KERNEL_UNSUPPORTED);
    worker->result.end = is_excused ? KERNEL_FINISHED : end;
    worker->result.cut_short |= is_excused;
    longjmp(worker->stop, 1);
}

void raise_fault(Fault fault) {
    require_order(fault.warp->worker);
    NOTIFY(fault.warp->worker, on_fault, &fault);
}

void stop_at_fault(KernelEnd end, Fault fault) {
    raise_fault(fault);
    stop_kernel(fault.warp->worker, end);
}
