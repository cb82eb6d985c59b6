// The cases that follow from a check's range. They depend on nothing else, so their numbers hold
// for every answer.
#ifndef JUDGE_RANGE_DERIVE_H
#define JUDGE_RANGE_DERIVE_H

#include "judge/specification.h"

enum { FIRST_INEXACT_FLOAT = (1 << 24) + 1 };

bool has_range(void);
bool has_one_size(void);         // that varies
const char *range_mistake(void); // or NULL

// The cheapest first, numbered on from the technique case.
NumberedCases derived_cases(void);

enum { DRAWN_STEPS = 32, FEW_VALUES = 64, NEARLY_ROUND_VALUES = 7 };
enum { FIRST_NEARLY_ROUND = DRAWN_STEPS + FEW_VALUES };
enum { SWEEP_STEPS = FIRST_NEARLY_ROUND + NEARLY_ROUND_VALUES * CASE_SIZES };
Case sweep_shape(int step); // its sizes are all 0 if there is none for this step

typedef LIST(Case) Shapes;
bool has_shape(const Shapes *shapes, Case shape); // by its sizes

double case_volume(Case shape); // the product of the sizes that the range lets vary
// The largest shape of the range, with no round size, whose volume is about this or less.
Case shape_of_volume(double volume);
// Halves its largest size. False if the range has nothing smaller.
bool shrink_shape(Case *shape);

#endif
