// What a probe shows of a mistake. Some signs are only likely to mean one. Then the smallest case
// that has the sign is run in full, which a right answer passes.
#include "base/intern.h"
#include "judge/api/buffers.h"
#include "judge/api/probe_values.h"
#include "judge/cases.h"
#include "judge/range/progress.h"
#include "judge/range/shortfall.h"

// For the exact cases that settle doubts: the time for all of them, and the buffers of one.
static const double most_seconds_on_doubts = 3, most_bytes_in_doubt = 300e6;
enum { SMALLEST_DOUBTED_BYTES = 4 << 20 }; // the large case covers what is below
enum { MOST_HALVINGS_FOR_A_TOTAL = 10, FEWEST_FROM_ALL_OVER = 14 };
static const Sampling wide_sample = {3000000, 6000000};

static const char gives_up[] = "Smaller cases are right. Does the function give up at this size, "
                               "or does an offset or a number in a test overflow?";

static bool passes_sampled(Session *session, NumberedCase numbered, Sampling sampling) {
    numbered.compares_values = false;
    return case_probe(session, numbered, sampling) == CASE_PASSED &&
           session->now.numbered.kind == CASE_PROBE && !session->now.tally.cut_short;
}

static bool passes_as_probe(Session *session, const Progress *progress, NumberedCase numbered) {
    return passes_sampled(session, numbered, sampling_for(progress));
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
    exact.track_writers = session->now.tally.buffer_bytes <= most_bytes_in_doubt / 4;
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
    if (!passes_as_probe(session, progress, numbered)) return CASE_PASSED;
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
        if (!shrink_shape(&half.shape) || !passes_sampled(session, half, OUTER_BLOCKS) ||
            !now->tally.sampled)
            return CASE_PASSED;
        has_wrapped = !now->tally.end_untouched;
    }
    if (!has_wrapped || !passes_as_probe(session, progress, suspect)) return CASE_PASSED;
    CaseOutcome outcome =
        run_in_full(session, progress,
                    "At this size no thread's index reaches the end. Does a product in the index "
                    "overflow, or is a part of it kept in a short or a float?");
    return outcome == CASE_FAILED ? CASE_FAILED : CASE_PASSED;
}

static bool has_stored_nothing(const Session *session) {
    LIST_EACH(call, session->now.calls) {
        const uint64_t *of = call->result.profile.totals.of;
        if (of[GLOBAL_STORE_BYTES] || of[GLOBAL_ATOMICS]) return false;
    }
    return !session->now.tally.sampled;
}

// There may be nothing to do, as when each segment of a permutation has one element.
static CaseOutcome follow_idleness(Session *session, Progress *progress) {
    NumberedCase suspect, half = session->now.numbered;
    do {
        suspect = half;
        if (session->now.tally.buffer_bytes <= SMALLEST_DOUBTED_BYTES ||
            !shrink_shape(&half.shape) || !passes_as_probe(session, progress, half))
            return CASE_PASSED;
    } while (has_stored_nothing(session));
    if (!passes_as_probe(session, progress, suspect)) return CASE_PASSED;
    return run_in_full(session, progress, gives_up) == CASE_FAILED ? CASE_FAILED : CASE_PASSED;
}

// With no block skipped, nothing else was to write it.
static bool leaves_end_unwritten(Session *session) {
    const Tally *tally = &session->now.tally;
    if (tally->sampled || !tally->untouched_element) return false;
    Finding finding = finding_make(FINDING_WRONG_OUTPUT, gives_up, "%s was never written",
                                   tally->untouched_element);
    finding.pattern = "tail-unwritten";
    LIST_PUSH(session->now.findings, finding);
    return true;
}

static double share_reached(const Session *session, const Buffer *buffer) {
    Profile profile = case_profile(session, ANY_FUNCTION);
    double reach = (double)profile_buffer(&profile, buffer->name)->of[MOST_REACH];
    profile_free(&profile);
    return reach / (double)buffer->bytes;
}

