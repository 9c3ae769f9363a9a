/* Decodes one GCN or RDNA instruction into a form that is the same for every generation and
 * encoding. Nothing here allocates or keeps state. */
#ifndef GCNSPV_DECODER_DECODER_H
#define GCNSPV_DECODER_DECODER_H

#include "decoder/ops.h"

#include <gcnspv/gcnspv.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Operands use gfx10's numbers. The registers are those below GCN_SCALAR_COUNT and the VGPRs.
 *
 * A decoded operand of several dwords lies wholly in the SGPRs and VCC, the trap temporaries or the
 * VGPRs, or is a named pair. The exception is GCN_NULL, which has any width: never add to it. */
enum {
    GCN_SGPR0 = 0,
    GCN_SGPR_COUNT = 106,
    GCN_FLAT_SCRATCH_LO = 104, /* gfx7 only, which has no s104 and s105 */
    GCN_FLAT_SCRATCH_HI = 105,
    GCN_VCC_LO = 106,
    GCN_VCC_HI = 107,
    GCN_TTMP0 = 108,
    GCN_TTMP_COUNT = 16,
    GCN_TBA_LO = 120, /* gfx7 only, which has TBA and TMA in place of ttmp12 to ttmp15 */
    GCN_TMA_LO = 122,
    GCN_M0 = 124,
    GCN_NULL = 125,
    GCN_EXEC_LO = 126,
    GCN_EXEC_HI = 127,
    GCN_SCALAR_COUNT = 128,

    GCN_INT_0 = 128, /* 0 to 64 */
    GCN_INT_64 = 192,
    GCN_INT_MINUS_1 = 193, /* -1 to -16 */
    GCN_INT_MINUS_16 = 208,
    GCN_SHARED_BASE = 235,
    GCN_SHARED_LIMIT = 236,
    GCN_PRIVATE_BASE = 237,
    GCN_PRIVATE_LIMIT = 238,
    GCN_POPS_EXITING_WAVE_ID = 239,
    GCN_FLOAT_HALF = 240, /* 0.5, -0.5, 1, -1, 2, -2, 4, -4, 1/(2 pi) */
    GCN_FLOAT_INV_2PI = 248,
    GCN_VCCZ = 251,
    GCN_EXECZ = 252,
    GCN_SCC = 253,
    GCN_LDS_DIRECT = 254,
    GCN_LITERAL = 255,

    GCN_VGPR0 = 256,
    GCN_VGPR_COUNT = 256,
    GCN_NONE = 512
};

typedef uint16_t gcn_operand;

static inline bool gcn_is_vgpr(gcn_operand operand)
{
    return operand >= GCN_VGPR0 && operand < GCN_NONE;
}

/* What follows a VOP1, VOP2 or VOPC word. */
typedef enum gcn_extension {
    GCN_EXT_NONE,
    GCN_EXT_SDWA,
    GCN_EXT_DPP16,
    GCN_EXT_DPP8
} gcn_extension;

typedef enum gcn_select {
    GCN_SEL_BYTE_0,
    GCN_SEL_BYTE_1,
    GCN_SEL_BYTE_2,
    GCN_SEL_BYTE_3,
    GCN_SEL_WORD_0,
    GCN_SEL_WORD_1,
    GCN_SEL_DWORD
} gcn_select;

typedef enum gcn_unused { GCN_UNUSED_PAD, GCN_UNUSED_SEXT, GCN_UNUSED_PRESERVE } gcn_unused;

typedef struct gcn_sdwa {
    uint8_t src_sel[2]; /* gcn_select; GCN_SEL_DWORD in every other encoding */
    uint8_t dst_sel;
    uint8_t dst_unused; /* gcn_unused */
    uint8_t sext;       /* a bit per source */
} gcn_sdwa;

