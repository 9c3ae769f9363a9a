#include "decoder/opcode_map.h"

/* Two rows with one encoding initialize a slot twice, which must stop the build. */
#if defined(__GNUC__)
#pragma GCC diagnostic error "-Woverride-init"
#endif

#define AT(isa, op, slot) [GCNSPV_ISA_##isa - 1][slot] = (op),
#define IN_NONE(op, slot)
#define IN_GFX7(op, slot) AT(GFX7, op, slot) AT(GFX7_PRO, op, slot)
#define IN_RDNA1(op, slot) AT(GFX10_1, op, slot) AT(GFX1013, op, slot)
#define IN_RDNA2(op, slot) AT(GFX10_3, op, slot)
#define IN_RAYS(op, slot) AT(GFX1013, op, slot) AT(GFX10_3, op, slot)
#define IN_GFX10(op, slot) IN_RDNA1(op, slot) IN_RDNA2(op, slot)
#define IN_PRO_ONLY(op, slot) AT(GFX7_PRO, op, slot)
#define IN_PRO(op, slot) IN_GFX10(op, slot) IN_PRO_ONLY(op, slot)

/* A generation column becomes two arguments: one of the macros above, and a slot. */
#define NO IN_NONE, 0
#define GFX7(encoding, opcode) IN_GFX7, GCN_SLOT_##encoding + (opcode)
#define GFX10(encoding, opcode) IN_GFX10, GCN_SLOT_##encoding + (opcode)
#define RDNA1(encoding, opcode) IN_RDNA1, GCN_SLOT_##encoding + (opcode)
#define RDNA2(encoding, opcode) IN_RDNA2, GCN_SLOT_##encoding + (opcode)
#define RAYS(encoding, opcode) IN_RAYS, GCN_SLOT_##encoding + (opcode)
#define PRO(encoding, opcode) IN_PRO, GCN_SLOT_##encoding + (opcode)
#define PRO_ONLY(encoding, opcode) IN_PRO_ONLY, GCN_SLOT_##encoding + (opcode)

#define PLACE(op, in, slot) in(op, slot)
#define OP(id, name, gfx7, gfx10, ...) PLACE(GCN_OP_##id, gfx7) PLACE(GCN_OP_##id, gfx10)

const uint16_t gcn_opcode_map[GCN_ISA_COUNT][GCN_SLOT_COUNT] = {
#include "decoder/ops/all.def"
    /* The PS4 Pro has RDNA's number for this one besides gfx7's. */
    AT(GFX7_PRO, GCN_OP_V_SUB_CO_U32, GCN_SLOT_VOP3 + 0x310)};

bool gcn_has_op(gcnspv_isa isa, gcn_op op)
{
    for (unsigned slot = 0; slot < GCN_SLOT_COUNT; slot++) {
        if (gcn_opcode_map[isa - 1][slot] == op)
            return true;
    }
    return false;
}
