/* LDS and GDS. The DS instructions that only exchange lanes are in cross_lane.c. */
#include "tools/reference/memory.h"

/* M0 gives the window of GDS, and on gfx7 limits LDS too. */
static uint8_t *locate(const wave *w, uint32_t address, unsigned size)
{
    uint32_t m0 = w->scalars[GCN_M0];
    if (w->inst.memory.gds) {
        uint32_t base = field(m0, 16, 16);
        return place_within(w->machine->gds + base,
                            (uint64_t)smaller(field(m0, 0, 16), GDS_SIZE - base), address, size);
    }
    uint32_t limit = is_gfx7(w) ? m0 : UINT32_MAX;
    return place_within(w->lds, (uint64_t)smaller(w->machine->lds_size, limit), address, size);
}

/* gfx7 aligns a whole access, and not only its dwords. */
static void locate_elements(const wave *w, unsigned lane, int32_t offset, uint8_t **places)
{
    unsigned bytes = op_info(w)->bytes;
    unsigned size = element_size(w);
    uint32_t address = op_has(w, GCN_ADDTID) ? field(w->scalars[GCN_M0], 0, 16) + 4 * lane
                                             : read_word(w, w->inst.memory.address, lane);
    address += (uint32_t)offset;
    if (is_gfx7(w) || size == 8)
        address -= address % (bytes == 12 ? 16 : bytes);
    for (unsigned i = 0; i < element_count(w); i++)
        places[i] = locate(w, address + i * size, size);
}

static void run_atomics(wave *w, unsigned lane, uint8_t *first, uint8_t *second)
{
    const gcn_inst *inst = &w->inst;
    atomic op = running_atomic(w);
    gcn_type type = atomic_type(w);
    uint64_t data = read_operand(w, inst->memory.data, type, lane);
    uint64_t data1 = read_operand(w, inst->memory.data1, type, lane);
    uint64_t second_old = load_bytes(second, op.size);
    bool compares = op.operation == GCN_ATOMIC_CMPSWAP || op.operation == GCN_ATOMIC_FCMPSWAP;
    write_operand(w, inst->dst, type, lane,
                  apply_atomic(w, op, first, compares ? data1 : data, compares ? data : data1));
    if (!op_has(w, GCN_PAIR))
        return;
    store_bytes(second, op.size, inst->memory.offset == inst->memory.offset1 ? data : data1);
    write_operand(w, (gcn_operand)(inst->dst + op.size / 4), type, lane, second_old);
}

static void access_data_share(wave *w, unsigned lane)
{
    const gcn_inst *inst = &w->inst;
    bool pair = op_has(w, GCN_PAIR);
    uint8_t *first[MAX_ELEMENTS] = {NULL};
    uint8_t *second[MAX_ELEMENTS] = {NULL};
    locate_elements(w, lane, inst->memory.offset, first);
    if (pair)
        locate_elements(w, lane, inst->memory.offset1, second);
    if (op_info(w)->kind == GCN_KIND_ATOMIC) {
        run_atomics(w, lane, first[0], second[0]);
    } else if (op_info(w)->kind == GCN_KIND_LOAD) {
        load_lane(w, lane, first, inst->dst);
        if (pair)
            load_lane(w, lane, second, inst->dst + element_count(w));
    } else {
        /* With equal offsets, the first data wins. */
        if (pair)
            store_lane(w, lane, second, inst->memory.data1);
        store_lane(w, lane, first, inst->memory.data);
    }
}

/* One atomic for the whole wave, whose old value every lane gets. */
static void update_counter(wave *w, uint8_t *place, gcn_atomic operation, uint32_t value)
{
    uint64_t old = apply_atomic(w, (atomic){operation, 4}, place, value, 0);
    for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++)
        *vgpr(w, w->inst.dst, lane) = (uint32_t)old;
}

/* The offset holds the counter's place in its low byte, and flags above it. */
static void ordered_count(wave *w)
{
    enum { RELEASE = 8, SWAP = 12, MORE_DWORDS = 14 };
    uint32_t control = (uint32_t)w->inst.memory.offset;
    if (!is_gfx7(w) && field(control, MORE_DWORDS, 2)) {
        wave_unsupported(w);
        return;
    }
    if (!w->has_ordered_turn) {
        w->status = WAVE_AT_ORDERED_COUNT;
        w->pc = w->inst_pc;
        return;
    }
    uint32_t address = field(w->scalars[GCN_M0], 16, 16) + field(control, 0, 8);
    if (exec_mask(w))
        update_counter(w, place_within(w->machine->gds, GDS_SIZE, address, 4),
                       bit(control, SWAP) ? GCN_ATOMIC_SWAP : GCN_ATOMIC_ADD,
                       read_word(w, w->inst.memory.address, first_active_lane(w)));
    w->has_ordered_turn = !bit(control, RELEASE);
    w->ordered_turns += bit(control, RELEASE);
}