/* DPP16 controls. The low four bits of a shift, rotation, share or mask hold its amount. */
enum {
    GCN_DPP_QUAD_PERM_LAST = 0xff,
    GCN_DPP_ROW_SHL = 0x100,
    GCN_DPP_ROW_SHR = 0x110,
    GCN_DPP_ROW_ROR = 0x120,
    GCN_DPP_WAVE_SHL = 0x130, /* the four that move the whole wave by one lane: PS4 Pro only */
    GCN_DPP_WAVE_ROL = 0x134,
    GCN_DPP_WAVE_SHR = 0x138,
    GCN_DPP_WAVE_ROR = 0x13c,
    GCN_DPP_ROW_MIRROR = 0x140,
    GCN_DPP_ROW_HALF_MIRROR = 0x141,
    GCN_DPP_ROW_BCAST15 = 0x142, /* these two as well */
    GCN_DPP_ROW_BCAST31 = 0x143,
    GCN_DPP_ROW_SHARE = 0x150,
    GCN_DPP_ROW_XMASK = 0x160
};

typedef struct gcn_dpp {
    uint32_t control; /* DPP16: GCN_DPP_*. DPP8: eight lane numbers of three bits. */
    uint8_t row_mask; /* both masks are 0xf in DPP8 */
    uint8_t bank_mask;
    bool bound_ctrl; /* a lane without a source reads 0, and is not disabled */
    bool fetch_inactive;
} gcn_dpp;

/* Operands of SMEM, DS, MUBUF, MTBUF, FLAT, GLOBAL, SCRATCH and MIMG. What is loaded or returned
 * goes to gcn_inst.dst. An operand that the instruction doesn't use is GCN_NONE. */
typedef struct gcn_memory {
    /* In bytes. The two offsets of ds_*2* are scaled by their element size, and by 64 for st64.
     * ds_swizzle_b32 has its pattern here. SMRD's literal may reach 16 GiB, so offset1 counts
     * its steps of 2 GiB. */
    int32_t offset;
    int32_t offset1;
    /* A VGPR. A buffer has the index first, then the offset. 64 bits wide with addr64, in FLAT,
     * and in GLOBAL without a base. */
    gcn_operand address;
    gcn_operand data;  /* stored, or an atomic's operand */
    gcn_operand data1; /* DS only */
    /* SGPRs: a pointer (SMEM, GLOBAL), a V#, a T#, or SCRATCH's 32-bit offset. */
    gcn_operand base;
    /* Bytes to add: a scalar register in SMEM, where null decodes as GCN_NONE, and a scalar
     * register or an inline constant in MUBUF and MTBUF. */
    gcn_operand soffset;
    uint8_t address_dwords;
    uint8_t data_dwords; /* of data, and of data1 */
    uint8_t base_dwords;
    /* MTBUF. gfx10: the unified format. gfx7: the data format, plus 16 times the number format. */
    uint8_t format;
    bool glc, slc, dlc, lds, gds, tfe, offen, idxen, addr64;
    bool literal_offset; /* gfx7 SMRD: the offset came from a second word */
} gcn_memory;

#define GCN_MAX_IMAGE_ADDRESSES 13

typedef struct gcn_image {
    gcn_operand sampler;
    uint8_t dmask;
    uint8_t dim; /* gfx10 */
    bool unorm, da, r128, lwe, a16, d16;
    /* The opcode was the op's plus 0x80, which means the same: a PS4 Pro's _g16 form of an op that
     * has no derivatives, or a PS5's form whose S# has more in bits 12 to 29 of its last word. */
    bool is_alias;
    /* Without NSA, the addresses are consecutive VGPRs from memory.address. On gfx7 their number
     * depends on the T#, so memory.address_dwords is only the least that the opcode needs. */
    bool nsa;
    uint8_t nsa_vgprs[GCN_MAX_IMAGE_ADDRESSES]; /* memory.address_dwords of them; v0 is 0 */
} gcn_image;

enum {
    GCN_EXPORT_MRT0 = 0,
    GCN_EXPORT_MRTZ = 8,
    GCN_EXPORT_NULL = 9,
    GCN_EXPORT_POS0 = 12,
    GCN_EXPORT_PRIM = 20,
    GCN_EXPORT_PARAM0 = 32
};

/* The values are in gcn_inst.src, GCN_NONE where disabled. Compressed, src[0] and src[1] hold two
 * halves each. */
typedef struct gcn_export {
    uint8_t target;
    uint8_t enable;
    bool compressed, done, valid_mask;
} gcn_export;

/* src[0] is the barycentric, src[2] the accumulator or the first step's result. */
typedef struct gcn_interp {
    uint8_t attribute;
    uint8_t channel;
    uint8_t parameter; /* v_interp_mov_f32: 0 is P10, 1 is P20, 2 is P0 */
    bool high;
} gcn_interp;

