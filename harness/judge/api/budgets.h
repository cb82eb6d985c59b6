// The technique gate: holds counters against budgets, and blames a line for each that is missed.
#ifndef JUDGE_API_BUDGETS_H
#define JUDGE_API_BUDGETS_H

#include "judge/session.h"

// A step for session_enter, after a case has passed. It sets `budgets` and `missed_budgets`.
void judge_budgets(Session *session);
// The same for the exercise's second case: only the budgets that have a limit there.
void judge_second_limits(Session *session);

#endif
