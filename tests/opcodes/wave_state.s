// Pieces for wave_state_test.c, with the registers that tests/memory/pieces.s describes.

// ---- Hints, branches and calls ----

piece hints
    s_nop 1
    s_waitcnt 0
    s_sleep 1
    s_setprio 1
    s_icache_inv
    s_incperflevel 1
    s_decperflevel 1
    s_mov_b32 m0, 0
    s_ttracedata
    s_barrier
.if GFX == 10
    s_version 4
    s_wakeup
    s_inst_prefetch 1
    s_clause 1
    s_wait_idle
    s_waitcnt_depctr 0
    s_ttracedata_imm 1
    .irp counter, vscnt, vmcnt, expcnt, lgkmcnt
        s_waitcnt_\counter null, 0
    .endr
    s_denorm_mode 0
.endif
    put 4
end_shader

// Group 0 has no lane in VCC, and group 1 has one.
piece branches
    v_cmp_gt_u32 vcc, s16, v0
    s_mov_b64 s[24:25], vcc
    .irp condition, scc0, scc1, vccz, vccnz, cdbgsys, cdbguser, cdbgsys_or_user, cdbgsys_and_user
        v_lshlrev_b32 v4, 1, v4
        s_cmp_eq_u32 s16, 0
        s_cbranch_\condition 2f
        v_xor_b32 v4, 1, v4
2:
    .endr
    s_mov_b32 s26, 0
    s_mov_b64 exec, s[24:25]
    s_cbranch_execz 2f
    s_add_u32 s26, s26, 1
2:  s_cbranch_execnz 2f
    s_add_u32 s26, s26, 2
2:  s_mov_b64 exec, -1
    s_getpc_b64 s[28:29]
3:  s_add_u32 s28, s28, 4f - 3b
    s_addc_u32 s29, s29, 0
    s_swappc_b64 s[30:31], s[28:29]
.if GFX == 10
    s_call_b64 s[30:31], 4f
.endif
    s_branch 5f
4:  s_add_u32 s26, s26, 4
    s_setpc_b64 s[30:31]
5:  put 4
    put_scalars 26, 1
end_shader

.if GFX == 10
piece endings
    put 4
    s_cmp_eq_u32 s16, 0
    s_cbranch_scc1 2f
    s_endpgm_saved
    put 5
2:  s_endpgm_ordered_ps_done
    put 5
end_shader

piece wave_number
    .long 0xf4a80000 | 24 << 6, 0       // s_get_waveid_in_workgroup s24, which gfx1030 lacks
    put_scalars 24, 1
end_shader

piece other_clocks
    s_memrealtime s[24:25]
1:  s_memrealtime s[26:27]
    s_sub_u32 s26, s26, s24
    s_cmp_lt_u32 s26, 3000
    s_cbranch_scc1 1b
    s_getreg_b32 s24, hwreg(HW_REG_SHADER_CYCLES)
1:  s_getreg_b32 s26, hwreg(HW_REG_SHADER_CYCLES)
    s_sub_u32 s26, s26, s24
    s_cmp_lt_u32 s26, 3000
    s_cbranch_scc1 1b
    put 4
end_shader
.endif

// ---- Operations on EXEC ----

.macro try_on_exec op, dst, source
    s_mov_b64 s[26:27], s[28:29]
    s_mov_b64 exec, s[30:31]
    \op \dst, \source
    s_mov_b64 s[24:25], exec
    s_cselect_b32 s23, 1, 0
    s_mov_b64 exec, s[34:35]
    .irp word, s23, s24, s25, s26, s27  // hashed, since a packed module's stores are slow to compile
        s_mul_i32 s22, s22, 33
        s_add_u32 s22, s22, \word
    .endr
.endm

piece exec_ops
    s_lshl_b32 s20, s16, 4
    s_buffer_load_dwordx4 s[28:31], s[0:3], s20
    s_mov_b64 s[32:33], s[28:29]
    s_not_b64 s[28:29], s[28:29]
    s_mov_b64 s[34:35], exec
    s_mov_b32 s22, 0
    .irp op, and, or, xor, andn2, orn2, nand, nor, xnor
        try_on_exec s_\op\()_saveexec_b64, s[26:27], s[32:33]
    .endr
.if GFX == 10
    .irp op, andn1_save, orn1_save, andn1_wr, andn2_wr
        try_on_exec s_\op\()exec_b64, s[26:27], s[32:33]
    .endr
    .irp op, and, or, xor, andn2, orn2, nand, nor, xnor, andn1, orn1
        try_on_exec s_\op\()_saveexec_b32, s26, s32
    .endr
    .irp op, andn1, andn2
        try_on_exec s_\op\()_wrexec_b32, s26, s32
    .endr
.endif
    put_scalars 22, 1
end_shader

// ---- Registers that M0 chooses ----

