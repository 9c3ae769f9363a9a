/* Changes machine code so that it still decodes, its branches still lead to instructions, and what
 * is new uses the registers of its neighbours: a result that nothing reads would test little. */
#include "tests/fuzz/job.h"

#include <string.h>

enum { LONGEST = 5, TRIES = 64, SOPP_BRANCH = 0xbf82, WORD_BITS = 32 };

/* A source is any 9-bit operand, and a descriptor is an SGPR's number over 4. */
typedef enum field_kind { NO_FIELD, VGPR, SCALAR, SOURCE, DESCRIPTOR } field_kind;

typedef struct field {
    uint8_t kind;
    uint8_t shift; /* in the first two words */
    uint8_t bits;
} field;

/* Loose enough for both generations, since the decoder has the last word. */
typedef struct shape {
    uint32_t prefix;
    uint32_t prefix_bits;
    uint32_t opcode_mask;
    field fields[4];
} shape;

#define VOP3_FIELDS                                     \
    {                                                   \
        {VGPR, 0, 8}, {SOURCE, 32, 9}, {SOURCE, 41, 9}, \
        {                                               \
            SOURCE, 50, 9                               \
        }                                               \
    }
#define BUFFER_FIELDS                                      \
    {                                                      \
        {VGPR, 32, 8}, {VGPR, 40, 8}, {DESCRIPTOR, 48, 5}, \
        {                                                  \
            SCALAR, 56, 8                                  \
        }                                                  \
    }
#define EXPORT_FIELDS                                \
    {                                                \
        {VGPR, 32, 8}, {VGPR, 40, 8}, {VGPR, 48, 8}, \
        {                                            \
            VGPR, 56, 8                              \
        }                                            \
    }

/* Longer prefixes come before those that they start with. */
static const shape shapes[] = {
    {0xbe800000, 9, 0x00007f00, {{SCALAR, 16, 7}, {SCALAR, 0, 8}}},
    {0xbf000000, 9, 0x001f0000, {{SCALAR, 8, 8}, {SCALAR, 0, 8}}},
    {0xbf800000, 9, 0x003f0000, {{NO_FIELD, 0, 0}}},
    {0xb0000000, 4, 0x0f800000, {{SCALAR, 16, 7}}},
    {0x80000000, 2, 0x1f800000, {{SCALAR, 16, 7}, {SCALAR, 8, 8}, {SCALAR, 0, 8}}},
    {0x7e000000, 7, 0x0000fe00, {{VGPR, 17, 8}, {SOURCE, 0, 9}}},
    {0x7c000000, 7, 0x01fe0000, {{VGPR, 9, 8}, {SOURCE, 0, 9}}},
    {0x00000000, 1, 0x7e000000, {{VGPR, 17, 8}, {VGPR, 9, 8}, {SOURCE, 0, 9}}},
    {0xc0000000, 5, 0x07c00100, {{SCALAR, 15, 7}, {DESCRIPTOR, 10, 5}}},
    {0xf4000000, 6, 0x03fc0000, {{SCALAR, 6, 7}, {DESCRIPTOR, 1, 5}, {SCALAR, 57, 7}}},
    {0xc8000000, 6, 0x00030000, {{VGPR, 18, 8}, {VGPR, 0, 8}}},
    {0xcc000000, 6, 0x003f0000, VOP3_FIELDS},
    {0xd0000000, 6, 0x03ff0000, VOP3_FIELDS},
    {0xd4000000, 6, 0x03ff0000, VOP3_FIELDS},
    {0xd8000000, 6, 0x03fc0000, EXPORT_FIELDS},
    {0xdc000000, 6, 0x01fcc000, {{VGPR, 32, 8}, {VGPR, 40, 8}, {VGPR, 56, 8}, {SCALAR, 48, 7}}},
    {0xe0000000, 6, 0x03fc3000, BUFFER_FIELDS},
    {0xe8000000, 6, 0x03ff3000, BUFFER_FIELDS},
    {0xf0000000,
     6,
     0x01fc0f39,
     {{VGPR, 32, 8}, {VGPR, 40, 8}, {DESCRIPTOR, 48, 5}, {DESCRIPTOR, 53, 5}}},
    {0xf8000000, 6, 0x00001fff, EXPORT_FIELDS},
};

