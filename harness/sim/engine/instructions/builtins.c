// The functions that a GPU's driver supplies: printf, assert, malloc, free and one for graphs.
#include <stdlib.h>

#include "sim/engine/instructions/arithmetic.h"
#include "sim/engine/worker.h"
#include "sim/memory/handle.h"
#include "sim/record/line_counts.h"

enum { MAX_PRINTED_BYTES = 16 << 20, MAX_FIELD = 4096 };

static uint64_t argument(const Step *step, const Warp *warp, int lane, uint32_t index) {
    const Call *call = step->in->call;
    if (index >= call->argument_count) return 0;
    return load_bits(argument_bytes(warp, warp->frame, lane, call->arguments[index]),
                     call->arguments[index].size);
}

static void give_result(const Step *step, const Warp *warp, int lane, uint64_t bits) {
    Span result = step->in->call->result;
    if (result.size) store_bits(argument_bytes(warp, warp->frame, lane, result), result.size, bits);
}

static SourceLine line_of_call(const Step *step, const Warp *warp) {
    return line_of(warp->frame->routine, step->in);
}

static char *device_string(const Step *step, Warp *warp, int lane, uint64_t address) {
    if (!address) return copy_string("(null)");
    Text text = {0};
    const uint8_t *next;
    while ((next = peek(warp, lane, address + text.length, 1)) && *next)
        text_append(&text, (const char *)next, 1);
    if (!next)
        raise_fault((Fault){text.length ? FAULT_ENDLESS_STRING : FAULT_HOST_STRING, warp, lane,
                            .at = line_of_call(step, warp)});
    return text_take(&text);
}

// The values of a printf lie in one buffer, each aligned to its size.
typedef struct {
    const Step *step;
    Warp *warp;
    int lane, count;
    uint64_t next;
} Values;

static uint64_t next_value(Values *values, size_t size) {
    values->next = round_up(values->next, size);
    const uint8_t *bytes = peek(values->warp, values->lane, values->next, size);
    values->next += size;
    values->count++;
    return bytes ? load_bits(bytes, size) : 0;
}

// A pointer among the values would lie at the next multiple of 8 bytes.
static void check_for_address(const Values *values) {
    const uint8_t *bytes = peek(values->warp, values->lane, round_up(values->next, 8), 8);
    if (bytes && peek(values->warp, values->lane, load_bits(bytes, 8), 1))
        raise_fault((Fault){FAULT_ADDRESS_AS_NUMBER, values->warp, values->lane,
                            .at = line_of_call(values->step, values->warp)});
}

// A width or a precision, in digits or as `*`.
static int read_field(Values *values, const char **format) {
    long number = 0;
    if (**format == '*') {
        ++*format;
        number = (int32_t)next_value(values, 4);
    }
    for (; **format >= '0' && **format <= '9'; ++*format)
        number = MIN(number * 10 + (**format - '0'), MAX_FIELD);
    return (int)MAX(MIN(number, MAX_FIELD), -MAX_FIELD);
}

// Prints the conversion that starts at `percent`, and returns what follows it.
static const char *print_conversion(Text *out, Values *values, const char *percent) {
    int flag_count = (int)strspn(percent + 1, "-+ #0");
    const char *next = percent + 1 + flag_count;
    int width = read_field(values, &next), precision = -1;
    if (*next == '.') {
        next++;
        precision = read_field(values, &next);
    }
    unsigned bits = 32;
    for (; *next && strchr("hlzjt", *next); next++) bits = *next == 'h' ? MAX(bits / 2, 8U) : 64;
    char letter = *next, is_integer = letter && strchr("diouxX", letter);
    char *format =
        format_string("%%%.*s*.*%s%c", flag_count, percent + 1, is_integer ? "ll" : "", letter);
    if (letter && strchr(bits == 64 ? "feg" : "diufeg", letter)) check_for_address(values);
    if (is_integer) {
        uint64_t value = next_value(values, bits == 64 ? 8 : 4);
        text_add(out, format, width, precision,
                 strchr("di", letter) ? (uint64_t)sign_extend(value, bits) : low_bits(value, bits));
    } else if (letter && strchr("fFeEgGaA", letter)) {
        text_add(out, format, width, precision, as_double(next_value(values, 8)));
    } else if (letter == 'c') {
        text_add(out, format, width, precision, (int)next_value(values, 4));
    } else if (letter == 'p') {
        text_add(out, format, width, precision, (void *)(uintptr_t)next_value(values, 8));
    } else if (letter == 's') {
        char *string =
            device_string(values->step, values->warp, values->lane, next_value(values, 8));
        text_add(out, format, width, precision, string);
        free(string);
    } else {
        text_append(out, percent, letter == '%' ? 1 : (size_t)(next - percent) + (letter != 0));
    }
    free(format);
    return next + (letter != 0);
}

