// 09.3 Warp tiles.
#include "../product_check.h"

static void run(Case shape) {
    check_product("warp_tiles", shape);
}

static void budgets(Case shape) {
    BUDGET("shared load wavefronts per 1,024 multiply-adds", SHARED_LOAD_WAVEFRONTS,
           .per = multiply_adds(shape) / 1024, .at_most = 4,
           .advice =
               "A float4 load takes 2 wavefronts, not 4, if every lane l reads the same vector "
               "as lane l ^ 1, or every one as l ^ 2. Arrange that for both a and b.");
    BUDGET("barriers per 2^20 multiply-adds", BARRIERS, .per = multiply_adds(shape) / (1 << 20),
           .at_most = 5,
           .advice = "With two pairs of tiles, one can be filled while the other is read, and a "
                     "round needs only one barrier.");
    BUDGET("share of the loads that are waited for", AWAITED_LOAD_BYTES,
           .per = count(WATCHED_LOAD_BYTES), .at_most = 0.75,
           .advice = "A warp waits where it first uses a loaded value. Fetch the next round into "
                     "registers, then multiply this round, and only then fill the other tiles. If "
                     "the fill is under an `if`, put the fetch under the same test, or nvcc may "
                     "move the loads down to it.");
    budget_sectors(shape, true);
    budget_no_spills();
}

const Exercise exercise = {
    .functions = {"void warp_tiles" PRODUCT_PARAMETERS},
    .run = run,
    .budgets = budgets,
    PRODUCT_SHAPES,
    .speedup = 325,
    .cpu_ms = 2100,
    .skeleton_is_correct = true,
};
