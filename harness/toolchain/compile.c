// nvcc never sees the learner's file. It gets a normalised copy under a fixed name, whose first
// line (#line) names the original, so messages and line tables point there all the same.
//
// For the simulator the object carries plain PTX, and links against our runtime in place of
// NVIDIA's. That skips ptxas, which is then run by itself.
#include "toolchain/compile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/source.h"
#include "model/card.h"
#include "os/headers.h"
#include "toolchain/device_link.h"
#include "toolchain/diagnose.h"
#include "toolchain/health.h"
#include "toolchain/includes.h"
#include "toolchain/memsets.h"
#include "toolchain/prelude.h"
#include "toolchain/ptxas.h"
#include "toolchain/toolchain.h"

// One source file on its way to an object.
typedef struct {
    const Recipe *recipe;
    const char *path, *text;
    const char *extension; // of the copy
    CacheEntry entry;
    Assembly *assembly;
    bool lacks_hooks; // because the host's compiler has refused them
    bool has_lambdas; // for the device. They need more than the short prelude, and double the time
} Unit;

// None of these can stand in the file names of PTX, escaped or not.
static const char *const PATH_ESCAPES[][2] = {{"\"", "%22"}, {"\\", "%5C"}, {"\n", "%0A"}};

static const char *line_directive(const char *path) {
    if (variable("SANDBOX")) path = absolute_path(path); // its tools start in another folder
    for (size_t i = 0; i < COUNT_OF(PATH_ESCAPES); i++)
        path = replaced(path, PATH_ESCAPES[i][0], PATH_ESCAPES[i][1]);
    return str("#line 1 \"%s\"\n", path);
}

static void tidy_path(const char **file, void *unused) {
    (void)unused;
    const char *path = *file;
    for (size_t i = 0; i < COUNT_OF(PATH_ESCAPES) && contains(path, "%") && !is_file(path); i++)
        path = replaced(path, PATH_ESCAPES[i][1], PATH_ESCAPES[i][0]);
    path = short_path(path);
    while (starts_with(path, "./")) path += 2;
    *file = path;
}

void tidy_paths(const Schema *schema, void *result) {
    schema_each_file(schema, result, tidy_path, NULL);
}

static const char *extension_for(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    if (dot && same_string(dot, ".c")) return "c";
    return dot && match("^\\.(cpp|CPP|cc|cxx|C)$", dot).count ? "cpp" : "cu";
}

bool is_cuda_source(const char *path) {
    return same_string(extension_for(path), "cu") && !match("\\.(o|a|so)$", path).count;
}

static bool has_ptx(const Unit *unit) {
    return !unit->recipe->gpu && same_string(unit->extension, "cu");
}

static bool has_flag(const Recipe *recipe, const char *pattern) {
    return match(pattern, words_join(recipe->compile_flags, "\n")).count > 0;
}

// "75", "90a"
static const char *simulated_target(const Recipe *recipe) {
    const Device *device = recipe->device ? recipe->device : default_device();
    return str("%d%s", device->capability, recipe->variant ? recipe->variant : "");
}

// Has gcc call the simulator before each load of the host's: see sim/runtime/watch/host_reads.h.
static const char HOST_HOOKS[] = "-fsanitize=thread,--param=tsan-instrument-func-entry-exit=0,"
                                 "-U__SANITIZE_THREAD__,-Wno-tsan,-fno-plt";

// The hooks are for gcc alone, lack atomics of 16 bytes, and would clash with a real sanitizer.
static bool wants_hooks(const Recipe *recipe) {
    Words asked = {0};
    words_add(&asked, recipe->compile_flags.items);
    words_add(&asked, recipe->link_flags.items);
    if (getenv("NVCC_CCBIN")) ADD(&asked, getenv("NVCC_CCBIN"));
    if (getenv("NVCC_PREPEND_FLAGS")) ADD(&asked, getenv("NVCC_PREPEND_FLAGS"));
    return !recipe->gpu && !recipe->glue && !recipe->library &&
           !match("sanitize|-latomic|cx16|clang", words_join(asked, " ")).count;
}

static Words nvcc_flags(const Unit *unit) {
    const Recipe *recipe = unit->recipe;
    Words flags = {0};
    if (recipe->gpu) {
        // Machine code only: a driver older than the toolkit cannot read its PTX.
        ADD(&flags, str("-gencode=arch=compute_%d,code=sm_%d", recipe->gpu, recipe->gpu), "-O3",
            "-Wno-deprecated-gpu-targets");
    } else {
        ADD(&flags,
            str("-gencode=arch=compute_%s,code=compute_%s", simulated_target(recipe),
                simulated_target(recipe)),
            "-Xfatbin", "-compress=false", "-cudart", "none");
        if (recipe->relocatable) ADD(&flags, "-rdc=true");
        if (!recipe->glue && !is_file(str("%s/cublas_v2.h", toolchain()->headers)))
            ADD(&flags, "-Iharness/sim/runtime/blas/include");
        if (!has_flag(recipe, "^(-O|--optimize)")) ADD(&flags, "-O0");
    }
    ADD(&flags, recipe->debug ? "-G" : "-lineinfo", "-g");
    if (recipe->library) ADD(&flags, "-Xcompiler", "-fPIC");
    if (wants_hooks(recipe) && !unit->lacks_hooks) ADD(&flags, "-Xcompiler", HOST_HOOKS);
    words_add(&flags, recipe->compile_flags.items);
    return flags;
}

