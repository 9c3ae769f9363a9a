/* Resolve keeps what it can of the draw before. So a state that has seen a long row of random
 * changes must equal a new one, whose plan has had none of the bytecode compiler's steps, and
 * that of gcnspv_recompile, whose plan is written another way. */
#include "tests/vm/cases.h"

#include <gcnspv/cache.h>

enum { ROUNDS = 400, ROUNDS_PER_RECOMPILE = 40, MAX_WORDS = 512 };

typedef struct subject {
    guest_case guest;
    case_stage *stage;
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    gcnspv_register registers[CASE_MAX_REGISTERS];
    const gcnspv_program *cached;
    gcnspv_program *plain;
    gcnspv_state *veteran;
    gcnspv_context *context;
    gcnspv_cache *cache;
    const gcnspv_target *target;
    uint32_t *words[MAX_WORDS]; /* the user data, and all that the first resolve read */
    uint32_t originals[MAX_WORDS];
    uint32_t word_count;
    uint64_t hole; /* a word that can't be read */
    uint64_t chance;
    uint32_t version;
    uint32_t recompiles;
} subject;

static uint32_t random_below(uint64_t *chance, uint32_t limit)
{
    *chance = *chance * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*chance >> 33) % limit;
}

static bool read_around_hole(void *user, uint64_t address, void *out, size_t size)
{
    subject *s = user;
    return s->hole - address >= size && case_read(&s->guest, address, out, size);
}

static void add_word(subject *s, void *word)
{
    if (word && s->word_count < MAX_WORDS) {
        s->words[s->word_count] = word;
        s->originals[s->word_count++] = *(uint32_t *)word;
    }
}

static void open_stage(subject *s, uint32_t index)
{
    gcnspv_lift_info lift;
    s->stage = &s->guest.stages[index];
    case_stage_info(&s->guest, s->stage, &lift, &s->resolve);
    const gcnspv_context_info info = {sizeof info, .skip_passes = ALL_STEPS};
    const gcnspv_target_info target = {.struct_size = sizeof target};
    assert_int_equal(gcnspv_context_create(&info, &s->context), GCNSPV_OK);
    assert_int_equal(gcnspv_lift(s->context, &lift, &s->plain), GCNSPV_OK);
    gcnspv_context_destroy(s->context);
    assert_int_equal(gcnspv_context_create(NULL, &s->context), GCNSPV_OK);
    assert_int_equal(gcnspv_cache_create(s->context, &s->cache), GCNSPV_OK);
    assert_int_equal(gcnspv_cache_target(s->context, s->cache, &target, &s->target), GCNSPV_OK);
    assert_int_equal(gcnspv_cache_lift(s->context, s->cache, &lift, 0, &s->cached), GCNSPV_OK);
    assert_int_equal(gcnspv_state_create(s->cached, &s->veteran), GCNSPV_OK);
    assert_int_equal(gcnspv_resolve(s->veteran, &s->resolve), GCNSPV_OK);
    s->resolve.read = read_around_hole;
    s->resolve.read_user = s;
    s->word_count = 0;
    for (uint32_t i = 0; i < s->stage->user_data_count; i++)
        add_word(s, &s->stage->user_data[i]);
    const gcnspv_range *range;
    for (uint32_t i = 0; (range = gcnspv_state_read_range(s->veteran, i)); i++)
        for (uint64_t at = 0; at < range->size; at += 4)
            add_word(s, case_memory(&s->guest, range->address + at, 4));
    memcpy(s->registers, s->stage->registers, sizeof s->registers);
    s->lift = lift;
    s->lift.registers = s->registers;
}

static void change_word(subject *s)
{
    uint32_t index = random_below(&s->chance, s->word_count);
    uint32_t *word = s->words[index];
    switch (random_below(&s->chance, 7)) {
    case 0: *word += 1u << random_below(&s->chance, 20); break;
    case 1: *word = random_below(&s->chance, 3); break;
    /* Now and then it is another descriptor's address. */
    case 2: *word = *s->words[(index + 4 * random_below(&s->chance, 8)) % s->word_count]; break;
    case 3: *word = s->originals[index]; break;
    default: *word ^= 1u << random_below(&s->chance, 32); break;
    }
}

