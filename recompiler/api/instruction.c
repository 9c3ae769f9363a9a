#include <gcnspv/instructions.h>

#include "decoder/decoder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The bits of the first word that give the encoding and the opcode. */
static const struct {
    const char *name;
    uint32_t mask;
} encodings[GCN_ENC_COUNT] = {
    [GCN_ENC_INVALID] = {"encoding", 0xfc000000}, [GCN_ENC_SOP2] = {"SOP2", 0xff800000},
    [GCN_ENC_SOPK] = {"SOPK", 0xff800000},        [GCN_ENC_SOP1] = {"SOP1", 0xff80ff00},
    [GCN_ENC_SOPC] = {"SOPC", 0xffff0000},        [GCN_ENC_SOPP] = {"SOPP", 0xffff0000},
    [GCN_ENC_SMEM] = {"SMEM", 0xfffc0000},        [GCN_ENC_VOPC] = {"VOPC", 0xfffe0000},
    [GCN_ENC_VOP2] = {"VOP2", 0xfe000000},        [GCN_ENC_VOP1] = {"VOP1", 0xfe01fe00},
    [GCN_ENC_VOP3] = {"VOP3", 0xffff0000},        [GCN_ENC_VOP3P] = {"VOP3P", 0xffff0000},
    [GCN_ENC_VINTRP] = {"VINTRP", 0xfc030000},    [GCN_ENC_DS] = {"DS", 0xfffc0000},
    [GCN_ENC_MUBUF] = {"MUBUF", 0xfffc0000},      [GCN_ENC_MTBUF] = {"MTBUF", 0xfc070000},
    [GCN_ENC_FLAT] = {"FLAT", 0xfdfcc000},        [GCN_ENC_SCRATCH] = {"SCRATCH", 0xfdfcc000},
    [GCN_ENC_GLOBAL] = {"GLOBAL", 0xfdfcc000},    [GCN_ENC_MIMG] = {"MIMG", 0xfdfc0001},
    [GCN_ENC_EXP] = {"EXP", 0xfc000000},
};

static void name_unknown(const gcnspv_lift_info *info, const gcn_inst *inst,
                         gcnspv_instruction *out)
{
    uint32_t word, mask = encodings[inst->encoding].mask;
    memcpy(&word, (const char *)info->code + inst->offset, sizeof word);
    if (inst->encoding == GCN_ENC_SMEM && gcn_is_gfx7(info->isa))
        mask = 0xffc00000;
    (void)snprintf(out->name, sizeof out->name, "%s %08" PRIx32, encodings[inst->encoding].name,
                   word & mask);
}

gcnspv_status gcnspv_describe_instruction(const gcnspv_lift_info *info, uint32_t offset,
                                          gcnspv_instruction *instruction)
{
    static const gcnspv_flow flows[] = {
        [GCN_FLOW_NEXT] = GCNSPV_FLOW_NEXT,
        [GCN_FLOW_JUMP] = GCNSPV_FLOW_JUMP,
        [GCN_FLOW_BRANCH] = GCNSPV_FLOW_BRANCH,
        [GCN_FLOW_CALL] = GCNSPV_FLOW_CALL,
        [GCN_FLOW_INDIRECT] = GCNSPV_FLOW_INDIRECT,
        [GCN_FLOW_INDIRECT_CALL] = GCNSPV_FLOW_INDIRECT_CALL,
        [GCN_FLOW_END] = GCNSPV_FLOW_END,
    };
    if (!info || info->struct_size < offsetof(gcnspv_lift_info, registers) || !instruction ||
        instruction->struct_size < sizeof *instruction)
        return GCNSPV_ERROR_ARGUMENT;
    gcn_target target = {info->isa, info->wave_size ? info->wave_size : 64};
    *instruction = (gcnspv_instruction){.struct_size = instruction->struct_size};
    if (!gcn_is_isa(target.isa) || !gcn_has_wave_size(target.isa, target.wave_size) ||
        !info->code || offset % 4 || offset / 4 >= info->code_size / 4)
        return GCNSPV_ERROR_ARGUMENT;

    gcn_inst inst;
    gcn_status status = gcn_decode(target, info->code, info->code_size / 4, offset / 4, &inst);
    if (status == GCN_UNKNOWN_OPCODE) {
        name_unknown(info, &inst, instruction);
        return GCNSPV_ERROR_UNSUPPORTED;
    }
    (void)snprintf(instruction->name, sizeof instruction->name, "%s",
                   gcn_op_name(target.isa, (gcn_op)inst.op));
    if (status != GCN_OK)
        return GCNSPV_ERROR_INVALID_CODE;
    instruction->size = inst.size;
    instruction->flow = flows[gcn_inst_flow(&inst)];
    if (instruction->flow >= GCNSPV_FLOW_JUMP && instruction->flow <= GCNSPV_FLOW_CALL)
        instruction->target = gcn_branch_target(&inst);
    return GCNSPV_OK;
}
