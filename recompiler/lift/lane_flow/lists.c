#include "recompiler/lift/lane_flow/sweeper.h"

strand *lane_gather(sweeper *w, strand *list, register_set live)
{
    lane_layout *l = &w->layout;
    if (list->next)
        return lane_join_strands(l, list, live);
    if (list->edge == STRAND_IN_BLOCK && l->blocks.items[list->block].loop != l->at->loop)
        lane_begin_block(l, list);
    return list;
}

bool lane_has_several_on(const strand *list)
{
    uint32_t count = 0;
    for (; list; list = list->next)
        count += list->bits.of[GCN_EXEC_LO] != BDD_FALSE;
    return count > 1;
}

strand *lane_take_chosen(strand **list)
{
    strand *chosen = NULL;
    while (*list) {
        strand *s = *list;
        if (s->is_chosen) {
            *list = s->next;
            lane_push(&chosen, s);
        } else {
            list = &s->next;
        }
    }
    return chosen;
}
