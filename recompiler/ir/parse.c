/* Reads the text that syntax.h describes. Names may be used before they are defined, so every use
 * is noted, and filled in at the end. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "recompiler/ir/syntax.h"
#include "recompiler/ir/text.h"

typedef enum use_kind {
    USE_NEXT,
    USE_SELECTION_MERGE,
    USE_LOOP_MERGE,
    USE_LOOP_CONTINUE,
    USE_CONDITION,
    USE_OPERAND,
    USE_PHI_OPERAND
} use_kind;

typedef struct use {
    use_kind kind;
    uint32_t owner; /* a block, or an instruction */
    uint32_t slot;
    uint32_t line;
    const char *name; /* NULL for a leaf */
    ir_ref leaf;
    const char *predecessor; /* of a phi's operand */
} use;

/* A value or a label. */
typedef struct symbol {
    const char *name;
    uint32_t index;
} symbol;

typedef struct parser {
    workspace *space;
    ir_function *fn;
    const char *cursor;
    const char *token; /* "" at the end of a line */
    uint32_t line;
    uint32_t block; /* IR_NO_BLOCK after a terminator */
    bool structured;
    symbol *symbols;
    size_t symbol_mask;
    ir_ref *leaves; /* a hash table, as large as that of the symbols */
    LIST(use) uses;
} parser;

