#include "judge/timing/stopwatch.h"

#include <math.h>

#include "base/clock.h"
#include "judge/api/buffers.h"
#include "judge/api/probe_values.h"
#include "judge/remote/messages.h"
#include "judge/timing/speed.h"

enum { WARM_UP_MS = 20, ROUND_MS = 150, ROUNDS = 4, FEWEST_REPEATS = 5, ROUND_REPEATS = 101 };
enum { TOO_SLOW_TO_REPEAT_MS = 700, REFERENCE_RUNS = 5, WELL_BEYOND = 4 };
static const double steady_spread = 0.05;
static const double messaging_ms = 0.5; // more than a quick exchange with the runner takes

void work(double bytes, double flops) {
    Session *session = session_of_check();
    if (!(bytes >= 0 && flops >= 0 && isfinite(bytes + flops)))
        author_error(session, "work() was given %g bytes and %g flops", bytes, flops);
    session->now.tally.bytes = bytes;
    session->now.tally.flops = flops;
    if (session->mode == MODE_SIZING) case_stop(session, CASE_CUT_SHORT);
}

void bus_work(double upload_bytes, double download_bytes) {
    Session *session = session_of_check();
    if (!(upload_bytes >= 0 && download_bytes >= 0 && isfinite(upload_bytes + download_bytes)))
        author_error(session, "bus_work() was given %g and %g bytes", upload_bytes, download_bytes);
    session->now.tally.upload_bytes += upload_bytes;
    session->now.tally.download_bytes += download_bytes;
}

void reference_begin(void) {
    session_of_check()->now.reference = (ReferenceClock){.best_ms = INFINITY};
}

// Time spent waiting for a core would flatter the GPU. Some systems count CPU time only coarsely.
static double reference_run_ms(const ReferenceClock *reference) {
    double wall = clock_seconds() - reference->start;
    double cpu = clock_cpu_seconds() - reference->cpu_start;
    return 1e3 * (cpu > 0 ? MIN(cpu, wall) : wall);
}

// The best of a few runs, or one run if it is long.
bool reference_again(void) {
    Session *session = session_of_check();
    ReferenceClock *reference = &session->now.reference;
    if (session->mode == MODE_SIZING) return false;
    if (case_is_probe(session)) {
        if (!reference->runs++) return probe_reference_begin(session);
        probe_reference_end(session);
        return false;
    }
    if (reference->runs > 0) {
        double ms = reference_run_ms(reference);
        reference->best_ms = MIN(reference->best_ms, ms);
        reference->total_ms += ms;
        bool for_estimate = session->mode == MODE_SIMULATOR &&
                            session->now.numbered.kind == CASE_LISTED &&
                            session->now.numbered.number > correctness_case_count();
        double enough_ms = session->mode == MODE_TIMED ? 50 : for_estimate ? 5 : 0;
        if (reference->total_ms >= enough_ms || reference->runs == REFERENCE_RUNS) {
            session->now.tally.reference_ms += reference->best_ms;
            return false;
        }
    }
    reference->runs++;
    reference->cpu_start = clock_cpu_seconds();
    reference->start = clock_seconds();
    return true;
}

// Also brings the GPU's clocks up, after it has idled through the CPU reference.
static void measure_ceiling(Session *session, Ceiling ceiling) {
    double rate = (double)remote(session, (Message){OP_CEILING, .detail = ceiling}).value;
    session->ceilings[ceiling] = MAX(session->ceilings[ceiling], rate);
}

// Data that is not well beyond the L2 cache would be found there by the next repeat, so something
// larger is written in between.
static void evict_cache(Session *session) {
    if (session->now.tally.buffer_bytes >= WELL_BEYOND * session->gpu.cache_bytes) return;
    uint64_t bytes = (uint64_t)(2 * session->gpu.cache_bytes);
    if (!session->cache_flush) {
        session->cache_flush =
            remote(session, (Message){OP_ALLOCATE, .bytes = bytes, .detail = ON_DEVICE}).value;
    }
    if (session->cache_flush)
        remote(session, (Message){OP_POISON, session->cache_flush, .bytes = bytes});
}

// The runner's clock is the precise one, and the judge's keeps it honest.
static double timed_call(Session *session, const Call *call, double *least_seen_ms) {
    evict_cache(session);
    double start = clock_seconds();
    double ms = remote_call(session, call, 0);
    *least_seen_ms = MIN(*least_seen_ms, (clock_seconds() - start) * 1e3);
    return ms;
}

static Samples repeat_until_steady(Session *session, const Call *call, double *least_seen_ms) {
    double samples[ROUNDS * ROUND_REPEATS];
    int taken = 0;
    Samples summary = {0};
    for (int round = 0; round < ROUNDS; round++) {
        double end = clock_seconds() + ROUND_MS / 1e3;
        for (int i = 0; i < ROUND_REPEATS && (i < FEWEST_REPEATS || clock_seconds() < end); i++) {
            buffers_restore(session);
            samples[taken++] = timed_call(session, call, least_seen_ms);
        }
        summary = summarise_samples(samples, taken);
        if (summary.spread <= steady_spread || summary.median > ROUND_MS) break;
    }
    return summary;
}

static Samples warm_up_and_repeat(Session *session, const Call *call, double *least_seen_ms) {
    double end = clock_seconds() + WARM_UP_MS / 1e3;
    double first_ms = timed_call(session, call, least_seen_ms);
    if (first_ms > TOO_SLOW_TO_REPEAT_MS) return (Samples){.median = first_ms, .count = 1};
    while (clock_seconds() < end) {
        buffers_restore(session);
        timed_call(session, call, least_seen_ms);
    }
    return repeat_until_steady(session, call, least_seen_ms);
}

void stopwatch_call(Session *session, const Call *call) {
    Tally *tally = &session->now.tally;
    double least_seen_ms = INFINITY;
    if (session->mode == MODE_TIMED_ONCE) {
        measure_ceiling(session, CEILING_MEMORY);
        tally->call_ms += timed_call(session, call, &least_seen_ms);
        return;
    }
    buffers_back_up(session);
    if (tally->upload_bytes + tally->download_bytes > 0) measure_ceiling(session, CEILING_BUS);
    if (tally->flops > tally->bytes || tally->bytes == 0)
        measure_ceiling(session, CEILING_ARITHMETIC);
    measure_ceiling(session, CEILING_MEMORY);
    Samples samples = warm_up_and_repeat(session, call, &least_seen_ms);
    tally->call_ms += MAX(samples.median, least_seen_ms - messaging_ms);
    tally->spread = MAX(tally->spread, samples.spread);
    tally->repeats += samples.count;
}
