// The harness's side door (sim/control.h), and what happens at the start and the end.
#include "sim/control.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "os/mapping.h"
#include "os/self.h"
#include "sim/memory/written.h"
#include "sim/observers/costs/host_made.h"
#include "sim/observers/costs/technique.h"
#include "sim/observers/debugger/debugger.h"
#include "sim/observers/writers.h"
#include "sim/runtime/context.h"
#include "sim/runtime/kernel_output.h"
#include "sim/runtime/result.h"
#include "sim/runtime/steering.h"
#include "sim/runtime/watch/crash.h"
#include "sim/runtime/watch/leaks.h"
#include "sim/runtime/watch/lost_values.h"
#include "sim/runtime/watch/page_watch.h"

static void at_exit(int status, void *unused) {
    (void)unused;
    if (!result_is_open()) return;
    LOCKED_CALL();
    output_report_lost();
    report_short_downloads();
    // A program that gives up after an error is not expected to tidy up.
    if (status == 0 || !error_reported()) report_leaks(false);
    result_finish(status & 0xFF);
}

static void leave_call(bool outermost) {
    crash_if_out_of_time();
    if (outermost) pages_close();
}

__attribute__((constructor)) static void start(void) {
    steering_start();
    context_reset();
    on_leaving_call = leave_call;
    os_on_exit(at_exit); // before any of the program's, so it runs after them all
    result_start(getenv("WARPWISE_RESULT"));
    crash_handlers_install();
}

void warpwise_sim_harness_mode(int on) {
    LOCKED_CALL();
    steering.harness_mode = on;
    steering.in_check = true;
    unset_values_are_ignored = false;
}

void warpwise_sim_describe(const void *address, size_t bytes, const char *name, const char *element,
                           size_t element_bytes) {
    LOCKED_CALL();
    Allocation *allocation = allocation_holding((uintptr_t)address, bytes);
    debugger_note_buffer(name, address);
    if (!allocation) return;
    allocation_narrow(allocation, (uintptr_t)address, bytes);
    allocation->is_given = name != NULL;
    if (name) allocation_name(allocation, name);
    if (!element || !element_bytes) return;
    if (!same_string(allocation->element, element)) allocation->element = copy_string(element);
    allocation->element_bytes = element_bytes;
}

void warpwise_sim_mark_unwritten(const void *address, size_t bytes) {
    LOCKED_CALL();
    Allocation *allocation = allocation_holding((uintptr_t)address, bytes);
    if (allocation)
        written_fill(allocation->written, (uintptr_t)address - allocation->address, bytes, false);
}

void warpwise_sim_assume_written(const void *address) {
    LOCKED_CALL();
    Allocation *allocation = allocation_holding((uintptr_t)address, 0);
    if (allocation) allocation_assume_written(allocation);
}

void warpwise_sim_set_order(uint64_t seed) {
    LOCKED_CALL();
    steering.schedule.seed = seed;
}

void warpwise_sim_set_sampling(uint64_t budget, uint64_t most) {
    LOCKED_CALL();
    steering.schedule.budget = budget;
    steering.schedule.most = most;
    steering.schedule.sample = budget && budget == most;
    memory_is_sparse = budget != 0;
    findings_doubt(false);
    for (size_t i = 0; allocation_at(i); i++) allocation_at(i)->uncertain = false;
}

void warpwise_sim_set_profiling(int on, int only_time_matters) {
    LOCKED_CALL();
    steering.is_profiling = on;
    steering.only_time_matters = only_time_matters;
}

void warpwise_sim_list_few_launches(int on) {
    LOCKED_CALL();
    steering.lists_few_launches = on;
}

void warpwise_sim_skip_copies(size_t bytes) {
    LOCKED_CALL();
    steering.uncopied_bytes = bytes;
}

void warpwise_sim_track_writers(int on) {
    LOCKED_CALL();
    writers_track(on);
}

int warpwise_sim_last_writer(const void *address, SimWriter *writer) {
    LOCKED_CALL();
    Writer found;
    if (!writer_of((uintptr_t)address, &found)) return 0;
    *writer = (SimWriter){.kernel = found.kernel,
                          .file = found.at.file,
                          .line = found.at.line,
                          .is_atomic = found.is_atomic};
    memcpy(writer->thread, found.thread, sizeof found.thread);
    memcpy(writer->block, found.block, sizeof found.block);
    memcpy(writer->who, found.who, sizeof found.who);
    return 1;
}

size_t warpwise_sim_written_elements(const void *array, size_t bytes, size_t element_bytes,
                                     SimElement *found, size_t most) {
    LOCKED_CALL();
    uint64_t start = (uintptr_t)array, end = start + bytes;
    const Allocation *allocation = allocation_holding(start, bytes);
    if (!allocation || !element_bytes || element_bytes > sizeof found->bytes) return 0;
    size_t count = 0;
    for (uint64_t at; count < most && (at = last_written_element(start, end, element_bytes)) < end;
         end = at) {
        found[count].index = (at - start) / element_bytes;
        memcpy(found[count++].bytes, allocation->bytes + (at - allocation->address), element_bytes);
    }
    return count;
}

void warpwise_sim_count_technique(int on) {
    LOCKED_CALL();
    technique_count(on);
    host_made_count(on);
}

int warpwise_sim_repeat(void *address, size_t bytes, const void *pattern, size_t period) {
    LOCKED_CALL();
    Allocation *allocation = allocation_holding((uintptr_t)address, bytes);
    if (!allocation) {
        bool is_host_memory = !is_simulated_address((uintptr_t)address) &&
                              os_is_mapped((uintptr_t)address) &&
                              os_is_mapped((uintptr_t)address + bytes - 1);
        return is_host_memory && os_repeat(address, bytes, pattern, period);
    }
    if (allocation->size != bytes || !os_repeat(allocation->bytes, bytes, pattern, period))
        return 0;
    allocation_assume_written(allocation);
    return 1;
}

void warpwise_sim_inject(int what, int64_t n) {
    LOCKED_CALL();
    if (what >= 0 && what <= PITCH_MULTIPLE) injection_begin(what, n);
}

int warpwise_sim_end_injections(void) {
    LOCKED_CALL();
    return injections_end();
}

// A check passes on addresses that it got from the answer, and those may be bad.
static bool open_result(const void *address, size_t bytes) {
    pages_open((uintptr_t)address, bytes);
    return os_is_readable((uintptr_t)address) && os_is_readable((uintptr_t)address + bytes - 1);
}

void warpwise_sim_caller_expects(const void *address, size_t bytes) {
    LOCKED_CALL();
    if (open_result(address, bytes)) host_made_expect(address, bytes);
}

void warpwise_sim_caller_reads(const void *address, size_t bytes) {
    LOCKED_CALL();
    pages_judge_result((uintptr_t)address, bytes);
    if (open_result(address, bytes)) host_made_judge(address, bytes);
}

void warpwise_sim_report_leaks(void) {
    LOCKED_CALL();
    report_leaks(true);
}

char *warpwise_sim_take_result(void) {
    LOCKED_CALL();
    return result_take_text();
}
