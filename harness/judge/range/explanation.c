// A derived case has its blocks in another order, and follows larger cases in the same process.
// If it fails, running it again without each of those tells which was the cause.
#include <string.h>

#include "judge/api/probe_values.h"
#include "judge/cases.h"
#include "judge/diagnosis/root_causes.h"
#include "judge/range/progress.h"
#include "judge/stages.h"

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

// The simulator's usual causes, such as a missing sizeof, would have shown in a small case.
static void blame_size(Finding *finding) {
    if (finding->kind == FINDING_WRONG_OUTPUT && !finding->cause.length)
        text_add(&finding->cause, "%s", wrong_only_when_large);
    if (finding->kind == FINDING_BAD_LAUNCH &&
        strstr(text_string(&finding->message), "has no blocks")) {
        text_free(&finding->cause);
        text_add(&finding->cause,
                 "The small cases had blocks. Work out their number for this case: does it "
                 "overflow, or does a division round down to 0? In a short, 65,536 becomes 0.");
    }
    bool names_allocation = false;
    LIST_EACH(location, finding->locations)
        names_allocation |= same_string(location->label, "allocated here");
    if (finding->kind != FINDING_OUT_OF_BOUNDS &&
        !(finding->kind == FINDING_API_ERROR && names_allocation))
        return;
    text_free(&finding->cause);
    text_add(&finding->cause,
             "The small cases stay in bounds. Has the array a fixed size, which this case "
             "outgrows? If not, work out the index and the size for this case: does one of them "
             "overflow? An int ends at 2,147,483,647, and a short at 32,767.");
}

// Where a loop on the host hands out the work, no one grid needs to cover it all.
static void blame_host_loop(const CaseState *now, Finding *finding) {
    bool falls_short = same_string(finding->pattern, "grid-too-small") ||
                       same_string(finding->pattern, "index-wraps");
    if (!falls_short || now->numbered.shape.steps > 1 || now->calls.count != 1) return;
    const LaunchRecord *first = NULL;
    int64_t alike = 0;
    LIST_EACH(launch, now->calls.items->result.profile.launches) {
        if (!same_source_line(launch->at, finding_line(finding, 0))) continue;
        if (!first) first = launch;
        alike += memcmp(launch->grid, first->grid, sizeof first->grid) == 0;
    }
    if (alike < 2) return;
    text_free(&finding->cause);
    text_add(&finding->cause,
             "This line launches that grid %s times. If each is for a part of the data, do the "
             "parts add up to all of it, and do the pointers move on? If not, is the grid capped, "
             "or does an index overflow?",
             grouped(alike).chars);
}

static CaseOutcome run_alone(Session *session, NumberedCase numbered) {
    return session_restart(session) ? case_run(session, numbered, 0) : CASE_CUT_SHORT;
}

static void report_derived_failure(const Session *session, StageReport *report) {
    report_failure(session, report);
    if (session->now.numbered.kind < CASE_THIN) return;
    blame_size(&report->failures.items[0]);
    blame_host_loop(&session->now, &report->failures.items[0]);
}

void explain_failure(Session *session, StageReport *report) {
    NumberedCase again = session->now.numbered;
    report_derived_failure(session, report);
    if (session->request->only_case) report->output = session->connection.output;
    session->connection.output = (Text){0};
    Finding *first = &report->failures.items[0];
    if (excuses_answer(first->kind) || first->kind == FINDING_RACE) return;
    if (again.order == ORDER_USUAL || !again.number) return;
    NumberedCase in_order = again;
    in_order.order = ORDER_USUAL;
    in_order.track_writers = true;
    CaseOutcome outcome = run_alone(session, in_order);
    if (outcome == CASE_FAILED) report_derived_failure(session, report);
    if (outcome != CASE_PASSED) return;
    if (again.kind > CASE_REORDERED && again.kind <= CASE_THIN &&
        run_alone(session, again) == CASE_PASSED) {
        blame_earlier_calls(&LIST_LAST(report->failures));
        return;
    }
    Findings effects = report->failures;
    report->failures = (Findings){0};
    LIST_PUSH(report->failures, order_finding(first));
    Finding *effect = &LIST_LAST(effects);
    if (same_string(text_string(&effect->cause), wrong_only_when_large)) text_free(&effect->cause);
    LIST_PUSH(report->failures, *effect);
}
