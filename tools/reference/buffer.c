/* MUBUF and MTBUF. */
#include "tools/reference/descriptor.h"
#include "tools/reference/memory.h"

/* One lane's access. */
typedef struct access {
    const descriptor *buffer;
    uint64_t base; /* with addr64's pointer */
    uint32_t index;
    uint32_t offset;
    uint32_t scalar_offset;
} access;

static access lane_access(const wave *w, const descriptor *buffer, unsigned lane)
{
    const gcn_memory *memory = &w->inst.memory;
    access a = {.buffer = buffer,
                .base = buffer->base,
                .index = buffer->add_lane ? lane : 0,
                .offset = (uint32_t)memory->offset,
                .scalar_offset = read_word(w, memory->soffset, 0)};
    if (memory->addr64)
        a.base += read_operand(w, memory->address, GCN_TYPE_B64, lane);
    if (memory->idxen)
        a.index += read_word(w, memory->address, lane);
    if (memory->offen)
        a.offset += read_word(w, (gcn_operand)(memory->address + memory->idxen), lane);
    return a;
}

static bool in_range_on_gfx7(const wave *w, const access *a, uint64_t offset)
{
    const descriptor *buffer = a->buffer;
    if (w->inst.memory.addr64)
        return true;
    if (buffer->stride == 0)
        return offset + a->scalar_offset < buffer->records;
    bool indexed = w->inst.memory.idxen || buffer->add_lane;
    return a->index < buffer->records && (!indexed || offset < buffer->stride);
}

/* Checks the `size` bytes that lie `skip` bytes into the access. */
static bool in_range(const wave *w, const access *a, unsigned skip, unsigned size)
{
    const descriptor *buffer = a->buffer;
    uint64_t offset = (uint64_t)a->offset + skip;
    if (!buffer->is_buffer || buffer->format.channels == 0)
        return false;
    if (is_gfx7(w))
        return in_range_on_gfx7(w, a, offset);
    switch (buffer->check) {
    case CHECK_STRUCTURED: return a->index < buffer->records && offset < buffer->stride;
    case CHECK_INDEX: return a->index < buffer->records;
    case CHECK_EMPTY: return buffer->records != 0;
    default:
        if (buffer->swizzle_element && buffer->stride)
            return a->index < buffer->records && offset + size <= buffer->stride;
        return offset + size + a->scalar_offset <= buffer->records;
    }
}

static uint8_t *locate(const wave *w, const access *a, unsigned skip, unsigned size)
{
    const descriptor *buffer = a->buffer;
    uint32_t element = buffer->swizzle_element;
    uint32_t offset = a->offset + skip;
    /* LLVM lets a negative base spill into the stride and the swizzle. */
    if (w->inst.memory.addr64)
        return guest_place(w, a->base + a->scalar_offset + offset, size);
    if (!element)
        return guest_place(w, a->base + a->scalar_offset + (a->index * buffer->stride + offset),
                           size);
    uint32_t lanes = buffer->index_stride;
    offset = (a->index / lanes * buffer->stride + offset / element * element) * lanes +
             a->index % lanes * element + offset % element;
    if (w->machine->scratch_size && buffer->add_lane && buffer->stride == 0)
        return scratch_place(w, a->base, a->scalar_offset + offset, size);
    return guest_place(w, a->base + a->scalar_offset + offset, size);
}

static void access_untyped(wave *w, const access *a, unsigned lane)
{
    uint8_t *places[MAX_ELEMENTS] = {NULL};
    unsigned size = element_size(w);
    for (unsigned i = 0; i < element_count(w); i++)
        if (in_range(w, a, i * size, size))
            places[i] = locate(w, a, i * size, size);
    access_lane(w, lane, places);
}

/* A formatted element is aligned as one channel is, or as a dword if the channels are packed. */
static uint8_t *locate_channel(const wave *w, const access *a, unsigned channel, unsigned *size,
                               unsigned *shift)
{
    const buffer_format *format = &a->buffer->format;
    unsigned at = 0;
    for (unsigned i = 0; i < channel; i++)
        at += format->widths[i];
    *size = format->widths[0] % 8 ? 4 : format->widths[0] / 8u;
    *shift = at % (8 * *size);
    if (!in_range(w, a, 0, format->size))
        return NULL;
    return locate(w, a, (at - *shift) / 8, *size);
}

