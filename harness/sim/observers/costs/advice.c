// Accesses that are right but slow, and the pictures that show why.
#include <stdlib.h>

#include "sim/observers/costs/costs.h"
#include "sim/record/findings.h"
#include "sim/record/line_counts.h"

// A request that only straddles a boundary, or a rare conflict, is not worth a word.
static const double WASTEFUL_SECTORS = 1.9, WASTEFUL_PASSES = 1.5;
enum { SECTORS_WORTH_A_WORD = 3 };

static uint64_t lowest_address(const AccessPattern *pattern) {
    uint64_t lowest = UINT64_MAX;
    FOR_ACTIVE_LANES(lane, pattern->lanes) lowest = MIN(lowest, pattern->addresses[lane]);
    return lowest;
}

static Picture draw_worst(const SiteCost *cost) {
    const AccessPattern *pattern = &cost->worst.pattern;
    bool is_shared = cost->worst.space == SPACE_SHARED;
    uint64_t origin = is_shared ? 0 : lowest_address(pattern) / LINE_BYTES * LINE_BYTES;
    uint8_t wavefronts[WARP_SIZE];
    if (is_shared) assign_wavefronts(pattern, wavefronts);
    RequestPicture drawn = {pattern->is_store ? PICTURED_STORE : PICTURED_LOAD, (int)pattern->width,
                            .cost = cost->worst.price.cost, .least = cost->worst.price.least};
    FOR_EACH_LANE(lane) {
        bool is_active = has_lane(pattern->lanes, lane);
        drawn.offsets[lane] = is_active ? (int64_t)(pattern->addresses[lane] - origin) : IDLE_LANE;
        drawn.passes[lane] = is_active && is_shared ? wavefronts[lane] : IDLE_LANE;
    }
    return (Picture){is_shared ? PICTURE_BANKS : PICTURE_SECTORS, .request = drawn};
}

// The distance between neighbouring lanes, if most of them agree on one; else 0.
static int64_t usual_stride(const AccessPattern *pattern) {
    int first = first_lane(pattern->lanes), agreeing = 0, pairs = 0;
    if (first + 1 >= WARP_SIZE || !has_lane(pattern->lanes, first + 1)) return 0;
    uint64_t stride = pattern->addresses[first + 1] - pattern->addresses[first];
    FOR_ACTIVE_LANES(lane, pattern->lanes & pattern->lanes >> 1) {
        pairs++;
        agreeing += pattern->addresses[lane + 1] - pattern->addresses[lane] == stride;
    }
    return 4 * agreeing >= 3 * pairs ? llabs((long long)stride) : 0;
}

static Finding *raise_advice(FindingKind kind, const SiteCost *cost) {
    return finding_raise_worst(kind, cost->site->at, waste_of(cost->worst.price),
                               kind == FINDING_LOCAL_MEMORY ? cost->counts.of[LOCAL_REQUESTS]
                                                            : cost->wasteful_requests);
}

static void advise_on_sectors(const SiteCost *cost, const Picture *picture) {
    const uint64_t *of = cost->counts.of;
    double sectors = (double)(of[GLOBAL_LOAD_SECTORS] + of[GLOBAL_STORE_SECTORS]);
    double least = (double)(of[GLOBAL_LOAD_MIN_SECTORS] + of[GLOBAL_STORE_MIN_SECTORS]);
    Price worst = cost->worst.price;
    if (sectors < WASTEFUL_SECTORS * least || waste_of(worst) < SECTORS_WORTH_A_WORD) return;
    Finding *finding = raise_advice(FINDING_UNCOALESCED, cost);
    if (!finding) return;
    int64_t stride = usual_stride(&cost->worst.pattern);
    text_add(&finding->message, "a warp's %s touches %d sectors of 32 bytes where %d would do",
             cost->worst.pattern.is_store ? "store" : "load", worst.cost, worst.least);
    if (stride > cost->site->width)
        text_add(&finding->cause, "Neighbouring lanes are %s bytes apart, and each uses only %u. ",
                 grouped(stride).chars, cost->site->width);
    else
        text_add(&finding->cause, "The lanes' addresses are scattered. ");
    text_add(&finding->cause, "Let neighbouring values of threadIdx.x take neighbouring elements.");
    finding->picture = picture_copy(picture);
}

