// Host code faults on device memory here just as it does beside a real GPU, and the address tells
// us which allocation it meant. The program still dies of its signal, after the result is written.
//
// A process such as Mono or Python may have had handlers before ours, and may rely on them. A
// signal that has nothing to do with our memory goes straight on to those.
#include "sim/runtime/watch/crash.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "sim/control.h"
#include "sim/runtime/call.h"
#include "sim/runtime/result.h"
#include "sim/runtime/watch/page_watch.h"

enum { SECONDS_TO_REPORT = 5, GRACE_MICROSECONDS = 20000, NEAR_NULL = 1 << 20 };

static volatile sig_atomic_t out_of_time, at_safe_point;

// Starts the message with who is at fault. A crash is never silent, whoever is calling.
static Finding *raise_here(FindingKind kind) {
    SourceLine at = call_name() ? call_origin() : origin_of_caller();
    Finding *finding = finding_raise(kind, SEVERITY_ERROR, at, (SourceLine){0});
    if (finding) text_add(&finding->message, "%s ", call_name() ? call_name() : "host code");
    return finding;
}

static void report_device_pointer(const Allocation *allocation) {
    Finding *finding = raise_here(FINDING_DEVICE_POINTER);
    if (!finding) return;
    finding_add_allocation(finding, allocation);
    text_add(&finding->message, "%s device memory: %s",
             call_name() ? "needs a host address, and is given one in" : "touches",
             described(allocation).chars);
    text_add(&finding->cause, "%s",
             call_name() ? "The runtime runs on the host, so it cannot store into a struct that is "
                           "on the device. Use a host variable, then copy that across."
                         : "Only kernels can follow a pointer from cudaMalloc. Bring the data over "
                           "with cudaMemcpy, and release it with cudaFree rather than free.");
}

static void report_host_access(const Allocation *allocation, uint64_t address) {
    Finding *finding =
        raise_here(allocation->freed ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS);
    if (!finding) return;
    finding_add_allocation(finding, allocation);
    int64_t offset = (int64_t)(address - allocation->address);
    text_add(&finding->message, "touches byte %s of %s%s", grouped(offset).chars,
             described(allocation).chars, allocation->freed ? ", which was freed" : "");
    const char *cause = "Check the index, and that the size was given in bytes.";
    if (allocation->freed)
        cause = "Free memory after its last use.";
    else if (offset < 0 && offset >= -16)
        cause = "free and delete look just before the memory that they are given. Release pinned "
                "memory with cudaFreeHost, and managed memory with cudaFree.";
    text_add(&finding->cause, "%s", cause);
}

static void explain_bad_address(Finding *finding, uint64_t address) {
    if (os_overflows_stack(address)) {
        text_add(&finding->message, "runs out of stack");
        text_add(&finding->cause, "Local arrays must fit in a few megabytes: use malloc for large "
                                  "ones. Endless recursion does this too.");
        return;
    }
    text_add(&finding->message, "crashes on %s",
             address < NEAR_NULL ? "a null pointer" : "a bad pointer");
    text_add(&finding->cause, "%s",
             call_name() ? "Check each host pointer in this call: that it is set, that no & is "
                           "missing or extra, and that its buffer is as large as the size given."
                         : "Look for a pointer that was never set, a failed allocation, or an "
                           "index past the end of a host array.");
}

static void report_crash(int signal_number, uint64_t address) {
    // Thrust throws once a call has failed, and nothing catches that.
    if (signal_number == SIGABRT && error_reported()) return;
    Finding *finding = raise_here(signal_number == SIGXCPU ? FINDING_TIMEOUT : FINDING_CRASH);
    if (!finding) return;
    if (signal_number == SIGSEGV || signal_number == SIGBUS) {
        explain_bad_address(finding, address);
    } else if (signal_number == SIGFPE) {
        text_add(&finding->message, "divides an integer by zero");
    } else if (signal_number == SIGXCPU) {
        text_add(&finding->message, "is still running when the time is up");
        text_add(&finding->cause, "Look for a loop that never ends, or for a loop over all the "
                                  "data that every thread runs.");
    } else if (signal_number == SIGABRT) {
        text_add(&finding->message, "aborts");
        text_add(&finding->cause, "A failed assert or an uncaught exception does this. So does "
                                  "free, after a write past the end of a host buffer.");
    } else {
        text_add(&finding->message, "is stopped by a signal: %s", strsignal(signal_number));
    }
}

void warpwise_sim_report_exit(int status) {
    Finding *finding =
        finding_raise(FINDING_CRASH, SEVERITY_ERROR, origin_of_caller(), (SourceLine){0});
    if (!finding) return;
    text_add(&finding->message, "the answer ends the program with exit(%d)", status);
    text_add(&finding->cause, "The function must return to its caller, which checks the result.");
}

static void report_and_finish(int signal_number, const Allocation *allocation, uint64_t address) {
    // Reporting allocates, and would wait for ever if the crash was inside malloc.
    signal(SIGALRM, SIG_DFL);
    alarm(SECONDS_TO_REPORT);
    if (!allocation)
        report_crash(signal_number, address);
    else if (host_can_touch(allocation))
        report_host_access(allocation, address);
    else
        report_device_pointer(allocation);
    result_finish(128 + signal_number);
    fflush(stdout); // what the program printed on its way here helps to place the crash
    alarm(0);
}

// Returns whether the program can go on.
static bool examine(Signal caught) {
    if (caught.has_address && pages_take_fault(caught)) return true;
    if (caught.number == SIGTRAP && pages_take_trap(caught)) return true;
    const Allocation *allocation = caught.has_address ? allocation_near(caught.address) : NULL;
    if (allocation || !caught.has_earlier_handler)
        report_and_finish(caught.number, allocation, caught.address);
    return false;
}

void crash_if_out_of_time(void) {
    if (!out_of_time || at_safe_point) return;
    at_safe_point = true;
    raise(SIGXCPU);
}

static void on_end_of_grace(int signal_number) {
    (void)signal_number;
    if (!call_name()) crash_if_out_of_time();
}

// Within a call our own lists may be half changed, and between calls the line may be one of nvcc's
// making. So the report waits for a call to end, or for it to be clear that none is coming.
static void start_grace(void) {
    out_of_time = true;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_end_of_grace}, NULL);
    struct timeval grace = {.tv_usec = GRACE_MICROSECONDS};
    setitimer(ITIMER_PROF, &(struct itimerval){grace, grace}, NULL);
}

static bool on_signal(Signal caught) {
    if (caught.number == SIGXCPU && !at_safe_point) {
        start_grace();
        return true;
    }
    runtime_lock();
    bool can_go_on = examine(caught);
    runtime_unlock();
    return can_go_on;
}

void crash_handlers_install(void) {
    os_catch_faults(on_signal);
}
