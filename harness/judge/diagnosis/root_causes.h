// Which findings fail an answer, and which of those to show.
#ifndef JUDGE_DIAGNOSIS_ROOT_CAUSES_H
#define JUDGE_DIAGNOSIS_ROOT_CAUSES_H

#include "model/finding.h"

Finding author_finding(const char *message);

// Whether it fails the `correct` gate: any error, and a leak.
bool finding_fails(const Finding *finding);

// Adds to `findings` copies of those that a runner reported, without repeats.
void findings_accept(Findings *findings, const Findings *reported);

// Copies of the failing findings, without those that probably follow from another, and after any
// warning that probably led to them.
Findings root_causes(const Findings *findings);
void blame_earlier_calls(Finding *finding); // for a case that passes when it runs alone

#endif
