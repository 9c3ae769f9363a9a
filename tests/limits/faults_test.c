/* Fails each allocation in turn, and each read of guest memory. Nothing may leak, and the same
 * context must then give what it gives when nothing fails. */
#include "tests/limits/journey.h"

typedef struct faults {
    unsigned count;
    unsigned failing; /* counted from 1, or 0 for none */
    bool lasts;       /* all after it fail too */
} faults;

static faults allocations, reads;
static int alive;

static bool strikes(faults *f)
{
    f->count++;
    return f->failing && (f->lasts ? f->count >= f->failing : f->count == f->failing);
}

static void *allocate(void *user, size_t size)
{
    (void)user;
    if (strikes(&allocations))
        return NULL;
    alive++;
    return memset(malloc(size), 0xa5, size);
}

static void release(void *user, void *memory)
{
    (void)user;
    alive--;
    free(memory);
}

static bool read_guest(void *user, uint64_t address, void *out, size_t size)
{
    memset(out, 0xa5, size);
    return !strikes(&reads) && case_read(user, address, out, size);
}

static const gcnspv_context_info settings = {
    .struct_size = sizeof settings, .allocate = allocate, .release = release};

static gcnspv_status travel(journey *j, const leg *l)
{
    gcnspv_status status = j->context ? GCNSPV_OK : gcnspv_context_create(&settings, &j->context);
    j->digest = 0;
    return status == GCNSPV_OK ? l->travel(j) : status;
}

/* A call may do without an allocation, but then nothing that it gives may differ. A failed read may
 * also give null resources. */
static bool is_fit(const faults *f, gcnspv_status status, bool is_same)
{
    if (f == &allocations)
        return status == GCNSPV_ERROR_OUT_OF_MEMORY || (status == GCNSPV_OK && is_same);
    return status == GCNSPV_OK || status == GCNSPV_ERROR_ARGUMENT || status == GCNSPV_ERROR_STALE;
}

/* Returns how many of the faults changed the outcome. */
static unsigned fail_each(const sample *drawn, const leg *l, faults *f, bool lasts)
{
    journey clean = {.drawn = drawn};
    unsigned noticed = 0;
    *f = (faults){0};
    assert_ok(clean.context, travel(&clean, l));
    gcnspv_context_destroy(clean.context);
    for (unsigned failing = f->count; failing; failing--) {
        journey j = {.drawn = drawn};
        *f = (faults){0, failing, lasts};
        gcnspv_status status = travel(&j, l);
        if (!is_fit(f, status, j.digest == clean.digest))
            fail_msg("%s, %s, fault %u: %s: %s", drawn->name, l->name, failing,
                     gcnspv_status_name(status), gcnspv_context_error(j.context));
        noticed += status != GCNSPV_OK || j.digest != clean.digest;
        f->failing = 0;
        assert_ok(j.context, travel(&j, l));
        assert_int_equal(j.digest, clean.digest);
        gcnspv_context_destroy(j.context);
        assert_int_equal(alive, 0);
    }
    *f = (faults){0};
    return noticed;
}

static void test_each_may_fail(void **state)
{
    static const char *const names[] = {"asm_fetch_shader/gfx7",
                                        "asm_resource_table/gfx10.3",
                                        "asm_jump_table/gfx7",
                                        "textured_quad/gfx10.3-aco-w32",
                                        "wave_scan/gfx7-aco",
                                        "../geometry/cases/tess_gs_ribbons/gfx7-aco",
                                        "../geometry/cases/gs_point_sprites/gfx10.1-aco"};
    for (const leg *l = legs; l->name; l++) {
        unsigned noticed = 0;
        for (size_t i = 0; i < COUNT(names); i++) {
            sample *drawn = open_sample(names[i]);
            for (uint32_t s = 0; s < drawn->guest.stage_count; s++)
                drawn->request.lifts[s].read = drawn->request.resolves[s].read = read_guest;
            noticed += fail_each(drawn, l, *state, false) + fail_each(drawn, l, *state, true);
            close_sample(drawn);
        }
        print_message("%s: %u faults had an effect\n", l->name, noticed);
        assert_int_not_equal(noticed, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {.name = "allocations", .test_func = test_each_may_fail, .initial_state = &allocations},
        {.name = "reads", .test_func = test_each_may_fail, .initial_state = &reads},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
