/* Encodes instructions from the decoder's form, with the opcodes of the decoder's table. */
#ifndef GCNSPV_TESTS_ALU_PROGRAM_H
#define GCNSPV_TESTS_ALU_PROGRAM_H

#include "decoder/decoder.h"

enum { PROGRAM_CAPACITY = 8192 };

typedef struct program {
    gcn_target target;
    size_t count;
    uint32_t words[PROGRAM_CAPACITY];
} program;

static inline bool is_scalar_op(gcn_op op)
{
    return gcn_info(op)->encoding <= GCN_ENC_SOPC;
}

/* The op's place in the generation's opcode map, or GCN_SLOT_COUNT if it has none. */
uint32_t slot_of(gcnspv_isa isa, gcn_op op);

/* GCN_ENC_INVALID if the generation lacks the op, or it is no ALU op. */
gcn_encoding shortest_encoding(gcnspv_isa isa, gcn_op op);

/* In its shortest encoding, and with no modifier. A lane mask is VCC. */
gcn_inst plain_inst(gcnspv_isa isa, gcn_op op, unsigned dst, unsigned first, unsigned second);

void add_word(program *p, uint32_t word);

/* Returns what the words decode to, and fails the test unless that is the same op. */
gcn_inst add_inst(program *p, const gcn_inst *inst);
void add_plain(program *p, gcn_op op, unsigned dst, unsigned first, unsigned second);
void add_move(program *p, unsigned dst, unsigned source);
void add_constant(program *p, unsigned dst, uint32_t value);
void add_control(program *p, gcn_op op);

/* Four VGPRs, in row v0 of a V#. */
void add_buffer_access(program *p, gcn_op op, unsigned vgpr, unsigned descriptor, unsigned offset);

/* Eight SGPRs, from the V# in s[0:3] at the offset that an SGPR holds. */
void add_scalar_load(program *p, unsigned dst, unsigned offset);

#endif
