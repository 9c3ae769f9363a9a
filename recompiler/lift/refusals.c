#include "recompiler/lift/refusals.h"

static const struct {
    gcn_op op;
    const char *reason;
} refusals[] = {
#define REFUSED(op, reason) {GCN_OP_##op, reason},
#include "recompiler/lift/refusals.def"
#undef REFUSED
};

_Noreturn void lift_refuse_opcode(lifter *l)
{
    for (uint32_t i = 0; i < COUNT_OF(refusals); i++)
        if (refusals[i].op == l->inst->op)
            lift_refuse(l, refusals[i].reason);
    lift_refuse(l, "this instruction has no meaning on a host GPU");
}
