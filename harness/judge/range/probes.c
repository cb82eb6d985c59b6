// Runs a probe, and follows up what it shows. Some signs are only likely to mean a mistake. Then
// the smallest case that has the sign is run in full, which a right answer passes.
#include "judge/api/probe_values.h"
#include "judge/cases.h"
#include "judge/range/derive.h"
#include "judge/range/progress.h"
#include "judge/range/shortfall.h"

static const double instructions_per_second = 25e6, buffer_bytes_per_second = 300e6;
static const double slow_lanes_per_second = 40e6; // of atomics and textures, which go one by one
static const double tensor_fmas_per_second = 1e9, launches_per_second = 5000;
// For the exact cases that settle doubts: the time for all of them, and the buffers of one.
static const double most_seconds_on_doubts = 3, most_bytes_in_doubt = 300e6;
enum { MANY_LAUNCHES = 64, MOST_HALVINGS = 4 };
enum { SMALLEST_DOUBTED_BYTES = 4 << 20 }; // the large case covers what is below

double seconds_in_full(const Session *session) {
    double seconds = session->now.tally.buffer_bytes / buffer_bytes_per_second;
    LIST_EACH(call, session->now.calls) {
        const uint64_t *of = call->result.profile.totals.of;
        uint64_t slow_lanes = of[GLOBAL_ATOMICS] + of[SHARED_ATOMICS] + of[TEXTURE_FETCHES];
        seconds += (double)of[WARP_INSTRUCTIONS] / instructions_per_second +
                   (double)slow_lanes / slow_lanes_per_second +
                   (double)of[TENSOR_FMAS] / tensor_fmas_per_second +
                   (double)of[LAUNCHES] / launches_per_second;
    }
    return seconds;
}

void note_cost(const Session *session, Progress *progress) {
    double volume = case_volume(session->now.numbered.shape);
    uint64_t launches = 0;
    LIST_EACH(call, session->now.calls) launches += call->result.profile.totals.of[LAUNCHES];
    progress->most_launches = MAX(progress->most_launches, launches);
    if (session->now.tally.cut_short || volume < progress->volume) return;
    progress->volume = volume;
    progress->seconds = seconds_in_full(session);
}

double blocks_per_volume(const Session *session) {
    double blocks = 0;
    LIST_EACH(call, session->now.calls) blocks += (double)call->result.profile.totals.of[BLOCKS];
    return blocks / case_volume(session->now.numbered.shape);
}

static bool was_probed(const Progress *progress, Case shape) {
    LIST_EACH(probed, progress->probed)
        if (same_sizes(*probed, shape)) return true;
    return false;
}

// Each launch is sampled by itself, so many must share the budget.
static Sampling sampling_for(const Progress *progress) {
    Sampling sampling = QUICK_PROBE;
    sampling.budget = MAX(sampling.budget / (1 + progress->most_launches / MANY_LAUNCHES), 1);
    return sampling;
}

static bool passes_as_probe(Session *session, NumberedCase numbered) {
    numbered.compares_values = false;
    return case_probe(session, numbered, QUICK_PROBE) == CASE_PASSED &&
           session->now.numbered.kind == CASE_PROBE && !session->now.tally.cut_short;
}

// Of the case that has just been probed. CASE_TOO_LARGE if it would cost too much.
static CaseOutcome run_in_full(Session *session, Progress *progress, const char *cause) {
    NumberedCase exact = session->now.numbered;
    double seconds = progress->seconds_on_doubts + seconds_in_full(session);
    if (seconds > most_seconds_on_doubts || session->now.tally.buffer_bytes > most_bytes_in_doubt)
        return CASE_TOO_LARGE;
    progress->seconds_on_doubts = seconds;
    exact.kind = CASE_LARGE;
    exact.compares_values = false;
    CaseOutcome outcome = case_run(session, exact, 0);
    LIST_EACH(finding, session->now.findings) {
        if (finding->kind != FINDING_WRONG_OUTPUT) continue;
        text_free(&finding->cause);
        text_add(&finding->cause, "%s",
                 session->now.tally.left_untouched ? cause : wrong_only_when_large);
    }
    return outcome;
}

static CaseOutcome follow_laggard(Session *session, Progress *progress, Laggard laggard) {
    if (laggard.is_sure) {
        LIST_PUSH(session->now.findings, laggard_finding(laggard));
        return CASE_FAILED;
    }
    NumberedCase numbered = session->now.numbered;
    double keeps_up_to = case_volume(numbered.shape) * laggard.done / laggard.needed;
    for (Case half = numbered.shape; shrink_shape(&half) && case_volume(half) > keeps_up_to;)
        numbered.shape = half;
    if (!passes_as_probe(session, numbered)) return CASE_PASSED;
    CaseOutcome outcome = run_in_full(
        session, progress,
        "One of the kernels does no more at this size than at a smaller one. A grid that is fixed "
        "or capped needs a loop in the kernel that steps by the whole grid.");
    return outcome == CASE_FAILED ? CASE_FAILED : CASE_PASSED;
}

