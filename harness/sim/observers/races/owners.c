// An owner is the OR of the claims on its byte. A claim has a thread's number, and above that the
// count of the number's zero bits. So no thread's bits are among another's, and a byte has several
// threads just when its owner has bits that the newest claim lacks. On top are two bits for the
// kind: one for a read, one for an atomic, and both for a write. Both are set when two kinds clash.
#include "sim/observers/races/owners.h"

#include <string.h>

enum { THREAD_BITS = 10, KIND_SHIFT = 14, WORD_BYTES = 4 };
static const uint64_t IN_EACH_BYTE = 0x0001000100010001,
                      THREAD_MASKS = IN_EACH_BYTE * ((1 << KIND_SHIFT) - 1);

static inline uint32_t claim_of(uint32_t thread, uint32_t kind) {
    return kind | thread | (THREAD_BITS - (uint32_t)__builtin_popcount(thread)) << THREAD_BITS;
}

// For up to a word's bytes at once. In the result, the lower kind bit is set where there is a
// clash.
static inline uint64_t claim_bytes(Owner *owners, size_t count, uint32_t claim) {
    uint64_t all = 0, claims = claim * (IN_EACH_BYTE >> 16 * (WORD_BYTES - count));
    memcpy(&all, owners, count * sizeof *owners);
    all |= claims;
    memcpy(owners, &all, count * sizeof *owners);
    return (((all ^ claims) & THREAD_MASKS) + THREAD_MASKS) & all & all >> 1;
}

// `piece` is a constant wherever this is used: the width, or a word if that is less.
__attribute__((always_inline)) static inline uint64_t
claim_runs(Owner *owners, Access access, const Run *runs, uint32_t count, size_t piece) {
    static const uint32_t kinds[] = {[ACCESS_READ] = 1, [ACCESS_ATOMIC] = 2, [ACCESS_WRITE] = 3};
    uint32_t kind = kinds[access.kind] << KIND_SHIFT, shift = access.shift;
    uint64_t clashes = 0;
    if (count == WARP_SIZE && piece == 1U << shift) {
        uint32_t claims[WARP_SIZE], first = claim_of(access.thread, kind);
        FOR_EACH_LANE(lane) claims[lane] = first + claim_of((uint32_t)lane, 0) - claim_of(0, 0);
        FOR_EACH_LANE(lane) clashes |= claim_bytes(owners + runs[lane].delta, piece, claims[lane]);
        return clashes;
    }
    for (const Run *run = runs; run < runs + count; run++) {
        for (uint32_t at = 0; at < run->size; at += (uint32_t)piece)
            clashes |= claim_bytes(owners + run->delta + at, piece,
                                   claim_of(access.thread + run->lane + (at >> shift), kind));
    }
    return clashes;
}

bool owners_claim(Owner *owners, Access access, size_t offset, const Run *runs, uint32_t count) {
    owners += offset;
    uint64_t clashes = access.shift == 0   ? claim_runs(owners, access, runs, count, 1)
                       : access.shift == 1 ? claim_runs(owners, access, runs, count, 2)
                                           : claim_runs(owners, access, runs, count, WORD_BYTES);
    return !(clashes & IN_EACH_BYTE << KIND_SHIFT);
}
