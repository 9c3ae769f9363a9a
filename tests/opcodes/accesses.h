/* Encodes any memory instruction of the table, on fixed registers. */
#ifndef GCNSPV_TESTS_OPCODES_ACCESSES_H
#define GCNSPV_TESTS_OPCODES_ACCESSES_H

#include "tests/alu/program.h"

enum {
    SUBJECT_SGPR = 0,  /* a V# */
    POINTER_SGPR = 20, /* two: the subject's address plus OFFSET_SGPR */
    OFFSET_SGPR = 22,
    ZERO_SGPR = 24, /* two */
    DATA_SGPR = 32, /* sixteen: scalar data and results */
    OFFSET_VGPR = GCN_VGPR0 + 1,
    POINTER_VGPR = GCN_VGPR0 + 2, /* two: POINTER_SGPR plus OFFSET_VGPR */
    LOCAL_VGPR = GCN_VGPR0 + 4    /* an offset in LDS */
};

/* `data` is the first of four VGPRs, with the data before and any result afterwards. Atomics return
 * their old value. Returns what the words decode to. */
gcn_inst add_access(program *p, gcn_op op, unsigned data, uint32_t offset);

#endif
