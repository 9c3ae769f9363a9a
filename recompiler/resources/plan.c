/* Every address gets its route first, which cuts it off from the values that the CPU computes.
 * Only then is liveness known: a load that fed nothing but descriptors is dead, and its own
 * pointer is no resource. */
#include <string.h>

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/ir/liveness.h"
#include "recompiler/ir/notable.h"
#include "recompiler/resources/planner.h"
#include "recompiler/support/bits.h"

enum { DESCRIPTOR_BYTES = 16 };

bool planner_find_steps(const planner *p, const base_words *values, base_words *steps)
{
    for (uint32_t i = 0; i < 4; i++) {
        steps->word[i] = slice_step(&p->slice, values->word[i]);
        if (!steps->word[i])
            return false;
    }
    return true;
}

uint32_t planner_candidate(planner *p, resource_source source, const base_words *steps)
{
    for (uint32_t i = p->candidates.count; i-- > 0;) {
        const candidate *other = &p->candidates.items[i];
        if (other->steps.word[0] == steps->word[0] && other->resource.source == source &&
            memcmp(&other->steps, steps, sizeof(*steps)) == 0)
            return i;
    }
    REQUIRE_WITHIN(p->space, descriptors, p->candidates.count + 1, GCNSPV_NO_OFFSET,
                   "descriptors and pointers");
    candidate added = {.resource.source = source, .steps = *steps};
    LIST_ADD(p->space, p->candidates) = added;
    return p->candidates.count - 1;
}

void planner_set_route(planner *p, ir_ref ref, address_route route, uint32_t imm, ir_ref first)
{
    ir_inst *address = ir_at(p->fn, ref);
    address->flags |= (uint8_t)(route << IR_ADDRESS_ROUTE_SHIFT);
    address->imm = imm;
    address->is_settled = false;
    address->arg[0] = first;
    if (address->op != IR_OP_BUFFER_ADDRESS)
        address->arg[1] = IR_NONE;
}

static void route_to_code(planner *p, ir_ref ref)
{
    static const base_words none = {{IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO}};
    planner_set_route(p, ref, ROUTE_CODE, planner_candidate(p, SOURCE_CODE, &none),
                      ir_at(p->fn, ref)->arg[0]);
}

static void route_by_choice(planner *p, ir_ref ref, resource_source source,
                            const base_words *values)
{
    uint32_t list = 0;
    choice_words words = {{values->word[0], values->word[1], values->word[2], values->word[3]}};
    ir_ref selector = plan_choice(p, source, &words, false, &list);
    if (selector)
        planner_set_route(p, ref, ROUTE_CHOICE, list, selector);
}

static void route_pointer(planner *p, ir_ref ref)
{
    ir_inst *address = ir_at(p->fn, ref);
    base_words values = {{ir_skip_copies(p->fn, address->arg[0]),
                          ir_skip_copies(p->fn, address->arg[1]), IR_ZERO, IR_ZERO}};
    base_words steps;
    if (slice_is_near_code(&p->slice, address->arg[0])) {
        route_to_code(p, ref);
    } else if (planner_find_steps(p, &values, &steps)) {
        /* An offset that the CPU knows would otherwise leave the range open. */
        if (address->flags & IR_ADDRESS_SCALAR && !ir_is_const(p->fn, address->arg[2]) &&
            slice_step(&p->slice, address->arg[2])) {
            steps.word[2] = slice_step(&p->slice, address->arg[2]);
            address->arg[2] = IR_ZERO;
        }
        planner_set_route(p, ref, ROUTE_RESOURCE, planner_candidate(p, SOURCE_POINTER, &steps),
                          IR_NONE);
    } else {
        route_by_choice(p, ref, SOURCE_POINTER, &values);
    }
}

