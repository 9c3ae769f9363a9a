/* The normalized fields that text can't show. The words are llvm-mc's for the comment above them.
 */
#include "tests/decoder/support.h"

static gcn_inst decode(gcn_target target, const uint32_t *words, size_t count)
{
    gcn_inst inst;
    assert_int_equal(gcn_decode(target, words, count, 0, &inst), GCN_OK);
    assert_int_equal(inst.size, 4 * count);
    return inst;
}

static void expect_alu(gcn_inst inst, gcn_op op, unsigned dst, unsigned sdst, unsigned src0,
                       unsigned src1, unsigned src2)
{
    assert_int_equal(inst.op, op);
    assert_int_equal(inst.dst, dst);
    assert_int_equal(inst.sdst, sdst);
    assert_int_equal(inst.src[0], src0);
    assert_int_equal(inst.src[1], src1);
    assert_int_equal(inst.src[2], src2);
}

static void expect_access(gcn_inst inst, unsigned dst, unsigned dst_dwords, unsigned address,
                          unsigned base, unsigned soffset, int offset)
{
    assert_int_equal(inst.dst, dst);
    assert_int_equal(inst.dst_dwords, dst_dwords);
    assert_int_equal(inst.memory.address, address);
    assert_int_equal(inst.memory.base, base);
    assert_int_equal(inst.memory.soffset, soffset);
    assert_int_equal(inst.memory.offset, offset);
}

static void implicit_operands_are_filled_in(void **state)
{
    (void)state;
    /* v_addc_u32 or v_add_co_ci_u32 v1, vcc, 2, v3, vcc */
    const gcn_target targets[] = {GFX7, RDNA2_W32};
    for (size_t i = 0; i < COUNT(targets); i++)
        expect_alu(decode(targets[i], WORDS(0x50020682)), GCN_OP_V_ADD_CO_CI_U32, V(1), GCN_VCC_LO,
                   GCN_INT_0 + 2, V(3), GCN_VCC_LO);
    /* v_madmk_f32 v1, v2, 10.0, v3 */
    gcn_inst inst = decode(GFX7, WORDS(0x40020702, 0x41200000));
    expect_alu(inst, GCN_OP_V_MADMK_F32, V(1), GCN_NONE, V(2), GCN_LITERAL, V(3));
    assert_int_equal(inst.literal, 0x41200000);
    /* v_madak_f32 v1, v2, v3, 10.0 */
    expect_alu(decode(GFX7, WORDS(0x42020702, 0x41200000)), GCN_OP_V_MADAK_F32, V(1), GCN_NONE,
               V(2), V(3), GCN_LITERAL);
    /* v_mac_f32 v1, s2, v3 */
    expect_alu(decode(GFX7, WORDS(0x3e020602)), GCN_OP_V_MAC_F32, V(1), GCN_NONE, 2, V(3), V(1));
    /* s_cmpk_lt_u32 s3, 0x8000 */
    expect_alu(decode(RDNA2, WORDS(0xb6838000)), GCN_OP_S_CMPK_LT_U32, GCN_NONE, GCN_NONE, 3,
               GCN_NONE, GCN_NONE);
}

static void generations_differ_where_the_hardware_does(void **state)
{
    (void)state;
    /* v_cmpx_lt_f32 v1, v2 */
    expect_alu(decode(GFX7, WORDS(0x7c220501)), GCN_OP_V_CMPX_LT_F32, GCN_NONE, GCN_VCC_LO, V(1),
               V(2), GCN_NONE);
    expect_alu(decode(RDNA2, WORDS(0x7c220501)), GCN_OP_V_CMPX_LT_F32, GCN_NONE, GCN_NONE, V(1),
               V(2), GCN_NONE);
    /* v_readlane_b32 s1, v2, m0 */
    expect_alu(decode(GFX7, WORDS(0x0202f902)), GCN_OP_V_READLANE_B32, 1, GCN_NONE, V(2), GCN_M0,
               GCN_NONE);
    /* s_mov_b64 ttmp[2:3], tma and s_mov_b64 flat_scratch, tba */
    expect_alu(decode(GFX7, WORDS(0xbef2046e)), GCN_OP_S_MOV_B64, GCN_TTMP0 + 2, GCN_NONE,
               GCN_TMA_LO, GCN_NONE, GCN_NONE);
    expect_alu(decode(GFX7, WORDS(0xbee8046c)), GCN_OP_S_MOV_B64, GCN_FLAT_SCRATCH_LO, GCN_NONE,
               GCN_TBA_LO, GCN_NONE, GCN_NONE);
    assert_string_equal(gcn_op_name(GCNSPV_ISA_GFX7, GCN_OP_V_ADD_CO_U32), "v_add_i32");
    assert_string_equal(gcn_op_name(GCNSPV_ISA_GFX10_3, GCN_OP_V_ADD_CO_U32), "v_add_co_u32");
}

