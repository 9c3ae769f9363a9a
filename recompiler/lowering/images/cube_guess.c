/* Tells from a sample's address that it reads a cube, for a module that knows no T#. */
#include "recompiler/lowering/images/sampling.h"
#include "recompiler/support/bits.h"

enum { MAX_DEPTH = 6, FLOAT_4 = 0x40800000, FLOAT_5 = 0x40a00000 };

/* v_cubeid's choice between the last two faces. */
static bool chooses_face(const lowering *l, const ir_inst *inst)
{
    uint32_t faces[2];
    return inst->op == IR_OP_SELECT && ir_match_u32(l->b, inst->arg[1], &faces[0]) &&
           ir_match_u32(l->b, inst->arg[2], &faces[1]) && min_u32(faces[0], faces[1]) == FLOAT_4 &&
           max_u32(faces[0], faces[1]) == FLOAT_5;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static cube_guess follow(const lowering *l, ir_ref value, uint32_t depth)
{
    const ir_inst *inst = inst_of(l, value);
    if (chooses_face(l, inst))
        return ONE_CUBE;
    bool is_select = inst->op == IR_OP_SELECT;
    if (depth == MAX_DEPTH || (!is_select && inst->op != IR_OP_FADD && inst->op != IR_OP_FMA))
        return NO_CUBE;
    for (uint32_t i = is_select; i < (inst->op == IR_OP_FADD ? 2u : 3u); i++) {
        cube_guess found = follow(l, inst->arg[i], depth + 1);
        if (found)
            return is_select ? found : CUBE_ARRAY;
    }
    return NO_CUBE;
}

/* A face's coordinates are moved into 1..2. */
static bool adds_centre(const lowering *l, ir_ref value)
{
    ir_ref centre = ir_f32(l->b, 1.5F);
    const ir_inst *inst = inst_of(l, value);
    inst = inst->op == IR_OP_SELECT ? inst_of(l, inst->arg[1]) : inst;
    return inst->op == IR_OP_FADD ? inst->arg[0] == centre || inst->arg[1] == centre
                                  : inst->op == IR_OP_FMA && inst->arg[2] == centre;
}

/* The face alone is no proof: an earlier sample may have left it after a 2D image's coordinates. */
cube_guess guess_cube(const lowering *l, ir_ref x, ir_ref face)
{
    cube_guess guess = follow(l, face, 0);
    return guess && adds_centre(l, x) ? guess : NO_CUBE;
}