/* The ds_*_src2_* forms take their operand from a second place in memory. */
static atomic atomic_between_places(gcn_op op)
{
#define FORMS(name, narrow, wide, operation)                                           \
    case GCN_OP_DS_##name##_SRC2_##narrow: return (atomic){GCN_ATOMIC_##operation, 4}; \
    case GCN_OP_DS_##name##_SRC2_##wide:                                               \
        return (atomic)                                                                \
        {                                                                              \
            GCN_ATOMIC_##operation, 8                                                  \
        }
    switch (op) {
        FORMS(ADD, U32, U64, ADD);
        FORMS(SUB, U32, U64, SUB);
        FORMS(RSUB, U32, U64, RSUB);
        FORMS(INC, U32, U64, INC);
        FORMS(DEC, U32, U64, DEC);
        FORMS(MIN, I32, I64, SMIN);
        FORMS(MAX, I32, I64, SMAX);
        FORMS(MIN, U32, U64, UMIN);
        FORMS(MAX, U32, U64, UMAX);
        FORMS(MIN, F32, F64, FMIN);
        FORMS(MAX, F32, F64, FMAX);
        FORMS(AND, B32, B64, AND);
        FORMS(OR, B32, B64, OR);
        FORMS(XOR, B32, B64, XOR);
        FORMS(WRITE, B32, B64, SWAP);
    case GCN_OP_DS_ADD_SRC2_F32: return (atomic){GCN_ATOMIC_FADD, 4};
    default: return (atomic){GCN_ATOMIC_NONE, 0};
    }
#undef FORMS
}

/* The distance, in dwords, is in the offset or, if its top bit is set, in the address's top. */
static void run_between_places(wave *w, atomic op, unsigned lane)
{
    uint32_t offset = (uint32_t)w->inst.memory.offset;
    uint32_t address = read_word(w, w->inst.memory.address, lane);
    uint32_t distance = 4 * (uint32_t)sign_extend(bit(offset, 15) ? address >> 17 : offset, 15);
    if (bit(offset, 15))
        address = field(address, 0, 17);
    uint64_t data = load_bytes(locate(w, address + distance, op.size), op.size);
    apply_atomic(w, op, locate(w, address, op.size), data, 0);
}

static void exchange_conditionally(wave *w, unsigned lane)
{
    const gcn_memory *memory = &w->inst.memory;
    uint32_t address = (read_word(w, memory->address, lane) + (uint32_t)memory->offset) & 0xfff8;
    uint64_t data = read_operand(w, memory->data, GCN_TYPE_B64, lane);
    for (unsigned i = 0; i < 2; i++) {
        uint8_t *place = locate(w, address + 4 * i, 4);
        *vgpr(w, w->inst.dst + i, lane) = (uint32_t)load_bytes(place, 4);
        if (bit(data, 32 * i + 31))
            store_bytes(place, 4, field(data, 32 * i, 31));
    }
}

void run_data_share(wave *w)
{
    gcn_op op = (gcn_op)w->inst.op;
    atomic between = atomic_between_places(op);
    if (op_info(w)->bytes) {
        for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++)
            access_data_share(w, lane);
    } else if (between.size) {
        for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++)
            run_between_places(w, between, lane);
    } else if (op == GCN_OP_DS_APPEND || op == GCN_OP_DS_CONSUME) {
        update_counter(w, locate(w, (uint32_t)w->inst.memory.offset, 4),
                       op == GCN_OP_DS_APPEND ? GCN_ATOMIC_ADD : GCN_ATOMIC_SUB,
                       count_ones(exec_mask(w)));
    } else if (op == GCN_OP_DS_ORDERED_COUNT) {
        ordered_count(w);
    } else if (op == GCN_OP_DS_CONDXCHG32_RTN_B64) {
        for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++)
            exchange_conditionally(w, lane);
    } else if (op != GCN_OP_DS_NOP) {
        wave_unsupported(w);
    }
}
