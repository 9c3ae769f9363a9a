// Each uses the eight V#s that the table has for its workgroup, in one of two ways.

.macro next_view
    s_load_dwordx4 s[0:3], s[14:15], s22
    s_add_u32 s22, s22, 16
.endm

piece known_views
    s_mov_b32 s22, 0
end

piece format_loads
    .rept 8
        next_view
        buffer_load_format_xyzw v[10:13], v0, s[0:3], 0 idxen
        put 10, 4
    .endr
end_shader

piece format_stores
    .irp components, xyzw, xy, xyzw, xyzw, xyz, xyzw, xyzw, xyzw
        next_view
        .ifc \components, xy
            buffer_store_format_xy v[2:3], v0, s[0:3], 0 idxen
        .endif
        .ifc \components, xyz
            buffer_store_format_xyz v[2:4], v0, s[0:3], 0 idxen
        .endif
        .ifc \components, xyzw
            buffer_store_format_xyzw v[2:5], v0, s[0:3], 0 idxen
        .endif
    .endr
end_shader

// These two use only s[0:3].
piece format_load
    buffer_load_format_xyzw v[10:13], v0, s[0:3], 0 idxen
    put 10, 4
.if GFX == 10
    buffer_load_format_d16_xyz v[10:11], v0, s[0:3], 0 idxen
    put 10, 2
.endif
end_shader

piece format_store
    buffer_store_format_xyzw v[2:5], v0, s[0:3], 0 idxen
end_shader

.if GFX == 7
piece typed
    tbuffer_load_format_xyzw v[10:13], v0, s[0:3], 0 format:[BUF_DATA_FORMAT_16_16, BUF_NUM_FORMAT_SNORM] idxen
    put 10, 4
    tbuffer_store_format_xyzw v[2:5], v1, s[4:7], 0 format:[BUF_DATA_FORMAT_2_10_10_10, BUF_NUM_FORMAT_UNORM] offen
end_shader
.else
piece typed
    tbuffer_load_format_xyzw v[10:13], v0, s[0:3], 0 format:[BUF_FMT_16_16_SNORM] idxen
    buffer_load_format_d16_hi_x v13, v0, s[0:3], 0 idxen
    put 10, 4
    tbuffer_store_format_xyzw v[2:5], v1, s[4:7], 0 format:[BUF_FMT_2_10_10_10_UNORM] offen
    tbuffer_store_format_d16_xyzw v[4:5], v1, s[4:7], 0 format:[BUF_FMT_8_8_8_8_SINT] offen offset:4
    tbuffer_store_format_d16_xy v4, v1, s[4:7], 0 format:[BUF_FMT_8_8_UNORM] offen offset:10
end_shader
.endif