typedef struct listing {
    gcn_target target;
    job_list *code;
    uint32_t count;
    uint32_t starts[JOB_LIST_WORDS + 1]; /* of each instruction, then the end */
    uint32_t at;                         /* the instruction that is worked on */
    gcn_operand seen; /* a VGPR that is stored or exported soon after it, or GCN_NONE */
} listing;

static bool decode(const listing *l, uint32_t index, gcn_inst *inst)
{
    return gcn_decode(l->target, l->code->words, l->code->count, l->starts[index], inst) == GCN_OK;
}

static void list_instructions(listing *l)
{
    gcn_inst inst;
    for (uint32_t word = l->count = 0; word < l->code->count;) {
        l->starts[l->count] = word;
        word += decode(l, l->count++, &inst) ? inst.size / 4u : 1;
    }
    l->starts[l->count] = l->code->count;
}

static uint32_t index_near(const listing *l, uint32_t reach)
{
    REQUIRE(l->count);
    return (l->at + l->count * reach + random_below(2 * reach + 1) - reach) % l->count;
}

static uint32_t register_near(const listing *l, bool is_vgpr)
{
    gcn_inst inst;
    if (is_vgpr && l->seen != GCN_NONE && !one_in(3))
        return l->seen;
    for (uint32_t tries = 0; tries < 8; tries++) {
        if (!decode(l, index_near(l, 3), &inst))
            continue;
        const gcn_operand used[] = {inst.dst,         inst.sdst,         inst.src[0],
                                    inst.src[1],      inst.memory.data,  inst.memory.address,
                                    inst.memory.base, inst.image.sampler};
        gcn_operand found = used[random_below(COUNT(used))];
        if (is_vgpr ? gcn_is_vgpr(found) : found < GCN_SCALAR_COUNT)
            return found;
    }
    return (is_vgpr ? GCN_VGPR0 : 0) + random_below(8);
}

static uint32_t random_operand(const listing *l, field_kind kind)
{
    static const uint32_t special[] = {
        GCN_VCC_LO, GCN_EXEC_LO, GCN_EXEC_HI,   GCN_M0,          GCN_NULL,
        GCN_SCC,    GCN_INT_0,   GCN_INT_0 + 1, GCN_INT_MINUS_1, GCN_FLOAT_HALF + 2,
        GCN_LITERAL};
    enum { DPP8 = 233, SDWA = 249, DPP16 = 250 };
    if (one_in(16))
        return random_word();
    if (kind == DESCRIPTOR)
        return register_near(l, false) / 4;
    if (kind == SOURCE && one_in(8))
        return one_in(4) ? DPP8 : one_in(2) ? SDWA : DPP16;
    if (kind == VGPR || (kind == SOURCE && !one_in(3)))
        return register_near(l, true);
    return one_in(2) ? special[random_below(COUNT(special))] : register_near(l, false);
}

static void set_field(const listing *l, uint32_t *words, field f)
{
    uint32_t mask = ((1u << f.bits) - 1) << f.shift % WORD_BITS,
             *word = &words[f.shift / WORD_BITS];
    *word = (*word & ~mask) | (random_operand(l, (field_kind)f.kind) << f.shift % WORD_BITS & mask);
}

static void invent(const listing *l, const shape *s, uint32_t *words)
{
    words[0] = s->prefix | (random_bits(3) >> s->prefix_bits & ~s->opcode_mask) |
               (random_word() & s->opcode_mask);
    words[1] = random_bits(1 + random_below(4));
    for (uint32_t i = 2; i < LONGEST; i++)
        words[i] = one_in(2) ? mutate_word(0) : random_word() & 0x0f0f0f0f;
    for (uint32_t i = 0; i < COUNT(s->fields); i++)
        if (s->fields[i].kind && (i < 3 || !one_in(3)))
            set_field(l, words, s->fields[i]);
}

static void alter(const listing *l, uint32_t *words)
{
    const shape *s = shapes;
    while (s < shapes + COUNT(shapes) - 1 && (words[0] ^ s->prefix) >> (WORD_BITS - s->prefix_bits))
        s++;
    uint32_t *word = &words[random_below(2)];
    switch (random_below(4)) {
    case 0: *word = mutate_word(*word); break;
    case 1: set_field(l, words, s->fields[random_below(COUNT(s->fields))]); break;
    default: words[0] ^= random_bits(1 + random_below(2)) & s->opcode_mask; break;
    }
}

