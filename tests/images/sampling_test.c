/* What the shapes of images and the fields of an S# do to samples and gathers. */
#include "tests/images/trial.h"

static const sampler point = {.compare = GCN_COND_LT};
static const sampler trilinear = {BILINEAR, .mips = MIP_LINEAR, .compare = GCN_COND_LT,
                                  .clamps = {WRAP, MIRROR, EDGE}};

static void sample_shape(texture description)
{
    trial *t = begin_trial(tested_isa);
    description.format = "16_16_16_16_FLOAT";
    const texture *image = add_texture(t, description);
    PROBE(t, SAMPLE_L, image, &trilinear);
    PROBE(t, SAMPLE_D, image, &point);
    PROBE(t, SAMPLE_B, image, &point);
    PROBE(t, GET_LOD, image, &trilinear, .dmask = 3);
    if (image->shape != CUBE)
        PROBE(t, SAMPLE_L_O, image, &point);
    if (axes_of(image->shape) == 2) {
        PROBE(t, GATHER4_LZ, image, &point, .dmask = 2);
        PROBE(t, GATHER4_L, image, &point, .dmask = 8);
    }
    description.format = "32_FLOAT";
    const texture *depths = add_texture(t, description);
    PROBE(t, SAMPLE_C_L, depths, &trilinear);
    if (axes_of(image->shape) == 2)
        PROBE(t, GATHER4_C_LZ, depths, &point);
    finish_trial(t);
}

static void lines(void **state)
{
    (void)state;
    sample_shape((texture){.shape = LINE, .size = {20}, .levels = 3});
    sample_shape((texture){.shape = LINES, .size = {16, 1, 5}, .levels = 3, .first_layer = 1});
}

static void planes_in_a_view(void **state)
{
    (void)state;
    sample_shape((texture){.shape = PLANES,
                           .size = {24, 12, 6},
                           .levels = 5,
                           .first_level = 1,
                           .hidden_last_levels = 1,
                           .first_layer = 2,
                           .hidden_last_layers = 1});
}

static void volumes(void **state)
{
    (void)state;
    sample_shape((texture){.shape = VOLUME, .size = {8, 16, 4}, .levels = 3});
}

/* Coordinates lie in 1..2, the third is face + 8 * slice, and filters cross the seams. */
static void cubes(void **state)
{
    (void)state;
    sample_shape((texture){.shape = CUBE, .size = {16, 16, 6}, .levels = 3});
    sample_shape((texture){.shape = CUBE, .size = {16, 16, 24}, .levels = 3, .first_layer = 6});
}

/* Vulkan has no twin for the other modes. known_test.c has them. */
static void clamp_modes(void **state)
{
    (void)state;
    static const clamp modes[] = {WRAP, MIRROR, EDGE, MIRROR_ONCE_EDGE, BORDER};
    trial *t = begin_trial(tested_isa);
    const texture *image = TEXTURE(t, "8_8_8_8_UNORM", VOLUME, {6, 5, 4});
    for (size_t i = 0; i < COUNT(modes); i++) {
        sampler s = {BILINEAR, .border = (border)(i % 3)};
        for (size_t axis = 0; axis < 3; axis++)
            s.clamps[axis] = modes[(i + axis) % COUNT(modes)];
        PROBE(t, SAMPLE_LZ, image, &s);
    }
    PROBE(t, SAMPLE_LZ, image,
          SAMPLER(.clamps = {HALF_BORDER, MIRROR_ONCE_HALF_BORDER, HALF_BORDER}));
    finish_trial(t);
}

