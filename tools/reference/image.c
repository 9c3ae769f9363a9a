/* MIMG, but for ray intersection: loads, stores, atomics and queries, and every result's VGPRs. */
#include "tools/reference/image.h"
#include "tools/common/floats.h"
#include "tools/reference/memory.h"

#include <string.h>

/* What an instruction without a sampler addresses. */
typedef struct place {
    uint32_t level;
    uint32_t at[3];
    uint32_t sample;
} place;

static place place_of(const image *view, const image_address *address)
{
    return (place){view->shape >= SHAPE_MSAA ? 0 : (uint32_t)address->lod,
                   {(uint32_t)address->at[0], (uint32_t)address->at[1], (uint32_t)address->at[2]},
                   (uint32_t)address->sample};
}

static uint8_t *bytes_at(const wave *w, const image *view, const place *p)
{
    return locate_texel(w, view, p->level, p->at, p->sample);
}

static bool is_packed(const wave *w)
{
    return strstr(op_info(w)->name, "_pck") != NULL;
}

static unsigned component_mask(const wave *w)
{
    if (op_info(w)->kind == GCN_KIND_GATHER)
        return 0xf;
    return w->inst.image.dmask ? w->inst.image.dmask : 1;
}

static unsigned component_width(const wave *w)
{
    return w->inst.image.d16 ? 16 : 32;
}

static texel load_packed(const wave *w, const image *view, const place *p)
{
    const uint8_t *bytes = bytes_at(w, view, p);
    unsigned size = view->format.layout.size;
    texel value = {{0}};
    if (bytes)
        memcpy(value.channels, bytes, size);
    if (size < 4 && op_has(w, GCN_SIGNED))
        value.channels[0] = (uint32_t)sign_extend(value.channels[0], 8 * size);
    return value;
}

static texel load(const wave *w, const image *view, const place *p)
{
    if (is_packed(w) && view->format.coding != CODING_FMASK)
        return load_packed(w, view, p);
    if (w->inst.op != GCN_OP_IMAGE_MSAA_LOAD)
        return apply_selects(view, fetch_texel(w, view, p->level, p->at, p->sample));
    texel samples;
    for (uint32_t i = 0; i < 4; i++)
        samples.channels[i] =
            apply_selects(view, fetch_texel(w, view, p->level, p->at, p->sample + i)).channels[0];
    return samples;
}

static texel resource_info(const image *view, uint32_t level)
{
    texel info = {{0, 0, 0, view->levels}};
    if (level >= view->levels)
        return info;
    for (unsigned axis = 0; axis < 3; axis++)
        info.channels[axis] = level_size(view, level, axis);
    info.channels[view->shape == SHAPE_1D_ARRAY ? 1 : 2] *= view->layers;
    return info;
}

static texel read_data(wave *w, unsigned lane)
{
    texel data = {{0}};
    unsigned width = component_width(w);
    for (unsigned i = 0, at = 0; i < 4; i++) {
        if (!bit(component_mask(w), i))
            continue;
        data.channels[i] = field(*vgpr(w, w->inst.memory.data + at / 32, lane), at % 32, width);
        at += width;
    }
    return data;
}

/* The selects apply in reverse: a channel takes the first component that would load it, or 0. */
static void store(wave *w, const image *view, const place *p, unsigned lane)
{
    uint8_t *bytes = bytes_at(w, view, p);
    texel data = read_data(w, lane);
    if (!bytes || view->format.coding == CODING_FMASK)
        return;
    if (is_packed(w)) {
        memcpy(bytes, data.channels, view->format.layout.size);
        return;
    }
    texel value = {{0}};
    for (unsigned i = 4; i-- > 0;)
        if (view->selects[i] >= SELECT_X)
            value.channels[view->selects[i] - SELECT_X] = data.channels[i];
    write_texel(&view->format, bytes, value, w->inst.image.d16);
}

static atomic image_atomic(const wave *w)
{
    gcn_atomic operation = (gcn_atomic)op_info(w)->atomic;
    bool has_two_operands = operation == GCN_ATOMIC_CMPSWAP || operation == GCN_ATOMIC_FCMPSWAP;
    return (atomic){operation, 4 * count_ones(component_mask(w)) >> has_two_operands};
}

