#include "sim/runtime/steering.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "os/process.h"
#include "sim/memory/allocation.h"

// Some minutes of simulation: a long program finishes, and an endless loop still ends.
#define DEFAULT_INSTRUCTION_LIMIT UINT64_C(20000000000)
#define HUGE_BUFFER (UINT64_C(1) << 32)

Steering steering;

typedef struct {
    bool active;
    int64_t n;
} Plan;

static Plan plans[PITCH_MULTIPLE + 1];
static size_t used_when_injected;
static bool came_to_pass;

static uint64_t number_from_environment(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    double number = text ? strtod(text, NULL) : 0;
    return number >= 1 && number < 0x1p63 ? (uint64_t)number : otherwise;
}

void steering_start(void) {
    steering.device = default_device();
    steering.instruction_limit =
        number_from_environment("WARPWISE_INSTRUCTION_LIMIT", DEFAULT_INSTRUCTION_LIMIT);
    steering.schedule = (BlockSchedule){number_from_environment("WARPWISE_ORDER", 0),
                                        number_from_environment("WARPWISE_SAMPLE", 0),
                                        .most = number_from_environment("WARPWISE_SAMPLE_MOST", 0)};
    steering.is_profiling = true;
    steering.samples_itself = steering.only_time_matters = getenv("WARPWISE_PROFILE") != NULL;
    memory_is_sparse = steering.schedule.budget != 0 || steering.samples_itself;
    unset_values_are_ignored = number_from_environment("WARPWISE_NO_UNSET", 0);
    steering.jobs = (uint32_t)MIN(
        number_from_environment("WARPWISE_JOBS", (uint64_t)processor_count()), UINT32_MAX);
    steering.show_progress = getenv("WARPWISE_PROGRESS") != NULL;
    device_memory.capacity =
        number_from_environment("WARPWISE_DEVICE_MIB", device_memory.capacity >> 20) << 20;
}

void injection_begin(Injection what, int64_t n) {
    plans[what] = (Plan){true, MAX(n, 0)};
    if (what == FREE_MEMORY) used_when_injected = device_memory.used;
}

bool injections_end(void) {
    for (size_t i = 0; i < COUNT_OF(plans); i++) plans[i].active = false;
    bool happened = came_to_pass;
    came_to_pass = false;
    return happened;
}

static bool applies(Injection what) {
    return plans[what].active && !steering.harness_mode;
}

bool injected(Injection what) {
    bool now = applies(what) && (what == NO_DEVICE || --plans[what].n == 0);
    came_to_pass |= now;
    return now;
}

void make_room_for_harness(size_t bytes) {
    if (steering.harness_mode && memory_is_sparse && bytes >= HUGE_BUFFER)
        device_memory.capacity += bytes;
}

size_t free_device_bytes(void) {
    size_t capacity = device_memory.capacity;
    if (applies(FREE_MEMORY)) capacity = used_when_injected + (size_t)plans[FREE_MEMORY].n;
    return capacity - MIN(capacity, device_memory.used);
}

bool allocation_is_denied(size_t device_bytes) {
    bool denied =
        injected(FAIL_ALLOCATION) || (applies(FREE_MEMORY) && device_bytes > free_device_bytes());
    came_to_pass |= denied;
    return denied;
}

size_t pitch_multiple(void) {
    return applies(PITCH_MULTIPLE) ? (size_t)MAX(plans[PITCH_MULTIPLE].n, 1) : PITCH_ALIGNMENT;
}

int multiprocessor_count(void) {
    return applies(MULTIPROCESSORS) ? (int)MAX(plans[MULTIPROCESSORS].n, 1)
                                    : steering.device->multiprocessors;
}
