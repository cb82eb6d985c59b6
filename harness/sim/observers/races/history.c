#include "sim/observers/races/history.h"

#include <stdlib.h>
#include <string.h>

// A list that takes four times the memory that it is about is no smaller than a shadow.
enum { PAGE_BYTES = 4096, LEAST_ROOM = 16 << 10, ROOM_FOR_EACH_PAGE = 4 * PAGE_BYTES };
enum { AMPLE_ROOM = 8 << 20, FEW_RUNS = 2, MANY_RUNS = 8, LOOK_BACK = 16 };

typedef struct Listed {
    struct Listed *previous; // `next`, once the list is turned round to be played
    size_t offset;
    const Run *runs;
    Access access; // with the warp's first thread
    Lanes starts;  // of the runs
    uint32_t barrier_time, sync_time;
} Listed;

History *history_create(size_t bytes, HistoryKind kind) {
    History *history = alloc_zeroed(1, sizeof *history);
    history->bytes = bytes;
    history->first_page = history->first_word = SIZE_MAX;
    history->first_room = kind == OF_ROOMY_BLOCK ? AMPLE_ROOM : LEAST_ROOM;
    if (kind == OF_ALLOCATION) {
        history->pages = alloc_zeroed(bytes / PAGE_BYTES + 1, sizeof(MarkedBytes));
    } else {
        history->words = alloc_zeroed(bytes / 64 + 1, sizeof(MarkedWord));
        history->first_room += (int64_t)(bytes / PAGE_BYTES + 1) * ROOM_FOR_EACH_PAGE;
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
    history->room = history->first_room;
    history->restarts++;
    history->is_listing = true;
    history->has_owners = false;
}

// ---- Marks

static Marks *add_marks(History *history, size_t page, int kind) {
    MarkedBytes *marked = &history->pages[page];
    if (!marked->of[ACCESS_READ] && !marked->of[ACCESS_WRITE] && !marked->of[ACCESS_ATOMIC])
        history->room += ROOM_FOR_EACH_PAGE;
    history->first_page = MIN(history->first_page, page);
    history->end_page = MAX(history->end_page, page + 1);
    return marked->of[kind] = memset(slabs_take(&history->slabs, sizeof(Marks)), 0, sizeof(Marks));
}

static inline uint64_t marked(const History *history, int kind, const ByteMask *mask) {
    const Marks *marks = history->pages[mask->word / WORDS_PER_PAGE].of[kind];
    return marks ? marks->words[mask->word % WORDS_PER_PAGE] & mask->bits : 0;
}

// Returns those of the bytes that had this mark already.
static inline uint64_t mark(History *history, int kind, ByteMask mask, uint32_t site) {
    size_t page = mask.word / WORDS_PER_PAGE, word = mask.word % WORDS_PER_PAGE;
    Marks *marks = history->pages[page].of[kind];
    if (!marks) marks = add_marks(history, page, kind);
    uint64_t before = marks->words[word];
    marks->words[word] = before | mask.bits;
    marks->sites[word / WORDS_PER_LINE] = MAX(marks->sites[word / WORDS_PER_LINE], ~site);
    return before & mask.bits;
}

// Unless it is inlined early, gcc drops a function that only prefetches.
__attribute__((always_inline)) static inline void
fetch_marks_ahead(const History *history, const Request *request, int kind) {
    const Marks *marks =
        request->ahead ? history->pages[request->ahead / PAGE_BYTES].of[kind] : NULL;
    if (!marks) return;
    size_t word = request->ahead % PAGE_BYTES / 64;
    __builtin_prefetch(&marks->words[word], 1);
    __builtin_prefetch(&marks->sites[word / WORDS_PER_LINE], 1);
}

void history_mark(History *history, const Request *request) {
    int kind = request->site->kind;
    fetch_marks_ahead(history, request, kind);
    uint32_t site = request->site->number;
    FOR_EACH_MASK(mask, request) mark(history, kind, *mask, site);
}

// Returns whether any of the bytes has a mark that the request could race with.
__attribute__((always_inline)) static inline bool
mark_and_compare(History *history, const Request *request, int kind) {
    uint32_t site = request->site->number;
    bool overlaps = request->shape->overlaps;
    uint64_t met = overlaps && kind == ACCESS_WRITE;
    fetch_marks_ahead(history, request, kind);
    FOR_EACH_MASK(mask, request) {
        uint64_t again = mark(history, kind, *mask, site);
        if (kind == ACCESS_READ && (again || overlaps))
            mark(history, READ_AGAIN, (ByteMask){mask->word, overlaps ? mask->bits : again}, site);
        met |= kind == ACCESS_WRITE ? again : marked(history, ACCESS_WRITE, mask);
        if (kind != ACCESS_READ) met |= marked(history, ACCESS_READ, mask);
        if (kind != ACCESS_ATOMIC) met |= marked(history, ACCESS_ATOMIC, mask);
    }
    return met;
}

static inline bool mark_and_compare_shared(History *history, const Request *request, int kind) {
    const Shape *shape = request->shape;
    size_t start = request->offset + (size_t)shape->lowest;
    history->first_word = MIN(history->first_word, start / 64);
    history->end_word = MAX(history->end_word, (start + shape->span + 63) / 64);
    uint64_t twice = -(uint64_t)shape->overlaps, met = kind == ACCESS_WRITE ? twice : 0;
    MarkedWord *words = history->words;
    FOR_EACH_MASK(mask, request) {
        uint64_t *of = words[mask->word].of, bits = mask->bits;
        met |= bits & (of[ACCESS_WRITE] | (kind != ACCESS_READ ? of[ACCESS_READ] : 0) |
                       (kind != ACCESS_ATOMIC ? of[ACCESS_ATOMIC] : 0));
        if (kind == ACCESS_READ) of[READ_AGAIN] |= bits & (of[ACCESS_READ] | twice);
        of[kind] |= bits;
    }
    return met;
}

__attribute__((always_inline)) static inline bool meets_marks(History *history,
                                                              const Request *request, int kind) {
    return history->words ? mark_and_compare_shared(history, request, kind)
                          : mark_and_compare(history, request, kind);
}

static bool is_read_again(const History *history, const Request *request) {
    uint64_t again = 0;
    FOR_EACH_MASK(mask, request) {
        again |= history->words ? history->words[mask->word].of[READ_AGAIN] & mask->bits
                                : marked(history, READ_AGAIN, mask);
    }
    return again;
}

// ---- The list

// Whether each of the request's lanes took part in the listed one, at the same address.
static bool repeats(const Listed *listed, const Request *request) {
    unsigned shift = listed->access.shift;
    for (const Run *run = request_runs(request), *end = run + request_run_count(request); run < end;
         run++) {
        uint32_t begun = lane_count(listed->starts & ALL_LANES >> (WARP_SIZE - 1 - run->lane));
        if (!begun) return false;
        const Run *old = &listed->runs[begun - 1];
        size_t into = (size_t)(run->lane - old->lane) << shift;
        if (into + run->size > old->size ||
            listed->offset + (size_t)old->delta + into != request->offset + (size_t)run->delta)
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
        if (listed->access.thread == probe->warp->first_thread &&
            listed->access.shift == probe->access.shift && repeats(listed, request))
            return listed->access.kind != ACCESS_ATOMIC;
    }
    return false;
}

static const Run *keep_runs(History *history, const Probe *probe, KeptRuns *kept) {
    const Run *runs = probe->runs;
    uint64_t version = probe->request->shape->version;
    size_t size = probe->run_count * sizeof(Run);
    // A shape has room for more runs, so a few can always be read.
    if (probe->run_count <= FEW_RUNS && history->words)
        return memcpy(slabs_take(&history->slabs, FEW_RUNS * sizeof(Run)), runs,
                      FEW_RUNS * sizeof(Run));
    if (kept->history != history || kept->restarts != history->restarts || kept->source != runs ||
        kept->version != version) {
        *kept = (KeptRuns){history, history->restarts, runs,
                           memcpy(slabs_take(&history->slabs, size), runs, size), version};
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
    history->last = listed;
    history->room -= (int64_t)sizeof *listed;
}

// No two in the list race, so the shadow needs to know of their order only what it goes by in
// choosing which to remember.
static void play(Shadow *shadow, const Listed *listed, Probe probe) {
    LaunchOrder *launch = probe.warp->block->launch;
    uint32_t thread = listed->access.thread;
    BlockOrder block = {launch, thread - thread % launch->threads_per_block,
                        .barrier_time = listed->barrier_time};
    WarpOrder warp = {&block, thread, .sync_time = listed->sync_time};
    probe.warp = &warp;
    probe.access = listed->access;
    probe.offset = listed->offset;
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
    for (; first; first = first->previous) play(history->shadow, first, *probe);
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

static inline bool is_far_from_a_race(History *history, const Probe *probe) {
    const Request *request = probe->request;
    const WarpOrder *warp = probe->warp;
    if (!history->has_owners) {
        AccessKind kind = request->site->kind;
        bool meets = kind == ACCESS_READ    ? meets_marks(history, request, ACCESS_READ)
                     : kind == ACCESS_WRITE ? meets_marks(history, request, ACCESS_WRITE)
                                            : meets_marks(history, request, ACCESS_ATOMIC);
        if (!meets || is_own(history, probe)) return true;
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
        if (is_far_from_a_race(history, probe) && history->room > 0 &&
            probe->access.strength != STRONG_IN_BLOCK) {
            add_to_list(history, probe, kept);
            return;
        }
    } else if (request->region->allocation) {
        history_mark(history, request); // for the footprint
    }
    shadow_check(history_shadow(history, probe), probe, probe->runs, probe->run_count);
}

// ---- The histories of several workers

static bool share_a_byte(const Marks *a, const Marks *b) {
    uint64_t both = 0;
    for (size_t i = 0; a && b && i < WORDS_PER_PAGE; i++) both |= a->words[i] & b->words[i];
    return both;
}

bool histories_meet(const History *a, const History *b) {
    for (size_t p = MAX(a->first_page, b->first_page); p < MIN(a->end_page, b->end_page); p++) {
        for (int kind = 0; kind < READ_AGAIN; kind++) {
            for (int other = 0; other < READ_AGAIN; other++) {
                if ((kind != other || kind == ACCESS_WRITE) &&
                    share_a_byte(a->pages[p].of[kind], b->pages[p].of[other]))
                    return true;
            }
        }
    }
    return false;
}

bool history_mixes_atomics(const History *history) {
    for (size_t p = history->first_page; p < history->end_page; p++) {
        Marks *const *of = history->pages[p].of;
        if (share_a_byte(of[ACCESS_ATOMIC], of[ACCESS_READ]) ||
            share_a_byte(of[ACCESS_ATOMIC], of[ACCESS_WRITE]))
            return true;
    }
    return false;
}

// A page that only the other has is not copied: its slabs are taken over with it.
void history_merge(History *history, History *other) {
    for (size_t p = other->first_page; p < other->end_page; p++) {
        for (int kind = 0; kind < READ_AGAIN; kind++) {
            Marks *to = history->pages[p].of[kind], *from = other->pages[p].of[kind];
            if (!to) history->pages[p].of[kind] = from;
            if (!to || !from) continue;
            for (size_t i = 0; i < COUNT_OF(to->words); i++) to->words[i] |= from->words[i];
            for (size_t i = 0; i < COUNT_OF(to->sites); i++)
                to->sites[i] = MAX(to->sites[i], from->sites[i]);
        }
    }
    history->first_page = MIN(history->first_page, other->first_page);
    history->end_page = MAX(history->end_page, other->end_page);
    LIST_EACH(slab, other->slabs.slabs) LIST_PUSH(history->slabs.slabs, *slab);
    other->slabs.slabs.count = 0;
}
