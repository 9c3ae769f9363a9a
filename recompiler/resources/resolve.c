/* Runs the plan, and describes again only the resources that have changed by more than their watch
 * allows. */
#include "recompiler/resources/resolve.h"

#include <string.h>

static bool may_conflict(const planned_resource *planned)
{
    return planned->uses & USE_CHANGING && !is_image_or_sampler(planned) && !is_table(planned);
}

static void list_rivals(resolution *r)
{
    const gcnspv_resource **next = r->rivals;
    for (uint32_t pass = 0; pass < 2; pass++) {
        r->written_rivals_end = next;
        for (uint32_t i = 0; i < r->plan->resource_count; i++) {
            const planned_resource *planned = &r->plan->resources[i];
            bool is_written = planned->access & GCNSPV_ACCESS_WRITE;
            if (may_conflict(planned) && is_written == (pass == 0))
                *next++ = &r->resources[i].shown;
        }
    }
    *next = NULL;
    /* The last has been compared with all the others by the time that it is reached. */
    if (r->written_rivals_end == next && next != r->rivals)
        r->written_rivals_end--;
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
        if (planned->source != SOURCE_IMAGE && planned->source != SOURCE_IMAGE_TABLE)
            continue;
        if (planned->access & GCNSPV_ACCESS_WRITE)
            r->writes_images = true;
        else if (planned->uses & USE_TEXELS)
            r->loads_other_images = true;
    }
    list_rivals(r);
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

static inline uint64_t pair_at(const uint32_t *words, size_t index)
{
    uint64_t pair = 0;
    memcpy(&pair, words + 2 * index, sizeof(pair));
    return pair;
}

/* Takes over the new descriptor, unless it differs in a bit of `fixed` or is past the limit. */
static inline bool follow(resolved_resource *found, const uint64_t *fixed, uint64_t record_limit)
{
    const resource_watch *watch = &found->watch;
    const uint32_t *words = watch->words;
    gcnspv_resource *shown = &found->shown;
    uint64_t first = pair_at(words, 0);
    uint64_t second = pair_at(words, 1);
    if ((first ^ pair_at(shown->descriptor, 0)) & fixed[0] ||
        (second ^ pair_at(shown->descriptor, 1)) & fixed[1] || (uint32_t)second - 1 >= record_limit)
        return false;
    if (watch->is_image) {
        if ((pair_at(words, 2) ^ pair_at(shown->descriptor, 2)) & watch->fixed[2])
            return false;
        memcpy(shown->descriptor + 4, words + 4, 4 * sizeof(*words));
        shown->address = first << 8 & watch->address_mask;
    } else {
        if ((uint32_t)second != shown->descriptor[2]) {
            uint64_t growth = ((second & UINT32_MAX) - shown->descriptor[2]) * watch->record_bytes;
            shown->size += growth;
            shown->host_range += growth;
            found->full_size += growth;
            found->record_size += growth;
        }
        shown->address = first & watch->address_mask;
    }
    memcpy(shown->descriptor, &first, sizeof(first));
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
        found->needs_key = r->has_stale_image_keys = true;
    }
}

NOT_INLINED static void stop_watching_unreadable(resolution *r)
{
    for (uint32_t i = 0; i < r->plan->resource_count; i++)
        if (has_unreadable_words(r, i, planned_word_count(&r->plan->resources[i])))
            stop_watching(&r->resources[i]);
}

NOT_INLINED static void make_image_keys(resolution *r)
{
    for (uint32_t i = 0; i < r->plan->resource_count; i++) {
        const planned_resource *planned = &r->plan->resources[i];
        if (r->resources[i].needs_key || (r->writes_images && planned->uses & USE_TEXELS))
            key_image_resource(r, i);
        r->resources[i].needs_key = false;
    }
    r->has_stale_image_keys = false;
}

/* Empty ranges may count too. */
static inline bool rivals_may_overlap(const resolution *r)
{
    for (const gcnspv_resource **written = r->rivals; written != r->written_rivals_end; written++) {
        uint64_t start = (*written)->address;
        uint64_t end = start + (*written)->size;
        for (const gcnspv_resource **other = written + 1; *other; other++)
            if ((*other)->address < end && start < (*other)->address + (*other)->size)
                return true;
    }
    return false;
}

void resolve_resources(resolution *r, const gcnspv_resolve_info *info)
{
    vm_run_one_lane(&r->vm, info->read, info->read_user);
    if (r->vm.has_failed)
        stop_watching_unreadable(r);
    for (resolved_resource *found = r->resources; found != r->resources_end; found++)
        if (!follow(found, found->watch.fixed, found->watch.record_limit))
            describe_again(r, info, found);
    if (r->has_stale_image_keys)
        make_image_keys(r);
    if (r->has_overlaps || rivals_may_overlap(r))
        count_all_overlaps(r);
}
