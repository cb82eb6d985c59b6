// Two versions side by side: which is faster, and which of the costs accounts for it.
#include <math.h>

#include "base/intern.h"
#include "report/characters.h"
#include "report/terminal.h"

enum { LABEL = 28, COLUMN = 24 };
static const double TOO_CLOSE = 1.1, DIFFERENT = 1.15;

typedef enum {
    KERNEL_MS,
    ALL_MS,
    DRAM_BYTES,
    L2_SECTORS,
    ASKED_SECTORS,
    WAVEFRONTS,
    ATOMICS,
    INSTRUCTIONS,
    DOUBLES,
    DIVIDES,
    OCCUPANCY,
    STARTED_KERNELS,
    STARTED_BLOCKS,
    COPIED_BYTES,
    FIGURE_COUNT
} Figure;

static const char *const labels[FIGURE_COUNT] = {"in kernels",
                                                 "with copies and waits",
                                                 "bytes to and from DRAM",
                                                 "sectors to and from L2",
                                                 "sectors that warps ask for",
                                                 "shared wavefronts",
                                                 "atomics",
                                                 "instructions",
                                                 "  on doubles",
                                                 "  divisions and roots",
                                                 "occupancy achieved",
                                                 "launches",
                                                 "blocks",
                                                 "bytes copied"};

typedef struct {
    const char *name;
    double figures[FIGURE_COUNT], busy_ms[LIMIT_COUNT];
    const LaunchRecord *longest;
    bool in_doubt;
} Summary;

// Of those, only the times and the counters are kept. We take the rest to be in proportion.
static void add_later_launches(Summary *summary, const Profile *profile) {
    double listed_ms = summary->figures[KERNEL_MS];
    LIST_EACH(sum, profile->later_launches) summary->figures[KERNEL_MS] += sum->estimate.ms;
    double scale = listed_ms > 0 ? summary->figures[KERNEL_MS] / listed_ms : 1;
    summary->figures[DRAM_BYTES] *= scale;
    summary->figures[L2_SECTORS] *= scale;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) summary->busy_ms[limit] *= scale;
}

static Summary summarise(Version version) {
    Summary summary = {.name = version.name};
    double *figures = summary.figures;
    LIST_EACH(launch, version.profile->launches) {
        const Analysis *analysis = &launch->analysis;
        figures[KERNEL_MS] += launch->estimate.ms;
        figures[DRAM_BYTES] +=
            (double)analysis->dram_read_bytes + (double)analysis->dram_write_bytes;
        figures[L2_SECTORS] +=
            (double)analysis->l2_read_sectors + (double)analysis->l2_write_sectors;
        figures[OCCUPANCY] += analysis->occupancy.achieved * launch->estimate.ms;
        for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
            summary.busy_ms[limit] += analysis->busy_ms[limit];
        if (!summary.longest || launch->estimate.ms > summary.longest->estimate.ms)
            summary.longest = launch;
        summary.in_doubt |= analysis->doubt != NULL;
    }
    const uint64_t *of = version.profile->totals.of;
    if (figures[KERNEL_MS] > 0) figures[OCCUPANCY] /= figures[KERNEL_MS];
    add_later_launches(&summary, version.profile);
    figures[ALL_MS] = version.ms;
    figures[ASKED_SECTORS] = (double)(of[GLOBAL_LOAD_SECTORS] + of[GLOBAL_STORE_SECTORS]);
    figures[WAVEFRONTS] = (double)(of[SHARED_LOAD_WAVEFRONTS] + of[SHARED_STORE_WAVEFRONTS]);
    figures[ATOMICS] = (double)(of[GLOBAL_ATOMICS] + of[SHARED_ATOMICS]);
    figures[INSTRUCTIONS] = (double)of[WARP_INSTRUCTIONS];
    figures[DOUBLES] = (double)of[DOUBLE_INSTRUCTIONS];
    figures[DIVIDES] = (double)of[DIVISIONS];
    figures[STARTED_KERNELS] = (double)of[LAUNCHES];
    figures[STARTED_BLOCKS] = (double)of[BLOCKS];
    figures[COPIED_BYTES] = (double)(of[UPLOAD_BYTES] + of[DOWNLOAD_BYTES]);
    return summary;
}

static const char *spelt(Figure figure, double value) {
    if (figure <= ALL_MS) return interned(short_time(value).chars);
    if (figure == OCCUPANCY) return interned_format("%s%%", short_number(100 * value).chars);
    return interned(short_count(value).chars);
}

