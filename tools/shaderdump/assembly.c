#include "tools/shaderdump/assembly.h"

#include <stdio.h>

static void note_line(void *user, uint32_t offset, const char *line)
{
    instruction_text *wanted = user;
    if (offset == wanted->offset)
        snprintf(wanted->text, sizeof wanted->text, "%s", line);
}

instruction_text disassemble_one(const gcnspv_lift_info *code, uint32_t offset)
{
    instruction_text wanted = {.offset = offset};
    gcnspv_disassemble(code, note_line, &wanted);
    return wanted;
}

/* The offset is a comment, so that llvm-mc can assemble the listing. */
static void print_line(void *user, uint32_t offset, const char *line)
{
    (void)user;
    printf("    %-63s ; 0x%04x\n", line, offset);
}

gcnspv_status print_assembly(const gcnspv_lift_info *code, const char *title)
{
    printf("; %s\n", title);
    return gcnspv_disassemble(code, print_line, NULL);
}
