/* Runs a trial on both engines, and compares. */
#include "tests/images/trial.h"

#include "tests/opcodes/ledger.h"
#include "tools/common/floats.h"
#include "tools/reference/reference.h"

#include <math.h>

enum { TEXTURE_SPACING = 0x100000, BORDER_COLORS = 8 };

void *add_memory(trial *t, uint64_t address, size_t size)
{
    case_error error;
    if (!case_add_segment(&t->guest, address, NULL, size, &error))
        fail_msg("%s", error.text);
    return case_memory(&t->guest, address, size);
}

trial *begin_trial(gcnspv_isa isa)
{
    static trial only;
    trial *t = &only;
    case_free(&t->guest);
    memset(t, 0, sizeof *t);
    t->guest.isa = isa;
    t->guest.border_color_table = BORDER_ADDRESS;
    t->wave_size = 64;
    t->groups = 1;
    t->descriptors = add_memory(t, DESCRIPTOR_ADDRESS, DESCRIPTOR_BYTES);
    t->columns = add_memory(t, COLUMN_ADDRESS, MAX_COLUMNS / 4 * sizeof *t->columns);
    t->border_colors = add_memory(t, BORDER_ADDRESS, BORDER_COLORS * sizeof *t->border_colors);
    begin_program(t);
    return t;
}

const texture *add_texture(trial *t, texture description)
{
    assert_true(t->texture_count < MAX_PROBES);
    description.address = TEXTURE_ADDRESS + (uint64_t)t->texture_count * TEXTURE_SPACING;
    description.bytes = add_memory(t, description.address, texture_bytes(&description));
    seed_random(1000 + t->texture_count);
    fill_texture(&description, description.bytes);
    t->textures[t->texture_count] = description;
    return &t->textures[t->texture_count++];
}

static bool is_near(float_format type, uint32_t found, uint32_t wanted, double bound)
{
    double exact = float_decode(type, wanted);
    return fabs(float_decode(type, found) - exact) <= bound * fmax(1, fabs(exact));
}

static bool agrees(const probe_record *p, uint32_t found, uint32_t wanted)
{
    if (found == wanted || p->bound == 0)
        return found == wanted;
    if (!p->d16)
        return is_near(FLOAT32, found, wanted, p->bound);
    return is_near(FLOAT16, found, wanted, p->bound) &&
           is_near(FLOAT16, found >> 16, wanted >> 16, p->bound);
}

static const uint32_t *results_of(const trial *t, const guest_case *guest, const probe_record *p)
{
    uint64_t address = RESULT_ADDRESS + (uint64_t)p->result * t->groups * SLOT_BYTES;
    return (const uint32_t *)case_memory(guest, address, SLOT_BYTES);
}

/* Returns 1 if some dword differs. */
static unsigned compare_dwords(const trial *t, const probe_record *p, const char *engines,
                               const uint32_t *found, const uint32_t *wanted, size_t count)
{
    size_t first = 0;
    size_t wrong = 0;
    for (size_t i = count; i-- > 0;) {
        if (!agrees(p, found[i], wanted[i])) {
            first = i;
            wrong++;
        }
    }
    if (!wrong)
        return 0;
    gcn_target target = {t->guest.isa, t->wave_size};
    gcn_inst inst;
    char text[GCN_FORMAT_SIZE];
    assert_int_equal(gcn_decode(target, t->words, t->word_count, p->position, &inst), GCN_OK);
    gcn_format(target, &inst, text, sizeof text);
    print_error("probe %td, %s (%s): %zu dwords differ between %s. Dword %zu of lane %zu is %08x "
                "(%g), not %08x (%g)\n",
                p - t->probes, text, p->subject, wrong, engines, first % 4, first / 4, found[first],
                float_decode(FLOAT32, found[first]), wanted[first],
                float_decode(FLOAT32, wanted[first]));
    return 1;
}

static unsigned check_known_answers(const trial *t, const guest_case *guest, const char *engines)
{
    unsigned faults = 0;
    for (const probe_record *p = t->probes; p < t->probes + t->probe_count; p++) {
        assert_true(p->known || !p->slots || !(t->skips_reference || t->skips_vulkan));
        if (p->known)
            faults += compare_dwords(t, p, engines, results_of(t, guest, p),
                                     (const uint32_t *)p->known, LANES * 4);
    }
    return faults;
}

static unsigned compare_engines(const trial *t, const guest_case *reference)
{
    unsigned faults = 0;
    for (const probe_record *p = t->probes; p < t->probes + t->probe_count; p++)
        faults += compare_dwords(t, p, "Vulkan and the reference", results_of(t, &t->guest, p),
                                 results_of(t, reference, p), p->slots * t->groups * LANES * 4);
    for (size_t i = 0; i < reference->segment_count; i++) {
        const case_segment *found = &t->guest.segments[i];
        const uint8_t *wanted = reference->segments[i].bytes;
        size_t at = 0;
        while (at < found->size && found->bytes[at] == wanted[at])
            at++;
        if (at == found->size || found->address == RESULT_ADDRESS)
            continue;
        print_error("byte %zu of texture %llu is %02x on Vulkan, and %02x in the reference\n", at,
                    (found->address - TEXTURE_ADDRESS) / TEXTURE_SPACING, found->bytes[at],
                    wanted[at]);
        faults++;
    }
    return faults;
}

/* Returns false if it was refused, and rightly. */
static bool run_on_vulkan(trial *t)
{
    vulkan_report report;
    bool ran = vulkan_engine_run(engine_without(t->hidden_features), &t->guest, &t->options,
                                 &report) == VULKAN_RAN;
    const char *refusal = t->may_lack_format && !ran ? "image of VkFormat" : t->refusal;
    if (refusal ? !strstr(report.error.text, refusal) : !ran)
        fail_msg("%s", ran ? "it was not refused" : report.error.text);
    return ran;
}

void finish_trial(trial *t)
{
    case_error error;
    end_program(t);
    guest_case reference = t->guest;
    reference.segments = NULL;
    reference.segment_count = 0;
    for (const case_segment *s = t->guest.segments;
         reference.segment_count < t->guest.segment_count; s++)
        assert_true(case_add_segment(&reference, s->address, s->bytes, s->size, &error));

    unsigned faults = 0;
    if (!t->skips_reference) {
        reference_options options = {.executed = t->skips_vulkan ? NULL : ledger_ops(t->guest.isa)};
        if (!reference_run(&reference, &options, &error))
            fail_msg("%s", error.text);
        faults += check_known_answers(t, &reference, "the reference and the known answer");
    }
    t->skips_vulkan = t->skips_vulkan || !run_on_vulkan(t);
    if (!t->skips_vulkan)
        faults += check_known_answers(t, &t->guest, "Vulkan and the known answer");
    if (!t->skips_reference && !t->skips_vulkan)
        faults += compare_engines(t, &reference);
    case_free(&reference);
    case_free(&t->guest);
    assert_int_equal(faults, 0);
}
