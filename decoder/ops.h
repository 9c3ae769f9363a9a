/* The opcodes, and what the table in ops/ says of each. */
#ifndef GCNSPV_DECODER_OPS_H
#define GCNSPV_DECODER_OPS_H

#include <gcnspv/gcnspv.h>

#include <stdbool.h>
#include <stdint.h>

/* One value per meaning, under gfx10's mnemonic where gfx10 has the instruction. */
typedef enum gcn_op {
    GCN_OP_INVALID,
#define OP(id, ...) GCN_OP_##id,
#include "decoder/ops/all.def"
#undef OP
    GCN_OP_COUNT
} gcn_op;

typedef enum gcn_encoding {
    GCN_ENC_INVALID,
    GCN_ENC_SOP2,
    GCN_ENC_SOPK,
    GCN_ENC_SOP1,
    GCN_ENC_SOPC,
    GCN_ENC_SOPP,
    GCN_ENC_SMEM, /* and gfx7's SMRD */
    GCN_ENC_VOPC,
    GCN_ENC_VOP2,
    GCN_ENC_VOP1,
    GCN_ENC_VOP3,
    GCN_ENC_VOP3P,
    GCN_ENC_VINTRP,
    GCN_ENC_DS,
    GCN_ENC_MUBUF,
    GCN_ENC_MTBUF,
    GCN_ENC_FLAT,
    GCN_ENC_SCRATCH,
    GCN_ENC_GLOBAL,
    GCN_ENC_MIMG,
    GCN_ENC_EXP,
    GCN_ENC_COUNT
} gcn_encoding;

/* The float types are those that take abs and neg, or clamp and omod, as floats. */
typedef enum gcn_type {
    GCN_TYPE_NONE,
    GCN_TYPE_B16,
    GCN_TYPE_I16,
    GCN_TYPE_U16,
    GCN_TYPE_F16,
    GCN_TYPE_B32,
    GCN_TYPE_I32,
    GCN_TYPE_U32,
    GCN_TYPE_F32,
    GCN_TYPE_PK_I16,
    GCN_TYPE_PK_U16,
    GCN_TYPE_PK_F16,
    GCN_TYPE_B64,
    GCN_TYPE_I64,
    GCN_TYPE_U64,
    GCN_TYPE_F64,
    GCN_TYPE_B128,
    GCN_TYPE_MASK /* a bit per lane */
} gcn_type;

static inline unsigned gcn_type_dwords(gcn_type type, uint32_t wave_size)
{
    if (type < GCN_TYPE_B64)
        return type != GCN_TYPE_NONE;
    if (type == GCN_TYPE_MASK)
        return wave_size / 32;
    return type == GCN_TYPE_B128 ? 4 : 2;
}

static inline bool gcn_type_is_float(gcn_type type)
{
    return type == GCN_TYPE_F16 || type == GCN_TYPE_F32 || type == GCN_TYPE_F64 ||
           type == GCN_TYPE_PK_F16;
}

typedef enum gcn_kind {
    GCN_KIND_OTHER,        /* known by its gcn_op alone */
    GCN_KIND_COMPARE,      /* v_cmp, v_cmpx, s_cmp and s_cmpk, by `condition` and src[0]'s type */
    GCN_KIND_CLASS,        /* v_cmp_class and v_cmpx_class */
    GCN_KIND_LOAD,         /* of `bytes` */
    GCN_KIND_STORE,        /* of `bytes` */
    GCN_KIND_LOAD_FORMAT,  /* of `components` */
    GCN_KIND_STORE_FORMAT, /* of `components` */
    GCN_KIND_ATOMIC,       /* `atomic` on `bytes`; it returns a value if it has a dst */
    GCN_KIND_SAMPLE,
    GCN_KIND_GATHER,
    GCN_KIND_CACHE /* invalidates, writes back or prefetches, and changes no value */
} gcn_kind;

/* The set of outcomes for which a compare is true. Integers never have GCN_COND_UNORDERED, so
 * their "ne" is GCN_COND_LG and their "t" is GCN_COND_O. */
