// Loads, stores and atomics. A request that lies within one array is moved as a whole. Any other is
// cut into groups of lanes that do, and lanes that miss.
#include "sim/engine/lane_data.h"
#include "sim/engine/team/team.h"

enum { FAR_STRIDE = 1024, STRIDES_AHEAD = 4, HOST_LINE_BYTES = 64 };

static inline void begin_transfer(Request *request) {
    request->masks = &request->warp->worker->masks;
    request->masks->end = NULL;
}

static inline void transfer_load(Request *request, uint8_t *registers) {
    const Shape *shape = request->shape;
    begin_transfer(request);
    NOTIFY(request->warp->worker, on_transfer, request);
    deliver(request->site->in, registers, request->region->bytes + request->offset, shape);
}

// Another worker may be marking other bits of the same word.
void mark_stored(const Request *request) {
    uint64_t *words = (uint64_t *)request->region->written;
    bool has_company = request->warp->worker->member && request->region->allocation;
    if (!words || ((!request->shape->has_runs || request->shape->run_count > OCTET) &&
                   is_amid_written(request->region->written, request)))
        return;
    FOR_EACH_MASK(mask, request) {
        if (!has_company || mask->bits == UINT64_MAX)
            words[mask->word] |= mask->bits;
        else if (mask->bits & ~words[mask->word])
            __atomic_fetch_or(&words[mask->word], mask->bits, __ATOMIC_RELAXED);
    }
}

static inline void transfer_store(Request *request, const uint8_t *registers) {
    Worker *worker = request->warp->worker;
    LaneData packed;
    begin_transfer(request);
    request->data = data_to_store(request->site->in, registers, &packed);
    NOTIFY(worker, on_transfer, request);
    if (worker->member && request->region->allocation) back_up(worker->member, request);
    scatter(request->region->bytes + request->offset, request->data, with_runs(request->shape));
    mark_stored(request);
    request->data = NULL;
}

static inline void transfer(Request *request, uint8_t *registers) {
    if (request->site->kind == ACCESS_READ) {
        transfer_load(request, registers);
    } else if (request->site->kind == ACCESS_WRITE) {
        transfer_store(request, registers);
    } else {
        begin_transfer(request);
        transfer_atomics(request, registers);
    }
}

static inline bool lies_within(const Site *site, const SiteCache *cache, uint64_t first) {
    return !(first & (site->width - 1)) &&
           region_holds(&cache->region, first + (uint64_t)cache->shape->lowest, cache->shape->span);
}

static inline void access_whole(Warp *warp, const Site *site, const SiteCache *cache,
                                uint64_t first, uint8_t *registers) {
    const Region *region = &cache->region;
    Request request = {warp,
                       site,
                       region,
                       cache->shape,
                       real_address(region, first),
                       .offset = region_offset(region, 0, first)};
    NOTIFY(warp->worker, on_request, &request);
    transfer(&request, registers);
}

// The first of these lanes, which is in bounds, and all that follow it into the same region.
static Lanes group_in(const Region *region, const uint64_t *addresses, Lanes lanes, size_t width) {
    uint64_t reach = 1 << (COMPACT_BITS - 1), lowest = addresses[first_lane(lanes)] - reach;
    Lanes outside = 0;
    FOR_EACH_LANE(lane) {
        bool misses = (addresses[lane] & (width - 1)) | (addresses[lane] - lowest >= 2 * reach) |
                      (addresses[lane] - region->start > region->size - width);
        outside |= -(uint32_t)misses & bit_of_lane[lane];
    }
    outside &= lanes;
    return lanes & ((outside & -outside) - 1);
}

static const Shape *transfer_group(Request request, const uint64_t *addresses, Lanes lanes,
                                   uint8_t *registers) {
    uint64_t offsets[WARP_SIZE];
    FOR_EACH_LANE(lane) offsets[lane] = region_offset(request.region, lane, addresses[lane]);
    request.shape =
        shape_of(&request.warp->worker->shapes, NULL, offsets, lanes, request.site->width);
    request.address = real_address(request.region, addresses[first_lane(lanes)]);
    request.offset = offsets[first_lane(lanes)];
    transfer(&request, registers);
    return request.shape;
}

