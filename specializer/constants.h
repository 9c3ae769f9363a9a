/* Constants, each made once. */
#ifndef GCNSPV_SPECIALIZER_CONSTANTS_H
#define GCNSPV_SPECIALIZER_CONSTANTS_H

#include "specializer/ir.h"

/* Lets one of the module's own constants be found. */
void sp_remember_constant(sp_job *job, sp_node *node);

sp_node *sp_scalar_constant(sp_job *job, sp_node *type, uint64_t bits);
sp_node *sp_composite_constant(sp_job *job, sp_node *type, const sp_ref *parts, uint32_t count);
/* A scalar or a vector. */
sp_node *sp_lanes_constant(sp_job *job, sp_node *type, const uint64_t *lanes);
sp_node *sp_splat(sp_job *job, sp_node *type, uint64_t bits);
sp_node *sp_zero(sp_job *job, sp_node *type);
sp_node *sp_undef(sp_job *job, sp_node *type);

/* Whether a value is a scalar or vector constant with the same bits in every lane. */
static inline bool sp_is_splat(const sp_node *value, uint64_t *bits)
{
    if (!(value->flags & SP_CONSTANT))
        return false;
    *bits = sp_lane(value, 0);
    for (uint32_t i = 1; i < value->count; i++)
        if (value->in[i]->bits != *bits)
            return false;
    return true;
}

#endif
