/* A ring access is one whose address the hardware's offset into that ring flows into. Its V# is
 * never looked at: the hardware fixes the layouts that it may describe.
 *
 * Registers are reused, so a select that keeps an old offset for the lanes that are off would
 * mislead. The flow is therefore followed in a copy that has no such selects. */
#include "recompiler/lift/rings.h"

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/ir/edit.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/bits.h"
#include "recompiler/support/pair_map.h"

/* What a value may be: a bit for each ring that it may be an offset into, and this for none. */
enum { PLAIN = 1 << IR_RING_LDS };

static uint32_t marks_of_input(const shader_info *shader, const ir_inst *inst)
{
    uint32_t ring = inst->imm - IR_INPUT_SYSTEM_SGPR - IR_SYSTEM_RING_OFFSET;
    if (inst->op == IR_OP_INPUT)
        return ring < IR_RING_COUNT ? 1u << ring : PLAIN;
    if (inst->imm == IR_STAGE_COPY_OFFSET)
        return 1u << IR_RING_GSVS;
    bool is_offset = inst->imm - IR_STAGE_VERTEX_OFFSET < 6;
    return is_offset && shader->stage == GCNSPV_STAGE_GEOMETRY ? 1u << IR_RING_ESGS : PLAIN;
}

/* A result is plain only where all its operands are. */
static uint32_t combine(const uint8_t *marks, const ir_ref *operands, uint32_t count)
{
    uint32_t any = 0;
    uint32_t all = PLAIN;
    for (uint32_t i = 0; i < count; i++) {
        any |= marks[operands[i]];
        all &= operands[i] ? marks[operands[i]] : PLAIN;
    }
    return (any & ~(uint32_t)PLAIN) | all;
}

static uint32_t marks_of(const shader_info *shader, const ir_function *fn, const uint8_t *marks,
                         ir_inst *inst)
{
    uint32_t count = 0;
    uint32_t either = 0;
    const ir_ref *operands = ir_operands(fn, inst, &count);
    switch (inst->op) {
    case IR_OP_INPUT:
    case IR_OP_STAGE_INPUT: return marks_of_input(shader, inst);
    case IR_OP_SELECT:
    case IR_OP_PHI:
        for (uint32_t i = inst->op == IR_OP_SELECT; i < count; i++)
            if (ir_at(fn, operands[i])->op != IR_OP_UNDEF)
                either |= marks[operands[i]];
        return either;
    case IR_OP_COPY:
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE: return marks[operands[0]];
    case IR_OP_VECTOR:
    case IR_OP_EXTRACT:
    case IR_OP_BUFFER_ADDRESS:
    case IR_OP_POINTER_ADDRESS: return combine(marks, operands, count);
    default:
        return ir_has(inst, IR_ARITHMETIC) && inst->type != IR_BOOL
                   ? combine(marks, operands, count)
                   : PLAIN;
    }
}

static const uint8_t *spread_marks(workspace *space, const shader_info *shader,
                                   const ir_function *fn)
{
    uint8_t *marks = NEW_ZEROED(space, uint8_t, fn->insts.count);
    for (bool has_news = true; has_news;) {
        has_news = false;
        for (ir_ref ref = IR_FALSE; ref < fn->insts.count; ref++) {
            uint32_t found = marks_of(shader, fn, marks, ir_at(fn, ref));
            has_news |= (found & ~(uint32_t)marks[ref]) != 0;
            marks[ref] |= (uint8_t)found;
        }
    }
    return marks;
}

/* An access that goes to a ring only on some paths is taken to be like the others of its V#. */
static uint32_t settle(const ir_function *fn, const uint8_t *marks, ir_ref address)
{
    uint32_t others = 0;
    if (is_power_of_two(marks[address]))
        return marks[address];
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (ir_at(fn, ref)->op == IR_OP_BUFFER_ADDRESS && is_power_of_two(marks[ref]) &&
            ir_at(fn, ref)->arg[0] == ir_at(fn, address)->arg[0])
            others |= marks[ref];
    return others & marks[address] ? others : marks[address];
}

/* Maps each guest instruction to the marks of its addresses. */
static void judge_accesses(workspace *space, const shader_info *shader, const ir_function *wave,
                           pair_map *verdicts)
{
    uint32_t origin = GCNSPV_NO_OFFSET;
    ir_function *fn = ir_make_per_lane(space, wave, &origin);
    fn = fn ? fn : ir_remove_predicates(space, ir_function_copy(space, wave));
    const uint8_t *marks = spread_marks(space, shader, fn);
    pair_map_init(verdicts, space, 32);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *access = ir_at(fn, ref);
        const ir_inst *address = ir_has(access, IR_MEMORY) ? ir_at(fn, access->arg[1]) : access;
        if (address == access ||
            (address->op != IR_OP_BUFFER_ADDRESS && address->op != IR_OP_POINTER_ADDRESS))
            continue;
        uint32_t found = settle(fn, marks, access->arg[1]);
        if (found > PLAIN &&
            (address->op != IR_OP_BUFFER_ADDRESS || marks[address->arg[0]] > PLAIN))
            workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, access->origin,
                           "a ring's offset goes into a pointer or into the base of a V#");
        if (found)
            pair_map_put(verdicts, access->origin, 0,
                         found | pair_map_get(verdicts, access->origin, 0));
    }
}

