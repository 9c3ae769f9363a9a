/* SMRD, SMEM, DS, MUBUF, MTBUF, FLAT, SCRATCH, GLOBAL, MIMG and EXP. */
#include "decoder/reader.h"

static bool is_compare_swap(const gcn_op_info *info)
{
    return info->atomic == GCN_ATOMIC_CMPSWAP || info->atomic == GCN_ATOMIC_FCMPSWAP;
}

static bool is_load(const gcn_op_info *info)
{
    return info->kind == GCN_KIND_LOAD || info->kind == GCN_KIND_LOAD_FORMAT;
}

static bool has_data(const gcn_op_info *info)
{
    return info->kind == GCN_KIND_STORE || info->kind == GCN_KIND_STORE_FORMAT ||
           info->kind == GCN_KIND_ATOMIC;
}

/* Of the value that is loaded, stored or returned. */
static inline unsigned value_dwords(const gcn_op_info *info)
{
    if (info->components)
        return info->flags & GCN_D16 ? (info->components + 1u) / 2 : info->components;
    return (info->bytes + 3u) / 4;
}

static unsigned data_dwords(const gcn_op_info *info)
{
    return value_dwords(info) * (is_compare_swap(info) ? 2 : 1);
}

static inline void set_dst(gcn_reader *r, uint32_t number, unsigned dwords)
{
    r->inst->dst = vgprs(r, number, dwords);
    r->inst->dst_dwords = (uint8_t)dwords;
}

static inline void set_data(gcn_reader *r, uint32_t number, unsigned dwords)
{
    r->inst->memory.data = vgprs(r, number, dwords);
    r->inst->memory.data_dwords = (uint8_t)dwords;
}

static inline void set_address(gcn_reader *r, uint32_t number, unsigned dwords)
{
    r->inst->memory.address = vgprs(r, number, dwords);
    r->inst->memory.address_dwords = (uint8_t)dwords;
}

static inline void set_base(gcn_reader *r, uint32_t code, unsigned dwords)
{
    r->inst->memory.base = scalar(r, code, dwords);
    r->inst->memory.base_dwords = (uint8_t)dwords;
}

/* ---- Scalar memory ---- */

static gcn_operand scalar_data(gcn_reader *r, uint32_t code, unsigned dwords)
{
    require(r, code < GCN_M0 || code == GCN_NULL);
    return scalar(r, code, dwords);
}

static void read_scalar_operands(gcn_reader *r, const gcn_op_info *info, uint32_t sdata,
                                 uint32_t sbase)
{
    gcn_inst *inst = r->inst;
    if (!(info->flags & GCN_NO_ADDRESS))
        set_base(r, 2 * sbase, info->flags & GCN_BUFFER ? 4 : 2);
    if (has_data(info)) {
        inst->memory.data_dwords = (uint8_t)data_dwords(info);
        inst->memory.data = scalar_data(r, sdata, inst->memory.data_dwords);
    }
    if (is_load(info) || (info->kind == GCN_KIND_ATOMIC && inst->memory.glc))
        inst->dst_dwords = info->bytes / 4;
    else
        inst->dst_dwords = (uint8_t)dwords_of(r, info->dst);
    if (inst->dst_dwords)
        inst->dst = scalar_data(r, sdata, inst->dst_dwords);
}

void gcn_read_smrd(gcn_reader *r, uint32_t word)
{
    gcn_memory *memory = &r->inst->memory;
    const gcn_op_info *info = take_op(r, GCN_ENC_SMEM, GCN_SLOT_SMEM + field(word, 26, 22));
    read_scalar_operands(r, info, field(word, 21, 15), field(word, 14, 9));
    if (info->flags & GCN_NO_ADDRESS)
        return;

    uint32_t offset = field(word, 7, 0);
    if (bit(word, 8)) {
        memory->offset = (int32_t)(4 * offset);
    } else if (offset == GCN_LITERAL) {
        offset = take_word(r, 1);
        memory->offset = (int32_t)(4 * offset & INT32_MAX);
        memory->offset1 = (int32_t)(offset >> 29);
        memory->literal_offset = true;
    } else {
        memory->soffset = scalar_register(r, offset, 1);
    }
}