typedef enum gcn_condition {
    GCN_COND_F,
    GCN_COND_LT = 1,
    GCN_COND_EQ = 2,
    GCN_COND_LE,
    GCN_COND_GT = 4,
    GCN_COND_LG,
    GCN_COND_GE,
    GCN_COND_O,
    GCN_COND_UNORDERED = 8,
    GCN_COND_NGE,
    GCN_COND_NLG,
    GCN_COND_NGT,
    GCN_COND_NLE,
    GCN_COND_NEQ,
    GCN_COND_NLT,
    GCN_COND_TRU
} gcn_condition;

typedef enum gcn_atomic {
    GCN_ATOMIC_NONE,
    GCN_ATOMIC_SWAP,
    /* DS compares with data and stores data1. The others store the first half of data, and compare
     * with the second. */
    GCN_ATOMIC_CMPSWAP,
    GCN_ATOMIC_ADD,
    GCN_ATOMIC_SUB,
    GCN_ATOMIC_RSUB,
    GCN_ATOMIC_CSUB,
    GCN_ATOMIC_SMIN,
    GCN_ATOMIC_UMIN,
    GCN_ATOMIC_SMAX,
    GCN_ATOMIC_UMAX,
    GCN_ATOMIC_AND,
    GCN_ATOMIC_OR,
    GCN_ATOMIC_XOR,
    GCN_ATOMIC_MSKOR,
    GCN_ATOMIC_INC,
    GCN_ATOMIC_DEC,
    GCN_ATOMIC_WRAP,
    GCN_ATOMIC_FCMPSWAP,
    GCN_ATOMIC_FMIN,
    GCN_ATOMIC_FMAX,
    GCN_ATOMIC_FADD
} gcn_atomic;

typedef enum gcn_flow {
    GCN_FLOW_NEXT,
    GCN_FLOW_JUMP,          /* to gcn_branch_target */
    GCN_FLOW_BRANCH,        /* to gcn_branch_target, or to the next instruction */
    GCN_FLOW_CALL,          /* s_call_b64: to gcn_branch_target */
    GCN_FLOW_INDIRECT,      /* s_setpc_b64, s_rfe_b64 */
    GCN_FLOW_INDIRECT_CALL, /* s_swappc_b64, and fork and join: may come to the next instruction */
    GCN_FLOW_END
} gcn_flow;

enum {
    GCN_WRITES_EXEC = 1 << 0, /* besides any destination operand */
    GCN_CARRY_OUT = 1 << 1,   /* has both dst and sdst */
    GCN_ACCUMULATES = 1 << 2, /* src[2] is dst */
    GCN_SCALAR_DST = 1 << 3,  /* a VALU op whose dst is a scalar register */
    GCN_K_SRC1 = 1 << 4,      /* v_madmk */
    GCN_K_SRC2 = 1 << 5,      /* v_madak */
    GCN_NO_VOP3 = 1 << 6,     /* a VOP1 or VOP2 op that has no VOP3 form */
    GCN_NO_SDWA = 1 << 7,
    GCN_NO_DPP = 1 << 8,
    GCN_OP_SEL = 1 << 9,       /* takes op_sel in VOP3 */
    GCN_MIX = 1 << 10,         /* v_fma_mix* and v_mad_mix* */
    GCN_VGPR_SRC0 = 1 << 11,   /* src[0] must be a VGPR */
    GCN_LANE_SELECT = 1 << 12, /* the other sources must be scalar */
    GCN_INTERPOLATES = 1 << 13,
    GCN_SIMM16 = 1 << 14, /* a SOPP op that uses its constant */

