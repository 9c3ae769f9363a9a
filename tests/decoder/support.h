#ifndef GCNSPV_TESTS_DECODER_SUPPORT_H
#define GCNSPV_TESTS_DECODER_SUPPORT_H

#include "decoder/decoder.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define GFX7 ((gcn_target){GCNSPV_ISA_GFX7, 64})
#define PRO ((gcn_target){GCNSPV_ISA_GFX7_PRO, 64})
#define PS5 ((gcn_target){GCNSPV_ISA_GFX1013, 64})
#define RDNA1 ((gcn_target){GCNSPV_ISA_GFX10_1, 64})
#define RDNA2 ((gcn_target){GCNSPV_ISA_GFX10_3, 64})
#define RDNA2_W32 ((gcn_target){GCNSPV_ISA_GFX10_3, 32})

#define V(number) (GCN_VGPR0 + (number))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Two arguments: the words, and how many there are. */
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4

#endif
