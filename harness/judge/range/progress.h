// What the derived cases so far have shown of the answer.
#ifndef JUDGE_RANGE_PROGRESS_H
#define JUDGE_RANGE_PROGRESS_H

#include "judge/range/derive.h"
#include "judge/range/kernel_shares.h"
#include "judge/range/partials.h"
#include "judge/stage_process.h"

typedef struct {
    unsigned measures; // for falls_short
    KernelShares shares;
    Handovers handovers;
    bool has_value_ranges, stores_are_final, asks_about_device, has_host_buffers;
    bool compares_by_element;   // every probe can, with FOR_EACH_PROBED()
    bool copies_inputs;         // on the device, which a probe that compares values cannot skip
    bool is_one_pass;           // over a flat array, with little arithmetic, or towards a total
    bool touches_host_buffers;  // with its own code, so a probe must keep them small
    double volume, seconds;     // of the largest case that ran to its end, had it been exact
    double volume_that_adds_up; // of a probe whose blocks added their share to a total; or 0
    bool has_sought_a_total;    // in smaller probes
    uint64_t most_launches;     // in one case
    Shapes probed;
    double blocks_per_volume; // in the technique case
    double seconds_per_flop;  // likewise; 0 if the check states no arithmetic
    double seconds_on_doubts; // that exact cases took, to settle what probes made likely
} Progress;

// probes.c
double blocks_per_volume(const Session *session);
// What the simulator would take for all of the case that has just run. The rates behind it are
// fixed, so that what follows from it is the same on every machine.
double seconds_in_full(const Session *session);
double seconds_for_buffers(double bytes); // the part of that which goes to their bytes
void note_cost(const Session *session, Progress *progress); // of the case that has just passed
Sampling sampling_for(const Progress *progress);
CaseOutcome run_probe(Session *session, NumberedCase probe, Progress *progress);

// signs.c: of the probe that has just run to its end. It may run further cases.
CaseOutcome read_signs(Session *session, Progress *progress);

// explanation.c: reports the case that has just failed, and why it did where earlier ones passed.
void explain_failure(Session *session, StageReport *report);

#endif