uint32_t planner_find_stride(const ir_function *fn, const ir_inst *offset, uint32_t *constant)
{
    *constant = 0;
    if (offset->op == IR_OP_IADD && ir_is_const(fn, offset->arg[1])) {
        *constant = ir_at(fn, offset->arg[1])->arg[0];
        offset = ir_at(fn, offset->arg[0]);
    }
    uint32_t stride = 1u << min_u32(offset->low_zeros, 16);
    if (offset->op == IR_OP_IMUL && ir_is_const(fn, offset->arg[1]))
        stride = max_u32(stride, ir_at(fn, offset->arg[1])->arg[0]);
    return stride;
}

/* A V# that is loaded whole from known memory, at an offset that only the GPU knows. */
static void route_by_table(planner *p, ir_ref ref, const ir_inst *load)
{
    ir_inst *source = ir_at(p->fn, load->arg[1]);
    uint32_t constant = 0;
    uint32_t stride = planner_find_stride(p->fn, ir_at(p->fn, source->arg[2]), &constant);
    if (address_route_of(source) != ROUTE_RESOURCE || stride < DESCRIPTOR_BYTES || stride % 4 ||
        !ir_is_const(p->fn, source->arg[3]))
        return;
    const candidate *holder = &p->candidates.items[source->imm];
    bool is_pointer = holder->resource.source == SOURCE_POINTER;
    uint32_t first = (constant % stride & ~3u) + ir_at(p->fn, source->arg[3])->arg[0];
    base_words steps = {{planner_base_word(p, holder, 0)}};
    steps.word[1] = planner_base_word(p, holder, 1);
    steps.word[2] = ir_binary_u32(&p->slice.steps, IR_OP_IADD,
                                  is_pointer ? holder->steps.word[2] : IR_ZERO, first);
    steps.word[3] = ir_u32(&p->slice.steps, stride);
    uint32_t table =
        planner_candidate(p, is_pointer ? SOURCE_POINTER_TABLE : SOURCE_BUFFER_TABLE, &steps);
    if (!slice_is_same_in_group(&p->slice, source->arg[2]))
        p->candidates.items[table].resource.uses |= USE_VARYING_ENTRY;
    source->flags |= IR_ADDRESS_TABLE;
    planner_set_route(p, ref, ROUTE_TABLE, table, ir_at(p->fn, ref)->arg[0]);
}

static void route_buffer(planner *p, ir_ref ref)
{
    const ir_inst *address = ir_at(p->fn, ref);
    const ir_inst *descriptor = ir_at(p->fn, ir_skip_copies(p->fn, address->arg[0]));
    bool is_built = descriptor->op == IR_OP_VECTOR;
    bool in_code = is_built && slice_is_near_code(&p->slice, descriptor->arg[0]);
    bool is_wide = address->flags & IR_ADDRESS_64;
    base_words words = {{slice_step(&p->slice, address->arg[0]), IR_ZERO, IR_ZERO, IR_ZERO}};
    if (is_wide && (in_code || slice_is_near_code(&p->slice, address->arg[2]))) {
        route_to_code(p, ref);
        return;
    }
    if (is_wide &&
        (address->arg[1] != IR_ZERO || (words.word[0] && planner_has_no_base(p, words.word[0]))))
        return;
    if (words.word[0]) {
        uint32_t index = planner_candidate(p, in_code ? SOURCE_CODE_BUFFER : SOURCE_BUFFER, &words);
        planner_set_route(p, ref, in_code ? ROUTE_CODE : ROUTE_RESOURCE, index,
                          in_code ? address->arg[0] : IR_NONE);
    } else if (in_code) {
        route_to_code(p, ref);
    } else if (is_built) {
        for (uint32_t i = 0; i < 4; i++)
            words.word[i] = ir_skip_copies(p->fn, descriptor->arg[i]);
        route_by_choice(p, ref, SOURCE_BUFFER, &words);
    } else if (descriptor->op == IR_OP_LOAD_INVARIANT && !is_wide) {
        route_by_table(p, ref, descriptor);
    }
}

/* ---- How the live accesses use each resource ---- */