static void modifiers_have_a_bit_per_source(void **state)
{
    (void)state;
    /* v_mad_f32 v1, -v2, |v3|, s4 clamp div:2 */
    gcn_inst inst = decode(GFX7, WORDS(0xd2820a01, 0x38120702));
    assert_true(inst.neg == 1 && inst.abs == 2 && inst.clamp && inst.omod == 3);
    assert_true(inst.sdwa.src_sel[0] == GCN_SEL_DWORD && inst.sdwa.dst_sel == GCN_SEL_DWORD);
    /* v_add_co_u32 v1, s7, v2, v3: the carry's register lies where abs would */
    inst = decode(RDNA2_W32, WORDS(0xd70f0701, 0x00020702));
    assert_true(inst.sdst == 7 && inst.abs == 0);
    /* v_fma_mix_f32 v1, |v2|, -v3, v4 op_sel_hi:[1,0,1] */
    inst = decode(RDNA2, WORDS(0xcc204101, 0x4c120702));
    assert_true(inst.abs == 1 && inst.neg == 2 && inst.neg_hi == 0 && inst.op_sel_hi == 5);
    /* v_permlanex16_b32 v7, v1, 0, 0 op_sel:[1,0], with the stray bits of LLVM's code generator */
    inst = decode(RDNA2, WORDS(0xd7784907, 0x22010101));
    assert_true(inst.op_sel == 1 && inst.abs == 0 && inst.neg == 0);
}

static void extensions_keep_the_op(void **state)
{
    (void)state;
    /* v_add_f32_sdwa v1, -s2, |v3| WORD_1, UNUSED_PRESERVE, BYTE_2, WORD_0 */
    gcn_inst inst = decode(RDNA2, WORDS(0x060206f9, 0x24921502));
    expect_alu(inst, GCN_OP_V_ADD_F32, V(1), GCN_NONE, 2, V(3), GCN_NONE);
    const gcn_sdwa sdwa = {
        {GCN_SEL_BYTE_2, GCN_SEL_WORD_0}, GCN_SEL_WORD_1, GCN_UNUSED_PRESERVE, 0};
    assert_memory_equal(&inst.sdwa, &sdwa, sizeof sdwa);
    /* v_mov_b32_dpp v1, v2 row_shr:3 row_mask:0xa bank_mask:0x5 bound_ctrl:1 */
    inst = decode(RDNA2, WORDS(0x7e0202fa, 0xa5091302));
    expect_alu(inst, GCN_OP_V_MOV_B32, V(1), GCN_NONE, V(2), GCN_NONE, GCN_NONE);
    const gcn_dpp dpp = {GCN_DPP_ROW_SHR + 3, 0xa, 0x5, true, false};
    assert_memory_equal(&inst.dpp, &dpp, sizeof dpp);
}

static void offsets_are_in_bytes(void **state)
{
    (void)state;
    /* s_load_dwordx4 s[4:7], s[2:3], 0x10 */
    expect_access(decode(GFX7, WORDS(0xc0820310)), 4, 4, GCN_NONE, 2, GCN_NONE, 0x40);
    /* s_buffer_load_dword s1, s[4:7], 0x1234 */
    expect_access(decode(GFX7, WORDS(0xc20084ff, 0x1234)), 1, 1, GCN_NONE, 4, GCN_NONE, 0x48d0);
    /* s_load_dword s1, s[2:3], s9 */
    expect_access(decode(GFX7, WORDS(0xc0008209)), 1, 1, GCN_NONE, 2, 9, 0);
    /* s_load_dword s1, s[2:3], s4 offset:-8 */
    expect_access(decode(RDNA2, WORDS(0xf4000041, 0x081ffff8)), 1, 1, GCN_NONE, 2, 4, -8);
    /* global_load_dwordx2 v[2:3], v1, s[4:5] offset:-16 */
    expect_access(decode(RDNA2, WORDS(0xdc348ff0, 0x02040001)), V(2), 2, V(1), 4, GCN_NONE, -16);
    /* scratch_load_dword v1, off, off offset:20, which has an address before gfx10.3 */
    expect_access(decode(RDNA2, WORDS(0xdc304014, 0x017f0000)), V(1), 1, GCN_NONE, GCN_NONE,
                  GCN_NONE, 20);
    assert_int_equal(decode(RDNA1, WORDS(0xdc304014, 0x017f0000)).memory.address, V(0));
    /* ds_read2st64_b64 v[4:7], v1 offset0:1 offset1:3 */
    gcn_inst inst = decode(GFX7, WORDS(0xd9e00301, 0x04000001));
    expect_access(inst, V(4), 4, V(1), GCN_NONE, GCN_NONE, 512);
    assert_int_equal(inst.memory.offset1, 1536);
}

