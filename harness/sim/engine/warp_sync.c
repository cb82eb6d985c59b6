// Shuffles, votes, matches, reductions and __syncwarp. Each names a mask of lanes, and waits until
// all of them that have not exited come with the same mask, by the same instruction or by another
// of its kind.
#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/worker.h"

typedef struct {
    Lanes present;
    Lanes masks[WARP_SIZE];
    uint64_t values[WARP_SIZE];
} Exchange;

static void bring(Exchange *exchange, const Path *path) {
    const Instruction *in = path->step->in;
    const uint8_t *registers = path->frame->registers;
    exchange->present |= path->lanes;
    FOR_ACTIVE_LANES(lane, path->lanes) {
        exchange->masks[lane] =
            (Lanes)read_lane(registers, &in->sources[in->source_count - 1], lane);
        exchange->values[lane] = read_lane(registers, &in->sources[0], lane);
    }
}

// `c` packs the size of the warp's segments, and the last lane within one that may be read.
static inline int source_lane(Mode mode, int lane, uint32_t b, uint32_t c, bool *in_range) {
    int step = (int)(b & 31), segment = (int)(c >> 8 & 31);
    int limit = (lane & segment) | ((int)(c & 31) & ~segment);
    int source = mode == MODE_UP     ? lane - step
                 : mode == MODE_DOWN ? lane + step
                 : mode == MODE_BFLY ? lane ^ step
                                     : (lane & segment) | (step & ~segment);
    *in_range = mode == MODE_UP ? source >= limit : source <= limit;
    return *in_range ? source : lane;
}

int shuffle_source(const Instruction *in, const uint8_t *registers, int lane, bool *in_range) {
    return source_lane(in->mode, lane, (uint32_t)read_lane(registers, &in->sources[1], lane),
                       (uint32_t)read_lane(registers, &in->sources[2], lane), in_range);
}

// An H100 gives 0 for a lane that is not there. So do we, but for one that returned early:
// that mistake should not come out right.
static uint64_t shuffle(Warp *warp, const Exchange *exchange, const Path *path, int lane,
                        bool *in_range) {
    int source = shuffle_source(path->step->in, path->frame->registers, lane, in_range);
    if (has_lane(exchange->present, source)) return exchange->values[source];
    bool exists = warp->index * WARP_SIZE + (uint32_t)source < warp->worker->threads_per_block;
    OddValue kind = !exists                                   ? ODD_MISSING_SOURCE
                    : has_lane(exchange->masks[lane], source) ? ODD_EXITED_SOURCE
                                                              : ODD_SOURCE_OUTSIDE_MASK;
    NOTIFY(warp->worker, on_odd_value, warp, path->frame, path->step, lane_bit(lane), kind);
    return kind == ODD_EXITED_SOURCE ? UNDEFINED_BITS : 0;
}

static Lanes lanes_holding(const Exchange *exchange, Lanes among, uint64_t value) {
    Lanes lanes = 0;
    FOR_EACH_LANE(lane) lanes |= (Lanes)(exchange->values[lane] == value) << lane;
    return lanes & among;
}

static uint64_t vote(Mode mode, Lanes voters, Lanes ayes) {
    switch (mode) {
    case MODE_ALL: return ayes == voters;
    case MODE_ANY: return ayes != 0;
    case MODE_UNI: return ayes == voters || !ayes;
    default: return ayes;
    }
}

static uint64_t reduce(const Instruction *in, const Exchange *exchange, Lanes group) {
    uint64_t result = extend(exchange->values[first_lane(group)], in->type);
    FOR_ACTIVE_LANES(lane, group & (group - 1))
        result = atomic_result(in, true, result, extend(exchange->values[lane], in->type), 0);
    return result;
}

static void collect(Warp *warp, const Exchange *exchange, const Path *path, Lanes lanes) {
    const Instruction *in = path->step->in;
    Lanes ayes = in->opcode == OP_VOTE ? lanes_holding(exchange, ALL_LANES, 1) : 0;
    FOR_ACTIVE_LANES(lane, lanes) {
        Lanes group = exchange->masks[lane] & exchange->present;
        bool flag = false;
        uint64_t result;
        if (in->opcode == OP_SHFL) {
            result = shuffle(warp, exchange, path, lane, &flag);
        } else if (in->opcode == OP_VOTE) {
            result = vote(in->mode, group, ayes & group);
        } else if (in->opcode == OP_REDUX) {
            result = reduce(in, exchange, group | lane_bit(lane));
        } else {
            result = lanes_holding(exchange, group, exchange->values[lane]);
            flag = result == group;
            if (in->mode == MODE_ALL && !flag) result = 0;
        }
        write_lane(path->frame->registers, &in->results[0], lane, result);
        write_lane(path->frame->registers, &in->predicate_result, lane, flag);
    }
}

