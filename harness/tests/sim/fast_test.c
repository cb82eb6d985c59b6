// Every vectorised handler gives the same bits as the general one, and leaves other lanes alone.
#include <math.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "sim/engine/code.h"
#include "sim/engine/instructions/arithmetic.h"
#include "sim/ptx/parser.h"
#include "tests/unit/unit.h"

enum { SLOT = WARP_SIZE * 8, ROUNDS = 100 };

static uint64_t awkward_value(uint64_t *seed) {
    static const uint64_t edges[] = {0,
                                     1,
                                     31,
                                     32,
                                     63,
                                     64,
                                     UINT64_MAX,
                                     0x80000000,
                                     0x7FFFFFFF,
                                     0x7F800000,
                                     0xFF800000,
                                     0x7FC00000,
                                     0x3F800000,
                                     0x00800000,
                                     0x00800001,
                                     0x807FFFFF,
                                     0x3F7FFFFF,
                                     0x8000000000000000,
                                     0x7FF0000000000000};
    uint64_t choice = random_next(seed);
    return choice & 1 ? edges[choice / 2 % COUNT_OF(edges)] : random_next(seed);
}

static Instruction instruction_for(const FastForm *form, const char *mnemonic) {
    Instruction in = {.mnemonic = mnemonic, .result_count = 1};
    decode_mnemonic(&in);
    in.results[0] = (Operand){.value = 1, .slot = SLOT, .wide = form->result_bytes == 8};
    for (uint8_t k = 0; !has_fitting_operands(&in) && k < 4; k++)
        in.sources[in.source_count++] =
            (Operand){.value = 2U + k, .slot = (2U + k) * SLOT, .wide = form->source_bytes[k] == 8};
    return in;
}

static bool results_agree(const Instruction *in, uint64_t fast, uint64_t general) {
    if (in->type == TYPE_F64 && isnan(as_double(fast))) return isnan(as_double(general));
    unsigned bits = in->opcode == OP_SETP || in->mode == MODE_WIDE ? 64 : type_bits(in->type);
    return low_bits(fast ^ general, bits) == 0;
}

static void compare_handlers(const FastForm *form, const char *mnemonic) {
    Instruction in = instruction_for(form, mnemonic);
    Step step = {.in = &in,
                 .d = SLOT,
                 .a = in.sources[0].slot,
                 .b = in.sources[1].slot,
                 .c = in.sources[2].slot};
    bool agree = fast_handler(&in) == form->run;
    for (uint64_t seed = 1, round = 0; round < ROUNDS; round++) {
        alignas(64) uint8_t fast[6 * SLOT] = {0}, general[6 * SLOT];
        for (int k = 0; k < in.source_count; k++) {
            uint64_t kept = type_of_source(&in, k) == TYPE_PRED ? 1 : UINT64_MAX;
            FOR_EACH_LANE(lane) write_lane(fast, &in.sources[k], lane, awkward_value(&seed) & kept);
        }
        FOR_EACH_LANE(lane) write_lane(fast, &in.results[0], lane, random_next(&seed));
        memcpy(general, fast, sizeof fast);
        Lanes lanes = round % 2 ? ALL_LANES : (Lanes)random_next(&seed);
        form->run(&step, fast, lanes, NULL);
        general_handler (&in)(&step, general, lanes, NULL);
        FOR_EACH_LANE(lane)
            agree &= results_agree(&in, read_lane(fast, &in.results[0], lane),
                                   read_lane(general, &in.results[0], lane));
    }
    if (!agree) fprintf(stderr, "the two handlers differ on %s\n", mnemonic);
    CU_ASSERT(agree);
}

static void compare_table(const FastForm *table, const char *prefix) {
    for (const FastForm *form = table; form->run; form++) {
        char *words = copy_string(form->mnemonics), *rest = words;
        for (const char *word; (word = strsep(&rest, " "));) {
            char *mnemonic = format_string("%s%s", prefix, word);
            compare_handlers(form, mnemonic);
            free(mnemonic);
        }
        free(words);
    }
}

TEST(fast_arithmetic_equals_the_general) {
    compare_table(fast_arithmetic, "");
}

TEST(halves_are_joined_and_split_as_the_general_does) {
    for (uint64_t seed = 1, round = 0; round < ROUNDS; round++) {
        bool wide = round % 2, joins = round / 2 % 2;
        Instruction in = {.mnemonic = wide ? "mov.b64" : "mov.b32",
                          .result_count = 2 - joins,
                          .source_count = 1 + joins};
        decode_mnemonic(&in);
        *(joins ? in.results : in.sources) = (Operand){1, SLOT, .wide = wide};
        for (uint32_t k = 0; k < 2; k++)
            (joins ? in.sources : in.results)[k] = (Operand){2 + k, .slot = (2 + k) * SLOT};
        Step step = {
            .in = &in, .d = in.results[0].slot, .a = in.sources[0].slot, .b = in.sources[1].slot};
        alignas(64) uint8_t fast[4 * SLOT], general[4 * SLOT];
        for (size_t i = 0; i < sizeof fast; i++) fast[i] = general[i] = (uint8_t)random_next(&seed);
        Lanes lanes = (Lanes)random_next(&seed);
        fast_handler (&in)(&step, fast, lanes, NULL);
        general_handler (&in)(&step, general, lanes, NULL);
        for (int k = 0; k < in.result_count; k++) {
            FOR_EACH_LANE(lane)
                CU_ASSERT(!low_bits(read_lane(fast, &in.results[k], lane) ^
                                        read_lane(general, &in.results[k], lane),
                                    type_bits(in.type) / in.result_count));
        }
    }
}

TEST(fast_comparisons_equal_the_general) {
    static const char *const prefixes[] = {"setp.eq.", "setp.ne.",  "setp.lt.",
                                           "setp.ge.", "setp.gtu.", "setp.nan."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) compare_table(fast_comparisons, prefixes[i]);
}
