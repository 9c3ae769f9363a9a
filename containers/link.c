/* SPI_PS_INPUT_CNTL_n, which no file holds because it depends on both stages. */
#include "containers/container.h"

enum {
    OFFSET_MASK = 0x1f,
    OFFSET_SPECIAL = 0x20, /* the default value or, with FLAT_SHADE, each vertex's own bits */
    DEFAULT_VAL_SHIFT = 8,
    FLAT_SHADE = 1 << 10,
    FP16_INTERP_MODE = 1 << 19,
    USE_DEFAULT_ATTR1 = 1 << 20,
    DEFAULT_VAL_ATTR1_SHIFT = 21,
    ATTR0_VALID = 1 << 24,
    ATTR1_VALID = 1 << 25
};

static uint32_t half_fields(const gcnspv_semantic *input)
{
    return (input->flags & GCNSPV_SEMANTIC_HALF_LOW ? FP16_INTERP_MODE | ATTR0_VALID : 0u) |
           (input->flags & GCNSPV_SEMANTIC_HALF_HIGH ? FP16_INTERP_MODE | ATTR1_VALID : 0u);
}

uint32_t pixel_input_control(const gcnspv_semantic *input, uint32_t parameter)
{
    uint32_t control = parameter & OFFSET_MASK;
    if (input->flags & GCNSPV_SEMANTIC_CUSTOM)
        return control | FLAT_SHADE | OFFSET_SPECIAL;
    return control | (input->flags & GCNSPV_SEMANTIC_FLAT ? FLAT_SHADE : half_fields(input));
}

static uint32_t default_control(const gcnspv_semantic *input)
{
    uint32_t control = OFFSET_SPECIAL | (input->defaults[0] & 3u) << DEFAULT_VAL_SHIFT;
    if (input->flags & GCNSPV_SEMANTIC_HALF_HIGH)
        control |= USE_DEFAULT_ATTR1 | (input->defaults[1] & 3u) << DEFAULT_VAL_ATTR1_SHIFT;
    return control | half_fields(input);
}

/* The OpenGL ES compiler numbers each stage's varyings by themselves, and the driver links them by
 * name. */
static uint32_t linked_control(const gcnspv_container *vertex, const gcnspv_semantic *input,
                               const char *name)
{
    for (uint32_t i = 0; i < vertex->output_count; i++) {
        const char *output_name = vertex->output_names[i];
        if (name && output_name ? strcmp(name, output_name) == 0
                                : vertex->outputs[i].number == input->number)
            return pixel_input_control(input, vertex->outputs[i].index);
    }
    return default_control(input);
}

static bool is_whole(const gcnspv_container *c)
{
    return is_usable(c) && c->status == GCNSPV_OK;
}

uint32_t gcnspv_container_link(const gcnspv_container *vertex, const gcnspv_container *pixel,
                               gcnspv_register registers[GCNSPV_MAX_PIXEL_INPUTS])
{
    if (!is_whole(vertex) || !is_whole(pixel) || !registers || pixel->role != GCNSPV_ROLE_PIXEL)
        return 0;
    for (uint32_t i = 0; i < pixel->input_count; i++)
        registers[i] =
            (gcnspv_register){GCNSPV_REG_SPI_PS_INPUT_CNTL_0 + i,
                              linked_control(vertex, &pixel->inputs[i], pixel->input_names[i])};
    return pixel->input_count;
}
