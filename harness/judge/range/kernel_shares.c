// Say that in every small case a scan's third kernel stores all of `out`, and that in a probe its
// 65,535 blocks can store a quarter at most. Then its grid has been capped, and it has no loop.
//
// A right answer can look like that too, if the kernel works on partial results of which there are
// only so many. So it is sure only of what goes to or comes from the check's own buffers.
#include "judge/range/kernel_shares.h"

#include <math.h>

#include "base/intern.h"
#include "judge/range/derive.h"
#include "judge/range/shortfall.h"

enum { FEWEST_BYTES = 2048, FEWEST_CASES = 3 };
static const double smallest_share = 1.0 / 16, smallest_sure_share = 1.0 / 3, steady = 1.5;

static double bytes_in_case(const Session *session, ShareKind kind) {
    double bytes = 0;
    Role role = kind == SHARE_LOADED ? ROLE_INPUT : ROLE_OUTPUT;
    LIST_EACH(buffer, session->now.buffers)
        if (buffer->role == role || buffer->role == ROLE_IN_OUT)
            bytes += (double)(buffer->rows * buffer->cols * element_size(buffer->type));
    return bytes;
}

static double most_moved(const LaunchRecord *launch, ShareKind kind) {
    const uint64_t *of = launch->counts.of;
    if (kind == SHARE_OF_RESULTS || of[RESULT_CAPACITY] >= UNKNOWN_CAPACITY)
        return (double)of[RESULT_CAPACITY];
    return kind == SHARE_LOADED ? most_loaded(launch) : most_stored(launch);
}

static double moved_by(const Session *session, const char *kernel, ShareKind kind,
                       const LaunchRecord **last) {
    double bytes = 0;
    LIST_EACH(call, session->now.calls) {
        LIST_EACH(launch, call->result.profile.launches) {
            if (!same_string(launch->kernel, kernel)) continue;
            bytes += most_moved(launch, kind);
            *last = launch;
        }
    }
    return bytes;
}

static double share_of(const Session *session, const char *kernel, ShareKind kind) {
    return moved_by(session, kernel, kind, &(const LaunchRecord *){NULL}) /
           MAX(bytes_in_case(session, kind), 1);
}

static bool is_known(const KernelShares *shares, const char *kernel) {
    LIST_EACH(share, shares->kernels)
        if (same_string(share->kernel, kernel)) return true;
    return false;
}

void shares_learn(KernelShares *shares, const Session *session) {
    if (session->now.tally.buffer_bytes < FEWEST_BYTES) return;
    LIST_EACH(call, session->now.calls) {
        LIST_EACH(launch, call->result.profile.launches) {
            if (is_known(shares, launch->kernel)) continue;
            KernelShare share = {.kernel = interned(launch->kernel)};
            for (ShareKind kind = 0; kind < SHARE_KINDS && !shares->cases; kind++)
                share.least[kind] = INFINITY;
            LIST_PUSH(shares->kernels, share);
        }
    }
    shares->largest_bytes = MAX(shares->largest_bytes, session->now.tally.buffer_bytes);
    LIST_EACH(share, shares->kernels) {
        if (session->now.tally.buffer_bytes == shares->largest_bytes)
            share->in_largest = share_of(session, share->kernel, SHARE_OF_RESULTS);
        for (ShareKind kind = 0; kind < SHARE_KINDS; kind++) {
            double part = share_of(session, share->kernel, kind);
            share->least[kind] = MIN(share->least[kind], part);
            share->most[kind] = MAX(share->most[kind], part);
        }
    }
    shares->cases++;
}

// A kernel that the small cases did not use may have taken over another's work.
static bool is_comparable(const KernelShares *shares, const Session *session) {
    LIST_EACH(call, session->now.calls) {
        if (call->result.launches_left_out) return false;
        LIST_EACH(launch, call->result.profile.launches)
            if (!is_known(shares, launch->kernel)) return false;
    }
    return shares->cases >= FEWEST_CASES && !session->now.tally.cut_short;
}

static bool all_are_steady(const KernelShares *shares) {
    LIST_EACH(share, shares->kernels) {
        double most = share->most[SHARE_OF_RESULTS];
        if (most >= smallest_sure_share && most > steady * share->least[SHARE_OF_RESULTS])
            return false;
    }
    return true;
}

static bool another_does_more(const KernelShares *shares, const Session *session, double by) {
    LIST_EACH(share, shares->kernels)
        if (share_of(session, share->kernel, SHARE_OF_RESULTS) > share->in_largest + by)
            return true;
    return false;
}

// A kernel that leaves out the first block, as the last one of a scan does, has no steady share.
// But its share rises with the size, to nearly all.
static Laggard find_faller(const KernelShares *shares, const Session *session) {
    LIST_EACH(share, shares->kernels) {
        double usual = share->in_largest;
        if (!has_one_size() || usual < 0.7 || usual < share->most[SHARE_OF_RESULTS]) continue;
        Laggard laggard = {.needed = 0.6 * usual * bytes_in_case(session, SHARE_OF_RESULTS)};
        laggard.done = moved_by(session, share->kernel, SHARE_OF_RESULTS, &laggard.launch);
        if (!laggard.launch || laggard.done == 0 || laggard.done >= laggard.needed) continue;
        laggard.is_sure = !laggard.launch->counts.of[GLOBAL_ATOMICS] &&
                          !another_does_more(shares, session, 0.3 * usual);
        return laggard;
    }
    return (Laggard){0};
}

Laggard find_laggard(const KernelShares *shares, const Session *session) {
    if (!is_comparable(shares, session)) return (Laggard){0};
    // A lone kernel's loads are all the loads, which shortfall.c holds to what the task takes.
    ShareKind last = shares->kernels.count > 1 ? SHARE_LOADED : SHARE_STORED;
    for (ShareKind kind = 0; kind <= last; kind++) {
        LIST_EACH(share, shares->kernels) {
            double least = share->least[kind], most = share->most[kind];
            if (least < smallest_share || most > steady * least) continue;
            Laggard laggard = {0};
            laggard.needed = (least == most ? least : 0.8 * least) * bytes_in_case(session, kind);
            laggard.done = moved_by(session, share->kernel, kind, &laggard.launch);
            double missing = (laggard.needed - laggard.done) / bytes_in_case(session, kind);
            laggard.is_sure =
                kind == SHARE_OF_RESULTS && (least >= smallest_sure_share || least == most) &&
                (all_are_steady(shares) || !another_does_more(shares, session, missing / 2));
            if (!laggard.launch || laggard.done == 0 || laggard.done + 1 >= laggard.needed)
                continue;
            // The first launch has nothing to load but the inputs.
            if (kind == SHARE_LOADED && least == most && least >= smallest_sure_share &&
                laggard.launch == session->now.calls.items[0].result.profile.launches.items) {
                laggard.is_sure = laggard.loads = true;
                return laggard;
            }
            // With atomics, it may leave work to whichever block finishes last.
            if (laggard.launch->counts.of[GLOBAL_ATOMICS]) laggard.is_sure = false;
            return laggard;
        }
    }
    return find_faller(shares, session);
}

Finding laggard_finding(Laggard laggard) {
    Finding finding = grid_too_small(laggard.launch, laggard.done, laggard.needed);
    text_add(&finding.message, "`%s` %s at most %s bytes, and this size takes %s or more",
             laggard.launch->kernel, laggard.loads ? "loads" : "stores",
             grouped((int64_t)laggard.done).chars, grouped((int64_t)laggard.needed).chars);
    return finding;
}
