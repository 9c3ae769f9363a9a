// One triangle that covers the target. User data: the plane's half width and half height.
    v_and_b32 v1, 1, v0
    v_lshrrev_b32 v2, 1, v0
    v_cvt_f32_u32 v1, v1
    v_cvt_f32_u32 v2, v2
    v_mad_f32 v1, v1, 4.0, -1.0
    v_mad_f32 v2, v2, 4.0, -1.0
    v_mov_b32 v3, 0
    v_mov_b32 v4, 1.0
    exp pos0 v1, v2, v3, v4 done
    v_mul_f32 v5, s0, v1
    v_mul_f32 v6, s1, v2
    exp param0 v5, v6, v3, v4
    s_endpgm
