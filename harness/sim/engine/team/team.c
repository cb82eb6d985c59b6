#include "sim/engine/team/team.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "sim/record/findings.h"

enum {
    MOST_MEMBERS = 16,
    // A batch that takes this many times the instructions of the usual one, and this many more, may
    // be an endless loop. The first worker would have to run it all again to say so.
    SLOW_BATCH_FACTOR = 16,
    SLOW_BATCH_EXTRA = 20000000,
    MOST_PENDING_ATOMICS = 1 << 22,
    WAIT_NS = 50000000
};

void member_check_limits(Member *member) {
    const Team *team = member->team;
    const Worker *first = team->first;
    uint64_t taken = member->worker->instructions - member->instructions_before,
             usual = first->instructions / first->started * first->batches.blocks;
    if (team->has_failed || taken > SLOW_BATCH_FACTOR * usual + SLOW_BATCH_EXTRA ||
        team->instructions + taken >= first->launch->instruction_limit ||
        member->atomics.count > MOST_PENDING_ATOMICS)
        require_order(member->worker);
}

static void finish_batch(Member *member, uint64_t number) {
    Team *team = member->team;
    team->instructions += member->worker->instructions - member->instructions_before;
    member->instructions_before = member->worker->instructions;
    pthread_mutex_lock(&team->lock);
    team->batches[number] = (Batch){true, member->atomics};
    member->atomics = (PendingAtomics){0};
    for (; team->applied < team->batch_count && team->batches[team->applied].is_done;
         team->applied++) {
        PendingAtomics *atomics = &team->batches[team->applied].atomics;
        apply_atomics(atomics);
        free(atomics->items);
        atomics->items = NULL;
    }
    pthread_mutex_unlock(&team->lock);
}

static void run_batches(Member *member) {
    Team *team = member->team;
    Worker *worker = member->worker;
    for (uint64_t number; (number = team->next_batch++) < team->batch_count;) {
        worker->started = worker->batches.first_turn + number * worker->batches.blocks;
        worker->end_turn = MIN(worker->started + worker->batches.blocks, team->first->end_turn);
        run_blocks(worker);
        finish_batch(member, number);
        member_check_limits(member);
    }
}

static void *work(void *context) {
    Member *member = context;
    Team *team = member->team;
    watch_for_findings(member->worker);
    if (setjmp(member->worker->stop))
        team->has_failed = true;
    else
        run_batches(member);
    pthread_mutex_lock(&team->lock);
    team->members_at_work--;
    pthread_cond_signal(&team->member_left);
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

// The program's signals are for its own threads.
static bool start_thread(Member *member) {
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&member->thread, NULL, work, member) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void await_members(Team *team) {
    pthread_mutex_lock(&team->lock);
    while (team->members_at_work) {
        struct timespec until;
        timespec_get(&until, TIME_UTC);
        until.tv_sec += (until.tv_nsec + WAIT_NS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + WAIT_NS) % 1000000000;
        pthread_cond_timedwait(&team->member_left, &team->lock, &until);
        team->first->launch->now_and_then();
    }
    pthread_mutex_unlock(&team->lock);
}

// This thread is the first member. Returns how many took part.
static size_t run_members(Team *team, Member *members, size_t wanted) {
    size_t count = 1;
    pthread_mutex_lock(&team->lock);
    while (count < wanted && start_thread(&members[count])) count++;
    team->members_at_work = count;
    pthread_mutex_unlock(&team->lock);
    work(members);
    await_members(team);
    for (size_t i = 1; i < count; i++) pthread_join(members[i].thread, NULL);
    return count;
}

// The first worker comes last, since it must stay as it is unless all goes well.
static bool merge_members(Worker *first, Member *members, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (!worker_merge(members->worker, members[i].worker)) return false;
    }
    return worker_merge(first, members->worker);
}

bool team_run(Worker *first) {
    const Launch *launch = first->launch;
    uint64_t size = first->batches.blocks,
             batch_count = (first->end_turn - first->started + size - 1) / size;
    size_t wanted = MIN(MIN(launch->most_workers, MOST_MEMBERS), batch_count);
    if (wanted < 2 || first->needs_order || !worker_can_share(first)) return false;
    Team team = {first,
                 batch_count,
                 .instructions = first->instructions,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .member_left = PTHREAD_COND_INITIALIZER,
                 .batches = alloc_zeroed(batch_count, sizeof(Batch))};
    Member members[MOST_MEMBERS];
    for (size_t i = 0; i < wanted; i++) {
        members[i] = (Member){&team, .worker = worker_create(launch)};
        members[i].worker->member = &members[i];
        members[i].worker->batches = first->batches;
        members[i].worker->is_on_callers_thread = i == 0;
    }
    launch->before_threads();
    size_t count = run_members(&team, members, wanted);
    watch_for_findings(first);
    bool has_run = !team.has_failed && merge_members(first, members, count);
    if (!has_run) backups_restore(&team);
    first->result.team_failed = !has_run;

    for (size_t i = 0; i < wanted; i++) {
        worker_free(members[i].worker);
        slabs_free(&members[i].copies);
        free(members[i].atomics.items);
    }
    for (uint64_t i = team.applied; i < batch_count; i++) free(team.batches[i].atomics.items);
    LIST_EACH(backup, team.backups) free(*backup);
    free(team.backups.items);
    free(team.batches);
    return has_run;
}