static void access_in_groups(Warp *warp, const Site *site, Space space, const uint64_t *addresses,
                             Lanes lanes, uint8_t *registers) {
    const Instruction *in = site->in;
    Region region = {0};
    Request request = {warp, site, .region = &region};
    uint64_t real[WARP_SIZE];
    memcpy(real, addresses, sizeof real);
    for (Lanes rest = lanes, group; rest; rest &= ~group) {
        int first = first_lane(rest);
        if (locate_checked(warp, site, space, first, addresses[first], &region)) {
            group = group_in(&region, addresses, rest, site->width);
            const Shape *shape = transfer_group(request, addresses, group, registers);
            if (group == lanes) request.shape = shape;
        } else {
            group = lane_bit(first);
            for (size_t k = 0; k < in->result_count; k++)
                write_lane(registers, &in->results[k], first, extend(UINT64_MAX, in->type));
        }
        if (region.array)
            FOR_ACTIVE_LANES(lane, group) real[lane] = real_address(&region, addresses[lane]);
    }
    request.address = real[first_lane(lanes)];
    if (!request.shape) {
        FOR_EACH_LANE(lane) real[lane] += (size_t)lane * region.lane_stride;
        request.shape = shape_of(&warp->worker->shapes, NULL, real, lanes, site->width);
    }
    NOTIFY(warp->worker, on_request, &request);
}

static void access_space(Warp *warp, const Site *site, Space space, const uint64_t *addresses,
                         Lanes lanes, uint8_t *registers) {
    SiteCache *cache = &warp->worker->sites[site->number];
    uint64_t first = addresses[first_lane(lanes)];
    cache->whole_in = NULL;
    if (space == SPACE_GLOBAL || space == SPACE_SHARED || space == SPACE_CONST) {
        uint64_t newest = warp->worker->shapes.versions;
        cache->shape = shape_of(&warp->worker->shapes, cache->shape, addresses, lanes, site->width);
        // Runs make a load quicker too, so one that is not new gets them. Only then is it relied
        // on.
        if (cache->shape->version <= newest && cache->shape->is_compact) with_runs(cache->shape);
        cache->shape_version = cache->shape->has_runs ? cache->shape->version : 0;
        if (cache->shape->is_compact && locate(warp, site, space, first, &cache->region) &&
            lies_within(site, cache, first)) {
            access_whole(warp, site, cache, first, registers);
            cache->whole_in = warp->block;
            return;
        }
    }
    access_in_groups(warp, site, space, addresses, lanes, registers);
}

static inline void read_addresses(const Instruction *in, const uint8_t *registers,
                                  uint64_t *restrict addresses) {
    uint64_t offset = (uint64_t)in->offset,
             kept = in->space == SPACE_SHARED ? UINT32_MAX : UINT64_MAX;
    const uint8_t *base = registers + in->base.slot;
    if (in->base.wide)
        FOR_EACH_LANE(lane) addresses[lane] = (((const uint64_t *)base)[lane] + offset) & kept;
    else
        FOR_EACH_LANE(lane) addresses[lane] = ((const uint32_t *)base)[lane] + (uint32_t)offset;
}

// As space_of_generic, if all the lanes point into one space. Otherwise SPACE_GENERIC.
static Space common_space(uint64_t *addresses, Lanes lanes) {
    uint64_t first = addresses[first_lane(lanes)], within = first;
    Space space = space_of_generic(&within);
    Lanes elsewhere = 0;
    FOR_EACH_LANE(lane)
        elsewhere |= -(uint32_t)((addresses[lane] ^ first) >> 32 != 0) & bit_of_lane[lane];
    if (elsewhere & lanes) return SPACE_GENERIC;
    FOR_EACH_LANE(lane) addresses[lane] -= first - within;
    return space;
}

// The lanes of a generic access may point into different spaces: one request goes to each.
static void run_plain(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    alignas(64) uint64_t addresses[WARP_SIZE];
    read_addresses(step->in, registers, addresses);
    warp->worker->changes += step->site->kind == ACCESS_WRITE;
    Space only =
        step->in->space == SPACE_GENERIC ? common_space(addresses, lanes) : step->in->space;
    if (only != SPACE_GENERIC) {
        access_space(warp, step->site, only, addresses, lanes, registers);
        return;
    }
    Lanes lanes_in[SPACE_LOCAL + 1] = {0};
    FOR_ACTIVE_LANES(lane, lanes) lanes_in[space_of_generic(&addresses[lane])] |= lane_bit(lane);
    for (Space space = SPACE_GLOBAL; space <= SPACE_LOCAL; space++) {
        if (lanes_in[space])
            access_space(warp, step->site, space, addresses, lanes_in[space], registers);
    }
}

// A warp runs its whole loop before the next one starts, so a loop that strides over the grid meets
// a new page of the host's memory each time. The CPU does not foresee that by itself.
static inline size_t fetch_ahead(SiteCache *cache, size_t offset, AccessKind kind) {
    const Region *region = &cache->region;
    size_t stride = offset - cache->offset, ahead = offset + STRIDES_AHEAD * stride;
    cache->offset = offset;
    if (stride < FAR_STRIDE || ahead >= region->size) return 0;
    for (size_t at = 0; at < MIN(cache->shape->span, sizeof(LaneData)); at += HOST_LINE_BYTES)
        __builtin_prefetch(region->bytes + ahead + at);
    if (region->written && kind == ACCESS_WRITE) __builtin_prefetch(region->written + ahead / 8);
    return ahead;
}

