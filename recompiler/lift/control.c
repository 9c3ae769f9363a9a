/* Branch conditions, barriers, the PC, hardware registers, and the hints that change no value. */
#include "recompiler/lift/stages.h"
#include "recompiler/support/bits.h"

enum { HW_MODE = 1, HW_FLAT_SCRATCH_LO = 20, HW_FLAT_SCRATCH_HI = 21 };
enum { MODE_ROUNDING = 0x00f, MODE_DENORMALS = 0x0f0, MODE_KNOWN_BITS = 0x3ff };

ir_ref lift_branch_condition(lifter *l)
{
    ir_builder *b = l->b;
    switch (l->inst->op) {
    case GCN_OP_S_CBRANCH_SCC0: return ir_not(b, lift_scc(l));
    case GCN_OP_S_CBRANCH_SCC1: return lift_scc(l);
    case GCN_OP_S_CBRANCH_VCCZ:
        return ir_not(b, ir_unary(b, IR_OP_ANY, lift_read_mask(l, GCN_VCC_LO)));
    case GCN_OP_S_CBRANCH_VCCNZ: return ir_unary(b, IR_OP_ANY, lift_read_mask(l, GCN_VCC_LO));
    case GCN_OP_S_CBRANCH_EXECZ: return ir_not(b, ir_unary(b, IR_OP_ANY, lift_exec(l)));
    case GCN_OP_S_CBRANCH_EXECNZ: return ir_unary(b, IR_OP_ANY, lift_exec(l));
    case GCN_OP_S_CBRANCH_CDBGSYS: /* no debugger is attached */
    case GCN_OP_S_CBRANCH_CDBGUSER:
    case GCN_OP_S_CBRANCH_CDBGSYS_OR_USER:
    case GCN_OP_S_CBRANCH_CDBGSYS_AND_USER: return IR_FALSE;
    default: lift_refuse(l, "subvector loops and the hardware's branch stack are not supported");
    }
}

void lift_save_next_address(lifter *l)
{
    ir_builder *b = l->b;
    ir_ref words[2];
    ir_ref low = ir_read_input(b, IR_INPUT_CODE_ADDRESS, UINT32_MAX);
    ir_ref high = ir_read_input(b, IR_INPUT_CODE_ADDRESS + 1, UINT32_MAX);
    words[0] = ir_binary_u32(b, IR_OP_IADD, low, l->inst->offset + l->inst->size);
    ir_ref carries = ir_binary(b, IR_OP_ULT, words[0], low);
    words[1] = ir_add(b, high, ir_select(b, carries, ir_u32(b, 1), IR_ZERO));
    lift_write_pair(l, l->inst->dst, words);
}

/* The MODE register as the wave starts with it. */
static uint32_t launch_mode(const shader_info *shader)
{
    uint32_t mode = (uint32_t)shader->dx10_clamp << 8 | (uint32_t)shader->ieee_mode << 9;
    for (uint32_t i = 0; i < 2; i++) {
        mode |= shader->rounding[i] << 2 * i;
        mode |= (uint32_t)shader->keeps_input_denormals[i] << (4 + 2 * i);
        mode |= (uint32_t)shader->keeps_output_denormals[i] << (5 + 2 * i);
    }
    return mode;
}

/* A module has one float mode. Another denormal mode is reported, and any other change refused. */
static void set_mode(lifter *l, uint32_t bits, uint32_t mask)
{
    uint32_t changed = (bits ^ launch_mode(l->shader)) & mask;
    if (changed & ~(uint32_t)MODE_DENORMALS)
        lift_refuse(l, "a module can't change its rounding or exception mode as it runs");
    if (changed)
        l->known->mode_change = min_u32(l->known->mode_change, l->inst->offset);
}

static uint32_t hardware_register(const gcn_inst *inst, uint32_t *first_bit, uint32_t *mask)
{
    *first_bit = bit_field(inst->simm16, 6, 5);
    *mask = low_bits(bit_field(inst->simm16, 11, 5) + 1) << *first_bit;
    return bit_field(inst->simm16, 0, 6);
}

