/* A GS stores each vertex to its ring at a place that it works out from its own count, and the
 * hardware counts the emits by itself. Nothing reads the ring until the wave is done, and ACO does
 * move stores past their emit. So in general the vertices go out at the end. */
#include "recompiler/geometry/native.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/support/pair_map.h"

enum { MAX_PRIVATE_WORDS = 4096, MAX_UNROLLED = 64, ESGS_ROW = 256 };

#define NO_WORD UINT32_MAX

static ir_ref attach_count(launch *l, ir_inst *inst)
{
    ir_builder *b = l->b;
    uint32_t variable = *(const uint32_t *)l->user;
    ir_ref count = ir_get(&l->c, variable);
    if (inst->op == IR_OP_EMIT) {
        inst->arg[1] = count;
        if (inst->flags & IR_EMIT_VERTEX)
            ir_set(&l->c, variable, ir_select(b, inst->arg[0], increase_by(b, count, 1), count));
    } else if (ring_of_access(b->fn, inst) == IR_RING_GSVS) {
        ir_inst address = address_of(l, inst);
        address.arg[1] = count;
        address.is_settled = false;
        inst->arg[1] = ir_build_in_place(b, &address);
    }
    return ir_build_in_place(b, inst);
}

ir_function *prepare_geometry(route *r)
{
    launch l;
    begin_launch(&l, r, r->geometry, r->geometry->fn);
    l.drops_barriers = true;
    for (uint32_t i = 0; i < MAX_CORNERS; i++)
        l.inputs[IR_STAGE_VERTEX_OFFSET + i] = ir_u32(l.b, i < r->shape.corners ? i : 0);
    run_stage(&l, r->geometry->fn);
    ir_function *fn = make_per_lane(r, r->geometry, end_launch(&l));
    if (!fn)
        return NULL;
    begin_launch(&l, r, r->geometry, fn);
    uint32_t count = ir_new_variable(&l.c, IR_ZERO);
    l.hook = attach_count;
    l.user = &count;
    run_stage(&l, fn);
    return end_launch(&l);
}

/* ---- The proof that the counts are equal ---- */

typedef struct sum {
    ir_ref base;
    uint32_t constant;
} sum;

static sum split_sum(const ir_function *fn, ir_ref value)
{
    const ir_inst *inst = ir_at(fn, value);
    if (inst->op == IR_OP_CONST)
        return (sum){IR_ZERO, inst->arg[0]};
    if (inst->op == IR_OP_IADD && ir_is_const(fn, inst->arg[1]))
        return (sum){inst->arg[0], ir_at(fn, inst->arg[1])->arg[0]};
    return (sum){value, 0};
}

typedef struct equality {
    workspace *space;
    const ir_function *fn;
    pair_map assumed;
    word_list pending; /* pairs */
} equality;

static void claim(equality *e, ir_ref own, ir_ref count)
{
    if (own == count || ir_at(e->fn, own)->op == IR_OP_UNDEF ||
        pair_map_get(&e->assumed, own, count))
        return;
    pair_map_put(&e->assumed, own, count, true);
    LIST_ADD(e->space, e->pending) = own;
    LIST_ADD(e->space, e->pending) = count;
}

/* By induction: two values are equal if they are made alike from values that are taken to be. */
static bool prove_claims(equality *e)
{
    while (e->pending.count) {
        ir_inst *y = ir_at(e->fn, LIST_POP(e->pending));
        ir_inst *x = ir_at(e->fn, LIST_POP(e->pending));
        bool is_alike = x->op == IR_OP_PHI ? x->block == y->block
                                           : x->op == IR_OP_IADD || x->op == IR_OP_SELECT;
        if (x->op != y->op || !is_alike || e->assumed.count > 4 * e->fn->insts.count)
            return false;
        uint32_t count = 0;
        const ir_ref *own = ir_operands(e->fn, x, &count);
        const ir_ref *counted = ir_operands(e->fn, y, &count);
        for (uint32_t i = 0; i < count; i++)
            claim(e, own[i], counted[i]);
    }
    return true;
}

