// Which cases run where.
#ifndef JUDGE_STAGES_H
#define JUDGE_STAGES_H

#include "judge/stage_process.h"

// stages.c, on the simulator
void stage_cases(Session *session, StageReport *report);
void stage_technique(Session *session, StageReport *report);
void stage_one_case(Session *session, StageReport *report);
void stage_baseline(Session *session, StageReport *report); // the skeleton's costs
void report_profile(const Session *session, StageReport *report);
CaseCosts costs_of_case(const Session *session);
void report_failure(const Session *session, StageReport *report);

// range/range_stage.c.
void stage_range(Session *session, StageReport *report);

// gpu_stage.c
void stage_gpu(Session *session, StageReport *report);

// timing/estimate.c. The stage is the probe. The summary is NULL if there is nothing to say.
bool can_be_sampled(const CaseCosts *small); // the timed case, going by a small one
bool estimate_needs_probe(const StageReport *technique);
void stage_estimate(Session *session, StageReport *report);
bool estimate_needs_skeleton(const JudgeRequest *request);
void stage_skeleton_estimate(Session *session, StageReport *report);
SpeedResult estimate_from(const JudgeRequest *request, const StageReport *technique,
                          const StageReport *probe, const CaseCosts *skeleton);

// judging.c
Verdict judge_answer(const JudgeRequest *request);

#endif
