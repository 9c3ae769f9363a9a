.include "checks.inc"
    begin
    given 0x11223344, 0x8899aabb, 5
    vector 0x448899aa, v_alignbyte_b32 v0, v2, v4, v6
    vector 0x4c5d6e80, v_lerp_u8 v0, v2, v4, v6
    vector 5, v_med3_i32 v0, v2, v4, v6
    vector 0x11223344, v_med3_u32 v0, v2, v4, v6
    vector 0x80007fff, v_cvt_pk_i16_i32 v0, v2, v4
    vector 0x91223344, v_cndmask_b32 v0, -v2, -v2, vcc
    given 0xfffffffb
    vector 0xfffffffb, v_sad_u32 v0, v2, 0, 0
    given 0x0807060504030201, 0x00010001, 0x0004000300020001
    vector 0x000e0009, v_qsad_pk_u16_u8 v[0:1], v[2:3], v4, v[6:7]
    vector 0x00060003, v_mqsad_pk_u16_u8 v[0:1], v[2:3], v4, v[6:7]
    v_mov_b32 v8, 100
    v_mov_b32 v9, 200
    v_mqsad_u32_u8 v[10:13], v[2:3], v4, v[6:9]
    holds v13, 208
    given 0xffffffff, 0xffffffff, -1
    vector 0, v_mad_u64_u32 v[0:1], vcc, v2, v4, v[6:7]
    holds v1, 0xfffffffe
    holds vcc_lo, -1

    // A lane that is off gives 0 in a compare's mask.
    lanes 5
    v_cmp_eq_u32 vcc, v2, v4
    holds vcc_lo, 5
    lanes -1

    ds_swizzle_b32 v0, v100 offset:swizzle(REVERSE, 8)
    holds v0, 14, 9
.if GFX == 10
    given 0xfffffff0, 0x7fff0020, 0x0c090d05
    vector 0xffffffff, v_add_nc_u32 v0, v2, v4 clamp
    vector 0, v_sub_nc_u32 v0, v4, v2 clamp
    vector 0x7fff0030, v_pk_sub_i16 v0, v4, v2 clamp
    vector 0x001f0030, v_add_nc_u16 v0, v2, v4 op_sel:[1,0,1]
    vector 0x0000ffff, v_perm_b32 v0, v2, v4, v6
    vector 0xfffffd82, v_dot4_i32_i8 v0, v2, v4, 0
    given 0x80ff7f01, 1
    vector 0x55558055, v_add_nc_u32_sdwa v0, v2, v4 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1
    vector 0xffff8000, v_add_nc_u32_sdwa v0, v2, v4 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_1
    vector 0xffff8100, v_add_nc_u32_sdwa v0, sext(v2), v4 src0_sel:WORD_1

    given 0
    v_mov_b32_dpp v0, v100 row_shr:2 row_mask:0xf bank_mask:0x7
    holds v0, 0x55555555, 17
    holds v0, 16, 18
    holds v0, 0x55555555, 28
    v_mov_b32_dpp v0, v100 row_shl:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
    holds v0, 0, 15
    v_mov_b32_dpp v0, v100 row_ror:3 row_mask:0xf bank_mask:0xf
    holds v0, 30, 17
    v_mov_b32_dpp v0, v100 dpp8:[7,6,5,4,3,2,1,0]
    holds v0, 14, 9
    given 0x87654321, 0x0fedcba9
    v_permlanex16_b32 v0, v100, s2, s4
    holds v0, 16, 15
    holds v0, 1, 16
    ds_swizzle_b32 v0, v100 offset:0xe000
    holds v0, 16, 1
    ds_swizzle_b32 v0, v100 offset:0xc420
    holds v0, 31, 0

    // The source lane is off.
    given 0, 8
    lanes 2
    v_mov_b32_dpp v0, v100 row_shl:1 row_mask:0xf bank_mask:0xf
    holds v0, 0x55555555, 1
    v_mov_b32_dpp v0, v100 row_shl:1 row_mask:0xf bank_mask:0xf fi:1
    holds v0, 2, 1
    ds_bpermute_b32 v0, v4, v100
    holds v0, 0, 1
    lanes -1
    ds_bpermute_b32 v0, v4, v100
    holds v0, 34, 63
.endif
    finish
