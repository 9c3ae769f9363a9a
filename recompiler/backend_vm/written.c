#include "recompiler/backend_vm/written.h"

#include <stdlib.h>
#include <string.h>

#include "recompiler/support/bits.h"

enum { FIRST_CAPACITY = 8, MAX_CAPACITY = 1 << 22 };

static uint32_t *table_entry(const written_set *set, uint64_t page_address)
{
    for (uint64_t index = page_address * 0x9e3779b97f4a7c15u >> 32;; index++) {
        uint32_t *entry = &set->table[index & (2 * set->capacity - 1)];
        if (!*entry || set->pages[*entry - 1].address == page_address)
            return entry;
    }
}

void written_clear(written_set *set)
{
    if (set->count)
        memset(set->table, 0, 2 * sizeof(*set->table) * set->capacity);
    *set = (written_set){set->allocator, set->pages, set->table, .capacity = set->capacity};
}

void written_release(written_set *set)
{
    if (set->pages)
        set->allocator.release(set->allocator.user, set->pages);
}

static bool grow(written_set *set)
{
    uint32_t capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
    size_t table_bytes = 2 * sizeof(*set->table) * capacity;
    written_page *pages =
        capacity > MAX_CAPACITY
            ? NULL
            : set->allocator.allocate(set->allocator.user, capacity * sizeof(*pages) + table_bytes);
    if (!pages)
        return false;
    if (set->count)
        memcpy(pages, set->pages, set->count * sizeof(*pages));
    written_release(set);
    set->pages = pages;
    set->capacity = capacity;
    set->table = memset(pages + capacity, 0, table_bytes);
    for (uint32_t i = 0; i < set->count; i++)
        *table_entry(set, pages[i].address) = i + 1;
    return true;
}

bool written_turn_to(written_set *set, uint64_t address)
{
    address -= address % WRITTEN_PAGE_BYTES;
    if (set->count == set->capacity && !grow(set))
        return false;
    uint32_t *entry = table_entry(set, address);
    if (!*entry) {
        set->pages[set->count] = (written_page){.address = address};
        *entry = ++set->count;
    }
    set->latest = &set->pages[*entry - 1];
    return true;
}

static int compare_pages(const void *a, const void *b)
{
    uint64_t x = ((const written_page *)a)->address;
    uint64_t y = ((const written_page *)b)->address;
    return (x > y) - (x < y);
}

/* Bits are numbered through all pages. Returns the first from `bit` on that has the value, or the
 * end of its page. */
static uint64_t find_in_page(const written_set *set, uint64_t bit, bool value)
{
    const written_page *page = &set->pages[bit / WRITTEN_PAGE_BYTES];
    do {
        uint64_t word = page->bits[bit % WRITTEN_PAGE_BYTES / 64];
        word = (value ? word : ~word) >> bit % 64;
        if (word)
            return bit + lowest_bit(word);
        bit += 64 - bit % 64;
    } while (bit % WRITTEN_PAGE_BYTES);
    return bit;
}

static uint64_t address_of(const written_set *set, uint64_t bit)
{
    return set->pages[bit / WRITTEN_PAGE_BYTES].address + bit % WRITTEN_PAGE_BYTES;
}

static bool find_next_range(written_set *set)
{
    gcnspv_range range = {0, 0};
    while (set->next_bit < (uint64_t)set->count * WRITTEN_PAGE_BYTES) {
        uint64_t first = find_in_page(set, set->next_bit, true);
        if (first / WRITTEN_PAGE_BYTES != set->next_bit / WRITTEN_PAGE_BYTES) {
            set->next_bit = first;
            continue;
        }
        if (range.size && address_of(set, first) != range.address + range.size)
            break;
        range.address = range.size ? range.address : address_of(set, first);
        set->next_bit = find_in_page(set, first, false);
        range.size += set->next_bit - first;
    }
    if (range.size)
        set->range = range;
    return range.size;
}

const gcnspv_range *written_range(written_set *set, uint32_t index)
{
    if (!set->is_sorted && set->count)
        qsort(set->pages, set->count, sizeof(*set->pages), compare_pages);
    set->is_sorted = true;
    if ((uint64_t)index + 1 < set->ranges_found)
        set->next_bit = set->ranges_found = 0;
    for (; set->ranges_found <= index; set->ranges_found++)
        if (!find_next_range(set))
            return NULL;
    return &set->range;
}
