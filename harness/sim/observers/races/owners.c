#include "sim/observers/races/owners.h"

#include <string.h>

// An owner is a thread's number plus 1, and above that a bit for each kind of access.
enum { SEVERAL = 0xFFF, KINDS_SHIFT = 12, WORD_BYTES = 4 };
static const uint64_t IN_EACH_BYTE = 0x0001000100010001;

typedef struct {
    uint32_t kind;   // its bit
    uint32_t shared; // the kinds of all the bytes that have several threads
} Claim;

static inline Owner claimed(Owner old, uint32_t thread, Claim *claim) {
    uint32_t before = old & SEVERAL, now = old | claim->kind | thread,
             is_shared = -(uint32_t)((before != 0) & (before != thread));
    claim->shared |= now & is_shared;
    return (Owner)(now | (is_shared & SEVERAL));
}

static inline void claim_word(Owner *word, uint32_t thread, Claim *claim) {
    uint64_t all;
    memcpy(&all, word, sizeof all);
    if (all == (Owner)all * IN_EACH_BYTE) {
        all = claimed((Owner)all, thread, claim) * IN_EACH_BYTE;
        memcpy(word, &all, sizeof all);
    } else {
        for (int i = 0; i < WORD_BYTES; i++) word[i] = claimed(word[i], thread, claim);
    }
}

bool owners_claim(Owner *owners, Access access, size_t offset, const Run *runs, uint32_t count) {
    Claim claim = {1U << (KINDS_SHIFT + access.kind), 0};
    uint32_t shift = access.shift;
    for (const Run *run = runs; run < runs + count; run++) {
        Owner *first = owners + (offset + (size_t)run->delta);
        uint32_t thread = access.thread + run->lane + 1, size = run->size;
        if (size == 1)
            *first = claimed(*first, thread, &claim);
        else if (1U << shift < WORD_BYTES)
            for (uint32_t i = 0; i < size; i++)
                first[i] = claimed(first[i], thread + (i >> shift), &claim);
        else
            for (uint32_t i = 0; i < size; i += WORD_BYTES)
                claim_word(first + i, thread + (i >> shift), &claim);
    }
    uint32_t kinds = claim.shared & ~(uint32_t)SEVERAL;
    return !kinds || (kinds == claim.kind && access.kind != ACCESS_WRITE);
}
