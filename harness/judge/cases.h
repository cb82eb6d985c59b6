// Starts a session's runner, and puts cases to it.
#ifndef JUDGE_CASES_H
#define JUDGE_CASES_H

#include "judge/session.h"

// For one launch of a derived case: below the runner's limit, and above the largest planned case.
enum { MOST_EXACT_INSTRUCTIONS = 29500000 };

// Returns false, with the reason among the findings, if the runner does not come up.
bool session_open(Session *session, RunnerCommand command, Mode mode);
bool session_restart(Session *session); // with a new process of the same runner
// `round` tells apart runs of one case that must have different inputs.
CaseOutcome case_run(Session *session, NumberedCase numbered, int round);

typedef struct {
    double bytes, flops;
} Work;

// What the check's work() states for a case, which is not run any further.
Work work_of_case(const JudgeRequest *request, NumberedCase numbered);

// Runs a sample of the case's blocks, with every check that is still sound. The calls' counters are
// scaled up to the whole case, and are too low only if the tally has `cut_short`.
CaseOutcome case_probe(Session *session, NumberedCase numbered, Sampling sampling);
#define OUTER_BLOCKS ((Sampling){1, 4000000})
#define QUICK_PROBE ((Sampling){50000, 500000})
#define COMPARING_PROBE ((Sampling){400000, 1000000})
#define COUNTING_PROBE ((Sampling){200000, 4000000})

#endif
