/* Every MIMG opcode but those of ray tracing, and every way to encode its operands. */
#include "tests/images/trial.h"

static bool is_tested(gcnspv_isa isa, gcn_op op)
{
    const gcn_op_info *info = gcn_info(op);
    return info->encoding == GCN_ENC_MIMG && !(info->flags & GCN_RAY_QUERY) && gcn_has_op(isa, op);
}

typedef bool (*op_filter)(const gcn_op_info *info);

static void sweep_samplers(gcnspv_isa isa, uint32_t wave_size, op_filter is_wanted)
{
    static const sampler samplers[] = {
        {.compare = GCN_COND_LT},
        {BILINEAR, .mips = MIP_LINEAR, .clamps = {MIRROR, EDGE}, .compare = GCN_COND_GE}};
    trial *t = begin_trial(isa);
    t->wave_size = wave_size;
    const texture *colors = TEXTURE(t, "16_16_16_16_FLOAT", PLANE, {16, 16}, .levels = 4);
    const texture *depths = TEXTURE(t, "32_FLOAT", PLANE, {16, 16}, .levels = 4);
    for (gcn_op op = 1; op < GCN_OP_COUNT; op++) {
        const gcn_op_info *info = gcn_info(op);
        if (is_tested(isa, op) && info->flags & GCN_SAMPLER && is_wanted(info))
            add_probe(t, &(probe){.op = op,
                                  .image = info->address & GCN_ADDRESS_COMPARE ? depths : colors,
                                  .sampler = &samplers[t->probe_count % 3 == 2]});
    }
    assert_true(t->probe_count > 0);
    finish_trial(t);
}

static bool is_gather(const gcn_op_info *info)
{
    return info->kind == GCN_KIND_GATHER;
}

static bool is_comparison(const gcn_op_info *info)
{
    return !is_gather(info) && info->address & GCN_ADDRESS_COMPARE;
}

static bool is_plain_sample(const gcn_op_info *info)
{
    return !is_gather(info) && !is_comparison(info);
}

static bool has_half_gradients(const gcn_op_info *info)
{
    return info->address & GCN_ADDRESS_G16;
}

static void every_sample(void **state)
{
    (void)state;
    sweep_samplers(tested_isa, 64, is_plain_sample);
}

static void every_comparison(void **state)
{
    (void)state;
    sweep_samplers(tested_isa, 64, is_comparison);
}

static void every_gather(void **state)
{
    (void)state;
    sweep_samplers(tested_isa, 64, is_gather);
}

/* Of the later generation, which has A16 and D16 either way. */
static gcnspv_isa later_isa(void)
{
    return tested_isa == GCNSPV_ISA_GFX7 ? GCNSPV_ISA_GFX7_PRO : GCNSPV_ISA_GFX10_3;
}

static void half_gradients_in_the_later_generation(void **state)
{
    (void)state;
    sweep_samplers(later_isa(), tested_isa == GCNSPV_ISA_GFX7 ? 64 : 32, has_half_gradients);
}

/* Half of the lanes find what they compare with. An increment's limit may be above or below. */
static void add_atomic(trial *t, gcn_op op)
{
    gcn_atomic operation = (gcn_atomic)gcn_info(op)->atomic;
    bool compares = operation == GCN_ATOMIC_CMPSWAP || operation == GCN_ATOMIC_FCMPSWAP;
    const char *format = operation >= GCN_ATOMIC_FCMPSWAP ? "32_FLOAT"
                         : op % 2                         ? "32_UINT"
                                                          : "32_SINT";
    const texture *image = TEXTURE(t, format, PLANE, {8, 8});
    inputs in = usual_inputs(image, op);
    for (lane_input *lane = in.lanes; lane < in.lanes + LANES; lane += 2)
        memcpy(&lane->data[1], image->bytes + 4 * (8 * lane->texel[1] + lane->texel[0]), 4);
    add_probe(
        t,
        &(probe){.op = op, .image = image, .inputs = &in, .dmask = compares ? 3 : 1, .glc = true});
}

static void every_opcode_without_a_sampler(void **state)
{
    (void)state;
    trial *t = begin_trial(tested_isa);
    const texture *colors = TEXTURE(t, "8_8_UNORM", PLANE, {16, 12}, .levels = 3);
    for (gcn_op op = 1; op < GCN_OP_COUNT; op++) {
        const gcn_op_info *info = gcn_info(op);
        if (!is_tested(tested_isa, op) || info->flags & GCN_SAMPLER)
            continue;
        probe p = {.op = op, .image = colors};
        if (info->kind == GCN_KIND_STORE_FORMAT)
            p.image = TEXTURE(t, "16_16_16_16_FLOAT", PLANE, {16, 12}, .levels = 3);
        if (op == GCN_OP_IMAGE_MSAA_LOAD)
            p.image = TEXTURE(t, "8_8_8_8_UNORM", MSAA, {8, 8}, .samples = 4);
        if (info->kind == GCN_KIND_ATOMIC)
            add_atomic(t, op);
        else
            add_probe(t, &p);
    }
    finish_trial(t);
}

