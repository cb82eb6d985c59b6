// Asynchronous copies into shared memory. The engine moves their bytes at once; here each word is
// held as pending until its thread waits for it, and is then that thread's own until a barrier.
//
//   thread 0                          word 0 is       thread 1 may read it
//   __pipeline_memcpy_async(word 0)   pending         no
//   __syncthreads()                   pending         no: a barrier waits for threads, not copies
//   __pipeline_wait_prior(0)          landed          no: it cannot know that thread 0 has waited
//   __syncthreads()                   like any other  yes
#include <stdlib.h>

#include "sim/observers/describe.h"
#include "sim/observers/races/races.h"
#include "sim/ptx/mbarrier.h"
#include "sim/record/line_counts.h"

enum { WORD_BYTES = 4, CHUNK_WORDS = 64 };
#define PENDING UINT32_MAX
#define NOT_WAITED_FOR                                                                             \
    " while the asynchronous copy of line %d may still be filling it: nothing has waited for "     \
    "that copy"

typedef struct {
    uint32_t landed; // by the race detector's clock; 0 if no copy has come here
    uint32_t site, thread, group;
} CopiedWord;

// Enough to pass most accesses without a look at their words.
typedef struct {
    uint32_t pending, landed; // how many of its words are; when the last one did
} Chunk;

// One warp's request.
typedef struct {
    const Site *site;
    Lanes pending, tied;
    uint32_t offsets[WARP_SIZE], groups[WARP_SIZE];
    uint32_t barrier, phase; // that the `tied` lanes' copies hold up
    uint64_t products;       // that the warp had made before it
} Copy;

typedef struct {
    LIST(Copy) copies;
    uint32_t open_group[WARP_SIZE], awaited_groups[WARP_SIZE];
    uint64_t products;
} WarpCopies;

typedef struct {
    CopiedWord *words;
    Chunk *chunks;
    uint32_t settled; // what landed up to this time lies before a barrier of the whole block
    WarpCopies warps[MAX_WARPS];
} BlockCopies;

typedef struct {
    const Worker *worker;
    LIST(BlockCopies *) blocks;
    // By the step's number: of a copy, its overlapped bytes; of a product, its overlapped work.
    uint64_t *amounts, *unsampled;
} Copies;

static bool starts_copy(const Instruction *in) {
    return in->opcode == OP_ST && in->flags & FLAG_ASYNC;
}

static void *begin(Worker *worker) {
    bool has_copies = false;
    LIST_EACH(site, worker->code->sites) has_copies |= starts_copy((*site)->in);
    if (!has_copies) return NULL;
    Copies *copies = alloc_zeroed(1, sizeof *copies);
    copies->worker = worker;
    copies->amounts = alloc_zeroed(worker->code->step_count, sizeof(uint64_t));
    copies->unsampled = alloc_zeroed(worker->code->step_count, sizeof(uint64_t));
    return copies;
}

static void release(void *state) {
    Copies *copies = state;
    LIST_EACH(block, copies->blocks) {
        for (size_t w = 0; w < MAX_WARPS; w++) free((*block)->warps[w].copies.items);
        free((*block)->words);
        free((*block)->chunks);
        free(*block);
    }
    free(copies->blocks.items);
    free(copies->amounts);
    free(copies->unsampled);
    free(copies);
}

static BlockCopies *of_block(const Copies *copies, const Block *block) {
    return copies->blocks.items[block->slot];
}

static void on_block_start(void *state, Block *block) {
    Copies *copies = state;
    size_t words = copies->worker->shared_bytes / WORD_BYTES + 1;
    if (block->slot == copies->blocks.count) {
        LIST_PUSH(copies->blocks, (BlockCopies *)alloc_zeroed(1, sizeof(BlockCopies)));
        LIST_LAST(copies->blocks)->words = alloc_zeroed(words, sizeof(CopiedWord));
        LIST_LAST(copies->blocks)->chunks = alloc_zeroed(words / CHUNK_WORDS + 1, sizeof(Chunk));
    }
    BlockCopies *own = of_block(copies, block);
    memset(own->words, 0, words * sizeof(CopiedWord));
    memset(own->chunks, 0, (words / CHUNK_WORDS + 1) * sizeof(Chunk));
    for (size_t w = 0; w < MAX_WARPS; w++) {
        own->warps[w] = (WarpCopies){.copies = own->warps[w].copies};
        own->warps[w].copies.count = 0;
    }
}

