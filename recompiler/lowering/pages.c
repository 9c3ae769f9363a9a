/* Addresses that only the GPU knows, which go through the caller's page table. gcnspv.h gives the
 * table's format. */
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

enum {
    LEAF_END = GCNSPV_PAGE_BITS + GCNSPV_PAGE_LEAF_BITS,
    HIGH_BITS = LEAF_END + GCNSPV_PAGE_DIRECTORY_BITS - 32
};

typedef struct wide {
    ir_ref low;
    ir_ref high;
} wide;

static wide add_wide(lowering *l, wide x, ir_ref y)
{
    ir_builder *b = l->b;
    if (y == IR_ZERO)
        return x;
    ir_ref low = ir_add(b, x.low, y);
    ir_ref carries = ir_binary(b, IR_OP_ULT, low, y);
    return (wide){low, ir_add(b, x.high, ir_bit_as_word(b, carries, 1))};
}

/* Faults are recorded with a store. */
static bool can_use_pages(const lowering *l)
{
    gcnspv_stage stage = l->shader->stage;
    uint64_t needed = GCNSPV_FEATURE_DEVICE_ADDRESS |
                      (stage == GCNSPV_STAGE_COMPUTE ? 0
                       : stage == GCNSPV_STAGE_PIXEL ? GCNSPV_FEATURE_FRAGMENT_STORES
                                                     : GCNSPV_FEATURE_VERTEX_STORES);
    return l->is_cpu || (l->host->features & needed) == needed;
}

bool is_reached_by_pages(const lowering *l, uint32_t resource)
{
    return l->keys && l->keys[resource].facts & KEY_ADRIFT &&
           is_used_as_pointer(&l->plan->resources[resource]) && can_use_pages(l);
}

uint32_t find_paged_access(const lowering *l)
{
    uint32_t access = l->plan->paged_access;
    for (uint32_t i = 0; i < l->plan->resource_count; i++)
        access |= is_reached_by_pages(l, i) ? l->plan->resources[i].access : 0;
    return access;
}

static void prepare_pages(lowering *l)
{
    if (l->device_memory)
        return;
    uint32_t access = l->paged_access;
    l->out->paged_access = access;
    if (!l->is_cpu) {
        l->page_table =
            add_buffer(l, GCNSPV_BINDING_PAGE_TABLE, GCNSPV_NO_RESOURCE, GCNSPV_ACCESS_READ);
        l->faults = add_buffer(l, GCNSPV_BINDING_FAULTS, GCNSPV_NO_RESOURCE, GCNSPV_ACCESS_WRITE);
    }
    l->device_memory =
        1 + add_memory(l, (spirv_memory){.kind = SPIRV_MEMORY_DEVICE,
                                         .written = access & GCNSPV_ACCESS_WRITE,
                                         .aliased = l->plan->access & GCNSPV_ACCESS_WRITE,
                                         .coherent = l->plan->uses & USE_ORDER});
}

static ir_ref read_table(lowering *l, ir_type type, ir_ref index)
{
    ir_inst read = {.op = IR_OP_READ_INVARIANT, .type = (uint8_t)type};
    return host_access(l, read, IR_TRUE, (slot){l->page_table, index, IR_TRUE});
}

/* The address's bits from `first` up, as far as a word holds them. */
static ir_ref bits_from(lowering *l, wide address, uint32_t first)
{
    ir_ref low = ir_binary_u32(l->b, IR_OP_SHR, address.low, first);
    return ir_insert_field(l->b, low, address.high, 32 - first, HIGH_BITS);
}

typedef struct page {
    wide start; /* on the device, if it is mapped */
    ir_ref is_unmapped;
} page;

/* A missing leaf reads the directory, which is harmless. */
static page find_page(lowering *l, wide address)
{
    ir_builder *b = l->b;
    ir_ref leaf = read_table(l, IR_B32, bits_from(l, address, LEAF_END));
    ir_ref index = ir_field(b, IR_OP_UBFE, address.low, GCNSPV_PAGE_BITS, GCNSPV_PAGE_LEAF_BITS);
    ir_ref entry = read_table(l, IR_B32X2, ir_add(b, leaf, index));
    wide start = {ir_extract(b, entry, 0), IR_NONE};
    start.high = ir_extract(b, entry, 1);
    ir_ref least = ir_binary(b, IR_OP_UMIN, leaf, ir_or(b, start.low, start.high));
    return (page){start, ir_binary(b, IR_OP_IEQ, least, IR_ZERO)};
}

