// Macros for shaders that record what an instruction gave, beside what the manuals say it gives.
// The assembler defines GFX (7 or 10) and WAVE. s[0:3] is a V# of the records, s[4:7] one of 4 KiB
// of data. Each record is the actual value, the expected one and the address of its description.

RECORDS = 0

// The V# of the data moves to s[92:95], and v100 holds the lane's number.
.macro begin
    s_mov_b64 s[96:97], s[0:1]
    s_mov_b64 s[98:99], s[2:3]
    s_mov_b64 s[92:93], s[4:5]
    s_mov_b64 s[94:95], s[6:7]
    s_mov_b32 m0, -1
    v_mov_b32 v100, v0
.endm

.macro lanes mask
    s_mov_b32 exec_lo, (\mask) & 0xffffffff
    .if WAVE == 64
        s_mov_b32 exec_hi, ((\mask) >> 32) & 0xffffffff
    .endif
.endm

// Changes no register below s80 or v100.
.macro record operand, value, lane, text:vararg
    s_getpc_b64 s[82:83]
    s_branch .Lafter\@
.Ltext\@:
    .asciz "\text"
    .fill (.Ltext\@ - .) & 3, 1, 0        // llvm-mc 19 hangs on .p2align here
.Lafter\@:
    s_mov_b32 s80, exec_lo
    s_mov_b32 s81, exec_hi
    lanes 1 << \lane
    v_mov_b32 v101, \operand
    v_mov_b32 v102, \value
    v_mov_b32 v103, s82
    s_mov_b32 s84, 4 + 12 * RECORDS
    buffer_store_dwordx3 v[101:103], off, s[96:99], s84
    s_mov_b32 exec_lo, s80
    s_mov_b32 exec_hi, s81
    RECORDS = RECORDS + 1
.endm

.macro holds operand, value, lane=0
    record \operand, \value, \lane, \operand in lane \lane
.endm

// Sets a pair of SGPRs and the pair of VGPRs with the same numbers.
.macro pair first, value
    s_mov_b32 s[\first], (\value) & 0xffffffff
    s_mov_b32 s[\first+1], ((\value) >> 32) & 0xffffffff
    v_mov_b32 v[\first], s[\first]
    v_mov_b32 v[\first+1], s[\first+1]
.endm

// The sources are in registers 2, 4 and 6, and register 0 starts as 0x55555555.
.macro given a, b=0, c=0
    pair 0, 0x5555555555555555
    pair 2, \a
    pair 4, \b
    pair 6, \c
.endm

.macro vector value, instruction:vararg
    \instruction
    record v0, \value, 0, \instruction
.endm

.macro scalar value, condition, instruction:vararg
    \instruction
    record s0, \value, 0, \instruction
    record src_scc, \condition, 0, SCC of \instruction
.endm

// FP_ROUND, FP_DENORM, DX10_CLAMP and IEEE.
.macro mode value
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), \value
.endm

.macro finish
    lanes 1
    v_mov_b32 v101, RECORDS
    buffer_store_dword v101, off, s[96:99], 0
    s_endpgm
.endm
