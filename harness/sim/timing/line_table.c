#include "sim/timing/line_table.h"

#include <stdlib.h>

#include "base/alloc.h"

static void rebuild(LineTable *table, size_t capacity, const double *oldest) {
    LineTable old = *table;
    *table = (LineTable){alloc_zeroed(capacity, sizeof(LineEntry)), 0, capacity};
    for (size_t i = 0; i < old.capacity; i++) {
        const LineEntry *entry = &old.entries[i];
        if (entry->key && (!oldest || entry->stamp > *oldest))
            *line_table_entry(table, entry->key - 1) = *entry;
    }
    free(old.entries);
}

void line_table_grow(LineTable *table) {
    rebuild(table, MAX(4 * table->capacity, 256), NULL);
}

void line_table_forget(LineTable *table, double stamp) {
    rebuild(table, table->capacity, &stamp);
}

void line_table_free(LineTable *table) {
    free(table->entries);
    *table = (LineTable){0};
}
