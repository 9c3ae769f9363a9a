// Registers on their way through loops and joins.

// No operand names s25 as a destination.
piece indexed_write_in_loop
    s_mov_b32 s20, 0
    s_mov_b32 s24, 3
    s_mov_b32 s25, 7
    s_mov_b32 m0, 1
1:  s_mov_b32 s21, 0
2:  step s25
    s_add_u32 s26, s25, s16
    s_movreld_b32 s24, s26
    s_add_u32 s21, s21, 1
    s_cmp_lt_u32 s21, 2
    s_cbranch_scc1 2b
    s_add_u32 s20, s20, 1
    s_cmp_lt_u32 s20, s13
    s_cbranch_scc1 1b
    finish
end

.if GFX == 10
// Nor v4 here.
piece swap_in_loop
    s_mov_b32 s20, 0
1:  step v4
    v_swap_b32 v5, v4
    s_add_u32 s20, s20, 1
    s_cmp_lt_u32 s20, s13
    s_cbranch_scc1 1b
    finish
end

// The sum goes to the lanes that were on before.
piece carry_to_exec
    s_mov_b64 s[22:23], exec
    v_add_co_u32 v5, exec, v4, v5
    step 1
    s_mov_b64 exec, s[22:23]
    finish
end
.endif

// The lanes that were off have 0 in the mask, whatever their compare would give.
piece choice_by_narrower_compare
    test_bits 1
    s_and_saveexec_b64 s[22:23], vcc
    test_bits 6
    v_cndmask_b32 v7, 1, v4, vcc
    step v7
    s_mov_b64 exec, s[22:23]
    v_cndmask_b32 v7, 2, v4, vcc
    step v7
    finish
end

piece halves_swapped_after_join
    test_bits 1
    s_bitcmp1_b32 s16, 0
    s_cbranch_scc1 1f
    test_bits 2
1:  s_mov_b32 s24, vcc_hi
    s_mov_b32 s25, vcc_lo
    v_cndmask_b32_e64 v7, 1, v4, s[24:25]
    step v7
    v_cndmask_b32 v7, 2, v4, vcc
    step v7
    finish
end

// By itself, a lane that is off would find that none is on.
piece vote_chooses_a_value
    test_bits 7
    s_mov_b64 s[22:23], exec
    s_and_b64 s[24:25], vcc, exec
    s_cselect_b32 s20, 3, 9
    s_andn2_b64 exec, exec, vcc
    s_cbranch_execz 1f
    step s20
1:  s_mov_b64 exec, s[22:23]
    finish
end

// Each read sees every write before it, and needs none from before the outer mask.
piece many_masked_writes
    test_bits 0x7000
    s_and_saveexec_b64 s[22:23], vcc
    v_not_b32 v5, v4
    s_mov_b64 s[24:25], exec
    .irp bits, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20
        test_bits \bits
        s_and_b64 exec, exec, vcc
        step \bits
        s_mov_b64 exec, s[24:25]
    .endr
    finish
end
