// The patterns in which the start of an output is right, and the answer never reached the rest.
// Where it stopped tells why.
#include "base/alloc.h"
#include "judge/diagnosis/patterns.h"

static Digits number(size_t value) {
    return grouped((int64_t)value);
}

static bool only_start_written(const Survey *s) {
    return s->wrong == s->unwritten && s->right_end <= s->first;
}

static bool only_corner_written(const Survey *s) {
    if (s->wrong != s->unwritten) return false;
    for (size_t row = 0; row < s->right_rows; row++) {
        for (size_t col = 0; col < s->right_cols; col++) {
            if (difference_cell(s->d, row * s->d->cols + col) != CELL_RIGHT) return false;
        }
    }
    return true;
}

static bool nothing_written(const Survey *s, Text *why) {
    if (s->unwritten < s->wrong || s->right_end > 0) return false;
    if (s->d->ran_without_storing) {
        text_add(why,
                 "The kernel ran, and none of its threads stored anything. Is the store there? If "
                 "so, every thread fails the test before it: look at how the index is worked out.");
        return true;
    }
    text_add(why,
             "%s. Is the kernel launched, does it store its result, and is that result copied to "
             "where the caller expects it?",
             s->d->before ? "It is just as it was before the call" : "Nothing was written to it");
    return true;
}

// Elements were counted where bytes were meant, so the copy may stop in the middle of an element.
static bool first_quarter(const Survey *s, Text *why) {
    const Difference *d = s->d;
    size_t size = element_size(d->type);
    if (d->small_cases_pass) return false; // which the same mistake would fail
    if (size != 4 || d->stride != d->cols || s->first != s->total / 4) return false;
    const unsigned char *found = d->found;
    const unsigned char *before = d->before;
    bool rest_unwritten = true;
    for (size_t i = s->total; i < s->total * size && rest_unwritten; i++) {
        rest_unwritten = found[i] == (before ? before[i] : poison_byte(d->type));
    }
    bool rest_wrong = s->first >= FEWEST_TO_TRUST && s->wrong == s->total - s->first;
    if (!rest_unwritten && !rest_wrong) return false;
    text_add(why, "Only the first quarter of the bytes arrived. cudaMalloc and cudaMemcpy count "
                  "bytes, not elements: multiply by the size of one element.");
    if (d->block_x && d->grid_x * d->grid_y * d->block_x * d->block_y == s->first)
        text_add(why, " Or is the launch too small? It has threads for just that quarter.");
    return true;
}

// The grid is too small one way, and would have been large enough the other way round.
static bool grid_swapped(const Survey *s, Text *why) {
    const Difference *d = s->d;
    size_t across = d->grid_x * d->block_x;
    size_t down = d->grid_y * d->block_y;
    bool fits = across >= d->cols && down >= d->rows;
    bool fits_turned = (down >= d->cols && across >= d->rows) ||
                       (d->grid_y * d->block_x >= d->cols && d->grid_x * d->block_y >= d->rows);
    if (fits || !fits_turned || !only_corner_written(s)) return false;
    if (s->right_cols != MIN(across, d->cols) || s->right_rows != MIN(down, d->rows)) return false;
    text_add(why,
             "The grid's axes are swapped. It is %s threads wide (x) and %s high (y), and the "
             "output is %s wide and %s high. In dim3 grid(x, y), x goes along the columns.",
             number(across).chars, number(down).chars, number(d->cols).chars,
             number(d->rows).chars);
    return true;
}

// The kernel takes its row from y, and the launch has no y.
static bool launch_is_flat(const Survey *s, Text *why) {
    const Difference *d = s->d;
    if (d->rows == 1 || d->block_y != 1 || d->grid_y != 1 || !only_start_written(s)) return false;
    bool has_threads_to_spare = d->grid_x * d->block_x > d->cols;
    if (!has_threads_to_spare || s->first != d->cols) return false;
    text_add(why,
             "Only row 0 was written, and the launch has one dimension: %s block%s of %s threads. "
             "For two, write dim3(x, y). A bare (x, y) is C's comma operator, and means just y.",
             number(d->grid_x).chars, plural((int64_t)d->grid_x), number(d->block_x).chars);
    return true;
}

