#include "toolchain/diagnose.h"

#include <stdlib.h>
#include <string.h>

#include "base/source.h"
#include "toolchain/causes.h"

enum { DETAIL_LINES = 16, DETAIL_COLUMNS = 300 };

static const char NVIDIA_LIBRARY[] =
    "(cu(blas|fft|rand|sparse|solver|dnn|tensor|pti|file)|nvrtc|nvml|nvjpeg|nvtx|npp|nccl)";
static const char ONLY_THE_RUNTIME[] =
    "The simulator has the CUDA runtime API and the common calls of cuBLAS, but neither NVIDIA's "
    "other libraries nor the driver API. This program needs a real GPU.";

typedef struct {
    const char *file, *severity, *text; // no severity: the line is not a diagnostic
    int line;
} Diagnostic;

static int number_in(const char *digits) {
    return (int)strtol(digits, NULL, 10);
}

// nvcc writes "a.cu(3): error: text", and gcc "a.cu:3:1: error: text".
static Diagnostic parse_diagnostic(const char *line) {
    Words parts = match("^([^ ].*)\\(([0-9]+)\\): ()[a-z ]*(error|warning|note)[^:]*: (.*)", line);
    if (!parts.count)
        parts = match("^([^ ][^:]*):([0-9]+):([0-9]+:)? [a-z ]*(error|warning|note): (.*)", line);
    if (!parts.count) return (Diagnostic){0};
    return (Diagnostic){parts.items[1], parts.items[4], parts.items[5], number_in(parts.items[2])};
}

static Diagnostic first_diagnostic(const char *output, const char *severity) {
    Words lines = lines_of(output);
    for (size_t i = 0; i < lines.count; i++) {
        Diagnostic diagnostic = parse_diagnostic(lines.items[i]);
        if (same_string(diagnostic.severity, severity)) return diagnostic;
    }
    return (Diagnostic){0};
}

static bool is_glue(const char *file) {
    return file && starts_with(file, "warpwise-") && !is_file(file);
}

Words files_named_in(const char *output) {
    Words files = {0}, lines = lines_of(output);
    for (size_t i = 0; i < lines.count; i++) {
        const char *file = parse_diagnostic(lines.items[i]).file;
        if (file && !words_contain(files, file)) ADD(&files, file);
    }
    return files;
}

// The start of the compiler's text, without what it says of the glue or of itself.
static const char *details_of(const char *output) {
    Words kept = {0}, lines = lines_of(output);
    bool in_glue = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        Diagnostic diagnostic = parse_diagnostic(line);
        if (diagnostic.file) in_glue = is_glue(diagnostic.file);
        if (in_glue || match("^ *$|^Remark: |detected in the compilation|^compilation term|"
                             "^ptxas info|bytes stack frame|^collect2",
                             line)
                           .count)
            continue;
        if (kept.count == DETAIL_LINES) return str("%s\n...", words_join(kept, "\n"));
        ADD(&kept, str("%.*s", DETAIL_COLUMNS, line));
    }
    return words_join(kept, "\n");
}

// `file` may be NULL, and `line` 0, where no place is at fault.
static Finding finding_on(FindingKind kind, const char *message, const char *file, int line) {
    Finding finding = finding_make(kind, NULL, "%s", message);
    if (line > 0) finding_point_at(&finding, (SourceLine){file, line}, NULL);
    return finding;
}

static Finding explained(Finding finding, const char *cause, const char *details) {
    if (cause) text_add(&finding.cause, "%s", cause);
    if (details) text_add(&finding.details, "%s", details);
    return finding;
}

static Finding compile_error(const char *message, const char *file, int line) {
    return finding_on(FINDING_COMPILE_ERROR, message, file, line);
}

// The first line of code that matches, or 0.
static int line_matching(const char *source, const char *pattern) {
    Words lines = lines_of(keep(source_code_only(source)));
    for (size_t i = 0; i < lines.count; i++)
        if (match(pattern, lines.items[i]).count) return (int)i + 1;
    return 0;
}

static int line_naming(const char *source, const char *function) {
    if (!source || !match("^[A-Za-z0-9_]+$", function).count) return 0;
    return line_matching(source, str("(^|[^A-Za-z0-9_])%s *[(<]", function));
}

