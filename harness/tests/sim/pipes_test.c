// The machine code expected here is what ptxas 13.0 makes for sm_90.
#include "sim/passes/pipes.h"

#include <stdlib.h>

#include "base/text.h"
#include "sim/passes/passes.h"
#include "tests/unit/unit.h"

typedef struct {
    WorkKind first;
    float slots;
    int copies;
} Summary;

static Summary lowered(const char *body) {
    char *text = format_string(".entry k() { .reg .pred %%p; .reg .b32 %%r<4>; .reg .f32 %%f;"
                               ".reg .f64 %%d; .reg .b64 %%a, %%o; %s }",
                               body);
    PtxModule *module = ptx_compile(text);
    const Function *kernel = ptx_function(module, "k");
    Lowered *all = lower(kernel);
    size_t first = 0;
    while (kernel->code.items[first].opcode == OP_UNSET) first++;
    Summary summary = {all[first].kind, 0, 0};
    for (size_t i = 0; i < kernel->code.count; i++) {
        if (kernel->code.items[i].opcode != OP_RET) summary.slots += all[i].slots;
        summary.copies += all[i].copies;
    }
    free(all);
    ptx_free(module);
    free(text);
    return summary;
}

TEST(instructions_are_sorted_by_pipe) {
    CU_ASSERT(is_double_work(lowered("cvt.f64.f32 %d, %f;").first));
    CU_ASSERT(is_double_work(lowered("mul.f64 %d, %d, %d;").first));
    CU_ASSERT(!is_double_work(lowered("ld.global.f64 %d, [%a];").first));
    CU_ASSERT(is_division(lowered("sqrt.rn.f32 %f, %f;").first));
    CU_ASSERT(is_division(lowered("rem.s32 %r0, %r0, %r1;").first));
    CU_ASSERT(!is_division(lowered("rem.s32 %r0, %r0, 10;").first));
    CU_ASSERT_EQUAL(lowered("div.approx.f32 %f, %f, %f;").first, WORK_OF_SPECIAL);
    CU_ASSERT_EQUAL(lowered("sin.approx.f32 %f, %f;").first, WORK_OF_SPECIAL);
}

TEST(an_address_takes_one_instruction_and_a_division_ten) {
    const char *load = "cvta.to.global.u64 %a, %a; mul.wide.s32 %o, %r0, 4; add.s64 %a, %a, %o;"
                       "ld.global.f32 %f, [%a];";
    CU_ASSERT_DOUBLE_EQUAL(lowered(load).slots, 2, 0.1);
    CU_ASSERT_DOUBLE_EQUAL(lowered("div.rn.f32 %f, %f, %f;").slots, 10, 0.1);
}

#define LOOP(step)                                                                                 \
    "L: add.f32 %f, %f, %f; add.s32 %r0, %r0, " step "; setp.lt.s32 %p, %r0, %r2; @%p bra L;"

TEST(only_a_loop_with_a_constant_step_is_unrolled) {
    CU_ASSERT_EQUAL(lowered(LOOP("4")).copies, 4);
    CU_ASSERT_EQUAL(lowered(LOOP("%r1")).copies, 0);
}

TEST(a_second_division_by_one_divisor_uses_the_same_reciprocal) {
    float same = lowered("rem.s32 %r0, %r0, %r1; rem.s32 %r2, %r2, %r1;").slots,
          other = lowered("rem.s32 %r0, %r0, %r1; rem.s32 %r2, %r2, %r3;").slots;
    CU_ASSERT_DOUBLE_EQUAL(other - same, 11, 0.1);
}

#define COUNT_TO(end)                                                                              \
    "mov.u32 %r0, 0; L: div.s32 %r1, %r0, 9; mad.lo.s32 %r2, %r2, %r1, %r2; add.s32 %r0, %r0, 1;"  \
    "setp.lt.s32 %p, %r0, " end "; @%p bra L; st.global.u32 [%a], %r2;"

TEST(what_follows_from_the_counter_of_a_short_constant_loop_is_free) {
    CU_ASSERT(lowered(COUNT_TO("27")).slots + 3 <= lowered(COUNT_TO("27000")).slots);
    CU_ASSERT_DOUBLE_EQUAL(lowered(COUNT_TO("27000")).slots, lowered(COUNT_TO("%r3")).slots, 0.1);
}
