/* The IR as text. It is also how a broken function is shown, so no index is trusted. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recompiler/ir/syntax.h"
#include "recompiler/ir/text.h"

enum { LONGEST_PIECE = 64, LARGEST_DECIMAL = 1024 };

typedef struct printer {
    workspace *space;
    const ir_function *fn;
    LIST(char) text;
    uint32_t *labels;  /* by block: its place in the text, counted from 1, or 0 */
    uint32_t *numbers; /* by instruction: its value's name, or 0 */
    bool *listed;
    word_list blocks;
    word_list lines; /* the instructions of each block, and then IR_NONE */
} printer;

static void put(printer *p, const char *format, ...) PRINTF_LIKE(2, 3);

static void put(printer *p, const char *format, ...)
{
    while (p->text.capacity - p->text.count < LONGEST_PIECE)
        p->text.items =
            workspace_grow(p->space, &p->space->scratch, p->text.items, &p->text.capacity, 1);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(p->text.items + p->text.count, LONGEST_PIECE, format, arguments);
    va_end(arguments);
    p->text.count += (uint32_t)strlen(p->text.items + p->text.count);
}

static void list_block(printer *p, uint32_t block, uint32_t *value_count)
{
    const ir_function *fn = p->fn;
    if (block >= fn->blocks.count || p->labels[block])
        return;
    LIST_ADD(p->space, p->blocks) = block;
    p->labels[block] = p->blocks.count;
    ir_ref ref = ir_block_at(fn, block)->first;
    for (; ref != IR_NONE && ref < fn->insts.count && !p->listed[ref]; ref = ir_at(fn, ref)->next) {
        p->listed[ref] = true;
        if (ir_at(fn, ref)->op == IR_OP_COPY)
            continue;
        LIST_ADD(p->space, p->lines) = ref;
        if (ir_at(fn, ref)->type != IR_VOID)
            p->numbers[ref] = ++*value_count;
    }
    LIST_ADD(p->space, p->lines) = IR_NONE;
}

static printer lay_out(workspace *space, const ir_function *fn)
{
    printer p = {.space = space, .fn = fn};
    p.labels = NEW_ZEROED(space, uint32_t, fn->blocks.count + 1);
    p.numbers = NEW_ZEROED(space, uint32_t, fn->insts.count);
    p.listed = NEW_ZEROED(space, bool, fn->insts.count);
    uint32_t value_count = 0;
    for (uint32_t i = 0; i < (fn->order.count ? fn->order.count : fn->blocks.count); i++)
        list_block(&p, fn->order.count ? fn->order.items[i] : i, &value_count);
    return p;
}

static uint32_t place_of(const printer *p, uint32_t block)
{
    return block < p->fn->blocks.count ? p->labels[block] : 0;
}

static void put_label(printer *p, const char *before, uint32_t block)
{
    if (place_of(p, block))
        put(p, "%sb%" PRIu32, before, place_of(p, block) - 1);
    else
        put(p, "%sb?%" PRIu32, before, block);
}

static const char *type_name(const ir_inst *inst)
{
    return inst->type < IR_TYPE_COUNT ? ir_type_names[inst->type] : "?";
}

