/* A hash table from two words to a nonzero word, in the scratch arena. */
#ifndef GCNSPV_SUPPORT_PAIR_MAP_H
#define GCNSPV_SUPPORT_PAIR_MAP_H

#include "recompiler/support/workspace.h"

typedef struct pair_entry {
    uint32_t first;
    uint32_t second;
    uint32_t value; /* 0 in an empty entry */
} pair_entry;

typedef struct pair_map {
    workspace *space;
    pair_entry *entries;
    uint32_t mask;
    uint32_t count;
} pair_map;

void pair_map_init(pair_map *map, workspace *space, uint32_t expected_count);
void pair_map_put(pair_map *map, uint32_t first, uint32_t second, uint32_t value);

static inline pair_entry *pair_map_entry(const pair_map *map, uint32_t first, uint32_t second)
{
    uint64_t mixed = ((uint64_t)first << 32 | second) * 0x9e3779b97f4a7c15u;
    for (uint32_t index = (uint32_t)(mixed >> 32 ^ mixed >> 48);; index++) {
        pair_entry *entry = &map->entries[index & map->mask];
        if (!entry->value || (entry->first == first && entry->second == second))
            return entry;
    }
}

/* 0 if the pair is absent. */
static inline uint32_t pair_map_get(const pair_map *map, uint32_t first, uint32_t second)
{
    return pair_map_entry(map, first, second)->value;
}

#endif
