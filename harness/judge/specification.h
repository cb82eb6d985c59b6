// What follows from a check.c's `exercise` without running it.
#ifndef JUDGE_SPECIFICATION_H
#define JUDGE_SPECIFICATION_H

#include "judge/api/elements.h"
#include "judge/remote/prototype.h"
#include "judge/timing/speed.h"
#include "model/judge_protocol.h"

typedef enum {
    CASE_LISTED,
    CASE_HIDDEN,
    // The rest follow from the range.
    CASE_REORDERED,
    CASE_EXTREME,
    CASE_SWEEP, // many small shapes under one number
    CASE_THIN,
    CASE_LARGE,
    CASE_PROBE,       // only a sample of the blocks runs, and large buffers repeat their start
    CASE_FILLED_PROBE // the same with real buffers, for a check that fills them itself
} CaseKind;

typedef enum { ORDER_USUAL, ORDER_BACKWARDS, ORDER_SHUFFLED } BlockOrder;

// Cases are numbered from 1: those of the `correct` gate, the technique case, then the derived
// ones on the simulator or the timed case on a GPU.
typedef struct {
    int number;
    Case shape;
    CaseKind kind;
    BlockOrder order;
    Values values;
    int step;             // of the sweep
    bool compares_values; // in a probe: see api/probe_values.h
    bool is_only_to_compare, is_uneven;
    bool by_element;      // the values are those of FOR_EACH_PROBED(), not of REFERENCE()
    bool has_free_copies; // in a probe: so the largest host buffers cost no more than others
    int multiprocessors;  // of the simulated device, if not 0
    bool is_counted;      // for the budgets
    bool track_writers;   // even if the buffers are large
} NumberedCase;
typedef LIST(NumberedCase) NumberedCases;

// The fields from `n` to `steps`, by number.
enum { CASE_SIZES = 6 };
extern const char *const size_names[CASE_SIZES];
int case_size(Case shape, int size);
Case with_size(Case shape, int size, int value);
bool same_sizes(Case a, Case b);

int function_count(void);
// Its place among .functions, with its prototype; or -1.
int function_named(const char *name, Prototype *prototype);
int correctness_case_count(void);
int simulated_case_count(void); // with the technique case
int second_case_number(void);   // 0 if there is none
NumberedCase simulated_case(int number);
int own_large_case_count(void); // in .range.cases
int timed_case_count(void);
NumberedCase timed_case(int index);

bool gate_exists(Gate gate);
CaseName case_name(NumberedCase numbered);
Target speed_target(const JudgeRequest *request);

// What is wrong with the `exercise`, or NULL.
const char *specification_mistake(void);
Specification describe_exercise(void);

#endif
