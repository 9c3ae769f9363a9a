#include "specializer/constants.h"

#include "specializer/table.h"

typedef struct key {
    uint32_t op;
    uint32_t count;
    sp_node *type;
    uint64_t bits;
    const sp_ref *parts;
} key;

static inline uint64_t hash_key(const key *k)
{
    uint64_t hash = sp_mix(sp_mix(k->op, (uintptr_t)k->type), k->bits ^ k->bits >> 32);
    for (uint32_t i = 0; i < k->count; i++)
        hash = sp_mix(hash, (uintptr_t)k->parts[i]);
    return hash;
}

static key key_of(const sp_node *node)
{
    return (key){node->op, node->count, node->type, node->bits, node->in};
}

static uint64_t hash_constant(const sp_node *node)
{
    key k = key_of(node);
    return hash_key(&k);
}

static inline bool matches(const sp_node *node, const key *k)
{
    if (node->bits != k->bits || node->type != k->type || node->op != k->op)
        return false;
    for (uint32_t i = 0; i < k->count; i++)
        if (node->in[i] != k->parts[i])
            return false;
    return true;
}

/* The slot that holds the constant, or the empty one where it would go. */
static inline sp_ref *probe(const sp_table *table, const key *k, uint64_t hash)
{
    uint32_t slot = sp_slot(table, hash);
    while (table->slots[slot] && !matches(table->slots[slot], k))
        slot = (slot + 1) & table->mask;
    return &table->slots[slot];
}

void sp_remember_constant(sp_job *job, sp_node *node)
{
    key k = key_of(node);
    sp_reserve_slots(job, &job->made_constants, 1, hash_constant);
    sp_ref *slot = probe(&job->made_constants, &k, hash_key(&k));
    if (!*slot) {
        *slot = node;
        job->made_constants.count++;
    }
}

static sp_node *make_constant(sp_job *job, const key *k)
{
    sp_work *work = job->work;
    sp_arena *arena = sp_shared_arena(job);
    uint32_t flags = k->op == SpvOpUndef ? SP_RESULT : SP_RESULT | SP_CONSTANT;
    sp_node *node = sp_new_node(job, arena, k->op, flags, k->type, k->count);
    node->bits = k->bits;
    node->rule = k->count ? SP_RULE_CONSTRUCT : SP_RULE_NONE;
    for (uint32_t i = 0; i < k->count; i++)
        node->in[i] = k->parts[i];
    if (k->op == SpvOpConstant) {
        bool is_signed = k->type->op == SpvOpTypeInt && k->type->literals[1];
        uint64_t bits = is_signed ? (uint64_t)sp_signed(k->bits, k->type->width) : k->bits;
        uint32_t *words = SP_NEW(work, arena, uint32_t, 2);
        words[0] = (uint32_t)bits;
        words[1] = (uint32_t)(bits >> 32);
        node->literals = words;
        node->literal_count = k->type->width > 32 ? 2 : 1;
    }
    SP_ADD(work, job->made) = node;
    return node;
}

static inline sp_node *find_or_make(sp_job *job, const key *k)
{
    uint64_t hash = hash_key(k);
    sp_node *old = job->module.constants.slots ? *probe(&job->module.constants, k, hash) : NULL;
    if (old)
        return old;
    if (2 * (job->made_constants.count + 1) > job->made_constants.mask)
        sp_reserve_slots(job, &job->made_constants, 1, hash_constant);
    sp_ref *slot = probe(&job->made_constants, k, hash);
    if (!*slot) {
        *slot = make_constant(job, k);
        job->made_constants.count++;
    }
    return *slot;
}

sp_node *sp_scalar_constant(sp_job *job, sp_node *type, uint64_t bits)
{
    key k = {SpvOpConstant, 0, type, bits & sp_mask(type), NULL};
    if (type->op == SpvOpTypeBool)
        k.op = k.bits ? SpvOpConstantTrue : SpvOpConstantFalse;
    return find_or_make(job, &k);
}

static sp_node *other_constant(sp_job *job, uint32_t op, sp_node *type, const sp_ref *parts,
                               uint32_t count)
{
    return find_or_make(job, &(key){op, count, type, 0, parts});
}

sp_node *sp_composite_constant(sp_job *job, sp_node *type, const sp_ref *parts, uint32_t count)
{
    return other_constant(job, SpvOpConstantComposite, type, parts, count);
}

sp_node *sp_lanes_constant(sp_job *job, sp_node *type, const uint64_t *lanes)
{
    if (type->lanes == 1)
        return sp_scalar_constant(job, type, lanes[0]);
    sp_ref parts[SP_MAX_LANES];
    for (uint32_t i = 0; i < type->lanes; i++)
        parts[i] = i && lanes[i] == lanes[i - 1] ? parts[i - 1]
                                                 : sp_scalar_constant(job, type->in[0], lanes[i]);
    return sp_composite_constant(job, type, parts, type->lanes);
}

sp_node *sp_splat(sp_job *job, sp_node *type, uint64_t bits)
{
    return sp_lanes_constant(job, type, (const uint64_t[SP_MAX_LANES]){bits, bits, bits, bits});
}

sp_node *sp_zero(sp_job *job, sp_node *type)
{
    return type->lanes == 1 ? sp_scalar_constant(job, type, 0)
                            : other_constant(job, SpvOpConstantNull, type, NULL, 0);
}

sp_node *sp_undef(sp_job *job, sp_node *type)
{
    return other_constant(job, SpvOpUndef, type, NULL, 0);
}