// The judge's glue is laid out so that the "file" of an error names what is wrong.
static Finding diagnose_glue(const char *path, const char *source, Diagnostic error) {
    Words parts = match("^warpwise-([a-z]+)-?(.*)", error.file);
    const char *fault = parts.count ? parts.items[1] : "";
    const char *name = parts.count && *parts.items[2] ? parts.items[2] : "main";
    const char *message = "the file clashes with the code that the checker adds to call it";
    const char *cause = "Look for a macro or a name that begins with `warpwise`.";
    if (same_string(fault, "main")) {
        message = "an answer must not have a `main`";
        cause = "The checker brings its own, which calls your function. Remove yours; to run a "
                "whole program, use `make run FILE=...`.";
    } else if (same_string(fault, "missing")) {
        message = str("the function `%s` is missing", name);
        cause = "The checker calls it by that name, so keep it as the skeleton declares it.";
    } else if (same_string(fault, "signature")) {
        message = str("the signature of `%s` has changed", name);
        cause = "The checker calls it with the skeleton's parameters and return type.";
    } else if (same_string(fault, "linkage")) {
        message = str("`%s` must be a host function declared `extern \"C\"`", name);
        cause = "Put `extern \"C\"` back in front of it, with no `static` or `__global__`.";
    }
    Finding finding = compile_error(message, path, line_naming(source, name));
    if (!same_string(fault, "main")) finding.function = name;
    return explained(finding, cause, str("nvcc: %s", error.text));
}

bool looks_unfinished(const char *source) {
    const char *code = keep(source_code_only(str("%s\n@", source)));
    int depth = 0;
    for (const char *next = code; *next; next++)
        depth += (*next == '{' || *next == '(') - (*next == '}' || *next == ')');
    const char *ending = trimmed(str("%.*s", (int)strlen(code) - 1, code));
    return depth != 0 || !ends_with(code, "@") ||
           !(ends_with(ending, "}") || ends_with(ending, ";"));
}

// A message of nvcc's own, of ptxas or of the assembler, which names no line of the source.
static const char *first_complaint(const char *output) {
    Words parts = match("(error|fatal|Error) *: *(.*)", output);
    return parts.count ? parts.items[2] : "the compiler failed";
}

Finding diagnose_compile(const char *path, const char *source, const char *output) {
    Diagnostic error = first_diagnostic(output, "error");
    if (is_glue(error.file)) return diagnose_glue(path, source, error);
    if (!error.file) { // as at the end of the file, where a note names the bracket left open
        error = first_diagnostic(output, "note");
        error.text = first_complaint(output);
    }
    Words header = match(str("^(%s[A-Za-z0-9_.]*): No such file", NVIDIA_LIBRARY), error.text);
    if (header.count) {
        const char *message = str("the simulator does not implement %s", header.items[1]);
        return explained(finding_on(FINDING_UNSUPPORTED, message, error.file, error.line),
                         ONLY_THE_RUNTIME, NULL);
    }
    if (match("kernel launch from __device__|__global__ function.* from a __(global|device)__",
              error.text)
            .count)
        return explained(
            finding_on(FINDING_UNSUPPORTED,
                       "the simulator does not have launches from a kernel (dynamic parallelism)",
                       error.file, error.line),
            "Launch it from host code. On a real GPU, this needs nvcc -rdc=true.", NULL);
    Words lines = lines_of(source);
    bool in_source = same_string(error.file, path) && (size_t)error.line - 1 < lines.count;
    const char *cause = likely_cause(error.text, in_source ? lines.items[error.line - 1] : "");
    return explained(compile_error(error.text, error.file, error.line), cause, details_of(output));
}

// nvcc only warns of this, and the program then runs with other values than it seems to have.
static bool diagnose_host_write(Findings *findings, const char *output) {
    Words line = match("^.*warning.* cannot be directly written in a host function$", output);
    if (!line.count) return false;
    Diagnostic warning = first_diagnostic(line.items[0], "warning");
    if (!warning.file || contains(warning.text, "__managed__")) return false;
    LIST_PUSH(*findings,
              explained(finding_on(FINDING_HOST_WRITE, warning.text, warning.file, warning.line),
                        "In host code such a variable is only a stand-in, so kernels do "
                        "not see this. Set it with cudaMemcpyToSymbol.",
                        NULL));
    return true;
}

void diagnose_warnings(Findings *findings, const char *output) {
    if (diagnose_host_write(findings, output)) return;
    Words unset = match("^.*warning.* is used before its value is set$", output);
    Diagnostic warning = first_diagnostic(unset.count ? unset.items[0] : output, "warning");
    if (!warning.file || is_glue(warning.file)) return;
    const char *message = str("the compiler warns: %s", warning.text);
    Finding finding = finding_on(FINDING_COMPILE_WARNING, message, warning.file, warning.line);
    const char *details = details_of(output);
    bool only_one = !match("warning(.|\n)*\n[^ ].*warning", details).count;
    LIST_PUSH(*findings,
              explained(finding, likely_cause(warning.text, ""), only_one ? NULL : details));
}

