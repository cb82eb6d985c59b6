// It goes by content, so the way that a result takes to the host does not matter. A word counts as
// the host's if no kernel stored one like it, and the result held none like it before the call.
#include "sim/observers/costs/host_made.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "sim/engine/worker.h"
#include "sim/record/line_counts.h"

enum { HASH_BITS = 26, WORD_BYTES = 4 };
enum { SMALLEST_RESULT = 4096 }; // the host may finish a reduction

static bool is_on;
static _Atomic uint8_t *seen;   // a bit for each hash; NULL until a result is expected
static atomic_bool cannot_tell; // kernels made words out of narrower stores, or with atomics

static uint32_t hash_of(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word * 0x9E3779B1U >> (32 - HASH_BITS);
}

static bool was_seen(uint32_t hash) {
    return atomic_load_explicit(&seen[hash / 8], memory_order_relaxed) >> hash % 8 & 1;
}

static void remember(const uint8_t *bytes, size_t size) {
    for (size_t at = 0; at + WORD_BYTES <= size; at += WORD_BYTES) {
        uint32_t hash = hash_of(bytes + at);
        if (!was_seen(hash)) atomic_fetch_or(&seen[hash / 8], (uint8_t)(1 << hash % 8));
    }
}

void host_made_count(bool on) {
    free((void *)seen);
    seen = NULL;
    cannot_tell = false;
    is_on = on;
}

void host_made_expect(const void *result, size_t bytes) {
    if (!is_on || bytes < SMALLEST_RESULT) return;
    if (!seen) seen = alloc_zeroed(1 << HASH_BITS >> 3, 1);
    remember((const uint8_t[WORD_BYTES]){0}, WORD_BYTES); // as a memset leaves it
    remember(result, bytes);
}

void host_made_judge(const void *result, size_t bytes) {
    if (!seen || cannot_tell || bytes < SMALLEST_RESULT) return;
    uint64_t made = 0;
    for (size_t at = 0; at + WORD_BYTES <= bytes; at += WORD_BYTES)
        made += was_seen(hash_of((const uint8_t *)result + at)) ? 0 : WORD_BYTES;
    if (made) profile_counts((SourceLine){0})->of[HOST_MADE_BYTES] += made;
}

static void *begin(Worker *worker) {
    return seen ? worker : NULL;
}

static void on_transfer(void *state, const Request *request) {
    (void)state;
    const Site *site = request->site;
    if (site->kind == ACCESS_READ || !request->region->allocation) return;
    if (site->kind == ACCESS_ATOMIC || site->width < WORD_BYTES) {
        cannot_tell = true;
        return;
    }
    FOR_ACTIVE_LANES(lane, request->shape->lanes)
        remember(request->data + (size_t)lane * site->width, site->width);
}

const Observer host_made_observer = {begin, .merge = merge_nothing, .on_transfer = on_transfer};
