// PTX has no limit on registers, so only ptxas knows what a kernel really needs.
#ifndef SIM_RUNTIME_PTXAS_LOG_H
#define SIM_RUNTIME_PTXAS_LOG_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool found;
    uint32_t registers, stack_bytes, spilled_bytes;
} KernelResources;

// The text of the file that WARPWISE_PTXAS_LOG names; empty if there is none.
const char *ptxas_log(void);
KernelResources ptxas_log_find(const char *log, const char *symbol);
// From the report for one architecture, such as 90.
KernelResources ptxas_log_find_for(const char *log, const char *symbol, int architecture);

#endif