/* Which word of the next vertex a store's address names, if `own` and `count` are equal. */
static uint32_t word_of_vertex(const route *r, const ir_function *fn, const ir_inst *address,
                               ir_ref *own, ir_ref *count)
{
    sum bytes = split_sum(fn, address->arg[0]);
    const ir_inst *scaled = ir_at(fn, bytes.base);
    sum words = {IR_ZERO, 0};
    if (scaled->op == IR_OP_SHL && ir_is_const(fn, scaled->arg[1]) &&
        ir_at(fn, scaled->arg[1])->arg[0] == 2)
        words = split_sum(fn, scaled->arg[0]);
    else if (bytes.base != IR_ZERO)
        return NO_WORD;
    sum counted = split_sum(fn, address->arg[1]);
    uint32_t distance = bytes.constant / 4 + words.constant - counted.constant;
    *own = words.base;
    *count = counted.base;
    bool is_inside = distance % r->shape.most_vertices == 0 && distance < r->shape.geometry_item;
    return is_inside ? distance / r->shape.most_vertices : NO_WORD;
}

static bool stores_only_next_vertex(const route *r, const ir_function *fn)
{
    equality e = {r->space, fn, .pending = {0}};
    pair_map_init(&e.assumed, r->space, 16);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *store = ir_at(fn, ref);
        ir_ref own = IR_NONE;
        ir_ref count = IR_NONE;
        if (ring_of_access(fn, store) != IR_RING_GSVS)
            continue;
        if (store->op != IR_OP_STORE || access_type(fn, store) != IR_B32 ||
            word_of_vertex(r, fn, ir_at(fn, store->arg[1]), &own, &count) >= MAX_EXPORT_WORDS)
            return false;
        claim(&e, own, count);
    }
    return prove_claims(&e);
}

/* ---- The stage ---- */

/* What stands for a thread's item of the GSVS ring. */
typedef enum item_form {
    KEEPS_NEXT_VERTEX, /* every store is provably to that, so it can go out at its emit */
    KEEPS_VALUES,      /* every store has a fixed place, so each word is a plain value */
    KEEPS_ARRAY
} item_form;

typedef struct geometry_stage {
    launch l;
    const ir_function *fn;
    const export_links *inputs;
    const ir_function *copy;
    item_form keeps;
    uint32_t first_variable; /* without the array: one for each word that is kept */
    uint32_t count;          /* these two are variables too */
    uint32_t first_cuts;     /* a bit for each vertex that follows a cut */
    ir_ref emitted;          /* while the copy shader is inlined: the number of its vertex */
    /* A copy of the inputs follows the array, if the shader chooses among them. */
    uint32_t input_start, private_words;
} geometry_stage;

static void set_where(geometry_stage *gs, ir_ref on, uint32_t variable, ir_ref value)
{
    ir_set(&gs->l.c, variable, ir_select(gs->l.b, on, value, ir_get(&gs->l.c, variable)));
}

static ir_ref private_address(geometry_stage *gs, ir_ref word)
{
    ir_builder *b = gs->l.b;
    ir_ref offset = multiply_by(b, limit_to(b, word, gs->private_words - 1), 4);
    return ir_with_imm(b, IR_OP_LDS_ADDRESS, IR_ADDRESS, offset, 0);
}

static ir_ref load_private(geometry_stage *gs, ir_ref word)
{
    return ir_typed(gs->l.b, IR_OP_LOAD, IR_B32, IR_TRUE, private_address(gs, word), IR_NONE);
}

static void store_private(geometry_stage *gs, ir_ref on, ir_ref word, ir_ref value)
{
    ir_typed(gs->l.b, IR_OP_STORE, IR_VOID, on, private_address(gs, word), value);
}

static ir_ref read_input(geometry_stage *gs, uint32_t vertex, uint32_t word)
{
    uint32_t slot = word < MAX_EXPORT_WORDS ? gs->inputs->slots[word] : 0;
    if (!slot || vertex >= gs->l.route->shape.corners)
        return IR_ZERO;
    return read_link(gs->l.b, IR_LINK_INPUT, slot - 1, ir_u32(gs->l.b, vertex));
}

