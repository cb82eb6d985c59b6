// What the time model says of one launch: what limits it, and what would make it faster.
#ifndef MODEL_ANALYSIS_H
#define MODEL_ANALYSIS_H

#include "model/picture.h"

typedef enum {
    LIMIT_LAUNCH,  // starting kernels or blocks
    LIMIT_LATENCY, // too little work in flight
    LIMIT_DRAM,
    LIMIT_L2,
    LIMIT_L1,
    LIMIT_SHARED,
    LIMIT_ATOMICS,
    LIMIT_ARITHMETIC, // any pipe, or issue
    LIMIT_BUS,
    LIMIT_COUNT
} Limit;

typedef enum {
    CAPPED_BY_THREADS,
    CAPPED_BY_REGISTERS,
    CAPPED_BY_SHARED,
    CAPPED_BY_BLOCKS,
    CAPPED_BY_GRID,
    CAP_COUNT
} OccupancyCap;

// The share of the modelled GPU's places for warps that are taken.
typedef struct {
    double theoretical; // if there were blocks enough
    double achieved;    // on average over the launch, and over all multiprocessors
    OccupancyCap limited_by;
    uint32_t registers; // for each thread, on the modelled GPU
} Occupancy;

// A change that the model has tried.
typedef struct {
    const char *kind, *text;
    SourceLine at;
    double saves_ms;
} Remedy;

typedef struct {
    Limit limited_by;
    const char *limit; // in words: "double-precision arithmetic"
    double share_of_peak;
    double busy_ms[LIMIT_COUNT]; // how long each would take if it were all there is
    Occupancy occupancy;
    uint64_t flops;
    uint64_t l2_read_sectors, l2_write_sectors, dram_read_bytes, dram_write_bytes;
    bool waits;            // its threads poll for each other, so even a rough time is unknown
    const char *doubt;     // why the model cannot tell the time; else NULL
    LIST(Remedy) remedies; // the largest saving first
    LIST(Remedy) sequel;   // to the first, each with what it saves once those before it are made
} Analysis;

// The modelled GPU's ceilings.
typedef struct {
    uint32_t multiprocessors;
    double dram_gb_per_s, gflop_per_s, tensor_gflop_per_s;
} Peaks;

extern const char *const limit_names[LIMIT_COUNT];
extern const Schema analysis_schema, peaks_schema;

#endif
