/* The guest's arithmetic on a V#: where an access lies, and whether it is in range. */
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

ir_ref add_saturating(lowering *l, ir_ref x, ir_ref y)
{
    if (x == IR_ZERO || y == IR_ZERO)
        return x == IR_ZERO ? y : x;
    if ((uint64_t)max_of(l, x) + max_of(l, y) > UINT32_MAX)
        x = ir_binary(l->b, IR_OP_UMIN, x, ir_not(l->b, y));
    return ir_add(l->b, x, y);
}

static ir_ref records_of(lowering *l, site *s)
{
    if (!s->buffer.records)
        s->buffer.records = read_datum(l, GCNSPV_DATA_BUFFER_RECORDS, s->resource);
    return s->buffer.records;
}

static ir_ref is_below_records(lowering *l, site *s, ir_ref value)
{
    return ir_binary(l->b, IR_OP_ULT, value, records_of(l, s));
}

static ir_ref passes_byte_check(lowering *l, site *s, uint32_t skip, ir_ref last_byte)
{
    ir_builder *b = l->b;
    ir_ref distance = ir_u32(b, skip);
    if (s->is_scalar) {
        ir_ref offset = ir_binary_u32(b, IR_OP_AND, s->offset, ~3u);
        offset = add_saturating(l, offset, add_saturating(l, s->extra, distance));
        ir_ref unit = ir_binary_u32(b, IR_OP_UMAX, s->buffer.stride, 1);
        return is_below_records(l, s, ir_binary(b, IR_OP_UDIV, offset, unit));
    }
    if (l->shader->isa != GCNSPV_ISA_GFX7)
        distance = ir_add(b, distance, last_byte);
    distance = add_saturating(l, s->extra, distance);
    return is_below_records(l, s, add_saturating(l, s->offset, distance));
}

static ir_ref require(lowering *l, ir_ref ok, ir_ref applies, ir_ref passes)
{
    return ir_and(l->b, ok,
                  applies == IR_TRUE ? passes : ir_or(l->b, passes, ir_not(l->b, applies)));
}

/* For the bytes from `skip` to `skip + last_byte` of the access. */
ir_ref in_range(lowering *l, site *s, uint32_t skip, ir_ref last_byte)
{
    const buffer_fields *fields = &s->buffer;
    ir_ref ok = s->valid;
    if (fields->checks_bytes != IR_FALSE)
        ok = require(l, ok, fields->checks_bytes, passes_byte_check(l, s, skip, last_byte));
    if (fields->checks_index != IR_FALSE)
        ok = require(l, ok, fields->checks_index,
                     is_below_records(l, s, s->index ? s->index : IR_ZERO));
    if (fields->checks_offset != IR_FALSE) {
        ir_ref offset = add_saturating(l, s->offset, ir_u32(l->b, skip));
        ok = require(l, ok, fields->checks_offset,
                     ir_binary(l->b, IR_OP_ULT, offset, fields->stride));
    }
    return ok;
}

ir_ref check_bytes(lowering *l, site *s, uint32_t skip, uint32_t bytes)
{
    if (!has_own_checks(s))
        return s->valid;
    return in_range(l, s, skip,
                    s->buffer.checks_bytes != IR_FALSE ? ir_u32(l->b, bytes - 1) : IR_NONE);
}

static ir_ref bits_below(ir_builder *b, ir_ref value, ir_ref count)
{
    return ir_ternary(b, IR_OP_UBFE, value, IR_ZERO, count);
}

/* Groups of indices are interleaved, an element at a time. */
static ir_ref swizzled_offset(lowering *l, const site *s, ir_ref offset)
{
    ir_builder *b = l->b;
    const buffer_fields *fields = &s->buffer;
    ir_ref index = s->index ? s->index : IR_ZERO;
    ir_ref group = ir_binary(b, IR_OP_SHR, index, fields->index_shift);
    ir_ref in_element = bits_below(b, offset, fields->element_shift);
    ir_ref row = ir_binary(b, IR_OP_IMUL, group, fields->stride);
    row = ir_add(b, row, ir_sub(b, offset, in_element));
    row = ir_binary(b, IR_OP_SHL, row, fields->index_shift);
    ir_ref column =
        ir_binary(b, IR_OP_SHL, bits_below(b, index, fields->index_shift), fields->element_shift);
    return ir_add(b, ir_add(b, row, column), in_element);
}

span locate(lowering *l, const site *s, uint32_t skip)
{
    ir_builder *b = l->b;
    const buffer_fields *fields = &s->buffer;
    span where = {s->offset, s->extra, skip};
    if (s->index && fields->swizzles != IR_TRUE && fields->stride != IR_ZERO)
        where.bytes = ir_add(b, ir_binary(b, IR_OP_IMUL, s->index, fields->stride), s->offset);
    if (fields->swizzles != IR_FALSE) {
        ir_ref swizzled = swizzled_offset(l, s, plus(l, s->offset, skip));
        where.bytes = ir_select(b, fields->swizzles, swizzled, plus(l, where.bytes, skip));
        where.skip = 0;
    }
    if (s->words_wrap && where.skip) {
        where.bytes = plus(l, where.bytes, skip);
        where.skip = 0;
    }
    if (s->base[0] && s->target == TARGET_BINDING) {
        where.bytes = ir_add(b, ir_add(b, where.bytes, s->base[0]), where.extra);
        where.extra = IR_ZERO;
    }
    return where;
}

uint32_t site_alignment(const lowering *l, const site *s)
{
    uint32_t zeros = min_u32(inst_of(l, s->offset)->low_zeros, inst_of(l, s->extra)->low_zeros);
    if (s->base[0] && s->target == TARGET_BINDING)
        zeros = min_u32(zeros, inst_of(l, s->base[0])->low_zeros);
    if (!s->index)
        return zeros;
    return min_u32(zeros, (uint32_t)inst_of(l, s->index)->low_zeros +
                              inst_of(l, s->buffer.stride)->low_zeros);
}