static bool has_target(const gcn_inst *inst)
{
    gcn_flow flow = gcn_inst_flow(inst);
    return flow == GCN_FLOW_JUMP || flow == GCN_FLOW_BRANCH || flow == GCN_FLOW_CALL;
}

static void aim(uint32_t *branch, uint32_t from, uint32_t to)
{
    *branch = (*branch & 0xffff0000) | ((to - from - 1) & 0xffff);
}

/* Puts words in place of the instructions from l->at up to `end`. */
static void replace(listing *l, uint32_t end, const uint32_t *words, uint32_t count)
{
    job_list *code = l->code;
    uint32_t first = l->starts[l->at], rest = l->starts[end], growth = count - (rest - first);
    if (code->count + growth - 1 >= JOB_LIST_WORDS)
        return;
    for (uint32_t i = 0; i < l->count; i++) {
        gcn_inst inst;
        if (!decode(l, i, &inst) || !has_target(&inst))
            continue;
        uint32_t from = l->starts[i], to = (uint32_t)(gcn_branch_target(&inst) / 4);
        aim(&code->words[from], from >= rest ? from + growth : from,
            to <= first  ? to
            : to >= rest ? to + growth
                         : first);
    }
    memmove(code->words + first + count, code->words + rest, 4 * (size_t)(code->count - rest));
    memcpy(code->words + first, words, 4 * (size_t)count);
    code->count += growth;
    list_instructions(l);
}

/* Returns the words of an instruction that decodes, or 0. */
static uint32_t make_instruction(const listing *l, const uint32_t *model, uint32_t *words)
{
    const shape *s = &shapes[random_below(COUNT(shapes))];
    for (uint32_t tries = 1; tries <= TRIES; tries++) {
        gcn_inst inst;
        if (tries % 16 == 0)
            s = &shapes[random_below(COUNT(shapes))];
        invent(l, s, words);
        if (model) {
            memcpy(words, model, 4 * (size_t)LONGEST);
            alter(l, words);
        }
        if (gcn_decode(l->target, words, LONGEST, 0, &inst) == GCN_OK)
            return inst.size / 4u;
    }
    return 0;
}

static void aim_anywhere(listing *l)
{
    gcn_inst inst;
    uint32_t from = l->starts[l->at];
    if (l->at < l->count && decode(l, l->at, &inst) && has_target(&inst))
        aim(&l->code->words[from], from, l->starts[index_near(l, one_in(2) ? 8 : l->count)]);
}

static void go_before_a_result(listing *l)
{
    for (uint32_t i = 0, found = 0; i < l->count; i++) {
        gcn_inst inst;
        if (!decode(l, i, &inst))
            continue;
        gcn_operand data = inst.encoding == GCN_ENC_EXP ? inst.src[0] : inst.memory.data;
        if (gcn_is_vgpr(data) && one_in(++found)) {
            l->at = i - random_below(i < 3 ? 1 : 4);
            l->seen = data;
        }
    }
}

void mutate_code(gcn_target target, job_list *code)
{
    static listing l;
    uint32_t words[LONGEST] = {0}, model[LONGEST] = {0};
    l.target = target;
    l.code = code;
    list_instructions(&l);
    l.at = random_below(l.count - 1);
    l.seen = GCN_NONE;
    if (one_in(2))
        go_before_a_result(&l);
    uint32_t choice = random_below(16), other = choice < 3 ? index_near(&l, l.count) : l.at;
    uint32_t left = code->count - l.starts[other];
    memcpy(model, code->words + l.starts[other], 4 * (size_t)(left < LONGEST ? left : LONGEST));
    if (choice < 2) {
        uint32_t size = l.starts[other + 1] - l.starts[other];
        replace(&l, l.at, model, size < LONGEST ? size : LONGEST);
    } else if (choice < 7) {
        replace(&l, l.at + (other == l.at), words, make_instruction(&l, model, words));
    } else if (choice < 12) {
        replace(&l, l.at, words, make_instruction(&l, NULL, words));
    } else if (choice < 14) {
        words[0] = (SOPP_BRANCH + (one_in(8) ? 0 : 2 + random_below(6))) << 16;
        replace(&l, l.at, words, 1);
    } else {
        uint32_t after = l.count - 1 - l.at;
        replace(&l, l.at + random_below(1 + (after > 3 && one_in(2) ? 3 : after)), words, 0);
        return;
    }
    aim_anywhere(&l);
}
