// Each short cut for a whole warp gives what the general form gives, lane by lane.
#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/instructions/texture.h"
#include "sim/memory/written.h"
#include "sim/observers/costs/costs.h"
#include "tests/unit/unit.h"

enum { TRIALS = 4000, BYTES = 8192, SLOT = WARP_SIZE * 4 };

static uint64_t seed;

static uint32_t below(uint32_t bound) {
    return (uint32_t)(random_next(&seed) % bound);
}

static Lanes some_lanes(void) {
    Lanes lanes = below(2)   ? ALL_LANES
                  : below(2) ? ALL_LANES >> below(WARP_SIZE)
                             : below(ALL_LANES);
    return lanes ? lanes : 1;
}

// Strided, crowded or scattered, within BYTES.
static AccessPattern some_pattern(void) {
    AccessPattern pattern = {.lanes = some_lanes(), .width = 1U << below(5)};
    uint32_t count = BYTES / pattern.width, start = below(count), stride = below(2) ? below(40) : 1,
             spread = below(2) ? 1 : 1 + below(count >> below(9));
    FOR_EACH_LANE(lane)
        pattern.addresses[lane] =
            (uint64_t)(start + (uint32_t)lane * stride + below(spread)) % count * pattern.width;
    return pattern;
}

static bool has_the_bytes_of(const Shape *shape, const AccessPattern *pattern) {
    uint64_t wanted[BYTES / 64] = {0}, found[BYTES / 64] = {0}, twice = 0;
    FOR_ACTIVE_LANES(lane, pattern->lanes) {
        uint64_t at = pattern->addresses[lane], bits = low_bits(UINT64_MAX, pattern->width)
                                                       << at % 64;
        twice |= wanted[at / 64] & bits;
        wanted[at / 64] |= bits;
    }
    Request request = {.shape = shape,
                       .offset = pattern->addresses[first_lane(pattern->lanes)],
                       .masks = &(ByteMasks){0}};
    FOR_EACH_MASK(mask, &request) found[mask->word] |= mask->bits;
    // With one byte unwritten, all can be written only if it is none of the request's.
    uint64_t written[BYTES / 64],
        gap = pattern->addresses[below(WARP_SIZE)] + below(pattern->width);
    memset(written, 0xFF, sizeof written);
    written[gap / 64] ^= UINT64_C(1) << gap % 64;
    return memcmp(wanted, found, sizeof wanted) == 0 &&
           shape->overlaps == (shape->has_bitmap && twice) &&
           !(wanted[gap / 64] >> gap % 64 & 1 && is_amid_written((uint8_t *)written, &request));
}

TEST(a_kept_shape_is_that_of_its_request) {
    Shapes shapes = {0};
    const Shape *shape = NULL;
    int wrong = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        seed = trial * trial % 1999; // so that patterns return, after more than are kept
        AccessPattern pattern = some_pattern();
        shape = shape_of(&shapes, shape, pattern.addresses, pattern.lanes, pattern.width);
        wrong += !has_the_bytes_of(shape, &pattern);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(shapes.kept > KEPT_SHAPES && shapes.versions < TRIALS);
    shapes_free(&shapes);
}

