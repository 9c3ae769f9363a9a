/* The words that a module is given. */
#include <string.h>

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/resources/resolve.h"
#include "recompiler/support/bits.h"

static uint32_t resource_datum(const resolved_resource *found, gcnspv_data_source source)
{
    const gcnspv_resource *shown = &found->shown;
    const uint32_t *words = shown->descriptor;
    switch (source) {
    case GCNSPV_DATA_BUFFER_OFFSET: return shown->host_offset;
    case GCNSPV_DATA_BUFFER_SIZE: return (uint32_t)shown->size;
    case GCNSPV_DATA_BUFFER_RECORDS: return words[2];
    case GCNSPV_DATA_BUFFER_STRIDE: return bit_field(words[1], V_STRIDE, V_STRIDE_BITS);
    case GCNSPV_DATA_BUFFER_MODE:
        return (words[3] & ~(1u << V_MODE_SWIZZLE)) | words[1] >> V_SWIZZLE << V_MODE_SWIZZLE;
    case GCNSPV_DATA_TABLE_SIZE: return found->entry_count;
    default: return 0;
    }
}

static uint32_t float_bits(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

uint32_t resolved_datum(const resolution *r, gcnspv_datum datum)
{
    uint32_t index = datum.index;
    uint32_t count = r->plan->resource_count;
    switch (datum.source) {
    case GCNSPV_DATA_USER_SGPR: return index < MAX_USER_SGPRS ? r->user_data[index] : 0;
    case GCNSPV_DATA_CODE_ADDRESS:
        return index < 2 ? (uint32_t)(resolved_code_address(r) >> 32 * index) : 0;
    case GCNSPV_DATA_ALIGNMENT_MASK: return r->buffer_alignment - 1;
    case GCNSPV_DATA_ADDRESS_MASK: return low_bits(r->buffer_address_bits - 32);
    case GCNSPV_DATA_GROUP_COUNT: return index < 3 ? r->group_counts[index] : 0;
    case GCNSPV_DATA_DESCRIPTOR_WORD:
        return index / 8 < count ? r->resources[index / 8].shown.descriptor[index % 8] : 0;
    case GCNSPV_DATA_ADDRESS:
        return index / 2 < count
                   ? (uint32_t)(r->resources[index / 2].shown.address >> index % 2 * 32)
                   : 0;
    case GCNSPV_DATA_IMAGE_SCALE:
        return index / 2 < count ? float_bits(r->resources[index / 2].scale[index % 2]) : 0;
    case GCNSPV_DATA_TARGET_SCALE: return index < 2 ? float_bits(r->target_scale[index]) : 0;
    case GCNSPV_DATA_WINDOW_SIZE: return index < 2 ? r->window_size[index] : 0;
    case GCNSPV_DATA_REGISTER: return r->draw ? draw_register(r->draw, index) : 0;
    default: return index < count ? resource_datum(&r->resources[index], datum.source) : 0;
    }
}