// The source line of the PTX that ptxas complains of: by its number, or by its kernel.
static int line_behind_ptx(const char *path, const char *output, const char *ptx) {
    Words lines = lines_of(ptx), number = match(", line ([0-9]+);", output);
    Words kernel = match("error.*function '([^']*)'", output);
    const char *own_file = NULL;
    for (size_t i = 0; i < lines.count && !own_file; i++) {
        Words file = match("\\.file[ \t]+([0-9]+) \"(.*)\"", lines.items[i]);
        if (file.count && ends_with(file.items[2], path_name(path))) own_file = file.items[1];
    }
    const char *pattern = str("\\.loc[ \t]+%s ([1-9][0-9]*)", own_file ? own_file : "1");
    bool in_kernel = false;
    int line = 0;
    for (size_t i = 0; i < lines.count; i++) {
        Words place = match(pattern, lines.items[i]);
        if (place.count) line = number_in(place.items[1]);
        if (number.count ? (int)i + 1 >= number_in(number.items[1]) : in_kernel && place.count)
            return line;
        in_kernel |= kernel.count && contains(lines.items[i], str(".entry %s(", kernel.items[1]));
    }
    return 0;
}

// Shows `_Z4tilePf` as `tile`.
static const char *with_plain_names(const char *text) {
    Words name = match("_ZL?([0-9]+)([A-Za-z0-9_]*)", text);
    if (!name.count) return text;
    return replaced(text, name.items[0], str("%.*s", number_in(name.items[1]), name.items[2]));
}

Finding diagnose_ptxas(const char *path, const char *output, const char *ptx) {
    const char *message = with_plain_names(first_complaint(output));
    Finding finding = compile_error(message, path, line_behind_ptx(path, output, ptx ? ptx : ""));
    return explained(finding, likely_cause(message, ""), details_of(output));
}

static Words undefined_symbols(const char *output) {
    Words symbols = {0}, lines = lines_of(output);
    for (size_t i = 0; i < lines.count; i++) {
        Words found = match("undefined reference to [`']([^'(]*)", lines.items[i]);
        if (found.count && !words_contain(symbols, found.items[1])) ADD(&symbols, found.items[1]);
    }
    return symbols;
}

static Finding finding_at_use(FindingKind kind, const char *message, Words files,
                              const char *output, const char *symbol) {
    Words place = match("^([^:]*: )?([^:]*):([0-9]+):.* undefined reference to [`'](.*)'", output);
    if (place.count && starts_with(place.items[4], symbol) && is_file(place.items[2]))
        return finding_on(kind, message, place.items[2], number_in(place.items[3]));
    for (size_t i = 0; i < files.count; i++) {
        int line = line_naming(keep(source_read(files.items[i])), symbol);
        if (line) return finding_on(kind, message, files.items[i], line);
    }
    return finding_on(kind, message, NULL, 0);
}

Finding diagnose_link(Words files, const char *output) {
    Words symbols = undefined_symbols(output), nvidias = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (match(str("^(%s|cu[A-Z]|_*cuda[A-Z])", NVIDIA_LIBRARY), symbols.items[i]).count)
            ADD(&nvidias, symbols.items[i]);
    if (nvidias.count) {
        const char *message =
            str("the simulator does not implement %s%s", words_join(nvidias, ", "),
                starts_with(nvidias.items[0], "cuTensorMap")
                    ? ", which is for the Tensor Memory Accelerator (TMA)"
                    : "");
        return explained(
            finding_at_use(FINDING_UNSUPPORTED, message, files, output, nvidias.items[0]),
            ONLY_THE_RUNTIME, NULL);
    }
    if (words_contain(symbols, "main"))
        return explained(compile_error("the program has no `main`", NULL, 0),
                         "`make run` is for whole programs. An exercise is run by `make check`.",
                         NULL);
    if (!symbols.count)
        return explained(compile_error("linking failed", NULL, 0), NULL, details_of(output));
    const char *message = str("`%s` is declared, but defined nowhere", symbols.items[0]);
    return explained(
        finding_at_use(FINDING_COMPILE_ERROR, message, files, output, symbols.items[0]),
        "Check its spelling and parameters, and that its file is part of the build.", NULL);
}

Finding refuse_include(const char *path) {
    const char *source = keep(source_read(path));
    int line =
        source ? line_matching(source, "^ *# *(include *[^<]*$|include *<(/|.*\\.\\.)|line)") : 0;
    return explained(
        compile_error("the answer includes a file from outside its folder", path, line),
        "An answer may include its own files, the CUDA toolkit's and the system's.", NULL);
}
