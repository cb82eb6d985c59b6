// A hash table from a line of memory, or any other number, to what a cache model knows of it.
#ifndef SIM_TIMING_LINE_TABLE_H
#define SIM_TIMING_LINE_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key; // plus one, so that 0 marks an empty place
    union {
        double stamp;     // when it came in, by the cache's own clock
        uint64_t nibbles; // the sectors of 16 lines in a row
    };
    uint32_t owner;
    uint16_t waiter;
    uint8_t sectors;
    unsigned fresh : 4, awaited : 4; // sectors that the owner brought, and that the waiter has
} LineEntry;

// Empty when zeroed.
typedef struct {
    LineEntry *entries;
    size_t count, capacity;
} LineTable;

void line_table_grow(LineTable *table);

// A new entry is zeroed. The pointer holds until the next call.
static inline LineEntry *line_table_entry(LineTable *table, uint64_t key) {
    if (4 * table->count >= 3 * table->capacity) line_table_grow(table);
    for (size_t at = ++key * UINT64_C(0x9E3779B97F4A7C15) >> 32;; at++) {
        LineEntry *entry = &table->entries[at & (table->capacity - 1)];
        if (entry->key == key) return entry;
        if (entry->key) continue;
        table->count++;
        entry->key = key;
        return entry;
    }
}

// Keeps only the entries with a later stamp.
void line_table_forget(LineTable *table, double stamp);
void line_table_free(LineTable *table);

#endif