static void advise_on_banks(const SiteCost *cost, const Picture *picture) {
    const uint64_t *of = cost->counts.of;
    double passes = (double)(of[SHARED_LOAD_WAVEFRONTS] + of[SHARED_STORE_WAVEFRONTS]);
    if (passes < WASTEFUL_PASSES *
                     (double)(of[SHARED_LOAD_MIN_WAVEFRONTS] + of[SHARED_STORE_MIN_WAVEFRONTS]))
        return;
    Finding *finding = raise_advice(FINDING_BANK_CONFLICT, cost);
    if (!finding) return;
    Price worst = cost->worst.price;
    int64_t stride = usual_stride(&cost->worst.pattern);
    text_add(&finding->message,
             "%d-way bank conflict: a warp's %s takes %d wavefronts where %d would do",
             (worst.cost + worst.least - 1) / worst.least,
             cost->worst.pattern.is_store ? "store" : "load", worst.cost, worst.least);
    bool is_one_place = stride && stride % ((int64_t)BANKS * BANK_BYTES) == 0;
    if (is_one_place && cost->worst.pattern.width > BANK_BYTES)
        text_add(&finding->cause,
                 "Neighbouring lanes are %s bytes apart, so all of them want the same few banks. "
                 "Rows %u bytes longer, or a swizzle, would spread them over all 32.",
                 grouped(stride).chars, cost->worst.pattern.width);
    else if (is_one_place)
        text_add(&finding->cause,
                 "Neighbouring lanes are %s bytes apart, so all of them land in one bank. Rows one "
                 "element longer, or a swizzle, would spread them over all 32.",
                 grouped(stride).chars);
    else if (stride && stride % (2 * MAX((int64_t)cost->worst.pattern.width, BANK_BYTES)) == 0)
        text_add(&finding->cause,
                 "Neighbouring lanes are %s bytes apart, so they share a few of the 32 banks. "
                 "Neighbouring elements, or an odd stride, would use them all.",
                 grouped(stride).chars);
    else
        text_add(&finding->cause, "Several lanes want different words of one bank, and take turns. "
                                  "Word w lives in bank w %% 32.");
    finding->picture = picture_copy(picture);
}

static void advise_on_constants(const SiteCost *cost) {
    if ((double)cost->counts.of[CONSTANT_PASSES] <
        2 * WASTEFUL_PASSES * (double)cost->counts.of[CONSTANT_REQUESTS])
        return;
    Finding *finding = raise_advice(FINDING_CONSTANT_SERIALIZED, cost);
    if (!finding) return;
    text_add(&finding->message,
             "a warp reads %d different addresses of constant memory, one after another",
             cost->worst.price.cost);
    text_add(&finding->cause,
             "Constant memory is fast only when all lanes read the same address. Keep a table that "
             "each lane indexes for itself in shared or global memory.");
}

static void advise_on_locals(const SiteCost *cost) {
    Finding *finding = raise_advice(FINDING_LOCAL_MEMORY, cost);
    if (!finding) return;
    text_add(&finding->message, "this per-thread array is kept in local memory, which is off the "
                                "chip, and not in registers");
    text_add(&finding->cause,
             "Registers cannot be indexed at run time. An array stays in them only if the compiler "
             "knows every index, as in a loop that it unrolls.");
}

static void advise_on_site(const SiteCost *cost) {
    const Site *site = cost->site;
    // The math library's own tables and arrays are none of the learner's doing.
    if (site->kind == ACCESS_ATOMIC || !site->in->at.file) return;
    if (cost->counts.of[LOCAL_REQUESTS] && site->in->flags & FLAG_INDEXED) advise_on_locals(cost);
    if (!cost->worst.price.cost) return;
    if (cost->worst.space == SPACE_CONST) {
        advise_on_constants(cost);
        return;
    }
    Picture picture = draw_worst(cost);
    line_offer_picture(profile_line(site->at), &picture);
    if (cost->worst.space == SPACE_SHARED)
        advise_on_banks(cost, &picture);
    else
        advise_on_sectors(cost, &picture);
}

static int by_waste(const void *a, const void *b) {
    const SiteCost *first = *(const SiteCost *const *)a, *second = *(const SiteCost *const *)b;
    int difference = waste_of(second->worst.price) - waste_of(first->worst.price);
    return difference ? difference : (int)first->site->number - (int)second->site->number;
}

// Worst first, which is the order in which to take the advice.
void advise(const SiteCost *sites, size_t count) {
    const SiteCost **sorted = alloc_resize(NULL, count, sizeof(SiteCost *));
    for (size_t i = 0; i < count; i++) sorted[i] = &sites[i];
    qsort(sorted, count, sizeof(SiteCost *), by_waste);
    for (size_t i = 0; i < count; i++) advise_on_site(sorted[i]);
    free(sorted);
}
