/* Descriptors that are null, that the GPU chooses, and that the module was not made for. */
#include "tests/images/trial.h"

enum { CHOICES = 3, ENTRIES_BEFORE = 4 };

static const uint64_t indexing =
    GCNSPV_FEATURE_IMAGE_ARRAYS | GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS;

static const sampler samplers[CHOICES] = {
    {.clamps = {WRAP, WRAP}}, {.clamps = {EDGE, MIRROR}, BILINEAR}, {.clamps = {BORDER, WRAP}}};

static void null_descriptors(void **state)
{
    (void)state;
    static const gcn_op ops[] = {GCN_OP_IMAGE_LOAD,       GCN_OP_IMAGE_STORE,
                                 GCN_OP_IMAGE_ATOMIC_ADD, GCN_OP_IMAGE_GET_RESINFO,
                                 GCN_OP_IMAGE_SAMPLE_L,   GCN_OP_IMAGE_GATHER4_C_LZ,
                                 GCN_OP_IMAGE_GET_LOD};
    trial *t = begin_trial(tested_isa);
    const texture *image = TEXTURE(t, "32_FLOAT", PLANE, {8, 8});
    for (size_t i = 0; i < COUNT(ops); i++) {
        inputs in = usual_inputs(image, ops[i]);
        add_probe(t,
                  &(probe){.op = ops[i], &(texture){.shape = PLANE}, samplers, &in, .glc = i == 2});
    }
    finish_trial(t);
}

/* Their sizes differ, but the usual inputs of the first suit them all. */
static const texture *add_choices(trial *t, const char *format)
{
    const texture *first = TEXTURE(t, format, PLANE, {16, 16}, .levels = 3);
    TEXTURE(t, format, PLANE, {8, 8}, .levels = 2);
    TEXTURE(t, format, PLANE, {32, 32}, .levels = 3, .first_level = 1);
    return first;
}

static void choose_by(route way, uint64_t hidden_features)
{
    trial *t = begin_trial(tested_isa);
    t->groups = way == WATERFALL ? 1 : CHOICES;
    t->hidden_features = hidden_features;
    t->options.layout = &(gcnspv_layout){.struct_size = sizeof(gcnspv_layout),
                                         .push_constant_size = 128,
                                         .table_capacity = ENTRIES_BEFORE + CHOICES};
    const texture *colors = add_choices(t, "8_8_8_8_UNORM");
    const texture *counters = add_choices(t, "32_UINT");
    const texture *targets = add_choices(t, "16_16_FLOAT");
    PROBE(t, SAMPLE_L, colors, samplers, .route = way, .image_count = CHOICES);
    PROBE(t, SAMPLE_LZ, colors, samplers, .route = way, .sampler_count = CHOICES);
    PROBE(t, SAMPLE_LZ, colors, samplers, .route = way, .image_count = CHOICES,
          .sampler_count = CHOICES);
    PROBE(t, GATHER4_L, colors, samplers, .route = way, .image_count = CHOICES);
    PROBE(t, LOAD_MIP, colors, .route = way, .image_count = CHOICES);
    PROBE(t, GET_RESINFO, colors, .route = way, .image_count = CHOICES);
    PROBE(t, ATOMIC_ADD, counters, .route = way, .image_count = CHOICES, .glc = true);
    PROBE(t, STORE_MIP, targets, .route = way, .image_count = CHOICES);

    const texture with_null[CHOICES] = {colors[0], {.shape = PLANE}, colors[1]};
    PROBE(t, SAMPLE_LZ, with_null, samplers, .route = way, .image_count = CHOICES);
    finish_trial(t);
}

static void chosen_by_selects(void **state)
{
    (void)state;
    choose_by(SELECTED, 0);
}

static void chosen_by_phis(void **state)
{
    (void)state;
    choose_by(BRANCHED, 0);
}

