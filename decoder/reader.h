/* What the decoders of the encodings share: words, opcodes and operands. Private to the decoder.
 *
 * A bad operand only sets `fault`, so that a decoder reads as a plain list of fields. */
#ifndef GCNSPV_DECODER_READER_H
#define GCNSPV_DECODER_READER_H

#include "decoder/decoder.h"
#include "decoder/opcode_map.h"

typedef struct gcn_reader {
    gcn_inst *inst;
    const uint16_t *map;
    const uint8_t *bytes; /* of the instruction */
    size_t words_left;    /* from its start */
    uint32_t wave_size;
    gcnspv_isa isa;
    bool is_gfx7;
    uint8_t fault; /* a gcn_status */
} gcn_reader;

/* An instruction with no operands and no modifiers. */
extern const gcn_inst gcn_blank_inst;

static inline uint32_t field(uint32_t word, unsigned high, unsigned low)
{
    return (word >> low) & (0xffffffffu >> (31 - high + low));
}

static inline uint8_t field8(uint32_t word, unsigned high, unsigned low)
{
    return (uint8_t)field(word, high, low);
}

static inline int32_t signed_field(uint32_t word, unsigned high)
{
    return (int32_t)field(word, high - 1, 0) - (int32_t)(word & (1u << high));
}

static inline bool bit(uint32_t word, unsigned index)
{
    return (word >> index) & 1;
}

static inline uint32_t load_word(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline bool is_gfx7(const gcn_reader *r)
{
    return r->is_gfx7;
}

/* Whether it lacks what the PS4 Pro shares with gfx10. */
static inline bool is_base_gfx7(const gcn_reader *r)
{
    return r->isa == GCNSPV_ISA_GFX7;
}

static inline void require(gcn_reader *r, bool condition)
{
    if (!condition && !r->fault)
        r->fault = GCN_INVALID_OPERAND;
}

/* Makes word `index` part of the instruction. Past the end it reads 0. */
static inline uint32_t take_word(gcn_reader *r, unsigned index)
{
    r->inst->size = (uint8_t)(4 * index + 4);
    if (index < r->words_left)
        return load_word(r->bytes + 4 * index);
    r->fault = GCN_TRUNCATED;
    return 0;
}

/* An unassigned opcode gives a row without operands, and gcn_decode reports it afterwards. */
static inline const gcn_op_info *take_op(gcn_reader *r, gcn_encoding encoding, uint32_t slot)
{
    uint16_t op = r->map[slot];
    r->inst->op = op;
    r->inst->encoding = (uint8_t)encoding;
    return &gcn_op_table[op];
}

static inline gcn_operand take_literal(gcn_reader *r, unsigned index)
{
    r->inst->literal = take_word(r, index);
    return GCN_LITERAL;
}

static inline gcn_operand vgprs(gcn_reader *r, uint32_t number, unsigned dwords)
{
    require(r, number + dwords <= GCN_VGPR_COUNT);
    return (gcn_operand)(GCN_VGPR0 + number);
}

/* Any scalar register or constant but the literal. */
gcn_operand gcn_read_scalar(gcn_reader *r, uint32_t code, unsigned dwords);

/* By code, the sizes in dwords at which every generation takes it as it is. All are powers of two.
 */
extern const uint8_t gcn_usual_sizes[256];

/* `code` is below 256. */
static inline gcn_operand scalar(gcn_reader *r, uint32_t code, unsigned dwords)
{
    return gcn_usual_sizes[code] & dwords ? (gcn_operand)code : gcn_read_scalar(r, code, dwords);
}

static inline gcn_operand scalar_register(gcn_reader *r, uint32_t code, unsigned dwords)
{
    require(r, code < GCN_SCALAR_COUNT);
    return scalar(r, code, dwords);
}

static inline unsigned dwords_of(const gcn_reader *r, uint8_t type)
{
    return gcn_type_dwords((gcn_type)type, r->wave_size);
}

/* Each takes the instruction's first word. */
void gcn_read_sop2(gcn_reader *r, uint32_t word);
void gcn_read_sopk(gcn_reader *r, uint32_t word);
void gcn_read_other_salu(gcn_reader *r, uint32_t word);
void gcn_read_short_valu(gcn_reader *r, uint32_t word);
void gcn_read_vop3(gcn_reader *r, uint32_t word);
void gcn_read_vop3p(gcn_reader *r, uint32_t word);
void gcn_read_vintrp(gcn_reader *r, uint32_t word);
void gcn_read_smrd(gcn_reader *r, uint32_t word);
void gcn_read_smem(gcn_reader *r, uint32_t word);
void gcn_read_ds(gcn_reader *r, uint32_t word);
void gcn_read_mubuf(gcn_reader *r, uint32_t word);
void gcn_read_mtbuf(gcn_reader *r, uint32_t word);
void gcn_read_flat(gcn_reader *r, uint32_t word);
void gcn_read_mimg(gcn_reader *r, uint32_t word);
void gcn_read_exp(gcn_reader *r, uint32_t word);

#endif
