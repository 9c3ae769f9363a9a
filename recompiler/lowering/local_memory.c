/* LDS, GDS, scratch and indexed VGPRs: memory whose size the module knows. Reads past its end give
 * 0, and writes there are dropped. */
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

enum { MAX_RUN = 4, SPARE_BYTES = 2 * 4 * MAX_RUN };

static uint32_t add_local_memory(lowering *l, const local_memory *local)
{
    if (local->kind != SPIRV_MEMORY_BUFFER)
        return add_memory(l, (spirv_memory){.kind = local->kind});
    uint32_t access = GCNSPV_ACCESS_READ | GCNSPV_ACCESS_WRITE | GCNSPV_ACCESS_ATOMIC;
    access = local == &l->work ? l->shader->work_access : access;
    uint32_t memory = add_buffer(l, local->binding, GCNSPV_NO_RESOURCE, access);
    l->out->memories.items[memory].coherent = local != &l->work || l->shader->shares_work;
    return memory;
}

uint32_t local_memory_number(lowering *l, local_memory *local, uint32_t words)
{
    if (!local->memory)
        local->memory = 1 + add_local_memory(l, local);
    spirv_memory *memory = &l->out->memories.items[local->memory - 1];
    memory->words = max_u32(memory->words, words);
    return local->memory - 1;
}

static ir_ref group_id(lowering *l, uint32_t axis)
{
    return ir_read_input(l->b, IR_INPUT_GROUP_ID + axis, UINT32_MAX);
}

/* Where the workgroup's LDS starts in the buffer, in words. */
static ir_ref group_start(lowering *l)
{
    ir_builder *b = l->b;
    ir_ref group = group_id(l, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        group = ir_binary(b, IR_OP_IMUL, group, read_datum(l, GCNSPV_DATA_GROUP_COUNT, axis));
        group = ir_add(b, group, group_id(l, axis));
    }
    return ir_binary_u32(b, IR_OP_IMUL, group, l->lds.words);
}

static bool has_lower_limit(const lowering *l, const site *s)
{
    uint32_t limit = 0;
    return s->limit && (!ir_match_u32(l->b, s->limit, &limit) || limit < 4 * s->local->words);
}

/* `last` is the index of the access's last word. */
static ir_ref is_inside(lowering *l, const site *s, ir_ref last)
{
    ir_builder *b = l->b;
    ir_ref words = ir_u32(b, s->local->words);
    if (has_lower_limit(l, s))
        words = ir_binary(b, IR_OP_UMIN, ir_binary_u32(b, IR_OP_SHR, s->limit, 2), words);
    return ir_binary(b, IR_OP_ULT, last, words);
}

/* Sends a run that starts outside to the spare words. Returns false if there are too few. */
static bool divert(lowering *l, const site *s, uint32_t count, slot_purpose purpose, slot *place)
{
    local_memory *local = s->local;
    if (purpose == SLOT_READ && count <= local->zeros && !has_lower_limit(l, s)) {
        place->index = ir_binary_u32(l->b, IR_OP_UMIN, place->index, local->words);
        return true;
    }
    if (purpose != SLOT_WRITE || !local->has_spares)
        return false;
    uint32_t sink = local->words + local->zeros;
    ir_ref inside = is_inside(l, s, place->index);
    local_memory_number(l, local, sink + count);
    place->index = ir_select(l->b, inside, place->index, ir_u32(l->b, sink));
    return true;
}

bool find_local_run(lowering *l, const site *s, uint32_t count, slot_purpose purpose, slot *first)
{
    local_memory *local = s->local;
    if (local->binding || has_lower_limit(l, s))
        return false;
    bool is_within = max_of(l, s->offset) / 4 + count <= local->words;
    bool is_whole = count == 1 || (is_aligned_run(inst_of(l, s->offset), 4 * count) &&
                                   local->words % MAX_RUN == 0);
    if (!is_within && !is_whole)
        return false;
    *first = (slot){local_memory_number(l, local, local->words), element_index(l, s->offset, 2),
                    IR_TRUE};
    return is_within || divert(l, s, count, purpose, first);
}

/* The plan asked for enough zeros unless it knew that the read is inside. */
slot find_pairs(lowering *l, const site *s, uint32_t count, slot_purpose purpose)
{
    ir_builder *b = l->b;
    local_memory *local = s->local;
    slot first = {local_memory_number(l, local, local->words), element_index(l, s->offset, 3),
                  IR_TRUE};
    if (max_of(l, s->offset) / 4 + count <= local->words)
        return first;
    if (purpose == SLOT_WRITE) {
        uint32_t sink = local->words + local->zeros;
        ir_ref inside = ir_binary_u32(b, IR_OP_ULT, first.index, local->words / 2);
        local_memory_number(l, local, sink + count);
        first.index = ir_select(b, inside, first.index, ir_u32(b, sink / 2));
    } else if (count <= local->zeros) {
        first.index = ir_binary_u32(b, IR_OP_UMIN, first.index, local->words / 2);
    }
    return first;
}

