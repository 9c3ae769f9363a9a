/* The syntax of the vector ALU and of interpolation. */
#include "decoder/printer.h"

static const char *suffix(const gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    unsigned shortest =
        p->gfx7 && p->info->gfx7_encoding ? p->info->gfx7_encoding : p->info->encoding;
    if (inst->extension != GCN_EXT_NONE && inst->op != GCN_OP_V_NOP)
        return inst->extension == GCN_EXT_SDWA ? "_sdwa" : "_dpp";
    if (inst->encoding != shortest)
        return "_e64";

    /* LLVM marks a short form only where it has operands and LLVM knows a long one. */
    bool is_long = shortest == GCN_ENC_VOP3 || shortest == GCN_ENC_VOP3P;
    bool is_alone = p->info->flags & (GCN_NO_VOP3 | GCN_SCALAR_DST | GCN_LANE_SELECT) ||
                    (shortest == GCN_ENC_VINTRP && p->gfx7) ||
                    (shortest == GCN_ENC_VOP1 && inst->dst == GCN_NONE);
    return is_long || is_alone ? "" : "_e32";
}

static bool is_number(gcn_operand operand)
{
    return (operand >= GCN_INT_0 && operand <= GCN_INT_MINUS_16) ||
           (operand >= GCN_FLOAT_HALF && operand <= GCN_FLOAT_INV_2PI) || operand == GCN_LITERAL;
}

static void print_source(gcn_printer *p, unsigned index)
{
    const gcn_inst *inst = p->inst;
    if (inst->src[index] == GCN_NONE)
        return;
    bool has_neg_list = inst->encoding == GCN_ENC_VOP3P && !(p->info->flags & GCN_MIX);
    bool neg = (inst->neg >> index & 1) && !has_neg_list;
    bool abs = inst->abs >> index & 1;
    bool sext = inst->sdwa.sext >> index & 1;
    /* LLVM has another name for the neg bit of a float op's integer source. */
    if (neg && inst->extension != GCN_EXT_SDWA && gcn_type_is_float((gcn_type)p->info->src[0]) &&
        !gcn_type_is_float((gcn_type)p->info->src[index])) {
        neg = false;
        sext = true;
    }
    /* A minus sign would become part of a number, which is another constant. */
    bool spelled_neg = neg && !abs && is_number(inst->src[index]);

    gcn_print_separator(p);
    gcn_print(p, "%s%s%s",
              spelled_neg ? "neg("
              : neg       ? "-"
                          : "",
              abs ? "|" : "", sext ? "sext(" : "");
    gcn_print_value(p, inst->src[index], gcn_source_dwords(p, index));
    gcn_print(p, "%s%s%s", sext ? ")" : "", abs ? "|" : "", spelled_neg ? ")" : "");
}

static void print_attribute(gcn_printer *p)
{
    static const char *const parameters[] = {"p10", "p20", "p0"};
    const gcn_interp *interp = &p->inst->interp;
    if (p->inst->op == GCN_OP_V_INTERP_MOV_F32)
        gcn_print(p, ", %s", parameters[interp->parameter]);
    gcn_print(p, ", attr%d.%c", interp->attribute, "xyzw"[interp->channel]);
}

static void print_list(gcn_printer *p, const char *name, uint32_t bits, unsigned count,
                       unsigned width)
{
    gcn_print(p, " %s:", name);
    for (unsigned i = 0; i < count; i++)
        gcn_print(p, "%c%u", i ? ',' : '[', (unsigned)(bits >> i * width) & ((1u << width) - 1));
    gcn_print(p, "]");
}

static unsigned source_count(const gcn_printer *p)
{
    return p->info->src[2] ? 3 : p->info->src[1] ? 2 : 1;
}

static void print_packed_modifiers(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    unsigned count = source_count(p);
    bool is_mix = p->info->flags & GCN_MIX;
    if (inst->op_sel)
        print_list(p, "op_sel", inst->op_sel, count, 1);
    if (inst->op_sel_hi != (is_mix ? 0 : (1u << count) - 1))
        print_list(p, "op_sel_hi", inst->op_sel_hi, count, 1);
    if (inst->neg && !is_mix)
        print_list(p, "neg_lo", inst->neg, count, 1);
    if (inst->neg_hi)
        print_list(p, "neg_hi", inst->neg_hi, count, 1);
}

