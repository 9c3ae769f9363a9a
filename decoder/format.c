/* Prints the mnemonic, and picks the encoding's syntax. */
#include "decoder/printer.h"

void gcn_format(gcn_target target, const gcn_inst *inst, char *out, size_t size)
{
    gcn_printer p = {.inst = inst,
                     .info = gcn_info((gcn_op)inst->op),
                     .wave_size = target.wave_size,
                     .gfx7 = gcn_is_gfx7(target.isa),
                     .room = size};
    p.end = out;
    gcn_print(&p, "%s", gcn_op_name(target.isa, (gcn_op)inst->op));

    switch (inst->encoding) {
    case GCN_ENC_INVALID: break;
    case GCN_ENC_SOP2:
    case GCN_ENC_SOP1:
    case GCN_ENC_SOPC: gcn_print_salu(&p); break;
    case GCN_ENC_SOPK: gcn_print_sopk(&p); break;
    case GCN_ENC_SOPP: gcn_print_sopp(&p); break;
    case GCN_ENC_SMEM: gcn_print_smem(&p); break;
    case GCN_ENC_DS: gcn_print_ds(&p); break;
    case GCN_ENC_MUBUF:
    case GCN_ENC_MTBUF: gcn_print_buffer(&p); break;
    case GCN_ENC_FLAT:
    case GCN_ENC_SCRATCH:
    case GCN_ENC_GLOBAL: gcn_print_flat(&p); break;
    case GCN_ENC_MIMG: gcn_print_image(&p); break;
    case GCN_ENC_EXP: gcn_print_export(&p); break;
    default: gcn_print_valu(&p); break;
    }
}
