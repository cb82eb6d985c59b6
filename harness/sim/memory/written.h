// One bit for each byte of memory, set once the byte is written. The bits have 8 bytes to spare at
// the end, so that they can be handled a word at a time from any position.
#ifndef SIM_MEMORY_WRITTEN_H
#define SIM_MEMORY_WRITTEN_H

#include <string.h>

#include "base/alloc.h"
#include "sim/lanes.h"

enum { WRITTEN_STRIDE = 56 }; // bits that fit a word whichever bit of a byte they start at

static inline size_t written_size(size_t bytes) {
    return bytes / 8 + 9;
}

static inline uint64_t written_word(const uint8_t *bits, size_t offset) {
    uint64_t word;
    memcpy(&word, bits + offset / 8, sizeof word);
    return word;
}

static inline uint64_t written_mask(size_t offset, size_t end) {
    return ((UINT64_C(1) << MIN(end - offset, (size_t)WRITTEN_STRIDE)) - 1) << offset % 8;
}

static inline bool all_written(const uint8_t *bits, size_t offset, size_t size) {
    size_t end = offset + size;
    if (size <= WRITTEN_STRIDE) return !(written_mask(offset, end) & ~written_word(bits, offset));
    uint64_t missing = 0;
    if (offset % 8 == 0) {
        for (size_t word = 0; word < size / 64; word++)
            missing |= ~written_word(bits + offset / 8 + 8 * word, 0);
        offset += size / 64 * 64;
    }
    for (; offset < end; offset += WRITTEN_STRIDE)
        missing |= written_mask(offset, end) & ~written_word(bits, offset);
    return !missing;
}

static inline bool any_written(const uint8_t *bits, size_t offset, size_t size) {
    if (!bits) return size > 0;
    uint64_t found = 0;
    for (size_t end = offset + size; !found && offset < end; offset += WRITTEN_STRIDE)
        found |= written_mask(offset, end) & written_word(bits, offset);
    return found;
}

static inline void mark_written(uint8_t *bits, size_t offset, size_t size) {
    size_t end = offset + size, first = offset / 8, last = end / 8;
    unsigned from_offset = 0xFFU << offset % 8, before_end = (1U << end % 8) - 1;
    if (first == last) {
        bits[first] |= (uint8_t)(from_offset & before_end);
        return;
    }
    bits[first] |= (uint8_t)from_offset;
    memset(bits + first + 1, 0xFF, last - first - 1);
    bits[last] |= (uint8_t)before_end;
}

// Bits for `size` bytes, all clear. The caller frees them.
uint8_t *written_create(size_t size);

// For copies and memsets. As in an Allocation, NULL stands for bits that are all set, and stay so.
void written_fill(uint8_t *bits, size_t first, size_t count, bool value);
void written_copy(uint8_t *to, size_t to_first, const uint8_t *from, size_t from_first,
                  size_t count);

#endif