static const char *work_file(const Unit *unit, const char *name) {
    return cache_file(&unit->entry, str("work/%s", name));
}

static bool run_nvcc(const Unit *unit, const char *glue, Words shortcuts, Text *output) {
    const char *copy = work_file(unit, str("unit.%s", unit->extension));
    must_write(copy, str("%s%s\n\n%s", line_directive(unit->path), unit->text, glue ? glue : ""));
    const char *work = keep(path_folder(copy));
    Words command = {0}, environment = {0};
    ADD(&command, toolchain()->nvcc, "-c", copy, "-o", work_file(unit, "unit.o"));
    ADD(&command, "--keep", "--keep-dir", work, "-Xcompiler", "-MD,-pipe");
    ADD(&environment, str("TMPDIR=%s", work));
    if (flag_variable("STRICT_INCLUDES")) // the assembler can include files too
        ADD(&command, "-Xcompiler", str("-Xassembler,--MD=%s", work_file(unit, "assembler.d")));
    // The device's and the host's passes of the preprocessor can run side by side.
    if (!variable("SANDBOX")) ADD(&command, "--threads=2");
    words_add(&command, shortcuts.items);
    if (unit->has_lambdas) ADD(&command, "--extended-lambda");
    const char *folder = keep(path_folder(unit->path));
    if (variable("SANDBOX")) folder = absolute_path(folder);
    if (strpbrk(folder, "$,\"'`\\\n")) // nvcc would split the folder, or let a shell expand it
        ADD(&environment, str("CPATH=%s", folder));
    else
        ADD(&command, "-I", folder);
    words_add(&command, nvcc_flags(unit).items);
    text_free(output);
    const char *after_ptx = work_file(unit, "unit.fatbin.c");
    unlink(after_ptx);
    Process nvcc = tool_start(unit->recipe->provenance, command, environment);
    // ptxas can work while nvcc compiles the host's part.
    if (has_ptx(unit) && process_await_file(&nvcc, after_ptx)) assembly_start(unit->assembly);
    bool compiled = tool_finish(nvcc, output);
    if (!compiled) assembly_abandon(unit->assembly);
    return compiled;
}

// Flags that make nvcc quicker, and change nothing in a file that compiles with them.
static Words shortcuts_for(const Unit *unit, const char *glue) {
    const Recipe *recipe = unit->recipe;
    if (!has_ptx(unit) || unit->has_lambdas || recipe->compile_flags.count || recipe->relocatable)
        return (Words){0};
    return write_short_prelude(work_file(unit, "short"),
                               str("%s\n%s", unit->text, glue ? glue : ""),
                               simulated_target(recipe));
}

// The short prelude has every name that the source uses, so these two errors are never its doing.
static bool has_only_slips(const Unit *unit, const char *output) {
    size_t slips = 0;
    Words lines = lines_of(output);
    for (size_t i = 0; i < lines.count; i++) {
        if (!match("^[^ ].*error( #[0-9D-]+)?:", lines.items[i]).count) continue;
        Words slip = match("^(.*)\\([0-9]+\\): error: (expected a|identifier .* is undefined)",
                           lines.items[i]);
        if (!slip.count || !ends_with(slip.items[1], unit->path)) return false;
        slips++;
    }
    return slips > 0;
}

static bool compile_quickly(const Unit *unit, const char *glue, Text *output) {
    Words shortcuts = shortcuts_for(unit, glue);
    bool compiled = run_nvcc(unit, glue, shortcuts, output);
    const char *printed = text_string(output);
    if (compiled || !shortcuts.count || contains(printed, "took too long")) return compiled;
    return !has_only_slips(unit, printed) && run_nvcc(unit, glue, (Words){0}, output);
}

// An answer has no way to ask for device lambdas. Its text shows most of them, and nvcc names the
// others, which may come from a macro or a header.
static bool compile_with_lambdas_if_used(Unit *unit, Text *output) {
    const Recipe *recipe = unit->recipe;
    bool may_have_them = recipe->glue || recipe->library;
    unit->has_lambdas = may_have_them &&
                        match("\\][[:space:]]*__(host|device)__|EXTENDED_LAMBDA", unit->text).count;
    bool compiled = compile_quickly(unit, recipe->glue, output);
    if (compiled || !may_have_them || unit->has_lambdas) return compiled;
    unit->has_lambdas = contains(text_string(output), "-extended-lambda");
    return unit->has_lambdas && compile_quickly(unit, recipe->glue, output);
}

