// Decodes a mnemonic word by word. One unknown word makes the instruction OP_UNSUPPORTED, which
// is reported by name if it is ever reached.
#include <string.h>

#include "sim/ptx/parser.h"

typedef struct {
    const char *name;
    bool has_result;
    uint8_t least_sources, most_sources;
} OpcodeInfo;

#define OPCODE_INFO(name, ...) {__VA_ARGS__},
static const OpcodeInfo opcodes[] = {PTX_OPCODES(OPCODE_INFO){"", 0, 0, 0}};

typedef struct {
    const char *name;
    uint32_t value;
} Word;

// clang-format off
static const Word synonyms[] = {
    {"tld4", OP_TEX},
    {"griddepcontrol", OP_NOTHING}, // no kernel starts before the last has ended
    {"barrier", OP_BAR}, {"membar", OP_FENCE}, {"ldu", OP_LD}, {"prefetchu", OP_NOTHING},
    {"applypriority", OP_NOTHING}, {"discard", OP_NOTHING},
    {"pmevent", OP_NOTHING}, {"brkpt", OP_TRAP}, {"wait_all", OP_WAIT_COPIES}, {0}};

static const Word types[] = {
    {"pred", TYPE_PRED}, {"b8", TYPE_B8}, {"b16", TYPE_B16}, {"b32", TYPE_B32}, {"b64", TYPE_B64},
    {"u8", TYPE_U8}, {"u16", TYPE_U16}, {"u32", TYPE_U32}, {"u64", TYPE_U64},
    {"s8", TYPE_S8}, {"s16", TYPE_S16}, {"s32", TYPE_S32}, {"s64", TYPE_S64},
    {"f16", TYPE_F16}, {"f16x2", TYPE_F16X2}, {"f32", TYPE_F32}, {"f64", TYPE_F64},
    {"bf16", TYPE_BF16}, {"bf16x2", TYPE_BF16X2}, {"tf32", TYPE_TF32},
    {"u16x2", TYPE_U16X2}, {"s16x2", TYPE_S16X2}, {0}};

static const Word spaces[] = {
    {"global", SPACE_GLOBAL}, {"shared", SPACE_SHARED}, {"shared::cta", SPACE_SHARED},
    {"local", SPACE_LOCAL}, {"const", SPACE_CONST}, {"param", SPACE_PARAM},
    {"param::entry", SPACE_PARAM}, {"param::func", SPACE_PARAM}, {0}};

static const Word roundings[] = {
    {"rn", ROUND_NEAREST}, {"rz", ROUND_ZERO}, {"rm", ROUND_DOWN}, {"rp", ROUND_UP}, {0}};
static const Word integer_roundings[] = {
    {"rni", ROUND_NEAREST}, {"rzi", ROUND_ZERO}, {"rmi", ROUND_DOWN}, {"rpi", ROUND_UP}, {0}};

enum { LT = IF_LESS, EQ = IF_EQUAL, GT = IF_GREATER, UN = IF_UNORDERED };
static const Word comparisons[] = {
    {"eq", EQ}, {"ne", LT | GT}, {"lt", LT}, {"le", LT | EQ}, {"gt", GT}, {"ge", GT | EQ},
    {"lo", LT}, {"ls", LT | EQ}, {"hi", GT}, {"hs", GT | EQ},
    {"equ", EQ | UN}, {"neu", LT | GT | UN}, {"ltu", LT | UN}, {"leu", LT | EQ | UN},
    {"gtu", GT | UN}, {"geu", GT | EQ | UN}, {"num", LT | EQ | GT}, {"nan", UN}, {0}};

static const Word modes[] = {
    {"and", MODE_AND}, {"or", MODE_OR}, {"xor", MODE_XOR}, {"add", MODE_ADD}, {"inc", MODE_INC},
    {"dec", MODE_DEC}, {"min", MODE_MIN}, {"max", MODE_MAX}, {"exch", MODE_EXCH},
    {"cas", MODE_CAS}, {"popc", MODE_POPC}, {"arrive", MODE_ARRIVE}, {"mbarrier", MODE_MBARRIER},
    {"lo", MODE_LO}, {"hi", MODE_HI}, {"wide", MODE_WIDE}, {"l", MODE_LEFT}, {"r", MODE_RIGHT},
    {"up", MODE_UP}, {"down", MODE_DOWN}, {"bfly", MODE_BFLY}, {"idx", MODE_IDX},
    {"all", MODE_ALL}, {"any", MODE_ANY}, {"uni", MODE_UNI}, {"ballot", MODE_BALLOT},
    {"finite", MODE_FINITE}, {"infinite", MODE_INFINITE}, {"number", MODE_NUMBER},
    {"notanumber", MODE_NOTANUMBER}, {"normal", MODE_NORMAL}, {"subnormal", MODE_SUBNORMAL},
    {"f4e", MODE_F4E}, {"b4e", MODE_B4E}, {"rc8", MODE_RC8}, {"ecl", MODE_ECL}, {"ecr", MODE_ECR},
    {"rc16", MODE_RC16}, {"1d", MODE_1D}, {"2d", MODE_2D}, {"3d", MODE_3D},
    {"a1d", MODE_LAYERS_1D}, {"a2d", MODE_LAYERS_2D}, {"cube", MODE_CUBE},
    {"acube", MODE_CUBE_LAYERS}, {0}};

