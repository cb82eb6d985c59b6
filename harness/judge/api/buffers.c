// The judge's own copies of a case's buffers, and the random numbers that fill them.
#include "judge/api/buffers.h"

#include <stdlib.h>
#include <string.h>

#include "os/mapping.h"

enum { MAX_BUFFERS = 8192, HUGE_PAGE = 2 << 20 };
// What a probe may really hold: in buffers that the check fills, and in ones on the host, which the
// answer will copy.
enum { MOST_FILLED_BYTES = 50 << 20, MOST_HOST_BYTES = 200 << 20, MOST_PINNED_BYTES = 256 << 20 };
enum { MOST_EXPECTED_BYTES = 300 << 20 };
#define LARGEST_BUFFER 0x1p34

// Far from where a process's memory usually lies, so that no handle which the answer returns can
// be taken for a pointer into a buffer.
#define FIRST_ADDRESS ((uintptr_t)0x3A5 << 36)

// Zeroed, and with nothing mapped after it, so that a check which overruns it soon crashes.
static void *new_array(Session *session, size_t bytes) {
    uint64_t address = FIRST_ADDRESS + session->now.address_space_used;
    size_t real = real_bytes(session, bytes);
    void *array = (real < bytes ? os_map_lazily : os_map_zeroed)(address, bytes + 1);
    if (!array && (session->mode > MODE_GPU || session->now.numbered.kind >= CASE_LARGE))
        case_stop(session, CASE_TOO_LARGE);
    if (!array) author_error(session, "there is no memory for a buffer of %zu bytes", bytes);
    session->now.address_space_used += (bytes / HUGE_PAGE + 2) * HUGE_PAGE;
    if (real < bytes) os_protect((uintptr_t)array + real, (uintptr_t)array + bytes, PAGES_CLOSED);
    if (real >= HUGE_PAGE && session->mode != MODE_SIZING) os_prefer_huge_pages(array, bytes);
    return array;
}

bool is_absent_value(const Session *session, uint64_t address) {
    return session->now.numbered.kind == CASE_PROBE &&
           address - FIRST_ADDRESS < session->now.address_space_used;
}

void buffer_remember_values(Session *session, Buffer *buffer) {
    if (buffer->before || session_is_timed(session) || case_is_probe(session)) return; // no room
    buffer->before = memcpy(new_array(session, buffer->bytes), buffer->values, buffer->bytes);
}

void buffer_forget_evidence(Buffer *buffer) {
    if (buffer->before) os_unmap(buffer->before, buffer->bytes + 1);
    buffer->before = NULL;
    for (int i = 0; i < buffer->mistake_count; i++) {
        os_unmap(buffer->mistakes[i].values, buffer->bytes + 1);
    }
    buffer->mistake_count = 0;
}

void buffers_forget(Session *session) {
    LIST_EACH(buffer, session->now.buffers) {
        os_unmap(buffer->values, buffer->bytes + 1);
        if (buffer->expected) os_unmap(buffer->expected, buffer->bytes + 1);
        buffer_forget_evidence(buffer);
    }
    free(session->now.buffers.items);
}

static void check_options(Session *session, BufferOptions options) {
    if (!options.name) author_error(session, "a buffer has no name");
    bool two_dimensional = options.rows || options.cols;
    if (two_dimensional && options.count) {
        author_error(session, "buffer %s has .count as well as .rows or .cols", options.name);
    }
    if (!options.rows != !options.cols) {
        author_error(session, "buffer %s needs both .rows and .cols", options.name);
    }
    if (options.stride && (!two_dimensional || options.stride < options.cols)) {
        author_error(session, "buffer %s has a .stride below .cols, or no .cols", options.name);
    }
    double elements = (double)options.count + (double)options.offset +
                      (double)options.rows * (double)MAX(options.stride, options.cols);
    if (elements > LARGEST_BUFFER)
        author_error(session, "buffer %s has an absurd size", options.name);
    if ((options.low != 0 || options.high != 0) && !(options.low < options.high)) {
        author_error(session, "buffer %s has a .low that is not below its .high", options.name);
    }
    if (session->now.buffers.count == MAX_BUFFERS)
        author_error(session, "a case has over %d buffers", MAX_BUFFERS);
}

static void tally_buffer(Session *session, const Buffer *buffer) {
    Tally *tally = &session->now.tally;
    double bytes = (double)buffer->bytes;
    bool read = buffer->role == ROLE_INPUT || buffer->role == ROLE_IN_OUT;
    bool written = buffer->role == ROLE_OUTPUT || buffer->role == ROLE_IN_OUT;
    if (read && buffer->place == ON_DEVICE) tally->device_input_bytes += bytes;
    if (written && buffer->place != ON_DEVICE) tally->host_output_bytes += bytes;
    if (read && buffer->place != ON_DEVICE) tally->upload_bytes += bytes;
    if (written && buffer->place != ON_DEVICE) tally->download_bytes += bytes;
    if (buffer->role == ROLE_INPUT)
        tally->input_bytes += (double)(buffer->rows * buffer->cols * element_size(buffer->type));
    tally->buffer_bytes += bytes;
    CaseKind kind = session->now.numbered.kind;
    if (buffer->place != ON_DEVICE) tally->host_bytes += bytes;
    bool costs_memory = buffer->place != ON_DEVICE &&
                        !(session->now.numbered.has_free_copies && bytes >= UNCOPIED_BYTES);
    if (costs_memory) tally->copied_host_bytes += bytes;
    if ((session->mode == MODE_TIMED && tally->buffer_bytes > session->room_bytes) ||
        (kind == CASE_FILLED_PROBE && tally->buffer_bytes > MOST_FILLED_BYTES) ||
        (kind == CASE_PROBE && costs_memory &&
         tally->copied_host_bytes >
             (buffer->place == PINNED ? MOST_PINNED_BYTES : MOST_HOST_BYTES)) ||
        (session->now.numbered.compares_values && !session->now.numbered.by_element && written &&
         bytes > MOST_EXPECTED_BYTES)) {
        case_stop(session, CASE_TOO_LARGE);
    }
}