static ir_ref load_input(geometry_stage *gs, ir_ref offset)
{
    ir_builder *b = gs->l.b;
    uint32_t constant = 0;
    if (ir_match_u32(b, offset, &constant))
        return read_input(gs, constant % ESGS_ROW / 4, constant / ESGS_ROW);
    ir_ref vertex = divide_by(b, modulo_by(b, offset, ESGS_ROW), 4);
    ir_ref word =
        scale_and_add(b, divide_by(b, offset, ESGS_ROW), gs->l.route->shape.corners, vertex);
    return load_private(gs, increase_by(b, word, gs->input_start));
}

static void copy_inputs(geometry_stage *gs)
{
    uint32_t corners = gs->l.route->shape.corners;
    for (uint32_t i = 0; gs->input_start + i < gs->private_words; i++) {
        ir_ref value = read_input(gs, i % corners, i / corners);
        store_private(gs, IR_TRUE, ir_u32(gs->l.b, gs->input_start + i), value);
    }
}

static ir_ref reach_item(geometry_stage *gs, const ir_inst *access, ir_ref offset)
{
    ir_builder *b = gs->l.b;
    ir_ref words[IR_MAX_OPERANDS];
    uint32_t count = ir_type_words(access_type(b->fn, access));
    ir_ref first = divide_by(b, offset, 4);
    for (uint32_t i = 0; i < count; i++) {
        /* One more word takes what is out of range. */
        ir_ref word = limit_to(b, increase_by(b, first, i), gs->l.route->shape.geometry_item);
        ir_ref data = access->op == IR_OP_STORE ? ir_extract(b, access->arg[2], i) : IR_NONE;
        uint32_t variable = gs->first_variable + ir_at(b->fn, word)->arg[0];
        if (gs->keeps == KEEPS_VALUES && data)
            set_where(gs, access->arg[0], variable, data);
        else if (gs->keeps == KEEPS_VALUES)
            words[i] = ir_get(&gs->l.c, variable);
        else if (data)
            store_private(gs, access->arg[0], word, data);
        else
            words[i] = load_private(gs, word);
    }
    return access->op == IR_OP_STORE ? IR_FALSE : ir_vector(b, words, count);
}

static ir_ref copy_word(geometry_stage *gs, const ir_inst *load, ir_ref offset)
{
    ir_builder *b = gs->l.b;
    if (gs->keeps != KEEPS_NEXT_VERTEX)
        return reach_item(gs, load, scale_and_add(b, gs->emitted, 4, offset));
    uint32_t word = ir_at(b->fn, offset)->arg[0] / 4 / gs->l.route->shape.most_vertices;
    return ir_get(&gs->l.c, gs->first_variable + word);
}

/* `vertex` is none for a cut. */
static void send(geometry_stage *gs, ir_ref on, ir_ref vertex)
{
    launch *l = &gs->l;
    ir_inst message = {
        .op = IR_OP_EMIT, .flags = vertex ? IR_EMIT_VERTEX : IR_EMIT_CUT, .arg = {IR_TRUE}};
    ir_scope guard = ir_begin_if(&l->c, on);
    gs->emitted = vertex;
    if (vertex)
        run_stage(l, gs->copy);
    gs->emitted = IR_NONE;
    ir_build_in_place(l->b, &message);
    ir_end_if(&l->c, guard);
}

static uint32_t cut_words(const geometry_stage *gs)
{
    return (gs->l.route->shape.most_vertices + 31) / 32;
}

/* The bit of that vertex, if it is in this word of the cuts. */
static ir_ref cut_bit(ir_builder *b, ir_ref vertex, uint32_t word)
{
    ir_ref is_there = one_if(b, is_equal_to(b, divide_by(b, vertex, 32), word));
    return ir_binary(b, IR_OP_SHL, is_there, modulo_by(b, vertex, 32));
}