/* The destination's bit follows those of the sources. v_permlane* uses two bits as flags. */
static void print_op_sel(gcn_printer *p)
{
    unsigned bits = p->inst->op_sel;
    unsigned count = source_count(p);
    if (p->info->flags & GCN_LANE_SELECT)
        print_list(p, "op_sel", bits, 2, 1);
    else
        print_list(p, "op_sel", (bits & 7) | (bits >> 3) << count, count + 1, 1);
}

static void print_sdwa(gcn_printer *p)
{
    static const char *const selects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                          "WORD_0", "WORD_1", "DWORD"};
    static const char *const unused[] = {"PAD", "SEXT", "PRESERVE"};
    const gcn_sdwa *sdwa = &p->inst->sdwa;
    if (p->inst->dst != GCN_NONE)
        gcn_print(p, " dst_sel:%s dst_unused:UNUSED_%s", selects[sdwa->dst_sel],
                  unused[sdwa->dst_unused]);
    for (unsigned i = 0; i < 2 && p->info->src[i]; i++)
        gcn_print(p, " src%u_sel:%s", i, selects[sdwa->src_sel[i]]);
}

static const char *row_operation(uint32_t control)
{
    switch (control & ~0xfu) {
    case GCN_DPP_ROW_SHL: return "shl";
    case GCN_DPP_ROW_SHR: return "shr";
    case GCN_DPP_ROW_ROR: return "ror";
    case GCN_DPP_ROW_SHARE: return "share";
    default: return "xmask";
    }
}

static void print_dpp16(gcn_printer *p)
{
    static const char *const wave_operations[] = {"shl", "rol", "shr", "ror"};
    const gcn_dpp *dpp = &p->inst->dpp;
    if (dpp->control <= GCN_DPP_QUAD_PERM_LAST)
        print_list(p, "quad_perm", dpp->control, 4, 2);
    else if (dpp->control == GCN_DPP_ROW_MIRROR)
        gcn_print(p, " row_mirror");
    else if (dpp->control == GCN_DPP_ROW_HALF_MIRROR)
        gcn_print(p, " row_half_mirror");
    else if (dpp->control == GCN_DPP_ROW_BCAST15 || dpp->control == GCN_DPP_ROW_BCAST31)
        gcn_print(p, " row_bcast:%d", dpp->control == GCN_DPP_ROW_BCAST15 ? 15 : 31);
    else if (dpp->control >= GCN_DPP_WAVE_SHL && dpp->control <= GCN_DPP_WAVE_ROR)
        gcn_print(p, " wave_%s:1", wave_operations[dpp->control / 4 % 4]);
    else
        gcn_print(p, " row_%s:%u", row_operation(dpp->control), (unsigned)dpp->control & 0xf);
    gcn_print(p, " row_mask:0x%x bank_mask:0x%x", (unsigned)dpp->row_mask,
              (unsigned)dpp->bank_mask);
    gcn_print_flag(p, dpp->bound_ctrl, "bound_ctrl:1");
}

static void print_modifiers(gcn_printer *p)
{
    static const char *const scales[] = {"", "mul:2", "mul:4", "div:2"};
    const gcn_inst *inst = p->inst;
    if (inst->encoding == GCN_ENC_VOP3P)
        print_packed_modifiers(p);
    else if (inst->op_sel)
        print_op_sel(p);
    gcn_print_flag(p, inst->interp.high, "high");
    gcn_print_flag(p, inst->clamp, "clamp");
    gcn_print_flag(p, inst->omod, scales[inst->omod]);

    if (inst->extension == GCN_EXT_SDWA)
        print_sdwa(p);
    else if (inst->extension == GCN_EXT_DPP16)
        print_dpp16(p);
    else if (inst->extension == GCN_EXT_DPP8)
        print_list(p, "dpp8", inst->dpp.control, 8, 3);
    gcn_print_flag(p, inst->dpp.fetch_inactive, "fi:1");
}

void gcn_print_valu(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    gcn_print(p, "%s", suffix(p));
    gcn_print_present(p, inst->dst, inst->dst_dwords);
    gcn_print_present(p, inst->sdst, gcn_type_dwords(GCN_TYPE_MASK, p->wave_size));
    print_source(p, 0);
    print_source(p, 1);
    if (p->info->flags & GCN_INTERPOLATES)
        print_attribute(p);
    if (!(p->info->flags & GCN_ACCUMULATES))
        print_source(p, 2);
    print_modifiers(p);
}
