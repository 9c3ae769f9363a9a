/* The rules that take composites apart and put them together. */
#include <string.h>

#include "specializer/fold.h"

/* How far back a rule looks at a time. */
enum { MAX_STEPS = 16 };

/* Where a lane's value can be had: as a scalar, in a vector, or both. Neither if it is undefined.
 */
typedef struct origin {
    sp_node *scalar;
    sp_node *vector;
    uint32_t lane;
} origin;

static origin origin_of_scalar(sp_node *scalar)
{
    if (scalar->rule == SP_RULE_EXTRACT && scalar->in[0]->type->lanes > 1)
        return (origin){scalar, scalar->in[0], scalar->literals[0]};
    return (origin){scalar->op == SpvOpUndef ? NULL : scalar, NULL, 0};
}

static origin trace(sp_job *job, sp_node *vector, uint32_t lane)
{
    for (uint32_t step = 0; step < MAX_STEPS && vector->type->lanes > 1; step++) {
        const sp_ref *part = vector->in;
        switch (vector->rule) {
        case SP_RULE_SHUFFLE:
            lane = vector->literals[lane];
            if (lane == UINT32_MAX)
                return (origin){0};
            /* fall through */
        case SP_RULE_CONSTRUCT:
            for (; lane >= (*part)->type->lanes; part++)
                lane -= (*part)->type->lanes;
            vector = *part;
            break;
        case SP_RULE_INSERT: vector = part[vector->literals[0] != lane]; break;
        default:
            if (vector->op == SpvOpConstantNull)
                return (origin){sp_zero(job, vector->type->in[0]), NULL, 0};
            return (origin){NULL, vector->op == SpvOpUndef ? NULL : vector, lane};
        }
    }
    return vector->type->lanes > 1 ? (origin){NULL, vector, lane} : origin_of_scalar(vector);
}

uint32_t *sp_rewrite_as_shuffle(sp_job *job, sp_ref *node, sp_node *a, sp_node *b)
{
    sp_node *shuffle = sp_rewrite(job, *node, SpvOpVectorShuffle, SP_RULE_SHUFFLE, 2);
    uint32_t *lanes = SP_NEW(job->work, sp_shared_arena(job), uint32_t, SP_MAX_LANES);
    shuffle->in[0] = a;
    shuffle->in[1] = b;
    shuffle->literals = lanes;
    shuffle->literal_count = shuffle->type->lanes;
    *node = shuffle;
    return lanes;
}

/* NULL unless all lanes come from at most two vectors. */
static sp_node *gather_from_vectors(sp_job *job, sp_node *node, const origin *from)
{
    sp_ref sources[2] = {NULL, NULL};
    uint32_t lanes[SP_MAX_LANES];
    uint32_t count = node->type->lanes;
    bool is_in_place = true;
    for (uint32_t i = 0; i < count; i++) {
        lanes[i] = 0; /* for an undefined one, since some consumers mishandle 0xffffffff */
        if (!from[i].vector && from[i].scalar)
            return NULL;
        if (!from[i].vector)
            continue;
        uint32_t side = sources[0] && sources[0] != from[i].vector;
        if (sources[side] && sources[side] != from[i].vector)
            return NULL;
        sources[side] = from[i].vector;
        lanes[i] = from[i].lane + (side ? sources[0]->type->lanes : 0);
        is_in_place &= lanes[i] == i;
    }
    if (!sources[0])
        return sp_undef(job, node->type);
    if (!sources[1] && is_in_place && sources[0]->type == node->type)
        return sources[0];
    sp_node *second = sources[sources[1] != NULL];
    if (node->rule == SP_RULE_SHUFFLE && node->in[0] == sources[0] && node->in[1] == second)
        return node;
    memcpy(sp_rewrite_as_shuffle(job, &node, sources[0], second), lanes, count * sizeof *lanes);
    return node;
}

static sp_node *fold_vector(sp_job *job, sp_node *node)
{
    origin from[SP_MAX_LANES];
    sp_ref scalars[SP_MAX_LANES];
    uint32_t count = node->type->lanes;
    uint32_t known = SP_CONSTANT;
    bool has_scalars = true;
    for (uint32_t i = 0; i < count; i++) {
        from[i] = trace(job, node, i);
        scalars[i] = from[i].scalar;
        has_scalars &= scalars[i] != NULL;
        known &= scalars[i] ? scalars[i]->flags : 0;
    }
    if (known)
        return sp_composite_constant(job, node->type, scalars, count);
    sp_node *gathered = gather_from_vectors(job, node, from);
    if (gathered)
        return gathered;
    if (!has_scalars || node->rule == SP_RULE_CONSTRUCT)
        return node;
    node = sp_rewrite(job, node, SpvOpCompositeConstruct, SP_RULE_CONSTRUCT, count);
    memcpy(node->in, scalars, count * sizeof(sp_ref));
    return node;
}

