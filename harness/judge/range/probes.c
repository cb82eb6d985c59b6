// Runs a probe at the largest size that the simulator has the memory and the time for.
#include "judge/cases.h"
#include "judge/range/derive.h"
#include "judge/range/progress.h"

static const double instructions_per_second = 25e6, buffer_bytes_per_second = 300e6;
static const double slow_lanes_per_second = 40e6; // of atomics and textures, which go one by one
static const double tensor_fmas_per_second = 1e9, launches_per_second = 5000;
enum { ROUND_GPU = 128 }; // multiprocessors
enum { MANY_LAUNCHES = 64, MOST_HALVINGS = 4, PATIENCE = 4 };

double seconds_for_buffers(double bytes) {
    return bytes / buffer_bytes_per_second;
}

double seconds_in_full(const Session *session) {
    double seconds = seconds_for_buffers(session->now.tally.buffer_bytes);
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

// Each launch is sampled by itself, so many must share the budget.
Sampling sampling_for(const Progress *progress) {
    Sampling sampling = QUICK_PROBE;
    sampling.budget = MAX(sampling.budget / (1 + progress->most_launches / MANY_LAUNCHES), 1);
    // The blocks of a small fixed grid are long, and show few signs unless they finish.
    if (progress->is_one_pass) sampling.most *= PATIENCE;
    return sampling;
}

// The simulator skips large copies, but not those that the answer's own code makes.
static CaseOutcome probe_within_memory(Session *session, NumberedCase *probe, Progress *progress) {
    probe->has_free_copies = !progress->touches_host_buffers;
    CaseOutcome outcome = case_probe(session, *probe, sampling_for(progress));
    const Tally *tally = &session->now.tally;
    if (!session->connection.ending || outcome != CASE_CUT_SHORT ||
        tally->copied_host_bytes == tally->host_bytes)
        return outcome;
    progress->touches_host_buffers = true;
    probe->has_free_copies = false;
    return case_probe(session, *probe, sampling_for(progress));
}

// The blocks of a fixed grid may have time to finish at half the size.
static bool is_worth_halving(const CaseState *now, int times) {
    if (!now->tally.cut_short || now->numbered.kind != CASE_PROBE ||
        (now->numbered.compares_values && !now->numbered.by_element))
        return false;
    if (now->tally.total_name) return times < MOST_HALVINGS;
    return times == 0 && now->tally.end_untouched && now->tally.flops <= now->tally.bytes;
}

CaseOutcome run_probe(Session *session, NumberedCase probe, Progress *progress) {
    const CaseState *now = &session->now;
    CaseOutcome outcome = CASE_TOO_LARGE;
    // A float ceiling of n over the grid is one short only where the grid divides 2^24.
    if (progress->asks_about_device && case_volume(probe.shape) == FIRST_INEXACT_FLOAT)
        probe.multiprocessors = ROUND_GPU;
    // A thin case has run all the steps. Where each is a launch, more of them show nothing new.
    if (probe.shape.steps > MANY_LAUNCHES && progress->most_launches >= (uint64_t)probe.shape.steps)
        probe.shape.steps = exercise.technique_case.steps;
    probe.by_element =
        progress->compares_by_element && (probe.is_only_to_compare || !progress->copies_inputs);
    if (probe.by_element) probe.compares_values = probe.is_only_to_compare;
    if (probe.compares_values && progress->stores_are_final)
        outcome =
            case_probe(session, probe, probe.is_only_to_compare ? COMPARING_PROBE : QUICK_PROBE);
    probe.compares_values = probe.by_element;
    if (outcome > CASE_FAILED) outcome = CASE_TOO_LARGE; // to compare, so it is only probed
    while (outcome == CASE_TOO_LARGE && !has_shape(&progress->probed, probe.shape)) {
        outcome = probe_within_memory(session, &probe, progress);
        LIST_PUSH(progress->probed, probe.shape);
        shrink_shape(&probe.shape);
    }
    for (int times = 0; outcome == CASE_PASSED && is_worth_halving(now, times) &&
                        !has_shape(&progress->probed, probe.shape);
         times++) {
        outcome = case_probe(session, probe, sampling_for(progress));
        shrink_shape(&probe.shape);
    }
    if (outcome == CASE_PASSED) note_cost(session, progress);
    bool has_own_values = now->numbered.kind != CASE_PROBE; // which may steer the work
    if (outcome != CASE_PASSED || has_own_values || now->tally.cut_short) return outcome;
    return read_signs(session, progress);
}
