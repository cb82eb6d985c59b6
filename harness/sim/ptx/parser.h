// The parser's state, shared by its stages. A syntax error leaves through `fail`.
#ifndef SIM_PTX_PARSER_H
#define SIM_PTX_PARSER_H

#include <setjmp.h>

#include "base/text.h"
#include "sim/ptx/ptx.h"

typedef struct {
    enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_PUNCTUATION } kind;
    const char *chars;
    size_t length;
} Token;

typedef struct {
    uint64_t bits;
    Type type; // TYPE_S64, TYPE_F32 or TYPE_F64
} Literal;

// A register, a numbered family of them such as %r<9>, or a variable.
typedef struct {
    Token name;
    uint32_t first_value, count; // `count` is 0 unless it is a family
    Variable *variable;
    bool is_predicate;
} Binding;

typedef struct {
    Token name;
    uint32_t scope;
    int64_t instruction;  // -1 until it is defined
    LIST(uint32_t) table; // for .branchtargets
} Label;

typedef struct {
    uint32_t file, line, column;
    uint32_t parent; // where this code was inlined; 0 for nowhere
    bool has_asm;
} Location;

typedef struct {
    uint32_t number;
    const char *path;
} SourceFile;

typedef struct {
    size_t binding_count;
    uint32_t number;
} Scope;

typedef struct {
    const char *text, *next;
    Token token;
    const char *after_macro; // where the text goes on, while a macro is being read
    jmp_buf on_error;
    PtxModule *module;

    Function *function; // the one being read
    LIST(Binding) bindings;
    LIST(Scope) scopes;
    uint32_t scopes_opened;
    LIST(Label) labels;
    bool forbids_unrolling; // of the loop that the next instruction is in

    LIST(Location) locations;
    LIST(SourceFile) files; // the learner's
    LIST(uint32_t) library_files;
} Parser;

// lexer.c
_Noreturn void syntax_error(Parser *parser, const char *problem);
void advance(Parser *parser);
bool token_is(Token token, const char *text);
bool same_token(Token a, Token b);
bool accept(Parser *parser, const char *text);
void expect(Parser *parser, const char *text);
Token expect_word(Parser *parser);
Literal expect_literal(Parser *parser);
uint32_t expect_count(Parser *parser, uint32_t most);
uint64_t literal_as(Literal literal, Type type);
const char *keep_token(Parser *parser, Token token);
void skip_statement(Parser *parser);

// mnemonic.c
Type type_named(Token directive);
const char *type_word(Type type);
void decode_mnemonic(Instruction *instruction);
bool has_result(Opcode opcode);
bool has_fitting_operands(const Instruction *instruction);
Type type_of_source(const Instruction *instruction, int index);
uint64_t point_to_function(Parser *parser, const char *symbol); // 0 if there is none
Special special_named(Token name);                              // SPECIAL_COUNT if there is none

// products.c. The first takes whatever the mnemonic names; the second is false unless that is a
// product that the tensor cores have.
Product read_product(const char *mnemonic);
bool decode_product(const char *mnemonic, Product *product);
void decode_product_instruction(Instruction *instruction, Arena *arena);
bool has_product_operands(const Instruction *instruction);

// macros.c. Reads the statement and returns its text; or reads nothing, and returns NULL.
const char *macro_text(Parser *parser, Token mnemonic, Token predicate);

// variables.c
bool accept_space(Parser *parser, Space *space);
Variable *parse_variable(Parser *parser, Space space, bool is_extern);

// body.c and operands.c
void parse_body(Parser *parser);
void parse_operands(Parser *parser, Instruction *instruction);
Operand parse_value(Parser *parser, Type type);
bool names_predicate(const Parser *parser, Token name);
uint32_t label_named(Parser *parser, Token name);
void forget_labels(Parser *parser);
Span declare_in_frame(Parser *parser, Variable *variable, bool of_kernel);

// locations.c
void parse_location(Parser *parser);
void parse_file(Parser *parser);
void resolve_locations(Parser *parser);

#endif