// A probe always runs the first block and the last. If the grid grows with the size, one of them
// should write the output's end. So it should if it does at a smaller size. If neither did, an
// index may have wrapped round.
static CaseOutcome follow_untouched_end(Session *session, Progress *progress) {
    const CaseState *now = &session->now;
    NumberedCase suspect = now->numbered, half = suspect;
    bool has_wrapped = case_volume(suspect.shape) == FIRST_INEXACT_FLOAT &&
                       blocks_per_volume(session) >= progress->blocks_per_volume;
    while (!has_wrapped && now->tally.buffer_bytes > 2 * SMALLEST_DOUBTED_BYTES) {
        suspect = half;
        if (!shrink_shape(&half.shape) || !passes_as_probe(session, half) || !now->tally.sampled)
            return CASE_PASSED;
        has_wrapped = !now->tally.end_untouched;
    }
    if (!has_wrapped || !passes_as_probe(session, suspect)) return CASE_PASSED;
    CaseOutcome outcome =
        run_in_full(session, progress,
                    "At this size no thread's index reaches the end. Does a product in the index "
                    "overflow, or is a part of it kept in a short or a float?");
    return outcome == CASE_FAILED ? CASE_FAILED : CASE_PASSED;
}

// Some blocks of the sample may have less to do than the rest, so the margins are wide.
static bool loses_counts(Session *session, Progress *progress) {
    const CaseState *now = &session->now;
    if (!now->tally.total_name || now->calls.count != 1) return false;
    const Launches *launches = &now->calls.items[0].result.profile.launches;
    size_t sampled = 0;
    LIST_EACH(each, *launches) sampled += each->sampled;
    if (sampled != 1 || !LIST_LAST(*launches).sampled) return false;
    const LaunchRecord *launch = &LIST_LAST(*launches);
    const uint64_t *of = launch->counts.of;
    double due = now->tally.total_expected * (double)of[BLOCKS_SAMPLED] / (double)of[BLOCKS];
    double share = now->tally.total_found / due, volume = case_volume(now->numbered.shape);
    if (share > 0.7 && share < 1.3 && !progress->volume_that_adds_up)
        progress->volume_that_adds_up = volume;
    if (!progress->volume_that_adds_up || volume <= progress->volume_that_adds_up ||
        (share > 0.55 && share < 1.8))
        return false;
    Finding finding = finding_make(
        FINDING_WRONG_OUTPUT,
        "At smaller sizes the blocks add their share. With a capped grid, each has more to count "
        "as "
        "the size grows. Is a count kept in too few bits, or does a loop stop too soon?",
        "%s of the %s blocks were run, and should have brought %s to about %s, but it is %s",
        grouped((int64_t)of[BLOCKS_SAMPLED]).chars, grouped((int64_t)of[BLOCKS]).chars,
        now->tally.total_name, grouped((int64_t)due).chars,
        grouped((int64_t)now->tally.total_found).chars);
    finding.pattern = "counts-lost";
    finding_point_at(&finding, launch->at, NULL);
    LIST_PUSH(session->now.findings, finding);
    return true;
}

// The blocks of a fixed grid may have time to finish at half the size.
static bool is_worth_halving(const CaseState *now, int times) {
    if (!now->tally.cut_short || now->numbered.kind != CASE_PROBE || now->numbered.compares_values)
        return false;
    if (now->tally.total_name) return times < MOST_HALVINGS;
    return times == 0 && now->tally.end_untouched && now->tally.flops <= now->tally.bytes;
}

CaseOutcome run_probe(Session *session, NumberedCase probe, Progress *progress) {
    const CaseState *now = &session->now;
    CaseOutcome outcome = CASE_TOO_LARGE;
    probe.copies_nothing = progress->copies_nothing;
    if (probe.compares_values && progress->stores_are_final)
        outcome =
            case_probe(session, probe, probe.is_only_to_compare ? COMPARING_PROBE : QUICK_PROBE);
    probe.compares_values = false;
    if (outcome > CASE_FAILED) outcome = CASE_TOO_LARGE; // to compare, so it is only probed
    while (outcome == CASE_TOO_LARGE && !was_probed(progress, probe.shape)) {
        outcome = case_probe(session, probe, sampling_for(progress));
        LIST_PUSH(progress->probed, probe.shape);
        shrink_shape(&probe.shape);
    }
    for (int times = 0; outcome == CASE_PASSED && is_worth_halving(now, times) &&
                        !was_probed(progress, probe.shape);
         times++) {
        outcome = case_probe(session, probe, sampling_for(progress));
        shrink_shape(&probe.shape);
    }
    if (outcome == CASE_PASSED) note_cost(session, progress);
    bool has_own_values = now->numbered.kind != CASE_PROBE; // which may steer the work
    if (outcome != CASE_PASSED || has_own_values || now->tally.cut_short) return outcome;
    Laggard laggard = find_laggard(&progress->shares, session);
    if (falls_short(session, progress->measures, laggard.launch) ||
        drops_partials(&progress->handovers, session) || loses_counts(session, progress))
        return CASE_FAILED;
    if (probe.is_only_to_compare) return CASE_PASSED;
    if (laggard.launch) return follow_laggard(session, progress, laggard);
    return now->tally.end_untouched ? follow_untouched_end(session, progress) : CASE_PASSED;
}
