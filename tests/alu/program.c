#include "tests/alu/program.h"

#include "decoder/opcode_map.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SOURCE_DPP8 = 233, SOURCE_SDWA = 249, SOURCE_DPP16 = 250 };

uint32_t slot_of(gcnspv_isa isa, gcn_op op)
{
    uint32_t slot = 0;
    while (slot < GCN_SLOT_COUNT && gcn_opcode_map[isa - 1][slot] != op)
        slot++;
    return slot;
}

static gcn_encoding vector_encoding(gcnspv_isa isa, uint32_t slot)
{
    if (slot < GCN_SLOT_VOP2)
        return GCN_ENC_VOPC;
    if (slot < GCN_SLOT_VOP2 + 0x40)
        return GCN_ENC_VOP2;
    if (slot < GCN_SLOT_VOP1)
        return GCN_ENC_VOP3;
    if (slot < GCN_SLOT_VINTRP)
        return GCN_ENC_VOP1;
    if (gcn_info((gcn_op)gcn_opcode_map[isa - 1][slot])->encoding == GCN_ENC_VINTRP)
        return GCN_ENC_INVALID;
    return slot < GCN_SLOT_VOP3P ? GCN_ENC_VOP3 : GCN_ENC_VOP3P;
}

gcn_encoding shortest_encoding(gcnspv_isa isa, gcn_op op)
{
    uint32_t slot = slot_of(isa, op);
    if (slot < GCN_SLOT_SOP2)
        return vector_encoding(isa, slot);
    return slot < GCN_SLOT_SOPP ? (gcn_encoding)gcn_info(op)->encoding : GCN_ENC_INVALID;
}

gcn_inst plain_inst(gcnspv_isa isa, gcn_op op, unsigned dst, unsigned first, unsigned second)
{
    return (gcn_inst){
        .op = (uint16_t)op,
        .encoding = (uint8_t)shortest_encoding(isa, op),
        .dst = (gcn_operand)dst,
        .sdst = GCN_VCC_LO,
        .src = {(gcn_operand)first, (gcn_operand)second, GCN_VCC_LO},
        .op_sel_hi = 7,
        .sdwa = {.src_sel = {GCN_SEL_DWORD, GCN_SEL_DWORD}, .dst_sel = GCN_SEL_DWORD}};
}

void add_word(program *p, uint32_t word)
{
    assert_true(p->count < PROGRAM_CAPACITY);
    p->words[p->count++] = word;
}

static bool is_gfx7(const program *p)
{
    return gcn_is_gfx7(p->target.isa);
}

static uint32_t at(unsigned value, unsigned first_bit)
{
    return (uint32_t)value << first_bit;
}

static uint32_t scalar_word(const gcn_inst *inst, uint32_t slot)
{
    uint32_t dst = at(inst->dst, 16);
    uint32_t sources = inst->src[0] | at(inst->src[1], 8);
    switch (inst->encoding) {
    case GCN_ENC_SOP2: return 0x80000000 | at(slot - GCN_SLOT_SOP2, 23) | dst | sources;
    case GCN_ENC_SOPK: return 0xb0000000 | at(slot - GCN_SLOT_SOPK, 23) | dst | inst->simm16;
    case GCN_ENC_SOP1: return 0xbe800000 | at(slot - GCN_SLOT_SOP1, 8) | dst | inst->src[0];
    default: return 0xbf000000 | at(slot - GCN_SLOT_SOPC, 16) | sources;
    }
}

static uint32_t sdwa_source(const gcn_inst *inst, unsigned i)
{
    return inst->sdwa.src_sel[i] | at(inst->sdwa.sext >> i & 1, 3) | at(inst->neg >> i & 1, 4) |
           at(inst->abs >> i & 1, 5) | at(!gcn_is_vgpr(inst->src[i]), 7);
}

static uint32_t sdwa_word(const gcn_inst *inst)
{
    uint32_t word = (inst->src[0] & 0xffu) | at(sdwa_source(inst, 0), 16);
    if (inst->encoding != GCN_ENC_VOP1)
        word |= at(sdwa_source(inst, 1), 24);
    if (inst->encoding == GCN_ENC_VOPC)
        return word | at(inst->sdst, 8) | at(1, 15);
    return word | at(inst->sdwa.dst_sel, 8) | at(inst->sdwa.dst_unused, 11) | at(inst->clamp, 13) |
           at(inst->omod, 14);
}

static uint32_t dpp_word(const gcn_inst *inst)
{
    const gcn_dpp *dpp = &inst->dpp;
    uint32_t word = (inst->src[0] & 0xffu) | at(dpp->control, 8);
    if (inst->extension == GCN_EXT_DPP8)
        return word;
    for (unsigned i = 0; i < 2; i++)
        word |= at(inst->neg >> i & 1, 20 + 2 * i) | at(inst->abs >> i & 1, 21 + 2 * i);
    return word | at(dpp->fetch_inactive, 18) | at(dpp->bound_ctrl, 19) | at(dpp->bank_mask, 24) |
           at(dpp->row_mask, 28);
}

