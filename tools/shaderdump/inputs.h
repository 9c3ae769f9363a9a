/* The files and cases that the command line names, and their bytes. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_INPUTS_H
#define GCNSPV_TOOLS_SHADERDUMP_INPUTS_H

#include "tools/shaderdump/options.h"

typedef struct input {
    char *path;
    bool is_case;
    bool is_named; /* on the command line, and not just in a folder */
    size_t size;
    FILE *copy;       /* of a pipe, which can't be mapped */
    uint8_t *decoded; /* of hex text: these `size` bytes stand for the file */
    char *error;      /* why it can't be read */
    char *remark;     /* why it may have no shader */
} input;

/* The bytes of one input at a time. Start it zeroed. */
typedef struct view {
    const input *input;
    const uint8_t *bytes;
    size_t size;
    bool is_mapped;
} view;

/* Goes through folders in the order of their names. Links to folders in them are not followed. */
input *list_inputs(const dump_options *options, size_t *count);
void free_inputs(input *inputs, size_t count);

/* Does nothing if the view has that input already. Sets errno on failure. */
bool view_open(view *v, const input *in);
void view_close(view *v);

#endif
