// Gives each instruction the learner's line. Code inlined from NVIDIA's headers names only its
// immediate parent, so the chain is followed outwards until it reaches a file of the learner's.
#include <string.h>

#include "os/headers.h"
#include "sim/ptx/parser.h"

static Location parse_position(Parser *parser) {
    Location location = {0};
    location.file = expect_count(parser, INT32_MAX);
    location.line = expect_count(parser, INT32_MAX);
    location.column = expect_count(parser, INT32_MAX);
    return location;
}

static uint32_t find_parent(Parser *parser, Location parent) {
    for (size_t i = parser->locations.count; i-- > 0 && parser->locations.items[i].file;) {
        const Location *seen = &parser->locations.items[i];
        if (seen->file == parent.file && seen->line == parent.line && seen->column == parent.column)
            return (uint32_t)i;
    }
    LIST_PUSH(parser->locations, parent);
    return (uint32_t)parser->locations.count - 1;
}

void parse_location(Parser *parser) {
    Location location = parse_position(parser);
    while (accept(parser, ",")) {
        if (accept(parser, "inlined_at")) {
            location.parent = find_parent(parser, parse_position(parser));
        } else {
            expect(parser, "function_name");
            expect_word(parser);
            if (accept(parser, "+")) expect_literal(parser);
        }
    }
    LIST_PUSH(parser->locations, location);
    // Until the files are known, the function's first location is kept in place of its line.
    if (!parser->function->at.line) parser->function->at.line = (int)parser->locations.count - 1;
}

static const char *unescape(Parser *parser, Token string) {
    char *path = arena_zeroed(&parser->module->arena, string.length), *out = path;
    for (const char *c = string.chars + 1, *end = string.chars + string.length - 1; c < end;) {
        bool escaped = *c == '\\';
        c += escaped;
        if (escaped && end - c >= 3 && strspn(c, "01234567") >= 3) {
            *out++ = (char)((c[0] - '0') << 6 | (c[1] - '0') << 3 | (c[2] - '0'));
            c += 3;
        } else {
            *out++ = *c++;
        }
    }
    return path;
}

void parse_file(Parser *parser) {
    uint32_t number = expect_count(parser, INT32_MAX);
    if (parser->token.kind != TOKEN_STRING) syntax_error(parser, "a file's name is missing");
    const char *path = unescape(parser, parser->token);
    if (!is_library_header(path))
        LIST_PUSH(parser->files, (SourceFile){number, path});
    else if (strstr(path, "/cub/") || strstr(path, "/thrust/") ||
             strstr(path, "/cooperative_groups"))
        LIST_PUSH(parser->library_files, number);
    advance(parser);
    while (accept(parser, ",")) expect_literal(parser);
}

static SourceLine learners_line(const Parser *parser, uint32_t index) {
    for (; index; index = parser->locations.items[index].parent) {
        const Location *location = &parser->locations.items[index];
        for (size_t i = 0; location->line && i < parser->files.count; i++) {
            if (parser->files.items[i].number == location->file)
                return (SourceLine){parser->files.items[i].path, (int)location->line};
        }
    }
    return (SourceLine){0};
}

static bool is_learners(const Parser *parser, const Location *location) {
    LIST_EACH(file, parser->files)
        if (file->number == location->file) return location->line > 0;
    return false;
}

// A few lines around an asm statement are as good as an intrinsic, and the call says more.
static uint32_t outside_asm_wrapper(const Parser *parser, uint32_t index) {
    enum { MOST_LINES = 6, NEIGHBOURS = 16 };
    const Location *all = parser->locations.items, *own = &all[index];
    if (!own->has_asm) return index;
    if (!is_learners(parser, own) || !learners_line(parser, own->parent).file) return index;
    for (size_t i = index - MIN(index, NEIGHBOURS);
         i < MIN(index + NEIGHBOURS, parser->locations.count); i++) {
        if (all[i].parent == own->parent && all[i].file == own->file && all[i].line &&
            MAX(all[i].line, own->line) - MIN(all[i].line, own->line) > MOST_LINES)
            return index;
    }
    return own->parent;
}

static SourceLine outermost_line(const Parser *parser, uint32_t index) {
    SourceLine outermost = {0};
    for (; index; index = parser->locations.items[index].parent) {
        SourceLine at = learners_line(parser, index);
        if (at.file) outermost = at;
    }
    return outermost;
}

static uint32_t library_flags(const Parser *parser, uint32_t index) {
    bool is_called_back = false;
    for (; index; index = parser->locations.items[index].parent) {
        uint32_t number = parser->locations.items[index].file;
        LIST_EACH(file, parser->library_files) {
            if (*file == number) return FLAG_IN_LIBRARY | (is_called_back ? FLAG_CALLED_BACK : 0);
        }
        LIST_EACH(file, parser->files) is_called_back |= file->number == number;
    }
    return 0;
}

// Code that the compiler moved has line 0. It takes the next line before a branch, or else the
// last.
static void fill_gaps(Function *function) {
    SourceLine nearest = {0};
    for (size_t i = function->code.count; i-- > 0;) {
        Instruction *in = &function->code.items[i];
        if (in->at.file || is_control(in->opcode)) nearest = in->at;
        in->at = nearest;
    }
    nearest = function->at;
    for (size_t i = 0; i < function->code.count; i++) {
        Instruction *in = &function->code.items[i];
        if (in->at.file) nearest = in->at;
        in->at = nearest;
    }
}

void resolve_locations(Parser *parser) {
    for (size_t f = 0; f < parser->module->functions.count; f++) {
        Function *function = parser->module->functions.items[f];
        function->at = learners_line(parser, (uint32_t)function->at.line);
        LIST_EACH(in, function->code) // C has no way to say these
            parser->locations.items[in->location].has_asm |=
                in->flags & (FLAG_ROWS | FLAG_ASYNC) || in->opcode == OP_PRODUCT;
        LIST_EACH(in, function->code) {
            in->at = learners_line(parser, outside_asm_wrapper(parser, in->location));
            in->has_own_line = in->at.file != NULL;
            SourceLine outermost = outermost_line(parser, in->location);
            if (outermost.line != in->at.line || outermost.file != in->at.file)
                in->inlined_at = outermost;
            in->flags |= library_flags(parser, in->location);
        }
        // In a kernel of Thrust's, a neighbour with a line is only the learner's predicate.
        if (function->at.file || !function->is_kernel) fill_gaps(function);
    }
}