// Only __syncwarp orders memory; a shuffle or a vote does not.
static void complete(Warp *warp, const Exchange *exchange, const Path *path, Lanes lanes) {
    if (path->step->in->opcode != OP_SYNCWARP) {
        collect(warp, exchange, path, lanes);
        return;
    }
    while (lanes) {
        Lanes group =
            (exchange->masks[first_lane(lanes)] & exchange->present) | lane_bit(first_lane(lanes));
        NOTIFY(warp->worker, on_syncwarp, warp, group);
        lanes &= ~group;
    }
}

static const uint32_t *words_of(const Path *path, int source) {
    return (const uint32_t *)(path->frame->registers + path->step->in->sources[source].slot);
}

// What the masks of a path's lanes have in them.
typedef struct {
    Lanes by_all, by_any, by_itself;
} Named;

static Named named_by(const Path *path) {
    const uint32_t *masks = words_of(path, path->step->in->source_count - 1);
    Lanes left_out = 0, by_any = 0, by_itself = 0;
    FOR_EACH_LANE(lane) {
        Lanes is_here = -(uint32_t)((path->lanes & bit_of_lane[lane]) != 0);
        left_out |= ~masks[lane] & is_here;
        by_any |= masks[lane] & is_here;
        by_itself |= masks[lane] & bit_of_lane[lane];
    }
    return (Named){~left_out, by_any, by_itself};
}

// Returns the lanes that are asked for. `mode` is a constant wherever this is used.
__attribute__((always_inline)) static inline Lanes
find_sources(Mode mode, const Path *path, uint32_t *restrict sources, uint32_t *restrict in_range) {
    const uint32_t *b = words_of(path, 1), *c = words_of(path, 2);
    Lanes asked = 0, lanes = path->lanes;
    FOR_EACH_LANE(lane) {
        bool is_in_range;
        sources[lane] = (uint32_t)source_lane(mode, lane, b[lane], c[lane], &is_in_range);
        in_range[lane] = is_in_range;
        asked |= (uint32_t)((lanes & bit_of_lane[lane]) != 0) << sources[lane];
    }
    return asked;
}

static bool shuffle_together(const Path *path) {
    const Instruction *in = path->step->in;
    alignas(64) uint32_t sources[WARP_SIZE], in_range[WARP_SIZE], values[WARP_SIZE];
    Lanes asked = in->mode == MODE_UP     ? find_sources(MODE_UP, path, sources, in_range)
                  : in->mode == MODE_DOWN ? find_sources(MODE_DOWN, path, sources, in_range)
                  : in->mode == MODE_BFLY ? find_sources(MODE_BFLY, path, sources, in_range)
                                          : find_sources(MODE_IDX, path, sources, in_range);
    if (asked & ~path->lanes) return false;
    FOR_EACH_LANE(lane) values[lane] = words_of(path, 0)[sources[lane]];
    set_lanes_32(path->frame->registers + in->results[0].slot, values, path->lanes);
    if (in->predicate_result.value)
        set_lanes_32(path->frame->registers + in->predicate_result.slot, in_range, path->lanes);
    return true;
}

static void vote_together(const Path *path) {
    const Instruction *in = path->step->in;
    uint32_t aye = 1U ^ in->sources[0].negated, results[WARP_SIZE];
    Lanes ayes = 0;
    FOR_EACH_LANE(lane) ayes |= -(uint32_t)(words_of(path, 0)[lane] == aye) & bit_of_lane[lane];
    uint32_t result = (uint32_t)vote(in->mode, path->lanes, ayes & path->lanes);
    FOR_EACH_LANE(lane) results[lane] = result;
    set_lanes_32(path->frame->registers + in->results[0].slot, results, path->lanes);
}

