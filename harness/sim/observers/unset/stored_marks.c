#include "sim/observers/unset/stored_marks.h"

typedef struct StoredMark {
    uint64_t key, turn;
    Mark mark;
} StoredMark;

// A stack may move, so its words go by their thread.
uint64_t stack_key(const Warp *warp, int lane, size_t position) {
    return UINT64_C(1) << 63 | (uint64_t)(warp->index * WARP_SIZE + (uint32_t)lane) << 32 |
           position / WORD_BYTES;
}

uint64_t key_of(const Request *request, int lane, size_t offset) {
    const Region *region = request->region;
    if (region->lane_stride) return stack_key(request->warp, lane, offset % region->lane_stride);
    return (uintptr_t)(region->bytes + offset) / WORD_BYTES;
}

static size_t place_of(uint64_t key) {
    return key * 0x9E3779B97F4A7C15U >> (64 - TABLE_BITS);
}

static bool is_filled(const StoredMarks *stored, size_t place) {
    return stored->filled[place / 64] >> place % 64 & 1;
}

Mark stored_mark(const StoredMarks *stored, const Warp *warp, uint64_t key) {
    if (!is_filled(stored, place_of(key))) return (Mark){0};
    const StoredMark *entry = &stored->table[place_of(key)];
    return entry->key == key && entry->turn == warp->block->turn ? entry->mark : (Mark){0};
}

void store_mark(StoredMarks *stored, const Warp *warp, uint64_t key, Mark mark) {
    if (!mark.bits && !stored_mark(stored, warp, key).bits) return;
    if (!stored->table) stored->table = alloc_resize(NULL, 1 << TABLE_BITS, sizeof(StoredMark));
    size_t place = place_of(key);
    stored->table[place] = (StoredMark){key, warp->block->turn, mark};
    stored->has_nans |= mark.bits && is_nan_mark(mark);
    if (is_filled(stored, place) == (mark.bits != 0)) return;
    stored->filled[place / 64] ^= UINT64_C(1) << place % 64;
    stored->count = mark.bits ? stored->count + 1 : stored->count - 1;
}

Lanes lanes_near_marks(const StoredMarks *stored, const Request *request) {
    Lanes near = 0;
    for (Lanes rest = stored->count ? request->shape->lanes : 0; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        uint64_t key = key_of(request, lane, lane_offset(request, lane));
        for (uint32_t byte = 0; byte < request->site->width; byte += WORD_BYTES)
            near |= (Lanes)is_filled(stored, place_of(key++)) << lane;
    }
    return near;
}

void forget_stored_marks(StoredMarks *stored) {
    if (stored->count) *stored = (StoredMarks){.table = stored->table};
}
