// require(), and COMPARE(), which holds an output against the expected one, and words the finding
// if it differs.
#include <math.h>

#include "base/intern.h"
#include "judge/api/buffers.h"
#include "judge/api/probe_values.h"
#include "judge/diagnosis/patterns.h"
#include "judge/remote/messages.h"

enum { NEAR_MISS = 100 }; // times the tolerance; beyond that, the tolerance is beside the point

static void add_launch_facts(Session *session, Difference *d) {
    Profile profile = case_profile(session, ANY_FUNCTION);
    d->small_cases_pass = session->now.numbered.kind >= CASE_REORDERED;
    d->used_textures = profile.totals.of[TEXTURE_FETCHES] > 0;
    profile_free(&profile);
    const CaseState *now = &session->now;
    if (!now->calls.count || !LIST_LAST(now->calls).result.profile.launches.count) return;
    const LaunchRecord *launch = &LIST_LAST(LIST_LAST(now->calls).result.profile.launches);
    d->grid_x = launch->grid[0];
    d->grid_y = launch->grid[1];
    d->block_x = launch->block[0];
    d->block_y = launch->block[1];
    const uint64_t *totals = LIST_LAST(now->calls).result.profile.totals.of;
    d->ran_without_storing = !totals[GLOBAL_STORE_BYTES] && !totals[GLOBAL_ATOMICS];
}

static const Mistake *known_mistake(const Buffer *buffer, Difference d) {
    for (int i = 0; i < buffer->mistake_count; i++) {
        d.expected = buffer->mistakes[i].values;
        if (first_wrong(&d) == d.rows * d.cols) return &buffer->mistakes[i];
    }
    return NULL;
}

static size_t count_wrong(Session *session, const Buffer *buffer, const Difference *d) {
    size_t wrong = 0;
    for (size_t element = 0; element < d->rows * d->cols; element++) {
        size_t index = difference_index(d, element);
        if (isnan(element_at(d->type, d->expected, index))) {
            author_error(session, "the reference gives NaN for %s%s", buffer->name,
                         element_subscript(buffer, index).chars);
        }
        wrong += !close_enough(d, index, index);
    }
    return wrong;
}

static void describe_first(Session *session, Text *message, const Buffer *buffer,
                           const Difference *d, size_t first) {
    size_t wrong = count_wrong(session, buffer, d);
    size_t total = d->rows * d->cols;
    size_t index = difference_index(d, first);
    text_add(message, "%s%s should be %s", buffer->name, element_subscript(buffer, index).chars,
             element_text(d->type, d->expected, index).chars);
    bool untouched = is_untouched(d, index);
    if (untouched && !d->before) {
        text_add(message, ", but was never written");
    } else {
        text_add(message, ", but is %s%s", untouched ? "still " : "",
                 element_text(d->type, d->found, index).chars);
    }
    double want = element_at(d->type, d->expected, index);
    if (fabs(element_at(d->type, d->found, index) - want) < NEAR_MISS * allowed_error(d, want)) {
        text_add(message, " (an error of up to %.2g is allowed)", allowed_error(d, want));
    }
    if (total > 1) {
        text_add(message, "; %s of %s elements %s wrong", grouped((int64_t)wrong).chars,
                 grouped((int64_t)total).chars, wrong == 1 ? "is" : "are");
    }
}

static WrongElement wrong_element(const Buffer *buffer, const Difference *d, size_t index) {
    return (WrongElement){
        interned_format("%s%s", buffer->name, element_subscript(buffer, index).chars),
        interned(buffer->name), index * element_size(d->type),
        interned(element_text(d->type, d->expected, index).chars),
        interned(element_text(d->type, d->found, index).chars)};
}

static void point_at_only_launch(const Session *session, Finding *finding) {
    const Launches *launches =
        session->now.calls.count ? &LIST_LAST(session->now.calls).result.profile.launches : NULL;
    if (launches && launches->count == 1) finding_point_at(finding, launches->items[0].at, NULL);
}