static uint32_t access_flags(const ir_inst *access)
{
    if (access->op == IR_OP_ATOMIC)
        return GCNSPV_ACCESS_READ | GCNSPV_ACCESS_WRITE | GCNSPV_ACCESS_ATOMIC;
    return (access->op == IR_OP_STORE ? GCNSPV_ACCESS_WRITE : GCNSPV_ACCESS_READ) |
           (access->imm ? GCNSPV_ACCESS_FORMATTED : 0);
}

static uint32_t use_flags(const ir_inst *access, const ir_inst *address)
{
    uint32_t uses = (access->op != IR_OP_LOAD_INVARIANT ? USE_CHANGING : 0) |
                    (access->op == IR_OP_LOAD ? USE_LOAD : 0) |
                    (access->flags & IR_ACCESS_COHERENT ? USE_ORDER : 0) |
                    (access->type == IR_B64 ? USE_ATOMIC_64 : 0) |
                    (access->imm & IR_FORMAT_OF_DESCRIPTOR ? USE_OWN_FORMAT : 0);
    bool is_texel =
        (access->imm & (IR_FORMAT_OF_DESCRIPTOR | IR_FORMAT_D16)) == IR_FORMAT_OF_DESCRIPTOR &&
        address->arg[1] && address->arg[2] == IR_ZERO && address->arg[3] == IR_ZERO &&
        !(address->flags & IR_ADDRESS_64);
    uses |= is_texel ? 0 : USE_BYTES;
    if (address->flags & IR_ADDRESS_SCALAR)
        return uses | USE_SCALAR;
    if (address->op == IR_OP_POINTER_ADDRESS || address->flags & IR_ADDRESS_64)
        return uses | USE_VECTOR | USE_UNCHECKED;
    return uses | USE_VECTOR | USE_CHECKED | (address->arg[1] ? USE_INDEXED : USE_UNINDEXED);
}

planned_resource *planner_use(planner *p, uint32_t index)
{
    candidate *used = &p->candidates.items[index];
    if (!used->index) {
        used->index = ++p->plan->resource_count;
        p->plan->load_count += planned_read_count(&used->resource);
    }
    return &used->resource;
}

static uint32_t most_format_bytes(const planner *p, const ir_inst *access)
{
    if (!(access->imm & IR_FORMAT_OF_INSTRUCTION))
        return MAX_FORMAT_BYTES;
    return max_u32(
        format_bytes(format_of_instruction(p->shader->isa, access->imm & IR_FORMAT_MASK)), 1);
}

static void note_global_use(planner *p, const ir_inst *access, const ir_inst *address)
{
    resource_plan *plan = p->plan;
    address_route route = address_route_of(address);
    uint32_t uses = use_flags(access, address);
    uint32_t kinds = access_flags(access);
    plan->uses |= uses;
    plan->access |= kinds;
    if (route == ROUTE_PAGES || route == ROUTE_TABLE)
        plan->paged_access |= kinds;
    if (route == ROUTE_PAGES)
        return;
    const ir_inst *offset = ir_at(p->fn, address->arg[2]);
    const ir_inst *skip = ir_at(p->fn, address->arg[3]);
    uint32_t bytes = access->imm ? most_format_bytes(p, access)
                                 : access_bytes(access, access_type(p->fn, access));
    uint64_t end = (uint64_t)offset->max + bytes;
    uint32_t width = bytes > 8 ? 4 : bytes > 4 ? 3 : 2;
    width = min_u32(offset->low_zeros, skip->low_zeros) >= width ? width : 2;
    uint32_t count = 0;
    for (const uint32_t *option = route_options(address, p->choices.items, &count); count--;) {
        planned_resource *resource = planner_use(p, *option++);
        resource->access |= kinds;
        resource->uses |= uses;
        resource->max_end = end > resource->max_end ? end : resource->max_end;
        resource->max_skip = max_u32(resource->max_skip, skip->max);
        resource->widest = max_u32(resource->widest, width);
    }
}

