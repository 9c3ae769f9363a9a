#include "tests/opcodes/ledger.h"

#include <stdio.h>

static bool executed[GCNSPV_ISA_GFX7_PRO + 1][GCN_OP_COUNT];

bool *ledger_ops(gcnspv_isa isa)
{
    return executed[isa];
}

void ledger_add_code(gcn_target target, const void *code, size_t size)
{
    gcn_inst inst;
    for (size_t word = 0; gcn_decode(target, code, size / 4, word, &inst) == GCN_OK;
         word += inst.size / 4u) {
        executed[target.isa][inst.op] = true;
        if (gcn_inst_flow(&inst) != GCN_FLOW_NEXT)
            break;
    }
}

int ledger_close(const char *name, int failures)
{
    if (failures != 0)
        return 1;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.txt", LEDGER_DIR, name);
    FILE *file = fopen(path, "a"); /* several tests run the draws' runner */
    if (!file) {
        perror(path);
        return 1;
    }
    for (gcnspv_isa isa = GCNSPV_ISA_GFX7; gcn_is_isa(isa); isa++)
        for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
            if (executed[isa][op])
                fprintf(file, "%d %s\n", (int)isa, gcn_info(op)->name);
    return fclose(file) != 0;
}