static void add_short_vector(program *p, const gcn_inst *inst, uint32_t slot)
{
    bool constant_is_second = gcn_info((gcn_op)inst->op)->flags & GCN_K_SRC1;
    uint32_t second = at(inst->src[constant_is_second ? 2 : 1] & 0xffu, 9);
    uint32_t dst = at(inst->dst & 0xffu, 17);
    const uint32_t markers[] = {[GCN_EXT_NONE] = inst->src[0],
                                [GCN_EXT_SDWA] = SOURCE_SDWA,
                                [GCN_EXT_DPP16] = SOURCE_DPP16,
                                [GCN_EXT_DPP8] = SOURCE_DPP8 + inst->dpp.fetch_inactive};
    uint32_t first = markers[inst->extension];
    if (inst->encoding == GCN_ENC_VOPC)
        add_word(p, 0x7c000000 | at(slot, 17) | second | first);
    else if (inst->encoding == GCN_ENC_VOP1)
        add_word(p, 0x7e000000 | at(slot - GCN_SLOT_VOP1, 9) | dst | first);
    else
        add_word(p, at(slot - GCN_SLOT_VOP2, 25) | dst | second | first);

    if (inst->extension == GCN_EXT_SDWA)
        add_word(p, sdwa_word(inst));
    else if (inst->extension != GCN_EXT_NONE)
        add_word(p, dpp_word(inst));
}

static uint32_t long_sources(const gcn_inst *inst)
{
    return inst->src[0] | at(inst->src[1], 9) | at(inst->src[2], 18) | at(inst->neg, 29);
}

static void add_vop3(program *p, const gcn_inst *inst, uint32_t slot)
{
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    uint32_t word = is_gfx7(p) ? 0xd0000000 | at(slot & 0x1ff, 17) | at(slot >> 9, 16)
                               : 0xd4000000 | at(slot, 16);
    word |= info->encoding == GCN_ENC_VOPC ? inst->sdst : inst->dst & 0xffu;
    if (info->flags & GCN_CARRY_OUT)
        word |= at(inst->sdst, 8) | at(inst->clamp && !is_gfx7(p), 15);
    else
        word |= at(inst->abs, 8) | at(inst->op_sel, is_gfx7(p) ? 12 : 11) |
                at(inst->clamp, is_gfx7(p) ? 11 : 15);
    add_word(p, word);
    add_word(p, long_sources(inst) | at(inst->omod, 27));
}

static void add_vop3p(program *p, const gcn_inst *inst, uint32_t slot)
{
    add_word(p, 0xcc000000 | at(slot - GCN_SLOT_VOP3P, 16) | at(inst->clamp, 15) |
                    at(inst->op_sel_hi >> 2, 14) | at(inst->op_sel, 11) |
                    at(inst->neg_hi | inst->abs, 8) | (inst->dst & 0xffu));
    add_word(p, long_sources(inst) | at(inst->op_sel_hi & 3u, 27));
}

gcn_inst add_inst(program *p, const gcn_inst *inst)
{
    size_t start = p->count;
    uint32_t slot = slot_of(p->target.isa, (gcn_op)inst->op);
    if (inst->encoding == GCN_ENC_VOP3P)
        add_vop3p(p, inst, slot);
    else if (inst->encoding == GCN_ENC_VOP3)
        add_vop3(p, inst, slot);
    else if (inst->encoding >= GCN_ENC_VOPC)
        add_short_vector(p, inst, slot);
    else
        add_word(p, scalar_word(inst, slot));

    /* The decoder says whether the literal is part of the instruction. */
    add_word(p, inst->literal);
    gcn_inst decoded;
    if (gcn_decode(p->target, p->words, p->count, start, &decoded) != GCN_OK ||
        decoded.op != inst->op)
        fail_msg("%s was encoded as %08x %08x", gcn_info((gcn_op)inst->op)->name, p->words[start],
                 p->words[start + 1]);
    p->count = start + decoded.size / 4;
    return decoded;
}

void add_plain(program *p, gcn_op op, unsigned dst, unsigned first, unsigned second)
{
    gcn_inst inst = plain_inst(p->target.isa, op, dst, first, second);
    add_inst(p, &inst);
}

static gcn_op move_to(unsigned dst)
{
    return dst >= GCN_VGPR0 ? GCN_OP_V_MOV_B32 : GCN_OP_S_MOV_B32;
}

void add_move(program *p, unsigned dst, unsigned source)
{
    add_plain(p, move_to(dst), dst, source, 0);
}

void add_constant(program *p, unsigned dst, uint32_t value)
{
    gcn_inst inst = plain_inst(p->target.isa, move_to(dst), dst, GCN_LITERAL, 0);
    inst.literal = value;
    add_inst(p, &inst);
}

void add_control(program *p, gcn_op op)
{
    add_word(p, 0xbf800000 | at(slot_of(p->target.isa, op) - GCN_SLOT_SOPP, 16));
}

void add_buffer_access(program *p, gcn_op op, unsigned vgpr, unsigned descriptor, unsigned offset)
{
    enum { IDXEN = 1 << 13 };
    add_word(p, 0xe0000000 | at(slot_of(p->target.isa, op) - GCN_SLOT_MUBUF, 18) | IDXEN | offset);
    add_word(p, at(GCN_INT_0, 24) | at(descriptor / 4, 16) | at(vgpr - GCN_VGPR0, 8));
}

void add_scalar_load(program *p, unsigned dst, unsigned offset)
{
    uint32_t opcode = slot_of(p->target.isa, GCN_OP_S_BUFFER_LOAD_DWORDX8) - GCN_SLOT_SMEM;
    if (is_gfx7(p)) {
        add_word(p, 0xc0000000 | at(opcode, 22) | at(dst, 15) | offset);
    } else {
        add_word(p, 0xf4000000 | at(opcode, 18) | at(dst, 6));
        add_word(p, at(offset, 25));
    }
}
