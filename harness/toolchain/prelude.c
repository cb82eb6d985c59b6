#include "toolchain/prelude.h"

#include <stdlib.h>
#include <string.h>

#include "base/source.h"
#include "toolchain/cache.h"
#include "toolchain/declarations.h"

// What nvcc's generated code calls, and the host forms of CUDA's own maths that it appends.
static const char IMPLIED[] =
    "__cudaPushCallConfiguration __cudaGetKernel __cudaLaunchKernel_helper cudaLaunchKernel exit "
    "__isinf __isnan __signbit copysign cos erfc exp exp2 fabs floor fmod log log1p log2 round "
    "sin sqrt";

// Headers that add no call of their own to what the prelude declares.
static const char HARMLESS_INCLUDE[] =
    "^[ \t]*#[ \t]*include[ \t]*<(assert|cuda_runtime|cuda_runtime_api|device_launch_parameters|"
    "float|limits|math|stdbool|stddef|stdint|stdio|stdlib|string|time)\\.h>";
// Large headers that are shortened along with the prelude, if nothing but #include comes before.
static const char JOINED_INCLUDE[] =
    "^[ \t]*#[ \t]*include[ \t]*<(cuda_bf16|cuda_fp16|cuda_pipeline_primitives|mma)\\.h>";
// A name that is pasted or spliced together cannot be seen in the text.
static const char HIDDEN_NAME[] = "##|[A-Za-z0-9_]\\\\$";

typedef struct {
    const char *name, *text;
    size_t next_in_bucket; // counted from 1; 0 ends the chain
    bool needed;
} Declaration;

enum { BUCKETS = 1 << 14 };

typedef struct {
    LIST(Declaration) all;
    size_t buckets[BUCKETS];
} Prelude;

// What a prelude is made from.
typedef struct {
    const char *target;   // "75"
    const char *includes; // lines of source; NULL if the source may need more than it names
} Origin;

static const char *joined_includes(const char *source) {
    if (match(HIDDEN_NAME, source).count) return NULL;
    Words lines = lines_of(keep(source_code_only(source)));
    const char *includes = "";
    bool at_top = true;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (!contains(line, "include"))
            at_top &= !line[strspn(line, " \t")];
        else if (at_top && match(JOINED_INCLUDE, line).count)
            includes = str("%s%s\n", includes, line);
        else if (!match(HARMLESS_INCLUDE, line).count)
            return NULL;
    }
    return includes;
}

// The macros come after the declarations, which have been expanded already.
static void add_macros(Text *records, const char *definitions) {
    Words lines = lines_of(definitions);
    for (size_t i = 0; i < lines.count; i++) {
        if (!starts_with(lines.items[i], "#define ")) continue;
        const char *start = lines.items[i] + strlen("#define ");
        const char *name = str("%.*s", (int)word_length(start), start);
        add_record(records, name, str("#ifndef %s\n%s\n#endif\n", name, lines.items[i]));
    }
}

static Process start_preprocessor(Origin origin, const char *output, const char *options) {
    const char *input = str("%s.cu", output);
    must_write(input, origin.includes);
    Words command = {0}, environment = {0};
    ADD(&command, toolchain()->nvcc, "-E", input, "-o", output,
        str("-arch=compute_%s", origin.target), "-Xcompiler", options);
    ADD(&environment, str("TMPDIR=%s", keep(path_folder(output))));
    return tool_start(FROM_COURSE, command, environment);
}

static bool add_pass(Text *records, const CacheEntry *entry, Origin origin, const char *options) {
    const char *code = cache_file(entry, "code"), *macros = cache_file(entry, "macros");
    Process first = start_preprocessor(origin, code, options);
    Process second = start_preprocessor(origin, macros, str("%s,-dM", options));
    Text said = {0};
    bool done = tool_finish(first, &said);
    done = tool_finish(second, &said) && done && is_file(code) && is_file(macros);
    text_free(&said);
    if (!done) return false;
    split_declarations(records, keep(file_read(code)));
    add_record(records, "", "# 1 \"cuda_runtime.h\"\n");
    add_macros(records, keep(file_read(macros)));
    return remove_tree(code) && remove_tree(macros);
}

