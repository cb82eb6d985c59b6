// Two names for dynamic shared memory are a mistake once one reads back what the other overwrote.
#include <stdlib.h>

#include "sim/observers/describe.h"

enum { WORD_BYTES = 4 };

typedef struct {
    uint8_t last, overwritten; // bits of extern arrays
    const Site *writer;
} WordOwner;

typedef struct {
    WordOwner *owners; // block after block
    size_t words, blocks;
} Aliases;

static void *begin(Worker *worker) {
    if (worker->code->extern_count < 2) return NULL;
    Aliases *aliases = alloc_zeroed(1, sizeof *aliases);
    aliases->words = worker->shared_bytes / WORD_BYTES + 1;
    return aliases;
}

static void on_block_start(void *state, Block *block) {
    Aliases *aliases = state;
    size_t size = aliases->words * sizeof(WordOwner);
    if (block->slot == aliases->blocks)
        aliases->owners = alloc_resize(aliases->owners, ++aliases->blocks, size);
    memset(aliases->owners + block->slot * aliases->words, 0, size);
}

static void report_alias(const Request *request, int lane, size_t offset, const Site *writer) {
    Finding *finding = access_finding(FINDING_SHARED_ALIAS, request, lane,
                                      byte_in_region(request->region, lane, offset));
    if (!finding) return;
    text_add(&finding->message,
             ", but line %d has overwritten it through another extern __shared__ array",
             writer->at.line);
    text_add(&finding->cause, "All extern __shared__ arrays start at the same address. Declare "
                              "one, and point into it: float *b = a + n.");
    finding_point_at(finding, writer->at, "overwrites it");
}

static void on_transfer(void *state, const Request *request) {
    const Aliases *aliases = state;
    const Site *site = request->site;
    uint8_t name = request->region->array ? request->region->array->extern_bit : 0;
    if (!name || site->kind == ACCESS_ATOMIC) return;
    WordOwner *owners = aliases->owners + request->warp->block->slot * aliases->words;
    for (const Run *run = request_runs(request), *end = run + request_run_count(request); run < end;
         run++) {
        size_t start = request->offset + (size_t)run->delta;
        for (size_t at = start; at < start + run->size; at += WORD_BYTES) {
            WordOwner *owner = &owners[at / WORD_BYTES];
            if (site->kind == ACCESS_WRITE)
                *owner = (WordOwner){name, (owner->overwritten | owner->last) & ~name, site};
            else if (owner->overwritten & name)
                report_alias(request, run->lane + (int)((at - start) / site->width), at,
                             owner->writer);
        }
    }
}

static void release(void *state) {
    free(((Aliases *)state)->owners);
    free(state);
}

const Observer alias_observer = {begin, .release = release, .merge = merge_nothing,
                                 .on_block_start = on_block_start, .on_transfer = on_transfer};