void gcn_read_smem(gcn_reader *r, uint32_t word)
{
    gcn_inst *inst = r->inst;
    const gcn_op_info *info = take_op(r, GCN_ENC_SMEM, GCN_SLOT_SMEM + field(word, 25, 18));
    uint32_t second = take_word(r, 1);
    if (info->bytes) {
        inst->memory.glc = bit(word, 16);
        inst->memory.dlc = bit(word, 14);
    } else if (inst->op == GCN_OP_S_ATC_PROBE || inst->op == GCN_OP_S_ATC_PROBE_BUFFER) {
        inst->simm16 = field8(word, 12, 6);
    }
    read_scalar_operands(r, info, field(word, 12, 6), field(word, 5, 0));
    if (info->flags & GCN_NO_ADDRESS)
        return;

    inst->memory.offset = signed_field(second, 20);
    require(r, inst->memory.offset >= 0 || !(info->flags & GCN_BUFFER));
    if (field(second, 31, 25) != GCN_NULL)
        inst->memory.soffset = scalar(r, field(second, 31, 25), 1);
}

/* ---- Data share ---- */

void gcn_read_ds(gcn_reader *r, uint32_t word)
{
    gcn_memory *memory = &r->inst->memory;
    const gcn_op_info *info = take_op(r, GCN_ENC_DS, GCN_SLOT_DS + field(word, 25, 18));
    uint32_t second = take_word(r, 1);

    memory->gds = bit(word, 17);
    require(r, memory->gds || !(info->flags & GCN_GDS_ONLY));
    if (info->flags & GCN_PAIR) {
        uint32_t scale = info->bytes * (info->flags & GCN_ST64 ? 64u : 1u);
        memory->offset = (int32_t)(field(word, 7, 0) * scale);
        memory->offset1 = (int32_t)(field(word, 15, 8) * scale);
    } else {
        memory->offset = (int32_t)field(word, 15, 0);
    }
    if (!(info->flags & GCN_NO_ADDRESS))
        set_address(r, field(second, 7, 0), 1);
    if (info->ds_data_count > 0)
        set_data(r, field(second, 15, 8), info->ds_data_dwords);
    if (info->ds_data_count > 1)
        memory->data1 = vgprs(r, field(second, 23, 16), info->ds_data_dwords);
    if (info->ds_dst_dwords)
        set_dst(r, field(second, 31, 24), info->ds_dst_dwords);
}

/* ---- Buffers and flat memory ---- */

/* Call it once the flags are read: they decide what comes back. */
static inline void read_values(gcn_reader *r, const gcn_op_info *info, uint32_t vdata,
                               uint32_t vdst)
{
    const gcn_memory *memory = &r->inst->memory;
    if (is_load(info)) {
        if (!memory->lds)
            set_dst(r, vdst, value_dwords(info) + memory->tfe);
        return;
    }
    require(r, !memory->lds);
    set_data(r, vdata, data_dwords(info));
    if (info->kind == GCN_KIND_ATOMIC && memory->glc)
        set_dst(r, vdst, value_dwords(info));
}

static void read_buffer(gcn_reader *r, const gcn_op_info *info, uint32_t word, uint32_t second)
{
    gcn_memory *memory = &r->inst->memory;
    memory->offset = (int32_t)field(word, 11, 0);
    memory->offen = bit(word, 12);
    memory->idxen = bit(word, 13);
    memory->glc = bit(word, 14);
    *(is_gfx7(r) ? &memory->addr64 : &memory->dlc) = bit(word, 15);
    memory->slc = bit(second, 22);
    memory->tfe = bit(second, 23);

    unsigned address_dwords = (unsigned)memory->offen + memory->idxen;
    if (memory->addr64) {
        require(r, address_dwords == 0);
        address_dwords = 2;
    }
    if (address_dwords)
        set_address(r, field(second, 7, 0), address_dwords);
    set_base(r, 4 * field(second, 20, 16), 4);
    memory->soffset = scalar(r, field(second, 31, 24), 1);
    read_values(r, info, field(second, 15, 8), field(second, 15, 8));
}

void gcn_read_mubuf(gcn_reader *r, uint32_t word)
{
    uint32_t opcode = is_gfx7(r) ? field(word, 24, 18) : field(word, 25, 18);
    const gcn_op_info *info = take_op(r, GCN_ENC_MUBUF, GCN_SLOT_MUBUF + opcode);
    uint32_t second = take_word(r, 1);
    if (info->kind == GCN_KIND_CACHE)
        return;
    r->inst->memory.lds = bit(word, 16);
    read_buffer(r, info, word, second);
}

void gcn_read_mtbuf(gcn_reader *r, uint32_t word)
{
    uint32_t second = take_word(r, 1);
    uint32_t opcode = field(word, 18, 16) + (!is_gfx7(r) && bit(second, 21) ? 8 : 0);
    const gcn_op_info *info = take_op(r, GCN_ENC_MTBUF, GCN_SLOT_MTBUF + opcode);
    r->inst->memory.format = field8(word, 25, 19);
    read_buffer(r, info, word, second);
}

