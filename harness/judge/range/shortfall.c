// Say that 65,535 blocks are launched for 2^26 floats of output, and no block of the sample stores
// more than 1,024 bytes. Then all of them together store a quarter of the output at most.
//
// Not every answer's work shows in every measure: a texture fetch is no load, for one. So a measure
// is trusted only if the same answer met it in a small case that was checked exactly.
#include "judge/range/shortfall.h"

typedef enum {
    OUTPUT_STORED,
    RESULT_STORED,
    INPUT_LOADED,
    BYTES_MOVED,
    INSTRUCTIONS_RUN,
    MEASURE_COUNT
} Measure;

static double needed(const Session *session, Measure measure) {
    const Tally *tally = &session->now.tally;
    if (measure == OUTPUT_STORED) return tally->compared_output_bytes;
    // What is changed in place may be changed only here and there, unless work() says otherwise.
    if (measure == RESULT_STORED)
        return tally->bytes >= 1.99 * tally->compared_bytes ? tally->compared_bytes : 0;
    if (measure == INPUT_LOADED) return tally->bytes >= tally->input_bytes ? tally->input_bytes : 0;
    if (measure == BYTES_MOVED) return tally->bytes;
    return tally->bytes == 0 ? tally->flops : 0;
}

double most_loaded(const LaunchRecord *launch) {
    return (double)launch->counts.of[launch->sampled ? LOAD_CAPACITY : GLOBAL_LOAD_BYTES];
}

double most_stored(const LaunchRecord *launch) {
    const uint64_t *of = launch->counts.of;
    return (double)(launch->sampled ? of[STORE_CAPACITY]
                                    : of[GLOBAL_STORE_BYTES] + 8 * of[GLOBAL_ATOMICS]);
}

static double most_in_launch(const LaunchRecord *launch, Measure measure) {
    if (measure == INSTRUCTIONS_RUN) return (double)launch->counts.of[LANE_INSTRUCTIONS];
    return (measure <= RESULT_STORED ? 0 : most_loaded(launch)) +
           (measure == INPUT_LOADED ? 0 : most_stored(launch));
}

// Where something is timed, work() speaks of the first function alone.
static bool call_counts(const SimulatedCall *call, Measure measure) {
    if (measure == OUTPUT_STORED) return call->is_given[ROLE_OUTPUT];
    if (measure == INPUT_LOADED) return call->is_given[ROLE_INPUT];
    return measure == RESULT_STORED || call->function == 0 || timed_case_count() == 0;
}

static double most_done(const Session *session, Measure measure, const LaunchRecord **largest) {
    double total = 0;
    LIST_EACH(call, session->now.calls) {
        if (!call_counts(call, measure)) continue;
        if (measure <= RESULT_STORED || measure == BYTES_MOVED)
            total += (double)call->result.profile.totals.of[MEMSET_BYTES];
        LIST_EACH(launch, call->result.profile.launches) {
            total += most_in_launch(launch, measure);
            if (!*largest || most_in_launch(launch, measure) > most_in_launch(*largest, measure))
                *largest = launch;
        }
    }
    return total;
}

unsigned measures_met(const Session *session) {
    unsigned met = 0;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (most_done(session, measure, &(const LaunchRecord *){NULL}) >= needed(session, measure))
            met |= 1U << measure;
    }
    return met;
}

Finding grid_too_small(const LaunchRecord *launch, double done, double need) {
    int64_t blocks = (int64_t)launch->counts.of[BLOCKS];
    Finding finding = finding_make(
        FINDING_WRONG_OUTPUT,
        done > 0.999 * need
            ? "The last elements are left out. Is the number of blocks or of rounds capped, or "
              "worked out in float, which holds whole numbers only up to 16,777,216? Use "
              "(n + block - 1) / block. Or does a product in the index overflow?"
            : "A grid that is fixed or capped needs a loop in the kernel that steps by the whole "
              "grid. Without one, launch enough blocks for every element. If there is a loop, does "
              "each round add to the result, or replace it? Or does an int overflow?",
        "with %s block%s of %s threads, ", grouped(blocks).chars, plural(blocks),
        grouped((int64_t)launch->block[0] * launch->block[1] * launch->block[2]).chars);
    finding.pattern = "grid-too-small";
    finding_point_at(&finding, launch->at, NULL);
    return finding;
}

static Finding shortfall(Measure measure, double done, double need, const LaunchRecord *launch) {
    static const char *const verbs[] = {"store", "store", "load", "load and store", "run"};
    static const char *const wants[] = {"bytes, and the output has", "bytes, and the result has",
                                        "bytes, and the input has", "bytes, and the task takes",
                                        "instructions, and the task takes"};
    Finding finding = grid_too_small(launch, done, need);
    text_add(&finding.message, "the kernels %s at most %s %s %s", verbs[measure],
             grouped((int64_t)done).chars, wants[measure], grouped((int64_t)need).chars);
    return finding;
}

bool falls_short(Session *session, unsigned measures, const LaunchRecord *suspect) {
    LIST_EACH(call, session->now.calls)
        if (call->result.launches_left_out) return false;
    if (session->now.tally.cut_short) return false;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        const LaunchRecord *largest = NULL;
        double done = most_done(session, measure, &largest), need = needed(session, measure);
        double enough = measure <= INPUT_LOADED ? need : 0.75 * need; // work() may be an average
        if (!(measures & 1U << measure) || done >= enough || done == 0 || !largest) continue;
        LIST_PUSH(session->now.findings,
                  shortfall(measure, done, need, suspect ? suspect : largest));
        return true;
    }
    return false;
}