static void half_addresses(void **state)
{
    (void)state;
    const sampler *point = SAMPLER(.compare = GCN_COND_GT);
    trial *t = begin_trial(later_isa());
    const texture *plane = TEXTURE(t, "32_FLOAT", PLANE, {16, 16}, .levels = 4);
    const texture *volume = TEXTURE(t, "8_8_8_8_UNORM", VOLUME, {8, 8, 8}, .levels = 2);
    const texture *lines = TEXTURE(t, "8_8_8_8_UNORM", LINES, {16, 1, 4}, .levels = 2);
    PROBE(t, SAMPLE_L, plane, point, .a16 = true);
    PROBE(t, SAMPLE_C_B_CL_O, plane, point, .a16 = true);
    PROBE(t, SAMPLE_D_CL_G16, volume, point, .a16 = true);
    PROBE(t, SAMPLE_D_G16, lines, point, .a16 = true);
    PROBE(t, GATHER4_L, plane, point, .a16 = true);
    PROBE(t, LOAD_MIP, volume, .a16 = true);
    PROBE(t, LOAD, lines, .a16 = true);
    PROBE(t, GET_RESINFO, plane, .a16 = true);
    PROBE(t, STORE_MIP, TEXTURE(t, "32_UINT", PLANES, {8, 8, 2}, .levels = 2), .a16 = true);
    finish_trial(t);
}

static void half_data(void **state)
{
    (void)state;
    trial *t = begin_trial(later_isa());
    const texture *colors = TEXTURE(t, "8_8_8_8_SNORM", PLANE, {8, 8});
    const texture *integers = TEXTURE(t, "8_8_8_8_SINT", PLANE, {8, 8}, .selects = "x1zw");
    PROBE(t, SAMPLE_LZ, colors, SAMPLER(BILINEAR), .d16 = true);
    PROBE(t, SAMPLE_LZ, colors, SAMPLER(.mips = MIP_POINT), .d16 = true, .dmask = 0xd, .tfe = true);
    PROBE(t, GATHER4_LZ, colors, SAMPLER(.mips = MIP_POINT), .d16 = true, .dmask = 4);
    PROBE(t, LOAD, colors, .d16 = true, .dmask = 6);
    PROBE(t, LOAD, integers, .d16 = true);
    PROBE(t, LOAD, integers, .d16 = true, .dmask = 8);

    inputs in = usual_inputs(colors, GCN_OP_IMAGE_STORE);
    for (unsigned lane = 0; lane < LANES; lane++)
        for (unsigned i = 0; i < 2; i++)
            in.lanes[lane].data[i] =
                half_bits((lane * 2 + 1.0) / 128) << 16 | half_bits(-1.0 / (3 + 2 * (lane + i)));
    PROBE(t, STORE, TEXTURE(t, "32_32_32_32_FLOAT", PLANE, {8, 8}), NULL, &in, .d16 = true);
    PROBE(t, STORE, TEXTURE(t, "16_16_16_16_FLOAT", PLANE, {8, 8}), NULL, &in, 0xb, .d16 = true);
    PROBE(t, STORE, TEXTURE(t, "32_32_32_32_SINT", PLANE, {8, 8}), NULL, &in, .d16 = true);
    PROBE(t, STORE, TEXTURE(t, "32_32_UINT", PLANE, {8, 8}), NULL, &in, .d16 = true);
    finish_trial(t);
}

static void other_encodings(void **state)
{
    (void)state;
    const sampler *point = SAMPLER(.compare = GCN_COND_LE);
    trial *t = begin_trial(tested_isa == GCNSPV_ISA_GFX7 ? GCNSPV_ISA_GFX7_PRO : tested_isa);
    const texture *plane = TEXTURE(t, "16_16_16_16_UNORM", PLANE, {16, 16}, .levels = 4);
    PROBE(t, SAMPLE_L, plane, point, .r128 = true);
    PROBE(t, SAMPLE_L, plane, point, .is_alias = true);
    PROBE(t, SAMPLE_L, plane, point, .tfe = true);
    PROBE(t, SAMPLE_L, plane, point, .lwe = true, .dmask = 5);
    PROBE(t, LOAD_MIP, plane, .tfe = true, .r128 = true, .dmask = 2);
    PROBE(t, GATHER4_LZ, plane, point, .tfe = true);
    if (tested_isa != GCNSPV_ISA_GFX7) {
        const texture *volume = TEXTURE(t, "8_8_UNORM", VOLUME, {8, 8, 8}, .levels = 2);
        PROBE(t, SAMPLE_L, plane, point, .nsa = true);
        PROBE(t, SAMPLE_D_CL_O, volume, point, .nsa = true);
        PROBE(t, SAMPLE_B_CL_O, plane, point, .nsa = true, .a16 = true);
        PROBE(t, LOAD_MIP, volume, .nsa = true);
    }
    finish_trial(t);
}

int run_opcode_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample),
        cmocka_unit_test(every_comparison),
        cmocka_unit_test(every_gather),
        cmocka_unit_test(half_gradients_in_the_later_generation),
        cmocka_unit_test(every_opcode_without_a_sampler),
        cmocka_unit_test(half_addresses),
        cmocka_unit_test(half_data),
        cmocka_unit_test(other_encodings),
    };
    return cmocka_run_group_tests_name("opcodes", tests, NULL, NULL);
}
