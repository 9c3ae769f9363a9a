/* Loads, stores and barriers, and the guards around the accesses of lanes that may be off. */
#include "recompiler/backend_spirv/emitter.h"

static bool is_narrow(const spirv_view *view)
{
    return view->element < SPIRV_ELEMENT_32;
}

static bool is_on_device(const spirv_emitter *e, const ir_inst *access)
{
    return e->target->memories[access->imm].kind == SPIRV_MEMORY_DEVICE;
}

/* A pointer from an address has no variable to be decorated, so only Volatile makes it coherent. */
static uint32_t write_device_access(spirv_emitter *e, const ir_inst *inst, const spirv_view *view,
                                    uint32_t pointer)
{
    bool is_volatile = inst->op != IR_OP_READ_INVARIANT &&
                       spirv_is_coherent(e, &e->target->memories[view->memory]);
    uint32_t mask = SpvMemoryAccessAlignedMask | (is_volatile ? SpvMemoryAccessVolatileMask : 0u);
    if (inst->op != IR_OP_WRITE)
        return SPIRV_MAKE(e, body, SpvOpLoad, spirv_type_id(e, spirv_element_type(view)), pointer,
                          mask, sizeof(uint32_t));
    SPIRV_PUT(e, body, SpvOpStore, pointer, spirv_id(e, inst->arg[2], view->is_float), mask,
              sizeof(uint32_t));
    return 0;
}

static uint32_t write_load(spirv_emitter *e, const ir_inst *inst, const spirv_view *view,
                           uint32_t pointer)
{
    uint32_t type = spirv_type_id(e, spirv_element_type(view));
    uint32_t id = inst->flags & IR_ACCESS_COHERENT
                      ? SPIRV_MAKE(e, body, SpvOpLoad, type, pointer, SpvMemoryAccessVolatileMask)
                      : SPIRV_MAKE(e, body, SpvOpLoad, type, pointer);
    if (is_narrow(view))
        return SPIRV_MAKE(e, body, SpvOpUConvert, spirv_type_id(e, SPIRV_U32), id);
    return id;
}

static void write_store(spirv_emitter *e, const ir_inst *inst, const spirv_view *view,
                        uint32_t pointer)
{
    uint32_t data = spirv_id(e, inst->arg[2], view->is_float);
    if (is_narrow(view))
        data = SPIRV_MAKE(e, body, SpvOpUConvert, spirv_type_id(e, spirv_element_type(view)), data);
    SPIRV_PUT(e, body, SpvOpStore, pointer, data);
}

/* Returns the result, if there is one. */
static uint32_t write_unguarded(spirv_emitter *e, ir_ref ref)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    const spirv_view *view = &e->views.items[e->view_of[ref]];
    if (spirv_is_image_access(e, inst))
        return spirv_write_image(e, ref);
    if (e->target->memories[view->memory].kind == SPIRV_MEMORY_PUSH)
        return spirv_write_push_constant(e, view, ir_at(e->fn, inst->arg[1])->arg[0]);
    uint32_t pointer = spirv_write_pointer(e, ref);
    if (inst->op == IR_OP_MODIFY)
        return spirv_write_atomic(e, inst, pointer);
    if (is_on_device(e, inst))
        return write_device_access(e, inst, view, pointer);
    if (inst->op != IR_OP_WRITE)
        return write_load(e, inst, view, pointer);
    write_store(e, inst, view, pointer);
    return 0;
}

static ir_ref guard_of(const spirv_emitter *e, uint32_t deferred)
{
    return ir_at(e->fn, e->deferred.items[deferred])->arg[0];
}

void spirv_write_access(spirv_emitter *e, ir_ref ref)
{
    if (ir_at(e->fn, ref)->arg[0] == IR_TRUE) {
        spirv_define(e, ref, write_unguarded(e, ref));
        return;
    }
    LIST_ADD(e->space, e->deferred) = ref;
    e->uses[ref] |= SPIRV_DEFERRED;
}

/* Whether the deferred accesses have to be written before this instruction. An access through
 * the page table can be the `else` of the record of its fault: no lane needs their order. */
bool spirv_must_precede(const spirv_emitter *e, const ir_inst *inst)
{
    for (uint32_t i = 0; i < ir_operand_count(inst); i++) {
        if (e->uses[inst->arg[i]] & SPIRV_DEFERRED)
            return true;
    }
    if (!ir_has(inst, IR_MEMORY))
        return inst->op == IR_OP_BARRIER || inst->op == IR_OP_DISCARD;
    if (inst->op == IR_OP_READ_INVARIANT && inst->arg[0] == IR_TRUE)
        return false;
    ir_ref latest = guard_of(e, e->deferred.count - 1);
    bool starts_else = latest == guard_of(e, 0) && spirv_tested(e, inst->arg[0]) == latest &&
                       is_on_device(e, inst) &&
                       !is_on_device(e, ir_at(e->fn, LIST_LAST(e->deferred)));
    return inst->arg[0] != latest && !starts_else;
}

