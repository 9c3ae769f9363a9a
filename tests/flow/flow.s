// Shaders for flow_test.c, on the registers and macros of tests/memory/pieces.s. v4 and v5 are
// random, s13 is 5, and s16 is the workgroup's id, from 0 to 5.
.include "pieces.s"

// s[d:d+1] = the address of a label, earlier or later.
.macro address_of d, label
    s_getpc_b64 s[\d:\d+1]
.Lpc\@:
    s_add_u32 s[\d], s[\d], \label - .Lpc\@
    s_addc_u32 s[\d+1], s[\d+1], (\label - .Lpc\@) >> 32
.endm

.macro call link, label
    address_of \link, \label
    s_swappc_b64 s[\link:\link+1], s[\link:\link+1]
.endm

// Folds a value into v5, so that the order of the steps shows.
.macro step value
    v_mul_lo_u32 v5, v5, 33
    v_xor_b32 v5, \value, v5
.endm

// vcc = the lanes whose v4 has one of these bits. Uses v7.
.macro test_bits bits
    v_and_b32 v7, \bits, v4
    v_cmp_ne_u32 vcc, 0, v7
.endm

.macro if_bits saved, bits, else
    test_bits \bits
    s_and_saveexec_b64 \saved, vcc
    s_cbranch_execz \else
.endm

// ACO's way out of a loop: the lanes in EXEC leave `staying`, and the wave follows the last.
.macro break_lanes staying, done
    s_andn2_b64 \staying, \staying, exec
    s_cbranch_scc0 \done
    s_mov_b64 exec, \staying
.endm

.macro finish
    put 5
    s_endpgm
.endm

.include "calls.s"
.include "branches.s"
.include "lanes.s"
.include "registers.s"
