/* The API's enums and flags as shaderdump prints them. Any other value is "unknown". */
#ifndef GCNSPV_TOOLS_SHADERDUMP_NAMES_H
#define GCNSPV_TOOLS_SHADERDUMP_NAMES_H

#include <gcnspv/containers.h>
#include <gcnspv/geometry.h>

const char *isa_name(gcnspv_isa value);
const char *route_name(gcnspv_route_kind value);
const char *form_name(gcnspv_form value);
const char *binding_kind_name(gcnspv_binding_kind value);
const char *resource_kind_name(gcnspv_resource_kind value);
const char *data_source_name(gcnspv_data_source value);
const char *caveat_kind_name(gcnspv_caveat_kind value);
const char *scalar_type_name(gcnspv_scalar_type value);
const char *varying_kind_name(gcnspv_varying_kind value);
const char *interpolation_name(gcnspv_interpolation value);
const char *container_kind_name(gcnspv_container_kind value);
const char *role_name(gcnspv_role value);
const char *usage_name(gcnspv_usage value);
const char *view_type_name(uint32_t value);
const char *topology_name(uint32_t value);

typedef const char *(*flag_name_fn)(uint64_t flag);

const char *access_name(uint64_t flag);
const char *resource_flag_name(uint64_t flag);
const char *module_flag_name(uint64_t flag);
const char *view_flag_name(uint64_t flag);
const char *semantic_flag_name(uint64_t flag);
const char *vulkan_stage_name(uint64_t flag);

/* Its hardware stage or, if the library added it, "generated_" and its Vulkan stage. */
const char *module_name(const gcnspv_module *module);

#endif
