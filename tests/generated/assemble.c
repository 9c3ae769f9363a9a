/* Lays out a script's remaining items, and encodes them. */
#include "decoder/opcode_map.h"
#include "tests/generated/script.h"

typedef struct assembler {
    const script *script;
    program *out;
    uint32_t words_before[MAX_LABELS];
    bool is_named[GCN_NONE + 1];
} assembler;

static uint32_t vgpr_field(gcn_operand operand, unsigned first_bit)
{
    return (operand & 0xffu) << first_bit;
}

static void add_scalar_memory(program *p, const gcn_inst *inst, uint32_t opcode)
{
    const gcn_memory *m = &inst->memory;
    uint32_t dst = inst->dst;
    if (p->target.isa == GCNSPV_ISA_GFX7) {
        add_word(p, 0xc0000000 | opcode << 22 | dst << 15 | m->base / 2u << 9 | m->soffset);
    } else {
        add_word(p, 0xf4000000 | opcode << 18 | dst << 6 | m->base / 2u);
        add_word(p, (uint32_t)m->soffset << 25);
    }
}

static void add_data_share(program *p, const gcn_inst *inst, uint32_t opcode)
{
    const gcn_memory *m = &inst->memory;
    add_word(p, 0xd8000000 | opcode << 18 | (uint32_t)m->offset);
    add_word(p, vgpr_field(m->address, 0) | vgpr_field(m->data, 8) | vgpr_field(m->data1, 16) |
                    vgpr_field(inst->dst, 24));
}

static void add_buffer(program *p, const gcn_inst *inst, uint32_t opcode)
{
    const gcn_memory *m = &inst->memory;
    add_word(p, 0xe0000000 | opcode << 18 | (uint32_t)m->glc << 14 | (uint32_t)m->offen << 12 |
                    (uint32_t)m->offset);
    add_word(p, vgpr_field(m->address, 0) | vgpr_field(m->data, 8) | m->base / 4u << 16 |
                    (uint32_t)m->soffset << 24);
}

static void add_any(program *p, const gcn_inst *inst)
{
    gcn_op op = (gcn_op)inst->op;
    uint32_t slot = slot_of(p->target.isa, op);
    switch (gcn_info(op)->encoding) {
    case GCN_ENC_SMEM: add_scalar_memory(p, inst, slot - GCN_SLOT_SMEM); break;
    case GCN_ENC_DS: add_data_share(p, inst, slot - GCN_SLOT_DS); break;
    case GCN_ENC_MUBUF: add_buffer(p, inst, slot - GCN_SLOT_MUBUF); break;
    case GCN_ENC_SOPP:
        add_control(p, op);
        p->words[p->count - 1] |= inst->simm16;
        break;
    default: add_inst(p, inst); break;
    }
}

static void note_names(assembler *a)
{
    for (uint32_t i = 0; i < a->script->item_count; i++) {
        const item *it = &a->script->items[i];
        if (it->kind == ITEM_INITIALIZER || a->script->is_removed[it->statement])
            continue;
        const gcn_operand operands[] = {it->inst.dst,         it->inst.src[0],
                                        it->inst.src[1],      it->inst.src[2],
                                        it->inst.memory.data, it->inst.memory.address};
        for (uint32_t n = 0; n < COUNT(operands); n++)
            a->is_named[operands[n]] = true;
    }
}

static bool is_needed(const assembler *a, const item *it)
{
    if (it->kind != ITEM_INITIALIZER)
        return !a->script->is_removed[it->statement];
    bool is_pair = gcn_info((gcn_op)it->inst.op)->dst == GCN_TYPE_B64;
    return a->is_named[it->inst.dst] || a->is_named[it->inst.dst + is_pair];
}

/* Returns whether it added an instruction. */
static bool add_item(assembler *a, const item *it)
{
    uint32_t here = (uint32_t)a->out->count;
    if (it->kind == ITEM_LABEL)
        a->words_before[it->target] = here;
    if (it->kind == ITEM_LABEL || !is_needed(a, it))
        return false;

    uint32_t distance = 4 * (a->words_before[it->target] - a->words_before[it->origin]);
    if (it->kind == ITEM_TABLE_ENTRY) {
        add_word(a->out, distance);
        return false;
    }
    gcn_inst inst = it->inst;
    if (it->kind == ITEM_BRANCH)
        inst.simm16 = (uint16_t)(a->words_before[it->target] - here - 1);
    if (it->kind == ITEM_DISTANCE)
        inst.literal = distance;
    add_any(a->out, &inst);
    return true;
}

static uint32_t add_sections(assembler *a)
{
    uint32_t instructions = 0;
    a->out->count = 0;
    for (uint32_t section = 0; section < SECTION_COUNT; section++)
        for (uint32_t i = 0; i < a->script->item_count; i++)
            if (a->script->items[i].section == section)
                instructions += add_item(a, &a->script->items[i]);
    return instructions;
}

uint32_t script_assemble(const script *s, program *out)
{
    assembler a = {.script = s, .out = out};
    out->target = s->target;
    note_names(&a);
    add_sections(&a); /* finds the labels */
    return add_sections(&a);
}
