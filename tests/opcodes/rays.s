// The piece for rays_test.c.

.if GFX == 10
// A thread's ray is in the subject: a wide pointer, and ten floats. The T# is the table's second.
.macro put_intersection
    .irp word, v10, v11, v12, v13
        v_cmp_ne_u32 vcc, 0x80000000, \word     // the engines may give a zero either sign
        v_cndmask_b32 \word, 0, \word, vcc
    .endr
    put 10, 4
.endm

piece rays
    s_load_dwordx4 s[24:27], s[14:15], 16
    v_mul_u32_u24 v7, 3, v6
    buffer_load_dwordx4 v[20:23], v7, s[0:3], 0 offen
    buffer_load_dwordx4 v[24:27], v7, s[0:3], 0 offen offset:16
    buffer_load_dwordx4 v[28:31], v7, s[0:3], 0 offen offset:32
    image_bvh64_intersect_ray v[10:13], v[20:31], s[24:27]
    put_intersection
    v_cvt_pkrtz_f16_f32 v26, v26, v27
    v_cvt_pkrtz_f16_f32 v28, v28, v29
    v_cvt_pkrtz_f16_f32 v30, v30, v31
    image_bvh_intersect_ray v[10:13], [v20, v22, v23, v24, v25, v26, v28, v30], s[24:27] a16
    put_intersection
end_shader
.endif
