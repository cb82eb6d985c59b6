// Which pattern a wrong output is given, and when a value counts as right.
#include <math.h>
#include <string.h>

#include "judge/diagnosis/patterns.h"
#include "tests/unit/unit.h"

enum { ROWS = 24, COLS = 40, TOTAL = ROWS * COLS, SEEDS = 20 };
static float want[TOTAL], found[TOTAL], before[TOTAL];
static Text why;

// Right everywhere, to begin with.
static Difference fresh(size_t rows, uint64_t seed) {
    elements_randomise(ELEMENT_FLOAT, want, TOTAL, (BufferOptions){0}, &seed);
    elements_randomise(ELEMENT_FLOAT, before, TOTAL, (BufferOptions){0}, &seed);
    memcpy(found, want, sizeof found);
    return (Difference){ELEMENT_FLOAT,         found, want, .rows = rows, .cols = TOTAL / rows,
                        .stride = TOTAL / rows};
}

static void unwrite(const Difference *d, size_t from, size_t to) {
    if (d->before) memcpy(found + from, before + from, (to - from) * sizeof *found);
    if (!d->before) memset(found + from, poison_byte(ELEMENT_FLOAT), (to - from) * sizeof *found);
}

static bool is(const Difference *d, const char *pattern, const char *words) {
    text_free(&why);
    const char *id = recognise_pattern(d, &why);
    return strcmp(id ? id : "none", pattern) == 0 && strstr(text_string(&why), words);
}

TEST(where_an_output_stops_tells_why_both_for_outputs_and_in_place) {
    for (int in_place = 0; in_place < 2; in_place++) {
        Difference d = fresh(1, 1);
        d.before = in_place ? before : NULL;
        d.block_x = 128, d.block_y = d.grid_y = 1, d.grid_x = 7;
        unwrite(&d, 896, TOTAL);
        CU_ASSERT(is(&d, "tail-unwritten", "rounds down"));
        unwrite(&d, 500, TOTAL);
        CU_ASSERT(is(&d, "tail-unwritten", "No thread's index gets that far"));
        unwrite(&d, TOTAL / 4, TOTAL);
        CU_ASSERT(is(&d, "first-quarter", "bytes, not elements"));
        unwrite(&d, 128, TOTAL);
        CU_ASSERT(is(&d, "only-first-block", "blockIdx"));
        d.grid_x = 1;
        CU_ASSERT(is(&d, "only-first-block", "Only one block of 128 threads ran"));
        unwrite(&d, 0, TOTAL);
        CU_ASSERT(is(&d, "nothing-written", in_place ? "as it was" : "Nothing was written"));
    }
}

TEST(an_element_that_needed_no_change_does_not_hide_a_tail) {
    Difference d = fresh(1, 1);
    d.before = before;
    before[950] = want[950];
    unwrite(&d, 900, TOTAL);
    CU_ASSERT(is(&d, "tail-unwritten", "the last 60 elements"));
}

TEST(a_narrow_grid_is_swapped_only_if_it_would_fit_the_other_way) {
    Difference d = fresh(ROWS, 1);
    d.block_x = d.block_y = 16, d.grid_x = 2, d.grid_y = 3;
    for (size_t row = 0; row < ROWS; row++) unwrite(&d, row * COLS + 32, (row + 1) * COLS);
    CU_ASSERT(is(&d, "grid-swapped", "32 threads wide (x) and 48 high"));
    d.grid_y = 2;
    CU_ASSERT(is(&d, "tail-unwritten", "24 rows and 32 columns"));
}

TEST(rows_that_lie_in_the_padding_are_blamed_on_the_pitch) {
    enum { USED = 8 };
    Difference d = fresh(ROWS, 1);
    d.cols = USED;
    unwrite(&d, 0, TOTAL);
    for (size_t row = 0; row < ROWS; row++)
        memcpy(found + row * 2 * USED, want + row * COLS, USED * sizeof *found);
    CU_ASSERT(is(&d, "pitch-ignored", "the pitch that is given"));
    memcpy(found, want, sizeof found);
    unwrite(&d, TOTAL / 2, TOTAL);
    CU_ASSERT(is(&d, "tail-unwritten", ""));
}

TEST(gaps_and_edges) {
    Difference d = fresh(1, 1);
    for (size_t i = 1; i < TOTAL; i += 2) unwrite(&d, i, i + 1);
    CU_ASSERT(is(&d, "partly-unwritten", "gaps"));
    d = fresh(ROWS, 1);
    for (size_t row = 0; row < ROWS; row++) found[row * COLS + COLS - 2] = 5;
    CU_ASSERT(is(&d, "edges-wrong", "within 2 of an edge"));
}