piece relative_moves
    s_buffer_load_dwordx8 s[32:39], s[0:3], 0
    s_lshl_b32 m0, s16, 1
    s_movrels_b32 s24, s33
    s_movrels_b64 s[26:27], s[34:35]
    s_movreld_b32 s32, s16
    s_movreld_b64 s[36:37], s[26:27]
    s_mov_b32 s25, 0
    buffer_load_dwordx4 v[20:23], v6, s[0:3], 0 offen
    buffer_load_dwordx4 v[24:27], v6, s[0:3], 0 offen offset:64
    v_movrels_b32 v10, v21
    v_movreld_b32 v20, v4
    v_movrelsd_b32 v25, v21
    v_movreld_b32_e64 v24, v5
.if GFX == 10
    v_movrels_b32_sdwa v10, v20 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3
    v_movrelsd_b32_sdwa v21, v24 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1
    v_movreld_b32_dpp v20, v5 row_shr:3 row_mask:0xd bank_mask:0xf
    v_movrelsd_b32_dpp v24, v20 row_mirror row_mask:0xf bank_mask:0x7
    s_lshl_b32 s20, s16, 16
    s_or_b32 m0, s20, 2
    s_movrelsd_2_b32 s38, s33
    v_movrelsd_2_b32 v26, v21
    v_swaprel_b32 v20, v24
.endif
    put 10
    put 20, 8
    put_scalars 24, 4
    put_scalars 32, 8
end_shader

// ---- MODE ----

.macro put_rounded
    v_add_f32 v10, v20, v21
    v_mul_f32 v11, v20, v20
    v_cvt_f32_i32 v12, v4
    v_mov_b32 v13, 0
    v_cvt_f16_f32 v13, v20
    put 10, 4
.endm

// The group's number gives the direction, and then the mode is put back.
piece changing_modes
    v_and_b32 v20, 0x807fffff, v4
    v_or_b32 v20, 2.0, v20
    v_and_b32 v21, 0x807fffff, v5
    v_or_b32 v21, 0x3c000000, v21
    put_rounded
    s_getreg_b32 s24, hwreg(HW_REG_MODE, 0, 10)
    s_mul_i32 s25, s16, 5
    s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s25
    put_rounded
    s_getreg_b32 s25, hwreg(HW_REG_MODE, 0, 8)
.if GFX == 10
    s_round_mode 0x6
    put_rounded
.endif
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 0xd
    put_rounded
    s_setreg_b32 hwreg(HW_REG_MODE, 0, 10), s24
    put_rounded
    put_scalars 24, 2

    // DX10_CLAMP decides what a clamp makes of a NaN, and IEEE switches omod off.
    s_setreg_b32 hwreg(HW_REG_MODE, 8, 2), s16
    v_or_b32 v21, 0x7fc00000, v4
    v_add_f32_e64 v10, v21, v20 clamp
    v_cmp_u_f32 vcc, v10, v10
    v_cndmask_b32_e64 v10, 0, 1, vcc
    v_add_f32_e64 v11, v20, v20 mul:4
    put 10, 2
end_shader

.if GFX == 7
// Group 1 skips.
piece skipped_vectors
    s_mov_b32 s24, 7
    s_mov_b64 vcc, 5
    s_setvskip s16, 0
    v_xor_b32 v4, v5, v4
    v_cmpx_lt_u32 vcc, v4, v5
    v_readfirstlane_b32 s24, v4
    buffer_store_dword v5, v1, s[4:7], 0 offen offset:64
    s_add_u32 s25, s24, vcc_lo
    s_setvskip 0, 0
    put 4
    put_scalars 24, 2
end_shader

// The branch stack needs the first SGPRs, so the results' V# moves. s44 records the order.
.macro turn number
    s_lshl_b32 s44, s44, 4
    s_or_b32 s44, s44, \number
    v_mad_u32_u24 v10, v10, 8, \number
.endm

piece forks
    s_mov_b64 s[40:41], s[4:5]
    s_mov_b64 s[42:43], s[6:7]
    s_mov_b32 s44, 0
    v_mov_b32 v10, 0
    s_mul_i32 s20, s16, 22
    v_cmp_gt_u32 s[46:47], s20, v0
    v_cmp_gt_u32 s[48:49], v4, v5
    s_getpc_b64 s[52:53]
1:  s_add_u32 s52, s52, 3f - 1b
    s_addc_u32 s53, s53, 0
    s_getreg_b32 s50, hwreg(HW_REG_MODE, 29, 3)
    s_cbranch_i_fork s[46:47], 2f
    turn 1
    s_getreg_b32 s51, hwreg(HW_REG_MODE, 29, 3)
    s_cbranch_g_fork s[48:49], s[52:53]
    turn 2
    s_branch 4f
3:  turn 3
4:  s_cbranch_join s51
    turn 4
    s_branch 5f
2:  turn 5
5:  s_cbranch_join s50
    turn 6
    s_mov_b64 s[4:5], s[40:41]
    s_mov_b64 s[6:7], s[42:43]
    s_mov_b64 exec, -1
    put 10
    put_scalars 44, 1
