/* Describes the T#s and S#s that the plan finds, and makes their keys. */
#include <gcnspv/descriptors.h>
#include <string.h>

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/resources/resolve.h"
#include "recompiler/support/bits.h"

enum { BORDER_FROM_TABLE = 3, CUBE_FACES = 6 };

/* Where the fields lie, on every generation: the first two in word 1, and the others in word 3. */
enum { T_FORMAT = 20, T_FORMAT_BITS = 10, T_TYPE = 28, S_BORDER_TYPE = 30 };

static bool is_sampler(const planned_resource *planned)
{
    return planned->source == SOURCE_SAMPLER || planned->source == SOURCE_SAMPLER_TABLE;
}

static bool has_depth_twin(const gcnspv_image *image)
{
    return (image->data_format == GCNSPV_FORMAT_32 &&
            image->number_format == GCNSPV_NUMBER_FLOAT) ||
           (image->data_format == GCNSPV_FORMAT_16 && image->number_format == GCNSPV_NUMBER_UNORM);
}

/* Whether every desktop GPU can fetch the format through a view of its own. */
static bool has_common_twin(const gcnspv_image *image)
{
    uint32_t number = image->number_format;
    switch (image->data_format) {
    case GCNSPV_FORMAT_10_11_11: return number == GCNSPV_NUMBER_FLOAT;
    case GCNSPV_FORMAT_2_10_10_10:
        return number == GCNSPV_NUMBER_UNORM || number == GCNSPV_NUMBER_UINT;
    case GCNSPV_FORMAT_5_6_5:
    case GCNSPV_FORMAT_1_5_5_5:
    case GCNSPV_FORMAT_5_5_5_1:
    case GCNSPV_FORMAT_4_4_4_4: return number == GCNSPV_NUMBER_UNORM;
    case GCNSPV_FORMAT_11_11_10:
    case GCNSPV_FORMAT_10_10_10_2:
    case GCNSPV_FORMAT_6_5_5:
    case GCNSPV_FORMAT_4_4: return false;
    default:
        if (number == GCNSPV_NUMBER_SRGB)
            return image->data_format >= GCNSPV_FORMAT_8_8_8_8;
        return number != GCNSPV_NUMBER_USCALED && number != GCNSPV_NUMBER_SSCALED &&
               number != GCNSPV_NUMBER_SNORM_OGL;
    }
}

static bool selects_missing_alpha(const gcnspv_image *image)
{
    enum { SELECT_W = 7 };
    uint32_t format = image->data_format;
    bool has_alpha = texel_widths(format) >> 24 || format == GCNSPV_FORMAT_BC7 ||
                     (format >= GCNSPV_FORMAT_BC1 && format <= GCNSPV_FORMAT_BC3);
    bool selects = false;
    for (uint32_t i = 0; i < 4; i++)
        selects |= image->selects[i] == SELECT_W;
    return selects && !has_alpha;
}

/* Two tables in one block of descriptors may be one array, if their models are of one format. */
static bool may_share_memory(const resolution *r, uint32_t x, uint32_t y)
{
    const planned_resource *planned = r->plan->resources;
    const gcnspv_resource *first = &r->resources[x].shown;
    const gcnspv_resource *second = &r->resources[y].shown;
    if (planned[x].source != planned[y].source || !is_image_table(&planned[x]))
        return planned[x].source == planned[y].source && first->address == second->address;
    return r->resources[x].watch.words[0] == r->resources[y].watch.words[0] &&
           first->stride == second->stride &&
           !bit_field(first->descriptor[1] ^ second->descriptor[1], T_FORMAT, T_FORMAT_BITS);
}

/* Its loads must see what the shader stores, through this T# or another. */
static bool is_stored_to(const resolution *r, uint32_t index)
{
    const planned_resource *planned = r->plan->resources;
    bool is_written = planned[index].access & GCNSPV_ACCESS_WRITE;
    for (uint32_t i = 0; planned[index].uses & USE_TEXELS && i < r->plan->resource_count; i++)
        is_written |= planned[i].access & GCNSPV_ACCESS_WRITE && may_share_memory(r, i, index);
    return is_written;
}

