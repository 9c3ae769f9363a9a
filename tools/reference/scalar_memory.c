/* SMRD and SMEM. */
#include "tools/reference/descriptor.h"
#include "tools/reference/memory.h"

#define MAX_DWORDS 16

static uint8_t *locate(const wave *w, unsigned skip, unsigned size)
{
    const gcn_memory *memory = &w->inst.memory;
    uint64_t scalar_offset = read_word(w, memory->soffset, 0) & ~3u;
    uint64_t offset = (uint64_t)(gcn_scalar_offset(memory) & ~3) + skip;
    if (op_has(w, GCN_SCRATCH))
        return scratch_place(w, read_operand(w, memory->base, GCN_TYPE_B64, 0),
                             64 * read_word(w, memory->soffset, 0) + offset, size);
    if (!op_has(w, GCN_BUFFER)) {
        uint64_t base = read_operand(w, memory->base, GCN_TYPE_B64, 0);
        return guest_place(w, base + scalar_offset + offset, size);
    }
    /* Only the base, the stride and the number of records count. */
    descriptor buffer = fetch_descriptor(w);
    uint64_t buffer_size = (uint64_t)buffer.records * (buffer.stride ? buffer.stride : 1);
    offset += scalar_offset;
    return offset < buffer_size ? guest_place(w, buffer.base + offset, size) : NULL;
}

/* The destination may overlap the base, so nothing is written until all is read. */
static void load(wave *w)
{
    uint32_t values[MAX_DWORDS];
    unsigned count = element_count(w);
    for (unsigned i = 0; i < count; i++)
        values[i] = (uint32_t)load_bytes(locate(w, 4 * i, 4), 4);
    for (unsigned i = 0; i < count; i++)
        write_scalar(w, w->inst.dst, i, values[i]);
}

static void store(wave *w)
{
    for (unsigned i = 0; i < element_count(w); i++)
        store_bytes(locate(w, 4 * i, 4), 4, read_scalar(w, w->inst.memory.data, i));
}

void run_scalar_memory(wave *w)
{
    const gcn_op_info *info = op_info(w);
    if (info->kind == GCN_KIND_LOAD)
        load(w);
    else if (info->kind == GCN_KIND_STORE)
        store(w);
    else if (info->kind == GCN_KIND_ATOMIC)
        run_atomic(w, 0, locate(w, 0, info->bytes));
    else if (w->inst.op == GCN_OP_S_GET_WAVEID_IN_WORKGROUP)
        write_scalar(w, w->inst.dst, 0, w->index);
    else /* s_memtime and s_memrealtime */
        write_operand(w, w->inst.dst, GCN_TYPE_B64, 0, w->machine->clock);
}
