/* Atomics. All are relaxed, as the guest's are. Those that SPIR-V lacks are compare-exchange
 * loops. */
#include "recompiler/backend_spirv/emitter.h"

static const uint16_t native_opcodes[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_SWAP] = SpvOpAtomicExchange, [IR_ATOMIC_ADD] = SpvOpAtomicIAdd,
    [IR_ATOMIC_SUB] = SpvOpAtomicISub,      [IR_ATOMIC_SMIN] = SpvOpAtomicSMin,
    [IR_ATOMIC_UMIN] = SpvOpAtomicUMin,     [IR_ATOMIC_SMAX] = SpvOpAtomicSMax,
    [IR_ATOMIC_UMAX] = SpvOpAtomicUMax,     [IR_ATOMIC_AND] = SpvOpAtomicAnd,
    [IR_ATOMIC_OR] = SpvOpAtomicOr,         [IR_ATOMIC_XOR] = SpvOpAtomicXor,
};

/* The ids that one atomic is made of. */
typedef struct atomic {
    spirv_emitter *e;
    ir_type width;
    uint32_t type;
    uint32_t pointer;
    uint32_t scope;
    uint32_t relaxed;
    uint32_t data;
    uint32_t second;
} atomic;

static uint32_t compute(const atomic *a, SpvOp opcode, uint32_t x, uint32_t y)
{
    return SPIRV_MAKE(a->e, body, opcode, a->type, x, y);
}

static uint32_t test(const atomic *a, SpvOp opcode, uint32_t x, uint32_t y)
{
    return SPIRV_MAKE(a->e, body, opcode, spirv_type_id(a->e, SPIRV_BOOL), x, y);
}

static uint32_t choose(const atomic *a, uint32_t condition, uint32_t x, uint32_t y)
{
    return SPIRV_MAKE(a->e, body, SpvOpSelect, a->type, condition, x, y);
}

static uint32_t zero(const atomic *a)
{
    return spirv_zero(a->e, spirv_type_of(a->width, false));
}

static uint32_t one(const atomic *a)
{
    if (a->width == IR_B32)
        return spirv_u32(a->e, 1);
    return SPIRV_MAKE(a->e, globals, SpvOpConstant, a->type, 1, 0);
}

static uint32_t compare_exchange(const atomic *a, uint32_t expected, uint32_t desired)
{
    return SPIRV_MAKE(a->e, body, SpvOpAtomicCompareExchange, a->type, a->pointer, a->scope,
                      a->relaxed, a->relaxed, desired, expected);
}

static uint32_t float_update(const atomic *a, ir_atomic kind, uint32_t old)
{
    spirv_emitter *e = a->e;
    uint32_t type = spirv_type_id(e, spirv_type_of(a->width, true));
    uint32_t x = SPIRV_MAKE(e, body, SpvOpBitcast, type, old);
    uint32_t y = SPIRV_MAKE(e, body, SpvOpBitcast, type,
                            kind == IR_ATOMIC_FCOMPARE_SWAP ? a->second : a->data);
    if (kind == IR_ATOMIC_FADD) {
        uint32_t sum = SPIRV_MAKE(e, body, SpvOpFAdd, type, x, y);
        spirv_note_float_atomic(e, IR_OP_FADD, a->width, sum);
        return SPIRV_MAKE(e, body, SpvOpBitcast, a->type, sum);
    }
    spirv_note_float_atomic(e, IR_OP_FLT, a->width, 0);
    SpvOp replaces = kind == IR_ATOMIC_FMIN   ? SpvOpFOrdLessThan
                     : kind == IR_ATOMIC_FMAX ? SpvOpFOrdGreaterThan
                                              : SpvOpFOrdEqual;
    return choose(a, test(a, replaces, y, x), a->data, old);
}

