// The one place that switches on an element's type.
#include "judge/api/elements.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"

// All but Half, on which C has no arithmetic.
#define ELEMENT_TYPES(X)                                                                           \
    X(ELEMENT_FLOAT, float, "float")                                                               \
    X(ELEMENT_DOUBLE, double, "double")                                                            \
    X(ELEMENT_INT8, int8_t, "char")                                                                \
    X(ELEMENT_UINT8, uint8_t, "byte")                                                              \
    X(ELEMENT_INT16, int16_t, "short")                                                             \
    X(ELEMENT_UINT16, uint16_t, "unsigned short")                                                  \
    X(ELEMENT_INT32, int32_t, "int")                                                               \
    X(ELEMENT_UINT32, uint32_t, "unsigned int")                                                    \
    X(ELEMENT_INT64, int64_t, "64-bit integer")                                                    \
    X(ELEMENT_UINT64, uint64_t, "64-bit integer")

size_t element_size(ElementType type) {
#define SIZE(tag, c_type, name) [tag] = sizeof(c_type),
    static const size_t sizes[] = {[ELEMENT_HALF] = sizeof(Half), ELEMENT_TYPES(SIZE)};
    return sizes[type];
}

const char *element_name(ElementType type) {
#define NAME(tag, c_type, name) [tag] = (name),
    static const char *const names[] = {[ELEMENT_HALF] = "half", ELEMENT_TYPES(NAME)};
    return names[type];
}

bool element_is_floating(ElementType type) {
    return type == ELEMENT_FLOAT || type == ELEMENT_DOUBLE || type == ELEMENT_HALF;
}

double element_epsilon(ElementType type) {
    return type == ELEMENT_HALF ? 0x1p-10 : type == ELEMENT_FLOAT ? FLT_EPSILON : DBL_EPSILON;
}

// A sign, 5 bits of exponent and 10 of fraction. Below 2^-14 the numbers are evenly spaced.
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7FFF, HALF_ONE_STEP = 1 << 10 };

Half to_half(double value) {
    if (isnan(value)) return (Half){HALF_NAN};
    // The sum with a large enough power of two is rounded at a half's last bit, and counts its
    // steps.
    union {
        double real;
        uint64_t bits;
    } size = {MIN(fabs(value), 0x1p16)}, large;
    uint64_t exponent = MAX(size.bits >> 52, 1023U - 14);
    large.bits = (exponent + 52 - 10) << 52;
    size.real += large.real;
    uint64_t bits = (exponent - (1023 - 14)) * HALF_ONE_STEP + (size.bits - large.bits);
    return (Half){(uint16_t)((signbit(value) ? HALF_SIGN : 0) | bits)};
}

float from_half(Half value) {
    int bits = value.bits & ~HALF_SIGN;
    int exponent = bits / HALF_ONE_STEP;
    int fraction = bits % HALF_ONE_STEP + (exponent ? HALF_ONE_STEP : 0);
    float size = (float)fraction * 0x1p-25F * (float)(1U << (exponent ? exponent : 1));
    if (bits >= HALF_INFINITY) size = bits == HALF_INFINITY ? INFINITY : NAN;
    return value.bits & HALF_SIGN ? -size : size;
}

double element_at(ElementType type, const void *array, size_t index) {
#define LOAD(tag, c_type, name)                                                                    \
    case tag: return (double)((const c_type *)array)[index];
    switch (type) {
        ELEMENT_TYPES(LOAD)
    case ELEMENT_HALF: return from_half(((const Half *)array)[index]);
    }
    return 0;
}

Digits element_text(ElementType type, const void *array, size_t index) {
    Digits text;
    double value = element_at(type, array, index);
    if (isnan(value)) return (Digits){"NaN"};
    if (type == ELEMENT_INT64) {
        snprintf(text.chars, sizeof text.chars, "%" PRId64, ((const int64_t *)array)[index]);
    } else if (type == ELEMENT_UINT64) {
        snprintf(text.chars, sizeof text.chars, "%" PRIu64, ((const uint64_t *)array)[index]);
    } else {
        for (int digits = element_is_floating(type) ? 6 : 10; digits <= 17; digits++) {
            snprintf(text.chars, sizeof text.chars, "%.*g", digits, value);
            double read = strtod(text.chars, NULL);
            if (type == ELEMENT_HALF) break;
            if ((type == ELEMENT_FLOAT ? (float)read : read) == value) break;
        }
    }
    return text;
}

unsigned char poison_byte(ElementType type) {
    return element_is_floating(type) ? 0xFF : 0xA5; // -1 is too likely an integer
}

static inline double random_whole(uint64_t *state, double low, double span, bool skip_zero) {
    double value = low + (double)(int64_t)(random_fraction(state) * (span - skip_zero));
    return value + (skip_zero && value >= 0);
}

static void fill_floats(float *array, size_t length, double low, double high, uint64_t *random) {
    uint64_t state = *random;
    float highest = nextafterf((float)high, (float)low); // rounding must not reach `high`
    for (size_t i = 0; i < length; i++) {
        float value = (float)(low + (high - low) * random_fraction(&state));
        array[i] = value < highest ? value : highest;
    }
    *random = state;
}

static inline void set_element(ElementType type, void *array, size_t index, double value) {
#define STORE(tag, c_type, name)                                                                   \
    case tag: ((c_type *)array)[index] = (c_type)value; break;
    switch (type) {
        ELEMENT_TYPES(STORE)
    case ELEMENT_HALF: ((Half *)array)[index] = to_half(value);
    }
}

void elements_at_ends(ElementType type, void *array, size_t length, BufferOptions options,
                      Values values, uint64_t *random) {
    double low = options.low;
    double high = options.high - (options.high - low) * element_epsilon(type);
    if (type == ELEMENT_FLOAT) high = nextafterf((float)options.high, (float)low);
    if (options.whole || !element_is_floating(type)) {
        low = ceil(low) + (options.whole && ceil(low) == 0);
        high = ceil(options.high) - 1 - (options.whole && ceil(options.high) == 1);
    }
    for (size_t i = 0; i < length; i++) {
        bool is_high =
            values == VALUES_AT_ENDS ? random_next(random) & 1 : values == VALUES_HIGHEST;
        set_element(type, array, i, is_high ? high : low);
    }
}

void elements_randomise(ElementType type, void *array, size_t length, BufferOptions options,
                        uint64_t *random) {
    bool whole = options.whole || !element_is_floating(type);
    double low = options.low;
    double high = options.high;
    if (low == 0 && high == 0) {
        low = !element_is_floating(type) ? 0 : whole ? -4 : -1;
        high = !element_is_floating(type) ? 100 : whole ? 5 : 1;
    }
    if (type == ELEMENT_FLOAT && !whole) {
        fill_floats(array, length, low, high, random);
        return;
    }
    if (whole) low = ceil(low);
    double span = (whole ? ceil(high) : high) - low;
    bool skip_zero = options.whole && low <= 0 && high > 0;
    uint64_t state = *random;
    for (size_t i = 0; i < length; i++) {
        set_element(type, array, i,
                    whole ? random_whole(&state, low, span, skip_zero)
                          : low + span * random_fraction(&state));
    }
    *random = state;
}