static const Buffer *barely_entered(const Session *session) {
    const Tally *tally = &session->now.tally;
    double loaded = 0;
    LIST_EACH(call, session->now.calls)
        loaded += (double)call->result.profile.totals.of[GLOBAL_LOAD_BYTES];
    LIST_EACH(buffer, session->now.buffers) {
        bool is_read = buffer->role == ROLE_INPUT || buffer->role == ROLE_IN_OUT;
        if (!is_read || buffer->bytes < 4 * SMALLEST_DOUBTED_BYTES) continue;
        // Either the task or the sampled blocks may leave most of it alone.
        if (MIN(tally->bytes, loaded / 0.8) < tally->device_input_bytes) continue;
        double share = share_reached(session, buffer);
        if (share > 0 && share < 0.55) return buffer;
    }
    return NULL;
}

static bool is_reached_when_smaller(Session *session, const Progress *progress, const char *name) {
    NumberedCase smaller = session->now.numbered;
    while (shrink_shape(&smaller.shape) && passes_as_probe(session, progress, smaller)) {
        const Buffer *buffer = buffer_named(session, name);
        if (!buffer || buffer->bytes < SMALLEST_DOUBTED_BYTES || !session->now.tally.sampled) break;
        if (share_reached(session, buffer) > 0.9) return true;
    }
    return false;
}

static const LaunchRecord *first_sampled(const CaseState *now) {
    LIST_EACH(call, now->calls) {
        LIST_EACH(launch, call->result.profile.launches)
            if (launch->sampled) return launch;
    }
    return NULL;
}

// As many blocks as the size needs, whose index wraps round, load the start of an input many times.
static CaseOutcome follow_short_reach(Session *session, const Progress *progress,
                                      NumberedCase suspect) {
    const CaseState *now = &session->now;
    suspect.compares_values = false;
    if (case_probe(session, suspect, wide_sample) != CASE_PASSED || now->tally.cut_short)
        return CASE_PASSED;
    const Buffer *buffer = barely_entered(session);
    const LaunchRecord *launch = first_sampled(now);
    if (!buffer || !launch || launch->counts.of[BLOCKS_SAMPLED] < FEWEST_FROM_ALL_OVER)
        return CASE_PASSED;
    double elements = (double)(buffer->rows * buffer->stride);
    Finding finding = finding_make(
        FINDING_WRONG_OUTPUT,
        "At smaller sizes they reach its end. Does a product in the index overflow, or is a part "
        "of it kept in a short? blockIdx.x is unsigned, so a product with it wraps round at "
        "4,294,967,296.",
        "blocks from all over the grid were run, and none goes beyond the first %s of the %s "
        "elements of %s",
        grouped((int64_t)(share_reached(session, buffer) * elements + 0.5)).chars,
        grouped((int64_t)elements).chars, buffer->name);
    finding.pattern = "index-wraps";
    finding_point_at(&finding, launch->at, NULL);
    if (!is_reached_when_smaller(session, progress, interned(buffer->name)) ||
        !passes_as_probe(session, progress, suspect)) {
        finding_free(&finding);
        return CASE_PASSED;
    }
    LIST_PUSH(session->now.findings, finding);
    return CASE_FAILED;
}

// Of a total that one sampled launch adds to.
typedef struct {
    const LaunchRecord *launch; // NULL if the case has no such total
    double due, share;
} Contribution;

// Blocks that take tickets, or that get no chunk, do not stand for the others.
static bool shares_work_evenly(const LaunchRecord *launch, double input_bytes) {
    double loaded = (double)launch->counts.of[GLOBAL_LOAD_BYTES];
    return input_bytes == 0 || (loaded > 0.8 * input_bytes && most_loaded(launch) < 1.6 * loaded);
}

static Contribution contribution(const CaseState *now) {
    if (!now->tally.total_name || now->calls.count != 1) return (Contribution){0};
    const Launches *launches = &now->calls.items[0].result.profile.launches;
    const LaunchRecord *launch = first_sampled(now);
    if (!launch) return (Contribution){0};
    uint64_t atomics = launch->counts.of[GLOBAL_ATOMICS];
    bool adds_alone =
        launch == &LIST_LAST(*launches) ||
        (atomics && atomics == now->calls.items[0].result.profile.totals.of[GLOBAL_ATOMICS]);
    if (!adds_alone) return (Contribution){0};
    if (!shares_work_evenly(launch, now->tally.device_input_bytes)) return (Contribution){0};
    const uint64_t *of = launch->counts.of;
    double due = now->tally.total_expected * (double)of[BLOCKS_SAMPLED] / (double)of[BLOCKS];
    return (Contribution){launch, due, now->tally.total_found / due};
}

