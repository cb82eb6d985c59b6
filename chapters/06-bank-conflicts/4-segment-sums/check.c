// 06.4 Segment sums. A case has n segments. No value is 0, so a lost one always shows.
#include <math.h>

#include "check.h"

// A tree's last five rounds cannot fill a warp. They take three requests each, and the result one.
enum { SEGMENT = 4096, NARROW_REQUESTS = 16 };
enum { LARGEST = INT32_MAX / SEGMENT }; // so that no sum overflows
enum { POSITIVE, EITHER_SIGN };

static void segment_sums_on_cpu(const int *values, int *sums, int segments) {
    for (int s = 0; s < segments; s++, values += SEGMENT) {
        int sum = 0;
        for (int i = 0; i < SEGMENT; i++) sum += values[i];
        sums[s] = sum;
    }
}

static void run(Case c) {
    work(4.0 * c.n * (SEGMENT + 1), 0);
    int *values =
        INPUT(int, "values", .count = (size_t)c.n * SEGMENT,
              .low = c.variant == EITHER_SIGN ? -LARGEST : 1, .high = LARGEST + 1, .whole = true);
    int *sums = OUTPUT(int, "sums", .count = c.n);
    int *want = expected(sums);
    REFERENCE(segment_sums_on_cpu(values, want, c.n));
    CALL("segment_sums", values, sums, c.n);
    FOR_EACH_PROBED(i, sums) segment_sums_on_cpu(values + i * SEGMENT, want + i, 1);
    COMPARE(sums);
}

static void budgets(Case c) {
    BUDGET("shared wavefronts over the minimum", SHARED_LOAD_WAVEFRONTS,
           .plus = SHARED_STORE_WAVEFRONTS, .over_minimum = true, .at_most = 1,
           .advice = "In every round, neighbouring threads should use neighbouring slots.");
    double full_requests = (count(SHARED_LOAD_BYTES) + count(SHARED_STORE_BYTES)) / 128;
    BUDGET("shared requests over what full warps would need", SHARED_LOAD_REQUESTS,
           .plus = SHARED_STORE_REQUESTS, .per = full_requests + NARROW_REQUESTS * c.n,
           .at_most = 1.25, .prerequisite = true,
           .advice =
               "A request with few lanes has no conflict, but takes a wavefront all the "
               "same. Give each round's work to the lowest threads, so that they fill warps.");
    BUDGET("ints passed through shared memory per segment", SHARED_EXCHANGES, .per = c.n,
           .at_least = 31, .prerequisite = true,
           .advice = "The tree must stay in shared memory, and add up the real sums.");
    BUDGET("ints read by each shared load request", SHARED_LOAD_BYTES,
           .per = 4 * count(SHARED_LOAD_REQUESTS), .at_least = 4.5, .prerequisite = true,
           .advice = "One thread that adds up all the slots is no tree. Halve the number of sums "
                     "in each round, with many threads at once.");
    BUDGET("ints added in turn by half a warp or less, per segment", NARROW_EXCHANGE_STEPS,
           .plus = SHARED_ATOMIC_PASSES, .per = fmax(c.n, count(BLOCKS)), .at_most = 20,
           .prerequisite = true,
           .advice = "A tree gets from 32 sums to one in five steps. A loop over the slots, or an "
                     "atomic on one of them, takes a step for each. Keep halving to the end.");
    BUDGET("ints sent to global memory per block", GLOBAL_ATOMICS,
           .minus = -count(GLOBAL_STORE_BYTES) / 4, .per = fmax(c.n, count(BLOCKS)), .at_most = 6,
           .prerequisite = true,
           .advice = "The tree must do the adding. Only its result goes to global memory.");
    BUDGET("sectors loaded per 32 values", GLOBAL_LOAD_SECTORS, .per = c.n * SEGMENT / 32.0,
           .at_most = 5, .prerequisite = true,
           .advice = "Load each value once, with neighbouring threads taking neighbouring values.");
}

const Exercise exercise = {
    .functions = {"void segment_sums(const int *values, int *sums, int segments)"},
    .run = run,
    .range = {.most = {.n = 1 << 15}},
    .cases = {{.n = 1},
              {.n = 2},
              {.n = 7},
              {.n = 3, .variant = EITHER_SIGN, .note = "either sign"}},
    .budgets = budgets,
    .technique_case = {.n = 32},
    .timed_cases = {{.n = 1 << 15}, {.n = 1 << 13}},
    .speedup = 8,
    .cpu_ms = 60,
    .skeleton_is_correct = true,
};
