/* Turns guest memory and the guest's own inputs into the host's bindings and data. */
#ifndef GCNSPV_LOWERING_LOWER_H
#define GCNSPV_LOWERING_LOWER_H

#include "recompiler/lowering/stages/link.h"
#include "recompiler/pipeline.h"
#include "recompiler/resources/key.h"
#include "recompiler/resources/plan.h"

typedef struct memory_target {
    const resource_plan *plan;
    const resource_key *keys; /* NULL for a generic module */
    const gcnspv_host *host;
    const gcnspv_layout *layout;
    const draw_target *draw;  /* NULL in compute */
    bool is_cpu;              /* it needs no page table, and its LDS has 64-bit atomics */
    bool discards_early;      /* see ir_discard */
    uint32_t dispatch;        /* DISPATCH_* */
    const value_usage *usage; /* NULL, or what the plan found of this very function */
} memory_target;

typedef LIST(gcnspv_datum) datum_list;

/* What the lowered function needs from its caller. The lists are in the lasting arena. */
typedef struct memory_interface {
    LIST(spirv_memory) memories;
    LIST(gcnspv_binding) bindings;
    LIST(gcnspv_caveat) caveats;
    datum_list data;
    datum_list constants;
    uint32_t pushed_words; /* of the data */
    uint32_t shared_size;
    uint32_t lds_buffer_size;
    uint32_t paged_access;
    uint64_t required_features;
    spirv_interface stage;
} memory_interface;

/* Replaces p->fn, which it only reads, and ends PASS_LOWER_MEMORY. */
void lower_memory(pipeline *p, const memory_target *target, memory_interface *out);

#endif
