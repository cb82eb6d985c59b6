// Says what a race is, and guesses at its cause from where its two accesses stand.
#include "base/intern.h"
#include "sim/observers/describe.h"
#include "sim/observers/races/races.h"

static bool kernel_has(const KernelCode *code, bool (*matches)(const Instruction *, int, int),
                       int first_line, int last_line) {
    for (size_t r = 0; r < code->routines.count; r++) {
        const Function *function = code->routines.items[r]->function;
        for (size_t i = 0; i < function->code.count; i++) {
            if (matches(&function->code.items[i], first_line, last_line)) return true;
        }
    }
    return false;
}

static bool is_signal(const Instruction *in, int first_line, int last_line) {
    bool signals = in->mode == MODE_EXCH || in->mode == MODE_INC || in->flags & FLAG_POLLS;
    return signals && in->at.line >= first_line && in->at.line <= last_line;
}

static bool is_barrier(const Instruction *in, int first_line, int last_line) {
    return (in->opcode == OP_BAR || in->opcode == OP_BAR_RED) && in->at.line >= first_line &&
           in->at.line <= last_line;
}

// Whether it has a barrier such as cuda::barrier, for the threads of a block or for a grid.
static bool has_phases(const KernelCode *code, bool in_block) {
    LIST_EACH(site, code->sites) {
        const Instruction *in = (*site)->in;
        if (waits_for_phase(in) && in_block == ((in->flags & FLAG_BLOCK_SCOPE) != 0)) return true;
    }
    return false;
}

static int line_of_access(const KernelCode *code, Access access) {
    return code->sites.items[access.site]->at.line;
}

static const char *cause_between_blocks(const KernelCode *code, Access a, Access b,
                                        bool is_one_value) {
    if (a.strength == STRONG_IN_BLOCK || b.strength == STRONG_IN_BLOCK)
        return "An atomic whose name ends in _block is atomic only among the threads of one block.";
    if (a.kind != b.kind && has_phases(code, false))
        return "Put a barrier of the whole grid, such as grid.sync(), between the two. A loop "
               "needs "
               "one after the write, and another after the read.";
    if ((a.kind == ACCESS_ATOMIC || b.kind == ACCESS_ATOMIC) &&
        (b.kind != ACCESS_READ || !kernel_has(code, is_signal, 0, INT32_MAX)))
        return "Blocks run in any order, so a value that they update atomically must be set before "
               "the launch and read after it.";
    if (a.kind == ACCESS_WRITE && b.kind == ACCESS_WRITE && is_one_value)
        return "Every block sets this one value, and may undo what others have added. To clear a "
               "total, use cudaMemset before the launch. To add to it, use atomicAdd.";
    if (kernel_has(code, is_signal, 0, INT32_MAX))
        return "A lock, a flag or a counter orders other memory only with a fence: write, call "
               "__threadfence(), and then signal with an atomic.";
    if (a.kind == b.kind)
        return "Two blocks write one element. Check that the index includes blockIdx; if they are "
               "meant to share it, use an atomic such as atomicAdd.";
    if (line_of_access(code, a) == line_of_access(code, b))
        return "If each element belongs to one thread, check the index and the stride: two blocks "
               "got this one. To add to a value that threads share, use atomicAdd. To use "
               "neighbouring elements, write to a second array.";
    return "Blocks run in any order, and __syncthreads() does not reach across them. To use other "
           "blocks' elements, write to a second array or launch a second kernel.";
}

static const char *cause_within_block(const KernelCode *code, Access a, Access b, bool in_global) {
    int first = line_of_access(code, a.kind == ACCESS_READ ? b : a),
        second = line_of_access(code, a.kind == ACCESS_READ ? a : b);
    bool has_read = a.kind == ACCESS_READ || b.kind == ACCESS_READ;
    if (code->sites.items[b.site]->in->mode == MODE_MBARRIER)
        return "Let one thread call init(), and put __syncthreads() between that and the barrier's "
               "first use.";
    if (has_read && has_phases(code, true))
        return "A barrier orders what threads did before they arrived with what they do after "
               "their wait. A loop needs one after the write, and another after the read. A "
               "pipeline's stage is yours from consumer_wait() to consumer_release().";
    if (has_read &&
        code->sites.items[a.kind == ACCESS_READ ? b.site : a.site]->in->flags & FLAG_ASYNC)
        return WAIT_IS_NO_BARRIER " " STAGE_NEEDS_BARRIER;
    if (!in_global && is_librarys_code(code->sites.items[a.site]->in) &&
        is_librarys_code(code->sites.items[b.site]->in))
        return "CUB's temporary storage is still in use when a call returns. Put __syncthreads() "
               "before it is used again.";
    if (a.thread / WARP_SIZE == b.thread / WARP_SIZE &&
        (a.strength == VOLATILE || b.strength == VOLATILE))
        return "The lanes of a warp need not run in step, and volatile does not make them. Put "
               "__syncwarp() or __syncthreads() between each write and the reads before and after "
               "it.";
    if (first == second && !has_read)
        return "Two threads write different values to one place. Give each its own element, or use "
               "an atomic such as atomicAdd.";
    if (in_global && (first == second || (has_read && second < first && !code->barrier_count)))
        return "One thread may write before the other has read. To use neighbouring elements, "
               "write to a second array. To add to a value that threads share, use atomicAdd.";
    if (first == second)
        return "One thread may write before the other has read. In a loop, end each round with "
               "__syncthreads(). Within one round, read into a variable, call __syncthreads(), and "
               "then write. To add to a value that threads share, use atomicAdd.";
    if (has_read && first < second && kernel_has(code, is_barrier, first, second))
        return "The barrier between these lines does not stop a fast thread from going round the "
               "loop and writing again while a slow one still reads. Add __syncthreads() after the "
               "read; and check that all threads reach both barriers.";
    if (has_read && second < first && kernel_has(code, is_barrier, second, first))
        return "The barrier between these lines does not stop a fast thread from going round the "
               "loop and reading before a slow one has written. Add __syncthreads() after the "
               "write; and check that all threads reach both barriers.";
    if (has_read && second < first)
        return "A fast thread can overwrite the value before a slow one has read it. Put "
               "__syncthreads() between the read and the write.";
    return "Threads run at their own pace. Put __syncthreads() between the two, where every thread "
           "of the block reaches it.";
}

