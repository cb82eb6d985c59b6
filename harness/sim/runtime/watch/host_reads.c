#include "sim/runtime/watch/host_reads.h"

#include <stdlib.h>

#include "sim/memory/written.h"
#include "sim/observers/unset/gaps.h"
#include "sim/runtime/call.h"
#include "sim/runtime/steering.h"

enum {
    MOST_RANGES = 16, // of each sort
    LARGEST_DOWNLOAD = 64 << 20,
    LARGEST_MANAGED = 16 << 20,
    MANAGED_BUDGET = 256 << 20, // bytes that one allocation may have us look through
    LEAST_COST = 256 << 10,     // of one look
    WORD = 4
};

// Host memory with gaps in it.
typedef struct {
    uint64_t address;
    size_t size;
    uint8_t *written; // NULL for no range
    Allocation *source;
    int64_t source_offset; // negative if the rows were moved, so that places differ
    SourceLine fetched_at;
    Finding finding; // for a download, whose source may be gone when it is needed
    size_t cost;
    bool is_reported;
} Range;

bool host_has_hooks, host_has_gaps;
static Range ranges[2 * MOST_RANGES];
static Range *const downloads = ranges, *const managed = ranges + MOST_RANGES;
static size_t download_count;
static bool has_threads;

#define EACH_RANGE(range, first, count)                                                            \
    for (Range *range = (first); range < (first) + (count); range++)                               \
        if (range->written)

bool host_reads_are_seen(void) {
    return host_has_hooks && !steering.samples_itself && !steering.schedule.budget;
}

static void drop(Range *range) {
    if (range->source && range->source->written == range->written) range->source->written = NULL;
    free(range->written);
    finding_free(&range->finding);
    *range = (Range){0};
    host_has_gaps = false;
    EACH_RANGE(other, ranges, COUNT_OF(ranges)) host_has_gaps = true;
}

static uint8_t *byte_at(const Range *range, size_t offset) {
    return as_pointer(range->address + offset);
}

// The first from `offset` on, or `end`.
static size_t next_gap(const Range *range, size_t offset, size_t end) {
    for (; offset < end; offset += WRITTEN_STRIDE) {
        uint64_t gaps = written_mask(offset, end) & ~written_word(range->written, offset);
        if (gaps) return offset - offset % 8 + (size_t)__builtin_ctzll(gaps);
    }
    return end;
}

#define EACH_GAP(at, range, start, end, step)                                                      \
    for (size_t at = next_gap(range, start, end); at < (end);                                      \
         at = next_gap(range, at + (step), end))

uint8_t *download_begin(const Allocation *from, size_t offset, size_t span, uint64_t to,
                        size_t host_span, bool keeps_places) {
    if (!host_reads_are_seen() || !from->written || host_span > LARGEST_DOWNLOAD ||
        all_written(from->written, offset, span))
        return NULL;
    Range *range = &downloads[download_count++ % MOST_RANGES];
    drop(range);
    *range = (Range){to,
                     host_span,
                     written_create(host_span),
                     (Allocation *)from,
                     keeps_places ? (int64_t)offset : -1,
                     call_origin(),
                     .finding = finding_for_gap(from, offset, span)};
    written_fill(range->written, 0, host_span, true);
    return range->written;
}

void download_end(void) {
    const Range *range = &downloads[(download_count - 1) % MOST_RANGES];
    uint8_t pattern[8];
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = gap_pattern_at(range->address + i);
    for (size_t at = 0; at < range->size; at += sizeof pattern) {
        uint8_t bits = range->written[at / 8];
        if (bits == UINT8_MAX) continue;
        if (!bits && at + sizeof pattern <= range->size)
            memcpy(byte_at(range, at), pattern, sizeof pattern);
        else
            EACH_GAP(gap, range, at, MIN(at + sizeof pattern, range->size), 1)
        *byte_at(range, gap) = pattern[gap - at];
    }
    host_has_gaps = true;
    host_hooks_wake();
}

// Managed memory goes by whole words: one byte holds the pattern by chance too often.
static uint32_t *word_at(const Range *range, size_t offset) {
    return (uint32_t *)byte_at(range, offset - offset % WORD);
}

static void close_word(Range *range, size_t offset) {
    mark_written(range->written, offset - offset % WORD, WORD);
}

static void fill_gaps(Range *range) {
    EACH_GAP(at, range, 0, range->size, WORD - at % WORD) {
        if (any_written(range->written, at - at % WORD, WORD) || *word_at(range, at))
            close_word(range, at);
        else
            *word_at(range, at) = GAP_PATTERN;
    }
}

void watch_managed(Allocation *allocation) {
    if (!host_reads_are_seen() || has_threads || allocation->size > LARGEST_MANAGED) return;
    for (Range *range = managed; range < managed + MOST_RANGES; range++) {
        if (range->written && !range->source->freed) continue;
        drop(range);
        size_t size = allocation->size - allocation->size % WORD;
        *range = (Range){allocation->address, size, written_create(allocation->size),
                         .source = allocation};
        written_fill(range->written, size, 8, true); // past the last whole word
        for (uint32_t *word = word_at(range, 0), *end = word + size / WORD; word < end; word++)
            *word = GAP_PATTERN;
        host_has_gaps = true;
        host_hooks_wake();
        return;
    }
}

