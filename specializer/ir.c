#include "specializer/ir.h"

sp_node *sp_branch(void)
{
    static const sp_node branch = {.op = SpvOpBranch};
    return (sp_node *)&branch;
}

void sp_set_branch(sp_job *job, sp_block *block, sp_block *target)
{
    block->exit = sp_branch();
    block->targets = SP_NEW(job->work, job->work->code, sp_block_ref, 1);
    block->targets[0] = target;
    block->target_count = 1;
}

uint32_t sp_member_count(const sp_node *type)
{
    switch (type->op) {
    case SpvOpTypeStruct: return type->count;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return type->literals[0];
    case SpvOpTypeArray:
        return type->in[1]->flags & SP_CONSTANT && type->in[1]->bits <= UINT32_MAX
                   ? (uint32_t)type->in[1]->bits
                   : 0;
    default: return 0;
    }
}

sp_node *sp_member_type(const sp_node *type, uint64_t index)
{
    if (index >= sp_member_count(type))
        return NULL;
    return type->in[type->op == SpvOpTypeStruct ? index : 0];
}

bool sp_has_text(const sp_node *node, uint32_t first, const char *text, bool is_whole)
{
    for (uint32_t i = 0; first + i / 4 < node->literal_count; i++) {
        char letter = (char)(node->literals[first + i / 4] >> i % 4 * 8);
        if (!text[i] || letter != text[i])
            return !text[i] && (!is_whole || !letter);
    }
    return false;
}
