// Whole shaders for the tests of the API. These don't begin with "start".

// Copies between the table's first two V#s, and adds s12, s13 and a constant from the table.
piece copy
    s_load_dwordx8 s[0:7], s[14:15], 0
    s_load_dword s20, s[14:15], 16*DWORD
    v_lshlrev_b32 v1, 2, v0
    buffer_load_dword v2, v1, s[0:3], 0 offen
    v_add v2, s12, v2
    v_add v2, s13, v2
    v_add v2, s20, v2
    buffer_store_dword v2, v1, s[4:7], 0 offen
end_shader

// Looks at a flag, then stores some data, and then a flag of its own.
piece relay
    s_load_dwordx8 s[0:7], s[14:15], 0
    buffer_load_dword v2, off, s[0:3], 0 glc
    s_waitcnt 0
    buffer_store_dword v2, off, s[4:7], 0 offset:4
    s_waitcnt 0
    buffer_store_dword v2, off, s[4:7], 0
end_shader

// Its lanes differ only if the V# adds the lane.
piece one_address
    s_load_dwordx8 s[0:7], s[14:15], 0
    buffer_load_dword v2, off, s[0:3], 0
    v_lshlrev_b32 v1, 2, v0
    buffer_store_dword v2, v1, s[4:7], 0 offen
end_shader

// Loads one V# on two paths and again in a loop, and uses it in three ways.
piece reloads
    s_cmp_eq_u32 s16, 0
    s_cbranch_scc1 1f
    s_load_dwordx4 s[0:3], s[14:15], 0
    buffer_atomic_add v0, v0, s[0:3], 0 idxen
    s_branch 2f
1:  s_load_dwordx8 s[0:7], s[14:15], 0
2:  buffer_load_format_x v2, v0, s[0:3], 0 idxen
    s_load_dwordx4 s[0:3], s[14:15], 0
    buffer_store_dword v2, v0, s[0:3], 0 idxen offset:4
    s_sub_u32 s16, s16, 1
    s_cbranch_scc0 2b
end_shader

// The table's third entry holds a pointer, to a V# at an offset that is next to it.
piece nested
    s_load_dwordx4 s[20:23], s[14:15], 8*DWORD
    s_load_dwordx4 s[0:3], s[20:21], s22
    v_lshlrev_b32 v1, 2, v0
    buffer_store_dword v0, v1, s[0:3], 0 offen
end_shader

// Its table has a V# 16 bytes into each 48.
piece wide_entries
    s_mul_i32 s20, s16, 48
    s_add_u32 s20, s20, 16
    s_load_dwordx4 s[0:3], s[14:15], s20
    buffer_store_dword v0, v0, s[0:3], 0 idxen
end_shader

piece refused
    s_nop 0
    ds_gws_sema_v gds
end_shader

piece test_number
    s_cmp_eq_u32 s13, 0
end

piece test_group
    s_cmp_eq_u32 s16, 0
end

piece test_memory
    s_load_dword s20, s[14:15], 16*DWORD
    s_cmp_eq_u32 s20, 0
end

// In these two, the table's third entry holds two pointers to a V#, and SCC chooses the first.
piece selected_pointer
    s_load_dwordx4 s[20:23], s[14:15], 8*DWORD
    s_load_dwordx4 s[0:3], s[20:21], 0
    s_load_dwordx4 s[4:7], s[22:23], 0
    s_cselect_b64 s[0:1], s[0:1], s[4:5]
    s_cselect_b64 s[2:3], s[2:3], s[6:7]
    buffer_store_dword v0, v0, s[0:3], 0 idxen
end_shader

piece either_pointer
    s_cbranch_scc0 1f
    s_load_dwordx2 s[20:21], s[14:15], 8*DWORD
    s_load_dwordx4 s[0:3], s[20:21], 0
    s_branch 2f
1:  s_load_dwordx2 s[20:21], s[14:15], 10*DWORD
    s_load_dwordx4 s[0:3], s[20:21], 0
2:  buffer_store_dword v0, v0, s[0:3], 0 idxen
end_shader

piece unless_null
    s_load_dwordx2 s[20:21], s[14:15], 8*DWORD
    s_or_b32 s22, s20, s21
    s_cbranch_scc0 1f
    s_load_dwordx4 s[0:3], s[20:21], 0
    buffer_store_dword v0, v0, s[0:3], 0 idxen
1:
end_shader

// The last of four waves sets a flag. Every thread waits for it, and then counts itself.
piece wait_for_last_wave
    v_mov_b32 v1, 1
    v_readfirstlane_b32 s20, v0
    s_cmp_eq_u32 s20, 192
    s_cbranch_scc0 1f
    buffer_store_dword v1, off, s[0:3], 0 glc
1:  buffer_load_dword v2, off, s[0:3], 0 glc
    s_waitcnt 0
    v_cmp_eq_u32 vcc, 0, v2
    s_cbranch_vccnz 1b
    buffer_atomic_add v2, off, s[0:3], 0 offset:4
end_shader
