/* Rules for constant bit fields. Every write of half a register is a BFI, and every read of one
 * looks through it. */
#include "recompiler/ir/float_range.h"
#include "recompiler/ir/fold.h"
#include "recompiler/support/bits.h"

enum { MAX_SKIPPED_WRITES = 4, HALF_BITS = 16 };

/* The bits of a value from `first`. */
typedef struct field {
    ir_ref value;
    uint32_t first;
    uint32_t count;
} field;

static uint32_t mask_of(field f)
{
    return low_bits(f.count) << f.first;
}

static bool match_field(const ir_builder *b, const ir_ref operands[3], field *f)
{
    f->value = operands[0];
    return ir_match_u32(b, operands[1], &f->first) && ir_match_u32(b, operands[2], &f->count) &&
           f->first < 32 && f->count > 0 && f->count <= 32 - f->first;
}

/* The field's value is the one that is inserted. */
static bool match_insert(const ir_builder *b, const ir_inst *inst, field *f)
{
    return inst->op == IR_OP_BFI && match_field(b, inst->arg + 1, f);
}

/* An older value that has the same bits under the mask, or else the value itself. */
static ir_ref source_of_bits(const ir_builder *b, ir_ref value, uint32_t mask)
{
    for (uint32_t i = 0; i < MAX_SKIPPED_WRITES; i++) {
        const ir_inst *inst = ir_at(b->fn, value);
        uint32_t kept = 0;
        field inserted;
        if (inst->op == IR_OP_AND && ir_match_u32(b, inst->arg[1], &kept) && !(mask & ~kept)) {
            value = inst->arg[0];
            continue;
        }
        if (!match_insert(b, inst, &inserted))
            break;
        if (!(mask & mask_of(inserted)))
            value = inst->arg[0];
        else if (inserted.first == 0 && !(mask & ~mask_of(inserted)))
            value = inserted.value;
        else
            break;
    }
    return value;
}

/* Moves the field to where its bits came from, and returns whether it moved. */
static bool trace(const ir_builder *b, field *f)
{
    ir_ref start = f->value;
    field inserted;
    f->value = source_of_bits(b, start, mask_of(*f));
    if (match_insert(b, ir_at(b->fn, f->value), &inserted) && !(mask_of(*f) & ~mask_of(inserted))) {
        f->value = inserted.value;
        f->first -= inserted.first;
    }
    return f->value != start;
}

static ir_ref read_traced(ir_builder *b, ir_op op, field f)
{
    return trace(b, &f) ? ir_field(b, op, f.value, f.first, f.count) : IR_NONE;
}

static bool is_shifted_down(const ir_builder *b, const ir_inst *inst, uint32_t count)
{
    uint32_t shift = 0;
    return inst->op == IR_OP_SHR && ir_match_u32(b, inst->arg[1], &shift) && shift == count;
}

/* Packing may change a NaN's bits, unless it has been through that already. */
static bool survives_packing(const ir_builder *b, ir_ref x)
{
    return ir_at(b->fn, x)->op == IR_OP_FTRUNC_HALF ||
           (float_is_half(b->fn, x) && !float_range_of(b->fn, x).may_be_nan);
}

static ir_ref fold_unpack(ir_builder *b, const ir_inst *inst)
{
    ir_inst moved = *inst;
    const ir_inst *x = ir_at(b->fn, inst->arg[0]);
    field half = {inst->arg[0], inst->imm * HALF_BITS, HALF_BITS};
    if (x->op == IR_OP_PACK_HALF && survives_packing(b, x->arg[inst->imm]))
        return x->arg[inst->imm];
    if (!inst->imm && is_shifted_down(b, x, HALF_BITS))
        half = (field){x->arg[0], HALF_BITS, HALF_BITS};
    else if (!trace(b, &half) || half.first % HALF_BITS)
        return IR_NONE;
    moved.arg[0] = half.value;
    moved.imm = half.first / HALF_BITS;
    return ir_build_in_place(b, &moved);
}

static ir_ref insert(ir_builder *b, ir_ref base, field f)
{
    return ir_insert_field(b, base, f.value, f.first, f.count);
}

static ir_ref fold_insert(ir_builder *b, const ir_inst *inst)
{
    field f;
    if (!match_insert(b, inst, &f))
        return IR_NONE;
    ir_ref kept = source_of_bits(b, inst->arg[0], ~mask_of(f));
    f.value = source_of_bits(b, f.value, low_bits(f.count));
    if (kept != inst->arg[0] || f.value != inst->arg[1])
        return insert(b, kept, f);

    const ir_inst *base = ir_at(b->fn, kept);
    const ir_inst *x = ir_at(b->fn, f.value);
    field rest;
    if (f.first == 0 && (kept == f.value || f.count == 32 || base->op == IR_OP_UNDEF))
        return f.value;
    if (f.first == 0 && match_insert(b, base, &rest) && mask_of(rest) == ~mask_of(f))
        return insert(b, f.value, rest);
    if (is_shifted_down(b, x, f.first) && x->arg[0] == kept)
        return kept;
    if (f.first == HALF_BITS && f.count == HALF_BITS && base->op == IR_OP_PACK_HALF &&
        x->op == IR_OP_PACK_HALF) {
        ir_inst both = *base;
        both.arg[1] = x->arg[0];
        return ir_build_in_place(b, &both);
    }
    return IR_NONE;
}

ir_ref ir_fold_field(ir_builder *b, const ir_inst *inst)
{
    ir_ref x = inst->arg[0];
    uint32_t constant = 0;
    field f;
    switch (inst->op) {
    case IR_OP_BFI: return fold_insert(b, inst);
    case IR_OP_UNPACK_HALF: return fold_unpack(b, inst);
    case IR_OP_UBFE:
    case IR_OP_SBFE:
        return match_field(b, inst->arg, &f) ? read_traced(b, (ir_op)inst->op, f) : IR_NONE;
    case IR_OP_SHR:
    case IR_OP_SAR:
        if (!ir_match_u32(b, inst->arg[1], &constant) || constant > 31)
            return IR_NONE;
        return read_traced(b, inst->op == IR_OP_SAR ? IR_OP_SBFE : IR_OP_UBFE,
                           (field){x, constant, 32 - constant});
    case IR_OP_AND:
        if (ir_match_u32(b, inst->arg[1], &constant))
            x = source_of_bits(b, x, constant);
        return x != inst->arg[0] ? ir_and(b, x, inst->arg[1]) : IR_NONE;
    default: return IR_NONE;
    }
}
