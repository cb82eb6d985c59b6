// What only a check's budgets need. It slows a launch, so it is off unless asked for.
#ifndef SIM_OBSERVERS_COSTS_TECHNIQUE_H
#define SIM_OBSERVERS_COSTS_TECHNIQUE_H

#include "sim/engine/kernel.h"

void technique_count(bool on);
bool technique_is_counted(void);
// To the launch's counts, and to the line's.
void technique_add(LaunchResult *result, SourceLine at, Counter counter, uint64_t amount);

#endif
