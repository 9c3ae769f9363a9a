#include "tests/alu/sweep.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* These have an ALU encoding, but work on EXEC, the PC or other state of the wave. */
static const char *const control_stems[] = {"exec_b",   "movrel",    "swaprel",   "s_getpc",
                                            "etreg_",   "s_waitcnt", "s_version", "s_setvskip",
                                            "v_interp", NULL};

gcnspv_isa adds_to;

bool is_executed(gcn_op op)
{
    if (shortest_encoding(target.isa, op) == GCN_ENC_INVALID || gcn_info(op)->flow != GCN_FLOW_NEXT)
        return false;
    return !has_stem(op, control_stems);
}

static bool is_new(gcn_op op, probe_style style)
{
    if (!adds_to || !gcn_has_op(adds_to, op) || !has_style(adds_to, op, style))
        return true;
    /* The PS4 Pro's op_sel is new to these. */
    return gcn_is_gfx7(adds_to) && style == PROBE_MODIFIED &&
           (op == GCN_OP_V_CVT_F16_F32 || op == GCN_OP_V_CVT_F32_F16);
}

/* A bit for each modifier of each operand. */
static uint32_t modifiers_of(const gcn_inst *inst)
{
    const gcn_sdwa *sdwa = &inst->sdwa;
    const unsigned groups[] = {inst->abs,
                               inst->neg,
                               inst->neg_hi,
                               inst->op_sel,
                               inst->op_sel_hi,
                               sdwa->sext,
                               (unsigned)inst->clamp | (unsigned)(inst->omod != 0) << 1,
                               (unsigned)(sdwa->src_sel[0] != GCN_SEL_DWORD) |
                                   (unsigned)(sdwa->src_sel[1] != GCN_SEL_DWORD) << 1 |
                                   (unsigned)(sdwa->dst_sel != GCN_SEL_DWORD) << 2};
    uint32_t bits = 0;
    for (size_t i = 0; i < sizeof groups / sizeof groups[0]; i++)
        bits = bits << 4 | groups[i];
    return bits;
}

/* Of the probe that the generator would make next. */
static uint32_t next_modifiers(generator *g, gcn_op op, probe_style style)
{
    static program spare;
    spare.target = target;
    spare.count = 0;
    probe tried = add_probe(&spare, g, op, style, 0);
    return modifiers_of(&tried.inst);
}

/* Adds random probes until every modifier that the op takes has been set in one. */
static unsigned append_each_modifier(batch *b, gcn_op op, probe_style style)
{
    enum { DRAWS = 24 };
    unsigned failures = 0;
    uint32_t tried = 0;
    for (bool is_first = true;; is_first = false) {
        generator best = chance;
        uint32_t most = 0;
        for (unsigned i = 0; i < DRAWS; i++) {
            generator start = chance;
            uint32_t fresh = next_modifiers(&chance, op, style) & ~tried;
            if (__builtin_popcount(fresh) > __builtin_popcount(most)) {
                best = start;
                most = fresh;
            }
        }
        if (!most && !is_first)
            return failures;
        chance = best;
        failures += append_or_run(b, op, style);
        tried |= most;
    }
}

bool try_any_ops(op_filter is_wanted, probe_style style, uint32_t mode)
{
    static batch b;
    unsigned failures = 0;
    bool is_thorough = mode == USUAL_MODE && (style == PROBE_MODIFIED || style == PROBE_SDWA);
    begin_batch(&b, mode, is_wanted == is_scalar_op);
    for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
        if (is_executed(op) && is_wanted(op) && !names_lanes(op) &&
            has_style(target.isa, op, style) && is_new(op, style))
            failures += (is_thorough ? append_each_modifier : append_or_run)(&b, op, style);
    if (b.probe_count == 0 && adds_to)
        return false;
    assert_int_not_equal(b.probe_count, 0);
    assert_int_equal(failures + run_batch(&b), 0);
    return true;
}

void try_ops(op_filter is_wanted, probe_style style, uint32_t mode)
{
    if (!try_any_ops(is_wanted, style, mode))
        skip();
}
