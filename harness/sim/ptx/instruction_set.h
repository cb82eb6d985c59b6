// The words that a PTX mnemonic such as `ld.global.v4.f32` is made of.
#ifndef SIM_PTX_INSTRUCTION_SET_H
#define SIM_PTX_INSTRUCTION_SET_H

#include <stdbool.h>
#include <stdint.h>

// X(NAME, spelling, whether its first operand is a result, least and most sources)
// clang-format off
#define PTX_OPCODES(X)                                                                             \
    X(ADD, "add", 1, 2, 2) X(SUB, "sub", 1, 2, 2) X(MUL, "mul", 1, 2, 2) X(MAD, "mad", 1, 3, 3)    \
    X(ADDC, "addc", 1, 2, 2) X(SUBC, "subc", 1, 2, 2) X(MADC, "madc", 1, 3, 3)                     \
    X(MUL24, "mul24", 1, 2, 2) X(MAD24, "mad24", 1, 3, 3) X(SAD, "sad", 1, 3, 3)                   \
    X(DIV, "div", 1, 2, 2) X(REM, "rem", 1, 2, 2) X(ABS, "abs", 1, 1, 1) X(NEG, "neg", 1, 1, 1)    \
    X(MIN, "min", 1, 2, 2) X(MAX, "max", 1, 2, 2) X(DP4A, "dp4a", 1, 3, 3)                         \
    X(DP2A, "dp2a", 1, 3, 3) X(VABSDIFF2, "vabsdiff2", 1, 3, 3) X(VABSDIFF4, "vabsdiff4", 1, 3, 3) \
    X(AND, "and", 1, 2, 2) X(OR, "or", 1, 2, 2) X(XOR, "xor", 1, 2, 2) X(NOT, "not", 1, 1, 1)      \
    X(CNOT, "cnot", 1, 1, 1) X(LOP3, "lop3", 1, 4, 4) X(SHL, "shl", 1, 2, 2)                       \
    X(SHR, "shr", 1, 2, 2) X(SHF, "shf", 1, 3, 3) X(POPC, "popc", 1, 1, 1) X(CLZ, "clz", 1, 1, 1)  \
    X(BFIND, "bfind", 1, 1, 1) X(FNS, "fns", 1, 3, 3) X(BREV, "brev", 1, 1, 1)                     \
    X(BFE, "bfe", 1, 3, 3) X(BFI, "bfi", 1, 4, 4) X(BMSK, "bmsk", 1, 2, 2)                         \
    X(SZEXT, "szext", 1, 2, 2) X(PRMT, "prmt", 1, 3, 3)                                            \
    X(FMA, "fma", 1, 3, 3) X(RCP, "rcp", 1, 1, 1) X(SQRT, "sqrt", 1, 1, 1)                         \
    X(RSQRT, "rsqrt", 1, 1, 1) X(SIN, "sin", 1, 1, 1) X(COS, "cos", 1, 1, 1)                       \
    X(LG2, "lg2", 1, 1, 1) X(EX2, "ex2", 1, 1, 1) X(TANH, "tanh", 1, 1, 1)                         \
    X(COPYSIGN, "copysign", 1, 2, 2) X(TESTP, "testp", 1, 1, 1)                                    \
    X(SET, "set", 1, 2, 3) X(SETP, "setp", 1, 2, 3) X(SELP, "selp", 1, 3, 3)                       \
    X(SLCT, "slct", 1, 3, 3) X(MOV, "mov", 1, 1, 4) X(CVT, "cvt", 1, 1, 2)                         \
    X(CVTA, "cvta", 1, 1, 1) X(ISSPACEP, "isspacep", 1, 1, 1)                                      \
    X(TEXEL_ADDRESS, "texeladdress", 1, 5, 5) /* not PTX: see surface_macros.c */                  \
    X(LD, "ld", 1, 0, 0) X(ST, "st", 0, 1, 4) X(ATOM, "atom", 1, 1, 2) X(RED, "red", 0, 1, 1)      \
    X(TEX, "tex", 1, 1, 4) X(FENCE, "fence", 0, 0, 0) X(NOTHING, "prefetch", 0, 0, 1)              \
    X(ACTIVEMASK, "activemask", 1, 0, 0) X(SLEEP, "nanosleep", 0, 1, 1) X(CLOCK, "clock", 1, 1, 1) \
    X(UNSET, "unset", 1, 0, 0) /* not PTX either: see passes/liveness.c */                         \
    X(COMMIT_COPIES, "commit_group", 0, 0, 0) X(WAIT_COPIES, "wait_group", 0, 0, 1)                \
    /* PTX lacks these five: they are the parts of the tensor cores' macros (macros.h). */         \
    X(PRODUCT, "product", 1, 3, 16) X(TRANSPOSE, "transpose", 1, 1, 1)                             \
    X(FROM_ROWS, "fromrows", 1, 4, 4) X(TO_ROWS, "torows", 1, 1, 4)                                \
    X(PLACEMENT, "placement", 0, 3, 3)                                                             \
    /* From here on, an instruction may park or split a warp. */                                   \
    X(SHFL, "shfl", 1, 4, 4) X(VOTE, "vote", 1, 2, 2) X(MATCH, "match", 1, 2, 2)                   \
    X(REDUX, "redux", 1, 2, 2)                                                                     \
    X(SYNCWARP, "syncwarp", 0, 1, 1) X(BAR, "bar", 0, 1, 2) X(BAR_RED, "bar_red", 1, 2, 3)         \
    X(BRA, "bra", 0, 0, 0) X(BRX, "brx", 0, 1, 1) X(CALL, "call", 0, 0, 0) X(RET, "ret", 0, 0, 0)  \
    X(EXIT, "exit", 0, 0, 0) X(TRAP, "trap", 0, 0, 0)