static resource_key image_key(const resolution *r, uint32_t index, const gcnspv_image *image)
{
    const planned_resource *planned = &r->plan->resources[index];
    uint32_t selects = 0;
    for (uint32_t i = 0; i < 4; i++)
        selects |= image->selects[i] << 3 * i;
    if (image->is_fmask)
        return (resource_key){KEY_FMASK, selects << KEY_IMAGE_SELECTS};
    uint32_t scalar = image->number_format == GCNSPV_NUMBER_UINT   ? GCNSPV_SCALAR_UINT
                      : image->number_format == GCNSPV_NUMBER_SINT ? GCNSPV_SCALAR_SINT
                                                                   : GCNSPV_SCALAR_FLOAT;
    bool compares = planned->access & GCNSPV_ACCESS_DEPTH_COMPARE;
    bool is_stored = is_stored_to(r, index);
    resource_key key = {(image->type & 7u) << KEY_IMAGE_TYPE | scalar << KEY_SCALAR_TYPE, 0};
    key.facts |= r->flags & GCNSPV_RESOLVE_SCALED ? KEY_SCALED : 0;
    if (image->type == GCNSPV_IMAGE_CUBE && (image->layer_count > CUBE_FACES))
        key.facts |= KEY_CUBE_ARRAY;
    if (planned->uses & USE_CHOSEN_LEVELS && (image->level_count > 1 || is_image_table(planned)))
        key.facts |= KEY_HAS_LEVELS;
    if (planned->uses & USE_TEXELS)
        key.facts |= trailing_zeros(image->samples) % 8 << KEY_SAMPLES;
    if (compares && (r->resources[index].is_color || !has_depth_twin(image)))
        key.facts |= KEY_COLOR;
    if (is_stored)
        key.facts |= KEY_STORED | (planned->uses & USE_LEVELS ? image->level_count - 1 : 0) % 16
                                      << KEY_LAST_LEVEL;
    if (!is_stored && !(planned->uses & USE_SAMPLES) && !has_common_twin(image) &&
        texel_widths(image->data_format))
        key.facts |= KEY_CONVERTS;
    else if (!is_stored && planned->uses & USE_TEXELS && selects_missing_alpha(image))
        key.facts |= KEY_NO_ALPHA;
    if (is_stored || compares || planned->uses & USE_OWN_FORMAT || key.facts & KEY_CONVERTS)
        key.layout = image->data_format | image->number_format << KEY_NUMBER_FORMAT |
                     selects << KEY_IMAGE_SELECTS;
    return key;
}

static resource_key sampler_key(const planned_resource *planned, const gcnspv_sampler *sampler)
{
    bool moves =
        planned->uses & USE_CHOSEN_LEVELS && (sampler->min_lod > 0 || sampler->lod_bias > 0);
    return (resource_key){(sampler->unnormalized ? KEY_UNNORMALIZED : 0u) |
                              (sampler->forces_degamma ? KEY_DEGAMMA : 0u) |
                              (moves ? KEY_LEAVES_LEVEL_0 : 0u),
                          0};
}

void key_image_resource(resolution *r, uint32_t index)
{
    const planned_resource *planned = &r->plan->resources[index];
    gcnspv_resource *shown = &r->resources[index].shown;
    bool is_null = shown->flags & GCNSPV_RESOURCE_UNREADABLE;
    forget_recent_entry(r);
    shown->flags &= GCNSPV_RESOURCE_UNREADABLE;
    if (is_sampler(planned)) {
        gcnspv_sampler sampler = {.struct_size = sizeof(sampler)};
        gcnspv_decode_sampler(r->shader->isa, shown->descriptor, &sampler);
        r->keys[index] = sampler_key(planned, &sampler);
    } else {
        gcnspv_image image = {.struct_size = sizeof(image)};
        gcnspv_decode_image(r->shader->isa, shown->descriptor, &image);
        /* A table's other entries may be valid where its model is not. */
        if (image.type == GCNSPV_IMAGE_NULL && is_image_table(planned)) {
            r->keys[index] = (resource_key){KEY_UNKNOWN_IMAGE, 0};
        } else {
            is_null |= image.type == GCNSPV_IMAGE_NULL;
            r->keys[index] = image_key(r, index, &image);
            shown->flags |= image.is_fmask ? GCNSPV_RESOURCE_FMASK : 0;
        }
    }
    if (is_null) {
        shown->flags = (shown->flags & GCNSPV_RESOURCE_UNREADABLE) | GCNSPV_RESOURCE_NULL;
        r->keys[index] = (resource_key){KEY_NULL, 0};
    }
}

