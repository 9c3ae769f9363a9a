/* Picks an instruction's encoding. Bits that an opcode doesn't use are ignored. */
#include "decoder/stream.h"

const char *gcn_status_text(gcn_status status)
{
    switch (status) {
    case GCN_OK: return "ok";
    case GCN_UNKNOWN_OPCODE: return "unknown opcode";
    case GCN_TRUNCATED: return "the code ends inside the instruction";
    default: return "invalid operand";
    }
}

static void read_nothing(gcn_reader *r, uint32_t word)
{
    (void)r, (void)word;
}

#define FOUR(read) read, read, read, read
#define SIXTEEN(read) FOUR(read), FOUR(read), FOUR(read), FOUR(read)
#define READERS(at_30, at_34, at_35, at_3d)                                                        \
    {                                                                                              \
        SIXTEEN(gcn_read_short_valu), SIXTEEN(gcn_read_short_valu), FOUR(gcn_read_sop2),           \
            FOUR(gcn_read_sop2), FOUR(gcn_read_sop2), gcn_read_sopk, gcn_read_sopk, gcn_read_sopk, \
            gcn_read_other_salu, at_30, at_30, gcn_read_vintrp, gcn_read_vop3p, at_34, at_35,      \
            gcn_read_ds, gcn_read_flat, gcn_read_mubuf, read_nothing, gcn_read_mtbuf,              \
            read_nothing, gcn_read_mimg, at_3d, gcn_read_exp, read_nothing                         \
    }

const gcn_read_fn gcn_readers[2][64] = {
    READERS(read_nothing, read_nothing, gcn_read_vop3, gcn_read_smem),
    READERS(gcn_read_smrd, gcn_read_vop3, read_nothing, read_nothing)};

gcn_status gcn_decode(gcn_target target, const void *code, size_t word_count, size_t index,
                      gcn_inst *out)
{
    *out = gcn_blank_inst;
    out->offset = (uint32_t)(4 * index);
    if (index >= word_count)
        return GCN_TRUNCATED;
    gcn_stream stream = gcn_open_stream(target, code, word_count);
    gcn_reader r = gcn_reader_of(&stream);
    return gcn_start_decoding(&stream, index, out) ? GCN_OK
                                                   : gcn_finish_decoding(&stream, &r, index, out);
}
