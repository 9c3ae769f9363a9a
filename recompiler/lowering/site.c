/* Finds what an address names, and which range checks are left for the shader to make. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

/* A generic module is ready for any placement. */
enum { GENERIC_FACTS = KEY_HAS_OFFSET | KEY_LARGE };

static bool is_gfx7(const lowering *l)
{
    return l->shader->isa == GCNSPV_ISA_GFX7;
}

/* Without a state, scratch is known by a constant last word that adds the lane. */
bool is_scratch_resource(const lowering *l, uint32_t resource)
{
    if (l->keys)
        return l->keys[resource].facts & KEY_SCRATCH;
    const planned_resource *planned = &l->plan->resources[resource];
    return l->shader->scratch_size && has_constant_word(planned, 3) &&
           bit_field(planned->constants[3], V_ADD_LANE, 1);
}

/* ---- A V# that the key describes ---- */

static void fields_from_key(lowering *l, resource_key key, site *s)
{
    ir_builder *b = l->b;
    buffer_fields *fields = &s->buffer;
    range_check check = (range_check)bit_field(key.facts, KEY_CHECK, 2);
    if (key.layout)
        fields->stride = ir_u32(b, bit_field(key.layout, KEY_STRIDE, V_STRIDE_BITS));
    if (s->is_scalar) {
        fields->checks_bytes = IR_TRUE;
        return;
    }
    if (key.facts & KEY_ADDS_LANE)
        s->index = ir_add(b, s->index ? s->index : IR_ZERO, lane_index(l));
    if (key.facts & KEY_SWIZZLES) {
        fields->swizzles = IR_TRUE;
        fields->index_shift = ir_u32(b, bit_field(key.facts, KEY_INDEX_SHIFT, 3));
        fields->element_shift = ir_u32(b, bit_field(key.facts, KEY_ELEMENT_SHIFT, 3));
    }
    s->words_wrap = check != CHECK_BYTES || (s->index && fields->stride != IR_ZERO);
    fields->checks_bytes = truth(check == CHECK_BYTES);
    fields->checks_index = truth(check == CHECK_RECORD || check == CHECK_INDEX);
    fields->checks_offset = truth(check == CHECK_RECORD && (s->index || !is_gfx7(l)));
}

/* The binding ends where the records do, and lowering checks that end in any case. */
static void drop_implied_checks(lowering *l, const ir_inst *access, site *s)
{
    buffer_fields *fields = &s->buffer;
    if (s->is_scalar && s->facts & KEY_FITS)
        fields->checks_bytes = IR_FALSE;
    if ((s->facts & (KEY_FITS | KEY_LARGE)) != KEY_FITS || !starts_at_a_word(s) ||
        fields->swizzles != IR_FALSE || format_needs_own_check(l, access, s))
        return;
    /* gfx10 takes a formatted element whole or not at all. */
    if (!access->imm || is_gfx7(l))
        fields->checks_bytes = IR_FALSE;
    uint32_t stride = max_of(l, fields->stride);
    if (fields->checks_index == IR_FALSE || (s->index && !stride))
        return;
    if (!s->index) {
        fields->checks_index = IR_FALSE;
    } else if (fields->checks_offset == IR_TRUE || max_of(l, s->offset) <= UINT16_MAX) {
        s->index = ir_binary_u32(l->b, IR_OP_UMIN, s->index, MAX_SMALL_RANGE / stride + 1);
        fields->checks_index = IR_FALSE;
    }
}

/* ---- A V# that only the GPU, or the pipeline's constants, know ---- */

static ir_ref field_of(lowering *l, ir_ref word, uint32_t first, uint32_t count)
{
    return ir_field(l->b, IR_OP_UBFE, word, first, count);
}

static void find_gfx10_checks(lowering *l, ir_ref mode, buffer_fields *fields)
{
    ir_builder *b = l->b;
    ir_ref check = field_of(l, mode, V_CHECK, 2);
    ir_ref is_raw = ir_binary_u32(b, IR_OP_IEQ, check, CHECK_BYTES);
    ir_ref has_rows = ir_and(b, fields->swizzles, is_set(l, fields->stride, UINT32_MAX));
    ir_ref is_raw_record = ir_and(b, is_raw, has_rows);
    fields->checks_bytes = ir_and(b, is_raw, ir_not(b, has_rows));
    fields->checks_index = ir_or(b, is_raw_record, ir_binary_u32(b, IR_OP_ULT, check, CHECK_NONE));
    fields->checks_offset = ir_or(b, is_raw_record, ir_binary(b, IR_OP_IEQ, check, IR_ZERO));
}