static _Noreturn void fail(const parser *p, const char *cause, const char *word)
{
    workspace_fail(p->space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "line %u: %s %s%.64s%s",
                   (unsigned)p->line, cause, *word ? "'" : "", *word ? word : "the end of the line",
                   *word ? "'" : "");
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Returns the current token, and reads the next one of this line. */
static const char *take(parser *p)
{
    const char *taken = p->token;
    p->cursor += strspn(p->cursor, " \t,");
    if (*p->cursor == ';')
        p->cursor += strcspn(p->cursor, "\r\n");
    size_t length =
        *p->cursor && strchr(":=[]#", *p->cursor) ? 1 : strcspn(p->cursor, " \t,;:=[]#\r\n");
    char *word = NEW_SCRATCH(p->space, char, length + 1);
    for (size_t i = 0; i < length; i++)
        word[i] = lower(*p->cursor++);
    word[length] = '\0';
    p->token = word;
    return taken;
}

static bool accept(parser *p, const char *word)
{
    if (strcmp(p->token, word) != 0)
        return false;
    take(p);
    return true;
}

static void expect(parser *p, const char *word, const char *cause)
{
    if (!accept(p, word))
        fail(p, cause, p->token);
}

static symbol *find_symbol(const parser *p, const char *name)
{
    size_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = hash * 131 + (unsigned char)*c;
    while (p->symbols[hash & p->symbol_mask].name &&
           strcmp(p->symbols[hash & p->symbol_mask].name, name) != 0)
        hash++;
    return &p->symbols[hash & p->symbol_mask];
}

static void define(parser *p, const char *name, uint32_t index)
{
    symbol *entry = find_symbol(p, name);
    if (entry->name)
        fail(p, "a second definition of", name);
    *entry = (symbol){name, index};
}

static uint32_t resolve(const parser *p, const char *name)
{
    const symbol *entry = find_symbol(p, name);
    if (!entry->name)
        fail(p, "nothing defines", name);
    return entry->index;
}

/* The first `length` characters, in decimal or after 0x. A minus sign wraps around. */
static uint64_t integer(const parser *p, const char *word, size_t length, uint64_t max)
{
    const char *digits = word + (*word == '-');
    char *end;
    errno = 0;
    uint64_t value = strtoull(digits, &end, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (*digits < '0' || *digits > '9' || end != word + length)
        fail(p, "expected a number, not", word);
    if (errno || value > (digits == word ? max : max / 2 + 1))
        fail(p, "out of range:", word);
    return (digits == word ? value : 0 - value) & max;
}

static uint32_t word_of(const parser *p, const char *word)
{
    return (uint32_t)integer(p, word, strlen(word), UINT32_MAX);
}

static ir_inst constant(const parser *p, const char *word)
{
    size_t length = strlen(word);
    bool is_64 = word[length - 1] == 'l';
    ir_inst leaf = {.op = IR_OP_CONST, .type = is_64 ? IR_B64 : IR_B32};
    uint64_t bits;
    length -= is_64;
    if (strchr(word, 'x') || !strpbrk(word, ".e")) {
        bits = integer(p, word, length, is_64 ? UINT64_MAX : UINT32_MAX);
    } else {
        char *end;
        double wide = strtod(word, &end);
        float narrow = strtof(word, NULL);
        if (end != word + length)
            fail(p, "expected a number, not", word);
        memcpy(&bits, &wide, sizeof(wide));
        memcpy(leaf.arg, &narrow, sizeof(narrow));
        bits = is_64 ? bits : leaf.arg[0];
    }
    leaf.arg[0] = (uint32_t)bits;
    leaf.arg[1] = (uint32_t)(bits >> 32);
    return leaf;
}

static ir_type type_named(const char *word)
{
    for (unsigned type = IR_BOOL; type < IR_TYPE_COUNT; type++) {
        if (strcmp(word, ir_type_names[type]) == 0)
            return (ir_type)type;
    }
    return IR_VOID;
}

static ir_inst leaf_named(const parser *p, const char *word)
{
    if (*word == '-' || (*word >= '0' && *word <= '9'))
        return constant(p, word);
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        return *ir_at(p->fn, *word == 't' ? IR_TRUE : IR_FALSE);
    if (strcmp(word, "undef") == 0)
        return (ir_inst){.op = IR_OP_UNDEF, .type = IR_B32};
    if (strncmp(word, "undef.", 6) == 0 && type_named(word + 6) != IR_VOID)
        return (ir_inst){.op = IR_OP_UNDEF, .type = (uint8_t)type_named(word + 6)};
    for (const ir_input_name *name = ir_input_names; name->name; name++) {
        size_t length = strlen(name->name);
        if (strncmp(word, name->name, length) != 0 || (name->count == 1 && word[length]))
            continue;
        uint32_t index = name->count == 1 ? 0 : word_of(p, word + length);
        if (index >= name->count)
            fail(p, "out of range:", word);
        index += name->first;
        return (ir_inst){.op = IR_OP_INPUT, .type = (uint8_t)ir_input_type(index), .imm = index};
    }
    fail(p, "expected an operand, not", word);
}

static ir_ref *find_leaf(const parser *p, const ir_inst *leaf)
{
    uint64_t key = (ir_const_bits(leaf) ^ leaf->imm) * 0x9e3779b97f4a7c15U;
    for (size_t hash = (size_t)(key >> 32);; hash++) {
        ir_ref *entry = &p->leaves[hash & p->symbol_mask];
        const ir_inst *other = ir_at(p->fn, *entry);
        if (*entry == IR_NONE ||
            (other->op == leaf->op && other->type == leaf->type && other->imm == leaf->imm &&
             ir_const_bits(other) == ir_const_bits(leaf)))
            return entry;
    }
}

static void take_value(parser *p, use value)
{
    const char *word = take(p);
    value.line = p->line;
    if (*word == '%') {
        value.name = word;
    } else if (strcmp(word, "_") != 0) {
        ir_inst leaf = leaf_named(p, word);
        ir_ref *entry = find_leaf(p, &leaf);
        if (*entry == IR_NONE)
            *entry = ir_add_leaf(p->space, p->fn, leaf);
        value.leaf = *entry;
    }
    LIST_ADD(p->space, p->uses) = value;
}

static const char *checked_label(const parser *p, const char *word)
{
    if (!*word || strchr("%:=[]#", *word))
        fail(p, "expected a label, not", word);
    return word;
}

static void take_label(parser *p, use_kind kind, uint32_t slot)
{
    const char *name = checked_label(p, take(p));
    LIST_ADD(p->space, p->uses) =
        (use){.kind = kind, .owner = p->block, .slot = slot, .line = p->line, .name = name};
}

/* Whether the word, up to its next dot, is the name. */
static bool is_spelled(const char *word, const char *name)
{
    for (; *name; word++, name++) {
        if (*word != lower(*name))
            return false;
    }
    return *word == '\0' || *word == '.';
}

static ir_inst operation(const parser *p, const char *word)
{
    unsigned op = IR_OP_NONE + 1;
    while (op < IR_OP_COUNT && !is_spelled(word, ir_op_names[op]))
        op++;
    if (op == IR_OP_COUNT || (ir_ops[op].properties & IR_HAS_NO_BLOCK))
        fail(p, "expected an operation, not", word);
    ir_inst inst = {.op = (uint8_t)op, .origin = p->line};
    uint32_t named = 0;
    for (const char *dot = strchr(word, '.'); dot; dot = strchr(dot + 1, '.')) {
        const ir_suffix *suffix = ir_suffixes((ir_op)op);
        while (suffix->name && !is_spelled(dot + 1, suffix->name))
            suffix++;
        if (suffix->name ? (named & suffix->mask) != 0 : dot[1] != '0')
            fail(p, "an unknown or conflicting flag in", word);
        named |= suffix->mask;
        if (!suffix->name)
            inst.flags |= (uint8_t)integer(p, dot + 1, strcspn(dot + 1, "."), UINT8_MAX);
        else if (op == IR_OP_BARRIER)
            inst.imm |= suffix->bits;
        else
            inst.flags |= (uint8_t)suffix->bits;
    }
    return inst;
}

static void take_operands(parser *p, const ir_inst *inst)
{
    for (uint32_t slot = 0; *p->token; slot++) {
        if (inst->op != IR_OP_PHI) {
            if (slot >= ir_operand_count(inst))
                fail(p, "an operand too many:", p->token);
            take_value(p, (use){.kind = USE_OPERAND, .slot = slot});
            continue;
        }
        expect(p, "[", "expected '[', not");
        const char *predecessor = checked_label(p, take(p));
        expect(p, ":", "expected ':', not");
        take_value(p, (use){.kind = USE_PHI_OPERAND, .predecessor = predecessor});
        expect(p, "]", "expected ']', not");
    }
}

static void take_instruction(parser *p, const char *word)
{
    const char *name = *word == '%' ? word : NULL;
    if (name) {
        expect(p, "=", "expected '=', not");
        word = take(p);
    }
    ir_inst inst = operation(p, word);
    inst.type = (uint8_t)type_named(p->token);
    if (inst.type != IR_VOID)
        take(p);
    else if (name)
        fail(p, "expected a type, not", p->token);
    if (accept(p, "#"))
        inst.imm |= word_of(p, take(p));
    if ((inst.op == IR_OP_GET || inst.op == IR_OP_SET) && inst.imm >= p->fn->variable_count)
        p->fn->variable_count = inst.imm + 1;

    uint32_t first_use = p->uses.count;
    take_operands(p, &inst);
    ir_ref ref = ir_insert(p->space, p->fn, p->block, ir_block_at(p->fn, p->block)->last, inst);
    for (uint32_t i = first_use; i < p->uses.count; i++)
        p->uses.items[i].owner = ref;
    if (name)
        define(p, name, ref);
}

static bool take_terminator(parser *p, const char *word)
{
    if (strcmp(word, "branch") == 0) {
        take_value(p, (use){.kind = USE_CONDITION, .owner = p->block});
        take_label(p, USE_NEXT, 0);
        take_label(p, USE_NEXT, 1);
    } else if (strcmp(word, "jump") == 0) {
        take_label(p, USE_NEXT, 0);
    } else if (strcmp(word, "return") != 0) {
        return false;
    }
    if (accept(p, "merge"))
        take_label(p, USE_SELECTION_MERGE, 0);
    ir_block_at(p->fn, p->block)->origin = p->line;
    p->block = IR_NO_BLOCK;
    return true;
}

static void take_block(parser *p, const char *name)
{
    if (p->block != IR_NO_BLOCK)
        fail(p, "expected return, jump or branch before", name);
    p->block = ir_add_block(p->space, p->fn);
    define(p, checked_label(p, name), p->block);
    if (p->structured)
        LIST_ADD_LASTING(p->space, p->fn->order) = p->block;
    if (accept(p, "merge"))
        take_label(p, USE_LOOP_MERGE, 0);
    if (accept(p, "continue"))
        take_label(p, USE_LOOP_CONTINUE, 0);
}

static void take_heading(parser *p)
{
    const char *size = take(p);
    p->fn->wave_size = word_of(p, size);
    if (p->fn->wave_size != 32 && p->fn->wave_size != 64)
        fail(p, "a wave has 32 or 64 lanes, not", size);
    for (;;) {
        if (accept(p, "decided"))
            p->fn->form_is_decided = true;
        else if (accept(p, "structured"))
            p->structured = true;
        else
            return;
    }
}

static void take_line(parser *p)
{
    const char *word = take(p);
    if (accept(p, ":"))
        take_block(p, word);
    else if (p->fn->blocks.count == 0 && strcmp(word, "wave") == 0)
        take_heading(p);
    else if (p->block == IR_NO_BLOCK)
        fail(p, "expected a label and ':', not", word);
    else if (!take_terminator(p, word))
        take_instruction(p, word);
    if (*p->token)
        fail(p, "expected the end of the line, not", p->token);
}

static uint32_t *place_of_phi_operand(const parser *p, const use *operand)
{
    const ir_inst *phi = ir_at(p->fn, operand->owner);
    const ir_block *from = ir_block_at(p->fn, resolve(p, operand->predecessor));
    if (from->next[0] != phi->block && from->next[1] != phi->block)
        fail(p, "no edge comes here from", operand->predecessor);
    uint32_t edge = ir_edge_index(p->fn, resolve(p, operand->predecessor), phi->block);
    if (ir_phi_operands(p->fn, phi)[edge] != IR_NONE)
        fail(p, "a second operand for", operand->predecessor);
    return &ir_phi_operands(p->fn, phi)[edge];
}

static uint32_t *place_of(const parser *p, const use *u)
{
    switch (u->kind) {
    case USE_NEXT: return &ir_block_at(p->fn, u->owner)->next[u->slot];
    case USE_SELECTION_MERGE: return &ir_block_at(p->fn, u->owner)->selection_merge;
    case USE_LOOP_MERGE: return &ir_block_at(p->fn, u->owner)->loop_merge;
    case USE_LOOP_CONTINUE: return &ir_block_at(p->fn, u->owner)->loop_continue;
    case USE_CONDITION: return &ir_block_at(p->fn, u->owner)->condition;
    case USE_OPERAND: return &ir_at(p->fn, u->owner)->arg[u->slot];
    default: return place_of_phi_operand(p, u);
    }
}

static void fill_uses(parser *p, bool of_phis)
{
    for (uint32_t i = 0; i < p->uses.count; i++) {
        const use *u = &p->uses.items[i];
        if ((u->kind == USE_PHI_OPERAND) != of_phis)
            continue;
        p->line = u->line;
        uint32_t *place = place_of(p, u);
        *place = u->name ? resolve(p, u->name) : u->leaf;
    }
}

/* An operand that the text leaves out stays absent, for the validator to find. */
static void make_room_for_phis(parser *p)
{
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < p->fn->insts.count; ref++) {
        ir_inst *phi = ir_at(p->fn, ref);
        if (phi->op != IR_OP_PHI)
            continue;
        const ir_block *block = ir_block_at(p->fn, phi->block);
        phi->imm = ir_reserve_pool(p->space, p->fn, block->predecessor_count);
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            const ir_block *from = ir_block_at(p->fn, ir_predecessors(p->fn, block)[i]);
            if (from->next[0] == from->next[1])
                workspace_fail(p->space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                               "line %u: a phi can't tell the two edges of this branch apart",
                               (unsigned)from->origin);
            ir_phi_operands(p->fn, phi)[i] = IR_NONE;
        }
    }
}

