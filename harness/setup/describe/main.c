// The program behind harness/course/describe. It prints the gates' weights, the whole course (with
// COURSE= laid over it), and the part that CH= and EX= name. With AMONG=, a list of ids, that part
// is whatever EX= names among those.
#include <stdio.h>

#include "course/selection.h"
#include "model/verdict.h"

typedef struct {
    double weights[GATE_COUNT];
    Chapters chapters;
    Exercises exercises;
    Selection selected;
} Description;

// clang-format off
static const Schema chapter_schema = STRUCT_OF(Chapter,
    FIELD(Chapter, id, string_schema),
    FIELD(Chapter, name, string_schema),
    FIELD(Chapter, is_private, bool_schema));
static const Schema exercise_schema = STRUCT_OF(Exercise,
    FIELD(Exercise, id, string_schema),
    FIELD(Exercise, place, string_schema),
    FIELD(Exercise, skeleton, string_schema));
static const Schema chapters_schema = LIST_OF((const Schema)POINTER_TO(chapter_schema), 0);
static const Schema exercises_schema = LIST_OF((const Schema)POINTER_TO(exercise_schema), 0);

static const Schema description_schema = STRUCT_OF(Description,
    {"weights", .schema = &(const Schema)STRUCT_OF(Description,
        KEYED("correct", Description, weights[GATE_CORRECT], double_schema),
        KEYED("technique", Description, weights[GATE_TECHNIQUE], double_schema),
        KEYED("speed", Description, weights[GATE_SPEED], double_schema))},
    FIELD(Description, chapters, chapters_schema),
    FIELD(Description, exercises, exercises_schema),
    KEYED("selected_chapters", Description, selected.chapters, chapters_schema),
    KEYED("selected", Description, selected.exercises, exercises_schema));
// clang-format on

int main(void) {
    Description description = {.chapters = all_chapters(), .exercises = all_exercises()};
    for (Gate gate = 0; gate < GATE_COUNT; gate++) description.weights[gate] = gate_weights[gate];
    if (variable("AMONG"))
        description.selected = selection_among(shell_split(variable("AMONG")));
    else if (variable("CH") || variable("EX"))
        description.selected = selection();
    return puts(keep(schema_print(&description_schema, &description))) < 0;
}
