// Say that each block of a launch leaves a sum in an array of the answer's own, and that in every
// small case the next launch, of one block, loads them all. If in a probe it loads 1,024 sums after
// a launch of 4,096 blocks, the others are lost.
//
// A scan may instead go down level by level. If every small case has a launch of one block, and in
// a probe the third level still has four, then a level is missing.
#include "judge/range/partials.h"

#include "base/intern.h"
#include "judge/range/shortfall.h"

enum { WORD_BYTES = 4, FEWEST_BLOCKS = 4, SPARE_WORDS = 2 }; // a scan needs no last total
enum { FEWEST_LEVELS = 3, LEAST_FAN_IN = 128 }; // any less, and a loop may add up what remains

static uint64_t blocks_of(const LaunchRecord *launch) {
    return launch->counts.of[BLOCKS];
}

static bool may_collect(const Launches *launches, size_t i) {
    return i < launches->count && (blocks_of(&launches->items[i]) == 1 || i == launches->count - 1);
}

// By the launches of one block that follow it at once, or else by the last launch.
static uint64_t words_collected(const Launches *launches, size_t producer) {
    double bytes = most_loaded(&launches->items[producer + 1]);
    for (size_t i = producer + 2; i < launches->count && blocks_of(&launches->items[i]) == 1; i++)
        bytes += most_loaded(&launches->items[i]);
    return (uint64_t)bytes / WORD_BYTES;
}

static bool hands_over(const Launches *launches, size_t i) {
    const LaunchRecord *producer = &launches->items[i];
    return may_collect(launches, i + 1) && blocks_of(producer) >= FEWEST_BLOCKS &&
           !producer->counts.of[GLOBAL_ATOMICS];
}

static Handover *known_handover(const Handovers *handovers, const LaunchRecord *producer) {
    LIST_EACH(known, handovers->pairs) {
        if (same_string(known->producer, producer->kernel) &&
            same_string(known->collector, producer[1].kernel))
            return known;
    }
    return NULL;
}

static bool leaves_partials(const LaunchRecord *launch) {
    const uint64_t *of = launch->counts.of;
    return of[GLOBAL_STORE_BYTES] >= of[RESULT_CAPACITY] + WORD_BYTES * of[BLOCKS];
}

static const LaunchRecord *narrowest(const Launches *launches) {
    const LaunchRecord *found = launches->items;
    LIST_EACH(launch, *launches)
        if (blocks_of(launch) < blocks_of(found)) found = launch;
    return launches->count ? found : NULL;
}

void handovers_learn(Handovers *handovers, const Session *session) {
    LIST_EACH(call, session->now.calls) {
        const Launches *launches = &call->result.profile.launches;
        if (launches->count && blocks_of(narrowest(launches)) > 1) handovers->may_stay_wide = true;
        for (size_t i = 0; i < launches->count; i++) {
            if (!hands_over(launches, i)) continue;
            const LaunchRecord *producer = &launches->items[i];
            if (!known_handover(handovers, producer))
                LIST_PUSH(handovers->pairs, (Handover){interned(producer->kernel),
                                                       interned(producer[1].kernel), true});
            known_handover(handovers, producer)->always_collects &=
                leaves_partials(producer) &&
                words_collected(launches, i) + SPARE_WORDS >= blocks_of(producer);
        }
    }
}

static Finding dropped(const LaunchRecord *producer, uint64_t words) {
    Finding finding =
        finding_make(FINDING_WRONG_OUTPUT,
                     "There are more partial results than this launch has threads for. Let "
                     "it loop over them, or cap the first grid and let that kernel loop.",
                     "the %s blocks of `%s` each leave a partial result, and `%s` loads only %s",
                     grouped((int64_t)blocks_of(producer)).chars, producer->kernel,
                     producer[1].kernel, grouped((int64_t)words).chars);
    finding.pattern = "partials-dropped";
    finding_point_at(&finding, producer[1].at, NULL);
    return finding;
}

static bool lacks_a_level(const SimulatedCall *call, Findings *findings) {
    const Launches *launches = &call->result.profile.launches;
    const LaunchRecord *bottom = narrowest(launches);
    const uint64_t *totals = call->result.profile.totals.of;
    if (!bottom || blocks_of(bottom) < FEWEST_BLOCKS || totals[GLOBAL_ATOMICS] || totals[DOWNLOADS])
        return false;
    int levels = 1;
    for (const LaunchRecord *level = bottom; level > launches->items; level--, levels++) {
        if (!same_string(level[-1].kernel, bottom->kernel) ||
            blocks_of(level - 1) < LEAST_FAN_IN * blocks_of(level))
            break;
    }
    if (levels < FEWEST_LEVELS) return false;
    Finding finding = finding_make(
        FINDING_WRONG_OUTPUT,
        "At smaller sizes the last level has one block. Go on to further levels until it has, or "
        "give each block more elements.",
        "the last of %d levels of `%s` still has %s blocks, and no launch combines their results",
        levels, bottom->kernel, grouped((int64_t)blocks_of(bottom)).chars);
    finding.pattern = "partials-dropped";
    finding_point_at(&finding, bottom->at, NULL);
    LIST_PUSH(*findings, finding);
    return true;
}

// A third level has several blocks only in large cases, so it is taken to be like the second.
static bool should_collect(const Handovers *handovers, const LaunchRecord *producer) {
    const Handover *known = known_handover(handovers, producer);
    if (known) return known->always_collects;
    bool has_model = false;
    LIST_EACH(other, handovers->pairs)
        has_model |= other->always_collects && same_string(other->collector, producer->kernel);
    return has_model && blocks_of(producer + 1) == 1 && leaves_partials(producer);
}

bool drops_partials(const Handovers *handovers, Session *session) {
    LIST_EACH(call, session->now.calls) {
        const Launches *launches = &call->result.profile.launches;
        if (call->result.launches_left_out || call->result.in_doubt) return false;
        if (!handovers->may_stay_wide && lacks_a_level(call, &session->now.findings)) return true;
        for (size_t i = 0; i < launches->count; i++) {
            if (!hands_over(launches, i)) continue;
            const LaunchRecord *producer = &launches->items[i];
            uint64_t words = words_collected(launches, i);
            if (!should_collect(handovers, producer) || words + SPARE_WORDS >= blocks_of(producer))
                continue;
            LIST_PUSH(session->now.findings, dropped(producer, words));
            return true;
        }
    }
    return false;
}
