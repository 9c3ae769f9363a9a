/* Seeded programs that mix integers, floats, guards and phis. A wrong type or a bitcast in the
 * wrong place makes the module invalid. */
#include "tests/spirv/emitted.h"

enum { PROGRAMS = 300, STEPS = 8, MAX_VALUES = 64 };

typedef struct mixer {
    uint32_t seed;
    const char *text;
    unsigned names;
    unsigned visible[MAX_VALUES]; /* the steps whose %w, %b and %v dominate this point */
    unsigned visible_count;
} mixer;

static unsigned below(mixer *m, size_t limit)
{
    m->seed = m->seed * 1664525U + 1013904223U;
    return (unsigned)((m->seed >> 16) % limit);
}

/* In a pattern, `@` is the new step's number and `?` an earlier one's. */
static void add(mixer *m, const char *pattern)
{
    while (*pattern) {
        int length = (int)strcspn(pattern, "@?");
        m->text = workbench_format("%s%.*s", m->text, length, pattern);
        pattern += length;
        if (*pattern) {
            unsigned name = *pattern++ == '@' ? m->names : m->visible[below(m, m->visible_count)];
            m->text = workbench_format("%s%u", m->text, name);
        }
    }
}

static void finish_step(mixer *m)
{
    static const char *const booleans[] = {"%b@=flt bool %w? %w@\n", "%b@=ult bool %w@ %w?\n",
                                           "%b@=not bool %b?\n", "%b@=xor bool %b? %b?\n"};
    static const char *const vectors[] = {
        "%v@=vector b32x2 %w@ %w?\n", "%v@=select b32x2 %b? %v? %v?\n", "%v@=read b32x2 %b? %w?\n"};
    add(m, booleans[below(m, COUNT_OF(booleans))]);
    add(m, vectors[below(m, COUNT_OF(vectors))]);
    m->visible[m->visible_count++] = m->names++;
}

static void add_steps(mixer *m)
{
    static const char *const words[] = {
        "%w@=iadd b32 %w? 7\n",
        "%w@=fmul b32 %w? %w?\n",
        "%w@=select b32 %b? %w? %w?\n",
        "%w@=extract b32 #1 %v?\n",
        "%w@=read b32 #5 %b? %w?\n",
        "%w@=read b32 true %w?\nwrite %b? %w? %w?\n",
        "%w@=modify.fmax b32 #2 %b? %w? %w?\n",
        "%w@=subgroup_shuffle b32 %w? %w?\n",
        "%w@=unpack_half b32 %w?\nwrite %b? 0 %v?\n",
        ("%t@=vector b32x2 %w? %w?\n%p@=as_whole b64 %t@\n%d@=fneg b64 %p@\n"
         "%s@=select b64 %b? %p@ %d@\n%u@=as_words b32x2 %s@\n%w@=extract b32 %u@\n"),
    };
    for (unsigned count = below(m, STEPS); count > 0; count--) {
        add(m, words[below(m, COUNT_OF(words))]);
        finish_step(m);
    }
}

static const char *mix(uint32_t seed)
{
    mixer m = {.seed = seed, .text = "", .names = 1, .visible_count = 1};
    add(&m, "%w0=get b32\n%b0=get bool #1\n%v0=get b32x2 #2\n");
    add_steps(&m);
    add(&m, "jump loop\nloop: merge end continue latch\n%w@=phi b32 [entry:%w?] [latch:%last]\n");
    finish_step(&m);
    add_steps(&m);
    add(&m, "%old=select b32 %b? %w? 1\nbranch %b?, then, join merge join\nthen:\n");
    unsigned outside = m.visible_count;
    add_steps(&m);
    add(&m, "jump join\njoin:\n%w@=phi b32 [loop:%old] [then:%w?]\n");
    m.visible_count = outside;
    finish_step(&m);
    add_steps(&m);
    add(&m, "%last=select b32 %b? %w? %w?\njump latch\nlatch:\nbranch %b?, loop, end\n"
            "end:\nwrite true 0 %w?\nwrite #2 %b? 1 %v?");
    return m.text;
}

static void mixtures_are_valid(void **state)
{
    for (uint32_t seed = 0; seed < PROGRAMS; seed++) {
        emit_for_version(mix(seed), seed % 2 ? 0x10300 : 0x10600);
        workbench_tear_down(state);
        workbench_set_up(state);
    }
}

int run_mixture_tests(void)
{
    const struct CMUnitTest tests[] = {EMITTER_TEST(mixtures_are_valid)};
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
