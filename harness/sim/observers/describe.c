#include "sim/observers/describe.h"

#include <stdlib.h>

#include "sim/engine/schedule/schedule.h"

static void describe_index(Text *out, uint64_t number, const uint32_t sizes[3]) {
    uint32_t index[3];
    split_index(number, sizes, index);
    text_add(out,
             sizes[2] > 1   ? "(%u, %u, %u)"
             : sizes[1] > 1 ? "(%u, %u)"
                            : "%u",
             index[0], index[1], index[2]);
}

void describe_thread_in(Text *out, uint32_t thread, const uint32_t block[3], uint64_t block_number,
                        const uint32_t grid[3]) {
    text_add(out, "thread ");
    describe_index(out, thread, block);
    text_add(out, " of block ");
    describe_index(out, block_number, grid);
}

void describe_thread(Text *out, const Worker *worker, uint32_t thread) {
    uint32_t size = worker->warps_per_block * WARP_SIZE;
    describe_thread_in(out, thread % size, worker->launch->block,
                       block_at_turn(worker, thread / size), worker->launch->grid);
}

Finding *thread_finding(FindingKind kind, const Warp *warp, int lane, SourceLine at) {
    Finding *finding = finding_raise(kind, usual_severity(kind), at, (SourceLine){0});
    if (!finding) return NULL;
    describe_thread(&finding->message, warp->worker, warp->first_thread + (uint32_t)lane);
    text_add(&finding->message, " ");
    return finding;
}

const char *verb_of(AccessKind kind) {
    return kind == ACCESS_READ ? "reads" : kind == ACCESS_WRITE ? "writes" : "atomically updates";
}

// PTX declares arrays in bytes, so the type of the access stands in for the array's.
static size_t element_bytes(const Site *site, const Region *region) {
    if (region->allocation) return region->allocation->element_bytes;
    size_t bytes = site->width / site->in->vector;
    return region->array && (region->array->extern_bit || region->size % bytes == 0) ? bytes : 0;
}

static void describe_memory(Text *out, const Site *site, const Region *region) {
    if (region->allocation) {
        allocation_describe(out, region->allocation);
    } else if (region->array) {
        size_t element = element_bytes(site, region),
               count = element ? region->size / element : region->size;
        char *name = plain_name(region->array->variable->symbol);
        if (region->array->extern_bit)
            text_add(out, "`%s` (%s byte%s of dynamic shared memory)", name,
                     grouped((int64_t)region->size).chars, plural((int64_t)region->size));
        else if (count == 1)
            text_add(out, "the shared variable `%s`", name);
        else
            text_add(out, "the shared array `%s` (%s %s)", name, grouped((int64_t)count).chars,
                     element ? "elements" : "bytes");
        free(name);
    } else {
        text_add(out, "its %s (%s bytes)",
                 region->space == SPACE_LOCAL ? "local array" : "parameters",
                 grouped((int64_t)region->size).chars);
    }
}

void describe_place(Text *out, const Site *site, const Region *region, int64_t byte) {
    int64_t element = (int64_t)element_bytes(site, region),
            pitch = region->allocation ? (int64_t)region->allocation->pitch : 0;
    bool is_all_of_it = byte == 0 && region->size == site->width;
    if (pitch && byte >= 0)
        text_add(out, "row %lld, %s %lld of ", (long long)(byte / pitch),
                 element ? "column" : "byte", (long long)(byte % pitch / MAX(element, 1)));
    else if (element && byte % element == 0 && !is_all_of_it)
        text_add(out, "element %lld of ", (long long)(byte / element));
    else if (!is_all_of_it)
        text_add(out, "byte %lld of ", (long long)byte);
    describe_memory(out, site, region);
}

void point_at_call(Finding *finding, const Instruction *in) {
    LIST_EACH(known, finding->locations)
        if (same_source_line(known->at, in->inlined_at)) return;
    finding_point_at(finding, in->inlined_at, "called from here");
}

Finding *access_finding_like(Likeness likeness, FindingKind kind, const Request *request, int lane,
                             int64_t byte) {
    const Site *site = request->site;
    Finding *finding =
        finding_raise_like(likeness, kind, usual_severity(kind), site->at, (SourceLine){0});
    if (!finding) return NULL;
    describe_thread(&finding->message, request->warp->worker,
                    request->warp->first_thread + (uint32_t)lane);
    text_add(&finding->message, " %s ", verb_of(site->kind));
    describe_place(&finding->message, site, request->region, byte);
    point_at_call(finding, site->in);
    return finding;
}

Finding *access_finding(FindingKind kind, const Request *request, int lane, int64_t byte) {
    return access_finding_like((Likeness){0}, kind, request, lane, byte);
}
