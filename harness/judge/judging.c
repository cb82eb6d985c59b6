// Runs the stages in order, and turns their reports into the verdict.
#include "base/intern.h"
#include "judge/range/derive.h"
#include "judge/score.h"
#include "judge/stages.h"

// A report is empty if its stage did not run.
typedef struct {
    const JudgeRequest *request;
    StageReport cases, technique, range, estimate, gpu;
    EarlyStage probe, skeleton_probe; // which give `estimate` and `skeleton`
    CaseCosts skeleton;
    const Findings *failures; // of the first stage that has any
    bool used_gpu;
    SpeedResult speed;
} Evidence;

static bool note_failures(Evidence *evidence, const Findings *failures) {
    if (!evidence->failures && failures->count) evidence->failures = failures;
    return evidence->failures != NULL;
}

static bool has_gpu(const JudgeRequest *request) {
    return request->gpu_runner && !exercise.simulator_only;
}

static bool wants_estimate(const JudgeRequest *request) {
    return !has_gpu(request) && gate_exists(GATE_SPEED) && !request->only_case;
}

static void start_probes(Evidence *evidence) {
    stage_start_early(&evidence->probe);
    if (estimate_needs_skeleton(evidence->request)) stage_start_early(&evidence->skeleton_probe);
}

static void abandon_probes(Evidence *evidence) {
    stage_abandon(&evidence->probe);
    stage_abandon(&evidence->skeleton_probe);
}

// The technique case is often half of the work, so it has a core to itself. The estimate's probes
// take over the core of the cases. Their reports are looked at in the order of the stages, so the
// verdict is the same on one core.
static void simulate(Evidence *evidence) {
    const JudgeRequest *request = evidence->request;
    EarlyStage technique = {.stage = stage_technique, request};
    if (gate_exists(GATE_TECHNIQUE)) stage_start_early(&technique);
    evidence->cases = stage_run(stage_cases, request);
    if (!note_failures(evidence, &evidence->cases.failures)) {
        if (wants_estimate(request) && can_be_sampled(&evidence->cases.costs))
            start_probes(evidence);
        if (gate_exists(GATE_TECHNIQUE)) evidence->technique = stage_collect(&technique);
        note_failures(evidence, &evidence->technique.failures);
    }
    stage_abandon(&technique);
}

static Performance performance_of(const Evidence *evidence) {
    const JudgeRequest *request = evidence->request;
    const BudgetResults *budgets = &evidence->technique.budgets;
    // A GPU with no room for the timed case decides no more than none at all.
    bool timed = evidence->failures ? has_gpu(request) : evidence->speed.state != GATE_SKIPPED;
    return (Performance){
        .judged = {true, gate_exists(GATE_TECHNIQUE), gate_exists(GATE_SPEED) && timed},
        .share = {!evidence->failures, technique_share(budgets),
                  evidence->speed.state == GATE_PASSED},
        .breaks_ground_rule = breaks_ground_rule(budgets),
        .todo = request->todo,
        .skeleton_is_correct = exercise.skeleton_is_correct,
    };
}

// The costly cases are for an answer that has points to lose.
static void check_whole_range(Evidence *evidence) {
    Verdict so_far = {0};
    award_points(&so_far, performance_of(evidence));
    if (so_far.score == 0 && evidence->technique.missed_budgets.count) return;
    evidence->range = stage_run(stage_range, evidence->request);
    // A check that states no range was not written for these cases, and may not survive them.
    const Finding *first = evidence->range.failures.items;
    bool is_unprepared =
        first && first->kind == FINDING_AUTHOR_ERROR && !has_range() && !first->in_case.hidden;
    if (!is_unprepared) note_failures(evidence, &evidence->range.failures);
}

static void check_range_and_estimate(Evidence *evidence) {
    const JudgeRequest *request = evidence->request;
    bool probes = wants_estimate(request) && estimate_needs_probe(&evidence->technique);
    if (!probes) abandon_probes(evidence);
    check_whole_range(evidence);
    if (!probes || evidence->failures) return;
    if (estimate_needs_skeleton(request))
        evidence->skeleton = stage_collect(&evidence->skeleton_probe).costs;
    evidence->estimate = stage_collect(&evidence->probe);
}

static void run_stages(Evidence *evidence) {
    const JudgeRequest *request = evidence->request;
    if (note_failures(evidence, &request->compile_errors)) return;
    if (request->only_case > simulated_case_count()) {
        evidence->cases = stage_run(stage_range, request);
        note_failures(evidence, &evidence->cases.failures);
        return;
    }
    if (request->only_case) {
        evidence->cases = evidence->technique = stage_run(stage_one_case, request);
        note_failures(evidence, &evidence->cases.failures);
    } else {
        simulate(evidence);
        if (!evidence->failures) check_range_and_estimate(evidence);
        abandon_probes(evidence);
    }
    if (evidence->failures) return;
    evidence->used_gpu = has_gpu(request);
    if (evidence->used_gpu) {
        evidence->gpu = stage_run(stage_gpu, request);
        if (!note_failures(evidence, &evidence->gpu.failures))
            evidence->speed = evidence->gpu.speed;
    } else if (wants_estimate(request)) {
        evidence->speed =
            estimate_from(request, &evidence->technique, &evidence->estimate, &evidence->skeleton);
    }
}

static void add_findings(Verdict *verdict, const Findings *findings, Gate gate) {
    LIST_EACH(finding, *findings) {
        LIST_PUSH(verdict->findings, finding_copy(finding));
        LIST_LAST(verdict->findings).gate = gate;
    }
}

static bool is_excused(const Evidence *evidence) {
    return evidence->failures && excuses_answer(evidence->failures->items[0].kind);
}