static void run_printf(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    (void)registers;
    Text *out = &warp->worker->result.printed;
    if (!warp->worker->result.printf_at.file)
        warp->worker->result.printf_at = line_of_call(step, warp);
    FOR_ACTIVE_LANES(lane, lanes) {
        if (out->length >= MAX_PRINTED_BYTES) {
            raise_fault((Fault){FAULT_TOO_MUCH_PRINTED, warp, lane, .at = line_of_call(step, warp),
                                .number = MAX_PRINTED_BYTES});
            return;
        }
        Values values = {step, warp, lane, 0, argument(step, warp, lane, 1)};
        char *format = device_string(step, warp, lane, argument(step, warp, lane, 0));
        for (const char *next = format; *next;) {
            size_t plain = strcspn(next, "%");
            text_append(out, next, plain);
            next = next[plain] ? print_conversion(out, &values, next + plain) : next + plain;
        }
        free(format);
        give_result(step, warp, lane, (uint64_t)values.count);
    }
}

static void run_assert_fail(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    (void)registers;
    int first = first_lane(lanes);
    char *condition = device_string(step, warp, first, argument(step, warp, first, 0));
    char *file = device_string(step, warp, first, argument(step, warp, first, 1));
    char *function = device_string(step, warp, first, argument(step, warp, first, 3));
    const uint32_t *block = warp->block->index;
    FOR_ACTIVE_LANES(lane, lanes) {
        text_add(&warp->worker->result.assertions,
                 "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
                 (unsigned)argument(step, warp, lane, 2), function, block[0], block[1], block[2],
                 (unsigned)special_value(warp, SPECIAL_TID_X, lane),
                 (unsigned)special_value(warp, SPECIAL_TID_Y, lane),
                 (unsigned)special_value(warp, SPECIAL_TID_Z, lane), condition);
    }
    raise_fault(
        (Fault){FAULT_ASSERTION, warp, first, .at = line_of_call(step, warp), .name = condition});
    free(condition);
    free(file);
    free(function);
    stop_kernel(warp->worker, KERNEL_ASSERTED);
}

static void run_malloc(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    (void)registers;
    SourceLine at = line_of_call(step, warp);
    FOR_ACTIVE_LANES(lane, lanes) {
        Allocation *allocation =
            allocation_create(MEMORY_HEAP, argument(step, warp, lane, 0), NULL, at);
        give_result(step, warp, lane, allocation ? allocation->address : 0);
    }
    warp->worker->result.counts.of[HEAP_ALLOCATIONS] += lane_count(lanes);
    profile_counts(at)->of[HEAP_ALLOCATIONS] += lane_count(lanes);
}

static void run_free(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    (void)registers;
    FOR_ACTIVE_LANES(lane, lanes) {
        uint64_t address = argument(step, warp, lane, 0);
        Allocation *allocation = allocation_near(address);
        if (allocation && allocation->kind == MEMORY_HEAP && allocation->address == address &&
            !allocation->freed)
            allocation_free(allocation, line_of_call(step, warp));
        else if (address)
            raise_fault(
                (Fault){allocation && allocation->freed ? FAULT_SECOND_FREE : FAULT_FOREIGN_FREE,
                        warp, lane, .at = line_of_call(step, warp), .allocation = allocation});
    }
}

static void run_set_condition(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp) {
    (void)registers;
    FOR_ACTIVE_LANES(lane, lanes) {
        const Handle *handle = handle_find(HANDLE_CONDITION, argument(step, warp, lane, 0));
        if (!handle || !handle->object)
            stop_at_fault(KERNEL_ILLEGAL_ADDRESS,
                          (Fault){FAULT_NO_CONDITION, warp, lane, .at = line_of_call(step, warp)});
        ((Condition *)handle->object)->value = (uint32_t)argument(step, warp, lane, 1);
    }
}

Handler *builtin_named(const char *symbol) {
    if (same_string(symbol, "cudaGraphSetConditional")) return run_set_condition;
    if (same_string(symbol, "vprintf")) return run_printf;
    if (same_string(symbol, "__assertfail")) return run_assert_fail;
    if (same_string(symbol, "malloc")) return run_malloc;
    return same_string(symbol, "free") ? run_free : NULL;
}
