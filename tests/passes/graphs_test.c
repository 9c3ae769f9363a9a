/* Random graphs, irreducible ones too, write the same words after each pass as they did before.
 *
 *   passes_graphs [ROUNDS] */
#include <stdio.h>
#include <stdlib.h>

#include "recompiler/ir/evaluate.h"
#include "tests/passes/runner.h"

enum { VARIABLES = 3, FUEL = VARIABLES, SAMPLES = 4, MAX_BLOCKS = 14, MAX_STEPS = 100000 };

static unsigned long rounds = 1500;

typedef struct machine {
    const ir_function *fn;
    uint64_t input;
    uint64_t *values;
    uint64_t *incoming;
    uint64_t *variables;
    uint64_t hash; /* of all that was written */
} machine;

static uint64_t value_of(const machine *m, ir_ref ref)
{
    const ir_inst *inst = ir_at(m->fn, ref);
    if (inst->op == IR_OP_INPUT)
        return m->input;
    return inst->op == IR_OP_CONST ? ir_const_bits(inst) : m->values[ref];
}

static void execute(machine *m, ir_ref ref)
{
    const ir_inst *inst = ir_at(m->fn, ref);
    uint64_t operands[IR_MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        operands[i] = value_of(m, inst->arg[i]);
    switch (inst->op) {
    case IR_OP_PHI: m->values[ref] = m->incoming[ref]; break;
    case IR_OP_COPY: m->values[ref] = operands[0]; break;
    case IR_OP_GET: m->values[ref] = m->variables[inst->imm]; break;
    case IR_OP_SET: m->variables[inst->imm] = operands[0]; break;
    case IR_OP_WRITE: m->hash = m->hash * 1000003 + (operands[1] << 32 | operands[2]); break;
    default:
        assert_true(ir_evaluate(inst, (ir_type)ir_at(m->fn, inst->arg[0])->type, operands,
                                &m->values[ref]));
    }
}

static uint64_t interpret(const ir_function *fn, uint32_t input)
{
    machine m = {.fn = fn, .input = input};
    m.values = NEW_ZEROED(&bench, uint64_t, fn->insts.count);
    m.incoming = NEW_ZEROED(&bench, uint64_t, fn->insts.count);
    m.variables = NEW_ZEROED(&bench, uint64_t, fn->variable_count + 1);
    for (uint32_t step = 0, at = 0; step < MAX_STEPS; step++) {
        const ir_block *block = ir_block_at(fn, at);
        IR_FOR_EACH_INST (fn, at, ref)
            execute(&m, ref);
        uint32_t next = block->next[block->condition && !value_of(&m, block->condition)];
        if (next == IR_NO_BLOCK)
            return m.hash;
        IR_FOR_EACH_INST (fn, next, ref)
            if (ir_at(fn, ref)->op == IR_OP_PHI)
                m.incoming[ref] =
                    value_of(&m, ir_phi_operands(fn, ir_at(fn, ref))[ir_edge_index(fn, at, next)]);
        at = next;
    }
    fail_msg("this never returns:\n%s", ir_print(&bench, fn));
    return 0;
}

static char source[1 << 14];
static size_t source_length;

#define SAY(...)      \
    (source_length += \
     (size_t)snprintf(source + source_length, sizeof source - source_length, __VA_ARGS__))

static void say_statement(uint32_t id)
{
    uint32_t target = random_below(VARIABLES);
    SAY("%%x%u = get b32 #%u\n", id, random_below(VARIABLES));
    switch (random_below(5)) {
    case 0: SAY("write #0 true, %u, %%x%u\n", id, id); break;
    case 1: SAY("set #%u %%x%u\n", target, id); break;
    case 2: SAY("set #%u %u\n", target, random_below(4)); break;
    default:
        SAY("%%y%u = imul b32 %%x%u, 0x2c9277b5\n%%z%u = iadd b32 %%y%u, %u\nset #%u %%z%u\n", id,
            id, id, id, random_bits(), target, id);
    }
}

static void say_condition(uint32_t b)
{
    SAY("%%t%u = get b32 #%u\n", b, random_below(VARIABLES));
    SAY("%%c%u = ult bool %%t%u, %u\n", b, b, random_below(6) ? 0x90000000 : random_below(3));
}

/* Edges that go back burn fuel, so that every run ends. */
static void say_back_edge(uint32_t b, uint32_t onward)
{
    say_condition(b);
    SAY("%%f%u = get b32 #%d\n%%g%u = iadd b32 %%f%u, 1\nset #%d %%g%u\n", b, FUEL, b, b, FUEL, b);
    SAY("%%h%u = ult bool %%g%u, 24\n%%i%u = and bool %%h%u, %%c%u\n", b, b, b, b, b);
    SAY("branch %%i%u, b%u, b%u\n", b, 1 + random_below(b), onward);
}

static void say_block(uint32_t b, uint32_t last, bool *is_reached)
{
    SAY("b%u:\n", b);
    for (uint32_t i = random_below(3); i > 0; i--)
        say_statement(b * 4 + i);
    /* The next block needs an edge from here unless it has one. */
    uint32_t near = is_reached[b + 1] ? b + 1 + random_below(last - b) : b + 1;
    uint32_t far = b + 1 + random_below(last - b);
    uint32_t kind = random_below(10);
    if (kind == 0 && is_reached[b + 1]) {
        SAY("return\n");
        return;
    }
    is_reached[near] = true;
    if (kind < 4) {
        say_back_edge(b, near);
    } else if (kind < 6 || near == far) {
        SAY("jump b%u\n", near);
    } else {
        is_reached[far] = true;
        say_condition(b);
        SAY("branch %%c%u, b%u, b%u\n", b, kind % 2 ? near : far, kind % 2 ? far : near);
    }
}

static void say_graph(void)
{
    bool is_reached[MAX_BLOCKS + 2] = {false};
    uint32_t last = 2 + random_below(MAX_BLOCKS - 1);
    source_length = 0;
    SAY("wave 64\nb0:\nset #%d 0\n", FUEL);
    for (uint32_t v = 0; v < VARIABLES; v++)
        SAY("%%v%u = imul b32 user_sgpr.0, %u\nset #%u %%v%u\n", v, random_bits(), v, v);
    SAY("jump b1\n");
    for (uint32_t b = 1; b < last; b++)
        say_block(b, last, is_reached);
    SAY("b%u:\n", last);
    for (uint32_t v = random_below(VARIABLES + 1); v-- > 0;)
        SAY("%%r%u = get b32 #%u\nwrite #0 true, 0, %%r%u\n", v, v, v);
    SAY("return\n");
}

static void check_passes(const char *const *names)
{
    for (unsigned long round = 0; round < rounds; round++) {
        say_graph();
        pass_run run = begin_run(source, true);
        uint64_t written[SAMPLES];
        for (uint32_t s = 0; s < SAMPLES; s++)
            written[s] = interpret(run.fn, s + 1);
        for (const char *const *name = names; *name; name++) {
            run_pass(&run, *name);
            for (uint32_t s = 0; s < SAMPLES; s++) {
                if (interpret(run.fn, s + 1) == written[s])
                    continue;
                fprintf(stderr, "%s\nbecame\n%s\n", source, ir_print(&bench, run.fn));
                fail_msg("%s changed what the input %u writes", *name, s + 1);
            }
        }
        arena_reset(&bench.lasting);
    }
}

static void test_the_structurizer_on_unsimplified_graphs(void **state)
{
    (void)state;
    check_passes((const char *[]){"flow", "ssa", "structurize", NULL});
}

static void test_the_passes_of_the_per_lane_form(void **state)
{
    (void)state;
    check_passes((const char *[]){"flow", "ssa", "simplify", "per-lane", "structurize",
                                  "close-loops", NULL});
}

static void test_the_passes_of_the_packed_form(void **state)
{
    (void)state;
    check_passes((const char *[]){"flow", "ssa", "simplify", "predicates", "structurize", NULL});
}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? strtoul(argv[1], NULL, 0) : rounds;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_structurizer_on_unsimplified_graphs),
        cmocka_unit_test(test_the_passes_of_the_per_lane_form),
        cmocka_unit_test(test_the_passes_of_the_packed_form),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
