// 14.3 A pipeline of cp.async stages.
#include "../half_product_check.h"

static void run(Case shape) {
    check_product("pipelined_product", shape);
}

// Of the 8 rounds of 64, the first has nothing to hide behind and the last has nothing to fetch.
static void budgets(Case shape) {
    budget_tensor_cores(shape, true);
    BUDGET("shared wavefronts, over the least possible", SHARED_LOAD_WAVEFRONTS,
           .plus = SHARED_STORE_WAVEFRONTS, .over_minimum = true, .at_most = 1.1,
           .prerequisite = true, .advice = "Keep the swizzle, in the copies and in the loads.");
    BUDGET("share of the loaded bytes copied during an mma", ASYNC_OVERLAPPED_BYTES,
           .per = count(GLOBAL_LOAD_BYTES), .at_least = 0.7,
           .advice = "Copy both a and b with cp.async. Start a later round's copies, multiply "
                     "this round's tiles, and only then wait.");
    BUDGET("share of the multiply-adds made during a copy", TENSOR_FMAS_DURING_COPIES,
           .per = count(TENSOR_FMAS), .at_least = 0.6,
           .advice = "Start the copies before add_products, and let no wait come between that "
                     "covers them.");
}

const Exercise exercise = {
    .functions = {"void pipelined_product" HALF_PRODUCT_PARAMETERS},
    .run = run,
    HALF_PRODUCT_SIZES(128),
    .cases = {{.rows = 128, .cols = 128, .inner = 64},
              {.rows = 128, .cols = 256, .inner = 128},
              {.rows = 256, .cols = 128, .inner = 320},
              {.rows = 128, .cols = 128, .inner = 192, SECOND_CALL}},
    .budgets = budgets,
    .technique_case = {.rows = 256, .cols = 256, .inner = 512},
    .speedup = 950,
    .cpu_ms = 1800,
    .on_tensor_cores = true,
    .skeleton_is_correct = true,
    .capability = 80,
};
