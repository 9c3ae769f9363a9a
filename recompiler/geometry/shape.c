#include "recompiler/geometry/shape.h"

#include <string.h>

#include "recompiler/support/bits.h"

enum { MAX_CONTROL_POINTS = 32, MAX_VERTICES = 1024, MAX_GROUP = 256, NO_LIMIT = 0x7ff };
enum { ON_CHIP = 3, DYNAMIC_HULL = 1 << 8, LARGEST_OFF_CHIP = 32768, PATCH_LIST = 10 };

static const struct {
    uint8_t corners;
    uint8_t step;
    uint8_t topology; /* a VkPrimitiveTopology */
} inputs[] = {
    [1] = {1, 1, 0},  [2] = {2, 2, 1},  [3] = {2, 1, 2},  [4] = {3, 3, 3},
    [5] = {3, 1, 5},  [6] = {3, 1, 4},  [10] = {4, 4, 6}, [11] = {4, 1, 7},
    [12] = {6, 6, 8}, [13] = {6, 2, 9}, [17] = {3, 3, 3},
};

static const uint8_t list_types[] = {0, PRIMITIVE_POINTS, PRIMITIVE_LINES, PRIMITIVE_TRIANGLES};

static void require(workspace *space, bool holds, const char *reason)
{
    if (!holds)
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "%s", reason);
}

static uint32_t or_else(uint32_t value, uint32_t otherwise)
{
    return value ? value : otherwise;
}

void assume_shape(uint32_t parts, route_key *key)
{
    enum { THREE_POINTS = 1 | 3 << 8 | 3 << 14, TRIANGLES = SPIRV_TRIANGLES | 2 << 5 };
    enum { ITEM = 128, VERTICES = 16 };
    uint32_t *registers = key->registers;
    if (parts & (PART_LOCAL | PART_HULL | PART_DOMAIN)) {
        key->vertex.primitive = PRIMITIVE_PATCHES;
        registers[SHAPE_TESSELLATOR] = or_else(registers[SHAPE_TESSELLATOR], TRIANGLES);
        registers[SHAPE_PATCHES] = or_else(registers[SHAPE_PATCHES], THREE_POINTS);
    }
    if (!(parts & (PART_EXPORT | PART_GEOMETRY | PART_COPY)))
        return;
    if (!registers[SHAPE_MAX_VERTICES]) {
        registers[SHAPE_MAX_VERTICES] = VERTICES;
        registers[SHAPE_OUTPUT] = or_else(registers[SHAPE_OUTPUT], 2);
    }
    registers[SHAPE_ESGS_ITEM] = or_else(registers[SHAPE_ESGS_ITEM], ITEM);
    registers[SHAPE_VERTEX_ITEM] = or_else(registers[SHAPE_VERTEX_ITEM], ITEM);
    registers[SHAPE_GSVS_ITEM] = or_else(
        registers[SHAPE_GSVS_ITEM], registers[SHAPE_VERTEX_ITEM] * registers[SHAPE_MAX_VERTICES]);
}

static void read_input(workspace *space, uint32_t type, draw_shape *shape)
{
    if (type >= COUNT_OF(inputs) || !inputs[type].corners ||
        (type == PRIMITIVE_RECTANGLES && shape->parts != PART_PRIMITIVE))
        workspace_fail(
            space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
            "VGT_PRIMITIVE_TYPE is %u, which is not supported as the input of a geometry "
            "or primitive shader",
            type);
    shape->input_topology = inputs[type].topology;
    shape->input_corners = shape->corners = inputs[type].corners;
    shape->input_step = inputs[type].step;
}

static void read_tessellator(workspace *space, const uint32_t *registers, tessellator_shape *out)
{
    uint32_t control = registers[SHAPE_TESSELLATOR];
    *out = (tessellator_shape){bit_field(control, 0, 2), bit_field(control, 2, 3),
                               bit_field(control, 5, 3), .max_level = MAX_LEVEL};
    if (out->spacing == 1)
        workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "spacing by powers of two is not supported");
    if (out->domain == SPIRV_ISOLINES && out->makes != SPIRV_MAKES_POINTS)
        out->makes = SPIRV_MAKES_LINES;
    require(space,
            out->domain <= SPIRV_QUADS && out->spacing <= SPIRV_EVEN_SPACING &&
                out->makes <= SPIRV_MAKES_COUNTERCLOCKWISE &&
                (out->makes != SPIRV_MAKES_LINES || out->domain == SPIRV_ISOLINES),
            "VGT_TF_PARAM names a domain, a spacing or an output that the tessellator lacks");
    float level = 0;
    memcpy(&level, &registers[SHAPE_MAX_LEVEL], sizeof(level));
    if (level > 0 && level < MAX_LEVEL)
        out->max_level = level < 1 ? 1 : level;
    out->outer_count = 2 + out->domain;
    out->inner_count = out->domain;
}

