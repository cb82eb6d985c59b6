// Counts what threads pass to each other and what constant memory holds, and notices copies of the
// check's buffers.
//
// Each word of shared memory remembers which thread left it there. The first other thread to load
// or update it makes one exchange. So a tree over 256 values has 255, however often they are read,
// and a thread that only reads its own word back has none. That tree also has five narrow steps,
// in which 16, 8, 4, 2 and 1 lanes take a word. One thread that adds up 32 words makes 31.
//
// The check's inputs are random, so lanes that all store or shuffle one value pass on no data.
#include "sim/observers/costs/technique.h"

#include <stdlib.h>

#include "sim/engine/lanewise.h"
#include "sim/engine/worker.h"
#include "sim/record/line_counts.h"

enum { WORD_BYTES = 4, FEWEST_COPIED_BYTES = 32, MOST_COMPARED_BYTES = 4096 };
enum { FOLLOWED_THREADS = 256 }; // so many that their votes are not all alike by chance

typedef uint16_t Author; // a thread's number in its block, plus 1; 0 if there is nothing new

typedef struct {
    uint64_t exact, recent; // before sampling began, and since
} Amount;

typedef struct {
    const Worker *worker;
    LIST(Author *) authors; // by the block's slot, then by the word
    Amount words;
    Amount *narrow_steps;    // by the site's number
    LIST(uint64_t) patterns; // a hash of each lane's source
    uint64_t varied;         // exchanges of registers among the followed threads
} Exchanges;

static bool is_on;

void technique_count(bool on) {
    is_on = on;
}

bool technique_is_counted(void) {
    return is_on;
}

void technique_add(LaunchResult *result, SourceLine at, Counter counter, uint64_t amount) {
    if (!amount) return;
    counts_record(&result->counts, counter, amount);
    counts_record(profile_counts(at), counter, amount);
}

static bool is_copy(const Allocation *copy, const Allocation *buffer) {
    size_t bytes = MIN(buffer->size, MOST_COMPARED_BYTES);
    if (buffer->freed || !buffer->is_given || bytes < FEWEST_COPIED_BYTES) return false;
    bool is_uniform = memcmp(buffer->bytes, buffer->bytes + WORD_BYTES, bytes - WORD_BYTES) == 0;
    return copy->size >= buffer->size && !is_uniform &&
           memcmp(copy->bytes, buffer->bytes, bytes) == 0;
}

// By their contents, so it does not matter whether a kernel made the copy or cudaMemcpy did.
static void find_copies(void) {
    LIST(Allocation *) live = {0};
    for (size_t i = 0; allocation_at(i); i++) {
        Allocation *allocation = allocation_at(i);
        if (!allocation->freed && allocation->kind <= MEMORY_VARIABLE) LIST_PUSH(live, allocation);
    }
    LIST_EACH(copy, live) {
        (*copy)->copy_of = NULL;
        LIST_EACH(buffer, live)
            if (!(*copy)->is_given && is_copy(*copy, *buffer)) (*copy)->copy_of = *buffer;
    }
    free(live.items);
}

// A word that only repeats the one before is none, and nor are the zeros that a variable starts as.
static uint64_t constant_values(void) {
    uint64_t values = 0;
    for (size_t i = 0; allocation_at(i); i++) {
        const Allocation *variable = allocation_at(i);
        if (variable->kind != MEMORY_CONSTANT || variable->freed) continue;
        uint32_t before = 0, word;
        for (size_t at = 0; at + WORD_BYTES <= variable->size; at += WORD_BYTES, before = word) {
            memcpy(&word, variable->bytes + at, WORD_BYTES);
            values += word != before;
        }
    }
    return values;
}

static void *begin(Worker *worker) {
    if (!is_on) return NULL;
    find_copies();
    Exchanges *own = alloc_zeroed(1, sizeof *own);
    own->worker = worker;
    own->narrow_steps = alloc_zeroed(worker->code->sites.count + 1, sizeof(Amount));
    return own;
}

static void on_block_start(void *state, Block *block) {
    Exchanges *own = state;
    size_t words = own->worker->shared_bytes / WORD_BYTES + 1;
    if (block->slot == own->authors.count)
        LIST_PUSH(own->authors, (Author *)alloc_zeroed(words, sizeof(Author)));
    memset(own->authors.items[block->slot], 0, words * sizeof(Author));
    if (block->turn > 0 && (block->turn + 1) * own->worker->threads_per_block > FOLLOWED_THREADS)
        return;
    for (Warp *warp = block->warps; warp < block->warps_end; warp++) warp->followers++;
}

// What each lane brings to a shuffle, a vote or a barrier that counts. NULL for any other.
static const Operand *offered_by(const Instruction *in) {
    switch (in->opcode) {
    case OP_SHFL:
    case OP_REDUX:
    case OP_VOTE:
    case OP_MATCH: return &in->sources[0];
    case OP_BAR_RED: return &in->sources[in->source_count - 1];
    default: return NULL;
    }
}

