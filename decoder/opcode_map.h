/* From a generation's opcode numbers to gcn_op. Private to the decoder. */
#ifndef GCNSPV_DECODER_OPCODE_MAP_H
#define GCNSPV_DECODER_OPCODE_MAP_H

#include "decoder/ops.h"

/* Where each encoding's opcodes start in a generation's map. The short vector encodings lie inside
 * VOP3's range, at the opcodes of their VOP3 forms. */
enum {
    GCN_SLOT_VOP3 = 0,
    GCN_SLOT_VOPC = GCN_SLOT_VOP3,
    GCN_SLOT_VOP2 = GCN_SLOT_VOP3 + 0x100,
    GCN_SLOT_VOP1 = GCN_SLOT_VOP3 + 0x180,
    GCN_SLOT_VINTRP = GCN_SLOT_VOP3 + 0x200,
    GCN_SLOT_VOP3P = GCN_SLOT_VOP3 + 0x400,
    GCN_SLOT_SOP2 = GCN_SLOT_VOP3P + 128,
    GCN_SLOT_SOPK = GCN_SLOT_SOP2 + 128,
    GCN_SLOT_SOP1 = GCN_SLOT_SOPK + 32,
    GCN_SLOT_SOPC = GCN_SLOT_SOP1 + 256,
    GCN_SLOT_SOPP = GCN_SLOT_SOPC + 128,
    GCN_SLOT_SMEM = GCN_SLOT_SOPP + 128,
    GCN_SLOT_DS = GCN_SLOT_SMEM + 256,
    GCN_SLOT_MUBUF = GCN_SLOT_DS + 256,
    GCN_SLOT_MTBUF = GCN_SLOT_MUBUF + 256,
    GCN_SLOT_FLAT = GCN_SLOT_MTBUF + 16,
    GCN_SLOT_SCRATCH = GCN_SLOT_FLAT + 128,
    GCN_SLOT_GLOBAL = GCN_SLOT_SCRATCH + 128,
    GCN_SLOT_MIMG = GCN_SLOT_GLOBAL + 128,
    GCN_SLOT_EXP = GCN_SLOT_MIMG + 256,
    GCN_SLOT_COUNT
};

enum { GCN_ISA_COUNT = GCNSPV_ISA_GFX7_PRO };

/* Indexed by gcnspv_isa - 1. Unassigned opcodes hold GCN_OP_INVALID. */
extern const uint16_t gcn_opcode_map[GCN_ISA_COUNT][GCN_SLOT_COUNT];

#endif
