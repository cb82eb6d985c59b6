// Vector loads and stores, and the tensor cores, turn four registers into rows of four words, and
// back. The compiler makes poor code of plain loops for that.
#ifndef SIM_ENGINE_ROWS_H
#define SIM_ENGINE_ROWS_H

#include "sim/engine/lanewise.h"
#include "sim/engine/request.h"

typedef uint32_t Row __attribute__((vector_size(16), aligned(4)));
typedef uint32_t TwoRows __attribute__((vector_size(32), aligned(4)));
#if defined __clang__ || __GNUC__ >= 12
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define BOTH(a, b) PICK(a, b, 0, 1, 2, 3, 4, 5, 6, 7)
#else
#define PICK(a, b, ...) __builtin_shuffle(a, b, (TwoRows){__VA_ARGS__})
#define BOTH(a, b)                                                                                 \
    (TwoRows) {                                                                                    \
        (a)[0], (a)[1], (a)[2], (a)[3], (b)[0], (b)[1], (b)[2], (b)[3]                             \
    }
#endif

// The first rows of the four make one square, and the second rows another. Both are transposed.
static inline void transpose_rows(TwoRows rows[4]) {
    TwoRows a = PICK(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13),
            b = PICK(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15),
            c = PICK(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13),
            d = PICK(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    rows[0] = PICK(a, c, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[1] = PICK(a, c, 2, 3, 10, 11, 6, 7, 14, 15);
    rows[2] = PICK(b, d, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[3] = PICK(b, d, 2, 3, 10, 11, 6, 7, 14, 15);
}

static inline void join_rows(uint32_t *joined, const uint8_t *registers, const Operand *sources) {
    for (size_t octet = 0; octet < WARP_SIZE / OCTET; octet++) {
        TwoRows rows[4], *to = (TwoRows *)joined + 4 * octet;
        UNROLLED for (size_t k = 0; k < 4; k++) rows[k] =
            ((const TwoRows *)(registers + sources[k].slot))[octet];
        transpose_rows(rows);
        to[0] = PICK(rows[0], rows[1], 0, 1, 2, 3, 8, 9, 10, 11);
        to[1] = PICK(rows[2], rows[3], 0, 1, 2, 3, 8, 9, 10, 11);
        to[2] = PICK(rows[0], rows[1], 4, 5, 6, 7, 12, 13, 14, 15);
        to[3] = PICK(rows[2], rows[3], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

static inline void gather_rows_of_4(uint32_t *const results[4], const uint8_t *memory,
                                    const int64_t *deltas) {
    for (size_t octet = 0; octet < WARP_SIZE / OCTET; octet++, deltas += OCTET) {
        TwoRows rows[4];
        UNROLLED for (size_t k = 0; k < 4; k++) {
            Row x = *(const Row *)(memory + deltas[k]), y = *(const Row *)(memory + deltas[4 + k]);
            rows[k] = BOTH(x, y);
        }
        transpose_rows(rows);
        UNROLLED for (size_t k = 0; k < 4; k++)((TwoRows *)results[k])[octet] = rows[k];
    }
}

#endif