static Words included_files(const Unit *unit) {
    Words files = {0}, names = names_in(work_file(unit, ""));
    for (size_t i = 0; i < names.count; i++) {
        if (!ends_with(names.items[i], ".d")) continue;
        const char *rule = keep(file_read(work_file(unit, names.items[i])));
        Words listed = parse_dependencies(rule ? rule : "");
        for (size_t j = 0; j < listed.count; j++)
            if (!starts_with(listed.items[j], unit->entry.folder) ||
                contains(listed.items[j] + strlen(unit->entry.folder), ".."))
                if (!words_contain(files, listed.items[j])) ADD(&files, listed.items[j]);
    }
    return files;
}

static bool stays_within_bounds(const Unit *unit, Words included, const char *output) {
    if (!flag_variable("STRICT_INCLUDES")) return true;
    Words files = files_named_in(output);
    words_add(&files, included.items);
    for (size_t i = 0; i < files.count; i++)
        if (!may_include(unit->path, files.items[i])) return false;
    return true;
}

static bool refused(Findings *findings, Finding why) {
    LIST_PUSH(*findings, why);
    return false;
}

static bool assemble_ptx(const Unit *unit, Findings *findings) {
    const char *ptx = unit->assembly->ptx;
    Text log = {0};
    bool assembled = assembly_finish(unit->assembly, &log);
    const char *printed = keep(text_take(&log));
    if (!assembled) {
        rule_out_broken_tools(printed);
        return refused(findings, diagnose_ptxas(unit->path, printed, keep(file_read(ptx))));
    }
    must_write(cache_file(&unit->entry, "ptxas.log"), printed);
    return true;
}

// An unclosed brace or comment swallows the glue, and the errors then seem to lie in it.
static const char *errors_without_glue(const Unit *unit, const char *output) {
    Text alone = {0};
    if (!unit->recipe->glue) return output;
    if (!looks_unfinished(unit->text) && !contains(output, "warpwise-unclosed")) return output;
    bool compiled = run_nvcc(unit, NULL, (Words){0}, &alone);
    const char *printed = keep(text_take(&alone));
    return compiled ? output : printed;
}

// Fills the unit's cache entry. Otherwise adds the finding that prevented that, and returns false.
static bool compile_unit(Unit *unit, Findings *findings) {
    Text printed = {0};
    bool compiled = compile_with_lambdas_if_used(unit, &printed);
    unit->lacks_hooks = !compiled && wants_hooks(unit->recipe) &&
                        match("tsan-|-fsanitize", text_string(&printed)).count;
    if (unit->lacks_hooks) compiled = compile_quickly(unit, NULL, &printed);
    const char *output = keep(text_take(&printed));
    if (!compiled) output = errors_without_glue(unit, output);
    Words included = included_files(unit), headers = {0};
    if (!stays_within_bounds(unit, included, output))
        return refused(findings, refuse_include(unit->path));
    if (!compiled) rule_out_broken_tools(output);
    if (!compiled) return refused(findings, diagnose_compile(unit->path, unit->text, output));
    if (has_ptx(unit) && !assemble_ptx(unit, findings)) return false;
    must_write(cache_file(&unit->entry, "warnings"), output);
    if (rename(work_file(unit, "unit.o"), cache_file(&unit->entry, "unit.o")) != 0)
        fail_to_write(unit->entry.folder);
    for (size_t i = 0; i < included.count; i++)
        if (!is_library_header(included.items[i])) ADD(&headers, included.items[i]);
    cache_commit(&unit->entry, headers);
    return true;
}

static const char *entry_text(const Unit *unit, const char *name) {
    const char *text = keep(file_read(cache_file(&unit->entry, name)));
    return text ? text : "";
}

