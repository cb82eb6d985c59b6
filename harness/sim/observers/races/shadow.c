// A cell keeps the last plain write and two of the accesses since. Two are enough if they are the
// two that lie furthest apart (in different blocks, else different warps): any later write that
// barriers order after both is ordered after all the rest.
#include "sim/observers/races/shadow.h"

#include <stdlib.h>
#include <string.h>

typedef struct Cell {
    Access write, others[2];
    struct Cell *parts; // if set, the accesses are theirs
} Cell;

enum { LEVELS = 4, PAGE_SHIFT = 12, LINES_PER_PAGE = 32 };
static const uint32_t cell_shift[LEVELS] = {7, 5, 2, 0};

struct Shadow {
    Cell **pages; // the lines of each 4 KiB; NULL until it is touched
    size_t page_count, lines_per_page;
    Slabs *slabs;
};

// A run on its way down the levels.
typedef struct {
    Shadow *shadow;
    const Probe *probe;
    const Run *run;
    Access access; // of the thread at `start`
    size_t start, end;
} Visit;

Shadow *shadow_create(size_t bytes, Slabs *slabs) {
    Shadow *shadow = alloc_zeroed(1, sizeof *shadow);
    shadow->page_count = (bytes >> PAGE_SHIFT) + 1;
    shadow->lines_per_page = MIN((bytes >> cell_shift[0]) + 1, LINES_PER_PAGE);
    shadow->pages = alloc_zeroed(shadow->page_count, sizeof(Cell *));
    shadow->slabs = slabs;
    return shadow;
}

void shadow_free(Shadow *shadow) {
    free(shadow->pages);
    free(shadow);
}

void shadow_restart(Shadow *shadow) {
    memset(shadow->pages, 0, shadow->page_count * sizeof(Cell *));
}

static Cell *new_cells(Shadow *shadow, size_t count) {
    return slabs_take(shadow->slabs, count * sizeof(Cell));
}

// Accesses are written and read field by field: a CPU stalls on a wide load of narrow stores.
static inline void place(Access *to, const Access *from, size_t bytes_further_on) {
    to->time = from->time;
    to->thread = from->thread + (uint32_t)(bytes_further_on >> from->shift);
    to->manner = from->manner;
}

static inline bool is_untouched(const Cell *cell) {
    return !(cell->write.time | cell->others[0].time | cell->others[1].time);
}

static inline void clear(Cell *cell) {
    cell->write.time = cell->others[0].time = cell->others[1].time = 0;
    cell->parts = NULL;
}

static inline bool replaces_all(const Access *access) {
    return access->kind == ACCESS_WRITE && access->strength <= VOLATILE;
}

static void split(Shadow *shadow, Cell *cell, int level) {
    size_t count = (size_t)1 << (cell_shift[level] - cell_shift[level + 1]);
    Cell *parts = new_cells(shadow, count);
    for (size_t i = 0; i < count; i++) {
        size_t offset = i << cell_shift[level + 1];
        clear(&parts[i]);
        if (is_untouched(cell)) continue;
        place(&parts[i].write, &cell->write, offset);
        place(&parts[i].others[0], &cell->others[0], offset);
        place(&parts[i].others[1], &cell->others[1], offset);
    }
    cell->parts = parts;
}

static inline bool conflicts(const Access *old, const Access *now, const WarpOrder *warp) {
    if (!old->time || (old->kind == ACCESS_READ && now->kind == ACCESS_READ)) return false;
    if (!old->strength || !now->strength) return true;
    if (old->strength == STRONG_IN_BLOCK || now->strength == STRONG_IN_BLOCK)
        return !in_block(warp->block, old->thread);
    return old->strength == VOLATILE && now->strength == VOLATILE;
}

static inline bool has_one_thread(const Access *access, int level) {
    return access->shift >= cell_shift[level];
}

// Whether, for every byte of the cell, the old access is plainly ordered before the new one.
static inline bool plainly_ordered(const Access *old, const Access *now, int level,
                                   const WarpOrder *warp) {
    bool same_threads =
        old->thread == now->thread &&
        (old->shift == now->shift || (has_one_thread(old, level) && has_one_thread(now, level)));
    return same_threads || ordered_before_warp(warp, old->thread, old->time);
}

static inline bool in_one_block(uint32_t a, uint32_t b, uint32_t size) {
    return a - b + size < 2 * size && a / size == b / size;
}

// Whether `c` lies further from `a` than `b` does.
static inline bool lies_further(uint32_t a, uint32_t b, uint32_t c, const BlockOrder *block_of_c) {
    if (a / WARP_SIZE == b / WARP_SIZE) return a / WARP_SIZE != c / WARP_SIZE;
    return !in_block(block_of_c, a) && in_one_block(a, b, block_of_c->launch->threads_per_block);
}

static inline bool same_sort(const Access *a, const Access *b) {
    return !((a->manner ^ b->manner) & (Access){.kind = 3, .strength = 3}.manner);
}

