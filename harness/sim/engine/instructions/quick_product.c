// A quicker form of the usual products: those of 16 rows, with sums of 32 bits. It adds the same
// terms in the same order as tensor.c, but leaves them in the order of the lanes.
//
// Each term is exact in a double, so this file may be compiled to fuse its multiplies and adds.
#include <stdalign.h>

#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/rows.h"

enum { MOST_TILES = 2, MOST_IN_REGISTER = 4, ROWS_AT_ONCE = 4, HALF_EXPONENT = 0x7C00 };

// Every second column of one row: what four neighbouring lanes hold in one register of the sums.
typedef double Quad __attribute__((vector_size(LANES_PER_LINE * sizeof(double))));

// One register of an operand: the first element of each lane, then the second, and so on.
typedef struct {
    alignas(64) double of[MOST_IN_REGISTER][WARP_SIZE];
} Tile;

// A half is only moved into a float's place, which leaves it 2^112 times too small. That does not
// do for an infinity or a NaN, so the result says whether there is one.
static inline bool decode_pairs(Tile *restrict tile, const uint32_t *words, Type type,
                                double scale) {
    uint32_t shift = type == TYPE_F16 ? 3 : 0, kept = type == TYPE_F16 ? 0x8FFFE000 : 0xFFFF0000,
             carries = 0;
    FOR_EACH_LANE(lane) {
        uint32_t word = words[lane];
        tile->of[0][lane] = as_float((uint32_t)((int32_t)(word << 16) >> shift) & kept) * scale;
        tile->of[1][lane] = as_float((uint32_t)((int32_t)word >> shift) & kept) * scale;
        carries |= (word & HALF_EXPONENT * 0x10001) + 0x04000400;
    }
    return type == TYPE_F16 && carries & 0x80008000;
}

__attribute__((always_inline)) static inline bool decode(Tile *restrict tile, const uint32_t *words,
                                                         Type type, double scale) {
    if (type_bits(type) == 16) return decode_pairs(tile, words, type, scale);
    int32_t sign = is_signed(type) ? 0x80 : 0;
    if (type == TYPE_TF32)
        FOR_EACH_LANE(lane) tile->of[0][lane] = as_float(words[lane] & TF32_KEPT);
    else
        for (int byte = 0; byte < MOST_IN_REGISTER; byte++)
            FOR_EACH_LANE(lane)
                tile->of[byte][lane] = ((int32_t)(words[lane] >> 8 * byte & 0xFF) ^ sign) - sign;
    return false;
}

// From column after column, to k after k with the even columns before the odd.
static inline void turn(TwoRows turned[4], const uint8_t *words) {
    UNROLLED for (size_t i = 0; i < 4; i++) turned[i] = ((const TwoRows *)words)[i];
    transpose_rows(turned);
}

// For the four rows that start at lane `first`. The left operand's tiles are every second one.
// `each`, the elements in a register, is a constant wherever this is used.
__attribute__((always_inline)) static inline void
add_terms(Tile *sums, const Tile *a, const Tile *b, int tiles, size_t each, size_t first) {
    Quad *even = (Quad *)&sums->of[0][first], *odd = (Quad *)&sums->of[1][first];
    Quad rows[ROWS_AT_ONCE][2] = {
        {even[0], odd[0]}, {even[1], odd[1]}, {even[2], odd[2]}, {even[3], odd[3]}};
    for (; tiles > 0; tiles--, a += 2, b++) {
        UNROLLED for (size_t k = 0; k < LANES_PER_LINE * each; k++) {
            const Quad *right = (const Quad *)b->of[k % each] + k / each * 2;
            const double *left = &a->of[k % each][first + k / each];
            UNROLLED for (size_t row = 0; row < ROWS_AT_ONCE; row++) {
                rows[row][0] += left[row * LANES_PER_LINE] * right[0];
                rows[row][1] += left[row * LANES_PER_LINE] * right[1];
            }
        }
    }
    UNROLLED for (int row = 0; row < ROWS_AT_ONCE; row++) even[row] = rows[row][0],
                                                          odd[row] = rows[row][1];
}

bool multiply_quickly(const Instruction *in, uint8_t *registers) {
    const Product *product = in->product;
    bool is_whole = product->d == TYPE_S32;
    int tiles = tile_count(right_of(product));
    if (product->m != 16 || tiles > MOST_TILES || product->c != product->d ||
        (!is_whole && product->d != TYPE_F32) || in->flags & FLAG_SATFINITE)
        return false;
    const Operand *next = in->sources;
    Tile a[2 * MOST_TILES], b[MOST_TILES], sums[2]; // for the upper rows, and the lower
    bool is_extreme = false;
    for (int i = 0; i < 2 * tiles; i++)
        is_extreme |= decode(&a[i], (const uint32_t *)(registers + next++->slot), product->a, 1);
    for (int i = 0; i < tiles; i++) {
        TwoRows turned[4];
        turn(turned, registers + next++->slot);
        is_extreme |= decode(&b[i], (const uint32_t *)turned, product->b,
                             product->b == TYPE_F16 ? 0x1p224 : 1);
    }
    if (is_extreme) return false;
    for (int i = 0; i < 4; i++) {
        const void *words = registers + next[i].slot;
        if (is_whole)
            FOR_EACH_LANE(lane) sums[i / 2].of[i % 2][lane] = ((const int32_t *)words)[lane];
        else
            FOR_EACH_LANE(lane) sums[i / 2].of[i % 2][lane] = ((const float *)words)[lane];
    }
    for (size_t i = 0; i < 4; i++) {
        size_t first = i % 2 * WARP_SIZE / 2, bits = type_bits(product->a);
        if (bits == 32) add_terms(&sums[i / 2], a + i / 2, b, tiles, 1, first);
        if (bits == 16) add_terms(&sums[i / 2], a + i / 2, b, tiles, 2, first);
        if (bits == 8) add_terms(&sums[i / 2], a + i / 2, b, tiles, 4, first);
    }
    for (int i = 0; i < 4; i++) {
        uint32_t *result = (uint32_t *)(registers + in->results[i].slot);
        if (is_whole)
            FOR_EACH_LANE(lane) result[lane] = (uint32_t)(int64_t)sums[i / 2].of[i % 2][lane];
        else
            FOR_EACH_LANE(lane) result[lane] = float_bits((float)sums[i / 2].of[i % 2][lane]);
    }
    return true;
}