// clang-format on

#define PTX_OPCODE_ENUM(name, ...) OP_##name,
typedef enum { PTX_OPCODES(PTX_OPCODE_ENUM) OP_UNSUPPORTED } Opcode;

static inline bool is_control(Opcode opcode) {
    return opcode >= OP_SHFL;
}

// clang-format off
typedef enum {
    TYPE_NONE, TYPE_PRED,
    TYPE_B8, TYPE_B16, TYPE_B32, TYPE_B64,
    TYPE_U8, TYPE_U16, TYPE_U32, TYPE_U64,
    TYPE_S8, TYPE_S16, TYPE_S32, TYPE_S64,
    TYPE_U16X2, TYPE_S16X2,
    TYPE_F16, TYPE_F16X2, TYPE_BF16, TYPE_BF16X2, TYPE_TF32, TYPE_F32, TYPE_F64
} Type;

typedef enum {
    SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONST,
    SPACE_PARAM,   // of the kernel
    SPACE_ARGUMENT // of a call; PTX spells this .param too
} Space;

typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

// A comparison is the set of outcomes for which it holds.
typedef enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4, IF_UNORDERED = 8 } Comparison;

// Which variant of its opcode an instruction is.
typedef enum {
    MODE_NONE,
    MODE_AND, MODE_OR, MODE_XOR, MODE_ADD, MODE_INC, MODE_DEC, MODE_MIN, MODE_MAX, MODE_EXCH,
    MODE_CAS, MODE_POPC, MODE_ARRIVE, MODE_MBARRIER,
    MODE_TOP_BIT, // not PTX: a poll that looks at nothing else; see passes/idioms.c
    MODE_LO, MODE_HI, MODE_WIDE, MODE_LEFT, MODE_RIGHT,
    MODE_UP, MODE_DOWN, MODE_BFLY, MODE_IDX, MODE_ALL, MODE_ANY, MODE_UNI, MODE_BALLOT,
    MODE_FINITE, MODE_INFINITE, MODE_NUMBER, MODE_NOTANUMBER, MODE_NORMAL, MODE_SUBNORMAL,
    MODE_F4E, MODE_B4E, MODE_RC8, MODE_ECL, MODE_ECR, MODE_RC16,
    MODE_1D, MODE_2D, MODE_3D, MODE_LAYERS_1D, MODE_LAYERS_2D, MODE_CUBE, MODE_CUBE_LAYERS
} Mode;

