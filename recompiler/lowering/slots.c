/* From a guest's byte offset to an index into host memory, with the least check that is safe. */
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

/* Constants below this may be moved through the index's arithmetic. */
enum { SMALL_CONSTANT = 0x8000 };
#define SIGN_BIT 0x80000000u
#define OUTSIDE 0xfffffff0u

/* Whether the value is x times a constant that is a multiple of 2^shift, and if so its factor. */
static bool is_product(const lowering *l, const ir_inst *value, uint32_t shift, uint32_t *factor)
{
    return ir_match_scaled(l->b->fn, value, factor) && !(*factor & low_bits(shift));
}

/* The guest's own shift up then need not be made at all. Returns none if it must. */
static ir_ref undo_scaling(lowering *l, ir_ref bytes, uint32_t shift)
{
    const ir_inst value = *inst_of(l, bytes);
    uint32_t factors[2];
    if (is_product(l, &value, shift, &factors[0])) {
        if ((uint64_t)max_of(l, value.arg[0]) * factors[0] < SIGN_BIT)
            return scaled(l, value.arg[0], factors[0] >> shift);
        return factors[0] == 1u << shift ? ir_field(l->b, IR_OP_SBFE, value.arg[0], 0, 32 - shift)
                                         : IR_NONE;
    }
    if (value.op != IR_OP_IADD)
        return IR_NONE;
    ir_ref terms[2];
    uint64_t most = 0;
    for (uint32_t i = 0; i < 2; i++) {
        const ir_inst *term = inst_of(l, value.arg[i]);
        if (!is_product(l, term, shift, &factors[i]))
            return IR_NONE;
        terms[i] = term->arg[0];
        most += (uint64_t)max_of(l, terms[i]) * factors[i];
        if (most >= SIGN_BIT)
            return IR_NONE;
    }
    ir_ref row = scaled(l, terms[0], factors[0] >> shift);
    return ir_add(l->b, row, scaled(l, terms[1], factors[1] >> shift));
}

static ir_ref shift_down(lowering *l, ir_ref bytes, uint32_t shift)
{
    if (l->latest.bytes != bytes || l->latest.shift != shift || l->latest.block != l->b->block) {
        ir_op op = max_of(l, bytes) < SIGN_BIT ? IR_OP_SHR : IR_OP_SAR;
        ir_ref index = undo_scaling(l, bytes, shift);
        l->latest.index = index ? index : ir_binary_u32(l->b, op, bytes, shift);
        l->latest.bytes = bytes;
        l->latest.shift = shift;
        l->latest.block = l->b->block;
    }
    return l->latest.index;
}

/* bytes >> shift, for memory that ends below MAX_SMALL_RANGE. The shift is signed, which lets a
 * constant be added after it and neighbouring accesses share it: an index is then negative only
 * if the offset is past the end, whether or not the host wraps it back to bytes. */
ir_ref element_index(lowering *l, ir_ref bytes, uint32_t shift)
{
    const ir_inst *sum = inst_of(l, bytes);
    uint32_t constant = 0;
    if (sum->op == IR_OP_CONST)
        return ir_u32(l->b, sum->arg[0] >> shift);
    if (sum->op != IR_OP_IADD || !ir_match_u32(l->b, sum->arg[1], &constant) ||
        constant >= SMALL_CONSTANT ||
        (constant & low_bits(shift) && inst_of(l, sum->arg[0])->low_zeros < shift))
        return shift_down(l, bytes, shift);
    return plus(l, shift_down(l, sum->arg[0], shift), constant >> shift);
}

/* Leaves no extra, and a skip of whole elements. Offsets that are past the end of a small binding
 * stay past it. */
static span merge_small(lowering *l, span where, uint32_t shift)
{
    uint32_t constant = 0;
    if (where.extra == IR_ZERO && !(where.skip & low_bits(shift)))
        return where;
    if (ir_match_u32(l->b, where.extra, &constant) && constant < SMALL_CONSTANT) {
        where.skip += constant;
        where.extra = IR_ZERO;
    }
    ir_ref added = plus(l, IR_ZERO, where.skip & low_bits(shift));
    where.skip &= ~low_bits(shift);
    if (where.extra != IR_ZERO)
        added = ir_add(l->b, ir_binary_u32(l->b, IR_OP_UMIN, where.extra, MAX_SMALL_RANGE), added);
    if (added != IR_ZERO)
        where.bytes = ir_add(l->b, ir_binary_u32(l->b, IR_OP_UMIN, where.bytes, SIGN_BIT), added);
    where.extra = IR_ZERO;
    return where;
}

