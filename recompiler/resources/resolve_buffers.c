/* Turns the plan's V#s and pointers into guest ranges and keys. */
#include "recompiler/resources/resolve.h"

#include <string.h>

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/support/bits.h"

/* Offsets are 32 bits wide, and so is a Vulkan binding's range. */
#define MAX_RANGE 0xfffffff0u

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t round_up(uint64_t x, uint32_t shift)
{
    return (x + low_bits(shift)) >> shift << shift;
}

/* Where the checked vector accesses end, without their scalar offsets. */
static uint64_t record_extent(const resolution *r, const planned_resource *planned,
                              const buffer_descriptor *buffer)
{
    bool always_indexed = buffer->adds_lane || !(planned->uses & USE_UNINDEXED);
    bool stays_in_record =
        buffer->check == CHECK_RECORD && (r->shader->isa != GCNSPV_ISA_GFX7 || always_indexed);
    uint64_t row = stays_in_record ? buffer->stride : larger(buffer->stride, planned->max_end);
    uint64_t last_index = buffer->records - 1;
    if (buffer->check == CHECK_BYTES)
        row = smaller(buffer->records, planned->max_end);
    if (buffer->check == CHECK_BYTES || buffer->check == CHECK_NONE)
        last_index = planned->uses & USE_INDEXED ? UINT32_MAX : buffer->adds_lane ? 63 : 0;
    if (!buffer->swizzles)
        return last_index * buffer->stride + row;
    return ((last_index >> buffer->index_shift) * buffer->stride +
            round_up(row, buffer->element_shift))
           << buffer->index_shift;
}

static bool counts_plain_bytes(const planned_resource *planned, const buffer_descriptor *buffer)
{
    bool has_index = planned->uses & USE_INDEXED || buffer->adds_lane;
    return buffer->check == CHECK_BYTES && !buffer->swizzles && !(buffer->stride && has_index);
}

static void measure_buffer(const resolution *r, const planned_resource *planned,
                           const buffer_descriptor *buffer, resolved_resource *found)
{
    uint64_t records = scalar_extent(buffer->stride, buffer->records);
    uint64_t size = planned->uses & USE_SCALAR ? records : 0;
    found->record_size = records;
    if (planned->uses & USE_UNCHECKED && buffer->format)
        size = larger(size, planned->max_end + planned->max_skip);
    if (planned->uses & USE_CHECKED && buffer->format && buffer->records) {
        if (counts_plain_bytes(planned, buffer)) {
            found->record_size = buffer->records;
            size = larger(size, buffer->records);
        } else {
            found->record_size = buffer->check == CHECK_BYTES ? 0 : records;
            size = larger(size, record_extent(r, planned, buffer) + planned->max_skip);
        }
    }
    found->shown.size = size;
    if (size > records)
        found->shown.flags |= GCNSPV_RESOURCE_OPEN_ENDED;
}

static resource_key descriptor_key(const planned_resource *planned, const buffer_descriptor *buffer)
{
    resource_key key = {0};
    bool is_checked = planned->uses & USE_CHECKED && buffer->format;
    if (planned->uses & USE_VECTOR && !buffer->format)
        key.facts |= KEY_UNBOUND;
    if (is_checked) {
        key.facts |= (uint32_t)buffer->check << KEY_CHECK | (buffer->adds_lane ? KEY_ADDS_LANE : 0);
        if (buffer->swizzles)
            key.facts |= KEY_SWIZZLES | buffer->index_shift << KEY_INDEX_SHIFT |
                         buffer->element_shift << KEY_ELEMENT_SHIFT;
        if (planned->uses & USE_INDEXED || buffer->adds_lane || buffer->check == CHECK_RECORD)
            key.layout |= buffer->stride << KEY_STRIDE;
    }
    if (planned->uses & USE_OWN_FORMAT && buffer->format) {
        key.facts |= buffer->format << KEY_FORMAT;
        key.layout |= buffer->selects << KEY_SELECTS;
    }
    return key;
}

