/* Checks each operation's operands and result against its signature. */
#include "recompiler/ir/subgroup.h"
#include "recompiler/ir/validator.h"
#include "recompiler/support/bits.h"

/* Sets of types. An absent operand has the type of IR_NONE. */
enum {
    ABSENT = 1 << IR_VOID,
    NOTHING = ABSENT,
    BOOLEAN = 1 << IR_BOOL,
    WORD = 1 << IR_B32,
    VECTOR = 1 << IR_B32X2 | 1 << IR_B32X3 | 1 << IR_B32X4,
    PAIR = 1 << IR_B64,
    ADDRESS = 1 << IR_ADDRESS,
    NUMBER = WORD | PAIR,
    INDEX = WORD | 1 << IR_B32X2 | ADDRESS,
    DATA = NUMBER | VECTOR,
    ANY = DATA | BOOLEAN | ADDRESS,
    SAME = 1 << IR_TYPE_COUNT /* whatever has this has one type */
};

typedef struct signature {
    uint16_t result;
    uint16_t operands[IR_MAX_OPERANDS];
} signature;

#define LOGIC                      \
    {                              \
        SAME | BOOLEAN | NUMBER,   \
        {                          \
            SAME | ANY, SAME | ANY \
        }                          \
    }
#define SHIFT                   \
    {                           \
        SAME | NUMBER,          \
        {                       \
            SAME | NUMBER, WORD \
        }                       \
    }
#define UPDATE(where)                                             \
    {                                                             \
        SAME | NUMBER,                                            \
        {                                                         \
            BOOLEAN, where, SAME | NUMBER, SAME | NUMBER | ABSENT \
        }                                                         \
    }

