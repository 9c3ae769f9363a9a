// Shapes of control flow.

piece dead_code
    s_branch 1f
    .long 0xffffffff, 0xffffffff
1:  s_cmp_eq_u32 s16, 1
    s_cbranch_scc1 2f
2:  s_cbranch_execz 3f
3:  s_branch 4f
4:  step 1
    finish
    .long 0xffffffff
end

piece several_back_edges
    s_mov_b32 s20, 0
1:  s_add_u32 s20, s20, 1
    step s20
    s_cmp_lt_u32 s20, s16
    s_cbranch_scc1 1b
    step 1
    s_bitcmp1_b32 s20, 0
    s_cbranch_scc1 1b
    step 2
    s_cmp_lt_u32 s20, s13
    s_cbranch_scc1 1b
    finish
end

piece latch_before_body
    s_mov_b64 s[22:23], exec
    s_branch 2f
1:  v_lshrrev_b32 v4, 3, v4
    test_bits 3
    s_and_b64 exec, exec, vcc
    s_cbranch_execz 3f
2:  step v4
    s_branch 1b
3:  s_mov_b64 exec, s[22:23]
    finish
end

// A loop, then a loop with two entries, then an if.
.macro two_entries is_irreducible
    s_mov_b32 s20, s16
1:  step s20
    s_sub_u32 s20, s20, 1
    s_cbranch_scc0 1b
    s_mov_b32 s20, s13
    s_bitcmp1_b32 s16, 0
    .if \is_irreducible
        s_cbranch_scc1 3f
    .endif
2:  put 5
3:  step s20
    put 5
    s_sub_u32 s20, s20, 1
    s_cbranch_scc0 2b
    if_bits s[22:23], 1, 4f
    put 4
4:  s_endpgm
.endm

piece irreducible
    two_entries 1
end

piece reducible
    two_entries 0
end

piece break_from_inner_loop
    s_mov_b32 s20, 0
1:  s_mov_b32 s21, 0
2:  step s21
    s_mul_i32 s22, s20, s21
    s_cmp_gt_u32 s22, s16
    s_cbranch_scc1 3f
    s_add_u32 s21, s21, 1
    s_cmp_lt_u32 s21, 3
    s_cbranch_scc1 2b
    s_add_u32 s20, s20, 1
    s_cmp_lt_u32 s20, 3
    s_cbranch_scc1 1b
    put 4
3:  finish
end

piece if_else
    if_bits s[22:23], 1, 1f
    step 1
1:  s_andn2_b64 exec, s[22:23], exec
    s_cbranch_execz 2f
    step 2
2:  s_mov_b64 exec, s[22:23]
    finish
end

// Ends a loop from 1 to 2, and the shader. The lanes in VCC leave, with a copy of the counter s20.
.macro leave_with_counter
    s_and_saveexec_b64 s[24:25], vcc
    v_mov_b32 v5, s20
    break_lanes s[24:25], 2f
    s_add_u32 s20, s20, 1
    s_branch 1b
2:  s_mov_b64 exec, s[22:23]
    finish
.endm

piece break_with_counter
    s_mov_b64 s[22:23], exec
    s_mov_b32 s20, 0
1:  v_lshrrev_b32 v4, 2, v4
    v_and_b32 v7, 3, v4
    v_cmp_eq_u32 vcc, 0, v7
    leave_with_counter
end

// The wave may also leave as one.
piece break_from_counted_loop
    s_mov_b64 s[22:23], exec
    s_mov_b32 s20, 0
1:  s_cmp_lt_u32 s20, s13
    s_cbranch_scc1 3f
    v_mov_b32 v5, s20
    s_branch 2f
3:  v_lshrrev_b32 v4, 2, v4
    test_bits 1
    leave_with_counter
end

piece break_inside_if
    s_mov_b64 s[22:23], exec
    s_mov_b64 s[24:25], exec
1:  v_lshrrev_b32 v4, 2, v4
    v_or_b32 v4, 0x30000000, v4
    if_bits s[26:27], 1, 3f
    test_bits 2
    s_and_saveexec_b64 s[28:29], vcc
    s_andn2_b64 s[28:29], s[28:29], exec
    s_andn2_b64 s[26:27], s[26:27], exec
    s_andn2_b64 s[24:25], s[24:25], exec
    s_cbranch_scc0 2f
    s_mov_b64 exec, s[28:29]
    step 1
3:  s_mov_b64 exec, s[26:27]
    step v4
    s_branch 1b
2:  s_mov_b64 exec, s[22:23]
    finish
end

// LLVM tests a scalar condition through VCC and EXEC.
piece scalar_loop_inside_if
    if_bits s[22:23], 1, 2f
    s_mov_b32 s20, 0
1:  s_mov_b64 s[24:25], -1
    s_cmp_ge_u32 s20, s16
    s_cbranch_scc1 3f
    step s20
    s_add_u32 s20, s20, 1
    s_mov_b64 s[24:25], 0
3:  s_andn2_b64 vcc, exec, s[24:25]
    s_cbranch_vccnz 1b
    step s20
2:  s_mov_b64 exec, s[22:23]
    finish
end

// The value that is used after the loop comes from the middle of the lane's last round.
piece value_from_last_round
    s_mov_b64 s[22:23], exec
1:  v_mul_lo_u32 v5, v4, 33
    v_lshrrev_b32 v4, 2, v4
    test_bits 3
    s_and_b64 exec, exec, vcc
    s_cbranch_execnz 1b
    s_mov_b64 exec, s[22:23]
    finish
end

piece scalar_in_skipped_if
    s_mov_b32 s20, 1
    v_cmp_gt_u32 vcc, s16, v0
    s_and_saveexec_b64 s[22:23], vcc
    s_cbranch_execz 1f
    s_mov_b32 s20, 2
1:  s_mov_b64 exec, s[22:23]
    step s20
    finish
end

piece counter_after_loop
    s_mov_b64 s[22:23], exec
    s_mov_b32 s20, 0
1:  s_add_u32 s20, s20, 1
    v_lshrrev_b32 v4, 1, v4
    test_bits 1
    s_and_b64 exec, exec, vcc
    s_cbranch_execnz 1b
    s_mov_b64 exec, s[22:23]
    step s20
    finish
end
