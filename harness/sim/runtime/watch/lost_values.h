// Values that host code means to give a kernel or to get from one, and that do not arrive as meant.
#ifndef SIM_RUNTIME_WATCH_LOST_VALUES_H
#define SIM_RUNTIME_WATCH_LOST_VALUES_H

#include "sim/runtime/call.h"

void note_memset(const Allocation *allocation, uint32_t byte);
// For after a launch, which has told us the types of the buffers that it was given.
void report_lost_values(void);

void note_download(Allocation *allocation, size_t offset, size_t size);
// For when the program ends.
void report_short_downloads(void);

#endif
