/* An entry's attachments: a list that only grows, at its end. */
#include <string.h>

#include "recompiler/cache/cache.h"

enum { MAX_ATTACHMENT_SIZE = 1 << 28 };

static gcnspv_attachment *make_attachment(const gcnspv_cache *cache, const void *bytes, size_t size)
{
    gcnspv_attachment *made =
        cache->allocator.allocate(cache->allocator.user, sizeof(*made) + size);
    if (!made)
        return NULL;
    atomic_init(&made->next, NULL);
    atomic_init(&made->handle, NULL);
    made->size = size;
    if (size)
        memcpy(made->bytes, bytes, size);
    return made;
}

gcnspv_status gcnspv_entry_attach(gcnspv_entry *entry, const void *bytes, size_t size,
                                  gcnspv_attachment **attachment)
{
    if (attachment)
        *attachment = NULL;
    if (!entry || !attachment || (size && !bytes))
        return GCNSPV_ERROR_ARGUMENT;
    if (size > MAX_ATTACHMENT_SIZE)
        return GCNSPV_ERROR_LIMIT;
    gcnspv_attachment *made = NULL, *found = NULL;
    for (_Atomic(gcnspv_attachment *) *link = &entry->attachments;; link = &found->next) {
        found = atomic_load_explicit(link, memory_order_acquire);
        if (!found) {
            made = made ? made : make_attachment(entry->target->cache, bytes, size);
            if (!made)
                return GCNSPV_ERROR_OUT_OF_MEMORY;
            if (atomic_compare_exchange_strong(link, &found, made)) {
                *attachment = made;
                return GCNSPV_OK;
            }
        }
        if (found->size == size && (!size || !memcmp(found->bytes, bytes, size)))
            break;
    }
    if (made)
        cache_release(entry->target->cache, made);
    *attachment = found;
    return GCNSPV_OK;
}

gcnspv_attachment *gcnspv_entry_next_attachment(const gcnspv_entry *entry,
                                                const gcnspv_attachment *previous)
{
    if (previous)
        return atomic_load(&((gcnspv_attachment *)previous)->next);
    return entry ? atomic_load(&((gcnspv_entry *)entry)->attachments) : NULL;
}

const void *gcnspv_attachment_bytes(const gcnspv_attachment *attachment, size_t *size)
{
    if (size)
        *size = attachment ? attachment->size : 0;
    return attachment ? attachment->bytes : NULL;
}

void *gcnspv_attachment_handle(const gcnspv_attachment *attachment)
{
    return attachment ? atomic_load(&((gcnspv_attachment *)attachment)->handle) : NULL;
}

void *gcnspv_attachment_set_handle(gcnspv_attachment *attachment, void *handle)
{
    void *first = NULL;
    if (attachment && atomic_compare_exchange_strong(&attachment->handle, &first, handle))
        return handle;
    return first;
}
