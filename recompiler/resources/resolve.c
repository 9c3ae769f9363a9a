/* Describes again the resources that have changed by more than their watch allows. */
#include "recompiler/resources/follow.h"

const uint32_t no_words[4] = {0};

static bool may_overlap(const planned_resource *planned)
{
    return planned->uses & USE_CHANGING && !is_image_or_sampler(planned) && !is_table(planned);
}

static bool may_be_stored_to(const planned_resource *planned)
{
    return planned->source == SOURCE_IMAGE && planned->uses & USE_TEXELS;
}

/* Returns the end of the list. */
static const gcnspv_resource **list_rivals(const resolution *r, rival_list *list,
                                           bool (*is_rival)(const planned_resource *))
{
    const gcnspv_resource **next = list->all;
    for (uint32_t pass = 0; pass < 2; pass++) {
        list->written_end = next;
        for (uint32_t i = 0; i < r->plan->resource_count; i++) {
            const planned_resource *planned = &r->plan->resources[i];
            bool is_written = planned->access & GCNSPV_ACCESS_WRITE;
            if (is_written == (pass == 0) && is_rival(planned))
                *next++ = &r->resources[i].shown;
        }
    }
    *next = NULL;
    return next;
}

void prepare_resolution(resolution *r)
{
    const vm_code *code = &r->plan->code;
    vm_prepare_one_lane(&r->vm, code);
    r->user_data = r->vm.frame + VM_INPUT_USER_DATA;
    r->resources_end = r->resources + r->plan->resource_count;
    const uint32_t *outputs = r->vm.frame + VM_PLAN_INPUTS + code->slots[false][VM_CONSTANT];
    for (uint32_t i = 0; i < r->plan->resource_count; i++) {
        const planned_resource *planned = &r->plan->resources[i];
        r->resources[i] = (resolved_resource){.watch.words = outputs + planned->first_output};
        pause_watch(&r->resources[i]);
        r->writes_images |= is_image_or_sampler(planned) && planned->access & GCNSPV_ACCESS_WRITE;
    }
    const gcnspv_resource **end = list_rivals(r, &r->rivals, may_overlap);
    /* The last has been compared with all the others by the time that it is reached. */
    if (r->rivals.written_end == end && end != r->rivals.all)
        r->rivals.written_end--;
    r->image_rivals.all = end + 1;
    if (!r->writes_images)
        return;
    end = list_rivals(r, &r->image_rivals, may_be_stored_to);
    if (r->image_rivals.written_end != r->image_rivals.all && r->image_rivals.written_end != end)
        r->chores = CHORE_IMAGE_RIVALS;
}

void resolve_note_range(resolution *r, uint64_t address, uint64_t size)
{
    *r->vm.ranges_end++ = (gcnspv_range){address, size};
}

void resolve_read(resolution *r, const gcnspv_resolve_info *info, uint64_t address, uint32_t *words,
                  uint32_t count)
{
    address = guest_address((uint32_t)address, (uint32_t)(address >> 32), POINTER_BITS);
    resolve_note_range(r, address, count * sizeof(*words));
    if (!info->read(info->read_user, address, words, count * sizeof(*words)))
        memset(words, 0, count * sizeof(*words));
}

bool has_unreadable_words(const resolution *r, uint32_t index, uint32_t count)
{
    const bool *unreadable = r->vm.unreadable + (r->resources[index].watch.words - r->vm.frame);
    return r->vm.has_failed && memchr(unreadable, true, count);
}

/* Takes over the new descriptor, unless it differs in a bit of `fixed` or is past the limit. */
static inline bool follow(resolved_resource *found, const uint64_t *fixed, uint64_t record_limit)
{
    const resource_watch *watch = &found->watch;
    gcnspv_resource *shown = &found->shown;
    uint64_t second = pair_at(watch->words, 1);
    if ((second ^ pair_at(shown->descriptor, 1)) & fixed[1] ||
        (watch->is_cube && pair_at(watch->words, 2) != pair_at(shown->descriptor, 2)) ||
        (uint32_t)second - 1 >= record_limit || !follow_address(found, watch->words, fixed[0]))
        return false;
    uint64_t growth = ((second & UINT32_MAX) - shown->descriptor[2]) * watch->record_bytes;
    shown->size += growth;
    shown->host_range += growth;
    found->full_size += growth;
    found->record_size += growth;
    memcpy(shown->descriptor + 2, &second, sizeof(second));
    return true;
}

NOT_INLINED static void describe_again(resolution *r, const gcnspv_resolve_info *info,
                                       resolved_resource *found)
{
    uint32_t index = (uint32_t)(found - r->resources);
    resource_watch *watch = &found->watch;
    bool is_buffer = !is_image_or_sampler(&r->plan->resources[index]);
    if (follow(found, watch->shape, watch->shape_record_limit)) {
        watch->record_limit = watch->shape_record_limit;
        if (is_buffer)
            place_by_address(r, index);
        else
            found->scale[0] = found->scale[1] = 1;
    } else if (is_buffer) {
        describe_buffer_resource(r, info, index);
    } else {
        describe_image_resource(r, info, index);
        found->needs_key = true;
        r->chores |= CHORE_IMAGE_KEYS;
    }
}

NOT_INLINED static void follow_or_describe(resolution *r, const gcnspv_resolve_info *info,
                                           resolved_resource *found)
{
    resource_watch *watch = &found->watch;
    if (!follow(found, watch->fixed, watch->record_limit))
        describe_again(r, info, found);
    if (watch->record_limit && !watch->is_cube) {
        watch->steady_words = watch->words;
        watch->steady_pair = pair_at(watch->words, 1);
    }
}

void follow_change(resolution *r, const gcnspv_resolve_info *info, resolved_resource *found)
{
    const resource_watch *watch = &found->watch;
    if (!watch->holds_while_still || pair_at(watch->words, 0) != watch->fixed[0] ||
        pair_at(watch->words, 1) != watch->fixed[1])
        follow_or_describe(r, info, found);
}

void stop_watching_unreadable(resolution *r)
{
    for (uint32_t i = 0; i < r->plan->resource_count; i++)
        if (has_unreadable_words(r, i, planned_word_count(&r->plan->resources[i])))
            stop_watching(&r->resources[i]);
}

void update_keys(resolution *r)
{
    bool images_share = r->chores & CHORE_IMAGE_RIVALS && images_share_memory(&r->image_rivals);
    bool has_stale_images = images_share || r->chores & (CHORE_IMAGE_KEYS | CHORE_SHARED_IMAGES);
    for (uint32_t i = 0; has_stale_images && i < r->plan->resource_count; i++) {
        const planned_resource *planned = &r->plan->resources[i];
        if (r->resources[i].needs_key || (r->writes_images && planned->uses & USE_TEXELS))
            key_image_resource(r, i);
        r->resources[i].needs_key = false;
    }
    if (r->chores & CHORE_OVERLAPS || rivals_may_overlap(&r->rivals))
        count_all_overlaps(r);
    r->chores &= CHORE_OVERLAPS | CHORE_IMAGE_RIVALS;
    r->chores |= images_share ? CHORE_SHARED_IMAGES : 0;
}