// The race detector comes later among the observers, so its clock has yet to tick for this barrier.
static void on_barrier(void *state, const Opening *opening) {
    if (opening->is_whole_block)
        of_block(state, opening->block)->settled = race_clock(opening->block->worker);
}

static void land(Copies *copies, BlockCopies *block, WarpCopies *warp, Copy *copy, Lanes lanes,
                 uint32_t time) {
    FOR_ACTIVE_LANES(lane, lanes) {
        size_t first = copy->offsets[lane] / WORD_BYTES;
        Chunk *chunk = &block->chunks[first / CHUNK_WORDS];
        chunk->landed = MAX(chunk->landed, time);
        for (size_t word = first; word < first + copy->site->width / WORD_BYTES; word++) {
            chunk->pending -= block->words[word].landed == PENDING;
            block->words[word].landed = time;
        }
    }
    if (warp->products > copy->products)
        copies->amounts[copy->site->step] += (uint64_t)lane_count(lanes) * copy->site->width;
    copy->pending &= ~lanes;
}

static void drop_landed(WarpCopies *warp) {
    size_t kept = 0;
    LIST_EACH(copy, warp->copies) {
        if (copy->pending) warp->copies.items[kept++] = *copy;
    }
    warp->copies.count = kept;
}

static void on_copy_group(void *state, Warp *warp, const Instruction *in, Lanes lanes) {
    BlockCopies *block = of_block(state, warp->block);
    WarpCopies *own = &block->warps[warp->index];
    if (!in->source_count)
        FOR_ACTIVE_LANES(lane, lanes) own->open_group[lane]++;
    if (in->opcode == OP_COMMIT_COPIES) return;
    uint32_t newest =
        in->source_count ? (uint32_t)read_lane(warp->frame->registers, &in->sources[0], 0) : 0;
    FOR_ACTIVE_LANES(lane, lanes) {
        if (own->open_group[lane] > newest)
            own->awaited_groups[lane] =
                MAX(own->awaited_groups[lane], own->open_group[lane] - newest);
    }
    LIST_EACH(copy, own->copies) {
        Lanes done = 0;
        FOR_EACH_LANE(lane) done |= (Lanes)(copy->groups[lane] < own->awaited_groups[lane]) << lane;
        land(state, block, own, copy, done & lanes & copy->pending, race_clock(warp->worker));
    }
    drop_landed(own);
}

static void on_product(void *state, Warp *warp, const Step *step) {
    Copies *copies = state;
    WarpCopies *own = &of_block(copies, warp->block)->warps[warp->index];
    own->products++;
    if (own->copies.count) copies->amounts[step->number] += multiply_adds(step->in->product);
}

static uint32_t phase_at(const Request *request) {
    return mbarrier_phase(load_bits(request->region->bytes + request->offset, sizeof(uint64_t)));
}

static void tie_to_barrier(WarpCopies *warp, const Request *request) {
    LIST_EACH(copy, warp->copies) {
        Lanes lanes = copy->pending & ~copy->tied & request->shape->lanes;
        if (!lanes) continue;
        copy->tied |= lanes;
        copy->barrier = (uint32_t)request->offset;
        copy->phase = phase_at(request);
    }
}

