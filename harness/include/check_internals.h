// What the macros of check.h expand to. A check.c does not use these names itself.
#ifndef WARPWISE_CHECK_INTERNALS_H
#define WARPWISE_CHECK_INTERNALS_H
/// @cond

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_IN_OUT, ROLE_SCRATCH } Role;
typedef enum {
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_HALF,
    ELEMENT_INT8,
    ELEMENT_UINT8,
    ELEMENT_INT16,
    ELEMENT_UINT16,
    ELEMENT_INT32,
    ELEMENT_UINT32,
    ELEMENT_INT64,
    ELEMENT_UINT64
} ElementType;

typedef struct {
    enum { ARGUMENT_END, ARGUMENT_INTEGER, ARGUMENT_REAL, ARGUMENT_POINTER, ARGUMENT_BYTES } type;
    int64_t integer;
    double real;
    const void *pointer;
    size_t size;
} Argument;

void *make_buffer(ElementType type, Role role, BufferOptions options);
// The first argument points at the function's name; ARGUMENT_END follows the last.
Returned call_answer(const Argument *arguments);
bool probed_element(const void *values, size_t nth, size_t *index);
void reference_begin(void);
bool reference_again(void);
void compare_buffer(Comparison comparison);
void state_budget(Budget budget);

static inline Argument integer_argument(int64_t value) {
    return (Argument){.type = ARGUMENT_INTEGER, .integer = value};
}
static inline Argument real_argument(double value) {
    return (Argument){.type = ARGUMENT_REAL, .real = value};
}
static inline Argument pointer_argument(const void *value) {
    return (Argument){.type = ARGUMENT_POINTER, .pointer = value};
}
static inline Argument ready_argument(Argument value) {
    return value;
}

// clang-format off
#define WARPWISE_ELEMENT(type) _Generic((type){0}, Half: ELEMENT_HALF,                             \
    float: ELEMENT_FLOAT, double: ELEMENT_DOUBLE, char: ELEMENT_INT8, signed char: ELEMENT_INT8,   \
    unsigned char: ELEMENT_UINT8, short: ELEMENT_INT16, unsigned short: ELEMENT_UINT16,            \
    int: ELEMENT_INT32, unsigned: ELEMENT_UINT32,                                                  \
    long: ELEMENT_INT64, long long: ELEMENT_INT64,                                                 \
    unsigned long: ELEMENT_UINT64, unsigned long long: ELEMENT_UINT64)
#define WARPWISE_BUFFER(type, role, ...)                                                           \
    ((type *)make_buffer(WARPWISE_ELEMENT(type), role, (BufferOptions){.name = __VA_ARGS__}))

// `per` starts as 1, so that one which works out to 0 can be told from one that is not given.
#pragma GCC diagnostic ignored "-Woverride-init"
#define WARPWISE_BUDGET(...) state_budget((Budget){.per = 1, __VA_ARGS__})

#define WARPWISE_1(x) _Generic((x),                                                                \
    bool: integer_argument, char: integer_argument, signed char: integer_argument,                 \
    unsigned char: integer_argument, short: integer_argument, unsigned short: integer_argument,    \
    int: integer_argument, unsigned: integer_argument, long: integer_argument,                     \
    unsigned long: integer_argument, long long: integer_argument,                                  \
    unsigned long long: integer_argument, float: real_argument, double: real_argument,             \
    Argument: ready_argument, default: pointer_argument)(x)
#define WARPWISE_2(x, ...) WARPWISE_1(x), WARPWISE_1(__VA_ARGS__)
#define WARPWISE_3(x, ...) WARPWISE_1(x), WARPWISE_2(__VA_ARGS__)
#define WARPWISE_4(x, ...) WARPWISE_1(x), WARPWISE_3(__VA_ARGS__)
#define WARPWISE_5(x, ...) WARPWISE_1(x), WARPWISE_4(__VA_ARGS__)
#define WARPWISE_6(x, ...) WARPWISE_1(x), WARPWISE_5(__VA_ARGS__)
#define WARPWISE_7(x, ...) WARPWISE_1(x), WARPWISE_6(__VA_ARGS__)
#define WARPWISE_8(x, ...) WARPWISE_1(x), WARPWISE_7(__VA_ARGS__)
#define WARPWISE_9(x, ...) WARPWISE_1(x), WARPWISE_8(__VA_ARGS__)
#define WARPWISE_10(x, ...) WARPWISE_1(x), WARPWISE_9(__VA_ARGS__)
#define WARPWISE_11(x, ...) WARPWISE_1(x), WARPWISE_10(__VA_ARGS__)
#define WARPWISE_12(x, ...) WARPWISE_1(x), WARPWISE_11(__VA_ARGS__)
#define WARPWISE_13(x, ...) WARPWISE_1(x), WARPWISE_12(__VA_ARGS__)
#define WARPWISE_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, ...) WARPWISE_##n
#define WARPWISE_ARGUMENTS(...) (const Argument[]){                                                \
    WARPWISE_PICK(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__),         \
    {.type = ARGUMENT_END}}
// clang-format on

/// @endcond
#endif
