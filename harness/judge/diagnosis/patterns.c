// Wrong output has a shape, and the shape names the mistake. Each function here recognises one
// pattern and explains it; they are tried in order, the most particular first.
#include "judge/diagnosis/patterns.h"

#include <float.h>
#include <math.h>

#include "base/alloc.h"

enum { FARTHEST_SHIFT = 64, FEWEST_TO_FIT = 32, MOST_FIELDS = 4 };

static size_t distance_from_edge(const Difference *d, size_t row, size_t col) {
    size_t across = MIN(col, d->cols - 1 - col);
    size_t down = MIN(row, d->rows - 1 - row);
    if (d->rows == 1) return across;
    return d->cols == 1 ? down : MIN(across, down);
}

static Survey survey_of(const Difference *d) {
    Survey s = {.d = d, .total = d->rows * d->cols, .first = first_wrong(d)};
    for (size_t row = 0; row < d->rows; row++) {
        for (size_t col = 0; col < d->cols; col++) {
            size_t element = row * d->cols + col;
            size_t index = row * d->stride + col;
            double value = element_at(d->type, d->found, index);
            Cell cell = difference_cell(d, element);
            s.zeros += value == 0;
            if (cell == CELL_RIGHT && !is_untouched(d, index)) {
                s.right_end = element + 1;
                s.right_rows = row + 1;
                s.right_cols = MAX(s.right_cols, col + 1);
            }
            if (cell == CELL_RIGHT) continue;
            s.wrong++;
            s.unwritten += cell == CELL_UNWRITTEN;
            s.nans += isnan(value) != 0;
            s.deepest = MAX(s.deepest, distance_from_edge(d, row, col));
        }
    }
    return s;
}

static bool all_zero(const Survey *s, Text *why) {
    if (s->zeros < s->total || s->wrong < FEWEST_TO_TRUST || 2 * s->wrong < s->total) return false;
    text_add(why, "Every element is 0. Look for a result that is never stored or is cleared "
                  "afterwards, a loop that never runs, or a division of integers.");
    return true;
}

// Whether the output, read as `rows` by `cols`, is the transpose of what is expected.
static bool is_transposed(const Difference *d, size_t rows, size_t cols) {
    for (size_t i = 0; i < rows * cols; i++) {
        size_t mirrored = i % cols * rows + i / cols;
        if (!close_enough(d, difference_index(d, i), difference_index(d, mirrored))) return false;
    }
    return true;
}

static bool axes_swapped(const Survey *s, Text *why) {
    const Difference *d = s->d;
    if (d->rows == 1 || d->cols == 1) return false;
    if (!is_transposed(d, d->rows, d->cols) && !is_transposed(d, d->cols, d->rows)) return false;
    text_add(why, "The right values are there, with rows and columns swapped. In a row-major "
                  "array, element (row, col) is at row * cols + col.");
    return true;
}

// Whether each element holds what belongs `down` rows and `across` columns on, where there is one.
static bool is_shifted(const Difference *d, long down, long across) {
    size_t matches = 0;
    for (size_t row = (size_t)MAX(0, -down); (long)row < (long)d->rows - MAX(0, down); row++) {
        for (long col = MAX(0, -across); col < (long)d->cols - MAX(0, across); col++) {
            size_t index = row * d->stride + (size_t)col;
            if (!close_enough(d, index, index + (size_t)(down * (long)d->stride + across))) {
                return false;
            }
            matches++;
        }
    }
    return matches >= FEWEST_TO_TRUST && 2 * matches >= d->rows * d->cols;
}

static bool shifted(const Survey *s, Text *why) {
    if (4 * s->wrong < s->total) return false; // a nearly constant output matches any shift
    long rows = s->d->rows > 1 ? 2 : 0;
    for (long down = -rows; down <= rows; down++) {
        for (long across = -FARTHEST_SHIFT; across <= FARTHEST_SHIFT; across++) {
            if (!is_shifted(s->d, down, across)) continue;
            text_add(why, "The right values are there, but shifted: element ");
            if (rows) text_add(why, "[r][c] holds what belongs at [r%+ld][c%+ld]", down, across);
            if (!rows) text_add(why, "[i] holds what belongs at [i%+ld]", across);
            text_add(why, ". Look for an index that is off by that much.");
            return true;
        }
    }
    return false;
}

