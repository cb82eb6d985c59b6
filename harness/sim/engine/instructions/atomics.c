// Atomics. The lanes of a request take turns, in order.
#include <float.h>
#include <math.h>

#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/team/team.h"
#include "sim/ptx/mbarrier.h"

uint64_t atomic_result(const Instruction *in, bool is_shared, uint64_t old, uint64_t b,
                       uint64_t c) {
    bool old_is_less = is_signed(in->type) ? (int64_t)old < (int64_t)b : old < b;
    switch (in->mode) {
    case MODE_AND: return old & b;
    case MODE_OR: return old | b;
    case MODE_XOR: return old ^ b;
    case MODE_INC: return old >= b ? 0 : old + 1;
    case MODE_DEC: return old == 0 || old > b ? b : old - 1;
    case MODE_MIN: return old_is_less ? old : b;
    case MODE_MAX: return old_is_less ? b : old;
    case MODE_EXCH: return b;
    case MODE_MBARRIER: return mbarrier_changed(old, b);
    case MODE_CAS: return old == b ? c : old;
    default: break;
    }
    if (!is_floating(in->type)) return old + b;
    // The adder in the L2 cache flushes subnormal floats to zero.
    Instruction add = {.opcode = OP_ADD,
                       .type = in->type,
                       .flags = in->type == TYPE_F32 && !is_shared ? FLAG_FTZ : 0};
    return floating_result(&add, (uint64_t[SCALAR_SOURCES]){old, b});
}

static inline bool is_subnormal(float value) {
    return value != 0 && fabsf(value) < FLT_MIN;
}

// Returns what was there before. The two usual atomics need not go the long way round.
__attribute__((always_inline)) static inline uint64_t apply(const Instruction *in, bool is_shared,
                                                            uint8_t *bytes, uint64_t b, uint64_t c,
                                                            bool *changed) {
    if (in->mode == MODE_ADD &&
        (in->type == TYPE_U32 || in->type == TYPE_S32 || in->type == TYPE_F32)) {
        uint32_t old = (uint32_t)load_bits(bytes, 4), now = old + (uint32_t)b;
        if (in->type == TYPE_F32) {
            float x = as_float(old), y = as_float((uint32_t)b);
            now = is_subnormal(x) || is_subnormal(y) || is_subnormal(x + y)
                      ? (uint32_t)atomic_result(in, is_shared, old, b, 0)
                      : float_bits(x + y);
        }
        store_bits(bytes, 4, now);
        *changed |= now != old;
        return old;
    }
    size_t width = access_width(in);
    uint64_t old = extend(load_bits(bytes, width), in->type),
             now = atomic_result(in, is_shared, old, extend(b, in->type), c);
    store_bits(bytes, width, now);
    *changed |= extend(now, in->type) != old;
    return old;
}

void apply_atomics(const PendingAtomics *atomics) {
    bool changed = false;
    LIST_EACH(atomic, *atomics)
        apply(atomic->in, false, atomic->bytes, atomic->operand, 0, &changed);
}

static bool can_wait(const Instruction *in) {
    return in->flags & FLAG_DISCARDED && !(in->flags & FLAG_BLOCK_SCOPE) && in->mode != MODE_CAS &&
           in->mode != MODE_EXCH;
}

static void put_off(Member *member, const Request *request, const uint8_t *registers) {
    const Instruction *in = request->site->in;
    NOTIFY(member->worker, on_transfer, request);
    back_up(member, request);
    FOR_ACTIVE_LANES(lane, request->shape->lanes)
        LIST_PUSH(member->atomics,
                  (PendingAtomic){request->region->bytes + lane_offset(request, lane), in,
                                  read_lane(registers, &in->sources[0], lane)});
}

// A histogram's atomic. Returns whether it changed anything.
static bool add_counts(uint8_t *first, const int64_t *deltas, const uint32_t *amounts,
                       Lanes lanes) {
    uint32_t any = 0;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        store_bits(first + deltas[lane], 4, load_bits(first + deltas[lane], 4) + amounts[lane]);
        any |= amounts[lane];
    }
    return any;
}

// Where a barrier is made of plain atomics, its phase is the top bit of its count.
static bool keeps_phase(const Instruction *in, uint64_t old, const uint8_t *bytes) {
    uint64_t flipped = old ^ load_bits(bytes, access_width(in));
    return !(flipped >> (in->mode == MODE_ADD ? type_bits(in->type) - 1 : 0) & 1);
}

void transfer_atomics(Request *request, uint8_t *registers) {
    const Instruction *in = request->site->in;
    const Region *region = request->region;
    Worker *worker = request->warp->worker;
    if (region->allocation && !can_wait(in)) require_order(worker);
    if (region->allocation && worker->member) {
        put_off(worker->member, request, registers);
        return;
    }
    Lanes lanes = request->shape->lanes;
    uint8_t *first = region->bytes + request->offset;
    const int64_t *deltas = request->shape->deltas;
    uint64_t olds[WARP_SIZE];
    bool changed = false, is_shared = region->array != NULL;
    bool counts = in->mode == MODE_ADD && in->type == TYPE_U32 && in->flags & FLAG_DISCARDED &&
                  !in->sources[0].wide;
    bool may_be_barrier =
        in->mode == MODE_MBARRIER || (in->mode == MODE_ADD && !(in->flags & FLAG_DISCARDED));
    if (counts)
        changed =
            add_counts(first, deltas, (const uint32_t *)(registers + in->sources[0].slot), lanes);
    for (Lanes rest = counts ? 0 : lanes; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        uint64_t b = read_lane(registers, &in->sources[0], lane);
        olds[lane] = apply(in, is_shared, first + deltas[lane], b,
                           read_lane(registers, &in->sources[1], lane), &changed);
        if (in->mode == MODE_CAS && olds[lane] != extend(b, in->type))
            request->refused |= lane_bit(lane);
        if (may_be_barrier && keeps_phase(in, olds[lane], first + deltas[lane]))
            request->within_phase |= lane_bit(lane);
    }
    NOTIFY(worker, on_transfer, request);
    mark_stored(request);
    worker->changes += changed;
    if (in->flags & FLAG_DISCARDED) return;
    FOR_ACTIVE_LANES(lane, lanes) write_lane(registers, &in->results[0], lane, olds[lane]);
    // An atomic that changes nothing is often a thread that waits for a lock or a flag.
    if (changed || in->mode == MODE_MIN || in->mode == MODE_MAX) return;
    note_poll(request->warp, in);
    // Many lanes take long to try. Where few warps take turns, a deadlock is plain sooner.
    if (worker->running * worker->warps_per_block <= FEW_WARPS)
        worker->polls += lane_count(lanes) / 8;
}