static void lower_emit(geometry_stage *gs, const ir_inst *inst)
{
    ir_builder *b = gs->l.b;
    ir_ref on = inst->arg[0];
    ir_ref count = increase_by(b, inst->arg[1], inst->flags & IR_EMIT_VERTEX ? 1 : 0);
    if (gs->keeps == KEEPS_NEXT_VERTEX) {
        ir_ref fits = is_below_constant(b, inst->arg[1], gs->l.route->shape.most_vertices);
        if (inst->flags & IR_EMIT_VERTEX)
            send(gs, ir_and(b, on, fits), inst->arg[1]);
        if (inst->flags & IR_EMIT_CUT)
            send(gs, on, IR_NONE);
        return;
    }
    set_where(gs, on, gs->count, count);
    for (uint32_t i = 0; inst->flags & IR_EMIT_CUT && i < cut_words(gs); i++) {
        ir_ref bit = cut_bit(b, count, i);
        set_where(gs, on, gs->first_cuts + i, ir_or(b, bit, ir_get(&gs->l.c, gs->first_cuts + i)));
    }
}

static void send_kept_vertex(geometry_stage *gs, ir_ref on, ir_ref vertex)
{
    ir_builder *b = gs->l.b;
    ir_ref cuts = IR_ZERO;
    for (uint32_t i = 0; i < cut_words(gs); i++) {
        ir_ref bit = cut_bit(b, vertex, i);
        cuts = ir_or(b, cuts, ir_and(b, bit, ir_get(&gs->l.c, gs->first_cuts + i)));
    }
    send(gs, ir_not(b, is_equal_to(b, cuts, 0)), IR_NONE);
    send(gs, on, vertex);
}

static void send_kept_vertices(geometry_stage *gs)
{
    ir_builder *b = gs->l.b;
    uint32_t most = gs->l.route->shape.most_vertices;
    ir_ref count = ir_get(&gs->l.c, gs->count);
    if (gs->keeps == KEEPS_ARRAY) {
        ir_counted_loop loop = ir_begin_for(&gs->l.c, IR_ZERO, limit_to(b, count, most));
        send_kept_vertex(gs, IR_TRUE, loop.index);
        ir_end_for(&gs->l.c, loop);
    }
    for (uint32_t n = 0; gs->keeps == KEEPS_VALUES && n < most; n++) {
        ir_ref vertex = ir_u32(b, n);
        send_kept_vertex(gs, is_below(b, vertex, count), vertex);
    }
}

static ir_ref lower_geometry(launch *l, ir_inst *inst)
{
    geometry_stage *gs = l->user;
    if (inst->op == IR_OP_EXPORT)
        return ir_build_in_place(l->b, inst);
    if (inst->op == IR_OP_EMIT) {
        lower_emit(gs, inst);
        return IR_FALSE;
    }
    ir_inst address = address_of(l, inst);
    if (gs->emitted)
        return copy_word(gs, inst, address.arg[0]);
    if (address.flags == IR_RING_ESGS)
        return load_input(gs, address.arg[0]);
    if (gs->keeps != KEEPS_NEXT_VERTEX)
        return reach_item(gs, inst, address.arg[0]);
    ir_ref unused = IR_NONE;
    const ir_inst *old = ir_at(gs->fn, ir_at(gs->fn, l->c.view.current)->arg[1]);
    uint32_t word = word_of_vertex(l->route, gs->fn, old, &unused, &unused);
    set_where(gs, inst->arg[0], gs->first_variable + word, inst->arg[2]);
    return IR_FALSE;
}

/* Whether it does nothing but export words of the first vertex in its ring, or results of them. */
static bool only_copies(const route *r, const ir_function *fn)
{
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op == IR_OP_INPUT)
            return false;
        if (!ir_has(inst, IR_MEMORY) && !is_sample(inst))
            continue;
        if (ring_of_access(fn, inst) != IR_RING_GSVS || inst->op == IR_OP_STORE ||
            !moves_words(fn, inst, 0))
            return false;
        const ir_inst *offset = ir_at(fn, ir_at(fn, inst->arg[1])->arg[0]);
        uint32_t row = 4 * r->shape.most_vertices;
        if (offset->op != IR_OP_CONST || offset->arg[0] % row ||
            offset->arg[0] / row >= MAX_EXPORT_WORDS)
            return false;
    }
    return true;
}

