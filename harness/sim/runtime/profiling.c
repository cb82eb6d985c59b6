// A loop on the host launches much the same again and again. So each repeat gets a smaller sample,
// and once L2 has settled, a repeat with the same counts keeps the last estimate.
#include "sim/runtime/profiling.h"

#include <math.h>
#include <string.h>

#include "model/run_result.h"
#include "sim/observers/costs/trace.h"
#include "sim/runtime/steering.h"

// Warp instructions.
enum {
    FULL_SAMPLE = 6000000,
    LEAST_SAMPLE = 100000,
    GLANCE = 5000,            // at a launch that has long been the same
    LARGEST_FILL = 100000000, // a kernel that only makes data runs whole, or later ones see zeros
    UNHURRIED = 40000000,     // until a program has taken this many, no small launch is sampled
    LONGEST_SAMPLE = 200000000
};
enum {
    SETTLING_LAUNCHES = 3,
    LONG_SERIES = 64,
    FILLS = 8,
    MOST_SERIES = 64,
    SMALL_REACH = 1 << 16
};
static const double SAME_WITHIN = 0.03, SAME_REACH_WITHIN = 0.25;

// The launches of one kernel with one shape.
typedef struct {
    const Kernel *kernel;
    uint32_t grid[3], block[3];
    size_t shared_bytes;
    bool in_graph;
    uint64_t launches, repeats; // in all, and in a row with the same counts
    Counts counts;
    double reach;
    Duration duration;
    Analysis analysis;
} Series;

static uint64_t spent;

static Series *series_of(const Launch *launch) {
    static Series all[MOST_SERIES];
    static size_t made;
    for (Series *series = all; series < all + MIN(made, MOST_SERIES); series++) {
        if (series->kernel == launch->kernel &&
            series->shared_bytes == launch->dynamic_shared_bytes &&
            series->in_graph == launch->in_graph &&
            !memcmp(series->grid, launch->grid, sizeof series->grid) &&
            !memcmp(series->block, launch->block, sizeof series->block))
            return series;
    }
    Series *series = &all[made++ % MOST_SERIES];
    schema_free(&analysis_schema, &series->analysis);
    *series = (Series){launch->kernel, .shared_bytes = launch->dynamic_shared_bytes,
                       .in_graph = launch->in_graph};
    memcpy(series->grid, launch->grid, sizeof series->grid);
    memcpy(series->block, launch->block, sizeof series->block);
    return series;
}

static bool only_makes_data(const Kernel *kernel) {
    LIST_EACH(site, kernel->code->sites) {
        Space space = (*site)->in->space;
        if ((*site)->kind != ACCESS_WRITE && (space == SPACE_GLOBAL || space == SPACE_GENERIC))
            return false;
    }
    return true;
}

void profiling_plan(Launch *launch) {
    launch->is_profiled = steering.is_profiling;
    if (steering.only_time_matters) launch->largest_race_checked = (size_t)PROFILED_RACE_MIB << 20;
    if (!steering.samples_itself) return;
    const Series *series = series_of(launch);
    // Launches that differ from each other need their own estimates, so their samples shrink
    // slowly.
    uint64_t share = series->repeats >= SETTLING_LAUNCHES
                         ? FULL_SAMPLE
                         : 1 + series->launches / SETTLING_LAUNCHES;
    uint64_t sample = MAX(FULL_SAMPLE / share, LEAST_SAMPLE);
    if (series->repeats >= LONG_SERIES && spent >= UNHURRIED) {
        sample = GLANCE;
        launch->is_profiled = false;
    }
    bool is_fill = series->launches < FILLS && only_makes_data(launch->kernel);
    launch->schedule.budget = is_fill ? LARGEST_FILL : spent < UNHURRIED ? FULL_SAMPLE : sample;
    launch->schedule.sample = sample;
    launch->schedule.most = LONGEST_SAMPLE;
}

static bool are_alike(const Counts *a, const Counts *b, bool is_sampled) {
    static const Counter telling[] = {WARP_INSTRUCTIONS,       GLOBAL_LOAD_SECTORS,
                                      GLOBAL_STORE_SECTORS,    SHARED_LOAD_WAVEFRONTS,
                                      SHARED_STORE_WAVEFRONTS, GLOBAL_ATOMIC_PASSES};
    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        double first = (double)a->of[telling[i]], second = (double)b->of[telling[i]];
        if (fabs(first - second) > (is_sampled ? SAME_WITHIN * first : 0)) return false;
    }
    return true;
}

// A gather counts the same in any large table, but its time depends on the table's size.
static double reach_of(const Launch *launch, const Trace *trace) {
    double logarithms = 0;
    for (size_t i = 0; i < launch->kernel->code->sites.count; i++)
        logarithms += log1p((double)(trace->sites[i].high - trace->sites[i].low) / SMALL_REACH);
    return logarithms;
}

Duration profiling_estimate(const Launch *launch, const LaunchResult *result, BlockNeeds block,
                            Analysis *analysis) {
    Series *series = series_of(launch);
    series->launches++;
    spent += MIN(result->counts.of[WARP_INSTRUCTIONS], FULL_SAMPLE);
    // A glance can show that something has changed, but only the next launch will say how.
    bool is_glance = steering.is_profiling && !launch->is_profiled;
    double reach = launch->is_profiled ? reach_of(launch, result->trace) : series->reach;
    bool repeats = are_alike(&series->counts, &result->counts, result->sampled) &&
                   fabs(reach - series->reach) < SAME_REACH_WITHIN;
    series->repeats = repeats ? series->repeats + 1 : 0;
    if (series->repeats < SETTLING_LAUNCHES && !is_glance) {
        schema_free(&analysis_schema, &series->analysis);
        series->duration = time_of_kernel(launch, result, block, &series->analysis);
        series->counts = result->counts;
        series->reach = reach;
    }
    trace_free(result->trace);
    if (is_glance || series->repeats + 1 >= SETTLING_LAUNCHES) {
        schema_copy(&analysis_schema, analysis, &series->analysis);
    } else { // the next launch gets a new one anyway
        *analysis = series->analysis;
        series->analysis = (Analysis){0};
    }
    return series->duration;
}
