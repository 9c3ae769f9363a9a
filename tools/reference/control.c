/* Branches, calls, barriers and the hardware registers. */
#include "tools/reference/wave.h"

enum {
    HWREG_MODE = 1,
    HWREG_SH_MEM_BASES = 15,
    HWREG_FLAT_SCRATCH_LO = 20,
    HWREG_FLAT_SCRATCH_HI = 21,
    HWREG_SHADER_CYCLES = 29
};

static uint64_t branch_target(const wave *w)
{
    return w->pc + (uint64_t)(4 * sign_extend(w->inst.simm16, 16));
}

static void branch_if(wave *w, bool taken)
{
    if (taken)
        w->pc = branch_target(w);
}

static uint64_t source_pair(const wave *w, unsigned index)
{
    return read_operand(w, w->inst.src[index], GCN_TYPE_B64, 0);
}

static void write_pair(wave *w, unsigned operand, uint64_t value)
{
    write_operand(w, (gcn_operand)operand, GCN_TYPE_B64, 0, value);
}

static void call(wave *w, uint64_t target)
{
    write_pair(w, w->inst.dst, w->pc);
    w->pc = target;
}

static void set_mode(wave *w, unsigned at, unsigned width, uint32_t value)
{
    w->mode = (uint32_t)with_field(w->mode, at, width, value);
}

/* Runs the smaller half of the lanes first, and pushes the other on the stack in s0 upwards. */
static void fork_lanes(wave *w, uint64_t target)
{
    uint64_t exec = exec_mask(w);
    uint64_t passing = exec & source_pair(w, 0);
    uint64_t failing = exec & ~passing;
    bool jump = failing == 0 || (passing != 0 && count_ones(passing) <= count_ones(failing));
    if (passing && failing) {
        uint32_t depth = field(w->mode, MODE_BRANCH_STACK, 3);
        write_pair(w, 4 * depth, jump ? failing : passing);
        write_pair(w, 4 * depth + 2, jump ? w->pc : target);
        write_pair(w, GCN_EXEC_LO, jump ? passing : failing);
        set_mode(w, MODE_BRANCH_STACK, 3, depth + 1);
    }
    if (jump)
        w->pc = target;
}

static void join_lanes(wave *w)
{
    uint32_t depth = field(w->mode, MODE_BRANCH_STACK, 3);
    if (depth == read_word(w, w->inst.src[0], 0))
        return;
    set_mode(w, MODE_BRANCH_STACK, 3, depth - 1);
    gcn_operand entry = (gcn_operand)(4 * field(w->mode, MODE_BRANCH_STACK, 3));
    write_pair(w, GCN_EXEC_LO, read_operand(w, entry, GCN_TYPE_B64, 0));
    w->pc = read_operand(w, (gcn_operand)(entry + 2), GCN_TYPE_B64, 0);
}

static void begin_subvector_loop(wave *w)
{
    uint32_t *exec = &w->scalars[GCN_EXEC_LO];
    if (exec[0] == 0 && exec[1] == 0) {
        branch_if(w, true);
    } else if (exec[0] == 0) {
        write_scalar(w, w->inst.dst, 0, 0);
    } else {
        write_scalar(w, w->inst.dst, 0, exec[1]);
        exec[1] = 0;
    }
}

static void end_subvector_loop(wave *w)
{
    uint32_t *exec = &w->scalars[GCN_EXEC_LO];
    uint32_t saved = read_word(w, w->inst.src[0], 0);
    if (exec[1] != 0) {
        exec[0] = saved;
    } else if (saved != 0) {
        write_scalar(w, w->inst.dst, 0, exec[0]);
        write_pair(w, GCN_EXEC_LO, (uint64_t)saved << 32);
        branch_if(w, true);
    }
}

static bool run_branch(wave *w)
{
    switch ((gcn_op)w->inst.op) {
    case GCN_OP_S_BRANCH: branch_if(w, true); break;
    case GCN_OP_S_CBRANCH_SCC0: branch_if(w, !w->scc); break;
    case GCN_OP_S_CBRANCH_SCC1: branch_if(w, w->scc); break;
    case GCN_OP_S_CBRANCH_VCCZ: branch_if(w, read_word(w, GCN_VCCZ, 0)); break;
    case GCN_OP_S_CBRANCH_VCCNZ: branch_if(w, !read_word(w, GCN_VCCZ, 0)); break;
    case GCN_OP_S_CBRANCH_EXECZ: branch_if(w, exec_mask(w) == 0); break;
    case GCN_OP_S_CBRANCH_EXECNZ: branch_if(w, exec_mask(w) != 0); break;
    case GCN_OP_S_GETPC_B64: call(w, w->pc); break;
    case GCN_OP_S_SETPC_B64: w->pc = source_pair(w, 0); break;
    case GCN_OP_S_SWAPPC_B64: call(w, source_pair(w, 0)); break;
    case GCN_OP_S_CALL_B64: call(w, branch_target(w)); break;
    case GCN_OP_S_CBRANCH_I_FORK: fork_lanes(w, branch_target(w)); break;
    case GCN_OP_S_CBRANCH_G_FORK: fork_lanes(w, source_pair(w, 1)); break;
    case GCN_OP_S_CBRANCH_JOIN: join_lanes(w); break;
    case GCN_OP_S_SUBVECTOR_LOOP_BEGIN: begin_subvector_loop(w); break;
    case GCN_OP_S_SUBVECTOR_LOOP_END: end_subvector_loop(w); break;
    default: return false;
    }
    return true;
}

