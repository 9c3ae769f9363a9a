/* The syntax of memory instructions and exports. */
#include "decoder/printer.h"

#include <inttypes.h>

static void print_offset(gcn_printer *p, const char *name, int32_t offset)
{
    if (offset != 0)
        gcn_print(p, " %s:%" PRId32, name, offset);
}

static void print_cache_policy(gcn_printer *p)
{
    gcn_print_flag(p, p->inst->memory.glc, "glc");
    gcn_print_flag(p, p->inst->memory.slc, "slc");
    gcn_print_flag(p, p->inst->memory.dlc, "dlc");
}

/* For the encodings in which one field names both the data and the destination. */
static void print_data_or_dst(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    if (inst->memory.data_dwords > inst->dst_dwords)
        gcn_print_operand(p, inst->memory.data, inst->memory.data_dwords);
    else
        gcn_print_present(p, inst->dst, inst->dst_dwords);
}

void gcn_print_smem(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    const gcn_memory *memory = &inst->memory;
    if (inst->op == GCN_OP_S_ATC_PROBE || inst->op == GCN_OP_S_ATC_PROBE_BUFFER) {
        gcn_print_separator(p);
        gcn_print(p, "%d", inst->simm16);
    }
    print_data_or_dst(p);
    if (memory->base == GCN_NONE)
        return;
    gcn_print_operand(p, memory->base, memory->base_dwords);

    int64_t offset = gcn_scalar_offset(memory) / (p->gfx7 ? 4 : 1);
    gcn_print_present(p, memory->soffset, 1);
    if (memory->soffset == GCN_NONE || offset != 0)
        gcn_print(p, "%s%s0x%x",
                  memory->soffset == GCN_NONE ? ", " : " offset:", offset < 0 ? "-" : "",
                  (unsigned)(offset < 0 ? -offset : offset));
    print_cache_policy(p);
}

void gcn_print_ds(gcn_printer *p)
{
    const gcn_memory *memory = &p->inst->memory;
    gcn_print_present(p, p->inst->dst, p->inst->dst_dwords);
    gcn_print_present(p, memory->address, 1);
    gcn_print_present(p, memory->data, memory->data_dwords);
    gcn_print_present(p, memory->data1, memory->data_dwords);
    if (p->inst->op == GCN_OP_DS_NOP)
        return;
    if (p->info->flags & GCN_PAIR) {
        int32_t scale = p->info->bytes * (p->info->flags & GCN_ST64 ? 64 : 1);
        print_offset(p, "offset0", memory->offset / scale);
        print_offset(p, "offset1", memory->offset1 / scale);
    } else {
        print_offset(p, "offset", memory->offset);
    }
    gcn_print_flag(p, memory->gds, "gds");
}

void gcn_print_buffer(gcn_printer *p)
{
    enum { DEFAULT_FORMAT = 1 };
    const gcn_memory *memory = &p->inst->memory;
    if (memory->base == GCN_NONE)
        return;
    print_data_or_dst(p);
    gcn_print_operand(p, memory->address, memory->address_dwords);
    gcn_print_operand(p, memory->base, memory->base_dwords);
    gcn_print_operand(p, memory->soffset, 1);
    if (p->inst->encoding == GCN_ENC_MTBUF && memory->format != DEFAULT_FORMAT)
        gcn_print(p, " format:%d", memory->format);
    gcn_print_flag(p, memory->idxen, "idxen");
    gcn_print_flag(p, memory->offen, "offen");
    gcn_print_flag(p, memory->addr64, "addr64");
    print_offset(p, "offset", memory->offset);
    print_cache_policy(p);
    gcn_print_flag(p, memory->lds, "lds");
    gcn_print_flag(p, memory->tfe, "tfe");
}

void gcn_print_flat(gcn_printer *p)
{
    const gcn_memory *memory = &p->inst->memory;
    gcn_print_present(p, p->inst->dst, p->inst->dst_dwords);
    if (!(p->info->flags & GCN_NO_ADDRESS))
        gcn_print_operand(p, memory->address, memory->address_dwords);
    gcn_print_present(p, memory->data, memory->data_dwords);
    if (p->inst->encoding != GCN_ENC_FLAT)
        gcn_print_operand(p, memory->base, memory->base_dwords);
    print_offset(p, "offset", memory->offset);
    print_cache_policy(p);
    gcn_print_flag(p, memory->lds, "lds");
    gcn_print_flag(p, memory->tfe, "tfe");
}