// Whoever else uses them is then for the race detector to judge, by the barrier's own order.
static void land_tied(Copies *copies, BlockCopies *block, const Request *request) {
    for (WarpCopies *warp = block->warps; warp < block->warps + copies->worker->warps_per_block;
         warp++) {
        LIST_EACH(copy, warp->copies) {
            if (copy->barrier == request->offset && copy->phase != phase_at(request))
                land(copies, block, warp, copy, copy->tied & copy->pending, 0);
        }
        drop_landed(warp);
    }
}

static bool has_started(const WarpCopies *warp, int lane, uint32_t group) {
    bool has = group < warp->open_group[lane];
    LIST_EACH(copy, warp->copies) has |= copy->groups[lane] == group;
    return has;
}

static bool is_tied(const BlockCopies *block, const Worker *worker, CopiedWord word) {
    LIST_EACH(copy, block->warps[word.thread / WARP_SIZE % worker->warps_per_block].copies) {
        if (copy->site->number == word.site && has_lane(copy->tied, (int)(word.thread % WARP_SIZE)))
            return true;
    }
    return false;
}

static void report_early(const BlockCopies *block, const Request *request, int lane, size_t offset,
                         CopiedWord word) {
    const Worker *worker = request->warp->worker;
    SourceLine copied_at = worker->code->sites.items[word.site]->at;
    // One missing wait shows in every tile and stage.
    Likeness likeness = {worker->code, .cause = worker->code};
    Finding *finding =
        finding_raise_like(likeness, FINDING_RACE, SEVERITY_ERROR, request->site->at, copied_at);
    if (!finding) return;
    Text *message = &finding->message;
    describe_thread(message, worker, request->warp->first_thread + (uint32_t)lane);
    text_add(message, " %s ", verb_of(request->site->kind));
    describe_place(message, request->site, request->region,
                   byte_in_region(request->region, 0, offset));
    // How far the thread is with its own part of that group tells what is missing.
    const WarpCopies *own = &block->warps[request->warp->index];
    if (word.landed == PENDING && is_tied(block, worker, word)) {
        text_add(message, NOT_WAITED_FOR, copied_at.line);
        text_add(&finding->cause,
                 "That copy was given a barrier or a pipeline, and has ended only after a wait at "
                 "that very one: arrive_and_wait(), or consumer_wait() for its stage.");
    } else if (word.landed == PENDING && word.group && !has_started(own, lane, word.group)) {
        text_add(message, ", into which ");
        describe_thread(message, worker, word.thread);
        text_add(message, " has already started the next copy, on line %d", copied_at.line);
        text_add(&finding->cause,
                 "A fast thread refills a stage that a slow one still uses. " STAGE_NEEDS_BARRIER);
    } else if (word.landed == PENDING && word.group >= own->awaited_groups[lane]) {
        text_add(message, NOT_WAITED_FOR, copied_at.line);
        text_add(&finding->cause,
                 "Commit the copy, wait for it, and then call __syncthreads(). A wait for all but "
                 "the newest n groups, such as __pipeline_wait_prior(n), leaves those n pending, "
                 "and any copy that is not committed. So commit a group in every round, even an "
                 "empty one.");
    } else {
        text_add(message, ", which ");
        describe_thread(message, worker, word.thread);
        text_add(message, " copies on line %d, and no barrier follows that thread's wait",
                 copied_at.line);
        text_add(&finding->cause, WAIT_IS_NO_BARRIER);
    }
    finding_label(finding, verb_of(request->site->kind), "starts the copy");
}

// Whether no copy has come near the request since the last barrier.
static bool is_settled(const BlockCopies *block, const Request *request) {
    size_t start = request->offset + (size_t)request->shape->lowest,
           bytes = CHUNK_WORDS * WORD_BYTES;
    for (size_t i = start / bytes; i * bytes < start + request->shape->span; i++) {
        if (block->chunks[i].pending || block->chunks[i].landed > block->settled) return false;
    }
    return true;
}

