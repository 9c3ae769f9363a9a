#include "tests/passes/runner.h"

#include <stdio.h>

#include "recompiler/ir/liveness.h"
#include "recompiler/ir/passes/passes.h"

static void flow(pass_run *run)
{
    ir_order_blocks(&bench, run->fn);
}

static void ssa(pass_run *run)
{
    ir_build_ssa(&bench, run->fn);
}

static void masks(pass_run *run)
{
    ir_recover_masks(&bench, run->fn);
}

static void simplify(pass_run *run)
{
    run->fn = ir_simplify(&bench, run->fn);
}

static void spills(pass_run *run)
{
    ir_forward_spills(&bench, run->fn);
}

static void uniforms(pass_run *run)
{
    ir_forward_uniforms(&bench, run->fn);
}

static void quads(pass_run *run)
{
    ir_keep_quads_together(&bench, run->fn);
}

static void per_lane(pass_run *run)
{
    ir_function *proved = ir_make_per_lane(&bench, run->fn, &run->origin);
    if (proved)
        run->fn = proved;
    else
        run->report = "crossing";
}

static void predicates(pass_run *run)
{
    run->fn = ir_remove_predicates(&bench, run->fn);
}

static void lockstep(pass_run *run)
{
    ir_lockstep answer =
        ir_keep_lockstep(&bench, run->fn, run->group_size, NULL, false, &run->origin);
    if (answer != IR_LOCKSTEP_KEPT)
        run->report = answer == IR_LOCKSTEP_LOST ? "lost" : "assumed";
}

static void structurize(pass_run *run)
{
    ir_structurize(&bench, run->fn);
}

static void uneven_barriers(pass_run *run)
{
    if (ir_has_uneven_barrier(&bench, run->fn))
        run->report = "uneven";
}

static void close_loops(pass_run *run)
{
    ir_close_loops(&bench, run->fn,
                   (ir_inst){.op = IR_OP_INPUT, .type = IR_B32, .imm = IR_INPUT_LOCAL_INDEX});
}

static void as_per_lane(pass_run *run)
{
    run->fn->is_per_lane = run->fn->form_is_decided = true;
}

static void two_waves(pass_run *run)
{
    run->group_size[0] = 2 * run->fn->wave_size;
}

/* A pass may leave copies and dead values for the next rebuild. This drops only those. */
static void tidy(pass_run *run)
{
    ir_function *fn = run->fn;
    ir_forward_copies(fn);
    const bool *live = ir_find_live(&bench, fn);
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_block *block = ir_block_at(fn, b);
        ir_ref *link = &block->first;
        block->last = IR_NONE;
        IR_FOR_EACH_INST (fn, b, ref) {
            if (live[ref]) {
                *link = block->last = ref;
                link = &ir_at(fn, ref)->next;
            }
        }
        *link = IR_NONE;
    }
    fn->compact = false;
}

static const struct {
    const char *name;
    void (*run)(pass_run *);
} passes[] = {
    {"flow", flow},
    {"ssa", ssa},
    {"masks", masks},
    {"simplify", simplify},
    {"spills", spills},
    {"quads", quads},
    {"uniforms", uniforms},
    {"per-lane", per_lane},
    {"predicates", predicates},
    {"lockstep", lockstep},
    {"uneven-barriers", uneven_barriers},
    {"structurize", structurize},
    {"close-loops", close_loops},
    /* These only set the stage. */
    {"as-per-lane", as_per_lane},
    {"two-waves", two_waves},
    {"tidy", tidy},
};

pass_run begin_run(const char *text, bool unordered)
{
    ir_function *fn = workbench_parse(text);
    if (!unordered)
        ir_analyze_flow(fn);
    assert_string_equal(workbench_validate(fn, unordered ? IR_SHAPE_UNORDERED : IR_SHAPE_ORDERED),
                        "");
    return (pass_run){.fn = fn, .group_size = {fn->wave_size, 1, 1}};
}

static size_t find_pass(const char *name)
{
    size_t index = 0;
    while (index < COUNT_OF(passes) && strcmp(passes[index].name, name) != 0)
        index++;
    return index;
}

void run_pass(pass_run *run, const char *name)
{
    const volatile size_t index = find_pass(name);
    if (index == COUNT_OF(passes)) {
        fail_msg("no pass is named '%s'", name);
    } else if (setjmp(bench.escape)) {
        fprintf(stderr, "%s\n%s", bench.reason, ir_print(&bench, run->fn));
        fail();
    } else {
        passes[index].run(run);
        ir_validate(&bench, run->fn, run->fn->order.count ? IR_SHAPE_STRUCTURED : IR_SHAPE_ORDERED,
                    name);
        arena_reset(&bench.scratch);
    }
}

uint32_t random_bits(void)
{
    static uint64_t state = 0x9e3779b97f4a7c15u;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (uint32_t)(state >> 24);
}
