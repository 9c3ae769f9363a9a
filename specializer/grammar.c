#include "specializer/grammar.h"

#include <stdlib.h>
#include <string.h>

enum {
    T = 1u << 30,
    R = SP_RESULT,
    Y = SP_TYPE,
    P = SP_PURE | SP_REMOVABLE,
    D = SP_REMOVABLE,
};

typedef struct enumerant {
    char kind;
    bool is_bit;
    uint32_t value;
    const char *operands;
} enumerant;

#define OPCODE(opcode, name, section, traits, operands) \
    {name, operands, (traits) & ~T, opcode, SP_SECTION_##section, ((traits)&T) != 0},
#define UNUSED(opcode) {NULL, NULL, 0, opcode, 0, false},
#define BIT(kind, value, operands)
#define VALUE(kind, value, operands)
static const sp_opcode opcodes[] = {
#include "specializer/grammar.def"
};
#undef OPCODE
#undef UNUSED
#undef BIT
#undef VALUE

#define OPCODE(opcode, name, section, traits, operands)
#define UNUSED(opcode)
#define BIT(kind, value, operands) {kind, true, value, operands},
#define VALUE(kind, value, operands) {kind, false, value, operands},
static const enumerant enumerants[] = {
#include "specializer/grammar.def" /* NOLINT(readability-duplicate-include) */
};

static int compare_opcode(const void *key, const void *row)
{
    return (int)*(const uint32_t *)key - ((const sp_opcode *)row)->opcode;
}

const sp_opcode *sp_find_opcode(uint32_t opcode)
{
    if (opcode > SpvOpCodeMask)
        return NULL;
    const sp_opcode *row =
        opcode < SP_COUNT_OF(opcodes) && opcodes[opcode].opcode == opcode
            ? &opcodes[opcode]
            : bsearch(&opcode, opcodes, SP_COUNT_OF(opcodes), sizeof *opcodes, compare_opcode);
    return row && row->name ? row : NULL;
}

const char *sp_op_name(const sp_node *node)
{
    const sp_opcode *row = sp_find_opcode(node->op);
    return row ? row->name : "OpExtInst";
}

/* The first row that is not below the key, or the last. */
static const enumerant *find_enumerant(char kind, uint32_t value)
{
    size_t low = 0;
    size_t high = SP_COUNT_OF(enumerants) - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const enumerant *row = &enumerants[middle];
        if (row->kind < kind || (row->kind == kind && row->value < value))
            low = middle + 1;
        else
            high = middle;
    }
    return &enumerants[low];
}

static const char *operands_of(char kind, uint32_t value)
{
    const enumerant *row = find_enumerant(kind, value);
    return row->kind == kind && row->value == value ? row->operands : NULL;
}

const char *sp_debug_info_operands(uint32_t number)
{
    return operands_of('d', number);
}

typedef struct matcher {
    sp_work *work;
    uint32_t offset;
    const sp_opcode *opcode;
    const uint32_t *words;
    uint32_t count;
    uint32_t used;
    bool *is_id;
} matcher;

static inline uint32_t take(matcher *m, bool is_id)
{
    if (m->used == m->count)
        sp_fail(m->work, GCNSPV_ERROR_INVALID_CODE, m->offset, "%s has too few words",
                m->opcode->name);
    m->is_id[m->used] = is_id;
    return m->words[m->used++];
}

static bool ends_string(uint32_t word)
{
    return !(word & 0xff) || !(word & 0xff00) || !(word & 0xff0000) || !(word >> 24);
}

static inline void take_plain(matcher *m, char letter)
{
    uint32_t word = take(m, letter == 'i');
    while (letter == 's' && !ends_string(word))
        word = take(m, false);
}

static void take_parameters(matcher *m, const char *letters)
{
    for (; *letters && *letters != '*'; letters++)
        take_plain(m, *letters);
    while (*letters && m->used < m->count)
        take_plain(m, letters[1]);
}

static void take_enumeration(matcher *m, char kind)
{
    uint32_t value = take(m, false);
    if (!find_enumerant(kind, 0)->is_bit) {
        /* The opcode tells what a newer decoration or mode takes. */
        uint32_t op = m->opcode->opcode;
        const char *unknown = op == SpvOpDecorateId || op == SpvOpExecutionModeId ? "*i" : "*l";
        const char *operands = operands_of(kind, value);
        take_parameters(m, operands ? operands : unknown);
        return;
    }
    for (; value; value &= value - 1) {
        uint32_t bit = value & (0 - value);
        const char *operands = operands_of(kind, bit);
        if (!operands)
            sp_fail(m->work, GCNSPV_ERROR_INVALID_CODE, m->offset,
                    "%s has the flag 0x%x, which is not in the grammar", m->opcode->name, bit);
        take_parameters(m, operands);
    }
}

void sp_match_operands(sp_work *work, uint32_t offset, const sp_opcode *opcode,
                       const char *operands, const uint32_t *words, uint32_t count, bool *is_id)
{
    matcher m = {work, offset, opcode, words, count, 0, NULL};
    m.is_id = is_id;
    const char *repeat = NULL;
    for (const char *letter = operands; *letter || repeat;) {
        if (!*letter)
            letter = repeat;
        if (*letter == '*' || *letter == '?') {
            if (m.used == count)
                break;
            repeat = *letter == '*' ? letter : NULL;
            letter++;
        }
        if (*letter >= 'a')
            take_plain(&m, *letter++);
        else
            take_enumeration(&m, *letter++);
    }
    if (m.used != count)
        sp_fail(work, GCNSPV_ERROR_INVALID_CODE, offset, "%s has too many words", opcode->name);
}