// Keeps a read or an atomic. It takes the place of one of its sort that is ordered before it, since
// whatever races with that races with it too. Else the two that differ most stay.
static inline void remember(Cell *cell, const Access *now, int level, const WarpOrder *warp) {
    Access *others = cell->others;
    for (int i = 0; i < 2; i++) {
        if (others[i].time && same_sort(&others[i], now) &&
            plainly_ordered(&others[i], now, level, warp))
            others[i].time = 0;
    }
    if (!others[0].time || !others[1].time)
        place(&others[others[0].time != 0], now, 0);
    else if (same_sort(&others[0], &others[1]) &&
             (!same_sort(&others[0], now) ||
              lies_further(others[0].thread, others[1].thread, now->thread, warp->block)))
        place(&others[1], now, 0);
}

// What the element at `offset` holds as this run stores to it.
static const uint8_t *value_before(const Visit *visit, size_t offset) {
    const Probe *probe = visit->probe;
    for (const Run *run = visit->run; run-- != probe->runs;) {
        size_t within = offset - probe->offset - (size_t)run->delta;
        if (within < run->size)
            return probe->request->data + ((size_t)run->lane << probe->access.shift) + within;
    }
    return probe->request->region->bytes + offset;
}

// Returns true if the two are unordered stores of the same value, which is no race.
static bool examine(const Visit *visit, Access old, Access now, size_t offset, int level) {
    const Probe *probe = visit->probe;
    int lane = (int)(now.thread - probe->warp->first_thread);
    if (ordered_before_lane(probe->warp, lane, old.thread, old.time)) return false;
    if (old.kind == ACCESS_WRITE && now.kind == ACCESS_WRITE) {
        // Whole elements are compared: two different floats often share a half.
        size_t width = (size_t)1 << now.shift, element = offset - (offset - visit->start) % width;
        if (old.shift != now.shift) width = (size_t)1 << cell_shift[level];
        size_t from = old.shift == now.shift ? element : offset;
        if (memcmp(value_before(visit, from),
                   probe->request->data + ((size_t)lane << now.shift) + (from - element),
                   width) == 0)
            return true;
    }
    probe->on_race(&(Race){old, now, offset}, probe->request);
    return false;
}

// As `settle`, below. A cell that spans several threads can only be cleared as a whole; to name a
// race it must first be split. A plain write then replaces all, but for a store of the same value.
static bool settle_touched(const Visit *visit, Cell *cell, size_t offset, int level) {
    const WarpOrder *warp = visit->probe->warp;
    const Access *olds[] = {&cell->write, &cell->others[0], &cell->others[1]}, *same_store = NULL;
    Access now;
    place(&now, &visit->access, offset - visit->start);
    unsigned suspects = 0;
    for (int i = 0; i < 3; i++) {
        if (!conflicts(olds[i], &now, warp) || plainly_ordered(olds[i], &now, level, warp))
            continue;
        if (!has_one_thread(olds[i], level) || !has_one_thread(&now, level)) return false;
        suspects |= 1U << i;
    }
    for (int i = 0; suspects >> i; i++) {
        if (suspects >> i & 1 && examine(visit, *olds[i], now, offset, level)) same_store = olds[i];
    }
    if (!replaces_all(&now)) {
        remember(cell, &now, level, warp);
        return true;
    }
    place(&cell->others[0], same_store ? same_store : &(Access){0}, 0);
    cell->others[1].time = 0;
    place(&cell->write, &now, 0);
    return true;
}

// Checks and records an access to the whole of a cell. Returns false if that takes a closer look.
static inline bool settle(const Visit *visit, Cell *cell, size_t offset, int level) {
    if (!is_untouched(cell)) return settle_touched(visit, cell, offset, level);
    place(replaces_all(&visit->access) ? &cell->write : &cell->others[0], &visit->access,
          offset - visit->start);
    return true;
}

// One function for each level, so that sizes are constants in the simulator's hottest loop.
#define VISIT_LEVEL(name, level, visit_part)                                                       \
    static inline void name(const Visit *visit, Cell *cell, size_t offset) {                       \
        size_t end = offset + ((size_t)1 << cell_shift[level]), shift = cell_shift[(level) + 1];   \
        if (!cell->parts) {                                                                        \
            bool covered = visit->start <= offset && end <= visit->end;                            \
            if (covered && settle(visit, cell, offset, level)) return;                             \
            split(visit->shadow, cell, level);                                                     \
        }                                                                                          \
        size_t last = (MIN(end, visit->end) - 1 - offset) >> shift;                                \
        for (size_t i = (MAX(offset, visit->start) - offset) >> shift; i <= last; i++)             \
            visit_part(visit, &cell->parts[i], offset + (i << shift));                             \
    }

static void visit_byte(const Visit *visit, Cell *cell, size_t offset) {
    settle(visit, cell, offset, 3);
}
VISIT_LEVEL(visit_word, 2, visit_byte)
VISIT_LEVEL(visit_sector, 1, visit_word)
VISIT_LEVEL(visit_line, 0, visit_sector)

static inline Cell *cell_of_line(Shadow *shadow, size_t line) {
    Cell **page = &shadow->pages[line / LINES_PER_PAGE];
    size_t count = shadow->lines_per_page;
    if (!*page) *page = memset(new_cells(shadow, count), 0, count * sizeof(Cell));
    return *page + line % LINES_PER_PAGE;
}

