#include "sim/timing/line_table.h"

#include <stdlib.h>

#include "base/alloc.h"

static LineEntry *place_of(const LineTable *table, uint64_t stored_key) {
    size_t at = stored_key * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    for (;; at++) {
        LineEntry *entry = &table->entries[at & (table->capacity - 1)];
        if (entry->key == stored_key || !entry->key) return entry;
    }
}

static void grow(LineTable *table) {
    LineTable old = *table;
    table->capacity = MAX(4 * old.capacity, 256);
    table->entries = alloc_zeroed(table->capacity, sizeof(LineEntry));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key) *place_of(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

LineEntry *line_table_entry(LineTable *table, uint64_t key) {
    if (4 * table->count >= 3 * table->capacity) grow(table);
    LineEntry *entry = place_of(table, key + 1);
    table->count += !entry->key;
    entry->key = key + 1;
    return entry;
}

void line_table_forget(LineTable *table, double stamp) {
    LineTable old = *table;
    *table = (LineTable){alloc_zeroed(old.capacity, sizeof(LineEntry)), 0, old.capacity};
    for (const LineEntry *entry = old.entries; entry < old.entries + old.capacity; entry++)
        if (entry->key && entry->stamp > stamp) *line_table_entry(table, entry->key - 1) = *entry;
    free(old.entries);
}

void line_table_free(LineTable *table) {
    free(table->entries);
    *table = (LineTable){0};
}
