#include "decoder/ops.h"

#define NO GCN_ENC_INVALID
#define GFX7(encoding, opcode) GCN_ENC_##encoding
#define GFX10(encoding, opcode) GCN_ENC_##encoding
#define RDNA1(encoding, opcode) GCN_ENC_##encoding
#define RDNA2(encoding, opcode) GCN_ENC_##encoding
#define RAYS(encoding, opcode) GCN_ENC_##encoding
#define PRO(encoding, opcode) GCN_ENC_##encoding
#define PRO_ONLY(encoding, opcode) GCN_ENC_##encoding

#define KIND(name) .kind = GCN_KIND_##name
#define FLOW(name) .flow = GCN_FLOW_##name
#define FLAGS(bits) .flags = (bits)

#define TO(type) .dst = GCN_TYPE_##type
#define SIZE(type)                                                      \
    ((type) == GCN_TYPE_NONE                            ? 0             \
     : (type) >= GCN_TYPE_B32 && (type) <= GCN_TYPE_F32 ? 1             \
     : (type) >= GCN_TYPE_B64 && (type) <= GCN_TYPE_F64 ? 2             \
     : (type) == GCN_TYPE_MASK                          ? GCN_SIZE_MASK \
                                                        : GCN_SIZE_OTHER)
#define TYPES(type, a, b, c, ...)                                                   \
    TO(type), .src = {GCN_TYPE_##a, GCN_TYPE_##b, GCN_TYPE_##c},                    \
              .signature = GCN_SIGNATURE(SIZE(GCN_TYPE_##type), SIZE(GCN_TYPE_##a), \
                                         SIZE(GCN_TYPE_##b), SIZE(GCN_TYPE_##c))
#define ALU(...) TYPES(__VA_ARGS__, NONE, NONE, NONE)
#define COMPARE(type, cond) KIND(COMPARE), ALU(NONE, type, type), .condition = GCN_COND_##cond
#define COMPARE_K(type, cond) KIND(COMPARE), ALU(NONE, type), .condition = GCN_COND_##cond
#define CLASS(type) KIND(CLASS), ALU(NONE, type, B32)

#define LOAD(size) KIND(LOAD), .bytes = (size)
#define STORE(size) KIND(STORE), .bytes = (size)
#define LOAD_FORMAT(count) KIND(LOAD_FORMAT), .components = (count)
#define STORE_FORMAT(count) KIND(STORE_FORMAT), .components = (count)
#define ATOMIC(operation, size) KIND(ATOMIC), .atomic = GCN_ATOMIC_##operation, .bytes = (size)
#define DS(dst_dwords, data_count, data_dwords) \
    .ds_dst_dwords = (dst_dwords), .ds_data_count = (data_count), .ds_data_dwords = (data_dwords)

#define ADDRESS(parts) .address = (parts)
#define A_OFFSET GCN_ADDRESS_OFFSET
#define A_BIAS GCN_ADDRESS_BIAS
#define A_COMPARE GCN_ADDRESS_COMPARE
#define A_DERIVATIVES GCN_ADDRESS_DERIVATIVES
#define A_G16 GCN_ADDRESS_G16
#define A_COORDINATES GCN_ADDRESS_COORDINATES
#define A_LOD GCN_ADDRESS_LOD
#define A_CLAMP GCN_ADDRESS_CLAMP

/* NO is 0, so the encoding is gfx10's where there is one. */
#define OP(id, mnemonic, gfx7, gfx10, ...)                    \
    [GCN_OP_##id] = {.name = (mnemonic),                      \
                     .encoding = (gfx10) + !(gfx10) * (gfx7), \
                     .gfx7_encoding = (gfx7),                 \
                     __VA_ARGS__},

const gcn_op_info gcn_op_table[GCN_OP_COUNT] = {
    [GCN_OP_INVALID] = {.name = "invalid"},
#include "decoder/ops/all.def"
};

const char *gcn_op_name(gcnspv_isa isa, gcn_op op)
{
    const gcn_op_info *info = gcn_info(op);
    return gcn_is_gfx7(isa) && info->gfx7_name ? info->gfx7_name : info->name;
}
