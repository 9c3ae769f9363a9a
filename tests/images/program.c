/* Writes a trial's machine code. All but SMEM and MIMG has the same bits on gfx7 and gfx10. */
#include "tests/images/trial.h"

#include "decoder/opcode_map.h"

#include <math.h>
#include <stdio.h>

/* SGPRs. The first three are user data. */
enum {
    S_COLUMNS = 0,
    S_RESULTS = 4,
    S_DESCRIPTORS = 8,
    S_GROUP = 10,
    S_OFFSET,
    S_CHOICE,
    S_GROUP_AT
};
enum {
    S_IMAGE = 16,
    S_SAMPLER = 24,
    S_OTHER_IMAGE = 28,
    S_OTHER_SAMPLER = 36,
    S_EXEC = 40,
    S_REST = 42
};
/* VGPRs. */
enum { V_LANE_AT = 1, V_CHOICE, V_ADDRESS = 4, V_DATA = 20, V_COLUMNS = 32 };

/* What a result's VGPRs hold beforehand. */
#define UNWRITTEN 0x4b5a4b5au

typedef struct column {
    uint32_t lanes[LANES];
} column;

static void put(trial *t, uint32_t word)
{
    assert_true(t->word_count < MAX_WORDS);
    t->words[t->word_count++] = word;
}

static uint32_t number_of(const trial *t, gcn_op op, uint32_t first_slot)
{
    uint32_t slot = first_slot;
    while (slot < GCN_SLOT_COUNT && gcn_opcode_map[t->guest.isa - 1][slot] != op)
        slot++;
    assert_true(slot < GCN_SLOT_COUNT);
    return slot - first_slot;
}

static void sop1(trial *t, gcn_op op, uint32_t dst, uint32_t source)
{
    put(t, 0xbe800000 | dst << 16 | number_of(t, op, GCN_SLOT_SOP1) << 8 | source);
}

static void sop2(trial *t, gcn_op op, uint32_t dst, uint32_t first, uint32_t second)
{
    put(t, 0x80000000 | number_of(t, op, GCN_SLOT_SOP2) << 23 | dst << 16 | second << 8 | first);
}

static void sopp(trial *t, gcn_op op, int constant)
{
    put(t, 0xbf800000 | number_of(t, op, GCN_SLOT_SOPP) << 16 | (uint16_t)constant);
}

static void vop1(trial *t, gcn_op op, uint32_t dst, uint32_t source)
{
    put(t, 0x7e000000 | dst << 17 | number_of(t, op, GCN_SLOT_VOP1) << 9 | source);
}

static void set_sgpr(trial *t, uint32_t dst, uint32_t value)
{
    sop1(t, GCN_OP_S_MOV_B32, dst, GCN_LITERAL);
    put(t, value);
}

/* Four dwords for each lane, at S_OFFSET. */
static void access_buffer(trial *t, gcn_op op, uint32_t vgpr, uint32_t buffer)
{
    put(t, 0xe0001000 | number_of(t, op, GCN_SLOT_MUBUF) << 18);
    put(t, V_LANE_AT | vgpr << 8 | buffer / 4 << 16 | S_OFFSET << 24);
    sopp(t, GCN_OP_S_WAITCNT, 0);
}

static void load_scalars(trial *t, uint32_t dst, uint32_t dwords, uint32_t offset, bool is_sgpr)
{
    uint32_t op = dwords == 8 ? 3 : 2;
    if (gcn_is_gfx7(t->guest.isa)) {
        put(t, 0xc0000000 | op << 22 | dst << 15 | S_DESCRIPTORS / 2 << 9 |
                   (is_sgpr ? offset : GCN_LITERAL));
        if (!is_sgpr)
            put(t, offset / 4);
    } else {
        put(t, 0xf4000000 | op << 18 | dst << 6 | S_DESCRIPTORS / 2);
        put(t, is_sgpr ? offset << 25 : (uint32_t)GCN_NULL << 25 | offset);
    }
    sopp(t, GCN_OP_S_WAITCNT, 0);
}

/* ---- Operands ---- */

static bool holds_column(const trial *t, unsigned index, const column *values)
{
    for (unsigned lane = 0; lane < LANES; lane++)
        if (t->columns[index / 4][lane][index % 4] != values->lanes[lane])
            return false;
    return true;
}

