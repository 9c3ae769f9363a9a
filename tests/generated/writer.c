/* Appends items to a script, and keeps track of where they stand. */
#include "tests/generated/writer.h"

#include "decoder/opcode_map.h"

#include <stdio.h>
#include <stdlib.h>

static void require_room(uint32_t count, uint32_t capacity, const char *what)
{
    if (count < capacity)
        return;
    fprintf(stderr, "the generator has no room for more %s\n", what);
    abort();
}

uint32_t below(writer *w, uint32_t limit)
{
    return random_below(&w->random, limit);
}

bool chance(writer *w, uint32_t percent)
{
    return below(w, 100) < percent;
}

bool risks(writer *w)
{
    return chance(w, w->profile.risk);
}

bool has_op(const writer *w, gcn_op op)
{
    return slot_of(w->script->target.isa, op) < GCN_SLOT_COUNT;
}

gcn_op pick_op(writer *w, const gcn_op *ops, uint32_t count)
{
    for (;;) {
        gcn_op op = ops[below(w, count)];
        if (has_op(w, op))
            return op;
    }
}

gcn_operand constant(writer *w, uint32_t value)
{
    if (value <= 64)
        return (gcn_operand)(GCN_INT_0 + value);
    if (~value < 16)
        return (gcn_operand)(GCN_INT_MINUS_1 + ~value);
    w->literal = value;
    return GCN_LITERAL;
}

gcn_inst instruction(const writer *w, gcn_op op, unsigned dst, unsigned first, unsigned second)
{
    return plain_inst(w->script->target.isa, op, dst, first, second);
}

static bool needs_vop3(const gcn_inst *inst)
{
    if (inst->encoding != GCN_ENC_VOP2 && inst->encoding != GCN_ENC_VOPC)
        return false;
    if (gcn_info((gcn_op)inst->op)->flags & GCN_LANE_SELECT)
        return false;
    return !gcn_is_vgpr(inst->src[1]) || inst->sdst != GCN_VCC_LO || inst->src[2] != GCN_VCC_LO;
}

item *put_inst(writer *w, gcn_inst inst)
{
    script *s = w->script;
    require_room(s->item_count, MAX_ITEMS, "items");
    inst.literal = w->literal;
    if (needs_vop3(&inst))
        inst.encoding = GCN_ENC_VOP3;
    item *added = &s->items[s->item_count++];
    *added = (item){.statement = w->frame.statement, .section = w->frame.section, .inst = inst};
    return added;
}

item *put(writer *w, gcn_op op, unsigned dst, unsigned first, unsigned second)
{
    return put_inst(w, instruction(w, op, dst, first, second));
}

void put3(writer *w, gcn_op op, unsigned dst, unsigned first, unsigned second, unsigned third)
{
    gcn_inst inst = instruction(w, op, dst, first, second);
    inst.src[2] = (gcn_operand)third;
    put_inst(w, inst);
}

void put_move(writer *w, unsigned dst, unsigned source)
{
    put(w, dst >= GCN_VGPR0 ? GCN_OP_V_MOV_B32 : GCN_OP_S_MOV_B32, dst, source, 0);
}

void put_mask_move(writer *w, unsigned dst, unsigned source)
{
    put(w, MASK_OP(w, S_MOV), dst, source, 0);
}

void put_compare(writer *w, gcn_op op, unsigned dst, unsigned first, unsigned second)
{
    gcn_inst inst = instruction(w, op, 0, first, second);
    inst.sdst = (gcn_operand)dst;
    put_inst(w, inst);
}

void put_vector_add(writer *w, unsigned dst, unsigned first, unsigned second)
{
    put(w, is_gfx7(w) ? GCN_OP_V_ADD_CO_U32 : GCN_OP_V_ADD_NC_U32, dst, first, second);
}

void put_control(writer *w, gcn_op op)
{
    put(w, op, 0, 0, 0);
}

void put_branch(writer *w, gcn_op op, label target)
{
    item *branch = put(w, op, 0, 0, 0);
    branch->kind = ITEM_BRANCH;
    branch->target = target;
}

label new_label(writer *w)
{
    require_room(w->label_count, MAX_LABELS, "labels");
    return (label)w->label_count++;
}

void put_label(writer *w, label name)
{
    item *mark = put_inst(w, (gcn_inst){0});
    mark->kind = ITEM_LABEL;
    mark->target = name;
}

frame begin_statement(writer *w)
{
    script *s = w->script;
    frame outer = w->frame;
    require_room(s->statement_count, MAX_STATEMENTS, "statements");
    s->parents[s->statement_count] = outer.statement;
    w->frame.statement = (uint16_t)s->statement_count++;
    return outer;
}

gcn_operand push_mask(writer *w)
{
    require_room(w->frame.masks, MASKS_PER_LEVEL * LEVELS, "masks");
    return (gcn_operand)(S_MASK_STACK + 2 * w->frame.masks++);
}

gcn_operand push_counter(writer *w, bool in_vgpr)
{
    require_room(w->frame.counters, LEVELS, "counters");
    return (gcn_operand)((in_vgpr ? V_COUNTER_STACK : S_COUNTER_STACK) + w->frame.counters++);
}

void open_scope(writer *w, scope *s)
{
    s->outer = w->frame.scope;
    s->next = s->exit = new_label(w);
    w->frame.scope = s;
}

bool is_one_wave(const writer *w)
{
    return group_lanes(w->script) == w->script->target.wave_size;
}

bool is_divergent(const writer *w)
{
    const scope *s = w->frame.scope;
    while (s && !s->diverges)
        s = s->outer;
    return s != NULL;
}

bool is_even(const writer *w)
{
    const scope *s = w->frame.scope;
    while (s && s->is_even)
        s = s->outer;
    return s == NULL;
}
