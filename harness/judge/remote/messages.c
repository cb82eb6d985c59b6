#include "judge/remote/messages.h"

#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "judge/diagnosis/root_causes.h"

enum { LARGEST_RESULT = 32 << 20 };

static _Noreturn void runner_has_gone(Session *session) {
    Connection *connection = &session->connection;
    Findings *findings = &session->now.findings;
    connection_explain(connection, findings);
    if (session->now.numbered.kind < CASE_SWEEP || !connection_hit_limit(connection))
        case_stop(session, CASE_FAILED);
    // The limit says nothing about the answer, but a mistake that was found before it does.
    size_t kept = 0;
    LIST_EACH(finding, *findings) {
        bool is_limit = finding->kind == FINDING_TIMEOUT || finding->kind == FINDING_CRASH;
        if (finding_fails(finding) && !is_limit && finding->locations.count)
            findings->items[kept++] = *finding;
        else
            finding_free(finding);
    }
    findings->count = kept;
    case_stop(session, kept ? CASE_FAILED : CASE_CUT_SHORT);
}

Reply remote(Session *session, Message message) {
    Reply reply;
    if (!connection_exchange(&session->connection, message, &reply)) runner_has_gone(session);
    if (reply.failed) memcpy(session->error, session->connection.window, sizeof session->error - 1);
    return reply;
}

bool remote_write(Session *session, uint64_t to, const void *from, size_t bytes, double *ms) {
    if (real_bytes(session, bytes) < bytes) {
        memcpy(session->connection.window, from, REPEATED_BYTES);
        return !remote(session, (Message){OP_REPEAT, to, bytes, .window_bytes = REPEATED_BYTES})
                    .failed;
    }
    for (size_t done = 0; done < bytes; done += WINDOW_BYTES) {
        size_t part = MIN(bytes - done, WINDOW_BYTES);
        memcpy(session->connection.window, (const char *)from + done, part);
        Reply reply = remote(session, (Message){OP_WRITE, to + done, part, .window_bytes = part});
        if (reply.failed) return false;
        *ms += reply.milliseconds;
    }
    return true;
}

static bool read_all(Session *session, void *to, uint64_t from, size_t bytes, double *ms) {
    for (size_t done = 0; done < bytes; done += WINDOW_BYTES) {
        size_t part = MIN(bytes - done, WINDOW_BYTES);
        Reply reply = remote(session, (Message){OP_READ, .address = from + done, .bytes = part});
        if (reply.failed) return false;
        memcpy((char *)to + done, session->connection.window, part);
        *ms += reply.milliseconds;
    }
    return true;
}

bool remote_read(Session *session, void *to, uint64_t from, size_t bytes, double *ms) {
    return read_all(session, to, from, real_bytes(session, bytes), ms);
}

static bool read_result(Session *session, bool with_leaks, RunResult *result) {
    Reply reply = remote(session, (Message){OP_RESULT, .detail = with_leaks});
    if (reply.failed || reply.bytes > LARGEST_RESULT) return false;
    char *text = alloc_zeroed(reply.bytes + 1, 1);
    bool read = read_all(session, text, reply.value, reply.bytes, &(double){0}) &&
                schema_parse(&run_result_schema, result, text);
    free(text);
    return read;
}

// A race picture calls its memory "`levels` (100 ints)".
static bool is_intended_race(const Session *session, const Finding *finding) {
    if (finding->kind != FINDING_RACE || !finding->picture) return false;
    LIST_EACH(buffer, session->now.buffers) {
        const char *memory = finding->picture->race.memory;
        if (buffer->may_race && memory && strstr(memory, interned_format("`%s`", buffer->name)))
            return true;
    }
    return false;
}

static RunResult take_result(Session *session, bool with_leaks) {
    Connection *connection = &session->connection;
    FILE *recording = connection->recording; // a replay has no use for results
    connection->recording = NULL;
    RunResult result;
    bool read = read_result(session, with_leaks, &result);
    connection->recording = recording;
    if (!read) {
        connection->ending = RUNNER_CORRUPTED;
        runner_has_gone(session);
    }
    LIST_EACH(finding, result.findings)
        if (is_intended_race(session, finding)) finding->severity = SEVERITY_ADVICE;
    findings_accept(&session->now.findings, &result.findings);
    session->now.tally.sampled |= result.sampled;
    LIST_EACH(launch, result.profile.launches) session->now.tally.cut_short |= launch->cut_short;
    return result;
}

static void stop_if_failed(Session *session) {
    LIST_EACH(finding, session->now.findings)
        if (finding_fails(finding)) case_stop(session, CASE_FAILED);
}

void remote_check_leaks(Session *session) {
    RunResult result = take_result(session, true);
    run_result_free(&result);
    stop_if_failed(session);
}

double remote_call(Session *session, const Call *call, int function) {
    CaseState *now = &session->now;
    memcpy(session->connection.window, call, sizeof *call);
    Reply reply = remote(
        session, (Message){OP_CALL, .detail = (uint64_t)function, .window_bytes = sizeof *call});
    memcpy(&now->last_result, session->connection.window, sizeof now->last_result);
    now->last_result.last_error[NAME_BYTES - 1] = '\0';
    now->last_result.stale_error[NAME_BYTES - 1] = '\0';
    now->last_milliseconds = reply.milliseconds;
    if (session->mode == MODE_SIMULATOR) {
        RunResult result = take_result(session, false);
        LIST_PUSH(now->calls, (SimulatedCall){function, .result = result});
        LIST_EACH(buffer, now->buffers)
            if (buffer->is_argument || buffer->address_taken)
                LIST_LAST(now->calls).is_given[buffer->role] = true;
        now->last_milliseconds = result.estimate.ms;
        stop_if_failed(session);
        if ((now->tally.sampled || now->tally.cut_short) && !case_is_probe(session))
            case_stop(session, CASE_CUT_SHORT);
    }
    if (reply.failed) {
        now->tally.cut_off = reply.failed == ERROR_WATCHDOG;
        case_fail(session, finding_make(FINDING_API_ERROR, NULL,
                                        "the device failed during the call: %s", session->error));
    }
    if (now->last_result.struct_differs) {
        case_fail(session,
                  finding_make(FINDING_REQUIREMENT, "Keep the skeleton's types as they are.",
                               "a struct in `%s` has another size than the caller's",
                               exercise.functions[function]));
    }
    return reply.milliseconds;
}

void remote_name_writer(Session *session, uint64_t address, Finding *finding) {
    if (!remote(session, (Message){OP_LAST_WRITER, .address = address}).value) return;
    LastWriter writer;
    memcpy(&writer, session->connection.window, sizeof writer);
    SourceLine at = {interned_format("%.*s", (int)sizeof writer.file, writer.file), writer.line};
    finding_point_at(finding, at,
                     interned_format("%.*s wrote it", (int)sizeof writer.who, writer.who));
}