/* One word says it all, so that two lanes with one slot can't mix their pages. */
static void record_fault(lowering *l, wide address, ir_ref faults)
{
    ir_builder *b = l->b;
    ir_ref index = ir_field(b, IR_OP_UBFE, address.low, GCNSPV_PAGE_BITS, GCNSPV_FAULT_SLOT_BITS);
    ir_ref rest = plus(l, bits_from(l, address, GCNSPV_PAGE_BITS + GCNSPV_FAULT_SLOT_BITS), 1);
    host_access(l, (ir_inst){.op = IR_OP_WRITE, .arg[2] = rest}, faults,
                (slot){l->faults, index, IR_TRUE});
}

static wide first_byte(lowering *l, const site *s, span where)
{
    wide address = {s->base[0], s->base[1]};
    if (s->is_scalar)
        address.low = ir_binary_u32(l->b, IR_OP_AND, address.low, ~3u);
    return add_wide(l, add_wide(l, address, where.bytes), where.extra);
}

/* The VM takes the guest's own address. */
static slot guest_slot(lowering *l, wide first, uint32_t skip, uint32_t shift, ir_ref ok)
{
    first.low = ir_binary_u32(l->b, IR_OP_AND, first.low, ~low_bits(shift));
    wide address = add_wide(l, first, plus(l, IR_ZERO, skip));
    address.high = ir_binary_u32(l->b, IR_OP_AND, address.high, low_bits(HIGH_BITS));
    return (slot){l->device_memory - 1, ir_vector(l->b, (ir_ref[]){address.low, address.high}, 2),
                  ok};
}

static page choose_page(ir_builder *b, ir_ref condition, page x, page y)
{
    page chosen;
    chosen.start.low = ir_select(b, condition, x.start.low, y.start.low);
    chosen.start.high = ir_select(b, condition, x.start.high, y.start.high);
    chosen.is_unmapped = ir_select(b, condition, x.is_unmapped, y.is_unmapped);
    return chosen;
}

static wide later_byte(lowering *l, wide first, uint32_t skip)
{
    return add_wide(l, first, ir_u32(l->b, skip));
}

/* A word in the midst of an access lies in the page of the first or of the last. It shares their
 * lookups, and under one check their faults too. */
slot page_slot(lowering *l, const site *s, span where, uint32_t shift, ir_ref ok)
{
    ir_builder *b = l->b;
    prepare_pages(l);
    wide first = first_byte(l, s, where);
    if (l->is_cpu)
        return guest_slot(l, first, where.skip, shift, ok);
    bool is_between = where.skip && where.skip < s->last_skip;
    wide address = is_between ? first : later_byte(l, first, where.skip);
    page found = find_page(l, address);
    uint32_t index_bits = GCNSPV_PAGE_BITS - shift;
    ir_ref index = ir_field(b, IR_OP_UBFE, address.low, shift, index_bits);
    if (is_between) {
        page last = find_page(l, later_byte(l, first, s->last_skip));
        index = plus(l, index, where.skip >> shift);
        found = choose_page(b, ir_binary_u32(b, IR_OP_ULT, index, 1u << index_bits), found, last);
        index = ir_binary_u32(b, IR_OP_AND, index, low_bits(index_bits));
    }
    if (!is_between || !s->has_one_check) {
        ir_ref faults = ir_and(b, ir_and(b, s->on, ok), found.is_unmapped);
        record_fault(l, later_byte(l, first, where.skip), faults);
    }
    ir_inst place = {.op = IR_OP_OPERANDS, .type = IR_ADDRESS, .arg[1] = index};
    place.arg[0] = ir_vector(b, (ir_ref[]){found.start.low, found.start.high}, 2);
    ok = ir_and(b, ok, ir_not(b, found.is_unmapped));
    return (slot){l->device_memory - 1, ir_build_in_place(b, &place), ok};
}
