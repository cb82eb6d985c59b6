// Words the uses of values that nothing set: one finding for each origin, on the line where it
// arose.
#include <ctype.h>
#include <stdlib.h>

#include "base/files.h"
#include "sim/observers/debugger/debugger.h"
#include "sim/observers/describe.h"
#include "sim/observers/races/races.h"
#include "sim/observers/unset/gaps.h"
#include "sim/observers/unset/unset.h"

static bool is_same_memory(const Region *a, const Region *b) {
    return a->allocation == b->allocation && a->array == b->array && a->start == b->start;
}

Origin unwritten_origin(Suspects *suspects, const Request *request, int lane, size_t offset) {
    size_t index = 0;
    while (index < suspects->regions.count &&
           !is_same_memory(&suspects->regions.items[index], request->region))
        index++;
    if (index == suspects->regions.count && index <= UINT16_MAX)
        LIST_PUSH(suspects->regions, *request->region);
    return (Origin){ODD_UNWRITTEN,
                    .may_be_early = request->region->array && !suspects->has_met &&
                                    request->site->kind == ACCESS_READ &&
                                    request->warp + 1 < request->warp->block->warps_end,
                    .region = (uint16_t)MIN(index, UINT16_MAX),
                    .thread = request->warp->first_thread + (uint32_t)lane,
                    .byte = byte_in_region(request->region, lane, offset),
                    .site = request->site,
                    .at = request->site->at};
}

// An array that was not filled is one mistake, however many lines read it. So is a struct, whose
// members are stored together.
static bool is_same_mistake(const Misuse *known, const Origin *b, SourceLine used_at) {
    const Origin *a = &known->origin;
    return a->kind == b->kind &&
           (same_source_line(a->at, b->at) ||
            (a->kind == ODD_UNWRITTEN && a->region == b->region) ||
            (a->kind == ODD_VARIABLE && same_source_line(known->used_at, used_at)));
}

Misuse *note_misuse(Suspects *suspects, Origin origin, Use use, SourceLine at) {
    if (suspects->worker->in_doubt) return NULL;
    require_order(suspects->worker);
    if (!origin.at.file) origin.at = at;
    LIST_EACH(misuse, suspects->misuses) {
        if (!is_same_mistake(misuse, &origin, at)) continue;
        misuse->count++;
        return misuse;
    }
    LIST_PUSH(suspects->misuses, (Misuse){origin, use, at, .count = 1});
    return &LIST_LAST(suspects->misuses);
}

static const char *cause_of_unwritten(const Site *site, const Region *region) {
    bool accumulates = site->kind == ACCESS_ATOMIC;
    if (region->array)
        return accumulates
                   ? "Shared memory does not start at zero. Clear it, and call __syncthreads() "
                     "before the first update."
                   : "Shared memory starts as garbage. Every slot that is read must be written "
                     "first, also by threads that have no element of their own. In a sum, let them "
                     "store 0.";
    if (!region->allocation)
        return "A local array starts as garbage. Give it a value where it is declared: = {0}.";
    if (region->allocation->kind == MEMORY_MANAGED)
        return "cudaMallocManaged does not promise to clear memory, though it often holds zeros. "
               "Set the starting values first.";
    if (region->allocation->pitch && !accumulates)
        return "A pitched copy fills only the width of each row, and not the padding. Check that "
               "the width is in bytes, and that a row starts at (char *)base + row * pitch.";
    return accumulates
               ? "cudaMalloc does not clear memory. Set the starting value first, with cudaMemset."
               : "cudaMalloc does not clear memory. Check that a copy or a cudaMemset fills it "
                 "first, and that its size is in bytes, not in elements.";
}

static void describe_unwritten(Finding *finding, const Origin *origin, const Region *region) {
    text_add(&finding->message, " %s ", verb_of(origin->site->kind));
    describe_place(&finding->message, origin->site, region, origin->byte);
    text_add(&finding->message, ", which nothing has written");
    const Allocation *allocation = region->allocation;
    if (!allocation || !explain_gap(finding, allocation))
        text_add(&finding->cause, "%s", cause_of_unwritten(origin->site, region));
    if (allocation) finding_point_at(finding, allocation->allocated_at, "allocated here");
    if (allocation && allocation->kind == MEMORY_MANAGED) finding->severity = SEVERITY_WARNING;
}

// PTX has no names. But a line such as `sum[i] += a * b` mostly needs a start for what it updates.
static void guess_variable(Text *message, SourceLine at) {
    char *source = at.file && is_file(at.file) ? file_read(at.file) : NULL;
    const char *c = source, *name = NULL;
    for (int line = 1; c && line < at.line; line++) c = (c = strchr(c, '\n')) ? c + 1 : NULL;
    for (int depth = 0, length = 0; c && *c && *c != '\n'; c++) {
        depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
        if (depth != 0) continue;
        if (isalnum((unsigned char)*c) || *c == '_' || *c == '.') {
            if (!name || name + length != c) name = c;
            length = (int)(c + 1 - name);
        } else if (name && strchr("+-*/|&^", *c) && c[1] == '=') {
            text_add(message, ", most likely `%.*s`", length, name);
            break;
        }
    }
    free(source);
}

