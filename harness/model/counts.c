#include "model/counts.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static const char *counter_key(Counter counter) {
#define COUNTER_NAME(name) #name,
    static char keys[COUNTER_COUNT][32] = {"", WARPWISE_COUNTERS(COUNTER_NAME)};
    if (*keys[counter] >= 'a') return keys[counter];
    for (char *c = keys[counter]; *c; c++) {
        if (*c >= 'A' && *c <= 'Z') *c += 'a' - 'A';
    }
    return keys[counter];
}

void counts_record(Counts *counts, Counter counter, uint64_t amount) {
    bool keeps_maximum = counter >= MOST_BLOCKS && counter <= MOST_STACK_BYTES;
    uint64_t *value = &counts->of[counter];
    *value = keeps_maximum ? MAX(*value, amount) : *value + amount;
}

void counts_add(Counts *total, const Counts *more) {
    // In three loops, which the compiler can do in vectors.
    uint64_t *of = total->of;
    for (size_t c = 1; c < MOST_BLOCKS; c++) of[c] += more->of[c];
    for (size_t c = MOST_BLOCKS; c <= MOST_STACK_BYTES; c++) of[c] = MAX(of[c], more->of[c]);
    for (size_t c = MOST_STACK_BYTES + 1; c < COUNTER_COUNT; c++) of[c] += more->of[c];
}

static Json *write_counts(const void *value) {
    const Counts *counts = value;
    Json *object = json_object();
    for (Counter c = 1; c < COUNTER_COUNT; c++)
        if (counts->of[c])
            json_push(object, json_number((double)counts->of[c]))->key =
                copy_string(counter_key(c));
    return object;
}

static int compare_key(const void *key, const void *counter) {
    return strcmp(key, counter_key(*(const Counter *)counter));
}

static int compare_counters(const void *a, const void *b) {
    return compare_key(counter_key(*(const Counter *)a), b);
}

// A result may list thousands of launches, so this must be quick. Returns 0 for an unknown key.
static Counter counter_with_key(const char *key) {
    static Counter sorted[COUNTER_COUNT - 1];
    if (!sorted[0]) {
        for (Counter c = 1; c < COUNTER_COUNT; c++) sorted[c - 1] = c;
        qsort(sorted, COUNT_OF(sorted), sizeof *sorted, compare_counters);
    }
    const Counter *found = bsearch(key, sorted, COUNT_OF(sorted), sizeof *sorted, compare_key);
    return found ? *found : 0;
}

static void read_counts(void *value, const Json *object) {
    Counts *counts = value;
    JSON_EACH(item, object) {
        Counter counter = item->key ? counter_with_key(item->key) : 0;
        if (counter) schema_from_json(&uint64_schema, &counts->of[counter], item);
    }
}

const Schema counts_schema = {.size = sizeof(Counts), .write = write_counts, .read = read_counts};
