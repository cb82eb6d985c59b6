// 14.1 A product with WMMA.
#include "../half_product_check.h"

static void run(Case shape) {
    check_product("wmma_product", shape);
}

static void budgets(Case shape) {
    budget_tensor_cores(shape, false);
    BUDGET("bytes loaded from global memory per 1,024 multiply-adds", GLOBAL_LOAD_BYTES,
           .plus = LOCAL_BYTES, .per = multiply_adds(shape) / 1024, .at_most = 128,
           .advice = "Use each fragment more than once: give a warp 2 by 2 accumulators or more. "
                     "Local memory counts too, so index them only in loops that are unrolled.");
}

const Exercise exercise = {
    .functions = {"void wmma_product" HALF_PRODUCT_PARAMETERS},
    .run = run,
    HALF_PRODUCT_SIZES(64),
    .cases = {{.rows = 64, .cols = 64, .inner = 64},
              {.rows = 64, .cols = 192, .inner = 128},
              {.rows = 192, .cols = 128, .inner = 64},
              {.rows = 64, .cols = 64, .inner = 192, SECOND_CALL}},
    .budgets = budgets,
    .technique_case = {.rows = 256, .cols = 256, .inner = 64},
    .speedup = 360,
    .cpu_ms = 1820,
    .on_tensor_cores = true,
    .skeleton_is_correct = true,
};
