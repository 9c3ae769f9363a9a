/* Draws with geometry or tessellation. docs/geometry.md explains the routes.
 *
 * Lift and resolve each hardware stage like any other, and emit them together. The result's route
 * says whether passes must run before the draw. <gcnspv/vulkan.h> can record them. */
#ifndef GCNSPV_GEOMETRY_H
#define GCNSPV_GEOMETRY_H

#include <gcnspv/gcnspv.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Registers that describe the code, which lift takes along with VGT_SHADER_STAGES_EN. */
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC1_ES 0x2ccau
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC2_ES 0x2ccbu
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC1_HS 0x2d0au
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC2_HS 0x2d0bu
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC1_LS 0x2d4au
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC2_LS 0x2d4bu

/* Draw state. Give every stage before the rasterizer the same. */
#define GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_LO_GS 0x2c82u
#define GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_HI_GS 0x2c83u
#define GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_LO_HS 0x2d02u
#define GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_HI_HS 0x2d03u
#define GCNSPV_REG_GE_MAX_OUTPUT_PER_SUBGROUP 0xa1ffu
#define GCNSPV_REG_VGT_HOS_MAX_TESS_LEVEL 0xa286u
#define GCNSPV_REG_VGT_GS_MODE 0xa290u
#define GCNSPV_REG_VGT_GS_ONCHIP_CNTL 0xa291u
#define GCNSPV_REG_VGT_GS_OUT_PRIM_TYPE 0xa29bu
#define GCNSPV_REG_VGT_ESGS_RING_ITEMSIZE 0xa2abu
#define GCNSPV_REG_VGT_GSVS_RING_ITEMSIZE 0xa2acu
#define GCNSPV_REG_VGT_GS_MAX_VERT_OUT 0xa2ceu
#define GCNSPV_REG_VGT_LS_HS_CONFIG 0xa2d6u
#define GCNSPV_REG_VGT_GS_VERT_ITEMSIZE 0xa2d7u
#define GCNSPV_REG_VGT_TF_PARAM 0xa2dbu
#define GCNSPV_REG_VGT_GS_INSTANCE_CNT 0xa2e4u
#define GCNSPV_REG_VGT_HS_OFFCHIP_PARAM 0xc24fu

typedef enum gcnspv_route_kind {
    GCNSPV_ROUTE_PLAIN = 0,   /* there is neither geometry nor tessellation */
    GCNSPV_ROUTE_NATIVE = 1,  /* Vulkan's own stages: one pipeline, which takes the guest's draw */
    GCNSPV_ROUTE_GENERAL = 2, /* compute passes, then an indirect draw */
    GCNSPV_ROUTE_LONE_STAGE = 3, /* one stage was emitted alone, to be read and not to be run */
    GCNSPV_ROUTE_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_route_kind;

typedef struct gcnspv_route {
    gcnspv_route_kind kind;
    /* The result's first modules are so many compute passes, each a pipeline of its own. The rest
     * make up the pipeline of the draw. */
    uint32_t pass_count;
    const char *reason; /* why it was taken */
} gcnspv_route;

/* NULL only for no result. */
GCNSPV_API const gcnspv_route *gcnspv_result_route(const gcnspv_result *result);

/* The command is in a buffer. The counts are then bounds: index_count on the indices from the
 * buffer's start that it may use, and the others on its own. */
#define GCNSPV_DRAW_INDIRECT 0x1u
#define GCNSPV_DRAW_PRIMITIVE_RESTART 0x2u /* an index of all ones ends a strip or a fan */

/* The guest's draw, as vkCmdDraw or vkCmdDrawIndexed would take it. */
typedef struct gcnspv_draw_info {
    uint32_t struct_size;
    uint32_t flags;        /* GCNSPV_DRAW_* */
    uint32_t vertex_count; /* or how many indices */
    uint32_t instance_count;
    uint32_t first_vertex; /* or what is added to each index */
    uint32_t first_instance;
    uint32_t first_index;
    uint32_t index_size; /* 2 or 4 bytes, or 0 for no indices */
    uint32_t index_count;
    uint32_t draw_index;
    /* Where tessellation feeds further passes: how many of its primitives to make room for. The
     * default is all that VGT_HOS_MAX_TESS_LEVEL allows. */
    uint32_t max_tessellated;
} gcnspv_draw_info;

#define GCNSPV_MAX_PASSES 8
#define GCNSPV_WORK_HEADER_WORDS 32

/* Bits of the word at a gcnspv_work's status_offset: why primitives were dropped. */
#define GCNSPV_WORK_PAST_BOUNDS 0x1u /* an indirect command asked for more */
#define GCNSPV_WORK_PAST_MAX_TESSELLATED 0x2u

/* This struct is used in arrays, and never grows. */
typedef struct gcnspv_dispatch {
    uint32_t group_counts[3];
    uint32_t indirect_offset; /* if not 0, the counts are there in the work buffer */
} gcnspv_dispatch;

/* The temporary buffer of one draw on the general route, and what to do with it. Offsets count
 * bytes. A barrier must follow the filling of the buffer, and each pass. */
typedef struct gcnspv_work {
    uint32_t struct_size;
    uint32_t size;
    /* The buffer starts with this. An indirect command is then copied over its first bytes. */
    uint32_t header[GCNSPV_WORK_HEADER_WORDS];
    uint32_t command_size;
    /* So many bytes of the index buffer are copied from index_source to index_offset. */
    uint32_t index_bytes;
    uint64_t index_source;
    uint32_t index_offset;
    uint32_t draw_offset; /* of the VkDrawIndirectCommand that the passes leave */
    uint32_t status_offset;
    uint32_t pass_count;
    gcnspv_dispatch passes[GCNSPV_MAX_PASSES];
} gcnspv_work;

/* Fills `work`, whose struct_size the caller sets, and allocates nothing. GCNSPV_ERROR_ARGUMENT
 * also means that the route is not the general one, and GCNSPV_ERROR_LIMIT that the draw needs
 * 2 GiB or more, or has over 2^30 vertices or input primitives. */
GCNSPV_API gcnspv_status gcnspv_result_plan_work(const gcnspv_result *result,
                                                 const gcnspv_draw_info *draw, gcnspv_work *work);

#ifdef __cplusplus
}
#endif

#endif
