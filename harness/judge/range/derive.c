// For `rows` and `cols` from 1 to 8,192, and a technique case of 128 by 128, these are:
//
//   128 by 128              with the blocks and warps backwards
//   65 by 67, three times   with inputs at the ends of their stated values
//   64 by 30, 5 by 96, ...  the sweep: sizes at and beside round numbers, now larger, now smaller
//   8,192 by 1, 1 by 8,192  thin, and exact
//   8,192 by 8,192          a probe, in which only a sample of the blocks runs
//   8,191 by 2,731          a probe that is neither round nor square
//   4,353 by 4,099          a probe in which the values that the sample stores are compared
//   about 2,049 by 2,051    exact, and as large as the answer's cost allows
#include "judge/range/derive.h"

#include <math.h>

#include "base/random.h"

enum { LONGEST_THIN_CASE = 8192, EXTREME_VOLUME = 4096, LONGEST_REFERENCE_MS = 400 };
enum { NO_SIZE = -1, ROWS = 1, COLS, INNER }; // as case_size() numbers them
enum { WHOLE_TILE = 128, WHOLE_DEPTH = 32 };

static int top(int size) {
    return case_size(exercise.range.most, size);
}

static int unit(int size) {
    return MAX(case_size(exercise.range.multiple_of, size), 1);
}

static int bottom(int size) {
    return (int)round_up((size_t)MAX(case_size(exercise.range.least, size), 1), (size_t)unit(size));
}

bool has_range(void) {
    for (int size = 0; size < CASE_SIZES; size++)
        if (top(size)) return true;
    return false;
}

static int varying_sizes(void) {
    int varying = 0;
    for (int size = 0; size < CASE_SIZES; size++) varying |= (top(size) > bottom(size)) << size;
    return varying;
}

bool has_one_size(void) {
    int varying = varying_sizes();
    return varying && !(varying & (varying - 1));
}

static Case usual_shape(void) {
    return simulated_case(simulated_case_count()).shape;
}

static Case smallest_shape(void) {
    Case shape = usual_shape(), most = exercise.range.most;
    for (int size = 0; size < CASE_SIZES; size++)
        if (top(size)) shape = with_size(shape, size, bottom(size));
    if (most.offset) shape.offset = most.offset;
    if (most.variant || most.note) {
        shape.variant = most.variant;
        shape.note = most.note;
    }
    return shape;
}

static double product(Case shape, int sizes) {
    double total = 1;
    for (int size = 0; size < CASE_SIZES; size++)
        if (sizes & 1 << size) total *= case_size(shape, size);
    return total;
}

double case_volume(Case shape) {
    double volume = 1;
    for (int size = 0; size < CASE_SIZES; size++)
        if (top(size) || !has_range()) volume *= MAX(case_size(shape, size), 1);
    return volume;
}

static bool is_allowed(Case shape) {
    const Range *range = &exercise.range;
    for (int size = 0; size < CASE_SIZES; size++)
        if (top(size) && case_size(shape, size) > top(size)) return false;
    for (size_t i = 0; i < COUNT_OF(range->products); i++) {
        int sizes = range->products[i].sizes;
        if (sizes && product(shape, sizes) > range->products[i].at_most) return false;
    }
    return true;
}

// Makes one size as near to `wanted` as the range allows.
static Case raised(Case shape, int size, double wanted) {
    int64_t low = case_size(shape, size) / unit(size);
    int64_t high = (int64_t)MIN(wanted, top(size)) / unit(size);
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        if (is_allowed(with_size(shape, size, (int)middle * unit(size))))
            low = middle;
        else
            high = middle - 1;
    }
    return with_size(shape, size, (int)low * unit(size));
}

// Doubles whichever size is furthest from its top, again and again.
static Case grown(Case shape, double volume) {
    for (;;) {
        Case best = shape;
        double least_progress = INFINITY;
        for (int size = 0; size < CASE_SIZES; size++) {
            if (!top(size)) continue;
            Case larger = raised(shape, size, 2.0 * case_size(shape, size));
            double progress = log(case_size(shape, size)) / log(top(size));
            bool grows = case_volume(larger) > case_volume(shape) && case_volume(larger) <= volume;
            if (grows && progress < least_progress) {
                least_progress = progress;
                best = larger;
            }
        }
        if (isinf(least_progress)) return shape;
        shape = best;
    }
}

