/* gcn_decode, for a caller that goes through much code: the reader is set up once, and the usual
 * instructions take no call. */
#ifndef GCNSPV_DECODER_STREAM_H
#define GCNSPV_DECODER_STREAM_H

#include <string.h>

#include "decoder/usual.h"

typedef void (*gcn_read_fn)(gcn_reader *r, uint32_t word);

/* By gcn_is_gfx7, and by the first word's top six bits. */
extern const gcn_read_fn gcn_readers[2][64];

/* Starts on the instruction at a word within the code. If it is a usual one, that is all, and this
 * returns its words. Otherwise it returns 0, and
 * gcn_finish_decoding must follow. */
static ALWAYS_INLINED uint32_t gcn_start_decoding(const gcn_stream *s, size_t index, gcn_inst *out)
{
    enum { SALU = 2, VINTRP = 0x32 };
    uint32_t word = load_word(s->bytes + 4 * index);
    memcpy(out, &gcn_blank_inst, offsetof(gcn_inst, dpp));
    out->offset = (uint32_t)(4 * index);
    if (!bit(word, 31))
        return read_usual_short(s, index, word, out);
    if (word >> 30 == SALU)
        return read_usual_salu(s, index, word, out);
    if (word >> 26 == s->vop3_prefix)
        return read_usual_vop3(s, index, word, out);
    return word >> 26 == VINTRP ? read_usual_vintrp(s, word, out) : 0;
}

static inline gcn_reader gcn_reader_of(const gcn_stream *s)
{
    return (gcn_reader){.map = s->map,
                        .wave_size = s->target.wave_size,
                        .isa = s->target.isa,
                        .is_gfx7 = gcn_is_gfx7(s->target.isa)};
}

/* The reader is of no more use after a failure. */
static ALWAYS_INLINED gcn_status gcn_finish_decoding(const gcn_stream *s, gcn_reader *r,
                                                     size_t index, gcn_inst *out)
{
    uint32_t word = load_word(s->bytes + 4 * index);
    *out = gcn_blank_inst;
    out->offset = (uint32_t)(4 * index);
    r->inst = out;
    r->bytes = s->bytes + 4 * index;
    r->words_left = s->word_count - index;
    gcn_readers[r->is_gfx7][word >> 26](r, word);
    if (out->op == GCN_OP_INVALID)
        return GCN_UNKNOWN_OPCODE;
    return (gcn_status)r->fault;
}

#endif