static void note_local_use(const planner *p, local_use *use, uint32_t size, const ir_inst *access,
                           const ir_inst *address)
{
    const ir_inst *offset = ir_at(p->fn, address->arg[0]);
    uint32_t bytes = access_bytes(access, access_type(p->fn, access));
    uint64_t end = (uint64_t)(offset->max & ~3u) + bytes;
    if (access->op == IR_OP_LOAD && end > size)
        use->zeros_needed =
            max_u32(use->zeros_needed, is_aligned_run(offset, bytes) ? (bytes + 3) / 4 : 1);
    use->has_wide_atomics |= access->type == IR_B64;
    const ir_inst *limit = ir_at(p->fn, address->arg[1]);
    bool may_be_limited = address->arg[1] && limit->op != IR_OP_UNDEF &&
                          (limit->op != IR_OP_CONST || limit->arg[0] < size);
    use->is_in_pairs &= bytes % 8 == 0 && access->op != IR_OP_ATOMIC &&
                        is_aligned_run(offset, bytes) && !may_be_limited;
}

static void note_access(planner *p, const ir_inst *access)
{
    resource_plan *plan = p->plan;
    const ir_inst *address = ir_at(p->fn, access->arg[1]);
    if (!ir_has(access, IR_MEMORY) || address->op == IR_OP_TEXEL_ADDRESS) {
        plan_image_use(p, access, access_flags(access));
        return;
    }
    if (address->op == IR_OP_BUFFER_ADDRESS || address->op == IR_OP_POINTER_ADDRESS) {
        note_global_use(p, access, address);
        return;
    }
    plan->has_own_shared_word |= address->op == IR_OP_LDS_ADDRESS && address->imm;
    if (address->op == IR_OP_LDS_ADDRESS && !address->imm)
        note_local_use(p, &plan->lds, p->shader->lds_size, access, address);
    if (address->op == IR_OP_SCRATCH_ADDRESS && !address->imm)
        note_local_use(p, &plan->scratch, p->shader->scratch_size, access, address);
    if (address->op == IR_OP_SCRATCH_ADDRESS && address->imm) {
        plan->register_words = address->imm;
        note_local_use(p, &plan->registers, 4 * address->imm, access, address);
    }
}

/* ---- The plan's final form ---- */

static uint32_t resource_index(const planner *p, uint32_t candidate_index)
{
    return p->candidates.items[candidate_index].index - 1;
}

static void number_resources(planner *p, const word_list *addresses)
{
    for (uint32_t i = 0; i < addresses->count; i++) {
        ir_inst *address = ir_at(p->fn, addresses->items[i]);
        if (address_route_of(address) != ROUTE_PAGES && address_route_of(address) != ROUTE_CHOICE)
            address->imm = resource_index(p, address->imm);
    }
    uint32_t *choices = p->choices.items;
    for (uint32_t list = 0; list < p->choices.count; list += choices[list] + 1)
        for (uint32_t i = 1; i <= choices[list]; i++)
            choices[list + i] = resource_index(p, choices[list + i]);
    p->plan->choices = choices;
    p->plan->choice_words = p->choices.count;
}

/* ---- The pass ---- */

enum { IS_ADDRESS = 1, IS_ACCESS, IS_OTHER_NEWS };

#define ROLE(op, properties)                                                                      \
    ((op) == IR_OP_BUFFER_ADDRESS || (op) == IR_OP_POINTER_ADDRESS || (op) == IR_OP_IMAGE ||      \
             (op) == IR_OP_SAMPLER                                                                \
         ? IS_ADDRESS                                                                             \
     : (properties)&IR_MEMORY || (op) == IR_OP_SAMPLE || (op) == IR_OP_SAMPLE_IN_QUAD ? IS_ACCESS \
     : (op) == IR_OP_BARRIER || (properties)&IR_PER_INVOCATION ? IS_OTHER_NEWS                    \
                                                               : 0)

static const uint8_t roles[IR_OP_COUNT] = {
#define OP(name, count, properties) [IR_OP_##name] = ROLE(IR_OP_##name, properties),
#include "recompiler/ir/core_ops.def"
#undef OP
};

