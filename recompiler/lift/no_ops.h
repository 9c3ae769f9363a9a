/* Waits and hints, which mean nothing on a host. */
#ifndef GCNSPV_LIFT_NO_OPS_H
#define GCNSPV_LIFT_NO_OPS_H

#include "decoder/ops.h"

static inline bool lift_does_nothing(gcn_op op)
{
    switch (op) {
    case GCN_OP_S_NOP:
    case GCN_OP_S_WAITCNT:
    case GCN_OP_S_WAITCNT_VSCNT:
    case GCN_OP_S_WAITCNT_VMCNT:
    case GCN_OP_S_WAITCNT_EXPCNT:
    case GCN_OP_S_WAITCNT_LGKMCNT:
    case GCN_OP_S_WAITCNT_DEPCTR:
    case GCN_OP_S_WAIT_IDLE:
    case GCN_OP_S_VERSION:
    case GCN_OP_S_CLAUSE:
    case GCN_OP_S_INST_PREFETCH:
    case GCN_OP_S_ICACHE_INV:
    case GCN_OP_S_SLEEP:
    case GCN_OP_S_WAKEUP:
    case GCN_OP_S_SETPRIO:
    case GCN_OP_S_INCPERFLEVEL:
    case GCN_OP_S_DECPERFLEVEL:
    case GCN_OP_S_TTRACEDATA:
    case GCN_OP_S_TTRACEDATA_IMM: return true;
    default: return false;
    }
}

#endif