/* As read_descriptor does on the CPU. */
static void check_binding(lowering *l, ir_ref mode, site *s)
{
    ir_builder *b = l->b;
    uint32_t first = is_gfx7(l) ? 8 : 1;
    uint32_t end = is_gfx7(l) ? 8 * LAYOUT_COUNT : GFX10_FORMAT_COUNT;
    ir_ref format = plus(l, field_of(l, mode, V_FORMAT, V_FORMAT_BITS), 0 - first);
    ir_ref has_format = ir_binary_u32(b, IR_OP_ULT, format, end - first);
    s->buffer.mode = mode;
    s->buffer.is_bound = ir_and(b, has_format, ir_binary_u32(b, IR_OP_ULT, mode, 1u << V_TYPE));
    s->valid = s->buffer.is_bound;
}

/* The stride, the records and `swizzles` are set already. */
static void fields_from_mode(lowering *l, ir_ref mode, site *s)
{
    ir_builder *b = l->b;
    buffer_fields *fields = &s->buffer;
    if (s->is_scalar) {
        fields->swizzles = IR_FALSE;
        fields->checks_bytes = IR_TRUE;
        return;
    }
    s->words_wrap = true;
    check_binding(l, mode, s);
    s->valid = ir_and(b, s->valid, is_set(l, fields->records, UINT32_MAX));
    ir_ref adds_lane = is_set(l, mode, 1u << V_ADD_LANE);
    if (adds_lane != IR_FALSE && (s->index || !b->fn->buffers_may_be_private))
        add_caveat(l, GCNSPV_CAVEAT_DESCRIPTOR,
                   "lanes with one address may be taken to reach one place, "
                   "which with a V#'s ADD_TID_ENABLE they do not");
    ir_ref has_index = s->index ? IR_TRUE : adds_lane;
    ir_ref lane = ir_select(b, adds_lane, lane_index(l), IR_ZERO);
    s->index = ir_add(b, s->index ? s->index : IR_ZERO, lane);
    fields->index_shift = plus(l, field_of(l, mode, V_INDEX_STRIDE, 2), 3);
    if (!is_gfx7(l)) {
        fields->element_shift = ir_u32(b, 2);
        find_gfx10_checks(l, mode, fields);
        return;
    }
    fields->element_shift = plus(l, field_of(l, mode, V_ELEMENT_SIZE, 2), 1);
    fields->checks_index = is_set(l, fields->stride, UINT32_MAX);
    fields->checks_bytes = ir_not(b, fields->checks_index);
    fields->checks_offset = ir_and(b, fields->checks_index, has_index);
}

static void fields_from_words(lowering *l, ir_ref descriptor, site *s)
{
    ir_ref second = ir_extract(l->b, descriptor, 1);
    s->buffer.stride = field_of(l, second, V_STRIDE, V_STRIDE_BITS);
    s->buffer.swizzles = is_set(l, second, 1u << V_SWIZZLE);
    s->buffer.records = ir_extract(l->b, descriptor, 2);
    fields_from_mode(l, ir_extract(l->b, descriptor, 3), s);
}

static ir_ref mode_constant(lowering *l, const site *s)
{
    return read_constant(l, GCNSPV_DATA_BUFFER_MODE, s->resource, UINT32_MAX);
}

static void fields_from_constants(lowering *l, site *s)
{
    ir_ref mode = s->is_scalar ? IR_ZERO : mode_constant(l, s);
    s->buffer.stride =
        read_constant(l, GCNSPV_DATA_BUFFER_STRIDE, s->resource, low_bits(V_STRIDE_BITS));
    s->buffer.swizzles = is_set(l, mode, 1u << V_MODE_SWIZZLE);
    s->buffer.records = read_datum(l, GCNSPV_DATA_BUFFER_RECORDS, s->resource);
    fields_from_mode(l, mode, s);
}

/* ---- Sites ---- */

static void open_local(local_memory *memory, site *s)
{
    s->target = memory->words ? TARGET_LOCAL : TARGET_NOTHING;
    s->local = memory;
}

static void open_work(lowering *l, const ir_inst *address, site *s)
{
    uint32_t size = address->imm >> IR_LDS_SIZE_SHIFT;
    open_local(&l->work, s);
    s->base[0] = address->arg[1];
    s->limit = size ? ir_u32(l->b, size) : IR_NONE;
}

/* M0 holds the window's base above its size. */
static void open_gds(lowering *l, ir_ref m0, site *s)
{
    ir_builder *b = l->b;
    open_local(&l->gds, s);
    s->base[0] = ir_binary_u32(b, IR_OP_SHR, m0, 16);
    ir_ref rest = ir_sub(b, ir_u32(b, GCNSPV_GDS_SIZE), s->base[0]);
    s->limit = ir_binary(b, IR_OP_UMIN, field_of(l, m0, 0, 16), rest);
}