/* In decimal if a short text gives the same bits back, which no NaN and no decimal comma does. */
static bool put_float(printer *p, uint64_t bits, bool is_64)
{
    float narrow;
    double value;
    uint32_t low = (uint32_t)bits;
    memcpy(&narrow, &low, sizeof(narrow));
    memcpy(&value, &bits, sizeof(value));
    if (!is_64)
        value = narrow;
    char text[LONGEST_PIECE];
    (void)snprintf(text, sizeof(text), "%g", value);
    if (text[strspn(text, "0123456789.e+-")] ||
        (is_64 ? strtod(text, NULL) : strtof(text, NULL)) != value)
        return false;
    put(p, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
    return true;
}

static void put_constant(printer *p, const ir_inst *inst, bool as_float)
{
    uint64_t bits = ir_const_bits(inst);
    if (inst->type == IR_BOOL) {
        put(p, bits ? "true" : "false");
        return;
    }
    if (!as_float || !put_float(p, bits, inst->type == IR_B64))
        put(p, bits <= LARGEST_DECIMAL ? "%" PRIu64 : "0x%" PRIx64, bits);
    if (inst->type != IR_B32)
        put(p, inst->type == IR_B64 ? "L" : "?");
}

static void put_input(printer *p, uint32_t input)
{
    const ir_input_name *name = ir_input_names;
    while (name[1].name && input - name->first >= name->count)
        name++;
    put(p, "%s", name->name);
    if (name->count > 1)
        put(p, "%" PRIu32, input - name->first);
}

static void put_operand(printer *p, ir_ref ref, bool as_float)
{
    const ir_function *fn = p->fn;
    for (uint32_t steps = 0;
         steps < fn->insts.count && ref < fn->insts.count && ir_at(fn, ref)->op == IR_OP_COPY;
         steps++)
        ref = ir_at(fn, ref)->arg[0];
    const ir_inst *inst = ir_at(fn, ref < fn->insts.count ? ref : IR_NONE);
    if (ref == IR_NONE)
        put(p, "_");
    else if (inst->op == IR_OP_CONST)
        put_constant(p, inst, as_float);
    else if (inst->op == IR_OP_INPUT)
        put_input(p, inst->imm);
    else if (inst->op == IR_OP_UNDEF)
        put(p, inst->type == IR_B32 ? "undef" : "undef.%s", type_name(inst));
    else if (ref < fn->insts.count && p->numbers[ref])
        put(p, "%%%" PRIu32, p->numbers[ref]);
    else
        put(p, "%%?%" PRIu32, ref);
}

static int compare_edges(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool is_in_pool(const ir_function *fn, uint32_t start, uint32_t count)
{
    return (uint64_t)start + count <= fn->pool.count;
}

/* In the order of the labels, so that the order of the predecessors doesn't show. */
static void put_phi_operands(printer *p, const ir_inst *phi)
{
    const ir_function *fn = p->fn;
    const ir_block *block = phi->block < fn->blocks.count ? ir_block_at(fn, phi->block) : NULL;
    if (!block || !is_in_pool(fn, block->predecessors, block->predecessor_count) ||
        !is_in_pool(fn, phi->imm, block->predecessor_count)) {
        put(p, " [?]");
        return;
    }
    const uint32_t *predecessors = ir_predecessors(fn, block);
    uint64_t *edges = NEW_SCRATCH(p->space, uint64_t, block->predecessor_count + 1);
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        edges[i] = (uint64_t)place_of(p, predecessors[i]) << 32 | i;
    qsort(edges, block->predecessor_count, sizeof(*edges), compare_edges);
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        put_label(p, i ? ", [" : " [", predecessors[(uint32_t)edges[i]]);
        put(p, ": ");
        put_operand(p, ir_phi_operands(fn, phi)[(uint32_t)edges[i]], false);
        put(p, "]");
    }
}

/* Returns the bits that have no name. */
static uint32_t put_suffixes(printer *p, ir_op op, uint32_t bits)
{
    uint32_t unnamed = bits;
    for (const ir_suffix *suffix = ir_suffixes(op); suffix->name; suffix++) {
        if ((bits & suffix->mask) == suffix->bits) {
            put(p, ".%s", suffix->name);
            unnamed &= ~suffix->mask;
        }
    }
    return unnamed;
}

static bool shows_zero_imm(ir_op op)
{
    return op == IR_OP_GET || op == IR_OP_SET || op == IR_OP_EXTRACT || op == IR_OP_BALLOT ||
           op == IR_OP_UNPACK_HALF || (op >= IR_OP_READ && op <= IR_OP_MODIFY);
}

static void put_instruction(printer *p, ir_ref ref)
{
    const ir_inst *inst = ir_at(p->fn, ref);
    ir_op op = inst->op < IR_OP_COUNT ? (ir_op)inst->op : IR_OP_NONE;
    if (p->numbers[ref])
        put(p, "%%%" PRIu32 " = ", p->numbers[ref]);
    for (const char *c = ir_op_names[op]; *c; c++)
        put(p, "%c", *c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    uint32_t imm = op == IR_OP_BARRIER ? put_suffixes(p, op, inst->imm) : inst->imm;
    uint32_t flags = op == IR_OP_BARRIER ? inst->flags : put_suffixes(p, op, inst->flags);
    if (flags)
        put(p, ".0x%" PRIx32, flags);
    if (inst->type != IR_VOID)
        put(p, " %s", type_name(inst));
    if (op == IR_OP_PHI) {
        put_phi_operands(p, inst);
        return;
    }
    if (imm || shows_zero_imm(op))
        put(p, " #%" PRIu32, imm);
    uint32_t count = IR_MAX_OPERANDS;
    while (count && inst->arg[count - 1] == IR_NONE)
        count--;
    for (uint32_t i = 0; i < count; i++) {
        put(p, i ? ", " : " ");
        put_operand(p, inst->arg[i], ir_ops[op].properties & IR_READS_FLOAT);
    }
}

static void put_terminator(printer *p, const ir_block *block)
{
    if (block->next[1] != IR_NO_BLOCK || block->condition != IR_NONE) {
        put(p, "  branch ");
        put_operand(p, block->condition, false);
        put_label(p, ", ", block->next[0]);
        put_label(p, ", ", block->next[1]);
    } else if (block->next[0] != IR_NO_BLOCK) {
        put_label(p, "  jump ", block->next[0]);
    } else {
        put(p, "  return");
    }
    if (block->selection_merge != IR_NO_BLOCK)
        put_label(p, " merge ", block->selection_merge);
    put(p, "\n");
}

const char *ir_print(workspace *space, const ir_function *fn)
{
    printer p = lay_out(space, fn);
    put(&p, "wave %" PRIu32 "%s%s\n", fn->wave_size, fn->form_is_decided ? " decided" : "",
        fn->order.count ? " structured" : "");
    uint32_t line = 0;
    for (uint32_t i = 0; i < p.blocks.count; i++, line++) {
        const ir_block *block = ir_block_at(fn, p.blocks.items[i]);
        put(&p, "b%" PRIu32 ":", i);
        if (block->loop_merge != IR_NO_BLOCK)
            put_label(&p, " merge ", block->loop_merge);
        if (block->loop_continue != IR_NO_BLOCK)
            put_label(&p, " continue ", block->loop_continue);
        put(&p, "\n");
        for (; p.lines.items[line] != IR_NONE; line++) {
            put(&p, "  ");
            put_instruction(&p, p.lines.items[line]);
            put(&p, "\n");
        }
        put_terminator(&p, block);
    }
    return p.text.items;
}

const char *ir_print_instruction(workspace *space, const ir_function *fn, ir_ref ref)
{
    printer p = lay_out(space, fn);
    if (ref >= fn->insts.count || !p.listed[ref])
        return NULL;
    put_instruction(&p, ref);
    return p.text.items;
}
