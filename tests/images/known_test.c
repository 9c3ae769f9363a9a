/* Answers that follow from the definitions alone, which both engines must give. */
#include "tests/images/trial.h"

#include <math.h>

static void set_floats(uint32_t out[4], double x, double y, double z, double w)
{
    const double values[] = {x, y, z, w};
    for (unsigned i = 0; i < 4; i++)
        out[i] = float_bits(values[i]);
}

/* Each texel holds its own centre's normalized x and y, its slice, and its level. So a bilinear
 * sample that is clear of the sides gives back its coordinates. */
static const texture *add_chart(trial *t, shape s, unsigned side, unsigned layers, unsigned levels)
{
    const texture *image = TEXTURE(t, "32_32_32_32_FLOAT", s, {side, side, layers}, levels);
    uint32_t(*texel)[4] = (uint32_t(*)[4])image->bytes;
    for (unsigned level = 0; level < levels; level++, side /= 2)
        for (unsigned layer = 0; layer < layers; layer++)
            for (unsigned y = 0; y < side; y++)
                for (unsigned x = 0; x < side; x++)
                    set_floats(*texel++, (x + 0.5) / side, (y + 0.5) / side, layer, level);
    return image;
}

static void samples_of_a_chart(void **state)
{
    (void)state;
    static answers by_lod, by_gradient, by_quad, lods, moved, gathered;
    const sampler *trilinear = SAMPLER(BILINEAR, .mips = MIP_LINEAR);
    trial *t = begin_trial(tested_isa);
    const texture *chart = add_chart(t, PLANES, 32, 3, 3);
    inputs in = {0};
    for (unsigned lane = 0; lane < LANES; lane++) {
        unsigned level = lane / 4 % 3;
        double step = ldexp(1.0 / 32, (int)level);
        double u = (10.25 + (lane >> 4)) / 32 + (lane & 1) * step;
        double v = 14.75 / 32 + (lane >> 1 & 1) * step;
        unsigned slice = lane % 5 < 2 ? lane % 5 : 2;
        double lod = lane % 9 / 4.0;
        in.lanes[lane] = (lane_input){.offsets = {2, -1},
                                      .bias = -0.5,
                                      .at = {u, v, lane % 5},
                                      .gradients = {{0, step}, {step / 2, 0}},
                                      .lod = lod};
        set_floats(by_lod[lane], u, v, slice, lod);
        set_floats(by_gradient[lane], u, v, slice, level);
        set_floats(by_quad[lane], u, v, slice, fmax(level - 0.5, 0));
        set_floats(lods[lane], fmin(level + 1, 2), level + 1, 0, 0);
        set_floats(moved[lane], u + 2.0 / 32, v - 1.0 / 32, slice, 0);
        /* v is 3/4 of a texel in, so the lower row comes first: y + 1, y + 1, y, y. */
        double row = v - 0.25 / 32;
        set_floats(gathered[lane], row + 1.0 / 32, row + 1.0 / 32, row, row);
    }
    /* A step of 1/256 texel, in the smallest level. */
    const double bound = 1.0 / 256 / 8;
    PROBE(t, SAMPLE_L, chart, trilinear, &in, .known = &by_lod, .bound = bound);
    PROBE(t, SAMPLE_D, chart, SAMPLER(BILINEAR), &in, .known = &by_gradient, .bound = bound);
    PROBE(t, SAMPLE_B, chart, trilinear, &in, .known = &by_quad, .bound = bound);
    PROBE(t, GET_LOD, chart, SAMPLER(.mips = MIP_LINEAR, .bias = 1), &in, .known = &lods);
    PROBE(t, SAMPLE_LZ_O, chart, trilinear, &in, .known = &moved, .bound = bound);
    PROBE(t, GATHER4_LZ, chart, trilinear, &in, 2, .known = &gathered);
    finish_trial(t);
}

/* A sample on an edge is half of each face. */
static void seams_of_a_cube(void **state)
{
    (void)state;
    /* Past the left, right, top and bottom of +X, -X, +Y, -Y, +Z and -Z. */
    static const unsigned neighbours[6][4] = {{4, 5, 2, 3}, {5, 4, 2, 3}, {1, 0, 5, 4},
                                              {1, 0, 4, 5}, {1, 0, 2, 3}, {0, 1, 2, 3}};
    static const double edges[4][2] = {{1.0005, 1.4}, {1.9995, 1.4}, {1.4, 1.0005}, {1.4, 1.9995}};
    static answers blended;
    trial *t = begin_trial(tested_isa);
    texture cube = *add_chart(t, CUBE, 2, 12, 1);
    cube.selects = "z001";
    inputs in = {0};
    for (unsigned lane = 0; lane < LANES; lane++) {
        unsigned edge = lane % 4;
        unsigned face = lane / 4 % 6;
        unsigned slice = lane / 24 % 2;
        in.lanes[lane] = (lane_input){.at = {edges[edge][0], edges[edge][1], face + 8 * slice}};
        set_floats(blended[lane], 6 * slice + 0.501 * face + 0.499 * neighbours[face][edge], 0, 0,
                   1);
    }
    PROBE(t, SAMPLE_LZ, &cube, SAMPLER(BILINEAR), &in, .known = &blended);
    finish_trial(t);
}

