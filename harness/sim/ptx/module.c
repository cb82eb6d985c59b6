// The top level of a PTX file: variables, functions, and the debug sections, which are kept as
// text.
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "sim/ptx/parser.h"

Function *ptx_function(const PtxModule *module, const char *symbol) {
    for (size_t i = 0; i < module->functions.count; i++) {
        if (same_string(module->functions.items[i]->symbol, symbol))
            return module->functions.items[i];
    }
    return NULL;
}

// A hash of its name, placed where neither host nor device has memory.
uint64_t function_address(const char *symbol) {
    uint64_t hash = 0;
    for (; *symbol; symbol++) hash = random_next(&(uint64_t){hash ^ (uint8_t)*symbol});
    return UINT64_C(0x1D0000000000) | hash >> 28 << 4;
}

uint64_t point_to_function(Parser *parser, const char *symbol) {
    Function *function = ptx_function(parser->module, symbol);
    if (!function) return 0;
    function->is_pointed_to = true;
    return function_address(symbol);
}

// The last of that name, as a declaration may come before the definition.
Variable *ptx_variable(const PtxModule *module, const char *symbol) {
    for (size_t i = module->variables.count; i-- > 0;) {
        if (same_string(module->variables.items[i]->symbol, symbol))
            return module->variables.items[i];
    }
    return NULL;
}

static Span parse_parameter(Parser *parser) {
    expect(parser, ".param");
    return declare_in_frame(parser, parse_variable(parser, SPACE_PARAM, false),
                            parser->function->is_kernel);
}

// Directives between a function's parameters and its body.
static void parse_tuning(Parser *parser, Function *function) {
    while (parser->token.chars[0] == '.') {
        if (accept(parser, ".pragma")) {
            skip_statement(parser);
            continue;
        }
        Token directive = expect_word(parser);
        uint32_t product = 1;
        while (parser->token.kind == TOKEN_NUMBER) {
            product *= expect_count(parser, 1 << 20);
            accept(parser, ",");
        }
        if (token_is(directive, ".maxntid") || token_is(directive, ".reqntid"))
            function->max_threads = product;
        function->needs_clusters |= token_is(directive, ".reqnctapercluster") && product > 1;
    }
}

static void parse_function(Parser *parser, bool is_kernel) {
    Function *function = arena_zeroed(&parser->module->arena, sizeof *function);
    *function = (Function){.symbol = "", .is_kernel = is_kernel};
    LIST_PUSH(parser->module->functions, function);
    parser->function = function;
    parser->bindings.count = 0;

    if (accept(parser, "(")) {
        function->result = parse_parameter(parser);
        expect(parser, ")");
    }
    const char *symbol = keep_token(parser, expect_word(parser));
    if (accept(parser, "(") && !accept(parser, ")")) {
        do {
            Span parameter = parse_parameter(parser);
            LIST_PUSH(function->parameters, parameter);
        } while (accept(parser, ","));
        expect(parser, ")");
    }
    parse_tuning(parser, function);

    // Calls that were read earlier point at the declaration, so the definition takes its place.
    Function *declared = ptx_function(parser->module, symbol);
    if (declared && accept(parser, ";")) return;
    if (declared) {
        if (declared->is_defined) syntax_error(parser, "a function is defined twice");
        Function definition = *function;
        definition.is_pointed_to = declared->is_pointed_to;
        *function = (Function){.symbol = ""};
        free(declared->parameters.items);
        *declared = definition;
        parser->function = function = declared;
    }
    function->symbol = symbol;
    if (!accept(parser, ";")) parse_body(parser);
}

static void skip_section(Parser *parser) {
    PtxModule *module = parser->module;
    if (module->is_debug && !module->debug_sections)
        module->debug_sections =
            arena_chars(&module->arena, parser->token.chars, strlen(parser->token.chars));
    while (!accept(parser, "}")) {
        if (parser->token.kind == TOKEN_END) syntax_error(parser, "a section does not end");
        advance(parser);
    }
}

static void parse_declaration(Parser *parser) {
    bool is_extern = accept(parser, ".extern");
    bool is_weak = accept(parser, ".weak") || accept(parser, ".common");
    accept(parser, ".visible");
    Space space;
    if (accept(parser, ".entry")) {
        parse_function(parser, true);
    } else if (accept(parser, ".func")) {
        parse_function(parser, false);
    } else if (accept_space(parser, &space)) {
        parse_variable(parser, space, is_extern)->is_weak = is_weak;
        expect(parser, ";");
    } else {
        syntax_error(parser, "this declaration is not supported");
    }
}

static void parse_module(Parser *parser) {
    LIST_PUSH(parser->locations, (Location){0});
    for (advance(parser); parser->token.kind != TOKEN_END;) {
        if (accept(parser, ".version") || accept(parser, ".address_size")) {
            expect_literal(parser);
        } else if (accept(parser, ".target")) {
            do parser->module->is_debug |= token_is(expect_word(parser), "debug");
            while (accept(parser, ","));
        } else if (accept(parser, ".file")) {
            parse_file(parser);
        } else if (token_is(parser->token, ".section")) {
            skip_section(parser);
        } else if (accept(parser, ".pragma")) {
            skip_statement(parser);
        } else {
            parse_declaration(parser);
        }
    }
    resolve_locations(parser);
}

PtxModule *ptx_parse(const char *text) {
    Parser *parser = alloc_zeroed(1, sizeof *parser);
    parser->text = parser->next = text;
    parser->module = alloc_zeroed(1, sizeof *parser->module);
    if (!setjmp(parser->on_error)) parse_module(parser);

    PtxModule *module = parser->module;
    forget_labels(parser);
    free(parser->bindings.items);
    free(parser->scopes.items);
    free(parser->labels.items);
    free(parser->locations.items);
    free(parser->files.items);
    free(parser->library_files.items);
    free(parser);
    return module;
}

static void free_variables(Variable **variables, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(variables[i]->initial.items);
        free(variables[i]->relocations.items);
    }
    free(variables);
}

void ptx_free(PtxModule *module) {
    free_variables(module->variables.items, module->variables.count);
    free_variables(module->frame_variables.items, module->frame_variables.count);
    for (size_t i = 0; i < module->functions.count; i++) {
        Function *function = module->functions.items[i];
        free(function->parameters.items);
        free(function->values.items);
        free(function->presets.items);
        free(function->code.items);
        free(function->labels.items);
        free(function->registers.items);
    }
    free(module->functions.items);
    free(module->error);
    arena_free(&module->arena);
    free(module);
}
