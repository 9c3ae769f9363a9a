.include "checks.inc"
    begin
    given 0x80000000, 1
    scalar 0x7fffffff, 1, s_absdiff_i32 s0, s2, s4
    scalar 0x80000000, 1, s_abs_i32 s0, s2
    scalar 0x7fffffff, 1, s_sub_i32 s0, s2, s4
    scalar 0x7fffffff, 0, s_sub_u32 s0, s2, s4
    scalar 0x80000000, 1, s_min_i32 s0, s2, s4
    scalar 1, 0, s_min_u32 s0, s2, s4
    scalar 0, 1, s_add_u32 s0, s2, s2
    scalar 0xffffffff, 1, s_subb_u32 s0, s4, s4
    given 0xffff3333, 33
    scalar 0xfffe6666, 1, s_lshl_b32 s0, s2, s4
    scalar 16, 1, s_flbit_i32 s0, s2
    scalar 32, 1, s_flbit_i32_b64 s0, s[2:3]
    scalar 8, 1, s_bcnt0_i32_b32 s0, s2
    scalar 0xffffffff, 1, s_bfe_i32 s0, s2, 0x280010
    scalar 0, 0, s_bfe_i32 s0, s2, 4
    given 0x00200401, 0xffff
    scalar 0x00f00f0f, 1, s_wqm_b32 s0, s2
    scalar 0x25, 1, s_quadmask_b32 s0, s2
    scalar 0x25, 1, s_cmpk_eq_u32 s4, 0xffff
    scalar 0x25, 0, s_cmpk_eq_i32 s4, 0xffff
    scalar 0, 0, s_mov_b64 s[0:1], 1.0
    holds s1, 0x3ff00000

    given 0xf0
    lanes 0x3c
    scalar 0x3c, 1, s_andn2_saveexec_b64 s[0:1], s[2:3]
    s_mov_b32 s8, exec_lo
    holds s8, 0xc0
    lanes -1

    given 7, 8, 9
    s_mov_b32 m0, 2
    scalar 8, 1, s_movrels_b32 s0, s2
    vector 8, v_movrels_b32 v0, v2
    s_mov_b32 m0, 1000
    vector 8, v_movreld_b32 v0, v6

    s_memtime s[8:9]
    s_memtime s[10:11]
    s_cmp_gt_u32 s10, s8
    holds src_scc, 1

.if GFX == 7
    // The smaller side of a fork runs first, and the join gives both their turn.
    given 0
    s_mov_b64 s[8:9], 3
    s_mov_b32 s10, 0
    s_mov_b32 s11, 0
    s_cbranch_i_fork s[8:9], taken
    s_add_u32 s11, s11, 1
    v_mov_b32 v0, s11
    s_branch joined
taken:
    s_add_u32 s11, s11, 1
    v_mov_b32 v0, s11
joined:
    s_cbranch_join s10
    holds v0, 1, 1
    holds v0, 2, 2
.else
    given 0x80000001, 5
    scalar 7, 1, s_lshl1_add_u32 s0, s2, s4
    scalar 0xfffffffd, 1, s_mul_hi_i32 s0, s2, s4
    scalar 0x33, 1, s_bitreplicate_b64_b32 s[0:1], s4
    scalar 0x00000001, 1, s_pack_lh_b32_b16 s0, s2, s4
    lanes 0xf
    scalar 0xa, 1, s_andn1_wrexec_b32 s0, s4
    lanes -1
.endif
.if GFX == 10 && WAVE == 64
    s_mov_b32 s9, 0
    s_subvector_loop_begin s8, skipped
half:
    s_add_u32 s9, s9, 1
    v_mov_b32 v0, s9
    s_subvector_loop_end s8, half
skipped:
    s_and_b32 s8, exec_lo, exec_hi
    holds s8, -1
    holds v0, 1, 31
    holds v0, 2, 32
.endif
    finish
