// The stage that holds an answer to its whole contract, with the derived cases and the hidden ones.
//
// Each costly case has a runner of its own. One that the simulator has no time or memory for says
// nothing about the answer, and is left out.
#include <stdlib.h>

#include "judge/api/data_files.h"
#include "judge/api/probe_values.h"
#include "judge/cases.h"
#include "judge/range/derive.h"
#include "judge/range/progress.h"
#include "judge/range/shortfall.h"
#include "judge/stages.h"

// What each kind of exact case may cost, by seconds_in_full().
static const double large_case_seconds = 0.4, named_case_seconds = 1.15, sweep_seconds = 0.15;
static const double thin_case_seconds = 0.4, nearly_round_seconds = 0.035;
enum { HALVINGS = 3, MOST_SMALLER_TRIES = 3 };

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

static bool is_needed(const JudgeRequest *request, NumberedCase numbered,
                      const Progress *progress) {
    if (request->only_case == numbered.number) return true;
    if (numbered.is_uneven && progress->has_host_buffers) return false; // too dear to copy
    if (numbered.is_only_to_compare)
        return !request->only_case && progress->stores_are_final &&
               (numbered.compares_values || progress->compares_by_element);
    // With CASE=n, these still run first: they size and calibrate the others.
    if (request->only_case)
        return numbered.kind == CASE_REORDERED || numbered.kind == CASE_SWEEP ||
               numbered.kind == CASE_PROBE;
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

// Where the work grows with the square of a size, as in attention, its top is left to the probes.
static Case thin_shape(const Session *session, NumberedCase thin, const Progress *progress) {
    while (progress->seconds_per_flop > 0) {
        Work stated = work_of_case(session->request, thin);
        double seconds =
            stated.flops * progress->seconds_per_flop + seconds_for_buffers(stated.bytes);
        if (seconds <= thin_case_seconds || !shrink_shape(&thin.shape)) break;
    }
    return thin.shape;
}

// Of the technique case, for the probes.
static void note_habits(const Session *session, Progress *progress) {
    const Tally *tally = &session->now.tally;
    progress->measures = measures_met(session);
    progress->blocks_per_volume = blocks_per_volume(session);
    if (tally->flops > 0) progress->seconds_per_flop = seconds_in_full(session) / tally->flops;
    progress->has_host_buffers = tally->host_bytes > 0;
    progress->has_value_ranges = tally->has_value_ranges;
    progress->stores_are_final = stores_are_final(session) && tally->host_bytes == 0 &&
                                 tally->compared_bytes > sizeof(double);
    progress->compares_by_element = progress->stores_are_final && tally->has_element_reference;
    Profile profile = case_profile(session, ANY_FUNCTION);
    progress->copies_inputs =
        4.0 * (double)profile.totals.of[DEVICE_COPY_BYTES] > tally->input_bytes;
    progress->is_one_pass =
        has_one_size() && (tally->total_name || (tally->bytes > 0 && tally->flops <= tally->bytes));
    progress->asks_about_device = profile.totals.of[DEVICE_QUERIES] > 0;
    profile_free(&profile);
}

static CaseOutcome run_sweep(Session *session, NumberedCase numbered, Progress *progress) {
    double seconds = 0;
    Shapes tried = {0};
    for (numbered.step = 0; numbered.step < SWEEP_STEPS; numbered.step++) {
        if (seconds > sweep_seconds && numbered.step < DRAWN_STEPS) continue;
        if (numbered.step == FIRST_NEARLY_ROUND) seconds = 0;
        bool is_nearly_round = numbered.step >= FIRST_NEARLY_ROUND;
        if (is_nearly_round && seconds > nearly_round_seconds) break;
        numbered.shape = sweep_shape(numbered.step);
        if (same_sizes(numbered.shape, (Case){0}) || has_shape(&tried, numbered.shape)) continue;
        LIST_PUSH(tried, numbered.shape);
        CaseOutcome outcome = case_run(session, numbered, 0);
        if (outcome != CASE_PASSED) return outcome;
        seconds += seconds_in_full(session);
        if (is_nearly_round) continue; // which may have kernels of its own
        shares_learn(&progress->shares, session);
        handovers_learn(&progress->handovers, session);
    }
    return CASE_PASSED;
}

// The smaller case took so little that not even work which grows with the square explains the
// limit.
static bool is_far_below_limit(const Session *session) {
    uint64_t instructions = 0;
    LIST_EACH(call, session->now.calls)
        instructions += call->result.profile.totals.of[WARP_INSTRUCTIONS];
    return instructions < MOST_EXACT_INSTRUCTIONS / (4 << 2 * HALVINGS);
}

static bool shrink_well(Case *shape) {
    bool has_shrunk = false;
    for (int i = 0; i < HALVINGS; i++) has_shrunk |= shrink_shape(shape);
    return has_shrunk;
}

// A case that is too much for the simulator is tried at smaller sizes. That also tells a loop which
// never ends, such as one whose counter is a short, from an answer that is only slow.
static CaseOutcome run_exact(Session *session, NumberedCase numbered) {
    CaseOutcome outcome = case_run(session, numbered, 0);
    if (outcome <= CASE_FAILED) return outcome;
    for (int tries = 0; tries < MOST_SMALLER_TRIES; tries++) {
        NumberedCase larger = numbered;
        bool ran_on = session->now.tally.cut_short;
        if ((tries > 0 && !ran_on) || !shrink_well(&numbered.shape)) break;
        outcome = case_run(session, numbered, 0);
        if (outcome > CASE_FAILED) continue;
        if (outcome == CASE_FAILED || !ran_on || !is_far_below_limit(session)) break;
        larger.kind = CASE_LISTED; // which has no excuse
        larger.order = ORDER_USUAL;
        return case_run(session, larger, 0);
    }
    return outcome;
}

static CaseOutcome run_derived(Session *session, NumberedCase numbered, Progress *progress) {
    if (numbered.kind == CASE_LARGE && same_sizes(numbered.shape, (Case){0}))
        numbered.shape = large_shape(progress);
    if (numbered.kind == CASE_THIN) numbered.shape = thin_shape(session, numbered, progress);
    if (numbered.kind == CASE_SWEEP) return run_sweep(session, numbered, progress);
    if (numbered.kind == CASE_PROBE) return run_probe(session, numbered, progress);
    CaseOutcome outcome = run_exact(session, numbered);
    if (outcome == CASE_PASSED) note_cost(session, progress);
    if (outcome == CASE_PASSED && numbered.kind == CASE_REORDERED) note_habits(session, progress);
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