static resource_key describe_buffer(const resolution *r, const planned_resource *planned,
                                    resolved_resource *found)
{
    gcnspv_resource *shown = &found->shown;
    buffer_descriptor buffer = read_descriptor(r->shader->isa, shown->descriptor);
    shown->kind = GCNSPV_RESOURCE_BUFFER;
    shown->descriptor_words = 4;
    shown->address =
        guest_address(shown->descriptor[0], shown->descriptor[1], r->buffer_address_bits);
    if (r->shader->scratch_size && buffer.records && is_scratch_descriptor(&buffer)) {
        shown->kind = GCNSPV_RESOURCE_SCRATCH;
        return (resource_key){KEY_SCRATCH, 0};
    }
    measure_buffer(r, planned, &buffer, found);
    resource_key key = descriptor_key(planned, &buffer);
    /* Scalar loads count in strides where the binding's own end can't check them. */
    if (planned->uses & USE_SCALAR &&
        (shown->size > found->record_size || planned->source == SOURCE_CODE_BUFFER))
        key.layout |= buffer.stride << KEY_STRIDE;
    return key;
}

static void describe_pointer(const planned_resource *planned, gcnspv_resource *shown)
{
    uint64_t pointer = guest_address(shown->descriptor[0], shown->descriptor[1], POINTER_BITS);
    shown->kind = GCNSPV_RESOURCE_POINTER;
    shown->flags |= GCNSPV_RESOURCE_OPEN_ENDED;
    shown->descriptor_words = 2;
    shown->address = pointer + (shown->descriptor[2] & ~3u);
    shown->descriptor[2] = 0;
    shown->size = round_up(planned->max_end + planned->max_skip, planned->widest);
}

static void describe_table(const resolution *r, const planned_resource *planned,
                           gcnspv_resource *shown)
{
    uint32_t *words = shown->descriptor;
    uint32_t bits = planned->source == SOURCE_BUFFER_TABLE ? r->buffer_address_bits : POINTER_BITS;
    shown->kind = GCNSPV_RESOURCE_TABLE;
    shown->address = guest_address(words[0] & ~3u, words[1], bits) + (words[2] & ~3u);
    shown->stride = table_stride(planned);
    shown->flags |= shown->flags ? GCNSPV_RESOURCE_NULL : 0;
    memset(words, 0, sizeof(shown->descriptor));
}

static uint32_t placement_alignment(const planned_resource *planned)
{
    return planned->uses & USE_ATOMIC_64 ? 8 : 4;
}

static void describe(resolution *r, const gcnspv_resolve_info *info, uint32_t index)
{
    const planned_resource *planned = &r->plan->resources[index];
    resolved_resource *found = &r->resources[index];
    gcnspv_resource *shown = &found->shown;
    bool is_unreadable = has_unreadable_words(r, index, 4);
    *shown = (gcnspv_resource){.access = planned->access,
                               .flags = is_unreadable ? GCNSPV_RESOURCE_UNREADABLE : 0};
    found->record_size = found->entry_count = 0;
    if (!is_unreadable)
        memcpy(shown->descriptor, found->watch.words, 4 * sizeof(*shown->descriptor));

    forget_recent_entry(r);
    r->keys[index] = (resource_key){0};
    if (is_table(planned)) {
        describe_table(r, planned, shown);
        return;
    }
    if (planned->source == SOURCE_POINTER)
        describe_pointer(planned, shown);
    else if (planned->source != SOURCE_CODE)
        r->keys[index] = describe_buffer(r, planned, found);
    if (planned->source == SOURCE_CODE || planned->source == SOURCE_CODE_BUFFER) {
        shown->kind = GCNSPV_RESOURCE_CODE;
        shown->flags &= ~GCNSPV_RESOURCE_OPEN_ENDED;
        shown->address = resolved_code_address(r) & (((uint64_t)1 << POINTER_BITS) - 1);
        shown->size = info->code_size ? info->code_size : r->lifted_code_size;
        found->record_size = 0;
    }
    found->full_size = is_unreadable ? 0 : shown->size;
}

static void set_size(gcnspv_resource *shown, uint64_t size)
{
    shown->size = smaller(size, MAX_RANGE - shown->host_offset);
    shown->host_range = shown->size ? round_up(shown->host_offset + shown->size, 2) : 0;
    shown->flags &= ~GCNSPV_RESOURCE_NULL;
    shown->flags |= shown->size ? 0 : GCNSPV_RESOURCE_NULL;
}

