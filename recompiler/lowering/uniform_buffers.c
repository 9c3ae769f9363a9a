/* A shader's constants are a uniform buffer where the host allows it: some drivers read those much
 * faster. It is declared as rows of four words, the one layout that every host takes. */
#include "recompiler/lowering/lowering.h"

/* Vulkan promises 12 to a stage. The rest are left to the caller. */
enum { MOST_UNIFORM_BUFFERS = 8 };

bool claim_uniform_buffer(lowering *l, const site *s, const spirv_memory *memory)
{
    if (!(s->facts & KEY_CONSTANTS) || !(l->host->features & GCNSPV_FEATURE_UNIFORM_BUFFERS) ||
        l->is_cpu || spirv_may_change(memory) || l->uniform_buffer_count == MOST_UNIFORM_BUFFERS)
        return false;
    l->uniform_buffer_count++;
    l->out->required_features |= GCNSPV_FEATURE_UNIFORM_BUFFERS;
    return true;
}

/* No binding reaches the last row, so that stands for all that is out of range. */
static ir_ref within_rows(lowering *l, ir_ref row)
{
    const uint32_t last = SPIRV_UNIFORM_ROWS - 1;
    row = max_of(l, row) <= last ? row : ir_binary_u32(l->b, IR_OP_UMIN, row, last);
    if (!(l->host->workarounds & GCNSPV_WORKAROUND_INLINED_UNIFORMS))
        return row;
    /* Any word that the driver can't know would do. */
    ir_ref unknown = read_datum(l, GCNSPV_DATA_ALIGNMENT_MASK, 0);
    return ir_binary(l->b, IR_OP_UMIN, row, ir_binary_u32(l->b, IR_OP_OR, unknown, last));
}

/* The words of one access then share their row, and have constant places in it. */
static ir_ref split_index(lowering *l, ir_ref index, uint32_t shift, ir_ref *rest)
{
    const ir_inst sum = *inst_of(l, index);
    uint32_t constant = 0;
    if (sum.op == IR_OP_IADD && inst_of(l, sum.arg[0])->low_zeros >= shift &&
        ir_match_u32(l->b, sum.arg[1], &constant)) {
        *rest = ir_u32(l->b, constant & low_bits(shift));
        index = plus(l, sum.arg[0], constant & ~low_bits(shift));
    } else {
        *rest = sum.low_zeros >= shift ? IR_ZERO
                                       : ir_binary_u32(l->b, IR_OP_AND, index, low_bits(shift));
    }
    return ir_binary_u32(l->b, IR_OP_SHR, index, shift);
}

static ir_ref read_row(lowering *l, uint32_t memory, ir_ref row, ir_ref word)
{
    ir_inst place = {.op = IR_OP_OPERANDS, .type = IR_ADDRESS, .arg = {within_rows(l, row), word}};
    ir_inst read = {.op = IR_OP_READ_INVARIANT, .type = word ? IR_B32 : IR_B32X4};
    return host_access(l, read, IR_TRUE, (slot){memory, ir_build_in_place(l->b, &place), IR_TRUE});
}

ir_ref read_uniform_buffer(lowering *l, slot place, uint32_t words)
{
    if (words == 4)
        return read_row(l, place.memory, place.index, IR_NONE);
    ir_ref element = IR_NONE, values[2];
    ir_ref row = split_index(l, place.index, words == 1 ? 2 : 1, &element);
    for (uint32_t i = 0; i < words; i++)
        values[i] = read_row(l, place.memory, row, plus(l, scaled(l, element, words), i));
    return ir_vector(l->b, values, words);
}
