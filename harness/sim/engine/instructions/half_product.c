// A quicker form of the usual product: 16 rows of halves or bfloat16s, with sums in floats. It adds
// the same terms in the same order as tensor.c, but leaves them in the order of the lanes.
//
// Each term is exact in a double, so this file may be compiled to fuse its multiplies and adds.
#include <stdalign.h>

#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/rows.h"

enum { MOST_TILES = 2, ROWS_AT_ONCE = 4, HALF_EXPONENT = 0x7C00 };

// Every second column of one row: what four neighbouring lanes hold in one register of the sums.
typedef double Quad __attribute__((vector_size(LANES_PER_LINE * sizeof(double))));

typedef struct {
    alignas(64) double of[2][WARP_SIZE]; // the low halves of a register, and the high ones
} Pairs;

// A half is only moved into a float's place, which leaves it 2^112 times too small. That does not
// do for an infinity or a NaN, so the result says whether there is one.
static inline bool decode(Pairs *restrict pairs, const uint32_t *words, Type type, double scale) {
    uint32_t shift = type == TYPE_F16 ? 3 : 0, kept = type == TYPE_F16 ? 0x8FFFE000 : 0xFFFF0000,
             carries = 0;
    FOR_EACH_LANE(lane) {
        uint32_t word = words[lane];
        pairs->of[0][lane] = as_float((uint32_t)((int32_t)(word << 16) >> shift) & kept) * scale;
        pairs->of[1][lane] = as_float((uint32_t)((int32_t)word >> shift) & kept) * scale;
        carries |= (word & HALF_EXPONENT * 0x10001) + 0x04000400;
    }
    return type == TYPE_F16 && carries & 0x80008000;
}

// From column after column, to k after k with the even columns before the odd.
static inline void turn(TwoRows turned[4], const uint8_t *words) {
    UNROLLED for (size_t i = 0; i < 4; i++) turned[i] = ((const TwoRows *)words)[i];
    transpose_rows(turned);
}

static inline void add_tile(Quad sums[ROWS_AT_ONCE][2], const Pairs *a, const Pairs *b, int first) {
    for (int k = 0; k < TILE_LINES; k++) {
        const Quad *right = (const Quad *)&b->of[k % 2][k / 2 * 2 * LANES_PER_LINE];
        UNROLLED for (int row = 0; row < ROWS_AT_ONCE; row++) {
            double left = a->of[k % 2][first + row * LANES_PER_LINE + k / 2];
            sums[row][0] += left * right[0];
            sums[row][1] += left * right[1];
        }
    }
}

bool multiply_halves(const Instruction *in, uint8_t *registers) {
    const Product *product = in->product;
    Type type = product->a;
    if (product->m != 16 || (type != TYPE_F16 && type != TYPE_BF16) || product->c != TYPE_F32 ||
        product->d != TYPE_F32)
        return false;
    int tiles = product->k / TILE_LINES;
    const Operand *next = in->sources;
    Pairs a[2 * MOST_TILES], b[MOST_TILES], sums[2]; // for the upper rows, and the lower
    bool is_extreme = false;
    for (int i = 0; i < 2 * tiles; i++)
        is_extreme |= decode(&a[i], (const uint32_t *)(registers + next++->slot), type, 1);
    for (int i = 0; i < tiles; i++) {
        TwoRows turned[4];
        turn(turned, registers + next++->slot);
        is_extreme |= decode(&b[i], (const uint32_t *)turned, type, type == TYPE_F16 ? 0x1p224 : 1);
    }
    if (is_extreme) return false;
    for (int i = 0; i < 4; i++)
        FOR_EACH_LANE(lane)
            sums[i / 2].of[i % 2][lane] = ((const float *)(registers + next[i].slot))[lane];

    for (int i = 0; i < 4; i++) {
        int first = i % 2 * ROWS_AT_ONCE * LANES_PER_LINE;
        Quad *even = (Quad *)&sums[i / 2].of[0][first], *odd = (Quad *)&sums[i / 2].of[1][first];
        Quad rows[ROWS_AT_ONCE][2] = {
            {even[0], odd[0]}, {even[1], odd[1]}, {even[2], odd[2]}, {even[3], odd[3]}};
        for (int tile = 0; tile < tiles; tile++)
            add_tile(rows, &a[2 * tile + i / 2], &b[tile], first);
        UNROLLED for (int row = 0; row < ROWS_AT_ONCE; row++) even[row] = rows[row][0],
                                                              odd[row] = rows[row][1];
    }
    for (int i = 0; i < 4; i++) {
        uint32_t *result = (uint32_t *)(registers + in->results[i].slot);
        FOR_EACH_LANE(lane) result[lane] = float_bits((float)sums[i / 2].of[i % 2][lane]);
    }
    return true;
}