static void read_patches(workspace *space, gcnspv_isa isa, const uint32_t *registers,
                         draw_shape *shape)
{
    uint32_t config = registers[SHAPE_PATCHES];
    require(space, shape->input_type == PRIMITIVE_PATCHES,
            "a draw with tessellation needs VGT_PRIMITIVE_TYPE to be 9, for patches");
    shape->input_topology = PATCH_LIST;
    shape->most_patches = bit_field(config, 0, 8);
    shape->input_corners = shape->input_step = bit_field(config, 8, 6);
    shape->output_points = bit_field(config, 14, 6);
    require(space,
            shape->most_patches && shape->input_corners - 1 < MAX_CONTROL_POINTS &&
                shape->output_points - 1 < MAX_CONTROL_POINTS,
            "VGT_LS_HS_CONFIG must give a patch or more, and 1 to 32 control points in and out");
    shape->off_chip_size =
        (uint32_t)LARGEST_OFF_CHIP >>
        bit_field(registers[SHAPE_OFF_CHIP], isa == GCNSPV_ISA_GFX10_3 ? 10 : 9, 2);
    read_tessellator(space, registers, &shape->tessellator);
    /* A control word comes first, which says where the group's outputs are. */
    if (isa == GCNSPV_ISA_GFX7 && registers[SHAPE_STAGES] & DYNAMIC_HULL)
        shape->tessellator.first_factor = 4;
    shape->corners = min_u32(shape->tessellator.makes + 1, 3);
}

static void read_geometry(workspace *space, const uint32_t *registers, draw_shape *shape)
{
    uint32_t instancing = registers[SHAPE_INVOCATIONS];
    shape->invocations = instancing & 1 ? max_u32(bit_field(instancing, 2, 7), 1) : 1;
    shape->most_vertices = registers[SHAPE_MAX_VERTICES];
    shape->vertex_item = registers[SHAPE_VERTEX_ITEM];
    shape->geometry_item = registers[SHAPE_GSVS_ITEM];
    shape->output_corners = registers[SHAPE_OUTPUT] + 1;
    require(space, shape->output_corners <= 3,
            "VGT_GS_OUT_PRIM_TYPE must be points, line strips or triangle strips");
    require(space, shape->most_vertices - 1 < MAX_VERTICES,
            "VGT_GS_MAX_VERT_OUT must be from 1 to 1024");
    if (shape->parts & PART_PRIMITIVE) {
        require(space, shape->most_vertices <= MAX_GROUP,
                "a primitive shader's VGT_GS_MAX_VERT_OUT must not exceed 256");
        return;
    }
    shape->is_on_chip = registers[SHAPE_MODE] >> 21 == ON_CHIP;
    require(space, shape->geometry_item && (shape->vertex_item || !shape->is_on_chip),
            "VGT_GSVS_RING_ITEMSIZE, and on chip VGT_GS_VERT_ITEMSIZE, must be given");
}

static void read_limits(const uint32_t *registers, draw_shape *shape)
{
    uint32_t limits =
        shape->is_on_chip || shape->parts & PART_PRIMITIVE ? registers[SHAPE_ON_CHIP] : 0;
    shape->group_vertices = or_else(bit_field(limits, 0, 11), NO_LIMIT);
    shape->group_primitives = or_else(bit_field(limits, 11, 11), NO_LIMIT);
    shape->group_invocations = or_else(bit_field(limits, 22, 10), NO_LIMIT);
    shape->group_outputs = min_u32(or_else(registers[SHAPE_MAX_OUTPUT], MAX_GROUP), MAX_GROUP);
}

void read_shape(workspace *space, gcnspv_isa isa, uint32_t parts, const route_key *key,
                draw_shape *shape)
{
    *shape = (draw_shape){.parts = parts,
                          .step_rates = {key->step_rates[0], key->step_rates[1]},
                          .input_type = key->vertex.primitive,
                          .invocations = 1,
                          .export_item = key->registers[SHAPE_ESGS_ITEM]};
    if (is_tessellated(shape))
        read_patches(space, isa, key->registers, shape);
    else
        read_input(space, shape->input_type, shape);
    if (parts & (PART_EXPORT | PART_GEOMETRY | PART_COPY)) {
        read_geometry(space, key->registers, shape);
    } else if (shape->corners > 3) {
        workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "a primitive shader that culls takes no primitives with adjacency");
    } else {
        shape->output_corners = shape->corners;
        shape->export_item = or_else(shape->export_item, 1);
    }
    read_limits(key->registers, shape);
    shape->output_type = shape->input_type == PRIMITIVE_RECTANGLES
                             ? PRIMITIVE_RECTANGLES
                             : list_types[shape->output_corners];
}