// There are as many stores as elements, but the rows after the first lie too close together.
static bool pitch_ignored(const Survey *s, Text *why) {
    const Difference *d = s->d;
    if (d->stride == d->cols || d->before || s->first < d->cols) return false;
    size_t stored = 0, in_padding = 0;
    for (size_t index = 0; index <= difference_index(d, s->total - 1); index++) {
        if (is_untouched(d, index)) continue;
        stored++;
        in_padding += index % d->stride >= d->cols;
    }
    if (stored != s->total || !in_padding) return false;
    text_add(why, "Row 0 is right, and later rows were stored in the padding. A row starts one "
                  "pitch after the last: use the pitch that is given, and do not work one out.");
    return true;
}

static bool only_first_block(const Survey *s, Text *why) {
    size_t threads = s->d->block_x * s->d->block_y;
    bool one_run = s->right_end <= threads && threads <= s->first && only_start_written(s);
    bool one_tile = s->d->rows > 1 && s->right_rows == MIN(s->d->block_y, s->d->rows) &&
                    s->right_cols == MIN(s->d->block_x, s->d->cols);
    if (!one_run && !(one_tile && only_corner_written(s))) return false;
    size_t blocks = s->d->grid_x * s->d->grid_y;
    // In two dimensions a grid of several blocks may still be only one block wide.
    bool too_narrow = s->d->block_y > 1 && s->d->grid_x * s->d->block_x < s->d->cols;
    if (blocks > 1 && too_narrow) return false;
    if (blocks > 1) {
        text_add(why,
                 "Only the first block's share was written, though %s blocks ran. Does the index "
                 "include blockIdx? Or is more left to one block than it has threads for?",
                 number(blocks).chars);
        return true;
    }
    if (s->total < 2 * threads) return false; // rounding down also gives one block here
    text_add(why,
             "Only one block of %s thread%s ran, and only its share was written. Launch enough "
             "blocks to cover every element.",
             number(threads).chars, plural((int64_t)threads));
    return true;
}

// Rounding down loses less than one block's share, each way. On a GPU the grid is not known.
static bool misses_under_a_block(const Survey *s) {
    const Difference *d = s->d;
    if (d->block_y > 1 || !only_start_written(s)) {
        return (d->cols - s->right_cols) * d->grid_x < s->right_cols &&
               (d->rows - s->right_rows) * d->grid_y < s->right_rows;
    }
    // A count of blocks that rounds down would have failed the small cases.
    if (d->small_cases_pass && d->block_x && s->total - s->first >= d->block_x) return false;
    return (s->total - s->first) * d->grid_x * d->grid_y < s->first;
}

static bool tail_unwritten(const Survey *s, Text *why) {
    if (!only_start_written(s) && !only_corner_written(s)) return false;
    if (s->first == s->total - 1) {
        text_add(why, "Only the last element was never written. ");
    } else if (only_start_written(s)) {
        text_add(why, "The start is right, and the last %s elements were never written. ",
                 number(s->total - s->first).chars);
    } else {
        text_add(why, "Only the first %s rows and %s columns were written. ",
                 number(s->right_rows).chars, number(s->right_cols).chars);
    }
    if (!misses_under_a_block(s)) {
        text_add(why, "No thread's index gets that far. Are there enough blocks, does each start "
                      "where the one before ends, and does any loop run to the end?");
        return true;
    }
    text_add(why,
             "The grid or a loop stops short. Integer division rounds down: covering n "
             "elements takes (n + block - 1) / block blocks%s.",
             s->d->rows > 1 ? ", with x along the columns and y down the rows" : "");
    return true;
}

const Pattern early_stops[] = {
    {"nothing-written", nothing_written},   {"grid-swapped", grid_swapped},
    {"flat-launch", launch_is_flat},        {"pitch-ignored", pitch_ignored},
    {"only-first-block", only_first_block}, {"first-quarter", first_quarter},
    {"tail-unwritten", tail_unwritten},     {0},
};