// The usual case, for all lanes at once: they are on one path, and nothing is wrong.
static bool try_together(Warp *warp, const Path *path) {
    const Instruction *in = path->step->in;
    bool is_wide = in->results[0].wide;
    for (int k = 0; k < in->source_count; k++) is_wide |= in->sources[k].wide;
    if (is_wide) return false;
    Named named = named_by(path);
    if (path->lanes & ~named.by_itself || named.by_any & warp->live & ~path->lanes) return false;
    if (in->opcode == OP_SHFL) {
        if (!shuffle_together(path)) return false;
        // NVIDIA's own groups of several warps rely on a shuffle to pass on what one lane has seen.
        if ((named.by_all & path->lanes) == ALL_LANES && is_librarys_code(in))
            NOTIFY(warp->worker, on_syncwarp, warp, ALL_LANES);
        return true;
    }
    if (path->lanes & ~named.by_all) return false;
    if (in->opcode == OP_VOTE) vote_together(path);
    if (in->opcode == OP_SYNCWARP) NOTIFY(warp->worker, on_syncwarp, warp, path->lanes);
    return in->opcode == OP_VOTE || in->opcode == OP_SYNCWARP;
}

bool try_warp_sync(Warp *warp, const Path *path) {
    if (path->step->in->flags & FLAG_MATRIX && path->lanes == ALL_LANES) {
        NOTIFY(warp->worker, on_syncwarp, warp, ALL_LANES);
        return true;
    }
    return try_together(warp, path) || try_lane_by_lane(warp, path);
}

bool try_lane_by_lane(Warp *warp, const Path *path) {
    Exchange exchange = {0};
    bring(&exchange, path);
    Lanes needed = 0;
    FOR_ACTIVE_LANES(lane, path->lanes) {
        needed |= exchange.masks[lane];
        if (!has_lane(exchange.masks[lane], lane))
            raise_fault((Fault){FAULT_LANE_NOT_IN_MASK, warp, lane, .at = line_of_path(path),
                                .in = path->step->in, .number = exchange.masks[lane]});
    }
    if (needed & warp->live & ~path->lanes) return false;
    complete(warp, &exchange, path, path->lanes);
    return true;
}

static void report_never_comes(const Warp *warp, const Path *path, const Exchange *exchange) {
    int lane = first_lane(path->lanes),
        missing = first_lane(exchange->masks[lane] & warp->live & ~path->lanes);
    Fault fault = {FAULT_LANE_NEVER_COMES,
                   warp,
                   lane,
                   .at = line_of_path(path),
                   .other = (uint32_t)missing,
                   .number = exchange->masks[lane]};
    for (const Path *other = warp->paths; other < warp->paths + warp->path_count; other++) {
        if (missing < WARP_SIZE && has_lane(other->lanes, missing))
            fault.other_at = line_of_path(other);
    }
    raise_fault(fault);
}

// The lanes whose partners are all there, with the same mask.
static Lanes lanes_in_agreement(const Warp *warp, const Exchange *exchange) {
    Lanes agreed = 0;
    FOR_ACTIVE_LANES(lane, exchange->present) {
        Lanes partners = exchange->masks[lane] & warp->live;
        bool agrees = !(partners & ~exchange->present);
        FOR_ACTIVE_LANES(other, partners) agrees &= exchange->masks[other] == exchange->masks[lane];
        agreed |= (Lanes)agrees << lane;
    }
    return agreed;
}

static bool release_opcode(Warp *warp, Opcode opcode, bool by_force) {
    const Path *waiting[WARP_SIZE];
    uint32_t count = 0;
    Exchange exchange = {0};
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state != PATH_AT_WARP_SYNC || path->step->in->opcode != opcode) continue;
        waiting[count++] = path;
        bring(&exchange, path);
    }
    if (!count) return false;
    // A tensor core's instruction says for itself which lanes are missing.
    if (by_force && !(waiting[0]->step->in->flags & FLAG_MATRIX))
        report_never_comes(warp, waiting[0], &exchange);
    Lanes lanes = by_force ? exchange.present : lanes_in_agreement(warp, &exchange);
    for (uint32_t i = 0; i < count; i++)
        complete(warp, &exchange, waiting[i], waiting[i]->lanes & lanes);
    resume_paths(warp, PATH_AT_WARP_SYNC, lanes);
    return lanes != 0;
}

bool release_warp_syncs(Warp *warp, bool by_force) {
    for (Opcode opcode = OP_SHFL; opcode <= OP_SYNCWARP; opcode++) {
        if (release_opcode(warp, opcode, by_force)) return true;
    }
    return false;
}
