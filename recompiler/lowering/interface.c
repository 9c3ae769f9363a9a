/* The module's bindings, inputs and data, each added when the code first needs it. */
#include "recompiler/ir/stage.h"
#include "recompiler/lowering/lowering.h"

_Noreturn void lowering_refuse(const lowering *l, const char *reason)
{
    workspace_fail(l->space, GCNSPV_ERROR_UNSUPPORTED, l->b->origin, "%s", reason);
}

void add_caveat(lowering *l, gcnspv_caveat_kind kind, const char *text)
{
    for (uint32_t i = 0; i < l->out->caveats.count; i++)
        if (l->out->caveats.items[i].text == text)
            return;
    LIST_ADD_LASTING(l->space, l->out->caveats) =
        (gcnspv_caveat){kind, l->b ? l->b->origin : GCNSPV_NO_OFFSET, text};
}

uint32_t add_memory(lowering *l, spirv_memory memory)
{
    LIST_ADD_LASTING(l->space, l->out->memories) = memory;
    return l->out->memories.count - 1;
}

uint32_t add_buffer(lowering *l, gcnspv_binding_kind kind, uint32_t resource, uint32_t access)
{
    uint32_t number = l->layout->first_binding + l->out->bindings.count;
    LIST_ADD_LASTING(l->space, l->out->bindings) = (gcnspv_binding){.kind = kind,
                                                                    .set = l->layout->set,
                                                                    .binding = number,
                                                                    .descriptor_count = 1,
                                                                    .resource = resource,
                                                                    .access = access};
    return add_memory(l, (spirv_memory){.kind = SPIRV_MEMORY_BUFFER,
                                        .set = l->layout->set,
                                        .binding = number,
                                        .written = access & GCNSPV_ACCESS_WRITE});
}

/* Nothing says where the page table's accesses go, nor a generic module's. */
bool may_be_aliased(const lowering *l, uint32_t resource)
{
    const resource_plan *plan = l->plan;
    const planned_resource *planned = &plan->resources[resource];
    if (!(planned->uses & USE_CHANGING))
        return false;
    if (is_table(planned))
        return plan->access & GCNSPV_ACCESS_WRITE;
    if (l->paged_access && (l->paged_access | planned->access) & GCNSPV_ACCESS_WRITE)
        return true;
    if (!l->keys)
        return plan->resource_count > 1 && plan->access & GCNSPV_ACCESS_WRITE;
    return l->keys[resource].facts & KEY_ALIASED;
}

uint32_t resource_memory(lowering *l, const site *s)
{
    lazy_memory *memory = &l->resource_memories[s->resource];
    if (!*memory) {
        const planned_resource *planned = &l->plan->resources[s->resource];
        gcnspv_binding_kind kind =
            is_table(planned) ? GCNSPV_BINDING_BUFFER_ARRAY : GCNSPV_BINDING_STORAGE_BUFFER;
        *memory = 1 + add_buffer(l, kind, s->resource, planned->access);
        spirv_memory *added = &LIST_LAST(l->out->memories);
        if (is_table(planned)) {
            added->non_uniform = planned->uses & USE_VARYING_ENTRY;
            added->elements = LIST_LAST(l->out->bindings).descriptor_count =
                l->layout->table_capacity;
        }
        added->aliased = may_be_aliased(l, s->resource);
        /* The hardware writes every store through, so a flag publishes all that came before. */
        added->coherent = planned->uses & USE_ORDER ||
                          (l->plan->uses & USE_ORDER && (added->written || added->aliased));
        if (claim_uniform_buffer(l, s, added)) {
            added->kind = SPIRV_MEMORY_UNIFORM;
            LIST_LAST(l->out->bindings).kind = GCNSPV_BINDING_UNIFORM_BUFFER;
        }
    }
    return *memory - 1;
}

