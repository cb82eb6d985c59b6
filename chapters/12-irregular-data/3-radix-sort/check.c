// 12.3 Radix sort.
#include <string.h>

#include "check.h"

enum { RANDOM, LOWEST_BYTE, FEW_VALUES, ALL_ONES, THREE_BYTES, NEAR_THE_TOP };

static void sort_by_byte(const unsigned *in, unsigned *out, int n, int shift) {
    int places[257] = {0};
    for (int i = 0; i < n; i++) places[(in[i] >> shift & 255) + 1]++;
    for (int digit = 0; digit < 256; digit++) places[digit + 1] += places[digit];
    for (int i = 0; i < n; i++) out[places[in[i] >> shift & 255]++] = in[i];
}

static void sort_on_cpu(const unsigned *keys, unsigned *sorted, unsigned *spare, int n) {
    sort_by_byte(keys, spare, n, 0);
    sort_by_byte(spare, sorted, n, 8);
    sort_by_byte(sorted, spare, n, 16);
    sort_by_byte(spare, sorted, n, 24);
}

// Tells a pass that is not stable from one that loses keys or misplaces a digit.
static void require_stable(const unsigned *sorted, const unsigned *want, unsigned *spare, int n) {
    unsigned *again = SCRATCH(unsigned, "again", .count = n);
    sort_on_cpu(sorted, again, spare, n);
    if (memcmp(again, want, n * sizeof *want) != 0) return;
    for (int i = 0; i < n; i++)
        if (sorted[i] >> 24 != want[i] >> 24) return;
    for (int i = 1; i < n; i++)
        require(
            sorted[i - 1] <= sorted[i],
            "sorted[%d] is 0x%08x and sorted[%d] is 0x%08x. Every key is there, but they are in "
            "order only by the top byte, which the last pass sorts. Each pass must be stable: keys "
            "with the same digit keep their order. Places that come from atomicAdd do not.",
            i - 1, sorted[i - 1], i, sorted[i]);
}

static void run(Case c) {
    static const unsigned kept_bits[] = {
        [RANDOM] = ~0U, [LOWEST_BYTE] = 0xff,     [FEW_VALUES] = 0x80018001,
        [ALL_ONES] = 0, [THREE_BYTES] = 0xffffff, [NEAR_THE_TOP] = 0x01010101};
    work(8.0 * c.n, 0);
    unsigned *keys = INPUT(unsigned, "keys", .count = c.n, .low = 0, .high = 4294967296.0);
    unsigned other_bits = c.variant == ALL_ONES || c.variant == NEAR_THE_TOP ? ~0U : 0;
    for (int i = 0; c.variant != RANDOM && i < c.n; i++)
        keys[i] = (keys[i] & kept_bits[c.variant]) ^ other_bits;
    unsigned *sorted = OUTPUT(unsigned, "sorted", .count = c.n), *want = expected(sorted);
    unsigned *scratch = OUTPUT(unsigned, "scratch", .count = c.n);
    unsigned *spare = SCRATCH(unsigned, "spare", .count = c.n);
    REFERENCE(sort_on_cpu(keys, want, spare, c.n));
    CALL("radix_sort", keys, sorted, scratch, c.n);
    if (on_simulator()) require_stable(sorted, want, spare, c.n);
    COMPARE(sorted);
}

static void budgets(Case c) {
    BUDGET("sectors loaded per key", GLOBAL_LOAD_SECTORS, .per = c.n, .at_most = 2.5,
           .advice = "In each pass, count_digits and scatter should each load a key once, and "
                     "neighbouring lanes should load neighbouring keys.");
    BUDGET("sectors stored per key", GLOBAL_STORE_SECTORS, .per = c.n, .at_most = 2,
           .advice = "Neighbouring lanes store keys with different digits, which go far apart. Put "
                     "a tile in order in shared memory first, and then let thread j store slot j. "
                     "A larger tile has longer runs.");
}

const Exercise exercise = {
    .functions =
        {"void radix_sort(const unsigned *keys, unsigned *sorted, unsigned *scratch, int n)"},
    .run = run,
    .cases = {{.n = 1},
              {.n = 31, .variant = LOWEST_BYTE, .note = "keys below 256"},
              {.n = 1000},
              {.n = 514, .variant = NEAR_THE_TOP, .note = "every byte is 0xfe or 0xff"},
              {.n = 4097, .variant = ALL_ONES, .note = "every key is 0xffffffff"},
              {.n = 13001, .variant = FEW_VALUES, .note = "16 different keys"}},
    .range = {.most = {.n = 1 << 26},
              .exact = {.n = 140001},
              .cases = {{.n = 75001, .variant = THREE_BYTES, .note = "keys below 2^24"}}},
    .budgets = budgets,
    .technique_case = {.n = 1 << 15},
    .timed_cases = {{.n = 1 << 26}, {.n = 1 << 24}},
    .speedup = 18,
    .cpu_ms = 1940,
    .skeleton_is_correct = true,
};
