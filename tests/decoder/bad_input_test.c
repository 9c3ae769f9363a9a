/* Whatever the words, the decoder stays inside them, and what it accepts is safe to index with. */
#include "decoder/stream.h"
#include "tests/decoder/support.h"

#include <stdlib.h>
#include <string.h>

static gcn_status status_of(gcn_target target, const uint32_t *words, size_t count)
{
    gcn_inst inst;
    return gcn_decode(target, words, count, 0, &inst);
}

#define EXPECT(status, target, ...) assert_int_equal(status_of(target, WORDS(__VA_ARGS__)), status)

static void unknown_opcodes(void **state)
{
    (void)state;
    EXPECT(GCN_UNKNOWN_OPCODE, RDNA2, 0x00000000);
    EXPECT(GCN_UNKNOWN_OPCODE, RDNA2, 0xffffffff);
    EXPECT(GCN_UNKNOWN_OPCODE, RDNA2, 0x3e020602);    /* v_mac_f32 */
    EXPECT(GCN_UNKNOWN_OPCODE, RDNA2, 0x7e010300);    /* VOP1 opcode 0x81 */
    EXPECT(GCN_UNKNOWN_OPCODE, RDNA1, 0xd5200000, 0); /* v_madmk_f32 as VOP3 */
    EXPECT(GCN_UNKNOWN_OPCODE, RDNA1, 0xf1989f01, 0); /* image_bvh_intersect_ray */
    EXPECT(GCN_UNKNOWN_OPCODE, GFX7, 0xf4000041, 0);  /* SMEM */
}

static void invalid_operands(void **state)
{
    (void)state;
    EXPECT(GCN_INVALID_OPERAND, GFX7, 0xbe810402);           /* s_mov_b64 s[1:2] */
    EXPECT(GCN_INVALID_OPERAND, GFX7, 0xbe80047c);           /* m0 as a pair */
    EXPECT(GCN_INVALID_OPERAND, GFX7, 0xbe80037d);           /* null */
    EXPECT(GCN_INVALID_OPERAND, GFX7, 0xbe8003f8);           /* 1/(2 pi) */
    EXPECT(GCN_INVALID_OPERAND, RDNA2, 0xbe8003d1);          /* a reserved code */
    EXPECT(GCN_INVALID_OPERAND, GFX7, 0x7e0202f9, 0);        /* SDWA */
    EXPECT(GCN_INVALID_OPERAND, GFX7, 0xd2820001, 0xff, 0);  /* a literal in VOP3 */
    EXPECT(GCN_INVALID_OPERAND, GFX7, 0x7ffe0900);           /* v_cvt_f64_i32 v[255:256] */
    EXPECT(GCN_INVALID_OPERAND, GFX7, 0xc1300300);           /* s_load_dwordx16 s[96:111] */
    EXPECT(GCN_INVALID_OPERAND, RDNA2, 0x7e0202fa, 0x13002); /* wave_shl */
    EXPECT(GCN_INVALID_OPERAND, RDNA2, 0xf0880112, 0, 0);    /* 9 addresses in one NSA word */
    /* s_buffer_load_dwordx4 s[104:107] ends in VCC, and s[104:111] would go past it */
    EXPECT(GCN_OK, RDNA2, 0xf4281a06, 0x58000000);
    EXPECT(GCN_INVALID_OPERAND, RDNA2, 0xf42c1a06, 0x58000000);
    /* v_cndmask_b32 v1, v2, v3, s5: an odd mask register suits wave32 alone */
    EXPECT(GCN_OK, RDNA2_W32, 0xd5010001, 0x00160702);
    EXPECT(GCN_INVALID_OPERAND, RDNA2, 0xd5010001, 0x00160702);
}

static bool lies_in(unsigned operand, unsigned dwords, unsigned first, unsigned count)
{
    return operand >= first && operand + dwords <= first + count;
}

static void expect_register(unsigned operand, unsigned dwords)
{
    assert_int_equal(operand == GCN_NONE, dwords == 0);
    assert_true(operand == GCN_NONE || operand == GCN_NULL ||
                lies_in(operand, dwords, GCN_SGPR0, GCN_VCC_HI + 1) ||
                lies_in(operand, dwords, GCN_TTMP0, GCN_TTMP_COUNT) ||
                lies_in(operand, dwords, GCN_M0, 1) || lies_in(operand, dwords, GCN_EXEC_LO, 2) ||
                lies_in(operand, dwords, GCN_VGPR0, GCN_VGPR_COUNT));
}

static void expect_source(unsigned operand, unsigned dwords)
{
    bool is_constant = (operand >= GCN_INT_0 && operand <= GCN_INT_MINUS_16) ||
                       (operand >= GCN_SHARED_BASE && operand <= GCN_FLOAT_INV_2PI) ||
                       (operand >= GCN_VCCZ && operand <= GCN_LITERAL);
    if (is_constant)
        assert_int_not_equal(dwords, 0);
    else
        expect_register(operand, dwords);
}

