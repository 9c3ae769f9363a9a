/* The heap under the arenas: spans never overlap, memory is used again, and a repeat is free. */
#include "recompiler/support/heap.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { HELD = 24, STEPS = 600, LARGEST = 200000 };

static size_t allocated;

static void *allocate(void *user, size_t size)
{
    (void)user;
    allocated += size;
    return malloc(size);
}

static heap new_heap(void)
{
    allocated = 0;
    return (heap){.allocator = {allocate, allocator_default().release, NULL}};
}

static void check_and_give_back(heap *h, heap_span *held, size_t size, uint8_t mark)
{
    const uint8_t *bytes = (const uint8_t *)held->memory;
    assert_true(bytes[0] == mark && !memcmp(bytes, bytes + 1, size - 1));
    heap_give_back(h, held);
}

static void churn(heap *h, uint32_t seed)
{
    heap_span *held[HELD] = {NULL};
    size_t sizes[HELD] = {0};
    for (uint32_t step = 0; step < STEPS + HELD; step++) {
        seed = seed * 1664525 + 1013904223;
        uint8_t slot = (uint8_t)(step < STEPS ? (seed >> 24) % HELD : step - STEPS);
        if (held[slot])
            check_and_give_back(h, held[slot], sizes[slot], slot);
        sizes[slot] = 1 + (seed >> 4) % (LARGEST >> seed % 8);
        held[slot] = step < STEPS ? heap_take(h, sizes[slot]) : NULL;
        if (held[slot])
            memset(held[slot]->memory, slot, sizes[slot]);
    }
    assert_int_equal(h->in_use, 0);
    heap_start_over(h);
}

static void what_has_run_once_allocates_nothing(void **state)
{
    (void)state;
    heap h = new_heap();
    for (uint32_t seed = 0; seed < 8; seed++)
        churn(&h, seed);
    size_t warm = allocated;
    assert_in_range(warm, LARGEST / 2, HELD * LARGEST);
    for (uint32_t seed = 8; seed-- > 0;)
        churn(&h, seed);
    assert_int_equal(allocated, warm);
    heap_release(&h);
}

static void neighbours_that_come_back_serve_a_larger_request(void **state)
{
    (void)state;
    heap h = new_heap();
    heap_give_back(&h, heap_take(&h, LARGEST));
    size_t once = allocated;
    heap_span *parts[3];
    for (size_t i = 0; i < 3; i++)
        parts[i] = heap_take(&h, LARGEST / 4);
    for (size_t i = 0; i < 3; i++)
        heap_give_back(&h, parts[2 * i % 3]);
    heap_give_back(&h, heap_take(&h, LARGEST));
    assert_int_equal(allocated, once);
    heap_release(&h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_has_run_once_allocates_nothing),
        cmocka_unit_test(neighbours_that_come_back_serve_a_larger_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
