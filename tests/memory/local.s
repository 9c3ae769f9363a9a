// s13 is how many bytes the memory has. They start undefined, so each shader fills them first, and
// at the end it puts out their hash.

.macro each_word
    s_mov_b32 s21, 0
3:  v_mov_b32 v7, s21
.endm

.macro next_word
    s_add_u32 s21, s21, 4
    s_cmp_lt_u32 s21, s13
    s_cbranch_scc1 3b
.endm

.macro hash
    v_alignbit_b32 v10, v10, v10, 7
    v_add v10, v10, v11
.endm

.macro share_body gds
    each_word
    v_mul_lo_u32 v8, v7, v5
    ds_write_b32 v7, v8 \gds
    next_word
    each_input
    v_and_b32 v7, 3, v4
    v_or_b32 v7, v7, v3
    v_and_b32 v8, -2, v7
    ds_read_i8 v10, v7 offset:1 \gds
    ds_read_u16 v11, v8 \gds
    ds_read2_b32 v[12:13], v3 offset0:1 offset1:9 \gds
    ds_read_b64 v[14:15], v3 offset:8 \gds
    ds_read_b128 v[16:19], v3 \gds
    put 10, 10
    ds_write_b8 v7, v4 offset:3 \gds
    ds_write_b16 v8, v5 offset:18 \gds
    ds_write2_b32 v3, v4, v5 offset0:2 offset1:2 \gds
    ds_write2st64_b32 v3, v5, v4 offset1:1 \gds
    ds_write_b96 v3, v[3:5] offset:32 \gds
    ds_add_rtn_u32 v10, v3, v4 \gds
    ds_rsub_rtn_u32 v11, v3, v5 offset:4 \gds
    ds_mskor_rtn_b32 v12, v3, v4, v5 \gds
    ds_wrap_rtn_b32 v13, v3, v4, v5 \gds
    ds_read_b32 v14, v3 \gds
    ds_cmpst_rtn_b32 v14, v3, v14, v5 \gds
    ds_wrxchg2_rtn_b32 v[15:16], v3, v4, v5 offset0:3 offset1:5 \gds
    ds_max_i32 v3, v4 offset:12 \gds
    put 10, 7
    next_input
    each_word
    ds_read_b32 v11, v7 \gds
    hash
    next_word
    put 10
.endm

piece lds
    s_mov_b32 m0, -1
    share_body
end_shader

// On gfx7 M0 cuts LDS short.
piece limited_lds
    s_lshr_b32 m0, s13, 1
    share_body
end_shader

piece gds
    s_or_b32 m0, s13, 0x1200000
    share_body gds
end_shader

piece wide_lds_atomics
    s_mov_b32 m0, -1
    each_word
    ds_write_b32 v7, v5
    next_word
    each_input
    v_and_b32 v3, -8, v3
    ds_add_rtn_u64 v[10:11], v3, v[4:5]
    ds_read_b64 v[12:13], v3
    put 10, 4
    next_input
end_shader

// Every lane stores, waits, and reads what another stored.
piece lds_exchange
    s_mov_b32 m0, -1
    v_lshlrev_b32 v7, 10, v0
    ds_write_b32 v7, v4
    s_barrier
    v_xor_b32 v7, 0xfc00, v7
    ds_read_b32 v10, v7
    put 10
end_shader

piece loads_into_lds
    s_mov_b32 m0, 16
    buffer_load_dword v3, s[0:3], 0 offen lds
    s_mov_b32 m0, -1
    v_lshlrev_b32 v7, 2, v0
    ds_read_b32 v10, v7 offset:16
    put 10
end_shader

// In s[24:27].
.macro make_scratch_view
    s_mov_b32 s24, 0
    s_mov_b32 s25, 0x80000000
    s_mov_b32 s26, -1
.if GFX == 7
    s_mov_b32 s27, 0xe8f000
.else
    s_mov_b32 s27, 0x31e16000
.endif
.endm

piece scratch
    make_scratch_view
    each_word
    v_mul_lo_u32 v8, v7, v5
    buffer_store_dword v8, v7, s[24:27], 0 offen
    next_word
    v_and_b32 v3, 0x3fc, v3
    v_and_b32 v7, 3, v4
    v_or_b32 v7, v7, v3
    s_movk_i32 s20, 8*64
    buffer_store_byte v4, v7, s[24:27], 0 offen
    buffer_store_dwordx2 v[4:5], v3, s[24:27], s20 offen
    buffer_load_dwordx4 v[10:13], v3, s[24:27], 0 offen
    buffer_load_sbyte v14, v7, s[24:27], 0 offen offset:9
    put 10, 5
.if GFX == 10
    s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s24
    s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s24
    scratch_store_short v3, v5, off offset:2
    scratch_load_dwordx2 v[10:11], v3, off
    s_mov_b32 s20, 24
    scratch_load_dword v12, off, s20 offset:-4
    put 10, 3
.endif
end_shader

piece permutes
    v_cmp_gt_u32 vcc, 0xc0000000, v5
    s_and_b64 exec, exec, vcc
    .irp pattern, 0x801b, 0x041f, 0x2cb8
        ds_swizzle_b32 v10, v4 offset:\pattern
        put 10
    .endr
.if GFX == 10
    .irp pattern, 0xc060, 0xc421, 0xe000, 0xe010
        ds_swizzle_b32 v10, v4 offset:\pattern
        put 10
    .endr
    ds_bpermute_b32 v10, v5, v4 offset:8
    ds_permute_b32 v11, v5, v4 offset:4
    put 10, 2
.endif
end_shader

piece waits_for_time
    s_memtime s[24:25]
1:  s_memtime s[26:27]
    s_sub_u32 s26, s26, s24
    s_cmp_lt_u32 s26, 5000
    s_cbranch_scc1 1b
    put 4
end_shader

// These take their operand from 4 bytes on, and from 8 bytes back.
.if GFX == 7
piece lds_operands
    s_mov_b32 m0, -1
    each_word
    v_mul_lo_u32 v8, v7, v5
    ds_write_b32 v7, v8
    next_word
    each_input
    ds_add_src2_u32 v3 offset:1
    ds_write_src2_b32 v3 offset:0x7ffe
    ds_read2_b32 v[10:11], v3 offset1:1
    put 10, 2
    next_input
end_shader
.endif
