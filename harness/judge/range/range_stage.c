// The stage that holds an answer to its whole contract, with the derived cases and the hidden ones.
//
// Each costly case has a runner of its own. One that the simulator has no time or memory for says
// nothing about the answer, and is left out.
#include <stdlib.h>

#include "judge/api/data_files.h"
#include "judge/cases.h"
#include "judge/range/derive.h"
#include "judge/range/shortfall.h"
#include "judge/stages.h"

// What the large exact case may cost, and the rates that this is reckoned at. They are fixed, so
// that its size is the same on every machine.
static const double large_case_seconds = 0.4, named_case_seconds = 1.2;
static const double instructions_per_second = 25e6, buffer_bytes_per_second = 300e6;
static const double slow_lanes_per_second = 40e6; // of atomics and textures, which go one by one

// What the cases so far have shown of the answer.
typedef struct {
    unsigned measures; // for falls_short
    bool has_value_ranges;
    double volume, seconds; // of the largest case that ran to its end, had it been exact
    LIST(Case) probed;
    double blocks_per_volume; // in the technique case
} Progress;

static void note_cost(const Session *session, Progress *progress) {
    const CaseState *now = &session->now;
    double volume = case_volume(now->numbered.shape);
    if (now->tally.cut_short || volume < progress->volume) return;
    progress->volume = volume;
    progress->seconds = now->tally.buffer_bytes / buffer_bytes_per_second;
    LIST_EACH(call, now->calls) {
        const uint64_t *of = call->result.profile.totals.of;
        uint64_t slow_lanes = of[GLOBAL_ATOMICS] + of[SHARED_ATOMICS] + of[TEXTURE_FETCHES];
        progress->seconds += (double)of[WARP_INSTRUCTIONS] / instructions_per_second +
                             (double)slow_lanes / slow_lanes_per_second;
    }
}

static bool was_probed(const Progress *progress, Case shape) {
    LIST_EACH(probed, progress->probed)
        if (same_sizes(*probed, shape)) return true;
    return false;
}

static double blocks_per_volume(const Session *session) {
    double blocks = 0;
    LIST_EACH(call, session->now.calls) blocks += (double)call->result.profile.totals.of[BLOCKS];
    return blocks / case_volume(session->now.numbered.shape);
}

// A probe always runs the first block and the last. If the grid grows with the size, one of them
// should write the output's end. If neither did, an index may have wrapped round.
static bool may_have_wrapped(const Session *session, const Progress *progress) {
    const CaseState *now = &session->now;
    return now->tally.end_untouched && !now->tally.cut_short &&
           case_volume(now->numbered.shape) == FIRST_INEXACT_FLOAT &&
           blocks_per_volume(session) >= progress->blocks_per_volume;
}

static CaseOutcome run_probe(Session *session, NumberedCase probe, Progress *progress) {
    CaseOutcome outcome = CASE_TOO_LARGE;
    while (outcome == CASE_TOO_LARGE && !was_probed(progress, probe.shape)) {
        outcome = case_probe(session, probe, QUICK_PROBE);
        LIST_PUSH(progress->probed, probe.shape);
        shrink_shape(&probe.shape);
    }
    bool has_own_values = session->now.numbered.kind != CASE_PROBE; // which may steer the work
    if (outcome != CASE_PASSED || has_own_values) return outcome;
    if (falls_short(session, progress->measures)) return CASE_FAILED;
    if (!may_have_wrapped(session, progress)) return CASE_PASSED;
    NumberedCase exact = session->now.numbered; // Only running every block can tell.
    exact.kind = CASE_LARGE;
    outcome = case_run(session, exact, 0);
    LIST_EACH(finding, session->now.findings) {
        if (finding->kind != FINDING_WRONG_OUTPUT) continue;
        text_free(&finding->cause);
        text_add(&finding->cause,
                 "The grid has grown with the size, but no thread's index reaches the end. Is some "
                 "part of the index kept in a short or a float, which is too small for it?");
    }
    return outcome;
}

static bool start_runner(Session *session, NumberedCase numbered, StageReport *report) {
    const JudgeRequest *request = session->request;
    bool is_asked_for = request->only_case == numbered.number;
    bool is_running = session->connection.watcher > 0 && !session->connection.ending;
    if (is_running && numbered.kind <= CASE_THIN && !is_asked_for) return true;
    if (session->connection.window) connection_close(&session->connection);
    RunnerCommand command = {request->simulator_runner, request->runner_prefix, request->ptxas_log,
                             request->cpu_seconds, .for_large_cases = true};
    if (!session_open(session, command, MODE_SIMULATOR)) return false;
    if (is_asked_for && request->replay_file)
        report->recorded = connection_record(&session->connection, request->replay_file);
    return true;
}

