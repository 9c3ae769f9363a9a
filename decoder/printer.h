/* What the formatters of the encodings share: text and operands. Private to the decoder. */
#ifndef GCNSPV_DECODER_PRINTER_H
#define GCNSPV_DECODER_PRINTER_H

#include "decoder/decoder.h"
#include "portable/compiler.h"

typedef struct gcn_printer {
    const gcn_inst *inst;
    const gcn_op_info *info;
    uint32_t wave_size;
    bool gfx7;
    bool has_operands;
    char *end;   /* of the text so far */
    size_t room; /* with the terminator's byte, so never 0 */
} gcn_printer;

PRINTF_LIKE(2, 3)
void gcn_print(gcn_printer *p, const char *format, ...);

/* Prints what goes before an operand: a space, or a comma. */
void gcn_print_separator(gcn_printer *p);

/* A register range or a constant, with no separator. GCN_NONE is "off". */
void gcn_print_value(gcn_printer *p, gcn_operand operand, unsigned dwords);

/* A separator and a value. */
void gcn_print_operand(gcn_printer *p, gcn_operand operand, unsigned dwords);

/* The same, but nothing for GCN_NONE. */
void gcn_print_present(gcn_printer *p, gcn_operand operand, unsigned dwords);

void gcn_print_flag(gcn_printer *p, bool is_set, const char *name);

static inline unsigned gcn_source_dwords(const gcn_printer *p, unsigned index)
{
    return gcn_type_dwords((gcn_type)p->info->src[index], p->wave_size);
}

/* Each prints what follows the mnemonic. */
void gcn_print_salu(gcn_printer *p);
void gcn_print_sopk(gcn_printer *p);
void gcn_print_sopp(gcn_printer *p);
void gcn_print_valu(gcn_printer *p);
void gcn_print_smem(gcn_printer *p);
void gcn_print_ds(gcn_printer *p);
void gcn_print_buffer(gcn_printer *p);
void gcn_print_flat(gcn_printer *p);
void gcn_print_image(gcn_printer *p);
void gcn_print_export(gcn_printer *p);

#endif
