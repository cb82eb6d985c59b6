#include "judge/cases.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "judge/api/buffers.h"
#include "judge/diagnosis/root_causes.h"
#include "judge/remote/messages.h"
#include "os/signals.h"

// On the simulator the real limits are in connection.c, and this is only a last resort.
enum { SIMULATOR_SECONDS = 600, GPU_START_SECONDS = 60 };

static void forget_case(Session *session) {
    CaseState *now = &session->now;
    buffers_forget(session);
    findings_free(&now->findings);
    LIST_EACH(call, now->calls) run_result_free(&call->result);
    free(now->calls.items);
    LIST_EACH(file, now->files) fclose(*file);
    free(now->files.items);
    free(now->probed.items);
    *now = (CaseState){.injection = NO_INJECTION};
}

static void ask_gpu(Session *session, Operation operation) {
    if (!remote(session, (Message){.operation = operation}).failed) return;
    case_fail(session,
              finding_make(FINDING_HARNESS_ERROR, "Run `make doctor`, or check with BACKEND=sim.",
                           "the GPU cannot be used: %s", session->error));
}

static void greet_runner(Session *session) {
    Connection *connection = &session->connection;
    if (!connection_open(connection, connection->command)) {
        case_fail(session, finding_make(FINDING_HARNESS_ERROR,
                                        "The machine is short of memory or processes.",
                                        "the answer could not be started: %s", strerror(errno)));
    }
    bool simulated = session->mode == MODE_SIMULATOR;
    connection->reply_seconds = simulated ? SIMULATOR_SECONDS : GPU_START_SECONDS;
    ask_gpu(session, OP_HELLO);
    if (simulated) return;
    ask_gpu(session, OP_GPU_FACTS); // before the answer has had a chance to use up memory
    memcpy(&session->gpu, connection->window, sizeof session->gpu);
    session->gpu.name[sizeof session->gpu.name - 1] = '\0';
    connection->reply_seconds = session->request->gpu_seconds;
}

bool session_open(Session *session, RunnerCommand command, Mode mode) {
    forget_case(session);
    session->mode = mode;
    session->cache_flush = 0;
    session->connection.command = command;
    return session_enter(session, greet_runner) == CASE_PASSED;
}

bool session_restart(Session *session) {
    connection_close(&session->connection);
    return session_open(session, session->connection.command, session->mode);
}

// Where only the totals are looked at, listing thousands of launches would take most of the time.
static bool needs_few_launches(const Session *session) {
    CaseKind kind = session->now.numbered.kind;
    if (session->is_profiling) return !session->request->profile_only;
    bool is_listed_case = session->now.numbered.number <= simulated_case_count();
    return kind == CASE_THIN || kind == CASE_LARGE ||
           (is_listed_case && !case_is_probe(session) && session->request->omits_launches);
}

static void begin_simulated_case(Session *session) {
    const CaseState *now = &session->now;
    BlockOrder order = now->numbered.order;
    bool skips_copies = now->numbered.kind == CASE_PROBE && !now->numbered.compares_values;
    CaseSettings settings = {order == ORDER_SHUFFLED ? now->random | ORDER_SHUFFLED : order,
                             now->sampling.budget,
                             now->sampling.most,
                             now->numbered.is_counted,
                             session->is_profiling ||
                                 (session->request->images && !now->sampling.budget),
                             session->is_profiling,
                             needs_few_launches(session),
                             skips_copies ? UNCOPIED_BYTES : 0};
    memcpy(session->connection.window, &settings, sizeof settings);
    remote(session, (Message){OP_BEGIN_CASE, .window_bytes = sizeof settings});
}

void restart_answer(void) {
    Session *session = session_of_check();
    if (session->mode == MODE_SIZING) return;
    Connection *connection = &session->connection;
    FILE *recording = connection->recording;
    connection->recording = NULL;
    connection_close(connection);
    greet_runner(session);
    connection->recording = recording;
    session->cache_flush = 0;
    LIST_EACH(buffer, session->now.buffers) {
        buffer->address = buffer->backup = 0;
        buffer->is_sent = false;
    }
    if (session->mode == MODE_SIMULATOR) begin_simulated_case(session);
}

