#include "tools/vulkan_engine/texture_data.h"

#include "tools/vulkan_engine/resources.h"

#include <inttypes.h>
#include <string.h>

#define MAX_LEVEL_BYTES (1ull << 30)

/* One level, in blocks. A block here has all of a texel's samples. */
typedef struct level_map {
    surface_part part;
    uint64_t address;
    size_t block_bytes;
    uint64_t guest[2];
    uint64_t host[2];
    uint64_t guest_slices;
} level_map;

static uint32_t blocks_in(uint32_t size, uint32_t level, uint32_t block_size)
{
    return (level_size(size, level) - 1) / block_size + 1;
}

static level_map map_level(const texture *t, uint32_t level)
{
    const gcnspv_image *image = &t->image;
    const VkImageCreateInfo *info = &t->surface.info;
    const uint32_t host_size[] = {info->extent.width, info->extent.height};
    uint64_t depth = level_size(image->size[2], level);
    level_map map = {
        .part = {t->surface.aspects, level, image->block_bytes, 0},
        .address = image->address,
        .block_bytes = (size_t)image->block_bytes * image->samples,
        .guest_slices = t->is_stand_in ? 0 : depth * t->guest_layers,
    };
    for (uint32_t above = 0; above < level; above++)
        map.address += vulkan_level_bytes(image, above, t->guest_layers);
    for (int axis = 0; axis < 2; axis++) {
        map.guest[axis] = blocks_in(image->size[axis], level, image->block_size[axis]);
        map.host[axis] = blocks_in(host_size[axis], level, image->block_size[axis]);
    }
    map.part.size = map.host[0] * map.host[1] * depth * info->arrayLayers * map.block_bytes;
    return map;
}

static uint64_t mapped_blocks(const level_map *map)
{
    return map->host[0] * map->host[1] * map->guest_slices;
}

/* The guest's block that holds the centre of one of the host's. */
static uint64_t guest_address(const level_map *map, uint64_t block)
{
    uint64_t x = (2 * (block % map->host[0]) + 1) * map->guest[0] / (2 * map->host[0]);
    uint64_t row = block / map->host[0];
    uint64_t y = (2 * (row % map->host[1]) + 1) * map->guest[1] / (2 * map->host[1]);
    uint64_t slice = row / map->host[1];
    return map->address + ((slice * map->guest[1] + y) * map->guest[0] + x) * map->block_bytes;
}

static bool create_surface(vulkan_job *job, const guest_case *guest, texture *t)
{
    VkImageCreateInfo *info = &t->surface.info;
    case_image_note note =
        t->is_stand_in ? (case_image_note){0} : case_image_at(guest, t->image.address);
    if (note.scale[0] != 0 && t->image.block_size[0] > 1)
        return case_fail(job->error, "a compressed image can't be scaled");
    info->extent.width = case_scaled(info->extent.width, note.scale[0]);
    if (info->imageType != VK_IMAGE_TYPE_1D)
        info->extent.height = case_scaled(info->extent.height, note.scale[1]);
    if (!((info->extent.width | info->extent.height | info->extent.depth) >> (info->mipLevels - 1)))
        return case_fail(job->error, "at that scale it is too small for its %u levels",
                         info->mipLevels);
    if (info->samples > VK_SAMPLE_COUNT_1_BIT) {
        info->usage |= VK_IMAGE_USAGE_STORAGE_BIT;
        info->format = gcnspv_vulkan_format(&t->image, GCNSPV_VIEW_RAW);
    }
    if (map_level(t, 0).part.size > MAX_LEVEL_BYTES)
        return case_fail(job->error, "its first level is larger than %llu bytes", MAX_LEVEL_BYTES);
    return vulkan_surface_create(job, &t->surface);
}

bool vulkan_texture_upload(vulkan_job *job, const guest_case *guest, texture *t)
{
    if (!create_surface(job, guest, t))
        return case_fail(job->error, "the image at 0x%" PRIx64 ": %s", t->image.address,
                         job->error->text);
    for (uint32_t level = 0; level < t->surface.info.mipLevels; level++) {
        const level_map map = map_level(t, level);
        uint8_t *bytes = t->uploaded[level] = job_allocate(job, map.part.size, 1);
        if (!bytes)
            return false;
        /* What is unmapped stays zero. */
        for (uint64_t block = 0; block < mapped_blocks(&map); block++)
            case_read((void *)guest, guest_address(&map, block), bytes + block * map.block_bytes,
                      map.block_bytes);
        if (!vulkan_surface_write(job, &t->surface, &map.part, bytes))
            return false;
    }
    return true;
}

/* Only what has changed goes back, since a buffer or another image may have written the rest. */
bool vulkan_texture_download(vulkan_job *job, const guest_case *guest, const texture *t)
{
    for (uint32_t level = 0; level < t->surface.info.mipLevels; level++) {
        const level_map map = map_level(t, level);
        uint8_t *bytes = job_allocate(job, map.part.size, 1);
        if (!bytes || !vulkan_surface_read(job, &t->surface, &map.part, bytes))
            return false;
        for (uint64_t at = 0; at < mapped_blocks(&map) * map.block_bytes; at++) {
            if (bytes[at] == t->uploaded[level][at])
                continue;
            uint8_t *byte = case_memory(
                guest, guest_address(&map, at / map.block_bytes) + at % map.block_bytes, 1);
            if (byte)
                *byte = bytes[at];
        }
    }
    return true;
}