static uint32_t load_component(const wave *w, const access *a, unsigned select)
{
    const buffer_format *format = &a->buffer->format;
    bool d16 = op_has(w, GCN_D16);
    unsigned channel = select - SELECT_X;
    if (select == SELECT_ONE && format->channels)
        return texel_channel_one(format->number, d16);
    if (select < SELECT_X || !in_range(w, a, 0, format->size))
        return 0;
    if (channel >= format->channels)
        return channel == 3 ? texel_channel_one(format->number, d16) : 0;
    unsigned size;
    unsigned shift;
    const uint8_t *place = locate_channel(w, a, channel, &size, &shift);
    unsigned width = format->widths[channel];
    return unpack_texel_channel(format->number, width, field(load_bytes(place, size), shift, width),
                                d16);
}

/* Where a component lies in the VGPRs, in bits from the first one's lowest. */
static unsigned component_width(const wave *w)
{
    return op_has(w, GCN_D16) ? 16 : 32;
}

static unsigned component_position(const wave *w, unsigned component)
{
    return op_has(w, GCN_D16_HI) ? 16 : component * component_width(w);
}

static void load_formatted(wave *w, const access *a, unsigned lane)
{
    for (unsigned i = 0; i < op_info(w)->components; i++) {
        uint32_t value = load_component(w, a, a->buffer->selects[i]);
        unsigned at = component_position(w, i);
        if (w->inst.memory.lds) {
            load_into_lds(w, lane, value);
            return;
        }
        uint32_t *target = vgpr(w, w->inst.dst + at / 32, lane);
        *target = (uint32_t)with_field(*target, at % 32, component_width(w), value);
    }
}

/* The selects apply in reverse: a channel takes the first component that would load it, or 0. */
static uint32_t value_for_channel(wave *w, const access *a, unsigned lane, unsigned channel)
{
    for (unsigned i = 0; i < op_info(w)->components; i++) {
        unsigned at = component_position(w, i);
        if (a->buffer->selects[i] == SELECT_X + channel)
            return field(*vgpr(w, w->inst.memory.data + at / 32, lane), at % 32,
                         component_width(w));
    }
    return 0;
}

static void store_formatted(wave *w, const access *a, unsigned lane)
{
    const buffer_format *format = &a->buffer->format;
    for (unsigned channel = 0; channel < format->channels; channel++) {
        unsigned size;
        unsigned shift;
        unsigned width = format->widths[channel];
        uint8_t *place = locate_channel(w, a, channel, &size, &shift);
        uint32_t bits = pack_texel_channel(
            format->number, width, value_for_channel(w, a, lane, channel), op_has(w, GCN_D16));
        store_bytes(place, size, with_field(load_bytes(place, size), shift, width, bits));
    }
}

/* MTBUF brings its own format, but can't make an unbound buffer valid. */
static void use_instruction_format(const wave *w, descriptor *buffer)
{
    if (buffer->format.channels)
        buffer->format = decode_format(w, w->inst.memory.format);
    for (unsigned i = 0; i < 4; i++)
        buffer->selects[i] = (uint8_t)(i < buffer->format.channels ? SELECT_X + i : SELECT_ZERO);
}

void run_buffer(wave *w)
{
    descriptor buffer = fetch_descriptor(w);
    if (w->inst.encoding == GCN_ENC_MTBUF)
        use_instruction_format(w, &buffer);
    for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++) {
        access a = lane_access(w, &buffer, lane);
        if (op_info(w)->kind == GCN_KIND_LOAD_FORMAT)
            load_formatted(w, &a, lane);
        else if (op_info(w)->kind == GCN_KIND_STORE_FORMAT)
            store_formatted(w, &a, lane);
        else
            access_untyped(w, &a, lane);
        report_resident(w, lane);
    }
}
