#include "model/analysis.h"

enum { MOST_REMEDIES = 16 };

const char *const limit_names[LIMIT_COUNT] = {"launch", "latency", "dram",       "l2", "l1",
                                              "shared", "atomics", "arithmetic", "bus"};
static const char *const cap_names[CAP_COUNT] = {"threads", "registers", "shared", "blocks",
                                                 "grid"};

// clang-format off
static const Schema occupancy_schema = STRUCT_OF(Occupancy,
    FIELD(Occupancy, theoretical, double_schema),
    FIELD(Occupancy, achieved, double_schema),
    FIELD(Occupancy, limited_by, (const Schema)ENUM_OF(cap_names)),
    FIELD(Occupancy, registers, uint32_schema));

static const Schema remedy_schema = STRUCT_OF(Remedy,
    FIELD(Remedy, kind, string_schema),
    FIELD(Remedy, text, string_schema),
    INLINE(Remedy, at, source_line_schema),
    FIELD(Remedy, saves_ms, double_schema));

typedef struct {
    double ms[LIMIT_COUNT];
} Busy;
#define BUSY(key, limit) KEYED(key, Busy, ms[limit], double_schema, OMIT_IF_EMPTY)
static const Schema busy_schema = STRUCT_OF(Busy,
    BUSY("launch", LIMIT_LAUNCH), BUSY("latency", LIMIT_LATENCY), BUSY("dram", LIMIT_DRAM),
    BUSY("l2", LIMIT_L2), BUSY("l1", LIMIT_L1), BUSY("shared", LIMIT_SHARED),
    BUSY("atomics", LIMIT_ATOMICS), BUSY("arithmetic", LIMIT_ARITHMETIC), BUSY("bus", LIMIT_BUS));

const Schema analysis_schema = STRUCT_OF(Analysis,
    FIELD(Analysis, limited_by, (const Schema)ENUM_OF(limit_names)),
    FIELD(Analysis, limit, string_schema),
    FIELD(Analysis, share_of_peak, double_schema),
    FIELD(Analysis, busy_ms, busy_schema),
    FIELD(Analysis, occupancy, occupancy_schema),
    FIELD(Analysis, flops, uint64_schema),
    FIELD(Analysis, l2_read_sectors, uint64_schema),
    FIELD(Analysis, l2_write_sectors, uint64_schema),
    FIELD(Analysis, dram_read_bytes, uint64_schema),
    FIELD(Analysis, dram_write_bytes, uint64_schema),
    FIELD(Analysis, waits, bool_schema, OMIT_IF_EMPTY),
    FIELD(Analysis, doubt, string_schema, OMIT_IF_EMPTY),
    FIELD(Analysis, remedies, (const Schema)LIST_OF(remedy_schema, MOST_REMEDIES)),
    FIELD(Analysis, sequel, (const Schema)LIST_OF(remedy_schema, MOST_REMEDIES), OMIT_IF_EMPTY));

const Schema peaks_schema = STRUCT_OF(Peaks,
    FIELD(Peaks, multiprocessors, uint32_schema),
    FIELD(Peaks, dram_gb_per_s, double_schema),
    FIELD(Peaks, gflop_per_s, double_schema),
    FIELD(Peaks, tensor_gflop_per_s, double_schema));
// clang-format on