/* Arithmetic is here only if its properties don't give its signature. */
static const signature signatures[IR_OP_COUNT] = {
    [IR_OP_NOT] = LOGIC,
    [IR_OP_AND] = LOGIC,
    [IR_OP_OR] = LOGIC,
    [IR_OP_XOR] = LOGIC,
    [IR_OP_SELECT] = {SAME | ANY, {BOOLEAN, SAME | ANY, SAME | ANY}},
    [IR_OP_PACK] = {PAIR, {WORD, WORD}},
    [IR_OP_LOW] = {WORD, {PAIR}},
    [IR_OP_HIGH] = {WORD, {PAIR}},
    [IR_OP_SHL] = SHIFT,
    [IR_OP_SHR] = SHIFT,
    [IR_OP_SAR] = SHIFT,
    [IR_OP_F_TO_F] = {NUMBER, {NUMBER}},
    [IR_OP_FTRUNC_HALF] = {WORD, {WORD}},
    [IR_OP_UNPACK_HALF] = {WORD, {WORD}},
    [IR_OP_PACK_HALF] = {WORD, {WORD, WORD}},

    [IR_OP_COPY] = {SAME | ANY | NOTHING, {SAME | ANY | ABSENT}},
    [IR_OP_GET] = {ANY, {0}},
    [IR_OP_SET] = {NOTHING, {ANY}},
    [IR_OP_CROSSING] = {ANY, {0}},
    [IR_OP_QUESTION] = {ANY | NOTHING, {ANY}},
    [IR_OP_VECTOR] = {VECTOR, {WORD, WORD, WORD | ABSENT, WORD | ABSENT}},
    [IR_OP_EXTRACT] = {WORD, {VECTOR}},
    [IR_OP_OPERANDS] = {ADDRESS, {DATA | ABSENT, DATA | ABSENT, DATA | ABSENT, DATA | ABSENT}},

    [IR_OP_BALLOT] = {WORD, {BOOLEAN}},
    [IR_OP_LANE_BIT] = {BOOLEAN, {WORD, WORD | ABSENT}},
    [IR_OP_ANY] = {BOOLEAN, {BOOLEAN}},
    [IR_OP_READ_FIRST] = {SAME | ANY, {SAME | ANY, BOOLEAN}},
    [IR_OP_READ_LANE] = {SAME | ANY, {SAME | ANY, WORD}},
    [IR_OP_SHUFFLE] = {SAME | ANY, {SAME | ANY, WORD}},
    [IR_OP_COMBINE] = {WORD, {WORD}},
    [IR_OP_UNIFORM] = {SAME | ANY, {SAME | ANY}},

    [IR_OP_QUAD_ANY] = {BOOLEAN, {BOOLEAN}},
    [IR_OP_QUAD_READ] = {WORD, {WORD}},
    [IR_OP_DERIVATIVE] = {WORD, {WORD}},

    [IR_OP_STAGE_INPUT] = {WORD, {0}},
    [IR_OP_PARAMETER] = {WORD, {0}},
    [IR_OP_INTERPOLATE_I] = {WORD, {WORD}},
    [IR_OP_INTERPOLATE_J] = {WORD, {WORD, WORD}},
    [IR_OP_INTERPOLATE] = {WORD, {0}},
    [IR_OP_EXPORT] = {NOTHING, {BOOLEAN, 1 << IR_B32X4}},
    [IR_OP_DISCARD] = {NOTHING, {BOOLEAN}},

    [IR_OP_IMAGE] = {ADDRESS, {DATA | ABSENT, DATA | ABSENT}},
    [IR_OP_SAMPLER] = {ADDRESS, {DATA | ABSENT}},
    [IR_OP_TEXEL_ADDRESS] = {ADDRESS, {ADDRESS, DATA}},
    [IR_OP_SAMPLE] = {1 << IR_B32X4, {ADDRESS, ADDRESS, VECTOR | ABSENT, ADDRESS}},
    [IR_OP_SAMPLE_IN_QUAD] = {1 << IR_B32X4, {ADDRESS, ADDRESS, VECTOR | ABSENT, DATA}},

    [IR_OP_BUFFER_ADDRESS] = {ADDRESS, {1 << IR_B32X4 | WORD | ABSENT, WORD | ABSENT, WORD, WORD}},
    [IR_OP_POINTER_ADDRESS] = {ADDRESS, {WORD | ABSENT, WORD | ABSENT, WORD, WORD}},
    [IR_OP_GDS_ADDRESS] = {ADDRESS, {WORD, WORD}},
    [IR_OP_LDS_ADDRESS] = {ADDRESS, {WORD, WORD | ABSENT}},
    [IR_OP_SCRATCH_ADDRESS] = {ADDRESS, {WORD}},
    [IR_OP_LOAD] = {DATA, {BOOLEAN, ADDRESS}},
    [IR_OP_LOAD_INVARIANT] = {DATA, {BOOLEAN, ADDRESS}},
    [IR_OP_STORE] = {NOTHING, {BOOLEAN, ADDRESS, DATA}},
    [IR_OP_ATOMIC] = UPDATE(ADDRESS),
    [IR_OP_BARRIER] = {NOTHING, {0}},

    [IR_OP_READ] = {DATA, {BOOLEAN, INDEX}},
    [IR_OP_READ_INVARIANT] = {DATA, {BOOLEAN, INDEX}},
    [IR_OP_WRITE] = {NOTHING, {BOOLEAN, INDEX, DATA}},
    [IR_OP_MODIFY] = UPDATE(INDEX),

    [IR_OP_AS_WORDS] = {1 << IR_B32X2, {PAIR}},
    [IR_OP_ON_HALVES] = {WORD, {WORD, WORD}},
    [IR_OP_AS_WHOLE] = {PAIR, {1 << IR_B32X2}},

    [IR_OP_SUBGROUP_BALLOT] = {1 << IR_B32X4, {BOOLEAN}},
    [IR_OP_SUBGROUP_ANY] = {BOOLEAN, {BOOLEAN}},
    [IR_OP_SUBGROUP_SHUFFLE] = {SAME | BOOLEAN | DATA, {SAME | ANY, WORD}},
    [IR_OP_SUBGROUP_COMBINE] = {WORD, {WORD}},
    [IR_OP_QUAD_SWAP] = {WORD, {WORD}},

    [IR_OP_PORT_READ] = {WORD | BOOLEAN, {0}},
    [IR_OP_PORT_WRITE] = {NOTHING, {DATA}},
    [IR_OP_LINK_READ] = {WORD, {WORD | ABSENT}},
    [IR_OP_LINK_WRITE] = {NOTHING, {WORD}},
    [IR_OP_EMIT] = {NOTHING, {BOOLEAN, WORD | ABSENT}},
    [IR_OP_TEXTURE] = {DATA, {ADDRESS, ADDRESS}},
};

#define ONLY_WORDS(op)                                                             \
    (((op) >= IR_OP_UMUL_HIGH && (op) <= IR_OP_FIND_SMSB && (op) != IR_OP_UDIV) || \
     ((op) >= IR_OP_FEXP2 && (op) <= IR_OP_FCOS))
#define OPERAND_OF(op) (ONLY_WORDS(op) ? SAME | WORD : SAME | NUMBER)
#define CONVERTS(properties) (!((properties)&IR_READS_FLOAT) != !((properties)&IR_GIVES_FLOAT))
#define RESULT_OF(op, properties) \
    ((properties)&IR_COMPARES ? BOOLEAN : CONVERTS(properties) ? NUMBER : OPERAND_OF(op))
#define FOUR_TIMES(x) \
    {                 \
        x, x, x, x    \
    }