static void border_colors(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    for (unsigned i = 0; i < 4; i++) {
        t->border_colors[2][i] = float_bits(0.125 + 0.25 * i);
        t->border_colors[5][i] = 200 - i;
    }
    const texture *colors = TEXTURE(t, "16_16_16_16_UNORM", PLANE, {8, 8}, .levels = 2);
    const texture *integers = TEXTURE(t, "8_8_8_8_UINT", PLANE, {8, 8}, .levels = 2);
    const sampler *custom = SAMPLER(.clamps = {BORDER, BORDER}, .border = FROM_TABLE,
                                    .border_index = 2, .compare = GCN_COND_LT);
    const sampler *white = SAMPLER(.clamps = {BORDER, BORDER}, .border = WHITE);
    PROBE(t, SAMPLE_LZ, colors, custom, .bound = 1 / 65535.0);
    PROBE(t, GATHER4_L, colors, custom, .dmask = 4, .bound = 1 / 65535.0);
    PROBE(t, SAMPLE_C_LZ, colors, custom);
    PROBE(t, SAMPLE_LZ, colors, white);
    PROBE(t, SAMPLE_LZ, integers, white);
    PROBE(t, SAMPLE_LZ, integers,
          SAMPLER(.clamps = {BORDER, EDGE}, .border = FROM_TABLE, .border_index = 5));
    PROBE(t, SAMPLE_LZ, TEXTURE(t, "16_UNORM", PLANE, {8, 8}, .selects = "x001"), white);
    finish_trial(t);
}

static void levels_of_detail(void **state)
{
    (void)state;
    const sampler samplers[] = {
        {.min_lod = 1, .max_lod = 2},
        {.mips = MIP_LINEAR, .min_lod = 0.75F, .max_lod = 2.25F, .bias = 1},
        {.bias = -1},
        {.mips = MIP_NONE, .magnifies_linearly = true},
        {.minifies_linearly = true},
    };
    trial *t = begin_trial(tested_isa);
    const texture *image = TEXTURE(t, "16_16_FLOAT", PLANE, {16, 16}, .levels = 4);
    for (const sampler *s = samplers; s < samplers + COUNT(samplers); s++) {
        PROBE(t, SAMPLE_L, image, s);
        PROBE(t, SAMPLE_B_CL, image, s);
        PROBE(t, GATHER4_L, image, s);
    }
    PROBE(t, SAMPLE_LZ, image, &samplers[1]);
    PROBE(t, SAMPLE_D, image, &samplers[1]);
    for (unsigned dmask = 1; dmask <= 3; dmask++)
        PROBE(t, GET_LOD, image, &samplers[1], .dmask = dmask);
    finish_trial(t);
}

/* A lane that is off still gives its coordinates to the quad, and keeps its VGPRs. */
static void idle_lanes(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    const texture *image = TEXTURE(t, "8_8_8_8_UNORM", PLANE, {16, 16}, .levels = 4);
    PROBE(t, SAMPLE, image, &point, .idle_lanes = 0x0123456789abcdef);
    PROBE(t, GATHER4_L, image, &point, .idle_lanes = 0x0123456789abcdef);
    PROBE(t, LOAD_MIP, image, .idle_lanes = 0x0123456789abcdef);
    PROBE(t, STORE, TEXTURE(t, "32_UINT", PLANE, {8, 8}), .idle_lanes = 0x0123456789abcdef);
    PROBE(t, ATOMIC_ADD, TEXTURE(t, "32_UINT", PLANE, {8, 8}), .glc = true,
          .idle_lanes = 0x0123456789abcdef);
    finish_trial(t);
}

static inputs with_offsets(const texture *image, bool vary)
{
    inputs in = usual_inputs(image, GCN_OP_IMAGE_SAMPLE);
    for (unsigned lane = 0; lane < LANES; lane++)
        for (unsigned axis = 0; axis < 3; axis++)
            in.lanes[lane].offsets[axis] = !vary      ? (axis % 2 ? 31 : -32)
                                           : lane % 2 ? (int)random_below(64) - 32
                                                      : (int)random_below(7) - 3;
    return in;
}