/* Probes share the VGPRs that hold equal values, since a load is slow to compile on lavapipe. */
static uint32_t column_vgpr(trial *t, const column *values)
{
    unsigned index = 0;
    while (index < t->column_count && !holds_column(t, index, values))
        index++;
    if (index < t->column_count)
        return V_COLUMNS + index;
    assert_true(t->column_count++ < MAX_COLUMNS);
    for (unsigned lane = 0; lane < LANES; lane++)
        t->columns[index / 4][lane][index % 4] = values->lanes[lane];
    if (index % 4 == 0) {
        set_sgpr(t, S_OFFSET, index / 4 * SLOT_BYTES);
        access_buffer(t, GCN_OP_BUFFER_LOAD_DWORDX4, V_COLUMNS + index, S_COLUMNS);
    }
    return V_COLUMNS + index;
}

/* What is the same in all lanes becomes a constant of the code. */
static void set_vgpr(trial *t, uint32_t dst, const column *values)
{
    if (memcmp(values->lanes, values->lanes + 1, sizeof values->lanes - 4) != 0) {
        vop1(t, GCN_OP_V_MOV_B32, dst, GCN_VGPR0 + column_vgpr(t, values));
        return;
    }
    vop1(t, GCN_OP_V_MOV_B32, dst, GCN_LITERAL);
    put(t, values->lanes[0]);
}

typedef struct packer {
    uint32_t dwords[GCN_MAX_IMAGE_ADDRESSES];
    unsigned halves;
} packer;

static void pack(packer *p, uint32_t bits, bool is_half)
{
    p->dwords[p->halves / 2] |= is_half ? (bits & 0xffff) << 16 * (p->halves % 2) : bits;
    p->halves += is_half ? 1 : 2;
}

static void pack_float(packer *p, double value, bool is_half)
{
    pack(p, is_half ? half_bits(value) : float_bits(value), is_half);
}

static void end_dword(packer *p)
{
    p->halves += p->halves % 2;
}

static void pack_sampling_extras(packer *out, const probe *p, shape s, const lane_input *in)
{
    unsigned parts = gcn_info(p->op)->address;
    uint32_t offsets = 0;
    for (unsigned axis = 0; axis < axes_of(s); axis++)
        offsets |= ((uint32_t)in->offsets[axis] & 63) << 8 * axis;
    if (parts & GCN_ADDRESS_OFFSET)
        pack(out, offsets, false);
    if (parts & GCN_ADDRESS_BIAS)
        pack_float(out, in->bias, p->a16);
    end_dword(out);
    if (parts & GCN_ADDRESS_COMPARE)
        pack_float(out, in->reference, false);
    for (unsigned direction = 0; direction < 2 && parts & GCN_ADDRESS_DERIVATIVES; direction++) {
        for (unsigned axis = 0; axis < axes_of(s); axis++)
            pack_float(out, in->gradients[direction][axis], parts & GCN_ADDRESS_G16);
        end_dword(out);
    }
}

static packer pack_address(const probe *p, shape s, const lane_input *in)
{
    unsigned parts = gcn_info(p->op)->address;
    bool has_sampler = gcn_info(p->op)->flags & GCN_SAMPLER;
    packer out = {0};
    pack_sampling_extras(&out, p, s, in);
    for (unsigned axis = 0; axis < 3 && parts & GCN_ADDRESS_COORDINATES; axis++) {
        if (axis >= axes_of(s) && !(axis == 2 && has_layers(s)))
            continue;
        if (has_sampler)
            pack_float(&out, in->at[axis], p->a16);
        else
            pack(&out, in->texel[axis], p->a16);
    }
    if (s >= MSAA && parts & GCN_ADDRESS_COORDINATES)
        pack(&out, in->sample, p->a16);
    if (!has_sampler && parts & GCN_ADDRESS_LOD)
        pack(&out, in->mip, p->a16);
    else if (parts & (GCN_ADDRESS_LOD | GCN_ADDRESS_CLAMP))
        pack_float(&out, parts & GCN_ADDRESS_LOD ? in->lod : in->clamp, p->a16);
    end_dword(&out);
    return out;
}

/* With NSA the dwords lie in reverse order. Returns how many there are. */
static unsigned set_address(trial *t, const probe *p, shape s, const inputs *in)
{
    column columns[GCN_MAX_IMAGE_ADDRESSES];
    unsigned count = 0;
    for (unsigned lane = 0; lane < LANES; lane++) {
        packer packed = pack_address(p, s, &in->lanes[lane]);
        count = packed.halves / 2;
        for (unsigned i = 0; i < GCN_MAX_IMAGE_ADDRESSES; i++)
            columns[i].lanes[lane] = packed.dwords[i];
    }
    for (unsigned i = 0; i < count; i++)
        set_vgpr(t, V_ADDRESS + (p->nsa ? count - 1 - i : i), &columns[i]);
    return count;
}

