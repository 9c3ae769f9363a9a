#include "recompiler/ir/syntax.h"

const char *const ir_op_names[IR_OP_COUNT] = {
    [IR_OP_NONE] = "NONE",
#define OP(name, operands, properties) [IR_OP_##name] = #name,
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
};

const char *const ir_type_names[IR_TYPE_COUNT] = {
    [IR_VOID] = "void",   [IR_BOOL] = "bool",   [IR_B32] = "b32", [IR_B32X2] = "b32x2",
    [IR_B32X3] = "b32x3", [IR_B32X4] = "b32x4", [IR_B64] = "b64", [IR_ADDRESS] = "address",
};

const ir_input_name ir_input_names[] = {
    {"group_id.x", IR_INPUT_GROUP_ID, 1},
    {"group_id.y", IR_INPUT_GROUP_ID + 1, 1},
    {"group_id.z", IR_INPUT_GROUP_ID + 2, 1},
    {"local_id.x", IR_INPUT_LOCAL_ID, 1},
    {"local_id.y", IR_INPUT_LOCAL_ID + 1, 1},
    {"local_id.z", IR_INPUT_LOCAL_ID + 2, 1},
    {"local_index", IR_INPUT_LOCAL_INDEX, 1},
    {"lane", IR_INPUT_LANE, 1},
    {"wave", IR_INPUT_WAVE, 1},
    {"launched", IR_INPUT_LAUNCHED, 1},
    {"code_address.low", IR_INPUT_CODE_ADDRESS, 1},
    {"code_address.high", IR_INPUT_CODE_ADDRESS + 1, 1},
    {"subgroup_id", IR_INPUT_SUBGROUP_ID, 1},
    {"subgroup_invocation", IR_INPUT_SUBGROUP_INVOCATION, 1},
    {"live", IR_INPUT_LIVE, 1},
    {"system_sgpr.", IR_INPUT_SYSTEM_SGPR, IR_INPUT_USER_SGPR - IR_INPUT_SYSTEM_SGPR},
    {"user_sgpr.", IR_INPUT_USER_SGPR, IR_INPUT_CONSTANT - IR_INPUT_USER_SGPR},
    {"constant.", IR_INPUT_CONSTANT, UINT32_MAX - IR_INPUT_CONSTANT},
    {"input.", 0, UINT32_MAX},
    {NULL, 0, 0},
};

#define FLAG(name, bit) \
    {                   \
        name, bit, bit  \
    }
#define ATOMIC(name, kind)                                                                    \
    {                                                                                         \
        name, 0xff >> IR_ATOMIC_SHIFT << IR_ATOMIC_SHIFT, IR_ATOMIC_##kind << IR_ATOMIC_SHIFT \
    }

/* The atomics come first, so that the rest serves loads and stores. */
static const ir_suffix memory_suffixes[] = {
    ATOMIC("swap", SWAP),
    ATOMIC("compare_swap", COMPARE_SWAP),
    ATOMIC("add", ADD),
    ATOMIC("sub", SUB),
    ATOMIC("smin", SMIN),
    ATOMIC("umin", UMIN),
    ATOMIC("smax", SMAX),
    ATOMIC("umax", UMAX),
    ATOMIC("and", AND),
    ATOMIC("or", OR),
    ATOMIC("xor", XOR),
    ATOMIC("reverse_sub", REVERSE_SUB),
    ATOMIC("increment", INCREMENT),
    ATOMIC("decrement", DECREMENT),
    ATOMIC("mask_or", MASK_OR),
    ATOMIC("sub_clamped", SUB_CLAMPED),
    ATOMIC("wrap", WRAP),
    ATOMIC("fadd", FADD),
    ATOMIC("fmin", FMIN),
    ATOMIC("fmax", FMAX),
    ATOMIC("fcompare_swap", FCOMPARE_SWAP),
    FLAG("byte", IR_ACCESS_BYTE),
    FLAG("short", IR_ACCESS_SHORT),
    FLAG("coherent", IR_ACCESS_COHERENT),
    {NULL, 0, 0},
};

_Static_assert(COUNT_OF(memory_suffixes) == IR_ATOMIC_COUNT + 4, "each atomic needs a name");

const ir_suffix *ir_suffixes(ir_op op)
{
    static const ir_suffix barrier[] = {
        FLAG("shared", IR_ORDER_SHARED),
        FLAG("buffers", IR_ORDER_BUFFERS),
        FLAG("subgroup_only", IR_ORDER_SUBGROUP_ONLY),
        FLAG("without_waiting", IR_ORDER_WITHOUT_WAITING),
        FLAG("gathers", IR_ORDER_GATHERS),
        {NULL, 0, 0},
    };
    static const ir_suffix address[] = {FLAG("scalar", IR_ADDRESS_SCALAR), {NULL, 0, 0}};
    static const ir_suffix none[] = {{NULL, 0, 0}};
    switch (op) {
    case IR_OP_COMBINE:
    case IR_OP_SUBGROUP_COMBINE:
    case IR_OP_ATOMIC:
    case IR_OP_MODIFY: return memory_suffixes;
    case IR_OP_BARRIER: return barrier;
    case IR_OP_BUFFER_ADDRESS: return address;
    default: return ir_ops[op].properties & IR_MEMORY ? memory_suffixes + IR_ATOMIC_COUNT : none;
    }
}
