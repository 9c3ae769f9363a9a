/* Loads, stores, atomics and size queries. */
#include "tests/images/trial.h"

static const texture views[] = {
    {.shape = LINE, .size = {70}, .levels = 3},
    {.shape = PLANE, .size = {24, 12}, .levels = 5, .first_level = 1, .hidden_last_levels = 1},
    {.shape = VOLUME, .size = {6, 4, 5}, .levels = 2},
    {.shape = CUBE, .size = {4, 4, 18}, .levels = 2, .first_layer = 6},
    {.shape = LINES, .size = {20, 1, 6}, .levels = 2, .first_layer = 1, .hidden_last_layers = 1},
    {.shape = PLANES, .size = {10, 8, 5}, .levels = 3, .first_level = 1, .first_layer = 1},
    {.shape = MSAA, .size = {8, 9}, .samples = 4},
    {.shape = MSAA_PLANES, .size = {5, 4, 5}, .samples = 4, .first_layer = 1},
};

static const texture *add_view(trial *t, shape s, const char *format)
{
    texture description = views[s];
    description.format = format;
    return add_texture(t, description);
}

static void loads_and_sizes_of_every_shape(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    for (shape s = LINE; s <= MSAA_PLANES; s++) {
        const texture *image = add_view(t, s, "8_8_8_8_UNORM");
        inputs in = {0};
        for (unsigned lane = 0; lane < LANES; lane++)
            in.lanes[lane].mip = lane % 8 == 7 ? 0u - lane : lane % 8;
        PROBE(t, GET_RESINFO, image, NULL, &in);
        PROBE(t, LOAD, image);
        if (s < MSAA)
            PROBE(t, LOAD_MIP, image);
    }
    PROBE(t, GET_RESINFO, &t->textures[PLANES], .dmask = 0xc);
    finish_trial(t);
}

/* Vulkan can't store to a level that a VGPR chooses. */
static void stores_to_every_shape(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    for (shape s = LINE; s <= MSAA_PLANES; s++) {
        PROBE(t, STORE, add_view(t, s, "16_16_UINT"));
        PROBE(t, ATOMIC_XOR, add_view(t, s, "32_UINT"), .glc = s % 2);
        if (s < MSAA)
            PROBE(t, STORE_MIP, add_view(t, s, "8_8_8_8_UNORM"));
    }
    inputs constant = usual_inputs(&t->textures[0], GCN_OP_IMAGE_STORE);
    for (unsigned lane = 0; lane < LANES; lane++)
        constant.lanes[lane].mip = 1;
    PROBE(t, STORE_MIP, add_view(t, LINE, "16_16_UINT"), NULL, &constant);
    finish_trial(t);
}

/* Each lane spoils one part of its address, and one in five spoils none. */
static inputs out_of_range(const texture *image, gcn_op op)
{
    inputs in = usual_inputs(image, op);
    for (unsigned lane = 0; lane < LANES; lane++) {
        lane_input *own = &in.lanes[lane];
        unsigned part = lane % 5;
        if (part == 4)
            continue;
        uint32_t end = part < 3 ? view_size(image, own->mip, part) : view_levels(image);
        const uint32_t beyond[] = {end, UINT32_MAX, 0x10000, 0x80000000};
        *(part < 3 ? &own->texel[part] : &own->mip) = beyond[lane / 5 % 4];
    }
    return in;
}

static void reach_out_of_range(uint64_t hidden_features)
{
    static const shape shapes[] = {PLANE, VOLUME, CUBE, PLANES};
    static const gcn_op ops[] = {GCN_OP_IMAGE_LOAD_MIP, GCN_OP_IMAGE_STORE_MIP,
                                 GCN_OP_IMAGE_ATOMIC_ADD};
    static const char *const names[][3] = {{"8_8_8_8_UNORM", "32_32_UINT", "32_UINT"},
                                           {"16_16_SINT", "8_UNORM", "32_SINT"}};
    trial *t = begin_trial(tested_isa);
    t->hidden_features = hidden_features;
    for (size_t i = 0; i < COUNT(shapes); i++) {
        for (size_t k = 0; k < COUNT(ops); k++) {
            texture image = *add_view(t, shapes[i], names[i % 2][k]);
            image.selects = k == 0 && i > 1 ? "w1x0" : NULL;
            inputs in = out_of_range(&image, ops[k]);
            add_probe(t, &(probe){.op = ops[k], &image, .inputs = &in, .glc = k == 2});
        }
    }
    finish_trial(t);
}

static void out_of_range_on_this_host(void **state)
{
    (void)state;
    reach_out_of_range(0);
}

static void out_of_range_without_robust_images(void **state)
{
    (void)state;
    reach_out_of_range(GCNSPV_FEATURE_ROBUST_IMAGES);
}

static void sample_indices_wrap(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    const texture *image = add_view(t, MSAA, "32_UINT");
    inputs in = usual_inputs(image, GCN_OP_IMAGE_LOAD);
    for (unsigned lane = 0; lane < LANES; lane++)
        in.lanes[lane].sample = lane % 13;
    PROBE(t, LOAD, image, NULL, &in);
    PROBE(t, STORE, add_view(t, MSAA, "32_UINT"), NULL, &in);
    finish_trial(t);
}