static void restore(subject *s)
{
    for (uint32_t i = 0; i < s->word_count; i++)
        *s->words[i] = s->originals[i];
    memcpy(s->stage->registers, s->registers, sizeof s->registers);
    s->hole = 0;
}

static void change_something(subject *s)
{
    gcnspv_resolve_info *info = &s->resolve;
    const gcnspv_range *range = gcnspv_state_read_range(s->veteran, random_below(&s->chance, 2));
    switch (random_below(&s->chance, 40)) {
    case 0: info->buffer_alignment = 4u << random_below(&s->chance, 7); break;
    case 1: info->buffer_address_bits = 40 + 8 * random_below(&s->chance, 2); break;
    case 2: info->flags ^= GCNSPV_RESOLVE_SCALED; break;
    case 3: info->user_data_count = s->stage->user_data_count - !info->flags; break;
    case 11: info->code_address ^= (uint64_t)1 << (2 + random_below(&s->chance, 32)); break;
    case 13: info->group_counts[0] = 1u << random_below(&s->chance, 32); break;
    case 12: info->code_size = 4096 * random_below(&s->chance, 3); break;
    case 4:
        if (range)
            s->hole = range->address + 4 * random_below(&s->chance, (uint32_t)range->size / 4);
        break;
    case 5:
    case 6:
        if (info->register_count)
            s->stage->registers[random_below(&s->chance, info->register_count)].value ^=
                1u << random_below(&s->chance, 32);
        break;
    case 7:
    case 8:
    case 9:
    case 10: restore(s); break;
    default: change_word(s); break;
    }
}

/* What a caller may say after resolve. The calls refuse the resources that they are not for. */
static void annotate(gcnspv_state *state, uint64_t chance)
{
    const gcnspv_resource *resource;
    for (uint32_t i = 0; (resource = gcnspv_state_resource(state, i)); i++) {
        uint32_t offset = resource->host_offset;
        switch (random_below(&chance, 32)) {
        case 0: gcnspv_state_place_buffer(state, i, offset + 8, UINT64_MAX); break;
        case 1: gcnspv_state_place_buffer(state, i, offset, resource->size / 2); break;
        case 2: gcnspv_state_place_buffer(state, i, offset, resource->size); break;
        case 3: gcnspv_state_set_color_image(state, i); break;
        case 4: gcnspv_state_set_image_scale(state, i, 2, 3); break;
        case 5: gcnspv_state_set_table_size(state, i, 7); break;
        default: break;
        }
    }
}

static void compare_resources(const gcnspv_resource *x, const gcnspv_resource *y)
{
    assert_int_equal(x->kind, y->kind);
    assert_int_equal(x->access, y->access);
    assert_int_equal(x->flags, y->flags);
    assert_memory_equal(x->descriptor, y->descriptor, sizeof x->descriptor);
    assert_int_equal(x->address, y->address);
    assert_int_equal(x->size, y->size);
    assert_int_equal(x->host_offset, y->host_offset);
    assert_int_equal(x->host_range, y->host_range);
    assert_memory_equal(x->border_color, y->border_color, sizeof x->border_color);
}

static void compare_datum(const gcnspv_state *x, const gcnspv_state *y, gcnspv_datum datum)
{
    assert_int_equal(gcnspv_state_datum(x, &datum), gcnspv_state_datum(y, &datum));
}

static void compare_states(const gcnspv_state *x, const gcnspv_state *y)
{
    for (uint32_t i = 0; gcnspv_state_resource(x, i); i++) {
        compare_resources(gcnspv_state_resource(x, i), gcnspv_state_resource(y, i));
        compare_datum(x, y, (gcnspv_datum){GCNSPV_DATA_TABLE_SIZE, i});
        compare_datum(x, y, (gcnspv_datum){GCNSPV_DATA_IMAGE_SCALE, 2 * i});
    }
    for (uint32_t i = 0; i < CASE_MAX_USER_DATA; i++)
        compare_datum(x, y, (gcnspv_datum){GCNSPV_DATA_USER_SGPR, i});
    uint32_t count = 0;
    const uint32_t *key = gcnspv_state_key(x, &count);
    assert_memory_equal(key, gcnspv_state_key(y, NULL), count * sizeof *key);
}