static void read_segment_address(gcn_reader *r, const gcn_op_info *info, uint32_t second)
{
    /* Both null and exec_hi mean "no SGPR". In gfx10.3's scratch, exec_hi means "no VGPR" too. */
    uint32_t saddr = field(second, 22, 16);
    bool has_base = saddr != GCN_NULL && saddr != GCN_EXEC_HI;
    unsigned address_dwords;
    if (r->inst->encoding == GCN_ENC_GLOBAL) {
        address_dwords = info->flags & GCN_NO_ADDRESS ? 0 : has_base ? 1 : 2;
    } else {
        bool offset_only = saddr == GCN_EXEC_HI && r->isa == GCNSPV_ISA_GFX10_3;
        address_dwords = !has_base && !offset_only;
    }
    if (has_base)
        set_base(r, saddr, r->inst->encoding == GCN_ENC_GLOBAL ? 2 : 1);
    if (address_dwords)
        set_address(r, field(second, 7, 0), address_dwords);
}

void gcn_read_flat(gcn_reader *r, uint32_t word)
{
    enum { FLAT, SCRATCH, GLOBAL, SEGMENT_OPCODES = GCN_SLOT_SCRATCH - GCN_SLOT_FLAT };
    gcn_memory *memory = &r->inst->memory;
    uint32_t segment = is_gfx7(r) ? FLAT : field(word, 15, 14);
    if (segment > GLOBAL)
        return;
    const gcn_op_info *info =
        take_op(r, (gcn_encoding)(GCN_ENC_FLAT + segment),
                GCN_SLOT_FLAT + segment * SEGMENT_OPCODES + field(word, 24, 18));
    uint32_t second = take_word(r, 1);

    memory->glc = bit(word, 16);
    memory->slc = bit(word, 17);
    if (is_gfx7(r)) {
        memory->tfe = bit(second, 23);
    } else {
        memory->offset = segment == FLAT ? (int32_t)field(word, 10, 0) : signed_field(word, 11);
        memory->dlc = bit(word, 12);
        memory->lds = bit(word, 13);
    }
    if (segment == FLAT) {
        require(r, !memory->lds);
        set_address(r, field(second, 7, 0), 2);
    } else {
        read_segment_address(r, info, second);
    }
    read_values(r, info, field(second, 15, 8), field(second, 31, 24));
}

/* ---- Images and exports ---- */

static unsigned count_bits4(unsigned bits)
{
    return (bits & 1) + (bits >> 1 & 1) + (bits >> 2 & 1) + (bits >> 3 & 1);
}

static unsigned packed(unsigned count, bool halves)
{
    return halves ? (count + 1) / 2 : count;
}

/* gfx7 has no dim field, so it gets the count for 1D, which is the least. */
static unsigned image_address_dwords(const gcn_inst *inst, const gcn_op_info *info)
{
    static const uint8_t coordinates[8] = {1, 2, 3, 3, 2, 3, 3, 4};
    static const uint8_t derivatives[8] = {1, 2, 3, 2, 1, 2, 2, 2}; /* in each direction */
    const gcn_image *image = &inst->image;
    unsigned parts = info->address;

    /* A node pointer, an extent, an origin, and a direction with its inverse. */
    if (info->flags & GCN_RAY_QUERY)
        return (inst->op == GCN_OP_IMAGE_BVH64_INTERSECT_RAY ? 6 : 5) + packed(6, image->a16);

    unsigned dwords =
        count_bits4(parts & (GCN_ADDRESS_OFFSET | GCN_ADDRESS_BIAS | GCN_ADDRESS_COMPARE));
    if (parts & GCN_ADDRESS_DERIVATIVES)
        dwords += 2 * packed(derivatives[image->dim], parts & GCN_ADDRESS_G16);
    unsigned body = parts & GCN_ADDRESS_COORDINATES ? coordinates[image->dim] : 0;
    if (parts & (GCN_ADDRESS_LOD | GCN_ADDRESS_CLAMP))
        body++;
    return dwords + packed(body, image->a16);
}

static void read_image_address(gcn_reader *r, const gcn_op_info *info, uint32_t vaddr,
                               unsigned nsa_words)
{
    gcn_inst *inst = r->inst;
    unsigned dwords = image_address_dwords(inst, info);
    if (nsa_words == 0) {
        set_address(r, vaddr, dwords);
        return;
    }
    inst->image.nsa = true;
    inst->image.nsa_vgprs[0] = (uint8_t)vaddr;
    for (unsigned i = 0; i < nsa_words; i++) {
        uint32_t word = take_word(r, 2 + i);
        for (unsigned byte = 0; byte < 4 && 1 + 4 * i + byte < dwords; byte++)
            inst->image.nsa_vgprs[1 + 4 * i + byte] = (uint8_t)(word >> 8 * byte);
    }
    require(r, dwords <= 1 + 4 * nsa_words);
    inst->memory.address = vgprs(r, vaddr, 1);
    inst->memory.address_dwords = (uint8_t)dwords;
}

