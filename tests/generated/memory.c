/* Statements that use buffers and LDS, with no race among lanes or waves. */
#include "tests/generated/writer.h"

/* Each region of LDS has a word for every lane of the group. */
typedef enum lds_region {
    LDS_PRIVATE,  /* a lane touches only its own word */
    LDS_LOCKSTEP, /* a lane touches the words of its wave */
    LDS_EXCHANGE, /* a lane writes its own word, and reads any between two barriers */
    LDS_COUNTERS  /* any lane applies one commutative operation, and reads between two barriers */
} lds_region;

/* A row starts with the hash. The first row's second word is shared, as LDS_COUNTERS is. */
enum { SHARED_WORD = 4, ROW_PRIVATE = 8, REGION_BYTES = 4 * MAX_THREADS };

static const struct {
    gcn_op buffer;
    gcn_op lds;
} commutative[] = {{GCN_OP_BUFFER_ATOMIC_ADD, GCN_OP_DS_ADD_U32},
                   {GCN_OP_BUFFER_ATOMIC_SUB, GCN_OP_DS_SUB_U32},
                   {GCN_OP_BUFFER_ATOMIC_XOR, GCN_OP_DS_XOR_B32},
                   {GCN_OP_BUFFER_ATOMIC_UMAX, GCN_OP_DS_MAX_U32},
                   {GCN_OP_BUFFER_ATOMIC_SMIN, GCN_OP_DS_MIN_I32}};

static void put_access(writer *w, gcn_op op, unsigned dst, gcn_memory memory)
{
    put_inst(w, (gcn_inst){.op = (uint16_t)op, .dst = (gcn_operand)dst, .memory = memory});
    if (dst || memory.glc || gcn_info(op)->kind == GCN_KIND_LOAD)
        put_control(w, GCN_OP_S_WAITCNT);
}

void put_scalar_load(writer *w, gcn_op op, unsigned dst, unsigned base, unsigned offset)
{
    put_access(w, op, dst, (gcn_memory){.base = (gcn_operand)base, .soffset = (gcn_operand)offset});
}

/* An address of 0 is none. */
static gcn_memory buffer_operands(unsigned data, unsigned base, unsigned address, uint32_t offset)
{
    return (gcn_memory){.offset = (int32_t)offset,
                        .address = (gcn_operand)address,
                        .data = (gcn_operand)data,
                        .base = (gcn_operand)base,
                        .soffset = GCN_INT_0,
                        .offen = address != 0};
}

void put_buffer_access(writer *w, gcn_op op, unsigned data, unsigned base, unsigned address,
                       uint32_t offset)
{
    put_access(w, op, 0, buffer_operands(data, base, address, offset));
}

void put_data_share(writer *w, gcn_op op, unsigned dst, unsigned address, unsigned data,
                    uint32_t offset)
{
    if (is_gfx7(w))
        put_move(w, GCN_M0, GCN_INT_MINUS_1); /* the size of LDS */
    put_access(w, op, gcn_info(op)->ds_dst_dwords ? dst : 0,
               (gcn_memory){.offset = (int32_t)offset,
                            .address = (gcn_operand)address,
                            .data = (gcn_operand)data,
                            .data1 = gcn_info(op)->ds_data_count == 2 ? V_POOL : 0});
}

void put_ending(writer *w)
{
    put_buffer_access(w, GCN_OP_BUFFER_STORE_DWORD, V_HASH, S_OUTPUT, V_ROW, 0);
    put_control(w, GCN_OP_S_ENDPGM);
}

/* An offset into `size` bytes that is aligned for the op. */
static uint32_t offset_within(writer *w, gcn_op op, uint32_t size)
{
    uint32_t bytes = gcn_info(op)->bytes;
    uint32_t step = bytes < 4 ? bytes : 4;
    return step * below(w, (size - bytes) / step + 1);
}

