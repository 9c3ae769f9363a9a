/* Hardware registers. The bits of MODE that some instruction may change are held in a variable, so
 * that SSA tells each float instruction its mode, as a constant wherever that is known. */
#include "recompiler/lift/integers.h"
#include "recompiler/lift/wave_state.h"
#include "recompiler/support/bits.h"

enum {
    HW_MODE = 1,
    HW_MEMORY_BASES = 15,
    HW_FLAT_SCRATCH_LO = 20,
    HW_FLAT_SCRATCH_HI = 21,
    HW_SHADER_CYCLES = 29
};
enum { DENORMAL_BITS = 0xf << MODE_DENORMALS };

/* The part of a hardware register that an instruction reads or writes. */
typedef struct register_field {
    uint32_t id;
    uint32_t first_bit;
    uint32_t bit_count;
} register_field;

/* An id of 0 for an instruction that names none. */
static register_field field_of(const gcn_inst *inst)
{
    uint32_t first = bit_field(inst->simm16, 6, 5);
    switch (inst->op) {
    case GCN_OP_S_ROUND_MODE: return (register_field){HW_MODE, MODE_ROUNDING, 4};
    case GCN_OP_S_DENORM_MODE: return (register_field){HW_MODE, MODE_DENORMALS, 4};
    case GCN_OP_S_SETVSKIP: return (register_field){HW_MODE, MODE_VSKIP, 1};
    case GCN_OP_S_CBRANCH_I_FORK:
    case GCN_OP_S_CBRANCH_G_FORK:
    case GCN_OP_S_CBRANCH_JOIN: return (register_field){HW_MODE, MODE_STACK_DEPTH, 3};
    case GCN_OP_S_GETREG_B32:
    case GCN_OP_S_SETREG_B32:
    case GCN_OP_S_SETREG_IMM32_B32:
        return (register_field){bit_field(inst->simm16, 0, 6), first,
                                min_u32(bit_field(inst->simm16, 11, 5) + 1, 32 - first)};
    default: return (register_field){0, 0, 0};
    }
}

static uint32_t launch_mode(const shader_info *shader)
{
    uint32_t mode = (uint32_t)shader->dx10_clamp << MODE_DX10_CLAMP |
                    (uint32_t)shader->ieee_mode << MODE_IEEE |
                    (uint32_t)shader->fp16_overflow_clamps << MODE_FP16_OVERFLOW;
    for (uint32_t i = 0; i < 2; i++) {
        mode |= shader->rounding[i] << (MODE_ROUNDING + 2 * i);
        mode |= (uint32_t)shader->keeps_input_denormals[i] << (MODE_DENORMALS + 2 * i);
        mode |= (uint32_t)shader->keeps_output_denormals[i] << (MODE_DENORMALS + 2 * i + 1);
    }
    return mode;
}

/* Only s_getreg can tell that the denormal bits have changed, since a module has one such mode. */
uint32_t lift_changing_mode(const shader_info *shader, const guest_code *code)
{
    uint32_t changing = 0;
    uint32_t watched = ~(uint32_t)DENORMAL_BITS;
    for (uint32_t i = 0; code->uses_hardware_registers && i < code->insts.count; i++) {
        const gcn_inst *inst = &code->insts.items[i].decoded;
        register_field field = field_of(inst);
        if (field.id != HW_MODE)
            continue;
        uint32_t mask = low_bits(field.bit_count) << field.first_bit;
        uint32_t constant = inst->encoding == GCN_ENC_SOPP ? inst->simm16 : inst->literal;
        if (inst->op == GCN_OP_S_GETREG_B32)
            watched |= mask;
        else if (inst->encoding == GCN_ENC_SOPP || inst->op == GCN_OP_S_SETREG_IMM32_B32)
            changing |= mask & (constant << field.first_bit ^ launch_mode(shader));
        else
            changing |= mask;
    }
    return changing & watched;
}

void lift_begin_mode(lifter *l)
{
    l->changing_mode = lift_changing_mode(l->shader, l->code);
    l->rounds_in_software = l->shader->rounding[0] || l->shader->rounding[1] ||
                            bit_field(l->changing_mode, MODE_ROUNDING, 4);
    if (l->changing_mode)
        lift_set_variable(l, LIFT_VARIABLE_MODE, ir_u32(l->b, launch_mode(l->shader)));
}

