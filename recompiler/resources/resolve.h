/* Runs a resource plan, and describes the resources that it finds. */
#ifndef GCNSPV_RESOURCES_RESOLVE_H
#define GCNSPV_RESOURCES_RESOLVE_H

#include "recompiler/resources/key.h"
#include "recompiler/resources/plan.h"
#include "recompiler/stages/draw_state.h"

enum { MAX_USER_SGPRS = 32 };

typedef struct step_value {
    uint32_t words[4];
    uint32_t unreadable; /* a bit for each word that comes from memory that could not be read */
} step_value;

typedef struct resolved_resource {
    gcnspv_resource shown;
    uint64_t full_size;   /* before the caller said how much is mapped */
    uint64_t record_size; /* what the V#'s range checks allow, where one size says that */
    uint32_t overlaps;    /* how many others make it KEY_ALIASED */
    uint32_t entry_count; /* of a table */
    float scale[2];       /* of an image */
    bool is_color;        /* likewise: the caller has said so */
} resolved_resource;

/* Its arrays are sized by the plan, and its owner provides them. */
typedef struct resolution {
    const shader_info *shader;
    const resource_plan *plan;
    step_value *values;
    resolved_resource *resources;
    resource_key *keys;
    gcnspv_range *ranges;
    uint32_t range_count;
    uint32_t user_data[MAX_USER_SGPRS];
    uint64_t code_address;
    uint32_t buffer_alignment;
    uint32_t buffer_address_bits;
    uint32_t group_counts[3];
    uint32_t flags; /* GCNSPV_RESOLVE_* */
    float target_scale[2];
    uint32_t window_size[2];
    draw_registers *draw; /* NULL in compute */
    draw_key *draw_key;   /* it follows the keys */
} resolution;

/* In both, `info` has its defaults filled in. */
void run_plan(resolution *r, const gcnspv_resolve_info *info);
void resolve_resources(resolution *r, const gcnspv_resolve_info *info);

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
