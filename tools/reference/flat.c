/* FLAT, GLOBAL and SCRATCH. */
#include "tools/reference/memory.h"

/* The lanes' dwords are interleaved. gfx7 counts the wave's offset in units of 256 bytes. */
static uint8_t *private_place(const wave *w, uint32_t offset, unsigned lane, unsigned size)
{
    uint64_t swizzled = ((uint64_t)(offset / 4) * lane_count(w) + lane) * 4 + offset % 4;
    if (is_gfx7(w))
        return place_within(w->scratch, w->machine->scratch_size,
                            256ull * w->scalars[GCN_FLAT_SCRATCH_HI] + swizzled, size);
    return scratch_place(w, w->flat_scratch, swizzled, size);
}

static uint64_t read_address_part(const wave *w, gcn_operand operand, unsigned dwords,
                                  unsigned lane)
{
    return read_operand(w, operand, dwords == 2 ? GCN_TYPE_B64 : GCN_TYPE_B32, lane);
}

static uint64_t lane_address(const wave *w, unsigned lane)
{
    const gcn_memory *memory = &w->inst.memory;
    return read_address_part(w, memory->base, memory->base_dwords, 0) +
           read_address_part(w, memory->address, memory->address_dwords, lane) +
           (op_has(w, GCN_ADDTID) ? 4 * lane : 0) + (uint64_t)(int64_t)memory->offset;
}

static uint8_t *locate(const wave *w, uint64_t address, unsigned lane, unsigned size)
{
    uint64_t aperture = w->inst.encoding == GCN_ENC_FLAT ? address >> 32 : 0;
    if (w->inst.encoding == GCN_ENC_SCRATCH || aperture == PRIVATE_APERTURE)
        return private_place(w, (uint32_t)address, lane, size);
    if (aperture == SHARED_APERTURE)
        return lds_place(w, (uint32_t)address, size);
    return guest_place(w, address, size);
}

void run_flat(wave *w)
{
    unsigned size = element_size(w);
    for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++) {
        uint64_t address = lane_address(w, lane);
        uint8_t *places[MAX_ELEMENTS] = {NULL};
        for (unsigned i = 0; i < element_count(w); i++)
            places[i] = locate(w, address + i * size, lane, size);
        access_lane(w, lane, places);
        report_resident(w, lane);
    }
}
