#include "recompiler/support/pair_map.h"

#include "recompiler/support/bits.h"

void pair_map_init(pair_map *map, workspace *space, uint32_t expected_count)
{
    uint32_t mask = fill_below((expected_count + expected_count / 2) | 15);
    *map = (pair_map){space, NEW_ZEROED(space, pair_entry, mask + 1), mask, 0};
}

static void grow(pair_map *map)
{
    pair_map old = *map;
    pair_map_init(map, old.space, old.mask);
    map->count = old.count;
    for (const pair_entry *entry = old.entries; entry <= old.entries + old.mask; entry++)
        if (entry->value)
            *pair_map_entry(map, entry->first, entry->second) = *entry;
    arena_recycle(&old.space->scratch, old.entries);
}

void pair_map_put(pair_map *map, uint32_t first, uint32_t second, uint32_t value)
{
    pair_entry *entry = pair_map_entry(map, first, second);
    map->count += !entry->value;
    *entry = (pair_entry){first, second, value};
    if (map->count > map->mask / 4 * 3)
        grow(map);
}
