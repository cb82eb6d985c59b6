// An instruction's operands. Whatever is not a register becomes a preset of the function.
#include <string.h>

#include "sim/ptx/parser.h"

static Operand operand_of(const Function *function, uint32_t value) {
    return (Operand){.value = value, .wide = function->values.items[value].wide};
}

static Operand preset(Function *function, Value wanted) {
    for (size_t i = function->presets.count; i-- > 0;) {
        const Value *value = &function->values.items[function->presets.items[i]];
        if (value->kind == wanted.kind && value->wide == wanted.wide &&
            value->constant == wanted.constant && value->variable == wanted.variable)
            return operand_of(function, function->presets.items[i]);
    }
    LIST_PUSH(function->presets, (uint32_t)function->values.count);
    LIST_PUSH(function->values, wanted);
    return operand_of(function, LIST_LAST(function->presets));
}

// Whether `name` is the binding's name, or for a family, its name and a number within it.
static bool binds(const Binding *binding, Token name, uint32_t *index) {
    *index = 0;
    if (!binding->count) return same_token(binding->name, name);
    size_t prefix = binding->name.length;
    if (name.length <= prefix || name.length > prefix + 8 ||
        memcmp(name.chars, binding->name.chars, prefix) != 0)
        return false;
    for (size_t i = prefix; i < name.length; i++) {
        if (name.chars[i] < '0' || name.chars[i] > '9') return false;
        *index = *index * 10 + (uint32_t)(name.chars[i] - '0');
    }
    return *index < binding->count;
}

static const Binding *find_binding(const Parser *parser, Token name, uint32_t *index) {
    for (size_t i = parser->bindings.count; i-- > 0;) {
        if (binds(&parser->bindings.items[i], name, index)) return &parser->bindings.items[i];
    }
    return NULL;
}

bool names_predicate(const Parser *parser, Token name) {
    uint32_t index;
    const Binding *binding = find_binding(parser, name, &index);
    return binding && binding->is_predicate;
}

// From compute capability 8.0 on, groups of several warps meet in shared memory of the driver's.
static Variable *reserved_shared(PtxModule *module) {
    static const char symbol[] = "scratch_of_cooperative_groups";
    Variable *variable = ptx_variable(module, symbol);
    if (variable) return variable;
    variable = arena_zeroed(&module->arena, sizeof *variable);
    *variable = (Variable){symbol, SPACE_SHARED, RESERVED_SHARED_BYTES, .alignment = 16,
                           .is_reserved = true};
    LIST_PUSH(module->variables, variable);
    return variable;
}

// Gives no operand for a name that we do not have.
static Operand parse_name(Parser *parser, bool wide) {
    Function *function = parser->function;
    Token name = expect_word(parser);
    uint32_t index;
    const Binding *binding = find_binding(parser, name, &index);
    if (binding && !binding->variable) return operand_of(function, binding->first_value + index);

    Value value = {.kind = VALUE_CONSTANT, .wide = wide};
    // The driver fills these only for a cooperative launch.
    if (strncmp(name.chars, "%envreg", strlen("%envreg")) == 0 &&
        special_named(name) == SPECIAL_COUNT)
        return preset(function, value);
    if (token_is(name, "%reserved_smem_offset_1"))
        return preset(function,
                      (Value){VALUE_ADDRESS, wide, .variable = reserved_shared(parser->module)});
    if (name.chars[0] == '%' && !binding) {
        value.kind = VALUE_SPECIAL;
        value.constant = special_named(name);
        return value.constant == SPECIAL_COUNT ? (Operand){0} : preset(function, value);
    }
    if (token_is(name, "WARP_SZ")) {
        value.constant = WARP_SIZE;
        return preset(function, value);
    }
    const char *symbol = keep_token(parser, name);
    value.variable = binding ? binding->variable : ptx_variable(parser->module, symbol);
    if (value.variable)
        value.kind = VALUE_ADDRESS;
    else
        value.constant = point_to_function(parser, symbol);
    return value.variable || value.constant ? preset(function, value) : (Operand){0};
}

Operand parse_value(Parser *parser, Type type) {
    bool negated = accept(parser, "!"), wide = type_bits(type) == 64;
    Operand operand;
    if (parser->token.kind == TOKEN_WORD) {
        operand = parse_name(parser, wide);
    } else {
        uint64_t bits = literal_as(expect_literal(parser), type);
        operand = preset(parser->function,
                         (Value){.kind = VALUE_CONSTANT, .wide = wide, .constant = bits});
    }
    operand.negated = negated;
    return operand;
}

// Returns false for what we do not have, such as a part of a register.
static bool parse_result(Parser *parser, Operand *result) {
    if (accept(parser, "_")) return true;
    *result = parse_value(parser, TYPE_NONE);
    if (parser->function->values.items[result->value].kind != VALUE_REGISTER)
        syntax_error(parser, "a result must be a register");
    return result->value != 0;
}

static bool parse_results(Parser *parser, Instruction *in) {
    bool braced = accept(parser, "{"), known = true;
    do {
        if (in->result_count == MAX_RESULTS) syntax_error(parser, "too many results");
        known &= parse_result(parser, &in->results[in->result_count++]);
    } while (braced && accept(parser, ","));
    if (braced) expect(parser, "}");
    if (accept(parser, "|")) known &= parse_result(parser, &in->predicate_result);
    return known;
}

