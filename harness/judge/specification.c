// Reads the `exercise` that a check.c defines.
#include "judge/specification.h"

#include <math.h>

#include "base/intern.h"
#include "model/device.h"

const char *const size_names[] = {"n", "rows", "cols", "inner", "depth", "steps"};

int case_size(Case shape, int size) {
    return (int[]){shape.n, shape.rows, shape.cols, shape.inner, shape.depth, shape.steps}[size];
}

Case with_size(Case shape, int size, int value) {
    int *sizes[] = {&shape.n, &shape.rows, &shape.cols, &shape.inner, &shape.depth, &shape.steps};
    *sizes[size] = value;
    return shape;
}

bool same_sizes(Case a, Case b) {
    for (int size = 0; size < CASE_SIZES; size++)
        if (case_size(a, size) != case_size(b, size)) return false;
    return true;
}

static bool is_empty(Case c) {
    return same_sizes(c, (Case){0}) && !c.offset && !c.variant && !c.note;
}

static int length_of(const Case *cases, int room) {
    int length = 0;
    while (length < room && !is_empty(cases[length])) length++;
    return length;
}

static bool has_gap(const Case *cases, int room) {
    for (int i = length_of(cases, room); i < room; i++) {
        if (!is_empty(cases[i])) return true;
    }
    return false;
}

int function_count(void) {
    int length = 0;
    while (length < MAX_FUNCTIONS && exercise.functions[length]) length++;
    return length;
}

int function_named(const char *name, Prototype *prototype) {
    for (int i = 0; i < function_count(); i++) {
        prototype_parse(exercise.functions[i], prototype);
        if (same_string(prototype->name, name)) return i;
    }
    return -1;
}

int correctness_case_count(void) {
    return length_of(exercise.cases, MAX_CASES);
}

int simulated_case_count(void) {
    return correctness_case_count() + gate_exists(GATE_TECHNIQUE);
}

NumberedCase simulated_case(int number) {
    bool is_technique = number > correctness_case_count();
    return (NumberedCase){
        number, .shape = is_technique ? exercise.technique_case : exercise.cases[number - 1],
        .is_counted = is_technique};
}

int second_case_number(void) {
    Case second = exercise.second_case;
    for (int i = 0; i < correctness_case_count(); i++) {
        Case c = exercise.cases[i];
        if (same_sizes(c, second) && c.offset == second.offset && c.variant == second.variant)
            return is_empty(second) ? 0 : i + 1;
    }
    return 0;
}

int own_large_case_count(void) {
    return length_of(exercise.range.cases, MAX_CASES);
}

int timed_case_count(void) {
    return length_of(exercise.timed_cases, MAX_TIMED_CASES);
}

NumberedCase timed_case(int index) {
    return (NumberedCase){simulated_case_count() + 1, .shape = exercise.timed_cases[index]};
}

bool gate_exists(Gate gate) {
    if (gate == GATE_TECHNIQUE) return !is_empty(exercise.technique_case);
    return gate == GATE_CORRECT || exercise.speedup > 0;
}

static void add_field(Text *shape, const char *name, int value) {
    if (value) text_add(shape, "%s%s = %s", shape->length ? ", " : "", name, grouped(value).chars);
}

CaseName case_name(NumberedCase numbered) {
    Case c = numbered.shape;
    CaseNames names = exercise.names;
    Text shape = {0};
    const char *own[] = {names.n, names.rows, names.cols, names.inner, names.depth, names.steps};
    for (int size = 0; size < CASE_SIZES; size++)
        add_field(&shape, own[size] ? own[size] : size_names[size], case_size(c, size));
    add_field(&shape, "offset", c.offset);
    if (c.note && *c.note) text_add(&shape, "%s%s", shape.length ? ", " : "", c.note);
    if (!c.note) add_field(&shape, "variant", c.variant);
    if (numbered.multiprocessors)
        text_add(&shape, ", on a GPU with %d multiprocessors", numbered.multiprocessors);
    static const char *const values[] = {"", ", inputs at both ends of their range",
                                         ", inputs at their highest", ", inputs at their lowest"};
    text_add(&shape, "%s", values[numbered.values]);
    CaseName name = {numbered.number, interned(shape.chars), numbered.kind == CASE_HIDDEN};
    text_free(&shape);
    return name;
}

Target speed_target(const JudgeRequest *request) {
    return (Target){exercise.speedup, request->speedup_scale.value, exercise.baseline};
}

const char *specification_mistake(void) {
    if (function_count() == 0) return ".functions names no function";
    for (int i = 0; i < function_count(); i++) {
        Prototype prototype;
        if (!prototype_parse(exercise.functions[i], &prototype)) {
            return "each of .functions must be a prototype with at most 12 parameters and no "
                   "semicolon, such as \"void scale(float *x, int n)\"";
        }
    }
    if (!exercise.run) return ".run is missing";
    if (correctness_case_count() == 0 || has_gap(exercise.cases, MAX_CASES)) {
        return ".cases needs at least one case, and no empty one: give a case of size 0 a .note";
    }
    if (exercise.budgets && !gate_exists(GATE_TECHNIQUE)) return ".budgets needs a .technique_case";
    if (!is_empty(exercise.second_case) && !(exercise.budgets && second_case_number()))
        return ".second_case must be one of .cases, and needs .budgets";
    if (exercise.capability && device_for(exercise.capability)->capability != exercise.capability)
        return ".capability must be that of a simulated device, such as 80 for 8.0";
    if (!isfinite(exercise.speedup) || exercise.speedup < 0) return ".speedup must not be negative";
    if (gate_exists(GATE_SPEED) && timed_case_count() == 0) return ".speedup needs .timed_cases";
    if (exercise.skeleton_is_correct && !exercise.budgets && !gate_exists(GATE_SPEED)) {
        return "with .skeleton_is_correct, only .budgets or a .speedup can tell an answer from "
               "the skeleton";
    }
    return NULL;
}

Specification describe_exercise(void) {
    Specification described = {.baseline = exercise.baseline == AGAINST_CPU ? "cpu" : "skeleton",
                               .speedup = exercise.speedup,
                               .simulator_only = exercise.simulator_only,
                               .capability = exercise.capability,
                               .skeleton_is_correct = exercise.skeleton_is_correct};
    for (int i = 0; i < function_count(); i++) {
        Prototype prototype;
        prototype_parse(exercise.functions[i], &prototype);
        LIST_PUSH(described.functions,
                  (RequiredFunction){interned(prototype.name), exercise.functions[i]});
    }
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        if (gate_exists(gate)) LIST_PUSH(described.gates, gate);
    return described;
}
