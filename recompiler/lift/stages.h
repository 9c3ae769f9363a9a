/* The families that draws bring: images, interpolation, messages, exports and the launch. */
#ifndef GCNSPV_LIFT_STAGES_H
#define GCNSPV_LIFT_STAGES_H

#include <gcnspv/descriptors.h>

#include "recompiler/ir/stage.h"
#include "recompiler/lift/lifter.h"

void lift_image(lifter *l);
void lift_interpolation(lifter *l);
void lift_send_message(lifter *l);

/* exports.c. What an export gives stays in a variable until the shader ends. */
void lift_begin_exports(lifter *l);
void lift_export(lifter *l);
void lift_end_exports(lifter *l);

/* The SGPRs of a primitive shader. A merged hull shader has all but the first too. */
enum {
    MERGED_GROUP_INFO = 2,
    MERGED_WAVE_INFO = 3,
    MERGED_SCRATCH_OFFSET = 5,
    MERGED_USER_SGPRS = 8
};

static inline ir_ref stage_input(lifter *l, uint32_t input)
{
    return ir_with_imm(l->b, IR_OP_STAGE_INPUT, IR_B32, IR_NONE, input);
}

/* launch.c. The second returns the SGPR after those that it loads. */
void load_vgpr(lifter *l, uint32_t number, ir_ref value);
gcn_operand load_user_sgprs(lifter *l, gcn_operand sgpr);
void load_scratch_offset(lifter *l, gcn_operand sgpr);

/* launch_parts.c: a stage that has parts. */
void lift_launch_parts(lifter *l);

/* launch.c: writes the VGPRs that an absent fetch shader would have. */
void lift_vertex_attributes(lifter *l);

/* A primitive shader is given this one primitive in every lane, and must export it as it is. Code
 * that comes without registers may expect either form, so the pair stands for the packed one too.
 */
enum { LIFT_VERTEX_0 = 3, LIFT_VERTEX_1 = 5, LIFT_VERTEX_2 = 22 };
#define LIFT_VERTEX_PAIR (LIFT_VERTEX_0 | LIFT_VERTEX_1 << 16)
#define LIFT_PRIMITIVE (LIFT_VERTEX_0 | LIFT_VERTEX_1 << 10 | LIFT_VERTEX_2 << 20)
#define LIFT_EDGE_FLAGS (1u << 9 | 1u << 19 | 1u << 29)

#endif