static void expect_safe_operands(gcn_target target, const gcn_inst *inst)
{
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    const gcn_memory *memory = &inst->memory;
    expect_register(inst->dst, inst->dst_dwords);
    expect_register(inst->sdst, inst->sdst == GCN_NONE ? 0 : target.wave_size / 32);
    for (unsigned i = 0; i < 3 && inst->op != GCN_OP_EXP; i++)
        expect_source(inst->src[i], gcn_type_dwords((gcn_type)info->src[i], target.wave_size));
    expect_register(memory->address, inst->image.nsa ? 1 : memory->address_dwords);
    assert_in_range(memory->address_dwords, 0, GCN_MAX_IMAGE_ADDRESSES);
    expect_register(memory->data, memory->data_dwords);
    expect_register(memory->data1, info->ds_data_count == 2 ? memory->data_dwords : 0);
    expect_register(memory->base, memory->base_dwords);
    expect_source(memory->soffset, memory->soffset != GCN_NONE);
    expect_register(inst->image.sampler, info->flags & GCN_SAMPLER ? 4 : 0);
}

static void expect_text_fits(gcn_target target, const gcn_inst *inst)
{
    char text[GCN_FORMAT_SIZE];
    char cut[12];
    gcn_format(target, inst, text, sizeof text);
    assert_in_range(strlen(text), 3, sizeof text - 2);
    gcn_format(target, inst, cut, sizeof cut);
    text[sizeof cut - 1] = '\0';
    assert_string_equal(cut, text);
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

static void random_words(void **state)
{
    (void)state;
    enum { LONGEST = 5, ROUNDS = 400000 };
    const gcn_target targets[] = {GFX7, PRO, RDNA1, {GCNSPV_ISA_GFX1013, 32}, RDNA2, RDNA2_W32};
    /* The code is unaligned, and ends where the allocation does. */
    uint8_t *buffer = malloc(1 + 4 * LONGEST);
    assert_non_null(buffer);
    uint8_t *end = buffer + 1 + 4 * LONGEST;
    uint64_t seed = 1;
    unsigned accepted = 0;

    for (unsigned round = 0; round < ROUNDS; round++) {
        gcn_target target = targets[round % COUNT(targets)];
        uint32_t words[LONGEST];
        for (unsigned i = 0; i < LONGEST; i++)
            words[i] = next_random(&seed);
        words[0] |= round & 1 ? 0xc0000000 : 0; /* where most encodings are */
        gcn_inst inst;
        gcn_status status = gcn_decode(target, words, LONGEST, 0, &inst);
        assert_int_not_equal(status, GCN_TRUNCATED);
        if (status != GCN_OK)
            continue;
        accepted++;
        expect_safe_operands(target, &inst);
        expect_text_fits(target, &inst);
        for (size_t count = 0, whole = inst.size / 4; count <= whole; count++) {
            memcpy(end - 4 * count, words, 4 * count);
            status = gcn_decode(target, end - 4 * count, count, 0, &inst);
            assert_int_equal(status, count < whole ? GCN_TRUNCATED : GCN_OK);
        }
    }
    free(buffer);
    assert_true(accepted > ROUNDS / 10);
}

static void expect_same_without_shortcut(gcn_target target, const uint32_t *words, size_t count,
                                         unsigned *usual)
{
    gcn_inst quick, slow = gcn_blank_inst;
    gcn_stream stream = gcn_open_stream(target, words, count);
    gcn_reader reader = gcn_reader_of(&stream);
    gcn_status status = gcn_decode(target, words, count, 0, &quick);
    assert_int_equal(status, gcn_finish_decoding(&stream, &reader, 0, &slow));
    assert_int_equal(quick.size, slow.size);
    slow.is_wordwise = quick.is_wordwise;
    slow.is_plain = quick.is_plain;
    if (status == GCN_OK)
        assert_memory_equal(&quick, &slow, sizeof(quick));
    uint32_t usual_words = gcn_start_decoding(&stream, 0, &quick);
    if (usual_words) {
        ++*usual;
        assert_int_equal(status, GCN_OK);
        assert_int_equal(4 * usual_words, slow.size);
        assert_int_equal(gcn_inst_flow(&slow), GCN_FLOW_NEXT);
        assert_false(gcn_info((gcn_op)slow.op)->flags & (GCN_WRITES_EXEC | GCN_INDEXED));
    }
}

static void usual_instructions_decode_as_any_other(void **state)
{
    (void)state;
    enum { ROUNDS = 1200000 };
    /* What is kept of a random word, and what is set: the encodings that have usual forms. */
    static const uint32_t forms[][2] = {{0x7fffffff, 0},
                                        {0x01feffff, 0x7e000000},
                                        {0x01ffffff, 0x7c000000},
                                        {0x3fffffff, 0x80000000},
                                        {0x007f3fff, 0xbe800000},
                                        {0x001fffff, 0xbf800000},
                                        {0x07ff07ff, 0xd0000000},
                                        {0x07ffffff, 0xd0000000},
                                        {0x03ffffff, 0xc8000000},
                                        {0x7ffffe00, GCN_LITERAL},
                                        {0x3fffff00, 0x80000000 | GCN_LITERAL}};
    const gcn_target targets[] = {GFX7, PRO, RDNA1, {GCNSPV_ISA_GFX1013, 32}, RDNA2, RDNA2_W32};
    uint64_t seed = 1;
    unsigned usual = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        const uint32_t *form = forms[round % COUNT(forms)];
        uint32_t words[3] = {(next_random(&seed) & form[0]) | form[1]};
        words[1] = next_random(&seed);
        words[2] = next_random(&seed);
        expect_same_without_shortcut(targets[round % COUNT(targets)], words, 1 + words[2] % 3,
                                     &usual);
    }
    assert_true(usual > ROUNDS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_opcodes),
        cmocka_unit_test(invalid_operands),
        cmocka_unit_test(random_words),
        cmocka_unit_test(usual_instructions_decode_as_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