static void set_data(trial *t, const probe *p, const inputs *in)
{
    gcn_kind kind = (gcn_kind)gcn_info(p->op)->kind;
    bool has_data = kind == GCN_KIND_STORE_FORMAT || kind == GCN_KIND_ATOMIC;
    for (unsigned i = 0; i < 8; i++) {
        column values;
        for (unsigned lane = 0; lane < LANES; lane++)
            values.lanes[lane] = has_data && i < 4 ? in->lanes[lane].data[i] : UNWRITTEN;
        set_vgpr(t, V_DATA + i, &values);
    }
}

/* ---- Descriptors ---- */

typedef struct choices {
    uint32_t words[MAX_CHOICES][8];
    unsigned count;
    uint32_t dwords;
    uint32_t sgpr;
    uint32_t other_sgpr;
} choices;

static void load_choice(trial *t, const choices *c, unsigned which, uint32_t dst)
{
    unsigned index = 0;
    while (index < t->descriptor_count && memcmp(t->descriptors[index], c->words[which], 32) != 0)
        index++;
    assert_true(index < MAX_DESCRIPTORS);
    t->descriptor_count += index == t->descriptor_count;
    memcpy(t->descriptors[index], c->words[which], 32);
    load_scalars(t, dst, c->dwords, 32 * index, false);
}

static void load_from_table(trial *t, const choices *c, uint32_t index_sgpr)
{
    uint32_t start = 32 * MAX_DESCRIPTORS + ++t->table_count * TABLE_SPACING;
    assert_true(start < DESCRIPTOR_BYTES);
    uint32_t *table = t->descriptors[start / 32];
    for (unsigned i = 0; i < c->count; i++)
        memcpy(table + i * c->dwords, c->words[i], c->dwords * 4);
    sop2(t, GCN_OP_S_LSHL_B32, S_OFFSET, index_sgpr, GCN_INT_0 + (c->dwords == 8 ? 5 : 4));
    sop2(t, GCN_OP_S_ADD_U32, S_OFFSET, S_OFFSET, GCN_LITERAL);
    put(t, start);
    load_scalars(t, c->sgpr, c->dwords, S_OFFSET, true);
}

static void load_descriptor(trial *t, const choices *c, route way)
{
    if (c->count > 1 && way >= INDEXED) {
        load_from_table(t, c, way == INDEXED ? S_GROUP : S_CHOICE);
        return;
    }
    load_choice(t, c, 0, c->sgpr);
    for (unsigned which = 1; which < c->count; which++) {
        put(t, 0xbf000000 | number_of(t, GCN_OP_S_CMP_EQ_U32, GCN_SLOT_SOPC) << 16 |
                   (GCN_INT_0 + which) << 8 | S_GROUP);
        if (way == BRANCHED) {
            sopp(t, GCN_OP_S_CBRANCH_SCC0, 3);
            load_choice(t, c, which, c->sgpr);
            continue;
        }
        load_choice(t, c, which, c->other_sgpr);
        for (uint32_t i = 0; i < c->dwords; i++)
            sop2(t, GCN_OP_S_CSELECT_B32, c->sgpr + i, c->other_sgpr + i, c->sgpr + i);
    }
}

static void load_descriptors(trial *t, const probe *p)
{
    choices images = {.count = p->image_count ? p->image_count : 1,
                      .dwords = p->r128 ? 4 : 8,
                      .sgpr = S_IMAGE,
                      .other_sgpr = S_OTHER_IMAGE};
    for (unsigned i = 0; i < images.count; i++)
        encode_texture(t->guest.isa, &p->image[i], images.words[i]);
    load_descriptor(t, &images, p->route);
    if (!(gcn_info(p->op)->flags & GCN_SAMPLER))
        return;
    choices samplers = {.count = p->sampler_count ? p->sampler_count : 1,
                        .dwords = 4,
                        .sgpr = S_SAMPLER,
                        .other_sgpr = S_OTHER_SAMPLER};
    for (unsigned i = 0; i < samplers.count; i++)
        encode_sampler(&p->sampler[i], samplers.words[i]);
    load_descriptor(t, &samplers, p->route);
}

