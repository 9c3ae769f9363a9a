// A Julia set. Each lane squares z and adds c until z escapes, and then leaves EXEC.
// User data: c in s0 and s1, and the most rounds in s2.
    s_mov_b32 m0, s3
    s_mov_b64 s[4:5], exec
    v_interp_p1_f32 v2, v0, attr0.x
    v_interp_p2_f32 v2, v1, attr0.x
    v_interp_p1_f32 v3, v0, attr0.y
    v_interp_p2_f32 v3, v1, attr0.y
    v_mov_b32 v4, 0                     // the lane's rounds
round:
    v_mul_f32 v5, v3, v3
    v_add_f32 v6, v2, v2
    v_mad_f32 v2, v2, v2, -v5
    v_add_f32 v2, s0, v2
    v_mad_f32 v3, v6, v3, s1
    v_add_f32 v4, 1.0, v4
    v_mul_f32 v5, v2, v2
    v_mac_f32 v5, v3, v3
    v_cmpx_gt_f32 vcc, 256.0, v5
    s_cbranch_execz shade
    s_sub_u32 s2, s2, 1
    s_cmp_lg_u32 s2, 0
    s_cbranch_scc1 round
shade:
    s_mov_b64 exec, s[4:5]
    // How far z overshot smooths the steps between rounds.
    v_max_f32 v5, 256.0, v5
    v_log_f32 v5, v5
    v_log_f32 v5, v5
    v_sub_f32 v4, v4, v5
    v_add_f32 v4, 4.0, v4
    v_sqrt_f32 v4, v4
    v_mul_f32 v7, 0.13, v4              // brightness
    v_mul_f32_e64 v7, v7, v7 clamp
    v_mul_f32 v4, 0.075, v4             // hue, in turns

.macro channel d, phase
    v_add_f32 \d, \phase, v4
    v_cos_f32 \d, \d
    v_mad_f32 \d, \d, 0.5, 0.5
    v_mul_f32 \d, v7, \d
    v_sqrt_f32 \d, \d
.endm
    channel v8, 0.17
    channel v9, 0.30
    channel v10, 0.50
    v_cvt_pkrtz_f16_f32 v8, v8, v9
    v_cvt_pkrtz_f16_f32_e64 v9, v10, 1.0
    exp mrt0 v8, v8, v9, v9 done compr vm
    s_endpgm
