// Counts HOST_MADE_BYTES: how much of a result in host memory was worked out by the host.
#ifndef SIM_OBSERVERS_COSTS_HOST_MADE_H
#define SIM_OBSERVERS_COSTS_HOST_MADE_H

#include <stdbool.h>
#include <stddef.h>

void host_made_count(bool on); // and forgets what it has seen
// Before a call and after it, for each result that is due in host memory.
void host_made_expect(const void *result, size_t bytes);
void host_made_judge(const void *result, size_t bytes);

#endif
