// Catches host code that touches pinned or managed memory which unfinished work is using.
#ifndef SIM_RUNTIME_WATCH_PAGE_WATCH_H
#define SIM_RUNTIME_WATCH_PAGE_WATCH_H

#include "os/signals.h"
#include "sim/runtime/work.h"

void pages_watch(const Work *work);
void pages_unwatch(const Work *work);
// Lets the simulator itself at these bytes, until pages_close. Returns whether any were watched.
bool pages_open(uint64_t address, size_t size);
// The one question that needs no lock.
bool pages_are_watched(void);
// Reports it if the host may not read these bytes now, or with `is_store` write them.
void pages_judge_range(uint64_t address, size_t size, bool is_store);
// The same for a result that a function has just handed back to its caller.
void pages_judge_result(uint64_t address, size_t size);
// The host's last wait for an event, if that was never recorded; else no line.
void pages_note_idle_wait(SourceLine at);
// To be called whenever control goes back to the program.
void pages_close(void);

// For signal handlers. Each returns whether the signal was a watch's doing and has been dealt with.
bool pages_take_fault(Signal caught);
bool pages_take_trap(Signal caught);

#endif
