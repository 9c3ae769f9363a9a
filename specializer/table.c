#include "specializer/table.h"

void sp_reserve_slots(sp_job *job, sp_table *table, uint32_t more, sp_hash_fn hash)
{
    uint64_t needed = 2 * ((uint64_t)table->count + more);
    if (needed <= table->mask)
        return;
    uint64_t size = 128;
    while (size <= needed)
        size *= 2;
    sp_table larger = {SP_ZEROED(job->work, sp_ref, size), (uint32_t)(size - 1), table->count};
    for (uint32_t i = 0; table->slots && i <= table->mask; i++) {
        if (!table->slots[i])
            continue;
        uint32_t slot = sp_slot(&larger, hash(table->slots[i]));
        while (larger.slots[slot])
            slot = (slot + 1) & larger.mask;
        larger.slots[slot] = table->slots[i];
    }
    *table = larger;
}
