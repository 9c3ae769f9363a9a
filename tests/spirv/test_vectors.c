/* Operations on the words of a vector, as one. */
#include "tests/spirv/meaning.h"

#define LOAD                                                                       \
    "%v = read b32x4 #1 true, 0\n%x = extract b32 #0 %v\n%y = extract b32 #1 %v\n" \
    "%z = extract b32 #2 %v\n%w = extract b32 #3 %v\n%s = read b32 #1 true, 9\n"
#define STORE_FOUR "\n%all = vector b32x4 %a, %b, %c, %d\nwrite #0 true, 0, %all"
#define STORE_THREE "\nwrite #0 true, 0, %a\nwrite #0 true, 1, %b\nwrite #0 true, 2, %c"

/* Returns the words that vectors save, and leaves the module that has them. */
static int32_t emit_both_ways(const char *body, uint32_t version)
{
    target.keeps_scalars = true;
    emit_for_version(body, version);
    uint64_t meaning = meaning_of_module();
    uint32_t word_count = module.word_count;
    target.keeps_scalars = false;
    emit_for_version(body, version);
    if (meaning_of_module() != meaning)
        fail_msg("vectors change the meaning of:\n%s", body);
    return (int32_t)(word_count - module.word_count);
}

static void join(const char *body)
{
    emit_both_ways(body, 0x10300);
    emit_both_ways(body, 0x10600);
}

static void a_chain_is_stored_whole_whichever_way_round_its_operands_stand(void **state)
{
    (void)state;
    join(LOAD "%e = fmul b32 %x, %s\n%a = fadd b32 %e, %x\n%f = fmul b32 %s, %y\n"
              "%b = fadd b32 %y, %f\n%g = fmul b32 %z, %s\n%h = fmul b32 %w, %s\n"
              "%c = fadd b32 %g, %z\n%d = fadd b32 %h, %w" STORE_FOUR);
    assert_count("OpVectorTimesScalar", 1);
    assert_count("OpFAdd %v4float", 1);
    assert_count("NoContraction", 2);
    assert_count("OpComposite", 0);
}

static void a_difference_keeps_its_order(void **state)
{
    (void)state;
    join(LOAD "%a = fsub b32 1.0, %x\n%b = fsub b32 2.0, %y\n%c = fsub b32 3.0, %z\n"
              "%d = fsub b32 4.0, %w" STORE_FOUR);
    assert_count("OpFSub", 1);
    assert_count("OpConstantComposite", 1);
    join(LOAD "%a = fsub b32 1.0, %x\n%b = fsub b32 %y, 1.0\n%c = fneg b32 %z" STORE_THREE);
    assert_count("OpFSub %float", 2);
}

static void words_in_another_order_are_shuffled(void **state)
{
    (void)state;
    join(LOAD "%all = vector b32x4 %x, %y, %z, %w\nwrite #0 true, 0, %all");
    assert_count("OpVectorShuffle", 0);
    assert_count("OpComposite", 0);
    join(LOAD "%all = vector b32x4 %x, %z, %y, %w\nwrite #0 true, 0, %all");
    assert_count(" 0 2 1 3", 1);
    join(LOAD "%all = vector b32x4 %x, %y, %z, %s\nwrite #0 true, 0, %all");
    assert_count("OpCompositeInsert", 1);
    assert_count("OpCompositeExtract", 0);
}

static void a_word_in_another_block_joins_no_group(void **state)
{
    (void)state;
    join(LOAD "%a = fmul b32 %x, 3.0\n%t = ieq bool %s, 0\nbranch %t, then, end merge end\n"
              "then:\n%b = fmul b32 %y, 3.0\nwrite #0 true, 1, %b\njump end\n"
              "end:\n%c = fmul b32 %z, 3.0\nwrite #0 true, 0, %a\nwrite #0 true, 2, %c");
    assert_count("OpFMul %float", 3);
}

static void a_product_is_whole_though_its_sum_is_not(void **state)
{
    (void)state;
    join("%u = read b32x4 #1 true, 1\n%p = extract b32 #0 %u\n%q = extract b32 #1 %u\n"
         "%r = extract b32 #2 %u\n%t = extract b32 #3 %u\n" LOAD
         "%a = fmul b32 %x, %p\n%b = fmul b32 %y, %q\n%c = fmul b32 %z, %r\n%d = fmul b32 %w, %t\n"
         "%e = fadd b32 %a, %b\n%f = fadd b32 %e, %c\n%g = fadd b32 %f, %d\nwrite #0 true, 0, %g");
    assert_count("OpFMul", 1);
    assert_count("OpFAdd %float", 3);
}

static void fields_of_a_word_are_converted_together(void **state)
{
    (void)state;
    join("%s = read b32 #1 true, 0\n%x = and b32 %s, 255\n%e = u_to_f b32 %x\n%a = fmul b32 %e, "
         "0.5\n"
         "%y = ubfe b32 %s, 8, 8\n%f = u_to_f b32 %y\n%b = fmul b32 %f, 0.5\n"
         "%z = ubfe b32 %s, 16, 8\n%g = u_to_f b32 %z\n%c = fmul b32 %g, 0.5\n"
         "%w = shr b32 %s, 24\n%h = s_to_f b32 %w\n%d = fmul b32 %h, 0.5" STORE_FOUR);
    assert_count("OpConvertUToF %v3float", 1);
    assert_count("OpConvertSToF %float", 1);
}

/* ---- Seeded programs: rows of four words, a word at a time in any order ---- */

enum { PROGRAMS = 400, ROWS = 14, BLOCK_ROWS = 5 };

