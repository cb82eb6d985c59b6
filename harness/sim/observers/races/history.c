#include "sim/observers/races/history.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_ROOM = 16 << 10, AMPLE_ROOM = 8 << 20 };
enum { FEW_RUNS = 2, MANY_RUNS = 8, LOOK_BACK = 16, JOIN_BACK = 8 };

typedef struct Listed {
    struct Listed *previous; // `next`, once the list is turned round to be played
    size_t offset;
    const Run *runs;
    Access access; // with the warp's first thread
    Lanes starts;  // of the runs
    uint32_t barrier_time, sync_time;
    // A row of stores is listed once, as its last. Each before it lay `step` bytes further back,
    // and came from the same warp or from the one before.
    int32_t step;
    uint16_t earlier, thread_step;
} Listed;

History *history_create(size_t bytes, HistoryKind kind) {
    History *history = alloc_zeroed(1, sizeof *history);
    history->bytes = bytes;
    history->first_page = history->first_word = SIZE_MAX;
    history->first_room = kind == OF_ROOMY_BLOCK ? AMPLE_ROOM : LEAST_ROOM;
    if (kind == OF_ALLOCATION) {
        history->pages = alloc_zeroed(bytes / MARKED_PAGE + 1, sizeof(MarkedBytes));
    } else {
        history->words = alloc_zeroed(bytes / 64 + 1, sizeof(MarkedWord));
        history->first_room += (int64_t)(bytes / MARKED_PAGE + 1) * ROOM_FOR_EACH_PAGE;
    }
    history->room = history->first_room;
    history->is_listing = true;
    return history;
}

void history_free(History *history) {
    if (history->shadow) shadow_free(history->shadow);
    slabs_free(&history->slabs);
    free(history->owners);
    free(history->pages);
    free(history->words);
    free(history);
}

void history_restart(History *history) {
    if (!history->slabs.in_use) return;
    for (size_t p = history->first_page; p < history->end_page; p++)
        history->pages[p] = (MarkedBytes){0};
    for (size_t w = history->first_word; w < history->end_word; w++)
        history->words[w] = (MarkedWord){0};
    history->first_word = SIZE_MAX;
    history->end_word = 0;
    if (!history->is_listing) shadow_restart(history->shadow);
    slabs_reset(&history->slabs);
    history->last = NULL;
    history->common = history->spare = NULL;
    history->room = history->first_room;
    history->restarts++;
    history->is_listing = true;
    history->has_owners = false;
}

// ---- The list

// Whether each of the request's lanes took part in the listed one, at the same address.
static bool repeats(const Listed *listed, size_t offset, const Request *request) {
    unsigned shift = listed->access.shift;
    for (const Run *run = request_runs(request), *end = run + request_run_count(request); run < end;
         run++) {
        uint32_t begun = lane_count(listed->starts & ALL_LANES >> (WARP_SIZE - 1 - run->lane));
        if (!begun) return false;
        const Run *old = &listed->runs[begun - 1];
        size_t into = (size_t)(run->lane - old->lane) << shift;
        if (into + run->size > old->size ||
            offset + (size_t)old->delta + into != request->offset + (size_t)run->delta)
            return false;
    }
    return true;
}

// Whether each lane comes back to bytes that it alone has touched.
static bool is_own(const History *history, const Probe *probe) {
    const Request *request = probe->request;
    if (probe->access.kind == ACCESS_ATOMIC) return false;
    if (probe->access.kind == ACCESS_WRITE && is_read_again(history, request)) return false;
    const Listed *listed = history->last;
    for (int i = 0; listed && i < LOOK_BACK; i++, listed = listed->previous) {
        int64_t threads_back = (int64_t)listed->access.thread - probe->warp->first_thread,
                back = !listed->earlier ? 0
                       : listed->thread_step
                           ? threads_back / WARP_SIZE
                           : (int64_t)(listed->offset - probe->offset) / listed->step;
        if (back >= 0 && back <= listed->earlier && threads_back == back * listed->thread_step &&
            listed->access.shift == probe->access.shift &&
            repeats(listed, listed->offset - (size_t)(back * listed->step), request))
            return listed->access.kind != ACCESS_ATOMIC;
    }
    return false;
}

static bool holds(const KeptRuns *kept, const History *history, const Probe *probe) {
    return kept->history == history && kept->restarts == history->restarts &&
           kept->source == probe->runs && kept->version == probe->request->shape->version;
}

// For a store to bytes that nothing has touched, whose place in the list does not matter.
static bool join_row(History *history, const Probe *probe, const KeptRuns *kept) {
    if (!holds(kept, history, probe) || history->listed - kept->listed > JOIN_BACK) return false;
    Listed *row = kept->last;
    const WarpOrder *warp = probe->warp;
    int64_t step = (int64_t)(probe->offset - row->offset);
    uint32_t thread_step = warp->first_thread - row->access.thread;
    bool goes_on = row->earlier ? step == row->step && thread_step == row->thread_step
                                : step && step == (int32_t)step &&
                                      (thread_step == 0 || thread_step == WARP_SIZE);
    if (!goes_on || row->earlier == UINT16_MAX || row->access.time != probe->access.time ||
        row->access.manner != probe->access.manner ||
        row->barrier_time != warp->block->barrier_time || row->sync_time != warp->sync_time)
        return false;
    row->offset = probe->offset;
    row->access.thread = warp->first_thread;
    row->step = (int32_t)step;
    row->thread_step = (uint16_t)thread_step;
    row->earlier++;
    return true;
}

