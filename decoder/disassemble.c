/* gcnspv_disassemble: a linear sweep, which goes on past an instruction that doesn't fall through
 * for as long as an earlier branch leads further. */
#include "decoder/decoder.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct sweep {
    gcn_target target;
    const uint8_t *code;
    size_t size;
    gcnspv_line_fn line;
    void *user;
    int64_t furthest; /* byte offset known to be reached */
    bool has_taken_pc;
    bool has_computed_jump;
} sweep;

static void print_data(const sweep *s, size_t offset, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint32_t)s->code[offset + i] << 8 * i;
    char text[32];
    snprintf(text, sizeof text, size == 4 ? ".long 0x%08" PRIx32 : ".byte 0x%02" PRIx32, value);
    s->line(s->user, (uint32_t)offset, text);
}

static bool falls_through(gcn_flow flow)
{
    return flow != GCN_FLOW_JUMP && flow != GCN_FLOW_INDIRECT && flow != GCN_FLOW_END;
}

/* An unknown opcode is most likely a word of data, and the next word may be code again. */
static size_t step_over(const gcn_inst *inst)
{
    return inst->op == GCN_OP_INVALID ? 4 : inst->size;
}

/* Every path ends in an instruction that doesn't fall through, so none runs past the last. */
static int64_t last_path_end(const sweep *s, size_t offset)
{
    int64_t last = 0;
    gcn_inst inst;
    for (; offset < s->size; offset += step_over(&inst)) {
        gcn_status status = gcn_decode(s->target, s->code, s->size / 4, offset / 4, &inst);
        if (status == GCN_OK && !falls_through(gcn_inst_flow(&inst)) &&
            inst.op != GCN_OP_S_CODE_END)
            last = (int64_t)offset;
    }
    return last;
}

static void reach(sweep *s, int64_t offset)
{
    if (offset > s->furthest && offset < (int64_t)s->size)
        s->furthest = offset;
}

/* Whether control may pass from the instruction to the one after it. */
static bool follow(sweep *s, const gcn_inst *inst)
{
    gcn_flow flow = gcn_inst_flow(inst);
    if (flow == GCN_FLOW_JUMP || flow == GCN_FLOW_BRANCH || flow == GCN_FLOW_CALL)
        reach(s, gcn_branch_target(inst));
    s->has_taken_pc |= inst->op == GCN_OP_S_GETPC_B64;
    /* A jump computed from the PC may go anywhere in the code. Any other one leaves it. */
    bool is_indirect = flow == GCN_FLOW_INDIRECT || flow == GCN_FLOW_INDIRECT_CALL;
    if (is_indirect && s->has_taken_pc && !s->has_computed_jump) {
        s->has_computed_jump = true;
        reach(s, last_path_end(s, inst->offset));
    }
    return falls_through(flow);
}

static void run(sweep *s)
{
    size_t offset = 0;
    while (s->size - offset >= 4) {
        gcn_inst inst;
        gcn_status status = gcn_decode(s->target, s->code, s->size / 4, offset / 4, &inst);
        if (status != GCN_OK) {
            /* The rest of a known instruction must not be taken for a new one. */
            size_t end = offset + step_over(&inst);
            for (; offset < end && s->size - offset >= 4; offset += 4)
                print_data(s, offset, 4);
            continue;
        }
        char text[GCN_FORMAT_SIZE];
        gcn_format(s->target, &inst, text, sizeof text);
        s->line(s->user, inst.offset, text);
        offset += inst.size;
        if (!follow(s, &inst) && s->furthest < (int64_t)offset)
            return;
    }
    for (; offset < s->size; offset++)
        print_data(s, offset, 1);
}

gcnspv_status gcnspv_disassemble(const gcnspv_lift_info *info, gcnspv_line_fn line, void *user)
{
    const size_t least_size = offsetof(gcnspv_lift_info, code_size) + sizeof info->code_size;
    if (!info || !line || info->struct_size < least_size)
        return GCNSPV_ERROR_ARGUMENT;
    if (!gcn_is_isa(info->isa))
        return GCNSPV_ERROR_ARGUMENT;
    uint32_t wave_size = info->wave_size ? info->wave_size : 64;
    if (!gcn_has_wave_size(info->isa, wave_size))
        return GCNSPV_ERROR_ARGUMENT;
    if (!info->code && info->code_size != 0)
        return GCNSPV_ERROR_ARGUMENT;
    if (info->code_size >= GCNSPV_NO_OFFSET)
        return GCNSPV_ERROR_LIMIT;

    sweep s = {.target = {info->isa, wave_size},
               .code = info->code,
               .size = info->code_size,
               .line = line,
               .user = user};
    run(&s);
    return GCNSPV_OK;
}
