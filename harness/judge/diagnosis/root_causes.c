// One mistake sets off many alarms: a missing bounds test is a stray read, then a read of unwritten
// memory, then a failed copy. A learner should see the first and not the rest.
#include "judge/diagnosis/root_causes.h"

enum { MAX_ACCEPTED = 200, MAX_SHOWN = 5 };

Finding author_finding(const char *message) {
    return finding_make(FINDING_AUTHOR_ERROR,
                        "This is a mistake in the exercise's check.c, not in the answer. Please "
                        "tell its author.",
                        "%s", message);
}

bool finding_fails(const Finding *finding) {
    return finding->severity == SEVERITY_ERROR || finding->kind == FINDING_LEAK;
}

static bool is_repeat(const Findings *findings, const Finding *finding) {
    LIST_EACH(other, *findings) {
        if (other->kind == finding->kind && finding_fails(other) == finding_fails(finding) &&
            finding_line(other, 0).line == finding_line(finding, 0).line &&
            finding_line(other, 1).line == finding_line(finding, 1).line) {
            return true;
        }
    }
    return false;
}

void findings_accept(Findings *findings, const Findings *reported) {
    LIST_EACH(item, *reported) {
        Finding finding = finding_distrusted(item);
        size_t room = finding_fails(&finding) ? 2 * MAX_ACCEPTED : MAX_ACCEPTED;
        if (findings->count < room && !is_repeat(findings, &finding))
            LIST_PUSH(*findings, finding);
        else
            finding_free(&finding);
    }
}

static bool follows_from(const Finding *finding, const Finding *other) {
    FindingKind cause = other->kind;
    if (!finding_fails(other) || cause == finding->kind || cause == FINDING_LEAK) return false;
    bool causes_races =
        cause == FINDING_BARRIER || cause == FINDING_OUT_OF_BOUNDS || cause == FINDING_SHARED_ALIAS;
    switch (finding->kind) {
    case FINDING_LEAK: return true;
    case FINDING_API_ERROR:
    case FINDING_CRASH: return other < finding; // which came first
    case FINDING_RACE: return causes_races;
    case FINDING_UNINITIALIZED:
        return causes_races || cause == FINDING_RACE || cause == FINDING_UNSYNCHRONIZED ||
               cause == FINDING_BAD_LAUNCH || cause == FINDING_USE_AFTER_FREE;
    default: return false;
    }
}

static bool is_consequence(const Finding *finding, const Findings *findings) {
    LIST_EACH(other, *findings)
        if (follows_from(finding, other)) return true;
    return false;
}

// A warning fails nothing by itself, but when the result is wrong it is the best clue there is.
static bool explains_wrong_result(const Finding *finding, const Findings *findings) {
    bool about_reports =
        finding->kind == FINDING_LOST_OUTPUT || finding->kind == FINDING_TOO_MANY_FINDINGS;
    if (finding->severity != SEVERITY_WARNING || about_reports) return false;
    // A shuffle from a lane that has left gives garbage, which may be the index of a later access.
    LIST_EACH(later, *findings) {
        if (later > finding && later->kind == FINDING_OUT_OF_BOUNDS &&
            finding->kind == FINDING_INACTIVE_LANE)
            return true;
    }
    FindingKind last = LIST_LAST(*findings).kind;
    return last == FINDING_WRONG_OUTPUT || last == FINDING_REQUIREMENT;
}

Findings root_causes(const Findings *findings) {
    Findings causes = {0};
    LIST_EACH(finding, *findings) {
        if (!causes.count && explains_wrong_result(finding, findings))
            LIST_PUSH(causes, finding_copy(finding));
    }
    LIST_EACH(finding, *findings) {
        if (finding_fails(finding) && causes.count < MAX_SHOWN &&
            !is_consequence(finding, findings))
            LIST_PUSH(causes, finding_copy(finding));
    }
    return causes;
}

void blame_earlier_calls(Finding *finding) {
    text_free(&finding->cause);
    text_add(&finding->cause,
             "This case passes in a new process, and fails after other calls. Something is left "
             "over from them: a __device__ or static variable keeps its value. Is a size or an "
             "input remembered? Or does this call read what only an earlier one has set?");
    if (finding->kind == FINDING_WRONG_OUTPUT) finding->pattern = "left-over";
}
