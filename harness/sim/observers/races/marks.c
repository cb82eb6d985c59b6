// The first stage of a history: a bit for each byte that is read, written or atomically updated.
#include <string.h>

#include "sim/observers/races/history.h"

static Marks *take_marks(History *history) {
    Marks *marks = history->spare;
    if (marks) history->spare = marks->next;
    return marks ? marks : slabs_take(&history->slabs, sizeof(Marks));
}

static Marks *own_copy(History *history, const Marks *common) {
    Marks *copy = memcpy(take_marks(history), common, sizeof(Marks));
    copy->is_common = false;
    return copy;
}

// Most kernels fill page after page, so they can use one page's marks over and over.
// This is tried when a page's last word is filled. Returns the marks that the page is to have.
__attribute__((noinline)) static Marks *share_if_full(History *history, Marks *marks) {
    uint64_t all = UINT64_MAX;
    for (size_t word = 0; word < WORDS_PER_PAGE; word++) all &= marks->words[word];
    if (~all ||
        memcmp(marks->sites, marks->sites + 1, sizeof marks->sites - sizeof *marks->sites) != 0)
        return marks;
    Marks *common = history->common;
    while (common && common->sites[0] != marks->sites[0]) common = common->next;
    Marks **list = common ? &history->spare : &history->common;
    marks->is_common = !common;
    marks->next = *list;
    *list = marks;
    return common ? common : marks;
}

static Marks *add_marks(History *history, size_t page, int kind) {
    MarkedBytes *marked = &history->pages[page];
    if (!marked->of[ACCESS_READ] && !marked->of[ACCESS_WRITE] && !marked->of[ACCESS_ATOMIC])
        history->room += ROOM_FOR_EACH_PAGE;
    history->first_page = MIN(history->first_page, page);
    history->end_page = MAX(history->end_page, page + 1);
    return marked->of[kind] = memset(take_marks(history), 0, sizeof(Marks));
}

static inline uint64_t marked(const History *history, int kind, const ByteMask *mask) {
    const Marks *marks = history->pages[mask->word / WORDS_PER_PAGE].of[kind];
    return marks ? marks->words[mask->word % WORDS_PER_PAGE] & mask->bits : 0;
}

// Returns those of the bytes that had this mark already.
__attribute__((always_inline)) static inline uint64_t mark(History *history, int kind,
                                                           ByteMask mask, uint32_t site) {
    size_t page = mask.word / WORDS_PER_PAGE, word = mask.word % WORDS_PER_PAGE;
    Marks **place = &history->pages[page].of[kind], *marks = *place;
    if (!marks) marks = add_marks(history, page, kind);
    uint64_t before = marks->words[word];
    if (!~before) {
        if (marks->sites[word / WORDS_PER_LINE] >= ~site) return mask.bits;
        if (marks->is_common) marks = *place = own_copy(history, marks);
    }
    marks->words[word] = before | mask.bits;
    marks->sites[word / WORDS_PER_LINE] = MAX(marks->sites[word / WORDS_PER_LINE], ~site);
    if (word == WORDS_PER_PAGE - 1 && !~(before | mask.bits))
        *place = share_if_full(history, marks);
    return before & mask.bits;
}

// Unless it is inlined early, gcc drops a function that only prefetches.
__attribute__((always_inline)) static inline void
fetch_marks_ahead(const History *history, const Request *request, int kind) {
    const Marks *marks =
        request->ahead ? history->pages[request->ahead / MARKED_PAGE].of[kind] : NULL;
    if (!marks) return;
    size_t word = request->ahead % MARKED_PAGE / 64;
    __builtin_prefetch(&marks->words[word], 1);
    __builtin_prefetch(&marks->sites[word / WORDS_PER_LINE], 1);
}

void history_mark(History *history, const Request *request) {
    int kind = request->site->kind;
    fetch_marks_ahead(history, request, kind);
    uint32_t site = request->site->number;
    FOR_EACH_MASK(mask, request) mark(history, kind, *mask, site);
}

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

bool marks_meet(History *history, const Request *request) {
    AccessKind kind = request->site->kind;
    return kind == ACCESS_READ    ? meets_marks(history, request, ACCESS_READ)
           : kind == ACCESS_WRITE ? meets_marks(history, request, ACCESS_WRITE)
                                  : meets_marks(history, request, ACCESS_ATOMIC);
}

bool is_read_again(const History *history, const Request *request) {
    uint64_t again = 0;
    FOR_EACH_MASK(mask, request) {
        again |= history->words ? history->words[mask->word].of[READ_AGAIN] & mask->bits
                                : marked(history, READ_AGAIN, mask);
    }
    return again;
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
            if (to->is_common) to = history->pages[p].of[kind] = own_copy(history, to);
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
