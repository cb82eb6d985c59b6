// What the tensor cores do in registers. ptx/fragments.h has the layout, and ptx/matrix_macros.c
// the loads and stores.
//
// A product is summed in doubles and rounded once. A GPU cuts the low bits off each term instead,
// so whole numbers agree bit for bit, and other sums to within their last places.
#include <math.h>

#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/lane_data.h"

enum { MOST_LINES = 16, LONGEST_LINE = 32, COLUMNS = 8, ROWS_AT_ONCE = 4 };

static uint32_t *lanes_of(uint8_t *registers, const Operand *operand) {
    return (uint32_t *)(registers + operand->slot);
}

static Fault fault_at(FaultKind kind, const Warp *warp, const Step *step, int lane) {
    return (Fault){kind, warp, lane, .at = line_of(warp->frame->routine, step->in), .in = step->in};
}

static void require_whole_warp(const Step *step, Lanes lanes, Warp *warp) {
    if (lanes == ALL_LANES) return;
    Fault fault = fault_at(FAULT_PART_OF_WARP, warp, step, first_lane(lanes));
    fault.number = lanes;
    fault.other = (uint32_t)first_lane(~lanes);
    stop_at_fault(KERNEL_TRAPPED, fault);
}

// The `index`th element of a fragment, for each lane.
static void decode_elements(const uint8_t *registers, const Operand *operands, Type type, int index,
                            double *restrict values) {
    int each = elements_per_register(type), shift = index % each * (32 / each);
    const uint32_t *words = (const uint32_t *)(registers + operands[index / each].slot);
    switch (type) {
    case TYPE_F16:
        FOR_EACH_LANE(lane) values[lane] = half_as_float(words[lane] >> shift);
        break;
    case TYPE_BF16:
        FOR_EACH_LANE(lane) values[lane] = as_float(words[lane] >> shift << 16);
        break;
    case TYPE_TF32:
        FOR_EACH_LANE(lane) values[lane] = as_float(words[lane] & TF32_KEPT);
        break;
    case TYPE_F32:
        FOR_EACH_LANE(lane) values[lane] = as_float(words[lane]);
        break;
    case TYPE_F64:
        FOR_EACH_LANE(lane) values[lane] = as_double(read_lane(registers, &operands[index], lane));
        break;
    default: FOR_EACH_LANE(lane) values[lane] = (double)(int64_t)extend(words[lane] >> shift, type);
    }
}

static void encode_elements(const Instruction *in, uint8_t *registers, int index,
                            const double *values) {
    const Operand *result = &in->results[index / elements_per_register(in->type)];
    uint32_t *words = lanes_of(registers, result);
    switch (in->type) {
    case TYPE_F32:
        FOR_EACH_LANE(lane) words[lane] = float_bits((float)values[lane]);
        break;
    case TYPE_F64:
        FOR_EACH_LANE(lane) write_lane(registers, result, lane, double_bits(values[lane]));
        break;
    case TYPE_F16:
        FOR_EACH_LANE(lane) {
            uint32_t half = (uint32_t)encode_real(values[lane], TYPE_F16, in);
            words[lane] = index % 2 ? words[lane] | half << 16 : half;
        }
        break;
    default:
        FOR_EACH_LANE(lane)
            words[lane] = (uint32_t)(int64_t)(in->flags & FLAG_SATFINITE
                                                  ? fmax(fmin(values[lane], INT32_MAX), INT32_MIN)
                                                  : values[lane]);
    }
}

// Where lane 0 has that element, in a matrix whose steps to the next line and along one are given.
static int place_of(Fragment fragment, int index, int line_step, int along_step) {
    TilePlace tile = tile_place(fragment, index / run_length(fragment));
    return tile.line * line_step + (tile.along + index % run_length(fragment)) * along_step;
}

static inline int lane_place(Fragment fragment, int lane, int line_step, int along_step) {
    return lane / LANES_PER_LINE * line_step +
           lane % LANES_PER_LINE * run_length(fragment) * along_step;
}

// Most rows are held as runs of two, and those are put together a whole tile at a time.
static void unpack_pairs(const uint8_t *registers, const Operand *operands, Fragment fragment,
                         double *matrix, int line_step) {
    for (int i = 0; i < 2 * tile_count(fragment); i += 2) {
        double first[WARP_SIZE], second[WARP_SIZE], tile[2 * WARP_SIZE];
        decode_elements(registers, operands, fragment.type, i, first);
        decode_elements(registers, operands, fragment.type, i + 1, second);
        FOR_EACH_LANE(lane) tile[2 * lane] = first[lane], tile[2 * lane + 1] = second[lane];
        double *start = matrix + place_of(fragment, i, line_step, 1);
        for (ptrdiff_t line = 0; line < TILE_LINES; line++)
            memcpy(start + line * line_step, tile + line * TILE_LINES, sizeof tile / TILE_LINES);
    }
}

