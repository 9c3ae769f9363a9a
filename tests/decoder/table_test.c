/* The table's properties that llvm-mc can't see, against what each mnemonic says. */
#include "tests/decoder/support.h"

#include <ctype.h>
#include <string.h>

#define FIRST_OP (gcn_op_table + 1)
#define END_OP (gcn_op_table + GCN_OP_COUNT)

static bool says(const gcn_op_info *info, const char *part)
{
    return strstr(info->name, part) != NULL;
}

static void expect(const gcn_op_info *info, bool condition)
{
    if (!condition)
        fail_msg("%s", info->name);
}

static void expect_flag(const gcn_op_info *info, uint32_t flag, bool is_set)
{
    expect(info, ((info->flags & flag) != 0) == is_set);
}

static void ids_are_the_mnemonics(void **state)
{
    (void)state;
    static const char *const ids[] = {
        "INVALID",
#define OP(id, ...) #id,
#include "decoder/ops/all.def"
    };
    for (const gcn_op_info *info = FIRST_OP; info < END_OP; info++) {
        const char *id = ids[info - gcn_op_table];
        for (size_t i = 0; i <= strlen(id); i++)
            expect(info, tolower((unsigned char)id[i]) == info->name[i]);
    }
}

static void conditions_are_sets_of_outcomes(void **state)
{
    (void)state;
    enum { L = GCN_COND_LT, E = GCN_COND_EQ, G = GCN_COND_GT, U = GCN_COND_UNORDERED };
    static const struct {
        const char *name;
        unsigned outcomes;
    } conditions[] = {{"_f_", 0},           {"_lt_", L},          {"_eq_", E},
                      {"_le_", L | E},      {"_gt_", G},          {"_lg_", L | G},
                      {"_ne_", L | G},      {"_ge_", G | E},      {"_o_", L | E | G},
                      {"_t_", L | E | G},   {"_u_", U},           {"_nge_", U | L},
                      {"_nlg_", U | E},     {"_ngt_", U | L | E}, {"_nle_", U | G},
                      {"_neq_", U | L | G}, {"_nlt_", U | G | E}, {"_tru_", U | L | E | G}};
    for (const gcn_op_info *info = FIRST_OP; info < END_OP; info++) {
        bool is_compare = strncmp(info->name + 1, "_cmp", 4) == 0 && !says(info, "class");
        expect(info, (info->kind == GCN_KIND_COMPARE) == is_compare);
        unsigned matches = 0;
        for (size_t i = 0; i < COUNT(conditions); i++)
            matches += says(info, conditions[i].name) && info->condition == conditions[i].outcomes;
        expect(info, !is_compare || matches == 1);
    }
}

static void last_type_is_a_source(void **state)
{
    (void)state;
    static const char *const suffixes[] = {
        [GCN_TYPE_I16] = "i16", [GCN_TYPE_U16] = "u16", [GCN_TYPE_F16] = "f16",
        [GCN_TYPE_I32] = "i32", [GCN_TYPE_U32] = "u32", [GCN_TYPE_F32] = "f32",
        [GCN_TYPE_I64] = "i64", [GCN_TYPE_U64] = "u64", [GCN_TYPE_F64] = "f64"};
    for (const gcn_op_info *info = FIRST_OP; info < END_OP; info++) {
        bool has_typed_source = info->kind == GCN_KIND_COMPARE || info->kind == GCN_KIND_CLASS ||
                                gcn_type_is_float((gcn_type)info->src[0]);
        if (!has_typed_source || info->flags & (GCN_MIX | GCN_INTERPOLATES))
            continue;
        const char *suffix =
            suffixes[info->src[0] == GCN_TYPE_PK_F16 ? GCN_TYPE_F16 : info->src[0]];
        expect(info, suffix && strcmp(strrchr(info->name, '_') + 1, suffix) == 0);
    }
}

static void flags_follow_the_mnemonics(void **state)
{
    (void)state;
    for (const gcn_op_info *info = FIRST_OP; info < END_OP; info++) {
        expect_flag(info, GCN_WRITES_EXEC,
                    says(info, "v_cmpx") || says(info, "v_cmpsx") || says(info, "exec_b") ||
                        says(info, "_fork") || says(info, "_join") || says(info, "subvector"));
        expect_flag(info, GCN_D16, says(info, "_d16"));
        expect_flag(info, GCN_D16_HI, says(info, "_d16_hi"));
        expect_flag(info, GCN_SIGNED,
                    says(info, "_sbyte") || says(info, "_sshort") || says(info, "read_i") ||
                        says(info, "_sgn"));
        if (says(info, "byte") || says(info, "short"))
            expect(info, info->name[0] == 'v' || info->bytes == (says(info, "byte") ? 1 : 2));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_the_mnemonics),
        cmocka_unit_test(conditions_are_sets_of_outcomes),
        cmocka_unit_test(last_type_is_a_source),
        cmocka_unit_test(flags_follow_the_mnemonics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
