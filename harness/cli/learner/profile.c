// `make profile`: a program as `make run` runs it, or an exercise at its timed size, with large
// launches sampled. AGAINST= adds a second version, and compares the two.
#include <stdlib.h>
#include <unistd.h>

#include "cli/attempt.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "course/selection.h"
#include "model/card.h"
#include "toolchain/toolchain.h"

typedef struct {
    RunResult result, *against;
} Comparison;

// clang-format off
static const Schema comparison_schema = STRUCT_OF(Comparison,
    INLINE(Comparison, result, run_result_schema),
    FIELD(Comparison, against, (const Schema)POINTER_TO(run_result_schema), OMIT_IF_EMPTY));
// clang-format on

// The compiler and the simulator both find it in the environment.
void choose_card(void) {
    const char *path = path_variable("CARD");
    unsetenv("WARPWISE_CARD");
    if (!path) return;
    const char *text = is_file(path) ? keep(file_read(path)) : NULL;
    const char *fault =
        text ? card_parse(&(Card){0}, text) : "there is no readable file of that name";
    if (fault)
        fail("CARD=%s: %s.\nOn a machine with a GPU, `make bench ONLY=card` records one.", path,
             fault);
    setenv("WARPWISE_CARD", absolute_path(path), 1);
}

static RunResult profile_exercise(Attempt attempt) {
    attempt.alone = attempt.profile_only = true;
    progress_show(stderr, "compiling %s", path_name(attempt.file));
    attempt_build(&attempt);
    progress_show(stderr, "sampling its timed case");
    Verdict verdict = attempt_judge(&attempt, DEFAULT_SEED);
    progress_clear(stderr);
    RunResult result = {RESULT_FORMAT, .findings = verdict.findings, .profiled = true};
    if (verdict.profile) result.profile = *verdict.profile;
    LIST_EACH(launch, result.profile.launches) result.sampled |= launch->sampled;
    LIST_EACH(span, result.profile.timeline)
        result.estimate.ms = MAX(result.estimate.ms, span->end_ms);
    const char *shape = verdict.gates[GATE_SPEED].summary;
    if (shape && *shape) fprintf(stderr, "%s, for %s\n", attempt.exercise->id, shape);
    print_run_report(&result);
    if (verdict.profile && !result.profile.launches.count && !run_status(&result))
        fprintf(stderr, "%s launched no kernel, so there is nothing to profile.\n", attempt.file);
    return result;
}

// The other version of an exercise may also be named as FROM= would name it.
static void turn_to(const char *other, const Exercise *exercise) {
    bool is_ours = exercise && !is_file(other) && match("^(solution|skeleton)s?$", other).count;
    unsetenv("WW_FILE");
    unsetenv("WW_FROM");
    set_variable(is_ours ? "FROM" : "FILE", other);
}

static const char *version_name(const Exercise *exercise) {
    if (!exercise || variable("FILE")) return path_variable("FILE");
    if (!variable("FROM")) return exercise->answer;
    return starts_with(variable("FROM"), "skeleton") ? "the skeleton" : "the solution";
}

static RunResult profile_version(const Exercise *exercise, bool is_one_of_two) {
    if (is_one_of_two) fprintf(stderr, "\n== %s\n", version_name(exercise));
    return exercise ? profile_exercise(attempt_as_asked(exercise)) : run_program(true);
}

// Before the wait for the first version.
static void require_other(const char *other, const Exercise *exercise) {
    if (is_file(other) || (exercise && match("^(solution|skeleton)s?$", other).count)) return;
    Words files = shell_split(other);
    for (size_t i = 0; i < files.count; i++)
        if (!is_file(files.items[i]) || access(files.items[i], R_OK) != 0)
            fail("AGAINST=%s: there is no readable file %s.", other, files.items[i]);
}

// The shortest ends of the two paths that tell them apart.
static const char *distinct_name(const char *path, const char *other) {
    return same_string(path_name(path), path_name(other)) ? short_path(path) : path_name(path);
}

int command_profile(void) {
    prepare_json_output();
    const Exercise *exercise = NULL;
    if (variable("CH") || variable("EX")) {
        exercise = selected_exercise("make profile CH=05 EX=4");
        if (variable("ARGS") || variable("DIR") || variable("NVCCFLAGS"))
            fail("ARGS=, DIR= and NVCCFLAGS= are for a program of your own, given by FILE= alone.");
    } else if (!variable("FILE") || variable("FROM")) {
        fail("Say what to profile: make profile CH=05 EX=4, or make profile FILE=stencil.cu");
    }
    const char *other = path_variable("AGAINST"), *name = str("%s", version_name(exercise));
    if (other) require_other(other, exercise);
    RunResult result = profile_version(exercise, other), against = {0};
    if (other) {
        turn_to(other, exercise);
        against = profile_version(exercise, true);
    }
    int status = run_status(&result) ? run_status(&result) : run_status(&against);
    if (other && !status) {
        const char *other_name = version_name(exercise);
        Text report = {0};
        View view = view_for(stderr);
        report_comparison(
            &report, &view,
            (Version){distinct_name(name, other_name), &result.profile, result.estimate.ms},
            (Version){distinct_name(other_name, name), &against.profile, against.estimate.ms});
        fputs(text_string(&report), stderr);
        text_free(&report);
    }
    write_json_output(&comparison_schema, &(Comparison){result, other ? &against : NULL});
    return status;
}
