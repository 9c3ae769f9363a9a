/* The packed form: one subgroup is one whole wave.
 *
 * Where the subgroup is smaller, each invocation holds several lanes, in *slots*: lane = slot *
 * subgroup size + invocation. A value that varies is computed once for each slot, one instruction
 * at a time, and a uniform one just once. Where the subgroup is wider, the invocations past the
 * wave follow its control flow, but have no effect and no vote. */
#include "recompiler/ir/lane_pattern.h"
#include "recompiler/ir/lane_sets.h"
#include "recompiler/ir/liveness.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/skips.h"
#include "recompiler/ir/subgroup.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/support/bits.h"

/* Whether a rule could see more in a value's copies than it saw in the value. */
enum { NO_NEWS, NEW_OPERANDS, REPLACED = 3 };

typedef struct packer {
    const ir_function *old;
    const ir_packing *packing;
    ir_builder b;
    ir_uniformity uniformity;
    const ir_lane_set *sets; /* or NULL */
    const bool *live;
    const ir_skip *skips;
    uint32_t slots;
    uint32_t width; /* the lanes in one slot */
    ir_ref *map;    /* `slots` for each old value */
    uint8_t *news;  /* by old value */
    word_list phis;
    bool has_decided_branch;
    ir_ref invocation;
    ir_ref is_in_wave;
    ir_ref pattern_of; /* the old value that the latest SHUFFLE took its lanes from */
    bool has_pattern;
    ir_lane_values pattern;
} packer;

static ir_ref *mapped(const packer *p, ir_ref old)
{
    return p->map + (size_t)old * p->slots;
}

static bool is_uniform(const packer *p, ir_ref old)
{
    return p->uniformity.values[old] != IR_VARIES;
}

static uint32_t copies_of(const packer *p, ir_ref old)
{
    return is_uniform(p, old) ? 1 : p->slots;
}

static ir_ref lane_of(packer *p, uint32_t slot)
{
    return ir_binary_u32(&p->b, IR_OP_OR, p->invocation, slot * p->width);
}

static ir_ref lower_input(packer *p, const ir_inst *input, uint32_t slot)
{
    ir_builder *b = &p->b;
    const uint32_t *size = p->packing->group_size;
    uint32_t threads = size[0] * size[1] * size[2];
    if (input->imm < IR_INPUT_LOCAL_ID || input->imm > IR_INPUT_LAUNCHED)
        return ir_build(b, input);
    if (input->imm == IR_INPUT_LANE)
        return lane_of(p, slot);
    ir_ref wave = ir_read_input(b, IR_INPUT_SUBGROUP_ID, (threads - 1) / b->fn->wave_size);
    if (input->imm == IR_INPUT_WAVE)
        return wave;
    ir_ref first = ir_binary_u32(b, IR_OP_IMUL, wave, b->fn->wave_size);
    ir_ref index = ir_add(b, first, lane_of(p, slot));
    if (input->imm == IR_INPUT_LAUNCHED)
        return ir_binary_u32(b, IR_OP_ULT, index, threads);

    /* Earlier passes relied on an id's bound, in lanes that were never launched too. */
    index = ir_binary_u32(b, IR_OP_UMIN, index, threads - 1);
    uint32_t axis = input->imm - IR_INPUT_LOCAL_ID;
    for (uint32_t i = 0; input->imm != IR_INPUT_LOCAL_INDEX && i <= axis; i++)
        index = ir_binary_u32(b, i == axis ? IR_OP_UMOD : IR_OP_UDIV, index, size[i]);
    return index;
}

static ir_ref ballot(packer *p, const ir_ref *bits, uint32_t word)
{
    ir_builder *b = &p->b;
    ir_ref result = IR_ZERO;
    for (uint32_t lane = word * 32; lane < word * 32 + 32; lane += p->width) {
        ir_ref votes =
            ir_typed(b, IR_OP_SUBGROUP_BALLOT, IR_B32X4, bits[lane / p->width], IR_NONE, IR_NONE);
        ir_ref part = ir_extract(b, votes, lane % p->width / 32);
        result = ir_or(b, result, ir_binary_u32(b, IR_OP_SHL, part, lane % 32));
    }
    return result;
}

static ir_ref any_in_invocation(packer *p, const ir_ref *bits)
{
    ir_ref some = IR_FALSE;
    for (uint32_t slot = 0; slot < p->slots; slot++)
        some = ir_or(&p->b, some, bits[slot]);
    return ir_and(&p->b, some, p->is_in_wave);
}

