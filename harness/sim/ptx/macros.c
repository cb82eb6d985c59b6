#include "sim/ptx/macros.h"

#include <string.h>

void emit(Macro *macro, const char *format, ...) {
    TEXT_ADD_ARGUMENTS(&macro->text, format);
}

void emit_list(Macro *macro, const MacroOperand *list, int first, int count) {
    for (int i = 0; i < count; i++) emit(macro, "%s%s", i ? ", " : "{", list->items[first + i]);
    emit(macro, "}");
}

void emit_address(Macro *macro, const char *name, const MacroOperand *address) {
    emit(macro, "add.u64 %s, %s, %lld;", name, address->items[0], (long long)address->offset);
}

bool has_word(const Macro *macro, const char *word) {
    size_t length = strlen(word);
    for (const char *dot = strchr(macro->mnemonic, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (strncmp(dot + 1, word, length) == 0 && strcspn(dot + 1, ".") == length) return true;
    }
    return false;
}

const char *space_word(const Macro *macro) {
    if (has_word(macro, "shared") || has_word(macro, "shared::cta")) return ".shared";
    return has_word(macro, "global") ? ".global" : "";
}

// The lowest lane of the mask is the one chosen.
static bool expand_election(Macro *macro) {
    if (macro->operand_count != 2 || macro->operands[0].count != 2) return false;
    emit(macro, "vote.sync.ballot.b32 $0, 1, %s; brev.b32 $0, $0; clz.b32 $0, $0;",
         operand_text(macro, 1));
    emit(macro, "mov.b32 %s, $0; setp.eq.u32 %s, $0, %%laneid;", operand_text(macro, 0),
         macro->operands[0].items[1]);
    return true;
}

// No cache heeds it.
static bool expand_policy(Macro *macro) {
    emit(macro, "mov.b64 %s, 0;", operand_text(macro, 0));
    return true;
}

// Only each element of it is atomic.
static bool expand_vector_atomic(Macro *macro) {
    const char *vector = strstr(macro->mnemonic, ".v"), *hint = strstr(macro->mnemonic, ".L2::");
    int has_result = macro->mnemonic[0] == 'a';
    if (!vector || hint || macro->operand_count != has_result + 2) return false;
    const MacroOperand *address = &macro->operands[has_result], *values = address + 1;
    if (values->count < 2 || (has_result && macro->operands[0].count != values->count))
        return false;
    int bytes = has_word(macro, "f16") || has_word(macro, "bf16") ? 2 : 4;
    for (int i = 0; i < values->count; i++)
        emit(macro, "%.*s%s %s%s [%s + %lld], %s;", (int)(vector - macro->mnemonic),
             macro->mnemonic, vector + 1 + strcspn(vector + 1, "."),
             has_result ? macro->operands[0].items[i] : "", has_result ? "," : "",
             address->items[0], (long long)address->offset + (long long)i * bytes,
             values->items[i]);
    return true;
}

// By the start of the mnemonic. The first that fits is taken, and one with no expander is no macro.
static const struct {
    const char *start;
    Expander *expand;
} macros[] = {{"ldmatrix.", expand_matrix_load},
              {"stmatrix.", expand_matrix_store},
              {"movmatrix.", expand_matrix_move},
              {"mma.sync.", expand_mma},
              {"wmma.mma.", expand_wmma_mma},
              {"wmma.", expand_fragment_access},
              {"cp.async.ca.", expand_copy},
              {"cp.async.cg.", expand_copy},
              {"cp.async.bulk.shared::", expand_bulk_copy},
              {"cp.async.mbarrier.arrive.", expand_copy_arrival},
              {"mbarrier.", expand_mbarrier},
              {"suld.b.", expand_surface_access},
              {"sust.b.", expand_surface_access},
              {"atom.", expand_vector_atomic},
              {"red.", expand_vector_atomic},
              {"createpolicy.", expand_policy},
              {"elect.", expand_election}};

// A surface's address has a list inside it: [surface, {x, y}].
static bool accept_more(Parser *parser, bool is_address, bool *is_list) {
    if (!accept(parser, *is_list || is_address ? "," : "|")) return false;
    if (!*is_list && is_address) *is_list = accept(parser, "{");
    return true;
}

// Returns false for one that is longer than any macro takes.
static bool read_operand(Parser *parser, MacroOperand *operand) {
    bool is_address = accept(parser, "["), is_list = accept(parser, "{");
    do {
        if (operand->count == MAX_LIST_LENGTH) return false;
        Token item = parser->token;
        if (accept(parser, "-"))
            item.length = parser->token.chars + parser->token.length - item.chars;
        if (parser->token.kind != TOKEN_WORD && parser->token.kind != TOKEN_NUMBER) return false;
        if (!operand->count) operand->is_predicate = names_predicate(parser, item);
        operand->items[operand->count++] = keep_token(parser, item);
        advance(parser);
    } while (accept_more(parser, is_address, &is_list));
    if (is_address && (accept(parser, "+") || token_is(parser->token, "-")))
        operand->offset = (int64_t)expect_literal(parser).bits;
    return (!is_list || accept(parser, "}")) && (!is_address || accept(parser, "]"));
}

static bool read_operands(Parser *parser, Macro *macro) {
    do {
        if (macro->operand_count == MAX_MACRO_OPERANDS ||
            !read_operand(parser, &macro->operands[macro->operand_count++]))
            return false;
    } while (accept(parser, ","));
    return token_is(parser->token, ";");
}

const char *macro_text(Parser *parser, Token mnemonic, Token predicate) {
    Expander *expand = NULL;
    for (size_t i = 0; !expand && i < sizeof macros / sizeof *macros; i++) {
        if (*mnemonic.chars == *macros[i].start &&
            strncmp(mnemonic.chars, macros[i].start, strlen(macros[i].start)) == 0)
            expand = macros[i].expand;
    }
    if (!expand) return NULL;
    Token first = parser->token;
    Macro macro = {.mnemonic = keep_token(parser, mnemonic)};
    const char *text = NULL;
    if (read_operands(parser, &macro)) {
        emit(&macro, "{ .reg .pred $p, $q; .reg .b32 $<8>; .reg .b64 $at, $to, $far, $step;");
        if (predicate.length)
            emit(&macro, "not.pred $p, %.*s; @$p bra $end;", (int)predicate.length,
                 predicate.chars);
        if (expand(&macro)) {
            emit(&macro, "$end: }");
            text = arena_chars(&parser->module->arena, macro.text.chars, macro.text.length);
        }
    }
    text_free(&macro.text);
    if (!text) parser->next = first.chars;
    advance(parser);
    return text;
}
