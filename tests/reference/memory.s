.include "checks.inc"
// The data's V# in s[8:11], with these records and stride, and on gfx10 this range check.
.macro view records, stride, check
    s_mov_b32 s8, s92
    s_or_b32 s9, s93, \stride << 16
    s_mov_b32 s10, \records
    s_mov_b32 s11, s95
    .if GFX == 10
        s_andn2_b32 s11, s11, 3 << 28
        s_or_b32 s11, s11, \check << 28
    .endif
.endm
    begin
    lanes 1
    given 0x2222222211111111, 0x44444444333380ff
    buffer_store_dwordx4 v[2:5], off, s[92:95], 0

    // As LLVM takes it, a literal's 32 bits of dwords are not cut to 32 bits of bytes.
    .if GFX == 7
        s_waitcnt 0
        s_sub_u32 s8, s92, 0x80000010
        s_subb_u32 s9, s93, 2
        s_load_dword s0, s[8:9], 0xa0000007
        s_waitcnt 0
        holds s0, 0x44444444
    .endif

    // Each dword is checked alone, and a raw buffer's check includes the scalar offset.
    view 12, 0, 3
    vector 0x333380ff, buffer_load_dwordx2 v[0:1], off, s[8:11], 0 offset:8
    holds v1, 0
    vector 0, buffer_load_dword v0, off, s[8:11], 4 offset:8
    vector 0xffffff80, buffer_load_sbyte v0, off, s[8:11], 0 offset:9
    vector 0x22222222, buffer_load_dword v0, off, s[8:11], 0 offset:6
    view 1, 8, 0
    vector 0x44444444, buffer_load_dword v0, v6, s[8:11], 8 idxen offset:4
    vector 0, buffer_load_dword v0, v6, s[8:11], 0 idxen offset:8

    // An atomic returns the old value. The buffer's compare-and-swap has the new value first.
    given 0x1111111100000007
    buffer_atomic_cmpswap v[2:3], off, s[92:95], 0 glc
    holds v2, 0x11111111
    given 7
    buffer_atomic_inc v2, off, s[92:95], 0
    buffer_atomic_dec v2, off, s[92:95], 0 glc
    holds v2, 0
    vector 7, buffer_load_dword v0, off, s[92:95], 0

    // Stores convert and saturate.
    given 0xbf8000003f000000, 0x7fc0000040000000
    tbuffer_store_format_xyzw v[2:5], off, s[92:95], 0 format:[BUF_DATA_FORMAT_8_8_8_8,BUF_NUM_FORMAT_SNORM]
    vector 0x007f8140, buffer_load_dword v0, off, s[92:95], 0
    vector 0xc2fe0000, tbuffer_load_format_x v0, off, s[92:95], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_SSCALED] offset:1
    tbuffer_store_format_xyz v[2:4], off, s[92:95], 0 format:[BUF_DATA_FORMAT_10_11_11,BUF_NUM_FORMAT_FLOAT]
    vector 0x80000380, buffer_load_dword v0, off, s[92:95], 0

    // LDS ends at 512 bytes. Its compare-and-swap has the new value second.
    given 504, 0x0000000200000001, 9
    ds_write_b64 v2, v[4:5]
    vector 2, ds_read2_b32 v[0:1], v2 offset0:1 offset1:2
    holds v1, 0
    vector 1, ds_cmpst_rtn_b32 v0, v2, v4, v6
    vector 9, ds_mskor_rtn_b32 v0, v2, v4, v5
    vector 10, ds_wrxchg2_rtn_b32 v[0:1], v2, v4, v6 offset1:1
    vector 9, ds_read_b32 v0, v2 offset:4
    s_mov_b32 m0, 16
    buffer_load_dword off, s[92:95], 0 offset:4 lds
    s_mov_b32 m0, -1
    given 20
    vector 0x22222222, ds_read_b32 v0, v2

    given 0
    v_mov_b32 v2, s92
    v_mov_b32 v3, s93
    vector 0x80000380, flat_load_dword v0, v[2:3]
.if GFX == 7
    given 504
    ds_add_src2_u32 v2 offset:1
    vector 10, ds_read_b32 v0, v2
    s_mov_b32 m0, 504
    vector 0, ds_read_b32 v0, v2
.else
    given 12
    vector 0x333380ff, global_load_dword v0, v2, s[92:93] offset:-4
    vector 0xff8080ff, global_load_sbyte_d16_hi v0, v2, s[92:93] offset:-3
    vector 0xff803c00, tbuffer_load_format_d16_x v0, off, s[92:95], 0 format:[BUF_FMT_8_UNORM] offset:8
    s_mov_b64 s[8:9], src_shared_base
    v_mov_b32 v2, 20
    v_mov_b32 v3, s9
    vector 0x22222222, flat_load_dword v0, v[2:3]

    // A V#'s scalar offset counts bytes of the whole wave's scratch, and scratch_* those of a lane.
    lanes -1
    s_mov_b32 s8, s96
    s_or_b32 s9, s97, 1 << 31
    s_mov_b32 s10, -1
    s_or_b32 s11, s95, 1 << 23 | (WAVE / 32 + 1) << 21
    s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s96
    s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s97
    s_mov_b32 s12, 4 * WAVE
    buffer_store_dword v100, off, s[8:11], s12 offset:4
    given 8
    scratch_load_dword v0, v2, off
    holds v0, 21, 21
.endif
    finish
