#include "sim/observers/observers.h"

#include "sim/engine/observer.h"

extern const Observer progress_observer, fault_observer, bounds_observer, race_observer,
    unset_observer, loop_observer, launch_advice_observer, alias_observer, skip_observer,
    cost_observer, writer_observer, uncertainty_observer, technique_observer,
    busiest_block_observer, host_made_observer, copy_observer, prefetch_observer, trace_observer,
    debugger_observer;

const Observer *const standard_observers[] = {
    &progress_observer,
    &fault_observer,
    &bounds_observer,
    &copy_observer,
    &race_observer,
    &unset_observer,
    &loop_observer,
    &launch_advice_observer,
    &alias_observer,
    &skip_observer,
    &cost_observer,
    &writer_observer,
    &uncertainty_observer,
    &technique_observer,
    &prefetch_observer,
    &busiest_block_observer,
    &host_made_observer,
    &trace_observer,
    &debugger_observer, // last, to see what the others find
    NULL};
_Static_assert(COUNT_OF(standard_observers) <= MAX_OBSERVERS, "a worker has room for them all");
