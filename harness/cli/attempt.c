#include "cli/attempt.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/source.h"
#include "cli/backend.h"
#include "cli/pool.h"
#include "toolchain/toolchain.h"

static const int64_t LARGEST_SEED = ((int64_t)1 << 53) - 1; // JSON holds no larger whole number

int64_t seed_variable(void) {
    return number_variable("SEED", 0, LARGEST_SEED, DEFAULT_SEED);
}

double speedup_scale_variable(void) {
    const char *value = variable("SPEEDUP_SCALE");
    if (!value) return 1;
    char *end;
    double scale = strtod(value, &end);
    if (*end || !isfinite(scale) || scale < 0)
        fail("SPEEDUP_SCALE=%s: give a factor such as 0.5 or 2.", value);
    return scale;
}

Attempt attempt_with_file(const Exercise *exercise, const char *file) {
    return (Attempt){.exercise = exercise, .file = file, .text = keep(source_read(file))};
}

Attempt attempt_with_skeleton(const Exercise *exercise) {
    Attempt attempt = attempt_with_file(exercise, exercise->skeleton);
    attempt.file = exercise->answer;
    return attempt;
}

Attempt attempt_as_asked(const Exercise *exercise) {
    const char *from = variable("FROM"), *file = path_variable("FILE");
    if (from && file) fail("Give FROM= or FILE=, not both.");
    if (file && (!is_file(file) || access(file, R_OK) != 0))
        fail("There is no readable file %s.%s", file,
             *file == '/' ? "" : " Paths start from the course's top folder.");
    if (file) return attempt_with_file(exercise, short_path(file));
    if (!from) return attempt_with_file(exercise, exercise->answer);
    if (match("^skeletons?$", from).count) return attempt_with_skeleton(exercise);
    if (!match("^solutions?/?$", from).count) fail("FROM=%s: choose solutions or skeletons.", from);
    if (!is_file(exercise->solution))
        fail("This copy of the course has no solution to %s.", exercise->id);
    return attempt_with_file(exercise, exercise->solution);
}

// Up to three programs come from an attempt, and they can be compiled side by side.
typedef struct {
    Recipe recipes[3];
    Program *programs[3];
    size_t count;
} Builds;

Recipe attempt_recipe(const Attempt *attempt) {
    int capability = attempt->judge.specification.capability;
    Recipe recipe = {.text = attempt->text,
                     .glue = attempt->judge.glue,
                     .device = capability ? device_for(capability) : NULL,
                     .provenance = FROM_ANSWER};
    ADD(&recipe.files, attempt->file);
    return recipe;
}

static void plan(Builds *builds, Program *program, const Attempt *attempt, int gpu,
                 Provenance provenance) {
    Recipe *recipe = &builds->recipes[builds->count];
    *recipe = attempt_recipe(attempt);
    recipe->gpu = gpu;
    recipe->provenance = provenance;
    builds->programs[builds->count++] = program;
}

static const Schema program_schema =
    STRUCT_OF(Program, FIELD(Program, path, string_schema, OMIT_IF_EMPTY),
              FIELD(Program, ptxas_log, string_schema, OMIT_IF_EMPTY),
              FIELD(Program, findings, findings_schema));

static void build_one(size_t index, void *program, void *context) {
    *(Program *)program = build_program(&((Builds *)context)->recipes[index]);
}

static void take_one(size_t index, void *program, void *context) {
    *((Builds *)context)->programs[index] = *(Program *)program;
}

// A sandbox shows the built harness, read-only, but not the cache, which may hold solutions.
static const char *visible_in_sandbox(const char *program) {
    const char *path =
        harness_file(str("baseline-%s", hash_of(str("%s %s", program, file_stamp(program)))));
    if (link(program, path) != 0 && errno != EEXIST) fail_to_write(path);
    return path;
}

static bool gpu_is_too_old(const Specification *specification) {
    return chosen_gpu() && chosen_gpu()->capability < specification->capability;
}

void attempt_build(Attempt *attempt) {
    if (!attempt->text) return;
    attempt->judge = build_judge(attempt->exercise);
    if (!attempt->judge.path) return;
    const Specification *specification = &attempt->judge.specification;
    bool on_gpu = !attempt->profile_only && chosen_gpu() && !specification->simulator_only &&
                  !gpu_is_too_old(specification);
    int capability = on_gpu ? chosen_gpu()->capability : 0;
    Builds builds = {0};
    plan(&builds, &attempt->simulator, attempt, 0, FROM_ANSWER);
    if (on_gpu) plan(&builds, &attempt->gpu, attempt, capability, FROM_ANSWER);
    Attempt skeleton = attempt_with_skeleton(attempt->exercise);
    skeleton.judge = attempt->judge;
    if (skeleton.text && !attempt->profile_only && same_string(specification->baseline, "skeleton"))
        plan(&builds, &attempt->baseline, &skeleton, capability, FROM_COURSE);
    pool_run((Jobs){.count = builds.count,
                    .schema = &program_schema,
                    .work = build_one,
                    .deliver = take_one,
                    .context = &builds,
                    .workers = attempt->alone ? worker_count() : 1});
    if (attempt->baseline.ptxas_log && variable("SANDBOX"))
        attempt->baseline.ptxas_log = visible_in_sandbox(attempt->baseline.ptxas_log);
    if (attempt->baseline.path && variable("SANDBOX"))
        attempt->baseline.path = visible_in_sandbox(attempt->baseline.path);
}

// The glue's errors name a function; the learner also needs to see how it should read.
static Findings compile_errors(const Attempt *attempt, const Program *failed) {
    Findings errors;
    schema_copy(&findings_schema, &errors, &failed->findings);
    LIST_EACH(error, errors) {
        LIST_EACH(function, attempt->judge.specification.functions) {
            if (!same_string(function->name, error->function)) continue;
            const char *details = keep(text_take(&error->details));
            text_add(&error->details, "expected: extern \"C\" %s\n%s", function->prototype,
                     details);
        }
    }
    return errors;
}