uint32_t find_input(lowering *l, gcnspv_varying wanted)
{
    spirv_interface *stage = &l->out->stage;
    for (uint32_t i = 0; i < stage->inputs.count; i++) {
        const gcnspv_varying *known = &stage->inputs.items[i];
        if (known->kind == wanted.kind && known->index == wanted.index &&
            known->interpolation == wanted.interpolation)
            return IR_PORT_VARYING + i;
    }
    LIST_ADD_LASTING(l->space, stage->inputs) = wanted;
    return IR_PORT_VARYING + stage->inputs.count - 1;
}

static uint32_t find_datum(lowering *l, datum_list *list, gcnspv_datum datum)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i].index == datum.index && list->items[i].source == datum.source)
            return i;
    LIST_ADD_LASTING(l->space, *list) = datum;
    return list->count - 1;
}

static bool is_live(const lowering *l, ir_ref ref)
{
    const ir_inst *helper =
        inst_of(l, inst_of(l, ref)->op == IR_OP_NOT ? inst_of(l, ref)->arg[0] : IR_NONE);
    return helper->op == IR_OP_PORT_READ && helper->imm == IR_PORT_HELPER;
}

/* The host itself drops a helper invocation's stores and atomics. */
static ir_ref without_live(const lowering *l, const ir_inst *access, ir_ref on, slot place)
{
    const ir_inst *test = inst_of(l, on);
    bool is_single =
        access->op == IR_OP_WRITE || (access->op == IR_OP_MODIFY && is_single_atomic(access));
    if (!is_single || !l->b->fn->is_per_lane ||
        l->out->memories.items[place.memory].kind == SPIRV_MEMORY_PRIVATE)
        return on;
    if (test->op == IR_OP_AND && is_live(l, test->arg[0]))
        return test->arg[1];
    return is_live(l, on) ? IR_TRUE : on;
}

ir_ref host_access(lowering *l, ir_inst access, ir_ref on, slot place)
{
    if (on != IR_TRUE && l->draw)
        on = without_live(l, &access, on, place);
    /* It is a loop of exchanges, which might never end for a helper invocation. */
    if (access.op == IR_OP_MODIFY && !is_single_atomic(&access) &&
        l->shader->stage == GCNSPV_STAGE_PIXEL)
        on = ir_and(l->b, ir_not(l->b, ir_read_port(l->b, IR_PORT_HELPER, 0)), on);
    access.imm = place.memory;
    access.arg[0] = on;
    access.arg[1] = place.index;
    return ir_build_in_place(l->b, &access);
}

static slot push_constant_slot(lowering *l, uint32_t word)
{
    if (!l->push)
        l->push = 1 + add_memory(l, (spirv_memory){.kind = SPIRV_MEMORY_PUSH,
                                                   .offset = l->layout->push_constant_offset});
    if (word == l->out->pushed_words)
        l->out->memories.items[l->push - 1].words = ++l->out->pushed_words;
    return (slot){l->push - 1, ir_u32(l->b, word), IR_TRUE};
}

static slot overflow_slot(lowering *l, uint32_t word)
{
    if (!l->overflow)
        l->overflow =
            1 + add_buffer(l, GCNSPV_BINDING_DATA, GCNSPV_NO_RESOURCE, GCNSPV_ACCESS_READ);
    return (slot){l->overflow - 1, ir_u32(l->b, word), IR_TRUE};
}

ir_ref read_datum(lowering *l, gcnspv_data_source source, uint32_t index)
{
    uint32_t word = find_datum(l, &l->out->data, (gcnspv_datum){source, index});
    uint32_t room = l->layout->push_constant_size / 4;
    slot place = word < room ? push_constant_slot(l, word) : overflow_slot(l, word - room);
    return host_access(l, (ir_inst){.op = IR_OP_READ_INVARIANT, .type = IR_B32}, IR_TRUE, place);
}

ir_ref read_constant(lowering *l, gcnspv_data_source source, uint32_t index, uint32_t max)
{
    uint32_t id = find_datum(l, &l->out->constants, (gcnspv_datum){source, index});
    return ir_read_input(l->b, IR_INPUT_CONSTANT + id, max);
}
