/* The builder's rules keep values, and its bounds hold. Each random expression is evaluated as it
 * was asked for and as it was built, on several inputs.
 *
 *   passes_rules [ROUNDS] */
#include <stdlib.h>

#include "recompiler/ir/builder.h"
#include "recompiler/ir/evaluate.h"
#include "tests/passes/runner.h"

enum { SAMPLES = 8, INPUTS = 3, STEPS = 40, MAX_VALUES = 2048 };

static unsigned long rounds = 6000;

typedef struct sampled {
    uint64_t bits[SAMPLES];
    bool is_known; /* floats have a value only where nothing is rounded */
} sampled;

typedef struct expressions {
    ir_builder b;
    word_list by_type[IR_TYPE_COUNT];
    sampled values[MAX_VALUES];
    uint32_t evaluated;
} expressions;

/* The result's type, then the operands': a word, a boolean, a long, a constant word, a shift's
 * count, a divisor, or the first bit and the bit count of a field. */
static const struct {
    ir_op op;
    const char *types;
} forms[] = {
    {IR_OP_NOT, "bb"},         {IR_OP_AND, "bbb"},        {IR_OP_OR, "bbb"},
    {IR_OP_XOR, "bbb"},        {IR_OP_SELECT, "bbbb"},    {IR_OP_IEQ, "bww"},
    {IR_OP_IEQ, "bwc"},        {IR_OP_ULT, "bww"},        {IR_OP_SLT, "bww"},
    {IR_OP_SELECT, "wbww"},    {IR_OP_SELECT, "wbcc"},    {IR_OP_NOT, "ww"},
    {IR_OP_AND, "www"},        {IR_OP_AND, "wwc"},        {IR_OP_OR, "www"},
    {IR_OP_XOR, "www"},        {IR_OP_IADD, "www"},       {IR_OP_IADD, "wwc"},
    {IR_OP_ISUB, "www"},       {IR_OP_IMUL, "www"},       {IR_OP_SHL, "wws"},
    {IR_OP_SHR, "wws"},        {IR_OP_SAR, "wws"},        {IR_OP_UMUL_HIGH, "www"},
    {IR_OP_SMUL_HIGH, "www"},  {IR_OP_UDIV, "wwd"},       {IR_OP_UMOD, "wwd"},
    {IR_OP_UMIN, "www"},       {IR_OP_UMAX, "www"},       {IR_OP_SMIN, "www"},
    {IR_OP_SMAX, "www"},       {IR_OP_UBFE, "wwfn"},      {IR_OP_SBFE, "wwfn"},
    {IR_OP_BFI, "wwwfn"},      {IR_OP_BIT_COUNT, "ww"},   {IR_OP_FIND_LSB, "ww"},
    {IR_OP_FIND_UMSB, "ww"},   {IR_OP_PACK, "lww"},       {IR_OP_LOW, "wl"},
    {IR_OP_HIGH, "wl"},        {IR_OP_IADD, "lll"},       {IR_OP_SHL, "lls"},
    {IR_OP_SHR, "lls"},        {IR_OP_ULT, "bll"},        {IR_OP_FNEG, "ww"},
    {IR_OP_FABS, "ww"},        {IR_OP_UNPACK_HALF, "ww"}, {IR_OP_PACK_HALF, "www"},
    {IR_OP_FTRUNC_HALF, "ww"}, {IR_OP_SMIN, "wwc"},       {IR_OP_SMAX, "wwc"},
    {IR_OP_SABS, "ww"},        {IR_OP_SLT, "bcw"},        {IR_OP_ISUB, "wcw"},
    {IR_OP_IMUL, "wwc"},       {IR_OP_UMUL_HIGH, "wwc"},
};

enum { BOOLEAN_FORMS = 6, FAVOURITES = 5 };

static uint32_t telling_word(void)
{
    uint32_t bit = 1u << (random_below(2) ? 8 * random_below(4) : random_below(32));
    const uint32_t choices[] = {random_below(5), bit, bit - 1, 0 - bit, 0xffff, random_bits()};
    return choices[random_below(COUNT_OF(choices))];
}

static ir_type type_of_letter(char letter)
{
    return letter == 'b' ? IR_BOOL : letter == 'l' ? IR_B64 : IR_B32;
}

/* Rules look two or three instructions back, so the latest values are the likeliest. */
static ir_ref some_value(expressions *e, ir_type type)
{
    const word_list *list = &e->by_type[type];
    uint32_t reach = random_below(4) && list->count > 3 ? 3 : list->count;
    if (!reach || !random_below(8))
        return ir_constant(&e->b, type, telling_word());
    return list->items[list->count - 1 - random_below(reach)];
}

static uint32_t some_count(uint32_t most)
{
    return random_below(3) ? 8 * random_below(most / 8 + 1) : random_below(most + 1);
}

static ir_ref some_operand(expressions *e, char letter, ir_ref previous)
{
    ir_builder *b = &e->b;
    switch (letter) {
    case 'c': return ir_u32(b, telling_word());
    case 'f': return ir_u32(b, some_count(31));
    case 'n': return ir_u32(b, some_count(32 - ir_at(b->fn, previous)->arg[0]));
    case 's':
        return random_below(5) ? ir_u32(b, some_count(31))
                               : ir_binary_u32(b, IR_OP_AND, some_value(e, IR_B32), 31);
    case 'd': return ir_binary_u32(b, IR_OP_UMAX, some_value(e, IR_B32), 1);
    default: return some_value(e, type_of_letter(letter));
    }
}

