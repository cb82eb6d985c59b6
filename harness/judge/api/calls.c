// CALL() and what goes with it: arguments, injected failures, and the answer's own memory.
#include <string.h>

#include "judge/api/buffers.h"
#include "judge/remote/messages.h"
#include "judge/timing/stopwatch.h"
#include "os/mapping.h"

enum { STACK_BYTES = 1 << 20, MOST_TRACKED_BYTES = 1 << 20 };

bool on_simulator(void) {
    const Session *session = session_of_check();
    return session->mode == MODE_SIMULATOR && session->now.numbered.kind < CASE_LARGE;
}

bool in_probe(void) {
    Session *session = session_of_check();
    session->now.tally.knows_of_probe = true;
    return case_is_probe(session);
}

bool inject(Injection what, int64_t n) {
    if (!on_simulator()) return false;
    session_of_check()->now.injection = what;
    session_of_check()->now.injection_n = n;
    return true;
}

bool injection_happened(void) {
    return session_of_check()->now.last_result.injection_happened;
}

double call_milliseconds(void) {
    return session_of_check()->now.last_milliseconds;
}

double busy_milliseconds(const char *what) {
    const CaseState *now = &session_of_check()->now;
    if (!now->calls.count) return 0;
    double total = 0;
    LIST_EACH(span, LIST_LAST(now->calls).result.profile.timeline)
        if (same_string(activity_names[span->what], what)) total += span->end_ms - span->start_ms;
    return total;
}

static int find_function(Session *session, const Argument *name, Prototype *prototype) {
    if (name->type != ARGUMENT_POINTER || !name->pointer) {
        author_error(session, "CALL() starts with the function's name, as a string");
    }
    int number = function_named(name->pointer, prototype);
    if (number >= 0) return number;
    author_error(session, "CALL(\"%s\") names none of .functions", (const char *)name->pointer);
}

static int64_t pointer_value(Session *session, const void *pointer, const char *function) {
    Buffer *buffer = buffer_holding(session, pointer);
    if (buffer) {
        buffer->is_argument = true;
        return (int64_t)runner_address(session, buffer, pointer);
    }
    if ((uintptr_t)pointer - (uintptr_t)&buffer < STACK_BYTES) {
        author_error(session, "CALL(\"%s\") is given a local variable's address; use a buffer",
                     function);
    }
    // A handle is an address in the answer's process. This one is good only in the judge.
    if (pointer && os_is_mapped((uintptr_t)pointer) &&
        !remote_read(session, &(char){0}, (uintptr_t)pointer, 1, &(double){0}))
        author_error(session, "CALL(\"%s\") is given memory of the check's own; use a buffer",
                     function);
    return (int64_t)(uintptr_t)pointer;
}

static Value argument_value(Session *session, const Argument *argument, const char *function) {
    Value value = {.integer = argument->integer, .real = (double)argument->integer};
    if (argument->type == ARGUMENT_REAL) {
        value.real = argument->real;
        if (argument->real > -0x1p63 && argument->real < 0x1p63)
            value.integer = (int64_t)value.real;
    }
    if (argument->type == ARGUMENT_POINTER)
        value.integer = pointer_value(session, argument->pointer, function);
    if (argument->type == ARGUMENT_BYTES) {
        if (argument->size > sizeof value.bytes) {
            author_error(session, "BY_VALUE() takes at most %zu bytes", sizeof value.bytes);
        }
        value.struct_bytes = argument->size;
        memcpy(value.bytes, argument->pointer, argument->size);
    }
    return value;
}

// Bytes may stand for anything, and so may a type of the skeleton's.
static void check_pointee(Session *session, const void *pointer, const Prototype *prototype,
                          int i) {
    static const struct {
        const char *name;
        ElementType type;
    } plain[] = {{"float", ELEMENT_FLOAT},
                 {"double", ELEMENT_DOUBLE},
                 {"int", ELEMENT_INT32},
                 {"unsigned", ELEMENT_UINT32}};
    const Buffer *buffer = buffer_holding(session, pointer);
    if (!buffer || element_size(buffer->type) == 1) return;
    for (size_t k = 0; k < COUNT_OF(plain); k++) {
        bool alike = element_size(plain[k].type) == element_size(buffer->type) &&
                     element_is_floating(plain[k].type) == element_is_floating(buffer->type);
        if (alike || !same_string(plain[k].name, prototype->pointee[i])) continue;
        author_error(
            session,
            "argument %d of CALL(\"%s\") is %s, a buffer of %s, but the prototype has %s *", i + 1,
            prototype->name, buffer->name, element_name(buffer->type), plain[k].name);
    }
}

