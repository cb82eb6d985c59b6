// A probe always runs the last block, which has the largest indices. What it stores is final if
// there is one launch, and its blocks tell each other nothing. So that much can be compared at a
// size that the simulator could never finish.
#include "judge/api/probe_values.h"

#include <string.h>

#include "judge/api/buffers.h"
#include "judge/diagnosis/difference.h"
#include "judge/remote/messages.h"
#include "os/mapping.h"

static void protect_rest(const Buffer *buffer, const char *array, PageAccess access) {
    if (array && buffer->bytes > REPEATED_BYTES)
        os_protect((uintptr_t)array + REPEATED_BYTES, (uintptr_t)array + buffer->bytes, access);
}

static bool may_compare(const Session *session) {
    const CaseState *now = &session->now;
    return now->numbered.compares_end && now->numbered.kind == CASE_PROBE &&
           !now->tally.knows_of_probe; // and so may have left out what the reference needs
}

bool probe_reference_begin(Session *session) {
    if (!may_compare(session) || session->now.tally.calls) return false;
    LIST_EACH(buffer, session->now.buffers) {
        if (buffer->bytes <= REPEATED_BYTES) continue;
        protect_rest(buffer, buffer->expected, PAGES_OPEN);
        if (buffer->role != ROLE_INPUT && buffer->role != ROLE_IN_OUT) continue;
        protect_rest(buffer, buffer->values, PAGES_OPEN);
        if (!os_repeat(buffer->values + REPEATED_BYTES, buffer->bytes - REPEATED_BYTES,
                       buffer->values, REPEATED_BYTES))
            case_stop(session, CASE_CUT_SHORT);
    }
    return true;
}

void probe_reference_end(Session *session) {
    LIST_EACH(buffer, session->now.buffers) protect_rest(buffer, buffer->values, PAGES_CLOSED);
    session->now.tally.has_reference = true;
}

bool stores_are_final(const Session *session) {
    uint64_t launches = 0, other_writes = 0;
    LIST_EACH(call, session->now.calls) {
        const uint64_t *of = call->result.profile.totals.of;
        launches += of[LAUNCHES];
        other_writes += of[GLOBAL_ATOMICS] + of[MEMSET_BYTES] + of[DEVICE_COPIES] + of[UPLOADS];
    }
    return launches == 1 && !other_writes && !session->now.tally.cut_short;
}

static Finding wrong_value(Session *session, const Buffer *buffer, size_t index,
                           const void *found) {
    Finding finding = finding_make(
        FINDING_WRONG_OUTPUT,
        "Smaller cases are right. Is an index kept in a float, which holds whole numbers only up "
        "to 16,777,216, or in a short? Or does a product of two ints overflow?",
        "%s%s should be %s, but is %s", buffer->name, element_subscript(buffer, index).chars,
        element_text(buffer->type, buffer->expected, index).chars,
        element_text(buffer->type, found, 0).chars);
    remote_name_writer(session, buffer->address + index * element_size(buffer->type), &finding);
    return finding;
}

void probe_compare(Session *session, const Buffer *buffer, Comparison tolerance) {
    if (!may_compare(session) || !session->now.tally.has_reference || !stores_are_final(session))
        return;
    if (buffer->place != ON_DEVICE || !buffer->address || !buffer->expected ||
        buffer->bytes <= REPEATED_BYTES)
        return;
    static _Alignas(double) unsigned char end[COMPARED_END_BYTES];
    size_t size = element_size(buffer->type), start = buffer->bytes - sizeof end;
    if (!remote_read(session, end, buffer->address + start, sizeof end, &(double){0})) return;
    unsigned char poison[sizeof(double)];
    memset(poison, poison_byte(buffer->type), sizeof poison);
    Difference d = {buffer->type, end, buffer->expected, .tolerance = tolerance};
    for (size_t at = 0; at < sizeof end; at += size) {
        size_t index = (start + at) / size;
        const void *before = poison;
        if (buffer->role != ROLE_OUTPUT) before = buffer->values + (start + at) % REPEATED_BYTES;
        if (index % buffer->stride >= buffer->cols || memcmp(end + at, before, size) == 0) continue;
        if (!close_enough(&d, at / size, index))
            case_fail(session, wrong_value(session, buffer, index, end + at));
    }
}
