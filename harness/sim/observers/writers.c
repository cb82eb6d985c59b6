// Each page that is written gets a mark for every word, or once anything narrower is stored there,
// for every byte. A mark is a thread, and a number for all that its request's lanes have in common.
#include "sim/observers/writers.h"

#include <stdlib.h>

#include "sim/observers/describe.h"

enum { PAGE_BYTES = 4096, BUCKETS = 1 << 14, WORD_SHIFT = 2 };

typedef struct {
    uint32_t origin; // from 1; 0 for none
    uint32_t thread;
} Mark;

typedef struct {
    const Kernel *kernel;
    const Site *site;
    uint64_t block_number;
    uint32_t grid[3], block[3];
} Origin;

typedef struct MarkedPage {
    uint64_t number;
    unsigned shift; // a mark stands for 1 << shift bytes
    Mark *marks;
    struct MarkedPage *next_in_bucket;
} MarkedPage;

static MarkedPage **buckets; // NULL while nothing is tracked
static LIST(Origin) origins;

void writers_track(bool on) {
    for (size_t i = 0; buckets && i < BUCKETS; i++) {
        for (MarkedPage *page; (page = buckets[i]); free(page)) {
            buckets[i] = page->next_in_bucket;
            free(page->marks);
        }
    }
    free(buckets);
    buckets = on ? alloc_zeroed(BUCKETS, sizeof(MarkedPage *)) : NULL;
    origins.count = 0;
}

static MarkedPage **find_page(uint64_t address) {
    uint64_t number = address / PAGE_BYTES;
    MarkedPage **link = &buckets[(number + number / BUCKETS * 61) % BUCKETS];
    while (*link && (*link)->number != number) link = &(*link)->next_in_bucket;
    return link;
}

// The bytes lie within the page.
static void set_marks(MarkedPage *page, size_t offset, size_t size, Mark mark) {
    if (page->shift && (offset | size) % (1 << WORD_SHIFT)) {
        page->marks = alloc_resize(page->marks, PAGE_BYTES, sizeof(Mark));
        for (size_t i = PAGE_BYTES; i-- > 0;) page->marks[i] = page->marks[i >> WORD_SHIFT];
        page->shift = 0;
    }
    for (size_t i = offset >> page->shift; i < (offset + size) >> page->shift; i++)
        page->marks[i] = mark;
}

void writers_forget(uint64_t address, size_t size) {
    for (uint64_t end = address + size, part; buckets && address < end; address += part) {
        MarkedPage *page = *find_page(address);
        part = MIN(end - address, PAGE_BYTES - address % PAGE_BYTES);
        if (page) set_marks(page, address % PAGE_BYTES, part, (Mark){0});
    }
}

bool writer_of(uint64_t address, Writer *writer) {
    const MarkedPage *page = buckets ? *find_page(address) : NULL;
    Mark mark = page ? page->marks[address % PAGE_BYTES >> page->shift] : (Mark){0};
    if (!mark.origin) return false;
    const Origin *origin = &origins.items[mark.origin - 1];
    *writer = (Writer){.kernel = origin->kernel->name,
                       .at = origin->site->at,
                       .is_atomic = origin->site->kind == ACCESS_ATOMIC};
    split_index(mark.thread, origin->block, writer->thread);
    split_index(origin->block_number, origin->grid, writer->block);
    Text who = {0};
    describe_thread_in(&who, mark.thread, origin->block, origin->block_number, origin->grid);
    memcpy(writer->who, who.chars, MIN(who.length, sizeof writer->who - 1));
    text_free(&who);
    return true;
}

static bool is_marked(const MarkedPage *page, uint64_t address) {
    return page->marks[address % PAGE_BYTES >> page->shift].origin;
}

uint64_t last_written_element(uint64_t start, uint64_t end, size_t size) {
    for (uint64_t at = end; buckets && at >= start + size;) {
        const MarkedPage *page = *find_page(at - 1);
        uint64_t page_start = MAX(start, (at - 1) - (at - 1) % PAGE_BYTES);
        for (; page && at >= page_start + size; at -= size)
            if (is_marked(page, at - size) && is_marked(page, at - 1)) return at - size;
        at = page_start;
    }
    return end;
}

// The state is each site's latest origin.
static void *begin(Worker *worker) {
    return buckets ? alloc_zeroed(worker->code->sites.count, sizeof(uint32_t)) : NULL;
}

static uint32_t origin_of(uint32_t *latest, const Request *request) {
    const Launch *launch = request->warp->worker->launch;
    uint64_t number = request->warp->block->number;
    if (*latest && origins.items[*latest - 1].block_number == number) return *latest;
    LIST_PUSH(origins, (Origin){launch->kernel, request->site, .block_number = number});
    memcpy(LIST_LAST(origins).grid, launch->grid, sizeof launch->grid);
    memcpy(LIST_LAST(origins).block, launch->block, sizeof launch->block);
    return *latest = (uint32_t)origins.count;
}

static void on_transfer(void *state, const Request *request) {
    const Site *site = request->site;
    if (site->kind == ACCESS_READ || !request->region->allocation) return;
    uint32_t origin = origin_of((uint32_t *)state + site->number, request);
    MarkedPage *page = NULL;
    FOR_ACTIVE_LANES(lane, request->shape->lanes & ~request->refused) {
        uint64_t address = lane_address(request, lane);
        if (!page || page->number != address / PAGE_BYTES) {
            MarkedPage **link = find_page(address);
            if (!*link) {
                *link = alloc_zeroed(1, sizeof **link);
                **link =
                    (MarkedPage){address / PAGE_BYTES, WORD_SHIFT,
                                 .marks = alloc_zeroed(PAGE_BYTES >> WORD_SHIFT, sizeof(Mark))};
            }
            page = *link;
        }
        set_marks(page, address % PAGE_BYTES, site->width,
                  (Mark){origin, request->warp->index * WARP_SIZE + (uint32_t)lane});
    }
}

const Observer writer_observer = {begin, .release = free, .on_transfer = on_transfer};
