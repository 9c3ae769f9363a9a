// Calls, jump tables and indexed registers.

piece nested_calls
    call 22, 1f
    step 1
    call 22, 1f
    call 24, 2f
    finish
2:  step v4
    s_setpc_b64 s[24:25]
1:  step 2
    call 24, 2b
    step 3
    s_setpc_b64 s[22:23]
end

.if GFX == 10
piece direct_calls
    s_call_b64 s[22:23], 1f
    step 1
    s_call_b64 s[22:23], 1f
    finish
1:  s_call_b64 s[24:25], 2f
    s_setpc_b64 s[22:23]
2:  step v4
    s_setpc_b64 s[24:25]
end
.endif

piece call_in_if_in_loop
    s_mov_b32 s20, 1
1:  if_bits s[26:27], s20, 2f
    call 22, 3f
2:  s_mov_b64 exec, s[26:27]
    s_add_u32 s20, s20, 1
    s_cmp_lt_u32 s20, s13
    s_cbranch_scc1 1b
    finish
3:  step s20
    s_cmp_eq_u32 s20, s16
    s_cbranch_scc1 4f
    s_setpc_b64 s[22:23]
4:  step 7
    s_setpc_b64 s[22:23]
end

piece chosen_callee
    address_of 22, 1f
    address_of 24, 2f
    s_bitcmp1_b32 s16, 0
    s_cselect_b64 s[22:23], s[22:23], s[24:25]
    s_swappc_b64 s[24:25], s[22:23]
    finish
1:  step 1
2:  step 2
    s_setpc_b64 s[24:25]
end

piece recursion
1:  s_sub_u32 s13, s13, 1
    s_cbranch_scc1 2f
    call 22, 1b
2:  finish
end

// Jumps by s21, which was loaded from the table at label 6.
.macro arms
    s_waitcnt lgkmcnt(0)
    s_getpc_b64 s[22:23]
1:  s_add_u32 s22, s22, s21
    s_addc_u32 s23, s23, 0
    s_setpc_b64 s[22:23]
6:  .long 4f - 1b, 2f - 1b, 3f - 1b, 5f - 1b
2:  step 1
3:  step 2
    s_branch 5f
4:  step 3
5:
.endm

// Goes to arm s20 of four.
.macro switch
    address_of 22, 6f
    s_lshl_b32 s21, s20, 2
    s_load_dword s21, s[22:23], s21
    arms
.endm

piece table_after_min
    s_min_u32 s20, s16, 3
    switch
    finish
end

piece table_after_branch
    s_mov_b32 s20, s16
    s_cmp_gt_u32 s20, 3
    s_cbranch_scc1 5f
    switch
    finish
end

piece table_after_signed_tests
    s_sub_i32 s20, s16, 1
    s_cmp_lt_i32 s20, 0
    s_cbranch_scc1 5f
    s_cmp_gt_i32 s20, 3
    s_cbranch_scc1 5f
    switch
    finish
end

piece table_in_loop
7:  s_add_u32 s20, s16, s13
    s_and_b32 s20, s20, 3
    switch
    s_sub_u32 s13, s13, 1
    s_cbranch_scc0 7b
    finish
end

piece table_at_an_offset
    address_of 22, 6f
    s_min_u32 s20, s16, 2
    s_lshl_b32 s20, s20, 2
    s_add_u32 s22, s22, s20
    s_addc_u32 s23, s23, 0
    s_load_dword s21, s[22:23], 1*DWORD
    arms
    finish
end

// The branch bounds this round's s24, and the index is the last round's.
piece table_by_last_round
    s_mov_b32 s20, 0
7:  s_add_u32 s24, s16, s13
    s_and_b32 s24, s24, 3
    s_cmp_gt_u32 s24, 1
    s_cbranch_scc1 5f
    switch
    s_mov_b32 s20, s24
    s_sub_u32 s13, s13, 1
    s_cbranch_scc0 7b
    finish
end

piece unbounded_table
    s_mov_b32 s20, s13
    switch
    finish
end

// No table: the arms are equally long.
piece computed_jump
    s_and_b32 s20, s16, 3
    s_mul_i32 s20, s20, 12
    address_of 22, 1f
    s_add_u32 s22, s22, s20
    s_addc_u32 s23, s23, 0
    s_setpc_b64 s[22:23]
1:  step 1
    step 2
    step 3
    finish
end

piece indexed_vgprs
    .irp n, 10, 11, 12, 13, 14, 15
        v_xor_b32 v\n, \n, v4
    .endr
    s_mov_b32 m0, s16
    if_bits s[22:23], 1, 1f
    v_movreld_b32 v10, v5
1:  s_mov_b64 exec, s[22:23]
    s_sub_u32 m0, s13, s16
    v_movrels_b32 v16, v10
    put 10, 7
end_shader

piece indexed_sgprs
    .irp n, 20, 21, 22, 23, 24, 25
        s_mov_b32 s\n, \n
    .endr
    s_mov_b32 m0, s16
    s_nop 0
    s_movreld_b32 s20, s13
    s_and_b32 m0, s16, 3
    s_nop 0
    s_movrels_b32 s26, s20
    put_scalars 20, 7
end_shader
