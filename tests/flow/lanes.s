// Masks, and instructions that look as if they crossed lanes.

piece spilled_scalar
    v_writelane_b32 v20, s16, 3
    v_writelane_b32 v20, s13, 40
1:  v_readlane_b32 s20, v20, 3
    step s20
    s_mul_i32 s20, s20, 3
    v_writelane_b32 v20, s20, 3
    v_readlane_b32 s20, v20, 40
    s_sub_u32 s20, s20, 1
    v_writelane_b32 v20, s20, 40
    s_cbranch_scc0 1b
    finish
end

.macro spill_mask low, high, lane
    v_writelane_b32 v20, \low, \lane
    v_writelane_b32 v20, \high, \lane + 1
.endm

.macro reload_mask lane
    v_readlane_b32 s22, v20, \lane
    v_readlane_b32 s23, v20, \lane + 1
.endm

piece spilled_mask
    test_bits 1
    spill_mask vcc_lo, vcc_hi, 0
1:  reload_mask 0
    v_cndmask_b32 v7, 1, 2, s[22:23]
    step v7
    test_bits s13
    s_xor_b64 vcc, vcc, s[22:23]
    spill_mask vcc_lo, vcc_hi, 0
    s_sub_u32 s13, s13, 1
    s_cbranch_scc0 1b
    finish
end

// v_writelane writes whatever EXEC is.
piece spilled_exec
    spill_mask exec_lo, exec_hi, 0
    test_bits 16
    s_and_b64 exec, exec, vcc
    spill_mask exec_lo, exec_hi, 2
    s_cbranch_execz 2f
1:  step v4
    v_lshrrev_b32 v4, 2, v4
    test_bits 3
    s_and_b64 exec, exec, vcc
    s_cbranch_execnz 1b
    reload_mask 2
    s_mov_b64 exec, s[22:23]
    step 1
2:  reload_mask 0
    s_mov_b64 exec, s[22:23]
    finish
end

piece first_of_uniform
    v_mul_lo_u32 v8, s16, 7
    v_readfirstlane_b32 s20, v8
    step s20
    if_bits s[22:23], 1, 1f
    v_mov_b32 v8, s13
    v_readfirstlane_b32 s20, v8
    step s20
1:  s_mov_b64 exec, s[22:23]
    finish
end

// With no lane on, the write has no effect, and lane 0 gives what it held.
piece first_after_empty_write
    v_mov_b32 v8, v4
    test_bits 1
    s_mov_b64 s[22:23], exec
    s_and_b64 exec, exec, vcc
    s_andn2_b64 exec, exec, vcc
    v_mov_b32 v8, s13
    v_readfirstlane_b32 s20, v8
    s_mov_b64 exec, s[22:23]
    step s20
    finish
end

piece first_after_rare_write
    v_mov_b32 v8, v4
    s_mov_b64 s[22:23], exec
    v_cmp_eq_u32 vcc, s13, v4
    s_and_b64 exec, exec, vcc
    v_mov_b32 v8, s16
    v_readfirstlane_b32 s20, v8
    s_mov_b64 exec, s[22:23]
    step s20
    finish
end

piece first_of_varying
    if_bits s[22:23], 1, 1f
    v_readfirstlane_b32 s20, v4
    step s20
1:  s_mov_b64 exec, s[22:23]
    finish
end

piece count_of_constant
    v_mbcnt_lo_u32_b32_e64 v7, -1, 0
    v_mbcnt_hi_u32_b32_e64 v7, -1, v7
    step v7
    s_mov_b32 s20, 0x5a5a1234
    v_mbcnt_lo_u32_b32_e64 v7, s20, v4
    v_mbcnt_hi_u32_b32_e64 v7, s13, v7
    step v7
    finish
end

piece waterfall
    s_mov_b64 s[22:23], exec
    v_and_b32 v8, 7, v4
1:  v_readfirstlane_b32 s20, v8
    v_cmp_eq_u32 vcc, s20, v8
    s_and_saveexec_b64 s[24:25], vcc
    s_mul_i32 s20, s20, s13
    step s20
    s_xor_b64 exec, exec, s[24:25]
    s_cbranch_execnz 1b
    s_mov_b64 exec, s[22:23]
    finish
end

// As LLVM compares a descriptor.
piece waterfall_of_pairs
    s_mov_b64 s[22:23], exec
    v_and_b32 v8, 3, v4
    v_bfe_u32 v9, v4, 2, 1
1:  v_readfirstlane_b32 s20, v8
    v_readfirstlane_b32 s21, v9
    v_cmp_eq_u64 vcc, s[20:21], v[8:9]
    s_and_saveexec_b64 s[24:25], vcc
    step s20
    step s21
    s_xor_b64 exec, exec, s[24:25]
    s_cbranch_execnz 1b
    s_mov_b64 exec, s[22:23]
    finish
end

// As LLVM ends a waterfall loop round a load: by a flag in a VGPR, which is `waiting` in the lanes
// that were not served.
.macro flagged_waterfall waiting
    s_mov_b64 s[22:23], 0
    v_and_b32 v8, 7, v4
    v_and_b32 v10, 8, v4
