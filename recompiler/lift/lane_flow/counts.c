/* Marks the events in which lanes are counted or read for an aggregated atomic. */
#include "recompiler/lift/lane_flow/events.h"

/* Whole waves may be read as they are, and a count starts where EXEC is taken for it. */
static bool may_open_count(const event_block *block, const mask_event *event)
{
    if (block->traits & READS_ANY_LANE)
        return event->kind == EVENT_RUN || event->dst != GCN_EXEC_LO;
    return event->traits & COUNTS_LANES || (event->kind == EVENT_MOVE && event->x == GCN_EXEC_LO);
}

static void put_in_count(event_block *block, bool opens)
{
    mask_event *event = block->first;
    while (opens && !may_open_count(block, event))
        event++;
    if (opens) {
        event->traits |= OPENS_COUNT;
        registers_add(&event->read, GCN_EXEC_LO);
    }
    for (; event != block->exit; event++)
        event->traits |= IN_COUNT | IS_WORK;
}

/* The block that the exit may skip, if that has an atomic and nothing else leads to it. */
static uint32_t find_elected(const shader_events *events, uint32_t index)
{
    const mask_event *exit = events->blocks[index].exit;
    const ir_block *block = ir_block_at(events->wave, index);
    if (exit->kind != EVENT_EXEC_VOTE || block->next[exit->way_on] != index + 1)
        return IR_NO_BLOCK;
    const ir_block *elected = ir_block_at(events->wave, index + 1);
    bool is_skipped = elected->predecessor_count == 1 && !elected->condition &&
                      elected->next[0] == block->next[!exit->way_on];
    return is_skipped && events->blocks[index + 1].traits & HAS_ATOMIC ? index + 1 : IR_NO_BLOCK;
}

bool lane_find_counts(const shader_events *events)
{
    for (uint32_t b = 0; b < events->wave->blocks.count; b++) {
        event_block *block = &events->blocks[b];
        if (!(block->traits & (COUNTS_LANES | READS_ANY_LANE)))
            continue;
        put_in_count(block, true);
        if (find_elected(events, b) != IR_NO_BLOCK) {
            block->exit->kind = EVENT_ELECTION;
            put_in_count(&events->blocks[++b], false);
        } else if (!(block->traits & HAS_ATOMIC)) {
            return false;
        }
    }
    return true;
}
