/* Runs a resource plan, and describes the resources that it finds. */
#ifndef GCNSPV_RESOURCES_RESOLVE_H
#define GCNSPV_RESOURCES_RESOLVE_H

#include <float.h>
#include <stdatomic.h>

#include "recompiler/backend_vm/one_lane.h"
#include "recompiler/draw_state/draw_state.h"
#include "recompiler/resources/key.h"
#include "recompiler/resources/plan.h"
#include "recompiler/resources/watch.h"

enum { MAX_USER_SGPRS = 32, MAX_SEEN_REGISTERS = 128 };

#define NO_SEEN_REGISTERS UINT64_MAX

typedef struct resolved_resource {
    gcnspv_resource shown;
    uint64_t full_size;   /* before the caller said how much is mapped */
    uint64_t record_size; /* what the V#'s range checks allow, where one size says that */
    uint32_t overlaps;    /* how many others make it KEY_ALIASED */
    uint32_t entry_count; /* of a table */
    float scale[2];       /* of an image */
    bool is_color;        /* likewise: the caller has said so */
    bool needs_key;       /* of an image or a sampler, during resolve */
    resource_watch watch;
} resolved_resource;

/* Resources whose keys depend on each other's addresses: the written ones, the others, and NULL. */
typedef struct rival_list {
    const gcnspv_resource **all;
    const gcnspv_resource **written_end; /* of those that have a rival after them */
} rival_list;

/* What resolve must do beside following descriptors. */
enum {
    CHORE_OVERLAPS = 1 << 0,     /* some buffers overlapped */
    CHORE_IMAGE_KEYS = 1 << 1,   /* some may be stale */
    CHORE_IMAGE_RIVALS = 1 << 2, /* always, if it has any */
    CHORE_SHARED_IMAGES = 1 << 3 /* two of those had one address */
};

/* Its arrays are sized by the plan, and its owner provides them. */
typedef struct resolution {
    const shader_info *shader;
    const resource_plan *plan;
    vm_one_lane vm;
    resolved_resource *resources;
    resolved_resource *resources_end;
    resource_key *keys;
    rival_list rivals;       /* buffers */
    rival_list image_rivals; /* images that are stored to, and those whose texels are loaded */
    uint32_t chores;         /* CHORE_* */
    bool writes_images;
    bool is_last_draw; /* so nothing is worth a watch */
    /* What a cache found under the keys, until one of them is written. Look-ups may run at once. */
    _Atomic(void *) recent_entry;
    uint32_t *user_data; /* MAX_USER_SGPRS, in the plan's frame */
    uint64_t lifted_code_size;
    uint32_t buffer_alignment;
    uint32_t buffer_address_bits;
    uint32_t group_counts[3];
    uint32_t flags; /* GCNSPV_RESOLVE_* */
    float target_scale[2];
    uint32_t window_size[2];
    draw_registers *draw;   /* NULL in compute */
    draw_key *draw_key;     /* it follows the keys */
    uint32_t *dispatch_key; /* likewise, in compute */
    /* The list that the first two were made from, if it fits. */
    gcnspv_register *seen_registers;
    uint64_t seen_register_count;    /* NO_SEEN_REGISTERS if it does not */
    uint64_t seen_registers_version; /* likewise, if the caller gave none */
} resolution;

void prepare_resolution(resolution *r);

/* For follow.h. */
void follow_change(resolution *r, const gcnspv_resolve_info *info, resolved_resource *found);
void stop_watching_unreadable(resolution *r);
void update_keys(resolution *r);

static inline void forget_recent_entry(resolution *r)
{
    atomic_store_explicit(&r->recent_entry, NULL, memory_order_relaxed);
}

/* Whether any of the resource's first `count` words comes from memory that could not be read. */
bool has_unreadable_words(const resolution *r, uint32_t index, uint32_t count);

extern const uint32_t no_words[4]; /* zeros */

/* The next resolve places or scales it afresh. */
static inline void pause_watch(resolved_resource *found)
{
    found->watch.steady_words = no_words;
    found->watch.steady_pair = 1;
    found->watch.record_limit = 0;
    found->watch.holds_while_still = false;
}

/* The next resolve describes it afresh. */
static inline void stop_watching(resolved_resource *found)
{
    pause_watch(found);
    found->watch.shape_record_limit = 0;
}

/* resolve_buffers.c. The first sets a watch too. The second is for a buffer that has moved. */
void describe_buffer_resource(resolution *r, const gcnspv_resolve_info *info, uint32_t index);
void place_by_address(resolution *r, uint32_t index);
void count_all_overlaps(resolution *r);

static inline bool is_scale(float factor)
{
    return factor > 0 && factor <= FLT_MAX;
}

static inline uint64_t resolved_code_address(const resolution *r)
{
    const uint32_t *words = r->vm.frame + VM_INPUT_CODE_ADDRESS;
    return words[0] | (uint64_t)words[1] << 32;
}

/* Reads guest memory, and notes its range. What can't be read is 0. */
void resolve_read(resolution *r, const gcnspv_resolve_info *info, uint64_t address, uint32_t *words,
                  uint32_t count);
void resolve_note_range(resolution *r, uint64_t address, uint64_t size);

/* resolve_images.c. A key depends on the other images too, so they are all described first. */
void describe_image_resource(resolution *r, const gcnspv_resolve_info *info, uint32_t index);
void key_image_resource(resolution *r, uint32_t index);

/* Returns false for a host offset that can't be right. */
bool place_resource(resolution *r, uint32_t index, uint32_t host_offset, uint64_t mapped_size);

gcnspv_resource resolve_table_entry(const resolution *r, uint32_t index, const uint32_t words[4]);

/* 0 for a datum that names nothing. */
uint32_t resolved_datum(const resolution *r, gcnspv_datum datum);

static inline uint64_t guest_address(uint32_t low, uint32_t high, uint32_t bits)
{
    return (low | (uint64_t)high << 32) & (((uint64_t)1 << bits) - 1);
}

#define POINTER_BITS 48

#endif
