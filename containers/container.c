#include "containers/container.h"

#include <stdarg.h>
#include <stdio.h>

void container_begin(gcnspv_container *c, gcnspv_container_kind kind, uint64_t offset)
{
    *c = (gcnspv_container){.struct_size = c->struct_size, .kind = kind, .offset = (size_t)offset};
    if (kind == GCNSPV_CONTAINER_NONE)
        return;
    c->isa = kind <= GCNSPV_CONTAINER_PS4_CODE ? GCNSPV_ISA_GFX7 : GCNSPV_ISA_GFX1013;
    c->wave_size = 64;
}

bool container_fail(gcnspv_container *c, gcnspv_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(c->message, sizeof c->message, format, arguments);
    va_end(arguments);
    c->status = status;
    return false;
}

static bool too_many(gcnspv_container *c, int limit, const char *what)
{
    return container_fail(c, GCNSPV_ERROR_LIMIT, "the header has more than %d %s", limit, what);
}

static uint32_t register_index(const gcnspv_container *c, uint32_t offset)
{
    uint32_t i = 0;
    while (i < c->register_count && c->registers[i].offset != offset)
        i++;
    return i;
}

bool container_set_register(gcnspv_container *c, uint32_t offset, uint32_t value)
{
    uint32_t i = register_index(c, offset);
    if (i == GCNSPV_CONTAINER_MAX_REGISTERS)
        return too_many(c, GCNSPV_CONTAINER_MAX_REGISTERS, "registers");
    c->registers[i] = (gcnspv_register){offset, value};
    c->register_count += i == c->register_count;
    return true;
}

uint32_t container_register(const gcnspv_container *c, uint32_t offset)
{
    uint32_t i = register_index(c, offset);
    return i < c->register_count ? c->registers[i].value : 0;
}

bool container_set_scratch(gcnspv_container *c, uint32_t words_per_lane)
{
    enum { WORDS_PER_UNIT = 256, WAVESIZE_SHIFT = 12, WAVESIZE_MAX = 0x1fff };
    uint32_t units = (words_per_lane * c->wave_size + WORDS_PER_UNIT - 1) / WORDS_PER_UNIT;
    if (units > WAVESIZE_MAX)
        return DAMAGED(c, "%u words of scratch for each lane are more than the hardware can give",
                       words_per_lane);
    uint32_t offset = c->stage == GCNSPV_STAGE_COMPUTE ? GCNSPV_REG_COMPUTE_TMPRING_SIZE
                                                       : GCNSPV_REG_SPI_TMPRING_SIZE;
    return !units || container_set_register(c, offset, units << WAVESIZE_SHIFT);
}

bool container_add_slot(gcnspv_container *c, gcnspv_usage_slot slot)
{
    if (c->slot_count == GCNSPV_CONTAINER_MAX_SLOTS)
        return too_many(c, GCNSPV_CONTAINER_MAX_SLOTS, "usage slots");
    c->slots[c->slot_count++] = slot;
    return true;
}

/* With no vertex shader to link it to, input n reads parameter n. That is also what an absent
 * register means, so only an input that is not interpolated plainly needs one. */
static bool add_pixel_input(gcnspv_container *c, gcnspv_semantic *input)
{
    uint32_t n = c->input_count;
    if (n == GCNSPV_MAX_PIXEL_INPUTS)
        return DAMAGED(c, "the pixel shader has more inputs than the hardware's %d",
                       GCNSPV_MAX_PIXEL_INPUTS);
    input->index = (uint8_t)n;
    return !(input->flags & ~GCNSPV_SEMANTIC_LINEAR) ||
           container_set_register(c, GCNSPV_REG_SPI_PS_INPUT_CNTL_0 + n,
                                  pixel_input_control(input, n));
}

static bool add_vertex_input(gcnspv_container *c, const gcnspv_semantic *input)
{
    if (input->components > 4 || input->index + input->components > 256)
        return DAMAGED(c, "input semantic %u has %u components from v%u", c->input_count,
                       input->components, input->index);
    if (input->components)
        c->vertex_inputs[c->vertex_input_count++] =
            (gcnspv_vertex_input){c->input_count, input->index, input->components};
    return true;
}

bool container_add_input(gcnspv_container *c, gcnspv_semantic input)
{
    if (c->input_count == GCNSPV_CONTAINER_MAX_SEMANTICS)
        return too_many(c, GCNSPV_CONTAINER_MAX_SEMANTICS, "input semantics");
    if (c->role == GCNSPV_ROLE_PIXEL && !add_pixel_input(c, &input))
        return false;
    if (c->role == GCNSPV_ROLE_VERTEX && !add_vertex_input(c, &input))
        return false;
    c->inputs[c->input_count++] = input;
    return true;
}

bool container_add_output(gcnspv_container *c, gcnspv_semantic output)
{
    if (c->output_count == GCNSPV_CONTAINER_MAX_SEMANTICS)
        return too_many(c, GCNSPV_CONTAINER_MAX_SEMANTICS, "output semantics");
    c->outputs[c->output_count++] = output;
    return true;
}