static void set_arguments(Session *session, Call *call, const Argument *arguments,
                          const Prototype *prototype) {
    int given = 0;
    while (arguments[given].type != ARGUMENT_END) given++;
    if (given != prototype->parameter_count) {
        author_error(session, "CALL(\"%s\") has %d argument%s, and the prototype has %d",
                     prototype->name, given, plural(given), prototype->parameter_count);
    }
    LIST_EACH(buffer, session->now.buffers) buffer->is_argument = false;
    for (int i = 0; i < given; i++) {
        bool is_pointer = arguments[i].type == ARGUMENT_POINTER;
        bool is_zero = arguments[i].type == ARGUMENT_INTEGER && arguments[i].integer == 0;
        bool is_address = arguments[i].type == ARGUMENT_INTEGER && arguments[i].integer > INT32_MAX;
        if (prototype->is_pointer[i] && !is_pointer && !is_zero && !is_address) {
            author_error(session, "argument %d of CALL(\"%s\") must be a pointer", i + 1,
                         prototype->name);
        }
        if (is_pointer) check_pointee(session, arguments[i].pointer, prototype, i);
        call->arguments[i] = argument_value(session, &arguments[i], prototype->name);
    }
}

static void list_host_results(Session *session, Call *call) {
    int listed = 0;
    if (session->now.due_bytes) {
        call->host_results[listed].address = session->now.due_address;
        call->host_results[listed++].bytes = session->now.due_bytes;
        session->now.due_bytes = 0;
    }
    LIST_EACH(buffer, session->now.buffers) {
        if (!buffer->address || !buffer->bytes || buffer->place == ON_DEVICE) continue;
        if (buffer->role == ROLE_INPUT || listed == MAX_ARGUMENTS) continue;
        call->host_results[listed].address = buffer->address;
        call->host_results[listed++].bytes = buffer->bytes;
    }
}

static Call next_call(CaseState *now) {
    bool is_small = now->tally.buffer_bytes <= MOST_TRACKED_BYTES && !now->sampling.budget;
    Call call = {now->injection, now->injection_n,
                 .track_writers =
                     is_small || now->numbered.track_writers || now->numbered.compares_values};
    if (call.injection == NO_INJECTION && now->numbered.multiprocessors) {
        call.injection = MULTIPROCESSORS;
        call.injection_n = now->numbered.multiprocessors;
    }
    now->injection = NO_INJECTION;
    return call;
}

Returned call_answer(const Argument *arguments) {
    Session *session = session_of_check();
    Prototype prototype;
    int function = find_function(session, arguments, &prototype);
    session->now.tally.calls++;
    if (session->mode == MODE_SIZING) return (Returned){0};
    Call call = next_call(&session->now);
    set_arguments(session, &call, arguments + 1, &prototype);
    list_host_results(session, &call);

    bool timed = function == 0 && session_is_timed(session);
    double transfer_ms = buffers_send(session);
    if (timed) stopwatch_call(session, &call);
    if (!timed) remote_call(session, &call, function);
    transfer_ms += buffers_receive(session);
    if (timed) session->now.tally.transfer_ms += transfer_ms;
    const CallResult *result = &session->now.last_result;
    return (Returned){result->integer, result->real, (void *)(uintptr_t)result->integer};
}

static _Noreturn void fail_bad_address(Session *session, const void *answer_pointer, size_t bytes) {
    case_fail(session, finding_make(FINDING_REQUIREMENT,
                                    "Was it allocated, at that size, and not yet freed?",
                                    "the answer gave %s, where the check expected %s byte%s",
                                    answer_pointer ? "a bad address" : "a null pointer",
                                    grouped((int64_t)bytes).chars, plural((int64_t)bytes)));
}

void fetch(void *to, const void *answer_pointer, size_t bytes) {
    Session *session = session_of_check();
    if (session->mode == MODE_SIZING) return;
    if (!remote_read(session, to, (uintptr_t)answer_pointer, bytes, &(double){0})) {
        fail_bad_address(session, answer_pointer, bytes);
    }
}

void due_on_return(const void *answer_pointer, size_t bytes) {
    CaseState *now = &session_of_check()->now;
    now->due_address = (uintptr_t)answer_pointer;
    now->due_bytes = bytes;
}

void deposit(void *answer_pointer, const void *from, size_t bytes) {
    Session *session = session_of_check();
    if (session->mode == MODE_SIZING) return;
    if (!remote_write(session, (uintptr_t)answer_pointer, from, bytes, &(double){0})) {
        fail_bad_address(session, answer_pointer, bytes);
    }
}
