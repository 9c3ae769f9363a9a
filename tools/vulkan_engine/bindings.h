/* What goes in each buffer binding of a module. The buffers that hold no guest memory follow the
 * regions in the one host buffer. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_BINDINGS_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_BINDINGS_H

#include "tools/vulkan_engine/memory.h"
#include "tools/vulkan_engine/stages.h"

/* How many bytes the module needs beyond guest memory. */
size_t vulkan_bindings_size(const vulkan_memory *memory, const gcnspv_module *module);

/* Fills the binding's buffer if it is no guest memory. `data` is from gcnspv_module_write_data. */
VkDescriptorBufferInfo vulkan_bind(const vulkan_memory *memory, const vulkan_stage *stage,
                                   uint32_t binding_index, uint32_t element, const uint8_t *data);

/* After a run: how many unmapped pages it recorded, and the address of one of them. */
uint32_t vulkan_count_faults(const vulkan_memory *memory, const vulkan_stage *stage,
                             uint64_t *address);

#endif