/* Returns where the loop starts. */
static size_t begin_waterfall(trial *t, const probe *p)
{
    column picks;
    for (unsigned lane = 0; lane < LANES; lane++)
        picks.lanes[lane] = lane / 3 % (p->image_count > 1 ? p->image_count : p->sampler_count);
    set_vgpr(t, V_CHOICE, &picks);
    size_t start = t->word_count;
    vop1(t, GCN_OP_V_READFIRSTLANE_B32, S_CHOICE, GCN_VGPR0 + V_CHOICE);
    put(t, 0x7c000000 | number_of(t, GCN_OP_V_CMP_EQ_U32, 0) << 17 | V_CHOICE << 9 | S_CHOICE);
    sop1(t, GCN_OP_S_AND_SAVEEXEC_B64, S_REST, GCN_VCC_LO);
    return start;
}

static void end_waterfall(trial *t, size_t start)
{
    sop2(t, GCN_OP_S_XOR_B64, GCN_EXEC_LO, GCN_EXEC_LO, S_REST);
    sopp(t, GCN_OP_S_CBRANCH_EXECNZ, (int)start - (int)t->word_count - 1);
}

/* ---- The instruction ---- */

static uint32_t flag(bool is_set, unsigned at)
{
    return (uint32_t)is_set << at;
}

static void put_instruction(trial *t, const probe *p, shape s, unsigned address_dwords)
{
    const gcn_op_info *info = gcn_info(p->op);
    bool has_one = info->kind == GCN_KIND_GATHER || info->kind == GCN_KIND_ATOMIC ||
                   info->address & GCN_ADDRESS_COMPARE;
    uint32_t dmask = p->dmask ? p->dmask : has_one ? 1 : 0xf;
    uint32_t opcode = number_of(t, p->op, GCN_SLOT_MIMG) | flag(p->is_alias, 7);
    uint32_t nsa_words = p->nsa ? (address_dwords + 2) / 4 : 0;
    bool has_sampler = info->flags & GCN_SAMPLER;
    uint32_t word = 0xf0000000 | opcode % 128 << 18 | opcode / 128 | dmask << 8 |
                    flag(p->unorm || !has_sampler, 12) | flag(p->glc, 13) | flag(p->r128, 15) |
                    flag(p->tfe, 16) | flag(p->lwe, 17);
    put(t, word | (gcn_is_gfx7(t->guest.isa) ? flag(has_layers(s), 14) : s << 3 | nsa_words << 1));
    uint32_t first = V_ADDRESS + (p->nsa ? address_dwords - 1 : 0);
    put(t, first | V_DATA << 8 | S_IMAGE / 4 << 16 | (has_sampler ? S_SAMPLER / 4 << 21 : 0) |
               flag(p->a16, 30) | flag(p->d16, 31));
    for (uint32_t i = 0; i < nsa_words; i++) {
        uint32_t vgprs = 0;
        for (uint32_t byte = 0; byte < 4 && 1 + 4 * i + byte < address_dwords; byte++)
            vgprs |= (first - 1 - 4 * i - byte) << 8 * byte;
        put(t, vgprs);
    }
    sopp(t, GCN_OP_S_WAITCNT, 0);
}

static double texel_bound(const format *f, const sampler *s)
{
    double bound = f->block_side > 1 ? DECOMPRESSED : CONVERTED;
    /* The steepest slope of the sRGB curve. */
    return f->number == SRGB || (s && s->forces_degamma) ? 2.3 * bound + DEGAMMA : bound;
}

static double bound_of(const probe *p)
{
    const gcn_op_info *info = gcn_info(p->op);
    if (p->op == GCN_OP_IMAGE_GET_LOD)
        return 1 / 256.0;
    if (!p->image->format || strstr(info->name, "_pck") || info->kind == GCN_KIND_ATOMIC ||
        info->kind == GCN_KIND_OTHER || has_integers(format_named(p->image->format)))
        return 0;
    double bound = texel_bound(format_named(p->image->format), p->sampler) + (p->d16 ? HALVED : 0);
    for (unsigned i = 0; info->kind == GCN_KIND_SAMPLE && (i == 0 || i < p->sampler_count); i++) {
        const sampler *s = &p->sampler[i];
        if (s->magnifies_linearly || s->minifies_linearly || s->mips == MIP_LINEAR)
            return bound + FILTERED;
    }
    return bound;
}

