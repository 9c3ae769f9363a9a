/* What the memory instructions share.
 *
 * A family works out the *place* of each element that a lane accesses: a pointer to its bytes, or
 * NULL when it is out of range or unmapped. Reading NULL gives 0, and writing it does nothing. */
#ifndef GCNSPV_TOOLS_REFERENCE_MEMORY_H
#define GCNSPV_TOOLS_REFERENCE_MEMORY_H

#include "tools/reference/wave.h"

#define MAX_ELEMENTS 4

uint64_t load_bytes(const uint8_t *place, unsigned size);
void store_bytes(uint8_t *place, unsigned size, uint64_t value);

uint8_t *place_within(uint8_t *area, uint64_t area_size, uint64_t offset, unsigned size);

/* These align the address down to the element's size, or to a dword if that is smaller. */
uint8_t *guest_place(const wave *w, uint64_t address, unsigned size);
uint8_t *lds_place(const wave *w, uint64_t address, unsigned size);
/* `base` is a V#'s or FLAT_SCRATCH, and `offset` counts bytes of the wave's swizzled area. */
uint8_t *scratch_place(const wave *w, uint64_t base, uint64_t offset, unsigned size);

/* A load or a store has one element for each dword, or a single smaller one. An atomic has one. */
unsigned element_size(const wave *w);
unsigned element_count(const wave *w);

/* `places` has one entry for each element. Data comes from `data`, and goes to `destination`. */
void load_lane(wave *w, unsigned lane, uint8_t *const *places, unsigned destination);
void store_lane(wave *w, unsigned lane, uint8_t *const *places, unsigned data);

/* Runs a load, a store or an atomic of MUBUF or FLAT for one lane. */
void access_lane(wave *w, unsigned lane, uint8_t *const *places);

/* Clears the status dword that follows the data of a load with the TFE bit. */
void report_resident(wave *w, unsigned lane);

/* Where a load with the LDS bit puts the lane's dword. */
void load_into_lds(wave *w, unsigned lane, uint32_t value);

typedef struct atomic {
    gcn_atomic operation;
    unsigned size;
} atomic;

/* The running instruction's operation, and the type of its operands. */
atomic running_atomic(const wave *w);
gcn_type atomic_type(const wave *w);
/* Returns the old value. `other` is what a compare-and-swap compares with, or the second operand
 * of mskor and wrap. */
uint64_t apply_atomic(const wave *w, atomic op, uint8_t *place, uint64_t data, uint64_t other);
/* An atomic whose operands follow each other from inst.memory.data, and which returns to dst. */
void run_atomic(wave *w, unsigned lane, uint8_t *place);

#endif
