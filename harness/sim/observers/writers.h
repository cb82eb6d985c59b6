// Which thread last wrote each byte of global memory, across launches.
#ifndef SIM_OBSERVERS_WRITERS_H
#define SIM_OBSERVERS_WRITERS_H

#include "sim/engine/kernel.h"

typedef struct {
    uint32_t thread[3], block[3];
    char who[96]; // "thread 37 of block 1"
    const char *kernel;
    SourceLine at;
    bool is_atomic;
} Writer;

// Off at first. Either way, all that was known is forgotten.
void writers_track(bool on);
// False if no kernel has written that byte, or the host has since.
bool writer_of(uint64_t address, Writer *writer);
// For a copy or a memset.
void writers_forget(uint64_t address, size_t size);
// The last element of that size, from `start` up to `end`, that a kernel has written; else `end`.
uint64_t last_written_element(uint64_t start, uint64_t end, size_t size);

#endif
