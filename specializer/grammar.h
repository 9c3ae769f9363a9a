/* What SPIR-V's grammar says of each instruction.
 *
 * Operands, less the result and its type, are spelled with a letter each: `i` is an ID, `l` a
 * literal word, `s` a string, and a capital an enumeration whose values have operands of their own.
 * `?` makes the next letter optional, and `*` repeats all that follows it. */
#ifndef GCNSPV_SPECIALIZER_GRAMMAR_H
#define GCNSPV_SPECIALIZER_GRAMMAR_H

#include "specializer/ir.h"

/* In the order that a module must have them. */
typedef enum sp_section {
    SP_SECTION_CAPABILITIES,
    SP_SECTION_EXTENSIONS,
    SP_SECTION_IMPORTS,
    SP_SECTION_MEMORY_MODEL,
    SP_SECTION_ENTRY_POINTS,
    SP_SECTION_MODES,
    SP_SECTION_SOURCES,
    SP_SECTION_NAMES,
    SP_SECTION_PROCESSES,
    SP_SECTION_ANNOTATIONS,
    SP_SECTION_GLOBALS,
    SP_SECTION_CODE,
    SP_SECTION_ANYWHERE /* among the globals or in code */
} sp_section;

typedef struct sp_opcode {
    const char *name;
    const char *operands;
    uint32_t flags; /* those of its nodes */
    uint16_t opcode;
    uint8_t section;
    bool has_type;
} sp_opcode;

/* NULL for an opcode that the grammar lacks. */
const sp_opcode *sp_find_opcode(uint32_t opcode);
const char *sp_op_name(const sp_node *node);

/* The operands of an instruction of OpenCL.DebugInfo.100, or NULL. */
const char *sp_debug_info_operands(uint32_t number);

/* Whether `count` words are sure to be just IDs, as they are in most instructions. */
static inline bool sp_are_ids(const char *operands, uint32_t count)
{
    for (; count && *operands == 'i'; count--)
        operands++;
    if (count)
        return operands[0] == '*' && operands[1] == 'i' && !operands[2];
    return !*operands || *operands == '?' || *operands == '*';
}

/* Sets is_id for each of the words. Fails, naming the instruction at `offset`, unless the words are
 * what `operands` spells. */
void sp_match_operands(sp_work *work, uint32_t offset, const sp_opcode *opcode,
                       const char *operands, const uint32_t *words, uint32_t count, bool *is_id);

#endif