// Sampling between texels mixes in the neighbours, so the error is then a fixed fraction of the
// step to the next column and to the next row. This fits those two fractions by least squares.
static bool error_follows_slope(const Difference *d, long down, long across) {
    enum { X, Y, ERROR, TERMS };
    double sum[TERMS][TERMS] = {{0}};
    size_t samples = 0;
    size_t margin = d->rows > 1;
    for (size_t row = margin; row + margin < d->rows; row++) {
        for (size_t col = 1; col + 1 < d->cols; col++, samples++) {
            size_t at = row * d->stride + col;
            size_t below = at + (size_t)(down * (long)(margin * d->stride));
            double want = element_at(d->type, d->expected, at);
            double term[TERMS] = {element_at(d->type, d->expected, at + (size_t)across) - want,
                                  element_at(d->type, d->expected, below) - want,
                                  element_at(d->type, d->found, at) - want};
            for (int i = 0; i < TERMS * TERMS; i++) {
                sum[i / TERMS][i % TERMS] += term[i / TERMS] * term[i % TERMS];
            }
        }
    }
    if (sum[Y][Y] == 0) sum[Y][Y] = 1;
    double determinant = sum[X][X] * sum[Y][Y] - sum[X][Y] * sum[X][Y];
    double x = (sum[X][ERROR] * sum[Y][Y] - sum[Y][ERROR] * sum[X][Y]) / determinant;
    double y = (sum[Y][ERROR] * sum[X][X] - sum[X][ERROR] * sum[X][Y]) / determinant;
    double explained = (x * sum[X][ERROR] + y * sum[Y][ERROR]) / sum[ERROR][ERROR];
    return samples >= FEWEST_TO_FIT && explained > 0.75 && hypot(x, y) > 0.25 && hypot(x, y) < 0.9;
}

static bool half_texel(const Survey *s, Text *why) {
    const Difference *d = s->d;
    if (!d->used_textures || !(error_follows_slope(d, 1, 1) || error_follows_slope(d, 1, -1) ||
                               error_follows_slope(d, -1, 1) || error_follows_slope(d, -1, -1))) {
        return false;
    }
    text_add(why, "The picture is there, but moved by about half a texel. The centre of texel i "
                  "is at coordinate i + 0.5.");
    return true;
}

static bool not_a_number(const Survey *s, Text *why) {
    if (s->nans < s->wrong || s->nans == s->unwritten) return false;
    text_add(why, "The wrong values are NaN. That comes from 0 / 0, from the root or logarithm of "
                  "a negative number, or from computing with memory that holds garbage.");
    return true;
}

static bool rounding(const Survey *s, Text *why) {
    const Difference *d = s->d;
    if (!element_is_floating(d->type)) return false;
    double largest = 0;
    double worst = 0;
    double allowed = 0;
    for (size_t i = 0; i < s->total; i++) {
        double want = element_at(d->type, d->expected, difference_index(d, i));
        double error = fabs(element_at(d->type, d->found, difference_index(d, i)) - want);
        if (!isfinite(error)) return false;
        largest = MAX(largest, fabs(want));
        worst = MAX(worst, error);
        allowed = MAX(allowed, allowed_error(d, want));
    }
    if (allowed == 0 && worst >= 1) return false; // exact sums of whole numbers do not round
    if (worst > 1e-4 * largest || worst > MAX(16 * allowed, 64 * FLT_EPSILON * largest)) {
        return false;
    }
    text_add(
        why,
        "No value is off by more than %.2g, which looks like rounding, but more of it than "
        "this arithmetic needs. Look for a long sum in one variable, a small number added to a "
        "large one, a narrower type, or a fast intrinsic.",
        worst);
    if (16 * s->wrong < s->total)
        text_add(why,
                 " But few elements are wrong, so a small term may be missing from just those.");
    return true;
}

