// What the time model says of a launch, in four rows.
#include <math.h>

#include "report/terminal.h"

enum { ROW = 2 * INDENT, LABEL = 15, MOST_REMEDIES_SHOWN = 3 };
enum { FREE_REGISTERS = 32 };           // so few cap no occupancy
static const double WORTH_TRYING = 0.1; // of the launch's time: less is within the model's error

static void start_row(Pen *pen, const char *label) {
    pen_move(pen, ROW);
    pen_put(pen, PLAIN, "%-*s", LABEL, label);
}

static Digits percent(double share) {
    Digits digits;
    snprintf(digits.chars, sizeof digits.chars, share > 0 && share < 0.0095 ? "%.1g%%" : "%.0f%%",
             100 * fmin(fmax(share, 0), 1));
    return digits;
}

bool is_tiny_launch(const LaunchRecord *launch) {
    return launch->estimate.ms < 2 * launch->estimate.fixed_ms && !launch->analysis.waits;
}

static double dram_gb_per_s(const LaunchRecord *launch) {
    const Analysis *analysis = &launch->analysis;
    return ((double)analysis->dram_read_bytes + (double)analysis->dram_write_bytes) /
           (1e6 * launch->estimate.ms);
}

static void print_limit(Pen *pen, const LaunchRecord *launch, const Peaks *peaks) {
    const Analysis *analysis = &launch->analysis;
    Digits digits = percent(analysis->share_of_peak);
    const char *share = digits.chars;
    start_row(pen, "limited by");
    pen_flow(pen, STRONG, ROW + LABEL, "%s", analysis->limit);
    if (analysis->limited_by == LIMIT_LATENCY)
        pen_flow(pen, PLAIN, ROW + LABEL,
                 ": too little is in flight; no part is over %s of its peak", share);
    else if (analysis->limited_by == LIMIT_LAUNCH)
        pen_flow(pen, PLAIN, ROW + LABEL, ", for %s of the time", share);
    else
        pen_flow(pen, PLAIN, ROW + LABEL, ", at %s of its peak", share);
    // The next row has the peak for reading in order. Stores and scattered loads cost more.
    if (analysis->limited_by == LIMIT_DRAM &&
        dram_gb_per_s(launch) < (analysis->share_of_peak - 0.01) * peaks->dram_gb_per_s)
        pen_flow(pen, PLAIN, ROW + LABEL, " for such accesses");
    pen_end_line(pen);
}

static void print_rates(Pen *pen, const LaunchRecord *launch, const Peaks *peaks) {
    const Analysis *analysis = &launch->analysis;
    double ns = 1e6 * launch->estimate.ms;
    bool on_tensor_cores = 4 * launch->counts.of[TENSOR_FMAS] > analysis->flops;
    start_row(pen, "rates");
    pen_flow(pen, PLAIN, ROW + LABEL, "%s of %s GB/s in DRAM; %s of %s GFLOP/s",
             short_number(dram_gb_per_s(launch)).chars, short_number(peaks->dram_gb_per_s).chars,
             short_number((double)analysis->flops / ns).chars,
             short_number(on_tensor_cores ? peaks->tensor_gflop_per_s : peaks->gflop_per_s).chars);
    pen_end_line(pen);
}