/* A look-up remembers its answer in the state. Adding always searches. */
static void check_look_up(const subject *s)
{
    const gcnspv_state *state = s->veteran;
    const gcnspv_entry_stage stage = {sizeof stage, s->cached, state, &s->resolve};
    gcnspv_entry *found = gcnspv_cache_find(s->target, &state, 1);
    gcnspv_entry *added = NULL;
    if (gcnspv_cache_add(s->context, s->target, (const gcnspv_entry_stage *[]){&stage}, 1,
                         &added) != GCNSPV_OK)
        fail_msg("%s", gcnspv_context_error(s->context));
    assert_true(!found || found == added);
    assert_ptr_equal(gcnspv_cache_find(s->target, &state, 1), added);
}

/* A stage on its own, or with a descriptor that makes no sense, may give no module. */
static void compare_recompiled(subject *s)
{
    gcnspv_resolve_info resolve = s->resolve;
    resolve.buffer_alignment = resolve.buffer_alignment ? resolve.buffer_alignment : 4;
    const gcnspv_recompile_stage stage = {sizeof stage, .lift = &s->lift, .resolve = &resolve};
    const gcnspv_recompile_info info = {sizeof info, .stage_count = 1,
                                        .stages = (const gcnspv_recompile_stage *[]){&stage}};
    gcnspv_result *result = NULL;
    if (gcnspv_recompile(s->context, &info, &result) != GCNSPV_OK)
        return;
    compare_states(s->veteran, gcnspv_result_state(result, 0));
    gcnspv_result_destroy(result);
    s->recompiles++;
}

static void play_round(subject *s, uint32_t round)
{
    gcnspv_state *fresh = NULL;
    gcnspv_register before[CASE_MAX_REGISTERS];
    memcpy(before, s->stage->registers, sizeof before);
    change_something(s);
    s->version += memcmp(before, s->stage->registers, sizeof before) != 0;
    s->resolve.registers_version = random_below(&s->chance, 4) ? s->version : 0;
    assert_int_equal(gcnspv_state_create(s->plain, &fresh), GCNSPV_OK);
    gcnspv_status status = gcnspv_resolve(fresh, &s->resolve);
    assert_int_equal(gcnspv_resolve(s->veteran, &s->resolve), status);
    if (status == GCNSPV_OK) {
        compare_states(s->veteran, fresh);
        if (round % ROUNDS_PER_RECOMPILE == 0 || (s->hole && round % 4 == 0))
            compare_recompiled(s);
        check_look_up(s);
        annotate(s->veteran, s->chance);
        annotate(fresh, s->chance);
        compare_states(s->veteran, fresh);
        check_look_up(s);
    } else {
        assert_null(gcnspv_cache_find(s->target, (const gcnspv_state *[]){s->veteran}, 1));
        assert_int_equal(status, GCNSPV_ERROR_STALE);
    }
    gcnspv_state_destroy(fresh);
}

static void test_case(void **state)
{
    static subject s;
    load_case(&s.guest, *state);
    for (uint32_t stage = 0; stage < s.guest.stage_count; stage++) {
        open_stage(&s, stage);
        for (uint32_t round = 0; s.word_count && round < ROUNDS; round++)
            play_round(&s, round);
        assert_true(s.recompiles || !s.word_count || s.lift.stage != GCNSPV_STAGE_COMPUTE);
        s.recompiles = 0;
        restore(&s);
        gcnspv_state_destroy(s.veteran);
        gcnspv_program_destroy(s.plain);
        gcnspv_cache_destroy(s.cache);
        gcnspv_context_destroy(s.context);
    }
    case_free(&s.guest);
}

int main(void)
{
    return run_on_cases("case.json", test_case);
}