// A sandbox starts its programs in another folder.
static const char *for_judge(const char *path) {
    return path && variable("SANDBOX") ? absolute_path(path) : path;
}

static Names sandbox_prefix(const char *mode) {
    Names words = {0};
    if (!variable("SANDBOX")) return words;
    LIST_PUSH(words, variable("SANDBOX"));
    LIST_PUSH(words, mode);
    return words;
}

static void ask_for_one_case(JudgeRequest *request, const Attempt *attempt) {
    request->only_case = (int)number_variable("CASE", 1, attempt->judge.specification.cases, 1);
    const char *folder = str("%s/replay", toolchain()->build);
    if (!make_folders(folder)) fail_to_write(folder);
    request->replay_file = for_judge(str("%s/%s-%s", folder, request->id, variable("CASE")));
}

static JudgeRequest request_for(const Attempt *attempt, int64_t seed) {
    const char *skeleton = keep(source_read(attempt->exercise->skeleton));
    bool shows_launches = attempt->images || attempt->profile_only || variable("JSON");
    JudgeRequest request = {.id = attempt->exercise->id,
                            .name = attempt->exercise->name,
                            .file = attempt->file,
                            .todo = skeleton && source_equal(skeleton, attempt->text),
                            .seed = (uint64_t)seed,
                            .speedup_scale = {true, speedup_scale_variable()},
                            .images = attempt->images,
                            .profile_only = attempt->profile_only,
                            .quick = attempt->quick,
                            .omits_launches = !shows_launches,
                            .serial = !attempt->alone || worker_count() == 1};
    if (!attempt->simulator.path || (attempt->gpu.findings.count && !attempt->gpu.path)) {
        const Program *failed = attempt->simulator.path ? &attempt->gpu : &attempt->simulator;
        request.compile_errors = compile_errors(attempt, failed);
        return request;
    }
    const char *folder = str("chapters/%s", attempt->exercise->place);
    LIST_PUSH(request.folders, course_file(folder));
    LIST_PUSH(request.folders, folder);
    request.simulator_runner = for_judge(attempt->simulator.path);
    request.ptxas_log = for_judge(attempt->simulator.ptxas_log);
    request.gpu_too_old = gpu_is_too_old(&attempt->judge.specification);
    request.gpu_runner = for_judge(attempt->gpu.path);
    request.baseline_runner = for_judge(attempt->baseline.path);
    request.baseline_ptxas_log = for_judge(attempt->baseline.ptxas_log);
    request.gpu_lock = for_judge(variable("GPU_LOCK") ? variable("GPU_LOCK")
                                                      : str("%s/gpu.lock", toolchain()->build));
    request.runner_prefix = sandbox_prefix("run");
    request.gpu_runner_prefix = sandbox_prefix("run-gpu");
    if (variable("CASE")) ask_for_one_case(&request, attempt);
    return request;
}

static Verdict missing_answer(const Attempt *attempt) {
    const char *cause = str("`make reset CH=%s%s` brings back the skeleton.", attempt->exercise->id,
                            course_argument());
    Verdict verdict = unjudged(attempt->exercise, attempt->file,
                               finding_make(FINDING_COMPILE_ERROR, cause,
                                            "%s is missing, or cannot be read", attempt->file));
    verdict.gates[GATE_CORRECT] =
        (GateResult){GATE_FAILED, .summary = "there is no answer to check"};
    return verdict;
}

static void spell_out_replay(Verdict *verdict, const Attempt *attempt) {
    Words words = {0};
    LIST_EACH(word, verdict->replay) ADD(&words, shell_quoted(*word));
    if (words.count) verdict->signposts.replay_command = words_join(words, " ");
    verdict->signposts.replay_simulated = !attempt->gpu.path;
}

// For a case that fails on the simulator, in a way that may begin in a kernel.
static const char *debug_command(const Verdict *verdict, const Attempt *attempt, int64_t seed) {
    const Finding *first = verdict->findings.items;
    if (verdict->gates[GATE_CORRECT].state != GATE_FAILED || !first || !first->in_case.number ||
        first->in_case.number > attempt->judge.specification.cases || first->kind == FINDING_LEAK ||
        variable("SANDBOX"))
        return NULL;
    Words words = {0};
    ADD(&words, str("make debug CH=%s CASE=%d", verdict->id, first->in_case.number));
    if (seed != DEFAULT_SEED) ADD(&words, str("SEED=%jd", (intmax_t)seed));
    if (variable("COURSE")) ADD(&words, str("COURSE=%s", shell_quoted(path_variable("COURSE"))));
    if (!same_string(attempt->file, attempt->exercise->answer))
        ADD(&words, str("FILE=%s", shell_quoted(attempt->file)));
    return words_join(words, " ");
}

Verdict attempt_judge(const Attempt *attempt, int64_t seed) {
    if (!attempt->text) return missing_answer(attempt);
    if (!attempt->judge.path)
        return unjudged(attempt->exercise, attempt->file, finding_copy(&attempt->judge.error));
    JudgeRequest request = request_for(attempt, seed);
    Verdict verdict = ask_judge(attempt->exercise, &attempt->judge, &request);
    schema_free(&judge_request_schema, &request);
    if (attempt->simulator.path)
        LIST_EACH(warning, attempt->simulator.findings)
            LIST_PUSH(verdict.findings, finding_copy(warning));
    verdict.signposts.debug_command = debug_command(&verdict, attempt, seed);
    spell_out_replay(&verdict, attempt);
    tidy_paths(&verdict_schema, &verdict);
    return verdict;
}