// Returns the operands that follow the fragment's.
static const Operand *unpack(const uint8_t *registers, const Operand *operands, Fragment fragment,
                             double *matrix, int line_step, int along_step) {
    if (run_length(fragment) == 2 && along_step == 1) {
        unpack_pairs(registers, operands, fragment, matrix, line_step);
        return operands + register_count(fragment);
    }
    int places[WARP_SIZE];
    FOR_EACH_LANE(lane) places[lane] = lane_place(fragment, lane, line_step, along_step);
    for (int i = 0; i < fragment.lines * fragment.length / WARP_SIZE; i++) {
        double values[WARP_SIZE], *start = matrix + place_of(fragment, i, line_step, along_step);
        decode_elements(registers, operands, fragment.type, i, values);
        FOR_EACH_LANE(lane) start[places[lane]] = values[lane];
    }
    return operands + register_count(fragment);
}

// Four rows at once, in vectors, so that no addition waits for the one before.
static void add_products(double *sums, const double *a, const double *b, int depth) {
    typedef double HalfRow __attribute__((vector_size(COLUMNS / 2 * sizeof(double))));
    HalfRow rows[ROWS_AT_ONCE][2], right[2];
    memcpy(rows, sums, sizeof rows);
    for (ptrdiff_t k = 0; k < depth; k++) {
        memcpy(right, b + k * COLUMNS, sizeof right);
        for (ptrdiff_t row = 0; row < ROWS_AT_ONCE; row++) {
            rows[row][0] += a[row * LONGEST_LINE + k] * right[0];
            rows[row][1] += a[row * LONGEST_LINE + k] * right[1];
        }
    }
    memcpy(sums, rows, sizeof rows);
}

static void multiply(const Instruction *in, const Product *product, uint8_t *registers) {
    double a[MOST_LINES * LONGEST_LINE], b[LONGEST_LINE * COLUMNS], sums[MOST_LINES * COLUMNS];
    const Operand *next = unpack(registers, in->sources, left_of(product), a, LONGEST_LINE, 1);
    next = unpack(registers, next, right_of(product), b, 1, COLUMNS);
    unpack(registers, next, sums_of(product, product->c), sums, COLUMNS, 1);
    for (ptrdiff_t row = 0; row < product->m; row += ROWS_AT_ONCE)
        add_products(sums + row * COLUMNS, a + row * LONGEST_LINE, b, product->k);

    Fragment result = sums_of(product, product->d);
    for (int i = 0; i < product->m * COLUMNS / WARP_SIZE; i++) {
        double values[WARP_SIZE], *start = sums + place_of(result, i, COLUMNS, 1);
        FOR_EACH_LANE(lane) values[lane] = start[lane_place(result, lane, COLUMNS, 1)];
        encode_elements(in, registers, i, values);
    }
}

// m8n8k4: lanes 0 to 3 and 16 to 19 share the first product, the next four of each the second.
// Each lane has one line of A and of B, or with the other layout, one k of four lines.
static double fourfold_operand(double elements[4][WARP_SIZE], bool by_lines, int lane, int line,
                               int k) {
    int first = (lane & 12) + line / 4 * 16;
    return by_lines ? elements[k][first + line % 4] : elements[line % 4][first + k];
}

static TilePlace fourfold_sum(Type type, int lane, int i) {
    if (type == TYPE_F16) return (TilePlace){lane % 4 + lane / 16 * 4, i};
    return (TilePlace){(lane & 1) + (i & 2) + lane / 16 * 4, (i & 5) + (lane & 2)};
}

static void multiply_fourfold(const Instruction *in, const Product *product, uint8_t *registers) {
    double a[4][WARP_SIZE], b[4][WARP_SIZE], values[WARP_SIZE], sums[4][8][8];
    for (int i = 0; i < 4; i++) {
        decode_elements(registers, in->sources, TYPE_F16, i, a[i]);
        decode_elements(registers, in->sources + 2, TYPE_F16, i, b[i]);
    }
    for (int i = 0; i < 8; i++) {
        decode_elements(registers, in->sources + 4, product->c, i, values);
        FOR_EACH_LANE(lane) {
            TilePlace at = fourfold_sum(product->c, lane, i);
            for (int k = 0; k < 4; k++)
                values[lane] += fourfold_operand(a, !product->a_by_columns, lane, at.line, k) *
                                fourfold_operand(b, !product->b_by_rows, lane, at.along, k);
            sums[lane / 4 % 4][at.line][at.along] = values[lane];
        }
    }
    for (int i = 0; i < 8; i++) {
        FOR_EACH_LANE(lane) {
            TilePlace at = fourfold_sum(product->d, lane, i);
            values[lane] = sums[lane / 4 % 4][at.line][at.along];
        }
        encode_elements(in, registers, i, values);
    }
}

// A tile of halves, in one register of each lane.
static void transpose_tile(uint32_t *tile) {
    TwoRows *rows = (TwoRows *)tile, shifts = {0, 0, 0, 0, 16, 16, 16, 16};
    transpose_rows(rows); // now each has two columns: of the even rows, and then of the odd
    UNROLLED for (size_t i = 0; i < 4; i++) rows[i] =
        (PICK(rows[i], rows[i], 0, 1, 2, 3, 0, 1, 2, 3) >> shifts & UINT16_MAX) |
        PICK(rows[i], rows[i], 4, 5, 6, 7, 4, 5, 6, 7) >> shifts << 16;
}

