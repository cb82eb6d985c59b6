// For each byte of a block's shared memory, the one thread that has touched it, and how.
//
// That is enough to rule out a race where each thread keeps to bytes of its own, in whatever order:
// private counters, say, or a stack for each thread.
#ifndef SIM_OBSERVERS_RACES_OWNERS_H
#define SIM_OBSERVERS_RACES_OWNERS_H

#include "sim/observers/races/shadow.h"

typedef uint16_t Owner; // 0 for a byte that nothing has touched

// `access.thread` is the warp's first, counted within its block. Returns false if a byte now has
// several threads, unless they all only read it or all only update it atomically.
bool owners_claim(Owner *owners, Access access, size_t offset, const Run *runs, uint32_t count);

#endif
