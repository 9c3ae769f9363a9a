#include "tests/memory/pieces.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { NAME_SIZE = 28, HEADER_SIZE = 32, MAX_CODE_SIZE = 8192 };
enum { RSRC1 = 0x002c01c7, RSRC2 = 16 << 1 | 1 << 7 }; /* 16 user SGPRs, then the group's id */

buffer_view plain_view(gcnspv_isa isa, uint64_t address, uint32_t stride, uint32_t records)
{
    return (buffer_view){address, stride,
                         records, isa == GCNSPV_ISA_GFX7 ? 4 << 3 | 7 : 22,
                         0xfac,   .check = stride ? 0 : 3};
}

void encode_view(gcnspv_isa isa, const buffer_view *view, uint32_t words[4])
{
    words[0] = (uint32_t)view->address;
    words[1] =
        (uint32_t)(view->address >> 32) | view->stride << 16 | (uint32_t)view->swizzles << 31;
    words[2] = view->records;
    words[3] = view->selects | view->format << 12 | view->index_stride << 21 |
               (uint32_t)view->adds_lane << 23 |
               (isa == GCNSPV_ISA_GFX7 ? view->element_size << 19 : 1u << 24 | view->check << 28);
}

/* Copies the piece whose name is the first `length` characters, and returns its size. */
static size_t copy_piece(const uint8_t *file, size_t file_size, const char *name, size_t length,
                         uint8_t *out, size_t room)
{
    for (size_t at = 0; at + HEADER_SIZE <= file_size; at += HEADER_SIZE) {
        uint32_t size;
        memcpy(&size, file + at + NAME_SIZE, sizeof size);
        if (length < NAME_SIZE && memcmp(file + at, name, length) == 0 && !file[at + length]) {
            assert_true(size <= room);
            memcpy(out, file + at + HEADER_SIZE, size);
            return size;
        }
        at += (size + HEADER_SIZE - 1) / HEADER_SIZE * HEADER_SIZE;
    }
    fail_msg("no piece is named by the start of '%s'", name);
    return 0;
}

case_stage *join_pieces(guest_case *guest, gcnspv_isa isa, const char *names)
{
    case_error error;
    size_t file_size = 0;
    uint8_t *file = case_read_file(
        PIECES_DIR, isa == GCNSPV_ISA_GFX7 ? "pieces.gfx7" : "pieces.gfx10", &file_size, &error);
    assert_non_null(file);
    uint8_t code[MAX_CODE_SIZE];
    size_t size = 0;
    while (*names) {
        size_t length = strcspn(names, " ");
        size += copy_piece(file, file_size, names, length, code + size, sizeof code - size);
        names += length + strspn(names + length, " ");
    }
    free(file);

    *guest = (guest_case){.isa = isa, .dispatch = {1, 1, 1}};
    case_stage *stage =
        case_add_stage(guest, GCNSPV_STAGE_COMPUTE, 64, CODE_ADDRESS, code, size, &error);
    assert_non_null(stage);
    stage->user_data_count = 16;
    stage->user_data[TABLE_SGPR + 1] = (uint32_t)(TABLE_ADDRESS >> 32);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, 64);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Y, 1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Z, 1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, RSRC1);
    set_lds_size(stage, 0);
    return stage;
}

void *add_memory(guest_case *guest, uint64_t address, size_t size)
{
    case_error error;
    if (!case_add_segment(guest, address, NULL, size, &error))
        fail_msg("%s", error.text);
    return case_memory(guest, address, size);
}

void set_lds_size(case_stage *stage, uint32_t bytes)
{
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2, RSRC2 | bytes / 512 << 15);
}
