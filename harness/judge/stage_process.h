// Each stage of a check runs the check.c in a process of its own, so that stages can run side by
// side, and so that a crash in a check.c is caught and blamed on its author.
#ifndef JUDGE_STAGE_PROCESS_H
#define JUDGE_STAGE_PROCESS_H

#include "judge/session.h"
#include "judge/timing/speed.h"

// Of the timed function in one case, for the estimate.
typedef struct {
    EstimatedTime estimate;
    double operations, blocks, host_bytes, bytes, flops;
    double longest_block; // in warp instructions
    bool cut_short, in_doubt;
} CaseCosts;

// A stage fills in what it knows.
typedef struct {
    Findings failures; // the answer is incorrect if there are any
    Findings warnings;
    Profile *profile;
    CaseCosts costs;
    int cases_passed; // of the derived and hidden ones
    bool has_budgets;
    BudgetResults budgets;
    Findings missed_budgets;
    SpeedResult speed;
    bool recorded; // for a replay
    Text output;
} StageReport;

typedef void (*Stage)(Session *session, StageReport *report);

typedef struct {
    pid_t id;
    int report_file;
} StageProcess;

StageReport stage_run(Stage stage, const JudgeRequest *request); // starts it and waits

// A stage that may run beside others, before it is known whether its report will be wanted.
typedef struct {
    Stage stage;
    const JudgeRequest *request;
    StageProcess process; // all 0 unless it is running
} EarlyStage;

void stage_start_early(EarlyStage *early);    // if there is a core for it
StageReport stage_collect(EarlyStage *early); // runs it now, if it was not started
void stage_abandon(EarlyStage *early);

#endif
