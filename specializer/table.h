/* The hash table of nodes that constants and value numbering use. Each probes it by itself. */
#ifndef GCNSPV_SPECIALIZER_TABLE_H
#define GCNSPV_SPECIALIZER_TABLE_H

#include "specializer/ir.h"

static inline uint64_t sp_mix(uint64_t hash, uint64_t value)
{
    return (hash ^ value) * 0x9e3779b97f4a7c15u;
}

static inline uint32_t sp_slot(const sp_table *table, uint64_t hash)
{
    return (uint32_t)(hash >> 32 ^ hash >> 48) & table->mask;
}

typedef uint64_t (*sp_hash_fn)(const sp_node *node);

/* Makes room for `more` nodes, so that the table stays at most half full. */
void sp_reserve_slots(sp_job *job, sp_table *table, uint32_t more, sp_hash_fn hash);

#endif