Case shape_of_volume(double volume) {
    Case shape = grown(smallest_shape(), volume);
    int step = 1; // 1, 3, 5: the sizes differ, too
    for (int size = 0; size < CASE_SIZES; size++) {
        if (top(size) <= bottom(size)) continue;
        int value = case_size(shape, size), change = step * unit(size);
        if (is_allowed(with_size(shape, size, value + change)))
            shape = with_size(shape, size, value + change);
        else if (value - change >= bottom(size))
            shape = with_size(shape, size, value - change);
        step += 2;
    }
    return shape;
}

bool shrink_shape(Case *shape) {
    int largest = NO_SIZE;
    for (int size = 0; size < CASE_SIZES; size++) {
        if (!top(size) || case_size(*shape, size) / 2 < bottom(size)) continue;
        if (largest == NO_SIZE || case_size(*shape, size) > case_size(*shape, largest))
            largest = size;
    }
    if (largest == NO_SIZE) return false;
    size_t half = ((size_t)case_size(*shape, largest) + 1) / 2;
    *shape = with_size(*shape, largest, (int)round_up(half, (size_t)unit(largest)));
    return true;
}

// Near a power of two, or one and a half times one. Larger sizes are the likelier.
static double sweep_size(double limit, uint64_t *random) {
    static const int beside[] = {0, 0, 0, 0, -1, -2, -4, 1, 2, 3, 4, 8, 32};
    double power = exp2(floor(sqrt(random_fraction(random)) * log2(2 * MAX(limit, 1))));
    if (random_next(random) % 3 == 0) power *= 0.75;
    return MAX(floor(power) + beside[random_next(random) % COUNT_OF(beside)], 1);
}

static Case drawn_shape(int step) {
    uint64_t random = (uint64_t)step;
    Case usual = usual_shape(), shape = smallest_shape();
    double room = MAX(case_volume(usual) / (step ? 8 : 2), 16 * case_volume(shape));
    int sizes[CASE_SIZES], count = 0;
    for (int size = 0; size < CASE_SIZES; size++)
        if (top(size) > bottom(size)) sizes[count++] = size;
    for (int i = 0; i < count; i++) {
        int size = sizes[(i + step) % count];
        double limit = case_size(shape, size) * room / case_volume(shape);
        if (count > 1) limit = MIN(limit, 2.0 * case_size(usual, size));
        shape = raised(shape, size, step ? sweep_size(limit, &random) : limit);
    }
    if (shape.offset) shape.offset = exercise.cases[step % correctness_case_count()].offset;
    return shape;
}

// An answer may treat each value of a size such as a radius differently. The others stay least.
static Case shape_with_value(int nth) {
    for (int size = 0; size < CASE_SIZES; size++) {
        if (top(size) > FEW_VALUES || bottom(size) + nth * unit(size) > top(size)) continue;
        Case shape = with_size(smallest_shape(), size, bottom(size) + nth * unit(size));
        if (top(size) > bottom(size) && is_allowed(shape)) return shape;
    }
    return (Case){0};
}

// An answer may keep a path without guards for round sizes, and choose it by too weak a test. So
// one size is a multiple of 8, say, but not of 16, and the others are round.
static Case nearly_round_shape(int nth) {
    static const int nearly_round[NEARLY_ROUND_VALUES] = {24, 12, 48, 96, 192, 6, 3};
    int odd_one = nth % CASE_SIZES, value = nearly_round[nth / CASE_SIZES];
    Case usual = usual_shape(), shape = smallest_shape();
    if (has_one_size() || top(odd_one) <= bottom(odd_one) || value > 2 * case_size(usual, odd_one))
        return (Case){0};
    for (int size = 0; size < CASE_SIZES; size++) {
        if (!top(size)) continue;
        int most = size == INNER ? WHOLE_DEPTH : WHOLE_TILE;
        double whole = exp2(floor(log2(MIN(MAX(case_size(usual, size), 1), most))));
        shape = raised(shape, size, size == odd_one ? value : whole);
    }
    return shape;
}

