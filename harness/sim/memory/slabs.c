// Each slab is twice the size of the last, up to one huge page. Faulting a large one in, 4 KiB at a
// time, would cost as much as filling it.
#include "sim/memory/slabs.h"

#include <pthread.h>
#include <stdlib.h>

#include "os/mapping.h"

enum { HUGE_PAGE = 2 << 20, MOST_SPARE = 64 };

// Huge slabs that are kept for the next launch, since the system would clear each one again.
static Slab spare[MOST_SPARE];
static size_t spare_count;
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;

static bool take_spare(Slab *slab) {
    pthread_mutex_lock(&spare_lock);
    bool has = spare_count > 0;
    if (has) *slab = spare[--spare_count];
    pthread_mutex_unlock(&spare_lock);
    return has;
}

static bool keep_spare(Slab slab) {
    pthread_mutex_lock(&spare_lock);
    bool has_room = spare_count < MOST_SPARE;
    if (has_room) spare[spare_count++] = slab;
    pthread_mutex_unlock(&spare_lock);
    return has_room;
}

static Slab slab_create(size_t size) {
    bool is_huge = size >= HUGE_PAGE / 8;
    Slab slab;
    if (is_huge && take_spare(&slab)) return slab;
    char *store = alloc_resize(NULL, is_huge ? 2 * (size_t)HUGE_PAGE : size, 1);
    if (!is_huge) return (Slab){store, store, size};
    char *start = store + -(uintptr_t)store % HUGE_PAGE;
    os_prefer_huge_pages(start, HUGE_PAGE);
    return (Slab){store, start, HUGE_PAGE};
}

void slabs_advance(Slabs *slabs, size_t size) {
    do {
        size_t last = slabs->slabs.count ? LIST_LAST(slabs->slabs).size : 0;
        if (slabs->in_use == slabs->slabs.count)
            LIST_PUSH(slabs->slabs, slab_create(MAX(size, 2 * last)));
        slabs->next = slabs->slabs.items[slabs->in_use].start;
        slabs->left = slabs->slabs.items[slabs->in_use++].size;
    } while (size > slabs->left);
}

void slabs_free(Slabs *slabs) {
    LIST_EACH(slab, slabs->slabs)
        if (slab->size != HUGE_PAGE || !keep_spare(*slab)) free(slab->store);
    free(slabs->slabs.items);
}