static void check_access(const BlockCopies *block, const Request *request) {
    size_t width = request->site->width;
    if (is_settled(block, request)) return;
    const WarpOrder *order = race_order(request->warp);
    FOR_ACTIVE_LANES(lane, request->shape->lanes) {
        size_t offset = lane_offset(request, lane);
        CopiedWord before = {0};
        for (size_t at = offset; at < offset + width; at += WORD_BYTES) {
            CopiedWord word = block->words[at / WORD_BYTES];
            if (word.landed <= block->settled) continue;
            bool is_own = word.thread == request->warp->first_thread + (uint32_t)lane,
                 is_like_last = word.thread == before.thread && word.landed == before.landed;
            before = word;
            if (word.landed != PENDING &&
                (is_own || is_like_last ||
                 ordered_before_lane(order, lane, word.thread, word.landed)))
                continue;
            if (request->data && memcmp(request->data + (size_t)lane * width,
                                        request->region->bytes + offset, width) == 0)
                break; // whichever comes last, the bytes are the same
            report_early(block, request, lane, at, word);
            return;
        }
    }
}

static void start_copy(BlockCopies *block, WarpCopies *warp, const Request *request) {
    Copy copy = {request->site, request->shape->lanes, .products = warp->products};
    memcpy(copy.groups, warp->open_group, sizeof copy.groups);
    FOR_ACTIVE_LANES(lane, copy.pending) {
        copy.offsets[lane] = (uint32_t)lane_offset(request, lane);
        size_t first = copy.offsets[lane] / WORD_BYTES;
        for (size_t word = first; word < first + copy.site->width / WORD_BYTES; word++) {
            block->chunks[first / CHUNK_WORDS].pending += block->words[word].landed != PENDING;
            block->words[word] =
                (CopiedWord){PENDING, copy.site->number,
                             request->warp->first_thread + (uint32_t)lane, copy.groups[lane]};
        }
    }
    LIST_PUSH(warp->copies, copy);
}

static void on_transfer(void *state, const Request *request) {
    if (!request->region->array) return;
    const Instruction *in = request->site->in;
    BlockCopies *block = of_block(state, request->warp->block);
    WarpCopies *warp = &block->warps[request->warp->index];
    if (in->mode != MODE_MBARRIER) check_access(block, request);
    if (starts_copy(in))
        start_copy(block, warp, request);
    else if (in->flags & FLAG_ASYNC)
        tie_to_barrier(warp, request);
    else if (in->mode == MODE_MBARRIER && in->opcode == OP_LD)
        land_tied(state, block, request);
}

// What was counted before the sample began stands for itself alone.
static void on_sampling(void *state, Worker *worker) {
    Copies *copies = state;
    memcpy(copies->unsampled, copies->amounts, worker->code->step_count * sizeof(uint64_t));
}

static void merge(void *state, void *other) {
    Copies *copies = state;
    for (size_t i = 0; i < copies->worker->code->step_count; i++)
        copies->amounts[i] += ((Copies *)other)->amounts[i];
}

static void report(void *state, LaunchResult *result) {
    const Copies *copies = state;
    LIST_EACH(routine, copies->worker->code->routines) {
        const Step *steps = (*routine)->steps;
        for (const Step *step = steps; step < steps + (*routine)->function->code.count; step++) {
            if (!step->in || !copies->amounts[step->number]) continue;
            uint64_t unsampled = copies->unsampled[step->number],
                     sampled = copies->amounts[step->number] - unsampled,
                     amount = unsampled + (uint64_t)((double)sampled * copies->worker->scale);
            Counter counter = step->site ? ASYNC_OVERLAPPED_BYTES : TENSOR_FMAS_DURING_COPIES;
            profile_counts(line_of(*routine, step->in))->of[counter] += amount;
            result->counts.of[counter] += amount;
        }
    }
}

const Observer copy_observer = {begin,
                                report,
                                release,
                                merge,
                                .on_sampling = on_sampling,
                                .on_block_start = on_block_start,
                                .on_transfer = on_transfer,
                                .on_barrier = on_barrier,
                                .on_copy_group = on_copy_group,
                                .on_product = on_product};
