/* Two stores in a random loop. Where no conflict is found, running every lane shows none.
 *
 *   passes_conflicts [ROUNDS] */
#include <stdlib.h>

#include "recompiler/ir/conflicts.h"
#include "recompiler/ir/evaluate.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/ir/passes/passes.h"
#include "tests/passes/runner.h"

enum { WAVE = 32, MAX_ROUNDS = 12, LOWEST = -4096, BYTES = 1 << 16 };

static unsigned long rounds = 20000;
static uint64_t random_state = 1;

static uint32_t below(uint32_t count)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 33) % count;
}

#define PICK(...) \
    ((const int32_t[]){__VA_ARGS__})[below(sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t))]

static const char *any_of(const char *const *texts, size_t count)
{
    return texts[below((uint32_t)count)];
}

#define ANY_OF(...) \
    any_of((const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

/* ---- Programs ---- */

typedef struct program {
    uint32_t group[3];
    int32_t stride;
    const char *index;
} program;

/* Most stores of a program share a stride and an index, so that many are near misses. */
static const char *some_index(void)
{
    return ANY_OF("%k", "%k", "%next", "%thread", "lane", "local_id.x", "local_id.y", "%tiled",
                  "%masked", "%global", "%mirror", "%few", "0");
}

static const char *write_store(const program *p, char n)
{
    const char *index = below(6) ? p->index : some_index();
    const char *scaled = workbench_format("  %%scaled_%c = imul b32 %s, 0x%x\n", n, index,
                                          (uint32_t)(below(8) ? p->stride : PICK(4, 8, -4)));
    index = below(2) ? "0"
                     : ANY_OF("%few", "%round", "user_sgpr.0", "group_id.x", "wave", "local_id.y");
    const char *extra = workbench_format("  %%extra_%c = imul b32 %s, 0x%x\n", n, index,
                                         (uint32_t)PICK(4, 4, 1, 8, 256, -4));
    const char *sum = workbench_format("  %%sum_%c = %s b32 %%scaled_%c, %%extra_%c\n", n,
                                       ANY_OF("iadd", "iadd", "iadd", "isub", "or"), n, n);
    const char *address = workbench_format(
        "  %%offset_%c = iadd b32 %%sum_%c, 0x%x\n  %%at_%c = lds_address address %%offset_%c\n", n,
        n, (uint32_t)PICK(0, 0, 0, 1, 2, 4, 4, 8, 12, 124, 128, 132, 256, 400, 512, 1024, -4), n,
        n);
    const char *size = ANY_OF(".byte", ".short", "", "", "", "");
    const char *guard =
        ANY_OF("true", "true", "true", "%low", "%high", "%first", "%both", "%either");
    return workbench_format("%s%s%s%s  store%s %s, %%at_%c, %s\n", scaled, extra, sum, address,
                            size, guard, n, *size || below(4) ? "1" : "%pair");
}

static const char *write_program(const program *p)
{
    uint32_t width = (uint32_t)PICK(8, 10);
    const char *entry = workbench_format(
        "wave %d\nentry:\n  %%row = imul b32 local_id.y, %u\n  %%layer = imul b32 local_id.z, %u\n"
        "  %%flat = iadd b32 %%row, %%layer\n  %%thread = iadd b32 local_id.x, %%flat\n"
        "  %%base = imul b32 group_id.x, 64\n  %%global = iadd b32 %%thread, %%base\n"
        "  %%mirror = isub b32 %d, %%thread\n  %%pair = vector b32x2 lane, lane\n"
        "  %%start = iadd b32 %s, 0x%x\n  jump head\n",
        WAVE, p->group[0] + !below(12), p->group[0] * p->group[1], PICK(31, 32, 64),
        ANY_OF("%thread", "%thread", "lane", "local_id.x", "%global", "0"),
        (uint32_t)PICK(0, 0, 0, 1, -8));
    const char *test = workbench_format("%s bool %s, 0x%x", ANY_OF("ult", "slt", "ieq"),
                                        ANY_OF("%k", "%next", "%round"),
                                        (uint32_t)PICK(1, 2, 3, 32, 33, 64, 100, 101));
    const char *head = workbench_format(
        "head:\n  %%k = phi b32 [entry: %%start], [body: %%next]\n"
        "  %%round = phi b32 [entry: 0], [body: %%later]\n  %%next = iadd b32 %%k, 0x%x\n"
        "  %%later = iadd b32 %%round, 1\n  %%test = %s\n  %%more = xor bool %%test, %s\n",
        (uint32_t)PICK(32, 32, 64, 64, 30, 31, 16, 1, -32), test, *test == 'i' ? "true" : "false");
    const char *values = workbench_format(
        "  %%y = udiv b32 %%k, %u\n  %%x = umod b32 %%k, %u\n  %%rows = imul b32 %%y, %u\n"
        "  %%tiled = iadd b32 %%rows, %%x\n  %%masked = and b32 %%k, 0x%x\n"
        "  %%few = and b32 %%round, %d\n  %%low = %s bool %s, %d\n  %%high = not bool %%low\n"
        "  %%first = ieq bool %s, %d\n  %%both = and bool %%low, %%first\n"
        "  %%either = or bool %%low, %%first\n",
        width, width, width - !below(6), (uint32_t)PICK(0xffffff, 0xffffff, 127, 63, 15, 0xfffffe),
        PICK(1, 3), ANY_OF("ult", "slt"), some_index(), PICK(1, 2, 8, 31, 32),
        ANY_OF("lane", "local_id.x", "local_id.y", "%k"), PICK(0, 0, 1));
    const char *first = write_store(p, 'a');
    const char *second = below(4) ? write_store(p, 'b') : "";
    const char *branch = "  branch %more, body, done\n";
    bool tests_first = below(2);
    return workbench_format("%s%s%sbody:\n%s%s%s%sdone:\n  return\n", entry, head,
                            tests_first ? branch : "  jump body\n", values, first, second,
                            tests_first ? "  jump head\n" : "  branch %more, head, done\n");
}

/* ---- Running them ---- */

static uint32_t input_of(const program *p, uint32_t input, uint32_t thread)
{
    switch (input) {
    case IR_INPUT_LOCAL_ID: return thread % p->group[0];
    case IR_INPUT_LOCAL_ID + 1: return thread / p->group[0] % p->group[1];
    case IR_INPUT_LOCAL_ID + 2: return thread / p->group[0] / p->group[1];
    case IR_INPUT_LANE: return thread % WAVE;
    case IR_INPUT_WAVE: return thread / WAVE;
    default: return 1;
    }
}

/* Returns whether another lane has stored to one of the bytes. */
static bool claim(uint8_t *owners, uint32_t offset, uint32_t size, uint32_t thread)
{
    uint32_t first = (offset & ~(size < 4 ? size - 1 : 3)) - (uint32_t)LOWEST;
    bool meets = false;
    for (uint32_t at = first; at - first < size && at < BYTES; at++) {
        meets |= owners[at] && owners[at] != thread + 1;
        owners[at] = (uint8_t)(thread + 1);
    }
    return meets;
}

static bool run_block(const ir_function *fn, uint32_t block, bool is_first_round, uint64_t *values,
                      uint8_t *owners, uint32_t thread)
{
    bool meets = false;
    IR_FOR_EACH_INST (fn, block, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        const uint64_t operands[] = {values[inst->arg[0]], values[inst->arg[1]], 0, 0};
        if (inst->op == IR_OP_PHI)
            values[ref] = values[ir_phi_operands(fn, inst)[!is_first_round]];
        else if (inst->op == IR_OP_LDS_ADDRESS)
            values[ref] = operands[0];
        else if (inst->op == IR_OP_STORE && operands[0])
            meets |= claim(owners, (uint32_t)operands[1], access_bytes(inst, access_type(fn, inst)),
                           thread);
        else if (ir_has(inst, IR_ARITHMETIC))
            assert_true(
                ir_evaluate(inst, (ir_type)ir_at(fn, inst->arg[0])->type, operands, &values[ref]));
    }
    return meets;
}

static bool lanes_meet(const program *p, const ir_function *fn)
{
    uint64_t *values = NEW_ZEROED(&bench, uint64_t, fn->insts.count);
    uint8_t *owners = NULL;
    for (uint32_t thread = 0; thread < p->group[0] * p->group[1] * p->group[2]; thread++) {
        owners = thread % WAVE ? owners : NEW_ZEROED(&bench, uint8_t, BYTES);
        for (ir_ref ref = IR_FALSE; ref < fn->insts.count; ref++) {
            const ir_inst *inst = ir_at(fn, ref);
            values[ref] = inst->op == IR_OP_INPUT ? input_of(p, inst->imm, thread) : inst->arg[0];
        }
        for (uint32_t at = 0, round = 0; at != IR_NO_BLOCK && round <= MAX_ROUNDS;) {
            const ir_block *block = ir_block_at(fn, at);
            round += ir_is_loop_header(fn, at);
            if (run_block(fn, at, round == 1, values, owners, thread))
                return true;
            at = block->next[block->condition && !values[block->condition]];
        }
    }
    return false;
}

/* ---- The analysis ---- */

static bool place_in_lds(void *user, ir_ref ref, ir_place *place)
{
    const ir_function *fn = user;
    const ir_inst *store = ir_at(fn, ref);
    *place = (ir_place){1,
                        1,
                        access_bytes(store, access_type(fn, store)),
                        1,
                        {{ir_at(fn, store->arg[1])->arg[0], 1}}};
    return true;
}

static bool has_conflict(const program *p, ir_function *fn)
{
    uint32_t threads = p->group[0] * p->group[1] * p->group[2];
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        ir_inst *inst = ir_at(fn, ref);
        if (inst->op != IR_OP_INPUT || inst->imm < IR_INPUT_LOCAL_ID || inst->imm > IR_INPUT_WAVE)
            continue;
        inst->max = inst->imm == IR_INPUT_LANE ? WAVE - 1 : input_of(p, inst->imm, threads - 1);
    }
    fn = ir_simplify(&bench, fn);
    fn->is_per_lane = true;
    ir_conflicts found;
    return ir_find_conflicts(&bench, fn, p->group, place_in_lds, fn, &found);
}

static void test_lanes_that_meet_are_found_to_conflict(void **state)
{
    static const uint32_t groups[][3] = {{32, 1, 1}, {8, 4, 1}, {5, 3, 2}, {64, 1, 1}, {6, 10, 1}};
    unsigned long meetings = 0;
    unsigned long proofs = 0;
    for (unsigned long round = 0; round < rounds; round++) {
        program p = {.stride = PICK(4, 4, 8, 12, 16, 16, 32, -4, -16, 1, 2, 5, 6)};
        p.index = some_index();
        memcpy(p.group, groups[below(COUNT_OF(groups))], sizeof(p.group));
        const char *text = write_program(&p);
        ir_function *fn = begin_run(text, false).fn;
        bool meets = lanes_meet(&p, fn);
        bool conflicts = has_conflict(&p, fn);
        if (meets && !conflicts)
            fail_msg("lanes of %u x %u x %u meet in\n%s", p.group[0], p.group[1], p.group[2], text);
        meetings += meets;
        proofs += !conflicts;
        workbench_tear_down(state);
        workbench_set_up(state);
    }
    print_message("lanes meet in %lu of %lu, and are proved apart in %lu\n", meetings, rounds,
                  proofs);
    assert_true(meetings > rounds / 4 && proofs > rounds / 8);
}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? strtoul(argv[1], NULL, 0) : rounds;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lanes_that_meet_are_found_to_conflict)};
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