static void describe_origin(Finding *finding, const Suspects *suspects, const Origin *origin,
                            const Region *region) {
    Text *message = &finding->message, *cause = &finding->cause;
    describe_thread(message, suspects->worker, origin->thread);
    switch (origin->kind) {
    case ODD_UNWRITTEN:
        if (region) describe_unwritten(finding, origin, region);
        break;
    case ODD_VARIABLE:
        text_add(message, " uses a variable that nothing has set");
        guess_variable(message, origin->at);
        text_add(cause, "A variable starts as garbage, not as 0. Give it a value where it is "
                        "declared, as in float sum = 0.");
        break;
    case ODD_EXITED_SOURCE:
        text_add(message,
                 " shuffles a value from lane %d, which has exited; the result is undefined",
                 (int)origin->byte);
        text_add(cause, "Usually threads past the end of the data return early. Keep them, and let "
                        "them bring a neutral value such as 0.");
        break;
    case ODD_MISSING_SOURCE:
    case ODD_SOURCE_OUTSIDE_MASK:
        text_add(message, " shuffles a value from lane %d, which %s; the result is undefined",
                 (int)origin->byte,
                 origin->kind == ODD_MISSING_SOURCE ? "the block does not have"
                                                    : "is not in the mask");
        text_add(
            cause,
            "An H100 gives 0 there, which a sum survives, but nothing promises it. Let all 32 "
            "lanes "
            "take part and bring a neutral value, or use the result only if that lane takes part.");
        break;
    default:
        text_add(message, " makes a NaN (not a number) here");
        text_add(cause,
                 "A NaN comes from 0 / 0, inf - inf, 0 * inf or inf / inf, or from the root or the "
                 "logarithm of a negative number. Look for an overflow, or for a row with nothing "
                 "in it.");
    }
}

static FindingKind kind_of(OddValue kind) {
    return kind <= ODD_VARIABLE ? FINDING_UNINITIALIZED
           : kind < ODD_NEW_NAN ? FINDING_INACTIVE_LANE
                                : FINDING_NAN;
}

// The copy or the launch that should have filled it may be the one that failed.
static bool follows_a_refusal(void) {
    return findings_have_error(FINDING_API_ERROR) || findings_have_error(FINDING_BAD_LAUNCH);
}

// A read that only came too early is half of a race, and is reported as that.
static void report(Suspects *suspects, bool launch_has_ended) {
    static const char *const labels[] = {"it is stored here", "it decides a branch here",
                                         "it is part of an address here", "it is printed here"};
    LIST_EACH(misuse, suspects->misuses) {
        bool must_wait = misuse->copied_to || misuse->origin.may_be_early;
        if (misuse->is_reported || (must_wait && !launch_has_ended)) continue;
        misuse->is_reported = true;
        const Origin *origin = &misuse->origin;
        const Region *region =
            origin->kind == ODD_UNWRITTEN ? &suspects->regions.items[origin->region] : NULL;
        if (region && was_raced_on(suspects->worker, memory_of(suspects->worker, region))) continue;
        if (region && region->allocation && follows_a_refusal()) continue;
        if (region && region->allocation &&
            report_held_copy(region->allocation, (size_t)origin->byte, 1))
            continue;
        Finding finding = {kind_of(origin->kind), usual_severity(kind_of(origin->kind)),
                           .count = misuse->count};
        finding_point_at(&finding, shown_line(origin->at), NULL);
        describe_origin(&finding, suspects, origin, region);
        if (!launch_has_ended && region && (region->array || region->allocation))
            text_add(&finding.cause, " If another thread is meant to write it first, nothing makes "
                                     "this one wait: that is a race.");
        if (!same_source_line(misuse->used_at, origin->at))
            finding_point_at(&finding, misuse->used_at, labels[misuse->use]);
        if (origin->site) point_at_call(&finding, origin->site->in);
        // The warning of a grid that is too small says less than this.
        if (launch_has_ended && !misuse->copied_to && region && region->allocation)
            finding_withdraw(FINDING_UNINITIALIZED, SEVERITY_WARNING,
                             region->allocation->filling.at);
        if (misuse->copied_to)
            hold_for_later_use(misuse->copied_to, misuse->copied_offset, finding);
        else
            finding_submit(finding);
    }
}

void report_misuses(Suspects *suspects) {
    report(suspects, true);
}

void report_misuses_for_debugger(Suspects *suspects) {
    if (suspects->misuses.count && debugger_wants_errors_early()) report(suspects, false);
}
