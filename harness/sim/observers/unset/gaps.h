// Explains the bytes of an allocation that nothing wrote, by the last thing that wrote the others.
#ifndef SIM_OBSERVERS_UNSET_GAPS_H
#define SIM_OBSERVERS_UNSET_GAPS_H

#include "model/finding.h"
#include "sim/memory/allocation.h"

#define ROUND_THE_GRID_UP                                                                          \
    "The grid is probably too small: n / 256 rounds down. Round up, with (n + 255) / 256, and "    \
    "guard the access with if (i < n)."

struct Worker;
void note_filling_launch(const struct Worker *worker);

// Adds a cause, and the line that left the gap. Returns false if nothing has filled any of it.
bool explain_gap(Finding *finding, const Allocation *allocation);

// What to say if the host uses some unwritten bytes among these. The caller frees it. Its message
// is to be continued: "... , and the host uses element 7".
Finding finding_for_gap(const Allocation *allocation, size_t offset, size_t size);

// A kernel has copied an unset value to this place, which matters only if somebody uses it there.
// Takes the finding over.
void hold_for_later_use(const Allocation *allocation, size_t offset, Finding finding);
// Reports that finding if the place is among these bytes, or with a size of 1 wherever it is.
bool report_held_copy(const Allocation *allocation, size_t offset, size_t size);

#endif
