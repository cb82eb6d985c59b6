// The short cuts in ordering threads change nothing of the order.
#include "base/random.h"
#include "sim/observers/races/happens_before.h"
#include "tests/unit/unit.h"

enum { BLOCKS = 2, WARPS = 2, THREADS = BLOCKS * WARPS * WARP_SIZE };
enum { TRIALS = 40, EVENTS = 80, QUESTIONS = 10 };

static uint64_t seed;

static uint32_t below(uint32_t bound) {
    return (uint32_t)(random_next(&seed) % bound);
}

static void meet_at_random(WarpOrder *warp, bool is_quick) {
    Lanes lanes = below(ALL_LANES) & ~lane_bit((int)below(WARP_SIZE));
    Signal signal = {below(2), below(2)};
    switch (below(5)) {
    case 0: order_fence(warp, lanes, below(2) ? BLOCK_FENCE : DEVICE_FENCE); break;
    case 1: order_syncwarp(warp, lanes, !below(4)); break;
    case 2: order_acquire(warp, lanes, signal, false); break;
    default:
        if (is_quick)
            order_release(warp, lanes, signal);
        else
            FOR_ACTIVE_LANES(lane, lanes) order_release(warp, lane_bit(lane), signal);
    }
}

// Returns a hash of the answers, and counts the orders that it finds between blocks.
static uint64_t ask_at_random(bool is_quick, int *between_blocks) {
    LaunchOrder launch = {.threads_per_block = WARPS * WARP_SIZE};
    BlockOrder blocks[BLOCKS];
    WarpOrder warps[BLOCKS][WARPS] = {0};
    for (uint32_t b = 0; b < BLOCKS; b++) {
        order_begin_block(&launch, &blocks[b], b * WARPS * WARP_SIZE);
        for (uint32_t w = 0; w < WARPS; w++)
            order_begin_warp(&warps[b][w], &blocks[b], (b * WARPS + w) * WARP_SIZE);
    }
    uint64_t answers = 0;
    for (int event = 0; event < EVENTS; event++) {
        uint32_t b = below(BLOCKS);
        WarpOrder *warp = &warps[b][below(WARPS)];
        if (!below(20)) order_barrier(&blocks[b], warps[b], WARPS);
        meet_at_random(warp, is_quick);
        uint32_t thread = below(THREADS);
        for (int i = 0; i < QUESTIONS; i++, thread = below(3) ? thread : below(THREADS)) {
            if (!is_quick) launch.answers = NULL;
            int lane = (int)below(WARP_SIZE);
            bool is_ordered = ordered_before_lane(warp, lane, thread, 1 + below(launch.now));
            answers = answers * 31 + is_ordered;
            *between_blocks += is_ordered && !in_block(&blocks[b], thread);
        }
    }
    for (int i = 0; i < BLOCKS * WARPS; i++) order_free_warp(&warps[i / WARPS][i % WARPS]);
    arena_free(&launch.arena);
    return answers;
}

TEST(joint_releases_and_kept_answers_give_the_order_of_single_ones) {
    int wrong = 0, between_blocks = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        uint64_t answers[2];
        for (int is_quick = 0; is_quick < 2; is_quick++) {
            seed = trial;
            answers[is_quick] = ask_at_random(is_quick, &between_blocks);
        }
        wrong += answers[0] != answers[1];
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(between_blocks > TRIALS);
}