/* The value that replaces `old`. */
static uint32_t update(const atomic *a, ir_atomic kind, uint32_t old)
{
    uint32_t x;
    uint32_t y;
    switch (kind) {
    case IR_ATOMIC_REVERSE_SUB: return compute(a, SpvOpISub, a->data, old);
    case IR_ATOMIC_INCREMENT:
        x = compute(a, SpvOpIAdd, old, one(a));
        y = zero(a);
        return choose(a, test(a, SpvOpULessThan, old, a->data), x, y);
    case IR_ATOMIC_DECREMENT:
        /* 0 - 1 wraps to the maximum, which is below no data. */
        x = compute(a, SpvOpISub, old, one(a));
        return choose(a, test(a, SpvOpULessThan, x, a->data), x, a->data);
    case IR_ATOMIC_MASK_OR:
        x = SPIRV_MAKE(a->e, body, SpvOpNot, a->type, a->data);
        return compute(a, SpvOpBitwiseOr, compute(a, SpvOpBitwiseAnd, old, x), a->second);
    case IR_ATOMIC_SUB_CLAMPED:
    case IR_ATOMIC_WRAP:
        x = kind == IR_ATOMIC_WRAP ? compute(a, SpvOpIAdd, old, a->second) : zero(a);
        y = compute(a, SpvOpISub, old, a->data);
        return choose(a, test(a, SpvOpULessThan, old, a->data), x, y);
    default: return float_update(a, kind, old);
    }
}

/* One block, which is its own continue target. It compares bits, so a NaN can't keep it going. */
static uint32_t write_loop(const atomic *a, ir_atomic kind)
{
    spirv_emitter *e = a->e;
    uint32_t before = e->label;
    uint32_t loop = e->next_id++;
    uint32_t done = e->next_id++;
    uint32_t first =
        SPIRV_MAKE(e, body, SpvOpAtomicLoad, a->type, a->pointer, a->scope, a->relaxed);
    SPIRV_PUT(e, body, SpvOpBranch, loop);
    spirv_start_block(e, loop);
    uint32_t expected = SPIRV_MAKE(e, body, SpvOpPhi, a->type, first, before, 0, loop);
    uint32_t back_edge_value = e->body.count - 2;
    uint32_t found = compare_exchange(a, expected, update(a, kind, expected));
    e->body.items[back_edge_value] = found;
    uint32_t swapped = test(a, SpvOpIEqual, found, expected);
    /* The host drops a demoted invocation's exchanges, and may answer them with anything. */
    if (e->needs & SPIRV_NEED_BIT(DEMOTE)) {
        uint32_t is_helper = e->next_id++;
        SPIRV_PUT(e, body, SpvOpIsHelperInvocationEXT, spirv_type_id(e, SPIRV_BOOL), is_helper);
        swapped = test(a, SpvOpLogicalOr, swapped, is_helper);
    }
    SPIRV_PUT(e, body, SpvOpLoopMerge, done, loop, SpvLoopControlMaskNone);
    SPIRV_PUT(e, body, SpvOpBranchConditional, swapped, done, loop);
    spirv_start_block(e, done);
    return found;
}

uint32_t spirv_write_atomic(spirv_emitter *e, const ir_inst *inst, uint32_t pointer)
{
    spirv_memory_kind memory = e->target->memories[inst->imm].kind;
    ir_atomic kind = spirv_atomic_of(inst);
    if (kind >= IR_ATOMIC_COUNT || (inst->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT)) ||
        memory == SPIRV_MEMORY_PUSH || memory == SPIRV_MEMORY_PRIVATE)
        spirv_fail(e, "an atomic that Vulkan can't have");
    if (inst->type == IR_B64 && memory == SPIRV_MEMORY_STORAGE_IMAGE)
        e->needs |= SPIRV_NEED_BIT(ATOMICS_64); /* the image's own feature allows the capability */
    else if (inst->type == IR_B64)
        spirv_require(e, SPIRV_NEED_ATOMICS_64);

    atomic a = {.e = e, .width = (ir_type)inst->type, .pointer = pointer};
    a.type = spirv_type_id(e, spirv_type_of(inst->type, false));
    a.scope = spirv_u32(e, memory == SPIRV_MEMORY_SHARED ? SpvScopeWorkgroup : SpvScopeDevice);
    a.relaxed = spirv_u32(e, SpvMemorySemanticsMaskNone);
    a.data = spirv_id(e, inst->arg[2], false);
    a.second = inst->arg[3] != IR_NONE ? spirv_id(e, inst->arg[3], false) : 0;
    if (kind == IR_ATOMIC_COMPARE_SWAP)
        return compare_exchange(&a, a.second, a.data);
    if (!native_opcodes[kind])
        return write_loop(&a, kind);
    return SPIRV_MAKE(e, body, native_opcodes[kind], a.type, pointer, a.scope, a.relaxed, a.data);
}
