/* What the PS4 Pro and the PS5 add to LLVM's targets, so that llvm-mc can't check it. */
#include "tests/decoder/support.h"

#include <stdio.h>

#define VOP3(opcode) (0xd0000000u | ((opcode)&0x1ffu) << 17 | ((opcode) >> 9) << 16)
#define MIMG(opcode) (0xf0000f00u | ((opcode)&0x7fu) << 18 | (opcode) >> 7)
#define V1_V2_V3 (V(1) | V(2) << 9 | V(3) << 18)

/* The text, or the status's for what doesn't decode. */
static const char *text_of(gcn_target target, uint32_t first, uint32_t second)
{
    static char text[GCN_FORMAT_SIZE];
    gcn_inst inst;
    gcn_status status = gcn_decode(target, WORDS(first, second), 0, &inst);
    if (status != GCN_OK)
        return gcn_status_text(status);
    gcn_format(target, &inst, text, sizeof text);
    return text;
}

static void pro_has_its_own_fields(void **state)
{
    (void)state;
    static const struct {
        uint32_t first, second;
        const char *text;
    } rows[] = {
        {VOP3(771u) | 0x9800, V1_V2_V3, "v_add_u16 v0, v1, v2 op_sel:[1,0,1] clamp"},
        {VOP3(784u) | 0x0400, V1_V2_V3, "v_sub_i32_e64 v0, s[4:5], v1, v2"},
        {VOP3(833u) | 0x4100, V1_V2_V3, "v_mad_f16 v0, |v1|, v2, v3 op_sel:[0,0,1,0]"},
        {VOP3(877u), V1_V2_V3, "v_add3_u32 v0, v1, v2, v3"},
        {VOP3(0x132u) | 0x2000, V1_V2_V3, "v_add_f16_e64 v0, v1, v2 op_sel:[0,1,0]"},
        {0xcc0f0000, V1_V2_V3 | 3 << 27, "v_pk_add_f16 v0, v1, v2"},
        {0xcc220000, V1_V2_V3 | 1 << 27, "v_mad_mixhi_f16 v0, v1, v2, v3 op_sel_hi:[1,0,0]"},
        {0x7e0002f8, 0, "v_mov_b32_e32 v0, 0.15915494"},
        {0x060004f9, 0x06854601,
         "v_add_f32_sdwa v0, s1, v2 mul:2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 "
         "src1_sel:DWORD"},
        {0x7e0002fa, 0xff013801, "v_mov_b32_dpp v0, v1 wave_shr:1 row_mask:0xf bank_mask:0xf"},
        {0x7e0002fa, 0xaf014201, "v_mov_b32_dpp v0, v1 row_bcast:15 row_mask:0xa bank_mask:0xf"},
        {MIMG(162u), 0x00400004, "image_sample_d_g16 v[0:3], v[4:6], s[0:7], s[8:11] dmask:0xf"},
        {MIMG(192u), 0xc0400004, "image_gather4_g16 v[0:1], v4, s[0:7], s[8:11] dmask:0xf a16 d16"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_string_equal(text_of(PRO, rows[i].first, rows[i].second), rows[i].text);
        assert_string_not_equal(text_of(GFX7, rows[i].first, rows[i].second), rows[i].text);
    }
    assert_string_equal(text_of(PRO, 0x7e0002e9, 1), "invalid operand");   /* DPP8 */
    assert_string_equal(text_of(PRO, VOP3(877u), 255), "invalid operand"); /* a literal */
    assert_string_equal(text_of(PRO, VOP3(0x200u), V1_V2_V3), "unknown opcode");
    assert_string_equal(text_of(RDNA1, 0x7e0002fa, 0xff013801), "invalid operand");
}

static void pro_adds_to_gfx7(void **state)
{
    (void)state;
    enum { VOP3 = 17, VOP3P = 22, VOP2 = 7, VOP1 = 2, VOPC = 20, G16 = 8 };
    unsigned added = 0;
    for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++) {
        bool in_base = gcn_has_op(GCNSPV_ISA_GFX7, op);
        assert_true(gcn_has_op(GCNSPV_ISA_GFX7_PRO, op) || !in_base);
        added += gcn_has_op(GCNSPV_ISA_GFX7_PRO, op) && !in_base;
    }
    assert_int_equal(added, VOP3 + VOP3P + VOP2 + VOP1 + VOPC + G16);
}

static void expect_high_samples(gcn_target target, uint32_t last)
{
    for (uint32_t opcode = 0xa0; opcode <= last; opcode++) {
        gcn_inst high;
        gcn_inst low;
        assert_int_equal(gcn_decode(target, WORDS(MIMG(opcode), 0), 0, &high), GCN_OK);
        assert_int_equal(gcn_decode(target, WORDS(MIMG(opcode - 0x80), 0), 0, &low), GCN_OK);
        const gcn_op_info *info = gcn_info((gcn_op)low.op);
        bool has_derivatives = info->address & GCN_ADDRESS_DERIVATIVES;
        char name[64];
        snprintf(name, sizeof name, "%s%s", info->name, has_derivatives ? "_g16" : "");
        assert_string_equal(gcn_info((gcn_op)high.op)->name, name);
        assert_int_equal(high.image.is_alias, !has_derivatives);
    }
    assert_string_equal(text_of(target, MIMG(last + 1), 0), "unknown opcode");
}

static void high_sample_opcodes_are_the_ordinary_ones(void **state)
{
    (void)state;
    expect_high_samples(PS5, 0xbe);
    expect_high_samples(PRO, 0xc1);
    assert_string_equal(
        text_of(PS5, MIMG(0xa7u), 0x00400004),
        "image_sample_lz_a v[0:3], v4, s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_1D");
    assert_string_equal(text_of(RDNA1, MIMG(0xa7u), 0), "unknown opcode");
    assert_string_equal(text_of(RDNA2, MIMG(0xa7u), 0), "unknown opcode");
}

static void ps5_has_a_dot_product(void **state)
{
    (void)state;
    assert_string_equal(text_of(PS5, 0x04000501, 0), "v_dot2c_f32_f16 v0, v1, v2");
    assert_string_equal(text_of(RDNA1, 0x04000501, 0), "unknown opcode");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pro_has_its_own_fields),
        cmocka_unit_test(pro_adds_to_gfx7),
        cmocka_unit_test(high_sample_opcodes_are_the_ordinary_ones),
        cmocka_unit_test(ps5_has_a_dot_product),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
