/* Fetches one instruction and hands it to its family. */
#include "tools/reference/ray_intersection.h"
#include "tools/reference/wave.h"

#include <inttypes.h>

/* Code outside the stage's own, which a call may reach, is named by its address. */
static void fail_at_pc(wave *w, const char *what, const char *cause)
{
    const case_stage *stage = w->machine->stage;
    uint64_t offset = w->inst_pc - stage->address;
    bool inside = offset <= stage->code_size;
    case_fail(w->machine->error, "%s at %s 0x%" PRIx64 ": %s", what, inside ? "offset" : "address",
              inside ? offset : w->inst_pc, cause);
    w->status = WAVE_FAILED;
}

void wave_fail(wave *w, const char *cause)
{
    char text[GCN_FORMAT_SIZE];
    gcn_format(w->machine->target, &w->inst, text, sizeof text);
    fail_at_pc(w, text, cause);
}

void wave_unsupported(wave *w)
{
    wave_fail(w, "the reference engine can't run this instruction");
}

static void fail_to_decode(wave *w, gcn_status status)
{
    case_error words = {"words"};
    uint32_t word;
    for (unsigned i = 0; i < 2 && case_read(w->machine->guest, w->pc + 4 * i, &word, 4); i++)
        case_fail(&words, "%s 0x%08x", words.text, word);
    fail_at_pc(w, gcn_status_text(status), words.text);
}

static bool is_fetchable(const wave *w)
{
    return w->pc % 4 == 0 && case_memory(w->machine->guest, w->pc, 4);
}

static bool fetch(wave *w)
{
    w->inst_pc = w->pc;
    if (!is_fetchable(w)) {
        fail_at_pc(w, gcn_status_text(GCN_TRUNCATED), "there is no instruction");
        return false;
    }
    const case_segment *segment = case_find_segment(w->machine->guest, w->pc);
    size_t start = (size_t)(w->pc - segment->address);
    gcn_status status = gcn_decode(w->machine->target, segment->bytes + start,
                                   (segment->size - start) / 4, 0, &w->inst);
    if (status != GCN_OK) {
        fail_to_decode(w, status);
        return false;
    }
    w->pc += w->inst.size;
    return true;
}

static void run_vector(wave *w)
{
    switch ((gcn_encoding)w->inst.encoding) {
    case GCN_ENC_DS: run_data_share(w); break;
    case GCN_ENC_MUBUF:
    case GCN_ENC_MTBUF: run_buffer(w); break;
    case GCN_ENC_FLAT:
    case GCN_ENC_SCRATCH:
    case GCN_ENC_GLOBAL: run_flat(w); break;
    case GCN_ENC_MIMG:
        if (op_has(w, GCN_RAY_QUERY))
            run_ray_intersection(w);
        else
            run_image(w);
        break;
    case GCN_ENC_EXP:
    case GCN_ENC_VINTRP: wave_unsupported(w); break;
    default:
        if (op_has(w, GCN_INTERPOLATES))
            wave_unsupported(w);
        else
            run_vector_alu(w);
    }
}

static void execute(wave *w)
{
    switch ((gcn_encoding)w->inst.encoding) {
    case GCN_ENC_SOP1:
    case GCN_ENC_SOP2:
    case GCN_ENC_SOPC:
    case GCN_ENC_SOPK:
    case GCN_ENC_SOPP:
        if (!run_control(w) && !run_register_move(w))
            run_scalar_alu(w);
        break;
    case GCN_ENC_SMEM: run_scalar_memory(w); break;
    default:
        if (!bit(w->mode, MODE_VSKIP) && !run_register_move(w) && !run_lane_exchange(w))
            run_vector(w);
    }
}

void wave_step(wave *w)
{
    if (!fetch(w))
        return;
    w->machine->clock++;
    if (w->machine->executed)
        w->machine->executed[w->inst.op] = true;
    if (op_info(w)->kind == GCN_KIND_CACHE)
        return;
    w->polls += w->inst.memory.glc || op_info(w)->kind == GCN_KIND_ATOMIC;
    execute(w);
    w->pc &= CASE_ADDRESS_MASK;
    bool jumped = w->pc != w->inst_pc + w->inst.size;
    if (w->status == WAVE_RUNNING && jumped && !is_fetchable(w))
        wave_fail(w, "it branches out of the code");
}
