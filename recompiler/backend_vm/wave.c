/* Runs one wave's bytecode.
 *
 * Where lanes part at a branch, those with the earliest instruction run and the others wait. All
 * jumps but a loop's last go forwards, so the running lanes reach the waiting ones and join them as
 * soon as their ways meet. Arithmetic computes every lane, and only memory and KEEP ask which run.
 */
#include <fenv.h>
#include <stdatomic.h>
#include <string.h>

#include "recompiler/backend_vm/machine.h"
#include "recompiler/support/bits.h"

/* A wave that polls for another's write must let that one run. */
enum { LOOPS_PER_TURN = 256 };

void vm_set_rounding(uint32_t mode)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    fesetround(modes[mode]);
}

static void wait_at(vm_wave *w, const uint32_t *inst, uint64_t lanes)
{
    uint32_t place = w->waiting_count;
    while (place && w->waiting[place - 1].inst < inst)
        place--;
    if (place && w->waiting[place - 1].inst == inst) {
        w->waiting[place - 1].lanes |= lanes;
        return;
    }
    for (uint32_t i = w->waiting_count++; i > place; i--)
        w->waiting[i] = w->waiting[i - 1];
    w->waiting[place] = (vm_party){inst, lanes};
}

/* These return the instruction to go on with. */
static const uint32_t *resume(vm_wave *w)
{
    w->running = w->waiting[--w->waiting_count];
    return w->running.inst;
}

static const uint32_t *jump(vm_wave *w, const uint32_t *target)
{
    if (!w->waiting_count || target < w->waiting[w->waiting_count - 1].inst)
        return target;
    wait_at(w, target, w->running.lanes);
    return resume(w);
}

static const uint32_t *branch(const vm_machine *m, vm_wave *w, const uint32_t *inst)
{
    const uint32_t *target = m->kernel->code.words + inst[VM_IMM];
    uint64_t taken = vm_lanes_where(m, w->frame, inst[VM_FIRST_PLACE]);
    taken = (vm_flags(inst) & VM_BRANCH_IF_FALSE ? ~taken : taken) & w->running.lanes;
    if (taken == w->running.lanes)
        return jump(w, target);
    if (taken)
        wait_at(w, target, taken);
    w->running.lanes ^= taken;
    return inst + vm_length(inst);
}

static void shuffle(const vm_machine *m, char *frame, const uint32_t *places)
{
    uint32_t lanes = m->kernel->code.lanes;
    uint32_t words[VM_MAX_LANES];
    memcpy(words, vm_slot(frame, places[1]), sizeof(*words) * lanes);
    uint32_t *result = vm_slot(frame, places[0]);
    const uint32_t *sources = vm_slot(frame, places[2]);
    for (uint32_t lane = 0; lane < lanes; lane++)
        result[lane] = words[sources[lane] & (lanes - 1)];
}

static uint32_t summary(const vm_machine *m, char *frame, const uint32_t *inst)
{
    const uint32_t *operands = inst + VM_FIRST_PLACE + 1;
    if (vm_op_of(inst) == VM_OP_READ_LANE)
        return vm_slot(frame, operands[0])[*vm_slot(frame, operands[1]) % m->kernel->code.lanes];
    uint64_t lanes = vm_lanes_where(m, frame, operands[0]);
    if (vm_op_of(inst) == VM_OP_BALLOT)
        return (uint32_t)(lanes >> 32 * inst[VM_IMM]);
    if (!lanes)
        return 0;
    return vm_op_of(inst) == VM_OP_ANY ? UINT32_MAX : lowest_bit(lanes);
}

static void stop(vm_wave *w, const uint32_t *next, vm_wave_status status)
{
    w->running.inst = next;
    w->status = status;
}

void vm_run_wave(vm_machine *m, vm_wave *w)
{
    const vm_code *code = &m->kernel->code;
    const vm_arithmetic_fn *arithmetic = m->loops->arithmetic;
    char *frame = w->frame;
    uint32_t wave_bytes = 4 * code->lanes;
    uint64_t spread_lanes = 0; /* what VM_INPUT_RUNNING holds */
    for (const uint32_t *inst = w->running.inst;;) {
        for (; vm_op_of(inst) < VM_ARITHMETIC_COUNT; inst += vm_length(inst))
            arithmetic[vm_op_of(inst)](inst, frame, wave_bytes);

        const uint32_t *places = inst + VM_FIRST_PLACE;
        const uint32_t *next = inst + vm_length(inst);
        switch (vm_op_of(inst)) {
        case VM_OP_END:
            if (!w->waiting_count) {
                stop(w, next, VM_WAVE_ENDED);
                return;
            }
            next = resume(w);
            break;
        case VM_OP_JUMP: next = jump(w, code->words + inst[VM_IMM]); break;
        case VM_OP_BRANCH: next = branch(m, w, inst); break;
        case VM_OP_LOOP:
            next = code->words + inst[VM_IMM];
            if (!m->loops_left || --m->loops_left % LOOPS_PER_TURN == LOOPS_PER_TURN - 1) {
                stop(w, next, VM_WAVE_READY);
                return;
            }
            break;
        case VM_OP_BARRIER: stop(w, next, VM_WAVE_AT_BARRIER); return;
        case VM_OP_KEEP:
            if (spread_lanes != w->running.lanes)
                m->loops->spread(vm_slot(frame, places[1]), code->lanes, w->running.lanes);
            spread_lanes = w->running.lanes;
            arithmetic[VM_OP_SELECT](inst, frame, wave_bytes);
            break;
        case VM_OP_FENCE: atomic_thread_fence(memory_order_seq_cst); break;
        case VM_OP_ROUND: vm_set_rounding(inst[VM_IMM]); break;
        case VM_OP_SHUFFLE: shuffle(m, frame, places); break;
        case VM_OP_READ: vm_read(m, w, inst); break;
        case VM_OP_WRITE: vm_write(m, w, inst); break;
        case VM_OP_MODIFY: vm_modify(m, w, inst); break;
        default: vm_set_uniform(vm_slot(frame, places[0]), summary(m, frame, inst)); break;
        }
        inst = next;
    }
}
