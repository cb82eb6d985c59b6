// 09.2 Vector loads.
#include "../product_check.h"

static void run(Case shape) {
    check_product("vector_loads", shape);
}

static void budgets(Case shape) {
    BUDGET("bytes per global load request", GLOBAL_LOAD_BYTES, .per = count(GLOBAL_LOAD_REQUESTS),
           .at_least = 512, .second_limit = 256,
           .advice = "Load an aligned vector as one float4, so that each of a warp's 32 lanes gets "
                     "16 bytes from one instruction.");
    BUDGET("shared store wavefronts over the minimum", SHARED_STORE_WAVEFRONTS,
           .over_minimum = true, .at_most = 1,
           .advice = "Lanes that store to different rows of a tile meet in the same banks. Pad the "
                     "rows, by a whole vector so that they stay aligned.");
    BUDGET("shared load wavefronts per 1,024 multiply-adds", SHARED_LOAD_WAVEFRONTS,
           .per = multiply_adds(shape) / 1024, .at_most = 6,
           .advice = "Neighbouring lanes must read neighbouring vectors, or the same one. Split "
                     "each thread's 8 columns into two vectors, half a tile apart.");
    BUDGET("global load sectors over the minimum", GLOBAL_LOAD_SECTORS, .over_minimum = true,
           .at_most = 1, .prerequisite = true,
           .advice = "A sector holds two vectors. Let two lanes of one request load them both.");
    budget_sectors(shape, true);
    budget_no_spills();
}

const Exercise exercise = {
    .functions = {"void vector_loads" PRODUCT_PARAMETERS},
    .run = run,
    .budgets = budgets,
    PRODUCT_SHAPES,
    .second_case = {.rows = 128, .cols = 132, .inner = 16},
    .speedup = 280,
    .cpu_ms = 2700,
    .skeleton_is_correct = true,
};
