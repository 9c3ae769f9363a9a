/* The usual access: the host makes its only check, and its offset is a multiple of one value, plus
 * a constant, with no chance of wrapping. Its index then comes straight from that value. */
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

enum { WIDEST_ACCESS = 16 };

/* count * unit + constant, in bytes. */
typedef struct plain_offset {
    ir_ref count;
    uint32_t unit;
    uint64_t constant;
} plain_offset;

static bool split_offset(const lowering *l, ir_ref offset, plain_offset *split)
{
    const ir_inst *term = inst_of(l, offset);
    uint32_t constant = 0;
    if (term->op == IR_OP_CONST) {
        split->constant += term->arg[0];
        return true;
    }
    if (split->count != IR_ZERO)
        return false;
    if (term->op == IR_OP_IADD && ir_match_u32(l->b, term->arg[1], &constant)) {
        split->constant += constant;
        term = inst_of(l, term->arg[0]);
    }
    if (!ir_match_scaled(l->b->fn, term, &split->unit))
        return false;
    split->count = term->arg[0];
    return true;
}

static bool find_plain_offset(const lowering *l, const site *s, plain_offset *found)
{
    uint32_t extra = 0;
    if (!host_checks_range(l, s) || s->facts & KEY_HAS_OFFSET || s->base[0] ||
        s->buffer.swizzles != IR_FALSE || !ir_match_u32(l->b, s->extra, &extra))
        return false;
    *found = (plain_offset){IR_ZERO, 0, extra};
    if (s->index && s->buffer.stride != IR_ZERO) {
        found->count = s->index;
        if (!ir_match_u32(l->b, s->buffer.stride, &found->unit))
            return false;
    }
    return split_offset(l, s->offset, found) && found->unit % 4 == 0 &&
           (uint64_t)max_of(l, found->count) * found->unit + found->constant <=
               UINT32_MAX - WIDEST_ACCESS;
}

bool move_plain_words(lowering *l, const ir_inst *access, const site *s, uint32_t count,
                      ir_ref data, ir_ref *loaded)
{
    ir_builder *b = l->b;
    plain_offset offset;
    if (!find_plain_offset(l, s, &offset))
        return false;
    uint32_t shift = element_shift(count);
    if (bit_field(s->facts, KEY_ALIGNMENT, 3) < shift || (count == 3 && data) ||
        offset.constant & low_bits(shift))
        shift = 2;
    /* The value itself may supply what the unit lacks. */
    if (offset.unit & low_bits(shift)) {
        if (trailing_zeros(offset.unit) + inst_of(l, offset.count)->low_zeros >= shift)
            return false;
        shift = 2;
    }
    l->out->required_features |= GCNSPV_FEATURE_ROBUST_BUFFERS;
    uint32_t memory = resource_memory(l, s);
    ir_ref row = scaled(l, offset.count, offset.unit >> shift);
    uint32_t first = (uint32_t)offset.constant >> shift;
    ir_ref words[IR_MAX_OPERANDS];
    bool is_whole = shift > 2 || count == 1;
    for (uint32_t i = 0; i < (is_whole ? 1 : count); i++) {
        slot place = {memory, row == IR_ZERO ? ir_u32(b, first + i) : plus(l, row, first + i),
                      IR_TRUE};
        if (data)
            host_write(l, access->arg[0], place, is_whole ? data : ir_extract(b, data, i));
        else
            words[i] = host_read(l, access, s, IR_TRUE, place, 1u << (shift - 2));
    }
    if (!data)
        *loaded = !is_whole ? ir_vector(b, words, count) : first_words(l, words[0], count);
    return true;
}
