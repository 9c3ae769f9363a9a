#include "recompiler/geometry/general.h"

#include "recompiler/ir/guest_memory.h"

static ir_ref work_address(ir_builder *b, ir_ref base, ir_ref offset, uint32_t imm)
{
    ir_inst address = {.op = IR_OP_LDS_ADDRESS,
                       .type = IR_ADDRESS,
                       .imm = IR_LDS_WORK | imm,
                       .arg = {offset, base}};
    return ir_build_in_place(b, &address);
}

static ir_ref word_address(pass *p, ir_ref base, ir_ref index)
{
    return work_address(p->b, base, multiply_by(p->b, index, 4), 0);
}

ir_ref load_work(pass *p, ir_ref base, ir_ref index)
{
    return ir_typed(p->b, IR_OP_LOAD_INVARIANT, IR_B32, IR_TRUE, word_address(p, base, index),
                    IR_NONE);
}

ir_ref load_changing(pass *p, ir_ref base, ir_ref index)
{
    return ir_typed(p->b, IR_OP_LOAD, IR_B32, IR_TRUE, word_address(p, base, index), IR_NONE);
}

void store_work(pass *p, ir_ref on, ir_ref base, ir_ref index, ir_ref value)
{
    ir_typed(p->b, IR_OP_STORE, IR_VOID, on, word_address(p, base, index), value);
}

ir_ref load_header(pass *p, uint32_t word)
{
    return load_work(p, IR_ZERO, ir_u32(p->b, word));
}

void store_header(pass *p, uint32_t word, ir_ref value)
{
    store_work(p, IR_TRUE, IR_ZERO, ir_u32(p->b, word), value);
}

void store_dispatch(pass *p, work_dispatch dispatch, ir_ref workgroups)
{
    uint32_t word = WORK_DISPATCHES + 3 * dispatch;
    store_header(p, word, limit_to(p->b, workgroups, DISPATCH_ROW));
    store_header(p, word + 1, divide_up(p->b, workgroups, DISPATCH_ROW));
    store_header(p, word + 2, ir_u32(p->b, 1));
}

void add_status(pass *p, ir_ref on, uint32_t status)
{
    ir_ref word = ir_u32(p->b, WORK_STATUS);
    ir_ref old = load_changing(p, IR_ZERO, word);
    store_work(p, on, IR_ZERO, word, ir_binary_u32(p->b, IR_OP_OR, old, status));
}

ir_ref slab_start(pass *p, work_word region, ir_ref index, slab_part part)
{
    const work_plan *work = p->g->work;
    uint32_t size = region == WORK_PATCH_SLABS ? work->patch_slab : work->group_slab;
    return increase_by(p->b, scale_and_add(p->b, index, size, load_header(p, region)), part.start);
}

void place_ring(pass *p, ir_ring ring, work_word region, ir_ref index, slab_part part)
{
    if (part.size)
        p->rings[ring] = (ring_place){slab_start(p, region, index, part), part.size};
}

/* gfx7's M0 is a second limit on LDS, and nearly always a constant. */
static ir_ref apply_limit(ir_builder *b, const ir_inst *address, uint32_t *size)
{
    uint32_t constant = 0;
    if (!address->arg[1] || ir_at(b->fn, address->arg[1])->op == IR_OP_UNDEF)
        return IR_TRUE;
    if (!ir_match_u32(b, address->arg[1], &constant))
        return is_below(b, address->arg[0], address->arg[1]);
    *size = min_u32(*size, constant & ~3u);
    return IR_TRUE;
}

static ir_ref zero_of(ir_builder *b, ir_type type)
{
    static const ir_ref zeros[] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    return type == IR_B64 ? ir_constant(b, type, 0) : ir_vector(b, zeros, ir_type_words(type));
}

/* The 64 vertices of a group are interleaved by words, and an ES names only its own. */
static ir_ref interleave(pass *p, ir_ref offset)
{
    ir_builder *b = p->b;
    ir_ref row = multiply_by(b, divide_by(b, offset, 4), 4 * p->threads);
    return ir_add(b, row, scale_and_add(b, p->thread, 4, modulo_by(b, offset, 4)));
}