typedef struct row {
    const char *pattern; /* `@` is the word's name, and `?` that of an operand */
    unsigned sources[3];
    unsigned strides[3]; /* word i reads word i * stride + turn of its source */
    unsigned turns[3];
    unsigned written; /* a bit for each word */
} row;

typedef struct weaver {
    uint32_t seed;
    const char *text;
    row rows[ROWS];
} weaver;

static unsigned below(weaver *w, size_t limit)
{
    w->seed = w->seed * 1664525U + 1013904223U;
    return (unsigned)((w->seed >> 16) % limit);
}

static row make_row(weaver *w, unsigned index)
{
    static const char *const patterns[] = {"%@ = fmul b32 ?, ?\n",
                                           "%@ = fadd b32 ?, ?\n",
                                           "%@ = fsub b32 ?, ?\n",
                                           "%@ = fma b32 ?, ?, ?\n",
                                           "%@ = fmul b32 ?, 2.0\n",
                                           "%@ = fmax b32 ?, ?\n",
                                           "%@ = fsqrt b32 ?\n",
                                           "%@ = u_to_f b32 ?\n",
                                           "%@ = f_to_s b32 ?\n",
                                           "%@ = iadd b32 ?, 1\n",
                                           "%c@ = flt bool ?, 1.0\n%@ = select b32 %c@, ?, ?\n",
                                           "%@ = select b32 %on, ?, ?\n",
                                           ("%c@ = flt bool ?, ?\n%n@ = not bool %c@\n%d@ = select "
                                            "b32 %c@, ?, 0\n%@ = select b32 %n@, %d@, 1\n")};
    row made = {.pattern = index && below(w, 6) ? patterns[below(w, COUNT_OF(patterns))] : NULL};
    for (unsigned i = 0; index && i < 3; i++) {
        made.sources[i] = index - 1 - below(w, index < 3 ? index : 3);
        made.strides[i] = below(w, 4) != 0;
        made.turns[i] = below(w, 4) ? 0 : below(w, 4);
    }
    return made;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most ROWS deep */
static const char *word_of(weaver *w, unsigned index, unsigned word)
{
    row *r = &w->rows[index];
    const char *name = workbench_format("r%u_%u", index, word), *line = "";
    if (r->written >> word & 1)
        return name;
    if (!r->pattern && !r->written)
        line = workbench_format("%%v%u = read b32x4 #1 %s, %u\n", index,
                                below(w, 2) ? "true" : "%on", index);
    if (!r->pattern)
        line = workbench_format("%s%%%s = extract b32 #%u %%v%u\n", line, name, word, index);
    unsigned operand = 0;
    for (const char *at = r->pattern; at && *at; at++) {
        if (*at == '?') {
            unsigned from = (word * r->strides[operand] + r->turns[operand]) % 4;
            line = workbench_format("%s%%%s", line, word_of(w, r->sources[operand++], from));
        } else {
            line = *at == '@' ? workbench_format("%s%s", line, name)
                              : workbench_format("%s%c", line, *at);
        }
    }
    r->written |= 1u << word;
    w->text = workbench_format("%s%s", w->text, line);
    return name;
}

static void store_some(weaver *w, unsigned index, unsigned tag)
{
    const char *words[4] = {NULL};
    unsigned count = 1u << below(w, 3), first = below(w, 3) ? 0 : below(w, 4);
    for (unsigned i = 0; i < count; i++)
        words[i] = word_of(w, below(w, 6) ? index : below(w, index + 1), (first + i) % 4);
    const char *data = words[0];
    if (count > 1) {
        data = workbench_format("s%u", tag);
        w->text = workbench_format("%s%%%s = vector b32x%u", w->text, data, count);
        for (unsigned i = 0; i < count; i++)
            w->text = workbench_format("%s %%%s", w->text, words[i]);
    }
    w->text = workbench_format("%s\nwrite #0 true, %u, %%%s\n", w->text, tag, data);
}

static const char *weave(uint32_t seed)
{
    weaver w = {.seed = seed, .text = "%n = read b32 #1 true, 99\n%on = ult bool %n, 9\n"};
    for (unsigned i = 0; i < ROWS; i++) {
        w.rows[i] = make_row(&w, i);
        if (!below(&w, 3) || i == ROWS - 1)
            store_some(&w, i, i);
        if (!below(&w, BLOCK_ROWS))
            w.text = workbench_format("%sjump b%u\nb%u:\n", w.text, i, i);
    }
    return w.text;
}

static void woven_programs_keep_their_meaning_and_shrink(void **state)
{
    int32_t saved = 0;
    for (uint32_t seed = 0; seed < PROGRAMS; seed++) {
        saved += emit_both_ways(weave(seed), seed % 2 ? 0x10300 : 0x10600);
        workbench_tear_down(state);
        workbench_set_up(state);
    }
    assert_true(saved > 20 * PROGRAMS);
}

int run_vector_tests(void)
{
    const struct CMUnitTest tests[] = {
        EMITTER_TEST(a_chain_is_stored_whole_whichever_way_round_its_operands_stand),
        EMITTER_TEST(a_difference_keeps_its_order),
        EMITTER_TEST(words_in_another_order_are_shuffled),
        EMITTER_TEST(a_word_in_another_block_joins_no_group),
        EMITTER_TEST(a_product_is_whole_though_its_sum_is_not),
        EMITTER_TEST(fields_of_a_word_are_converted_together),
        EMITTER_TEST(woven_programs_keep_their_meaning_and_shrink),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
