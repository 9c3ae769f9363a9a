/* The names of the API's enums. */
#include "recompiler/support/workspace.h"

const char *gcnspv_status_name(gcnspv_status status)
{
    static const char *const names[] = {
        [GCNSPV_OK] = "ok",
        [GCNSPV_ERROR_ARGUMENT] = "bad argument",
        [GCNSPV_ERROR_OUT_OF_MEMORY] = "out of memory",
        [GCNSPV_ERROR_INVALID_CODE] = "invalid code",
        [GCNSPV_ERROR_UNSUPPORTED] = "unsupported",
        [GCNSPV_ERROR_MISSING_FEATURE] = "missing feature",
        [GCNSPV_ERROR_LIMIT] = "limit exceeded",
        [GCNSPV_ERROR_INTERNAL] = "internal error",
        [GCNSPV_ERROR_INEXACT] = "inexact",
        [GCNSPV_ERROR_STALE] = "stale program",
        [GCNSPV_ERROR_DAMAGED] = "damaged data",
        [GCNSPV_ERROR_FILE] = "file error",
    };
    return (unsigned)status < COUNT_OF(names) ? names[status] : "unknown status";
}

const char *gcnspv_stage_name(gcnspv_stage stage)
{
    static const char *const names[] = {
        [GCNSPV_STAGE_COMPUTE] = "compute", [GCNSPV_STAGE_VERTEX] = "vertex",
        [GCNSPV_STAGE_PIXEL] = "pixel",     [GCNSPV_STAGE_PRIMITIVE] = "primitive",
        [GCNSPV_STAGE_LOCAL] = "local",     [GCNSPV_STAGE_HULL] = "hull",
        [GCNSPV_STAGE_EXPORT] = "export",   [GCNSPV_STAGE_GEOMETRY] = "geometry",
    };
    return (unsigned)stage < COUNT_OF(names) ? names[stage] : NULL;
}

const char *gcnspv_feature_name(uint64_t feature)
{
    switch (feature) {
    case GCNSPV_FEATURE_INT64: return "int64";
    case GCNSPV_FEATURE_FLOAT64: return "float64";
    case GCNSPV_FEATURE_FLOAT16: return "float16";
    case GCNSPV_FEATURE_ROBUST_BUFFERS: return "robust-buffers";
    case GCNSPV_FEATURE_STORAGE_8BIT: return "storage-8bit";
    case GCNSPV_FEATURE_STORAGE_16BIT: return "storage-16bit";
    case GCNSPV_FEATURE_BUFFER_ATOMICS_64: return "buffer-atomics-64";
    case GCNSPV_FEATURE_SUBGROUP_BALLOT: return "subgroup-ballot";
    case GCNSPV_FEATURE_SUBGROUP_SHUFFLE: return "subgroup-shuffle";
    case GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL: return "subgroup-size-control";
    case GCNSPV_FEATURE_PRESERVE_SPECIALS_32: return "preserve-specials-32";
    case GCNSPV_FEATURE_PRESERVE_SPECIALS_64: return "preserve-specials-64";
    case GCNSPV_FEATURE_PRESERVE_DENORMALS_32: return "preserve-denormals-32";
    case GCNSPV_FEATURE_PRESERVE_DENORMALS_64: return "preserve-denormals-64";
    case GCNSPV_FEATURE_FLUSH_DENORMALS_32: return "flush-denormals-32";
    case GCNSPV_FEATURE_FLUSH_DENORMALS_64: return "flush-denormals-64";
    case GCNSPV_FEATURE_FUSED_FMA_32: return "fused-fma-32";
    case GCNSPV_FEATURE_FUSED_FMA_64: return "fused-fma-64";
    case GCNSPV_FEATURE_DEVICE_ADDRESS: return "device-address";
    case GCNSPV_FEATURE_BUFFER_ARRAYS: return "buffer-arrays";
    case GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS: return "non-uniform-buffer-arrays";
    case GCNSPV_FEATURE_PRESERVE_DENORMALS_16: return "preserve-denormals-16";
    case GCNSPV_FEATURE_ROUND_NEAREST_32: return "round-nearest-32";
    case GCNSPV_FEATURE_ROUND_NEAREST_64: return "round-nearest-64";
    case GCNSPV_FEATURE_ROUND_TO_ZERO_32: return "round-to-zero-32";
    case GCNSPV_FEATURE_ROUND_TO_ZERO_64: return "round-to-zero-64";
    case GCNSPV_FEATURE_FLOAT_CONTROLS_2: return "float-controls-2";
    case GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE: return "maximal-reconvergence";
    case GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW: return "subgroup-uniform-flow";
    case GCNSPV_FEATURE_ROBUST_IMAGES: return "robust-images";
    case GCNSPV_FEATURE_IMAGE_ARRAYS: return "image-arrays";
    case GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS: return "non-uniform-image-arrays";
    case GCNSPV_FEATURE_READ_WITHOUT_FORMAT: return "read-without-format";
    case GCNSPV_FEATURE_WRITE_WITHOUT_FORMAT: return "write-without-format";
    case GCNSPV_FEATURE_CUBE_ARRAYS: return "cube-arrays";
    case GCNSPV_FEATURE_STORAGE_MULTISAMPLE: return "storage-multisample";
    case GCNSPV_FEATURE_MIN_LOD: return "min-lod";
    case GCNSPV_FEATURE_IMAGE_ATOMICS_64: return "image-atomics-64";
    case GCNSPV_FEATURE_GEOMETRY: return "geometry";
    case GCNSPV_FEATURE_TESSELLATION: return "tessellation";
    case GCNSPV_FEATURE_BARYCENTRICS: return "barycentrics";
    case GCNSPV_FEATURE_SAMPLE_SHADING: return "sample-shading";
    case GCNSPV_FEATURE_DUAL_SOURCE: return "dual-source";
    case GCNSPV_FEATURE_CLIP_DISTANCE: return "clip-distance";
    case GCNSPV_FEATURE_CULL_DISTANCE: return "cull-distance";
    case GCNSPV_FEATURE_VERTEX_LAYER: return "vertex-layer";
    case GCNSPV_FEATURE_VIEWPORTS: return "viewports";
    case GCNSPV_FEATURE_DRAW_PARAMETERS: return "draw-parameters";
    case GCNSPV_FEATURE_STENCIL_EXPORT: return "stencil-export";
    case GCNSPV_FEATURE_DEMOTE: return "demote";
    case GCNSPV_FEATURE_VERTEX_STORES: return "vertex-stores";
    case GCNSPV_FEATURE_FRAGMENT_STORES: return "fragment-stores";
    case GCNSPV_FEATURE_SUBGROUP_QUAD: return "subgroup-quad";
    case GCNSPV_FEATURE_FULL_SUBGROUPS: return "full-subgroups";
    case GCNSPV_FEATURE_TEXEL_BUFFERS: return "texel-buffers";
    case GCNSPV_FEATURE_UNIFORM_BUFFERS: return "uniform-buffers";
    case GCNSPV_FEATURE_SUBGROUP_ARITHMETIC: return "subgroup-arithmetic";
    case GCNSPV_FEATURE_ROUND_NEAREST_16: return "round-nearest-16";
    case GCNSPV_FEATURE_ROUND_TO_ZERO_16: return "round-to-zero-16";
    default: return NULL;
    }
}