static const char *cause_of_race(const Worker *worker, const Race *race, const Region *region) {
    uint32_t size = worker->warps_per_block * WARP_SIZE;
    return race->earlier.thread / size == race->later.thread / size
               ? cause_within_block(worker->code, race->earlier, race->later, region->allocation)
               : cause_between_blocks(worker->code, race->earlier, race->later,
                                      region->size <= sizeof(double));
}

// A race may come a million times, so the cause is kept for each pair of sites.
static const char *cause_for_sites(const Request *request, const Race *race) {
    static _Thread_local struct {
        const Site *later;
        uint32_t earlier;
        const char *cause;
    } known[64];
    __auto_type entry = &known[(race->earlier.site * 7 + request->site->number) % COUNT_OF(known)];
    if (entry->later != request->site || entry->earlier != race->earlier.site) {
        entry->later = request->site;
        entry->earlier = race->earlier.site;
        entry->cause = cause_of_race(request->warp->worker, race, request->region);
    }
    return entry->cause;
}

static RacingAccess draw_access(const Worker *worker, Access access) {
    Text thread = {0};
    describe_thread(&thread, worker, access.thread);
    RacingAccess drawn = {interned(thread.chars), verb_of(access.kind),
                          shown_line(worker->code->sites.items[access.site]->at)};
    text_free(&thread);
    return drawn;
}

// Working in place, thrust::unique reads a neighbour that may be changing, and is right either way.
// Two writes to one place come from the arguments, as from a scatter with repeated indices.
static bool is_the_librarys_own(const Request *request, const Race *race) {
    const Site *earlier = request->warp->worker->code->sites.items[race->earlier.site];
    return request->region->allocation && is_librarys_code(earlier->in) &&
           is_librarys_code(request->site->in) &&
           (race->earlier.kind == ACCESS_READ || race->later.kind == ACCESS_READ);
}

// Whether every thread that comes to the load has been at the store, and only once.
static bool comes_once_before(const Function *kernel, const Instruction *store,
                              const Instruction *load) {
    const Instruction *code = kernel->code.items;
    if (store->predicate.value || store < code || load < store || load >= code + kernel->code.count)
        return false;
    LIST_EACH(in, kernel->code) {
        for (uint32_t k = 0; k < in->target_count; k++) {
            const Instruction *to = code + in->targets[k];
            if (in < store ? to > store && to <= load : to <= store) return false;
        }
    }
    return true;
}

// `chosen = table[i]; ... use(chosen)`: each thread has set the variable itself, so it reads the
// same whichever store comes last. If their values differ, the stores race with each other.
static bool reads_what_all_stored(const Request *request, const Race *race) {
    const KernelCode *code = request->warp->worker->code;
    const Instruction *store = code->sites.items[race->earlier.site]->in, *load = request->site->in;
    if (store->opcode == OP_LD) load = store, store = request->site->in;
    return store->opcode == OP_ST && load->opcode == OP_LD &&
           store->base.value == load->base.value && store->offset == load->offset &&
           access_width(load) <= access_width(store) &&
           comes_once_before(code->function, store, load) &&
           code->function->values.items[store->base.value].variable;
}

void report_race(const Request *request, const Race *race) {
    if (is_the_librarys_own(request, race) || reads_what_all_stored(request, race)) return;
    const Worker *worker = request->warp->worker;
    const Region *region = request->region;
    const Site *first = worker->code->sites.items[race->earlier.site];
    const void *memory = region->array ? (const void *)region->array : region->allocation;
    const char *cause = cause_for_sites(request, race);
    Finding *finding = finding_raise_like((Likeness){worker->code, memory, cause}, FINDING_RACE,
                                          SEVERITY_ERROR, request->site->at, first->at);
    if (!finding) return;
    Text place = {0};
    describe_place(&place, request->site, request->region,
                   byte_in_region(request->region, 0, race->offset));
    RacingAccess earlier = draw_access(worker, race->earlier),
                 later = draw_access(worker, race->later);
    text_add(&finding->message, "%s %s %s, and %s %s it on line %d; either may come first",
             later.thread, later.access, place.chars, earlier.thread, earlier.access,
             earlier.at.line);
    text_add(&finding->cause, "%s", cause_of_race(worker, race, request->region));
    finding_label(finding, later.access, earlier.access);
    point_at_call(finding, request->site->in);
    point_at_call(finding, first->in);
    finding->picture = picture_new(PICTURE_RACE);
    finding->picture->race = (RacePicture){interned(place.chars), {earlier, later}};
    text_free(&place);
}
