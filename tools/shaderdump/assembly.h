/* Guest code as text: a listing, or its blocks as a Graphviz graph. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_ASSEMBLY_H
#define GCNSPV_TOOLS_SHADERDUMP_ASSEMBLY_H

#include <gcnspv/gcnspv.h>

typedef struct instruction_text {
    uint32_t offset;
    char text[256];
} instruction_text;

instruction_text disassemble_one(const gcnspv_lift_info *code, uint32_t offset);

/* `title` must need no escaping. */
gcnspv_status print_assembly(const gcnspv_lift_info *code, const char *title);
gcnspv_status print_flow_graph(const gcnspv_lift_info *code, const char *title);

#endif