static ir_ref host_offset(lowering *l, const site *s)
{
    if (!(s->facts & KEY_HAS_OFFSET))
        return IR_ZERO;
    ir_ref offset = read_datum(l, GCNSPV_DATA_BUFFER_OFFSET, s->resource);
    /* Scalar loads ignore the base's low bits. */
    return s->is_scalar && !starts_at_a_word(s) ? ir_binary_u32(l->b, IR_OP_AND, offset, ~3u)
                                                : offset;
}

/* The host makes the check. */
static ir_ref robust_index(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok)
{
    ir_builder *b = l->b;
    l->out->required_features |= GCNSPV_FEATURE_ROBUST_BUFFERS;
    where = merge_small(l, where, shift);
    ir_ref index = element_index(l, where.bytes, shift);
    ir_ref start = host_offset(l, s);
    uint32_t room = start != IR_ZERO ? SIGN_BIT - 1
                    : where.skip     ? ~(uint32_t)UINT16_MAX
                                     : UINT32_MAX;
    if (max_of(l, where.bytes) > room)
        index = ir_binary_u32(b, IR_OP_UMIN, index, SIGN_BIT >> shift);
    if (start != IR_ZERO)
        index = ir_add(b, index, ir_binary_u32(b, IR_OP_SHR, start, shift));
    index = plus(l, index, where.skip >> shift);
    return ok == IR_TRUE ? index : ir_select(b, ok, index, ir_u32(b, OUTSIDE >> shift));
}

static ir_ref whole_offset(lowering *l, const site *s, span where)
{
    if (s->facts & KEY_LARGE) {
        ir_ref added = add_saturating(l, where.extra, ir_u32(l->b, where.skip));
        return add_saturating(l, where.bytes, added);
    }
    where = merge_small(l, where, 0);
    if (where.skip && max_of(l, where.bytes) > ~(uint32_t)UINT16_MAX)
        where.bytes = ir_binary_u32(l->b, IR_OP_UMIN, where.bytes, SIGN_BIT);
    return plus(l, where.bytes, where.skip);
}

/* Even a robust host may return anything from an atomic that is out of range. */
static slot binding_slot(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok,
                         slot_purpose purpose)
{
    ir_builder *b = l->b;
    uint32_t memory = resource_memory(l, s);
    if (host_checks_range(l, s) && purpose != SLOT_MODIFY)
        return (slot){memory, robust_index(l, s, where, shift, ok), IR_TRUE};

    if (s->is_scalar && !starts_at_a_word(s))
        where.bytes = ir_binary_u32(b, IR_OP_AND, where.bytes, ~3u);
    ir_ref bytes = whole_offset(l, s, where);
    bool is_wide_atomic = purpose == SLOT_MODIFY && shift > 2;
    ir_ref last = is_wide_atomic ? add_saturating(l, bytes, ir_u32(b, 4)) : bytes;
    ir_ref size = read_datum(l, GCNSPV_DATA_BUFFER_SIZE, s->resource);
    ok = ir_and(l->b, ok, ir_binary(b, IR_OP_ULT, last, size));
    bytes = ir_add(b, bytes, host_offset(l, s));
    return (slot){memory, ir_binary_u32(b, IR_OP_SHR, bytes, shift), ok};
}

/* The shader has made the V#'s checks, and the host keeps the access within what is mapped. */
static slot array_slot(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok)
{
    ir_builder *b = l->b;
    ir_ref bytes = add_saturating(l, whole_offset(l, s, where), s->base[0]);
    ir_ref index = ir_select(b, ok, ir_binary_u32(b, IR_OP_SHR, bytes, shift), IR_ZERO);
    return (slot){resource_memory(l, s), ir_vector(b, (ir_ref[]){index, s->base[1]}, 2), ok};
}

slot find_slot(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok,
               slot_purpose purpose)
{
    switch (s->target) {
    case TARGET_BINDING: return binding_slot(l, s, where, shift, ok, purpose);
    case TARGET_ARRAY: return array_slot(l, s, where, shift, ok);
    case TARGET_PAGES: return page_slot(l, s, where, shift, ok);
    default: return local_slot(l, s, where, shift, ok, purpose);
    }
}

ir_ref byte_in_word(lowering *l, const site *s, span where)
{
    ir_builder *b = l->b;
    ir_ref bytes = plus(l, ir_add(b, where.bytes, where.extra), where.skip);
    if (s->target == TARGET_PAGES || s->target == TARGET_ARRAY)
        bytes = ir_add(b, bytes, s->base[0]);
    else if (!starts_at_a_word(s))
        bytes = ir_add(b, bytes, host_offset(l, s));
    return ir_binary_u32(b, IR_OP_AND, bytes, 3);
}