static void fill_input(Session *session, const Buffer *buffer, BufferOptions options) {
    CaseState *now = &session->now;
    size_t length = real_bytes(session, buffer->bytes) / element_size(buffer->type);
    bool has_range = options.low < options.high;
    now->tally.has_value_ranges |= has_range;
    if (has_range && now->numbered.values != VALUES_RANDOM)
        elements_at_ends(buffer->type, buffer->values, length, options, now->numbered.values,
                         &now->random);
    else
        elements_randomise(buffer->type, buffer->values, length, options, &now->random);
}

void *make_buffer(ElementType type, Role role, BufferOptions options) {
    Session *session = session_of_check();
    check_options(session, options);
    Buffer buffer = {.type = type, .role = role, .place = options.place, .is_flat = !options.rows};
    snprintf(buffer.name, sizeof buffer.name, "%s", options.name);
    buffer.may_race = options.may_race;
    buffer.rows = buffer.is_flat ? 1 : options.rows;
    buffer.cols = buffer.is_flat ? options.count : options.cols;
    buffer.stride = MAX(options.stride, buffer.cols);
    buffer.bytes = buffer.rows * buffer.stride * element_size(type);
    buffer.offset_bytes = options.offset * element_size(type);
    tally_buffer(session, &buffer);
    buffer.values = new_array(session, buffer.bytes);
    if ((role == ROLE_INPUT || role == ROLE_IN_OUT) && session->mode != MODE_SIZING) {
        fill_input(session, &buffer, options);
    } else if (role == ROLE_SCRATCH && session_is_timed(session)) {
        memset(buffer.values, 0, buffer.bytes); // or the reference is timed on page faults
    }
    LIST_PUSH(session->now.buffers, buffer);
    return buffer.values;
}

static bool lies_in(const void *pointer, const char *array, size_t bytes) {
    return array && (uintptr_t)pointer - (uintptr_t)array <= bytes;
}

Buffer *buffer_holding(Session *session, const void *pointer) {
    LIST_EACH(buffer, session->now.buffers) {
        if (lies_in(pointer, buffer->values, buffer->bytes)) return buffer;
        if (lies_in(pointer, buffer->expected, buffer->bytes)) {
            author_error(session, "expected(%s) is used where the buffer itself is meant",
                         buffer->name);
        }
    }
    return NULL;
}

Buffer *buffer_named(Session *session, const char *name) {
    LIST_EACH(buffer, session->now.buffers)
        if (same_string(buffer->name, name)) return buffer;
    return NULL;
}

double elements_in(const char *name) {
    Session *session = session_of_check();
    const Buffer *buffer = buffer_named(session, name);
    if (!buffer) author_error(session, "elements_in(\"%s\") names no buffer of the case", name);
    return (double)(buffer->rows * buffer->cols);
}

Buffer *buffer_at(Session *session, const void *pointer, const char *function) {
    Buffer *buffer = buffer_holding(session, pointer);
    if (!buffer || buffer->values != pointer) {
        author_error(session, "%s was given something other than the start of a buffer", function);
    }
    return buffer;
}

Digits element_subscript(const Buffer *buffer, size_t index) {
    Digits text;
    if (buffer->is_flat) {
        snprintf(text.chars, sizeof text.chars, "[%zu]", index);
    } else {
        snprintf(text.chars, sizeof text.chars, "[%u][%u]", (unsigned)(index / buffer->stride),
                 (unsigned)(index % buffer->stride));
    }
    return text;
}

void *expected(const void *values) {
    Session *session = session_of_check();
    Buffer *buffer = buffer_at(session, values, "expected()");
    if (buffer->expected) return buffer->expected;
    buffer->expected = new_array(session, buffer->bytes);
    // Touched now, so that the CPU reference is not timed on page faults.
    if (session->mode != MODE_SIZING && !case_is_probe(session))
        memset(buffer->expected, 0, buffer->bytes);
    return buffer->expected;
}

void *mistaken(const void *values, const char *pattern, const char *explanation) {
    Session *session = session_of_check();
    Buffer *buffer = buffer_at(session, values, "mistaken()");
    if (!pattern || !explanation)
        author_error(session, "mistaken() needs a pattern and an explanation");
    if (buffer->mistake_count == MAX_MISTAKES) {
        author_error(session, "%s has over %d mistaken() arrays", buffer->name, MAX_MISTAKES);
    }
    Mistake mistake = {pattern, explanation, new_array(session, buffer->bytes)};
    buffer->mistakes[buffer->mistake_count++] = mistake;
    return mistake.values;
}

int random_below(int bound) {
    Session *session = session_of_check();
    if (bound <= 0) author_error(session, "random_below(%d) has nothing to choose from", bound);
    return (int)((random_next(&session->now.random) >> 32) * (uint64_t)bound >> 32);
}

double random_between(double low, double high) {
    Session *session = session_of_check();
    return low + (high - low) * random_fraction(&session->now.random);
}

void random_permutation(int *order, int length) {
    for (int i = 0; i < length; i++) {
        int other = random_below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}
