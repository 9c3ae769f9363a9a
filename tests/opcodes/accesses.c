#include "tests/opcodes/accesses.h"

#include "decoder/opcode_map.h"
#include "tests/vulkan/support.h"

#define AT(value, first_bit) ((uint32_t)(value) << (first_bit))
#define VGPR(operand) ((uint32_t)(operand)-GCN_VGPR0)

static uint32_t opcode_of(const program *p, gcn_op op, uint32_t first_slot)
{
    return slot_of(p->target.isa, op) - first_slot;
}

static bool is_atomic(gcn_op op)
{
    return gcn_info(op)->kind == GCN_KIND_ATOMIC;
}

static void add_scalar(program *p, gcn_op op, uint32_t offset)
{
    uint32_t flags = gcn_info(op)->flags;
    uint32_t opcode = opcode_of(p, op, GCN_SLOT_SMEM);
    uint32_t base = flags & GCN_BUFFER    ? SUBJECT_SGPR
                    : flags & GCN_SCRATCH ? ZERO_SGPR
                                          : POINTER_SGPR;
    uint32_t skip = flags & GCN_BUFFER ? OFFSET_SGPR : ZERO_SGPR;
    if (gcn_is_gfx7(p->target.isa)) {
        add_word(p, 0xc0000000 | AT(opcode, 22) | AT(DATA_SGPR, 15) | AT(base / 2, 9) | skip);
        return;
    }
    add_word(p, 0xf4000000 | AT(opcode, 18) | AT(is_atomic(op), 16) | AT(DATA_SGPR, 6) | base / 2);
    add_word(p, AT(skip, 25) | offset);
}

static void add_data_share(program *p, gcn_op op, uint32_t data, uint32_t offset)
{
    enum { SECOND_ELEMENT = 1 << 8 };
    bool is_pair = gcn_info(op)->flags & GCN_PAIR;
    add_word(p, 0xd8000000 | AT(opcode_of(p, op, GCN_SLOT_DS), 18) |
                    (is_pair ? SECOND_ELEMENT : offset));
    add_word(p, AT(data, 24) | AT(data + 2, 16) | AT(data, 8) | VGPR(LOCAL_VGPR));
}

/* A typed access has four bytes, which it doesn't convert. */
static void add_buffer(program *p, gcn_op op, uint32_t data, uint32_t offset)
{
    enum { OFFEN = 1 << 12, GFX7_BYTES = 10 | 4 << 4, GFX10_BYTES = 60 };
    uint32_t first = offset | OFFEN | AT(is_atomic(op), 14);
    uint32_t second =
        AT(OFFSET_SGPR, 24) | AT(SUBJECT_SGPR / 4, 16) | AT(data, 8) | VGPR(OFFSET_VGPR);
    if (gcn_info(op)->encoding == GCN_ENC_MUBUF) {
        first |= 0xe0000000 | AT(opcode_of(p, op, GCN_SLOT_MUBUF), 18);
    } else {
        uint32_t opcode = opcode_of(p, op, GCN_SLOT_MTBUF);
        first |= 0xe8000000 | AT(gcn_is_gfx7(p->target.isa) ? GFX7_BYTES : GFX10_BYTES, 19) |
                 AT(opcode % 8, 16);
        second |= AT(opcode / 8, 21);
    }
    add_word(p, first);
    add_word(p, second);
}

static void add_flat(program *p, gcn_op op, uint32_t data, uint32_t offset)
{
    static const struct {
        uint32_t first_slot, address, base;
    } segments[] = {{GCN_SLOT_FLAT, POINTER_VGPR, GCN_NULL},
                    {GCN_SLOT_SCRATCH, GCN_VGPR0, ZERO_SGPR},
                    {GCN_SLOT_GLOBAL, OFFSET_VGPR, POINTER_SGPR}};
    uint32_t segment = gcn_info(op)->encoding - (uint32_t)GCN_ENC_FLAT;
    add_word(p, 0xdc000000 | AT(opcode_of(p, op, segments[segment].first_slot), 18) |
                    AT(is_atomic(op), 16) | AT(segment, 14) | offset);
    add_word(p, AT(data, 24) | AT(segments[segment].base, 16) | AT(data, 8) |
                    VGPR(segments[segment].address));
}

gcn_inst add_access(program *p, gcn_op op, unsigned data, uint32_t offset)
{
    size_t start = p->count;
    switch (gcn_info(op)->encoding) {
    case GCN_ENC_SMEM: add_scalar(p, op, offset); break;
    case GCN_ENC_DS: add_data_share(p, op, VGPR(data), offset); break;
    case GCN_ENC_MUBUF:
    case GCN_ENC_MTBUF: add_buffer(p, op, VGPR(data), offset); break;
    default: add_flat(p, op, VGPR(data), offset); break;
    }
    gcn_inst inst;
    if (gcn_decode(p->target, p->words, p->count, start, &inst) != GCN_OK || inst.op != op)
        fail_msg("%s was encoded as %08x", gcn_info(op)->name, p->words[start]);
    return inst;
}