static ir_ref any(packer *p, const ir_ref *bits)
{
    return ir_unary(&p->b, IR_OP_SUBGROUP_ANY, any_in_invocation(p, bits));
}

static ir_ref first_lane(packer *p, const ir_ref *bits)
{
    if (bits[0] == IR_TRUE)
        return IR_ZERO;
    ir_ref low = ballot(p, bits, 0);
    return ir_first_lane(&p->b, low, p->old->wave_size == 64 ? ballot(p, bits, 1) : IR_NONE);
}

static ir_ref read_lane(packer *p, const ir_ref *values, ir_ref lane)
{
    ir_builder *b = &p->b;
    ir_ref slot = ir_binary_u32(b, IR_OP_UDIV, lane, p->width);
    ir_ref value = values[0];
    for (uint32_t i = 1; i < p->slots; i++)
        value = ir_select(b, ir_binary_u32(b, IR_OP_IEQ, slot, i), values[i], value);
    return ir_binary(b, IR_OP_SUBGROUP_SHUFFLE, value,
                     ir_binary_u32(b, IR_OP_UMOD, lane, p->width));
}

/* Where a slot's lanes read from. */
typedef struct slot_sources {
    uint64_t slots; /* a bit for each. DPP and swizzles read one or two. */
    ir_shuffle_kind kind;
    uint32_t constant;
} slot_sources;

static slot_sources find_sources(packer *p, ir_ref lane, uint32_t slot)
{
    if (p->pattern_of != lane)
        p->has_pattern = ir_evaluate_for_lanes(p->old, lane, &p->pattern);
    p->pattern_of = lane;
    if (!p->has_pattern)
        return (slot_sources){.slots = UINT64_MAX};
    const uint32_t *from = p->pattern.of + slot * p->width;
    uint32_t shift = trailing_zeros(p->width), off_xor = 0, off_quad = 0;
    slot_sources found = {.constant = from[0] & (p->width - 1)};
    for (uint32_t i = 0; i < p->width; i++) {
        off_xor |= from[i] ^ from[0] ^ i;
        off_quad |= from[i] ^ (from[0] & ~(p->width - 4)) ^ (i & ~3u);
    }
    bool is_in_quad = !off_quad && p->width >= 4 && p->packing->has_quad_reads;
    found.kind = !off_xor     ? IR_SHUFFLE_BY_XOR
                 : is_in_quad ? IR_SHUFFLE_IN_QUAD
                              : IR_SHUFFLE_BY_INDEX;
    for (uint32_t i = 0; i < (found.kind || p->slots == 1 ? 1 : p->width); i++)
        found.slots |= (uint64_t)1 << (from[i] >> shift & (p->slots - 1));
    return found;
}

static ir_ref shuffle(packer *p, const ir_inst *inst, uint32_t slot)
{
    ir_builder *b = &p->b;
    const ir_ref *values = mapped(p, inst->arg[0]);
    slot_sources sources = find_sources(p, inst->arg[1], slot);
    if (sources.kind != IR_SHUFFLE_BY_INDEX)
        return ir_fixed_shuffle(b, sources.kind, values[lowest_bit(sources.slots)],
                                sources.constant);
    ir_ref lane = mapped(p, inst->arg[1])[slot];
    ir_ref invocation = ir_binary_u32(b, IR_OP_UMOD, lane, p->width);
    ir_ref source_slot = ir_binary_u32(b, IR_OP_UDIV, lane, p->width);
    ir_ref result = IR_NONE;
    for (uint32_t i = 0; i < p->slots; i++) {
        if (!(sources.slots >> i & 1))
            continue;
        ir_ref value = ir_binary(b, IR_OP_SUBGROUP_SHUFFLE, values[i], invocation);
        result = result ? ir_select(b, ir_binary_u32(b, IR_OP_IEQ, source_slot, i), value, result)
                        : value;
    }
    return result;
}

/* A scan goes on from the last lane of the slot before. */
static ir_ref combine(packer *p, ir_ref old, uint32_t slot)
{
    ir_builder *b = &p->b;
    const ir_inst *inst = ir_at(p->old, old);
    const ir_ref *values = mapped(p, inst->arg[0]);
    ir_atomic kind = (ir_atomic)(inst->flags >> IR_ATOMIC_SHIFT);
    if (inst->imm == IR_OVER_ALL_LANES)
        return ir_subgroup_reduce(b, kind, values, p->slots);
    ir_ref own = ir_subgroup_combine(b, kind, (ir_span)inst->imm, values[slot]);
    if (!slot)
        return own;
    ir_op op = ir_combiners[kind].op;
    ir_ref before = mapped(p, old)[slot - 1];
    if (inst->imm == IR_BELOW_OWN_LANE)
        before = ir_binary(b, op, before, values[slot - 1]);
    return ir_binary(b, op, own, ir_binary_u32(b, IR_OP_SUBGROUP_SHUFFLE, before, p->width - 1));
}