/* Four texels hold 1 to 4, and the border 0. */
static void clamps_that_vulkan_lacks(void **state)
{
    (void)state;
    static const double places[] = {-2, -0.375, -0.125, 0, 0.5, 1, 1.125, 2};
    static const struct {
        clamp mode;
        double values[COUNT(places)];
    } rows[] = {
        {HALF_BORDER, {0.5, 0.5, 0.5, 0.5, 2.5, 2, 2, 2}},
        {MIRROR_ONCE_HALF_BORDER, {2, 2, 1, 1, 2.5, 2, 2, 2}},
        {MIRROR_ONCE_BORDER, {0, 2, 1, 1, 2.5, 2, 0, 0}},
    };
    static answers known[COUNT(rows)];
    trial *t = begin_trial(tested_isa);
    t->skips_vulkan = true;
    const texture *line = TEXTURE(t, "32_FLOAT", LINE, {4});
    set_floats((uint32_t *)line->bytes, 1, 2, 3, 4);
    for (size_t i = 0; i < COUNT(rows); i++) {
        inputs in = {0};
        for (unsigned lane = 0; lane < LANES; lane++) {
            in.lanes[lane].at[0] = places[lane % COUNT(places)];
            set_floats(known[i][lane], rows[i].values[lane % COUNT(places)], 0, 0, 1);
        }
        PROBE(t, SAMPLE_LZ, line, SAMPLER(.clamps = {rows[i].mode}, BILINEAR), &in,
              .known = &known[i], .bound = CONVERTED);
    }
    finish_trial(t);
}

typedef struct texel_row {
    const char *format;
    uint32_t words[4];
    double first[4]; /* the texel at (0, 0) */
} texel_row;

static void load_rows(const texel_row *rows, size_t count, bool skips_reference)
{
    static answers known[MAX_PROBES];
    static const inputs origin;
    trial *t = begin_trial(tested_isa);
    t->skips_reference = skips_reference;
    for (size_t i = 0; i < count; i++) {
        const format *f = format_named(rows[i].format);
        const texture *image = TEXTURE(t, f->name, PLANE, {f->block_side, f->block_side});
        const double *first = rows[i].first;
        memcpy(image->bytes, rows[i].words, f->bytes);
        for (unsigned lane = 0; lane < LANES; lane++) {
            set_floats(known[i][lane], first[0], first[1], first[2], first[3]);
            for (unsigned k = 0; k < 4 && has_integers(f); k++)
                known[i][lane][k] = (uint32_t)(int64_t)first[k];
        }
        PROBE(t, LOAD, image, NULL, &origin, .known = &known[i]);
    }
    finish_trial(t);
}

static void texels(void **state)
{
    (void)state;
    static const texel_row rows[] = {
        {"8_8_8_8_SNORM", {0x7f81803f}, {63 / 127.0, -1, -1, 1}},
        {"8_8_8_8_SRGB", {0x80ff05bc}, {0.502886, 0.001518, 1, 128 / 255.0}},
        {"16_16_SINT", {0x8000fffe}, {-2, -32768, 0, 1}},
        {"2_10_10_10_UINT", {0x80300801}, {1, 2, 3, 2}},
        {"10_11_11_FLOAT", {0x701e0400}, {2, 1, 0.5, 1}},
        {"5_9_9_9_FLOAT", {0x80060100}, {1, 1, 1.0 / 256, 1}},
        {"5_6_5_UNORM", {0x0c1f}, {1, 32 / 63.0, 1 / 31.0, 1}},
        {"1_5_5_5_UNORM", {0x8c41}, {1 / 31.0, 2 / 31.0, 3 / 31.0, 1}},
        {"4_4_4_4_UNORM", {0x4321}, {1 / 15.0, 2 / 15.0, 3 / 15.0, 4 / 15.0}},
        /* Red and blue. In the second, the order of the colours makes code 3 transparent. */
        {"BC1_UNORM", {0x001ff800, 2}, {2 / 3.0, 0, 1 / 3.0, 1}},
        {"BC1_UNORM", {0xf800001f, 3}, {0, 0, 0, 0}},
        {"BC2_UNORM", {5, 0, 0xf800001f, 3}, {2 / 3.0, 0, 1 / 3.0, 1 / 3.0}},
        {"BC3_UNORM", {0x300ff, 0, 0x07e0, 0}, {0, 1, 0, 5 / 7.0}},
        {"BC4_SNORM", {0x27f81}, {-0.6, 0, 0, 1}},
        {"BC5_UNORM", {0x72010, 0, 0x62010, 0}, {1, 0, 0, 1}},
        {"FMASK8_S4_F4", {0}, {0x76543210, 0xfedcba98, 0, 1}},
    };
    load_rows(rows, COUNT(rows), false);
}

/* Blocks of one subset, whose first texel is their first endpoint. */
static void bc6h_and_bc7(void **state)
{
    (void)state;
    static const texel_row rows[] = {
        /* Mode 11 has 10 bits for each. 495 is (495 * 64 + 32) * 31 / 64 = 0x3c00, the half 1. */
        {"BC6_UNORM", {3 | 495 << 5 | 462 << 15}, {1, 0x1.004p-1, 0, 1}},
        /* Mode 6 has 7 bits for each, in the order r r g g b b a a, then a lowest bit for each end.
         */
        {"BC7_UNORM",
         {0x40 | 0x7f << 7 | 0x40 << 21, 0x10 << 3 | 0x20 << 17 | 1u << 31},
         {1, 0x81 / 255.0, 0x21 / 255.0, 0x41 / 255.0}},
    };
    load_rows(rows, COUNT(rows), true);
}

int run_known_answer_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_of_a_chart),
        cmocka_unit_test(seams_of_a_cube),
        cmocka_unit_test(clamps_that_vulkan_lacks),
        cmocka_unit_test(texels),
        cmocka_unit_test(bc6h_and_bc7),
    };
    return cmocka_run_group_tests_name("known answers", tests, NULL, NULL);
}
