// The stages that run on the simulator.
#include "judge/stages.h"

#include "judge/api/budgets.h"
#include "judge/cases.h"
#include "judge/diagnosis/root_causes.h"
#include "judge/range/derive.h"

enum { FEWEST_FOR_A_PATTERN = 8, FEW_BLOCKS = 8 };

void report_profile(const Session *session, StageReport *report) {
    report->profile = alloc_zeroed(1, sizeof *report->profile);
    *report->profile = case_profile(session, ANY_FUNCTION);
    if (session->request->omits_launches) report->profile->launches.count = 0;
}

void report_failure(const Session *session, StageReport *report) {
    report->failures = root_causes(&session->now.findings);
    LIST_EACH(finding, report->failures) finding->in_case = case_name(session->now.numbered);
    if (session->mode == MODE_SIMULATOR) report_profile(session, report);
}

CaseCosts costs_of_case(const Session *session) {
    const Tally *tally = &session->now.tally;
    CaseCosts costs = {.host_bytes = tally->host_bytes,
                       .cut_short = tally->cut_short,
                       .bytes = tally->bytes,
                       .flops = tally->flops};
    LIST_EACH(call, session->now.calls) {
        if (call->function != 0) continue;
        costs.estimate.ms += call->result.estimate.ms;
        costs.estimate.throughput_ms += call->result.estimate.throughput_ms;
        costs.estimate.fixed_ms += call->result.estimate.fixed_ms;
        costs.blocks += (double)call->result.profile.totals.of[BLOCKS];
        LIST_EACH(launch, call->result.profile.launches) {
            const uint64_t *of = launch->counts.of;
            costs.in_doubt |= launch->analysis.doubt != NULL;
            costs.longest_block = MAX(costs.longest_block,
                                      (double)of[WARP_INSTRUCTIONS] / (double)MAX(of[BLOCKS], 1));
        }
        costs.operations += (double)call->result.profile.timeline.count;
    }
    return costs;
}

static bool open_simulator(Session *session, const char *runner, const char *ptxas_log,
                           StageReport *report) {
    const JudgeRequest *request = session->request;
    RunnerCommand command = {runner, request->runner_prefix, ptxas_log,
                             .cpu_seconds = request->cpu_seconds};
    bool opened = session_open(session, command, MODE_SIMULATOR);
    if (!opened) report_failure(session, report);
    return opened;
}

static bool open_answer(Session *session, StageReport *report) {
    const JudgeRequest *request = session->request;
    return open_simulator(session, request->simulator_runner, request->ptxas_log, report);
}

// They fail nothing, but a learner should hear of them. Those of the first case to have any will
// do.
static void keep_warnings(const Session *session, StageReport *report) {
    if (report->warnings.count) return;
    LIST_EACH(finding, session->now.findings) {
        if (finding->severity != SEVERITY_WARNING) continue;
        LIST_PUSH(report->warnings, finding_copy(finding));
        LIST_LAST(report->warnings).in_case = case_name(session->now.numbered);
    }
}

static bool passes(Session *session, int number, StageReport *report) {
    bool passed = case_run(session, simulated_case(number), 0) == CASE_PASSED;
    if (!passed) report_failure(session, report);
    if (passed) keep_warnings(session, report);
    return passed;
}

static void adopt_pattern(Finding *finding, const Finding *clearer, CaseName larger) {
    text_free(&finding->cause);
    text_add(&finding->cause, "Case %d (%s) shows the pattern%s. %s", larger.number, larger.shape,
             clearer->picture ? ", as drawn" : "", text_string(&clearer->cause));
    finding->pattern = clearer->pattern;
    if (clearer->picture) finding->picture = picture_copy(clearer->picture);
}

// The smallest failing case is the easiest to debug, but may be too small to have a pattern.
static void look_for_pattern(Session *session, Finding *finding) {
    const CaseState *now = &session->now;
    size_t size = now->tally.wrong_output_size;
    if (size == 0 || (finding->pattern && size >= FEWEST_FOR_A_PATTERN)) return;
    for (int number = now->numbered.number + 1; number <= correctness_case_count(); number++) {
        if (case_run(session, simulated_case(number), 0) == CASE_PASSED) continue;
        if (now->tally.wrong_output_size == 0) return;
        const Finding *clearer = &LIST_LAST(now->findings);
        bool large_enough = now->tally.wrong_output_size >= FEWEST_FOR_A_PATTERN;
        if (!clearer->pattern || (!large_enough && finding->pattern)) continue;
        if (!same_string(finding->pattern, clearer->pattern))
            adopt_pattern(finding, clearer, case_name(now->numbered));
        if (large_enough) return;
    }
}

// The cases share a process, so one may fail on what those before it left behind.
static bool passes_alone(Session *session) {
    NumberedCase numbered = session->now.numbered;
    size_t size = session->now.tally.wrong_output_size;
    if (session->request->todo || numbered.number == 1 || size == 0 || size == SIZE_MAX)
        return false;
    return session_restart(session) && case_run(session, numbered, 0) == CASE_PASSED;
}

