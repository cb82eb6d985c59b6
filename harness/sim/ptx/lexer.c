// Splits PTX into tokens, one at a time. A mnemonic or a name such as %tid.x is one word, dots and
// all; a directive ends at the next dot, as inline assembly writes `.reg.b32`.
#include <stdlib.h>
#include <string.h>

#include "sim/ptx/parser.h"

void syntax_error(Parser *parser, const char *problem) {
    int line = 1;
    const char *place = parser->after_macro ? parser->after_macro : parser->token.chars;
    for (const char *c = parser->text; c < place; c++) line += *c == '\n';
    parser->module->error =
        format_string("%s, at `%.*s` on line %d of the PTX", problem,
                      (int)MIN(parser->token.length, 40), parser->token.chars, line);
    longjmp(parser->on_error, 1);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_char(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static const char *skip_blanks(const char *c) {
    for (;;) {
        c += strspn(c, " \t\r\n");
        if (c[0] == '/' && c[1] == '/') {
            c += strcspn(c, "\n");
        } else if (c[0] == '/' && c[1] == '*') {
            const char *end = strstr(c + 2, "*/");
            c = end ? end + 2 : c + strlen(c);
        } else {
            return c;
        }
    }
}

static const char *end_of_word(const char *start) {
    const char *c = start + 1;
    for (;;) {
        if (is_word_char(*c) || (*c == '.' && *start != '.'))
            c++;
        else if (c[0] == ':' && c[1] == ':')
            c += 2;
        else
            return c;
    }
}

static const char *end_of_number(const char *start) {
    const char *c = end_of_word(start);
    bool has_point = memchr(start, '.', (size_t)(c - start));
    bool exponent_goes_on = has_point && (c[-1] == 'e' || c[-1] == 'E') && (*c == '-' || *c == '+');
    return exponent_goes_on ? end_of_word(c) : c;
}

static const char *end_of_string(const char *c) {
    for (c++; *c && *c != '"'; c++) c += c[0] == '\\' && c[1];
    return *c ? c + 1 : c;
}

void advance(Parser *parser) {
    const char *start = skip_blanks(parser->next), *end = start;
    Token token = {TOKEN_END, start, 0};
    if (is_digit(*start)) {
        token.kind = TOKEN_NUMBER;
        end = end_of_number(start);
    } else if (is_word_char(*start) || *start == '%' || *start == '.') {
        token.kind = TOKEN_WORD;
        end = end_of_word(start);
    } else if (*start == '"') {
        token.kind = TOKEN_STRING;
        end = end_of_string(start);
    } else if (*start) {
        token.kind = TOKEN_PUNCTUATION;
        end++;
    }
    token.length = (size_t)(end - start);
    parser->token = token;
    parser->next = end;
}

bool token_is(Token token, const char *text) {
    size_t i = 0; // most differ at once, and a call of strncmp would be most of the parser's time
    while (i < token.length && text[i] && text[i] == token.chars[i]) i++;
    return i == token.length && !text[i];
}

bool same_token(Token a, Token b) {
    return a.length == b.length && memcmp(a.chars, b.chars, a.length) == 0;
}

bool accept(Parser *parser, const char *text) {
    if (!token_is(parser->token, text)) return false;
    advance(parser);
    return true;
}

void expect(Parser *parser, const char *text) {
    if (!accept(parser, text)) syntax_error(parser, "unexpected text");
}

Token expect_word(Parser *parser) {
    Token token = parser->token;
    if (token.kind != TOKEN_WORD) syntax_error(parser, "a name is missing");
    advance(parser);
    return token;
}

// Read by hand, since strtod follows the locale of the learner's program.
static uint64_t decimal_bits(Token token) {
    Text plain = {0};
    long exponent = 0;
    bool after_point = false;
    for (size_t i = 0; i < token.length; i++) {
        char c = token.chars[i];
        if (c == 'e' || c == 'E') {
            exponent += strtol(token.chars + i + 1, NULL, 10) % 100000;
            break;
        }
        if (c != '.') text_append(&plain, &c, 1);
        exponent -= after_point;
        after_point |= c == '.';
    }
    text_add(&plain, "e%ld", exponent);
    double value = strtod(plain.chars, NULL);
    text_free(&plain);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

Literal expect_literal(Parser *parser) {
    bool negative = accept(parser, "-");
    Token token = parser->token;
    if (token.kind != TOKEN_NUMBER) syntax_error(parser, "a number is missing");
    int prefix = token.length > 2 && token.chars[0] == '0' ? token.chars[1] | 0x20 : 0;
    Literal literal = {.type = TYPE_S64};
    if (prefix == 'f' || prefix == 'd')
        literal =
            (Literal){strtoull(token.chars + 2, NULL, 16), prefix == 'f' ? TYPE_F32 : TYPE_F64};
    else if (memchr(token.chars, '.', token.length))
        literal = (Literal){decimal_bits(token), TYPE_F64};
    else
        literal.bits =
            prefix == 'b' ? strtoull(token.chars + 2, NULL, 2) : strtoull(token.chars, NULL, 0);
    if (negative && literal.type == TYPE_S64) literal.bits = -literal.bits;
    if (negative && literal.type != TYPE_S64)
        literal.bits ^= UINT64_C(1) << (type_bits(literal.type) - 1);
    advance(parser);
    return literal;
}

uint32_t expect_count(Parser *parser, uint32_t most) {
    Literal literal = expect_literal(parser);
    if (literal.type != TYPE_S64 || literal.bits > most)
        syntax_error(parser, "a number is out of range");
    return (uint32_t)literal.bits;
}

uint64_t literal_as(Literal literal, Type type) {
    if (type == TYPE_PRED) return literal.bits != 0;
    if (literal.type == type || (type != TYPE_F32 && type != TYPE_F64)) return literal.bits;
    union {
        uint64_t bits;
        uint32_t low_bits;
        float f32;
        double f64;
    } from = {literal.bits}, to = {0};
    double value = literal.type == TYPE_F32   ? from.f32
                   : literal.type == TYPE_F64 ? from.f64
                                              : (double)(int64_t)from.bits;
    if (type == TYPE_F64) {
        to.f64 = value;
        return to.bits;
    }
    to.f32 = (float)value;
    return to.low_bits;
}

const char *keep_token(Parser *parser, Token token) {
    return arena_chars(&parser->module->arena, token.chars, token.length);
}

void skip_statement(Parser *parser) {
    while (!accept(parser, ";")) {
        if (parser->token.kind == TOKEN_END) syntax_error(parser, "a semicolon is missing");
        advance(parser);
    }
}