static void read_border_color(resolution *r, const gcnspv_resolve_info *info,
                              gcnspv_resource *shown)
{
    gcnspv_sampler sampler = {.struct_size = sizeof(sampler)};
    gcnspv_decode_sampler(r->shader->isa, shown->descriptor, &sampler);
    if (sampler.border_type == BORDER_FROM_TABLE)
        resolve_read(r, info,
                     info->border_color_table + sizeof(shown->border_color) * sampler.border_index,
                     shown->border_color, COUNT_OF(shown->border_color));
}

static void describe_table(resolution *r, const gcnspv_resolve_info *info,
                           const planned_resource *planned, const uint32_t *words,
                           gcnspv_resource *shown)
{
    uint32_t bits = planned->uses & USE_IN_BUFFER ? r->buffer_address_bits : POINTER_BITS;
    shown->kind = is_sampler(planned) ? GCNSPV_RESOURCE_SAMPLER_TABLE : GCNSPV_RESOURCE_IMAGE_TABLE;
    shown->descriptor_words = planned->uses & USE_FOUR_WORDS ? 4 : 8;
    shown->stride = table_stride(planned);
    shown->model_entry = planned->model_entry;
    if (shown->flags)
        return;
    uint64_t model = guest_address(words[0] & ~3u, words[1], bits) + (words[2] & ~3u);
    shown->address = model - (uint64_t)planned->model_entry * shown->stride;
    resolve_read(r, info, model, shown->descriptor, shown->descriptor_words);
}

/* An image's key depends on its format, its type, its selects and its levels, and a cube's on its
 * layers too. A sampler seldom changes at all. */
static void watch_image(resolution *r, uint32_t index)
{
    const planned_resource *planned = &r->plan->resources[index];
    resource_watch *watch = &r->resources[index].watch;
    const uint32_t *words = watch->words;
    if (is_sampler(planned) && bit_field(words[3], S_BORDER_TYPE, 2) == BORDER_FROM_TABLE)
        return;
    watch->record_limit = watch->shape_record_limit = ANY_RECORDS;
    watch->fixed[0] = watch->fixed[1] = UINT64_MAX;
    watch->last_words = no_words;
    if (!is_sampler(planned)) {
        watch->last_words = words + 4;
        watch->address_unit = 256;
        watch->address_mask = guest_address(UINT32_MAX, UINT32_MAX, r->buffer_address_bits);
        watch->fixed[0] = (uint64_t)low_bits(T_FORMAT_BITS) << (32 + T_FORMAT);
        watch->fixed[1] = UINT64_MAX << 32;
        watch->is_cube = bit_field(words[3], T_TYPE, 4) == GCNSPV_IMAGE_CUBE;
    }
    watch->shape[0] = watch->fixed[0];
    watch->shape[1] = watch->fixed[1];
}

void describe_image_resource(resolution *r, const gcnspv_resolve_info *info, uint32_t index)
{
    const planned_resource *planned = &r->plan->resources[index];
    resolved_resource *found = &r->resources[index];
    gcnspv_resource *shown = &found->shown;
    const uint32_t *words = found->watch.words;
    *found =
        (resolved_resource){.shown.access = planned->access, .scale = {1, 1}, .watch.words = words};
    pause_watch(found);
    if (has_unreadable_words(r, index, planned_word_count(planned)))
        shown->flags = GCNSPV_RESOURCE_UNREADABLE;
    if (is_image_table(planned)) {
        describe_table(r, info, planned, words, shown);
        return;
    }
    shown->kind = is_sampler(planned) ? GCNSPV_RESOURCE_SAMPLER : GCNSPV_RESOURCE_IMAGE;
    shown->descriptor_words = is_sampler(planned) ? 4 : 8;
    if (!shown->flags)
        memcpy(shown->descriptor, words, shown->descriptor_words * sizeof(*words));
    if (is_sampler(planned))
        read_border_color(r, info, shown);
    else
        shown->address = guest_address(shown->descriptor[0] << 8,
                                       shown->descriptor[1] << 8 | shown->descriptor[0] >> 24,
                                       r->buffer_address_bits);
    if (!shown->flags)
        watch_image(r, index);
}