typedef enum {
    SPECIAL_TID_X, SPECIAL_TID_Y, SPECIAL_TID_Z, SPECIAL_NTID_X, SPECIAL_NTID_Y, SPECIAL_NTID_Z,
    SPECIAL_NCTAID_X, SPECIAL_NCTAID_Y, SPECIAL_NCTAID_Z,
    SPECIAL_LANEID, SPECIAL_WARPID, SPECIAL_NWARPID, SPECIAL_NSMID, SPECIAL_GRIDID,
    SPECIAL_LANEMASK_EQ, SPECIAL_LANEMASK_LT, SPECIAL_LANEMASK_LE, SPECIAL_LANEMASK_GT,
    SPECIAL_LANEMASK_GE, SPECIAL_DYNAMIC_SHARED, SPECIAL_TOTAL_SHARED,
    SPECIAL_GRID_BARRIER_HIGH, SPECIAL_GRID_BARRIER_LOW,
    // These differ from block to block,
    SPECIAL_CTAID_X, SPECIAL_CTAID_Y, SPECIAL_CTAID_Z, SPECIAL_SMID,
    // and these from moment to moment.
    SPECIAL_CLOCK, SPECIAL_CLOCK64, SPECIAL_GLOBALTIMER,
    SPECIAL_COUNT
} Special;
// clang-format on

enum {
    FLAG_FTZ = 1 << 0,
    FLAG_SAT = 1 << 1,
    FLAG_APPROX = 1 << 2,
    FLAG_TO_INTEGER = 1 << 3, // .rni and its kin
    FLAG_CARRY_OUT = 1 << 4,
    FLAG_CLAMP = 1 << 5,
    FLAG_SHIFTAMT = 1 << 6,
    FLAG_TO = 1 << 7,
    FLAG_VOLATILE = 1 << 8,
    FLAG_STRONG = 1 << 9, // may meet an atomic without racing
    FLAG_RELEASE = 1 << 10,
    FLAG_BLOCK_SCOPE = 1 << 11,
    FLAG_SYSTEM_SCOPE = 1 << 12,
    // The rest are worked out from the code around the instruction.
    FLAG_SYNTHETIC = 1 << 13,   // a jump of our own, or a macro's arithmetic, which is not counted
    FLAG_LOOPS = 1 << 14,       // the one jump back to the top of a loop
    FLAG_POLLS = 1 << 15,       // a load that waits for another thread
    FLAG_DEBUG_BUILD = 1 << 16, // a load under -G, which reads padding and unset bit-fields
    FLAG_INDEXED = 1 << 17,     // an access whose address is worked out at run time
    // For narrow floats.
    FLAG_RELU = 1 << 18,
    FLAG_SATFINITE = 1 << 19,
    FLAG_KEEPS_NAN = 1 << 20,
    FLAG_XORSIGN_ABS = 1 << 21,
    FLAG_TIES_AWAY = 1 << 22,
    // Only macros (macros.h) write these, to say what a load or a store is a part of.
    FLAG_ASYNC = 1 << 23,
    FLAG_MATRIX = 1 << 24,
    FLAG_ROWS = 1 << 25, // ldmatrix or stmatrix
    FLAG_TRANSPOSES = 1 << 26,
    FLAG_DISCARDED = 1 << 27,   // an atomic whose result nothing reads
    FLAG_INVARIANT = 1 << 28,   // gives the same in every block; see passes/invariants.c
    FLAG_IN_LIBRARY = 1 << 29,  // inlined from CUB, Thrust or cooperative groups
    FLAG_CALLED_BACK = 1 << 30, // but the learner's own code, such as a comparator
};

// What a surface does outside its array.
typedef enum { EDGE_TRAP, EDGE_CLAMP, EDGE_ZERO, EDGE_COUNT } SurfaceEdge;

// Whether a tex's first coordinate is the number of a layer.
static inline bool has_layer(Mode mode) {
    return mode == MODE_LAYERS_1D || mode == MODE_LAYERS_2D || mode == MODE_CUBE_LAYERS;
}

static inline unsigned type_bits(Type type) {
    static const uint8_t bits[] = {0,  1,  8,  16, 32, 64, 8,  16, 32, 64, 8, 16,
                                   32, 64, 32, 32, 16, 32, 16, 32, 32, 32, 64};
    return bits[type];
}

static inline bool is_signed(Type type) {
    return type >= TYPE_S8 && type <= TYPE_S64;
}

// Of a pair of 16-bit numbers, the type of each. Any other type is its own.
static inline Type element_type(Type type) {
    switch (type) {
    case TYPE_U16X2: return TYPE_U16;
    case TYPE_S16X2: return TYPE_S16;
    case TYPE_F16X2: return TYPE_F16;
    case TYPE_BF16X2: return TYPE_BF16;
    default: return type;
    }
}

static inline bool is_floating(Type type) {
    return type >= TYPE_F16;
}

#endif