    GCN_SIGNED = 1 << 15, /* a load that extends the sign */
    GCN_D16 = 1 << 16,    /* data is 16 bits a component; a load keeps the rest of its VGPR */
    GCN_D16_HI = 1 << 17, /* with GCN_D16: in the high half */
    GCN_BUFFER = 1 << 18, /* SMEM through a V# */
    GCN_PAIR = 1 << 19,   /* DS: two accesses of `bytes` each, at offset and offset1 */
    GCN_ST64 = 1 << 20,
    GCN_ADDTID = 1 << 21,     /* the lane's number stands for the address VGPR */
    GCN_NO_ADDRESS = 1 << 22, /* has no address VGPR, or in SMEM no base */
    GCN_GDS_ONLY = 1 << 23,
    GCN_SCRATCH = 1 << 24, /* s_scratch_* */

    GCN_SAMPLER = 1 << 25, /* has an S# */
    GCN_RAY_QUERY = 1 << 26,

    GCN_INDEXED = 1 << 27 /* M0 is added to the number of a register */
};

/* The parts of an image address, in the order in which they come. */
enum {
    GCN_ADDRESS_OFFSET = 1 << 0,
    GCN_ADDRESS_BIAS = 1 << 1,
    GCN_ADDRESS_COMPARE = 1 << 2,
    GCN_ADDRESS_DERIVATIVES = 1 << 3,
    GCN_ADDRESS_G16 = 1 << 4, /* the derivatives are halves */
    GCN_ADDRESS_COORDINATES = 1 << 5,
    GCN_ADDRESS_LOD = 1 << 6, /* or the mip level */
    GCN_ADDRESS_CLAMP = 1 << 7
};

/* An operand's size is 0 if it is absent, 1 for a 32-bit number, 2 for a 64-bit one, or one of
 * these.
 */
enum { GCN_SIZE_MASK = 0x40, GCN_SIZE_OTHER = 0x20 };
#define GCN_SIGNATURE(dst, a, b, c) \
    ((uint32_t)(dst) | (uint32_t)(a) << 8 | (uint32_t)(b) << 16 | (uint32_t)(c) << 24)

static inline uint32_t gcn_size_in(uint32_t signature, unsigned place)
{
    return signature >> 8 * place & 0xff;
}

typedef struct gcn_op_info {
    const char *name;
    const char *gfx7_name; /* where it differs */
    uint32_t flags;
    uint8_t encoding; /* gcn_encoding: the shortest, in the latest generation that has the op */
    uint8_t gfx7_encoding; /* GCN_ENC_INVALID for what the PS4 Pro adds */
    uint8_t kind;          /* gcn_kind */
    uint8_t flow;          /* gcn_flow */
    /* gcn_type, for ALU ops. A compare's or a carry's lane mask is not dst: a v_cmp has NONE. */
    uint8_t dst;
    uint8_t src[3];
    uint32_t signature; /* a GCN_SIGNATURE of those four */
    uint8_t condition;  /* gcn_condition */
    uint8_t atomic;     /* gcn_atomic */
    uint8_t bytes;      /* of memory, per access; 0 for images */
    uint8_t components; /* of a formatted buffer access */
    uint8_t address;    /* GCN_ADDRESS_* */
    /* DS: the dwords of dst and of each data operand, and how many data operands there are. */
    uint8_t ds_dst_dwords;
    uint8_t ds_data_dwords;
    uint8_t ds_data_count;
} gcn_op_info;

extern const gcn_op_info gcn_op_table[GCN_OP_COUNT];

static inline const gcn_op_info *gcn_info(gcn_op op)
{
    return &gcn_op_table[op];
}

static inline bool gcn_is_isa(gcnspv_isa isa)
{
    return isa >= GCNSPV_ISA_GFX7 && isa <= GCNSPV_ISA_GFX7_PRO;
}

/* With or without the PS4 Pro's additions. */
static inline bool gcn_is_gfx7(gcnspv_isa isa)
{
    return isa == GCNSPV_ISA_GFX7 || isa == GCNSPV_ISA_GFX7_PRO;
}

/* Whether some instruction of this generation decodes to the op. It searches the opcode map. */
bool gcn_has_op(gcnspv_isa isa, gcn_op op);

/* The mnemonic that this generation has for the op. */
const char *gcn_op_name(gcnspv_isa isa, gcn_op op);

#endif
