// Whether a probe's launches are too small for its case, though only a sample of their blocks ran.
#ifndef JUDGE_RANGE_SHORTFALL_H
#define JUDGE_RANGE_SHORTFALL_H

#include "judge/session.h"

// A set of the measures by which the case that has just run did enough.
unsigned measures_met(const Session *session);
// If it falls short by one of `measures`, adds a finding to the case and returns true. It
// blames `suspect`, or if that is NULL the launch that does most.
bool falls_short(Session *session, unsigned measures, const LaunchRecord *suspect);

#endif