static void transpose(const Instruction *in, uint8_t *registers) {
    memmove(registers + in->results[0].slot, registers + in->sources[0].slot,
            WARP_SIZE * sizeof(uint32_t));
    transpose_tile(lanes_of(registers, &in->results[0]));
}

// Lane 8 t + r has row r of tile t, in four registers. Each tile goes to one register of all lanes.
static void deal_rows(const Instruction *in, uint8_t *registers) {
    uint32_t rows[WARP_SIZE * LANES_PER_LINE];
    join_rows(rows, registers, in->sources);
    for (size_t tile = 0; tile < in->result_count; tile++) {
        if (in->flags & FLAG_TRANSPOSES) transpose_tile(rows + tile * WARP_SIZE);
        memcpy(lanes_of(registers, &in->results[tile]), rows + tile * WARP_SIZE,
               WARP_SIZE * sizeof *rows);
    }
}

static void gather_rows(const Instruction *in, uint8_t *registers) {
    uint32_t rows[WARP_SIZE * LANES_PER_LINE] = {0};
    for (size_t tile = 0; tile < in->source_count; tile++) {
        memcpy(rows + tile * WARP_SIZE, lanes_of(registers, &in->sources[tile]),
               WARP_SIZE * sizeof *rows);
        if (in->flags & FLAG_TRANSPOSES) transpose_tile(rows + tile * WARP_SIZE);
    }
    int64_t starts[WARP_SIZE];
    FOR_EACH_LANE(lane) starts[lane] = lane * (int64_t)sizeof(Row);
    deliver_four_words(in->results, registers, (const uint8_t *)rows, starts, ALL_LANES);
}

void move_fragments(const Step *step, uint8_t *registers) {
    const Instruction *in = step->in;
    if (in->opcode == OP_TRANSPOSE) transpose(in, registers);
    if (in->opcode == OP_FROM_ROWS) deal_rows(in, registers);
    if (in->opcode == OP_TO_ROWS) gather_rows(in, registers);
    if (in->product)
        (is_fourfold(in->product) ? multiply_fourfold : multiply)(in, in->product, registers);
}

static void run_on_fragments(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    const Instruction *in = step->in;
    require_whole_warp(step, lanes, warp);
    if (in->product) {
        if ((uint32_t)read_lane(registers, &in->sources[in->source_count - 1], 0) == UNDEFINED_BITS)
            raise_fault(fault_at(FAULT_SUMS_NOT_FILLED, warp, step, 0));
        NOTIFY(warp->worker, on_product, warp, step);
        if (multiply_quickly(in, registers)) return;
    }
    move_fragments(step, registers);
}

static Lanes lanes_unlike_first(const uint8_t *registers, const Operand *operand) {
    const uint64_t *wide = (const uint64_t *)(registers + operand->slot);
    const uint32_t *narrow = (const uint32_t *)wide;
    Lanes lanes = 0;
    if (operand->wide)
        FOR_EACH_LANE(lane) lanes |= -(uint32_t)(wide[lane] != wide[0]) & bit_of_lane[lane];
    else
        FOR_EACH_LANE(lane) lanes |= -(uint32_t)(narrow[lane] != narrow[0]) & bit_of_lane[lane];
    return lanes;
}

// The rules for the pointer and the stride that a fragment is loaded or stored with.
static void run_placement(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    const Instruction *in = step->in;
    require_whole_warp(step, lanes, warp);
    uint64_t address = read_lane(registers, &in->sources[0], 0),
             stride = read_lane(registers, &in->sources[1], 0),
             length = read_lane(registers, &in->sources[2], 0), bytes = type_bits(in->type) / 8;
    Fault fault = fault_at(FAULT_FRAGMENT_DIFFERS, warp, step, 0);
    fault.address = address;
    fault.number = stride;
    fault.other = (uint32_t)bytes;
    Lanes others = lanes_unlike_first(registers, &in->sources[0]) |
                   lanes_unlike_first(registers, &in->sources[1]);
    if (others) {
        fault.lane = first_lane(others);
        stop_at_fault(KERNEL_ILLEGAL_ADDRESS, fault);
    }
    // Operands of bytes or of doubles are only 16 bytes long in their own shapes.
    fault.kind = stride * bytes % 16                 ? FAULT_FRAGMENT_STRIDE
                 : address % MIN(32, length * bytes) ? FAULT_FRAGMENT_MISALIGNED
                 : stride && stride < length         ? FAULT_FRAGMENT_OVERLAPS
                                                     : NO_FAULT;
    if (fault.kind) raise_fault(fault);
}

Handler *tensor_handler(const Instruction *in) {
    if (in->opcode == OP_PLACEMENT) return run_placement;
    return in->opcode >= OP_PRODUCT && in->opcode <= OP_TO_ROWS ? run_on_fragments : NULL;
}