static const Run *keep_runs(History *history, const Probe *probe, KeptRuns *kept) {
    const Run *runs = probe->runs;
    size_t size = probe->run_count * sizeof(Run);
    // A shape has room for more runs, so a few can always be read.
    if (probe->run_count <= FEW_RUNS && history->words)
        return memcpy(slabs_take(&history->slabs, FEW_RUNS * sizeof(Run)), runs,
                      FEW_RUNS * sizeof(Run));
    if (!holds(kept, history, probe)) {
        *kept = (KeptRuns){history, history->restarts, runs,
                           memcpy(slabs_take(&history->slabs, size), runs, size),
                           .version = probe->request->shape->version};
        history->room -= (int64_t)size;
    }
    return kept->runs;
}

static void add_to_list(History *history, const Probe *probe, KeptRuns *kept) {
    const WarpOrder *warp = probe->warp;
    const Shape *shape = probe->request->shape;
    Listed *listed = slabs_take(&history->slabs, sizeof *listed);
    listed->previous = history->last;
    listed->offset = probe->offset;
    listed->runs = keep_runs(history, probe, kept);
    listed->access.time = probe->access.time;
    listed->access.thread = warp->first_thread;
    listed->access.manner = probe->access.manner;
    listed->starts =
        probe->request->site->kind == ACCESS_READ ? shape->distinct_starts : shape->starts;
    listed->barrier_time = warp->block->barrier_time;
    listed->sync_time = warp->sync_time;
    listed->step = listed->earlier = listed->thread_step = 0;
    history->last = listed;
    if (history->pages) kept->last = listed, kept->listed = ++history->listed;
    history->room -= (int64_t)sizeof *listed;
}

// No two in the list race, so the shadow needs to know of their order only what it goes by in
// choosing which to remember.
static void play(Shadow *shadow, const Listed *listed, int64_t back, Probe probe) {
    LaunchOrder *launch = probe.warp->block->launch;
    uint32_t thread = listed->access.thread - (uint32_t)back * listed->thread_step;
    BlockOrder block = {launch, thread - thread % launch->threads_per_block,
                        .barrier_time = listed->barrier_time};
    WarpOrder warp = {&block, thread, .sync_time = listed->sync_time};
    probe.warp = &warp;
    probe.access = listed->access;
    probe.offset = listed->offset - (size_t)(back * listed->step);
    probe.runs = listed->runs;
    shadow_check(shadow, &probe, listed->runs, lane_count(listed->starts));
}

Shadow *history_shadow(History *history, const Probe *probe) {
    if (!history->is_listing) return history->shadow;
    history->is_listing = false;
    if (!history->shadow) history->shadow = shadow_create(history->bytes, &history->slabs);
    Listed *first = NULL;
    for (Listed *listed = history->last, *previous; listed; first = listed, listed = previous) {
        previous = listed->previous;
        listed->previous = first;
    }
    for (; first; first = first->previous)
        for (int64_t back = first->earlier; back >= 0; back--)
            play(history->shadow, first, back, *probe);
    return history->shadow;
}

// No two in the list race, so their order does not matter to the owners.
static void find_owners(History *history, const BlockOrder *block) {
    if (!history->owners) history->owners = alloc_resize(NULL, history->bytes, sizeof(Owner));
    memset(history->owners, 0, history->bytes * sizeof(Owner));
    history->has_owners = true;
    for (const Listed *listed = history->last; listed; listed = listed->previous) {
        Access access = listed->access;
        access.thread -= block->first_thread;
        owners_claim(history->owners, access, listed->offset, listed->runs,
                     lane_count(listed->starts));
    }
}

static inline bool is_far_from_a_race(History *history, const Probe *probe, bool *comes_back) {
    const Request *request = probe->request;
    const WarpOrder *warp = probe->warp;
    if (!history->has_owners) {
        *comes_back = marks_meet(history, request);
        if (!*comes_back || is_own(history, probe)) return true;
        if (!request->region->array || probe->run_count < MANY_RUNS) return false;
        find_owners(history, warp->block);
    }
    Access access = {.thread = warp->first_thread - warp->block->first_thread,
                     .manner = probe->access.manner};
    return owners_claim(history->owners, access, probe->offset, probe->runs, probe->run_count);
}

void history_add(History *history, const Probe *probe, KeptRuns *kept) {
    const Request *request = probe->request;
    if (history->is_listing) {
        bool comes_back = true;
        if (is_far_from_a_race(history, probe, &comes_back) && history->room > 0 &&
            probe->access.strength != STRONG_IN_BLOCK) {
            bool is_first_store =
                !comes_back && history->pages && request->site->kind == ACCESS_WRITE;
            if (!is_first_store || !join_row(history, probe, kept))
                add_to_list(history, probe, kept);
            return;
        }
    } else if (request->region->allocation) {
        history_mark(history, request); // for the footprint
    }
    shadow_check(history_shadow(history, probe), probe, probe->runs, probe->run_count);
}
