/* The formats that a case's targets can have. */
#ifndef GCNSPV_TOOLS_COMMON_TARGET_FORMATS_H
#define GCNSPV_TOOLS_COMMON_TARGET_FORMATS_H

#include <gcnspv/descriptors.h>

typedef struct target_format {
    uint32_t data_format;   /* GCNSPV_FORMAT_* */
    uint32_t number_format; /* GCNSPV_NUMBER_* */
    uint32_t channels;
    uint32_t widths[4]; /* in bits, from the lowest channel */
} target_format;

/* A name is a layout and a number format, such as rgba8_unorm, in any letter case. */
bool target_format_parse(const char *name, target_format *format);
extern const char target_format_help[];

uint32_t target_format_bytes(const target_format *format);

/* CB_COLORn_INFO, with the standard order of channels. */
uint32_t target_format_register(const target_format *format);

/* A channel's value: from 0 or -1 to 1 if it is normalized. sRGB stays encoded. */
double target_format_channel(const target_format *format, const uint8_t *texel, uint32_t channel);

#endif
