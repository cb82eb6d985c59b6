// Whether a probe's launches are too small for its case, though only a sample of their blocks ran.
#ifndef JUDGE_RANGE_SHORTFALL_H
#define JUDGE_RANGE_SHORTFALL_H

#include "judge/session.h"

// In bytes of global memory, had all of its blocks run.
double most_loaded(const LaunchRecord *launch);
double most_stored(const LaunchRecord *launch);

// A set of the measures by which the case that has just run did enough.
unsigned measures_met(const Session *session);
// If it falls short by one of `measures`, adds a finding to the case and returns true. It
// blames `suspect`, or if that is NULL the launch that does most.
bool falls_short(Session *session, unsigned measures, const LaunchRecord *suspect);

// Its message names the launch's size. The caller adds what falls short.
Finding grid_too_small(const LaunchRecord *launch, double done, double need);

#endif
