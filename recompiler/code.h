/* The reachable instructions of a shader, decoded once. */
#ifndef GCNSPV_RECOMPILER_CODE_H
#define GCNSPV_RECOMPILER_CODE_H

#include "decoder/decoder.h"
#include "recompiler/support/workspace.h"

typedef struct code_inst {
    gcn_inst decoded;
    bool is_target : 1; /* the launch or a jump leads here */
    bool has_many_ways_in : 1;
    bool ends_run : 1; /* it changes the flow, or the next one is a target or lies elsewhere */
} code_inst;

enum { EXPORT_TARGETS = 64 };

typedef struct export_survey {
    uint8_t words[EXPORT_TARGETS]; /* a bit for each that some export gives */
    uint64_t compressed;           /* a bit for each target */
} export_survey;

typedef struct guest_code {
    workspace *space;
    gcn_target target;
    const uint8_t *bytes;
    uint32_t word_count;
    bool *starts_inst;      /* by word */
    uint32_t *inst_at_word; /* unset for the other words */
    LIST(code_inst) insts;  /* within a block, each follows the one before it */
    uint32_t branch_count;
    uint32_t end_count;
    export_survey exports;
    bool invalidates_scalar_cache;
    bool uses_hardware_registers;
    uint32_t first_indexed_vgpr; /* the lowest base of a v_movrel, or GCN_VGPR_COUNT */
} guest_code;

void code_init(guest_code *code, workspace *space, gcn_target target, const void *bytes,
               size_t size);

/* Decodes all that direct branches reach from `offset`, where a block then starts. `from` is the
 * instruction that leads there. Fails on invalid code. */
void code_explore(guest_code *code, int64_t offset, uint32_t from);

/* Puts more code after a copy of what there is, and returns its offset. */
uint32_t code_append(guest_code *code, const uint32_t *words, uint32_t count);

static inline uint32_t code_index_of(const guest_code *code, uint32_t offset)
{
    return code->inst_at_word[offset / 4];
}

#endif