/* A store applies them in reverse, and writes 0 to the channels that dmask leaves out. */
static void selects_and_masks(void **state)
{
    (void)state;
    static const char *const orders[] = {"zyxw", "yzwx", "x01y", "wwxx"};
    trial *t = begin_trial(tested_isa);
    for (unsigned i = 0; i < COUNT(orders); i++) {
        texture description = {
            i % 2 ? "8_8_8_8_UNORM" : "16_16_16_16_UINT", PLANE, {8, 8}, .selects = orders[i]};
        PROBE(t, LOAD, add_texture(t, description), .dmask = i == 1 ? 0xd : 0xf);
        PROBE(t, STORE, add_texture(t, description), .dmask = i == 1 ? 0x9 : 0xf);
    }
    PROBE(t, STORE, TEXTURE(t, "8_UNORM", PLANE, {8, 8}, .selects = "000x"));
    PROBE(t, LOAD, TEXTURE(t, "32_SINT", PLANE, {8, 8}, .selects = "wyx1"));
    finish_trial(t);
}

static void a_lane_reads_what_it_stored(void **state)
{
    (void)state;
    static const char *const names[] = {"8_8_8_8_UNORM", "8_8_8_8_SRGB", "5_6_5_UNORM",
                                        "16_16_FLOAT"};
    trial *t = begin_trial(tested_isa);
    for (size_t i = 0; i < COUNT(names); i++) {
        const texture *image =
            TEXTURE(t, names[i], PLANE, {16, 16}, .levels = 2, .selects = "yxzw");
        PROBE(t, LOAD_MIP, image);
        PROBE(t, STORE_MIP, image);
        PROBE(t, LOAD_MIP, image, .glc = i % 2);
    }
    const texture *counters = TEXTURE(t, "32_UINT", PLANE, {8, 8});
    PROBE(t, STORE, counters);
    PROBE(t, ATOMIC_ADD, counters);
    PROBE(t, LOAD, counters, .glc = true);
    finish_trial(t);
}

static void atomics_that_collide(void **state)
{
    (void)state;
    static const gcn_op ops[] = {GCN_OP_IMAGE_ATOMIC_ADD, GCN_OP_IMAGE_ATOMIC_SMIN,
                                 GCN_OP_IMAGE_ATOMIC_INC, GCN_OP_IMAGE_ATOMIC_DEC,
                                 GCN_OP_IMAGE_ATOMIC_FMAX};
    trial *t = begin_trial(tested_isa);
    t->groups = 3;
    for (size_t i = 0; i < COUNT(ops); i++) {
        const texture *image = TEXTURE(t, i == 4 ? "32_FLOAT" : "32_UINT", PLANE, {5, 1});
        inputs in = usual_inputs(image, ops[i]);
        for (unsigned lane = 0; lane < LANES; lane++) {
            in.lanes[lane].texel[1] = 0;
            if (i == 2 || i == 3)
                in.lanes[lane].data[0] = 16;
        }
        add_probe(t, &(probe){.op = ops[i], image, .inputs = &in});
    }
    /* The format is only a size to an atomic. */
    PROBE(t, ATOMIC_UMAX, TEXTURE(t, "8_8_8_8_UNORM", PLANE, {8, 8}));
    finish_trial(t);
}

static void atomics_of_64_bits(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    if (!(vulkan_engine_host(engine_without(0))->features & GCNSPV_FEATURE_IMAGE_ATOMICS_64))
        skip();
    PROBE(t, ATOMIC_ADD, TEXTURE(t, "32_32_UINT", PLANE, {8, 8}), .dmask = 3, .glc = true);
    PROBE(t, ATOMIC_SMAX, TEXTURE(t, "32_32_SINT", PLANE, {8, 8}), .dmask = 3, .glc = true);
    PROBE(t, ATOMIC_CMPSWAP, TEXTURE(t, "32_32_UINT", PLANE, {8, 8}), .dmask = 0xf, .glc = true);
    finish_trial(t);
}

static void packed_texels(void **state)
{
    (void)state;
    static const char *const names[] = {"8_SNORM", "5_6_5_UNORM", "8_8_8_8_SRGB",
                                        "16_16_16_16_SINT", "32_32_32_32_FLOAT"};
    trial *t = begin_trial(tested_isa);
    for (size_t i = 0; i < COUNT(names); i++) {
        texture description = {.format = names[i], PLANE, {8, 8}, .selects = "zyx1"};
        const texture *image = add_texture(t, description);
        PROBE(t, LOAD_PCK, image, .dmask = i == 4 ? 0xa : 0xf);
        PROBE(t, LOAD_PCK_SGN, image);
        PROBE(t, STORE_PCK, add_texture(t, description), .dmask = i == 4 ? 0xb : 0xf);
    }
    finish_trial(t);
}

int run_access_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_and_sizes_of_every_shape),
        cmocka_unit_test(stores_to_every_shape),
        cmocka_unit_test(out_of_range_on_this_host),
        cmocka_unit_test(out_of_range_without_robust_images),
        cmocka_unit_test(sample_indices_wrap),
        cmocka_unit_test(selects_and_masks),
        cmocka_unit_test(a_lane_reads_what_it_stored),
        cmocka_unit_test(atomics_that_collide),
        cmocka_unit_test(atomics_of_64_bits),
        cmocka_unit_test(packed_texels),
    };
    return cmocka_run_group_tests_name("access", tests, NULL, NULL);
}
