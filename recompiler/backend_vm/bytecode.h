/* Register bytecode: a flat array of words, with no pointer in it. docs/vm.md describes it.
 *
 * An instruction is a header, an immediate, its results and its operands. Each of the last two is
 * a *place*: the byte offset of a slot in the frame, with VM_VARIES set if the slot has a word for
 * each lane. A frame holds its areas in the order of vm_area, first all uniform slots and then all
 * that vary. */
#ifndef GCNSPV_BACKEND_VM_BYTECODE_H
#define GCNSPV_BACKEND_VM_BYTECODE_H

#include "recompiler/support/workspace.h"

typedef enum vm_op {
#define NARROW(name, operands, result) VM_OP_##name,
#define WIDE(name, results, operands, result) VM_OP_##name,
#define OP(name) VM_OP_##name,
#include "recompiler/backend_vm/integer_ops.def"

#include "recompiler/backend_vm/float_ops.def"

#include "recompiler/backend_vm/other_ops.def"
#undef NARROW
#undef WIDE
#undef OP
    VM_OP_COUNT,
    VM_FIRST_FLOAT_OP = VM_OP_FLUSH,
    VM_ARITHMETIC_COUNT = VM_OP_FETCH
} vm_op;

typedef struct vm_op_info {
    const char *name;
    uint8_t results; /* these two are 0 unless it is arithmetic */
    uint8_t operands;
} vm_op_info;

extern const vm_op_info vm_ops[VM_OP_COUNT];

/* An instruction's flags. */
enum {
    VM_BRANCH_IF_FALSE = 1 << 0,
    VM_FETCH_ALL_OR_NONE = 1 << 0, /* its first operand is a boolean */
    VM_ACCESS_BYTE = 1 << 0,
    VM_ACCESS_SHORT = 1 << 1,
    VM_ACCESS_FAR = 1 << 2,
    VM_ATOMIC_SHIFT = 3, /* an ir_atomic is in the bits from here */
    VM_MAX_RUN = 255
};

enum { VM_IMM = 1, VM_FIRST_PLACE = 2, VM_MAX_PLACES = 9, VM_VARIES = 1 };

static inline uint32_t vm_header(uint32_t op, uint32_t results, uint32_t operands, uint32_t flags)
{
    return op | flags << 8 | results << 16 | (VM_FIRST_PLACE + results + operands) << 24;
}

static inline vm_op vm_op_of(const uint32_t *inst)
{
    return (vm_op)(inst[0] & 0xff);
}

static inline bool vm_is_fetch(vm_op op)
{
    return op >= VM_OP_FETCH && op <= VM_OP_FETCH_MORE;
}

static inline uint32_t vm_flags(const uint32_t *inst)
{
    return inst[0] >> 8 & 0xff;
}

static inline uint32_t vm_result_count(const uint32_t *inst)
{
    return inst[0] >> 16 & 0xff;
}

/* In words. */
static inline uint32_t vm_length(const uint32_t *inst)
{
    return inst[0] >> 24;
}

typedef enum vm_area { VM_INPUT, VM_CONSTANT, VM_OUTPUT, VM_REGISTER, VM_AREA_COUNT } vm_area;

/* The inputs of a plan. */
enum {
    VM_INPUT_USER_DATA,
    VM_INPUT_CODE_ADDRESS = 32, /* low, high */
    VM_INPUT_ADDRESS_MASK = 34, /* the bits of a V#'s word 1 that are its address */
    VM_PLAN_INPUTS
};

/* The uniform inputs of a wave, and those that vary. */
enum { VM_INPUT_GROUP_ID, VM_INPUT_WAVE = 3, VM_INPUT_DATA };
enum {
    VM_INPUT_LOCAL_ID,
    VM_INPUT_LOCAL_INDEX = 3,
    VM_INPUT_LANE,
    VM_INPUT_LAUNCHED,
    VM_INPUT_RUNNING,
    VM_VARYING_INPUTS
};

/* The wave VM works on this many lanes at a time, so a uniform slot repeats its word as often. */
enum { VM_CHUNK_LANES = 8, VM_CHUNK_BYTES = 4 * VM_CHUNK_LANES, VM_MAX_LANES = 64 };

typedef struct vm_code {
    const uint32_t *words; /* the constants, then the instructions */
    uint32_t word_count;
    uint32_t instruction_count;
    uint32_t lanes;                   /* 1 in a plan */
    uint32_t slots[2][VM_AREA_COUNT]; /* the uniform ones, and those that vary */
} vm_code;

static inline const uint32_t *vm_entry(const vm_code *code)
{
    return code->words + code->slots[false][VM_CONSTANT];
}

static inline uint32_t vm_slot_bytes(const vm_code *code, bool varies)
{
    return varies || code->lanes == 1 ? 4 * code->lanes : VM_CHUNK_BYTES;
}

/* Where an area starts in the frame. VM_AREA_COUNT gives the end of the last. */
uint64_t vm_area_start(const vm_code *code, bool varies, vm_area area);

static inline uint64_t vm_frame_bytes(const vm_code *code)
{
    return vm_area_start(code, true, VM_AREA_COUNT);
}

/* A line for each instruction, with the index of its first word as the offset. */
void vm_print(const vm_code *code, gcnspv_line_fn line, void *user);

/* For code that came from outside, whose `words` has word_count of them. If this returns NULL, the
 * one-lane VM ends, stays within its frame, and reads at most `*read_count` ranges. Otherwise it
 * returns what is wrong. */
const char *vm_verify_plan(const vm_code *code, uint32_t *read_count);

#endif