void stage_cases(Session *session, StageReport *report) {
    if (!open_answer(session, report)) return;
    for (int number = 1; number <= correctness_case_count(); number++) {
        if (passes(session, number, report)) continue;
        if (passes_alone(session))
            blame_earlier_calls(&LIST_LAST(report->failures));
        else
            look_for_pattern(session, &LIST_LAST(report->failures));
        return;
    }
    report_profile(session, report);
    report->costs = costs_of_case(session);
}

static const BudgetResult *budget_named(const BudgetResults *budgets, const char *what) {
    LIST_EACH(budget, *budgets)
        if (same_string(budget->what, what)) return budget;
    return NULL;
}

// Takes from `again` each budget that is met there and was missed before.
static void amend_budgets(StageReport *report, const BudgetResults *again) {
    BudgetResults budgets = {0};
    LIST_EACH(budget, report->budgets) {
        const BudgetResult *second = budget->met ? budget : budget_named(again, budget->what);
        if (second)
            LIST_PUSH(budgets, second->met ? *second : *budget);
        else if (!budget->guard)
            LIST_PUSH(budgets, *budget); // some rules are listed only if missed
    }
    Findings missed = {0};
    const BudgetResult *budget = NULL; // advice goes with the budget before it
    LIST_EACH(finding, report->missed_budgets) {
        if (finding->budget) budget = budget_named(&budgets, finding->budget);
        if (budget && !budget->met) LIST_PUSH(missed, *finding);
    }
    report->budgets = budgets;
    report->missed_budgets = missed;
}

static bool probes_well(Session *session, NumberedCase real, Sampling sampling) {
    return case_probe(session, real, sampling) == CASE_PASSED && !session->now.tally.cut_short;
}

// The smallest of samples tells how many threads there are.
static bool grid_stays_behind(Session *session, NumberedCase real, Counts small) {
    if (small.of[MOST_BLOCKS] < FEW_BLOCKS) return true;
    if (!probes_well(session, real, OUTER_BLOCKS)) return false;
    double growth = case_volume(real.shape) / case_volume(exercise.technique_case);
    double threads = (double)case_profile(session, ANY_FUNCTION).totals.of[THREADS];
    return threads <= growth / 2 * (double)small.of[THREADS];
}

// A grid that is sized for real work has little to do in the technique case, and its fixed costs
// loom large there. So what it misses is counted again on a sample of the timed case.
static void count_again_at_real_size(Session *session, StageReport *report) {
    NumberedCase real = timed_case(0);
    bool starts_on_host = session->now.tally.host_bytes > 0 || session->now.tally.upload_bytes > 0;
    if (!timed_case_count() || session->request->todo || starts_on_host) return;
    real.shape.steps = exercise.technique_case.steps;
    session->connection.command.for_large_cases = true;
    if (!grid_stays_behind(session, real, report->profile->totals)) return;
    real.is_counted = true;
    if (probes_well(session, real, COUNTING_PROBE) &&
        session_enter(session, judge_budgets) == CASE_PASSED)
        amend_budgets(report, &session->now.budgets);
}

// An answer may keep the technique for round sizes, and fall back on the skeleton for the others.
static void count_second_case(Session *session, StageReport *report) {
    NumberedCase second = simulated_case(second_case_number());
    second.is_counted = true;
    if (case_run(session, second, 0) != CASE_PASSED ||
        session_enter(session, judge_second_limits) != CASE_PASSED) {
        report_failure(session, report);
        return;
    }
    LIST_EACH(budget, report->budgets) {
        const BudgetResult *again = budget_named(&session->now.budgets, budget->what);
        if (again && !again->met) *budget = *again;
    }
    report->missed_budgets = session->now.missed_budgets;
}

static void run_and_profile(Session *session, int number, StageReport *report) {
    if (!passes(session, number, report)) return;
    report_profile(session, report);
    if (number <= correctness_case_count()) return;
    report->costs = costs_of_case(session);
    report->has_budgets = session_enter(session, judge_budgets) == CASE_PASSED;
    if (!report->has_budgets) report_failure(session, report);
    report->budgets = session->now.budgets;
    report->missed_budgets = session->now.missed_budgets;
    if (session->request->only_case) return;
    if (report->missed_budgets.count)
        count_again_at_real_size(session, report);
    else if (report->has_budgets && second_case_number())
        count_second_case(session, report);
}

void stage_technique(Session *session, StageReport *report) {
    if (open_answer(session, report)) run_and_profile(session, simulated_case_count(), report);
}

void stage_one_case(Session *session, StageReport *report) {
    const JudgeRequest *request = session->request;
    if (open_answer(session, report)) {
        report->recorded =
            request->replay_file && connection_record(&session->connection, request->replay_file);
        run_and_profile(session, request->only_case, report);
    }
    report->output = session->connection.output;
}

void stage_baseline(Session *session, StageReport *report) {
    if (open_simulator(session, session->request->baseline_runner,
                       session->request->baseline_ptxas_log, report) &&
        passes(session, simulated_case_count(), report)) {
        report->costs = costs_of_case(session);
    }
}