/* The wave sees one moment of memory that others may be writing. */
static ir_ref agree_on(packer *p, ir_ref loaded)
{
    ir_ref words[IR_MAX_OPERANDS];
    uint32_t count = ir_type_words(ir_type_of(&p->b, loaded));
    for (uint32_t i = 0; i < count; i++)
        words[i] = ir_binary(&p->b, IR_OP_SUBGROUP_SHUFFLE, ir_extract(&p->b, loaded, i), IR_ZERO);
    return ir_vector(&p->b, words, count);
}

static ir_ref lower_access(packer *p, ir_ref old, ir_inst *inst, uint32_t slot)
{
    if (inst->arg[0] == IR_FALSE && inst->type == IR_B32)
        return IR_ZERO;
    inst->arg[1] = p->packing->private_words[inst->imm]
                       ? ir_binary_u32(&p->b, IR_OP_IADD, inst->arg[1],
                                       slot * p->packing->private_words[inst->imm])
                       : inst->arg[1];
    if (p->slots == 1 && ir_at(p->old, old)->arg[0] == p->skips[inst->block].is_on)
        inst->arg[0] = IR_TRUE;
    else if (ir_has(inst, IR_EFFECT))
        inst->arg[0] = ir_and(&p->b, inst->arg[0], p->is_in_wave);
    ir_ref result = ir_build(&p->b, inst);
    return is_uniform(p, old) && inst->flags & IR_ACCESS_COHERENT && inst->type != IR_B64
               ? agree_on(p, result)
               : result;
}

static ir_ref lower_slot(packer *p, ir_ref old, uint32_t slot)
{
    ir_builder *b = &p->b;
    ir_inst inst = *ir_at(p->old, old);
    if (inst.op == IR_OP_INPUT)
        return lower_input(p, &inst, slot);
    if (ir_has(&inst, IR_HAS_NO_BLOCK))
        return ir_build(b, &inst);
    bool is_mask = inst.type == IR_BOOL && (inst.op == IR_OP_SELECT || inst.op == IR_OP_LANE_BIT);
    ir_ref index = is_mask ? ir_index_of_one_lane(p->old, old) : IR_NONE;
    if (index) {
        index = ir_binary_u32(b, IR_OP_UMOD, mapped(p, index)[slot], p->old->wave_size);
        return ir_binary(b, IR_OP_IEQ, lane_of(p, slot), index);
    }
    const ir_ref *x = mapped(p, inst.arg[0]);
    const ir_ref *y = mapped(p, inst.arg[1]);
    switch (inst.op) {
    case IR_OP_PHI: return ir_copy_phi(b, &inst);
    case IR_OP_BALLOT: return ballot(p, x, inst.imm);
    case IR_OP_ANY: return any(p, x);
    case IR_OP_READ_FIRST:
        return is_uniform(p, inst.arg[0]) ? *x : read_lane(p, x, first_lane(p, y));
    case IR_OP_READ_LANE: return is_uniform(p, inst.arg[0]) ? *x : read_lane(p, x, y[0]);
    case IR_OP_COMBINE: return combine(p, old, slot);
    case IR_OP_SHUFFLE: return shuffle(p, &inst, slot);
    case IR_OP_LANE_BIT:
        return ir_mask_bit(b, (slot * p->width < 32 ? x : y)[slot], y[slot], lane_of(p, slot));
    default:
        for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
            inst.arg[i] = mapped(p, inst.arg[i])[slot];
        return ir_has(&inst, IR_MEMORY) ? lower_access(p, old, &inst, slot) : ir_build(b, &inst);
    }
}

/* A boolean's value, if all the lanes of the slot have the same one every time, or else none. */
static ir_ref settled_in_slot(const packer *p, ir_ref old, uint32_t slot)
{
    if (!p->sets || ir_at(p->old, old)->type != IR_BOOL || copies_of(p, old) == 1)
        return IR_NONE;
    uint64_t lanes = (uint64_t)low_bits(p->width) << slot * p->width;
    const uint64_t *may_be = p->sets[old].may_be;
    return !(may_be[true] & lanes) ? IR_FALSE : !(may_be[false] & lanes) ? IR_TRUE : IR_NONE;
}

