// Whether a launch of one block collects the results of only some of the blocks before it.
#ifndef JUDGE_RANGE_PARTIALS_H
#define JUDGE_RANGE_PARTIALS_H

#include "judge/session.h"

typedef struct {
    const char *producer, *collector; // kernels
    bool always_collects;
} Handover;

typedef struct {
    LIST(Handover) pairs;
    bool may_stay_wide; // some small case had no launch of one block
} Handovers;

void handovers_learn(Handovers *handovers,
                     const Session *session); // from an exact case that passed
// If a probe shows it, adds a finding to the case and returns true.
bool drops_partials(const Handovers *handovers, Session *session);

#endif