ir_ref lift_mode_field(lifter *l, uint32_t first_bit, uint32_t bit_count)
{
    if (!(l->changing_mode >> first_bit & low_bits(bit_count)))
        return ir_u32(l->b, launch_mode(l->shader) >> first_bit & low_bits(bit_count));
    return ir_field(l->b, IR_OP_UBFE, lift_variable(l, LIFT_VARIABLE_MODE), first_bit, bit_count);
}

ir_ref lift_changing_mode_bit(lifter *l, uint32_t bit)
{
    return int_is_nonzero(l->b, lift_mode_field(l, bit, 1));
}

void lift_set_mode_field(lifter *l, uint32_t first_bit, uint32_t bit_count, ir_ref value)
{
    uint32_t mask = low_bits(bit_count) << first_bit;
    uint32_t constant = 0;
    bool is_known = ir_match_u32(l->b, value, &constant);
    if (mask & DENORMAL_BITS & (is_known ? constant << first_bit ^ launch_mode(l->shader) : ~0u))
        l->known->mode_change = min_u32(l->known->mode_change, l->inst->offset);
    if (!(mask & l->changing_mode))
        return;
    ir_ref mode = lift_variable(l, LIFT_VARIABLE_MODE);
    lift_set_variable(l, LIFT_VARIABLE_MODE,
                      ir_insert_field(l->b, mode, value, first_bit, bit_count));
}

static ir_ref new_value(lifter *l)
{
    const gcn_inst *inst = l->inst;
    if (inst->encoding == GCN_ENC_SOPP)
        return ir_u32(l->b, inst->simm16);
    ir_ref value = lift_read(l, inst->src[0]);
    if (inst->op == GCN_OP_S_SETVSKIP)
        value = int_shift(l->b, IR_OP_SHR, value, lift_read(l, inst->src[1]));
    return value;
}

static ir_ref read_field(lifter *l, register_field field)
{
    enum { CYCLE_BITS = 20 };
    ir_builder *b = l->b;
    ir_ref whole = IR_NONE;
    if (field.id == HW_MODE)
        return lift_mode_field(l, field.first_bit, field.bit_count);
    if (field.id == HW_MEMORY_BASES && l->shader->isa != GCNSPV_ISA_GFX7)
        whole = ir_u32(b, SHARED_APERTURE | PRIVATE_APERTURE >> 16);
    else if (field.id == HW_SHADER_CYCLES && l->shader->isa != GCNSPV_ISA_GFX7)
        whole = int_mask(b, lift_read_clock(l, &whole), low_bits(CYCLE_BITS));
    else
        lift_refuse(l, "this hardware register has no counterpart on the host");
    return ir_field(b, IR_OP_UBFE, whole, field.first_bit, field.bit_count);
}

void lift_hardware_register(lifter *l)
{
    register_field field = field_of(l->inst);
    if (l->inst->op == GCN_OP_S_GETREG_B32)
        lift_write(l, l->inst->dst, read_field(l, field));
    else if (field.id == HW_MODE)
        lift_set_mode_field(l, field.first_bit, field.bit_count, new_value(l));
    /* Scratch is private memory, wherever the guest puts it. */
    else if (field.id != HW_FLAT_SCRATCH_LO && field.id != HW_FLAT_SCRATCH_HI)
        lift_refuse(l, "of the hardware registers, only MODE and FLAT_SCRATCH may be set");
}

static bool reads_aperture(const gcn_inst *inst)
{
    for (uint32_t i = 0; i < COUNT_OF(inst->src); i++)
        if (inst->src[i] >= GCN_SHARED_BASE && inst->src[i] <= GCN_PRIVATE_LIMIT)
            return true;
    return inst->op == GCN_OP_S_GETREG_B32 && field_of(inst).id == HW_MEMORY_BASES;
}

bool lift_reads_apertures(lifter *l)
{
    for (; l->insts_without_apertures < l->code->insts.count; l->insts_without_apertures++)
        if (reads_aperture(&l->code->insts.items[l->insts_without_apertures].decoded))
            return true;
    return false;
}
