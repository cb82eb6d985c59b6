// One lock serialises all host threads. Work is done at once, inside the call that asks for it;
// streams/ keeps up the appearance that it runs later.
#include "sim/runtime/call.h"

#include <pthread.h>
#include <string.h>

#include "sim/record/line_counts.h"
#include "sim/runtime/host_time.h"
#include "sim/runtime/steering.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static _Thread_local struct {
    int depth;
    const char *name;
    SourceLine origin;
    bool origin_sought;
    cudaError_t last_error;
} call;

void (*on_leaving_call)(bool outermost);

static cudaError_t fault;
static bool fault_delivered, any_error;

void runtime_lock(void) {
    pthread_mutex_lock(&lock);
}

void runtime_unlock(void) {
    pthread_mutex_unlock(&lock);
}

int call_enter(const char *name) {
    runtime_lock();
    if (call.depth++ == 0) {
        host_time_pause();
        call.name = name;
        call.origin_sought = false;
    }
    return call.depth;
}

void call_leave(const int *scope) {
    (void)scope;
    if (on_leaving_call) on_leaving_call(call.depth == 1);
    if (--call.depth == 0) host_time_resume();
    runtime_unlock();
}

const char *call_name(void) {
    return call.depth ? call.name : NULL;
}

SourceLine call_origin(void) {
    if (steering.harness_mode) return (SourceLine){0};
    if (!call.origin_sought) call_rename(call.name, origin_of_caller());
    return call.origin;
}

void call_rename(const char *name, SourceLine origin) {
    call.name = name;
    call.origin = origin;
    call.origin_sought = true;
}

void call_back(void (*function)(void *), void *data) {
    __auto_type ours = call;
    on_leaving_call(true);
    for (; call.depth; call.depth--) runtime_unlock();
    function(data);
    for (int i = 0; i < ours.depth; i++) runtime_lock();
    call = ours;
}

void count_call(Counter counter, uint64_t amount) {
    if (steering.harness_mode) return;
    counts_record(profile_counts(call_origin()), counter, amount);
}

cudaError_t call_failed(cudaError_t code) {
    if (code != cudaSuccess) call.last_error = code;
    return code;
}

void fault_raise(cudaError_t code) {
    if (fault == cudaSuccess) fault = code;
    any_error = true;
}

void fault_deliver(void) {
    fault_delivered = fault != cudaSuccess;
}

// As on an H100, a process whose kernel has faulted never gets the device back.
void fault_reset(void) {
    call.last_error = cudaSuccess;
    if (fault != cudaSuccess) fault = cudaErrorDevicesUnavailable;
}

bool device_has_faulted(void) {
    return fault != cudaSuccess;
}

cudaError_t sticky_error(void) {
    return fault_delivered ? call_failed(fault) : cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void) {
    DEVICE_QUERY();
    return call.last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = cudaPeekAtLastError();
    call.last_error = cudaSuccess;
    return error;
}

static Finding *raise_like(Likeness likeness, FindingKind kind, Severity severity, SourceLine at,
                           SourceLine other) {
    if (steering.harness_mode) return NULL;
    any_error |= severity == SEVERITY_ERROR;
    return finding_raise_like(likeness, kind, severity, at, other);
}

Finding *host_finding(FindingKind kind, Severity severity, SourceLine at, SourceLine other) {
    return raise_like((Likeness){0}, kind, severity, at, other);
}

Finding *host_error(FindingKind kind, SourceLine at) {
    return host_finding(kind, SEVERITY_ERROR, at, (SourceLine){0});
}

bool error_reported(void) {
    return any_error;
}

void finding_add_allocation(Finding *finding, const Allocation *allocation) {
    if (allocation->freed) finding_point_at(finding, allocation->freed_at, "freed here");
    finding_point_at(finding, allocation->allocated_at, "allocated here");
}