TEST(quick_prices_are_those_of_the_rules) {
    Shapes shapes = {0};
    int wrong = 0;
    for (seed = 0; shapes.versions < TRIALS / 2;) {
        AccessPattern pattern = some_pattern();
        FOR_EACH_LANE(lane) pattern.addresses[lane] += (UINT64_C(1) << 32) - BYTES / 2;
        const Shape *shape =
            shape_of(&shapes, NULL, pattern.addresses, pattern.lanes, pattern.width);
        uint64_t first = pattern.addresses[first_lane(pattern.lanes)];
        Price global = quick_price(SPACE_GLOBAL, shape, first, false),
              shared = quick_price(SPACE_SHARED, shape, first, false);
        wrong += global.cost != count_sectors(&pattern) ||
                 global.least != least_sectors(&pattern) || global.lines != count_lines(&pattern);
        wrong += pattern.width > BANK_BYTES ? shared.cost != 0
                                            : shared.cost != count_wavefronts(&pattern) ||
                                                  shared.least != least_wavefronts(&pattern);
        wrong +=
            quick_price(SPACE_CONST, shape, first, false).cost != count_constant_passes(&pattern);
        wrong +=
            quick_price(SPACE_SHARED, shape, first, true).cost != count_atomic_passes(&pattern);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    shapes_free(&shapes);
}

static Texture some_texture(Allocation *memory) {
    TexelFormat format = {below(3), 1U << below(3), 1U << below(3)};
    if (format.kind == CHANNEL_FLOAT) format.channel_bytes = 2U << below(2);
    Texture texture = {memory,
                       .offset = 16 * (size_t)below(3),
                       .size = {1 + below(20), 1 + below(20), 1},
                       .format = format,
                       .is_buffer = !below(6),
                       .address_mode = {below(4), below(4)},
                       .normalized_coordinates = below(2),
                       .normalized_values =
                           format.kind != CHANNEL_FLOAT && format.channel_bytes < 4 && below(2),
                       .border = {1, 2, 3, 4}};
    texture.pitch = ((size_t)texture.size[0] + below(3)) * texel_bytes(format);
    texture.linear_filter = (format.kind == CHANNEL_FLOAT || texture.normalized_values) && below(3);
    memory->size = below(8) ? BYTES : below(BYTES / 8);
    written_fill(memory->written, 0, BYTES, true);
    written_fill(memory->written, below(BYTES / 8), below(4) ? 0 : 16, false);
    return texture;
}

static uint32_t some_coordinate(const Texture *texture, int axis, float reach) {
    if (texture->is_buffer) return below((uint32_t)texture->size[0] + (reach > 1));
    float place = ((float)below(1 << 12) / (1 << 12) - 0.5F) * reach + 0.5F,
          size = (float)texture->size[axis];
    if (!below(4)) place = (floorf(place * size) + 0.5F) / size;
    return below(999) ? float_bits(texture->normalized_coordinates ? place : place * size)
                      : FLOAT_NAN;
}

TEST(a_warps_fetch_is_that_of_each_lane) {
    static uint8_t bytes[BYTES], written[BYTES / 8 + 9];
    Allocation memory = {.bytes = bytes, .written = written};
    seed = 0;
    for (size_t i = 0; i < BYTES; i++) bytes[i] = (uint8_t)below(256);
    int wrong = 0, served = 0;
    for (int trial = 0; trial < TRIALS / 2; trial++) {
        Texture texture = some_texture(&memory);
        bool is_float = texture.format.kind == CHANNEL_FLOAT || texture.normalized_values;
        TexelRequest request = {.by_index = texture.is_buffer, .wants_float = is_float};
        uint32_t at[2][WARP_SIZE], together[4][WARP_SIZE], alone[4];
        float reach = (const float[]){0.5F, 1, 5, 3e6F}[below(4)];
        for (int axis = 0; axis < 2; axis++)
            FOR_EACH_LANE(lane) at[axis][lane] = some_coordinate(&texture, axis, reach);
        if (!texture_fetch_warp(&texture, &request, at[0], at[1], together)) continue;
        served++;
        FOR_EACH_LANE(lane) {
            request.index = (int32_t)at[0][lane];
            for (int axis = 0; axis < 2; axis++) request.at[axis] = as_float(at[axis][lane]);
            wrong += texture_fetch(&texture, &request, alone) != NO_FAULT;
            for (int k = 0; k < 4; k++)
                wrong += alone[k] != together[k][lane] && !(is_float && isnan(as_float(alone[k])) &&
                                                            isnan(as_float(together[k][lane])));
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(served > TRIALS / 8 && served < TRIALS / 2);
}

static void add_lanes(void *state, Warp *warp, Lanes lanes) {
    (void)warp;
    *(uint64_t *)state = *(uint64_t *)state * 31 + lanes;
}

static Instruction some_exchange(uint32_t registers[][WARP_SIZE], Lanes lanes) {
    static const Instruction forms[] = {
        {.opcode = OP_SHFL, .mode = MODE_UP},     {.opcode = OP_SHFL, .mode = MODE_DOWN},
        {.opcode = OP_SHFL, .mode = MODE_BFLY},   {.opcode = OP_SHFL, .mode = MODE_IDX},
        {.opcode = OP_VOTE, .mode = MODE_BALLOT}, {.opcode = OP_VOTE, .mode = MODE_ALL},
        {.opcode = OP_VOTE, .mode = MODE_UNI},    {.opcode = OP_SYNCWARP}};
    Instruction in = forms[below(COUNT_OF(forms))];
    in.at.file = "test";
    in.source_count = in.opcode == OP_SHFL ? 4 : in.opcode == OP_VOTE ? 2 : 1;
    for (uint32_t k = 0; k < 4; k++) in.sources[k] = (Operand){1, .slot = (3 + k) * SLOT};
    in.sources[0].negated = in.opcode == OP_VOTE && below(2);
    in.results[0] = (Operand){1, .slot = below(2) ? SLOT : 3 * SLOT};
    if (in.opcode == OP_SHFL) in.predicate_result = (Operand){1, .slot = 2 * SLOT};
    uint32_t width = 1U << below(6), step = below(WARP_SIZE), style = below(4),
             odds = 1 + below(40);
    FOR_EACH_LANE(lane) {
        Lanes tile = ALL_LANES >> (WARP_SIZE - width) << (lane & -(int)width);
        registers[3][lane] = in.opcode == OP_SHFL ? below(ALL_LANES) : below(odds) != 0;
        registers[4][lane] = step;
        registers[5][lane] = (WARP_SIZE - width) << 8 | (in.mode == MODE_UP ? 0 : 31);
        registers[2 + in.source_count][lane] =
            (const Lanes[]){ALL_LANES, lanes, tile, lanes & ~(below(50) ? 0 : tile)}[style];
    }
    return in;
}

TEST(a_warps_shuffle_or_vote_is_that_of_each_lane) {
    static Worker worker = {.threads_per_block = WARP_SIZE};
    int wrong = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        alignas(64) uint32_t registers[2][7][WARP_SIZE] = {0};
        uint64_t meetings[2] = {0};
        bool is_done[2];
        for (int way = 0; way < 2; way++) {
            seed = trial;
            Lanes lanes = some_lanes();
            Instruction in = some_exchange(registers[way], lanes);
            Warp warp = {&worker, .live = below(2) ? lanes : ALL_LANES};
            Path path = {&(Frame){.registers = (uint8_t *)registers[way]}, &(Step){.in = &in},
                         .lanes = lanes};
            *LISTENERS(&worker, on_syncwarp) =
                (Listener){(void (*)(void))add_lanes, &meetings[way]};
            is_done[way] = (way ? try_warp_sync : try_lane_by_lane)(&warp, &path);
        }
        wrong += is_done[0] != is_done[1] || meetings[0] != meetings[1] ||
                 memcmp(registers[0][1], registers[1][1], 6 * sizeof **registers) != 0;
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

TEST(a_quick_product_is_the_general_one) {
    int wrong = 0, served = 0;
    seed = 0;
    for (int trial = 0; trial < TRIALS / 20; trial++) {
        static const Type types[] = {TYPE_F16, TYPE_BF16, TYPE_TF32, TYPE_S8, TYPE_U8};
        Type type = types[below(5)], sum = type_bits(type) == 8 ? TYPE_S32 : TYPE_F32;
        int tiles = 1 + (int)below(2);
        Product product = {16,      8,    tiles * 128 / (int)type_bits(type),
                           sum,     type, sum == TYPE_S32 ? types[3 + below(2)] : type,
                           .c = sum};
        Instruction in = {.opcode = OP_PRODUCT, .type = sum, .product = &product};
        uint32_t factors = 3 * (uint32_t)tiles, kept = below(4) ? 0xBFFFBFFF : ALL_LANES;
        alignas(64) uint32_t quick[10][WARP_SIZE] = {0}, general[10][WARP_SIZE];
        for (uint32_t k = 0; k < factors + 4; k++) {
            in.sources[k].slot = k * SLOT;
            FOR_EACH_LANE(lane)
                quick[k][lane] = below(ALL_LANES) & (below(300) ? 0xBFFFBFFF : kept);
        }
        memcpy(in.results, in.sources + factors, 4 * sizeof(Operand));
        memcpy(general, quick, sizeof quick);
        if (!multiply_quickly(&in, (uint8_t *)quick)) continue;
        served++;
        move_fragments(&(Step){.in = &in}, (uint8_t *)general);
        wrong += memcmp(quick, general, sizeof quick) != 0;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(served > TRIALS / 40);
}
