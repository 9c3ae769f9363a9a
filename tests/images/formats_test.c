/* Each format, through the companion library's Vulkan format for it or the module's own code. */
#include "tests/images/trial.h"

#include <math.h>

enum { FORMATS_IN_A_TRIAL = 32 };

typedef bool (*format_filter)(const format *f);

static bool is_plain(const format *f)
{
    return f->block_side == 1 && strncmp(f->name, "FMASK", 5) != 0 && f->bytes != 12;
}

static bool has_no_twin(const format *f)
{
    return strstr(f->name, "11_11_10") || strstr(f->name, "10_10_10_2");
}

/* Vulkan names these, and many devices can't sample them. */
static bool has_rare_twin(const format *f)
{
    return f->number == USCALED || f->number == SSCALED || f->bytes == 12 ||
           (f->number == SRGB && f->bytes < 4) || strcmp(f->name, "4_4_UNORM") == 0 ||
           (f->narrowest == 2 && (f->number == SNORM || f->number == SINT));
}

static bool has_common_twin(const format *f)
{
    return is_plain(f) && !has_no_twin(f) && !has_rare_twin(f) &&
           !(f->bytes == 2 && f->narrowest < 8);
}

/* The reference engine lacks the other two. known_test.c has them. */
static bool is_bc1_to_bc5(const format *f)
{
    return f->block_side > 1 && f->name[2] <= '5';
}

static const sampler point;

static void sweep(gcn_op op, format_filter is_wanted, uint64_t hidden_features)
{
    for (const format *f = formats; f < formats + format_count;) {
        trial *t = begin_trial(tested_isa);
        t->hidden_features = hidden_features;
        for (; f < formats + format_count && t->probe_count < FORMATS_IN_A_TRIAL; f++) {
            texture description = {.format = f->name, PLANE, {8, 8}};
            if (f->block_side > 1)
                description = (texture){.format = f->name, PLANES, {22, 12, 2}, .levels = 4};
            if (is_wanted(f))
                add_probe(t, &(probe){.op = op, add_texture(t, description), .sampler = &point});
        }
        finish_trial(t);
    }
}

static void loads(void **state)
{
    (void)state;
    sweep(GCN_OP_IMAGE_LOAD, is_plain, 0);
}

static void samples(void **state)
{
    (void)state;
    sweep(GCN_OP_IMAGE_SAMPLE_LZ, has_common_twin, 0);
}

/* lavapipe widens these to 8 bits when it samples, which keeps only a channel's two ends. */
static void samples_of_narrow_channels(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint16_t channels[4];
    } rows[] = {{"5_6_5_UNORM", {0x1f, 0x7e0, 0xf800}},
                {"1_5_5_5_UNORM", {0x1f, 0x3e0, 0x7c00, 0x8000}},
                {"5_5_5_1_UNORM", {1, 0x3e, 0x7c0, 0xf800}},
                {"4_4_4_4_UNORM", {0xf, 0xf0, 0xf00, 0xf000}}};
    trial *t = begin_trial(tested_isa);
    for (size_t i = 0; i < COUNT(rows); i++) {
        const texture *image = TEXTURE(t, rows[i].name, PLANE, {8, 8});
        for (size_t at = 0; at < 64; at++) {
            uint16_t texel = 0;
            for (unsigned k = 0; k < 4; k++)
                texel |= random_below(2) ? rows[i].channels[k] : 0;
            memcpy(image->bytes + 2 * at, &texel, sizeof texel);
        }
        PROBE(t, SAMPLE_LZ, image, &point);
    }
    finish_trial(t);
}

static void samples_that_a_device_may_refuse(void **state)
{
    (void)state;
    for (const format *f = formats; f < formats + format_count; f++) {
        if (!has_no_twin(f) && !has_rare_twin(f))
            continue;
        trial *t = begin_trial(tested_isa);
        t->may_lack_format = !has_no_twin(f);
        t->refusal = has_no_twin(f) ? "Vulkan has no twin" : NULL;
        PROBE(t, SAMPLE_LZ, TEXTURE(t, f->name, PLANE, {8, 8}), &point);
        finish_trial(t);
    }
}

static void stores_that_are_refused(void **state)
{
    (void)state;
    static const char *const rows[][2] = {{"32_32_32_FLOAT", "96-bit"},
                                          {"BC1_UNORM", "compressed"}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        trial *t = begin_trial(tested_isa);
        t->skips_reference = true;
        t->refusal = rows[i][1];
        PROBE(t, STORE, TEXTURE(t, rows[i][0], PLANE, {8, 8}));
        finish_trial(t);
    }
}

static void shared_exponents(void **state)
{
    (void)state;
    static const double values[] = {0,         -0.0,       -1,        0x1p-25, 0x1.8p-24,
                                    0x1.ffp-1, 0x1.ff8p-1, 0x1.ff7p3, 0.3,     65408,
                                    1e9,       INFINITY,   NAN};
    trial *t = begin_trial(tested_isa);
    const texture *image = TEXTURE(t, "5_9_9_9_FLOAT", PLANE, {8, 8});
    inputs in = usual_inputs(image, GCN_OP_IMAGE_STORE);
    for (unsigned lane = 0; lane < LANES; lane++)
        for (unsigned i = 0; i < 3; i++)
            in.lanes[lane].data[i] = float_bits(values[(lane + i * (lane / 13)) % COUNT(values)]);
    PROBE(t, STORE, image, NULL, &in);
    PROBE(t, LOAD, image);
    finish_trial(t);
}

static void stores(void **state)
{
    (void)state;
    sweep(GCN_OP_IMAGE_STORE, is_plain, 0);
}

static void stores_that_must_name_a_format(void **state)
{
    (void)state;
    sweep(GCN_OP_IMAGE_STORE, is_plain,
          GCNSPV_FEATURE_READ_WITHOUT_FORMAT | GCNSPV_FEATURE_WRITE_WITHOUT_FORMAT);
}

/* The smaller levels end inside a block. */
static void compressed_blocks(void **state)
{
    (void)state;
    sweep(GCN_OP_IMAGE_LOAD_MIP, is_bc1_to_bc5, 0);
    sweep(GCN_OP_IMAGE_SAMPLE_L, is_bc1_to_bc5, 0);
}

static void stored_integers_saturate(void **state)
{
    (void)state;
    static const char *const names[] = {"8_8_8_8_UINT", "16_16_SINT", "2_10_10_10_UINT"};
    const texture wide = {.format = "32_SINT", PLANE, {8, 8}};
    inputs in = usual_inputs(&wide, GCN_OP_IMAGE_STORE);
    trial *t = begin_trial(tested_isa);
    for (size_t i = 0; i < COUNT(names); i++)
        PROBE(t, STORE, TEXTURE(t, names[i], PLANE, {8, 8}), NULL, &in);
    finish_trial(t);
}

int run_format_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads),
        cmocka_unit_test(samples),
        cmocka_unit_test(samples_of_narrow_channels),
        cmocka_unit_test(samples_that_a_device_may_refuse),
        cmocka_unit_test(stores),
        cmocka_unit_test(stores_that_are_refused),
        cmocka_unit_test(shared_exponents),
        cmocka_unit_test(stores_that_must_name_a_format),
        cmocka_unit_test(compressed_blocks),
        cmocka_unit_test(stored_integers_saturate),
    };
    return cmocka_run_group_tests_name("formats", tests, NULL, NULL);
}