static void store_results(trial *t, const probe *p, probe_record *record)
{
    gcn_kind kind = (gcn_kind)gcn_info(p->op)->kind;
    bool has_result = kind != GCN_KIND_STORE_FORMAT && (kind != GCN_KIND_ATOMIC || p->glc);
    record->result = t->slot_count;
    record->slots = !has_result ? 0 : p->tfe || p->lwe ? 2 : 1;
    for (unsigned i = 0; i < record->slots; i++) {
        sop2(t, GCN_OP_S_ADD_U32, S_OFFSET, S_GROUP_AT, GCN_LITERAL);
        put(t, t->slot_count++ * t->groups * SLOT_BYTES);
        access_buffer(t, GCN_OP_BUFFER_STORE_DWORDX4, V_DATA + 4 * i, S_RESULTS);
    }
}

void add_probe(trial *t, const probe *p)
{
    assert_true(t->probe_count < MAX_PROBES);
    probe_record *record = &t->probes[t->probe_count++];
    *record = (probe_record){
        .bound = p->bound > 0 ? p->bound : bound_of(p), .d16 = p->d16, .known = p->known};
    snprintf(record->subject, sizeof record->subject, "%s, shape %d",
             p->image->format ? p->image->format : "null", p->image->shape);

    shape s = p->addressed_as ? *p->addressed_as : p->image->shape;
    inputs in = p->inputs ? *p->inputs : usual_inputs(p->image, p->op);
    if (p->sampler && p->sampler->mips == MIP_LINEAR)
        round_biases_to_halves(&in);
    unsigned address_dwords = set_address(t, p, s, &in);
    set_data(t, p, &in);
    if (p->idle_lanes) {
        set_sgpr(t, GCN_EXEC_LO, ~(uint32_t)p->idle_lanes);
        set_sgpr(t, GCN_EXEC_HI, ~(uint32_t)(p->idle_lanes >> 32));
    }
    size_t loop = p->route == WATERFALL ? begin_waterfall(t, p) : 0;
    load_descriptors(t, p);
    record->position = t->word_count;
    put_instruction(t, p, s, address_dwords);
    if (loop)
        end_waterfall(t, loop);
    if (loop || p->idle_lanes)
        sop1(t, GCN_OP_S_MOV_B64, GCN_EXEC_LO, S_EXEC);
    store_results(t, p, record);
}

void begin_program(trial *t)
{
    put(t, number_of(t, GCN_OP_V_LSHLREV_B32, GCN_SLOT_VOP2) << 25 | V_LANE_AT << 17 |
               (GCN_INT_0 + 4));
    sop2(t, GCN_OP_S_LSHL_B32, S_GROUP_AT, S_GROUP, GCN_INT_0 + (uint32_t)ilogb(SLOT_BYTES));
    sop1(t, GCN_OP_S_MOV_B64, S_EXEC, GCN_EXEC_LO);
}

static void set_buffer(const trial *t, uint32_t words[4], uint64_t address, size_t size)
{
    words[0] = (uint32_t)address;
    words[1] = (uint32_t)(address >> 32);
    words[2] = (uint32_t)size;
    words[3] = gcn_is_gfx7(t->guest.isa) ? 0x00027fac : 0x31016fac;
}

void end_program(trial *t)
{
    case_error error;
    sopp(t, GCN_OP_S_ENDPGM, 0);
    case_stage *stage = case_add_stage(&t->guest, GCNSPV_STAGE_COMPUTE, t->wave_size, CODE_ADDRESS,
                                       t->words, 4 * t->word_count, &error);
    assert_ptr_equal(stage, &t->guest.stages[0]);
    stage = &t->guest.stages[0];
    size_t result_bytes = (size_t)(t->slot_count + 1) * t->groups * SLOT_BYTES;
    add_memory(t, RESULT_ADDRESS, result_bytes);
    set_buffer(t, stage->user_data + S_COLUMNS, COLUMN_ADDRESS, MAX_COLUMNS / 4 * SLOT_BYTES);
    set_buffer(t, stage->user_data + S_RESULTS, RESULT_ADDRESS, result_bytes);
    stage->user_data[S_DESCRIPTORS + 1] = DESCRIPTOR_ADDRESS >> 32;
    stage->user_data_count = S_GROUP;
    /* Every VGPR, and the group's id after the user data. */
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, 0x2c0340 | (t->wave_size - 1));
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2, 0x80 | S_GROUP << 1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, LANES);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Y, 1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Z, 1);
    t->guest.dispatch[0] = t->groups;
    t->guest.dispatch[1] = t->guest.dispatch[2] = 1;
}
