// The speed line without a GPU: the time model's figure for a sample of the timed case. An estimate
// never decides anything, and nothing in it is measured, so it is the same on every run.
#include <sys/time.h>

#include "judge/cases.h"
#include "judge/diagnosis/root_causes.h"
#include "judge/score.h"
#include "judge/stages.h"

enum { PROBE_SECONDS = 2, CASE_SIDES = 6, FEWEST_IN_A_LOOP = 4, MOST_STEPS = 8 };
// Each block of a sample touches pages of its own, and the runner has only so much memory.
static const Sampling for_a_check = {300000, 12000000}, for_a_profile = {800000, 200000000};
// In an image, a small block touches a page in each of its rows.
static const Sampling for_an_image = {75000, 12000000};

// For a check that states no `cpu_ms`: about what one thread of a server does.
static const double cpu_bytes_per_ms = 1e7, cpu_flops_per_ms = 3e6;

static void limit_own_time(void) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {PROBE_SECONDS, 0}}, NULL);
}

static CaseOutcome probe(Session *session, NumberedCase timed, StageReport *report) {
    bool in_full = session->request->profile_only;
    int steps = timed.shape.steps;
    if (!in_full) timed.shape.steps = MIN(steps, MAX(MOST_STEPS, exercise.technique_case.steps));
    bool is_image = timed.shape.rows > 1 && timed.shape.cols > 1 && !timed.shape.inner;
    Sampling sampling = in_full ? for_a_profile : is_image ? for_an_image : for_a_check;
    CaseOutcome outcome = case_probe(session, timed, sampling);
    if (outcome != CASE_PASSED) return outcome;
    report->costs = costs_of_case(session);
    report->speed.summary = case_name(timed).shape;
    if (steps > timed.shape.steps) report->costs.estimate.ms *= (double)steps / timed.shape.steps;
    return outcome;
}

// A check that takes long to make its inputs is cut off, unless the profile is all that is wanted.
// That makes do with a smaller case if it must.
static void probe_timed_case(Session *session, const char *runner, const char *ptxas_log,
                             StageReport *report) {
    const JudgeRequest *request = session->request;
    if (!request->profile_only) limit_own_time();
    RunnerCommand command = {runner, request->runner_prefix, ptxas_log, request->cpu_seconds,
                             .for_large_cases = true};
    session->is_profiling = true;
    CaseOutcome outcome =
        session_open(session, command, MODE_SIMULATOR) ? CASE_TOO_LARGE : CASE_FAILED;
    int cases = request->profile_only ? timed_case_count() + 1 : 1;
    for (int i = 0; i < cases && outcome == CASE_TOO_LARGE; i++)
        outcome =
            probe(session,
                  i < timed_case_count() ? timed_case(i) : simulated_case(simulated_case_count()),
                  report);
    if (!request->profile_only) return;
    report_profile(session, report);
    if (outcome == CASE_FAILED || (outcome != CASE_PASSED && !report->profile->launches.count))
        report_failure(session, report);
    LIST_EACH(finding, session->now.findings)
        if (!finding_fails(finding)) LIST_PUSH(report->warnings, finding_copy(finding));
}

void stage_estimate(Session *session, StageReport *report) {
    probe_timed_case(session, session->request->simulator_runner, session->request->ptxas_log,
                     report);
}

void stage_skeleton_estimate(Session *session, StageReport *report) {
    probe_timed_case(session, session->request->baseline_runner,
                     session->request->baseline_ptxas_log, report);
}

static void stage_sizing(Session *session, StageReport *report) {
    limit_own_time();
    Work stated = work_of_case(session->request, timed_case(0));
    report->costs.bytes = stated.bytes;
    report->costs.flops = stated.flops;
}

static double side(Case c, int which) {
    const int sides[CASE_SIDES] = {c.n, c.rows, c.cols, c.inner, c.depth, c.steps};
    return MAX(sides[which], 1);
}

static double side_growth(int which) {
    return side(timed_case(0).shape, which) / side(exercise.technique_case, which);
}

