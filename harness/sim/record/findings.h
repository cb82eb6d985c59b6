// The list of what went wrong. Repeats of a finding are one finding with a count.
#ifndef SIM_RECORD_FINDINGS_H
#define SIM_RECORD_FINDINGS_H

#include "model/finding.h"

enum { MAX_FINDINGS = 100 };

// Counts one occurrence. Two are the same finding if they have the same kind and the same lines,
// in either order; `other` is zeroed where one line says it all. Returns the finding the first
// time, for the caller to fill in, and NULL for a repeat or once the list is full.
Finding *finding_raise(FindingKind kind, Severity severity, SourceLine at, SourceLine other);

// One mistake often shows on several lines. Two findings of a kind are taken for one mistake if
// they are in the same kernel (NULL for any), and either their memory or their cause is the same.
typedef struct {
    const void *kernel, *memory, *cause; // only compared; a NULL memory or cause is like no other
} Likeness;

// Like finding_raise, but one that is like an earlier finding only adds its lines to that.
Finding *finding_raise_like(Likeness likeness, FindingKind kind, Severity severity, SourceLine at,
                            SourceLine other);

// The same for one that is already filled in, which it takes over.
void finding_submit(Finding finding);

// The same for advice about one line, but a repeat that wastes more is returned too, blank again.
Finding *finding_raise_worst(FindingKind kind, SourceLine at, int waste, uint64_t times);

// For one that has turned out to be needless.
void finding_withdraw(FindingKind kind, Severity severity, SourceLine at);

// Labels the two lines that it was raised with.
void finding_label(Finding *finding, const char *at, const char *other);

// A kernel of Thrust's has no line of the learner's, so the line that launched it stands in.
void findings_stand_in(SourceLine at);
SourceLine shown_line(SourceLine at);

// While a run acts on values that a sample left wrong, its errors and warnings prove nothing, and
// are dropped.
void findings_doubt(bool doubted);
bool findings_are_doubted(void);

// Whether there is an error of this kind yet, of which a later oddity may be a mere consequence.
bool findings_have_error(FindingKind kind);

// The findings so far, for a caller that knows more about them. NULL past the last.
Finding *finding_at(size_t index);
size_t finding_count(void);

// From now on, this thread calls `hook` before it raises a finding. The hook need not return.
void findings_announce_to(void (*hook)(void *), void *context);

// Empties the list, in the order found.
Findings findings_take(void);

#endif
