// What every function of the runtime API shares: the lock, the error codes, and the way to refuse.
//
//     cudaError_t cudaSomething(int *out) {
//         API_CALL();
//         REQUIRE_POINTER(out);
//         TRY(a_step_that_may_fail());
//         return cudaSuccess;
//     }
#ifndef SIM_RUNTIME_CALL_H
#define SIM_RUNTIME_CALL_H

// Whatever NVIDIA's headers declare and we define is exported.
#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include "os/call_stack.h"
#include "os/mapping.h"
#include "sim/memory/allocation.h"
#include "sim/memory/handle.h"
#include "sim/record/findings.h"

#define TRY(step)                                                                                  \
    do {                                                                                           \
        cudaError_t step_error = (step);                                                           \
        if (step_error != cudaSuccess) return step_error;                                          \
    } while (0)

// Holds the runtime's one lock until the function returns. Calls may nest.
#define LOCKED_CALL()                                                                              \
    __attribute__((cleanup(call_leave), unused)) int call_scope = call_enter(__func__)
// For functions that need a device, but answer even after a kernel has faulted.
#define DEVICE_QUERY()                                                                             \
    LOCKED_CALL();                                                                                 \
    TRY(require_device())
#define API_CALL()                                                                                 \
    DEVICE_QUERY();                                                                                \
    TRY(sticky_error())

#define REQUIRE_POINTER(parameter) TRY(require_pointer(parameter, #parameter))

int call_enter(const char *name);
void call_leave(const int *scope);
// Runs at the end of every call, with whether control now goes back to the program.
extern void (*on_leaving_call)(bool outermost);
// The outermost runtime function that this thread is in, or NULL.
const char *call_name(void);
SourceLine call_origin(void);
// For a launch, whose line was noted before its arguments were evaluated.
void call_rename(const char *name, SourceLine origin);
// Runs a function of the program's as if no call were under way.
void call_back(void (*function)(void *), void *data);
// The bare lock, for signal handlers.
void runtime_lock(void);
void runtime_unlock(void);

// Adds to a counter of the calling line.
void count_call(Counter counter, uint64_t amount);

// Makes `code` the thread's last error and returns it, with no finding.
cudaError_t call_failed(cudaError_t code);

// A kernel's fault reaches the host only when the host next waits. From then on it is sticky.
void fault_raise(cudaError_t code);
void fault_deliver(void);
void fault_reset(void);
bool device_has_faulted(void);
cudaError_t sticky_error(void);

typedef struct {
    cudaError_t code; // what the call returns; with cudaSuccess the finding is only a warning
    const char *cause;
    const Allocation *about; // may be NULL
    FindingKind kind;        // an API error unless given
    bool is_warning;
    bool is_too_small;    // what it is about
    FindingLocation also; // another line that helps to explain
} Mistake;

// Reports a mistake of the current call, and fails with its code. The message goes on from the
// function's name: "cudaFree " + "is given ...".
cudaError_t refuse(Mistake mistake, const char *format, ...) PRINTF_LIKE(2);
#define REFUSE_VALUE(why, ...) refuse((Mistake){cudaErrorInvalidValue, .cause = (why)}, __VA_ARGS__)
// `what` goes on from the function's name too, and may be empty.
cudaError_t refuse_unsupported(const char *what);

// Like finding_raise, but silent while the harness is the caller.
Finding *host_finding(FindingKind kind, Severity severity, SourceLine at, SourceLine other);
Finding *host_error(FindingKind kind, SourceLine at);
void finding_add_allocation(Finding *finding, const Allocation *allocation);
// Whether anything has gone wrong yet, of which a later oddity may be a mere consequence.
bool error_reported(void);

cudaError_t require_device(void);
cudaError_t require_pointer(const void *pointer, const char *parameter);
cudaError_t require_flags(unsigned flags, unsigned allowed);
cudaError_t require_ordinal(int device);

// The program sees the handle as a pointer.
void *handle_open(HandleType type, void *object);
cudaError_t handle_resolve(HandleType type, const void *value, Handle **handle);
void handle_close(Handle *handle);

// A size with its thousands grouped: printf("%s bytes", SIZE(n)).
#define SIZE(number) grouped((int64_t)(number)).chars

#endif
