/* The native route: what its files share.
 *
 *   native.c               the host's limits, and the stage before a geometry stage
 *   native_geometry.c      the GS, with the copy shader at each of its emits
 *   native_tessellation.c  LS, HS and DS, for a group of one patch
 *   patch_memory.c         where each word that those pass on is kept
 *
 * A function that returns a text returns NULL, or else why the route can't be taken. */
#ifndef GCNSPV_GEOMETRY_NATIVE_H
#define GCNSPV_GEOMETRY_NATIVE_H

#include "recompiler/geometry/launch.h"

/* What Vulkan promises of every host that has these stages. */
enum { MAX_LINK_WORDS = 64, MAX_EXPORT_WORDS = 256 };

/* What an ES hands to the geometry stage. */
typedef struct export_links {
    uint8_t slots[MAX_EXPORT_WORDS]; /* by word of its item: the link's word plus 1, or 0 */
    uint32_t word_count;
    bool has_patch_id; /* in the last word */
} export_links;

const char *take_native_route(route *r);

/* ---- native.c ---- */

ir_ref read_link(ir_builder *b, ir_link link, uint32_t word, ir_ref vertex);
void write_link(launch *l, ir_ref on, ir_link link, uint32_t word, ir_ref value);

/* Whether it is a load or a store of whole words, with no limit that could cut it short. */
bool moves_words(const ir_function *fn, const ir_inst *access, uint32_t size);

/* Ends a launch whose stage the host runs. */
const char *add_native_module(launch *l, const route_stage *stage, spirv_links links);

/* The hook's work for an ES's store to its ring. */
ir_ref export_words(launch *l, const export_links *links, const ir_inst *store);

/* ---- native_tessellation.c ---- */

/* `domain` is per-lane. `exported` is NULL unless it feeds a geometry stage. */
const char *add_native_tessellation(route *r, ir_function *domain, const export_links *exported);

/* ---- native_geometry.c ---- */

/* The per-lane GS, with the count of its vertices in each EMIT and in each address in GSVS. */
ir_function *prepare_geometry(route *r);
const char *add_native_geometry(route *r, const ir_function *geometry, const export_links *inputs);

#endif