/* `exits` has the last labels of the two ways, and the accesses from `middle` on are the second's.
 */
static void write_guarded_results(spirv_emitter *e, const uint32_t exits[2], uint32_t middle)
{
    for (uint32_t i = 0; i < e->deferred.count; i++) {
        ir_ref ref = e->deferred.items[i];
        e->uses[ref] &= (uint16_t)~SPIRV_DEFERRED;
        if (!(e->uses[ref] & SPIRV_READ))
            continue;
        uint32_t *id = &e->ids[ref][spirv_is_float(e, ref)];
        uint32_t type = spirv_type_id(e, spirv_own_type(e, ref));
        uint32_t zero = spirv_zero(e, spirv_own_type(e, ref));
        *id = SPIRV_MAKE(e, body, SpvOpPhi, type, *id, exits[i >= middle], zero, exits[i < middle]);
    }
    for (uint32_t i = 0; i < e->deferred.count; i++)
        spirv_cast_if_needed(e, e->deferred.items[i]);
}

/* Returns its last label. */
static uint32_t write_way(spirv_emitter *e, uint32_t label, uint32_t first, uint32_t end,
                          uint32_t merge)
{
    spirv_start_block(e, label);
    for (uint32_t i = first; i < end; i++) {
        ir_ref ref = e->deferred.items[i];
        e->origin = ir_at(e->fn, ref)->origin;
        if (e->source_file)
            spirv_write_line(e, e->origin);
        e->ids[ref][spirv_is_float(e, ref)] = write_unguarded(e, ref);
    }
    SPIRV_PUT(e, body, SpvOpBranch, merge);
    return e->label;
}

void spirv_write_deferred(spirv_emitter *e)
{
    uint32_t count = e->deferred.count, middle = 1;
    while (middle < count && guard_of(e, middle) == guard_of(e, 0))
        middle++;
    uint32_t inside = e->next_id++;
    uint32_t merge = e->next_id++;
    uint32_t otherwise = middle < count ? e->next_id++ : merge;
    SPIRV_PUT(e, body, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    spirv_write_branch(e, guard_of(e, 0), inside, otherwise);
    uint32_t exits[2] = {0, e->label};
    exits[0] = write_way(e, inside, 0, middle, merge);
    if (middle < count)
        exits[1] = write_way(e, otherwise, middle, count, merge);
    spirv_start_block(e, merge);
    write_guarded_results(e, exits, middle);
    e->deferred.count = 0;
}

void spirv_write_barrier(spirv_emitter *e, uint32_t order)
{
    uint32_t semantics = 0;
    if (order & IR_ORDER_SHARED)
        semantics |= SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (order & IR_ORDER_BUFFERS)
        semantics |= SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask;
    if (order & IR_ORDER_BUFFERS && e->has_storage_images)
        semantics |= SpvMemorySemanticsImageMemoryMask;
    if (order & IR_ORDER_WITHOUT_WAITING) {
        if (!semantics || e->target->host->workarounds & GCNSPV_WORKAROUND_MEMORY_BARRIERS)
            return;
        uint32_t device = spirv_u32(e, SpvScopeDevice);
        SPIRV_PUT(e, body, SpvOpMemoryBarrier, device, spirv_u32(e, semantics));
        return;
    }
    if (e->target->links) {
        /* In a control stage, this orders the outputs by itself. */
        uint32_t group = spirv_u32(e, SpvScopeWorkgroup);
        uint32_t own = spirv_u32(e, SpvScopeInvocation);
        SPIRV_PUT(e, body, SpvOpControlBarrier, group, own, spirv_u32(e, 0));
        return;
    }
    if (order & IR_ORDER_SUBGROUP_ONLY)
        spirv_require(e, SPIRV_NEED_SUBGROUP);
    uint32_t scope =
        spirv_u32(e, order & IR_ORDER_SUBGROUP_ONLY ? SpvScopeSubgroup : SpvScopeWorkgroup);
    if (order & IR_ORDER_SUBGROUP_ONLY &&
        e->target->host->workarounds & GCNSPV_WORKAROUND_SUBGROUP_BARRIERS) {
        SPIRV_PUT(e, body, SpvOpMemoryBarrier, scope, spirv_u32(e, semantics));
        return;
    }
    SPIRV_PUT(e, body, SpvOpControlBarrier, scope, scope, spirv_u32(e, semantics));
}