static const Word channels[] = {{"r", 1}, {"g", 2}, {"b", 3}, {"a", 4}, {0}};
static const Word vectors[] = {{"v2", 2}, {"v4", 4}, {0}};

// Words with no flag change nothing here: most are hints to the caches.
static const Word flags[] = {
    {"ftz", FLAG_FTZ}, {"sat", FLAG_SAT}, {"approx", FLAG_APPROX}, {"cc", FLAG_CARRY_OUT},
    {"clamp", FLAG_CLAMP}, {"shiftamt", FLAG_SHIFTAMT}, {"to", FLAG_TO},
    {"volatile", FLAG_VOLATILE}, {"relaxed", FLAG_STRONG}, {"acquire", FLAG_STRONG},
    {"release", FLAG_STRONG | FLAG_RELEASE}, {"acq_rel", FLAG_STRONG | FLAG_RELEASE},
    {"cta", FLAG_BLOCK_SCOPE}, {"gpu", 0}, {"gl", 0}, {"sys", FLAG_SYSTEM_SCOPE}, {"sc", 0}, {"weak", 0},
    {"full", 0}, {"wrap", 0}, {"noftz", 0}, {"sync", 0}, {"aligned", 0}, {"nc", 0}, {"ca", 0},
    {"cg", 0}, {"cs", 0}, {"lu", 0}, {"cv", 0}, {"wb", 0}, {"wt", 0}, {"L1", 0}, {"L2", 0},
    {"L1::evict_normal", 0}, {"L1::evict_unchanged", 0}, {"L1::evict_first", 0},
    {"L1::evict_last", 0}, {"L1::no_allocate", 0}, {"L2::64B", 0}, {"L2::128B", 0},
    {"L2::256B", 0}, {"L2::evict_first", 0}, {"L2::evict_last", 0}, {"L2::evict_normal", 0},
    {"L2::cache_hint", 0}, {"proxy", 0}, {"mbarrier_init", 0}, {"wait", 0}, {"launch_dependents", 0},
    {"relu", FLAG_RELU}, {"satfinite", FLAG_SATFINITE}, {"NaN", FLAG_KEEPS_NAN},
    {"xorsign", FLAG_XORSIGN_ABS}, {"abs", 0}, {"rna", FLAG_TIES_AWAY},
    {"async", FLAG_ASYNC}, {"matrix", FLAG_MATRIX}, {"rows", FLAG_MATRIX | FLAG_ROWS},
    {"trans", FLAG_TRANSPOSES}, {0}};

static const char *const specials[SPECIAL_COUNT] = {
    "%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z",
    "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid", "%warpid", "%nwarpid", "%nsmid", "%gridid",
    "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge",
    "%dynamic_smem_size", "%total_smem_size", "%envreg1", "%envreg2", "%ctaid.x", "%ctaid.y", "%ctaid.z", "%smid",
    "%clock", "%clock64", "%globaltimer"};
// clang-format on

static const Word *find_word(const Word *table, Token token) {
    for (; table->name; table++) {
        if (token_is(token, table->name)) return table;
    }
    return NULL;
}

Type type_named(Token directive) {
    if (directive.kind != TOKEN_WORD || directive.chars[0] != '.') return TYPE_NONE;
    const Word *word =
        find_word(types, (Token){TOKEN_WORD, directive.chars + 1, directive.length - 1});
    return word ? (Type)word->value : TYPE_NONE;
}

const char *type_word(Type type) {
    const Word *word = types;
    while (word->name && word->value != type) word++;
    return word->name;
}

Special special_named(Token name) {
    Special special = 0;
    while (special < SPECIAL_COUNT && !token_is(name, specials[special])) special++;
    return special;
}

static Opcode opcode_named(Token name) {
    const Word *synonym = find_word(synonyms, name);
    if (synonym) return (Opcode)synonym->value;
    Opcode opcode = 0;
    while (opcode < OP_UNSUPPORTED && !token_is(name, opcodes[opcode].name)) opcode++;
    return opcode;
}