// How many times the technique case's work the timed case is.
static double work_growth(const CaseCosts *small, const CaseCosts *large) {
    double growth = MAX(small->bytes > 0 ? large->bytes / small->bytes : 0,
                        small->flops > 0 ? large->flops / small->flops : 0);
    if (growth > 0) return growth;
    growth = 1;
    for (int i = 0; i < CASE_SIDES; i++) growth *= side_growth(i);
    return growth;
}

// The same few launches or copies for each row, or for each step, mean a loop over those on the
// host. Then their fixed costs grow as that side of the case does.
static double operation_growth(const CaseCosts *costs) {
    double operations = costs->operations;
    double longest = 0;
    double growth = 1;
    for (int i = 0; i < CASE_SIDES; i++) {
        double length = side(exercise.technique_case, i);
        if (length < FEWEST_IN_A_LOOP || length > operations || length <= longest) continue;
        if ((int64_t)operations % (int64_t)length >= FEWEST_IN_A_LOOP) continue;
        longest = length;
        growth = side_growth(i);
    }
    return growth;
}

static bool is_sound(const CaseCosts *probed) {
    return probed->estimate.ms > 0 && !probed->cut_short && !probed->in_doubt;
}

// Copies cannot be sampled, nor can one long block, nor work whose amount an earlier kernel
// decides. For those the technique case is scaled up. It cannot fill a GPU and the timed case can,
// unless its blocks grow longer and not more.
static double timed_ms(const CaseCosts *probed, const CaseCosts *small, const CaseCosts *large) {
    if (is_sound(probed)) return probed->estimate.ms;
    double fixed_ms = small->estimate.fixed_ms;
    bool grid_is_fixed = probed->cut_short && probed->blocks <= 2 * small->blocks;
    double growing_ms =
        grid_is_fixed ? small->estimate.ms - fixed_ms : small->estimate.throughput_ms;
    double scaled_ms = fixed_ms * operation_growth(small) + growing_ms * work_growth(small, large);
    return MAX(scaled_ms, probed->estimate.ms);
}

static double baseline_ms(const JudgeRequest *request, const CaseCosts *large,
                          const CaseCosts *probed) {
    if (exercise.baseline == AGAINST_CPU)
        return exercise.cpu_ms > 0
                   ? exercise.cpu_ms
                   : MAX(large->bytes / cpu_bytes_per_ms, large->flops / cpu_flops_per_ms);
    if (!request->baseline_runner) return 0;
    CaseCosts small = is_sound(probed) ? *probed : stage_run(stage_baseline, request).costs;
    return timed_ms(probed, &small, large);
}

bool estimate_needs_skeleton(const JudgeRequest *request) {
    return exercise.baseline != AGAINST_CPU && request->baseline_runner;
}

bool can_be_sampled(const CaseCosts *small) {
    return !small->host_bytes && small->longest_block < (double)for_a_check.budget;
}

bool estimate_needs_probe(const StageReport *technique) {
    return !breaks_ground_rule(&technique->budgets) &&
           technique->costs.estimate.throughput_ms > 0 && can_be_sampled(&technique->costs);
}

SpeedResult estimate_from(const JudgeRequest *request, const StageReport *technique,
                          const StageReport *probe, const CaseCosts *skeleton) {
    if (breaks_ground_rule(&technique->budgets))
        return (SpeedResult){.summary = "waits for the work to be spread over the GPU"};
    const CaseCosts *small = &technique->costs;
    if (!(small->estimate.throughput_ms > 0)) return (SpeedResult){0};
    CaseCosts large = stage_run(stage_sizing, request).costs;
    Timing timing = {timed_ms(&probe->costs, small, &large), baseline_ms(request, &large, skeleton),
                     .shape = case_name(timed_case(0)).shape};
    const char *gpu = technique->profile->estimated_for;
    if (!(timing.baseline_ms > 0) || !gpu) return (SpeedResult){0};
    return estimate_speed(&timing, speed_target(request), gpu);
}
