/* What each ir_atomic makes of the old value. */
#include <fenv.h>
#include <stdatomic.h>

#include "recompiler/backend_vm/lane_math.h"
#include "recompiler/backend_vm/machine.h"
#include "recompiler/ir/ir.h"

static uint64_t flushed_if(bool flushes, uint64_t x, bool is_wide)
{
    return is_wide ? flushed_64(x, mask_if(flushes)) : flushed((uint32_t)x, mask_if(flushes));
}

/* Memory's own adder rounds to nearest, whatever the wave's mode is. */
static uint64_t float_sum(uint64_t x, uint64_t y, bool is_wide)
{
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    volatile uint64_t operand = x; /* these keep the sum between the two calls */
    volatile uint64_t sum =
        is_wide ? bits64(f64(operand) + f64(y)) : bits32(f32((uint32_t)operand) + f32((uint32_t)y));
    fesetround(mode);
    return sum;
}

static uint64_t updated_float(const vm_update *update, uint64_t old)
{
    bool is_wide = update->size == 8;
    uint64_t x = flushed_if(update->flushes_inputs, old, is_wide);
    uint64_t y = flushed_if(update->flushes_inputs, update->data, is_wide);
    uint64_t z = flushed_if(update->flushes_inputs, update->second, is_wide);
    bool is_equal = is_wide ? f64(x) == f64(z) : f32((uint32_t)x) == f32((uint32_t)z);
    switch (update->kind) {
    case IR_ATOMIC_FCOMPARE_SWAP: return is_equal ? update->data : old;
    case IR_ATOMIC_FMIN:
        x = is_wide ? smaller_double(x, y) : smaller_float((uint32_t)x, (uint32_t)y);
        break;
    case IR_ATOMIC_FMAX:
        x = is_wide ? larger_double(x, y) : larger_float((uint32_t)x, (uint32_t)y);
        break;
    default: x = float_sum(x, y, is_wide); break;
    }
    return flushed_if(update->flushes_outputs, x, is_wide);
}

uint64_t vm_updated(const vm_update *update, uint64_t old)
{
    uint64_t data = update->data;
    uint64_t sign = update->size == 8 ? SIGN_64 : SIGN_32;
    switch (update->kind) {
    case IR_ATOMIC_SWAP: return data;
    case IR_ATOMIC_COMPARE_SWAP: return old == update->second ? data : old;
    case IR_ATOMIC_ADD: return old + data;
    case IR_ATOMIC_SUB: return old - data;
    case IR_ATOMIC_SMIN: return (data ^ sign) < (old ^ sign) ? data : old;
    case IR_ATOMIC_UMIN: return data < old ? data : old;
    case IR_ATOMIC_SMAX: return (data ^ sign) > (old ^ sign) ? data : old;
    case IR_ATOMIC_UMAX: return data > old ? data : old;
    case IR_ATOMIC_AND: return old & data;
    case IR_ATOMIC_OR: return old | data;
    case IR_ATOMIC_XOR: return old ^ data;
    case IR_ATOMIC_REVERSE_SUB: return data - old;
    case IR_ATOMIC_INCREMENT: return old >= data ? 0 : old + 1;
    case IR_ATOMIC_DECREMENT: return old == 0 || old > data ? data : old - 1;
    case IR_ATOMIC_MASK_OR: return (old & ~data) | update->second;
    case IR_ATOMIC_SUB_CLAMPED: return old < data ? 0 : old - data;
    case IR_ATOMIC_WRAP: return old >= data ? old - data : old + update->second;
    default: return updated_float(update, old);
    }
}

_Static_assert(IR_ATOMIC_COUNT == IR_ATOMIC_FCOMPARE_SWAP + 1, "each atomic needs a case above");

uint64_t vm_update_shared(const vm_update *update, char *place)
{
    if (update->size == 8) {
        _Atomic uint64_t *pair = (void *)place;
        uint64_t old = atomic_load(pair);
        while (!atomic_compare_exchange_weak(pair, &old, vm_updated(update, old))) {
        }
        return old;
    }
    _Atomic uint32_t *word = (void *)place;
    uint32_t old = atomic_load(word);
    while (!atomic_compare_exchange_weak(word, &old, (uint32_t)vm_updated(update, old))) {
    }
    return old;
}