/* About half of the offsets with the wide mask are out of range. */
bool write_input_load(writer *w)
{
    static const gcn_op ops[] = {GCN_OP_BUFFER_LOAD_DWORD, GCN_OP_BUFFER_LOAD_DWORD,
                                 GCN_OP_BUFFER_LOAD_UBYTE, GCN_OP_BUFFER_LOAD_SSHORT,
                                 GCN_OP_BUFFER_LOAD_DWORDX2};
    uint32_t mask = (chance(w, 30) ? 2 * INPUT_BYTES : INPUT_BYTES / 2) - 16;
    if (chance(w, 30)) {
        gcn_operand dst = scalar_target(w);
        put(w, GCN_OP_S_LSHL_B32, S_TEMP, scalar_source(w), constant(w, 4));
        put(w, GCN_OP_S_AND_B32, S_TEMP, S_TEMP, constant(w, mask));
        put_scalar_load(w, GCN_OP_S_BUFFER_LOAD_DWORD, dst, S_INPUT, S_TEMP);
        use_scalar(w, dst);
        return true;
    }
    gcn_op op = PICK(w, ops);
    put(w, GCN_OP_V_LSHLREV_B32, V_TEMP, constant(w, 4), vector_source(w));
    put(w, GCN_OP_V_AND_B32, V_TEMP, constant(w, mask), V_TEMP);
    uint32_t offset = offset_within(w, op, 16);
    put_buffer_access(w, op, vgpr_pair(w), S_INPUT, V_TEMP, offset);
    return true;
}

bool write_row_access(writer *w)
{
    static const gcn_op ops[] = {
        GCN_OP_BUFFER_STORE_DWORD,    GCN_OP_BUFFER_STORE_DWORD, GCN_OP_BUFFER_STORE_DWORD,
        GCN_OP_BUFFER_STORE_BYTE,     GCN_OP_BUFFER_STORE_SHORT, GCN_OP_BUFFER_STORE_DWORDX2,
        GCN_OP_BUFFER_LOAD_DWORD,     GCN_OP_BUFFER_LOAD_DWORD,  GCN_OP_BUFFER_LOAD_SBYTE,
        GCN_OP_BUFFER_ATOMIC_ADD,     GCN_OP_BUFFER_ATOMIC_SWAP, GCN_OP_BUFFER_ATOMIC_UMIN,
        GCN_OP_BUFFER_ATOMIC_CMPSWAP, GCN_OP_BUFFER_ATOMIC_INC};
    gcn_op op = PICK(w, ops);
    uint32_t offset = ROW_PRIVATE + offset_within(w, op, 12);
    gcn_memory memory = buffer_operands(vgpr_pair(w), S_OUTPUT, V_ROW, offset);
    memory.glc = chance(w, 50);
    put_access(w, op, 0, memory);
    return true;
}

static void put_barrier(writer *w)
{
    put_control(w, GCN_OP_S_WAITCNT);
    put_control(w, GCN_OP_S_BARRIER);
}

/* Returns the region's offset. The first use of a region has the prologue fill it. */
static uint32_t use_region(writer *w, lds_region region)
{
    uint32_t offset = region * REGION_BYTES;
    if (w->lds_regions >> region & 1)
        return offset;
    w->lds_regions |= 1u << region;
    frame here = w->frame;
    w->frame = (frame){.section = SECTION_PROLOGUE};
    put_data_share(w, GCN_OP_DS_WRITE_B32, 0, V_SLOT, pool_vgpr(w), offset);
    if (region == LDS_LOCKSTEP && is_one_wave(w))
        put_data_share(w, GCN_OP_DS_WRITE_B32, 0, V_SLOT, V_THREAD,
                       offset + 4 * group_threads(w->script));
    if (region >= LDS_EXCHANGE)
        put_barrier(w);
    w->frame = here;
    return offset;
}

/* Keeps the address in V_TEMP among the words of launched lanes. */
static void clamp_to_group(writer *w)
{
    put(w, GCN_OP_V_MIN_U32, V_TEMP, constant(w, 4 * (group_threads(w->script) - 1)), V_TEMP);
}

static void put_group_address(writer *w, uint32_t word_mask)
{
    put(w, GCN_OP_V_AND_B32, V_TEMP, constant(w, word_mask), vector_source(w));
    put(w, GCN_OP_V_LSHLREV_B32, V_TEMP, constant(w, 2), V_TEMP);
    clamp_to_group(w);
}

bool write_shared_atomic(writer *w)
{
    uint32_t which = w->profile.shared_atomic % COUNT(commutative);
    gcn_operand data = vector_source(w);
    if (!w->profile.has_barriers || chance(w, 40)) {
        put_buffer_access(w, commutative[which].buffer, data, S_OUTPUT, 0, SHARED_WORD);
        return true;
    }
    uint32_t offset = use_region(w, LDS_COUNTERS);
    put_group_address(w, 3);
    put_data_share(w, commutative[which].lds, 0, V_TEMP, data, offset);
    return true;
}