// The cell of exactly this word or byte, if its line has been split so far and no further.
static inline Cell *cell_of_element(Cell *cell, size_t offset, bool is_byte) {
    if (!cell->parts || !(cell = &cell->parts[offset / 32 % 4])->parts) return NULL;
    cell = &cell->parts[offset / 4 % 8];
    if (!is_byte) return cell->parts ? NULL : cell;
    return cell->parts ? &cell->parts[offset % 4] : NULL;
}

// Of a word's cell, a thread that accessed only the first byte does not own it.
static inline bool is_same_thread(const Access *old, const Access *now) {
    return (old->thread == now->thread) & (old->shift >= now->shift);
}

static inline bool are_of_two_other_blocks(const Access *a, const Access *b,
                                           const BlockOrder *block) {
    return a->time && !in_block(block, a->thread) && !in_block(block, b->thread) &&
           !in_one_block(a->thread, b->thread, block->launch->threads_per_block);
}

// NOLINTBEGIN(clang-diagnostic-bitwise-instead-of-logical): a branch here cannot be predicted
// Whether `remember` would leave the cell as it is, which is how most bins of a histogram find it.
static inline bool has_enough_like(const Cell *cell, const Access *now, const WarpOrder *warp) {
    const Access *a = &cell->others[0], *b = &cell->others[1];
    uint32_t since = MAX(warp->block->barrier_time, warp->sync_time);
    bool are_apart = (a->thread ^ b->thread) >= WARP_SIZE,
         is_near = (a->thread ^ now->thread) < WARP_SIZE;
    bool is_this_blocks = (a->time >= since) & (b->time >= since) & (a->thread != now->thread) &
                          (b->thread != now->thread) & (are_apart | is_near) &
                          in_block(warp->block, a->thread);
    return (cell->write.time == 0) & same_sort(a, now) & same_sort(b, now) &
           (is_this_blocks || are_of_two_other_blocks(a, b, warp->block));
}

// A short cut for `settle`, where the cell holds only this thread's accesses, or ones that cannot
// race with this at all. Scattered requests do little else, so it is nearly free of branches.
static inline bool settle_quickly(Cell *cell, const Access *now, bool can_meet_its_sort,
                                  const WarpOrder *warp) {
    Access *first = &cell->others[0], *second = &cell->others[1];
    if (can_meet_its_sort && second->time && has_enough_like(cell, now, warp)) return true;
    bool first_is_own = is_same_thread(first, now), first_is_alike = same_sort(first, now);
    bool is_harmless = (!cell->write.time | is_same_thread(&cell->write, now)) &
                       (!first->time | first_is_own | (can_meet_its_sort & first_is_alike)) &
                       (!second->time | is_same_thread(second, now) |
                        (can_meet_its_sort & same_sort(second, now)));
    if (!is_harmless) return false;
    if (replaces_all(now)) {
        first->time = second->time = 0;
        place(&cell->write, now, 0);
    } else if ((second->time == 0) & ((first->time == 0) | (first_is_own & first_is_alike))) {
        place(first, now, 0);
    } else {
        remember(cell, now, now->shift ? 2 : 3, warp);
    }
    return true;
}

// NOLINTEND(clang-diagnostic-bitwise-instead-of-logical)

__attribute__((noinline)) static void check_run(Shadow *shadow, const Probe *probe, const Run *run,
                                                uint32_t thread) {
    size_t start = probe->offset + (size_t)run->delta;
    Visit visit = {shadow, probe,
                   run,    {probe->access.time, thread, .manner = probe->access.manner},
                   start,  start + run->size};
    for (size_t line = start >> cell_shift[0]; line << cell_shift[0] < visit.end; line++)
        visit_line(&visit, cell_of_line(shadow, line), line << cell_shift[0]);
}

void shadow_check(Shadow *shadow, const Probe *probe, const Run *runs, uint32_t count) {
    const WarpOrder *warp = probe->warp;
    Access access = probe->access;
    size_t offset = probe->offset, width = (size_t)1 << access.shift;
    uint32_t first_thread = warp->first_thread;
    bool fits_a_cell = (width == 1 || width == 4) && offset % width == 0,
         can_meet_its_sort = access.kind == ACCESS_READ || access.strength == STRONG;
    // All the cells are sought first, so that the CPU fetches them side by side.
    Cell *cells[WARP_SIZE];
    for (uint32_t i = 0; i < count; i++) {
        size_t start = offset + (size_t)runs[i].delta;
        cells[i] =
            fits_a_cell && runs[i].size == width
                ? cell_of_element(cell_of_line(shadow, start >> cell_shift[0]), start, width == 1)
                : NULL;
        __builtin_prefetch(cells[i], 1);
    }
    for (uint32_t i = 0; i < count; i++) {
        access.thread = first_thread + runs[i].lane;
        if (!cells[i] || cells[i]->parts ||
            !settle_quickly(cells[i], &access, can_meet_its_sort, warp))
            check_run(shadow, probe, &runs[i], access.thread);
    }
}