/* The scalar offset counts the bytes of all the wave's lanes. */
static void open_scratch_buffer(lowering *l, const ir_inst *access, site *s)
{
    if (s->is_scalar || s->index || access->imm)
        lowering_refuse(l, "a scalar, indexed or formatted access through the V# of scratch");
    if (!l->keys)
        add_caveat(l, GCNSPV_CAVEAT_DESCRIPTOR,
                   "a V# with ADD_TID_ENABLE is taken to be the one of scratch");
    open_local(&l->scratch, s);
    ir_ref own = ir_binary_u32(l->b, IR_OP_SHR, s->extra, trailing_zeros(l->shader->wave_size));
    s->offset = ir_add(l->b, s->offset, own);
    s->extra = IR_ZERO;
}

static void open_known_buffer(lowering *l, const ir_inst *access, bool is_checked, site *s)
{
    if (is_scratch_resource(l, s->resource)) {
        open_scratch_buffer(l, access, s);
        return;
    }
    const planned_resource *planned = &l->plan->resources[s->resource];
    if (!l->keys) {
        if (l->shader->scratch_size && !has_constant_word(planned, 3))
            add_caveat(l, GCNSPV_CAVEAT_DESCRIPTOR,
                       "a V# that the shader is given is taken not to be the one of scratch");
        if (is_checked)
            fields_from_constants(l, s);
        else
            check_binding(l, mode_constant(l, s), s);
        return;
    }
    resource_key key = l->keys[s->resource];
    if (!s->is_scalar && key.facts & KEY_UNBOUND) {
        s->target = TARGET_NOTHING;
        s->buffer.is_bound = IR_FALSE;
        return;
    }
    if (!is_checked)
        return;
    fields_from_key(l, key, s);
    drop_implied_checks(l, access, s);
    if (has_constant_word(planned, 2))
        s->buffer.records = ir_u32(l->b, planned->constants[2]);
}

static ir_ref offset_in_code(lowering *l, ir_ref low_word)
{
    return ir_sub(l->b, low_word, ir_read_input(l->b, IR_INPUT_CODE_ADDRESS, UINT32_MAX));
}

static ir_ref high_word_of_base(lowering *l, ir_ref descriptor)
{
    ir_ref word = ir_extract(l->b, descriptor, 1);
    return word == IR_ZERO ? word : ir_and(l->b, word, read_datum(l, GCNSPV_DATA_ADDRESS_MASK, 0));
}

/* The offset from which the V# was loaded, or none if the buffer must be reached by its pages. */
static ir_ref offset_in_table(const lowering *l, const ir_inst *address, const site *s)
{
    uint32_t uses = l->plan->resources[s->resource].uses;
    uint64_t needed = GCNSPV_FEATURE_ROBUST_BUFFERS | GCNSPV_FEATURE_BUFFER_ARRAYS |
                      (uses & USE_VARYING_ENTRY ? GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS : 0);
    if (!l->layout->table_capacity || (l->host->features & needed) != needed ||
        uses & USE_ATOMIC_64)
        return IR_NONE;
    for (uint32_t i = l->table_reads.count; i-- > 0;)
        if (l->table_reads.items[i].descriptor == address->arg[0])
            return l->table_reads.items[i].offset;
    return IR_NONE;
}

static void open_table_entry(lowering *l, ir_ref offset, site *s)
{
    ir_builder *b = l->b;
    uint32_t capacity = l->layout->table_capacity;
    ir_ref entry =
        ir_binary_u32(b, IR_OP_UDIV, offset, table_stride(&l->plan->resources[s->resource]));
    ir_ref count = read_datum(l, GCNSPV_DATA_TABLE_SIZE, s->resource);
    count = ir_binary_u32(b, IR_OP_UMIN, count, capacity);
    s->target = TARGET_ARRAY;
    s->facts = KEY_LARGE;
    s->valid = ir_and(l->b, s->valid, ir_binary(b, IR_OP_ULT, entry, count));
    s->base[0] = ir_and(b, s->base[0], read_datum(l, GCNSPV_DATA_ALIGNMENT_MASK, 0));
    if (s->is_scalar)
        s->base[0] = ir_binary_u32(b, IR_OP_AND, s->base[0], ~3u);
    s->base[1] = ir_binary_u32(b, IR_OP_UMIN, entry, capacity - 1);
    l->out->required_features |= GCNSPV_FEATURE_ROBUST_BUFFERS;
}

static void open_wide_buffer(lowering *l, const ir_inst *address, site *s)
{
    ir_builder *b = l->b;
    ir_ref low = ir_add(b, ir_extract(b, address->arg[0], 0), s->offset);
    check_binding(l, ir_extract(b, address->arg[0], 3), s);
    if (s->target == TARGET_PAGES) {
        ir_ref carries = ir_binary(b, IR_OP_ULT, low, s->offset);
        ir_ref high = ir_add(b, high_word_of_base(l, address->arg[0]), address->arg[1]);
        s->base[1] = ir_add(b, high, ir_bit_as_word(b, carries, 1));
    }
    s->base[0] = s->target == TARGET_PAGES ? low : offset_in_code(l, low);
    s->offset = IR_ZERO;
}

