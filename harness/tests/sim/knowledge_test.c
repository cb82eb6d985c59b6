// The race detector's sets of what a thread has learnt, against plain arrays.
#include "base/random.h"
#include "sim/observers/races/knowledge.h"
#include "tests/unit/unit.h"

enum { KEYS = 200 };

TEST(a_union_of_knowledge_has_the_later_time_of_each_key) {
    Arena arena = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 50; round++) {
        const Knowledge *sets[2] = {0};
        uint32_t latest[KEYS] = {0};
        for (int i = 0; i < 10 * round; i++) {
            uint64_t key = random_next(&seed) % KEYS;
            uint32_t time = 1 + (uint32_t)(random_next(&seed) % 3);
            sets[i % 2] = knowledge_add(&arena, sets[i % 2], key, time);
            latest[key] = MAX(latest[key], time);
        }
        const Knowledge *both = knowledge_union(&arena, sets[0], sets[1]);
        for (uint64_t key = 0; key < KEYS; key++)
            CU_ASSERT_EQUAL(knowledge_time(both, key), latest[key]);
    }
    arena_free(&arena);
}

// Blocks that signal through two addresses meet this case once each, so a copy is quadratic.
TEST(knowledge_that_already_holds_a_union_is_not_copied) {
    Arena arena = {0};
    const Knowledge *earlier = NULL, *later = NULL;
    for (uint64_t key = 0; key < KEYS; key++) {
        earlier = knowledge_add(&arena, earlier, key, 1);
        later = knowledge_add(&arena, later, key, 1 + (uint32_t)key % 2);
    }
    CU_ASSERT_PTR_EQUAL(knowledge_union(&arena, earlier, later), later);
    CU_ASSERT_PTR_EQUAL(knowledge_union(&arena, later, earlier), later);
    arena_free(&arena);
}