static void set_hardware_register(lifter *l)
{
    uint32_t first_bit = 0;
    uint32_t mask = 0;
    uint32_t value = 0;
    uint32_t id = hardware_register(l->inst, &first_bit, &mask);
    if (id == HW_FLAT_SCRATCH_LO || id == HW_FLAT_SCRATCH_HI)
        return; /* scratch is private memory, wherever the guest puts it */
    if (id != HW_MODE || !ir_match_u32(l->b, lift_read(l, l->inst->src[0]), &value))
        lift_refuse(l, "only FLAT_SCRATCH, or MODE with a constant, may be set");
    set_mode(l, value << first_bit, mask);
}

static void get_hardware_register(lifter *l)
{
    uint32_t first_bit = 0;
    uint32_t mask = 0;
    /* The denormal bits are left out, since the shader may have changed them. */
    if (hardware_register(l->inst, &first_bit, &mask) != HW_MODE ||
        mask & ~(uint32_t)(MODE_KNOWN_BITS & ~MODE_DENORMALS))
        lift_refuse(l, "this hardware register has no counterpart on the host");
    lift_write(l, l->inst->dst, ir_u32(l->b, (launch_mode(l->shader) & mask) >> first_bit));
}

/* Returns false for anything but a pixel shader's lane mask, which is then mere bits. */
static bool lift_whole_quads(lifter *l)
{
    const gcn_inst *inst = l->inst;
    uint32_t width = inst->op == GCN_OP_S_WQM_B64 ? 64 : 32;
    if (l->shader->stage != GCNSPV_STAGE_PIXEL || width != l->shader->wave_size)
        return false;
    ir_ref quads = ir_unary(l->b, IR_OP_QUAD_ANY, lift_read_mask(l, inst->src[0]));
    lift_write_mask(l, inst->dst, quads);
    lift_set_scc(l, lift_defer(l->b, IR_OP_ANY, quads, IR_NONE));
    return true;
}

bool lift_control(lifter *l)
{
    switch (l->inst->op) {
    case GCN_OP_S_BARRIER:
        if (l->shader->stage == GCNSPV_STAGE_COMPUTE) /* elsewhere a group is one wave */
            ir_with_imm(l->b, IR_OP_BARRIER, IR_VOID, IR_NONE, IR_ORDER_SHARED | IR_ORDER_BUFFERS);
        return true;
    case GCN_OP_S_SENDMSG: lift_send_message(l); return true;
    case GCN_OP_S_WQM_B32:
    case GCN_OP_S_WQM_B64: return lift_whole_quads(l);
    case GCN_OP_S_GETPC_B64:
        if (is_in_fetch_shader(l))
            lift_refuse(l, "a fetch shader can't use its own address");
        lift_save_next_address(l);
        return true;
    case GCN_OP_S_GETREG_B32: get_hardware_register(l); return true;
    case GCN_OP_S_SETREG_B32:
    case GCN_OP_S_SETREG_IMM32_B32: set_hardware_register(l); return true;
    case GCN_OP_S_ROUND_MODE: set_mode(l, l->inst->simm16, MODE_ROUNDING); return true;
    case GCN_OP_S_DENORM_MODE:
        set_mode(l, (uint32_t)l->inst->simm16 << 4, MODE_DENORMALS);
        return true;
    case GCN_OP_S_NOP:
    case GCN_OP_S_WAITCNT:
    case GCN_OP_S_WAITCNT_VSCNT:
    case GCN_OP_S_WAITCNT_VMCNT:
    case GCN_OP_S_WAITCNT_EXPCNT:
    case GCN_OP_S_WAITCNT_LGKMCNT:
    case GCN_OP_S_WAITCNT_DEPCTR:
    case GCN_OP_S_WAIT_IDLE:
    case GCN_OP_S_VERSION:
    case GCN_OP_S_CLAUSE:
    case GCN_OP_S_INST_PREFETCH:
    case GCN_OP_S_ICACHE_INV:
    case GCN_OP_S_SLEEP:
    case GCN_OP_S_WAKEUP:
    case GCN_OP_S_SETPRIO:
    case GCN_OP_S_INCPERFLEVEL:
    case GCN_OP_S_DECPERFLEVEL:
    case GCN_OP_S_TTRACEDATA:
    case GCN_OP_S_TTRACEDATA_IMM: return true;
    default: return false;
    }
}
