// An output beside what was expected of it.
#ifndef JUDGE_DIAGNOSIS_DIFFERENCE_H
#define JUDGE_DIAGNOSIS_DIFFERENCE_H

#include "judge/api/elements.h"
#include "model/picture.h"

typedef struct {
    ElementType type;
    const void *found, *expected;
    const void *before; // what a buffer that is changed in place held; NULL if it held poison
    size_t rows, cols, stride; // a flat buffer is one row
    Comparison tolerance;

    // What the simulator saw, which tells some patterns apart. Zero on a GPU.
    size_t grid_x, grid_y, block_x, block_y; // of the last launch
    bool used_textures, ran_without_storing, small_cases_pass;
} Difference;

// Elements are numbered row by row, padding aside. This is where one lies in the arrays.
static inline size_t difference_index(const Difference *d, size_t element) {
    return d->stride == d->cols ? element : element / d->cols * d->stride + element % d->cols;
}

// difference.c
double allowed_error(const Difference *d, double expected_value);
// Whether `found[found_index]` would pass for `expected[expected_index]`.
bool close_enough(const Difference *d, size_t found_index, size_t expected_index);
// The number of the first wrong element, or rows * cols.
size_t first_wrong(const Difference *d);

// Whether it still holds what it held before the call.
bool is_untouched(const Difference *d, size_t index);

typedef enum { CELL_RIGHT = '.', CELL_WRONG = 'x', CELL_UNWRITTEN = '?' } Cell;
Cell difference_cell(const Difference *d, size_t element);
// A `map`, or an `image` if `with_values`.
Picture *difference_picture(const Difference *d, bool with_values);

#endif
