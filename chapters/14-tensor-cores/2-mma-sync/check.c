// 14.2 mma.sync, ldmatrix and a swizzled tile.
#include "../half_product_check.h"

static void run(Case shape) {
    check_product("mma_product", shape);
}

static void budgets(Case shape) {
    budget_tensor_cores(shape, true);
    BUDGET("bytes read by ldmatrix per byte loaded from global memory", LDMATRIX_BYTES,
           .per = count(GLOBAL_LOAD_BYTES), .at_least = 1, .prerequisite = true,
           .advice = "Both a and b should go through tiles in shared memory, and from there into "
                     "registers by ldmatrix.");
    BUDGET("shared load wavefronts, over the least possible", SHARED_LOAD_WAVEFRONTS,
           .over_minimum = true, .at_most = 1.1,
           .advice = "The 8 rows of a matrix should lie in 8 different groups of four banks. Keep "
                     "each row's chunks in a different order.");
    BUDGET("shared store wavefronts, over the least possible", SHARED_STORE_WAVEFRONTS,
           .over_minimum = true, .at_most = 1.1,
           .advice = "Let 8 neighbouring threads store 8 chunks of one row.");
}

const Exercise exercise = {
    .functions = {"void mma_product" HALF_PRODUCT_PARAMETERS},
    .run = run,
    HALF_PRODUCT_SIZES(128),
    .cases = {{.rows = 128, .cols = 128, .inner = 64},
              {.rows = 128, .cols = 384, .inner = 64},
              {.rows = 256, .cols = 128, .inner = 192},
              {.rows = 128, .cols = 128, .inner = 256, SECOND_CALL}},
    .budgets = budgets,
    .technique_case = {.rows = 256, .cols = 256, .inner = 128},
    .speedup = 750,
    .cpu_ms = 1820,
    .on_tensor_cores = true,
};
