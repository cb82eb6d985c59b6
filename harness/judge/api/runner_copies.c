// Keeps each buffer's copy in the runner in step with the judge's own.
#include <string.h>

#include "judge/api/buffers.h"
#include "judge/remote/messages.h"

// The simulator watches the bounds of what CUDA allocates. Ordinary host memory gets a canary of
// known bytes after it instead.
static const char canary[] = "\xF3\x9C\xD1\xE7 warpwise \xB8\xC5";

static size_t canary_bytes(const Buffer *buffer) {
    return buffer->place == ON_HOST ? sizeof canary - 1 : 0;
}

static uint64_t allocate(Session *session, const Buffer *buffer, size_t bytes) {
    Reply reply =
        remote(session, (Message){OP_ALLOCATE, .bytes = MAX(bytes, 1), .detail = buffer->place});
    if (reply.failed && (session->mode == MODE_TIMED || session->now.numbered.kind >= CASE_LARGE))
        case_stop(session, CASE_TOO_LARGE);
    if (reply.failed) {
        case_fail(session,
                  finding_make(FINDING_API_ERROR,
                               "Memory has run out, or an earlier call left the device unusable.",
                               "the check could not allocate %s: %s", buffer->name,
                               session->error));
    }
    return reply.value;
}

static void make_copy(Session *session, Buffer *buffer) {
    if (buffer->role == ROLE_SCRATCH) {
        author_error(session, "%s is a SCRATCH, which the answer never sees", buffer->name);
    }
    buffer->address =
        allocate(session, buffer, buffer->offset_bytes + buffer->bytes + canary_bytes(buffer)) +
        buffer->offset_bytes;
    remote_write(session, buffer->address + buffer->bytes, canary, canary_bytes(buffer),
                 &(double){0});
    Description description = {.element_bytes = element_size(buffer->type)};
    memcpy(description.name, buffer->name, sizeof description.name);
    snprintf(description.element, sizeof description.element, "%s", element_name(buffer->type));
    memcpy(session->connection.window, &description, sizeof description);
    remote(session, (Message){OP_DESCRIBE, buffer->address, buffer->bytes,
                              .window_bytes = sizeof description});
}

uint64_t runner_address(Session *session, Buffer *buffer, const void *pointer) {
    if (!buffer->address) make_copy(session, buffer);
    return buffer->address + (uint64_t)((const char *)pointer - buffer->values);
}

void *answer_address(const void *pointer) {
    Session *session = session_of_check();
    Buffer *buffer = buffer_holding(session, pointer);
    if (!buffer) author_error(session, "answer_address() was given a pointer into no buffer");
    if (session->mode == MODE_SIZING) return NULL;
    buffer->address_taken = true;
    return (void *)(uintptr_t)runner_address(session, buffer, pointer);
}

static _Noreturn void fail_lost(Session *session, const Buffer *buffer) {
    case_fail(session,
              finding_make(FINDING_REQUIREMENT,
                           "It belongs to the caller: do not free it, and do not reset the device.",
                           "%s is gone after the call", buffer->name));
}

static size_t last_element_offset(const Buffer *buffer) {
    return buffer->bytes - (buffer->stride - buffer->cols + 1) * element_size(buffer->type);
}

static void poison_if_given(Session *session, const Buffer *buffer) {
    if (!buffer->is_argument && !buffer->address_taken) return;
    // New memory is unwritten, so a probe's large output needs only the mark at its end.
    bool is_real = real_bytes(session, buffer->bytes) == buffer->bytes;
    Message message = {OP_POISON, buffer->address + (is_real ? 0 : last_element_offset(buffer)),
                       is_real ? buffer->bytes : element_size(buffer->type),
                       .detail = buffer->place * 256U + poison_byte(buffer->type)};
    if (buffer->bytes && remote(session, message).failed) fail_lost(session, buffer);
}

bool buffer_end_is_untouched(Session *session, const Buffer *buffer) {
    if (buffer->role != ROLE_OUTPUT || !buffer->address || !buffer->bytes) return false;
    unsigned char found[sizeof(double)], poison[sizeof(double)];
    size_t size = element_size(buffer->type);
    memset(poison, poison_byte(buffer->type), size);
    return remote_read(session, found, buffer->address + last_element_offset(buffer), size,
                       &(double){0}) &&
           memcmp(found, poison, size) == 0;
}

