// Runs ptxas on an answer's PTX: for its errors, and for the registers and stack that each kernel
// would have on the simulated GPU. Occupancy goes by those on the modelled one, so it runs twice.
#ifndef TOOLCHAIN_PTXAS_H
#define TOOLCHAIN_PTXAS_H

#include "toolchain/toolchain.h"

typedef struct {
    Provenance provenance;
    const char *ptx, *target; // a file; "75"
    bool is_relocatable;
    Process simulated, modelled; // each has an id while it runs
} Assembly;

// Optional, for when there is something else to wait for meanwhile.
void assembly_start(Assembly *assembly);
void assembly_abandon(Assembly *assembly);
// Returns whether ptxas takes the PTX, and adds what it printed to `log`.
bool assembly_finish(Assembly *assembly, Text *log);

#endif