/* Vulkan takes only constants, and promises only -8 to 7. */
static void large_and_run_time_offsets(void **state)
{
    (void)state;
    const sampler *bordered =
        SAMPLER(.clamps = {BORDER, EDGE}, .border = WHITE, .compare = GCN_COND_LT);
    trial *t = begin_trial(tested_isa);
    const texture *plane = TEXTURE(t, "32_FLOAT", PLANE, {20, 12}, .levels = 3);
    const texture *volume = TEXTURE(t, "16_UNORM", VOLUME, {6, 12, 10}, .levels = 2);
    for (unsigned vary = 0; vary < 2; vary++) {
        inputs in = with_offsets(plane, vary);
        PROBE(t, SAMPLE_LZ_O, plane, &point, &in);
        PROBE(t, SAMPLE_L_O, plane, &trilinear, &in);
        PROBE(t, SAMPLE_D_O, plane, vary ? bordered : &point, &in);
        PROBE(t, SAMPLE_B_O, plane, &point, &in);
        PROBE(t, SAMPLE_C_L_O, plane, &trilinear, &in);
        PROBE(t, GATHER4_LZ_O, plane, vary ? bordered : &point, &in);
        PROBE(t, GATHER4_C_L_O, plane, &point, &in);
        in = with_offsets(volume, vary);
        PROBE(t, SAMPLE_L_O, volume, &trilinear, &in);
    }
    finish_trial(t);
}

/* One lane in four has a reference that equals its texel. */
static void compare_functions(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    const texture *images = TEXTURE(t, "32_FLOAT", PLANE, {8, 8});
    TEXTURE(t, "32_32_FLOAT", PLANE, {8, 8});
    for (unsigned i = 0; i < t->texture_count; i++) {
        inputs in = usual_inputs(&images[i], GCN_OP_IMAGE_SAMPLE);
        for (unsigned lane = 0; lane < LANES; lane += 4) {
            float texel;
            memcpy(&texel, images[i].bytes + (size_t)lane * 4 * (i + 1), sizeof texel);
            in.lanes[lane].reference = texel;
            in.lanes[lane].at[0] = (lane % 8 + 0.25) / 8;
            in.lanes[lane].at[1] = ((lane >> 3) + 0.25) / 8;
        }
        for (gcn_condition test = GCN_COND_F; test <= GCN_COND_O; test++)
            PROBE(t, SAMPLE_C_LZ, &images[i], SAMPLER(.compare = test), &in);
    }
    finish_trial(t);
}

/* Each texel is compared before it is filtered. A UNORM format clamps the reference. */
static void comparisons_on_color_formats(void **state)
{
    (void)state;
    static const texture descriptions[] = {
        {"8_8_8_8_UNORM", PLANE, {12, 16}, .levels = 3},
        {"16_FLOAT", PLANES, {8, 8, 3}, .levels = 2},
        {"8_UNORM", CUBE, {16, 16, 6}, .levels = 2},
        {"16_UNORM", PLANE, {12, 16}, .levels = 3}, /* this one has a depth format on the host */
    };
    trial *t = begin_trial(tested_isa);
    for (size_t i = 0; i < COUNT(descriptions); i++) {
        const texture *image = add_texture(t, descriptions[i]);
        memset(image->bytes, 0xff, image->format[0] == '8' ? 24 : 0);
        PROBE(t, SAMPLE_C_LZ, image, SAMPLER(.compare = GCN_COND_GT));
        PROBE(t, SAMPLE_C_L, image, &trilinear);
        PROBE(t, GATHER4_C_LZ, image, &point);
    }
    PROBE(t, SAMPLE_C_B_O, &t->textures[0], &trilinear);
    PROBE(t, SAMPLE_C_D, &t->textures[0],
          SAMPLER(.magnifies_linearly = true, .bias = 0.25F, .compare = GCN_COND_LT));
    finish_trial(t);
}

