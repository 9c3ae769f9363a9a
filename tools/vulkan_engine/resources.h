/* What an emulator tells a state between resolve and emit, and the descriptors in its tables. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_RESOURCES_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_RESOURCES_H

#include "tools/vulkan_engine/memory.h"

/* Says what is mapped of each buffer, how long each table is and what its entries are like, and how
 * the host keeps each image. */
gcnspv_status vulkan_place_resources(const vulkan_memory *memory, gcnspv_state *state);

/* How many entries the state's tables of images need, up to the last one that names mapped memory.
 */
uint32_t vulkan_image_table_length(const vulkan_memory *memory, const gcnspv_state *state);

/* The resource's descriptor, or for a table that of one entry. Zeros where it is unmapped. */
void vulkan_read_descriptor(const guest_case *guest, const gcnspv_resource *resource,
                            uint32_t entry, uint32_t words[8]);

gcnspv_image vulkan_read_image(const guest_case *guest, const gcnspv_resource *resource,
                               uint32_t entry);

/* The bytes of one level of an image in guest memory, with this many layers. */
uint64_t vulkan_level_bytes(const gcnspv_image *image, uint32_t level, uint32_t layers);

/* Whether the T# is valid, and its first level is mapped. A table may run on into other data. */
bool vulkan_is_real_image(const vulkan_memory *memory, const gcnspv_image *image);

#endif