static void print_occupancy(Pen *pen, const LaunchRecord *launch, const Peaks *peaks) {
    const Occupancy *occupancy = &launch->analysis.occupancy;
    uint64_t blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    int indent = ROW + LABEL;
    start_row(pen, "occupancy");
    pen_flow(pen, PLAIN, indent, "%s achieved, %s possible", percent(occupancy->achieved).chars,
             percent(occupancy->theoretical).chars);
    if (occupancy->limited_by == CAPPED_BY_GRID && blocks < peaks->multiprocessors)
        pen_flow(pen, PLAIN, indent, "; the grid uses %s of %u multiprocessors",
                 grouped((int64_t)blocks).chars, peaks->multiprocessors);
    else if (occupancy->limited_by == CAPPED_BY_GRID)
        pen_flow(pen, PLAIN, indent, "; the grid has too few blocks");
    else if (occupancy->limited_by == CAPPED_BY_REGISTERS)
        pen_flow(pen, PLAIN, indent, "; capped by %u registers a thread", occupancy->registers);
    else if (occupancy->limited_by == CAPPED_BY_SHARED)
        pen_flow(pen, PLAIN, indent, "; capped by shared memory");
    else if (occupancy->theoretical < 1)
        pen_flow(pen, PLAIN, indent, "; capped by the size of a block");
    // The row `uses` has the registers for the simulated device.
    uint64_t simulated = launch->counts.of[MOST_REGISTERS];
    if (occupancy->limited_by == CAPPED_BY_REGISTERS && simulated != occupancy->registers)
        pen_flow(pen, PLAIN, indent, ", as compiled for this card");
    else if (simulated > occupancy->registers &&
             occupancy->theoretical * (double)simulated > FREE_REGISTERS)
        pen_flow(pen, PLAIN, indent, "; %u registers as compiled for this card",
                 occupancy->registers);
    pen_end_line(pen);
}

static const char *last_resort(const LaunchRecord *launch) {
    switch (launch->analysis.limited_by) {
    case LIMIT_LAUNCH:
        return "Give each launch more to do, by joining kernels or taking more data.";
    case LIMIT_DRAM:
        return "Only moving fewer bytes would help much: join kernels, or use smaller types.";
    case LIMIT_ARITHMETIC: return "Only fewer instructions would help much.";
    default: return "The model knows of no one change that would save a tenth.";
    }
}

static void print_remedy(Pen *pen, const char *label, const Remedy *remedy, const char *which,
                         double share) {
    start_row(pen, label);
    pen_flow(pen, NOTABLE, ROW + LABEL, "%s", remedy->text);
    if (remedy->at.line > 0) pen_flow(pen, PLAIN, ROW + LABEL, " (line %d)", remedy->at.line);
    pen_flow(pen, PLAIN, ROW + LABEL, ". %s may save %s.", which, percent(share).chars);
    pen_end_line(pen);
}

static bool is_in_sequel(const Analysis *analysis, const Remedy *remedy) {
    LIST_EACH(next, analysis->sequel)
        if (same_string(next->kind, remedy->kind)) return true;
    return false;
}

static void print_remedies(Pen *pen, const LaunchRecord *launch, int most) {
    const Analysis *analysis = &launch->analysis;
    int shown = 0;
    LIST_EACH(remedy, analysis->remedies) {
        double share = remedy->saves_ms / launch->estimate.ms;
        if (shown == most || share < WORTH_TRYING) break;
        if (is_in_sequel(analysis, remedy)) continue;
        print_remedy(pen, shown ? "or" : "try next", remedy, "That", share);
        if (shown++) continue;
        LIST_EACH(next, analysis->sequel) {
            if (shown++ == most) return;
            share += next->saves_ms / launch->estimate.ms;
            print_remedy(pen, "and then", next, "Together they", share);
        }
    }
    if (shown) return;
    start_row(pen, "try next");
    pen_flow(pen, PLAIN, ROW + LABEL, "%s", last_resort(launch));
    pen_end_line(pen);
}

void print_analysis(Pen *pen, const LaunchRecord *launch, const Peaks *peaks, bool in_full) {
    const Analysis *analysis = &launch->analysis;
    if (!(launch->estimate.ms > 0) || !analysis->limit || (!in_full && is_tiny_launch(launch)))
        return;
    if (analysis->doubt) {
        start_row(pen, analysis->waits ? "limited by" : "in doubt");
        pen_flow(pen, CAUTION, ROW + LABEL, "The model cannot tell the time%s: %s.",
                 analysis->waits ? "" : " well", analysis->doubt);
        pen_end_line(pen);
    }
    if (!analysis->waits) {
        print_limit(pen, launch, peaks);
        print_rates(pen, launch, peaks);
    }
    print_occupancy(pen, launch, peaks);
    if (!analysis->waits) print_remedies(pen, launch, in_full ? MOST_REMEDIES_SHOWN : 1);
}