/* Where the host lacks array indexing, both ways are the same, and one run does. */
static void choose_from_tables(route way)
{
    choose_by(way, 0);
    if (vulkan_engine_host(engine_without(0))->features & indexing)
        choose_by(way, indexing);
}

static void tables_by_workgroup(void **state)
{
    (void)state;
    choose_from_tables(INDEXED);
}

static void tables_by_lane(void **state)
{
    (void)state;
    choose_from_tables(WATERFALL);
}

static void choices_of_other_formats_and_shapes(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    t->groups = CHOICES;
    const texture *images = TEXTURE(t, "8_8_8_8_UNORM", PLANES, {8, 8, 2});
    TEXTURE(t, "16_16_SINT", PLANES, {8, 8, 2}, .selects = "yx01");
    TEXTURE(t, "32_FLOAT", CUBE, {8, 8, 6});
    PROBE(t, LOAD, images, .route = SELECTED, .image_count = CHOICES);
    PROBE(t, SAMPLE_LZ, images, samplers, .route = BRANCHED, .image_count = 2);
    finish_trial(t);
}

/* gfx10's instruction says what its coordinates are, and the T# may be of another shape. */
static void addressed_as_another_shape(void **state)
{
    (void)state;
    static const shape plane = PLANE;
    static const shape planes = PLANES;
    trial *t = begin_trial(tested_isa);
    const texture *layered = TEXTURE(t, "8_8_8_8_UNORM", PLANES, {8, 8, 3}, .first_layer = 1);
    const texture *flat = TEXTURE(t, "8_8_8_8_UNORM", PLANE, {16, 16}, .levels = 3);
    PROBE(t, SAMPLE_L, layered, samplers, .addressed_as = &plane);
    PROBE(t, LOAD, layered, .addressed_as = &plane);
    PROBE(t, SAMPLE_L, flat, samplers, .addressed_as = &planes);
    PROBE(t, LOAD_MIP, flat, .addressed_as = &planes);
    PROBE(t, LOAD, TEXTURE(t, "32_UINT", CUBE, {4, 4, 12}), .addressed_as = &planes);
    finish_trial(t);
}

/* Such a module takes an image to be of floats, and of the shape that the instruction shows. */
static void generic_modules(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    t->options.generic = true;
    const texture *plane =
        TEXTURE(t, "8_8_8_8_UNORM", PLANE, {16, 16}, .levels = 4, .selects = "zyx1");
    const texture *depths = TEXTURE(t, "32_FLOAT", PLANES, {16, 16, 3}, .levels = 2);
    PROBE(t, SAMPLE_L, plane, &samplers[1]);
    PROBE(t, SAMPLE_B, plane, samplers);
    PROBE(t, SAMPLE_D_CL_O, plane, samplers);
    PROBE(t, GATHER4_L, plane, samplers);
    PROBE(t, LOAD_MIP, plane);
    PROBE(t, GET_RESINFO, plane);
    PROBE(t, SAMPLE_C_LZ, depths, SAMPLER(BILINEAR, .compare = GCN_COND_GE));
    PROBE(t, STORE, TEXTURE(t, "16_16_16_16_FLOAT", PLANE, {8, 8}));
    PROBE(t, STORE_MIP, TEXTURE(t, "8_8_8_8_UNORM", PLANE, {8, 8}, .levels = 2));
    PROBE(t, ATOMIC_ADD, TEXTURE(t, "32_UINT", PLANE, {8, 8}), .glc = true);
    finish_trial(t);
}

int run_descriptor_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_descriptors),
        cmocka_unit_test(chosen_by_selects),
        cmocka_unit_test(chosen_by_phis),
        cmocka_unit_test(tables_by_workgroup),
        cmocka_unit_test(tables_by_lane),
        cmocka_unit_test(choices_of_other_formats_and_shapes),
        cmocka_unit_test(addressed_as_another_shape),
        cmocka_unit_test(generic_modules),
    };
    return cmocka_run_group_tests_name("descriptors", tests, NULL, NULL);
}
