// Whether one kernel of several has stopped keeping up with the size, where the sum of all hides
// it.
#ifndef JUDGE_RANGE_KERNEL_SHARES_H
#define JUDGE_RANGE_KERNEL_SHARES_H

#include "judge/session.h"

typedef enum { SHARE_OF_RESULTS, SHARE_STORED, SHARE_LOADED, SHARE_KINDS } ShareKind;

typedef struct {
    const char *kernel;
    double least[SHARE_KINDS], most[SHARE_KINDS];
    double in_largest; // its share of the results, in the largest case
} KernelShare;

typedef struct {
    LIST(KernelShare) kernels;
    int cases;
    double largest_bytes;
} KernelShares;

typedef struct {
    const LaunchRecord *launch; // NULL if all keep up
    double done, needed;        // in bytes
    bool loads;                 // or else stores
    bool is_sure;               // without an exact case to show it
} Laggard;

void shares_learn(KernelShares *shares, const Session *session); // from an exact case that passed
Laggard find_laggard(const KernelShares *shares, const Session *session); // in a probe
Finding laggard_finding(Laggard laggard);

#endif
