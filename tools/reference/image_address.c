/* Reads the address operands of an image instruction. */
#include "tools/common/floats.h"
#include "tools/reference/image.h"

typedef struct address_reader {
    wave *w;
    unsigned lane;
    unsigned halves; /* read so far */
} address_reader;

static void start_dword(address_reader *r)
{
    r->halves += r->halves % 2;
}

/* On gfx7 the T# decides how many there are, so they may run past the last VGPR. */
static uint32_t take_bits(address_reader *r, bool is_half)
{
    const gcn_inst *inst = &r->w->inst;
    unsigned index = r->halves / 2;
    unsigned operand = inst->image.nsa ? (unsigned)GCN_VGPR0 + inst->image.nsa_vgprs[index]
                                       : inst->memory.address + index;
    uint32_t dword = *vgpr(r->w, operand < GCN_NONE ? operand : GCN_VGPR0, r->lane);
    unsigned at = 16 * (r->halves % 2);
    r->halves += is_half ? 1 : 2;
    return is_half ? field(dword, at, 16) : dword;
}

static double take(address_reader *r, bool is_half)
{
    uint32_t bits = take_bits(r, is_half);
    return op_has(r->w, GCN_SAMPLER) ? float_decode(is_half ? FLOAT16 : FLOAT32, bits) : bits;
}

static image_shape operand_shape(const wave *w, image_shape shape)
{
    if (!is_gfx7(w))
        return (image_shape)w->inst.image.dim;
    bool has_slice = w->inst.image.da;
    switch (shape) {
    case SHAPE_1D:
    case SHAPE_1D_ARRAY: return has_slice ? SHAPE_1D_ARRAY : SHAPE_1D;
    case SHAPE_2D:
    case SHAPE_2D_ARRAY: return has_slice ? SHAPE_2D_ARRAY : SHAPE_2D;
    case SHAPE_MSAA:
    case SHAPE_MSAA_ARRAY: return has_slice ? SHAPE_MSAA_ARRAY : SHAPE_MSAA;
    default: return shape;
    }
}

static void read_coordinates(address_reader *r, const image *view, image_shape shape,
                             image_address *out)
{
    bool a16 = r->w->inst.image.a16;
    for (unsigned axis = 0; axis < axis_count(shape); axis++)
        out->at[axis] = take(r, a16);
    if (shape >= SHAPE_CUBE && shape != SHAPE_MSAA)
        out->at[2] = take(r, a16);
    if (shape >= SHAPE_MSAA)
        out->sample = take(r, a16);
    /* A coordinate that the image has no use for is ignored. */
    if (axis_count(view->shape) == 1)
        out->at[1] = 0;
    if (view->shape == SHAPE_1D || view->shape == SHAPE_2D || view->shape == SHAPE_MSAA)
        out->at[2] = 0;
}

image_address read_image_address(wave *w, const image *view, unsigned lane)
{
    unsigned parts = op_info(w)->address;
    image_shape shape = operand_shape(w, view->shape);
    address_reader r = {w, lane, 0};
    image_address out = {0};
    if (parts & GCN_ADDRESS_OFFSET) {
        uint32_t packed = take_bits(&r, false);
        for (unsigned axis = 0; axis < 3; axis++)
            out.offsets[axis] = (int)sign_extend(packed >> 8 * axis, 6);
    }
    if (parts & GCN_ADDRESS_BIAS)
        out.bias = take(&r, w->inst.image.a16);
    start_dword(&r);
    if (parts & GCN_ADDRESS_COMPARE)
        out.reference = take(&r, false);
    for (unsigned direction = 0; direction < 2 && parts & GCN_ADDRESS_DERIVATIVES; direction++) {
        for (unsigned axis = 0; axis < axis_count(shape); axis++)
            out.gradients[direction][axis] = take(&r, parts & GCN_ADDRESS_G16);
        start_dword(&r);
    }
    if (parts & GCN_ADDRESS_COORDINATES)
        read_coordinates(&r, view, shape, &out);
    if (parts & (GCN_ADDRESS_LOD | GCN_ADDRESS_CLAMP))
        out.lod = take(&r, w->inst.image.a16);
    return out;
}