gcnspv_resource resolve_table_entry(const resolution *r, uint32_t index, const uint32_t words[4])
{
    const planned_resource *planned = &r->plan->resources[index];
    resolved_resource found = {.shown.access = planned->access};
    memcpy(found.shown.descriptor, words, 4 * sizeof(*words));
    describe_buffer(r, planned, &found);
    found.shown.host_offset = (uint32_t)found.shown.address & (r->buffer_alignment - 1);
    set_size(&found.shown, found.shown.size);
    return found.shown;
}

static bool has_range(const gcnspv_resource *shown)
{
    return shown->kind <= GCNSPV_RESOURCE_CODE;
}

static void set_facts(resolution *r, uint32_t index, uint32_t facts)
{
    if (r->keys[index].facts != facts)
        forget_recent_entry(r);
    r->keys[index].facts = facts;
}

/* Vertex buffers and the like are left out, since their sizes would make variants. */
static bool may_hold_constants(const planned_resource *planned)
{
    return !(planned->access & GCNSPV_ACCESS_WRITE) &&
           (planned->uses & USE_SCALAR || planned->source == SOURCE_CODE ||
            planned->source == SOURCE_CODE_BUFFER);
}

/* Sets all that follows from the host offset and the size, but the overlaps. */
static void place(resolution *r, uint32_t index, uint64_t mapped_size)
{
    resolved_resource *found = &r->resources[index];
    gcnspv_resource *shown = &found->shown;
    if (!has_range(shown))
        return;
    set_size(shown, smaller(found->full_size, mapped_size));
    uint32_t facts = r->keys[index].facts & low_bits(KEY_DESCRIPTOR_BITS) & ~(uint32_t)KEY_NULL;
    if (!shown->size) {
        bool is_adrift =
            is_used_as_pointer(&r->plan->resources[index]) && shown->address && found->full_size;
        set_facts(r, index, facts | KEY_NULL | (is_adrift ? KEY_ADRIFT : 0));
        return;
    }
    uint32_t alignment = trailing_zeros(shown->host_offset | (uint32_t)shown->size);
    bool is_large = shown->host_range > MAX_SMALL_RANGE;
    facts |= (alignment < 2 ? 0 : min_u32(alignment, r->plan->resources[index].widest))
                 << KEY_ALIGNMENT |
             (shown->host_offset ? KEY_HAS_OFFSET : 0) | (is_large ? KEY_LARGE : 0) |
             (shown->size <= found->record_size ? KEY_FITS : 0);
    if (shown->host_offset + found->full_size <= MAX_CONSTANTS_RANGE &&
        may_hold_constants(&r->plan->resources[index]))
        facts |= KEY_CONSTANTS;
    set_facts(r, index, facts);
}

/* Invariant loads may see stale data, as they do on the hardware. */
static bool conflict(const resolution *r, uint32_t x, uint32_t y)
{
    const gcnspv_resource *a = &r->resources[x].shown;
    const gcnspv_resource *b = &r->resources[y].shown;
    return a->address < b->address + b->size && b->address < a->address + a->size && a->size &&
           b->size && (a->access | b->access) & GCNSPV_ACCESS_WRITE &&
           r->plan->resources[x].uses & r->plan->resources[y].uses & USE_CHANGING;
}

static void set_overlaps(resolution *r, uint32_t index, uint32_t count)
{
    r->resources[index].overlaps = count;
    set_facts(r, index,
              (r->keys[index].facts & ~(uint32_t)KEY_ALIASED) | (count ? KEY_ALIASED : 0));
    r->chores |= count ? CHORE_OVERLAPS : 0;
}

/* Adds `change` for each conflict with a resource below `end`. */
static void count_overlaps(resolution *r, uint32_t index, uint32_t end, uint32_t change)
{
    for (uint32_t other = 0; other < end; other++) {
        if (other != index && conflict(r, index, other)) {
            set_overlaps(r, index, r->resources[index].overlaps + change);
            set_overlaps(r, other, r->resources[other].overlaps + change);
        }
    }
}

void count_all_overlaps(resolution *r)
{
    r->chores &= ~(uint32_t)CHORE_OVERLAPS;
    for (uint32_t i = 0; i < r->plan->resource_count; i++) {
        if (is_image_or_sampler(&r->plan->resources[i]))
            continue;
        set_overlaps(r, i, 0);
        count_overlaps(r, i, i, 1);
    }
}

static uint32_t host_offset_mask(const resolution *r, uint32_t index)
{
    return max_u32(r->buffer_alignment, placement_alignment(&r->plan->resources[index])) - 1;
}