static void read_image_values(gcn_reader *r, const gcn_op_info *info, uint32_t vdata)
{
    const gcn_inst *inst = r->inst;
    bool always_four = info->kind == GCN_KIND_GATHER || info->flags & GCN_RAY_QUERY;
    unsigned channels = always_four ? 4 : count_bits4(inst->image.dmask);
    unsigned dwords = packed(channels ? channels : 1, inst->image.d16);
    unsigned status_dwords = inst->memory.tfe || inst->image.lwe;

    if (!has_data(info)) {
        set_dst(r, vdata, dwords + status_dwords);
        return;
    }
    set_data(r, vdata, dwords);
    if (info->kind == GCN_KIND_ATOMIC && inst->memory.glc)
        set_dst(r, vdata, packed(dwords, is_compare_swap(info)) + status_dwords);
}

static const gcn_op_info *take_image_op(gcn_reader *r, uint32_t word)
{
    enum { HIGH = 0x80, FIRST_ALIAS = 0xa0, LAST_PS5_ALIAS = 0xbe, LAST_PRO_ALIAS = 0xc2 };
    uint32_t opcode = field(word, 24, 18) + (!is_base_gfx7(r) && bit(word, 0) ? HIGH : 0);
    bool has_aliases = is_gfx7(r) || r->isa == GCNSPV_ISA_GFX1013;
    if (has_aliases && r->map[GCN_SLOT_MIMG + opcode] == GCN_OP_INVALID && opcode >= FIRST_ALIAS &&
        opcode <= (is_gfx7(r) ? LAST_PRO_ALIAS : LAST_PS5_ALIAS)) {
        r->inst->image.is_alias = true;
        opcode -= HIGH;
    }
    return take_op(r, GCN_ENC_MIMG, GCN_SLOT_MIMG + opcode);
}

void gcn_read_mimg(gcn_reader *r, uint32_t word)
{
    gcn_inst *inst = r->inst;
    gcn_image *image = &inst->image;
    bool gfx7 = is_gfx7(r);
    const gcn_op_info *info = take_image_op(r, word);
    uint32_t second = take_word(r, 1);

    image->dmask = field8(word, 11, 8);
    image->unorm = bit(word, 12);
    inst->memory.glc = bit(word, 13);
    image->r128 = bit(word, 15);
    inst->memory.tfe = bit(word, 16);
    image->lwe = bit(word, 17);
    inst->memory.slc = bit(word, 25);
    if (gfx7) {
        image->da = bit(word, 14);
    } else {
        image->dim = field8(word, 5, 3);
        inst->memory.dlc = bit(word, 7);
    }
    if (!is_base_gfx7(r)) {
        image->a16 = bit(second, 30);
        image->d16 = bit(second, 31);
    }
    set_base(r, 4 * field(second, 20, 16), image->r128 || info->flags & GCN_RAY_QUERY ? 4 : 8);
    if (info->flags & GCN_SAMPLER)
        image->sampler = scalar(r, 4 * field(second, 25, 21), 4);
    read_image_address(r, info, field(second, 7, 0), gfx7 ? 0 : field(word, 2, 1));
    read_image_values(r, info, field(second, 15, 8));
}

static bool is_export_target(unsigned target, bool gfx7)
{
    if (target == GCN_EXPORT_POS0 + 4 || target == GCN_EXPORT_PRIM)
        return !gfx7;
    return target <= GCN_EXPORT_NULL || target >= GCN_EXPORT_PARAM0 ||
           (target >= GCN_EXPORT_POS0 && target < GCN_EXPORT_POS0 + 4);
}

void gcn_read_exp(gcn_reader *r, uint32_t word)
{
    gcn_inst *inst = r->inst;
    take_op(r, GCN_ENC_EXP, GCN_SLOT_EXP);
    uint32_t second = take_word(r, 1);
    inst->exp = (gcn_export){.target = field8(word, 9, 4),
                             .enable = field8(word, 3, 0),
                             .compressed = bit(word, 10),
                             .done = bit(word, 11),
                             .valid_mask = bit(word, 12)};
    require(r, is_export_target(inst->exp.target, is_gfx7(r)));
    for (unsigned i = 0; i < 4; i++) {
        unsigned enable_bits = inst->exp.compressed ? 3u << 2 * i : 1u << i;
        if (inst->exp.enable & enable_bits)
            inst->src[i] = vgprs(r, field(second, 8 * i + 7, 8 * i), 1);
    }
}
