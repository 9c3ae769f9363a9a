#include "tools/vulkan_engine/fixed_state.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The registers that only the fixed stages read. */
enum {
    CB_TARGET_MASK = 0xa08e,
    CB_BLEND_RED = 0xa105,
    DB_STENCIL_CONTROL = 0xa10b,
    DB_STENCILREFMASK = 0xa10c, /* then that of back faces */
    DB_DEPTH_CONTROL = 0xa200,
    PA_SU_SC_MODE_CNTL = 0xa205
};
enum { COLOR_INFO_STRIDE = 15, VIEWPORT_STRIDE = 6 };
enum { CLIP_DISABLE = 1 << 16, DX_CLIP_SPACE = 1 << 19, ZCLIP_DISABLES = 3 << 26 };

typedef struct source {
    const vulkan_job *job;
    const case_draw *draw;
    const case_stage *stage; /* every stage has all of the draw state */
    uint32_t module_flags;
    uint32_t targets_written;
} source;

static uint32_t field(uint32_t word, uint32_t first, uint32_t count)
{
    return word >> first & ((1u << count) - 1);
}

static uint32_t word_or(const source *from, uint32_t offset, uint32_t absent)
{
    case_find_register(from->stage, offset, &absent);
    return absent;
}

static float float_or(const source *from, uint32_t offset, float absent)
{
    uint32_t bits;
    if (case_find_register(from->stage, offset, &bits))
        memcpy(&absent, &bits, sizeof bits);
    return absent;
}

static uint32_t clip_control(const source *from)
{
    return word_or(from, GCNSPV_REG_PA_CL_CLIP_CNTL, DX_CLIP_SPACE);
}

/* Where the guest's depths run from -1 to 1, the module has moved them to Vulkan's 0 to 1. */
static VkViewport guest_viewport(const source *from, uint32_t index)
{
    const uint32_t first = GCNSPV_REG_PA_CL_VPORT_XSCALE + index * VIEWPORT_STRIDE;
    bool from_zero = clip_control(from) & DX_CLIP_SPACE;
    float width = (float)from->draw->size[0];
    float height = (float)from->draw->size[1];
    if (from->module_flags & GCNSPV_MODULE_WINDOW_SPACE)
        return (VkViewport){0, 0, width, height, 0, 1};
    float x_scale = float_or(from, first, width / 2);
    float y_scale = float_or(from, first + 2, height / 2);
    float z_scale = float_or(from, first + 4, from_zero ? 1 : 0.5f);
    float z_offset = float_or(from, first + 5, from_zero ? 0 : 0.5f);
    return (VkViewport){
        .x = float_or(from, first + 1, width / 2) - x_scale,
        .y = float_or(from, first + 3, height / 2) - y_scale,
        .width = 2 * x_scale,
        .height = 2 * y_scale,
        .minDepth = from_zero ? z_offset : z_offset - z_scale,
        .maxDepth = z_offset + z_scale,
    };
}

static bool is_depth(float value)
{
    return value >= 0 && value <= 1;
}

static bool set_viewports(const source *from, fixed_state *state)
{
    const case_draw *draw = from->draw;
    float x = draw->scale[0] != 0 ? draw->scale[0] : 1;
    float y = draw->scale[1] != 0 ? draw->scale[1] : 1;
    uint32_t count = from->module_flags & GCNSPV_MODULE_WRITES_VIEWPORT ? MAX_VIEWPORTS : 1;
    for (uint32_t i = 0; i < count; i++) {
        const VkViewport v = guest_viewport(from, i);
        if (!(v.width > 0) || !is_depth(v.minDepth) || !is_depth(v.maxDepth))
            return case_fail(from->job->error,
                             "viewport %u: Vulkan needs an x scale above 0, and depths from 0 to 1",
                             i);
        state->viewports[i] =
            (VkViewport){v.x * x, v.y * y, v.width * x, v.height * y, v.minDepth, v.maxDepth};
        state->scissors[i].extent =
            (VkExtent2D){case_scaled(draw->size[0], x), case_scaled(draw->size[1], y)};
    }
    state->viewport = (VkPipelineViewportStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = count,
        .pViewports = state->viewports,
        .scissorCount = count,
        .pScissors = state->scissors,
    };
    return true;
}

