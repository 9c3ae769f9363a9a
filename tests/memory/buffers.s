// v3 is a multiple of 4. v7 and v8 are offsets of a byte and of a short, and v9 is small and aligned
// to 16, as lowering can see.
.macro derive_offsets
    v_and_b32 v7, 3, v4
    v_or_b32 v7, v7, v3
    v_and_b32 v8, -2, v7
    v_and_b32 v9, 0xf0, v3
.endm

piece loads
    derive_offsets
    buffer_load_sbyte v10, v7, s[0:3], 0 offen
    buffer_load_ushort v11, v8, s[0:3], s12 offen offset:2
    buffer_load_dword v12, v3, s[0:3], 0 offen offset:8
    buffer_load_dword v13, v9, s[0:3], s12 offen offset:4
    put 10, 4
    buffer_load_dwordx3 v[10:12], v3, s[0:3], s12 offen
    put 10, 3
    buffer_load_dwordx4 v[10:13], v9, s[0:3], 0 offen
    buffer_load_dwordx3 v[14:16], v9, s[0:3], 16 offen
    buffer_load_dwordx2 v[17:18], v9, s[0:3], 0 offen offset:8
    put 10, 9
end_shader

piece indexed_loads
    derive_offsets
    buffer_load_dwordx2 v[10:11], v[2:3], s[0:3], 0 idxen offen
    buffer_load_dwordx4 v[12:15], v2, s[0:3], 0 idxen
    buffer_load_ubyte v16, v2, s[0:3], 0 idxen offset:5
    put 10, 7
end_shader

piece mixed_loads
    buffer_load_dword v10, v[2:3], s[0:3], s12 idxen offen offset:4
    buffer_load_dword v11, v3, s[0:3], 0 offen
    put 10, 2
    s_buffer_load_dwordx8 s[24:31], s[0:3], s12
    s_buffer_load_dwordx2 s[32:33], s[0:3], 9*DWORD
    put_scalars 24, 10
end_shader

piece stores
    each_input
    derive_offsets
    buffer_store_dwordx4 v[2:5], v9, s[0:3], 0 offen
    buffer_store_dwordx3 v[3:5], v[2:3], s[0:3], 0 idxen offen
    buffer_store_byte v4, v7, s[0:3], s12 offen
    buffer_store_short v5, v8, s[0:3], 0 offen offset:6
    v_mov_b32 v10, v4
    buffer_atomic_add v10, v2, s[0:3], 0 idxen offset:4 glc
    v_mov_b32 v11, v5
    buffer_atomic_inc v11, v3, s[0:3], s12 offen glc
    put 10, 2
    next_input
end_shader

piece atomics
    each_input
    .irp op, swap, sub, smin, umin, smax, umax, and, or, xor, dec
        v_mov_b32 v10, v4
        buffer_atomic_\op v10, v3, s[0:3], 0 offen glc
        v_mul_lo_u32 v4, v4, v5
        put 10
    .endr
    buffer_load_dword v11, v3, s[0:3], 0 offen glc
    v_mov_b32 v10, v5
    buffer_atomic_cmpswap v[10:11], v3, s[0:3], 0 offen glc
    v_and_b32 v3, -8, v3
    .irp op, add, umax, dec
        v_mov_b32 v11, v4
        v_mov_b32 v12, v5
        buffer_atomic_\op\()_x2 v[11:12], v3, s[0:3], 0 offen glc
        put 10, 3
    .endr
    next_input
end_shader

// Neighbouring lanes share words.
piece byte_stores
    buffer_store_byte v4, v0, s[0:3], 0 offen
    v_lshlrev_b32 v3, 1, v0
    buffer_store_short v5, v3, s[0:3], 0 offen offset:66
end_shader

.if GFX == 10
piece halves
    derive_offsets
    .irp op, ubyte_d16, sbyte_d16_hi, short_d16, short_d16_hi
        v_mov_b32 v10, v5
        buffer_load_\op v10, v8, s[0:3], 0 offen
        put 10
    .endr
    buffer_store_byte_d16_hi v4, v1, s[4:7], 0 offen offset:1
    buffer_store_short_d16_hi v5, v1, s[4:7], 0 offen offset:6
end_shader
.endif
