// In a probe with `compares_values`, the reference or FOR_EACH_PROBED() does run, and what the
// sample stores is compared.
#ifndef JUDGE_API_PROBE_VALUES_H
#define JUDGE_API_PROBE_VALUES_H

#include "judge/session.h"

extern const char wrong_only_when_large[]; // the usual causes

// Round the reference. The first returns false if it must be left out.
bool probe_reference_begin(Session *session);
void probe_reference_end(Session *session);

// Whether all that the case's calls have stored so far is final, even if few blocks ran.
bool stores_are_final(const Session *session);
void probe_look_at_end(Session *session, const Buffer *buffer); // for the tally
// Fails the case if a block has left a wrong value in the buffer.
void probe_compare(Session *session, const Buffer *buffer, Comparison tolerance);

#endif
