/* Runs every memory opcode but those of images, on Vulkan and on the reference engine.
 *
 * Each op gets a region of the subject, with a slot for each thread. The slot has 64 bytes for the
 * op to work on, then its data, which its result replaces, and then what LDS or scratch holds
 * before and after it. All regions start the same, so an op that does nothing shows. */
#include "tests/opcodes/accesses.h"

#include "tests/alu/values.h"
#include "tests/opcodes/ledger.h"
#include "tests/vulkan/support.h"
#include "tools/reference/reference.h"
#include "tools/vm_engine/engine.h"

enum {
    SLOTS = 128,
    MOST_THREADS = 16,
    SLOT_BYTES = 128,
    RESULT_OFFSET = 64,
    LOCAL_OFFSET = 80,
    MAX_OPS = 8
};
enum { REGION_BYTES = SLOTS * SLOT_BYTES };
enum {
    SUBJECT_BYTES = MAX_OPS * REGION_BYTES,
    GROUP_SGPR = 4,
    DATA_VGPR = GCN_VGPR0 + 8,
    COPY_VGPR = GCN_VGPR0 + 12,
    FIRST_DATA_VGPR = GCN_VGPR0 + 16,
    FIRST_LOCAL_VGPR = GCN_VGPR0 + 20
};

static const uint64_t subject_address = 0x200000000;

typedef struct batch {
    program code;
    uint32_t threads;
    unsigned count;
    gcn_op ops[MAX_OPS];
} batch;

static vulkan_engine *engine;
static uint32_t subject[SUBJECT_BYTES / 4];

/* So few that compares often succeed. They are ordinary floats, as singles and as doubles. */
static void fill_subject(void)
{
    static const uint32_t words[] = {0x3f8080ff, 0xc0007f01, 0x40490f80};
    generator g = {1};
    for (size_t i = 0; i < COUNT(subject); i++)
        subject[i] = i < REGION_BYTES / 4 ? words[random_below(&g, COUNT(words))]
                                          : subject[i - REGION_BYTES / 4];
}

static void add_with_literal(program *p, gcn_op op, unsigned dst, uint32_t literal, unsigned second)
{
    gcn_inst inst = plain_inst(p->target.isa, op, dst, GCN_LITERAL, second);
    inst.literal = literal;
    add_inst(p, &inst);
}

static void begin(batch *b, gcn_target target, uint32_t threads)
{
    *b = (batch){.code.target = target, .threads = threads};
    program *p = &b->code;
    add_with_literal(p, GCN_OP_S_MUL_I32, OFFSET_SGPR, threads * SLOT_BYTES, GROUP_SGPR);
    add_with_literal(p, GCN_OP_V_MUL_U32_U24, OFFSET_VGPR, SLOT_BYTES, GCN_VGPR0);
    add_with_literal(p, GCN_OP_V_MUL_U32_U24, LOCAL_VGPR, 16, GCN_VGPR0);
    add_with_literal(p, GCN_OP_S_AND_B32, POINTER_SGPR + 1, 0xffff, SUBJECT_SGPR + 1);
    add_move(p, POINTER_VGPR + 1, POINTER_SGPR + 1);
    add_plain(p, GCN_OP_S_MOV_B64, ZERO_SGPR, GCN_INT_0, 0);
    add_constant(p, GCN_M0, 0x10000);
    add_access(p, GCN_OP_BUFFER_LOAD_DWORDX4, FIRST_DATA_VGPR, RESULT_OFFSET);
    add_access(p, GCN_OP_BUFFER_LOAD_DWORDX4, FIRST_LOCAL_VGPR, LOCAL_OFFSET);
}

static bool is_local(const gcn_op_info *info)
{
    return info->encoding == GCN_ENC_DS || info->encoding == GCN_ENC_SCRATCH ||
           info->flags & GCN_SCRATCH;
}

/* No wider than the op needs, since the driver's time goes by the word. An st64 op has a second
 * part, 256 or 512 bytes further. */
