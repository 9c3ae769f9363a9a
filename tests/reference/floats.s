.include "checks.inc"
    begin
    mode 0x1c0                          // singles flush, DX10_CLAMP
    given 0x80000000, 0
    vector 0x80000000, v_min_f32 v0, v4, v2
    vector 0, v_max_f32 v0, v2, v4
    vector 0xff800000, v_rsq_f32 v0, v2
    vector 0x80000000, v_sqrt_f32 v0, v2
    vector 0x80000000, v_sin_f32 v0, v2
    vector 0, v_add_f32 v0, v2, v2 mul:2
    given 0xbf800000, 0x3e800000, 0xff7fffff
    vector 0xffc00000, v_log_f32 v0, v2
    vector 0x3f800000, v_sin_f32 v0, v4
    vector 0, v_cos_f32 v0, v4
    vector 0x3f800000, v_cos_f32 v0, v6
    vector 0x40a00000, v_cubeid_f32 v0, v2, v4, v6
    vector 0x3f800000, v_cubesc_f32 v0, v2, v4, v6
    vector 0xbe800000, v_cubetc_f32 v0, v2, v4, v6
    vector 0xc0000000, v_cubema_f32 v0, v2, v4, v4
    vector 0xfbff3400, v_cvt_pkrtz_f16_f32 v0, v4, v6
    vector 0x20008001, v_cvt_pknorm_i16_f32 v0, v2, v4
    given 0x40200000, 0xc0200000, 0xb0000000
    vector 0x40000000, v_rndne_f32 v0, v2
    vector 0xfffffffe, v_cvt_rpi_i32_f32 v0, v4
    vector 0x3f7fffff, v_fract_f32 v0, v6
    vector 2, v_frexp_exp_i32_f32 v0, v4

    // NaN: the first one is quieted and kept, and only IEEE mode lets it through a minimum.
    given 0x7f800001, 0x3f800000, 0x7f800000
    vector 0x7fc00001, v_add_f32 v0, v4, v2
    vector 0xffc00000, v_sub_f32 v0, v6, v6
    vector 0x3f800000, v_min_f32 v0, v2, v4
    vector 0, v_mul_legacy_f32 v0, 0, v2
    vector 0, v_add_f32 v0, v2, v4 clamp
    mode 0x2c0                          // IEEE
    vector 0x7fc00001, v_add_f32 v0, v2, v4 clamp
    vector 0x7fc00001, v_min_f32 v0, v2, v4
    vector 0x40000000, v_add_f32 v0, v4, v4 mul:2

    given 0x00000003, 0x00800000, 0x3f000000
    mode 0x1c0
    vector 0x00800000, v_add_f32 v0, v2, v4
    vector 0, v_mul_f32 v0, v4, v6
    mode 0x1f0                          // singles keep denormals, which turns omod off
    vector 0x00800003, v_add_f32 v0, v2, v4
    vector 2, v_mul_f32 v0, v2, v6
    vector 0x3f800000, v_add_f32 v0, v6, v6 mul:2
    vector 0x7f800000, v_rcp_f32 v0, v2

    // 1 + 2^-100 in each rounding mode, and the same in doubles.
    given 0x3f800000, 0x0d800000
    mode 0x1c1
    vector 0x3f800001, v_add_f32 v0, v2, v4
    mode 0x1c2
    vector 0x80000000, v_sub_f32 v0, v2, v2
    mode 0x1c3
    vector 0x3f7fffff, v_sub_f32 v0, v2, v4
    given 0x3ff0000000000000, 0x39b0000000000000
    mode 0x1c4
    vector 1, v_add_f64 v[0:1], v[2:3], v[4:5]
    mode 0x1c0
    vector 0, v_add_f64 v[0:1], v[2:3], v[4:5]
    vector 0x6dc9c882, v_trig_preop_f64 v[0:1], v[2:3], 0
    holds v1, 0x3fe45f30

    // (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, which a rounded product loses.
    given 0x3f800800, 0xbf801000
    vector 0x33800000, v_fma_f32 v0, v2, v2, v4
.if GFX == 7
    vector 0, v_mad_f32 v0, v2, v2, v4
    vector 0x3c00, v_cvt_f16_f32 v0, v2
.else
    given 0x3f800800
    vector 0x55553c00, v_cvt_f16_f32 v0, v2
    given 0x40003c00, 0x4400c200, 0x3f800000    // halves (1, 2) and (-3, 4)
    vector 0x4600c000, v_pk_add_f16 v0, v2, v4
    vector 0xc400c600, v_pk_mul_f16 v0, v2, v4 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]
    vector 0x3c000000, v_pk_add_f16 v0, v2, v4 clamp
    vector 0x40003c00, v_pk_mul_f16 v0, v2, 1.0 op_sel_hi:[1,0]
    vector 0x40c00000, v_dot2_f32_f16 v0, v2, v4, v6
    vector 0x40e00000, v_fma_mix_f32 v0, v2, |v4|, v6 op_sel:[1,0,0] op_sel_hi:[1,1,0]
    vector 0xc0000000, v_fma_mixhi_f16 v0, v2, v4, v6 op_sel_hi:[1,1,0]
    vector 0xc0004880, v_fma_f16 v0, v2, v4, 1.0 op_sel:[1,1,0,0]
    given 0x7bff
    vector 0x55557c00, v_add_f16 v0, v2, v2
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1
    vector 0x55557bff, v_add_f16 v0, v2, v2
.endif
    finish