end_shader
.else
// The groups have no lanes on, some of either half, and some of both.
piece subvector_loops
    v_cmp_gt_u32 vcc, v4, v5
    s_bitcmp1_b32 s16, 0
    s_cselect_b32 exec_lo, vcc_lo, 0
    s_bitcmp1_b32 s16, 1
    s_cselect_b32 exec_hi, vcc_hi, 0
    s_mov_b32 s24, 0
    s_mov_b32 s25, 9
    s_subvector_loop_begin s25, 2f
1:  s_add_u32 s24, s24, 1
    v_add v4, s24, v4
    s_subvector_loop_end s25, 1b
2:  s_mov_b64 s[26:27], exec
    s_mov_b64 exec, -1
    put 4
    put_scalars 24, 4
end_shader

// A lane's address leads to LDS, to scratch or to the subject.
piece apertures
    s_mov_b64 s[24:25], src_shared_base
    s_getreg_b32 s26, hwreg(15, 0, 16)
    s_lshl_b32 s26, s26, 16
    s_and_b32 s27, s1, 0xffff
    v_lshlrev_b32 v20, 3, v0
    v_add v22, s0, v20
    v_mov_b32 v21, s25
    v_mov_b32 v23, s26
    v_cmp_gt_i32 vcc, 0, v4
    v_cndmask_b32 v21, v21, v23, vcc
    v_mov_b32 v23, s27
    v_cmp_gt_i32 vcc, 0, v5
    v_cndmask_b32 v20, v20, v22, vcc
    v_cndmask_b32 v21, v21, v23, vcc
    flat_store_dword v[20:21], v4 offset:4
    flat_atomic_add v10, v[20:21], v5 offset:4 glc
    flat_load_dword v20, v[20:21] offset:4
    put 10
    put 20
end_shader
.endif

// ---- 64 bits ----

// Lanes leave the loop at different times, so the doubles pass through phis.
piece wide_loop
    v_cvt_f64_i32 v[20:21], v4
    v_cvt_f64_u32 v[22:23], v5
    v_and_b32 v7, 3, v4
1:  v_mul_f64 v[20:21], v[20:21], v[22:23]
    v_add v7, -1, v7
    v_cmp_le_i32 vcc, 0, v7
    s_and_b64 exec, exec, vcc
    s_cbranch_execnz 1b
    s_mov_b64 exec, -1
    v_add_f64 v[10:11], v[20:21], v[22:23]
.if GFX == 7
    v_ashr_i64 v[12:13], v[10:11], v5
.else
    v_ashrrev_i64 v[12:13], v5, v[10:11]
.endif
    put 10, 4
end_shader

// ---- Memory ----

piece lds_direct
    s_mov_b32 m0, -1
    v_lshlrev_b32 v7, 2, v0
    ds_write_b32 v7, v4
    .irp control, 0x00007, 0x10012, 0x20020, 0x40031, 0x50046, 0x20400
        s_mov_b32 m0, \control
        v_xor_b32 v10, src_lds_direct, v5
        put 10
    .endr
    s_mov_b32 m0, 0x20008
    v_readfirstlane_b32 s24, src_lds_direct
    put_scalars 24, 1
end_shader

piece ordered_counts
    s_mov_b32 m0, 0x400040
    v_mov_b32 v7, 0
    ds_write2_b32 v7, v7, v7 offset0:1 offset1:2 gds
    v_cmp_lt_u32 vcc, 5, v0
    s_and_b64 exec, exec, vcc
    s_mov_b32 m0, 0x400000
    ds_ordered_count v10, v4 offset:0x0004 gds
    ds_ordered_count v11, v5 offset:0x0004 gds
    ds_ordered_count v12, v5 offset:0x1004 gds
    ds_ordered_count v13, v4 offset:0x0304 gds
    put 10, 4
end_shader

piece resident_loads
    v_mov_b32 v12, -1
    v_mov_b32 v15, -1
    buffer_load_dwordx2 v[10:12], v3, s[0:3], 0 offen tfe
    buffer_load_format_xy v[13:15], v3, s[0:3], 0 offen tfe
    put 10, 6
end_shader

.macro scratch_atomic op, data
    v_mov_b32 v10, v4
    v_mov_b32 v11, v5
    buffer_store_dword v20, v3, s[24:27], 0 offen
    buffer_atomic_\op \data, v3, s[24:27], 0 offen glc
    buffer_load_dword v11, v3, s[24:27], 0 offen
    put 10, 2
.endm

// Two bits of each word make its sign and its size, so that they are often equal.
piece scratch_atomics
    make_scratch_view
    v_and_b32 v3, 0x1f8, v3
    v_lshlrev_b32 v20, 1, v4
    .irp word, v4, v5, v20
        v_and_b32 \word, 0x81000000, \word
        v_or_b32 \word, 2.0, \word
    .endr
    .irp op, swap, add, sub, smin, umin, smax, umax, and, or, xor, inc, dec, fmin, fmax
        scratch_atomic \op, v10
    .endr
.if GFX == 10
    scratch_atomic csub, v10
.endif
    .irp op, cmpswap, fcmpswap
        scratch_atomic \op, v[10:11]
    .endr
end_shader