// An instruction mostly comes again in the same shape, and in the same array.
__attribute__((always_inline)) static inline void run_again(const Step *step, uint8_t *registers,
                                                            Lanes lanes, Warp *warp,
                                                            AccessKind kind, bool is_shared) {
    SiteCache *cache = &warp->worker->sites[step->site->number];
    const Shape *shape = cache->shape;
    const Region *region = &cache->region;
    if (cache->whole_in != warp->block || shape->version != cache->shape_version ||
        shape->lanes != lanes) {
        run_plain(step, registers, lanes, warp);
        return;
    }
    uint64_t first, differences = 0;
    if (is_shared) {
        const uint32_t *bases = (const uint32_t *)(registers + step->b);
        uint32_t base = bases[__builtin_ctz(lanes)], unlike = 0;
        FOR_EACH_LANE(lane)
            unlike |=
                ((bases[lane] - base) & shape->short_active[lane]) ^ shape->short_deltas[lane];
        first = base + step->c;
        differences = unlike;
    } else {
        const uint64_t *bases = (const uint64_t *)(registers + step->b);
        uint64_t base = bases[__builtin_ctz(lanes)];
        FOR_EACH_LANE(lane)
            differences |= ((bases[lane] - base) & (uint64_t)shape->active[lane]) ^
                           (uint64_t)shape->deltas[lane];
        first = base + (uint64_t)(int32_t)step->c;
    }
    if (differences || !lies_within(step->site, cache, first) ||
        (!is_shared && region->allocation->freed)) {
        run_plain(step, registers, lanes, warp);
        return;
    }
    cache->turn = warp->block->turn;
    size_t offset = region->offset + (first - region->start);
    Request request = {warp,
                       step->site,
                       region,
                       shape,
                       is_shared ? offset : first,
                       .offset = offset,
                       .ahead = is_shared ? 0 : fetch_ahead(cache, offset, kind)};
    NOTIFY(warp->worker, on_request, &request);
    if (kind == ACCESS_WRITE) {
        warp->worker->changes++;
        transfer_store(&request, registers);
    } else if (step->site->is_one_word && lanes == ALL_LANES) {
        begin_transfer(&request);
        NOTIFY(warp->worker, on_transfer, &request);
        gather_words((uint32_t *)(registers + step->d), region->bytes + offset, shape);
    } else {
        transfer_load(&request, registers);
    }
}

#define DEFINE_ACCESS(name, kind, is_shared)                                                       \
    static void name(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {              \
        run_again(step, registers, lanes, warp, kind, is_shared);                                  \
    }
DEFINE_ACCESS(run_shared_load, ACCESS_READ, true)
DEFINE_ACCESS(run_shared_store, ACCESS_WRITE, true)
DEFINE_ACCESS(run_global_load, ACCESS_READ, false)
DEFINE_ACCESS(run_global_store, ACCESS_WRITE, false)

static void run_strong(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    const Instruction *in = step->in;
    if (in->flags & FLAG_RELEASE) NOTIFY(warp->worker, on_fence, warp, in, lanes);
    run_plain(step, registers, lanes, warp);
    if (in->opcode != OP_LD) return;
    warp->barrier_seen =
        in->mode == MODE_MBARRIER ? read_lane(registers, &in->results[0], first_lane(lanes)) : 0;
    if (in->flags & FLAG_POLLS || in->mode == MODE_MBARRIER) {
        note_poll(warp, in);
    } else {
        note_look(warp, in);
        warp->stalls++;
    }
}

static void run_load_parameter(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    const Instruction *in = step->in;
    const uint8_t *parameter =
        warp->worker->launch->parameters +
        (read_lane(registers, &in->base, 0) + (uint64_t)in->offset - PARAMETERS_START);
    size_t element = type_bits(in->type) / 8;
    for (size_t k = 0; k < in->vector; k++)
        set_uniform(registers, &in->results[k], lanes,
                    extend(load_bits(parameter + k * element, element), in->type));
}

Handler *memory_handler(const Function *function, const Instruction *in) {
    if (in->opcode == OP_TEX) return run_texture;
    if (in->opcode == OP_TEXEL_ADDRESS) return run_texel_address;
    if (in->opcode < OP_LD || in->opcode > OP_RED) return NULL;
    if (loads_parameter_by_name(function, in)) return run_load_parameter;
    if (in->flags & (FLAG_VOLATILE | FLAG_STRONG)) return run_strong;
    if (in->opcode > OP_ST || in->offset != (int32_t)in->offset) return run_plain;
    if (in->space == SPACE_SHARED && !in->base.wide)
        return in->opcode == OP_LD ? run_shared_load : run_shared_store;
    if ((in->space == SPACE_GLOBAL || in->space == SPACE_CONST) && in->base.wide)
        return in->opcode == OP_LD ? run_global_load : run_global_store;
    return run_plain;
}
