// The global memory that a launch has touched. Streams are checked against it afterwards.
#include <stdlib.h>

#include "sim/observers/observers.h"
#include "sim/observers/races/races.h"

enum { BUCKET_BITS = 12, NO_SITE = INT32_MAX };

typedef struct Touched {
    Allocation *allocation;
    History *history;    // NULL if it is only read whole,
    uint32_t whole_site; // by this site and perhaps by later ones
    struct Touched *next_in_bucket;
} Touched;

struct Footprint {
    const KernelCode *code;
    LIST(Touched *) touched;
    Touched *buckets[1 << BUCKET_BITS];
};

static Footprint *of_last_launch;

void footprint_free(Footprint *footprint) {
    if (!footprint) return;
    LIST_EACH(touched, footprint->touched) {
        if ((*touched)->history) history_free((*touched)->history);
        free(*touched);
    }
    free(footprint->touched.items);
    free(footprint);
}

static int by_address(const void *a, const void *b) {
    uint64_t first = (*(Touched *const *)a)->allocation->address,
             second = (*(Touched *const *)b)->allocation->address;
    return (first > second) - (first < second);
}

void footprint_keep(Footprint *footprint) {
    footprint_free(of_last_launch);
    of_last_launch = footprint;
    if (footprint && footprint->touched.count)
        qsort(footprint->touched.items, footprint->touched.count, sizeof(Touched *), by_address);
}

Footprint *footprint_create(const KernelCode *code) {
    footprint_keep(NULL);
    Footprint *footprint = alloc_zeroed(1, sizeof *footprint);
    footprint->code = code;
    return footprint;
}

static Touched *find_or_add(Footprint *footprint, Allocation *allocation) {
    Touched **link =
        &footprint->buckets[allocation->address * 0x9E3779B97F4A7C15U >> (64 - BUCKET_BITS)];
    while (*link && (*link)->allocation != allocation) link = &(*link)->next_in_bucket;
    if (!*link) {
        *link = alloc_zeroed(1, sizeof **link);
        **link = (Touched){allocation, .whole_site = NO_SITE};
        LIST_PUSH(footprint->touched, *link);
    }
    return *link;
}

History *footprint_history(Footprint *footprint, Allocation *allocation) {
    Touched *touched = find_or_add(footprint, allocation);
    if (!touched->history) touched->history = history_create(allocation->size, OF_ALLOCATION);
    return touched->history;
}

void footprint_read_whole(Footprint *footprint, Allocation *allocation, uint32_t site) {
    Touched *touched = find_or_add(footprint, allocation);
    touched->whole_site = MIN(touched->whole_site, site);
}

static bool is_changed(const History *history) {
    for (size_t p = history ? history->first_page : 0; history && p < history->end_page; p++) {
        if (history->pages[p].of[ACCESS_WRITE] || history->pages[p].of[ACCESS_ATOMIC]) return true;
    }
    return false;
}

bool footprints_are_apart(Footprint *footprint, const Footprint *other) {
    LIST_EACH(each, other->touched) {
        const Touched *theirs = *each, *ours = find_or_add(footprint, theirs->allocation);
        // A texture may show any of its memory.
        if (MIN(ours->whole_site, theirs->whole_site) != NO_SITE &&
            (is_changed(ours->history) || is_changed(theirs->history)))
            return false;
        if (!theirs->history) continue;
        if (history_mixes_atomics(theirs->history) ||
            (ours->history && histories_meet(ours->history, theirs->history)))
            return false;
    }
    return true;
}

void footprint_merge(Footprint *footprint, Footprint *other) {
    LIST_EACH(each, other->touched) {
        footprint_read_whole(footprint, (*each)->allocation, (*each)->whole_site);
        if ((*each)->history)
            history_merge(footprint_history(footprint, (*each)->allocation), (*each)->history);
    }
}

// Joins neighbouring bytes into runs.
typedef struct {
    Touch run;
    void (*visit)(Touch, void *);
    void *context;
} Joiner;

static void extend_run(Joiner *joiner, size_t offset, size_t size, AccessKind kind, uint32_t site) {
    static const int touches[] = {
        [ACCESS_READ] = TOUCH_READ, [ACCESS_WRITE] = TOUCH_WRITE, [ACCESS_ATOMIC] = TOUCH_ATOMIC};
    Touch *run = &joiner->run;
    if (run->size && run->offset + run->size == offset && (int)run->how == touches[kind]) {
        run->size += size;
        return;
    }
    if (run->size) joiner->visit(*run, joiner->context);
    *run = (Touch){run->allocation, offset, size, touches[kind],
                   of_last_launch->code->sites.items[site]->at};
}

static void visit_word(Joiner *joiner, Marks *const *marks, size_t word, size_t offset) {
    uint64_t bits[READ_AGAIN];
    for (int kind = 0; kind < READ_AGAIN; kind++)
        bits[kind] = marks[kind] ? marks[kind]->words[word] : 0;
    bits[ACCESS_ATOMIC] &= ~bits[ACCESS_WRITE];
    bits[ACCESS_READ] &= ~(bits[ACCESS_WRITE] | bits[ACCESS_ATOMIC]);
    for (uint64_t rest = bits[ACCESS_READ] | bits[ACCESS_WRITE] | bits[ACCESS_ATOMIC]; rest;) {
        int first = __builtin_ctzll(rest), kind = 0;
        while (kind < ACCESS_ATOMIC && !(bits[kind] >> first & 1)) kind++;
        if (!marks[kind]) return;
        uint64_t run = bits[kind] & rest & ~((bits[kind] & rest) + (UINT64_C(1) << first));
        extend_run(joiner, offset + (size_t)first, (size_t)__builtin_popcountll(run),
                   (AccessKind)kind, ~marks[kind]->sites[word / WORDS_PER_LINE]);
        rest &= ~run;
    }
}

static bool is_full(const Marks *marks) {
    uint64_t all = UINT64_MAX;
    for (size_t word = 0; word < WORDS_PER_PAGE; word++) all &= marks->words[word];
    return !~all;
}

static void visit_history(const Touched *touched, void (*visit)(Touch, void *), void *context) {
    const History *history = touched->history;
    Joiner joiner = {{.allocation = touched->allocation}, visit, context};
    for (size_t p = history->first_page; p < history->end_page; p++) {
        Marks *const *marks = history->pages[p].of;
        if (!marks[ACCESS_READ] && !marks[ACCESS_WRITE] && !marks[ACCESS_ATOMIC]) continue;
        AccessKind strongest = marks[ACCESS_WRITE]    ? ACCESS_WRITE
                               : marks[ACCESS_ATOMIC] ? ACCESS_ATOMIC
                                                      : ACCESS_READ;
        if (is_full(marks[strongest])) {
            extend_run(&joiner, p * MARKED_PAGE, MARKED_PAGE, strongest,
                       ~marks[strongest]->sites[0]);
            continue;
        }
        for (size_t word = 0; word < WORDS_PER_PAGE; word++)
            visit_word(&joiner, marks, word, (p * WORDS_PER_PAGE + word) * 64);
    }
    if (joiner.run.size) visit(joiner.run, context);
}

void launch_footprint(void (*visit)(Touch touch, void *context), void *context) {
    if (!of_last_launch) return;
    LIST_EACH(each, of_last_launch->touched) {
        Allocation *allocation = (*each)->allocation;
        if ((*each)->history && !allocation->freed) visit_history(*each, visit, context);
        if ((*each)->whole_site != NO_SITE)
            visit((Touch){allocation, 0, allocation->size, TOUCH_READ,
                          of_last_launch->code->sites.items[(*each)->whole_site]->at},
                  context);
    }
}
