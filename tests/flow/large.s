// A very large gfx7 shader. One symbol names its shape, and COUNT is its size. s[0:3] is a V#.

.macro count
    v_mad_u32_u24 v1, v1, 3, v0
.endm

    v_mul_lo_u32 v1, v0, s4             // with no bound that would decide a branch
    s_mov_b64 s[10:11], exec
    .set left, COUNT

.ifdef ifs
    .rept COUNT
        v_cmp_lt_u32 vcc, left, v1
        s_and_saveexec_b64 s[8:9], vcc
        s_cbranch_execz 1f
        count
1:      s_mov_b64 exec, s[8:9]
        .set left, left - 1
    .endr
.endif

// Each level has three words before the next and one after it.
.macro nest test:vararg
    .rept COUNT
        \test
        .set left, left - 1
    .endr
    .rept COUNT
        v_xor_b32 v1, v0, v1
    .endr
.endm

.macro scalar_level
    s_cmpk_lt_u32 s4, left
    s_cbranch_scc1 4 * left - 2
    v_mul_u32_u24 v1, 3, v1
.endm

.macro lane_level
    v_cmpx_lt_u32 vcc, 9, v1
    s_cbranch_execz 4 * left - 2
    v_mul_u32_u24 v1, 3, v1
.endm

.ifdef scalar_nest
    nest scalar_level
.endif

.ifdef lane_nest
    nest lane_level
.endif

.ifdef loops
    .rept COUNT
1:      count
        v_cmpx_lt_u32 vcc, left, v1
        s_cbranch_execnz 1b
        s_mov_b64 exec, s[10:11]
        .set left, left - 1
    .endr
.endif

.ifdef loop_nest
    .rept COUNT
        v_mul_u32_u24 v1, 3, v1
    .endr
    .rept COUNT
        s_sub_u32 s4, s4, 1
        s_cbranch_scc0 -3 * (COUNT - left + 1)
        .set left, left - 1
    .endr
.endif

    s_mov_b64 exec, s[10:11]
    buffer_store_dword v1, v0, s[0:3], 0 offen
    s_endpgm