static bool differs_by_lane(const uint8_t *registers, const Operand *operand, Lanes lanes) {
    FOR_ACTIVE_LANES(lane, lanes)
        if (read_lane(registers, operand, lane) != read_lane(registers, operand, first_lane(lanes)))
            return true;
    return false;
}

static void on_followed_step(void *state, Warp *warp, const Step *step, Lanes lanes) {
    const Operand *offered = offered_by(step->in);
    if (!offered || !differs_by_lane(warp->frame->registers, offered, lanes)) return;
    Exchanges *own = state;
    own->varied++;
    if (step->in->opcode != OP_SHFL || warp->block->turn != 0) return;
    uint64_t pattern = 0;
    Lanes givers = 0;
    FOR_ACTIVE_LANES(lane, lanes) {
        int source = shuffle_source(step->in, warp->frame->registers, lane, &(bool){false});
        pattern = pattern * 67 + (uint64_t)(source ^ lane);
        if (source != lane) givers |= lane_bit(source);
    }
    if (lane_count(givers) < 2) return; // a broadcast is no round of a scan or a tree
    LIST_EACH(known, own->patterns)
        if (*known == pattern) return;
    if (own->patterns.count < WARP_SIZE) LIST_PUSH(own->patterns, pattern);
}

// One lane's store has no other to be compared with, so it is idle only if it is 0.
static bool is_idle_store(const Request *request) {
    static const uint8_t zeros[MAX_WIDTH];
    if (request->site->kind != ACCESS_WRITE || !request->data) return false;
    Lanes lanes = request->shape->lanes;
    size_t width = request->site->width;
    const uint8_t *same =
        lane_count(lanes) > 1 ? request->data + (size_t)first_lane(lanes) * width : zeros;
    FOR_ACTIVE_LANES(lane, lanes)
        if (memcmp(request->data + (size_t)lane * width, same, width) != 0) return false;
    return true;
}

static void on_transfer(void *state, const Request *request) {
    if (!request->region->array) return;
    Exchanges *own = state;
    const Site *site = request->site;
    Author *authors = own->authors.items[request->warp->block->slot];
    uint32_t takers = 0, most_taken = 0;
    bool is_idle = is_idle_store(request);
    FOR_ACTIVE_LANES(lane, request->shape->lanes) {
        Author self = (Author)(request->warp->index * WARP_SIZE + (uint32_t)lane + 1);
        Author *word = &authors[lane_offset(request, lane) / WORD_BYTES];
        uint32_t taken = 0;
        for (uint32_t byte = 0; byte < site->width; byte += WORD_BYTES, word++) {
            bool is_news = site->kind != ACCESS_WRITE && *word && *word != self;
            taken += is_news;
            if (site->kind != ACCESS_READ)
                *word = is_idle ? 0 : self;
            else if (is_news)
                *word = 0;
        }
        own->words.recent += taken;
        takers += taken > 0;
        most_taken = MAX(most_taken, taken);
    }
    if (takers <= WARP_SIZE / 2) own->narrow_steps[site->number].recent += most_taken;
}

static void on_sampling(void *state, Worker *worker) {
    Exchanges *own = state;
    own->words = (Amount){.exact = own->words.recent};
    for (size_t i = 0; i < worker->code->sites.count; i++)
        own->narrow_steps[i] = (Amount){.exact = own->narrow_steps[i].recent};
}

static void merge(void *state, void *other) {
    Exchanges *own = state;
    const Exchanges *more = other;
    own->words.recent += more->words.recent;
    own->varied += more->varied;
    for (size_t i = 0; i < own->worker->code->sites.count; i++)
        own->narrow_steps[i].recent += more->narrow_steps[i].recent;
}

static uint64_t total_of(const Worker *worker, Amount amount) {
    return scaled(worker, amount.exact, amount.exact + amount.recent);
}

static void report(void *state, LaunchResult *result) {
    const Exchanges *own = state;
    const Worker *worker = own->worker;
    technique_add(result, worker->launch->origin, SHARED_EXCHANGES, total_of(worker, own->words));
    technique_add(result, worker->launch->origin, MOST_SHUFFLE_PATTERNS, own->patterns.count);
    technique_add(result, worker->launch->origin, VARIED_EXCHANGES, own->varied);
    technique_add(result, worker->launch->origin, MOST_CONSTANT_VALUES, constant_values());
    LIST_EACH(site, worker->code->sites) {
        technique_add(result, (*site)->at, NARROW_EXCHANGE_STEPS,
                      total_of(worker, own->narrow_steps[(*site)->number]));
    }
}

static void release(void *state) {
    Exchanges *own = state;
    LIST_EACH(authors, own->authors) free(*authors);
    free(own->authors.items);
    free(own->patterns.items);
    free(own->narrow_steps);
    free(own);
}

const Observer technique_observer = {begin,
                                     report,
                                     release,
                                     merge,
                                     .on_block_start = on_block_start,
                                     .on_followed_step = on_followed_step,
                                     .on_sampling = on_sampling,
                                     .on_transfer = on_transfer};
