/* The machine's state, and the instruction families that change it. */
#ifndef GCNSPV_TOOLS_REFERENCE_WAVE_H
#define GCNSPV_TOOLS_REFERENCE_WAVE_H

#include "decoder/decoder.h"
#include "tools/common/case.h"
#include "tools/reference/bits.h"

#define MAX_LANES 64
#define GDS_SIZE 0x10000u

/* The high words of the flat addresses that stand for LDS and scratch. */
#define SHARED_APERTURE 0x00010000u
#define PRIVATE_APERTURE 0x00020000u

/* Fields of the MODE register. */
enum {
    MODE_ROUND = 0,
    MODE_DENORM = 4,
    MODE_DX10_CLAMP = 8,
    MODE_IEEE = 9,
    MODE_FP16_OVERFLOW = 23,
    MODE_VSKIP = 28,
    MODE_BRANCH_STACK = 29
};

/* What all the waves of a dispatch share. */
typedef struct machine {
    guest_case *guest;
    const case_stage *stage;
    case_error *error;
    gcn_target target;
    uint32_t vgpr_count;
    uint32_t shared_vgpr_count; /* these follow the others, and a wave64's halves share them */
    uint32_t lds_size;
    uint32_t scratch_size; /* of a whole wave */
    uint64_t clock;        /* instructions so far */
    bool *executed;        /* as in reference_options */
    uint8_t gds[GDS_SIZE];
} machine;

typedef enum wave_status {
    WAVE_RUNNING,
    WAVE_AT_BARRIER,
    WAVE_AT_ORDERED_COUNT, /* until the older waves have had their turn */
    WAVE_ENDED,
    WAVE_FAILED
} wave_status;

typedef struct wave {
    machine *machine;
    wave_status status;
    uint32_t index;   /* in its group */
    gcn_inst inst;    /* the running instruction */
    uint64_t inst_pc; /* its address */
    uint64_t pc;      /* the next one's */
    uint32_t mode;
    bool scc;
    uint64_t flat_scratch;  /* gfx10; gfx7 has it among the scalar registers */
    uint32_t polls;         /* instructions of this turn that may be waiting for another wave */
    uint32_t ordered_turns; /* that the wave has released */
    bool has_ordered_turn;
    uint8_t *lds;
    uint8_t *scratch;
    uint32_t scalars[GCN_SCALAR_COUNT];
    uint32_t vgprs[GCN_VGPR_COUNT][MAX_LANES];
} wave;

static inline bool is_gfx7(const wave *w)
{
    return gcn_is_gfx7(w->machine->target.isa);
}

static inline unsigned lane_count(const wave *w)
{
    return w->machine->target.wave_size;
}

static inline const gcn_op_info *op_info(const wave *w)
{
    return &gcn_op_table[w->inst.op];
}

static inline bool op_has(const wave *w, uint32_t flag)
{
    return op_info(w)->flags & flag;
}

/* Moves `lane` up to the next lane of the mask, if it isn't one. False when there is none left. */
static inline bool find_lane(uint64_t mask, unsigned *lane)
{
    while (*lane < MAX_LANES && !bit(mask, *lane))
        ++*lane;
    return *lane < MAX_LANES;
}

/* ---- Operands (operands.c) ---- */

unsigned type_width(gcn_type type); /* a packed type's is that of one element */
bool type_is_signed(gcn_type type);

/* Any operand, as the 32 or 64 bits that an instruction sees when it expects `type`. */
uint64_t read_operand(const wave *w, gcn_operand operand, gcn_type type, unsigned lane);
uint32_t read_word(const wave *w, gcn_operand operand, unsigned lane);
/* Dword `index` of a range of scalar registers, which may be null. */
uint32_t read_scalar(const wave *w, gcn_operand first, unsigned index);
void write_scalar(wave *w, gcn_operand first, unsigned index, uint32_t value);
/* One or two dwords, by the type. GCN_NONE and null take nothing. */
void write_operand(wave *w, gcn_operand operand, gcn_type type, unsigned lane, uint64_t value);
uint32_t *vgpr(wave *w, unsigned operand, unsigned lane);

uint64_t exec_mask(const wave *w);
/* Lane 0 when no lane is on. */
unsigned first_active_lane(const wave *w);

/* Whether integers of the type meet the running instruction's condition. */
bool compare_integers(const wave *w, gcn_type type, uint64_t a, uint64_t b);

/* ---- Instructions ---- */

void wave_step(wave *w);

/* Ends the run, with an error that names the running instruction. */
void wave_fail(wave *w, const char *cause);
void wave_unsupported(wave *w);

void run_scalar_alu(wave *w);
void run_scalar_memory(wave *w);
void run_vector_alu(wave *w);
void run_data_share(wave *w);
void run_buffer(wave *w);
void run_flat(wave *w);
void run_image(wave *w);

/* These return false, and do nothing, for an instruction of another family. */
bool run_control(wave *w);
bool run_register_move(wave *w);
bool run_lane_exchange(wave *w);

/* The value that DPP gives a lane as its first source. Returns false if it disables the lane. */
bool read_dpp(const wave *w, unsigned lane, uint32_t *value);

#endif