static void run_check(Session *session) {
    if (session->mode == MODE_SIMULATOR) begin_simulated_case(session);
    exercise.run(session->now.numbered.shape);
    if (session->now.tally.calls == 0) author_error(session, "`run` made no CALL()");
    if (session->now.tally.checks == 0)
        author_error(session, "`run` has no COMPARE() or require()");
    if (session->mode == MODE_SIMULATOR && !case_is_probe(session)) remote_check_leaks(session);
}

// The simulated device is small, and a grader limits memory further. A size that has overflowed
// gets an error instead of this warning.
static bool ran_out_of_memory(const CaseState *now) {
    LIST_EACH(finding, now->findings) {
        if (finding->kind == FINDING_API_ERROR && finding->severity == SEVERITY_WARNING &&
            strstr(text_string(&finding->message), "cudaErrorMemoryAllocation"))
            return true;
    }
    return false;
}

static CaseOutcome run_case(Session *session, NumberedCase numbered, int round, Sampling sampling) {
    // A case that was given up may have left the answer between two calls that belong together. A
    // sample may have left a counter of tickets that the last block was to reset.
    const CaseState *last = &session->now;
    bool is_spoilt = (last->outcome > CASE_FAILED && last->tally.calls > 0) || last->tally.sampled;
    if (session->mode == MODE_SIMULATOR && is_spoilt && !session_restart(session))
        return CASE_FAILED;
    forget_case(session);
    session->now.numbered = numbered;
    session->now.sampling = sampling;
    // Each case has a sequence of its own, so that CASE=n sees what the whole check saw.
    uint64_t state = session->request->seed;
    state = random_next(&state) + (uint64_t)numbered.number * MAX_CASES + (uint64_t)round +
            ((uint64_t)numbered.step << 32);
    session->now.random = random_next(&state);

    CaseOutcome outcome = session_enter(session, run_check);
    if (numbered.kind >= CASE_LARGE && ran_out_of_memory(&session->now))
        outcome = session->now.outcome = CASE_TOO_LARGE;
    // The next case may follow even a failure, to show a pattern.
    if (session->mode != MODE_SIZING && !session->connection.ending) buffers_release(session);
    return outcome;
}

CaseOutcome case_run(Session *session, NumberedCase numbered, int round) {
    // A derived case that is too much for the simulator is given up, where a listed one fails.
    bool is_derived = numbered.kind >= CASE_SWEEP;
    Sampling limit = {MOST_EXACT_INSTRUCTIONS, MOST_EXACT_INSTRUCTIONS};
    return run_case(session, numbered, round, is_derived ? limit : (Sampling){0});
}

Work work_of_case(const JudgeRequest *request, NumberedCase numbered) {
    Session sizing = {.request = request, .mode = MODE_SIZING};
    case_run(&sizing, numbered, 0);
    Work stated = {sizing.now.tally.bytes, sizing.now.tally.flops};
    forget_case(&sizing);
    return stated;
}

static bool catch_absent_values(Signal signal) {
    Session *session = session_of_check();
    if (session && signal.has_address && is_absent_value(session, signal.address))
        case_stop(session, CASE_NEEDS_VALUES);
    return false;
}

// The simulator keeps quiet about what may follow from the skipped blocks. The judge still sees the
// effects, such as a crash, but has no line for them.
static bool has_sound_finding(const CaseState *now) {
    LIST_EACH(finding, now->findings)
        if (excuses_answer(finding->kind) || (finding_fails(finding) && finding->locations.count))
            return true;
    return false;
}

CaseOutcome case_probe(Session *session, NumberedCase numbered, Sampling sampling) {
    static bool is_catching;
    if (!is_catching) os_catch_faults(catch_absent_values);
    is_catching = true;
    numbered.kind = CASE_PROBE;
    CaseOutcome outcome = run_case(session, numbered, 0, sampling);
    numbered.kind = CASE_FILLED_PROBE;
    if (outcome == CASE_NEEDS_VALUES && (!numbered.compares_values || numbered.by_element))
        outcome = run_case(session, numbered, 0, sampling);
    if (outcome == CASE_FAILED && !has_sound_finding(&session->now))
        session->now.outcome = CASE_CUT_SHORT;
    return session->now.outcome;
}