static uint8_t news_of(const packer *p, ir_ref old, uint32_t operand_news)
{
    const ir_inst *inst = ir_at(p->old, old);
    const ir_ref *slots = mapped(p, old);
    for (uint32_t slot = 0, copies = copies_of(p, old); slot < copies; slot++) {
        const ir_inst *now = ir_at(p->b.fn, slots[slot]);
        if (now->op != inst->op || now->max != inst->max || now->low_zeros != inst->low_zeros ||
            (slot && slots[slot] == slots[0]))
            return REPLACED;
    }
    bool is_seen_into = ir_has(inst, IR_ARITHMETIC) && !ir_has(inst, IR_GIVES_FLOAT);
    return operand_news == REPLACED && is_seen_into ? NEW_OPERANDS : NO_NEWS;
}

NOT_INLINED static void build_value(packer *p, ir_ref old, uint32_t operand_news)
{
    ir_ref *slots = mapped(p, old);
    p->b.origin = ir_at(p->old, old)->origin;
    for (uint32_t slot = 0; slot < p->slots; slot++) {
        ir_ref known = slot < copies_of(p, old) ? settled_in_slot(p, old, slot) : slots[0];
        slots[slot] = known ? known : lower_slot(p, old, slot);
    }
    if (ir_at(p->old, old)->op == IR_OP_PHI)
        LIST_ADD(p->b.space, p->phis) = old;
    p->news[old] = news_of(p, old, operand_news);
}

static inline uint32_t news_of_operands(const packer *p, const ir_inst *inst)
{
    const ir_ref *arg = inst->arg;
    return p->news[arg[0]] | p->news[arg[1]] | p->news[arg[2]] | p->news[arg[3]];
}

/* Most values are arithmetic that the builder would only copy. Does so from `ref` on, and returns
 * the first live one that is not, or that lacks room. */
static ALWAYS_INLINED ir_ref copy_plain_values(packer *p, size_t ref, const size_t slots)
{
    ir_function *fn = p->b.fn;
    const ir_inst *insts = p->old->insts.items;
    ir_ref *map = p->map;
    ir_ref count = fn->insts.count;
    ir_inst *added = ir_at(fn, count);
    for (const ir_inst *old = NULL; ref; ref = old->next) {
        old = &insts[ref];
        if (SELDOM(!p->live[ref]))
            continue;
        if (news_of_operands(p, old) || !old->is_settled ||
            !(ir_has(old, IR_ARITHMETIC) || old->op == IR_OP_EXTRACT) ||
            count + slots > fn->insts.capacity)
            break;
        for (size_t slot = 0; slot < slots; slot++) {
            if (slot && p->uniformity.values[ref] != IR_VARIES) {
                map[ref * slots + slot] = count - 1;
                continue;
            }
            memcpy(added, old, offsetof(ir_inst, next));
            added->arg[0] = map[old->arg[0] * slots + slot];
            added->arg[1] = map[old->arg[1] * slots + slot];
            if (SELDOM(old->arg[2])) {
                added->arg[2] = map[old->arg[2] * slots + slot];
                added->arg[3] = map[old->arg[3] * slots + slot];
            }
            map[ref * slots + slot] = count++;
            added++->next = count;
        }
        fn->last_of[old->op] = count - 1;
    }
    ir_link_run(&p->b, count);
    return (ir_ref)ref;
}

/* A subgroup of 32 is the commonest, and makes one slot or two. */
NOT_INLINED static ir_ref copy_run(packer *p, ir_ref ref)
{
    return p->slots == 1   ? copy_plain_values(p, ref, 1)
           : p->slots == 2 ? copy_plain_values(p, ref, 2)
                           : copy_plain_values(p, ref, p->slots);
}

static void lower_block(packer *p, uint32_t index)
{
    ir_function *fn = p->b.fn;
    for (ir_ref ref = ir_block_at(p->old, index)->first; ref;) {
        const ir_inst *old = ir_at(p->old, ref);
        uint32_t news = news_of_operands(p, old);
        bool is_data = ir_has(old, IR_ARITHMETIC) || old->op == IR_OP_EXTRACT;
        if (news || !is_data || !old->is_settled || p->sets) {
            if (p->live[ref])
                build_value(p, ref, news);
            ref = old->next;
            continue;
        }
        while (fn->insts.count + p->slots > fn->insts.capacity)
            fn->insts.items = workspace_grow(p->b.space, &p->b.space->lasting, fn->insts.items,
                                             &fn->insts.capacity, sizeof(ir_inst));
        ref = copy_run(p, ref);
    }
}