static const char *failure_summary(const Evidence *evidence) {
    int number = evidence->failures->items[0].in_case.number;
    const char *where = evidence->used_gpu ? " on the GPU, though not on the simulator" : "";
    if (evidence->request->compile_errors.count) return "does not compile";
    if (number > simulated_case_count() && evidence->used_gpu)
        return "the large, timed case fails on the GPU";
    if (number > simulated_case_count() && evidence->request->only_case)
        return interned_format("case %d fails", number);
    if (number > simulated_case_count())
        return interned_format("the small cases pass, but the task allows more: case %d fails",
                               number);
    if (number == 0) return interned_format("fails before the first case%s", where);
    return interned_format("case %d of %d fails%s", number, simulated_case_count(), where);
}

static GateResult correct_gate(const Evidence *evidence) {
    if (is_excused(evidence))
        return (GateResult){.summary = "not checked: the fault is not in the answer"};
    if (evidence->failures) return (GateResult){GATE_FAILED, .summary = failure_summary(evidence)};
    int only = evidence->request->only_case,
        all = simulated_case_count() + evidence->range.cases_passed;
    const char *cases = only ? interned_format("case %d alone", only)
                             : interned_format("%d case%s", all, plural(all));
    const char *where = evidence->used_gpu ? ", also on the GPU" : "";
    if (evidence->request->gpu_too_old)
        where = interned_format(
            ", on the simulator alone because this needs a GPU of compute capability %.1f",
            exercise.capability / 10.0);
    return (GateResult){
        GATE_PASSED, .summary = interned_format("%s%s; no races or stray accesses", cases, where)};
}

static const char *why_skipped(Gate gate, const Evidence *evidence) {
    if (!gate_exists(gate)) return "not part of this exercise";
    if (is_excused(evidence)) return "not checked";
    if (evidence->failures) return "waits for a correct answer";
    if (evidence->request->only_case) return "not judged on this case";
    if (exercise.simulator_only) return exercise.simulator_only;
    return evidence->request->gpu_too_old ? "needs a newer GPU" : "needs a GPU";
}

static GateResult technique_gate(const BudgetResults *budgets) {
    int total = (int)budgets->count, met = 0;
    LIST_EACH(budget, *budgets) met += budget->met;
    const char *penalty =
        breaks_ground_rule(budgets) ? "; no points until the GPU does the work, in parallel" : "";
    return (GateResult){
        met == total ? GATE_PASSED : GATE_FAILED,
        .summary = interned_format("%d of %d budget%s met%s", met, total, plural(total), penalty)};
}

static void set_gates(Verdict *verdict, const Evidence *evidence) {
    verdict->gates[GATE_CORRECT] = correct_gate(evidence);
    if (evidence->failures) {
        add_findings(verdict, evidence->failures, GATE_CORRECT);
    } else {
        const StageReport *technique = &evidence->technique;
        verdict->budgets = technique->budgets;
        if (technique->has_budgets)
            verdict->gates[GATE_TECHNIQUE] = technique_gate(&verdict->budgets);
        verdict->gates[GATE_SPEED].state = evidence->speed.state;
        verdict->gates[GATE_SPEED].summary = evidence->speed.summary;
        verdict->speedup = evidence->speed.speedup;
        add_findings(verdict, &technique->missed_budgets, GATE_TECHNIQUE);
        add_findings(verdict, &evidence->speed.findings, GATE_SPEED);
        add_findings(verdict, &evidence->cases.warnings, GATE_CORRECT);
    }
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        if (!verdict->gates[gate].summary)
            verdict->gates[gate].summary = why_skipped(gate, evidence);
}

static void add_one_case(Verdict *verdict, const Evidence *evidence) {
    const JudgeRequest *request = evidence->request;
    verdict->only_case = request->only_case;
    verdict->output = evidence->cases.output;
    if (!evidence->cases.recorded) return;
    LIST_PUSH(verdict->replay, has_gpu(request) ? request->gpu_runner : request->simulator_runner);
    LIST_PUSH(verdict->replay, request->replay_file);
}

static Verdict profile_answer(const JudgeRequest *request) {
    Verdict verdict = verdict_blank(request->id, request->name, request->file);
    add_findings(&verdict, &request->compile_errors, GATE_CORRECT);
    if (verdict.findings.count) return verdict;
    StageReport report = stage_run(stage_estimate, request);
    add_findings(&verdict, &report.failures, GATE_CORRECT);
    add_findings(&verdict, &report.warnings, GATE_TECHNIQUE);
    verdict.profile = report.profile;
    verdict.gates[GATE_SPEED].summary = report.speed.summary; // the case's sizes
    return verdict;
}

Verdict judge_answer(const JudgeRequest *request) {
    if (request->profile_only) return profile_answer(request);
    Evidence evidence = {.request = request,
                         .probe = {.stage = stage_estimate, request},
                         .skeleton_probe = {.stage = stage_skeleton_estimate, request}};
    run_stages(&evidence);
    Verdict verdict = verdict_blank(request->id, request->name, request->file);
    set_gates(&verdict, &evidence);
    bool failed = evidence.failures != NULL;
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        failed |= verdict.gates[gate].state == GATE_FAILED;
    verdict.status = request->todo ? VERDICT_TODO : failed ? VERDICT_FAILED : VERDICT_PASSED;
    verdict.profile =
        evidence.technique.profile ? evidence.technique.profile : evidence.cases.profile;
    if (request->only_case)
        add_one_case(&verdict, &evidence); // which earns nothing
    else
        award_points(&verdict, performance_of(&evidence));
    return verdict;
}
