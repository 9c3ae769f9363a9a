/* Makes cases out of the pieces of code in pieces.s, which also says what each register holds. */
#ifndef GCNSPV_TESTS_MEMORY_PIECES_H
#define GCNSPV_TESTS_MEMORY_PIECES_H

#include "tools/common/case.h"

/* Far enough apart that no offset leads from one to another. */
#define CODE_ADDRESS 0x100000000ull
#define TABLE_ADDRESS 0x1000000000ull
#define SUBJECT_ADDRESS 0x20ffff8000ull /* its low word carries */
#define RESULT_ADDRESS 0x3000000000ull
#define INPUT_ADDRESS 0x4000000000ull

enum { SCALAR_OFFSET_SGPR = 12, NUMBER_SGPR = 13, TABLE_SGPR = 14 };

typedef struct buffer_view {
    uint64_t address;
    uint32_t stride;
    uint32_t records;
    uint32_t format;  /* as the V# has it */
    uint32_t selects; /* likewise */
    uint32_t check;   /* gfx10's OOB_SELECT */
    bool swizzles;
    bool adds_lane;
    uint32_t index_stride; /* the field's value */
    uint32_t element_size; /* gfx7's field */
} buffer_view;

/* 32-bit floats, checked by bytes if there is no stride, and otherwise by records. */
buffer_view plain_view(gcnspv_isa isa, uint64_t address, uint32_t stride, uint32_t records);
void encode_view(gcnspv_isa isa, const buffer_view *view, uint32_t words[4]);

/* Starts a case of one workgroup of 64, whose code is the pieces that `names` lists with spaces. */
case_stage *join_pieces(guest_case *guest, gcnspv_isa isa, const char *names);

/* Returns the segment's bytes, which are zero. */
void *add_memory(guest_case *guest, uint64_t address, size_t size);

void set_lds_size(case_stage *stage, uint32_t bytes);

#endif
