#ifndef GCNSPV_LIFT_REFUSALS_H
#define GCNSPV_LIFT_REFUSALS_H

#include "recompiler/lift/lifter.h"

/* Refuses the running instruction, with the reason that refusals.def gives. */
_Noreturn void lift_refuse_opcode(lifter *l);

#endif