static void print_row(Pen *pen, Tone tone, const char *label, const char *first,
                      const char *second) {
    pen_move(pen, INDENT);
    pen_put(pen, PLAIN, "%s", label);
    pen_move(pen, INDENT + LABEL);
    pen_put(pen, tone, "%.*s", COLUMN - 1, first);
    pen_move(pen, INDENT + LABEL + COLUMN);
    pen_put(pen, tone, "%s", second);
    pen_end_line(pen);
}

static const char *limit_of(const Summary *summary) {
    if (!summary->longest) return "";
    const Analysis *analysis = &summary->longest->analysis;
    bool fits = analysis->limit && string_width(analysis->limit) < COLUMN;
    return fits ? analysis->limit : limit_names[analysis->limited_by];
}

// The cost that falls the most. Latency counts only where it is the limit: it is hidden elsewhere.
static void print_reason(Pen *pen, const Summary *slow, const Summary *fast) {
    static const char *const costs[LIMIT_COUNT] = {
        [LIMIT_LAUNCH] = "starting kernels and blocks",
        [LIMIT_LATENCY] = "waiting for results, with too little in flight",
        [LIMIT_DRAM] = "on DRAM",
        [LIMIT_L2] = "on L2",
        [LIMIT_L1] = "on L1",
        [LIMIT_SHARED] = "on shared memory",
        [LIMIT_ATOMICS] = "on atomics",
        [LIMIT_ARITHMETIC] = "on arithmetic",
        [LIMIT_BUS] = "on the bus"};
    if (!slow->longest) return;
    Limit cause = slow->longest->analysis.limited_by;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        double less = slow->busy_ms[limit] - fast->busy_ms[limit];
        if (limit != LIMIT_LATENCY && less > slow->busy_ms[cause] - fast->busy_ms[cause])
            cause = limit;
    }
    if (slow->busy_ms[cause] < TOO_CLOSE * fast->busy_ms[cause]) cause = LIMIT_LATENCY;
    pen_flow(pen, PLAIN, 0, " It spends %s %s, where %s spends %s.",
             short_time(fast->busy_ms[cause]).chars, costs[cause], slow->name,
             short_time(slow->busy_ms[cause]).chars);
}

static void print_verdict(Pen *pen, const Summary *first, const Summary *second) {
    double in_kernels = fabs(first->figures[KERNEL_MS] - second->figures[KERNEL_MS]);
    double in_all = fabs(first->figures[ALL_MS] - second->figures[ALL_MS]);
    bool copies_decide = in_all > 2 * in_kernels &&
                         fmax(first->figures[ALL_MS], second->figures[ALL_MS]) >
                             TOO_CLOSE * fmin(first->figures[ALL_MS], second->figures[ALL_MS]);
    Figure by = copies_decide ? ALL_MS : KERNEL_MS;
    const Summary *fast = first->figures[by] <= second->figures[by] ? first : second;
    const Summary *slow = fast == first ? second : first;
    if (!(fast->figures[by] > 0)) {
        pen_flow(pen, PLAIN, 0, "There is nothing to compare: %s gave the GPU no work.",
                 fast->name);
    } else if (slow->figures[by] < TOO_CLOSE * fast->figures[by]) {
        pen_flow(pen, STRONG, 0,
                 "The two are within 10%%, which is too close for the model to tell.");
    } else {
        pen_flow(pen, STRONG, 0, "Faster: %s, by about %.3g times.", fast->name,
                 round(10 * slow->figures[by] / fast->figures[by]) / 10);
        if (copies_decide)
            pen_flow(pen, PLAIN, 0,
                     " The gain is in copies, allocations and waits, more than in its kernels.");
        else
            print_reason(pen, slow, fast);
    }
    if (first->in_doubt || second->in_doubt)
        pen_flow(pen, CAUTION, 0, " But the model is in doubt about a launch; see above.");
    pen_end_line(pen);
}

void report_comparison(Text *out, const View *view, Version first, Version second) {
    Pen *pen = &(Pen){out, view, 0};
    Summary a = summarise(first), b = summarise(second);
    pen_end_line(pen);
    print_estimated_heading(pen, "Comparison", first.profile);
    print_row(pen, STRONG, "", a.name, b.name);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        double less = fmin(a.figures[figure], b.figures[figure]),
               more = fmax(a.figures[figure], b.figures[figure]);
        if (figure <= ALL_MS || more > DIFFERENT * less)
            print_row(pen, PLAIN, labels[figure], spelt(figure, a.figures[figure]),
                      spelt(figure, b.figures[figure]));
        if (figure == ALL_MS) print_row(pen, PLAIN, "limited by", limit_of(&a), limit_of(&b));
    }
    pen_end_line(pen);
    print_verdict(pen, &a, &b);
}