Case sweep_shape(int step) {
    if (step >= FIRST_NEARLY_ROUND) return nearly_round_shape(step - FIRST_NEARLY_ROUND);
    return step < DRAWN_STEPS ? drawn_shape(step) : shape_with_value(step - DRAWN_STEPS);
}

bool has_shape(const Shapes *shapes, Case shape) {
    LIST_EACH(known, *shapes)
        if (same_sizes(*known, shape)) return true;
    return false;
}

static void add(NumberedCases *cases, NumberedCase added) {
    LIST_EACH(known, *cases) {
        if (added.kind == CASE_PROBE && !added.is_only_to_compare && known->kind >= CASE_THIN &&
            same_sizes(known->shape, added.shape))
            return;
    }
    added.number = simulated_case_count() + 1 + (int)cases->count;
    LIST_PUSH(*cases, added);
}

static void add_thin_cases(NumberedCases *cases) {
    Case smallest = smallest_shape();
    for (int size = 0; size < CASE_SIZES; size++) {
        if (top(size) <= bottom(size)) continue;
        Case thin = raised(smallest, size, LONGEST_THIN_CASE);
        bool others_vary = !same_sizes(grown(smallest, INFINITY), raised(smallest, size, INFINITY));
        if (others_vary) add(cases, (NumberedCase){.shape = thin, CASE_THIN, ORDER_SHUFFLED});
    }
}

static Case with_usual_sizes(Case shape) {
    for (int size = 0; size < CASE_SIZES; size++)
        shape = with_size(shape, size, case_size(usual_shape(), size));
    return shape;
}

static bool has_reference_within(Case shape, double ms) {
    return exercise.cpu_ms > 0 && timed_case_count() &&
           exercise.cpu_ms * case_volume(shape) <= ms * case_volume(timed_case(0).shape);
}

static void add_probes(NumberedCases *cases) {
    Case smallest = smallest_shape();
    for (int size = 0; size < CASE_SIZES; size++) {
        if (top(size) <= bottom(size)) continue;
        // The first number that a float cannot hold, as in ceilf((float)n / 256).
        Case odd = raised(smallest, size, FIRST_INEXACT_FLOAT);
        Case thin = raised(smallest, size, INFINITY);
        if (case_size(odd, size) == FIRST_INEXACT_FLOAT)
            add(cases, (NumberedCase){.shape = odd, CASE_PROBE});
        add(cases, (NumberedCase){.shape = thin, CASE_PROBE});
        add(cases, (NumberedCase){.shape = grown(thin, INFINITY), CASE_PROBE});
        // Where a product is limited, the size at its very top leaves the others too small to race.
        Case long_usual = raised(with_usual_sizes(smallest), size, INFINITY);
        if (is_allowed(long_usual) && case_size(long_usual, size) < case_size(thin, size))
            add(cases, (NumberedCase){.shape = long_usual, CASE_PROBE});
    }
    // With one size least, as in a product whose `inner` is 1, blocks are many and yet short.
    // Where a product is limited, the probes above are like that already.
    for (int least = 0; least < CASE_SIZES && !exercise.range.products[0].sizes; least++) {
        Case flat = smallest;
        for (int size = 0; size < CASE_SIZES; size++)
            if (size != least && top(size)) flat = raised(flat, size, INFINITY);
        if (top(least) > bottom(least) && !same_sizes(flat, smallest))
            add(cases, (NumberedCase){.shape = flat,
                                      CASE_PROBE,
                                      .compares_values =
                                          has_reference_within(flat, LONGEST_REFERENCE_MS)});
    }
}