ir_ref reach_ring(launch *l, ir_inst *inst)
{
    pass *p = l->user;
    ir_builder *b = p->b;
    if (!ir_has(inst, IR_MEMORY))
        return ir_build_in_place(b, inst);
    ir_inst address = address_of(l, inst);
    ir_ring ring = (ir_ring)address.flags;
    ring_place place = p->rings[ring];
    if (ring == IR_RING_LDS && p->shared_size)
        return ir_build_in_place(b, inst);
    ir_ref is_within = apply_limit(b, &address, &place.size);
    if (!place.size)
        return inst->type == IR_VOID ? IR_FALSE : zero_of(b, (ir_type)inst->type);

    bool is_private = ring == IR_RING_ESGS || ring == IR_RING_GSVS;
    bool is_ordered = p->threads && !is_private && p->written_rings >> ring & 1;
    if (ring == IR_RING_ESGS && p->stage->shader->parts & PART_EXPORT)
        address.arg[0] = interleave(p, address.arg[0]);
    p->shares_work |= is_ordered;
    inst->arg[0] = ir_and(b, inst->arg[0], is_within);
    inst->arg[1] =
        work_address(b, place.base, address.arg[0],
                     (is_ordered ? IR_LDS_ORDERED : 0) | (uint32_t)ring << IR_LDS_RING_SHIFT |
                         place.size << IR_LDS_SIZE_SHIFT);
    ir_type type = (ir_type)inst->type;
    ir_ref value = ir_build_in_place(b, inst);
    return type == IR_VOID ? value : ir_select(b, is_within, value, zero_of(b, type));
}

/* A stage that is emitted alone is only read, so any place will do. */
static ir_ref read_attribute(launch *l, ir_inst *inst)
{
    pass *p = l->user;
    if (!l->route->lone)
        workspace_fail(p->b->space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "the draw needs compute passes, which have no vertex attributes: lift it "
                       "with its fetch shader");
    return load_header(p, inst->imm % GCNSPV_WORK_HEADER_WORDS);
}

void begin_pass(pass *p, const general *g, const route_stage *stage, const ir_function *model,
                uint32_t threads)
{
    *p = (pass){.c = &p->l.c, .g = g, .stage = stage, .is_auxiliary = !model, .threads = threads};
    begin_launch(&p->l, g->route, stage, model);
    p->b = p->l.b;
    p->l.hook = reach_ring;
    p->l.attribute_hook = read_attribute;
    p->l.user = p;
    p->written_rings = model ? rings_used(model, true) : 0;
    if (threads)
        p->thread = ir_read_input(p->b, IR_INPUT_LOCAL_ID, threads - 1);
}

static uint32_t find_work_access(const ir_function *fn)
{
    uint32_t access = GCNSPV_ACCESS_READ;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (!ir_has(inst, IR_MEMORY) || !ir_has(inst, IR_EFFECT))
            continue;
        const ir_inst *address = ir_at(fn, inst->arg[1]);
        if (address->op == IR_OP_LDS_ADDRESS && address->imm & IR_LDS_WORK)
            access |= GCNSPV_ACCESS_WRITE |
                      (inst->op == IR_OP_STORE && !inst->flags ? 0 : GCNSPV_ACCESS_ATOMIC);
    }
    return access;
}

void end_pass(pass *p, work_dispatch dispatch)
{
    route *r = p->g->route;
    route_module *module = add_module(
        r, p->stage, p->threads ? GCNSPV_STAGE_COMPUTE : GCNSPV_STAGE_VERTEX, end_launch(&p->l));
    shader_info *shader = &module->shader;
    shader->lds_size = p->shared_size;
    shader->shares_work = p->shares_work;
    shader->work_access = find_work_access(module->fn);
    if (p->is_auxiliary)
        mark_auxiliary(module);
    if (!p->threads)
        return;
    shader->group_size[0] = shader->group_threads = p->threads;
    shader->group_size[1] = shader->group_size[2] = 1;
    shader->group_waves = (p->threads + shader->wave_size - 1) / shader->wave_size;
    r->work.dispatches[r->work.pass_count++] = dispatch;
    if (!p->is_auxiliary)
        choose_module_form(r, module);
}

static ir_ref workgroup_index(pass *p)
{
    ir_ref column = ir_read_input(p->b, IR_INPUT_GROUP_ID, UINT32_MAX);
    ir_ref row = ir_read_input(p->b, IR_INPUT_GROUP_ID + 1, UINT32_MAX);
    return scale_and_add(p->b, row, DISPATCH_ROW, column);
}

ir_scope begin_workgroup(pass *p, ir_ref count, ir_ref *index)
{
    *index = workgroup_index(p);
    return ir_begin_if(p->c, is_below(p->b, *index, count));
}

ir_scope begin_batch(pass *p, ir_ref count, ir_ref *index)
{
    *index = scale_and_add(p->b, workgroup_index(p), BATCH_THREADS, p->thread);
    return ir_begin_if(p->c, is_below(p->b, *index, count));
}