/* LLVM counts a status register for tfe, even in a store, and none for lwe. */
static void print_image_data(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    const gcn_memory *memory = &inst->memory;
    if (memory->data != GCN_NONE)
        gcn_print_operand(p, memory->data, (unsigned)memory->data_dwords + memory->tfe);
    else
        gcn_print_operand(p, inst->dst,
                          inst->dst_dwords - (inst->image.lwe && !memory->tfe ? 1u : 0u));
}

static void print_image_address(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    unsigned dwords = inst->memory.address_dwords;
    if (!inst->image.nsa) {
        /* LLVM has no range of 13 to 15 registers. */
        gcn_print_operand(p, inst->memory.address, dwords > 12 ? 16 : dwords);
        return;
    }
    for (unsigned i = 0; i < dwords; i++)
        gcn_print(p, i ? ", v%d" : ", [v%d", inst->image.nsa_vgprs[i]);
    gcn_print(p, "]");
}

static void print_image_modifiers(gcn_printer *p)
{
    static const char *const dims[] = {"1D",       "2D",       "3D",      "CUBE",
                                       "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    const gcn_image *image = &p->inst->image;
    if (image->dmask)
        gcn_print(p, " dmask:0x%x", (unsigned)image->dmask);
    if (!p->gfx7)
        gcn_print(p, " dim:SQ_RSRC_IMG_%s", dims[image->dim]);
    gcn_print_flag(p, image->unorm, "unorm");
    print_cache_policy(p);
    gcn_print_flag(p, image->r128, "r128");
    gcn_print_flag(p, image->a16, "a16");
    gcn_print_flag(p, p->inst->memory.tfe, "tfe");
    gcn_print_flag(p, image->lwe, "lwe");
    gcn_print_flag(p, image->da, "da");
    gcn_print_flag(p, image->d16, "d16");
}

void gcn_print_image(gcn_printer *p)
{
    const gcn_inst *inst = p->inst;
    if (inst->image.is_alias)
        gcn_print(p, p->gfx7 ? "_g16" : "_a");
    print_image_data(p);
    print_image_address(p);
    if (p->info->flags & GCN_RAY_QUERY) {
        gcn_print_operand(p, inst->memory.base, inst->memory.base_dwords);
        gcn_print_flag(p, inst->image.a16, "a16");
        return;
    }
    /* LLVM names eight registers even with r128. */
    gcn_print_operand(p, inst->memory.base, 8);
    gcn_print_present(p, inst->image.sampler, 4);
    print_image_modifiers(p);
}

static void print_export_target(gcn_printer *p, unsigned target)
{
    if (target >= GCN_EXPORT_PARAM0)
        gcn_print(p, " param%u", target - GCN_EXPORT_PARAM0);
    else if (target == GCN_EXPORT_PRIM)
        gcn_print(p, " prim");
    else if (target >= GCN_EXPORT_POS0)
        gcn_print(p, " pos%u", target - GCN_EXPORT_POS0);
    else if (target >= GCN_EXPORT_MRTZ)
        gcn_print(p, target == GCN_EXPORT_MRTZ ? " mrtz" : " null");
    else
        gcn_print(p, " mrt%u", target);
}

void gcn_print_export(gcn_printer *p)
{
    const gcn_export *exp = &p->inst->exp;
    print_export_target(p, exp->target);
    for (unsigned i = 0; i < 4; i++) {
        gcn_operand source = p->inst->src[exp->compressed ? i / 2 : i];
        gcn_print_operand(p, exp->enable >> i & 1 ? source : GCN_NONE, 1);
    }
    gcn_print_flag(p, exp->done, "done");
    gcn_print_flag(p, exp->compressed, "compr");
    gcn_print_flag(p, exp->valid_mask, "vm");
}
