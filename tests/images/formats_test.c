/* Each format, through the companion library's Vulkan format for it or the module's own code. */
#include "tests/images/trial.h"

enum { FORMATS_IN_A_TRIAL = 32 };

typedef bool (*format_filter)(const format *f);

static bool is_plain(const format *f)
{
    return f->block_side == 1 && strncmp(f->name, "FMASK", 5) != 0;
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
    sweep(GCN_OP_IMAGE_SAMPLE_LZ, is_plain, 0);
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
        cmocka_unit_test(stores),
        cmocka_unit_test(stores_that_must_name_a_format),
        cmocka_unit_test(compressed_blocks),
        cmocka_unit_test(stored_integers_saturate),
    };
    return cmocka_run_group_tests_name("formats", tests, NULL, NULL);
}
