#include "recompiler/ir/lost_order.h"

#include <string.h>

#include "recompiler/ir/notable.h"
#include "recompiler/support/bits.h"
#include "recompiler/support/pair_map.h"

#define A_BARRIER UINT32_MAX

typedef struct step {
    uint32_t block;
    uint32_t instruction; /* or A_BARRIER */
} step;

/* One of the two functions. Its sets are of 64 guest instructions at a time. */
typedef struct paths {
    const ir_function *fn;
    LIST(step) steps;
    uint32_t *first_step; /* by block */
    uint64_t *at_end;     /* by block */
    uint64_t *before;     /* by instruction */
} paths;

static paths list_steps(workspace *space, const ir_function *fn, const pair_map *instructions)
{
    paths p = {.fn = fn,
               .first_step = NEW_SCRATCH(space, uint32_t, fn->blocks.count + 1),
               .at_end = NEW_SCRATCH(space, uint64_t, fn->blocks.count),
               .before = NEW_SCRATCH(space, uint64_t, instructions->count)};
    const word_list accesses = ir_list_accesses(space, fn);
    IR_FOR_EACH_IN (accesses, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        uint32_t number = pair_map_get(instructions, inst->origin, 0);
        if (inst->op == IR_OP_BARRIER && !(inst->imm & IR_ORDER_WITHOUT_WAITING))
            LIST_ADD(space, p.steps) = (step){inst->block, A_BARRIER};
        else if (number && ir_has(inst, IR_MEMORY))
            LIST_ADD(space, p.steps) = (step){inst->block, number - 1};
    }
    for (uint32_t b = 0, next = 0; b <= fn->blocks.count; p.first_step[b++] = next)
        while (next < p.steps.count && p.steps.items[next].block < b)
            next++;
    return p;
}

/* Returns the next block to sweep. */
static uint32_t sweep_block(const paths *p, uint32_t index, uint32_t first)
{
    const ir_block *block = ir_block_at(p->fn, index);
    uint64_t set = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        set |= p->at_end[ir_predecessors(p->fn, block)[i]];
    for (uint32_t i = p->first_step[index]; i < p->first_step[index + 1]; i++) {
        uint32_t instruction = p->steps.items[i].instruction;
        if (instruction == A_BARRIER) {
            set = 0;
            continue;
        }
        p->before[instruction] |= set;
        set |= instruction - first < 64 ? (uint64_t)1 << (instruction - first) : 0;
    }
    bool has_news = set != p->at_end[index];
    p->at_end[index] = set;
    uint32_t loop = ir_loop_ended_by(p->fn, index);
    return has_news && loop != IR_NO_BLOCK ? loop : index + 1;
}

static void sweep(const paths *p, uint32_t first, uint32_t count)
{
    memset(p->at_end, 0, p->fn->blocks.count * sizeof(*p->at_end));
    memset(p->before, 0, count * sizeof(*p->before));
    for (uint32_t b = 0; b < p->fn->blocks.count;)
        b = sweep_block(p, b, first);
}

/* One for all the accesses of each guest instruction. */
static const ir_access *merge_by_origin(workspace *space, const ir_function *fn,
                                        const ir_conflicts *conflicts, pair_map *instructions)
{
    ir_access *merged = NEW_SCRATCH(space, ir_access, conflicts->accesses.count);
    pair_map_init(instructions, space, conflicts->accesses.count);
    for (uint32_t i = 0; i < conflicts->accesses.count; i++) {
        const ir_access *access = &conflicts->accesses.items[i];
        uint32_t origin = ir_at(fn, access->inst)->origin;
        uint32_t number = pair_map_get(instructions, origin, 0);
        if (!number) {
            number = instructions->count + 1;
            pair_map_put(instructions, origin, 0, number);
            merged[number - 1] = *access;
        }
        merged[number - 1].bit |= access->bit;
        merged[number - 1].conflicts |= access->conflicts;
        merged[number - 1].reads_from |= access->reads_from;
    }
    return merged;
}

/* The lanes of one instruction have no order among themselves in any form. */
static void note_pair(const ir_function *fn, const ir_access *earlier, const ir_access *later,
                      ir_lost_order *lost)
{
    uint32_t origin = ir_at(fn, later->inst)->origin;
    if (earlier == later ||
        !((later->conflicts & earlier->bit) | (earlier->conflicts & later->bit)))
        return;
    lost->conflict = min_u32(lost->conflict, origin);
    if (later->reads_from & earlier->bit)
        lost->exchange = min_u32(lost->exchange, origin);
}

ir_lost_order ir_find_lost_order(workspace *space, const ir_function *wave,
                                 const ir_function *alone, const ir_conflicts *conflicts)
{
    ir_lost_order lost = {GCNSPV_NO_OFFSET, GCNSPV_NO_OFFSET};
    pair_map instructions;
    const ir_access *merged = merge_by_origin(space, alone, conflicts, &instructions);
    const paths all = list_steps(space, wave, &instructions);
    const paths kept = list_steps(space, alone, &instructions);
    for (uint32_t first = 0; first < instructions.count; first += 64) {
        sweep(&all, first, instructions.count);
        sweep(&kept, first, instructions.count);
        for (uint32_t i = 0; i < instructions.count; i++)
            for (uint64_t left = all.before[i] & ~kept.before[i]; left; left &= left - 1)
                note_pair(alone, &merged[first + lowest_bit(left)], &merged[i], &lost);
    }
    return lost;
}
