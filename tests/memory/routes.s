// Ways to come by the V# under test. With s13 = 0, group i gets the table's entry i, or else s[0:3],
// which is entry 0.

piece given
end

piece edited
    s_mul_i32 s20, s16, s13
    s_add_u32 s0, s0, s20
end

piece selected
    s_load_dwordx4 s[24:27], s[14:15], 4*DWORD
    s_cmp_eq_u32 s16, s13
    s_cselect_b64 s[0:1], s[0:1], s[24:25]
    s_cselect_b64 s[2:3], s[2:3], s[26:27]
end

// The two change places on each trip of a loop.
piece swapped
    s_load_dwordx4 s[24:27], s[14:15], 4*DWORD
    s_mov_b32 s20, s16
1:  s_cmp_eq_u32 s20, 0
    s_cbranch_scc1 2f
    .irp i, 0, 1, 2, 3
        s_mov_b32 s21, s[\i]
        s_mov_b32 s[\i], s[24 + \i]
        s_mov_b32 s[24 + \i], s21
    .endr
    s_sub_u32 s20, s20, 1
    s_branch 1b
2:
end

piece indexed
    s_lshl_b32 s20, s16, 4
    s_load_dwordx4 s[0:3], s[14:15], s20
end

// The index comes from a vector load, so nothing shows that a workgroup agrees on it.
piece indexed_by_data
    v_readfirstlane_b32 s20, v5
    s_mul_i32 s20, s20, s13
    s_add_u32 s20, s20, s16
    s_lshl_b32 s20, s20, 4
    s_load_dwordx4 s[0:3], s[14:15], s20
end