static void copy_local_memory(program *p, const gcn_op_info *info, bool inwards)
{
    static const gcn_op copies[][3] = {
        {GCN_OP_SCRATCH_STORE_DWORD, GCN_OP_SCRATCH_LOAD_DWORD, GCN_OP_BUFFER_STORE_DWORD},
        {GCN_OP_SCRATCH_STORE_DWORDX4, GCN_OP_SCRATCH_LOAD_DWORDX4, GCN_OP_BUFFER_STORE_DWORDX4},
        {GCN_OP_DS_WRITE_B32, GCN_OP_DS_READ_B32, GCN_OP_BUFFER_STORE_DWORD},
        {GCN_OP_DS_WRITE_B128, GCN_OP_DS_READ_B128, GCN_OP_BUFFER_STORE_DWORDX4}};
    bool is_wide = info->bytes > 4 || info->flags & (GCN_PAIR | GCN_ADDTID) ||
                   strstr(info->name, "src2") || strstr(info->name, "b64");
    const gcn_op *copy = copies[2 * (info->encoding == GCN_ENC_DS) + is_wide];
    for (uint32_t part = 0; part < (info->flags & GCN_ST64 ? 2u : 1u); part++) {
        uint32_t local = part * 64 * info->bytes;
        add_access(p, copy[!inwards], inwards ? FIRST_LOCAL_VGPR : COPY_VGPR, local);
        if (!inwards)
            add_access(p, copy[2], COPY_VGPR, 16 * part + LOCAL_OFFSET);
    }
}

/* The words of a long result are folded into four. */
static gcn_inst add_scalar_access(program *p, gcn_op op)
{
    for (unsigned i = 0; i < 4; i++)
        add_plain(p, GCN_OP_V_READFIRSTLANE_B32, DATA_SGPR + i, DATA_VGPR + i, 0);
    gcn_inst inst = add_access(p, op, DATA_VGPR, 0);
    for (unsigned i = 0; i < inst.dst_dwords; i++) {
        unsigned result = DATA_VGPR + (i + i / 4) % 4;
        add_plain(p, GCN_OP_V_XOR_B32, result, DATA_SGPR + i, result);
    }
    return inst;
}

static uint32_t offset_for(gcn_op op)
{
    enum { REVERSED_QUADS = 0x801b, TWO_WORDS_ON = 2 };
    if (op == GCN_OP_DS_SWIZZLE_B32)
        return REVERSED_QUADS;
    return strstr(gcn_info(op)->name, "src2") ? TWO_WORDS_ON : 0;
}

static void append(batch *b, gcn_op op)
{
    program *p = &b->code;
    const gcn_op_info *info = gcn_info(op);
    add_plain(p, GCN_OP_S_ADD_U32, POINTER_SGPR, SUBJECT_SGPR, OFFSET_SGPR);
    add_plain(p, GCN_OP_V_OR_B32, POINTER_VGPR, POINTER_SGPR, OFFSET_VGPR);
    if (is_local(info))
        copy_local_memory(p, info, true);
    for (unsigned i = 0; i < 4; i++)
        add_move(p, DATA_VGPR + i, FIRST_DATA_VGPR + i);
    gcn_inst inst = info->encoding == GCN_ENC_SMEM ? add_scalar_access(p, op)
                                                   : add_access(p, op, DATA_VGPR, offset_for(op));
    if (inst.dst_dwords)
        add_access(p,
                   inst.dst_dwords == 1 ? GCN_OP_BUFFER_STORE_DWORD : GCN_OP_BUFFER_STORE_DWORDX4,
                   DATA_VGPR, RESULT_OFFSET);
    if (is_local(info) && info->kind != GCN_KIND_LOAD)
        copy_local_memory(p, info, false);
    add_with_literal(p, GCN_OP_S_ADD_U32, OFFSET_SGPR, REGION_BYTES, OFFSET_SGPR);
    b->ops[b->count++] = op;
}

/* The V# has four unsigned shorts, which no format op rounds. */
static const uint8_t *make_case(guest_case *guest, const batch *b)
{
    const program *p = &b->code;
    enum { LOADS_GROUP_ID = 1 << 7, LDS_BLOCKS = 2 << 15, USUAL_MODE = 0xc0 << 12 };
    enum { GFX7_SHORTS = 12 << 15 | 4 << 12, GFX10_SHORTS = 3 << 28 | 1 << 24 | 69 << 12 };
    case_error error;
    *guest = (guest_case){.isa = p->target.isa, .dispatch = {SLOTS / b->threads, 1, 1}};
    case_stage *stage = case_add_stage(guest, GCNSPV_STAGE_COMPUTE, p->target.wave_size,
                                       0x100000000, p->words, 4 * p->count, &error);
    assert_non_null(stage);
    assert_true(case_add_segment(guest, subject_address, subject, sizeof subject, &error));
    stage->user_data[1] = (uint32_t)(subject_address >> 32);
    stage->user_data[2] = sizeof subject;
    stage->user_data[3] = 0xfac | (gcn_is_gfx7(p->target.isa) ? GFX7_SHORTS : GFX10_SHORTS);
    stage->user_data_count = GROUP_SGPR;
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, USUAL_MODE | 12 << 6 | 7);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2,
                      GROUP_SGPR << 1 | LOADS_GROUP_ID | LDS_BLOCKS);
    case_set_register(stage, GCNSPV_REG_COMPUTE_TMPRING_SIZE, 16 << 12);
    for (uint32_t axis = 0; axis < 3; axis++)
        case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X + axis, axis ? 1 : b->threads);
    return case_memory(guest, subject_address, sizeof subject);
}