static Finding wrong_output(Session *session, const Buffer *buffer, const Difference *d,
                            size_t first) {
    Finding finding = {.kind = FINDING_WRONG_OUTPUT};
    finding.element = wrong_element(buffer, d, difference_index(d, first));
    describe_first(session, &finding.message, buffer, d, first);
    const Mistake *mistake = known_mistake(buffer, *d);
    if (mistake) text_add(&finding.cause, "%s", mistake->explanation);
    finding.pattern = mistake ? mistake->pattern : recognise_pattern(d, &finding.cause);
    const char *error = session->now.last_result.last_error;
    if (session->mode != MODE_SIMULATOR && *error)
        text_add(&finding.cause, "%sThe call left a CUDA error: %s.", finding.pattern ? " " : "",
                 error);
    session->now.tally.wrong_output_size = mistake ? SIZE_MAX : d->rows * d->cols;
    size_t index = difference_index(d, first);
    session->now.tally.left_untouched = is_untouched(d, index);
    if (session->mode == MODE_SIMULATOR && buffer->address &&
        (d->before || !is_untouched(d, index)))
        remote_name_writer(session, buffer->address + index * element_size(d->type), &finding);
    if (d->small_cases_pass && !finding.locations.count) point_at_only_launch(session, &finding);
    if (d->rows > 1) finding.picture = difference_picture(d, session->request->images);
    return finding;
}

void compare_buffer(Comparison comparison) {
    Session *session = session_of_check();
    Buffer *buffer = buffer_at(session, comparison.buffer, "COMPARE()");
    session->now.tally.checks++;
    size_t bytes =
        buffer->is_compared ? 0 : buffer->rows * buffer->cols * element_size(buffer->type);
    session->now.tally.compared_bytes += (double)bytes;
    if (buffer->role == ROLE_OUTPUT) session->now.tally.compared_output_bytes += (double)bytes;
    buffer->is_compared = true;
    if (case_is_probe(session)) probe_look_at_end(session, buffer);
    if (case_is_probe(session)) probe_compare(session, buffer, comparison);
    if (session->mode == MODE_SIZING || case_is_probe(session)) return;
    if (!buffer->expected)
        author_error(session, "COMPARE(%s) comes before any expected()", buffer->name);
    if (buffer->role != ROLE_SCRATCH && !buffer->address) {
        author_error(session, "COMPARE(%s): no CALL() has been given this buffer", buffer->name);
    }
    if (!(comparison.roundings >= 0 && comparison.magnitude >= 0 && comparison.absolute >= 0 &&
          isfinite(comparison.roundings + comparison.magnitude + comparison.absolute))) {
        author_error(session, "COMPARE(%s) has a tolerance that is negative or not finite",
                     buffer->name);
    }
    Difference d = {buffer->type, buffer->values, buffer->expected, buffer->before,
                    buffer->rows, buffer->cols,   buffer->stride,   .tolerance = comparison};
    size_t first = first_wrong(&d);
    if (first < d.rows * d.cols) {
        add_launch_facts(session, &d);
        case_fail(session, wrong_output(session, buffer, &d, first));
    }
    buffer_forget_evidence(buffer);
}

void require(bool condition, const char *format, ...) {
    Session *session = session_of_check();
    session->now.tally.checks++;
    if (condition || session->mode == MODE_SIZING || case_is_probe(session)) return;
    Finding finding = {.kind = FINDING_REQUIREMENT};
    TEXT_ADD_ARGUMENTS(&finding.message, format);
    const CallResult *last = &session->now.last_result;
    if (*last->stale_error && !*last->last_error) {
        text_add(&finding.cause,
                 "An earlier call left the error \"%s\" unread, and cudaGetLastError() picked it "
                 "up in this one. Call it once just before the launch, to clear it.",
                 last->stale_error);
    }
    case_fail(session, finding);
}