static bool set_rasterization(const source *from, fixed_state *state)
{
    uint32_t mode = word_or(from, PA_SU_SC_MODE_CNTL, 0);
    state->rasterization = (VkPipelineRasterizationStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .depthClampEnable = (from->module_flags & GCNSPV_MODULE_WINDOW_SPACE) ||
                            (clip_control(from) & (CLIP_DISABLE | ZCLIP_DISABLES)),
        .cullMode = field(mode, 0, 2),
        .frontFace = field(mode, 2, 1) ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1,
    };
    state->multisample = (VkPipelineMultisampleStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = (VkSampleCountFlagBits)from->draw->samples,
        .sampleShadingEnable = (from->module_flags & GCNSPV_MODULE_PER_SAMPLE) != 0,
        .minSampleShading = 1,
    };
    if (state->rasterization.depthClampEnable && !from->job->device->features.depthClamp)
        return case_fail(from->job->error, "the draw needs depthClamp, which the device lacks");
    return mode >> 3 == 0 ||
           case_fail(from->job->error,
                     "PA_SU_SC_MODE_CNTL: only CULL_FRONT, CULL_BACK and FACE are supported");
}

/* Vulkan has one reference for testing and for replacing, and counts by 1. */
static bool stencil_face(const source *from, uint32_t face, VkStencilOpState *out)
{
    enum { ONES = 2, REPLACE_OP = 4 };
    static const VkStencilOp ops[] = {VK_STENCIL_OP_KEEP,
                                      VK_STENCIL_OP_ZERO,
                                      VK_STENCIL_OP_KEEP,
                                      VK_STENCIL_OP_REPLACE,
                                      VK_STENCIL_OP_REPLACE,
                                      VK_STENCIL_OP_INCREMENT_AND_CLAMP,
                                      VK_STENCIL_OP_DECREMENT_AND_CLAMP,
                                      VK_STENCIL_OP_INVERT,
                                      VK_STENCIL_OP_INCREMENT_AND_WRAP,
                                      VK_STENCIL_OP_DECREMENT_AND_WRAP};
    uint32_t masks = word_or(from, DB_STENCILREFMASK + face, 0);
    VkStencilOp *results[] = {&out->failOp, &out->passOp, &out->depthFailOp};
    out->compareOp = (VkCompareOp)field(word_or(from, DB_DEPTH_CONTROL, 0), 8 + 12 * face, 3);
    out->reference = field(masks, 0, 8);
    out->compareMask = field(masks, 8, 8);
    out->writeMask = field(masks, 16, 8);
    for (uint32_t i = 0; i < COUNT(results); i++) {
        uint32_t op = field(word_or(from, DB_STENCIL_CONTROL, 0), 12 * face + 4 * i, 4);
        bool lacks_value = op == REPLACE_OP && field(masks, 24, 8) != out->reference &&
                           !(from->module_flags & GCNSPV_MODULE_WRITES_STENCIL);
        if (op == ONES || op >= COUNT(ops) || lacks_value)
            return case_fail(from->job->error,
                             "DB_STENCIL_CONTROL: Vulkan has no twin for operation %u", op);
        *results[i] = ops[op];
    }
    return true;
}

static bool set_depth_stencil(const source *from, fixed_state *state)
{
    uint32_t control = word_or(from, DB_DEPTH_CONTROL, 0);
    state->depth_stencil = (VkPipelineDepthStencilStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .stencilTestEnable = field(control, 0, 1),
        .depthTestEnable = field(control, 1, 1),
        .depthWriteEnable = field(control, 2, 1),
        .depthCompareOp = (VkCompareOp)field(control, 4, 3),
    };
    return stencil_face(from, 0, &state->depth_stencil.front) &&
           stencil_face(from, field(control, 7, 1), &state->depth_stencil.back);
}

/* `half` is the colour's or the alpha's 16 bits of CB_BLENDn_CONTROL. */
static bool blend_equation(uint32_t half, VkBlendFactor *source_factor, VkBlendOp *op,
                           VkBlendFactor *target_factor)
{
#define PAIR(name) VK_BLEND_FACTOR_##name, VK_BLEND_FACTOR_ONE_MINUS_##name
    static const VkBlendFactor factors[] = {VK_BLEND_FACTOR_ZERO,
                                            VK_BLEND_FACTOR_ONE,
                                            PAIR(SRC_COLOR),
                                            PAIR(SRC_ALPHA),
                                            PAIR(DST_ALPHA),
                                            PAIR(DST_COLOR),
                                            VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
                                            VK_BLEND_FACTOR_MAX_ENUM,
                                            VK_BLEND_FACTOR_MAX_ENUM,
                                            PAIR(CONSTANT_COLOR),
                                            PAIR(SRC1_COLOR),
                                            PAIR(SRC1_ALPHA),
                                            PAIR(CONSTANT_ALPHA)};
    static const VkBlendOp ops[] = {VK_BLEND_OP_ADD, VK_BLEND_OP_SUBTRACT, VK_BLEND_OP_MIN,
                                    VK_BLEND_OP_MAX, VK_BLEND_OP_REVERSE_SUBTRACT};
    if (field(half, 0, 5) >= COUNT(factors) || field(half, 5, 3) >= COUNT(ops) ||
        field(half, 8, 5) >= COUNT(factors))
        return false;
    *source_factor = factors[field(half, 0, 5)];
    *op = ops[field(half, 5, 3)];
    *target_factor = factors[field(half, 8, 5)];
    return *source_factor != VK_BLEND_FACTOR_MAX_ENUM && *target_factor != VK_BLEND_FACTOR_MAX_ENUM;
}