static void open_buffer(lowering *l, const ir_inst *access, const ir_inst *address, site *s)
{
    address_route route = address_route_of(address);
    bool is_wide = address->flags & IR_ADDRESS_64;
    bool is_known =
        s->target != TARGET_PAGES && l->plan->resources[s->resource].source != SOURCE_CODE;
    s->index = is_wide ? IR_NONE : address->arg[1];
    if (is_wide && !is_known) {
        open_wide_buffer(l, address, s);
        return;
    }
    if (is_known)
        open_known_buffer(l, access, !is_wide, s);
    else
        fields_from_words(l, address->arg[0], s);
    if (route == ROUTE_CODE) {
        s->base[0] = offset_in_code(l, ir_extract(l->b, address->arg[0], 0));
    } else if (s->target == TARGET_PAGES) {
        ir_ref offset = route == ROUTE_TABLE ? offset_in_table(l, address, s) : IR_NONE;
        s->base[0] = ir_extract(l->b, address->arg[0], 0);
        if (offset)
            open_table_entry(l, offset, s);
        else
            s->base[1] = high_word_of_base(l, address->arg[0]);
    }
}

static void open_pointer(lowering *l, const ir_inst *address, site *s)
{
    address_route route = address_route_of(address);
    if (route == ROUTE_CODE) {
        s->base[0] = offset_in_code(l, address->arg[0]);
    } else if (route == ROUTE_PAGES) {
        s->base[0] = address->arg[0];
        s->base[1] = address->arg[1];
        if (address->flags & IR_ADDRESS_FLAT && (l->shader->lds_size || l->shader->scratch_size))
            add_caveat(l, GCNSPV_CAVEAT_DESCRIPTOR,
                       "flat addresses are taken to lie outside the apertures of LDS and scratch");
    }
}

static void open_adrift(lowering *l, site *s)
{
    if (!is_reached_by_pages(l, s->resource)) {
        add_caveat(l, GCNSPV_CAVEAT_DESCRIPTOR,
                   "a pointer into unmapped memory is taken to reach nothing at any offset");
        return;
    }
    s->target = TARGET_PAGES;
    s->base[0] = read_datum(l, GCNSPV_DATA_ADDRESS, 2 * s->resource);
    s->base[1] = read_datum(l, GCNSPV_DATA_ADDRESS, 2 * s->resource + 1);
}

static void open_global(lowering *l, const ir_inst *access, const ir_inst *address, site *s)
{
    s->is_scalar = address->flags & IR_ADDRESS_SCALAR;
    s->offset = address->arg[2];
    s->extra = address->arg[3];
    s->target = TARGET_PAGES;
    if (address_route_of(address) != ROUTE_PAGES && address_route_of(address) != ROUTE_TABLE) {
        s->facts = l->keys ? l->keys[s->resource].facts : GENERIC_FACTS;
        s->target = s->facts & KEY_NULL ? TARGET_NOTHING : TARGET_BINDING;
    }
    if (address->op == IR_OP_BUFFER_ADDRESS)
        open_buffer(l, access, address, s);
    else
        open_pointer(l, address, s);
    bool may_be_adrift = l->keys ? s->facts & KEY_ADRIFT
                                 : s->target == TARGET_BINDING &&
                                       is_used_as_pointer(&l->plan->resources[s->resource]);
    if (may_be_adrift && s->buffer.is_bound != IR_FALSE)
        open_adrift(l, s);
}

void open_site(lowering *l, const ir_inst *access, const ir_inst *address, uint32_t resource,
               site *s)
{
    *s = (site){.resource = resource,
                .on = access->arg[0],
                .valid = IR_TRUE,
                .offset = address->arg[0],
                .extra = IR_ZERO,
                .buffer = {.stride = IR_ZERO,
                           .is_bound = IR_TRUE,
                           .swizzles = IR_FALSE,
                           .checks_bytes = IR_FALSE,
                           .checks_index = IR_FALSE,
                           .checks_offset = IR_FALSE}};
    switch (address->op) {
    case IR_OP_SCRATCH_ADDRESS: open_local(address->imm ? &l->registers : &l->scratch, s); break;
    case IR_OP_LDS_ADDRESS:
        if (address->imm & IR_LDS_WORK) {
            open_work(l, address, s);
            break;
        }
        open_local(address->imm ? &l->own_word : &l->lds, s);
        if (inst_of(l, address->arg[1])->op != IR_OP_UNDEF)
            s->limit = address->arg[1];
        break;
    case IR_OP_GDS_ADDRESS: open_gds(l, address->arg[1], s); break;
    default: open_global(l, access, address, s); break;
    }
}
