/* The flags and immediates of the IR's guest addresses and accesses, beyond those in ir.h. */
#ifndef GCNSPV_IR_GUEST_MEMORY_H
#define GCNSPV_IR_GUEST_MEMORY_H

#include "recompiler/ir/ir.h"

/* Flags of BUFFER_ADDRESS and POINTER_ADDRESS. IR_ADDRESS_SCALAR is for both. */
enum {
    /* gfx7's addr64: the index and the offset are the high and low word of an unchecked offset. */
    IR_ADDRESS_64 = 1 << 1,
    IR_ADDRESS_FLAT = 1 << 2,      /* the hardware would look for the LDS and scratch apertures */
    IR_ADDRESS_ONE_PLACE = 1 << 2, /* in a V#: a pass took all lanes to reach the same bytes */
    IR_ADDRESS_TABLE = 1 << 3, /* from the plan: what is loaded here is the V# of a ROUTE_TABLE */
    IR_ADDRESS_ROUTE_SHIFT = 4 /* the resource plan puts an address_route in the bits from here */
};

typedef enum address_route {
    ROUTE_PAGES,    /* it keeps its operands, and goes through the page table */
    ROUTE_RESOURCE, /* imm is the resource, and the V# or pointer is none */
    ROUTE_CODE,     /* imm is a resource of the code, and it keeps its V# or its low word */
    ROUTE_CHOICE,   /* the first operand chooses from the list at imm in resource_plan.choices */
    ROUTE_TABLE     /* as ROUTE_PAGES, but the V# is an entry of the table that is resource imm */
} address_route;

static inline address_route address_route_of(const ir_inst *address)
{
    return (address_route)(address->flags >> IR_ADDRESS_ROUTE_SHIFT);
}

/* The resources that an address with a route of its own may name. */
static inline const uint32_t *route_options(const ir_inst *address, const uint32_t *choices,
                                            uint32_t *count)
{
    bool is_choice = address_route_of(address) == ROUTE_CHOICE;
    *count = is_choice ? choices[address->imm] : 1;
    return is_choice ? choices + address->imm + 1 : &address->imm;
}

/* The imm of a formatted LOAD or STORE, whose value has a word for each component. */
enum {
    IR_FORMAT_MASK = 0x7f, /* the instruction's format, as its ISA numbers them */
    IR_FORMAT_OF_INSTRUCTION = 1 << 8,
    IR_FORMAT_OF_DESCRIPTOR = 1 << 9,
    IR_FORMAT_D16 = 1 << 10 /* each component is 16 bits, in the low half of its word */
};

static inline bool is_sample(const ir_inst *inst)
{
    return inst->op == IR_OP_SAMPLE || inst->op == IR_OP_SAMPLE_IN_QUAD;
}

static inline uint32_t access_bytes(const ir_inst *access, ir_type type)
{
    if (access->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT))
        return access->flags & IR_ACCESS_BYTE ? 1 : 2;
    return 4 * ir_type_words(type);
}

/* Whether so many bytes at the offset can't cross a multiple of 16, where memories end. */
static inline bool is_aligned_run(const ir_inst *offset, uint32_t bytes)
{
    return offset->low_zeros >= (bytes > 8 ? 4 : 3);
}

/* The type of what is loaded, stored or exchanged. */
static inline ir_type access_type(const ir_function *fn, const ir_inst *access)
{
    return (ir_type)(access->op == IR_OP_STORE ? ir_at(fn, access->arg[2]) : access)->type;
}

typedef struct ir_byte_range {
    uint64_t start;
    uint64_t end;
} ir_byte_range;

/* What an access may touch of its buffer, of LDS, or after its pointer. */
ir_byte_range ir_bytes_reached(const ir_function *fn, const ir_inst *access);

static inline bool ir_ranges_overlap(ir_byte_range x, ir_byte_range y)
{
    return x.start < y.end && y.start < x.end;
}

#endif
