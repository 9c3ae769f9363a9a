/* What goes in each binding of a module. The buffers that hold no guest memory follow the regions
 * in the one host buffer. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_BINDINGS_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_BINDINGS_H

#include "tools/vulkan_engine/memory.h"

/* Tells the state what is mapped of each resource, and how many entries each table has. */
gcnspv_status vulkan_place_resources(const vulkan_memory *memory, gcnspv_state *state);

/* How many bytes the module needs beyond guest memory. */
size_t vulkan_bindings_size(const vulkan_memory *memory, const gcnspv_module *module);

/* Fills the binding's buffer if it is no guest memory. `data` is from gcnspv_module_write_data. */
VkDescriptorBufferInfo vulkan_bind(const vulkan_memory *memory, const gcnspv_module *module,
                                   gcnspv_state *state, uint32_t binding_index, uint32_t element,
                                   const uint8_t *data);

/* After a dispatch: how many unmapped pages it recorded, and the address of one of them. */
uint32_t vulkan_count_faults(const vulkan_memory *memory, const gcnspv_module *module,
                             uint64_t *address);

#endif