static bool has_whole_words(const shader_info *shader, const ir_inst *access, uint32_t words)
{
    if (!(access->imm & IR_FORMAT_OF_INSTRUCTION) || access->imm & IR_FORMAT_D16)
        return false;
    uint32_t format = format_of_instruction(shader->isa, access->imm & IR_FORMAT_MASK);
    uint32_t number = format % 8;
    return bit_field(layout_widths[format / 8], 8 * (words - 1), 8) == 32 &&
           (number == GCNSPV_NUMBER_UINT || number == GCNSPV_NUMBER_SINT ||
            number == GCNSPV_NUMBER_FLOAT);
}

static const char *find_fault(const shader_info *shader, const ir_function *fn,
                              const ir_inst *access, ir_ring ring)
{
    const ir_inst *address = ir_at(fn, access->arg[1]);
    uint32_t words = ir_type_words(access_type(fn, access));
    gcnspv_stage reader = ring == IR_RING_ESGS ? GCNSPV_STAGE_GEOMETRY : GCNSPV_STAGE_VERTEX;
    if (address->arg[1] || address->flags & IR_ADDRESS_64)
        return "a ring is reached with an index or a 64-bit address";
    if (access->imm && !has_whole_words(shader, access, words))
        return "a ring is reached with a format that is not the instruction's own, of whole words";
    if (ring <= IR_RING_GSVS && shader->stage == reader && words > 1)
        return "one access takes several words of a ring whose vertices are interleaved";
    return NULL;
}

static ir_ref add_before(workspace *space, ir_function *fn, ir_ref access, ir_op op, ir_ref x,
                         ir_ref y)
{
    ir_inst inst = {.op = (uint8_t)op, .type = IR_B32, .arg = {x, y}};
    inst.origin = ir_at(fn, access)->origin;
    return ir_insert_before(space, fn, access, inst);
}

/* Of the interleaved bytes of 2^shift lanes, which of its own the first lane has at `offset`. */
static ir_ref own_offset(workspace *space, ir_function *fn, ir_ref access, ir_ref offset,
                         uint32_t shift)
{
    ir_ref word =
        add_before(space, fn, access, IR_OP_SHR, offset, ir_add_u32(space, fn, shift + 2));
    ir_ref start = add_before(space, fn, access, IR_OP_SHL, word, ir_add_u32(space, fn, 2));
    ir_ref byte = add_before(space, fn, access, IR_OP_AND, offset, ir_add_u32(space, fn, 3));
    return add_before(space, fn, access, IR_OP_IADD, start, byte);
}

/* The V# of a writer interleaves the offset, but not the scalar one. */
static void move_to_ring(workspace *space, const shader_info *shader, ir_function *fn,
                         ir_ref access, ir_ring ring)
{
    enum { ESGS_SHIFT = 6, GSVS_SHIFT = 4 };
    const ir_inst old = *ir_at(fn, ir_at(fn, access)->arg[1]);
    ir_ref extra = old.arg[3];
    if (ring == IR_RING_ESGS && shader->stage == GCNSPV_STAGE_EXPORT)
        extra = own_offset(space, fn, access, extra, ESGS_SHIFT);
    else if (ring == IR_RING_GSVS && shader->stage == GCNSPV_STAGE_GEOMETRY)
        extra = own_offset(space, fn, access, extra, GSVS_SHIFT);
    ir_ref offset = add_before(space, fn, access, IR_OP_IADD, old.arg[2], extra);
    if (shader->parts & PART_COPY)
        offset = own_offset(space, fn, access, offset, GSVS_SHIFT);
    ir_inst address = {.op = IR_OP_LDS_ADDRESS,
                       .type = IR_ADDRESS,
                       .flags = (uint8_t)ring,
                       .arg = {offset},
                       .origin = old.origin};
    ir_ref moved = ir_insert_before(space, fn, access, address);
    ir_inst *inst = ir_at(fn, access);
    inst->arg[1] = moved;
    inst->imm = 0;
    inst->flags &= (uint8_t)~IR_ACCESS_COHERENT;
    inst->is_settled = false;
}

void find_ring_accesses(workspace *space, const shader_info *shader, ir_function *fn)
{
    pair_map verdicts;
    judge_accesses(space, shader, fn, &verdicts);
    for (ir_ref ref = IR_FIRST_FREE_REF, end = fn->insts.count; ref < end; ref++) {
        const ir_inst *access = ir_at(fn, ref);
        if (!ir_has(access, IR_MEMORY) || ir_at(fn, access->arg[1])->op != IR_OP_BUFFER_ADDRESS)
            continue;
        uint32_t marks = pair_map_get(&verdicts, access->origin, 0);
        if (marks <= PLAIN)
            continue;
        ir_ring ring = (ir_ring)trailing_zeros(marks);
        const char *fault =
            is_power_of_two(marks)
                ? find_fault(shader, fn, access, ring)
                : "the access goes to a ring on some paths, and elsewhere on others";
        if (fault)
            workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, access->origin, "%s", fault);
        move_to_ring(space, shader, fn, ref, ring);
    }
}

uint32_t rings_used(const ir_function *fn, bool written)
{
    uint32_t rings = 0;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (written ? ir_has(inst, IR_EFFECT) : inst->op != IR_OP_STORE)
            rings |= 1u << ring_of_access(fn, inst);
    }
    return rings & low_bits(IR_RING_COUNT);
}