/* CB_TARGET_MASK names the shader's components, which COMP_SWAP sends to the target's channels. */
static VkColorComponentFlags write_mask(const source *from, uint32_t target)
{
    static const uint8_t components[4][4][4] = {
        {{0}, {1}, {2}, {3}},
        {{0, 1}, {0, 3}, {1, 0}, {3, 0}},
        {{0, 1, 2}, {0, 1, 3}, {2, 1, 0}, {3, 1, 0}},
        {{0, 1, 2, 3}, {2, 1, 0, 3}, {3, 2, 1, 0}, {3, 0, 1, 2}}};
    uint32_t channels = from->draw->targets[target].format.channels;
    uint32_t swap =
        field(word_or(from, GCNSPV_REG_CB_COLOR0_INFO + target * COLOR_INFO_STRIDE, 0), 11, 2);
    uint32_t enabled = field(word_or(from, CB_TARGET_MASK, UINT32_MAX), 4 * target, 4);
    uint32_t mask = 0;
    for (uint32_t i = 0; i < channels; i++)
        mask |= field(enabled, components[channels - 1][swap][i], 1) << i;
    return mask & field(from->targets_written, 4 * target, 4);
}

static bool set_blending(const source *from, uint32_t color_count, fixed_state *state)
{
    state->blend = (VkPipelineColorBlendStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = color_count,
        .pAttachments = state->attachments,
    };
    for (uint32_t i = 0; i < 4; i++)
        state->blend.blendConstants[i] = float_or(from, CB_BLEND_RED + i, 0);
    for (uint32_t i = 0; i < color_count; i++) {
        VkPipelineColorBlendAttachmentState *a = &state->attachments[i];
        uint32_t control = word_or(from, GCNSPV_REG_CB_BLEND0_CONTROL + i, 0);
        uint32_t number = from->draw->targets[i].format.number_format;
        a->colorWriteMask = write_mask(from, i);
        a->blendEnable = field(control, 30, 1) && a->colorWriteMask &&
                         number != GCNSPV_NUMBER_UINT && number != GCNSPV_NUMBER_SINT;
        if (a->blendEnable &&
            (!blend_equation(control, &a->srcColorBlendFactor, &a->colorBlendOp,
                             &a->dstColorBlendFactor) ||
             !blend_equation(field(control, 29, 1) ? control >> 16 : control,
                             &a->srcAlphaBlendFactor, &a->alphaBlendOp, &a->dstAlphaBlendFactor)))
            return case_fail(from->job->error, "CB_BLEND%u_CONTROL: Vulkan has no twin for 0x%x", i,
                             control);
    }
    return true;
}

bool vulkan_restarts_primitives(const guest_case *guest)
{
    enum { VGT_MULTI_PRIM_IB_RESET_EN = 0xa2a5 };
    return guest->draw.index_size && case_register(guest->stages, VGT_MULTI_PRIM_IB_RESET_EN) & 1;
}

bool vulkan_fixed_state(const vulkan_pipeline *pipeline, uint32_t color_count, fixed_state *state)
{
    const guest_case *guest = pipeline->memory->guest;
    const gcnspv_module *first = pipeline->stages.list[0].module;
    source from = {.job = pipeline->memory->job,
                   .draw = &guest->draw,
                   .stage = &guest->stages[guest->stage_count - 1]};
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        from.module_flags |= pipeline->stages.list[i].module->flags;
        from.targets_written |= pipeline->stages.list[i].module->targets_written;
    }
    *state = (fixed_state){
        .assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                     .topology = (VkPrimitiveTopology)first->topology,
                     .primitiveRestartEnable =
                         vulkan_restarts_primitives(guest) && !pipeline->memory->work.buffer},
        .tessellation = {VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                         .patchControlPoints = first->patch_control_points},
    };
    return set_viewports(&from, state) && set_rasterization(&from, state) &&
           set_depth_stencil(&from, state) && set_blending(&from, color_count, state);
}
