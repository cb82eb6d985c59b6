// Catches a grid that is rounded down, even where its output was cleared or is updated in place.
#ifndef SIM_RUNTIME_WATCH_SHORT_GRIDS_H
#define SIM_RUNTIME_WATCH_SHORT_GRIDS_H

#include "sim/engine/kernel.h"

// For just after the launch has run.
void check_grid_size(const Launch *launch);

#endif
