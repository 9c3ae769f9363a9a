// A gfx10.3 shader that has COUNT of one thing, which a symbol names. s[0:3] is a V#, s4 a number,
// and s[6:7] points to more V#s.

.macro step
    v_mad_u32_u24 v1, v1, 3, v0
.endm

.macro repeat body
    .set done, 0
    .rept COUNT
        \body
        .set done, done + 1
    .endr
.endm

.macro plain_if
    s_cmpk_lt_u32 s4, done + 1
    s_cbranch_scc1 1f
    buffer_store_dword v1, v0, s[0:3], 0 offen
1:  step
.endm

.macro nested_if
    s_cmpk_lt_u32 s4, done + 1
    s_cbranch_scc1 6 * (COUNT - done) - 4
    buffer_store_dword v1, v0, s[0:3], 0 offen offset:4
.endm

.macro irreducible_loop
    s_bitcmp1_b32 s4, 0
    s_cbranch_scc1 2f
1:  step
2:  s_lshr_b32 s4, s4, 1
    s_cbranch_scc1 1b
    s_add_u32 s4, s4, s5
.endm

.macro call
    s_call_b64 s[8:9], callee
.endm

// Calls the next level, and returns to the one before.
.macro nested_call
    s_call_b64 s[10 + 2 * done:11 + 2 * done], 1
    .if done
        s_setpc_b64 s[8 + 2 * done:9 + 2 * done]
    .else
        s_branch returned
    .endif
.endm

.macro jump
    s_getpc_b64 s[8:9]
    s_add_u32 s8, s8, 12
    s_addc_u32 s9, s9, 0
    s_setpc_b64 s[8:9]
.endm

.macro descriptor
    s_load_dwordx4 s[8:11], s[6:7], 16 * done
    buffer_store_dword v1, v0, s[8:11], 0 offen
.endm

// In these, each value needs the one before it: a pass that recursed would run out of stack.
.macro descriptor_link
    s_mul_i32 s2, s2, s4
    s_xor_b32 s2, s2, s5
.endm

.macro pointer_link
    s_load_dwordx2 s[6:7], s[6:7], 0
.endm

.macro mask_link
    v_cmp_lt_u32 s[8:9], s4, v1
    s_xor_b64 vcc, vcc, s[8:9]
    step
.endm

.macro lane_link
    v_readfirstlane_b32 s8, v1
    v_mad_u32_u24 v1, v1, s8, v0
.endm

.macro address_link
    v_xor_b32 v0, s4, v0
    v_add_nc_u32 v0, s5, v0
.endm

    v_mul_lo_u32 v1, v0, s4
.ifdef ifs
    repeat plain_if
.endif
.ifdef nested_ifs
    repeat nested_if
    .rept COUNT
        step
    .endr
.endif
.ifdef irreducible_loops
    repeat irreducible_loop
.endif
.ifdef calls
    repeat call
.endif
.ifdef nested_calls
    repeat nested_call
    s_setpc_b64 s[8 + 2 * COUNT:9 + 2 * COUNT]
returned:
.endif
.ifdef jumps
    repeat jump
.endif
.ifdef descriptors
    repeat descriptor
.endif
.ifdef descriptor_chain
    repeat descriptor_link
.endif
.ifdef pointer_chain
    repeat pointer_link
    s_load_dwordx4 s[0:3], s[6:7], 0
.endif
.ifdef mask_chain
    v_cmp_lt_u32 vcc, s5, v1
    repeat mask_link
    v_cndmask_b32 v1, 0, v1, vcc
.endif
.ifdef lane_chain
    repeat lane_link
.endif
.ifdef address_chain
    repeat address_link
    ds_write_b32 v0, v1
    ds_read_b32 v1, v0 offset:4
.endif

    buffer_store_dword v1, v0, s[0:3], 0 offen
    s_endpgm

callee:
    step
    s_setpc_b64 s[8:9]
