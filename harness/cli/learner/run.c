// `make run`: any CUDA program on the simulator. The program keeps its stdin, stdout and stderr;
// the simulator leaves its result in a file, and the report follows on stderr.
#include "cli/learner/run.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/source.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "toolchain/nvcc_flags.h"
#include "toolchain/toolchain.h"

Words source_files(const char *command) {
    const char *given = path_variable("FILE");
    if (!given) fail("Say which program to run: make %s FILE=hello.cu", command);
    Words files = {0};
    if (is_file(given)) ADD(&files, given);
    if (!files.count) files = shell_split(given);
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        if (is_folder(file)) fail("%s is a folder. Name its files: FILE=\"a.cu b.cpp\"", file);
        if (access(file, R_OK) != 0)
            fail("There is no readable file %s.%s", file,
                 *file == '/' ? "" : " Paths start from the course's top folder.");
        files.items[i] = short_path(file);
    }
    if (!files.count) fail("Say which program to run: make %s FILE=hello.cu", command);
    return files;
}

static const char *working_folder(void) {
    const char *folder = path_variable("DIR");
    if (folder && !is_folder(folder))
        fail("DIR=%s: there is no such folder.%s", folder,
             *folder == '/' ? "" : " Paths start from the course's top folder.");
    return folder;
}

// The simulator sees a host's write to a device variable too, but only the compiler knows its line.
// It also sees most floats that are given to cudaMemset, and then says what they become.
static void add_from_compiler(Findings *findings, Finding finding) {
    // The compiler may go on to give such a variable a value, and then no kernel shows it.
    if (finding.kind == FINDING_COMPILE_WARNING &&
        contains(text_string(&finding.message), "is used before its value is set")) {
        finding.kind = FINDING_UNINITIALIZED;
        finding.severity = SEVERITY_WARNING;
    }
    LIST_EACH(known, *findings) {
        if (finding.kind != FINDING_HOST_WRITE && known->kind == finding.kind &&
            finding_line(known, 0).line == finding_line(&finding, 0).line) {
            finding_free(&finding);
            return;
        }
        if (known->kind != FINDING_HOST_WRITE || finding.kind != known->kind) continue;
        finding_free(known);
        *known = finding;
        return;
    }
    LIST_PUSH(*findings, finding);
}

static bool has_error(const RunResult *result) {
    LIST_EACH(finding, result->findings)
        if (finding->severity == SEVERITY_ERROR) return true;
    return false;
}

Execution execution_as_asked(Program program) {
    return (Execution){program, shell_split(variable("ARGS")), .folder = working_folder()};
}

RunResult execute(Execution execution) {
    const Program *program = &execution.program;
    const char *result_file = absolute_path(str("%s/result.json", scratch_folder()));
    unlink(result_file);
    Words command = {0}, environment = {0};
    words_add(&environment, execution.environment.items);
    ADD(&command, absolute_path(program->path));
    words_add(&command, execution.arguments.items);
    ADD(&environment, str("WARPWISE_RESULT=%s", result_file),
        str("WARPWISE_PTXAS_LOG=%s", absolute_path(program->ptxas_log)),
        isatty(STDERR_FILENO) && !execution.is_silent && !execution.takes_interrupts
            ? "WARPWISE_PROGRESS=1"
            : "WARPWISE_PROGRESS");
    Process process = process_start((Command){.arguments = command.items,
                                              .environment = environment.items,
                                              .folder = execution.folder,
                                              .attached = !execution.is_silent});
    void (*usual)(int) = execution.takes_interrupts ? signal(SIGINT, SIG_IGN) : NULL;
    Outcome outcome = process_finish(process);
    if (execution.takes_interrupts) signal(SIGINT, usual);
    text_free(&outcome.output);
    RunResult result;
    bool reported = schema_parse(&run_result_schema, &result, keep(file_read(result_file)));
    if (outcome.signal && outcome.signal != SIGPIPE && !has_error(&result))
        LIST_PUSH(result.findings, finding_make(FINDING_CRASH, NULL, "the program was stopped: %s",
                                                strsignal(outcome.signal)));
    else if (!reported && !outcome.signal)
        LIST_PUSH(result.findings, finding_make(FINDING_NO_RESULT, NULL,
                                                "the simulator left no result: the program ended "
                                                "by _exit or exec, or the disk is full"));
    result.exit_status = outcome.status;
    return result;
}

Recipe recipe_as_asked(const char *command) {
    if (variable("BACKEND") && !match("^(auto|sim|simulator)$", variable("BACKEND")).count)
        fail("BACKEND=%s: a program given by FILE= alone runs on the simulator. For a GPU, "
             "build it with nvcc.",
             variable("BACKEND"));
    Recipe recipe = {.files = source_files(command), .provenance = FROM_ANSWER};
    working_folder(); // refused before the wait for the compiler
    take_nvcc_flags(&recipe, shell_split(variable("NVCCFLAGS")));
    return recipe;
}

Program build_showing_progress(const Recipe *recipe) {
    progress_show(stderr, "compiling %s", path_name(recipe->files.items[0]));
    Program program = build_program(recipe);
    progress_clear(stderr);
    return program;
}

RunResult run_program(bool profiled) {
    Recipe recipe = recipe_as_asked(profiled ? "profile" : "run");
    Execution execution = execution_as_asked(build_showing_progress(&recipe));
    Program program = execution.program;
    ADD(&execution.environment, profiled ? "WARPWISE_PROFILE=1" : "WARPWISE_PROFILE");
    RunResult result =
        program.path ? execute(execution) : (RunResult){.exit_status = EXIT_NOT_PASSED};
    result.profiled = profiled;
    result.format = RESULT_FORMAT;
    LIST_EACH(finding, program.findings) add_from_compiler(&result.findings, *finding);
    free(program.findings.items);
    tidy_paths(&run_result_schema, &result);
    print_run_report(&result);
    return result;
}

// A program that tests its own results will find those of a sample wrong.
int run_status(const RunResult *result) {
    if (result->exit_status && !(result->profiled && result->sampled)) return result->exit_status;
    return has_error(result) ? EXIT_NOT_PASSED : 0;
}

int command_run(void) {
    prepare_json_output();
    RunResult result = run_program(false);
    write_json_output(&run_result_schema, &result);
    return run_status(&result);
}
