// One runner, and the case that is being put to it.
//
// A case stops at its first failure, by a jump out of the check's `run` and back to case_run.
#ifndef JUDGE_SESSION_H
#define JUDGE_SESSION_H

#include <setjmp.h>

#include "judge/api/buffer.h"
#include "judge/remote/connection.h"
#include "judge/specification.h"

typedef enum {
    MODE_SIMULATOR,
    MODE_GPU,
    MODE_TIMED,      // on the GPU, with the timed function repeated
    MODE_TIMED_ONCE, // the same case on new inputs, called once
    MODE_SIZING      // there is no runner, and the case ends at work()
} Mode;

typedef enum {
    CASE_PASSED,
    CASE_FAILED,
    CASE_TOO_LARGE,
    CASE_CUT_SHORT,   // which says nothing about the answer
    CASE_NEEDS_VALUES // a probe, whose check touched a part of a buffer that is not there
} CaseOutcome;

// In warp instructions: what a launch may take before it is sampled, and before it is cut short.
typedef struct {
    uint64_t budget, most;
} Sampling;

// What a case adds up as it goes.
typedef struct {
    double bytes, flops;
    double upload_bytes, download_bytes; // that the timed call must carry itself
    double reference_ms, call_ms, transfer_ms;
    double spread; // of the repeats of the timed call
    int repeats;
    double buffer_bytes, host_bytes;
    double copied_host_bytes; // those that a probe really copies
    double device_input_bytes, host_output_bytes;
    double input_bytes, compared_bytes, compared_output_bytes; // without padding
    const char *total_name;                                    // see expect_total()
    double total_found, total_expected;
    int calls, checks;
    bool has_value_ranges;         // an input has a `low` or a `high`
    bool sampled, cut_short;       // some launch was
    bool end_untouched;            // in a probe: the last element of a compared output is
    const char *untouched_element; // its name, unless it may equal the mark by chance
    bool knows_of_probe;           // the check has asked in_probe()
    bool has_element_reference;    // the check uses FOR_EACH_PROBED()
    bool has_reference;            // in a probe
    bool left_untouched;           // the first wrong element was
    bool saw_zero_count;           // count() gave 0, which may be why a divisor is
    bool cut_off;                  // by the watchdog of a GPU that drives a display
    size_t wrong_output_size; // if it failed so: the output's elements, or SIZE_MAX if mistaken()
} Tally;

typedef struct {
    int function; // its place among .functions
    RunResult result;
    bool is_given[ROLE_SCRATCH]; // a buffer of that role
} SimulatedCall;

typedef struct {
    double start, cpu_start, best_ms, total_ms;
    int runs;
} ReferenceClock;

// All of this starts from zero in each case.
typedef struct {
    NumberedCase numbered;
    CaseOutcome outcome;
    uint64_t random;
    Tally tally;
    Findings findings; // all that were raised, advice too
    LIST(SimulatedCall) calls;
    LIST(Buffer) buffers;
    uintptr_t address_space_used;
    LIST(FILE *) files;
    Sampling sampling;
    LIST(size_t) probed; // the indices for FOR_EACH_PROBED()

    int64_t injection, injection_n;  // for the next call
    uint64_t due_address, due_bytes; // likewise
    CallResult last_result;
    double last_milliseconds;
    ReferenceClock reference;

    bool states_budgets; // the check's `budgets` is running
    bool is_second_count;
    BudgetResults budgets;
    Findings missed_budgets;
} CaseState;

typedef struct {
    const JudgeRequest *request;
    Connection connection;
    Mode mode;
    bool is_profiling;          // the time model is to look closely
    char error[2 * NAME_BYTES]; // of the runner's last reply that failed
    double room_bytes;          // for a timed case's buffers
    GpuFacts gpu;
    uint64_t cache_flush; // device memory that is written to empty the cache, or 0
    double ceilings[CEILING_COUNT];

    CaseState now;
    sigjmp_buf escape;
} Session;

static inline bool session_is_timed(const Session *session) {
    return session->mode == MODE_TIMED || session->mode == MODE_TIMED_ONCE;
}

static inline bool case_is_probe(const Session *session) {
    return session->now.numbered.kind >= CASE_PROBE;
}

// In a probe, only the start of a large buffer is real, and the runner's copy repeats that.
static inline size_t real_bytes(const Session *session, size_t bytes) {
    return session->now.numbered.kind == CASE_PROBE ? MIN(bytes, REPEATED_BYTES) : bytes;
}

// The functions of check.h have no parameter for a session, so they ask for the one in which the
// check's code is running. Nothing else may.
Session *session_of_check(void);
// Runs `step`, which may call the check's code, until it returns or the case is stopped.
CaseOutcome session_enter(Session *session, void (*step)(Session *));

_Noreturn void case_stop(Session *session, CaseOutcome reason);
_Noreturn void case_fail(Session *session, Finding finding);
_Noreturn void author_error(Session *session, const char *format, ...) PRINTF_LIKE(2);

enum { ANY_FUNCTION = -1 };
Profile case_profile(const Session *session, int function); // its calls so far, added up

#endif
