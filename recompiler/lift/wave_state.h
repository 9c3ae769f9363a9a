/* The wave's state beside its registers: MODE, the other hardware registers, the branch stack, and
 * the operands that read such state. */
#ifndef GCNSPV_LIFT_WAVE_STATE_H
#define GCNSPV_LIFT_WAVE_STATE_H

#include "recompiler/lift/lifter.h"

/* The first bit of each field of MODE. */
enum {
    MODE_ROUNDING = 0, /* two bits for f32, then two for f64 and f16 */
    MODE_DENORMALS = 4,
    MODE_DX10_CLAMP = 8,
    MODE_IEEE = 9,
    MODE_FP16_OVERFLOW = 23,
    MODE_VSKIP = 28,
    MODE_STACK_DEPTH = 29
};

/* The high words of the flat addresses that stand for LDS and scratch. No guest address has them.
 */
enum { SHARED_APERTURE = 0x10000, PRIVATE_APERTURE = 0x20000 };

/* wave_mode.c. A field that no instruction of the shader changes is a constant. */

/* The bits of MODE that some instruction may change. */
uint32_t lift_changing_mode(const shader_info *shader, const guest_code *code);
void lift_begin_mode(lifter *l);
ir_ref lift_mode_field(lifter *l, uint32_t first_bit, uint32_t bit_count);
void lift_set_mode_field(lifter *l, uint32_t first_bit, uint32_t bit_count, ir_ref value);
ir_ref lift_changing_mode_bit(lifter *l, uint32_t bit);

/* A boolean. */
static inline ir_ref lift_mode_bit(lifter *l, uint32_t bit, bool at_launch)
{
    if (l->changing_mode >> bit & 1)
        return lift_changing_mode_bit(l, bit);
    return at_launch ? IR_TRUE : IR_FALSE;
}

/* s_getreg, s_setreg, s_round_mode, s_denorm_mode and s_setvskip. */
void lift_hardware_register(lifter *l);
bool lift_reads_apertures(lifter *l);

/* scalar_memory.c: the low word of a clock that advances with each read. */
ir_ref lift_read_clock(lifter *l, ir_ref *high);

/* data_share.c */
ir_ref lift_read_lds_direct(lifter *l);

/* split_waves.c */

/* Runs s_cbranch_i_fork or s_subvector_loop_*, and gives whether it branches. */
ir_ref lift_split_branch(lifter *l);

/* Runs s_cbranch_g_fork or s_cbranch_join, asks about each place where that lift_jump may lead,
 * and gives the low word of the address that it goes to. */
ir_ref lift_split_jump(lifter *l, uint32_t jump);

#endif