double buffers_send(Session *session) {
    double device_ms = 0;
    LIST_EACH(buffer, session->now.buffers) {
        double ms = 0;
        if (!buffer->address) continue;
        if (buffer->is_sent && real_bytes(session, buffer->bytes) < buffer->bytes) continue;
        buffer->is_sent = true;
        if (buffer->role == ROLE_IN_OUT) buffer_remember_values(session, buffer);
        if (buffer->role == ROLE_OUTPUT) {
            poison_if_given(session, buffer);
        } else if (!remote_write(session, buffer->address, buffer->values, buffer->bytes, &ms)) {
            fail_lost(session, buffer);
        }
        if (buffer->place == ON_DEVICE) device_ms += ms;
    }
    return device_ms;
}

static void check_unchanged(Session *session, const Buffer *buffer) {
    const unsigned char *found = session->connection.window;
    for (size_t done = 0; done < buffer->bytes; done += WINDOW_BYTES) {
        size_t part = MIN(buffer->bytes - done, WINDOW_BYTES);
        const unsigned char *original = (const unsigned char *)buffer->values + done;
        Message message = {OP_READ, .address = buffer->address + done, .bytes = part};
        if (remote(session, message).failed) fail_lost(session, buffer);
        if (memcmp(found, original, part) == 0) continue;
        size_t byte = 0;
        while (byte + 1 < part && found[byte] == original[byte]) byte++;
        size_t size = element_size(buffer->type);
        case_fail(
            session,
            finding_make(FINDING_INPUT_CHANGED,
                         "The caller still needs its inputs. Write results to the output, and "
                         "check the direction of each copy.",
                         "the input %s%s was %s before the call and is %s after it", buffer->name,
                         element_subscript(buffer, (done + byte) / size).chars,
                         element_text(buffer->type, original, byte / size).chars,
                         element_text(buffer->type, found, byte / size).chars));
    }
}

static void check_canary(Session *session, const Buffer *buffer) {
    char found[sizeof canary] = "";
    remote_read(session, found, buffer->address + buffer->bytes, canary_bytes(buffer),
                &(double){0});
    if (memcmp(found, canary, canary_bytes(buffer)) == 0) return;
    case_fail(session,
              finding_make(FINDING_OUT_OF_BOUNDS,
                           "Check the size of each copy to it, and the end of each loop over it.",
                           "the answer wrote past the end of `%s`, a host array of %s byte%s",
                           buffer->name, grouped((int64_t)buffer->bytes).chars,
                           plural((int64_t)buffer->bytes)));
}

double buffers_receive(Session *session) {
    double device_ms = 0;
    LIST_EACH(buffer, session->now.buffers) {
        double ms = 0;
        if (!buffer->address || real_bytes(session, buffer->bytes) < buffer->bytes) continue;
        if (buffer->role == ROLE_INPUT) {
            check_unchanged(session, buffer);
        } else if (!remote_read(session, buffer->values, buffer->address, buffer->bytes, &ms)) {
            fail_lost(session, buffer);
        }
        check_canary(session, buffer);
        // Working space, which nothing is expected of, need never come back.
        if (buffer->place == ON_DEVICE && buffer->expected) device_ms += ms;
    }
    return device_ms;
}

void buffers_back_up(Session *session) {
    LIST_EACH(buffer, session->now.buffers) {
        if (!buffer->address || buffer->role != ROLE_IN_OUT) continue;
        if (!buffer->backup) buffer->backup = allocate(session, buffer, buffer->bytes);
        remote(session,
               (Message){OP_COPY, buffer->backup, buffer->bytes, .detail = buffer->address});
    }
}

void buffers_restore(Session *session) {
    LIST_EACH(buffer, session->now.buffers) {
        if (buffer->address && buffer->role == ROLE_OUTPUT) poison_if_given(session, buffer);
        if (!buffer->backup) continue;
        Message message = {OP_COPY, buffer->address, buffer->bytes, .detail = buffer->backup};
        if (remote(session, message).failed) fail_lost(session, buffer);
    }
}

// This comes after the case's verdict. If the runner has gone, the next case finds out.
static void release(Session *session, const Buffer *buffer, uint64_t address) {
    Message message = {OP_RELEASE, address, .detail = buffer->place};
    connection_exchange(&session->connection, message, &(Reply){0});
}

void buffers_release(Session *session) {
    LIST_EACH(buffer, session->now.buffers) {
        if (buffer->address) release(session, buffer, buffer->address - buffer->offset_bytes);
        if (buffer->backup) release(session, buffer, buffer->backup);
    }
}
