/* What the parts of the validator share. Each check relies on those before it, and only those. */
#ifndef GCNSPV_IR_VALIDATOR_H
#define GCNSPV_IR_VALIDATOR_H

#include "recompiler/ir/validate.h"

typedef struct validator_block {
    uint32_t rank; /* in reverse postorder, counted from 1, or 0 when it is unreachable */
    uint32_t dominator;
    uint32_t first; /* its interval in a preorder of the dominator tree */
    uint32_t size;
} validator_block;

typedef struct validator {
    workspace *space;
    const ir_function *fn;
    ir_shape shape;
    const char *after_pass;
    bool is_foreign;     /* it was stored, and may not be safe to print */
    uint32_t *positions; /* by instruction: its place in its block, counted from 1, or 0 */
    validator_block *blocks;
    word_list ranked; /* the reachable blocks */

    /* What is being checked, for the message. */
    uint32_t block;
    ir_ref ref;
} validator;

_Noreturn void validator_fail(const validator *v, const char *format, ...) PRINTF_LIKE(2, 3);

#define VALIDATOR_REQUIRE(v, condition, ...) \
    ((condition) ? (void)0 : validator_fail(v, __VA_ARGS__))

void validator_check_edges(validator *v);

/* For an instruction that is no phi, given its operands' types. Only an absent one is IR_VOID. */
void validator_check_types(const validator *v, const ir_inst *inst,
                           const uint8_t types[IR_MAX_OPERANDS]);

/* Without the function's own analysis, and for any graph. */
void validator_find_dominators(validator *v);
void validator_check_flow_order(validator *v);
void validator_check_structure(validator *v);

/* For reachable blocks. */
static inline bool validator_dominates(const validator *v, uint32_t above, uint32_t below)
{
    return v->blocks[below].first - v->blocks[above].first < v->blocks[above].size;
}

#endif
