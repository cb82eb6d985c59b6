// What a block of a probe stores is final if there is one launch, and its blocks tell each other
// nothing. So that much can be compared at a size that the simulator could never finish. The sample
// always has the last block, whose indices are the largest, and every round of a block's loop.
#include "judge/api/probe_values.h"

#include "base/intern.h"
#include "judge/api/buffers.h"
#include "judge/diagnosis/difference.h"
#include "judge/remote/messages.h"
#include "os/mapping.h"

const char wrong_only_when_large[] =
    "Smaller cases are right. Do the threads reach every element, and does each round of a loop "
    "start afresh? Does a product of two ints overflow? Is a number kept in a short, or in a "
    "float, which holds whole numbers only up to 16,777,216?";

static void protect_rest(const Buffer *buffer, const char *array, PageAccess access) {
    if (array && buffer->bytes > REPEATED_BYTES)
        os_protect((uintptr_t)array + REPEATED_BYTES, (uintptr_t)array + buffer->bytes, access);
}

static bool may_compare(const Session *session) {
    const CaseState *now = &session->now;
    return now->numbered.compares_values && now->numbered.kind == CASE_PROBE &&
           !now->tally.knows_of_probe; // and so may have left out what the reference needs
}

static void open_buffers(Session *session) {
    LIST_EACH(buffer, session->now.buffers) {
        if (buffer->bytes <= REPEATED_BYTES) continue;
        protect_rest(buffer, buffer->expected, PAGES_OPEN);
        if (buffer->role != ROLE_INPUT && buffer->role != ROLE_IN_OUT) continue;
        protect_rest(buffer, buffer->values, PAGES_OPEN);
        if (!os_repeat(buffer->values + REPEATED_BYTES, buffer->bytes - REPEATED_BYTES,
                       buffer->values, REPEATED_BYTES))
            case_stop(session, CASE_CUT_SHORT);
    }
}

bool probe_reference_begin(Session *session) {
    const CaseState *now = &session->now;
    if (!may_compare(session) || now->numbered.by_element || now->tally.calls) return false;
    open_buffers(session);
    return true;
}

void probe_reference_end(Session *session) {
    LIST_EACH(buffer, session->now.buffers) protect_rest(buffer, buffer->values, PAGES_CLOSED);
    session->now.tally.has_reference = true;
}

bool stores_are_final(const Session *session) {
    uint64_t launches = 0, atomics = 0;
    LIST_EACH(call, session->now.calls) {
        const uint64_t *of = call->result.profile.totals.of;
        launches += of[LAUNCHES];
        atomics += of[GLOBAL_ATOMICS];
    }
    return launches == 1 && !atomics && !session->now.tally.cut_short;
}

void expect_total(const char *name, double found, double about) {
    Session *session = session_of_check();
    if (!name || !(about > 0))
        author_error(session, "expect_total() needs a name, and a total above 0");
    session->now.tally.total_name = interned(name);
    session->now.tally.total_found = found;
    session->now.tally.total_expected = about;
}

static const char *likely_cause(const Session *session, double found) {
    LIST_EACH(call, session->now.calls) {
        if (found == 0 && call->result.profile.totals.of[TEXTURE_FETCHES])
            return "Smaller cases are right. A fetch beyond the end of a texture can give 0: does "
                   "the texture cover all of the data at this size? If so, does an index overflow?";
    }
    return wrong_only_when_large;
}

static Finding wrong_value(Session *session, const Buffer *buffer, size_t index,
                           const void *found) {
    const char *cause = likely_cause(session, element_at(buffer->type, found, 0));
    Finding finding = finding_make(FINDING_WRONG_OUTPUT, cause, "%s%s should be %s, but is %s",
                                   buffer->name, element_subscript(buffer, index).chars,
                                   element_text(buffer->type, buffer->expected, index).chars,
                                   element_text(buffer->type, found, 0).chars);
    remote_name_writer(session, buffer->address + index * element_size(buffer->type), &finding);
    return finding;
}

void probe_look_at_end(Session *session, const Buffer *buffer) {
    if (!buffer_end_is_untouched(session, buffer)) return;
    session->now.tally.end_untouched = true;
    if (element_size(buffer->type) < sizeof(int)) return;
    size_t last = (buffer->rows - 1) * buffer->stride + buffer->cols - 1;
    session->now.tally.untouched_element =
        interned_format("%s%s", buffer->name, element_subscript(buffer, last).chars);
}

static bool can_compare(const Session *session, const Buffer *buffer) {
    return may_compare(session) && stores_are_final(session) && buffer->place == ON_DEVICE &&
           buffer->address && buffer->expected;
}

// Lists them in the window, from the last one back. Returns how many.
static size_t list_written(Session *session, const Buffer *buffer) {
    Reply reply = remote(session, (Message){OP_WRITTEN, buffer->address, buffer->bytes,
                                            .detail = element_size(buffer->type)});
    return MIN(reply.value, WINDOW_BYTES / sizeof(WrittenElement));
}

static bool is_element(const Buffer *buffer, size_t index) {
    return index < buffer->rows * buffer->stride && index % buffer->stride < buffer->cols;
}

static void begin_probed_elements(Session *session, Buffer *buffer) {
    CaseState *now = &session->now;
    now->probed.count = 0;
    now->tally.has_element_reference = true;
    if (!now->numbered.by_element || !can_compare(session, buffer)) return;
    const WrittenElement *written = (const WrittenElement *)session->connection.window;
    for (size_t i = list_written(session, buffer); i-- > 0;) {
        size_t index = written[i].index;
        if (is_element(buffer, index)) LIST_PUSH(now->probed, index);
    }
    open_buffers(session);
    buffer->is_probed = true;
}

bool probed_element(const void *values, size_t nth, size_t *index) {
    Session *session = session_of_check();
    if (nth == 0) begin_probed_elements(session, buffer_at(session, values, "FOR_EACH_PROBED()"));
    if (nth >= session->now.probed.count) return false;
    *index = session->now.probed.items[nth];
    return true;
}

void probe_compare(Session *session, const Buffer *buffer, Comparison tolerance) {
    if (!(session->now.tally.has_reference || buffer->is_probed) || !can_compare(session, buffer))
        return;
    const WrittenElement *written = (const WrittenElement *)session->connection.window;
    for (size_t i = list_written(session, buffer); i-- > 0;) {
        WrittenElement element = written[i];
        Difference d = {buffer->type, element.bytes, buffer->expected, .tolerance = tolerance};
        if (is_element(buffer, element.index) && !close_enough(&d, 0, element.index))
            case_fail(session, wrong_value(session, buffer, element.index, element.bytes));
    }
}