static sp_node *fold_construct(sp_job *job, sp_node *node)
{
    uint32_t known = SP_CONSTANT;
    sp_node *whole = node->in[0]->rule == SP_RULE_EXTRACT ? node->in[0]->in[0] : NULL;
    for (uint32_t i = 0; i < node->count; i++) {
        const sp_node *part = node->in[i];
        known &= part->flags;
        if (part->rule != SP_RULE_EXTRACT || part->in[0] != whole || part->literal_count != 1 ||
            part->literals[0] != i)
            whole = NULL;
    }
    if (known)
        return sp_composite_constant(job, node->type, node->in, node->count);
    return whole && whole->type == node->type ? whole : node;
}

static const uint32_t lane_numbers[SP_MAX_LANES] = {0, 1, 2, 3};

static sp_node *extraction(sp_job *job, sp_node *node, sp_node *value, const uint32_t *path,
                           uint32_t length)
{
    if (!length)
        return value;
    if (value->op == SpvOpConstantNull)
        return sp_zero(job, node->type);
    if (value->op == SpvOpUndef && node->type->flags & SP_PLAIN)
        return sp_undef(job, node->type);
    if (value == node->in[0] && node->rule == SP_RULE_EXTRACT)
        return node;
    node = sp_rewrite(job, node, SpvOpCompositeExtract, SP_RULE_EXTRACT, 1);
    node->in[0] = value;
    node->literals = path;
    node->literal_count = (uint16_t)length;
    return node;
}

static sp_node *fold_extract(sp_job *job, sp_node *node)
{
    sp_node *value = node->in[0];
    const uint32_t *path = node->literals;
    uint32_t length = node->literal_count;
    for (uint32_t step = 0; length && step < MAX_STEPS; step++) {
        if (value->type->lanes > 1) {
            origin from = trace(job, value, path[0]);
            if (!from.vector)
                return from.scalar ? from.scalar : sp_undef(job, node->type);
            return from.scalar ? from.scalar
                               : extraction(job, node, from.vector, &lane_numbers[from.lane], 1);
        }
        uint32_t taken = 1;
        if (value->rule == SP_RULE_CONSTRUCT) {
            value = value->in[path[0]];
        } else if (value->rule == SP_RULE_INSERT) {
            uint32_t common = 0;
            while (common < length && common < value->literal_count &&
                   path[common] == value->literals[common])
                common++;
            if (common == length && common < value->literal_count)
                break;
            taken = common == value->literal_count ? common : 0;
            value = value->in[!taken];
        } else {
            break;
        }
        path += taken;
        length -= taken;
    }
    return extraction(job, node, value, path, length);
}

/* A copy of a constant composite with another member. */
static sp_node *with_member(sp_job *job, const sp_node *whole, uint32_t index, sp_node *member)
{
    uint32_t count = sp_member_count(whole->type);
    sp_ref *parts = SP_SCRATCH(job->work, sp_ref, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = whole->count ? whole->in[i] : sp_zero(job, sp_member_type(whole->type, i));
    parts[index] = member;
    return sp_composite_constant(job, whole->type, parts, count);
}

static sp_node *fold_insert(sp_job *job, sp_node *node)
{
    if (!(node->in[0]->flags & node->in[1]->flags & SP_CONSTANT) ||
        node->literal_count > SP_MAX_SPLIT_DEPTH)
        return node;
    uint32_t most = node->flags & SP_SPEC_OP ? UINT16_MAX - 3 : SP_MAX_LEAVES;
    sp_ref levels[SP_MAX_SPLIT_DEPTH];
    sp_node *value = node->in[1];
    for (uint32_t i = 0; i < node->literal_count; i++) {
        if (sp_member_count(value->type) > most)
            return node;
        levels[i] = value;
        value = value->count ? value->in[node->literals[i]]
                             : sp_zero(job, sp_member_type(value->type, node->literals[i]));
    }
    value = node->in[0];
    for (uint32_t i = node->literal_count; i--;)
        value = with_member(job, levels[i], node->literals[i], value);
    return value;
}

static sp_node *fold_dynamic_lane(sp_job *job, sp_node *node)
{
    const sp_node *index = node->in[node->count - 1];
    if (!(index->flags & SP_CONSTANT) || index->bits >= node->in[0]->type->lanes)
        return node;
    if (node->op == SpvOpVectorExtractDynamic)
        return extraction(job, node, node->in[0], &lane_numbers[index->bits], 1);
    sp_node *insert = sp_rewrite(job, node, SpvOpCompositeInsert, SP_RULE_INSERT, 2);
    insert->in[0] = node->in[1];
    insert->in[1] = node->in[0];
    insert->literals = &lane_numbers[index->bits];
    insert->literal_count = 1;
    return insert;
}

sp_node *sp_fold_composite(sp_job *job, sp_node *node)
{
    if (node->rule == SP_RULE_EXTRACT)
        return fold_extract(job, node);
    if (node->rule == SP_RULE_DYNAMIC_LANE)
        return fold_dynamic_lane(job, node);
    if (node->type->lanes > 1)
        return fold_vector(job, node);
    return node->rule == SP_RULE_INSERT ? fold_insert(job, node) : fold_construct(job, node);
}
