#include "tools/reference/memory.h"
#include "tools/reference/float_rules.h"

#include <string.h>

uint64_t load_bytes(const uint8_t *place, unsigned size)
{
    uint64_t value = 0;
    if (place)
        memcpy(&value, place, size);
    return value;
}

void store_bytes(uint8_t *place, unsigned size, uint64_t value)
{
    if (place)
        memcpy(place, &value, size);
}

static uint64_t align(uint64_t address, unsigned size)
{
    return address & ~(uint64_t)(smaller(size, 4) - 1);
}

uint8_t *place_within(uint8_t *area, uint64_t area_size, uint64_t offset, unsigned size)
{
    offset = align(offset, size);
    return offset < area_size && size <= area_size - offset ? area + offset : NULL;
}

uint8_t *guest_place(const wave *w, uint64_t address, unsigned size)
{
    return case_memory(w->machine->guest, align(address, size), size);
}

uint8_t *lds_place(const wave *w, uint64_t address, unsigned size)
{
    return place_within(w->lds, w->machine->lds_size, address, size);
}

/* No register holds the ring's address. It is the first two user SGPRs when `base` lies just above
 * those, and otherwise `base` itself. */
uint8_t *scratch_place(const wave *w, uint64_t base, uint64_t offset, unsigned size)
{
    const uint32_t *user_data = w->machine->stage->user_data;
    uint64_t above_ring =
        (base - ((uint64_t)user_data[1] << 32 | user_data[0])) & CASE_ADDRESS_MASK;
    if (above_ring < w->machine->scratch_size)
        offset += above_ring;
    return place_within(w->scratch, w->machine->scratch_size, offset, size);
}

unsigned element_size(const wave *w)
{
    const gcn_op_info *info = op_info(w);
    return info->kind == GCN_KIND_ATOMIC || info->bytes < 4 ? info->bytes : 4;
}

unsigned element_count(const wave *w)
{
    return op_info(w)->bytes / element_size(w);
}

static uint32_t load_element(const wave *w, const uint8_t *place)
{
    unsigned size = element_size(w);
    uint64_t value = load_bytes(place, size);
    return (uint32_t)(op_has(w, GCN_SIGNED) ? (uint64_t)sign_extend(value, 8 * size) : value);
}

static unsigned data_shift(const wave *w)
{
    return op_has(w, GCN_D16_HI) ? 16 : 0;
}

void load_lane(wave *w, unsigned lane, uint8_t *const *places, unsigned destination)
{
    for (unsigned i = 0; i < element_count(w); i++) {
        uint32_t *target = vgpr(w, destination + i, lane);
        *target = (uint32_t)with_field(*target, data_shift(w), op_has(w, GCN_D16) ? 16 : 32,
                                       load_element(w, places[i]));
    }
}

void store_lane(wave *w, unsigned lane, uint8_t *const *places, unsigned data)
{
    for (unsigned i = 0; i < element_count(w); i++)
        store_bytes(places[i], element_size(w), *vgpr(w, data + i, lane) >> data_shift(w));
}

void load_into_lds(wave *w, unsigned lane, uint32_t value)
{
    uint32_t start = field(w->scalars[GCN_M0], 0, 16) + (uint32_t)w->inst.memory.offset;
    store_bytes(lds_place(w, start + 4 * lane, 4), 4, value);
}

void access_lane(wave *w, unsigned lane, uint8_t *const *places)
{
    gcn_kind kind = (gcn_kind)op_info(w)->kind;
    if (kind == GCN_KIND_ATOMIC)
        run_atomic(w, lane, places[0]);
    else if (kind == GCN_KIND_STORE)
        store_lane(w, lane, places, w->inst.memory.data);
    else if (w->inst.memory.lds)
        load_into_lds(w, lane, load_element(w, places[0]) << data_shift(w));
    else
        load_lane(w, lane, places, w->inst.dst);
}

atomic running_atomic(const wave *w)
{
    return (atomic){(gcn_atomic)op_info(w)->atomic, op_info(w)->bytes};
}

gcn_type atomic_type(const wave *w)
{
    return running_atomic(w).size == 8 ? GCN_TYPE_B64 : GCN_TYPE_B32;
}

static uint64_t float_atomic(const wave *w, atomic op, uint64_t old, uint64_t data, uint64_t other)
{
    float_rules rules = rules_for(w, op.size == 8 ? GCN_TYPE_F64 : GCN_TYPE_F32);
    double a = float_input(&rules, old);
    double b = float_input(&rules, data);
    rules.rounding = ROUND_NEAREST_EVEN;
    switch (op.operation) {
    case GCN_ATOMIC_FCMPSWAP: return a == float_input(&rules, other) ? data : old;
    case GCN_ATOMIC_FMIN: return float_output(&rules, float_minimum(&rules, a, b));
    case GCN_ATOMIC_FMAX: return float_output(&rules, float_maximum(&rules, a, b));
    default: return float_output(&rules, float_add(&rules, a, b));
    }
}

static uint64_t atomic_result(const wave *w, atomic op, uint64_t old, uint64_t data, uint64_t other)
{
    unsigned width = 8 * op.size;
    bool signed_less = sign_extend(data, width) < sign_extend(old, width);
    switch (op.operation) {
    case GCN_ATOMIC_SWAP: return data;
    case GCN_ATOMIC_CMPSWAP: return old == other ? data : old;
    case GCN_ATOMIC_ADD: return old + data;
    case GCN_ATOMIC_SUB: return old - data;
    case GCN_ATOMIC_RSUB: return data - old;
    case GCN_ATOMIC_CSUB: return old < data ? 0 : old - data;
    case GCN_ATOMIC_SMIN: return signed_less ? data : old;
    case GCN_ATOMIC_SMAX: return signed_less ? old : data;
    case GCN_ATOMIC_UMIN: return data < old ? data : old;
    case GCN_ATOMIC_UMAX: return data > old ? data : old;
    case GCN_ATOMIC_AND: return old & data;
    case GCN_ATOMIC_OR: return old | data;
    case GCN_ATOMIC_XOR: return old ^ data;
    case GCN_ATOMIC_MSKOR: return (old & ~data) | other;
    case GCN_ATOMIC_INC: return old >= data ? 0 : old + 1;
    case GCN_ATOMIC_DEC: return old == 0 || old > data ? data : old - 1;
    case GCN_ATOMIC_WRAP: return old >= data ? old - data : old + other;
    default: return float_atomic(w, op, old, data, other);
    }
}

uint64_t apply_atomic(const wave *w, atomic op, uint8_t *place, uint64_t data, uint64_t other)
{
    uint64_t old = load_bytes(place, op.size);
    store_bytes(place, op.size, atomic_result(w, op, old, data, other));
    return old;
}

void run_atomic(wave *w, unsigned lane, uint8_t *place)
{
    const gcn_memory *memory = &w->inst.memory;
    gcn_type type = atomic_type(w);
    unsigned dwords = op_info(w)->bytes / 4u;
    uint64_t data = read_operand(w, memory->data, type, lane);
    uint64_t other = 0;
    if (memory->data_dwords > dwords)
        other = read_operand(w, (gcn_operand)(memory->data + dwords), type, lane);
    write_operand(w, w->inst.dst, type, lane,
                  apply_atomic(w, running_atomic(w), place, data, other));
}

void report_resident(wave *w, unsigned lane)
{
    if (w->inst.memory.tfe && w->inst.dst != GCN_NONE && op_info(w)->kind != GCN_KIND_ATOMIC)
        *vgpr(w, w->inst.dst + w->inst.dst_dwords - 1u, lane) = 0;
}