bool write_private_lds(writer *w)
{
    static const gcn_op ops[] = {
        GCN_OP_DS_WRITE_B32,   GCN_OP_DS_WRITE_B32,      GCN_OP_DS_WRITE_B8,
        GCN_OP_DS_WRITE_B16,   GCN_OP_DS_READ_B32,       GCN_OP_DS_READ_B32,
        GCN_OP_DS_READ_I8,     GCN_OP_DS_READ_U16,       GCN_OP_DS_ADD_RTN_U32,
        GCN_OP_DS_MAX_RTN_I32, GCN_OP_DS_WRXCHG_RTN_B32, GCN_OP_DS_CMPST_RTN_B32,
        GCN_OP_DS_DEC_RTN_U32, GCN_OP_DS_OR_B32};
    uint32_t region = use_region(w, LDS_PRIVATE);
    gcn_op op = PICK(w, ops);
    uint32_t offset = region + offset_within(w, op, 4);
    gcn_operand data = vector_source(w);
    put_data_share(w, op, pool_vgpr(w), V_SLOT, data, offset);
    if (!gcn_info(op)->ds_dst_dwords && chance(w, 50))
        put_data_share(w, GCN_OP_DS_READ_B32, pool_vgpr(w), V_SLOT, 0, region);
    return true;
}

static void put_neighbour_address(writer *w)
{
    uint32_t distance = 1 + below(w, w->script->target.wave_size - 1);
    put(w, GCN_OP_V_XOR_B32, V_TEMP, constant(w, 4 * distance), V_SLOT);
}

/* A lone access, some words on from the lane's own. A group of one wave has filled twice its size.
 */
static void put_shifted_access(writer *w, uint32_t region)
{
    uint32_t most = group_threads(w->script) < 3 ? group_threads(w->script) : 3;
    uint32_t offset = region + 4 * below(w, most + 1);
    gcn_operand data = pool_vgpr(w);
    put_data_share(w, chance(w, 50) ? GCN_OP_DS_WRITE_B32 : GCN_OP_DS_READ_B32, data, V_SLOT, data,
                   offset);
    if (w->profile.talks)
        observe(w, data);
}

/* The read is always observed. Without one, the recompiler takes a group of several waves not to
 * rely on lockstep, and says so in a caveat. */
bool write_lockstep_lds(writer *w)
{
    if (is_divergent(w) && !w->profile.crosses_lanes && !w->profile.talks && !risks(w))
        return false;
    uint32_t offset = use_region(w, LDS_LOCKSTEP);
    if (is_one_wave(w) && chance(w, 60)) {
        put_shifted_access(w, offset);
        return true;
    }
    bool scatters = chance(w, 30);
    gcn_operand data = vector_source(w);
    if (scatters)
        put_neighbour_address(w);
    put_data_share(w, chance(w, 75) ? GCN_OP_DS_WRITE_B32 : GCN_OP_DS_ADD_U32, 0,
                   scatters ? V_TEMP : V_SLOT, data, offset);
    put_neighbour_address(w);
    clamp_to_group(w);
    gcn_operand dst = pool_vgpr(w);
    put_data_share(w, GCN_OP_DS_READ_B32, dst, V_TEMP, 0, offset);
    observe(w, dst);
    return true;
}

/* Barriers come in pairs. So even where waves wait at different ones, or have ended, all that run
 * are reading or all are writing. */
bool write_barrier_exchange(writer *w)
{
    if (!w->profile.has_barriers || (!is_even(w) && chance(w, 70)))
        return false;
    bool reads_counters = w->lds_regions >> LDS_COUNTERS & 1 && chance(w, 60);
    uint32_t offset = use_region(w, reads_counters ? LDS_COUNTERS : LDS_EXCHANGE);
    if (!reads_counters)
        put_data_share(w, GCN_OP_DS_WRITE_B32, 0, V_SLOT, vector_source(w), offset);
    put_barrier(w);
    put_group_address(w, reads_counters ? 3 : MAX_THREADS - 1);
    put_data_share(w, GCN_OP_DS_READ_B32, pool_vgpr(w), V_TEMP, 0, offset);
    put_control(w, GCN_OP_S_BARRIER);
    return true;
}