static Finding order_finding(const Finding *effect) {
    Finding finding = finding_make(
        FINDING_ORDER_DEPENDENT,
        "A GPU starts blocks, and runs the warps of a block, in any order. Block 0 need not be "
        "first, nor the last block last, so neither can clear or collect a total for the others: "
        "do that before or after the launch. And "
        "atomicAdd hands out places in the order of arrival, not of blockIdx.",
        "the result is right when the blocks and warps run in order, and wrong when they do not");
    finding.in_case = effect->in_case;
    finding_point_at(&finding, finding_line(effect, 0), NULL);
    return finding;
}

// The same case in the usual order tells whether the order was the cause, and who wrote what.
static void explain_failure(Session *session, StageReport *report) {
    NumberedCase again = session->now.numbered;
    report_failure(session, report);
    if (session->request->only_case) report->output = session->connection.output;
    session->connection.output = (Text){0};
    Finding *first = &report->failures.items[0];
    if (excuses_answer(first->kind) || first->kind == FINDING_RACE) return;
    if (again.order == ORDER_USUAL || !again.number) return;
    again.order = ORDER_USUAL;
    again.track_writers = true;
    if (!session_restart(session)) return;
    CaseOutcome outcome = case_run(session, again, 0);
    if (outcome == CASE_FAILED) report_failure(session, report);
    if (outcome != CASE_PASSED) return;
    Findings effects = report->failures;
    report->failures = (Findings){0};
    LIST_PUSH(report->failures, order_finding(first));
    LIST_PUSH(report->failures, LIST_LAST(effects));
}

static bool is_needed(const JudgeRequest *request, NumberedCase numbered,
                      const Progress *progress) {
    if (request->only_case == numbered.number) return true;
    // With CASE=n, these two still run first: they size and calibrate the others.
    if (request->only_case) return numbered.kind == CASE_REORDERED || numbered.kind == CASE_PROBE;
    if (numbered.kind == CASE_EXTREME) return progress->has_value_ranges;
    return !request->quick || numbered.kind != CASE_LARGE;
}

static Case large_shape(const Progress *progress) {
    double volume_per_second = progress->volume / progress->seconds;
    Case named = exercise.range.exact;
    if (same_sizes(named, (Case){0}))
        return shape_of_volume(volume_per_second * large_case_seconds);
    double volume = volume_per_second * named_case_seconds;
    return case_volume(named) <= volume ? named : shape_of_volume(volume);
}

static CaseOutcome run_derived(Session *session, NumberedCase numbered, Progress *progress) {
    if (numbered.kind == CASE_LARGE && same_sizes(numbered.shape, (Case){0}))
        numbered.shape = large_shape(progress);
    CaseOutcome outcome = numbered.kind == CASE_PROBE ? run_probe(session, numbered, progress)
                                                      : case_run(session, numbered, 0);
    if (outcome == CASE_PASSED) note_cost(session, progress);
    if (outcome == CASE_PASSED && numbered.kind == CASE_REORDERED) {
        progress->measures = measures_met(session);
        progress->blocks_per_volume = blocks_per_volume(session);
        progress->has_value_ranges = session->now.tally.has_value_ranges;
    }
    return outcome;
}

void stage_range(Session *session, StageReport *report) {
    const JudgeRequest *request = session->request;
    NumberedCases cases = derived_cases();
    if (!add_hidden_cases(request, &cases, &report->failures)) return;
    Progress progress = {.volume = 1, .seconds = large_case_seconds};
    LIST_EACH(numbered, cases) {
        if (!is_needed(request, *numbered, &progress)) continue;
        CaseOutcome outcome = start_runner(session, *numbered, report)
                                  ? run_derived(session, *numbered, &progress)
                                  : CASE_FAILED;
        bool decides = !request->only_case || request->only_case == numbered->number;
        if (outcome == CASE_FAILED && decides) {
            explain_failure(session, report);
            return;
        }
        report->cases_passed += outcome == CASE_PASSED;
        if (request->only_case == numbered->number) {
            report->output = session->connection.output;
            return;
        }
    }
}