// nvcc preprocesses for the device and for the host; `nvcc -E` does the first unless told this.
static bool record_both_passes(Text *records, const CacheEntry *entry, Origin origin) {
    add_record(records, "", "#ifndef __CUDA_RUNTIME_H__\n#ifdef __CUDA_ARCH__\n");
    bool done = add_pass(records, entry, origin, "-pipe");
    add_record(records, "", "#else\n");
    done = done && add_pass(records, entry, origin, "-U__CUDA_ARCH__,-UCUDA_DOUBLE_MATH_FUNCTIONS");
    add_record(records, "", "#endif\n#endif\n");
    return done;
}

static bool load_records(Text *records, Origin origin) {
    CacheEntry entry = cache_open(
        FROM_COURSE, "prelude",
        str("%s\n%s\n%s", file_stamp(harness_file("warpwise")), origin.target, origin.includes));
    const char *path = cache_file(&entry, "declarations");
    if (!entry.ready && record_both_passes(records, &entry, origin)) {
        if (!file_write(path, records->chars, records->length)) fail_to_write(path);
        cache_commit(&entry, (Words){0});
    }
    text_free(records);
    bool loaded = entry.ready && file_append_to(records, path);
    cache_close(&entry);
    return loaded;
}

static size_t *bucket_for(Prelude *prelude, const char *name, size_t length) {
    return &prelude->buckets[hash_bytes(name, length) % BUCKETS];
}

static void index_records(Prelude *prelude, const Text *records) {
    for (const char *name = records->chars; name < records->chars + records->length;) {
        const char *text = name + strlen(name) + 1;
        size_t *bucket = bucket_for(prelude, name, strlen(name));
        LIST_PUSH(prelude->all, (Declaration){name, text, *name ? *bucket : 0, !*name});
        if (*name) *bucket = prelude->all.count;
        name = text + strlen(text) + 1;
    }
}

// Keeps every declaration that `text` names, and whatever those name in turn.
static void keep_named_in(Prelude *prelude, const char *text) {
    for (size_t length; *text; text += MAX(length, 1)) {
        if (starts_with(text, "\n# ")) text += strcspn(text + 1, "\n"); // a line marker
        if (!(length = word_length(text))) continue;
        for (size_t i = *bucket_for(prelude, text, length); i;) {
            Declaration *found = &prelude->all.items[i - 1];
            i = found->next_in_bucket;
            if (found->needed || strncmp(found->name, text, length) != 0 || found->name[length])
                continue;
            found->needed = true;
            keep_named_in(prelude, found->text);
        }
    }
}

static char *shortened(const Text *records, const char *source) {
    Prelude *prelude = alloc_zeroed(1, sizeof *prelude);
    index_records(prelude, records);
    keep_named_in(prelude, IMPLIED);
    keep_named_in(prelude, keep(source_code_only(source)));
    for (size_t i = 0; i < prelude->all.count; i++)
        if (!*prelude->all.items[i].name) keep_named_in(prelude, prelude->all.items[i].text);
    Text header = {0};
    for (size_t i = 0; i < prelude->all.count; i++) {
        Declaration declaration = prelude->all.items[i];
        // Every macro stays: they tell other headers what has been included.
        if (declaration.needed || starts_with(declaration.text, "#ifndef "))
            text_append(&header, declaration.text, strlen(declaration.text));
    }
    free(prelude->all.items);
    free(prelude);
    return text_take(&header);
}

Words write_short_prelude(const char *folder, const char *source, const char *target) {
    Words flags = {0};
    Text records = {0};
    Origin origin = {target, joined_includes(source)};
    if (!flag_variable("FULL_HEADERS") && origin.includes && load_records(&records, origin)) {
        must_write(str("%s/cuda_runtime.h", folder), keep(shortened(&records, source)));
        ADD(&flags, "-I", folder);
    }
    text_free(&records);
    return flags;
}