static sampled evaluate(const expressions *e, const ir_inst *inst)
{
    sampled result = {.is_known = true};
    for (uint32_t s = 0; s < SAMPLES; s++) {
        uint64_t operands[IR_MAX_OPERANDS] = {0};
        for (uint32_t i = 0; i < ir_operand_count(inst); i++) {
            operands[i] = e->values[inst->arg[i]].bits[s];
            result.is_known &= e->values[inst->arg[i]].is_known;
        }
        if (inst->op == IR_OP_CONST)
            result.bits[s] = ir_const_bits(inst);
        else if (inst->op == IR_OP_INPUT)
            result.bits[s] = s ? telling_word() % ((uint64_t)inst->max + 1) : inst->max;
        else
            result.is_known &=
                ir_evaluate(inst, ir_type_of(&e->b, inst->arg[0]), operands, &result.bits[s]);
    }
    return result;
}

static void evaluate_new_values(expressions *e)
{
    const ir_function *fn = e->b.fn;
    assert_true(fn->insts.count <= MAX_VALUES);
    for (; e->evaluated < fn->insts.count; e->evaluated++) {
        const ir_inst *inst = ir_at(fn, e->evaluated);
        const sampled value = e->values[e->evaluated] = evaluate(e, inst);
        for (uint32_t s = 0; inst->type == IR_B32 && value.is_known && s < SAMPLES; s++)
            if (value.bits[s] > inst->max || value.bits[s] % ((uint64_t)1 << inst->low_zeros))
                fail_msg("%#x is not at most %#x with %u low zeros, in:\n%s",
                         (unsigned)value.bits[s], inst->max, inst->low_zeros, ir_print(&bench, fn));
    }
}

/* Returns whether a rule applied. */
static bool check_step(expressions *e, uint32_t form)
{
    const char *types = forms[form].types;
    ir_inst asked = {.op = (uint8_t)forms[form].op, .type = (uint8_t)type_of_letter(types[0])};
    asked.imm = asked.op == IR_OP_UNPACK_HALF ? random_below(2) : 0;
    for (uint32_t i = 0; types[i + 1]; i++)
        asked.arg[i] = some_operand(e, types[i + 1], i ? asked.arg[i - 1] : IR_NONE);
    ir_ref built = ir_build(&e->b, &asked);
    evaluate_new_values(e);

    const sampled wanted = evaluate(e, &asked);
    const sampled *found = &e->values[built];
    assert_int_equal(ir_type_of(&e->b, built), asked.type);
    if (!wanted.is_known || !found->is_known)
        return false;
    if (memcmp(found->bits, wanted.bits, sizeof wanted.bits) != 0) {
        ir_append(&e->b, &asked);
        ir_append(&e->b, &(ir_inst){.op = IR_OP_SET, .arg = {built}});
        fail_msg("the last value differs from the one that is set:\n%s", ir_print(&bench, e->b.fn));
    }
    LIST_ADD(&bench, e->by_type[asked.type]) = built;
    return ir_at(e->b.fn, built)->op != asked.op;
}

static void begin_expressions(expressions *e)
{
    ir_function *fn = ir_function_create(&bench, 64, STEPS, 1);
    ir_builder_init(&e->b, &bench, fn);
    ir_builder_enter(&e->b, ir_add_block(&bench, fn));
    memset(e->by_type, 0, sizeof e->by_type);
    e->evaluated = IR_FALSE;
    for (uint32_t i = 0; i < INPUTS; i++) {
        ir_ref input =
            ir_read_input(&e->b, IR_INPUT_USER_SGPR + i, i ? UINT32_MAX : telling_word());
        LIST_ADD(&bench, e->by_type[IR_B32]) = input;
        LIST_ADD(&bench, e->by_type[IR_BOOL]) = ir_binary_u32(&e->b, IR_OP_SLT, input, 3);
    }
}

/* A round keeps to a few operations, so that they meet each other in many ways. */
static void check_forms(uint32_t form_count)
{
    static expressions e;
    unsigned long folded = 0;
    for (unsigned long round = 0; round < rounds; round++) {
        uint32_t favourites[FAVOURITES];
        for (uint32_t i = 0; i < FAVOURITES; i++)
            favourites[i] = random_below(form_count);
        begin_expressions(&e);
        for (uint32_t step = 0; step < STEPS; step++)
            folded += check_step(&e, favourites[random_below(FAVOURITES)]);
        arena_reset(&bench.scratch);
        arena_reset(&bench.lasting);
    }
    assert_true(folded > rounds);
}

static void test_boolean_rules(void **state)
{
    (void)state;
    check_forms(BOOLEAN_FORMS);
}

static void test_all_rules(void **state)
{
    (void)state;
    check_forms(COUNT_OF(forms));
}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? strtoul(argv[1], NULL, 0) : rounds;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_boolean_rules),
        cmocka_unit_test(test_all_rules),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