static void copy_blocks(packer *p)
{
    ir_function *fn = p->b.fn;
    for (uint32_t i = 0; i < p->old->blocks.count; i++) {
        const ir_block *old = ir_block_at(p->old, i);
        ir_block *block = &LIST_ADD_LASTING(p->b.space, fn->blocks);
        *block = *old;
        block->first = block->last = IR_NONE;
        block->predecessors = ir_reserve_pool(p->b.space, fn, old->predecessor_count);
        for (uint32_t n = 0; n < old->predecessor_count; n++)
            ir_predecessors(fn, block)[n] = ir_predecessors(p->old, old)[n];
    }
}

static void complete_phi(packer *p, ir_ref old)
{
    uint32_t count = 0;
    const ir_ref *operands = ir_operands(p->old, ir_at(p->old, old), &count);
    for (uint32_t slot = 0; slot < copies_of(p, old); slot++)
        for (uint32_t i = 0; i < count && !settled_in_slot(p, old, slot); i++)
            ir_phi_operands(p->b.fn, ir_at(p->b.fn, mapped(p, old)[slot]))[i] =
                mapped(p, operands[i])[slot];
}

static ir_ref lower_condition(packer *p, uint32_t block)
{
    if (p->skips[block].own_mask)
        return any_in_invocation(p, mapped(p, p->skips[block].own_mask));
    /* The guest's condition is a scalar, even where the analysis can't tell. */
    ir_ref condition = ir_block_at(p->old, block)->condition;
    return is_uniform(p, condition) ? *mapped(p, condition) : any(p, mapped(p, condition));
}

static void lower_blocks(packer *p, ir_liveness liveness)
{
    const ir_function *old = p->old;
    p->live = liveness.live;
    p->skips = ir_find_private_skips(p->b.space, &p->uniformity, p->live);
    while (liveness.leaves.count)
        build_value(p, LIST_POP(liveness.leaves), NO_NEWS);
    for (uint32_t b = 0; b < old->blocks.count; b++) {
        ir_builder_enter(&p->b, b);
        lower_block(p, b);
        ir_ref condition = lower_condition(p, b);
        ir_block_at(p->b.fn, b)->condition = condition;
        p->has_decided_branch |= ir_is_const(p->b.fn, condition);
    }
    for (uint32_t i = 0; i < p->phis.count; i++)
        complete_phi(p, p->phis.items[i]);
}

/* Invocations past the wave would take part. */
static void recover_combinations(workspace *space, ir_function *fn, const ir_packing *packing)
{
    if (!packing->has_arithmetic || packing->subgroup_size > fn->wave_size)
        return;
    ir_combinations found = ir_find_combinations(space, fn);
    for (uint32_t i = 0; i < found.count; i++)
        if (found.items[i].span != IR_OVER_SOME_LANES)
            ir_recover_combination(fn, &found.items[i]);
}

ir_function *ir_lower_packed(workspace *space, ir_function *fn, const ir_packing *packing)
{
    recover_combinations(space, fn, packing);
    packer p = {
        .old = fn, .packing = packing, .width = min_u32(packing->subgroup_size, fn->wave_size)};
    p.slots = fn->wave_size / p.width;
    ir_find_uniformity(space, fn, packing->private_words, &p.uniformity);
    p.sets = packing->has_idle_slots && p.slots > 1 ? ir_find_lane_sets(space, fn) : NULL;
    p.map = NEW_SCRATCH(space, ir_ref, (size_t)fn->insts.count * p.slots);
    for (uint32_t i = 0; i < IR_FIRST_FREE_REF * p.slots; i++)
        p.map[i] = i / p.slots;
    p.news = NEW_ZEROED(space, uint8_t, fn->insts.count);
    uint32_t room = fn->insts.count * p.slots + 64;
    ir_builder_init_for(&p.b, space, ir_function_create_like(space, fn, room), room / 8, 48);
    copy_blocks(&p);

    ir_ref invocation =
        ir_read_input(&p.b, IR_INPUT_SUBGROUP_INVOCATION, packing->subgroup_size - 1);
    p.invocation = ir_binary_u32(&p.b, IR_OP_UMOD, invocation, p.width);
    p.is_in_wave = ir_binary_u32(&p.b, IR_OP_ULT, invocation, p.width);
    lower_blocks(&p, ir_walk_live(space, fn, NULL));
    p.b.fn->compact = !p.has_decided_branch && !p.sets;
    return p.b.fn;
}