slot local_slot(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok,
                slot_purpose purpose)
{
    ir_builder *b = l->b;
    local_memory *local = s->local;
    slot place = {local_memory_number(l, local, local->words), element_index(l, where.bytes, 2),
                  ok};
    place.index = plus(l, place.index, where.skip / 4);
    ir_ref last = shift > 2 ? ir_binary_u32(b, IR_OP_OR, place.index, 1) : place.index;
    bool is_within = local == &l->work ? !s->limit || max_of(l, last) < max_of(l, s->limit) / 4
                                       : max_of(l, last) < local->words && !has_lower_limit(l, s);
    if (!is_within && !divert(l, s, 1, purpose, &place))
        place.ok = ir_and(l->b, ok, is_inside(l, s, last));
    if (local->binding == GCNSPV_BINDING_LDS)
        place.index = ir_add(b, place.index, group_start(l));
    else if (local->binding)
        place.index = ir_add(b, place.index, ir_binary_u32(b, IR_OP_SHR, s->base[0], 2));
    if (shift > 2)
        place.index = ir_binary_u32(b, IR_OP_SHR, place.index, 1);
    return place;
}

/* A module's shared memory is seen only as words, so 64-bit atomics need a buffer too. */
void prepare_local_memories(lowering *l)
{
    uint32_t lds_size = l->shader->lds_size;
    uint32_t shared_size = lds_size + 4 * l->plan->has_own_shared_word;
    l->own_word = (local_memory){SPIRV_MEMORY_SHARED, .words = 1};
    if (l->draw)
        l->lds = (local_memory){SPIRV_MEMORY_PRIVATE, .words = lds_size / 4, .has_spares = true};
    else if (shared_size > l->host->max_shared_memory ||
             (l->plan->lds.has_wide_atomics && !l->is_cpu))
        l->lds = (local_memory){SPIRV_MEMORY_BUFFER, GCNSPV_BINDING_LDS, .words = lds_size / 4};
    else
        l->lds =
            (local_memory){SPIRV_MEMORY_SHARED, .words = lds_size / 4,
                           .has_spares = shared_size + SPARE_BYTES <= l->host->max_shared_memory};
    /* Some hosts take as long over one word as over two. */
    l->lds.has_pairs = l->lds.kind == SPIRV_MEMORY_SHARED && l->lds.has_spares && !l->is_cpu &&
                       l->plan->lds.is_in_pairs && l->lds.words % MAX_RUN == 0;
    l->gds = (local_memory){SPIRV_MEMORY_BUFFER, GCNSPV_BINDING_GDS, .words = GCNSPV_GDS_SIZE / 4};
    l->work = (local_memory){SPIRV_MEMORY_BUFFER, GCNSPV_BINDING_WORK, .words = INT32_MAX / 4};
    l->scratch = (local_memory){SPIRV_MEMORY_PRIVATE, .words = l->shader->scratch_size / 4,
                                .has_spares = true};
    l->registers =
        (local_memory){SPIRV_MEMORY_PRIVATE, .words = l->plan->register_words, .has_spares = true};
}

/* Every invocation stores the same 0 before it can read it, so LDS needs no barrier for this. */
static void set_spare_zero(lowering *l, local_memory *local, uint32_t count)
{
    if (!local->words || !local->has_spares)
        return;
    uint32_t step = local->has_pairs ? 2 : 1;
    for (; local->zeros < count; local->zeros += step) {
        uint32_t word = local->words + local->zeros;
        ir_inst write = {.op = IR_OP_WRITE};
        write.arg[2] = ir_vector(l->b, (const ir_ref[]){IR_ZERO, IR_ZERO}, step);
        slot spare = {local_memory_number(l, local, word + step), ir_u32(l->b, word / step),
                      IR_TRUE};
        host_access(l, write, IR_TRUE, spare);
    }
}

static uint32_t zeros_for_scratch(const lowering *l)
{
    uint32_t count = l->plan->scratch.zeros_needed;
    for (uint32_t i = 0; l->shader->scratch_size && i < l->plan->resource_count; i++) {
        const planned_resource *planned = &l->plan->resources[i];
        if (planned->uses & USE_LOAD && is_scratch_resource(l, i) &&
            planned->max_end + planned->max_skip / l->shader->wave_size > l->shader->scratch_size)
            count = max_u32(count, 1);
    }
    return count;
}

void set_spare_zeros(lowering *l)
{
    /* A rebuild doesn't stop in an empty entry block. Only reads of pairs can't do without zeros.
     */
    if (l->b->block != 0) {
        l->lds.has_pairs &= !l->plan->lds.zeros_needed;
        return;
    }
    set_spare_zero(l, &l->lds, l->plan->lds.zeros_needed);
    set_spare_zero(l, &l->scratch, zeros_for_scratch(l));
    set_spare_zero(l, &l->registers, l->plan->registers.zeros_needed);
}
