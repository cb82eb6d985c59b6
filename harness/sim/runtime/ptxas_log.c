// `ptxas -v` reports on each kernel like this:
//
//     ptxas info    : Function properties for _Z4fillPi
//         64 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
//     ptxas info    : Used 12 registers, used 0 barriers, 96 bytes cumulative stack size, ...
#include "sim/runtime/ptxas_log.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/files.h"

const char *ptxas_log(void) {
    static char *log;
    const char *path = getenv("WARPWISE_PTXAS_LOG");
    if (!log && path) log = file_read(path);
    return log ? log : "";
}

static uint32_t number_before(const char *report, const char *words) {
    const char *at = strstr(report, words);
    if (!at) return 0;
    while (at > report && isdigit((unsigned char)at[-1])) at--;
    return (uint32_t)strtoul(at, NULL, 10);
}

KernelResources ptxas_log_find(const char *log, const char *symbol) {
    char *heading = format_string("Function properties for %s\n", symbol);
    const char *start = strstr(log, heading);
    free(heading);
    const char *usage = start ? strstr(start, ": Used ") : NULL;
    if (!usage) return (KernelResources){0};
    char *report = copy_chars(start, (size_t)(usage - start) + strcspn(usage, "\n"));
    uint32_t frame = number_before(report, " bytes stack frame");
    uint32_t with_calls = number_before(report, " bytes cumulative stack size");
    KernelResources resources = {true, number_before(report, " registers"), MAX(frame, with_calls),
                                 number_before(report, " bytes spill stores")};
    free(report);
    return resources;
}

KernelResources ptxas_log_find_for(const char *log, const char *symbol, int architecture) {
    char *heading = format_string("entry function '%s' for 'sm_%d'", symbol, architecture);
    const char *start = strstr(log, heading);
    free(heading);
    return start ? ptxas_log_find(start, symbol) : (KernelResources){0};
}
