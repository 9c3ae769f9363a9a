/* The general route: what its files share.
 *
 *   general.c     how groups are formed and laid out, and the order of the passes
 *   passes.c      what all passes have, and access to the work buffer
 *   assembly.c    the first pass, and the vertices of an input primitive
 *   sums.c        the pass that sums counts, and the search in its result
 *   patches.c     the passes of LS and HS, and the vertices of a tessellated primitive
 *   primitives.c  the passes of ES, GS and primitive shaders
 *   drawing.c     the vertex stage of the draw
 *
 * Code of ours that surrounds the guest's has only branches that the whole workgroup takes alike. A
 * lane with nothing to do repeats another's loads, so that those need no guard. */
#ifndef GCNSPV_GEOMETRY_GENERAL_H
#define GCNSPV_GEOMETRY_GENERAL_H

#include "recompiler/geometry/launch.h"

/* Bytes of a slab. */
typedef struct slab_part {
    uint32_t start;
    uint32_t size;
} slab_part;

typedef struct general {
    route *route;
    const draw_shape *shape;
    work_plan *work;
    ir_function *plain_domain; /* see without_primitives */

    slab_part patch_lds, off_chip, factors;

    uint32_t group_invocations; /* of each primitive */
    uint32_t group_threads;
    slab_part group_lds, esgs, gsvs;
    /* For each GS thread, the last vertex of each of its primitives, with ODD_IN_STRIP. Or for each
     * thread of a primitive shader, the primitive that it exported. */
    slab_part primitives;
    slab_part vertices; /* a primitive shader's: each word that it exports, for every thread */
} general;

enum { ODD_IN_STRIP = 1 << 16 };

/* Where a ring's part lies for a lane. With no `base`, LDS is the workgroup's own memory. */
typedef struct ring_place {
    ir_ref base;
    uint32_t size;
} ring_place;

/* One module while it is built. It points into itself. */
typedef struct pass {
    launch l;
    ir_composer *c;
    ir_builder *b;
    const general *g;
    const route_stage *stage;
    bool is_auxiliary;
    uint32_t threads;
    ir_ref thread;
    ring_place rings[IR_RING_COUNT];
    uint32_t written_rings; /* a bit for each that the guest's code writes */
    uint32_t shared_size;
    bool shares_work;
} pass;

void take_general_route(route *r);

/* ---- passes.c ---- */

/* `model` is the guest's function that it will run, or NULL. The draw's stage has 0 threads. */
void begin_pass(pass *p, const general *g, const route_stage *stage, const ir_function *model,
                uint32_t threads);
void end_pass(pass *p, work_dispatch dispatch);

/* The hook that a pass starts with. */
ir_ref reach_ring(launch *l, ir_inst *inst);

/* Opens an `if` that leaves out the workgroups from `count` on. */
ir_scope begin_workgroup(pass *p, ir_ref count, ir_ref *index);

/* Likewise, in a pass with a thread for each of `count` things. */
ir_scope begin_batch(pass *p, ir_ref count, ir_ref *index);

/* Word `index` from the byte offset `base`. Only load_changing sees this pass's own stores. */
ir_ref load_work(pass *p, ir_ref base, ir_ref index);
ir_ref load_changing(pass *p, ir_ref base, ir_ref index);
void store_work(pass *p, ir_ref on, ir_ref base, ir_ref index, ir_ref value);

ir_ref load_header(pass *p, uint32_t word);
void store_header(pass *p, uint32_t word, ir_ref value);
void store_dispatch(pass *p, work_dispatch dispatch, ir_ref workgroups);
void add_status(pass *p, ir_ref on, uint32_t status);

static inline ir_ref divide_up(ir_builder *b, ir_ref x, uint32_t divisor)
{
    return divide_by(b, increase_by(b, x, divisor - 1), divisor);
}

/* Where a part of the slab of that index starts. `region` is one of the two WORK_*_SLABS. */
ir_ref slab_start(pass *p, work_word region, ir_ref index, slab_part part);
void place_ring(pass *p, ir_ring ring, work_word region, ir_ref index, slab_part part);

/* ---- assembly.c ---- */

void add_setup_pass(const general *g);

/* Gives the launch the ids of a corner of a primitive, which is counted through all instances. */
void launch_input_vertex(pass *p, ir_ref primitive, ir_ref corner);
ir_ref input_primitive_id(pass *p, ir_ref primitive);
void launch_draw_parameters(pass *p);

/* Every other triangle of a strip goes round the other way. */
ir_ref turn_corner(ir_builder *b, ir_ref number, ir_ref corner, uint32_t corners);

/* ---- sums.c ---- */

/* The part of `count` things that this thread of SUM_THREADS has. */
void share_out(pass *p, ir_ref count, ir_ref *first, ir_ref *end);

/* Combines the values of the threads before this one, by IADD or UMAX, and keeps the result at or
 * below `most`. Each use in a pass needs a `round` of its own. */
ir_ref combine_threads(pass *p, uint32_t round, ir_op op, ir_ref value, ir_ref most);

void add_sum_pass(const general *g, work_word region);

/* Stores the number of groups, and their dispatches. `count` is that before they are split. */
void store_groups(pass *p, ir_ref count);

/* Entry i is sums[i * stride] / divisor + i * bias, and these never fall. */
typedef struct sum_search {
    ir_ref sums;
    ir_ref count; /* 1 or more, and the same for all lanes */
    uint32_t stride, divisor, bias;
} sum_search;

ir_ref searched_entry(pass *p, const sum_search *search, ir_ref index);

/* The last entry that is not above `wanted`. */
ir_ref search_sums(pass *p, const sum_search *search, ir_ref wanted);

/* ---- patches.c ---- */

void add_hull_pass(const general *g, const route_stage *stage);
void add_count_pass(const general *g);

/* Gives the launch the ids and rings of a domain shader. `primitive` counts through all patches. */
void launch_domain(pass *p, ir_ref patch_group, ir_ref patch, ir_ref primitive, ir_ref corner);

/* ---- primitives.c ---- */

void add_export_pass(const general *g);
void add_geometry_pass(const general *g);
void add_primitive_pass(const general *g);
void add_compaction_pass(const general *g);

/* A GS thread's parts of its group's slab. */
void place_geometry_item(pass *p, ir_ref group_index, ir_ref thread);
ir_ref primitive_list(pass *p, ir_ref group_index, ir_ref thread);

/* The thread that exported a corner of what a primitive shader exported as a primitive. */
ir_ref vertex_of_primitive(pass *p, ir_ref primitive, ir_ref corner);

/* How many words a primitive shader exports for a vertex before those of that target. */
uint32_t exported_before(const export_survey *exports, uint32_t target);

/* ---- drawing.c ---- */

void add_vertex_stage(const general *g);

#endif