static void unnormalized_coordinates(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    const texture *images = TEXTURE(t, "32_FLOAT", PLANE, {12, 10});
    TEXTURE(t, "8_8_UNORM", VOLUME, {4, 6, 5});
    TEXTURE(t, "8_8_UNORM", PLANES, {12, 10, 3}, .levels = 2, .first_level = 1);
    sampler by_bit = {.clamps = {EDGE, BORDER, EDGE}, BILINEAR, .compare = GCN_COND_LT};
    sampler forced = by_bit;
    forced.unnormalized = true;
    for (size_t i = 0; i < t->texture_count; i++) {
        inputs in = usual_inputs(&images[i], GCN_OP_IMAGE_SAMPLE);
        for (unsigned lane = 0; lane < LANES; lane++)
            for (unsigned axis = 0; axis < axes_of(images[i].shape); axis++)
                in.lanes[lane].at[axis] *= view_size(&images[i], 0, axis);
        PROBE(t, SAMPLE_LZ, &images[i], &forced, &in);
        PROBE(t, SAMPLE_LZ_O, &images[i], &by_bit, &in, .unorm = true);
        if (i > 0)
            continue;
        PROBE(t, SAMPLE, &images[i], &forced, &in);
        PROBE(t, SAMPLE_C_LZ, &images[i], &forced, &in);
        PROBE(t, GATHER4_LZ_O, &images[i], &forced, &in);
    }
    finish_trial(t);
}

static void forced_degamma(void **state)
{
    (void)state;
    static const char *const names[] = {"8_8_8_8_UNORM", "8_8_8_8_SRGB", "BC1_UNORM",
                                        "16_16_UNORM"};
    trial *t = begin_trial(tested_isa);
    for (size_t i = 0; i < COUNT(names); i++)
        PROBE(t, SAMPLE_LZ, TEXTURE(t, names[i], PLANE, {8, 8}), SAMPLER(.forces_degamma = true));
    PROBE(t, SAMPLE_LZ, &t->textures[0], SAMPLER(BILINEAR, .forces_degamma = true));
    PROBE(t, GATHER4_LZ, &t->textures[0], SAMPLER(.forces_degamma = true));
    PROBE(t, SAMPLE_LZ, &t->textures[0], &point);
    finish_trial(t);

    t = begin_trial(tested_isa);
    t->may_lack_format = true;
    PROBE(t, SAMPLE_LZ, TEXTURE(t, "8_UNORM", PLANE, {8, 8}), SAMPLER(.forces_degamma = true));
    finish_trial(t);
}

static void least_and_greatest(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    const texture *image = TEXTURE(t, "32_FLOAT", PLANE, {16, 16}, .levels = 4);
    PROBE(t, SAMPLE_L, image, SAMPLER(BILINEAR, .reduction = LEAST), .bound = CONVERTED);
    PROBE(t, SAMPLE_L, image, SAMPLER(BILINEAR, .reduction = GREATEST), .bound = CONVERTED);
    finish_trial(t);
}

/* On gfx7, a gather of integers starts half a texel further. */
static void selects_masks_and_integers(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    const texture *images =
        TEXTURE(t, "8_8_8_8_UNORM", PLANE, {16, 16}, .levels = 2, .selects = "z1x0");
    TEXTURE(t, "16_16_SINT", PLANE, {16, 16}, .levels = 2, .selects = "y1wx");
    for (size_t i = 0; i < t->texture_count; i++) {
        PROBE(t, SAMPLE_L, &images[i], &point);
        PROBE(t, SAMPLE_LZ, &images[i], &point, .dmask = 0xa);
        PROBE(t, GATHER4_L, &images[i], &point);
        for (unsigned component = 0; component < 4; component++)
            PROBE(t, GATHER4_LZ, &images[i], &point, .dmask = 1u << component);
    }
    PROBE(t, SAMPLE_LZ, &images[1], &trilinear);
    finish_trial(t);
}

int run_sampling_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines),
        cmocka_unit_test(planes_in_a_view),
        cmocka_unit_test(volumes),
        cmocka_unit_test(cubes),
        cmocka_unit_test(clamp_modes),
        cmocka_unit_test(border_colors),
        cmocka_unit_test(levels_of_detail),
        cmocka_unit_test(idle_lanes),
        cmocka_unit_test(large_and_run_time_offsets),
        cmocka_unit_test(compare_functions),
        cmocka_unit_test(comparisons_on_color_formats),
        cmocka_unit_test(unnormalized_coordinates),
        cmocka_unit_test(forced_degamma),
        cmocka_unit_test(least_and_greatest),
        cmocka_unit_test(selects_masks_and_integers),
    };
    return cmocka_run_group_tests_name("sampling", tests, NULL, NULL);
}
