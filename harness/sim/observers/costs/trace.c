// Writes down the requests of the chosen blocks. For any other block this costs one test.
#include "sim/observers/costs/trace.h"

#include <stdlib.h>

#include "sim/observers/costs/costs.h"

// A launch that is only being checked is followed briefly. Later blocks of a role get less room.
enum { BRIEF_ROOM = 1 << 10, FULL_ROOM = 1 << 16, ROOMY_BLOCKS = 8 };

// How a site's last request fell into lines, which are counted from its first lane's. The next
// mostly falls in the same way.
typedef struct {
    uint64_t shape_version, phase;
    uint32_t count;
    LineAccess lines[WARP_SIZE];
} Split;

typedef struct {
    const Worker *worker;
    Trace *trace;
    Split **splits;             // by the site's number; NULL until it is needed
    LIST(BlockTrace *) of_slot; // NULL for a block that is not chosen
    const Split *newest;        // a store often goes where a load just went
} Tracer;

static int by_number(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void *begin(Worker *worker) {
    const Launch *launch = worker->launch;
    Trace *trace = alloc_zeroed(1, sizeof *trace);
    trace->sites = alloc_zeroed(worker->code->sites.count + 1, sizeof(SiteTrace));
    trace->steps = alloc_zeroed(worker->code->step_count, sizeof(StepTrace));
    ChosenBlocks chosen = choose_blocks(launch->grid, launch->is_profiled);
    qsort(chosen.items, chosen.count, sizeof *chosen.items, by_number);
    LIST_EACH(block, chosen) {
        if (!trace->blocks.count || LIST_LAST(trace->blocks).number != block->number)
            LIST_PUSH(trace->blocks,
                      (BlockTrace){block->number, .rank = (uint32_t)trace->blocks.count + 1});
        BlockTrace *traced = &LIST_LAST(trace->blocks);
        uint32_t room = (launch->is_profiled ? FULL_ROOM : BRIEF_ROOM) / worker->warps_per_block /
                        (1 + block->place / ROOMY_BLOCKS);
        traced->roles |= 1 << block->role;
        if (block->role != AT_AN_END) traced->room = MAX(traced->room, MAX(room, 2 * WARP_SIZE));
    }
    free(chosen.items);
    Tracer *tracer = alloc_zeroed(1, sizeof *tracer);
    *tracer = (Tracer){worker, trace, alloc_zeroed(worker->code->sites.count + 1, sizeof(Split *)),
                       .newest = NULL};
    return tracer;
}

static void on_block_start(void *state, Block *block) {
    Tracer *tracer = state;
    while (tracer->of_slot.count <= block->slot) LIST_PUSH(tracer->of_slot, NULL);
    BlockTrace *traced = bsearch(&block->number, tracer->trace->blocks.items,
                                 tracer->trace->blocks.count, sizeof(BlockTrace), by_number);
    if (traced && !traced->warps) {
        traced->warp_count = tracer->worker->warps_per_block;
        traced->warps = alloc_zeroed(traced->warp_count, sizeof(WarpTrace));
    }
    tracer->of_slot.items[block->slot] = traced;
}

static void on_block_end(void *state, Block *block) {
    Tracer *tracer = state;
    BlockTrace *traced = tracer->of_slot.items[block->slot];
    for (const Warp *warp = block->warps; traced && warp < block->warps_end; warp++) {
        traced->instructions += warp->instructions;
        traced->slowest_warp_instructions =
            MAX(traced->slowest_warp_instructions, warp->instructions);
    }
}

static void widen(SiteTrace *site, Allocation *memory, uint64_t low, uint64_t high) {
    // Of several allocations, the site is charged to one: the same, whichever block ran first.
    if (site->memory && site->memory->address < memory->address) return;
    bool is_new = site->memory != memory;
    site->memory = memory;
    low = MAX(low, memory->address);
    high = MAX(MIN(high, memory->address + memory->size), low + 1);
    site->low = is_new ? low : MIN(site->low, low);
    site->high = is_new ? high : MAX(site->high, high);
}

static uint64_t address_on_gpu(const Request *request, int lane) {
    uint64_t address = lane_address(request, lane);
    if (request->region->space != SPACE_LOCAL) return address;
    address -= (size_t)(lane - first_lane(request->shape->lanes)) * request->region->lane_stride;
    uint64_t piece = MAX(request->site->width, (uint32_t)BANK_BYTES),
             offset = address % LOCALS_START;
    return FIRST_LOCAL_LINE * LINE_BYTES + (offset / piece * WARP_SIZE + (uint64_t)lane) * piece +
           offset % piece;
}

// Sorts the lanes into lines. L1 has the banks of shared memory, so its words are counted by bank.
static void split_into_lines(Split *split, const Request *request, uint64_t first_line) {
    uint32_t width = request->site->width, lines = 0, words = MAX(width / BANK_BYTES, 1);
    LineAccess *found = split->lines;
    uint64_t hashes_seen = 0;
    uint32_t words_touched[WARP_SIZE];
    uint8_t on_word[WARP_SIZE][BANKS], in_bank[BANKS] = {0}, busiest = (uint8_t)words;
    FOR_ACTIVE_LANES(lane, request->shape->lanes) {
        uint64_t address = address_on_gpu(request, lane), line = address / LINE_BYTES - first_line;
        uint64_t hash = UINT64_C(1) << (line * 0x9E3779B97F4A7C15U >> 58);
        uint32_t word = address % LINE_BYTES / BANK_BYTES, i = hashes_seen & hash ? lines : 0;
        hashes_seen |= hash;
        while (i > 0 && found[i - 1].line != line) i--;
        if (!i) {
            found[lines] = (LineAccess){.line = line};
            words_touched[lines] = 0;
            i = ++lines;
        }
        LineAccess *access = &found[--i];
        bool is_new = !has_lane(words_touched[i], (int)word);
        words_touched[i] |= 1U << word;
        on_word[i][word] = is_new ? 1 : on_word[i][word] + 1;
        access->sectors |= 1 << word * BANK_BYTES / SECTOR_BYTES;
        if (is_new || width < BANK_BYTES)
            access->bytes = (uint8_t)MIN(access->bytes + width, LINE_BYTES);
        in_bank[word] += is_new;
        busiest = MAX(busiest, in_bank[word]);
    }
    found[0].wavefronts = busiest;
    split->count = lines;
    for (uint32_t i = 0; i < lines && request->site->kind == ACCESS_ATOMIC; i++) {
        uint8_t most[LINE_BYTES / SECTOR_BYTES] = {0};
        FOR_ACTIVE_LANES(word, words_touched[i]) {
            uint8_t *in_sector = &most[word * BANK_BYTES / SECTOR_BYTES];
            *in_sector = MAX(*in_sector, on_word[i][word]);
        }
        found[i].turns = (uint8_t)(most[0] + most[1] + most[2] + most[3]);
    }
}

static bool is_split_of(const Split *split, const Request *request, uint64_t phase) {
    return split->shape_version == request->shape->version && split->phase == phase;
}

static void record(Tracer *tracer, WarpTrace *warp, const Request *request) {
    Split **kept = &tracer->splits[request->site->number];
    Split *split = *kept ? *kept : (*kept = alloc_zeroed(1, sizeof(Split)));
    uint64_t first = address_on_gpu(request, first_lane(request->shape->lanes));
    bool is_local = request->region->space == SPACE_LOCAL;
    uint64_t phase =
        is_local ? request->address << 32 | request->region->lane_stride : first % LINE_BYTES;
    phase = phase << 2 | is_local << 1 | (request->site->kind == ACCESS_ATOMIC);
    if (!is_split_of(split, request, phase)) {
        if (tracer->newest && is_split_of(tracer->newest, request, phase))
            *split = *tracer->newest;
        else
            split_into_lines(split, request, first / LINE_BYTES);
        split->shape_version = request->shape->version;
        split->phase = phase;
        tracer->newest = split;
    }
    for (uint32_t i = 0; i < split->count; i++) {
        LIST_PUSH(*warp, split->lines[i]);
        LIST_LAST(*warp).site = request->site->number;
        LIST_LAST(*warp).line += first / LINE_BYTES;
    }
}

static void on_request(void *state, const Request *request) {
    Tracer *tracer = state;
    const Region *region = request->region;
    if (region->space == SPACE_SHARED || region->space >= SPACE_PARAM) return;
    BlockTrace *traced = tracer->of_slot.items[request->warp->block->slot];
    if (!traced) return;
    if (region->allocation) {
        uint64_t low = request->address + (uint64_t)request->shape->lowest;
        widen(&tracer->trace->sites[request->site->number], region->allocation, low,
              low + request->shape->span);
    }
    WarpTrace *warp = &traced->warps[request->warp->index];
    if (region->space != SPACE_CONST && warp->count < traced->room) record(tracer, warp, request);
}

static void on_fetch(void *state, Warp *warp, const Site *site, Allocation *const *memories,
                     Lanes lanes) {
    Tracer *tracer = state;
    Allocation *memory = memories[first_lane(lanes)];
    if (memory && tracer->of_slot.items[warp->block->slot])
        widen(&tracer->trace->sites[site->number], memory, 0, UINT64_MAX);
}

// Every worker has the same list of blocks, and each block ran on one of them.
static void merge(void *state, void *other_state) {
    Trace *trace = ((Tracer *)state)->trace, *other = ((Tracer *)other_state)->trace;
    for (size_t i = 0; i < trace->blocks.count; i++) {
        if (!other->blocks.items[i].warps) continue;
        BlockTrace empty = trace->blocks.items[i];
        trace->blocks.items[i] = other->blocks.items[i];
        other->blocks.items[i] = empty;
    }
    for (size_t i = 0; i < ((Tracer *)state)->worker->code->sites.count; i++) {
        const SiteTrace *site = &other->sites[i];
        if (site->memory) widen(&trace->sites[i], site->memory, site->low, site->high);
    }
}

static void report(void *state, LaunchResult *result) {
    Tracer *tracer = state;
    Trace *trace = result->trace = tracer->trace;
    const Worker *worker = tracer->worker;
    for (size_t i = 0; i < worker->code->sites.count; i++)
        trace->sites[i].counts = site_costs(worker)[i].counts;
    for (size_t i = 0; i < worker->code->step_count; i++)
        trace->steps[i] = (StepTrace){(double)worker->tallies[i].entries,
                                      (double)worker->tallies[i].entering_lanes};
    size_t kept = 0;
    LIST_EACH(block, trace->blocks)
        if (block->warps) trace->blocks.items[kept++] = *block;
    trace->blocks.count = kept;
    tracer->trace = NULL;
}

void trace_free(Trace *trace) {
    if (!trace) return;
    LIST_EACH(block, trace->blocks) {
        for (size_t w = 0; w < block->warp_count; w++) free(block->warps[w].items);
        free(block->warps);
    }
    free(trace->blocks.items);
    free(trace->sites);
    free(trace->steps);
    free(trace);
}

static void release(void *state) {
    Tracer *tracer = state;
    trace_free(tracer->trace);
    for (size_t i = 0; i < tracer->worker->code->sites.count; i++) free(tracer->splits[i]);
    free(tracer->splits);
    free(tracer->of_slot.items);
    free(tracer);
}

const Observer trace_observer = {begin,
                                 report,
                                 release,
                                 merge,
                                 .on_block_start = on_block_start,
                                 .on_block_end = on_block_end,
                                 .on_request = on_request,
                                 .on_fetch = on_fetch};
