#include "toolchain/memsets.h"

#include <stdlib.h>
#include <string.h>

#include "base/source.h"
#include "base/words.h"

#define SPACE "[ \t\n]*"

// The call's argument with this index, or "". `open` is just after the bracket.
static const char *argument_of(const char *open, int index) {
    const char *start = open;
    for (int depth = 0; *open && depth >= 0; open++) {
        depth += !!strchr("([{", *open) - !!strchr(")]}", *open);
        if (depth > 0 || (depth == 0 && *open != ',')) continue;
        if (index-- == 0) return str("%.*s", (int)(open - start), start);
        start = open + 1;
    }
    return "";
}

// What the name was last given as a float before `end`, or defined as; "" if it was not.
static const char *float_behind(const char *name, const char *code, const char *end) {
    const char *pattern =
        str("(#define[ \t]+%s[ \t]+|\\b(float|double|int|char)[ \t]+%s" SPACE "=)([^;,\n]*)", name,
            name);
    const char *value = "";
    Words lines = lines_of(str("%.*s", (int)(end - code), code));
    for (size_t i = 0; i < lines.count; i++) {
        Words found = contains(lines.items[i], name) ? match(pattern, lines.items[i]) : (Words){0};
        if (!found.count) continue;
        bool is_whole = match("^(int|char)", found.items[1]).count;
        value = is_whole ? "" : found.items[3];
    }
    return value;
}

static bool is_float_but_zero(const char *value) {
    if (match("^[ (-]*((FLT|DBL)_[A-Z]+|INFINITY|NAN)[ )]*$", value).count) return true;
    Words number =
        match("^[ (-]*([0-9]*\\.[0-9]*(e[-+]?[0-9]+)?|[0-9]+e[-+]?[0-9]+)[fF]?[ )]*$", value);
    return number.count && strtod(number.items[1], NULL) != 0;
}

static int line_at(const char *code, const char *place) {
    int line = 1;
    for (; code < place; code++) line += *code == '\n';
    return line;
}

void advise_on_memsets(Findings *findings, const char *path, const char *source) {
    if (!contains(source, "cudaMemset")) return;
    const char *code = keep(source_code_only(source));
    for (const char *at = code; (at = strstr(at, "cudaMemset")); at++) {
        const char *open = at + strcspn(at, "(;");
        if (*open != '(') continue;
        const char *value = argument_of(open + 1, starts_with(at, "cudaMemset2D") ? 2 : 1);
        Words name = match("^ *([A-Za-z_][A-Za-z_0-9]*) *$", value);
        if (!is_float_but_zero(value) &&
            !(name.count && is_float_but_zero(float_behind(name.items[1], code, at))))
            continue;
        Finding finding = finding_make(
            FINDING_API_ERROR, "To fill an array of numbers with any value but 0, launch a kernel.",
            "cudaMemset is given the float %s, but it takes an int and sets each byte to that",
            value + strspn(value, " \t\n"));
        finding.severity = SEVERITY_ADVICE;
        finding_point_at(&finding, (SourceLine){path, line_at(code, at)}, NULL);
        LIST_PUSH(*findings, finding);
    }
}
