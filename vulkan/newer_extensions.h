/* What we use of extensions that the oldest supported headers, those of Vulkan 1.3, don't have. */
#ifndef GCNSPV_VULKAN_NEWER_EXTENSIONS_H
#define GCNSPV_VULKAN_NEWER_EXTENSIONS_H

#include <vulkan/vulkan_core.h>

#define BARYCENTRICS_FEATURES_TYPE ((VkStructureType)1000203000)
#define CUBE_SEAMS_FEATURES_TYPE ((VkStructureType)1000422000)
#define CUBE_SEAMS_SAMPLER_FLAG 0x4u
#define MAXIMAL_RECONVERGENCE_FEATURES_TYPE ((VkStructureType)1000434000)
#define FLOAT_CONTROLS_2_FEATURES_TYPE ((VkStructureType)1000528000)
#define FMA_FEATURES_TYPE ((VkStructureType)1000579000)
#define VULKAN_1_4_FEATURES_TYPE ((VkStructureType)55)

/* Where a switch stands among those of its struct. */
enum { FMA_32_SWITCH = 1, FMA_64_SWITCH = 2, VULKAN_1_4_FLOAT_CONTROLS_2_SWITCH = 3 };

/* The start of each of those structs, and the whole of an extension's. */
typedef struct newer_features {
    VkStructureType type;
    void *next;
    VkBool32 switches[4];
} newer_features;

#endif
