// Named pieces of code, which the tests join into shaders. Every shader starts with "start".
//
//   s[0:3]    the V# under test             s12       a scalar offset
//   s[4:7]    the results, 1 KiB a thread   s13       a number that the test chooses
//   s[8:11]   the inputs, 16 bytes each     s[14:15]  a table of V#s
//   s16       the workgroup's id
//
//   v1  where the next result goes          v2, v3    an index and an offset
//   v6  where the next input is             v4, v5    data

.if GFX == 7
    DWORD = 1                           // the unit of a scalar load's immediate offset
.else
    DWORD = 4
.endif

// A name in 28 bytes, the size, and the code.
.macro piece name
    .p2align 5
0:  .asciz "\name"
    .if . - 0b > 28                     // or llvm-mc would never end
        .error "the name is too long"
    .endif
    .org 0b + 28
    .long 9f - 8f
8:
.endm

.macro end
9:
.endm

.macro end_shader
    s_endpgm
    end
.endm

.macro v_add d, a, b
    .if GFX == 7
        v_add_i32 \d, vcc, \a, \b
    .else
        v_add_nc_u32 \d, \a, \b
    .endif
.endm

// Takes VGPRs by their numbers.
.macro put first, count=1
    .set at, 0
    .rept \count
        buffer_store_dword v[\first + at], v1, s[4:7], 0 offen offset:4*at
        .set at, at + 1
    .endr
    v_add v1, 4*\count, v1
.endm

.macro put_scalars first, count
    .set word, 0
    .rept \count
        v_mov_b32 v[10 + word], s[\first + word]
        .set word, word + 1
    .endr
    put 10, \count
.endm

// One thread takes 64 inputs in turn, so that accesses may collide and still have one outcome.
.macro each_input
    s_mov_b32 s21, 64
1:  buffer_load_dwordx4 v[2:5], v6, s[8:11], 0 offen
    v_add v6, 16, v6
.endm

.macro next_input
    s_sub_u32 s21, s21, 1
    s_cmp_lg_u32 s21, 0
    s_cbranch_scc1 1b
.endm

piece start
    s_lshl_b32 s20, s16, 6
    v_add v1, s20, v0
    v_lshlrev_b32 v6, 4, v1
    v_lshlrev_b32 v1, 10, v1
    buffer_load_dwordx4 v[2:5], v6, s[8:11], 0 offen
end

.include "routes.s"
.include "buffers.s"
.include "formats.s"
.include "pointers.s"
.include "local.s"
.include "resolve.s"
.include "../opcodes/wave_state.s"
.include "../opcodes/rays.s"