cudaError_t refuse(Mistake mistake, const char *format, ...) {
    // After a fault or an injected failure, a program that presses on errs at every step.
    if (device_has_faulted()) return call_failed(mistake.code);
    bool mild = mistake.is_warning || mistake.code == cudaSuccess;
    // Memory that is too small, or gone, fails every call that uses it.
    bool is_its_fault = mistake.kind == FINDING_USE_AFTER_FREE || mistake.is_too_small;
    Finding *finding =
        raise_like((Likeness){.memory = is_its_fault ? mistake.about : NULL},
                   mistake.kind ? mistake.kind : FINDING_API_ERROR,
                   mild ? SEVERITY_WARNING : SEVERITY_ERROR, call_origin(), (SourceLine){0});
    if (finding) {
        va_list arguments;
        va_start(arguments, format);
        text_add(&finding->message, "%s ", call.name);
        text_add_list(&finding->message, format, arguments);
        va_end(arguments);
        if (mistake.code != cudaSuccess)
            text_add(&finding->message, " (%s)", cudaGetErrorName(mistake.code));
        if (mistake.cause) text_add(&finding->cause, "%s", mistake.cause);
        finding_point_at(finding, mistake.also.at, mistake.also.label);
        if (mistake.about) finding_add_allocation(finding, mistake.about);
    }
    return call_failed(mistake.code);
}

cudaError_t refuse_unsupported(const char *what) {
    return refuse((Mistake){cudaErrorNotSupported, .kind = FINDING_UNSUPPORTED,
                            .cause = "The program may well be right: it needs a real GPU. "
                                     "docs/runtime.md lists what the simulator has."},
                  "%s%sis not supported by the simulator", what, *what ? " " : "");
}

cudaError_t require_device(void) {
    return injected(NO_DEVICE) ? call_failed(cudaErrorNoDevice) : cudaSuccess;
}

cudaError_t require_pointer(const void *pointer, const char *parameter) {
    if (pointer) return cudaSuccess;
    return REFUSE_VALUE("This parameter takes the address of a variable. Is an & missing?",
                        "is given NULL for `%s`", parameter);
}

cudaError_t require_flags(unsigned flags, unsigned allowed) {
    if (!(flags & ~allowed)) return cudaSuccess;
    return REFUSE_VALUE("Each function has flags of its own. Are the arguments in order?",
                        "does not know the flags 0x%x", flags & ~allowed);
}

cudaError_t require_ordinal(int device) {
    if (device == 0) return cudaSuccess;
    return refuse((Mistake){cudaErrorInvalidDevice,
                            .cause =
                                "Devices are numbered from 0, and cudaGetDeviceCount says "
                                "how many there are. The simulator does not have several GPUs."},
                  "is given device %d, but there is only device 0", device);
}

void *handle_open(HandleType type, void *object) {
    Handle *handle = handle_create(type, object, call_origin());
    handle->excused = steering.harness_mode;
    return as_pointer(handle->number);
}

cudaError_t handle_resolve(HandleType type, const void *value, Handle **handle) {
    *handle = handle_find(type, (uintptr_t)value);
    if (*handle && (*handle)->object) return cudaSuccess;
    cudaError_t code =
        type >= HANDLE_GRAPH ? cudaErrorInvalidValue : cudaErrorInvalidResourceHandle;
    Mistake mistake = {.code = code};
    if (*handle) {
        mistake.kind = FINDING_USE_AFTER_FREE;
        mistake.cause = "Destroy it once, after its last use.";
        refuse(mistake, "is given the %s that was destroyed on line %d", handle_noun(type),
               (*handle)->destroyed_at.line);
    } else {
        mistake.cause = "Declaring the variable is not enough: it has to be created first.";
        refuse(mistake, "is given %s %s that was never created",
               strchr("ae", *handle_noun(type)) ? "an" : "a", handle_noun(type));
    }
    return code;
}

void handle_close(Handle *handle) {
    handle->object = NULL;
    handle->destroyed_at = call_origin();
}