1:  v_readfirstlane_b32 s20, v8
    v_cmp_eq_u32 vcc, s20, v8
    v_mov_b32 v9, \waiting
    s_and_saveexec_b64 s[24:25], vcc
    s_cbranch_execz 2f
    s_mul_i32 s20, s20, s13
    step s20
    v_mov_b32 v9, -1
2:  s_or_b64 exec, exec, s[24:25]
    v_cmp_ne_u32 vcc, 0, v9
    s_or_b64 s[22:23], vcc, s[22:23]
    s_andn2_b64 exec, exec, s[22:23]
    s_cbranch_execnz 1b
    s_or_b64 exec, exec, s[22:23]
    step v9
    finish
.endm

piece waterfall_with_flag
    flagged_waterfall 0
end

// Every lane leaves after one round, so only those that agree with the first are served.
piece flag_that_is_always_set
    flagged_waterfall 1
end

piece flag_set_in_some_lanes
    flagged_waterfall v10
end

// As ACO makes room in VCC. The lanes that are off get their own mask back.
piece masks_swapped_in_a_region
    test_bits 1
    s_mov_b64 s[26:27], vcc
    if_bits s[22:23], 6, 1f
    test_bits 8
    s_xor_b64 vcc, vcc, s[26:27]
    s_xor_b64 s[26:27], vcc, s[26:27]
    s_xor_b64 vcc, vcc, s[26:27]
    v_cndmask_b32 v8, v4, v5, vcc
    v_cndmask_b32_e64 v9, 3, 5, s[26:27]
    step v8
    step v9
    s_mov_b64 s[26:27], vcc
1:  s_mov_b64 exec, s[22:23]
    v_cndmask_b32_e64 v8, 7, 9, s[26:27]
    step v8
    finish
end

// A loop that lanes leave in different rounds computes s20, and a later vote is about it.
.macro vote_after_loop source
    s_mov_b64 s[22:23], exec
1:  s_mul_i32 s20, \source, 3
    v_lshrrev_b32 v4, 2, v4
    test_bits 3
    s_and_b64 exec, exec, vcc
    s_cbranch_execnz 1b
    s_mov_b64 exec, s[22:23]
    v_mov_b32 v8, s20
    v_readfirstlane_b32 s21, v8
    step s21
    finish
.endm

piece invariant_after_loop
    vote_after_loop s16
end

piece product_after_loop
    s_mov_b32 s20, s16
    vote_after_loop s20
end

// Each lane learns how many rounds came before its own.
piece counted_waterfall
    s_mov_b64 s[22:23], exec
    v_and_b32 v8, 7, v4
1:  v_readfirstlane_b32 s20, v8
    v_cmp_eq_u32 vcc, s20, v8
    s_and_saveexec_b64 s[24:25], vcc
    s_add_u32 s13, s13, 1
    step s13
    s_xor_b64 exec, exec, s[24:25]
    s_cbranch_execnz 1b
    s_mov_b64 exec, s[22:23]
    finish
end

piece counted_mask
    test_bits 1
    s_bcnt1_i32_b64 s20, vcc
    v_mov_b32 v7, s20
    v_mbcnt_lo_u32_b32_e64 v7, vcc_lo, v7
    v_mbcnt_hi_u32_b32_e64 v7, vcc_hi, v7
    step v7
    finish
end

piece compared_mask
    v_cmp_gt_u32 vcc, s16, v0
    s_cmp_lt_u32 vcc_lo, 7
    s_cselect_b32 s20, 1, 2
    step s20
    finish
end

piece mask_in_halves
    test_bits 1
    s_mov_b32 s22, vcc_lo
    s_mov_b32 s23, vcc_hi
    test_bits 2
    s_and_b32 exec_lo, s22, vcc_lo
    s_or_b32 exec_hi, s23, vcc_hi
    step 1
    s_mov_b32 exec_hi, -1
    s_mov_b32 exec_lo, -1
    finish
end

piece swapped_halves
    test_bits 1
    s_mov_b32 exec_lo, vcc_hi
    s_mov_b32 exec_hi, vcc_lo
    step 1
    s_mov_b64 exec, -1
    finish
end

.macro keep_if_below limit, value
    .if GFX == 7
        v_cmpx_gt_u32 vcc, \limit, \value
    .else
        v_cmpx_gt_u32 \limit, \value
    .endif
.endm

piece cmpx_only_narrows
    s_mov_b64 s[22:23], exec
    keep_if_below 0x80000000, v4
    keep_if_below 40, v0
    step 1
    s_mov_b64 exec, s[22:23]
    finish
end

piece scalars_without_lanes
    s_mov_b64 s[22:23], exec
    s_mov_b64 exec, 0
    s_add_u32 s20, s16, s13
    step 1
    s_mov_b64 exec, s[22:23]
    step s20
    finish
end

// For wave32. A compare into VCC has the same encoding there.
piece free_vcc_hi
    s_add_u32 vcc_hi, s16, 1
    v_cmp_gt_u32 vcc, 3, v0
    s_mov_b32 s22, exec_lo
    s_and_b32 exec_lo, exec_lo, vcc_lo
    s_cbranch_vccz 1f
    step vcc_hi
1:  s_mov_b32 exec_lo, s22
    step vcc_hi
    finish
end