// Adds the object and its ptxas log, and any findings. Returns false if it did not compile.
static bool add_object(const Recipe *recipe, const char *path, Words *objects, Text *log,
                       Findings *findings) {
    Unit unit = {.recipe = recipe, .path = path};
    unit.extension = recipe->glue ? "cu" : extension_for(path);
    unit.text = recipe->text ? recipe->text : keep(source_read(path));
    if (!unit.text) fail("Cannot read %s.", path);
    unit.entry =
        cache_open(recipe->provenance, "object",
                   str("%s\n%s\n%g %d%d\n%s\n%s", path, words_join(nvcc_flags(&unit), "\n"),
                       modelled_card()->architecture, flag_variable("STRICT_INCLUDES"),
                       flag_variable("FULL_HEADERS"), unit.text, recipe->glue ? recipe->glue : ""));
    unit.assembly = &(Assembly){recipe->provenance, work_file(&unit, "unit.ptx"),
                                simulated_target(recipe), .is_relocatable = recipe->relocatable};
    bool compiled = unit.entry.ready || compile_unit(&unit, findings);
    assembly_abandon(unit.assembly);
    remove_tree(work_file(&unit, ""));
    if (compiled) {
        ADD(objects, cache_file(&unit.entry, "unit.o"));
        text_add(log, "%s", entry_text(&unit, "ptxas.log"));
        diagnose_warnings(findings, entry_text(&unit, "warnings"));
        advise_on_memsets(findings, path, unit.text);
    }
    cache_close(&unit.entry);
    return compiled;
}

static void add_simulator_runtime(Words *command) {
    const char *harness = toolchain()->harness;
    // A path relative to the program survives any character in the project's own path.
    bool beside = !variable("WORK");
    ADD(command, "-Xlinker", "-rpath", "-Xlinker",
        beside ? str("$ORIGIN/../../%s", path_name(harness)) : absolute_path(harness));
    ADD(command, "-Wl,--no-as-needed", absolute_path(harness_file("libwarpwise_sim.so")),
        "-Wl,--as-needed");
}

// Each way of packaging the toolkit keeps its libraries in another place near its headers.
static void add_gpu_runtime(Words *command) {
    const char *headers = toolchain()->headers;
    ADD(command, str("-L%s/../lib64", headers), str("-L%s/../lib", headers), "-lcudart_static",
        "-lrt");
}

static bool run_linker(const Recipe *recipe, Words command, const CacheEntry *entry, Text *output) {
    Words environment = {0}, lean = {0};
    ADD(&environment, str("TMPDIR=%s", entry->folder));
    // Reading libstdc++ takes most of the linker's time, and few answers need more than its core.
    if (recipe->glue && !recipe->gpu) {
        words_add(&lean, command.items);
        ADD(&lean, "-nodefaultlibs", "-lsupc++", "-lm", "-lc", "-lgcc_s", "-lgcc");
        if (tool_finish(tool_start(recipe->provenance, lean, environment), output)) return true;
        text_free(output);
    }
    return tool_finish(tool_start(recipe->provenance, command, environment), output);
}

static Program link_program(const Recipe *recipe, Words objects, const char *log,
                            Findings findings) {
    if (recipe->relocatable) ADD(&objects, device_link_source(objects));
    if (recipe->glue) ADD(&objects, absolute_path(harness_file("libwarpwise_runner.a")));
    Words command = {0}, stamps = {0};
    // Checking the libraries' own references would take half of the linker's time.
    ADD(&command, "g++", "-Wl,--allow-shlib-undefined");
    if (recipe->library) ADD(&command, "-shared", "-Wl,--no-undefined");
    words_add(&command, objects.items);
    words_add(&command, recipe->link_flags.items);
    if (recipe->gpu)
        add_gpu_runtime(&command);
    else
        add_simulator_runtime(&command);
    if (wants_hooks(recipe)) ADD(&command, "-Wl,--wrap=memcmp");
    ADD(&command, "-ldl", "-lpthread");
    for (size_t i = 0; i < command.count; i++)
        ADD(&stamps, command.items[i], file_stamp(command.items[i]));

    CacheEntry entry = cache_open(recipe->provenance, "program", words_join(stamps, "\n"));
    Program program = {.path = cache_file(&entry, recipe->library ? "library.so" : "program"),
                       .ptxas_log = cache_file(&entry, "ptxas.log"),
                       .findings = findings};
    if (!entry.ready) {
        Text output = {0};
        ADD(&command, "-o", program.path);
        if (run_linker(recipe, command, &entry, &output)) {
            must_write(program.ptxas_log, log);
            cache_commit(&entry, (Words){0});
        } else {
            rule_out_broken_tools(text_string(&output));
            findings_free(&findings);
            program = (Program){0};
            LIST_PUSH(program.findings, diagnose_link(recipe->files, text_string(&output)));
        }
        text_free(&output);
    }
    cache_close(&entry);
    return program;
}

Program build_program(const Recipe *recipe) {
    Program program = {0};
    Words objects = {0};
    Text log = {0};
    bool compiled = true;
    for (size_t i = 0; i < recipe->files.count && compiled; i++) {
        const char *path = recipe->files.items[i];
        if (!recipe->text && match("\\.(o|a|so)$", path).count)
            ADD(&objects, path);
        else
            compiled = add_object(recipe, path, &objects, &log, &program.findings);
    }
    if (compiled) program = link_program(recipe, objects, text_string(&log), program.findings);
    text_free(&log);
    tidy_paths(&findings_schema, &program.findings);
    return program;
}
