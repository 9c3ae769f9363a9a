// Here s[0:1] is a pointer, since the V# under test has no stride.

.macro add_wide low, high
    .if GFX == 7
        v_add_i32 v20, vcc, \low, v3
        v_mov_b32 v21, \high
        v_addc_u32 v21, vcc, 0, v21, vcc
    .else
        v_add_co_u32 v20, vcc, \low, v3
        v_mov_b32 v21, \high
        v_add_co_ci_u32 v21, vcc, 0, v21, vcc
    .endif
.endm

piece flat
    each_input
    add_wide s0, s1
    flat_load_dwordx4 v[10:13], v[20:21]
    flat_atomic_xor v14, v[20:21], v5 glc
    flat_store_dwordx2 v[20:21], v[4:5]
    v_or_b32 v20, 2, v20
    flat_store_byte v[20:21], v2
    flat_load_sshort v15, v[20:21]
    put 10, 6
    next_input
end_shader

// The base lies where nothing is mapped, and the offsets lead back.
piece adrift
    s_sub_u32 s0, s0, 0x100000
    s_subb_u32 s1, s1, 0
    v_add v20, 0x100000, v3
.if GFX == 7
    v_mov_b32 v21, 0
    buffer_load_dwordx2 v[10:11], v[20:21], s[0:3], 0 addr64 offset:4
    buffer_load_format_x v12, v[20:21], s[0:3], 0 addr64
    buffer_atomic_add v5, v[20:21], s[0:3], 0 addr64 offset:12
    s_load_dwordx2 s[24:25], s[0:1], 0x40001
    s_mov_b32 s2, -1
    buffer_load_dword v13, v20, s[0:3], 0 offen offset:8
    v_add_i32 v20, vcc, s0, v20
    v_mov_b32 v21, s1
    v_addc_u32 v21, vcc, 0, v21, vcc
    s_mov_b64 s[0:1], -8
    buffer_load_dword v14, v[20:21], s[0:3], 0 addr64 offset:24
    put 13, 2
.else
    global_load_dwordx2 v[10:11], v20, s[0:1] offset:4
    global_load_ushort v12, v20, s[0:1]
    global_atomic_add v20, v5, s[0:1] offset:12
    s_add_u32 s22, s0, 0x80000
    s_addc_u32 s23, s1, 0
    s_load_dwordx2 s[24:25], s[22:23], 0x80004
.endif
    put 10, 3
    put_scalars 24, 2
end_shader

piece based
    s_load_dwordx2 s[24:25], s[0:1], s12
    s_load_dword s26, s[0:1], 5*DWORD
    s_lshl_b32 s20, s16, 3
    s_load_dword s27, s[0:1], s20
    put_scalars 24, 4
.if GFX == 7
    s_sub_u32 s24, s0, 0x80000010
    s_subb_u32 s25, s1, 2
    s_load_dwordx2 s[24:25], s[24:25], 0xa0000007
    s_sub_u32 s27, s1, 1
    s_mov_b32 s26, s0
    s_load_dwordx2 s[26:27], s[26:27], 0x40000001
    put_scalars 24, 4
    v_mov_b32 v20, v3
    v_mov_b32 v21, 0
    buffer_load_dwordx2 v[10:11], v[20:21], s[0:3], s12 addr64 offset:4
    add_wide s0, s1
    s_mov_b64 s[0:1], 0
    buffer_load_dword v12, v[20:21], s[0:3], 0 addr64 offset:8
.else
    global_load_dwordx2 v[10:11], v3, s[0:1] offset:4
    s_add_u32 s0, s0, 64
    global_load_dword v12, v3, s[0:1] offset:-24
.endif
    put 10, 3
end_shader

// The pointer walks through a table in the code.
piece constants
    s_getpc_b64 s[24:25]
1:  s_add_u32 s24, s24, 3f - 1b
    s_addc_u32 s25, s25, 0
    s_mov_b32 s26, 20
    s_mov_b32 s27, s7
    v_and_b32 v3, 28, v3
    buffer_load_dword v10, v3, s[24:27], 0 offen
    add_wide s24, s25
    flat_load_dword v11, v[20:21]
    put 10, 2
    s_buffer_load_dwordx4 s[28:31], s[24:27], 3*DWORD
    put_scalars 28, 4
    s_mov_b32 s21, 4
2:  s_load_dword s28, s[24:25], 0
    put_scalars 28, 1
    s_add_u32 s24, s24, 8
    s_addc_u32 s25, s25, 0
    s_sub_u32 s21, s21, 1
    s_cmp_lg_u32 s21, 0
    s_cbranch_scc1 2b
    s_endpgm
3:  .long 2, 3, 5, 7, 11, 13, 17, 19
end
