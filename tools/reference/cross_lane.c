/* Instructions in which a lane reads another lane. */
#include "tools/reference/wave.h"

#define NO_LANE MAX_LANES
#define ROW 16u

/* Reads src[0] of a lane that may be missing or off. Returns false if that disables the reader. */
static bool fetch(const wave *w, unsigned source, bool fetch_inactive, bool zero_if_missing,
                  uint32_t *value)
{
    bool present = source != NO_LANE && (fetch_inactive || bit(exec_mask(w), source));
    *value = present ? read_word(w, w->inst.src[0], source) : 0;
    return present || zero_if_missing;
}

static unsigned quad_permute(uint32_t selects, unsigned lane)
{
    return (lane & ~3u) + field(selects, 2 * (lane % 4), 2);
}

static unsigned dpp16_source(uint32_t control, unsigned lane)
{
    unsigned amount = control % ROW;
    unsigned column = lane % ROW;
    unsigned row = lane - column;
    switch (control) {
    case GCN_DPP_WAVE_SHL: return lane < 63 ? lane + 1 : NO_LANE;
    case GCN_DPP_WAVE_ROL: return (lane + 1) % 64;
    case GCN_DPP_WAVE_SHR: return lane > 0 ? lane - 1 : NO_LANE;
    case GCN_DPP_WAVE_ROR: return (lane + 63) % 64;
    case GCN_DPP_ROW_BCAST15: return row > 0 ? row - 1 : NO_LANE;
    case GCN_DPP_ROW_BCAST31: return lane > 31 ? 31 : NO_LANE;
    default: break;
    }
    switch (control - amount) {
    case GCN_DPP_ROW_SHL: return column + amount < ROW ? lane + amount : NO_LANE;
    case GCN_DPP_ROW_SHR: return column >= amount ? lane - amount : NO_LANE;
    case GCN_DPP_ROW_ROR: return row + (column - amount) % ROW;
    case GCN_DPP_ROW_MIRROR: return lane ^ (control == GCN_DPP_ROW_MIRROR ? 15 : 7);
    case GCN_DPP_ROW_SHARE: return row + amount;
    case GCN_DPP_ROW_XMASK: return lane ^ amount;
    default: return quad_permute(control, lane);
    }
}

bool read_dpp(const wave *w, unsigned lane, uint32_t *value)
{
    const gcn_dpp *dpp = &w->inst.dpp;
    if (w->inst.extension == GCN_EXT_DPP8)
        return fetch(w, (lane & ~7u) + field(dpp->control, 3 * (lane % 8), 3), dpp->fetch_inactive,
                     true, value);
    return fetch(w, dpp16_source(dpp->control, lane), dpp->fetch_inactive, dpp->bound_ctrl,
                 value) &&
           bit(dpp->row_mask, lane / ROW) && bit(dpp->bank_mask, lane % ROW / 4);
}

static void write_lanes(wave *w, uint64_t mask, const uint32_t *values)
{
    for (unsigned lane = 0; find_lane(mask, &lane); lane++)
        *vgpr(w, w->inst.dst, lane) = values[lane];
}

static void permute_rows(wave *w, unsigned row_flip)
{
    const gcn_inst *inst = &w->inst;
    uint64_t selects =
        (uint64_t)read_word(w, inst->src[2], 0) << 32 | read_word(w, inst->src[1], 0);
    uint32_t values[MAX_LANES] = {0};
    uint64_t written = 0;
    for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++) {
        unsigned source = ((lane - lane % ROW) ^ row_flip) + field(selects, 4 * (lane % ROW), 4);
        if (fetch(w, source, bit(inst->op_sel, 0), bit(inst->op_sel, 1), &values[lane]))
            written |= 1ull << lane;
    }
    write_lanes(w, written, values);
}

/* Within a half of the wave. gfx7 has only the last two modes. */
static unsigned swizzle_source(const wave *w, unsigned lane)
{
    uint32_t pattern = (uint32_t)w->inst.memory.offset;
    uint32_t mask = field(pattern, 0, 5);
    uint32_t middle = field(pattern, 5, 5);
    if (pattern >= 0xe000 && !is_gfx7(w))
        return (unsigned)reverse_bits(lane, 5) >> count_ones(mask) | (lane & mask);
    if (pattern >= 0xc000 && !is_gfx7(w))
        return (lane & mask) | ((bit(pattern, 10) ? lane - middle : lane + middle) & ~mask);
    if (bit(pattern, 15))
        return quad_permute(pattern, lane);
    return ((lane & mask) | middle) ^ field(pattern, 10, 5);
}

static unsigned in_same_half(unsigned lane, unsigned other)
{
    return (lane & 32) | (other & 31);
}

static unsigned addressed_lane(const wave *w, unsigned lane)
{
    const gcn_memory *memory = &w->inst.memory;
    return in_same_half(lane, (read_word(w, memory->address, lane) + (uint32_t)memory->offset) / 4);
}

static uint32_t read_if_active(const wave *w, gcn_operand operand, unsigned lane)
{
    return bit(exec_mask(w), lane) ? read_word(w, operand, lane) : 0;
}

static void permute_through_lds(wave *w)
{
    const gcn_memory *memory = &w->inst.memory;
    uint32_t values[MAX_LANES] = {0};
    for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++) {
        if (w->inst.op == GCN_OP_DS_PERMUTE_B32)
            values[addressed_lane(w, lane)] = read_word(w, memory->data, lane);
        else if (w->inst.op == GCN_OP_DS_BPERMUTE_B32)
            values[lane] = read_if_active(w, memory->data, addressed_lane(w, lane));
        else
            values[lane] =
                read_if_active(w, memory->address, in_same_half(lane, swizzle_source(w, lane)));
    }
    write_lanes(w, exec_mask(w), values);
}

static unsigned selected_lane(const wave *w)
{
    return read_word(w, w->inst.src[1], 0) % lane_count(w);
}

static void read_lane(wave *w, unsigned lane)
{
    write_scalar(w, w->inst.dst, 0, read_word(w, w->inst.src[0], lane));
}

bool run_lane_exchange(wave *w)
{
    switch ((gcn_op)w->inst.op) {
    case GCN_OP_V_READFIRSTLANE_B32: read_lane(w, first_active_lane(w)); break;
    case GCN_OP_V_READLANE_B32: read_lane(w, selected_lane(w)); break;
    case GCN_OP_V_WRITELANE_B32:
        *vgpr(w, w->inst.dst, selected_lane(w)) = read_word(w, w->inst.src[0], 0);
        break;
    case GCN_OP_V_PERMLANE16_B32: permute_rows(w, 0); break;
    case GCN_OP_V_PERMLANEX16_B32: permute_rows(w, ROW); break;
    case GCN_OP_DS_SWIZZLE_B32:
    case GCN_OP_DS_PERMUTE_B32:
    case GCN_OP_DS_BPERMUTE_B32: permute_through_lds(w); break;
    default: return false;
    }
    return true;
}