static bool apply_modifier(Instruction *in, Token token, int *types_named) {
    const Word *word;
    bool compares = in->opcode == OP_SET || in->opcode == OP_SETP;
    if ((word = find_word(types, token))) {
        if (++*types_named > 2 && word->value != in->source_type) return false;
        in->source_type = (Type)word->value;
        if (!in->type) in->type = in->source_type;
    } else if (compares && (word = find_word(comparisons, token))) {
        in->comparison = (Comparison)word->value;
    } else if (in->opcode == OP_TEX && (word = find_word(channels, token))) {
        in->gathered = (uint8_t)word->value;
    } else if ((word = find_word(spaces, token))) {
        in->space = (Space)word->value;
    } else if ((word = find_word(roundings, token))) {
        in->rounding = (Rounding)word->value;
    } else if ((word = find_word(integer_roundings, token))) {
        in->rounding = (Rounding)word->value;
        in->flags |= FLAG_TO_INTEGER;
    } else if ((word = find_word(modes, token))) {
        in->mode = (Mode)word->value;
    } else if ((word = find_word(vectors, token))) {
        in->vector = (uint8_t)word->value;
    } else if ((word = find_word(flags, token))) {
        in->flags |= word->value;
    } else if (in->opcode == OP_FENCE && token_is(token, "cluster")) {
        in->flags |= FLAG_BLOCK_SCOPE; // each block is a cluster of its own
    } else if (in->opcode == OP_BAR && token_is(token, "warp")) {
        in->opcode = OP_SYNCWARP;
    } else if (in->opcode == OP_BAR && token_is(token, "red")) {
        in->opcode = OP_BAR_RED;
    } else {
        return false;
    }
    return true;
}

void decode_mnemonic(Instruction *in) {
    const char *start = in->mnemonic;
    if (strncmp(start, "cp.async.", strlen("cp.async.")) == 0) start += strlen("cp.async.");
    Token word = {TOKEN_WORD, start, strcspn(start, ".")};
    in->opcode = opcode_named(word);
    in->vector = 1;
    if (in->opcode == OP_PRODUCT) return;
    int types_named = 0;
    while (in->opcode != OP_UNSUPPORTED && word.chars[word.length]) {
        word.chars += word.length + 1;
        word.length = strcspn(word.chars, ".");
        if (!apply_modifier(in, word, &types_named)) in->opcode = OP_UNSUPPORTED;
    }
    if (in->opcode == OP_ATOM || in->opcode == OP_RED) in->flags |= FLAG_STRONG;
    if (in->opcode == OP_ISSPACEP) in->type = TYPE_PRED;
}

bool has_result(Opcode opcode) {
    return opcodes[opcode].has_result;
}

bool has_fitting_operands(const Instruction *in) {
    const OpcodeInfo *info = &opcodes[in->opcode];
    if (in->source_count < info->least_sources || in->source_count > info->most_sources)
        return false;
    if (info->has_result && (!in->result_count || !in->type)) return false;
    bool addressed = in->base.value && access_width(in) >= 1 && access_width(in) <= 16;
    switch (in->opcode) {
    case OP_LD: return addressed && in->result_count == in->vector;
    case OP_ST: return addressed && in->source_count == in->vector;
    case OP_ATOM:
    case OP_RED: return addressed && in->vector == 1;
    case OP_TEX:
        return addressed && type_bits(in->type) == 32 && in->result_count == 4 &&
               (!in->gathered || in->mode == MODE_2D) &&
               in->source_count == (in->mode == MODE_1D                                 ? 1
                                    : in->mode == MODE_2D || in->mode == MODE_LAYERS_1D ? 2
                                                                                        : 4);
    case OP_PRODUCT: return has_product_operands(in);
    case OP_FROM_ROWS: return in->result_count <= 4;
    case OP_TO_ROWS: return in->result_count == 4;
    case OP_CVT:
        return in->result_count == 1 &&
               in->source_count == 1 + (element_type(in->type) != in->type);
    case OP_MOV: return in->result_count == 1 || in->source_count == 1;
    default: return in->result_count <= 1;
    }
}

// It decides how a literal in that place is stored.
Type type_of_source(const Instruction *in, int index) {
    switch (in->opcode) {
    case OP_SHL:
    case OP_SHR:
    case OP_BFE:
    case OP_MATCH: return index >= 1 ? TYPE_U32 : in->type;
    case OP_BFI: return index >= 2 ? TYPE_U32 : in->type;
    case OP_MAD:
        if (index < 2 || in->mode != MODE_WIDE) return in->type;
        return type_bits(in->type) == 32 ? TYPE_B64 : TYPE_B32;
    case OP_SELP: return index == 2 ? TYPE_PRED : in->type;
    case OP_SLCT: return index == 2 ? in->source_type : in->type;
    case OP_SET:
    case OP_SETP: return index == 2 ? TYPE_PRED : in->source_type;
    case OP_VOTE:
    case OP_BAR_RED: return TYPE_U32;
    case OP_TEX: return index == 0 && has_layer(in->mode) ? TYPE_U32 : in->source_type;
    case OP_CALL:
    case OP_PLACEMENT:
    case OP_ISSPACEP: return TYPE_U64;
    default: return in->source_type;
    }
}
