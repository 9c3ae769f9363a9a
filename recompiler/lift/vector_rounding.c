/* Refuses the instructions whose formulas hold only when the host rounds to nearest even.
 *
 * The others are single operations, or steps that round as one does in any mode. Whether the host
 * has the mode at all is the back end's question. */
#include "recompiler/lift/vector_alu.h"

enum { SINGLES = 1, OTHERS = 2 };

/* The widths whose mode must be the usual one. */
static unsigned assumed_modes(const vector_op *v)
{
    switch (v->inst->op) {
    case GCN_OP_V_CVT_F16_F32: return v->l->shader->isa == GCNSPV_ISA_GFX7 ? SINGLES : OTHERS;
    case GCN_OP_V_CVT_PKRTZ_F16_F32: return 0;
    case GCN_OP_V_CVT_NORM_U16_F16:
    case GCN_OP_V_CVT_NORM_I16_F16:
    case GCN_OP_V_CVT_PKNORM_U16_F16:
    case GCN_OP_V_CVT_PKNORM_I16_F16:
    case GCN_OP_V_CVT_PKNORM_U16_F32:
    case GCN_OP_V_CVT_PKNORM_I16_F32:
    case GCN_OP_V_CVT_PK_U8_F32:
    case GCN_OP_V_CVT_PKACCUM_U8_F32:
    case GCN_OP_V_DOT2_F32_F16:
    case GCN_OP_V_DOT2C_F32_F16:
    case GCN_OP_V_DIV_SCALE_F32:
    case GCN_OP_V_DIV_FMAS_F32:
    case GCN_OP_V_DIV_FIXUP_F32: return SINGLES;
    case GCN_OP_V_DIV_SCALE_F64:
    case GCN_OP_V_DIV_FMAS_F64:
    case GCN_OP_V_DIV_FIXUP_F64: return OTHERS;
    default: /* a half is computed as an f32, and then rounded again */
        return v->info->dst == GCN_TYPE_F16 || v->info->dst == GCN_TYPE_PK_F16 ? SINGLES | OTHERS
                                                                               : 0;
    }
}

void vector_check_rounding(vector_op *v)
{
    const uint32_t *rounding = v->l->shader->rounding;
    if (assumed_modes(v) & ((rounding[0] ? SINGLES : 0) | (rounding[1] ? OTHERS : 0)))
        lift_refuse(v->l, "this instruction is supported only when floats round to nearest even");
}
