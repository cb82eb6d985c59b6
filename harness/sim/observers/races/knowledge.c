// A binary trie on the bits of each key's hash.
#include "sim/observers/races/knowledge.h"

#include <stdbool.h>

struct Knowledge {
    const Knowledge *sides[2];
    uint64_t hash;
    uint32_t time; // not 0 in a leaf
};

// One to one, so that equal hashes mean equal keys.
static uint64_t hash_of(uint64_t key) {
    return key * 0x9E3779B97F4A7C15U;
}

static int side_at(uint64_t hash, int depth) {
    return (int)(hash >> (63 - depth) & 1);
}

// A leaf stands for a branch that holds only itself.
static const Knowledge *side_of(const Knowledge *node, int depth, int side) {
    if (!node->time) return node->sides[side];
    return side_at(node->hash, depth) == side ? node : NULL;
}

// Two sets may hold equal entries in different leaves. Knowing that one part holds all of a union
// lets it be used as it is, where comparing addresses would build a copy.
typedef struct {
    const Knowledge *set;
    bool is_all_in_a, is_all_in_b;
} Union;

static Union merge(Arena *arena, const Knowledge *a, const Knowledge *b, int depth) {
    if (a == b || !a || !b) return (Union){a ? a : b, a || !b, b || !a};
    if (a->time && b->time && a->hash == b->hash)
        return (Union){a->time >= b->time ? a : b, a->time >= b->time, b->time >= a->time};
    Union left = merge(arena, side_of(a, depth, 0), side_of(b, depth, 0), depth + 1);
    Union right = merge(arena, side_of(a, depth, 1), side_of(b, depth, 1), depth + 1);
    bool in_a = left.is_all_in_a && right.is_all_in_a, in_b = left.is_all_in_b && right.is_all_in_b;
    if (in_a || in_b) return (Union){in_b ? b : a, in_a, in_b};
    Knowledge *branch = arena_zeroed(arena, sizeof *branch);
    *branch = (Knowledge){.sides = {left.set, right.set}};
    return (Union){branch, false, false};
}

const Knowledge *knowledge_union(Arena *arena, const Knowledge *a, const Knowledge *b) {
    return merge(arena, a, b, 0).set;
}

const Knowledge *knowledge_add(Arena *arena, const Knowledge *set, uint64_t key, uint32_t time) {
    if (knowledge_time(set, key) >= time) return set;
    Knowledge *leaf = arena_zeroed(arena, sizeof *leaf);
    *leaf = (Knowledge){.hash = hash_of(key), .time = time};
    return knowledge_union(arena, set, leaf);
}

uint32_t knowledge_time(const Knowledge *set, uint64_t key) {
    uint64_t hash = hash_of(key);
    for (int depth = 0; set && !set->time; depth++) set = set->sides[side_at(hash, depth)];
    return set && set->hash == hash ? set->time : 0;
}