void place_by_address(resolution *r, uint32_t index)
{
    gcnspv_resource *shown = &r->resources[index].shown;
    shown->host_offset = (uint32_t)shown->address & host_offset_mask(r, index);
    place(r, index, UINT64_MAX);
}

/* What each further record adds to both of its sizes, or 0 if it is not that simple. */
static uint32_t bytes_per_record(const resolution *r, const planned_resource *planned,
                                 const resolved_resource *found)
{
    buffer_descriptor buffer = read_descriptor(r->shader->isa, found->shown.descriptor);
    bool is_checked = planned->uses & USE_CHECKED && buffer.format;
    bool counts_records = buffer.stride ? buffer.check <= CHECK_INDEX : buffer.check == CHECK_BYTES;
    bool is_simple = found->shown.kind == GCNSPV_RESOURCE_BUFFER && found->full_size &&
                     !buffer.swizzles && !(planned->uses & USE_UNCHECKED) &&
                     (!is_checked || counts_records);
    return is_simple ? max_u32(buffer.stride, 1) : 0;
}

static void watch_buffer(resolution *r, uint32_t index)
{
    const planned_resource *planned = &r->plan->resources[index];
    resolved_resource *found = &r->resources[index];
    resource_watch *watch = &found->watch;
    bool is_pointer = planned->source == SOURCE_POINTER && !watch->words[2];
    stop_watching(found);
    if (found->shown.flags & GCNSPV_RESOURCE_UNREADABLE)
        return;
    if (planned->source != SOURCE_BUFFER && !is_pointer) {
        watch->holds_while_still = true;
        memcpy(watch->fixed, watch->words, 4 * sizeof(*watch->words));
        return;
    }
    uint32_t offset_mask = host_offset_mask(r, index);
    uint32_t record_bytes = is_pointer ? 0 : bytes_per_record(r, planned, found);
    uint64_t beyond = found->full_size - found->record_size + offset_mask + 3;
    /* Within the limit the binding is small wherever it lies. It must be so now, too. */
    uint64_t most = may_hold_constants(planned) ? MAX_CONSTANTS_RANGE : MAX_SMALL_RANGE;
    uint64_t limit = record_bytes && beyond < most ? (most - beyond) / record_bytes : 0;
    bool may_grow = watch->words[2] - 1 < limit;

    watch->last_words = no_words;
    watch->address_unit = 1;
    watch->address_mask =
        guest_address(UINT32_MAX, UINT32_MAX, is_pointer ? POINTER_BITS : r->buffer_address_bits);
    watch->record_bytes = may_grow ? record_bytes : 0;
    watch->record_limit = watch->shape_record_limit = may_grow ? limit : ANY_RECORDS;
    watch->shape[0] = is_pointer ? 0 : UINT64_MAX << (32 + V_STRIDE);
    watch->shape[1] = may_grow ? UINT64_MAX << 32 : UINT64_MAX;
    /* The key says what divides the host offset and the size. */
    watch->fixed[0] = watch->shape[0] | offset_mask;
    watch->fixed[1] = watch->shape[1] |
                      low_bits(max_u32(planned->widest, 2)) >> trailing_zeros(record_bytes) % 32;
}

void describe_buffer_resource(resolution *r, const gcnspv_resolve_info *info, uint32_t index)
{
    describe(r, info, index);
    if (is_table(&r->plan->resources[index]))
        return;
    place_by_address(r, index);
    if (!r->is_last_draw)
        watch_buffer(r, index);
}

bool place_resource(resolution *r, uint32_t index, uint32_t host_offset, uint64_t mapped_size)
{
    gcnspv_resource *shown = &r->resources[index].shown;
    uint32_t alignment = placement_alignment(&r->plan->resources[index]);
    if (!has_range(shown))
        return true;
    if (host_offset >= MAX_RANGE || (host_offset ^ shown->address) & (alignment - 1))
        return false;
    resolved_resource *found = &r->resources[index];
    if ((found->watch.record_limit || found->watch.holds_while_still) &&
        host_offset == shown->host_offset && mapped_size >= found->full_size)
        return true;
    pause_watch(found);
    count_overlaps(r, index, r->plan->resource_count, UINT32_MAX);
    shown->host_offset = host_offset;
    place(r, index, mapped_size);
    count_overlaps(r, index, r->plan->resource_count, 1);
    return true;
}
