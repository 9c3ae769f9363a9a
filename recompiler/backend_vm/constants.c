/* Equal constants share a slot. The IR has each only once, but not the words of a b64, a boolean's
 * or those that scalarizing adds. */
#include "recompiler/backend_vm/listing.h"
#include "recompiler/support/pair_map.h"

void vm_pack_constants(vm_listing *l)
{
    pair_map owners;
    pair_map_init(&owners, l->space, 8);
    for (vm_ref ref = 1; ref < l->values.count; ref++) {
        vm_value *value = vm_value_at(l, ref);
        if (value->area != VM_CONSTANT)
            continue;
        vm_ref owner = pair_map_get(&owners, value->number, 0);
        if (owner)
            value->owner = owner;
        else
            pair_map_put(&owners, value->number, 0, ref);
    }
}
