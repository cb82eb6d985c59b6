// Catches host code that uses results which nothing wrote, after a download or in managed memory.
//
// `make run` has gcc put a call before each load and store of the host's (host_hooks.c). But
// memset, fread and other libraries write unseen, so a record of the gaps is not enough. Gaps are
// also filled with a pattern, and one counts only while it still holds that:
//
//   on the device     1 2 3 . .     the kernel wrote three of five
//   after the copy    1 2 3 P P
//   x = h[1]          1 2 3 P P     no pattern, which the hook sees at once
//   x = h[3]          1 2 3 0 P     reported, and given the 0 that the device had
#ifndef SIM_RUNTIME_WATCH_HOST_READS_H
#define SIM_RUNTIME_WATCH_HOST_READS_H

#include "sim/memory/allocation.h"

extern bool host_has_hooks, host_has_gaps;

#define GAP_PATTERN 0xD9A7C3E1U

static inline uint8_t gap_pattern_at(uint64_t address) {
    return (uint8_t)(GAP_PATTERN >> 8 * (address % 4));
}

bool host_reads_are_seen(void);
void host_hooks_wake(void); // for when gaps appear

// A copy is about to bring `span` bytes of `from` to the host. Returns the bits in which to note
// which of the host's bytes are written, or NULL if it is of no interest.
uint8_t *download_begin(const Allocation *from, size_t offset, size_t span, uint64_t to,
                        size_t host_span, bool keeps_places);
void download_end(void);

void watch_managed(Allocation *allocation);
// In between, watched managed memory is as device memory: it has `written`, and its gaps hold 0.
void managed_lend(void);
void managed_take_back(void);
// With a second thread, the host may write a gap just as we do.
void managed_stop_watching(void);

typedef enum {
    HOST_LOADS,     // one value, which matters if all of it is a gap
    HOST_PASSES_ON, // many, as to fwrite or memcmp
    HOST_REPLACES   // or hands them to the runtime, which wants them as they were
} HostAccess;
void host_accesses(HostAccess how, uint64_t address, size_t size);

#endif
