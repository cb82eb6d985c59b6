// cudaMemset takes an int, so the runtime sees 0.5f as 0. Only the source shows the mistake.
#ifndef TOOLCHAIN_MEMSETS_H
#define TOOLCHAIN_MEMSETS_H

#include "model/finding.h"

void advise_on_memsets(Findings *findings, const char *path, const char *source);

#endif
