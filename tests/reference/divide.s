// Divides as compilers do. A thread's 32 bytes of data hold two doubles, then two singles, and each
// quotient replaces its numerator.
    v_lshlrev_b32 v30, 5, v0
    s_lshl_b32 s8, s8, 5 + 6
    buffer_load_dwordx4 v[0:3], v30, s[4:7], s8 offen
    v_div_scale_f64 v[4:5], s[10:11], v[2:3], v[2:3], v[0:1]
    v_rcp_f64 v[6:7], v[4:5]
.rept 2
    v_fma_f64 v[8:9], -v[4:5], v[6:7], 1.0
    v_fma_f64 v[6:7], v[6:7], v[8:9], v[6:7]
.endr
    v_div_scale_f64 v[8:9], vcc, v[0:1], v[2:3], v[0:1]
    v_mul_f64 v[10:11], v[8:9], v[6:7]
    v_fma_f64 v[4:5], -v[4:5], v[10:11], v[8:9]
    v_div_fmas_f64 v[4:5], v[4:5], v[6:7], v[10:11]
    v_div_fixup_f64 v[0:1], v[4:5], v[2:3], v[0:1]
    buffer_store_dwordx2 v[0:1], v30, s[4:7], s8 offen

    buffer_load_dwordx2 v[0:1], v30, s[4:7], s8 offen offset:16
    v_div_scale_f32 v2, s[10:11], v1, v1, v0
    v_rcp_f32 v3, v2
    v_fma_f32 v4, -v2, v3, 1.0
    v_fma_f32 v3, v4, v3, v3
    v_div_scale_f32 v4, vcc, v0, v1, v0
    v_mul_f32 v5, v4, v3
    v_fma_f32 v6, -v2, v5, v4
    v_fma_f32 v5, v6, v3, v5
    v_fma_f32 v2, -v2, v5, v4
    v_div_fmas_f32 v2, v2, v3, v5
    v_div_fixup_f32 v0, v2, v1, v0
    buffer_store_dword v0, v30, s[4:7], s8 offen offset:16
    s_endpgm
