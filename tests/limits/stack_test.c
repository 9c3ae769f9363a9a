/* Every call fits in the small stack of an emulator's worker thread.
 *
 *   limits_stack cases|chains|benchmark [KIB] */
#include "tests/limits/journey.h"
#include "tests/limits/shapes.h"

#include <pthread.h>
#include <stdio.h>

static size_t stack_size = 256 << 10;

typedef struct trip {
    journey j;
    const leg *l;
    gcnspv_status status;
} trip;

static void *travel(void *user)
{
    trip *t = user;
    t->status = t->l->travel(&t->j);
    return NULL;
}

static void travel_on_small_stack(const sample *drawn, const leg *l)
{
    enum { GUARD_SIZE = 16 << 20 }; /* so that no large frame steps over it */
    trip t = {.j = {.drawn = drawn}, .l = l};
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(gcnspv_context_create(NULL, &t.j.context), GCNSPV_OK);
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, stack_size), 0);
    assert_int_equal(pthread_attr_setguardsize(&attributes, GUARD_SIZE), 0);
    assert_int_equal(pthread_create(&thread, &attributes, travel, &t), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    if (t.status != GCNSPV_OK)
        fail_msg("%s, %s: %s", drawn->name, l->name, gcnspv_context_error(t.j.context));
    pthread_attr_destroy(&attributes);
    gcnspv_context_destroy(t.j.context);
}

static void travel_every_leg(sample *drawn)
{
    for (const leg *l = legs; l->name; l++)
        travel_on_small_stack(drawn, l);
}

static void cases(void **state)
{
    (void)state;
    for_each_sample(travel_every_leg);
}

static void chains(void **state)
{
    static const char *const names[] = {"descriptor_chain", "pointer_chain", "mask_chain",
                                        "lane_chain", "address_chain"};
    (void)state;
    for (size_t i = 0; i < COUNT(names); i++) {
        sample *shape = open_shape(names[i]);
        print_message("%s\n", names[i]);
        travel_every_leg(shape);
        close_sample(shape);
    }
}

static void benchmark(void **state)
{
    static const char *const names[] = {"straight", "ifs", "nesting", "loops", "registers"};
    static sample shape;
    (void)state;
    for (size_t i = 0; i < COUNT(names); i++) {
        char path[4096];
        case_error error;
        (void)snprintf(path, sizeof path, SHAPES_DIR "/benchmark/%s", names[i]);
        if (!case_load(&shape.guest, path, &error))
            fail_msg("%s", error.text);
        case_request_init(&shape.request, &shape.guest);
        print_message("%s\n", names[i]);
        travel_on_small_stack(&shape, &legs[0]);
        case_free(&shape.guest);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(cases), cmocka_unit_test(chains),
                                       cmocka_unit_test(benchmark)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    if (argc > 2)
        stack_size = strtoul(argv[2], NULL, 10) << 10;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
