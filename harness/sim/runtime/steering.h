// What the harness has asked for, through control.h and the environment.
#ifndef SIM_RUNTIME_STEERING_H
#define SIM_RUNTIME_STEERING_H

#include <stdbool.h>

#include "include/injection.h"
#include "sim/engine/kernel.h"

typedef struct {
    const Device *device;
    bool harness_mode;
    bool in_check;                        // the program is the answer to an exercise
    bool is_profiling, only_time_matters; // see warpwise_sim_set_profiling
    bool samples_itself;                  // as `make profile` asks
    bool show_progress;
    uint32_t jobs; // threads that one launch may use
    uint64_t instruction_limit;
    BlockSchedule schedule;
    bool lists_few_launches;
    size_t uncopied_bytes; // see warpwise_sim_skip_copies
} Steering;

extern Steering steering;
void steering_start(void);

void injection_begin(Injection what, int64_t n);
bool injections_end(void); // returns whether any came to pass
// Counts one occasion for that failure, and says whether it is to happen now.
bool injected(Injection what);
// Whether FREE_MEMORY or FAIL_ALLOCATION keeps this allocation from succeeding.
bool allocation_is_denied(size_t device_bytes);
// Where launches are sampled, a buffer costs only what is touched. So the device grows to hold
// those of the harness that have 4 GiB or more.
void make_room_for_harness(size_t bytes);
size_t free_device_bytes(void);
size_t pitch_multiple(void);
int multiprocessor_count(void);

#endif