// Brings the bits up to date with what the host has written, and puts `value` in the gaps. In much
// random data, some word alone may be the pattern.
static void find_gaps(Range *range, uint32_t value) {
    uint32_t *words = word_at(range, 0);
    bool is_large = range->size > LEAST_COST;
    for (uint8_t *bits = range->written, *end = bits + round_up(range->size, 8) / 8; bits < end;
         bits++, words += 2) {
        if (*bits == UINT8_MAX) continue;
        uint8_t changed =
            (words[0] != GAP_PATTERN ? 0x0F : 0) | (words[1] != GAP_PATTERN ? 0xF0 : 0);
        uint8_t now = *bits |= changed && !*bits && is_large ? UINT8_MAX : changed;
        if (!(now & 0x0F)) words[0] = value;
        if (!(now & 0xF0)) words[1] = value;
    }
}

void managed_lend(void) {
    EACH_RANGE(range, managed, MOST_RANGES) {
        if (!range->source->freed) find_gaps(range, 0);
        if (range->source->freed || all_written(range->written, 0, range->size))
            drop(range);
        else
            range->source->written = range->written;
    }
}

void managed_take_back(void) {
    EACH_RANGE(range, managed, MOST_RANGES) {
        range->source->written = NULL;
        range->cost += MAX(range->size, LEAST_COST);
        if (range->cost > MANAGED_BUDGET || has_threads ||
            next_gap(range, 0, range->size) == range->size)
            drop(range);
        else
            fill_gaps(range);
    }
}

void managed_stop_watching(void) {
    has_threads = true;
    managed_lend();
    managed_take_back();
}

// Whether this gap holds the pattern, and so do the next few, if its page has them.
static bool is_untouched(const Range *range, size_t offset) {
    size_t end =
        MIN(range->size, round_up(range->address + offset + 1, os_page_size()) - range->address);
    int seen = 0;
    EACH_GAP(at, range, offset, end, 1) {
        if (*byte_at(range, at) != gap_pattern_at(range->address + at)) return false;
        if (++seen == WORD) break;
    }
    return true;
}

static Finding finding_for_managed(Range *range) {
    find_gaps(range, GAP_PATTERN);
    range->source->written = range->written;
    Finding finding = finding_for_gap(range->source, 0, range->size);
    range->source->written = NULL;
    return finding;
}

// A kernel that has gone wrong leaves gaps too. A blank download has its own warning, and so may a
// grid that is too small.
static bool is_explained(const Range *range, SourceLine left_at) {
    const Finding *known;
    for (size_t i = 0; (known = finding_at(i)); i++) {
        SourceLine at = finding_line(known, 0);
        bool is_its_own = known->kind == FINDING_UNINITIALIZED && at.file &&
                          (same_source_line(at, range->fetched_at) ||
                           (known->locations.count == 1 && same_source_line(at, left_at)));
        if (known->severity == SEVERITY_ERROR || is_its_own) return true;
    }
    return false;
}

static void report(Range *range, size_t offset) {
    if (range->is_reported) return;
    range->is_reported = true;
    Finding finding = range >= managed ? finding_for_managed(range) : finding_copy(&range->finding);
    if (is_explained(range, finding_line(&finding, 0))) {
        finding_free(&finding);
        return;
    }
    size_t element = range->source->element_bytes;
    if (range->source_offset < 0)
        text_add(&finding.message, ", and the host uses one of them");
    else
        text_add(&finding.message, ", and the host uses %s %s", element ? "element" : "byte",
                 SIZE(((size_t)range->source_offset + offset) / MAX(element, 1)));
    finding_point_at(&finding, origin_of_caller(), "the host uses it here");
    finding_point_at(&finding, range->fetched_at, "fetched here");
    finding_submit(finding);
}

static void judge(Range *range, HostAccess how, size_t start, size_t end) {
    if (how == HOST_LOADS && any_written(range->written, start, end - start)) return;
    // Without a plain type, gaps are most likely a struct's padding.
    bool matters = how == HOST_LOADS ||
                   (how == HOST_PASSES_ON && range->source->element && !range->source->pitch);
    if (range >= managed) {
        start -= start % WORD;
        end = round_up(end, WORD);
    }
    size_t step = 1;
    EACH_GAP(at, range, start, end, step) {
        bool is_word = (range->address + at) % WORD == 0 && at + WORD <= end &&
                       !any_written(range->written, at, WORD);
        step = is_word ? WORD : 1;
        if (is_untouched(range, at)) {
            if (matters) report(range, at);
            memset(byte_at(range, at), 0, step);
        }
        mark_written(range->written, at, step);
    }
}

void host_accesses(HostAccess how, uint64_t address, size_t size) {
    if (!host_has_gaps) return;
    runtime_lock();
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        // The latest download comes first.
        Range *range =
            i < MOST_RANGES ? &downloads[(download_count - 1 - i) % MOST_RANGES] : &ranges[i];
        uint64_t start = MAX(address, range->address),
                 end = MIN(address + size, range->address + range->size);
        if (start >= end || (range >= managed && range->source->freed) ||
            all_written(range->written, start - range->address, end - start))
            continue;
        LOCKED_CALL(); // so that our own look at a watched page is not taken for the host's
        judge(range, how, start - range->address, end - range->address);
    }
    runtime_unlock();
}
