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
    uint16_t sectors, waiter;
} LineEntry;

// Empty when zeroed.
typedef struct {
    LineEntry *entries;
    size_t count, capacity;
} LineTable;

// A new entry is zeroed. The pointer holds until the next call.
LineEntry *line_table_entry(LineTable *table, uint64_t key);
// Keeps only the entries with a later stamp.
void line_table_forget(LineTable *table, double stamp);
void line_table_free(LineTable *table);

#endif