static bool changes_nothing(gcn_op op)
{
    return gcn_info(op)->kind == GCN_KIND_CACHE || op == GCN_OP_DS_NOP;
}

static unsigned count_failures(batch *b)
{
    guest_case reference;
    guest_case recompiled;
    guest_case compiled_for_vm;
    case_error error;
    vulkan_report report;
    add_control(&b->code, GCN_OP_S_ENDPGM);
    const uint8_t *expected = make_case(&reference, b);
    const uint8_t *actual = make_case(&recompiled, b);
    const uint8_t *on_vm = make_case(&compiled_for_vm, b);
    if (!vm_engine_run(&compiled_for_vm, NULL, &error))
        fail_msg("VM: %s", error.text);
    if (!reference_run(&reference, &(reference_options){.executed = ledger_ops(reference.isa)},
                       &error))
        fail_msg("reference: %s", error.text);
    if (vulkan_engine_run(engine, &recompiled, NULL, &report) != VULKAN_RAN)
        fail_msg("Vulkan: %s", report.error.text);

    unsigned failures = 0;
    for (size_t i = 0, at = 0; i < b->count; i++, at += REGION_BYTES) {
        bool differs = memcmp(expected + at, actual + at, REGION_BYTES) != 0;
        bool vm_differs = memcmp(expected + at, on_vm + at, REGION_BYTES) != 0;
        bool is_idle = memcmp(expected + at, (const uint8_t *)subject + at, REGION_BYTES) == 0;
        if (differs || vm_differs || is_idle != changes_nothing(b->ops[i])) {
            print_error("%s %s\n", gcn_info(b->ops[i])->name,
                        differs      ? "differs"
                        : vm_differs ? "differs on the VM"
                                     : "left the wrong trace");
            failures++;
        }
    }
    case_free(&reference);
    case_free(&recompiled);
    case_free(&compiled_for_vm);
    return failures;
}

/* A group of several threads gets barriers or is packed, and either is slow to compile. So only the
 * ops that need other lanes have them. */
typedef enum family { OTHERS, OWN_SLOTS, ACROSS_LANES } family;

static family family_of(gcn_op op)
{
    const gcn_op_info *info = gcn_info(op);
    /* wave_state.s has the clocks, the wave's number and ds_ordered_count. */
    if (info->encoding == GCN_ENC_SMEM)
        return info->dst != GCN_TYPE_NONE  ? OTHERS
               : info->flags & GCN_SCRATCH ? ACROSS_LANES
                                           : OWN_SLOTS;
    if (info->encoding < GCN_ENC_DS || info->encoding > GCN_ENC_GLOBAL ||
        info->flags & GCN_GDS_ONLY)
        return OTHERS;
    bool names_no_place = info->encoding == GCN_ENC_DS && !info->bytes && info->ds_dst_dwords;
    return names_no_place || info->flags & GCN_ADDTID ? ACROSS_LANES : OWN_SLOTS;
}

typedef struct generation {
    gcn_target target;
    gcnspv_isa adds_to; /* whose ops it leaves out */
} generation;

static void every_access(void **state)
{
    const generation *g = *state;
    static batch b;
    unsigned failures = 0;
    for (family f = OWN_SLOTS; f <= ACROSS_LANES; f++) {
        uint32_t threads = f == OWN_SLOTS ? 1 : MOST_THREADS;
        begin(&b, g->target, threads);
        for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++) {
            if (family_of(op) != f || !gcn_has_op(g->target.isa, op) ||
                (g->adds_to && gcn_has_op(g->adds_to, op)))
                continue;
            if (b.count == MAX_OPS) {
                failures += count_failures(&b);
                begin(&b, g->target, threads);
            }
            append(&b, op);
        }
        failures += count_failures(&b);
    }
    assert_int_equal(failures, 0);
}

int main(void)
{
    static generation generations[] = {{{GCNSPV_ISA_GFX7, 64}, 0},
                                       {{GCNSPV_ISA_GFX1013, 32}, 0},
                                       {{GCNSPV_ISA_GFX10_3, 64}, GCNSPV_ISA_GFX1013}};
    const struct CMUnitTest tests[] = {{"gfx7", every_access, .initial_state = &generations[0]},
                                       {"gfx1013", every_access, .initial_state = &generations[1]},
                                       {"gfx10.3", every_access, .initial_state = &generations[2]}};
    fill_subject();
    engine = create_strict_engine(0);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vulkan_engine_destroy(engine);
    return ledger_close("accesses", failures);
}
