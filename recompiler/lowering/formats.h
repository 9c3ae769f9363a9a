/* Converts one channel between its bits in memory and a register's value. Each input is a value
 * of the IR, so that one formula serves a format that is constant and one that the GPU reads. */
#ifndef GCNSPV_LOWERING_FORMATS_H
#define GCNSPV_LOWERING_FORMATS_H

#include "recompiler/ir/builder.h"

enum { CHANNELS = 4, ALPHA = 3 };

/* What a V# or a T# puts in each component. */
enum { SELECT_ZERO, SELECT_ONE, SELECT_FIRST_CHANNEL = 4, SELECT_BITS = 3 };
enum { IDENTITY_SELECTS = 4 | 5 << 3 | 6 << 6 | 7 << 9 };

typedef struct channel_format {
    ir_ref number; /* a GCNSPV_NUMBER_* */
    ir_ref width;  /* in bits */
    bool d16;      /* the register's value has 16 bits */
} channel_format;

/* `bits` has nothing above the channel's width. */
ir_ref unpack_channel(ir_builder *b, const channel_format *format, ir_ref bits);

/* The result may have junk above the channel's width. */
ir_ref pack_channel(ir_builder *b, const channel_format *format, ir_ref value);

ir_ref channel_one(ir_builder *b, const channel_format *format);

/* The same three for a format that is known, with no arithmetic on constants in the usual ones. */
typedef struct known_channel {
    uint32_t number;
    uint32_t width;
    bool d16;
} known_channel;

ir_ref unpack_known(ir_builder *b, known_channel format, ir_ref word, uint32_t first_bit);
ir_ref pack_known(ir_builder *b, known_channel format, ir_ref value);
ir_ref known_one(ir_builder *b, known_channel format);

#endif
