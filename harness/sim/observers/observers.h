// What the runtime sees of the observers.
#ifndef SIM_OBSERVERS_OBSERVERS_H
#define SIM_OBSERVERS_OBSERVERS_H

#include "sim/engine/kernel.h"

// For a Launch: all of them, in the order in which they report.
extern const struct Observer *const standard_observers[];

// A run of bytes that the last launch touched.
typedef struct {
    Allocation *allocation;
    size_t offset, size;
    enum { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC } how;
    SourceLine at;
} Touch;

// Visits them, by allocation and then by address. Bytes both read and written come as written.
// A texture's memory counts as read whole.
void launch_footprint(void (*visit)(Touch touch, void *context), void *context);

#endif