/* Its offsets are not in the GS's code, which is what a message would quote. */
static ir_function *prepare_copy(route *r)
{
    launch l;
    begin_launch(&l, r, r->last, r->last->fn);
    l.drops_barriers = true;
    l.inputs[IR_STAGE_COPY_OFFSET] = IR_ZERO;
    run_stage(&l, r->last->fn);
    ir_function *fn = make_per_lane(r, r->last, end_launch(&l));
    for (ir_ref ref = IR_FIRST_FREE_REF; fn && ref < fn->insts.count; ref++)
        ir_at(fn, ref)->origin = GCNSPV_NO_OFFSET;
    return fn && only_copies(r, fn) ? fn : NULL;
}

static const char *plan_memory(const route *r, geometry_stage *gs)
{
    const ir_function *fn = gs->fn;
    bool chooses_inputs = false;
    bool is_small =
        r->shape.most_vertices <= MAX_UNROLLED && r->shape.geometry_item < MAX_PRIVATE_WORDS;
    gs->keeps = is_small ? KEEPS_VALUES : KEEPS_ARRAY;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        ir_ring ring = ring_of_access(fn, inst);
        if (ring == IR_RING_COUNT)
            continue;
        if (!moves_words(fn, inst, 0) || (ring == IR_RING_ESGS && inst->op == IR_OP_STORE))
            return "the geometry shader does more with its rings than move words";
        bool is_fixed = ir_is_const(fn, ir_at(fn, inst->arg[1])->arg[0]);
        chooses_inputs |= ring == IR_RING_ESGS && !is_fixed;
        gs->keeps = ring == IR_RING_GSVS && !is_fixed ? KEEPS_ARRAY : gs->keeps;
    }
    gs->keeps = stores_only_next_vertex(r, fn) ? KEEPS_NEXT_VERTEX : gs->keeps;
    gs->private_words = gs->input_start = gs->keeps == KEEPS_ARRAY ? r->shape.geometry_item + 1 : 0;
    gs->private_words += chooses_inputs ? r->shape.corners * r->shape.export_item : 0;
    return gs->private_words > MAX_PRIVATE_WORDS || (chooses_inputs && !r->shape.export_item)
               ? "the geometry shader's rings are too large for private memory"
               : NULL;
}

/* Returns the first. */
static uint32_t add_variables(launch *l, uint32_t count, ir_ref value)
{
    uint32_t first = l->b->fn->variable_count;
    for (uint32_t i = 0; i < count; i++)
        ir_new_variable(&l->c, value);
    return first;
}

const char *add_native_geometry(route *r, const ir_function *geometry, const export_links *inputs)
{
    geometry_stage gs = {.fn = geometry, .inputs = inputs, .copy = prepare_copy(r)};
    const char *obstacle = gs.copy ? plan_memory(r, &gs) : "the copy shader does more than copy";
    if (obstacle)
        return obstacle;
    launch *l = &gs.l;
    begin_launch(l, r, r->geometry, geometry);
    l->hook = lower_geometry;
    l->user = &gs;
    l->inputs[IR_STAGE_INVOCATION] = read_link(l->b, IR_LINK_INVOCATION, 0, IR_NONE);
    l->inputs[IR_STAGE_PRIMITIVE_ID] =
        inputs->has_patch_id ? read_link(l->b, IR_LINK_INPUT, inputs->word_count - 1, IR_ZERO)
                             : read_link(l->b, IR_LINK_PRIMITIVE_ID, 0, IR_NONE);
    gs.count = add_variables(l, 1, IR_ZERO);
    gs.first_cuts = add_variables(l, cut_words(&gs), IR_ZERO);
    gs.first_variable =
        add_variables(l, gs.keeps == KEEPS_VALUES ? r->shape.geometry_item + 1 : MAX_EXPORT_WORDS,
                      ir_undef(l->b, IR_B32));
    copy_inputs(&gs);
    run_stage(l, geometry);
    send_kept_vertices(&gs);
    const draw_shape *shape = &r->shape;
    obstacle = add_native_module(
        l, r->geometry,
        (spirv_links){SPIRV_STAGE_GEOMETRY, .feeds_rasterizer = true,
                      .input_words = inputs->word_count, .input_vertices = shape->corners,
                      .output_vertices = shape->most_vertices, .invocations = shape->invocations,
                      .output_corners = shape->output_corners});
    r->modules[r->module_count - 1].shader.lds_size = 4 * gs.private_words;
    return obstacle;
}
