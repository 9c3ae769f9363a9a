/* Control flow that a wave takes as one: branches, gotos, calls and jump tables. */
#include "tests/generated/writer.h"

enum { MAX_ROOMS = 4, CASES = 4 };

bool write_uniform_if(writer *w)
{
    scope s = {0};
    label otherwise = new_label(w);
    put_wave_branch(w, otherwise);
    open_scope(w, &s);
    write_block(w);
    bool has_else = chance(w, 50);
    if (has_else)
        put_branch(w, GCN_OP_S_BRANCH, s.exit);
    put_label(w, otherwise);
    if (has_else)
        write_block(w);
    put_label(w, s.exit);
    return true;
}

static void go_back_while_below(writer *w, gcn_operand counter, gcn_operand limit, label target)
{
    put(w, GCN_OP_S_ADD_U32, counter, counter, constant(w, 1));
    put(w, GCN_OP_S_CMP_LT_U32, 0, counter, limit);
    put_branch(w, GCN_OP_S_CBRANCH_SCC1, target);
}

bool write_uniform_loop(writer *w)
{
    scope s = {.is_even = w->profile.has_barriers && is_even(w) && chance(w, 70)};
    s.counter = push_counter(w, false);
    put_move(w, s.counter, GCN_INT_0);
    label header = new_label(w);
    label side_door = new_label(w);
    bool is_irreducible = !s.is_even && chance(w, 25);
    if (is_irreducible)
        put_wave_branch(w, side_door);
    open_scope(w, &s);
    s.next = new_label(w);
    put_label(w, header);
    write_block(w);
    put_label(w, side_door);
    if (is_irreducible)
        write_block(w);
    put_label(w, s.next);

    gcn_operand limit = constant(w, 2 + below(w, 2));
    if (!s.is_even && chance(w, 50)) {
        limit = S_TEMP;
        put(w, GCN_OP_S_AND_B32, limit, scalar_source(w), constant(w, 3));
    }
    go_back_while_below(w, s.counter, limit, header);
    put_label(w, s.exit);
    if (chance(w, 30))
        observe(w, s.counter);
    return true;
}

/* Blocks that jump to one another at random. Every jump backwards spends from one counter. */
bool write_maze(writer *w)
{
    label rooms[MAX_ROOMS + 1];
    uint32_t count = 2 + below(w, MAX_ROOMS - 1);
    scope s = {.counter = push_counter(w, false)};
    put_move(w, s.counter, GCN_INT_0);
    open_scope(w, &s);
    for (uint32_t i = 0; i < count; i++)
        rooms[i] = new_label(w);
    rooms[count] = s.exit;

    if (chance(w, 70))
        put_wave_branch(w, rooms[1 + below(w, count - 1)]);
    for (uint32_t i = 0; i < count; i++) {
        put_label(w, rooms[i]);
        write_block(w);
        if (chance(w, 60))
            put_wave_branch(w, rooms[i + 1 + below(w, count - i)]);
        if (chance(w, 60)) {
            gcn_operand limit = constant(w, 2 + below(w, 4));
            go_back_while_below(w, s.counter, limit, rooms[below(w, i + 1)]);
        }
    }
    put_label(w, s.exit);
    return true;
}

/* A break or continue of the whole wave, over any number of levels. */
bool write_wave_exit(writer *w)
{
    const scope *target = NULL;
    bool may_leave_lanes = risks(w);
    for (const scope *s = w->frame.scope; s && !s->is_even && !s->is_function; s = s->outer) {
        if (s->diverges && !s->looping && !may_leave_lanes)
            break;
        target = s;
        if (chance(w, 45) || (s->diverges && !may_leave_lanes))
            break;
    }
    if (target)
        put_wave_branch(w, chance(w, 60) ? target->exit : target->next);
    return target != NULL;
}

bool write_early_end(writer *w)
{
    if (is_divergent(w) && !risks(w))
        return false;
    label carry_on = new_label(w);
    put_wave_branch(w, carry_on);
    observe(w, vector_source(w));
    put_ending(w);
    put_label(w, carry_on);
    return true;
}

static void put_distance(writer *w, gcn_op op, unsigned dst, unsigned first, label target,
                         label origin)
{
    item *sum = put(w, op, dst, first, GCN_LITERAL);
    sum->kind = ITEM_DISTANCE;
    sum->target = target;
    sum->origin = origin;
}

static void put_address_of(writer *w, unsigned pair, label target)
{
    label origin = new_label(w);
    put(w, GCN_OP_S_GETPC_B64, pair, 0, 0);
    put_label(w, origin);
    put_distance(w, GCN_OP_S_ADD_U32, pair, pair, target, origin);
    put(w, GCN_OP_S_ADDC_U32, pair + 1, pair + 1, GCN_INT_0);
}