// Returns false if a source is one that we do not have.
static bool parse_sources(Parser *parser, Instruction *in) {
    bool braced = accept(parser, "{"), known = true;
    do {
        if (in->source_count == MAX_SOURCES) syntax_error(parser, "too many operands");
        Operand source = parse_value(parser, type_of_source(in, in->source_count));
        Value value = parser->function->values.items[source.value];
        if (value.kind == VALUE_ADDRESS && accept(parser, "+")) {
            value.constant = expect_literal(parser).bits;
            source = preset(parser->function, value);
        }
        known &= source.value != 0;
        in->sources[in->source_count++] = source;
    } while (braced && accept(parser, ","));
    if (braced) expect(parser, "}");
    return known;
}

// `[base + offset]`, or a texture's `[handle, {x, y}]`.
static bool parse_address(Parser *parser, Instruction *in) {
    in->base = parse_value(parser, TYPE_U64);
    if (accept(parser, "+") || token_is(parser->token, "-"))
        in->offset = (int64_t)expect_literal(parser).bits;
    bool known = !accept(parser, ",") || parse_sources(parser, in);
    expect(parser, "]");

    const Variable *variable = parser->function->values.items[in->base.value].variable;
    bool is_argument = variable ? variable->space == SPACE_ARGUMENT : !parser->function->is_kernel;
    if (in->space == SPACE_PARAM && is_argument) in->space = SPACE_ARGUMENT;
    return known;
}

static Span parse_argument(Parser *parser) {
    uint32_t index;
    const Binding *binding = find_binding(parser, expect_word(parser), &index);
    if (!binding || !binding->variable || binding->variable->space != SPACE_ARGUMENT)
        syntax_error(parser, "an argument must be a .param variable");
    return (Span){binding->variable->offset, (uint32_t)binding->variable->size};
}

static void parse_call(Parser *parser, Instruction *in) {
    Call *call = in->call = arena_zeroed(&parser->module->arena, sizeof *call);
    if (accept(parser, "(")) {
        call->result = parse_argument(parser);
        expect(parser, ")");
        expect(parser, ",");
    }
    call->callee = ptx_function(parser->module, keep_token(parser, parser->token));
    if (call->callee)
        advance(parser);
    else if (!parse_sources(parser, in))
        in->opcode = OP_UNSUPPORTED;
    if (accept(parser, ",") && accept(parser, "(")) {
        size_t most = strcspn(parser->token.chars, ")") / 2 + 1;
        call->arguments = arena_zeroed(&parser->module->arena, most * sizeof(Span));
        while (call->argument_count < most && !accept(parser, ")")) {
            call->arguments[call->argument_count++] = parse_argument(parser);
            accept(parser, ",");
        }
    }
}

static void parse_branch(Parser *parser, Instruction *in) {
    if (in->opcode == OP_BRX) {
        parse_sources(parser, in);
        expect(parser, ",");
    }
    uint32_t number = label_named(parser, expect_word(parser));
    const Label *label = &parser->labels.items[number];
    size_t count = in->opcode == OP_BRX ? label->table.count : 1;
    if (!count) syntax_error(parser, "a table of branch targets is missing");
    in->targets = arena_zeroed(&parser->module->arena, (count + 1) * sizeof *in->targets);
    memcpy(in->targets, in->opcode == OP_BRX ? label->table.items : &number, count * sizeof number);
    in->target_count = (uint32_t)count + 1;
}

static void parse_operand_list(Parser *parser, Instruction *in) {
    const char *start = parser->token.chars;
    bool known = !has_result(in->opcode) || parse_results(parser, in);
    while (!token_is(parser->token, ";")) {
        if (parser->token.chars != start) expect(parser, ",");
        known &= accept(parser, "[") ? parse_address(parser, in) : parse_sources(parser, in);
    }
    if (in->source_count && strstr(in->mnemonic, "L2::cache_hint"))
        in->sources[--in->source_count] = (Operand){0};
    const Value *first = &parser->function->values.items[in->sources[0].value];
    if (in->opcode == OP_MOV && first->kind == VALUE_SPECIAL && first->constant >= SPECIAL_CLOCK)
        in->opcode = OP_CLOCK; // not a preset after all: it changes as the function runs
    if (known && has_fitting_operands(in)) return;
    Token operands = {TOKEN_WORD, start, (size_t)(parser->token.chars - start)};
    Text whole = {0};
    text_add(&whole, "%s %s", in->mnemonic, keep_token(parser, operands));
    in->mnemonic = arena_chars(&parser->module->arena, whole.chars, whole.length);
    in->opcode = OP_UNSUPPORTED;
    text_free(&whole);
}

void parse_operands(Parser *parser, Instruction *in) {
    if (in->opcode == OP_CALL)
        parse_call(parser, in);
    else if (in->opcode == OP_BRA || in->opcode == OP_BRX)
        parse_branch(parser, in);
    else if (in->opcode != OP_UNSUPPORTED)
        parse_operand_list(parser, in);
    skip_statement(parser);
}

int operands_read(Instruction *in, Operand *operands[MAX_OPERANDS]) {
    int count = 0;
    if (in->predicate.value) operands[count++] = &in->predicate;
    if (in->base.value) operands[count++] = &in->base;
    for (int i = 0; i < in->source_count; i++) operands[count++] = &in->sources[i];
    return count;
}

int operands_written(Instruction *in, Operand *operands[MAX_OPERANDS]) {
    int count = 0;
    if (in->predicate_result.value) operands[count++] = &in->predicate_result;
    for (int i = 0; i < in->result_count; i++) operands[count++] = &in->results[i];
    return count;
}