ir_function *ir_parse(workspace *space, const char *text)
{
    parser p = {.space = space, .cursor = text, .token = "", .block = IR_NO_BLOCK};
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        p.cursor += 3;
    /* A name takes two characters or more with its separator, so the tables never fill. */
    size_t table_size = 16;
    for (size_t length = strlen(text); table_size < length;)
        table_size *= 2;
    p.symbol_mask = table_size - 1;
    p.symbols = NEW_ZEROED(space, symbol, table_size);
    p.leaves = NEW_ZEROED(space, ir_ref, table_size);
    p.fn = ir_function_create(space, 64, 16, 4);
    for (ir_ref ref = IR_FALSE; ref < IR_FIRST_FREE_REF; ref++)
        *find_leaf(&p, ir_at(p.fn, ref)) = ref;

    while (*p.cursor) {
        p.line++;
        take(&p);
        if (*p.token)
            take_line(&p);
        p.cursor += *p.cursor == '\r';
        p.cursor += *p.cursor == '\n';
    }
    if (p.block != IR_NO_BLOCK || p.fn->blocks.count == 0)
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "line %u: the text ends without a return, jump or branch", (unsigned)p.line);
    fill_uses(&p, false);
    ir_link_predecessors(space, p.fn);
    make_room_for_phis(&p);
    fill_uses(&p, true);
    return p.fn;
}
