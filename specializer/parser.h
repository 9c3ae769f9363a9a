/* What the files of sp_parse share. */
#ifndef GCNSPV_SPECIALIZER_PARSER_H
#define GCNSPV_SPECIALIZER_PARSER_H

#include "specializer/ir.h"

typedef struct sp_capabilities {
    bool int8;
    bool int16;
    bool float16;
} sp_capabilities;

/* Sets the flags that a node's notes stand for. */
void sp_apply_notes(sp_job *job, sp_node *node);

/* Checks a type, a constant or a variable outside functions, and works out what it implies. */
void sp_declare(sp_job *job, sp_node *node, const sp_capabilities *capabilities);

/* Checks a node's types as far as any pass relies on them, and gives it a rule. */
void sp_check(sp_job *job, sp_node *node);

/* Turns a function's instructions, as they were parsed, into checked and sorted blocks. */
void sp_finish_function(sp_job *job, sp_function *function);

#endif