static void put_table(writer *w, label table, const label cases[CASES], label origin)
{
    uint8_t section = w->frame.section;
    w->frame.section = SECTION_TABLES;
    put_label(w, table);
    for (uint32_t i = 0; i < CASES; i++) {
        item *entry = put_inst(w, (gcn_inst){0});
        entry->kind = ITEM_TABLE_ENTRY;
        entry->target = cases[i];
        entry->origin = origin;
    }
    w->frame.section = section;
}

/* Jumps by an offset from a table, or into a row of branches. */
static void put_dispatch(writer *w, const label cases[CASES])
{
    label base = new_label(w);
    bool loads_offset = chance(w, 60);
    put(w, chance(w, 50) ? GCN_OP_S_AND_B32 : GCN_OP_S_MIN_U32, S_TEMP, S_TEMP,
        constant(w, CASES - 1));
    put(w, GCN_OP_S_LSHL_B32, S_TEMP, S_TEMP, constant(w, 2));
    if (loads_offset) {
        label table = new_label(w);
        put_table(w, table, cases, base);
        put_address_of(w, S_DESCRIPTOR, table);
        put_scalar_load(w, GCN_OP_S_LOAD_DWORD, S_TEMP, S_DESCRIPTOR, S_TEMP);
    }
    put_address_of(w, S_DESCRIPTOR, base);
    put(w, GCN_OP_S_ADD_U32, S_DESCRIPTOR, S_DESCRIPTOR, S_TEMP);
    put(w, GCN_OP_S_ADDC_U32, S_DESCRIPTOR + 1, S_DESCRIPTOR + 1, GCN_INT_0);
    put(w, GCN_OP_S_SETPC_B64, 0, S_DESCRIPTOR, 0);
    put_label(w, base);
    for (uint32_t i = 0; i < CASES && !loads_offset; i++)
        put_branch(w, GCN_OP_S_BRANCH, cases[i]);
}

bool write_jump_table(writer *w)
{
    label arms[CASES];
    label cases[CASES];
    scope s = {0};
    put_move(w, S_TEMP, scalar_source(w));
    open_scope(w, &s);
    arms[CASES - 1] = s.exit;
    for (uint32_t i = 0; i < CASES - 1; i++)
        arms[i] = new_label(w);
    for (uint32_t i = 0; i < CASES; i++)
        cases[i] = arms[chance(w, 70) ? i : below(w, CASES)];
    put_dispatch(w, cases);
    for (uint32_t i = 0; i < CASES - 1; i++) {
        put_label(w, arms[i]);
        write_block(w);
        if (chance(w, 70))
            put_branch(w, GCN_OP_S_BRANCH, s.exit);
    }
    put_label(w, s.exit);
    return true;
}

static void put_call(writer *w, const function *callee)
{
    if (!is_gfx7(w) && chance(w, 40)) {
        item *call = put(w, GCN_OP_S_CALL_B64, callee->return_address, 0, 0);
        call->kind = ITEM_BRANCH;
        call->target = callee->entry;
    } else {
        put_address_of(w, S_DESCRIPTOR, callee->entry);
        put(w, GCN_OP_S_SWAPPC_B64, callee->return_address, S_DESCRIPTOR, 0);
    }
}

bool write_call(writer *w)
{
    uint32_t index = below(w, MAX_FUNCTIONS);
    if (!(w->frame.callable >> index & 1))
        return false;
    put_call(w, &w->functions[index]);
    return true;
}

/* The return belongs to the root, so that a call that outlives this statement still comes back. */
static void put_function(writer *w, const function *f, uint32_t index)
{
    frame outer = w->frame;
    scope s = {.diverges = chance(w, 60), .is_function = true};
    w->frame.scope = NULL;
    w->frame.section = (uint8_t)(SECTION_FIRST_FUNCTION - index);
    w->frame.depth = MAX_DEPTH - FUNCTION_DEPTH;
    open_scope(w, &s);
    put_label(w, f->entry);
    write_block(w);
    w->frame.statement = 0;
    put(w, GCN_OP_S_SETPC_B64, 0, f->return_address, 0);
    w->frame = outer;
}

/* Defines a function, which the children may call. */
bool write_function_scope(writer *w)
{
    if (w->function_count == MAX_FUNCTIONS || w->frame.section != SECTION_MAIN)
        return false;
    uint32_t index = w->function_count++;
    function *f = &w->functions[index];
    *f = (function){new_label(w), (gcn_operand)(S_RETURN_ADDRESSES + 2 * index)};
    put_function(w, f, index);
    w->frame.masks += MASKS_PER_LEVEL * FUNCTION_DEPTH;
    w->frame.counters += FUNCTION_DEPTH;
    w->frame.callable |= 1u << index;
    write_block(w);
    put_call(w, f);
    return true;
}