// The tops of a range tend to be round and equal, and its least sizes are never round.
static void add_uneven_probe(NumberedCases *cases) {
    Case shape = smallest_shape(), most = exercise.range.most;
    if (exercise.range.products[0].sizes) return;
    if (has_one_size()) {
        shape = shape_of_volume(INFINITY);
        if (case_volume(shape) >= FIRST_INEXACT_FLOAT - 2) return; // which has odd cases enough
    } else if (varying_sizes() == (BY_ROWS | BY_COLS)) {
        shape = raised(raised(shape, ROWS, most.rows - 1), COLS, most.cols / 3 | 1);
    } else if (varying_sizes() == (BY_ROWS | BY_COLS | BY_INNER)) {
        // Round, with blocks that are short enough to finish.
        shape = raised(raised(raised(shape, ROWS, INFINITY), COLS, INFINITY), INNER, WHOLE_DEPTH);
    } else {
        return;
    }
    add(cases, (NumberedCase){.shape = shape, CASE_PROBE, .is_uneven = true});
}

// Well beyond what a float can count. Where the reference would take too long there, it is only of
// use with FOR_EACH_PROBED().
static void add_compared_probe(NumberedCases *cases) {
    Case shape = shape_of_volume(FIRST_INEXACT_FLOAT);
    // A row that is worked out in float is wrong only at its ends, which few blocks have.
    Case larger = shape_of_volume(2.0 * FIRST_INEXACT_FLOAT);
    if (shape.rows > 1 && shape.cols > 1 &&
        (has_reference_within(larger, LONGEST_REFERENCE_MS / 4.0) ||
         !has_reference_within(shape, LONGEST_REFERENCE_MS)))
        shape = larger;
    for (int size = 0; size < CASE_SIZES; size++)
        if (top(size)) shape = raised(shape, size, case_size(shape, size) * 1.06);
    add(cases, (NumberedCase){.shape = shape,
                              CASE_PROBE,
                              .compares_values = has_reference_within(shape, LONGEST_REFERENCE_MS),
                              .is_only_to_compare = true});
}

NumberedCases derived_cases(void) {
    NumberedCases cases = {0};
    add(&cases, (NumberedCase){.shape = usual_shape(), CASE_REORDERED, ORDER_BACKWARDS});
    if (!has_range()) {
        if (timed_case_count())
            add(&cases, (NumberedCase){.shape = timed_case(0).shape, CASE_PROBE});
        return cases;
    }
    Case small = shape_of_volume(MIN(EXTREME_VOLUME, case_volume(usual_shape()) / 4));
    for (Values values = VALUES_AT_ENDS; values <= VALUES_LOWEST; values++)
        add(&cases, (NumberedCase){.shape = small, CASE_EXTREME, ORDER_SHUFFLED, values});
    add(&cases, (NumberedCase){.kind = CASE_SWEEP, ORDER_SHUFFLED});
    add_thin_cases(&cases);
    add_probes(&cases);
    add_uneven_probe(&cases);
    if (!same_sizes(exercise.range.probe, (Case){0}))
        add(&cases, (NumberedCase){.shape = exercise.range.probe, CASE_PROBE});
    // Its shape is chosen once the probes have shown what the answer costs.
    add(&cases, (NumberedCase){.kind = CASE_LARGE, ORDER_SHUFFLED});
    for (int i = 0; i < own_large_case_count(); i++)
        add(&cases, (NumberedCase){.shape = exercise.range.cases[i], CASE_LARGE, ORDER_SHUFFLED});
    add_compared_probe(&cases);
    return cases;
}

const char *range_mistake(void) {
    const Range *range = &exercise.range;
    for (int size = 0; size < CASE_SIZES; size++) {
        bool has_bottom = case_size(range->least, size) || case_size(range->multiple_of, size);
        if (top(size) < 0 || (top(size) || has_bottom ? top(size) < bottom(size) : false))
            return ".range has a .most that is missing, or below its .least or .multiple_of";
    }
    if (!has_range()) return NULL;
    if (!is_allowed(smallest_shape())) return ".range has .products that allow no case";
    if (timed_case_count() && !is_allowed(timed_case(0).shape))
        return "the timed case lies beyond the .range";
    for (int i = 0; i < own_large_case_count(); i++)
        if (!is_allowed(range->cases[i])) return "one of the .range's .cases lies beyond it";
    if (!is_allowed(range->probe)) return ".probe lies beyond the .range";
    return is_allowed(range->exact) ? NULL : ".exact lies beyond the .range";
}
