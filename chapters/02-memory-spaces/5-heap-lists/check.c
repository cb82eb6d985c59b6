// 02.5: lists allocated inside one kernel and freed inside another. `inner` is the most ints in a
// list. A list that asks for 4 GiB must be refused.
#include "check.h"

enum { IMPOSSIBLE = 1 << 30, MOST_INTS = 1 << 22 };
enum { ALL_FIT, ONE_TOO_LARGE, FILLS_HEAP };

static void require_granted(const int *capacities, const uint64_t *lists, int n) {
    double mebibytes = 0;
    for (int i = 0; i < n; i++)
        if (capacities[i] != IMPOSSIBLE) mebibytes += 4.0 * capacities[i] / (1 << 20);
    for (int i = 0; i < n; i++) {
        if (capacities[i] == IMPOSSIBLE)
            require(!lists[i], "lists[%d] should be NULL: 4 GiB cannot fit in a heap of 64 MiB", i);
        else if (mebibytes > 8 && n == 1)
            require(lists[i] != 0,
                    "lists[0] is NULL, though its %.0f MiB fit in the heap. Let malloc decide what "
                    "is too large",
                    mebibytes);
        else if (mebibytes > 8)
            require(lists[i] != 0,
                    "lists[%d] is NULL. These lists need %.0f MiB in all. Is the heap's limit "
                    "raised from 8 MiB to 64, and does malloc alone decide what is too large?",
                    i, mebibytes);
        else
            require(lists[i] != 0, "lists[%d] is NULL, though its %d ints fit in the heap", i,
                    capacities[i]);
    }
}

static void run(Case c) {
    work(28.0 * c.n, 0); // a capacity, a pointer there and back, and a first slot twice
    int fewest = c.inner < 4 ? 2 : c.inner / 2;
    int most = c.inner < MOST_INTS / c.n ? c.inner - 1 : MOST_INTS / c.n;
    int *capacities = INPUT(int, "capacities", .count = c.n, .low = fewest, .high = most + 1);
    uint64_t *lists = IN_OUT(uint64_t, "lists", .count = c.n, .high = 1);
    int *found = OUTPUT(int, "found", .count = c.n);
    if (c.variant == ONE_TOO_LARGE) capacities[random_below(c.n)] = IMPOSSIBLE;
    // How a GPU's heap rounds large requests is not documented, so only the simulator's is filled.
    for (int i = 0; c.variant == FILLS_HEAP && on_simulator() && i < c.n; i++)
        capacities[i] = (12 << 20) / c.n;
    int *want = expected(found);
    for (int i = 0; i < c.n && !in_probe(); i++) {
        want[i] = capacities[i] == IMPOSSIBLE ? 0 : capacities[i];
    }

    CALL("create_lists", capacities, lists, c.n);
    if (!in_probe()) require_granted(capacities, lists, c.n);
    require(!on_simulator() || count(HEAP_ALLOCATIONS) >= c.n - (c.variant == ONE_TOO_LARGE),
            "each list must come from a call of malloc inside a kernel");
    CALL("destroy_lists", lists, found, c.n);
    COMPARE(found);
}

const Exercise exercise = {
    .functions = {"void create_lists(const int *capacities, int **lists, int n)",
                  "void destroy_lists(int **lists, int *found, int n)"},
    .run = run,
    .names = {.inner = "longest list"},
    .range = {.most = {.n = 1 << 21, .inner = 4096, .note = ""},
              .least = {.inner = 3},
              .products = {{BY_N | BY_INNER, 3 << 21}},
              .exact = {.n = 33001, .inner = 8}},
    .cases =
        {{.n = 1, .inner = 8},
         {.n = 31, .inner = 64},
         {.n = 257, .inner = 64, .variant = ONE_TOO_LARGE, .note = "one list cannot fit"},
         {.n = 3, .inner = 1 << 19, .note = "long lists"},
         {.n = 1025, .inner = 4096, .note = "12 MiB in all"},
         {.n = 6,
          .inner = 8,
          .variant = FILLS_HEAP,
          .note = "grown to 48 MiB in all on the simulator"},
         {.n = 1, .inner = 8, .variant = FILLS_HEAP, .note = "grown to 48 MiB on the simulator"},
         {.n = 2049, .inner = 8}},
};