static bool read_hardware_register(const wave *w, uint32_t id, uint32_t *value)
{
    switch (id) {
    case HWREG_MODE: *value = w->mode; return true;
    case HWREG_SH_MEM_BASES: *value = SHARED_APERTURE | PRIVATE_APERTURE >> 16; break;
    case HWREG_FLAT_SCRATCH_LO: *value = field(w->flat_scratch, 0, 32); break;
    case HWREG_FLAT_SCRATCH_HI: *value = field(w->flat_scratch, 32, 32); break;
    case HWREG_SHADER_CYCLES: *value = field(w->machine->clock, 0, 20); break;
    default: return false;
    }
    return !is_gfx7(w);
}

static void access_hardware_register(wave *w)
{
    uint32_t id = field(w->inst.simm16, 0, 6);
    unsigned at = field(w->inst.simm16, 6, 5);
    unsigned width = field(w->inst.simm16, 11, 5) + 1;
    uint32_t value;
    if (!read_hardware_register(w, id, &value)) {
        wave_fail(w, "the reference engine doesn't have this hardware register");
        return;
    }
    if (w->inst.op == GCN_OP_S_GETREG_B32) {
        write_scalar(w, w->inst.dst, 0, field(value, at, width));
        return;
    }
    value = (uint32_t)with_field(value, at, width, read_word(w, w->inst.src[0], 0));
    if (id == HWREG_MODE)
        w->mode = value;
    else if (id == HWREG_FLAT_SCRATCH_LO || id == HWREG_FLAT_SCRATCH_HI)
        w->flat_scratch = with_field(w->flat_scratch, 32 * (id - HWREG_FLAT_SCRATCH_LO), 32, value);
}

/* Waits, hints, and branches for a debugger that isn't there. */
static bool has_no_effect(const wave *w)
{
    switch ((gcn_op)w->inst.op) {
    case GCN_OP_S_NOP:
    case GCN_OP_S_VERSION:
    case GCN_OP_S_WAITCNT:
    case GCN_OP_S_WAITCNT_VSCNT:
    case GCN_OP_S_WAITCNT_VMCNT:
    case GCN_OP_S_WAITCNT_EXPCNT:
    case GCN_OP_S_WAITCNT_LGKMCNT:
    case GCN_OP_S_WAITCNT_DEPCTR:
    case GCN_OP_S_WAIT_IDLE:
    case GCN_OP_S_WAKEUP:
    case GCN_OP_S_SETPRIO:
    case GCN_OP_S_CLAUSE:
    case GCN_OP_S_INST_PREFETCH:
    case GCN_OP_S_ICACHE_INV:
    case GCN_OP_S_INCPERFLEVEL:
    case GCN_OP_S_DECPERFLEVEL:
    case GCN_OP_S_TTRACEDATA:
    case GCN_OP_S_TTRACEDATA_IMM:
    case GCN_OP_S_CBRANCH_CDBGSYS:
    case GCN_OP_S_CBRANCH_CDBGUSER:
    case GCN_OP_S_CBRANCH_CDBGSYS_OR_USER:
    case GCN_OP_S_CBRANCH_CDBGSYS_AND_USER: return true;
    case GCN_OP_S_SETHALT:
    case GCN_OP_S_SETKILL: return !bit(w->inst.simm16, 0);
    default: return false;
    }
}

bool run_control(wave *w)
{
    const gcn_inst *inst = &w->inst;
    switch ((gcn_op)inst->op) {
    case GCN_OP_S_ENDPGM:
    case GCN_OP_S_ENDPGM_SAVED:
    case GCN_OP_S_ENDPGM_ORDERED_PS_DONE: w->status = WAVE_ENDED; break;
    case GCN_OP_S_BARRIER: w->status = WAVE_AT_BARRIER; break;
    case GCN_OP_S_SLEEP: w->polls++; break;
    case GCN_OP_S_ROUND_MODE: set_mode(w, MODE_ROUND, 4, inst->simm16); break;
    case GCN_OP_S_DENORM_MODE: set_mode(w, MODE_DENORM, 4, inst->simm16); break;
    case GCN_OP_S_SETVSKIP:
        set_mode(w, MODE_VSKIP, 1,
                 read_word(w, inst->src[0], 0) >> read_word(w, inst->src[1], 0) % 32);
        break;
    case GCN_OP_S_GETREG_B32:
    case GCN_OP_S_SETREG_B32:
    case GCN_OP_S_SETREG_IMM32_B32: access_hardware_register(w); break;
    default: return run_branch(w) || has_no_effect(w);
    }
    return true;
}