static void modify(wave *w, uint8_t *bytes, unsigned lane)
{
    atomic op = image_atomic(w);
    texel data = read_data(w, lane);
    const uint8_t *operands = (const uint8_t *)data.channels;
    uint64_t old = apply_atomic(w, op, bytes, load_bytes(operands, op.size),
                                load_bytes(operands + op.size, op.size));
    for (unsigned i = 0; w->inst.dst != GCN_NONE && i < w->inst.dst_dwords; i++)
        *vgpr(w, w->inst.dst + i, lane) = i < op.size / 4 ? field(old, 32 * i, 32) : 0;
}

/* The dwords that are left over, such as the status of TFE and LWE, get 0. */
static void write_result(wave *w, texel value, bool is_float, unsigned lane)
{
    uint32_t dwords[5] = {0};
    unsigned width = component_width(w);
    for (unsigned i = 0, at = 0; i < 4; i++) {
        if (!bit(component_mask(w), i))
            continue;
        uint64_t bits = value.channels[i];
        if (width == 16 && is_float)
            bits = float_encode(FLOAT16, single_value(value.channels[i]), ROUND_NEAREST_EVEN);
        dwords[at / 32] |= field(bits, 0, width) << at % 32;
        at += width;
    }
    for (unsigned i = 0; i < w->inst.dst_dwords; i++)
        *vgpr(w, w->inst.dst + i, lane) = dwords[i];
}

/* A quad's addresses are all read before a result can replace one. */
static void run_with_sampler(wave *w, image *view)
{
    sampler s = fetch_sampler(w, view);
    texel_format *format = &view->format;
    format->is_srgb |= s.forces_degamma && has_srgb_twin(format);
    format->is_srgb &= !s.skips_degamma;
    bool is_float = !has_integers(format) || op_info(w)->address & GCN_ADDRESS_COMPARE ||
                    w->inst.op == GCN_OP_IMAGE_GET_LOD;
    for (unsigned first = 0; first < lane_count(w); first += 4) {
        image_address quad[4];
        for (unsigned i = 0; i < 4; i++)
            quad[i] = read_image_address(w, view, first + i);
        for (unsigned lane = first; lane < first + 4; lane++)
            if (bit(exec_mask(w), lane))
                write_result(w, run_sampler(w, view, &s, quad, lane), is_float, lane);
    }
}

static void run_without_sampler(wave *w, const image *view, unsigned lane)
{
    image_address address = read_image_address(w, view, lane);
    place p = place_of(view, &address);
    switch ((gcn_kind)op_info(w)->kind) {
    case GCN_KIND_STORE_FORMAT: store(w, view, &p, lane); break;
    case GCN_KIND_ATOMIC: modify(w, bytes_at(w, view, &p), lane); break;
    case GCN_KIND_LOAD_FORMAT:
        write_result(w, load(w, view, &p), !has_integers(&view->format) && !is_packed(w), lane);
        break;
    default: write_result(w, resource_info(view, p.level), false, lane);
    }
}

/* Says why the instruction has no defined result on this image, and returns false. */
static bool check_use(const wave *w, const image *view, case_error *why)
{
    const texel_format *format = &view->format;
    gcn_kind kind = (gcn_kind)op_info(w)->kind;
    if (format->refusal)
        return case_fail(why, "the reference engine doesn't know %s formats", format->refusal);
    if (view->is_null)
        return true;
    if (op_has(w, GCN_SAMPLER) && view->shape >= SHAPE_MSAA)
        return case_fail(why, "a multisampled image can't be sampled");
    if (kind == GCN_KIND_STORE_FORMAT && format->block_size[0] > 1 && !is_packed(w))
        return case_fail(why, "a format of blocks can't be stored to");
    unsigned size = image_atomic(w).size;
    if (kind == GCN_KIND_ATOMIC && ((size != 4 && size != 8) || size != format->layout.size))
        return case_fail(why, "its dmask doesn't fit texels of %u bytes", format->layout.size);
    return true;
}

void run_image(wave *w)
{
    image view = fetch_image(w);
    case_error why;
    if (!check_use(w, &view, &why)) {
        wave_fail(w, why.text);
    } else if (view.is_null) {
        for (unsigned lane = 0; w->inst.dst != GCN_NONE && find_lane(exec_mask(w), &lane); lane++)
            write_result(w, (texel){{0}}, false, lane);
    } else if (op_has(w, GCN_SAMPLER)) {
        run_with_sampler(w, &view);
    } else {
        for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++)
            run_without_sampler(w, &view, lane);
    }
}
