/* The syntax of the scalar ALU and of program control. */
#include "decoder/printer.h"

void gcn_print_salu(gcn_printer *p)
{
    gcn_print_present(p, p->inst->dst, p->inst->dst_dwords);
    for (unsigned i = 0; i < 2; i++)
        gcn_print_present(p, p->inst->src[i], gcn_source_dwords(p, i));
}

static void print_hardware_register(gcn_printer *p)
{
    static const char *const names[] = {
        [1] = "MODE",      [2] = "STATUS", [3] = "TRAPSTS",      [5] = "GPR_ALLOC",
        [6] = "LDS_ALLOC", [7] = "IB_STS", [20] = "FLAT_SCR_LO", [21] = "FLAT_SCR_HI"};
    unsigned count = p->gfx7 ? 8 : sizeof names / sizeof *names;
    unsigned simm16 = p->inst->simm16;
    unsigned id = simm16 & 63;
    unsigned first_bit = simm16 >> 6 & 31;
    unsigned bit_count = (simm16 >> 11) + 1;

    gcn_print_separator(p);
    if (id < count && names[id])
        gcn_print(p, "hwreg(HW_REG_%s", names[id]);
    else
        gcn_print(p, "hwreg(%u", id);
    if (first_bit != 0 || bit_count != 32)
        gcn_print(p, ", %u, %u", first_bit, bit_count);
    gcn_print(p, ")");
}

void gcn_print_sopk(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    if (inst->op == GCN_OP_S_SETREG_B32 || inst->op == GCN_OP_S_SETREG_IMM32_B32) {
        print_hardware_register(p);
        gcn_print_operand(p, inst->src[0], 1);
        return;
    }
    if (inst->dst != GCN_NONE)
        gcn_print_operand(p, inst->dst, inst->dst_dwords);
    else
        gcn_print_present(p, inst->src[0], gcn_source_dwords(p, 0));
    if (inst->op == GCN_OP_S_GETREG_B32) {
        print_hardware_register(p);
        return;
    }
    gcn_print_separator(p);
    gcn_print(p, p->info->flow == GCN_FLOW_NEXT ? "0x%x" : "%u", (unsigned)inst->simm16);
}

/* Returns false for a constant that has bits outside the counters. */
static bool print_counters(gcn_printer *p)
{
    unsigned simm16 = p->inst->simm16;
    unsigned all = p->gfx7 ? 0x0f7f : 0xff7f;
    if (simm16 & ~all)
        return false;
    /* A counter at its maximum doesn't wait, and is left out unless all are. */
    unsigned waiting = simm16 == all ? all : ~simm16 & all;
    if (waiting & 0xc00f)
        gcn_print(p, " vmcnt(%u)", (simm16 & 15) | (simm16 >> 14) << 4);
    if (waiting & 0x0070)
        gcn_print(p, " expcnt(%u)", simm16 >> 4 & 7);
    if (waiting & 0x3f00)
        gcn_print(p, " lgkmcnt(%u)", simm16 >> 8 & 63);
    return true;
}

/* Returns false for a constant that has no name. */
static bool print_message(gcn_printer *p)
{
    enum { INTERRUPT = 1, GS = 2, GS_DONE = 3, GS_ALLOC_REQ = 9 };
    static const char *const operations[] = {"NOP", "CUT", "EMIT", "EMIT_CUT"};
    unsigned simm16 = p->inst->simm16;
    unsigned message = simm16 & ~0x330u;
    unsigned operation = simm16 >> 4 & 3;

    if (simm16 == INTERRUPT)
        gcn_print(p, " sendmsg(MSG_INTERRUPT)");
    else if (simm16 == GS_ALLOC_REQ && !p->gfx7)
        gcn_print(p, " sendmsg(MSG_GS_ALLOC_REQ)");
    else if (simm16 == GS_DONE)
        gcn_print(p, " sendmsg(MSG_GS_DONE, GS_OP_NOP)");
    else if ((message == GS || message == GS_DONE) && operation != 0)
        gcn_print(p, " sendmsg(MSG_GS%s, GS_OP_%s, %u)", message == GS ? "" : "_DONE",
                  operations[operation], simm16 >> 8);
    else
        return false;
    return true;
}

void gcn_print_sopp(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    bool is_branch = p->info->flow == GCN_FLOW_JUMP || p->info->flow == GCN_FLOW_BRANCH;
    if (!is_branch && !(p->info->flags & GCN_SIMM16))
        return;
    if (inst->op == GCN_OP_S_ENDPGM && inst->simm16 == 0)
        return;
    if (inst->op == GCN_OP_S_WAITCNT && print_counters(p))
        return;
    if ((inst->op == GCN_OP_S_SENDMSG || inst->op == GCN_OP_S_SENDMSGHALT) && print_message(p))
        return;
    gcn_print(p, is_branch || inst->simm16 <= 64 ? " %u" : " 0x%x", (unsigned)inst->simm16);
}