static const signature arithmetic_signatures[IR_OP_COUNT] = {
#define OP(name, operands, properties) \
    [IR_OP_##name] = {RESULT_OF(IR_OP_##name, properties), FOUR_TIMES(OPERAND_OF(IR_OP_##name))},
#include "recompiler/ir/alu_ops.def"
#undef OP
};

static void check_access(const validator *v, const ir_inst *inst)
{
    unsigned narrow = inst->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT);
    unsigned type = inst->type == IR_VOID ? ir_at(v->fn, inst->arg[2])->type : inst->type;
    VALIDATOR_REQUIRE(v,
                      !narrow || (type == IR_B32 && narrow != (IR_ACCESS_BYTE | IR_ACCESS_SHORT)),
                      "the access's size doesn't fit its type");
    unsigned kind = (unsigned)inst->flags >> IR_ATOMIC_SHIFT;
    bool is_atomic = inst->op == IR_OP_ATOMIC || inst->op == IR_OP_MODIFY;
    VALIDATOR_REQUIRE(v, is_atomic ? kind < IR_ATOMIC_COUNT : kind == 0, "there is no such atomic");
    bool has_second = kind == IR_ATOMIC_COMPARE_SWAP || kind == IR_ATOMIC_FCOMPARE_SWAP ||
                      kind == IR_ATOMIC_MASK_OR || kind == IR_ATOMIC_WRAP;
    VALIDATOR_REQUIRE(v, !has_second || inst->arg[3] != IR_NONE,
                      "the atomic lacks its second value");
}

/* What a signature can't say. */
static void check_details(const validator *v, const ir_inst *inst, ir_type first)
{
    switch (inst->op) {
    case IR_OP_GET:
    case IR_OP_SET:
        VALIDATOR_REQUIRE(v, inst->imm < v->fn->variable_count, "there is no such variable");
        break;
    case IR_OP_VECTOR:
        for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
            VALIDATOR_REQUIRE(v,
                              (inst->arg[i] != IR_NONE) == (i < ir_type_words((ir_type)inst->type)),
                              "the vector's words don't match its type");
        break;
    case IR_OP_EXTRACT:
        VALIDATOR_REQUIRE(v, inst->imm < ir_type_words(first), "there is no such word");
        break;
    case IR_OP_BALLOT:
        VALIDATOR_REQUIRE(v, inst->imm < v->fn->wave_size / 32, "there are no such lanes");
        break;
    case IR_OP_LANE_BIT:
        VALIDATOR_REQUIRE(v, (inst->arg[1] != IR_NONE) == (v->fn->wave_size == 64),
                          "the mask's words don't match the wave size");
        break;
    case IR_OP_SUBGROUP_SHUFFLE:
        VALIDATOR_REQUIRE(v,
                          inst->imm == IR_SHUFFLE_BY_INDEX ||
                              (inst->imm <= IR_SHUFFLE_IN_QUAD && ir_is_const(v->fn, inst->arg[1])),
                          "there is no such shuffle");
        break;
    case IR_OP_UNPACK_HALF: VALIDATOR_REQUIRE(v, inst->imm < 2, "there is no such half"); break;
    case IR_OP_ON_HALVES:
        VALIDATOR_REQUIRE(v,
                          (inst->imm >= IR_OP_FADD && inst->imm <= IR_OP_FMUL) ||
                              inst->imm == IR_OP_FMIN || inst->imm == IR_OP_FMAX,
                          "halves have no such operation");
        break;
    case IR_OP_F_TO_F:
        VALIDATOR_REQUIRE(v, inst->type != first, "the conversion changes no width");
        break;
    default:
        if (ir_has(inst, IR_MEMORY))
            check_access(v, inst);
    }
}

/* A value in each 16 bits of a word, so that thawing checks all operands at once. */
static uint64_t for_each_operand(const uint16_t values[IR_MAX_OPERANDS])
{
    return values[0] | (uint64_t)values[1] << 16 | (uint64_t)values[2] << 32 |
           (uint64_t)values[3] << 48;
}

void validator_check_types(const validator *v, const ir_inst *inst,
                           const uint8_t types[IR_MAX_OPERANDS])
{
    static const uint64_t each = 0x0001000100010001u;
    static const uint64_t present[] = {0, 0xffff, 0xffffffff, 0xffffffffffff, UINT64_MAX};
    const signature *expected =
        signatures[inst->op].result ? &signatures[inst->op] : &arithmetic_signatures[inst->op];
    VALIDATOR_REQUIRE(v, expected->result >> inst->type & 1,
                      expected->result ? "the result has the wrong type"
                                       : "the validator has no signature for this operation");
    unsigned shared = expected->result & SAME && inst->type != IR_VOID ? inst->type : types[0];
    uint64_t allowed = for_each_operand(expected->operands);
    allowed &= ~((allowed / SAME & each) * (ANY & ~(1u << shared)));
    uint64_t given = (uint64_t)1 << types[0] | (uint64_t)1 << 16 << types[1] |
                     (uint64_t)1 << 32 << types[2] | (uint64_t)1 << 48 << types[3];
    uint64_t taken = present[ir_operand_count(inst)];
    uint64_t misfits = given & ~((allowed & taken) | (ABSENT * each & ~taken));
    if (misfits) {
        unsigned i = lowest_bit(misfits) / 16;
        validator_fail(v, "operand %u %s", i + 1,
                       inst->arg[i] ? "has the wrong type" : "is missing");
    }
    check_details(v, inst, (ir_type)types[0]);
}
