/* Takes away what surrounds the numbers of hex text: comments, declarations and instructions. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_HEX_SOURCE_H
#define GCNSPV_TOOLS_SHADERDUMP_HEX_SOURCE_H

#define HEX_DIGITS "0123456789abcdefABCDEF"

/* Overwrites all that with spaces, so that lines keep their numbers. Lines end in \n. */
void keep_only_numbers(char *text);

#endif