// Some blocks of the sample may have less to do than the rest, so the margins are wide.
static bool adds_up(Contribution part) {
    return part.launch && part.share > 0.7 && part.share < 1.3;
}

static bool is_far_off(Contribution part) {
    return part.launch && !(part.share > 0.55 && part.share < 1.8);
}

// Not every answer's blocks add to the total as they go. This one's do if a smaller probe adds up.
static bool adds_up_when_smaller(Session *session, const Progress *progress) {
    NumberedCase smaller = session->now.numbered;
    for (int i = 0; i < MOST_HALVINGS_FOR_A_TOTAL && shrink_shape(&smaller.shape); i++) {
        if (!passes_as_probe(session, progress, smaller)) continue;
        if (adds_up(contribution(&session->now))) return true;
        if (!session->now.tally.sampled) break;
    }
    return false;
}

static bool loses_counts(Session *session, Progress *progress) {
    const CaseState *now = &session->now;
    NumberedCase suspect = now->numbered;
    Contribution part = contribution(now);
    if (adds_up(part) && !progress->volume_that_adds_up)
        progress->volume_that_adds_up = case_volume(suspect.shape);
    if (!is_far_off(part)) return false;
    if (!progress->volume_that_adds_up && !progress->has_sought_a_total) {
        progress->has_sought_a_total = true;
        if (adds_up_when_smaller(session, progress))
            progress->volume_that_adds_up = case_volume(now->numbered.shape);
        if (!passes_as_probe(session, progress, suspect)) return false;
        part = contribution(now);
    }
    if (!is_far_off(part) || !progress->volume_that_adds_up ||
        case_volume(suspect.shape) <= progress->volume_that_adds_up)
        return false;
    const uint64_t *of = part.launch->counts.of;
    Finding finding = finding_make(
        FINDING_WRONG_OUTPUT,
        "At smaller sizes the blocks add their share. With a capped grid, each has more to do as "
        "the size grows. Does each round of the loop add its own part, and only that? Is a count "
        "kept in too few bits, or does the loop stop too soon?",
        "%s of the %s blocks were run, and should have brought %s to about %s, but it is %s",
        grouped((int64_t)of[BLOCKS_SAMPLED]).chars, grouped((int64_t)of[BLOCKS]).chars,
        now->tally.total_name, grouped((int64_t)part.due).chars,
        grouped((int64_t)now->tally.total_found).chars);
    finding.pattern = "counts-lost";
    finding_point_at(&finding, part.launch->at, NULL);
    LIST_PUSH(session->now.findings, finding);
    return true;
}

static CaseOutcome follow_doubt(Session *session, Progress *progress) {
    Laggard laggard = find_laggard(&progress->shares, session);
    if (laggard.launch) return follow_laggard(session, progress, laggard);
    if (has_stored_nothing(session)) return follow_idleness(session, progress);
    return session->now.tally.end_untouched ? follow_untouched_end(session, progress) : CASE_PASSED;
}

CaseOutcome read_signs(Session *session, Progress *progress) {
    const CaseState *now = &session->now;
    if (falls_short(session, progress->measures, find_laggard(&progress->shares, session).launch) ||
        drops_partials(&progress->handovers, session) || leaves_end_unwritten(session) ||
        loses_counts(session, progress))
        return CASE_FAILED;
    if (now->numbered.is_only_to_compare || now->outcome != CASE_PASSED) return CASE_PASSED;
    NumberedCase probe = now->numbered;
    bool has_short_reach = barely_entered(session) != NULL;
    if (follow_doubt(session, progress) == CASE_FAILED) return CASE_FAILED;
    return has_short_reach ? follow_short_reach(session, progress, probe) : CASE_PASSED;
}
