/* The guest's blocks as a Graphviz graph. It needs no lift, so it works on refused shaders too. */
#include "tools/shaderdump/assembly.h"

#include "tools/shaderdump/support.h"

#include <gcnspv/instructions.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct graph {
    const gcnspv_lift_info *code;
    size_t word_count;
    bool *is_reached; /* by word */
    bool *starts_block;
    uint32_t *pending;
    size_t pending_count;
    bool jumps_within; /* indirectly: any instruction of the listing may be a target */
} graph;

static bool describe(const graph *g, uint32_t offset, gcnspv_instruction *instruction)
{
    instruction->struct_size = sizeof *instruction;
    return gcnspv_describe_instruction(g->code, offset, instruction) == GCNSPV_OK;
}

static bool is_inside(const graph *g, int64_t offset)
{
    return offset >= 0 && (uint64_t)offset / 4 < g->word_count;
}

static bool has_target(gcnspv_flow flow)
{
    return flow == GCNSPV_FLOW_JUMP || flow == GCNSPV_FLOW_BRANCH || flow == GCNSPV_FLOW_CALL;
}

static bool goes_on(gcnspv_flow flow)
{
    return flow != GCNSPV_FLOW_JUMP && flow != GCNSPV_FLOW_INDIRECT && flow != GCNSPV_FLOW_END;
}

static void reach(graph *g, int64_t offset, bool starts_block)
{
    if (!is_inside(g, offset))
        return;
    size_t word = (size_t)offset / 4;
    g->starts_block[word] |= starts_block || g->is_reached[word];
    if (!g->is_reached[word])
        *APPEND(g->pending, g->pending_count) = (uint32_t)offset;
    g->is_reached[word] = true;
}

static void explore(graph *g, uint32_t start)
{
    reach(g, start, true);
    while (g->pending_count) {
        gcnspv_instruction instruction;
        uint32_t offset = g->pending[--g->pending_count];
        if (!describe(g, offset, &instruction))
            continue;
        g->jumps_within |= instruction.flow == GCNSPV_FLOW_INDIRECT ||
                           instruction.flow == GCNSPV_FLOW_INDIRECT_CALL;
        if (has_target(instruction.flow))
            reach(g, instruction.target, true);
        if (goes_on(instruction.flow))
            reach(g, offset + instruction.size, instruction.flow != GCNSPV_FLOW_NEXT);
    }
}

static void explore_line(void *user, uint32_t offset, const char *line)
{
    graph *g = user;
    if (line[0] != '.' && is_inside(g, offset) && !g->is_reached[offset / 4])
        explore(g, offset);
}

static void print_edge(const graph *g, uint32_t block, int64_t to, const char *attributes)
{
    if (is_inside(g, to))
        printf("    b%04x -> b%04x%s;\n", block, (uint32_t)to, attributes);
    else
        printf("    b%04x -> outside%s;\n", block, attributes);
}

static void print_edges(const graph *g, uint32_t block, const gcnspv_instruction *last, int64_t end)
{
    if (has_target(last->flow))
        print_edge(g, block, last->target,
                   last->flow == GCNSPV_FLOW_BRANCH ? " [label=taken]"
                   : last->flow == GCNSPV_FLOW_CALL ? " [label=call]"
                                                    : "");
    if (last->flow == GCNSPV_FLOW_INDIRECT || last->flow == GCNSPV_FLOW_INDIRECT_CALL)
        printf("    b%04x -> indirect [style=dashed];\n", block);
    if (goes_on(last->flow))
        print_edge(g, block, end, "");
}

/* A branch may lead into the middle of a listed instruction, so each is disassembled alone. */
static instruction_text text_of(const graph *g, uint32_t offset, uint32_t size)
{
    gcnspv_lift_info one = *g->code;
    one.code = (const char *)one.code + offset;
    one.code_size = size;
    return disassemble_one(&one, 0);
}

static void print_block(const graph *g, uint32_t block)
{
    gcnspv_instruction last;
    uint32_t offset = block;
    printf("    b%04x [label=\"", block);
    do {
        if (!describe(g, offset, &last)) {
            printf("%04x  invalid: %s\\l\", color=red];\n", offset, last.name);
            return;
        }
        printf("%04x  %s\\l", offset, text_of(g, offset, last.size).text);
        offset += last.size;
    } while (last.flow == GCNSPV_FLOW_NEXT && is_inside(g, offset) && !g->starts_block[offset / 4]);
    puts("\"];");
    print_edges(g, block, &last, offset);
}

gcnspv_status print_flow_graph(const gcnspv_lift_info *code, const char *title)
{
    gcnspv_instruction first = {.struct_size = sizeof first};
    if (code->code_size >= GCNSPV_NO_OFFSET)
        return GCNSPV_ERROR_LIMIT;
    if (gcnspv_describe_instruction(code, 0, &first) == GCNSPV_ERROR_ARGUMENT)
        return GCNSPV_ERROR_ARGUMENT;
    graph g = {.code = code, .word_count = code->code_size / 4};
    g.is_reached = checked(calloc(g.word_count, sizeof(bool)));
    g.starts_block = checked(calloc(g.word_count, sizeof(bool)));
    explore(&g, 0);
    if (g.jumps_within)
        gcnspv_disassemble(code, explore_line, &g);

    printf("digraph \"%s\" {\n    label=\"%s\";\n    node [shape=box, fontname=monospace];\n",
           title, title);
    for (uint32_t word = 0; word < g.word_count; word++)
        if (g.starts_block[word])
            print_block(&g, 4 * word);
    puts("}");
    free(g.is_reached);
    free(g.starts_block);
    free(g.pending);
    return GCNSPV_OK;
}
