/* Resolve's work at every draw, to be inlined into gcnspv_resolve: it runs the plan, and follows
 * each descriptor that has only moved. Whatever has changed by more goes to resolve.c. */
#ifndef GCNSPV_RESOURCES_FOLLOW_H
#define GCNSPV_RESOURCES_FOLLOW_H

#include "recompiler/resources/resolve.h"

static ALWAYS_INLINED uint64_t pair_at(const uint32_t *words, size_t index)
{
    uint64_t pair = 0;
    memcpy(&pair, words + 2 * index, sizeof(pair));
    return pair;
}

/* Takes over all but words 2 and 3, unless the first two differ in a bit of `fixed`. */
static ALWAYS_INLINED bool follow_address(resolved_resource *found, const uint32_t *words,
                                          uint64_t fixed)
{
    const resource_watch *watch = &found->watch;
    gcnspv_resource *shown = &found->shown;
    uint64_t first = pair_at(words, 0);
    if ((first ^ pair_at(shown->descriptor, 0)) & fixed)
        return false;
    memcpy(shown->descriptor, &first, sizeof(first));
    memcpy(shown->descriptor + 4, watch->last_words, 4 * sizeof(*words));
    shown->address = first * watch->address_unit & watch->address_mask;
    return true;
}

/* The list has both kinds. */
static ALWAYS_INLINED bool images_share_memory(const rival_list *list)
{
    const gcnspv_resource **written = list->all;
    do {
        const gcnspv_resource **loaded = list->written_end;
        do {
            if ((*loaded)->address == (*written)->address)
                return true;
        } while (*++loaded);
    } while (++written != list->written_end);
    return false;
}

/* Empty ranges may count too. */
static ALWAYS_INLINED bool rivals_may_overlap(const rival_list *list)
{
    for (const gcnspv_resource **written = list->all; written != list->written_end;) {
        uint64_t start = (*written)->address;
        uint64_t end = start + (*written)->size;
        const gcnspv_resource **next = ++written;
        const gcnspv_resource *other = *next;
        do { /* NOLINTNEXTLINE(*NullDereference): the last rival is never among the written */
            if (other->address < end && start < other->address + other->size)
                return true;
        } while ((other = *++next));
    }
    return false;
}

/* The plan's inputs are set, and `info->read` is not NULL. */
static ALWAYS_INLINED void resolve_resources(resolution *r, const gcnspv_resolve_info *info)
{
    vm_run_one_lane(&r->vm, info);
    if (r->vm.has_failed)
        stop_watching_unreadable(r);
    resolved_resource *end = r->resources_end;
    for (resolved_resource *found = r->resources; found != end; found++) {
        const uint32_t *words = found->watch.steady_words;
        if (pair_at(words, 1) != found->watch.steady_pair ||
            !follow_address(found, words, found->watch.fixed[0]))
            follow_change(r, info, found);
    }
    if ((r->chores && (r->chores != CHORE_IMAGE_RIVALS || images_share_memory(&r->image_rivals))) ||
        rivals_may_overlap(&r->rivals))
        update_keys(r);
}

#endif
