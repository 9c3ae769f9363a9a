#include "tools/shaderdump/names.h"

static const char *name_in(const char *const *names, size_t count, size_t value)
{
    return value < count && names[value] ? names[value] : "unknown";
}

#define NAME_OF(value) name_in(names, sizeof names / sizeof *names, (size_t)(value))

const char *isa_name(gcnspv_isa value)
{
    static const char *const names[] = {
        [GCNSPV_ISA_GFX7] = "gfx7",       [GCNSPV_ISA_GFX7_PRO] = "gfx7-pro",
        [GCNSPV_ISA_GFX10_1] = "gfx10.1", [GCNSPV_ISA_GFX1013] = "gfx1013",
        [GCNSPV_ISA_GFX10_3] = "gfx10.3",
    };
    return NAME_OF(value);
}

const char *form_name(gcnspv_form value)
{
    static const char *const names[] = {
        [GCNSPV_FORM_PER_LANE] = "per_lane",
        [GCNSPV_FORM_PACKED] = "packed",
        [GCNSPV_FORM_PARTIAL_WAVE] = "partial_wave",
    };
    return NAME_OF(value);
}

const char *binding_kind_name(gcnspv_binding_kind value)
{
    static const char *const names[] = {
        [GCNSPV_BINDING_STORAGE_BUFFER] = "storage_buffer",
        [GCNSPV_BINDING_DATA] = "data",
        [GCNSPV_BINDING_BUFFER_ARRAY] = "buffer_array",
        [GCNSPV_BINDING_PAGE_TABLE] = "page_table",
        [GCNSPV_BINDING_FAULTS] = "faults",
        [GCNSPV_BINDING_GDS] = "gds",
        [GCNSPV_BINDING_LDS] = "lds",
        [GCNSPV_BINDING_SAMPLED_IMAGE] = "sampled_image",
        [GCNSPV_BINDING_STORAGE_IMAGE] = "storage_image",
        [GCNSPV_BINDING_SAMPLER] = "sampler",
        [GCNSPV_BINDING_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
        [GCNSPV_BINDING_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
        [GCNSPV_BINDING_UNIFORM_BUFFER] = "uniform_buffer",
        [GCNSPV_BINDING_WORK] = "work",
    };
    return NAME_OF(value);
}

const char *resource_kind_name(gcnspv_resource_kind value)
{
    static const char *const names[] = {
        [GCNSPV_RESOURCE_BUFFER] = "buffer",
        [GCNSPV_RESOURCE_POINTER] = "pointer",
        [GCNSPV_RESOURCE_CODE] = "code",
        [GCNSPV_RESOURCE_SCRATCH] = "scratch",
        [GCNSPV_RESOURCE_TABLE] = "table",
        [GCNSPV_RESOURCE_IMAGE] = "image",
        [GCNSPV_RESOURCE_SAMPLER] = "sampler",
        [GCNSPV_RESOURCE_IMAGE_TABLE] = "image_table",
        [GCNSPV_RESOURCE_SAMPLER_TABLE] = "sampler_table",
    };
    return NAME_OF(value);
}

const char *data_source_name(gcnspv_data_source value)
{
    static const char *const names[] = {
        [GCNSPV_DATA_USER_SGPR] = "user_sgpr",
        [GCNSPV_DATA_CODE_ADDRESS] = "code_address",
        [GCNSPV_DATA_BUFFER_OFFSET] = "buffer_offset",
        [GCNSPV_DATA_BUFFER_SIZE] = "buffer_size",
        [GCNSPV_DATA_BUFFER_RECORDS] = "buffer_records",
        [GCNSPV_DATA_BUFFER_STRIDE] = "buffer_stride",
        [GCNSPV_DATA_BUFFER_MODE] = "buffer_mode",
        [GCNSPV_DATA_TABLE_SIZE] = "table_size",
        [GCNSPV_DATA_ALIGNMENT_MASK] = "alignment_mask",
        [GCNSPV_DATA_ADDRESS_MASK] = "address_mask",
        [GCNSPV_DATA_GROUP_COUNT] = "group_count",
        [GCNSPV_DATA_DESCRIPTOR_WORD] = "descriptor_word",
        [GCNSPV_DATA_IMAGE_SCALE] = "image_scale",
        [GCNSPV_DATA_TARGET_SCALE] = "target_scale",
        [GCNSPV_DATA_WINDOW_SIZE] = "window_size",
        [GCNSPV_DATA_REGISTER] = "register",
        [GCNSPV_DATA_ADDRESS] = "address",
    };
    return NAME_OF(value);
}

const char *caveat_kind_name(gcnspv_caveat_kind value)
{
    static const char *const names[] = {
        [GCNSPV_CAVEAT_FLOAT] = "float",
        [GCNSPV_CAVEAT_LOCKSTEP] = "lockstep",
        [GCNSPV_CAVEAT_DESCRIPTOR] = "descriptor",
        [GCNSPV_CAVEAT_PROGRESS] = "progress",
        [GCNSPV_CAVEAT_RECONVERGENCE] = "reconvergence",
        [GCNSPV_CAVEAT_NAN_BITS] = "nan_bits",
        [GCNSPV_CAVEAT_ASSUMED] = "assumed",
        [GCNSPV_CAVEAT_PARTIAL_WAVE] = "partial_wave",
        [GCNSPV_CAVEAT_IMAGE] = "image",
        [GCNSPV_CAVEAT_DRAW_STATE] = "draw_state",
    };
    return NAME_OF(value);
}

const char *scalar_type_name(gcnspv_scalar_type value)
{
    static const char *const names[] = {
        [GCNSPV_SCALAR_FLOAT] = "float",
        [GCNSPV_SCALAR_UINT] = "uint",
        [GCNSPV_SCALAR_SINT] = "sint",
    };
    return NAME_OF(value);
}

const char *varying_kind_name(gcnspv_varying_kind value)
{
    static const char *const names[] = {
        [GCNSPV_VARYING_ATTRIBUTE] = "attribute", [GCNSPV_VARYING_PARAMETER] = "parameter",
        [GCNSPV_VARYING_TARGET] = "target",       [GCNSPV_VARYING_BARYCENTRIC] = "barycentric",
        [GCNSPV_VARYING_LAYER] = "layer",         [GCNSPV_VARYING_VIEWPORT] = "viewport",
    };
    return NAME_OF(value);
}

const char *interpolation_name(gcnspv_interpolation value)
{
    static const char *const names[] = {
        [GCNSPV_INTERPOLATION_NONE] = "none",
        [GCNSPV_INTERPOLATION_SAMPLE] = "sample",
        [GCNSPV_INTERPOLATION_CENTER] = "center",
        [GCNSPV_INTERPOLATION_CENTROID] = "centroid",
        [GCNSPV_INTERPOLATION_LINEAR_SAMPLE] = "linear_sample",
        [GCNSPV_INTERPOLATION_LINEAR_CENTER] = "linear_center",
        [GCNSPV_INTERPOLATION_LINEAR_CENTROID] = "linear_centroid",
        [GCNSPV_INTERPOLATION_FLAT] = "flat",
        [GCNSPV_INTERPOLATION_PER_VERTEX] = "per_vertex",
        [GCNSPV_INTERPOLATION_VERTEX_0] = "vertex_0",
        [GCNSPV_INTERPOLATION_VERTEX_1] = "vertex_1",
        [GCNSPV_INTERPOLATION_VERTEX_2] = "vertex_2",
    };
    return NAME_OF(value);
}

const char *container_kind_name(gcnspv_container_kind value)
{
    static const char *const names[] = {
        [GCNSPV_CONTAINER_NONE] = "none",         [GCNSPV_CONTAINER_PIGLET] = "piglet",
        [GCNSPV_CONTAINER_PS4_SB] = "ps4_sb",     [GCNSPV_CONTAINER_PS4_SHDR] = "ps4_shdr",
        [GCNSPV_CONTAINER_PS4_CODE] = "ps4_code", [GCNSPV_CONTAINER_PS5_ELF] = "ps5_elf",
        [GCNSPV_CONTAINER_PS5_PAIR] = "ps5_pair", [GCNSPV_CONTAINER_PS5_HEADER] = "ps5_header",
        [GCNSPV_CONTAINER_PS5_CODE] = "ps5_code",
    };
    return NAME_OF(value);
}

const char *role_name(gcnspv_role value)
{
    static const char *const names[] = {
        [GCNSPV_ROLE_UNKNOWN] = "unknown",   [GCNSPV_ROLE_VERTEX] = "vertex",
        [GCNSPV_ROLE_PIXEL] = "pixel",       [GCNSPV_ROLE_COMPUTE] = "compute",
        [GCNSPV_ROLE_GEOMETRY] = "geometry", [GCNSPV_ROLE_HULL] = "hull",
        [GCNSPV_ROLE_DOMAIN] = "domain",
    };
    return NAME_OF(value);
}

const char *usage_name(gcnspv_usage value)
{
    static const char *const names[] = {
        [GCNSPV_USAGE_RESOURCE] = "resource",
        [GCNSPV_USAGE_SAMPLER] = "sampler",
        [GCNSPV_USAGE_CONSTANT_BUFFER] = "constant_buffer",
        [GCNSPV_USAGE_VERTEX_BUFFER] = "vertex_buffer",
        [GCNSPV_USAGE_WRITABLE_RESOURCE] = "writable_resource",
        [GCNSPV_USAGE_FLOAT_CONSTANT] = "float_constant",
        [GCNSPV_USAGE_BOOLEANS] = "booleans",
        [GCNSPV_USAGE_GDS_COUNTER_RANGE] = "gds_counter_range",
        [GCNSPV_USAGE_GDS_MEMORY_RANGE] = "gds_memory_range",
        [GCNSPV_USAGE_WAVE_SYNC_BASE] = "wave_sync_base",
        [GCNSPV_USAGE_SRT] = "srt",
        [GCNSPV_USAGE_ES_GS_LDS_SIZE] = "es_gs_lds_size",
        [GCNSPV_USAGE_FETCH_SHADER] = "fetch_shader",
        [GCNSPV_USAGE_RESOURCE_TABLE] = "resource_table",
        [GCNSPV_USAGE_INTERNAL_RESOURCE_TABLE] = "internal_resource_table",
        [GCNSPV_USAGE_SAMPLER_TABLE] = "sampler_table",
        [GCNSPV_USAGE_CONSTANT_BUFFER_TABLE] = "constant_buffer_table",
        [GCNSPV_USAGE_VERTEX_BUFFER_TABLE] = "vertex_buffer_table",
        [GCNSPV_USAGE_STREAM_OUT_TABLE] = "stream_out_table",
        [GCNSPV_USAGE_WRITABLE_RESOURCE_TABLE] = "writable_resource_table",
        [GCNSPV_USAGE_INTERNAL_GLOBAL_TABLE] = "internal_global_table",
        [GCNSPV_USAGE_EXTENDED_USER_DATA] = "extended_user_data",
        [GCNSPV_USAGE_INDIRECT_RESOURCE_TABLE] = "indirect_resource_table",
        [GCNSPV_USAGE_INDIRECT_INTERNAL_TABLE] = "indirect_internal_table",
        [GCNSPV_USAGE_INDIRECT_WRITABLE_TABLE] = "indirect_writable_table",
        [GCNSPV_USAGE_GS_FLAGS] = "gs_flags",
        [GCNSPV_USAGE_STEREO_OFFSET] = "stereo_offset",
        [GCNSPV_USAGE_VERTEX_ATTRIBUTE_TABLE] = "vertex_attribute_table",
    };
    return NAME_OF(value);
}

const char *view_type_name(uint32_t value)
{
    static const char *const names[] = {
        "1d", "2d", "3d", "cube", "1d_array", "2d_array", "cube_array",
    };
    return NAME_OF(value);
}

const char *topology_name(uint32_t value)
{
    static const char *const names[] = {
        "point_list",
        "line_list",
        "line_strip",
        "triangle_list",
        "triangle_strip",
        "triangle_fan",
        "line_list_with_adjacency",
        "line_strip_with_adjacency",
        "triangle_list_with_adjacency",
        "triangle_strip_with_adjacency",
        "patch_list",
    };
    return NAME_OF(value);
}

const char *access_name(uint64_t flag)
{
    switch (flag) {
    case GCNSPV_ACCESS_READ: return "read";
    case GCNSPV_ACCESS_WRITE: return "write";
    case GCNSPV_ACCESS_ATOMIC: return "atomic";
    case GCNSPV_ACCESS_FORMATTED: return "formatted";
    case GCNSPV_ACCESS_DEPTH_COMPARE: return "depth_compare";
    default: return "unknown";
    }
}

const char *resource_flag_name(uint64_t flag)
{
    switch (flag) {
    case GCNSPV_RESOURCE_NULL: return "null";
    case GCNSPV_RESOURCE_UNREADABLE: return "unreadable";
    case GCNSPV_RESOURCE_OPEN_ENDED: return "open_ended";
    case GCNSPV_RESOURCE_FMASK: return "fmask";
    default: return "unknown";
    }
}

const char *module_flag_name(uint64_t flag)
{
    switch (flag) {
    case GCNSPV_MODULE_WRITES_POINT_SIZE: return "writes_point_size";
    case GCNSPV_MODULE_WRITES_LAYER: return "writes_layer";
    case GCNSPV_MODULE_WRITES_VIEWPORT: return "writes_viewport";
    case GCNSPV_MODULE_WINDOW_SPACE: return "window_space";
    case GCNSPV_MODULE_WRITES_DEPTH: return "writes_depth";
    case GCNSPV_MODULE_WRITES_STENCIL: return "writes_stencil";
    case GCNSPV_MODULE_WRITES_SAMPLE_MASK: return "writes_sample_mask";
    case GCNSPV_MODULE_DISCARDS: return "discards";
    case GCNSPV_MODULE_PER_SAMPLE: return "per_sample";
    case GCNSPV_MODULE_EARLY_TESTS: return "early_tests";
    case GCNSPV_MODULE_DUAL_SOURCE: return "dual_source";
    case GCNSPV_MODULE_AUXILIARY: return "auxiliary";
    default: return "unknown";
    }
}

const char *view_flag_name(uint64_t flag)
{
    switch (flag) {
    case GCNSPV_VIEW_NO_SELECTS: return "no_selects";
    case GCNSPV_VIEW_DEPTH: return "depth";
    case GCNSPV_VIEW_SRGB: return "srgb";
    case GCNSPV_VIEW_RAW: return "raw";
    case GCNSPV_VIEW_64_BITS: return "64_bits";
    case GCNSPV_VIEW_MULTISAMPLED: return "multisampled";
    case GCNSPV_SAMPLER_COMPARES: return "compares";
    case GCNSPV_SAMPLER_ONE_LEVEL: return "one_level";
    case GCNSPV_SAMPLER_NEAREST: return "nearest";
    default: return "unknown";
    }
}

const char *semantic_flag_name(uint64_t flag)
{
    switch (flag) {
    case GCNSPV_SEMANTIC_FLAT: return "flat";
    case GCNSPV_SEMANTIC_LINEAR: return "linear";
    case GCNSPV_SEMANTIC_CUSTOM: return "custom";
    case GCNSPV_SEMANTIC_HALF_LOW: return "half_low";
    case GCNSPV_SEMANTIC_HALF_HIGH: return "half_high";
    default: return "unknown";
    }
}

const char *vulkan_stage_name(uint64_t flag)
{
    switch (flag) {
    case 0x01: return "vertex";
    case 0x02: return "tessellation_control";
    case 0x04: return "tessellation_evaluation";
    case 0x08: return "geometry";
    case 0x10: return "fragment";
    case 0x20: return "compute";
    default: return "unknown";
    }
}

const char *route_name(gcnspv_route_kind value)
{
    static const char *const names[] = {
        [GCNSPV_ROUTE_PLAIN] = "plain",
        [GCNSPV_ROUTE_NATIVE] = "native",
        [GCNSPV_ROUTE_GENERAL] = "general",
        [GCNSPV_ROUTE_LONE_STAGE] = "lone_stage",
    };
    return NAME_OF(value);
}

const char *module_name(const gcnspv_module *module)
{
    if (module->flags & GCNSPV_MODULE_AUXILIARY)
        return module->vulkan_stage == 0x01 ? "generated_vertex" : "generated_pass";
    if (module->stage_index != GCNSPV_NO_STAGE)
        return gcnspv_stage_name(module->stage);
    switch (module->vulkan_stage) {
    case 0x02: return "generated_tessellation_control";
    case 0x04: return "generated_tessellation_evaluation";
    default: return "generated_geometry";
    }
}