static void note_other(planner *p, const ir_inst *inst, ir_ref ref)
{
    if (ir_has(inst, IR_PER_INVOCATION))
        LIST_ADD_LASTING(p->space, p->usage->stage_inputs) = ref;
    else if (inst->op == IR_OP_BARRIER && inst->imm & IR_ORDER_WITHOUT_WAITING)
        p->plan->uses |= USE_ORDER;
    else if (inst->op == IR_OP_BARRIER && inst->imm & IR_ORDER_GATHERS)
        p->plan->has_own_shared_word |= ir_block_at(p->fn, inst->block)->loop != IR_NO_BLOCK;
}

static void list_operations(planner *p, word_list *addresses, word_list *accesses)
{
    const word_list notable = ir_keep_notable(p->space, p->fn);
    ir_ref *address = addresses->items = NEW_SCRATCH(p->space, ir_ref, notable.count);
    ir_ref *access = accesses->items = NEW_SCRATCH(p->space, ir_ref, notable.count);
    IR_FOR_EACH_IN (notable, ref) {
        const ir_inst *inst = ir_at(p->fn, ref);
        if (roles[inst->op] == IS_ADDRESS)
            *address++ = ref;
        else if (roles[inst->op] == IS_ACCESS)
            *access++ = ref;
        else if (roles[inst->op])
            note_other(p, inst, ref);
    }
    IR_FOR_EACH_WITH (p->fn, IR_OP_INPUT, ref)
        p->plan->reads_code_address |= ir_at(p->fn, ref)->imm - IR_INPUT_CODE_ADDRESS < 2;
    addresses->count = (uint32_t)(address - addresses->items);
    accesses->count = (uint32_t)(access - accesses->items);
}

static uint32_t note_export(void *user, const ir_inst *export)
{
    planner *p = user;
    LIST_ADD_LASTING(p->space, p->usage->exports) = (ir_ref)(export - p->fn->insts.items);
    return low_bits(IR_MAX_OPERANDS);
}

static void find_usage(planner *p)
{
    ir_liveness found = ir_walk_live(
        p->space, p->fn, &(ir_liveness_hooks){.exported_words = note_export, .user = p});
    uint32_t count = p->fn->insts.count;
    ir_liveness *kept = &p->usage->liveness;
    *kept = found;
    kept->live = memcpy(NEW_LASTING(p->space, bool, count), found.live, count);
    kept->leaves.items = memcpy(NEW_LASTING(p->space, ir_ref, found.leaves.count),
                                found.leaves.items, found.leaves.count * sizeof(ir_ref));
}

void plan_resources(const pipeline *lifted, const pipeline_options *options, resource_plan *plan,
                    value_usage *usage)
{
    workspace *space = lifted->space;
    ir_function *fn = lifted->fn;
    *plan = (resource_plan){.lds.is_in_pairs = lifted->shader->stage == GCNSPV_STAGE_COMPUTE};
    usage->exports = usage->stage_inputs = (word_list){0};
    planner p = {.space = space, .shader = lifted->shader, .fn = fn, .plan = plan, .usage = usage};
    p.masks = (ir_mask_judge){.space = space, .fn = fn};
    word_list addresses = {0};
    word_list accesses = {0};
    list_operations(&p, &addresses, &accesses);
    slice_function(space, fn, &addresses, plan->reads_code_address, &p.slice);
    for (uint32_t i = 0; i < addresses.count; i++) {
        if (ir_at(fn, addresses.items[i])->op == IR_OP_POINTER_ADDRESS)
            route_pointer(&p, addresses.items[i]);
        else if (ir_at(fn, addresses.items[i])->op == IR_OP_BUFFER_ADDRESS)
            route_buffer(&p, addresses.items[i]);
        else
            plan_image_route(&p, addresses.items[i]);
    }
    find_usage(&p);
    for (uint32_t i = 0; i < accesses.count; i++)
        if (usage->liveness.live[accesses.items[i]])
            note_access(&p, ir_at(fn, accesses.items[i]));
    number_resources(&p, &addresses);
    plan_compile(&p, options);
    plan_order_scalar_loads(&p, &accesses);
}
