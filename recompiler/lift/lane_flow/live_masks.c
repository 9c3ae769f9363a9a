/* Finds the masks that are live at each event, and those that each loop writes. */
#include "recompiler/lift/lane_flow/events.h"

/* Returns whether more is live at its start than was known. */
static bool find_live_in(const shader_events *events, uint32_t index)
{
    const ir_block *block = ir_block_at(events->wave, index);
    const event_block *own = &events->blocks[index];
    register_set live = {{0}}, before = own->first->live;
    IR_FOR_EACH_EDGE (block, i)
        live = registers_or(live, lane_live_at(events, block->next[i]));
    for (mask_event *event = own->exit + 1; event-- != own->first;)
        event->live = live = registers_or(registers_without(live, event->changed), event->read);
    return registers_any(registers_without(live, before));
}

/* Sweeps each outermost loop again while a header in it has news. */
void lane_find_live_masks(const shader_events *events)
{
    bool has_news = false;
    for (uint32_t b = events->wave->blocks.count; b-- > 0;) {
        const ir_block *block = ir_block_at(events->wave, b);
        has_news |= find_live_in(events, b) && block->loop == b;
        if (block->loop == IR_NO_BLOCK)
            continue;
        uint32_t around = block->loop == b ? block->outer_loop : block->loop;
        if (around != IR_NO_BLOCK) {
            event_block *header = &events->blocks[around];
            header->changed = registers_or(header->changed, events->blocks[b].changed);
            header->replaced = registers_or(header->replaced, events->blocks[b].replaced);
        } else if (has_news) {
            has_news = false;
            b = block->loop_end + 1;
        }
    }
}
