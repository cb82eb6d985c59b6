#include "sim/engine/schedule/chosen_blocks.h"

enum {
    MULTIPROCESSORS = 132, // need not be exact: it only sets how far apart the blocks are
    MOST_ON_MULTIPROCESSOR = 128,
    LONGEST_RUN = 1024, // along x
    SHORT_RUN = 16,     // along y and z
    BRIEF_RUN = 2,
    NARROW = 4
};

static uint64_t scramble(uint64_t x) {
    return (x + 1) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
}

// 0, 1/2, 1/4, 3/4, 1/8 ... of `count`, which is a power of two.
static uint32_t spread(uint32_t i, uint32_t count) {
    uint32_t reversed = 0;
    for (; count > 1; count /= 2, i /= 2) reversed = 2 * reversed + i % 2;
    return reversed;
}

ChosenBlocks choose_blocks(const uint32_t grid[3], bool in_full) {
    uint64_t strides[3] = {1, grid[0], (uint64_t)grid[0] * grid[1]}, all = strides[2] * grid[2];
    uint64_t start = 0; // of all three runs, near the middle
    uint32_t runs[3], strata = 1;
    for (int axis = 0; axis < 3; axis++) {
        // The blocks at the edge of an image are often partly idle.
        uint32_t edge = grid[axis] > NARROW && grid[axis] < all;
        runs[axis] = MIN(grid[axis] - edge, !in_full ? BRIEF_RUN : axis ? SHORT_RUN : LONGEST_RUN);
        start += MAX((grid[axis] - runs[axis]) / 2, edge) * strides[axis];
    }
    uint32_t given = (uint32_t)MIN((all + MULTIPROCESSORS - 1) / MULTIPROCESSORS,
                                   in_full ? MOST_ON_MULTIPROCESSOR : BRIEF_RUN);
    while (strata < given) strata *= 2;

    ChosenBlocks chosen = {0};
    LIST_PUSH(chosen, (ChosenBlock){0, AT_AN_END, 0});
    LIST_PUSH(chosen, (ChosenBlock){all - 1, AT_AN_END, 1});
    for (uint32_t i = 0, place = 0; i < MAX(MAX(runs[0], SHORT_RUN), strata); i++) {
        uint32_t stratum = spread(i, strata);
        if (i < strata && stratum < given) {
            uint64_t width = all / given;
            uint64_t number = given > 1 ? stratum * width + scramble(stratum) % width : all / 2;
            LIST_PUSH(chosen, (ChosenBlock){number, ON_MULTIPROCESSOR, place++});
        }
        for (int axis = 0; axis < 3; axis++)
            if (i < runs[axis] && (!axis || runs[axis] > 1))
                LIST_PUSH(chosen, (ChosenBlock){start + i * strides[axis], (BlockRole)axis, i});
    }
    return chosen;
}
