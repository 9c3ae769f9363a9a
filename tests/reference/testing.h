#ifndef GCNSPV_TESTS_REFERENCE_TESTING_H
#define GCNSPV_TESTS_REFERENCE_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tools/reference/reference.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define CODE_ADDRESS 0x100000000ull
#define RECORDS_ADDRESS 0x200000000ull
#define DATA_ADDRESS 0x300000000ull
#define BUFFER_SIZE 0x40000u

static inline void assert_mentions(const case_error *error, const char *part)
{
    if (!strstr(error->text, part))
        fail_msg("\"%s\" doesn't say \"%s\"", error->text, part);
}

static inline uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

/* One group of one wave, with two raw buffers in s[0:7] and the group's id in s8. It has 128 VGPRs
 * or more, 512 bytes of LDS and 1 KiB of scratch, and keeps denormals. */
static inline void make_case(guest_case *guest, gcnspv_isa isa, uint32_t wave_size,
                             const void *code, size_t size)
{
    case_error error;
    *guest = (guest_case){.isa = isa, .dispatch = {1, 1, 1}};
    case_stage *stage =
        case_add_stage(guest, GCNSPV_STAGE_COMPUTE, wave_size, CODE_ADDRESS, code, size, &error);
    assert_ptr_equal(stage, &guest->stages[0]);
    stage = &guest->stages[0];
    for (uint64_t address = RECORDS_ADDRESS; address <= DATA_ADDRESS; address += 1ull << 32) {
        uint32_t descriptor[] = {0, (uint32_t)(address >> 32), BUFFER_SIZE,
                                 isa == GCNSPV_ISA_GFX7 ? 0x00027fac : 0x31016fac};
        assert_true(case_add_segment(guest, address, NULL, BUFFER_SIZE, &error));
        memcpy(stage->user_data + stage->user_data_count, descriptor, sizeof descriptor);
        stage->user_data_count += 4;
    }
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, 0x2f001f);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2, 0x8090);
    case_set_register(stage, GCNSPV_REG_COMPUTE_TMPRING_SIZE, 0x1000);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, wave_size);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Y, 1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Z, 1);
}

#endif