static size_t wrong_in_column(const Difference *d, size_t col) {
    size_t wrong = 0;
    for (size_t row = 0; row < d->rows; row++) {
        wrong += difference_cell(d, row * d->cols + col) != CELL_RIGHT;
    }
    return wrong;
}

// A tall, narrow output is a list of structs or pixels. Its first and last columns are no edges.
static bool columns_wrong(const Survey *s, Text *why) {
    const Difference *d = s->d;
    if (d->cols > MOST_FIELDS || d->rows < FEWEST_TO_TRUST) return false;
    size_t columns[MOST_FIELDS], count = 0;
    for (size_t col = 0; col < d->cols; col++) {
        size_t wrong = wrong_in_column(d, col);
        if (wrong > 0 && (wrong <= 2 || 8 * wrong <= d->rows)) return false; // as at its ends
        if (wrong > 0) columns[count++] = col;
    }
    if (count == d->cols) return false;
    text_add(why, "Only column%s ", count > 1 ? "s" : "");
    for (size_t i = 0; i < count; i++) {
        text_add(why, "%s%zu", i == 0 ? "" : i + 1 < count ? ", " : " and ", columns[i]);
    }
    text_add(why, " %s wrong. If each row is a struct or a pixel, look at how you work out %s.",
             count > 1 ? "are" : "is", count > 1 ? "those fields" : "that field");
    return true;
}

// A mistake at the boundary shows along much of one side, or only in the corners.
static bool follows_a_side(const Survey *s, size_t depth) {
    const Difference *d = s->d;
    size_t top = 0, bottom = 0, left = 0, right = 0, in_corners = 0;
    for (size_t i = s->first; i < s->total; i++) {
        if (difference_cell(d, i) == CELL_RIGHT) continue;
        size_t row = i / d->cols, col = i % d->cols;
        top += row < depth;
        bottom += row + depth >= d->rows;
        left += col < depth;
        right += col + depth >= d->cols;
        in_corners += MIN(row, d->rows - 1 - row) < depth && MIN(col, d->cols - 1 - col) < depth;
    }
    return in_corners == s->wrong || 2 * MAX(top, bottom) >= d->cols ||
           2 * MAX(left, right) >= d->rows;
}

static bool edges_wrong(const Survey *s, Text *why) {
    const Difference *d = s->d;
    bool is_flat = d->rows == 1 || d->cols == 1;
    size_t side = is_flat ? s->total : MIN(d->rows, d->cols);
    size_t depth = s->deepest + 1;
    if (side < (is_flat ? 4 : 3) || depth > MAX(1, side / 4)) return false;
    if (!is_flat && !follows_a_side(s, depth)) return false;
    if (depth == 1) text_add(why, "The inside is right: only elements on an edge are wrong. ");
    if (depth > 1) {
        text_add(why, "The inside is right: only elements within %s of an edge are wrong. ",
                 grouped((int64_t)depth).chars);
    }
    text_add(why, "Look at what happens at the boundary, where a neighbour is missing or a block "
                  "is not full.");
    return true;
}

static bool partly_unwritten(const Survey *s, Text *why) {
    if (s->wrong != s->unwritten) return false;
    text_add(why, "What was written is right, but there are gaps: no thread's index reaches these "
                  "elements. Check the index and the step of any loop.");
    return true;
}

static const char *first_match(const Pattern *patterns, const Survey *s, Text *why) {
    while (patterns->id && !patterns->matches(s, why)) patterns++;
    return patterns->id;
}

const char *recognise_pattern(const Difference *d, Text *explanation) {
    static const Pattern patterns[] = {
        {"all-zero", all_zero},
        {"axes-swapped", axes_swapped},
        {"shifted", shifted},
        {"rounding", rounding},
        {"nan", not_a_number},
        {"columns-wrong", columns_wrong},
        {"edges-wrong", edges_wrong},
        {"half-texel", half_texel},
        {"partly-unwritten", partly_unwritten},
        {0},
    };
    Survey survey = survey_of(d);
    if (survey.wrong == 0) return NULL;
    const char *id = first_match(early_stops, &survey, explanation);
    return id ? id : first_match(patterns, &survey, explanation);
}
