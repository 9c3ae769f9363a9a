/* Lockstep finds the order of two accesses by a path from one to the other. So the accesses of a
 * strand that skips code need another way to those that other strands make there. */
#include "recompiler/lift/lane_flow/sweeper.h"

bool lane_is_relieved(const sweeper *w, const strand *s)
{
    return s->relieved_at && (s->relieved_at > w->leaps.last || w->index >= w->leaps.end);
}

uint32_t lane_find_unskippable(const sweeper *w, const strand *off, const strand *list)
{
    uint32_t traits = 0;
    for (const strand *on = lane_is_relieved(w, off) ? NULL : list; on; on = on->next) {
        if (on->bits.of[GCN_EXEC_LO] != BDD_FALSE)
            traits |= (off->past.write != on->past.write ? READS_MEMORY | WRITES_MEMORY : 0) |
                      (off->past.read != on->past.read ? WRITES_MEMORY : 0);
    }
    return traits;
}

void lane_note_leap(sweeper *w, const strand *s, uint32_t meeting, uint32_t traits)
{
    w->leaps.last = max_u32(w->leaps.last, w->index + 1);
    w->leaps.end = max_u32(w->leaps.end, meeting);
    /* For any other shader, the proof would do no better. */
    if (w->events.traits & LISTENS && traits & (READS_MEMORY | WRITES_MEMORY))
        LIST_ADD(w->layout.space, w->new_leaps) = (leap){s->past, meeting, traits};
}

/* All that came before a write has a path to it. */
static bool misses(const leap *over, const strand *s)
{
    return over->past.write > s->past.write ||
           (over->traits & WRITES_MEMORY && over->past.read != s->past.read &&
            over->past.read > s->past.write);
}

static bool is_missed_by(sweeper *w, const leap *over, const strand *list)
{
    for (const strand *s = list; s; s = s->next)
        if (s->target < over->meeting && (--w->comparisons_left < 0 || misses(over, s)))
            return true;
    return false;
}

static bool loses_order(sweeper *w, const leap *over)
{
    for (uint32_t word = w->index / 64; word <= over->meeting / 64; word++)
        for (uint64_t left = w->awaited[word]; left; left &= left - 1)
            if (is_missed_by(w, over, w->arrivals[word * 64 + lowest_bit(left)]))
                return true;
    const ir_function *wave = w->events.wave;
    for (uint32_t loop = w->layout.at->loop;
         loop != IR_NO_BLOCK && !ir_loop_holds(wave, loop, over->meeting);
         loop = ir_block_at(wave, loop)->outer_loop) {
        const open_loop *open = &w->loops[loop];
        if (open->start &&
            (is_missed_by(w, over, open->returning) || is_missed_by(w, over, open->leaving)))
            return true;
    }
    return false;
}

bool lane_leaps_keep_order(sweeper *w)
{
    while (w->new_leaps.count)
        if (loses_order(w, &LIST_POP(w->new_leaps)))
            return false;
    return true;
}

void lane_count_rounds(sweeper *w, strand *leaving, uint32_t header)
{
    bool lapses = leaving->relieved_at > header;
    for (const strand *s = w->loops[header].returning; s; s = s->next) {
        lapses |= s->past.read > leaving->past.read || s->past.write > leaving->past.write;
        lane_add_past(&w->layout, leaving, s);
    }
    if (!lapses || !w->loops[header].returning)
        return;
    leaving->relieved_at = 0;
    lane_note_leap(w, leaving, leaving->target, w->events.traits);
}