TEST(a_few_elements_that_happen_to_lie_on_an_edge_are_no_pattern) {
    Difference d = fresh(ROWS, 1);
    found[ROWS / 2 * COLS] = 5;
    CU_ASSERT(is(&d, "none", ""));
    d = fresh(TOTAL / 4, 1);
    for (size_t row = 0; row < d.rows; row += 3) found[row * 4] = 5;
    CU_ASSERT(is(&d, "columns-wrong", "column 0 is"));
}

TEST(the_fields_of_a_struct_are_not_edges) {
    enum { FIELDS = 4 };
    static const char *const named[] = {"column 0 is", "columns 0 and 1 are",
                                        "columns 0, 1 and 2 are"};
    Difference d = fresh(TOTAL / FIELDS, 1);
    for (size_t field = 0; field < FIELDS; field++) {
        for (size_t row = 0; row < d.rows; row++) found[row * FIELDS + field] = 5;
        CU_ASSERT(field + 1 < FIELDS ? is(&d, "columns-wrong", named[field]) : is(&d, "none", ""));
    }
    d = fresh(TOTAL / FIELDS, 1);
    found[TOTAL - 1] = 5;
    CU_ASSERT(is(&d, "edges-wrong", "on an edge"));
}

TEST(right_values_in_the_wrong_places) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Difference d = fresh(ROWS, seed);
        for (int i = 0; i < TOTAL; i++) found[i % COLS * ROWS + i / COLS] = want[i];
        CU_ASSERT(is(&d, "axes-swapped", "swapped"));
        d = fresh(1, seed);
        memcpy(found, want + 3, sizeof found - 3 * sizeof *found);
        CU_ASSERT(is(&d, "shifted", "[i+3]"));
    }
}

TEST(half_a_texel_is_blamed_only_where_textures_were_used) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Difference d = fresh(ROWS, seed);
        for (int i = 0; i < TOTAL; i++) { // smooth, as a picture is
            int row = i / COLS;
            double x = i % COLS * 0.3 + (double)seed;
            want[i] = (float)(sin(x) + cos(row * 0.2));
            found[i] = (float)(sin(x - 0.15) + cos(row * 0.2 - 0.1));
        }
        CU_ASSERT(is(&d, "none", ""));
        d.used_textures = true;
        CU_ASSERT(is(&d, "half-texel", "i + 0.5"));
    }
}

TEST(unrelated_values_are_given_no_pattern) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Difference d = fresh(seed % 2 ? ROWS : 1, seed);
        d.used_textures = true;
        memcpy(found, before, sizeof found);
        CU_ASSERT(is(&d, "none", ""));
    }
}

TEST(no_tolerance_lets_nan_infinity_or_poison_pass) {
    Difference d = fresh(1, 1);
    d.tolerance = (Comparison){.roundings = 1e6, .magnitude = 1e6, .absolute = 1e6};
    CU_ASSERT_EQUAL(first_wrong(&d), TOTAL);
    unwrite(&d, 9, 10);
    CU_ASSERT_EQUAL(first_wrong(&d), 9);
    found[8] = INFINITY;
    CU_ASSERT_EQUAL(first_wrong(&d), 8);
    found[7] = NAN;
    CU_ASSERT_EQUAL(first_wrong(&d), 7);
}

TEST(large_integers_are_compared_exactly) {
    int64_t one = INT64_MAX, other = INT64_MAX - 1;
    Difference d = {ELEMENT_INT64, &one, &other, .rows = 1, .cols = 1, .stride = 1};
    CU_ASSERT_EQUAL(first_wrong(&d), 0);
}

TEST(one_wrong_element_shows_on_a_map_that_is_scaled_down) {
    Difference d = fresh(ROWS, 1);
    found[TOTAL - 1] = 5;
    Picture *picture = difference_picture(&d, false);
    Names cells = picture->map.cells;
    CU_ASSERT(cells.count < ROWS);
    LIST_EACH(row, cells) CU_ASSERT_EQUAL(strchr(*row, 'x') != NULL, row == &LIST_LAST(cells));
    picture_free(picture);
}

TEST(whole_numbers_are_never_zero_and_stay_in_range) {
    uint64_t seed = 1;
    elements_randomise(ELEMENT_FLOAT, found, TOTAL, (BufferOptions){.whole = true}, &seed);
    for (int i = 0; i < TOTAL; i++) {
        CU_ASSERT(found[i] != 0 && found[i] == floorf(found[i]) && fabsf(found[i]) <= 4);
    }
}

TEST(every_half_survives_a_float_and_ties_round_to_even) {
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        float value = from_half((Half){(uint16_t)bits});
        if (!isnan(value) && to_half(value).bits != bits) CU_FAIL("a half changed");
    }
    CU_ASSERT_EQUAL(from_half(to_half(2049)), 2048);
    CU_ASSERT_EQUAL(from_half(to_half(2051)), 2052);
    CU_ASSERT(isinf(from_half(to_half(65520))));
}