static void buffers_have_their_widths(void **state)
{
    (void)state;
    /* buffer_atomic_cmpswap v[2:3], v[4:5], s[8:11], 0 addr64 offset:8 glc, then without glc */
    gcn_inst inst = decode(GFX7, WORDS(0xe0c4c008, 0x80020204));
    expect_access(inst, V(2), 1, V(4), 8, GCN_INT_0, 8);
    assert_true(inst.memory.data == V(2) && inst.memory.data_dwords == 2);
    assert_true(inst.memory.addr64 && inst.memory.address_dwords == 2 && !inst.memory.dlc);
    assert_int_equal(decode(GFX7, WORDS(0xe0c48008, 0x80020204)).dst, GCN_NONE);
    /* tbuffer_load_format_xy v[1:2], v3, s[4:7], s9 idxen, as 32_32 (11) and FLOAT (7) */
    inst = decode(GFX7, WORDS(0xebd92000, 0x09010103));
    expect_access(inst, V(1), 2, V(3), 4, 9, 0);
    assert_int_equal(inst.memory.format, 11 + 16 * 7);
    /* buffer_load_format_d16_xyz v[1:2], v[4:5], s[8:11], s3 idxen offen */
    expect_access(decode(RDNA2, WORDS(0xe2083000, 0x03020104)), V(1), 2, V(4), 8, 3, 0);
}

static void images_and_exports(void **state)
{
    (void)state;
    /* image_sample v[0:2], v[4:5], s[8:15], s[16:19] dmask:0xb da */
    gcn_inst inst = decode(GFX7, WORDS(0xf0804b00, 0x00820004));
    expect_access(inst, V(0), 3, V(4), 8, GCN_NONE, 0);
    assert_true(inst.image.sampler == 16 && inst.image.dmask == 0xb && inst.image.da);
    /* image_sample_c_l v[0:1], [v9, v3, v7, v5], s[8:15], s[16:19] dmask:0x1 dim:2D tfe */
    inst = decode(RDNA2, WORDS(0xf0b1010a, 0x00820009, 0x00050703));
    assert_true(inst.image.nsa && inst.memory.address_dwords == 4 && inst.dst_dwords == 2);
    assert_memory_equal(inst.image.nsa_vgprs, "\x09\x03\x07\x05", 4);
    /* exp mrt1 v4, v4, v6, v6 done compr */
    inst = decode(RDNA2, WORDS(0xf8000c1f, 0x00000604));
    expect_alu(inst, GCN_OP_EXP, GCN_NONE, GCN_NONE, V(4), V(6), GCN_NONE);
    assert_true(inst.exp.target == 1 && inst.exp.compressed && inst.exp.done);
}

static void branches_count_from_the_next_instruction(void **state)
{
    (void)state;
    /* s_branch -3, s_cbranch_scc0 2 */
    const uint32_t code[] = {0xbf82fffd, 0xbf840002};
    gcn_inst inst = decode(GFX7, code, 1);
    assert_true(gcn_inst_flow(&inst) == GCN_FLOW_JUMP && gcn_branch_target(&inst) == -8);
    assert_int_equal(gcn_decode(GFX7, code, 2, 1, &inst), GCN_OK);
    assert_true(gcn_inst_flow(&inst) == GCN_FLOW_BRANCH && gcn_branch_target(&inst) == 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(implicit_operands_are_filled_in),
        cmocka_unit_test(generations_differ_where_the_hardware_does),
        cmocka_unit_test(modifiers_have_a_bit_per_source),
        cmocka_unit_test(extensions_keep_the_op),
        cmocka_unit_test(offsets_are_in_bytes),
        cmocka_unit_test(buffers_have_their_widths),
        cmocka_unit_test(images_and_exports),
        cmocka_unit_test(branches_count_from_the_next_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
