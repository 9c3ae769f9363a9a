/* The set of guest bytes that a run wrote: a bitmap for each page that it touched. */
#ifndef GCNSPV_BACKEND_VM_WRITTEN_H
#define GCNSPV_BACKEND_VM_WRITTEN_H

#include "recompiler/support/arena.h"

enum { WRITTEN_PAGE_BYTES = 4096 };

typedef struct written_page {
    uint64_t address;
    uint64_t bits[WRITTEN_PAGE_BYTES / 64];
} written_page;

/* It starts zeroed but for the allocator, and keeps its memory from run to run. */
typedef struct written_set {
    allocator allocator;
    written_page *pages;
    uint32_t *table; /* by hash: a page's index from 1. It has twice the pages' capacity */
    uint32_t count;
    uint32_t capacity;
    written_page *latest;

    /* Where the search for ranges stands. Once it has begun, the pages are sorted. */
    bool is_sorted;
    uint32_t ranges_found;
    uint64_t next_bit;
    gcnspv_range range;
} written_set;

void written_clear(written_set *set);
void written_release(written_set *set);

/* Sets `latest` to the address's page. Returns false if out of memory. */
bool written_turn_to(written_set *set, uint64_t address);

/* Of at most 16 bytes that don't cross a multiple of 16. Returns false if out of memory. */
static inline bool written_add(written_set *set, uint64_t address, uint32_t size)
{
    if ((!set->latest || address - set->latest->address >= WRITTEN_PAGE_BYTES) &&
        !written_turn_to(set, address))
        return false;
    set->latest->bits[address % WRITTEN_PAGE_BYTES / 64] |= ((1ull << size) - 1) << address % 64;
    return true;
}

/* Takes constant time for each range if they are asked for in order. Add nothing afterwards. */
const gcnspv_range *written_range(written_set *set, uint32_t index);

#endif
