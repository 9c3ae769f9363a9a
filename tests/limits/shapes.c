#include "tests/limits/shapes.h"

enum { RSRC1 = 0x002c0040, RSRC2 = 8 << 1 | 1 << 15, TABLE = 0x10000000, ENTRIES = 4096 };

sample *open_shape(const char *name)
{
    static uint32_t table[ENTRIES][4];
    const uint32_t user_data[] = {0, 1, 256, 0x27fac, 5, 0, TABLE, 0};
    case_error error;
    size_t size = 0;
    sample *s = calloc(1, sizeof *s);
    uint8_t *code = case_read_file(SHAPES_DIR, name, &size, &error);
    assert_non_null(s);
    assert_non_null(code);
    s->guest.isa = GCNSPV_ISA_GFX10_3;
    case_stage *stage =
        case_add_stage(&s->guest, GCNSPV_STAGE_COMPUTE, 64, 0x1000, code, size, &error);
    free(code);
    assert_non_null(stage);
    memcpy(stage->user_data, user_data, sizeof user_data);
    stage->user_data_count = COUNT(user_data);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, RSRC1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2, RSRC2);
    for (uint32_t axis = 0; axis < 3; axis++) {
        case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X + axis, axis ? 1 : 64);
        s->guest.dispatch[axis] = 1;
    }
    /* The first is also a pointer to itself. */
    for (uint32_t i = 0; i < ENTRIES; i++)
        memcpy(table[i], (uint32_t[]){TABLE + 256 * i, 0, 256, 0x27fac}, sizeof table[i]);
    assert_true(case_add_segment(&s->guest, TABLE, table, sizeof table, &error));
    case_request_init(&s->request, &s->guest);
    return s;
}