/* An ALU instruction has an operand exactly where its gcn_op_info has a type, implicit ones too:
 *
 *   dst     the result: a VGPR, or a scalar register for SALU, v_readlane and v_readfirstlane
 *   sdst    the lane mask of a compare or a carry; GCN_NONE in gfx10's v_cmpx
 *   src[2]  the lane mask that v_cndmask, v_*_co_ci_u32 read, or dst again for v_mac and v_fmac
 *
 * v_madmk and v_madak read as src[0] * src[1] + src[2]. SOPK keeps its constant in simm16, and has
 * its register in dst if it is written, and in src[0] if it is read (s_cmpk, s_addk, s_setreg).
 * s_setreg_imm32_b32 has a literal as src[0]. SCC, M0, EXEC and v_div_fmas's VCC are no operands.
 */
typedef struct gcn_inst {
    uint32_t offset; /* in bytes */
    uint32_t literal;
    uint16_t op;       /* gcn_op */
    uint8_t size;      /* in bytes */
    uint8_t encoding;  /* gcn_encoding */
    uint8_t extension; /* gcn_extension */
    uint8_t dst_dwords;
    gcn_operand dst;
    gcn_operand sdst;
    gcn_operand src[4];
    uint16_t simm16;
    /* A bit per source. VOP3's op_sel has the destination in bit 3. VOP3P's neg is neg_lo, and
     * v_fma_mix* has its absolute values in abs, not in neg_hi. v_permlane* has FI and
     * BOUND_CTRL in op_sel's bits 0 and 1. */
    uint8_t abs, neg, neg_hi, op_sel, op_sel_hi;
    uint8_t omod; /* 1 doubles, 2 quadruples, 3 halves */
    bool clamp;
    /* Set for most vector instructions that take and give whole words and work within a lane, and
     * never for another. The only lane mask among their operands is a carry to VCC. */
    bool is_wordwise;
    bool is_plain; /* wordwise, with no modifier */
    gcn_sdwa sdwa;
    gcn_interp interp;
    /* A stream leaves these unset in a usual instruction: see usual.h. */
    gcn_dpp dpp;
    gcn_memory memory;
    gcn_image image;
    gcn_export exp;
} gcn_inst;

typedef enum gcn_status {
    GCN_OK,
    GCN_UNKNOWN_OPCODE,
    GCN_TRUNCATED,
    GCN_INVALID_OPERAND
} gcn_status;

/* "unknown opcode" and so on. */
const char *gcn_status_text(gcn_status status);

typedef struct gcn_target {
    gcnspv_isa isa;     /* must be a valid one */
    uint32_t wave_size; /* 32 or 64: the width of lane masks */
} gcn_target;

static inline bool gcn_has_wave_size(gcnspv_isa isa, uint32_t wave_size)
{
    return wave_size == 64 || (wave_size == 32 && !gcn_is_gfx7(isa));
}

/* Decodes the instruction at word `index` of `code`, which may have any alignment. After a failure
 * only the offset, op and size hold. An unknown opcode has GCN_OP_INVALID and the size of its
 * encoding, which may reach past the end. */
gcn_status gcn_decode(gcn_target target, const void *code, size_t word_count, size_t index,
                      gcn_inst *out);

static inline gcn_flow gcn_inst_flow(const gcn_inst *inst)
{
    return (gcn_flow)gcn_op_table[inst->op].flow;
}

/* The whole constant offset of SMRD or SMEM. */
static inline int64_t gcn_scalar_offset(const gcn_memory *memory)
{
    return memory->offset + ((int64_t)memory->offset1 << 31);
}

/* The byte offset that a GCN_FLOW_JUMP, BRANCH or CALL goes to. It may lie outside the code. */
static inline int64_t gcn_branch_target(const gcn_inst *inst)
{
    return (int64_t)inst->offset + 4 + 4 * (int64_t)(int16_t)inst->simm16;
}

#define GCN_FORMAT_SIZE 256 /* holds any instruction's text */

/* Writes LLVM's syntax, cut to fit and terminated. `size` must not be 0. */
void gcn_format(gcn_target target, const gcn_inst *inst, char *out, size_t size);

#endif
